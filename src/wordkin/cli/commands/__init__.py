"""The commands that the menu lists, a few related ones in each module."""

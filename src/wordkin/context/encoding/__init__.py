"""The one interface to every kind of transformer."""

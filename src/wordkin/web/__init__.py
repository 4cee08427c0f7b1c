"""The workbench: a local page over the library's functions."""

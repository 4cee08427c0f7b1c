"""Compiled code for large tables. It lives apart, so that one query never waits for it to load."""

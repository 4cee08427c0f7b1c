"""Synchronous rounds: the part of training that every method shares."""

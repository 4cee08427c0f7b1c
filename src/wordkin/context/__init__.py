"""Vectors of words in their sentences. The only package that uses torch, and only once a model is loaded."""

"""Finding passages by meaning."""

"""What every compiled kernel stands on. Importing this loads Numba, so queries on a table avoid it."""

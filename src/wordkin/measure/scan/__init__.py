"""The best row of a table for each of very many queries that are built from few vectors."""

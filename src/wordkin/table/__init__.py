"""The table of word vectors, its queries and its files. Nothing here needs compiled code for a single query."""

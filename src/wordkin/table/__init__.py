"""The table of word vectors, its queries and its files. Nothing here needs the compiler for a single query."""

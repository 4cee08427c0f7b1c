"""How far to trust a table: audits and benchmarks."""

CUTOFF = 300_000
"""How many of a table's first words take part by default. Published scores use gensim's value, so this does too."""

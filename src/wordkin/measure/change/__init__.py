"""How the use of words differs between corpora, and how much of that is chance."""

CONTROLS = 4
"""How often the documents are dealt again and trained on, by default."""
VECTORS = ("auto", "trained", "a-la-carte")

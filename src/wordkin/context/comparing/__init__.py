"""How alike two texts are, and which of their words make them so."""

"""Agreement between cosines and ratings of word pairs."""

"""Where words stand between sets of words: semantic axes, and the word embedding association test."""

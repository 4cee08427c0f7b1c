"""From files and strings to words, and from words to the encoded corpus."""

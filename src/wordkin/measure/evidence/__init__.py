"""Why two words are close: the company that they keep in the corpus, with the lines that show it."""

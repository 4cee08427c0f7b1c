"""One word in many sentences: its uses, and the senses that they fall into."""

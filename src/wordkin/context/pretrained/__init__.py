"""Hugging Face models: their files, tokenizers and networks."""

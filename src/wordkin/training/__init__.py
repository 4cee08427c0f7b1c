"""The round engine, and one small module for each objective."""

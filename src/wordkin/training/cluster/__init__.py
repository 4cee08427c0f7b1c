"""Work spread over machines. Only `joining`, `session` and `crew` know of Ray; the rest is plain functions."""

"""The methods that learn from negative samples: skip-gram, CBOW and subword."""

"""GloVe: counting which words meet, then fitting the logarithms of the counts."""

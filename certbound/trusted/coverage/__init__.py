"""Whether a function keeps a promise about random samples: exact sums and a sequential test."""

"""What must be proved of a threshold, an optimum, a sample size or a rate, and the replay of those proofs."""

"""Moves for sums and integrals."""

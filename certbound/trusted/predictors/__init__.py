"""Bounds from the rows that a function was fitted on: its norm, its rounding error, and the theorem at those."""

"""Martingales, and bounds that hold at all times at once."""

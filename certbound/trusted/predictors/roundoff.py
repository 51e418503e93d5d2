"""Bounds on the error of IEEE double arithmetic. They hold for sums in any order, with or without fused operations."""

from typing import SupportsFloat

# Beyond all that underflow can lose, even under a square root.
_UNDERFLOW = 2.0**-500


def rounding(operations: int) -> float:
    """Twice the relative error of this many chained operations. The spare half covers the error in using it."""
    return operations * 2.0**-52


def above(value: SupportsFloat, operations: int) -> float:
    """An upper bound on a nonnegative quantity that was computed in this many chained operations, none cancelling."""
    return float(value) * (1 + rounding(operations + 1)) + _UNDERFLOW

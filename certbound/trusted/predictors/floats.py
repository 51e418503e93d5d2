"""Arrays of IEEE doubles. The bounds on their error hold for sums in any order, with or without fused operations."""

from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
# Beyond all that underflow can lose, even under a square root.
_UNDERFLOW = 2.0**-500


@dataclass(frozen=True, eq=False)
class Box:
    """A lower and an upper limit for each feature."""

    low: Floats
    high: Floats

    @property
    def farthest(self) -> Floats:
        """The corner at which each feature is largest in size."""
        return np.where(self.high >= -self.low, self.high, self.low)


def rounding(operations: int) -> float:
    """Twice the relative error of this many chained operations. The spare half covers the error in using it."""
    return operations * 2.0**-52


def above(value: SupportsFloat, operations: int) -> float:
    """An upper bound on a nonnegative quantity that was computed in this many chained operations, none cancelling."""
    return float(value) * (1 + rounding(operations + 1)) + _UNDERFLOW

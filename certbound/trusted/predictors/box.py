"""A lower and an upper limit for each feature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Box:
    low: Floats
    high: Floats

    @property
    def reach(self) -> Floats:
        """The largest absolute value of each feature."""
        return np.maximum(np.abs(self.low), np.abs(self.high))

    def clip(self, X: Floats) -> Floats:
        return np.clip(X, self.low, self.high)

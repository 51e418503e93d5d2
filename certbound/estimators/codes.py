"""What the coded classes share: the penalty on code length, quantised leaves, and the result of a search."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from certbound.trusted.predictors.floats import Floats, Integers

# Search effort is counted in passes over one row or cell, so that a class depends on the shape of X alone.
DEFAULT_EFFORT = 10**8
MAX_EFFORT = 10**10


@dataclass(frozen=True)
class Penalty:
    """A concave, increasing price of code length in bits, in units of the squared label range, and its derivative."""

    value: Callable[[float], float]
    slope: Callable[[float], float]


@dataclass(frozen=True)
class Selected:
    """The minimiser of empirical risk plus penalty, and the class that it came from."""

    model: Any
    code_length: float
    kraft_sum: Fraction
    model_class: str


@dataclass(frozen=True)
class Levels:
    """2**bits evenly spaced predictions, from one end of the label range to the other."""

    low: float
    high: float
    bits: int

    @classmethod
    def for_rows(cls, n: int, y_range: tuple[float, float]) -> Self:
        """About sqrt(n) levels: rounding to them adds O(1/n) to the risk."""
        return cls(*y_range, bits=max(2, ((n - 1).bit_length() + 1) // 2))

    @property
    def top(self) -> int:
        return 2**self.bits - 1

    def rescale(self, y: Floats) -> Floats:
        return (y - self.low) / (self.high - self.low)

    def value(self, level: Integers) -> Floats:
        return np.minimum(self.low + (self.high - self.low) * (level / self.top), self.high)

    def best(self, counts: Floats, sums: Floats) -> tuple[Floats, Floats]:
        """Each cell's best level, given its rescaled labels, and its squared error less the sum of their squares."""
        level = np.rint(sums * self.top / np.maximum(counts, 1))
        value = level / self.top
        return level, value * (counts * value - 2 * sums)

    def encode(self, level: int) -> str:
        return format(level, f"0{self.bits}b")


def tally(cells: Integers, labels: Floats, size: int) -> tuple[Floats, Floats]:
    """The number of rows in each cell, and the sum of their labels."""
    return np.bincount(cells, minlength=size).astype(float), np.asarray(np.bincount(cells, labels, size), dtype=float)

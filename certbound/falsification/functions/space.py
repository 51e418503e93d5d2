"""What a search covers: the range of the data, the laws on it, the sample sizes and the levels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from numbers import Integral
from typing import Any

import numpy as np

from certbound.errors import InputError

LARGEST_N = 10**7
MOST_ATOMS = 1000


@dataclass(frozen=True)
class Space:
    """Laws with at most `atoms` values in `range`, taken from `support` if that is given; ends are included."""

    range: tuple[float, float]
    n: tuple[int, int]
    delta: tuple[float, float]
    atoms: int
    support: tuple[float, ...] | None

    @classmethod
    def checked(
        cls, range: Any = (0, 1), n: Any = (2, 5000), delta: Any = (1e-12, 0.5), atoms: Any = 40, support: Any = None
    ) -> Space:
        low, high = _interval("range", range)
        if not (low < high and isfinite(high - low)):
            raise InputError(f"range={range!r} has no finite width. Give the least and the greatest possible value.")
        if high - low < 1e-10 * abs(high):
            raise InputError(f"range={range!r} is too narrow to tell a miss from rounding. Shift the data towards 0.")
        sizes, levels = _interval("n", n), _interval("delta", delta)
        if not all(size.is_integer() and 1 <= size <= LARGEST_N for size in sizes):
            raise InputError(f"n={n!r} is out of reach. Give whole numbers from 1 to {LARGEST_N:,}.")
        if not all(1e-200 <= level < 1 for level in levels):
            raise InputError(f"delta={delta!r} is out of reach. Give probabilities from 1e-200 to below 1.")
        if not (isinstance(atoms, Integral) and 2 <= int(atoms) <= MOST_ATOMS):
            raise InputError(f"atoms={atoms!r} is out of reach. Give a whole number from 2 to {MOST_ATOMS}.")
        values = None if support is None else tuple(sorted(set(_numbers("support", support))))
        if values is not None and not (len(values) >= 2 and low <= values[0] and values[-1] <= high):
            raise InputError(f"support={support!r} needs two or more values in range=({low:g}, {high:g}).")
        return cls((low, high), (int(sizes[0]), int(sizes[1])), levels, int(atoms), values)

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value that a law may take."""
        return (self.support[0], self.support[-1]) if self.support else self.range

    @property
    def width(self) -> float:
        return self.range[1] - self.range[0]

    @cached_property
    def tolerance(self) -> float:
        """Smaller misses are rounding noise: six decimals, a root finder's tolerance, single precision."""
        return 1e-6 * self.width + min(2**-23 * max(map(abs, self.range)), 1e-4 * self.width)

    def nearest_atom(self, value: float) -> float:
        if self.support:
            return min(self.support, key=lambda atom: abs(atom - value))
        return clamp(value, self.range)


def clamp(value: Any, interval: tuple[Any, Any]) -> Any:
    return min(max(value, interval[0]), interval[1])


def _numbers(name: str, given: Any) -> list[float]:
    try:
        values = np.array(given, dtype=float).ravel()
    except (TypeError, ValueError):
        raise InputError(f"{name}={given!r} is not made of numbers. Give a number or a list of numbers.") from None
    if not np.isfinite(values).all():
        raise InputError(f"{name}={given!r} is not finite. Give finite numbers.")
    return values.tolist()


def _interval(name: str, given: Any) -> tuple[float, float]:
    values = _numbers(name, given)
    if len(values) not in (1, 2) or values[0] > values[-1]:
        raise InputError(f"{name}={given!r} is not an interval. Give its ends, the smaller first.")
    return values[0], values[-1]

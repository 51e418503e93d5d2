"""What a search covers: the range of the data, the laws on it, the sample sizes and the levels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf, isfinite
from numbers import Integral
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.functions.assumptions import Assumptions, read_assumptions
from certbound.trusted.coverage.claims import Scope

LARGEST_N = 10**7
MOST_ATOMS = 1000


@dataclass(frozen=True)
class Space(Scope):
    """`box` is where fresh values are drawn: the range, or a finite part of it that suits the assumptions."""

    box: tuple[float, float]
    reading: tuple[str, ...]

    @classmethod
    def checked(
        cls,
        range: Any = None,
        n: Any = (2, 5000),
        delta: Any = (1e-12, 0.5),
        atoms: Any = 40,
        support: Any = None,
        assume: Any = None,
    ) -> Space:
        """Data with assumptions have no range unless one is given. Other data lie in [0, 1]."""
        assumed = read_assumptions(() if assume is None else assume)
        low, high = interval("range", ((-inf, inf) if assumed.reading else (0, 1)) if range is None else range)
        low, high = max(low, assumed.range[0]), min(high, assumed.range[1])
        if not low < high:
            raise InputError(f"range=({low:g}, {high:g}) has no width. Give the least and the greatest possible value.")
        box = _box(low, high, assumed)
        if not 1e-10 * abs(box[1]) <= box[1] - box[0] < inf:
            raise InputError(f"range={range!r} leaves no way to tell a miss from rounding. Shift or scale the data.")
        sizes, levels = interval("n", n), interval("delta", delta)
        if not all(size.is_integer() and 1 <= size <= LARGEST_N for size in sizes):
            raise InputError(f"n={n!r} is out of reach. Give whole numbers from 1 to {LARGEST_N:,}.")
        if not all(1e-200 <= level < 1 for level in levels):
            raise InputError(f"delta={delta!r} is out of reach. Give probabilities from 1e-200 to below 1.")
        if not (isinstance(atoms, Integral) and 2 <= int(atoms) <= MOST_ATOMS):
            raise InputError(f"atoms={atoms!r} is out of reach. Give a whole number from 2 to {MOST_ATOMS}.")
        values = None if support is None else tuple(sorted(set(_numbers("support", support))))
        if values is not None and not (len(values) >= 2 and low <= values[0] < values[-1] <= high):
            raise InputError(f"support={support!r} needs two or more values in range=({low:g}, {high:g}). Widen one.")
        # Smaller misses are rounding noise: six decimals, a root finder's tolerance, single precision.
        width = box[1] - box[0]
        tolerance = 1e-6 * width + min(2**-23 * max(map(abs, box)), 1e-4 * width)
        return cls(
            range=(low, high),
            n=(int(sizes[0]), int(sizes[1])),
            delta=levels,
            parameter=(0.0, 0.0),
            atoms=int(atoms),
            support=values,
            assumptions=assumed.conditions,
            tolerance=tolerance,
            box=box,
            reading=assumed.reading,
        )

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value of a fresh sample."""
        return (self.support[0], self.support[-1]) if self.support else self.box

    @property
    def width(self) -> float:
        return self.box[1] - self.box[0]

    @property
    def is_bounded(self) -> bool:
        return self.box == self.range

    def around(self, means: tuple[float, float]) -> Space:
        """With a box that holds these means inside it."""
        (low, high), (least, greatest) = self.range, means
        if self.box[0] < least and greatest < self.box[1]:
            return self
        if isfinite(low) or isfinite(high):
            box = low if isfinite(low) else 2 * least - high, high if isfinite(high) else 2 * greatest - low
        else:
            box = least - self.width / 2, greatest + self.width / 2
        return replace(self, box=box)

    def nearest_atom(self, value: float) -> float:
        if self.support:
            return min(self.support, key=lambda atom: abs(atom - value))
        return clamp(value, self.range)


def _box(low: float, high: float, assumed: Assumptions) -> tuple[float, float]:
    scale = float(f"{assumed.scale:.6g}") if isfinite(assumed.scale) else 1.0
    if isfinite(low):
        return low, high if isfinite(high) else low + 2 * scale
    return (high - 2 * scale, high) if isfinite(high) else (-scale, scale)


def clamp(value: Any, interval: tuple[Any, Any]) -> Any:
    return min(max(value, interval[0]), interval[1])


def _numbers(name: str, given: Any) -> list[float]:
    try:
        values = np.array(given, dtype=float).ravel()
    except (TypeError, ValueError):
        raise InputError(f"{name}={given!r} is not made of numbers. Give a number or a list of numbers.") from None
    if np.isnan(values).any() or (name != "range" and np.isinf(values).any()):
        raise InputError(f"{name}={given!r} is not finite. Give finite numbers.")
    return values.tolist()


def interval(name: str, given: Any) -> tuple[float, float]:
    values = _numbers(name, given)
    if len(values) not in (1, 2) or values[0] > values[-1]:
        raise InputError(f"{name}={given!r} is not an interval. Give its ends, the smaller first.")
    return values[0], values[-1]

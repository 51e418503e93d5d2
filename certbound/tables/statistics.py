"""Whether a row's numbers are a statistic of other rows, and how often an ordinary row's would be by chance."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from math import prod, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
_PICKED = {"minimum": 0, "lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75, "maximum": 1}
_DIGITS = re.compile(r"(?:.*[.,](\d*)|[^eE]*)(?:[eE]([+-]?\d{1,2}))?$")
_SINGLE_PRECISION = 3e-7
# Rounding that blurs more than this share of the standard deviation would make a mean of every 0 among 0s and 1s.
_COARSEST = 0.2
_LARGEST = 1e100
_USUAL_SHARE = 0.1
_SAMPLING_ERROR = 0.03
# Rows that are repeated, or sorted, put equal values at an end more often than their share says.
_CHANCE_OF_A_TWIN = 1e-3


class Match(NamedTuple):
    statistic: str
    chance: float
    has_twins: bool
    """Whether an ordinary row has the same numbers."""

    @property
    def is_computed(self) -> bool:
        """A minimum or a median is often just one of the values."""
        return self.statistic not in _PICKED

    @property
    def is_usual(self) -> bool:
        return self.statistic in ("mean", "total")


def last_digit(text: str) -> float:
    """The place value of a number's last digit."""
    written = _DIGITS.match(text.removesuffix(".0"))
    return 10.0 ** (int(written[2] or 0) - len(written[1] or "")) if written else 1.0


class Body:
    """The ordinary rows: the numbers of each column, and the place value of their last digit.

    With `whole`, the sums and the count of all the rows that these stand for, only means and totals are matched.
    """

    def __init__(self, numbers: Numbers, units: Sequence[float], whole: tuple[Numbers, int] | None = None) -> None:
        self._columns = [
            _Column(values, unit, whole and (float(whole[0][at]), whole[1]))
            for at, (values, unit) in enumerate(zip(numbers, units, strict=True))
        ]

    def match(self, values: Numbers, units: Sequence[float], may_mix: bool) -> Match | None:
        """The statistic that every number in the row equals. With `may_mix`, each may equal another."""
        cells = [cell for cell in zip(self._columns, values.tolist(), units, strict=True) if abs(cell[1]) < _LARGEST]
        names = list(takewhile(bool, (column.statistics_equal_to(value, unit) for column, value, unit in cells)))
        if not names or len(names) < len(cells):
            return None
        shared = [name for name in names[0] if all(name in others for others in names)]
        if not shared and not may_mix:
            return None
        statistic = shared[0] if shared else max((found[0] for found in names), key=lambda name: name in _PICKED)
        twins = np.all([column.is_near(value, unit) for column, value, unit in cells], axis=0).mean()
        # Equal numbers, as of labels and their exact predictions, are one coincidence.
        chances = {value: column.chance(value, unit) for column, value, unit in cells}
        return Match(statistic, max(prod(chances.values()), twins, _CHANCE_OF_A_TWIN if twins else 0), bool(twins))

    def foreshadows(self, values: Numbers) -> bool:
        """Whether the row could be a statistic of a much larger file of which this is a sample."""
        cells = [(column, value) for column, value in zip(self._columns, values, strict=True) if abs(value) < _LARGEST]
        if not cells or np.all([it.values == value for it, value in cells], axis=0).mean() >= _CHANCE_OF_A_TWIN:
            return False
        return all(column.foreshadows(value) for column, value in cells)


class _Column:
    def __init__(self, values: Numbers, unit: float, whole: tuple[float, int] | None) -> None:
        self.values, self.whole = values, whole
        self.blur = unit / sqrt(whole[1] if whole else len(values)) if unit < 1 else 0
        # A column with gaps or words has only a count, and one that overflows has no use.
        self.is_numeric = bool((np.abs(values) < _LARGEST).all())
        self.mean, self.deviation = (float(values.mean()), float(values.std())) if self.is_numeric else (0.0, 0.0)

    @cached_property
    def statistics(self) -> list[tuple[str, float, float]]:
        """Each with how far it may be off if it was computed before the values were rounded."""
        if self.whole:
            total, count = self.whole
            return [("mean", total / count, self.blur), ("total", total, self.blur * count)]
        count = len(self.values)
        if not self.is_numeric:
            return [("count", count, 0)]
        blur = self.blur
        deviations = self.deviation, self.deviation * sqrt(count / (count - 1))
        places = [share * (count - 1) for share in _PICKED.values()]
        picked = np.interp(places, np.arange(count), np.sort(self.values)).tolist()
        # In 0, 1, 2, ... each number counts those before it.
        counts = [] if picked[-1] == count - 1 else [("count", count, 0)]
        return [
            ("mean", self.mean, blur),
            ("total", self.mean * count, blur * count),
            *(("standard deviation", deviation, blur) for deviation in deviations),
            *(("variance", deviation**2, 0) for deviation in deviations),
            ("root of the mean", sqrt(abs(self.mean)), 0),
            ("standard error", deviations[1] / sqrt(count), 0),
            *counts,
            *((name, value, 0) for name, value in zip(_PICKED, picked, strict=True)),
        ]

    def statistics_equal_to(self, value: float, unit: float) -> list[str]:
        reach = self._reach(value, unit)
        # Among 0s and 1s, a 0 may round the mean or the variance, but it is no more than a usual value.
        if unit / 2 > reach and self.is_near(value, unit).mean() > _USUAL_SHARE:
            reach = _SINGLE_PRECISION * abs(value)
        return [name for name, exact, blur in self.statistics if abs(value - exact) <= reach + min(blur, 20 * reach)]

    def is_near(self, value: float, unit: float) -> NDArray[np.bool_]:
        return np.abs(self.values - value) <= self._reach(value, unit)

    def chance(self, value: float, unit: float) -> float:
        """That an ordinary value would be as close to a given one."""
        count, distance = len(self.values), abs(value - self.mean)
        width = max(unit + min(self.blur, 20 * unit), 2 * _SINGLE_PRECISION * abs(value))
        smooth = width / max(3 * (self.deviation + distance), width)
        if not self.is_numeric or np.abs(self.values - value).min() > self.deviation < distance:
            return smooth / (count + 1)  # far from all others
        return max(smooth, float(self.is_near(value, unit).mean()))

    def foreshadows(self, value: float) -> bool:
        if not self.is_numeric or abs(value) > 10 * np.abs(self.values).max():
            return True
        central = [exact for name, exact, _ in self.statistics if name in ("mean", "median", "standard deviation")]
        return any(abs(value - exact) <= _SAMPLING_ERROR * self.deviation for exact in central)

    def _reach(self, value: float, unit: float) -> float:
        return min(unit / 2, _COARSEST * self.deviation) + _SINGLE_PRECISION * abs(value)

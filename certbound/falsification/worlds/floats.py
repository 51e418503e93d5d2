"""Arrays of floats, in which NaN is any real number.

A truth value is a margin between -1 and 1, which says how far a formula is from changing sides; 0 is unknown.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from math import comb
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from certbound.formula import Expr, var, vectorize
from certbound.trusted.models.members import TooLarge

T = TypeVar("T")
Array = NDArray[Any]
NOISE, TINY = 1e-8, 1e-11
ZERO, ONE, NAN = np.zeros(1), np.ones(1), np.full(1, np.nan)
MOST_SAMPLES = 2500
_MOST_CASES, _MOST_REMEMBERED, _BISECTIONS = 4_000_000, 4096, 32
_UFUNCS = {"add": np.add, "mul": np.multiply, "neg": np.negative, "Abs": np.abs, "Min": np.minimum, "Max": np.maximum}
_UFUNCS |= {"sqrt": np.sqrt}
_UNBOUNDED = {"div": np.divide, "pow": np.power, "exp": np.exp, "log": np.log}


class Effort:
    """What the models of one search share. `work` adds up the nominal seconds of their evaluation."""

    def __init__(self, most_samples: int = MOST_SAMPLES) -> None:
        self.most_samples, self.work = most_samples, 0.0
        self.failed_ways: dict[Hashable, int] = {}
        self._results: dict[Hashable, Any] = {}

    def largest_n(self, kinds: int, n: int) -> int:
        """Up to n, as large as keeps the samples of this many kinds of row few enough to sum over."""
        while comb(n + kinds - 1, n) > self.most_samples:
            n = n * 4 // 5
        return n

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A step of a climb leaves most of a model as it was."""
        if key not in self._results:
            if len(self._results) > _MOST_REMEMBERED:
                self._results.clear()
            self._results[key] = compute()
        return self._results[key]


def require_room(left: Array, right: Array) -> None:
    if left.size * right.size > _MOST_CASES and np.broadcast(left, right).size > _MOST_CASES:
        raise TooLarge


def sign(is_true: Array, is_false: Array) -> Array:
    return np.subtract(is_true, is_false, dtype=float)


def at_most(left: Array, right: Array) -> Array:
    """Sides that agree up to rounding count as equal, and sides that both vanish as far from failing."""
    require_room(left, right)
    margin = (right - left + TINY) / (abs(left) + (abs(right) + TINY)) + NOISE
    margin[np.isnan(margin)] = 0
    return margin


def weighted(weights: Array, values: Array) -> Array:
    """A weight of 0 leaves a value out, even one that is not known."""
    require_room(weights, values)
    return weights * values if np.count_nonzero(weights) == weights.size else np.where(weights, weights * values, 0)


@lru_cache
def function(op: str, arity: int) -> Callable[..., Array]:
    """NaN where `op` has no value, or overflows."""
    if op in _UFUNCS:
        return _UFUNCS[op]
    names = [f"x{place}" for place in range(arity)]
    plain: Any = {**_UNBOUNDED, "kl_inverse": _kl_inverse}.get(op)
    plain = plain or vectorize(Expr(op, tuple(map(var, names))), names)

    def finite(*args: Array) -> Array:
        values = plain(*args)
        values[np.isinf(values)] = np.nan
        return values

    return finite


def x_log_y(x: Array, y: Array) -> Array:
    """SciPy has this, but takes longer to load than most searches for an instance do."""
    return np.where(x == 0, 0, x * np.log(y))


def _kl_inverse(mean: Array, budget: Array) -> Array:
    """Newton's method on s = -log(1 - p), in which kl is convex, from the right."""
    mean = np.clip(mean, 0, 1 - 1e-15)
    level = budget - x_log_y(mean, mean) - x_log_y(1 - mean, 1 - mean)
    s = level / (1 - mean)
    for _ in range(12):
        s = s - ((1 - mean) * s - x_log_y(mean, -np.expm1(-s)) - level) / (1 - mean - mean / np.expm1(s))
    return np.asarray(-np.expm1(-s))


def gaffke(values: Array, counts: Array, n: int, top: Array, delta: Array) -> Array:
    """The rows lie along the last axis. See `trusted.models.estimators` for the method."""
    owners = (counts.cumsum(axis=-1)[..., None, :] <= np.arange(n)[:, None]).sum(axis=-1)
    knots = np.sort(np.concatenate([np.take_along_axis(values, owners, -1), top[..., :1]], -1))
    low, high, delta = knots[..., :1], knots[..., -1:], delta[..., :1]
    widths = [np.maximum(knots[..., span:] - knots[..., :-span], 1e-300) for span in range(1, n + 1)]
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        above = np.maximum(knots - middle, 0)
        tail = np.sign(above)
        for span, width in enumerate(widths, 1):
            tail = tail[..., :-1] + (tail[..., 1:] - tail[..., :-1]) * (above[..., span:] / width)
        is_low = tail > delta
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return np.where((delta > 0) & (delta < 1), high, np.nan)[..., 0]


def solve(rows: list[list[Array]]) -> list[Array]:
    """Gauss-Jordan elimination. Each row ends with its right side, and a pivot of 0 leaves the solution unknown."""
    for place in range(len(rows)):
        pivot = [function("div", 2)(entry, rows[place][place]) for entry in rows[place]]
        rows = [[entry - row[place] * unit for entry, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[place] = pivot
    return [row[-1] for row in rows]

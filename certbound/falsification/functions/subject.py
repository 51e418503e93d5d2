"""The user's function as the search sees it: a sample goes in, an interval for the mean comes out."""

from collections.abc import Callable
from enum import IntEnum
from math import inf, isnan
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget, OutOfTime
from certbound.falsification.functions.space import Space
from certbound.falsification.outcomes import Array

Interval = tuple[float, float]
Bound = Callable[[Array, float], Any]

SIDES = ("upper", "lower", "two-sided")


class Behaviour(IntEnum):
    """What the value depends on: the counts of each value, their order too, or chance too."""

    SYMMETRIC = 0
    ORDERED = 1
    RANDOM = 2


class BoundError(InputError):
    """The function raised, or returned something that is no bound, on the sample `x` at level `delta`."""

    def __init__(self, name: str, problem: str, x: Array, delta: float) -> None:
        values, counts = np.unique(x, return_counts=True)
        shown = f"np.array({x.tolist()})"
        if len(x) > 12:
            shown = f"np.repeat({values.tolist()}, {counts.tolist()}) in some order"
        super().__init__(
            f"{name} {problem} for x = {shown}, delta = {delta!r}.\n"
            "Make it return a bound there, or leave the input out of the search with n, delta, range or support."
        )
        self._arguments = (name, problem, x, delta)
        self.x, self.delta = x, delta

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundError, self._arguments


class Subject:
    def __init__(self, bound: Bound, name: str, side: str | None, space: Space, budget: Budget, seed: int) -> None:
        if side is not None and side not in SIDES:
            raise InputError(f"side={side!r} is unknown. Choose from {', '.join(SIDES)}.")
        self.bound, self.name, self.side, self.space, self.budget = bound, name, side, space, budget
        # A child stream, so that it differs from a generator inside the function that has the same seed.
        self.rng = np.random.default_rng(seed).spawn(1)[0]
        self.behaviour = Behaviour.SYMMETRIC
        self.calls = 0
        self.sizes: set[int] = set()
        # The seconds and the n of the longest call that the budget ended.
        self.interrupted = (0.0, 0)
        self._seconds: dict[int, float] = {}

    def __call__(self, x: Array, delta: float) -> Interval:
        started = self.budget.elapsed
        try:
            interval = self._evaluate(x, delta)
        except BoundError as error:
            raise self._smallest(error) from error.__cause__
        except OutOfTime:
            self.interrupted = max(self.interrupted, (self.budget.elapsed - started, len(x)))
            raise
        seconds = self.budget.elapsed - started
        self.calls += 1
        self.sizes.add(len(x))
        # A pause of the machine must not look like a slow function, so the estimate rises slowly and falls at once.
        octave = len(x).bit_length()
        self._seconds[octave] = min(seconds, 1.5 * self._seconds.get(octave, inf))
        return interval

    def seconds_per_call(self, n: int) -> float:
        """As measured near this n, or extrapolated from below as if the function took quadratic time."""
        octave = n.bit_length()
        known = max((other for other in self._seconds if other <= octave), default=None)
        return 0.0 if known is None else self._seconds[known] * 4 ** (octave - known)

    def affordable_calls(self, n: int, share: float) -> int:
        """How many calls fit in this share of the remaining time, each with the making of its sample."""
        return int(share * self.budget.remaining / (self.seconds_per_call(n) + 2e-5 + 2e-8 * n))

    def shuffled(self, support: Any, counts: Any) -> Array:
        self.budget.check()
        x = np.array(support, dtype=float).repeat(counts)
        self.rng.shuffle(x)
        return x

    def agree(self, first: Any, second: Any) -> bool:
        return all(a == b or abs(a - b) <= self.space.tolerance / 2 for a, b in zip(first, second, strict=True))

    def repeats(self, x: Array, delta: float, interval: Interval) -> bool:
        """Whether the function gives `interval` on `x` again, as it did before."""
        same = self.agree(interval, self(x, delta))
        self.behaviour = self.behaviour if same else Behaviour.RANDOM
        return same

    def ignores_shuffle(self, x: Array, delta: float, interval: Interval) -> bool:
        """Whether the function gives `interval` on the rows `x` in a random order, as it did in another."""
        rows = self.rng.permutation(x)
        found = self(rows, delta)
        same = self.agree(interval, found)
        if not same and self.repeats(rows, delta, found):
            self.behaviour = max(self.behaviour, Behaviour.ORDERED)
        return same

    def behaviour_at(self, x: Array, delta: float, interval: Interval) -> Behaviour:
        """What a shuffle and a repeat show at a sample on which the function gave `interval`."""
        if self.ignores_shuffle(x, delta, interval):
            return Behaviour.SYMMETRIC
        return Behaviour.ORDERED if self.repeats(x, delta, interval) else Behaviour.RANDOM

    def _evaluate(self, x: Array, delta: float) -> Interval:
        try:
            value = self.budget.call(self.bound, x.copy(), delta)
        except (Exception, SystemExit) as error:
            raise BoundError(self.name, f"raised {type(error).__name__}({str(error)!r})", x, delta) from error
        ends = [value] if isinstance(value, float) else _as_floats(value)
        self.side = self.side or ("two-sided" if len(ends) == 2 else "upper")
        wanted = 2 if self.side == "two-sided" else 1
        if len(ends) != wanted:
            problem = f"returned {value!r:.80} in place of {'a pair (lower, upper)' if wanted == 2 else 'a number'}"
            raise BoundError(self.name, problem, x, delta)
        if any(map(isnan, ends)):
            raise BoundError(self.name, "returned NaN", x, delta)
        return -inf if self.side == "upper" else float(ends[0]), inf if self.side == "lower" else float(ends[-1])

    def _smallest(self, error: BoundError) -> BoundError:
        """The same complaint about as short a part of the sample as halving finds."""
        step = len(error.x) // 2
        with self.budget.portion(self.budget.remaining / 4):
            while step:
                try:
                    for part in (error.x[step:], error.x[:-step]):
                        if len(part) >= self.space.n[0]:
                            self._evaluate(part, error.delta)
                    step //= 2
                except BoundError as smaller:
                    error = smaller
        return error


def _as_floats(value: Any) -> list[float]:
    try:
        return [] if isinstance(value, str | bool) else [float(end) for end in np.ravel(value).tolist()]
    except (TypeError, ValueError):
        return []

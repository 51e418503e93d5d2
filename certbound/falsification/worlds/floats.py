"""The evaluator in floating point. It steers the search and decides nothing.

A truth value is here a margin between -1 and 1, which says how far a formula is from changing sides.
"""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from certbound.falsification.worlds.trace import Tracer
from certbound.formula import Expr, var, vectorize
from certbound.trusted.logic.sorts import Bool, Nat, Real
from certbound.trusted.logic.terms import Term
from certbound.trusted.models.arithmetic import Array, Exact, TooLarge
from certbound.trusted.models.cases import Counts
from certbound.trusted.models.evaluator import Function, Scope
from certbound.trusted.models.members import Value
from certbound.trusted.models.model import Interpretation, layout

NOISE, _TINY = 1e-8, 1e-11
MOST_SAMPLES, _MOST_CASES = 2500, 300_000
_SECONDS_A_TERM, _SECONDS_A_CASE = 1.2e-5, 6e-9


class Floats(Exact):
    """`work` adds up the nominal seconds of every evaluation that uses it."""

    zero, unknown = np.zeros(1), np.full(1, np.nan)

    def __init__(self, most_samples: int = MOST_SAMPLES) -> None:
        self.most_samples, self.work = most_samples, 0.0

    def array(self, numbers: Any) -> Array:
        return np.array(numbers, dtype=float, ndmin=1)

    def apply(self, op: str, *args: Array) -> Array:
        values = np.atleast_1d(_kl_inverse(*args) if op == "kl_inverse" else _vectorized(op, len(args))(*args))
        return np.where(np.isfinite(values), values, np.nan)

    def at_most(self, left: Array, right: Array) -> Array:
        """Sides that agree up to rounding count as equal, and sides that both vanish as far from failing."""
        margin = (right - left + _TINY) / (abs(left) + abs(right) + _TINY) + NOISE
        return np.where(np.isnan(margin), 0, margin)

    def are_ordered(self, *arrays: Array) -> bool:
        return True

    def either(self, first: Array, second: Array) -> Array:
        return np.where(abs(first - second) < NOISE, second, np.nan)

    def largest(self, values: Array, axis: int) -> Array:
        return np.asarray(values.max(axis=axis, keepdims=True))

    def chances(self, counts: Array, masses: Array) -> Array:
        factorials = _log_factorials(int(counts.sum(axis=(-2, -1)).max()).bit_length())
        ways = factorials[counts.sum(axis=-1)].sum(axis=-1) - factorials[counts].sum(axis=(-2, -1))
        return np.asarray(np.exp(ways + _x_log_y(counts.sum(axis=-2), np.maximum(masses, 0)).sum(axis=-1)))


class Estimator(Tracer):
    """Masses are taken to add up to 1, and no table is checked."""

    numbers: Floats

    def __init__(self, model: Interpretation, numbers: Floats) -> None:
        super().__init__(model, numbers)
        self._assigned: dict[Term, Array] = {}

    def assign(self, tables: dict[Term, Array]) -> None:
        """Give variables other values: a table for each of several models, along the first axis."""
        self._assigned |= tables
        self.known = {
            key: value
            for key, value in self.known.items()
            if isinstance(term := key[0], Term) and term.free.isdisjoint(tables)
        }

    def table(self, variable: Term) -> Array:
        if variable in self._assigned:
            return self._assigned[variable]
        entries = layout(variable.sort, self.members)[1]
        is_number = entries in (Real, Nat, Bool) or entries.kind == "Law"
        table = np.asarray(self.model.tables[variable], dtype=float if is_number else int)[None]
        return 2 * table - 1 if entries == Bool else table

    def compute(self, term: Term, scope: Scope) -> Value:
        value = self._first_minimiser(term, scope) if term.op == "Argmin" else super().compute(term, scope)
        size = value.size if isinstance(value, np.ndarray) else 0
        self.numbers.work += _SECONDS_A_TERM + _SECONDS_A_CASE * size
        if size > _MOST_CASES * self.numbers.most_samples // MOST_SAMPLES:
            raise TooLarge
        return value

    def _first_minimiser(self, term: Term, scope: Scope) -> Value:
        objective, guess = (self(arg, scope) for arg in term.args)
        if term.sort.kind != "Set" or guess.any():
            return super().compute(term, scope)
        values, _, axis = self.over(term.sort, objective)
        least = values.min(axis=axis, keepdims=True)
        return (values <= least + _TINY * abs(least)).argmax(axis=axis, keepdims=True)

    def tried(self, law: Function, formula: Function) -> Array:
        """What holds at every value that is tried counts as true."""
        seen: list[Array] = []

        def note(value: Value) -> Array:
            seen.append(formula(value))
            return self.numbers.zero

        law(note)
        return np.asarray(seen[-1].min(axis=tuple(range(max(seen[-1].ndim - self.depth, 0))), keepdims=True))

    def by_counts(self, masses: Array, n: int, body: Callable[[Counts], Array]) -> Array | None:
        if comb(n + masses.shape[-1] - 1, n) > self.numbers.most_samples:
            raise TooLarge
        return super().by_counts(masses, n, body)


@lru_cache
def _vectorized(op: str, arity: int) -> Callable[..., Array]:
    names = [f"x{place}" for place in range(arity)]
    return vectorize(Expr(op, tuple(map(var, names))), names)


@lru_cache
def _log_factorials(bits: int) -> Array:
    return np.log(np.arange(2**bits).clip(1)).cumsum()


def _x_log_y(x: Array, y: Array) -> Array:
    """SciPy has this, but takes longer to load than most searches for an instance do."""
    return np.where(x == 0, 0, x * np.log(y))


def _kl_inverse(mean: Array, budget: Array) -> Array:
    """Newton's method on s = -log(1 - p), in which kl is convex, from the right."""
    mean = np.clip(mean, 0, 1 - 1e-15)
    level = budget - _x_log_y(mean, mean) - _x_log_y(1 - mean, 1 - mean)
    s = level / (1 - mean)
    for _ in range(12):
        s = s - ((1 - mean) * s - _x_log_y(mean, -np.expm1(-s)) - level) / (1 - mean - mean / np.expm1(s))
    return np.asarray(-np.expm1(-s))

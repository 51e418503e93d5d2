"""Two kinds of arithmetic on arrays behind one face: floats to search with, and rationals or balls to decide with."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz
from scipy.special import xlogy

from certbound.falsification.outcomes import Array, log_orderings
from certbound.formula import Expr, Undecided, as_expr, enclose, var, vectorize
from certbound.trusted.formulas.balls import compute, to_number
from certbound.trusted.formulas.kl import enclose_kl_inverse


class Floats:
    def array(self, values: Any) -> Array:
        return np.asarray(values, dtype=float)

    def apply(self, op: str, *args: Array) -> Array:
        return _vectorized(op, len(args))(*args)

    def formula(self, term: Expr, values: dict[str, Array]) -> Array:
        """A sum or an integral in the parameters."""
        at = np.vectorize(lambda *point: float(enclose(term, dict(zip(values, point, strict=True)), 64)))
        return at(*values.values()) if values else self.array(float(enclose(term)))

    def largest(self, values: Array, axis: int) -> Array:
        return values.max(axis=axis, keepdims=True)

    def argmin(self, values: Array, axis: int) -> Array:
        return values.argmin(axis=axis, keepdims=True)

    def multinomial(self, counts: Array, probs: Array) -> Array:
        return np.exp(log_orderings(counts) + counts @ np.log(probs))

    def kl_inverse(self, mean: Array, budget: Array) -> Array:
        # Newton's method on s = -log(1 - p), in which kl is convex, from the right.
        mean = np.clip(mean, 0, 1 - 1e-15)
        level = budget - xlogy(mean, mean) - xlogy(1 - mean, 1 - mean)
        s = level / (1 - mean)
        for _ in range(12):
            s = s - ((1 - mean) * s - xlogy(mean, -np.expm1(-s)) - level) / (1 - mean - mean / np.expm1(s))
        return -np.expm1(-s)

    def between(self, low: Array, high: Array) -> Array:
        return high

    def require_decidable(self, *arrays: Array) -> None:
        pass


class Exact(Floats):
    """Arrays of rationals, and of Arb balls at the current precision where a value is irrational."""

    def array(self, values: Any) -> Array:
        return _each(lambda value: to_number(as_expr(value)), np.array(values, dtype=object))

    def apply(self, op: str, *args: Array) -> Array:
        template, names = _template(op, len(args))
        return self.formula(template, dict(zip(names, args, strict=True)))

    def formula(self, term: Expr, values: dict[str, Array]) -> Array:
        return _each(lambda _, *point: compute(term, dict(zip(values, point, strict=True))), 0, *values.values())

    def largest(self, values: Array, axis: int) -> Array:
        parts = np.split(values, values.shape[axis], axis)
        return self.apply("Max", *parts) if len(parts) > 1 else values

    def argmin(self, values: Array, axis: int) -> Array:
        places = np.apply_along_axis(_least, axis, values)
        return np.expand_dims(places, axis)

    def multinomial(self, counts: Array, probs: Array) -> Array:
        counts = counts.astype(object)
        orderings = _each(fmpz.fac_ui, counts.sum(axis=1)) // _each(fmpz.fac_ui, counts).prod(axis=1)
        return (probs**counts).prod(axis=1) * orderings

    def kl_inverse(self, mean: Array, budget: Array) -> Array:
        return _each(lambda q, t: enclose_kl_inverse(arb(q), arb(t), ctx.prec), mean, budget)

    def between(self, low: Array, high: Array) -> Array:
        return _each(lambda first, second: arb(first).union(arb(second)), low, high)

    def require_decidable(self, *arrays: Array) -> None:
        """For code that branches on comparisons, since an undecided comparison of balls reads as False."""
        if not all(isinstance(value, fmpq) for array in arrays for value in array.flat):
            raise Undecided("a comparison needs rational numbers")


def _each(function: Callable[..., Any], *arrays: Any) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


def _least(values: Array) -> int:
    for place, value in enumerate(values):
        if all(other is value or value - other <= 0 for other in values):
            return place
    raise Undecided("two members of the class could not be told apart")


@lru_cache
def _template(op: str, arity: int) -> tuple[Expr, list[str]]:
    names = [f"x{place}" for place in range(arity)]
    return Expr(op, tuple(map(var, names))), names


@lru_cache
def _vectorized(op: str, arity: int) -> Callable[..., Array]:
    return vectorize(*_template(op, arity))

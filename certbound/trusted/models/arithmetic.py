"""Arrays of rationals and Arb balls. A ball holds the true value, and NaN stands for any real number.

A truth value is a sign: positive is true, negative is false and 0 is unknown. So "and" is a minimum.
"""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz
from numpy.typing import NDArray

from certbound.errors import InputError
from certbound.trusted.formulas.balls import Undecided, Undefined, compute, to_number
from certbound.trusted.formulas.expr import Expr, var
from certbound.trusted.formulas.kl import enclose_kl_inverse

Array = NDArray[Any]
_MOST_CASES = 4_000_000


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__("The model has too many cases to sum over. Use fewer points or a smaller n.")


def require_room(*arrays: Array) -> None:
    if prod([each.size for each in arrays]) > _MOST_CASES and np.broadcast(*arrays).size > _MOST_CASES:
        raise TooLarge


def sign(is_true: Array, is_false: Array) -> Array:
    return np.subtract(is_true, is_false, dtype=float)


def each(function: Callable[..., Any], *arrays: Any) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


class Exact:
    zero: Array = np.array([fmpq(0)])
    unknown: Array = np.array([arb.nan()])

    def array(self, numbers: Any) -> Array:
        return each(to_number, np.array(numbers, dtype=object, ndmin=1))

    def apply(self, op: str, *args: Array) -> Array:
        """Unknown where `op` has no value, so that nothing is decided by what the logic puts there."""
        names = [f"x{place}" for place in range(len(args))]
        formula = Expr(op, tuple(map(var, names)))

        def at(_: int, *point: arb | fmpq) -> arb | fmpq:
            if op == "kl_inverse":
                mean, budget = map(arb, point)
                is_defined = point[0] >= 0 and point[0] <= 1 and point[1] >= 0
                return enclose_kl_inverse(mean, budget, ctx.prec) if is_defined else arb.nan()
            try:
                return compute(formula, dict(zip(names, point, strict=True)))
            except (Undefined, Undecided):
                return arb.nan()

        return each(at, [0], *args)

    def at_most(self, left: Array, right: Array) -> Array:
        gap = right - left
        return sign(gap >= 0, gap < 0)

    def are_ordered(self, *arrays: Array) -> bool:
        """For code that branches on comparisons, since one that balls do not settle reads as False."""
        return all(isinstance(value, fmpq) for array in arrays for value in array.flat)

    def either(self, first: Array, second: Array) -> Array:
        return each(lambda a, b: a if a == b else arb(a).union(arb(b)), first, second)

    def largest(self, values: Array, axis: int) -> Array:
        return reduce(lambda a, b: self.apply("Max", a, b), np.split(values, values.shape[axis], axis))

    def chances(self, counts: Array, masses: Array) -> Array:
        """That draws with these masses split each of several groups of rows as `counts[..., group, value]` says."""
        above, below = (each(fmpz.fac_ui, part.astype(object)) for part in (counts.sum(axis=-1), counts))
        ways = above.prod(axis=-1) // below.prod(axis=(-2, -1))
        return (masses ** counts.sum(axis=-2).astype(object)).prod(axis=-1) * ways

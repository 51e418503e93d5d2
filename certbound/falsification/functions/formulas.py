"""A bound given as a formula in mean, var, std, n and delta, or as a pair of them."""

from collections.abc import Callable
from math import isfinite, nan
from typing import Any

from certbound.errors import InputError
from certbound.falsification.functions.space import clamp
from certbound.falsification.outcomes import Array
from certbound.formula import as_expr, vectorize

_INGREDIENTS = {
    # Rounding must not carry the mean of a constant sample out of the range, where the formula may be undefined.
    "mean": lambda x, delta: clamp(x.mean(), (x.min(), x.max())),
    "var": lambda x, delta: x.var(ddof=1),
    "std": lambda x, delta: x.std(ddof=1),
    "n": lambda x, delta: len(x),
    "delta": lambda x, delta: delta,
    "δ": lambda x, delta: delta,
}


def compiled(bound: Any) -> Callable[[Array, float], list[float]]:
    if isinstance(bound, tuple | list) and len(bound) != 2:
        raise InputError(f"{bound} is not one bound. Give one formula, quoted, or two for the ends of an interval.")
    formulas = [as_expr(part) for part in (bound if isinstance(bound, tuple | list) else [bound])]
    names = sorted(frozenset().union(*(formula.free for formula in formulas)))
    if unknown := [name for name in names if name not in _INGREDIENTS]:
        raise InputError(f"{bound} uses {', '.join(unknown)}. Write the formula in mean, var, std, n and delta.")
    functions = [vectorize(formula, names) for formula in formulas]

    def value(x: Array, delta: float) -> list[float]:
        values = [_INGREDIENTS[name](x, delta) for name in names]
        ends = [float(function(*values)) for function in functions]
        # Floating point gives log(0) and 1/0 infinite values, but the formula has none there.
        return [end if isfinite(end) else nan for end in ends]

    return value

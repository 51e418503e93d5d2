"""The entry points: one search for functions, formulas and statements, and an assertion for test suites."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions.attack import falsify_function
from certbound.falsification.functions.space import Space
from certbound.falsification.report import Report
from certbound.falsification.worlds.attack import falsify_statement
from certbound.formula import var
from certbound.statements import Statement


def falsify(
    bound: Any,
    budget: float = 5,
    seed: int = 0,
    *,
    side: str | None = None,
    range: tuple[float, float] | None = None,
    n: int | tuple[int, int] | None = None,
    delta: float | tuple[float, float] | None = None,
    atoms: int | None = None,
    support: Sequence[float] | None = None,
    clock: str = "wall",
) -> Report:
    """Search for `budget` seconds for a law on which `bound` fails more often than it claims.

    `bound` is a function `bound(x, delta)` of a sample in `range`, by default (0, 1); a formula in mean, var, std, n
    and delta, or a pair of them; or a Statement. `side` is "upper", "lower" or "two-sided"; by default a number is an
    upper bound and a pair is an interval. `n` and `delta` are each one value or the ends of those to search. Laws have
    at most `atoms` values, taken from `support` if that is given. A Statement takes `n` and `delta` only.
    """
    allowance = Budget(budget, clock)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed={seed!r} cannot seed a search. Give a whole number from 0 up.")
    options = {"range": range, "n": n, "delta": delta, "atoms": atoms, "support": support}
    space = Space.checked(**{name: option for name, option in options.items() if option is not None})
    if not isinstance(bound, Statement):
        return falsify_function(bound, side, space, allowance, int(seed))
    if any(option is not None for option in (side, range, atoms, support)):
        raise InputError("side, range, atoms and support do not apply to a Statement. Put limits in its hypotheses.")
    if delta is not None or (bound.failure is not None and "delta" in bound.failure.free):
        bound = replace(
            bound, hypotheses=(*bound.hypotheses, var("delta") >= space.delta[0], var("delta") <= space.delta[1])
        )
    return falsify_statement(bound, None if n is None else space.n, allowance, int(seed))


def assert_survives(bound: Any, budget: float = 5, seed: int = 0, **options: Any) -> Report:
    """`falsify` as a test: raises AssertionError with the shrunk witness if the bound is refuted."""
    __tracebackhide__ = True
    report = falsify(bound, budget, seed, **{"clock": "work", **options})
    if report.witness is not None:
        raise AssertionError(report.explain())
    return report

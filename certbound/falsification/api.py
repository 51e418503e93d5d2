"""The entry points: one search for functions, formulas and statements, and an assertion for test suites."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions.attack import falsify_function
from certbound.falsification.functions.reading import Options
from certbound.falsification.functions.space import Space
from certbound.falsification.report import Report
from certbound.falsification.worlds.attack import falsify_statement
from certbound.statements import Statement
from certbound.statements.clarity import require_clear

Condition = str | Callable[..., Any]


def falsify(
    bound: Any,
    budget: float | None = None,
    seed: int = 0,
    *,
    kind: str | None = None,
    side: str | None = None,
    range: tuple[float, float] | None = None,
    n: int | tuple[int, int] | None = None,
    delta: float | tuple[float, float] | None = None,
    atoms: int | None = None,
    support: Sequence[float] | None = None,
    assume: Condition | Sequence[Condition] | None = None,
    target: str | Callable[..., Any] | None = None,
    q: float | tuple[float, float] | None = None,
    mean: float | tuple[float, float] | None = None,
    fixed: Mapping[str, Any] | None = None,
    arguments: Mapping[str, str] | None = None,
    reference: Any = None,
    clock: str = "wall",
) -> Report:
    """Search for `budget` seconds, by default 5, for a law on which `bound` fails more often than it claims.

    `bound` is a function; a formula in mean, var, std, n and delta, or a pair of them; or a Statement, which takes
    `n` and `delta` only. `kind` says what a function promises: "mean", "proportion", "difference", "sequence",
    "quantile", "prediction", "p-value" or "e-value". Its arguments are matched by name; `fixed` gives the values of
    others, and `arguments` their roles. `side` is "upper", "lower" or "two-sided". `target` replaces the mean:
    "variance", "std", "ratio", "cdf", or a function of the law.

    Laws lie in `range`, meet `assume`, such as "var <= 1", and have at most `atoms` values, taken from `support` if
    that is given. `n`, `delta`, `q` and `mean` are each one value or the ends of those to search. With `reference`,
    the report also has the samples on which the two functions differ most. `clock="work"` counts the work done in
    place of the time, so that the result does not depend on the machine.
    """
    allowance = Budget(budget, clock)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed={seed!r} cannot seed a search. Give a whole number from 0 up.")
    options = Options(kind, side, range, n, delta, atoms, support, assume, target, q, mean, fixed, arguments)
    if isinstance(statement := getattr(bound, "statement", None), Statement):  # of a proof, or of its result
        bound = statement
    if not isinstance(bound, Statement):
        return falsify_function(bound, reference, options, allowance, int(seed))
    if idle := [name for name in options.given() if name not in ("n", "delta")] + ["reference"] * bool(reference):
        raise InputError(f"Options such as {idle[0]} do not apply to a Statement. Put limits in its hypotheses.")
    if bound.kind == "general":
        require_clear(bound)
    space = Space.checked(**options.given())
    has_level = delta is not None or (bound.failure is not None and "delta" in bound.failure.free)
    sizes, levels = None if n is None else space.n, space.delta if has_level else None
    return falsify_statement(bound, sizes, levels, allowance, int(seed))


def assert_survives(bound: Any, budget: float | None = None, seed: int = 0, **options: Any) -> Report:
    """`falsify` as a test: raises AssertionError if the bound is refuted, or differs from its `reference`.

    The budget counts work, so a busy machine takes longer and gives the same result.
    """
    __tracebackhide__ = True
    report = falsify(bound, budget, seed, **{"clock": "work", **options})
    if not report.passed:
        raise AssertionError(report.explain())
    return report

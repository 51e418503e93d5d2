"""Attack a confidence bound for a mean, given as a function or as a formula."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from inspect import signature
from math import isfinite, nan
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions import describe
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.shrink import Shrinker
from certbound.falsification.functions.space import Space, clamp
from certbound.falsification.functions.subject import Behaviour, Bound, Subject
from certbound.falsification.functions.table import Table
from certbound.falsification.functions.width import widths
from certbound.falsification.functions.witness import summed
from certbound.falsification.outcomes import Array, likely_counts
from certbound.falsification.report import Report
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


def falsify_function(bound: Any, side: str | None, space: Space, budget: Budget, seed: int) -> Report:
    subject = _subject(bound, side, space, budget, seed)
    search, witness, comparison = Search(subject), None, list[dict[str, Any]]()

    def attack() -> None:
        nonlocal witness, comparison
        with budget.portion(0.88 * budget.remaining):
            witness = search.find()
        if witness is None and subject.calls:
            comparison = widths(subject)
            with budget.portion(0.8 * budget.remaining):
                witness = search.survey()
        if witness:
            shrinker = Shrinker(search, witness)
            with budget.portion(min(0.65 * budget.remaining, max(3, budget.seconds / 5))):
                shrinker.run()
            witness = next(filter(None, map(search.judge.completed, reversed(shrinker.drafts))), witness)

    budget.run(attack)
    if not subject.calls:
        raise InputError(f"{subject.name} did not return within {budget.seconds:g} s. Give a larger budget.")
    return describe.refuted(subject, witness, _source(bound)) if witness else describe.survived(search, comparison)


def failure_probability(
    bound: Any,
    support: Sequence[float],
    probs: Sequence[float],
    n: int,
    delta: float,
    *,
    side: str | None = None,
    range: tuple[float, float] = (0, 1),
    near: Sequence[int] | None = None,
    draws: int = 10_000,
    seed: int = 0,
) -> float:
    """The probability that `bound` misses the mean of one law, as in a witness.

    It is summed if the outcomes are few enough, and otherwise estimated from `draws` samples. To estimate a tiny
    probability, give in `near` the counts of a sample that misses: it is counted, and half the draws are made near it.
    """
    space = Space.checked(range, n, delta)
    if len(support) != len(probs) or min(probs, default=0) < 0 or not abs(sum(probs) - 1) < 1e-9:
        raise InputError(f"probs={probs!r} is not a law. Give one probability for each value, summing to 1.")
    if near is not None and (len(near), sum(near)) != (len(support), n):
        raise InputError(f"near={near!r} is not a sample. Give a count for each value, summing to n.")
    atoms, laws = np.array(support, dtype=float), np.array([probs, probs if near is None else near], dtype=float)
    laws /= laws.sum(axis=1, keepdims=True)
    subject = _subject(bound, side, space, Budget.unlimited(), seed)
    for counts in subject.rng.multinomial(n, laws.repeat(100, axis=0)):
        x = subject.shuffled(atoms, counts)
        subject.behaviour_at(x, delta, subject(x, delta))
    if not subject.behaviour and (outcomes := likely_counts(laws[0], n, 1e-14 * delta, 10 * draws)) is not None:
        return summed(Table.by_counts(subject, atoms, delta, outcomes), laws[0])
    if subject.behaviour < Behaviour.RANDOM and n * np.log(len(atoms)) <= np.log(draws):
        return summed(Table.in_order(subject, atoms, delta, n), laws[0])
    estimate = float(Table.by_sampling(subject, atoms, delta, n, laws, draws).shares(laws[0]).sum())
    if near is None or subject.behaviour:
        return estimate
    return max(estimate, summed(Table.by_counts(subject, atoms, delta, np.array([near])), laws[0]))


def _subject(bound: Any, side: str | None, space: Space, budget: Budget, seed: int) -> Subject:
    if callable(bound):
        name = getattr(bound, "__name__", "")
        name = name if name.isidentifier() else "the bound"
        try:
            # Compiled functions may have no signature to check.
            with suppress(ValueError):
                signature(bound, follow_wrapped=False).bind("x", "delta")
        except TypeError as error:
            raise InputError(f"{name} cannot be called as bound(x, delta): {error}. Wrap it to take those.") from None
        return Subject(bound, name, side, space, budget, seed)
    name = f"({', '.join(map(str, bound))})" if isinstance(bound, tuple | list) else str(bound)
    return Subject(_compiled(bound), name, side, space, budget, seed)


def _compiled(bound: Any) -> Bound:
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


def _source(bound: Any) -> tuple[str, str]:
    """Code that brings the bound into scope, and an expression for it."""
    if not callable(bound):
        return "", repr([*map(str, bound)] if isinstance(bound, tuple | list) else str(bound))
    name, module = getattr(bound, "__name__", ""), sys.modules.get(getattr(bound, "__module__", ""))
    if module is None or module.__name__ == "__main__" or getattr(module, name, None) is not bound:
        return "", name if name.isidentifier() else "bound"
    if module.__spec__ is None and hasattr(module, "__file__"):
        return f"from certbound.scripts import run_script\n{name} = run_script({module.__file__!r}).{name}\n", name
    return f"from {module.__name__} import {name}\n", name

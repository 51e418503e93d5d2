"""Evaluate a conclusion, and keep what lies on the way to its comparison: the cases, and the chance of failing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from certbound.logic.text import name_of, opened
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import COMPARISONS, Term, body_of, substitute
from certbound.trusted.models.arithmetic import Array, Exact
from certbound.trusted.models.cases import NeedsOrder, Row, outcomes
from certbound.trusted.models.evaluator import Evaluator, Function, Scope, unfolded
from certbound.trusted.models.members import Value, is_finite
from certbound.trusted.models.model import Interpretation

body = lru_cache(maxsize=4096)(body_of)


def instance(term: Term, model: Interpretation) -> Term:
    return _substituted(term, tuple(model.formulas.items())) if model.formulas else term


@lru_cache(maxsize=4096)
def _substituted(term: Term, formulas: tuple[tuple[Term, Term], ...]) -> Term:
    return substitute(term, dict(formulas))


class Counted(NamedTuple):
    """A sample whose order does not matter."""

    values: list[Any]
    counts: list[Any]


class Case(NamedTuple):
    """A bound variable. `parts` is its value: arrays over all cases, nested as lists, tuples or `Counted`."""

    name: str
    sort: Sort
    parts: Any


@dataclass
class Trace:
    """Each list and dictionary runs from the outside in. A sample may be tried twice, and the last try counts."""

    truths: dict[int, Array] = field(default_factory=dict)
    guards: dict[int, Array] = field(default_factory=dict)
    cases: dict[int, Case] = field(default_factory=dict)
    weights: list[Array] = field(default_factory=list)
    comparison: Term | None = None
    sides: tuple[Array, Array] | None = None
    chance_level: int | None = None
    failure: Array | None = None
    allowed: Array | None = None

    def admitted(self, above: float = np.inf) -> Array:
        guards = (guard > 0 for level, guard in self.guards.items() if level < above)
        return reduce(np.logical_and, guards, np.ones(1, bool))

    def failing_case(self) -> Callable[[Array], Any]:
        """What picks from any array its entry in the likeliest case that fails throughout."""
        fails = reduce(np.logical_and, (truth < 0 for truth in self.truths.values()))
        chance = reduce(np.multiply, (weight.astype(float) + (weight > 0) * 1e-300 for weight in self.weights), fails)
        place = np.unravel_index(chance.argmax(), chance.shape)

        def pick(values: Array) -> Any:
            padded = (0,) * (values.ndim - len(place)) + place[max(len(place) - values.ndim, 0) :]
            return values[tuple(min(index, size - 1) for index, size in zip(padded, values.shape, strict=True))]

        return pick


class Tracer(Evaluator):
    def __init__(self, model: Interpretation, numbers: Exact) -> None:
        super().__init__(model, numbers)
        self._weights: list[Array] = []
        self._keeps_cases = False

    def weighted(self, weights: Array, values: Array) -> Array:
        self._weights.append(weights)
        return super().weighted(weights, values)

    def trace(self, conclusion: Term, *, with_cases: bool = False) -> Trace:
        found, self._keeps_cases = Trace(), with_cases
        self._follow(instance(conclusion, self.model), (), found, 0)
        return found

    def _follow(self, formula: Term, scope: Scope, trace: Trace, level: int) -> Array:
        def inner(part: Term, *values: Value) -> Array:
            return self._follow(part, (*values, *scope), trace, level + 1)

        def at(value: Value) -> Array:
            function = formula.args[-1]
            truths, sort = inner(body(function), value), function.sort.args[0]
            if self._keeps_cases:
                parts = self.parts(value, sort, self._length(formula.args[0], scope))
                trace.cases[level] = Case(name_of(opened(function)[0]), sort, parts)
            # Once an integrand has returned, what is weighted is weighted by the law's masses.
            self._weights = []
            return truths

        match formula.op, formula.args:
            case "named", (inside, *_):
                truths = inner(inside)
            case "All", (function,):
                truths = self.every(function.sort.args[0], at)
                trace.weights += self._weights
            case "Below", (n, function) if np.max(self(n, scope)) <= self.members.horizon + 1:
                truths = inner(unfolded(formula))
                if level + 1 in trace.cases:
                    trace.cases[level + 1] = trace.cases[level + 1]._replace(name=name_of(opened(function)[0]))
            case "implies", (premise, rest):
                trace.guards[level] = self(premise, scope)
                truths = np.where(trace.guards[level] > 0, inner(rest), np.maximum(np.sign(-trace.guards[level]), 0))
            case "and", parts:
                worst, other = sorted(parts, key=lambda part: self(part, scope).min())
                truths = np.minimum(inner(worst), self(other, scope))
            case "Whp", (law, allowed, _) if trace.chance_level in (None, level):
                trace.chance_level, trace.allowed = level, self(allowed, scope)
                trace.failure = self(law, scope)(lambda sample: self._failing(at(sample)))
                trace.weights += self._weights
                truths = self.numbers.at_most(trace.failure, trace.allowed)
            case _:
                truths = self(formula, scope)
                if formula.op in COMPARISONS.values() and formula.args[0].sort == Real:
                    trace.comparison, trace.sides = (
                        formula,
                        (self(formula.args[0], scope), self(formula.args[1], scope)),
                    )
        trace.truths[level], self._weights = truths, []
        return truths

    def on_each(self, law: Function, look: Function) -> tuple[Any, Array]:
        """What `look` makes of all the values that a law takes, and their chances."""
        seen = []

        def integrand(value: Value) -> Array:
            seen.append(look(value))
            self._weights = []
            return self.numbers.zero

        law(integrand)
        return seen[-1], reduce(np.multiply, self._weights)

    def _failing(self, truths: Array) -> Array:
        return np.where(truths < 0, self.numbers.zero + 1, self.numbers.zero)

    def _length(self, law: Term, scope: Scope) -> int:
        """How much of a sequence to show."""
        while law.op == "named":
            law = law.args[0]
        is_sample = law.op in ("iid", "independent", "Run")
        return int(np.max(self(law.args[1], scope))) if is_sample else self.members.horizon

    def parts(self, value: Value, sort: Sort, length: int) -> Any:
        """A value as arrays, which can still be read after its binder has ended. None if it cannot be listed."""
        if sort.kind == "Pair":
            return tuple(self.parts(*each, length) for each in zip(value, sort.args, strict=True))
        if not sort.args:
            return value
        argument, result = sort.args[0], sort.args[1] if sort.kind == "Fn" else Real
        if argument == Nat and self.samples and sort.kind == "Fn" and self._is_counted(value):
            sample = self.samples[-1]
            counts = outcomes(sample.n, sample.sizes)[0]
            cells = range(counts.shape[1])
            values = [self.parts(value(Row(sample, np.array([cell]))), result, length) for cell in cells]
            return Counted(values, [counts[sample.outcome, cell] for cell in cells])
        if not (argument == Nat or is_finite(argument)):
            return None
        numbers = [np.array([case]) for case in range(length if argument == Nat else self.members.count(argument))]
        points = [case.astype(float) if argument == Nat else self.members.member(case, argument) for case in numbers]
        if sort.kind == "Law":
            return [value(lambda x, point=point: self.indicator(self.equal(x, point, argument))) for point in points]
        return [self.parts(value(point), result, length) for point in points]

    def _is_counted(self, sequence: Value) -> bool:
        try:
            sequence(np.zeros(1))
        except NeedsOrder:
            return True
        return False


def picked(parts: Any, pick: Callable[[Array], Any]) -> Any:
    """`parts` in one case."""
    if isinstance(parts, Counted):
        return Counted(*(picked(each, pick) for each in parts))
    if isinstance(parts, list | tuple):
        return type(parts)(picked(each, pick) for each in parts)
    return None if parts is None else pick(parts)

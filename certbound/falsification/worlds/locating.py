"""Where a conclusion fails in a model, and how often, in exact arithmetic. The verdict itself is not made here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from certbound.logic.text import name_of, opened
from certbound.trusted.formulas.balls import Undecided
from certbound.trusted.formulas.functions import Number
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import COMPARISONS, Term, body_of
from certbound.trusted.models.evaluator import ONE, ZERO, Evaluator, Scope, as_shortcut, expanded
from certbound.trusted.models.members import FALSE, Function, Value, is_finite
from certbound.trusted.models.model import Interpretation, result_of
from certbound.trusted.models.samples import Sample

_STEPS_FOR_A_WHOLE_SUM = 2**15


class Case(NamedTuple):
    """A bound variable, and its value as `Locator.tabulated` gives it."""

    name: str
    sort: Sort
    value: Any


@dataclass
class Failure:
    """The cases, from the outside in, in which the conclusion fails, and the figures on the way. None is unknown."""

    cases: list[Case] = field(default_factory=list)
    chance: Number | None = None
    allowed: Number | None = None
    left: Number | None = None
    right: Number | None = None


class Locator(Evaluator):
    def __init__(self, model: Interpretation) -> None:
        super().__init__(model)
        self._chance: Number = ONE  # of the points at which the open averages stand
        self._thorough_until = self.steps_left  # with more steps left than this, no sum is cut short

    def average(self, atoms: Iterable[tuple[Number, Value]], integrand: Function, enough: Value) -> Value:
        outer, found = self._chance, ZERO
        try:
            for mass, point in atoms:
                self._chance = outer * mass
                found += mass * integrand(point)
                if enough is not None and self.steps_left < self._thorough_until and found > enough:
                    break
        finally:
            self._chance = outer
        return found

    def value(self, term: Term, scope: Scope = ()) -> Any:
        with suppress(Undecided):
            return self(expanded(term), scope)
        return None

    def failure(self, formula: Term, scope: Scope = (), found: Failure | None = None) -> Failure:
        """`formula` is false. Of several cases that fail, the likeliest is taken."""
        found, length = found or Failure(), self.members.horizon
        match formula.op, formula.args:
            case "named", (inside, *_):
                return self.failure(inside, scope, found)
            case "implies", (_, rest):
                return self.failure(rest, scope, found)
            case "and", (first, second):
                return self.failure(first if self.value(first, scope) == FALSE else second, scope, found)
            case "All", (function,) if as_shortcut(formula) is None:
                case, _ = self._failing(function, scope, lambda truth: self.every(function.sort.args[0], truth))
            case "All" | "Below", (*_, function) if not any(isinstance(each, Sample) for each in scope):
                rows = range(self(expanded(formula).args[0], scope))
                case, _ = self._failing(function, scope, lambda truth: any(truth(row) == FALSE for row in rows))
            case "Whp", (law, allowed, function) if found.chance is None:
                found.allowed, length = self.value(allowed, scope), self._length(law, scope)
                chance = partial(self._failure_chance, law, scope, found.allowed)
                case, found.chance = self._failing(function, scope, chance)
            case op, (left, right) if op in COMPARISONS.values() and left.sort == Real:
                found.left, found.right = self.value(left, scope), self.value(right, scope)
                return found
            case _:
                return found
        if case is None:
            return found
        sort = function.sort.args[0]
        found.cases.append(Case(name_of(opened(function)[0]), sort, self.tabulated(case, sort, length)))
        return self.failure(body_of(function), (case, *scope), found)

    def _failing(self, function: Term, scope: Scope, visit: Callable[[Function], Any]) -> tuple[Value, Any]:
        """The likeliest value at which `function` is false among those that `visit` tries, and what that returns."""
        formula, failing = self.value(function, scope), list[tuple[float, Value]]()

        def truth(value: Value) -> Value:
            if (found := formula(value)) == FALSE:
                failing.append((float(self._chance), value))
            return found

        result = visit(truth)
        return max(failing, key=lambda each: each[0], default=(0, None))[1], result

    def _failure_chance(self, law: Term, scope: Scope, allowed: Number | None, truth: Function) -> Value:
        """A lower limit: a case that is not settled does not count, and a long sum stops once it exceeds `allowed`."""
        self._thorough_until = self.steps_left - _STEPS_FOR_A_WHOLE_SUM
        return self.mean(expanded(law), scope, lambda point: fmpq(int(truth(point) == FALSE)), allowed)

    def _length(self, law: Term, scope: Scope) -> int:
        """How much of a sequence to show."""
        while law.op == "named":
            law = law.args[0]
        return self.value(law.args[1], scope) if law.op in ("iid", "independent", "Run") else self.members.horizon

    def tabulated(self, value: Value, sort: Sort, length: int) -> Any:
        """Nested lists, with tuples for pairs, `Counted` for a sample, and None for what is not known."""
        if sort.kind == "Pair":
            return tuple(self.tabulated(*each, length) for each in zip(value, sort.args, strict=True))
        if not sort.args:
            return value
        argument, result = sort.args[0], result_of(sort)
        if isinstance(value, Sample):
            return Counted([(count, self.tabulated(draws[-1], result, length)) for count, draws in value.cells])
        if not (argument == Nat or is_finite(argument)):
            return None

        def entry(point: Value) -> Any:
            with suppress(Undecided):
                found = self.mass(value, point, argument) if sort.kind == "Law" else value(point)
                return self.tabulated(found, result, length)
            return None

        return [entry(point) for point in (range(length) if argument == Nat else self.listed(argument))]


class Counted(NamedTuple):
    """A sample whose order does not matter: how often it has each value."""

    cells: list[tuple[int, Any]]

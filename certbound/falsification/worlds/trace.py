"""Estimate a conclusion, and keep what lies on the way to its comparison: the guards, and the chance of failing."""

from functools import lru_cache, reduce

import numpy as np

from certbound.falsification.worlds.estimator import Estimator, unfolded
from certbound.falsification.worlds.floats import NAN, ZERO, Array, at_most
from certbound.trusted.logic.sorts import Real
from certbound.trusted.logic.terms import COMPARISONS, Term, body_of
from certbound.trusted.models.evaluator import Scope
from certbound.trusted.models.members import Value

body = lru_cache(maxsize=4096)(body_of)
_EVERYWHERE = np.ones(1, bool)


class Trace:
    """Levels run from the outside in. A sample may be tried twice, and the last try counts."""

    def __init__(self, conclusion: Term, estimator: Estimator) -> None:
        self.estimator = estimator
        self.truths = ZERO  # of the innermost formula
        self.guards: dict[int, Array] = {}
        self.comparison: Term | None = None
        self.sides, self.failure, self.allowed = (NAN, NAN), NAN, NAN
        self.chance_level: int | None = None
        self._follow(estimator.instance(conclusion), (), 0)

    def admitted(self, above: float = np.inf) -> Array:
        guards = (guard > 0 for level, guard in self.guards.items() if level < above)
        return reduce(np.logical_and, guards, _EVERYWHERE)

    def _follow(self, formula: Term, scope: Scope, level: int) -> Array:
        value = self.estimator

        def inner(part: Term) -> Array:
            return self._follow(part, scope, level + 1)

        def at(case: Value) -> Array:
            return self._follow(body(formula.args[-1]), (case, *scope), level + 1)

        match formula.op, formula.args:
            case "named", (inside, *_):
                return inner(inside)
            case "All", (function,):
                return value.every(function.sort.args[0], at)
            case "Below", (n, _) if np.max(value(n, scope)) <= value.members.horizon + 1:
                return inner(unfolded(formula))
            case "implies", (premise, rest):
                guard = self.guards[level] = value(premise, scope)
                return np.where(guard > 0, inner(rest), np.maximum(np.sign(-guard), 0))
            case "and", parts:
                worst, other = sorted(parts, key=lambda part: value(part, scope).min())
                return np.minimum(inner(worst), value(other, scope))
            case "Whp", (law, allowed, _) if self.chance_level in (None, level):
                self.chance_level, self.allowed = level, value(allowed, scope)
                self.failure = value(law, scope)(lambda sample: 1.0 * (at(sample) < 0))
                return at_most(self.failure, self.allowed)
        self.truths = value(formula, scope)
        if formula.op in COMPARISONS.values() and formula.args[0].sort == Real:
            self.comparison, self.sides = formula, (value(formula.args[0], scope), value(formula.args[1], scope))
        return self.truths

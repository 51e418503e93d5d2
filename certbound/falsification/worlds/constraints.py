"""Hypotheses as numbers that must not be negative: one for each case of each comparison in them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from certbound.falsification.worlds.estimator import Estimator, unfolded
from certbound.falsification.worlds.floats import NAN, ZERO, Array
from certbound.falsification.worlds.numbering import layout
from certbound.falsification.worlds.problem import is_tuple_of_reals, on_reals
from certbound.falsification.worlds.trace import body
from certbound.trusted.logic.definitions import DEFINITIONS
from certbound.trusted.logic.sorts import Real, Sort
from certbound.trusted.logic.terms import Term, abstract, fresh, make
from certbound.trusted.models.evaluator import SHORTCUTS, Scope
from certbound.trusted.models.members import Value, is_numbered

TOLERANCE = 1e-10
WEAK, STRICT, EQUAL = range(3)
_SLACK = np.array([TOLERANCE, -1e-300, TOLERANCE])
_COUNTS, _EVERYWHERE = 13, np.ones(1, bool)
_REALS = np.array([-8, -3, -1, -0.3, -0.002, 0, 0.002, 0.3, 0.5, 1, 3, 8])


class Gaps(NamedTuple):
    """A row for each constraint, and a column for each of the models that are tried at once."""

    values: Array
    kinds: Array

    def shortfalls(self) -> Array:
        """Positive where a constraint is not met."""
        kinds = self.kinds[:, None]
        return np.where(kinds == EQUAL, abs(self.values), -self.values) - _SLACK[kinds]

    def shortfall(self) -> float:
        return float(self.shortfalls()[:, 0].max(initial=0))


def gaps(evaluator: Estimator, premises: Iterable[Term], models: int = 1, *, at_trials: Iterable[Term] = ()) -> Gaps:
    """A "for all" over real numbers is sampled on a grid, but in `at_trials` it runs over the model's trials."""
    collector = _Collector(evaluator, models)
    for formulas, collector.at_trials in ((premises, False), (at_trials, True)):
        for formula in formulas:
            collector.require(evaluator.instance(formula), (), _EVERYWHERE)
    return Gaps(np.concatenate(collector.rows), np.array(collector.kinds).repeat(list(map(len, collector.rows))))


def shortfall(evaluator: Estimator, premises: Iterable[Term]) -> float:
    """How far the model is from meeting the premises, or 0."""
    found, trials = 0.0, evaluator.model.trials.items()
    tried = [variable for sort, law in trials if not is_numbered(sort) for variable in law.free]
    for premise in premises:
        key = (formula := evaluator.instance(premise)), evaluator.fingerprint([*formula.free, *tried])
        found = max(found, evaluator.effort.once(key, lambda: gaps(evaluator, [premise]).shortfall()))  # noqa: B023
    return found


class _Collector:
    def __init__(self, evaluator: Estimator, models: int) -> None:
        self.evaluator, self.models, self.at_trials = evaluator, models, False
        self._grids = 0  # that are open around the formula at hand
        self.rows, self.kinds = [np.empty((0, models))], [WEAK]

    def require(self, formula: Term, scope: Scope, where: Array) -> None:
        value = self.evaluator
        match formula.op, formula.args:
            case "named", (inside, *_):
                self.require(inside, scope, where)
            case "and", parts:
                for part in parts:
                    self.require(part, scope, where)
            case "implies", (premise, rest):
                self.require(rest, scope, where & (value(premise, scope)[..., :1] >= 0))
            case "All", (function,) if (at_real := on_reals(function)) is not None:

                def at_count(case: Array) -> Array:
                    self.require(body(at_real), (case.astype(float), *scope), where)
                    return case

                value.spread(_COUNTS, at_count)
            case "All", (function,):
                self._each(function.sort.args[0], lambda case: self.require(body(function), (case, *scope), where))
            case "Below", (n, function) if np.isfinite(limit := value(n, scope)).all():

                def at(case: Array) -> Array:
                    self.require(body(function), (case.astype(float), *scope), where & (case < limit))
                    return case

                value.spread(int(max(limit.max(), 1)), at)
            case "le", (left, right) if left.op == "Abs":
                for side in (left.args[0], -left.args[0]):
                    self._note(value(right, scope) - value(side, scope), WEAK, formula, scope, where)
            case "le" | "eq", (left, right) if left.sort == Real and left is not right:
                kind = WEAK if formula.op == "le" else EQUAL
                self._note(value(right, scope) - value(left, scope), kind, formula, scope, where)
            case "eq", (left, right) if left.sort.kind in ("Vec", "Law", "Fn") and is_numbered(left.sort.args[0]):
                self.require(_pointwise(formula), scope, where)
            case "not", (inside,) if inside.op == "le":
                self._note(value(inside.args[0], scope) - value(inside.args[1], scope), STRICT, formula, scope, where)
            case op, _ if op in DEFINITIONS and (op not in SHORTCUTS or op == "Whp"):
                self.require(unfolded(formula), scope, where)
            case _:
                self._note(NAN, WEAK, formula, scope, where)

    def _each(self, sort: Sort, require: Callable[[Value], None]) -> None:
        evaluator = self.evaluator

        def at(case: Value) -> Array:
            require(case)
            return ZERO

        if is_tuple_of_reals(sort) and not self.at_trials:
            table = _grid(layout(sort, evaluator.model.members)[0], self._grids)
            self._grids += 1
            evaluator.spread(len(table), lambda case: at(evaluator.read(table, sort, case)))
            self._grids -= 1
        elif is_numbered(sort):
            evaluator.over(sort, at)
        elif self.at_trials:
            evaluator.every(sort, at)
        else:
            at(evaluator.unknown(sort))

    def _note(self, gap: Array, kind: int, formula: Term, scope: Scope, where: Array) -> None:
        if np.isnan(gap).any():
            truths = self.evaluator(formula, scope)
            gap = np.where(np.isnan(gap), np.where(truths > 0, kind != EQUAL, np.where(truths < 0, truths, -1)), gap)
        rows = gap if gap.shape[-1] == self.models else gap + np.zeros(self.models)
        if where is not _EVERYWHERE and not where.all():
            rows, where = np.broadcast_arrays(rows, where)
            rows = rows[where[..., 0]]
        self.rows.append(rows.reshape(-1, self.models))
        self.kinds.append(kind)


@lru_cache
def _grid(shape: tuple[int, ...], outer: int) -> Array:
    """Coarser within other grids, as their sizes multiply."""
    if shape:
        return np.random.default_rng(outer).choice(_REALS, (max(len(_REALS) >> 2 * outer, 2), *shape))
    return _REALS if outer < 2 else _REALS[1::4]


@lru_cache(maxsize=1024)
def _pointwise(equation: Term) -> Term:
    """An equation between functions, vectors or laws, at each point."""
    left, right = equation.args
    at = {"Fn": "apply", "Vec": "entry", "Law": "mass"}[left.sort.kind]
    point = fresh(left.sort.args[0])
    return make("All", abstract(point, make(at, left, point).eq(make(at, right, point))))

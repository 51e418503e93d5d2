"""Models for general statements, from genes: sizes and whole numbers, then tables, which are fitted to the premises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

import numpy as np

from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.fitting import STEPS, Fitting
from certbound.falsification.worlds.floats import Array, Effort
from certbound.falsification.worlds.genes import Draft, Genes
from certbound.falsification.worlds.model import LONGEST_HORIZON, Model, arguments, sets_in, skeleton, with_trials
from certbound.falsification.worlds.numbering import layout
from certbound.falsification.worlds.parameters import MAGNITUDES
from certbound.falsification.worlds.problem import Problem, conjuncts, subterms
from certbound.falsification.worlds.shapes import is_table
from certbound.falsification.worlds.tables import as_written
from certbound.logic import Law, Nat, Real, Sort, Term
from certbound.logic.text import adapted_process, is_adaptedness
from certbound.trusted.models.members import Members, TooLarge

_SIZES = (1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4)
_SCALES = (1, 1, 1, 1, 1, 2, 2, 4, 10, 0.1)
_SCALARS = np.array([0, *MAGNITUDES[:-1], -10, -1, -0.1])
_OPTIONAL = ("slope", "kink", "second_kink", "square", "direction", "threshold")
_MOST_ENTRIES, _MOST_PATHS, _LONGEST_PATH, _LONGEST_STEADY, _LARGEST_N = 200, 16, 4, 400, 2000


class ModelEncoding:
    """Models of the premises of all the problems, with a variable called n within `sizes`."""

    def __init__(self, problems: Sequence[Problem], sizes: tuple[int, int] | None = None) -> None:
        self.sizes, self.effort = sizes or (0, _LARGEST_N), Effort()
        self._problem = problem = Problem.joined(problems)
        asked: list[str] = []

        def has(name: str) -> bool:
            asked.append(name)
            return not name.endswith(".steady")

        *_, tables = skeleton(problem, has, problem.definitions)
        self._optional = [name for name in dict.fromkeys(asked) if name.rpartition(".")[2] in _OPTIONAL]
        self._skeleton = cache(lambda absent: skeleton(problem, lambda name: name not in absent, problem.definitions))
        self._sets = sets_in(*problem.parts, *tables)
        axes = [sort for table in tables for sort in arguments(table.sort)]
        written = {part.op for part in subterms(problem.conclusion, *problem.premises)}
        self._has_paths = any(sort.args[:1] == (Nat,) for sort in axes) or bool(written & {"Run", "independent"})
        self._has_blocks = any(part.op == "iid" and part.args[0].op == "iid" for part in subterms(problem.conclusion))
        self._has_horizon = self._has_paths or Nat in axes
        self._has_endless_sums = any(part.op == "Sum" and part.args[0].loose for part in subterms(*problem.premises))
        # Draws from one law that are only summed over can be counted, which allows a large n.
        self._steady = frozenset(name for name in asked if name.endswith(".steady"))
        self._may_be_steady = bool(self._steady) and bool(written & {"Run", "independent"})
        self._copies = 2 if "Rademacher" in written else 1
        facts = [part for premise in problem.premises for part in conjuncts(premise)]
        self._whole = {fact.args[0] for fact in facts if fact.op == "Whole"}
        self._adapted = {adapted_process(fact) for fact in facts if is_adaptedness(fact)}
        self._mentioned = {each: _numerals(each, facts) for each in tables if each.sort == Nat or each in self._whole}

    def express(self, genes: Genes) -> Draft:
        absent = frozenset(name for name in self._optional if genes.share("has", name) < 0.55)
        is_steady = self._may_be_steady and genes.share("steady") > 0.75
        formulas, trials, variables = self._skeleton(absent if is_steady else absent | self._steady)
        sizes = {sort: genes.pick(_SIZES, "size", sort.name) for sort in self._sets}
        size = max(sizes.values(), default=1)
        largest = self.effort.largest_n(size, _LONGEST_STEADY) if is_steady else self._largest_natural(size)
        counts = {each: self._natural(each, largest, genes) for each in self._mentioned}
        longest = max([1, *(count for count in counts.values() if count <= largest)])
        horizon = min(longest + (genes.share("horizon") > 0.9), largest) if self._has_horizon else 0
        horizon = horizon if counts or not self._has_horizon else genes.pick((1, 2, 2, 3), "steps")
        members = Members(sizes, 0 if is_steady else horizon)
        shared = {
            each: _shared(each, members, genes, each in self._adapted) for each in variables if each not in counts
        }
        tables = counts | {each: _table(each, places, members, genes) for each, places in shared.items()}
        ends = self._has_endless_sums and genes.share("goes on") < 0.7
        zero = {each: _past_the_end(each, members) & ends for each in shared}
        tables |= {each: np.where(zero[each], 0, tables[each]) for each in shared}
        evaluator = Estimator(with_trials(members, tables, formulas, trials), self.effort)
        fittings = self._fittings(evaluator, shared, zero)
        all(fitting.fit() for fitting in fittings)
        extent = {
            "sets of up to {}": max(sizes.values(), default=0),
            "whole numbers up to {:,}": max(counts.values(), default=0),
        }
        return Draft(evaluator, extent, lambda is_wanted: self._exact(evaluator, tables, fittings, is_wanted))

    def rounder(self, model: Model, fails: Callable[[Estimator, Model], bool]) -> None:
        """A model is as round as it can be when it is made exact."""

    def _largest_natural(self, size: int) -> int:
        if self._has_blocks:
            return max(n for n in range(1, _LONGEST_PATH) if size ** (n * n) <= _MOST_PATHS**2 * 2)
        if self._has_paths:
            return max(n for n in range(1, _LONGEST_PATH + 1) if size**n <= _MOST_PATHS)
        return self.effort.largest_n(self._copies * size, LONGEST_HORIZON if self._has_horizon else _LARGEST_N)

    def _natural(self, variable: Term, largest: int, genes: Genes) -> int:
        low, high = self.sizes if variable.label == "n" else (0, _LARGEST_N)
        least = max(low, 1)
        share = genes.share("n", variable.label)
        if not low and share < 0.03:
            return 0
        if (numerals := self._mentioned[variable]) and genes.share("numeral", variable.label) > 0.5:
            least = high = max(genes.pick(numerals, "which numeral", variable.label), least)
        return round(least * (max(min(largest, high), least) / least) ** share ** (1.4 if self._has_horizon else 2))

    def _fittings(self, evaluator: Estimator, shared: dict[Term, Array], zero: dict[Term, Array]) -> list[Fitting]:
        """The laws, for the premises that speak of nothing else that can move, and then the real numbers."""
        kinds = {each: layout(each.sort, evaluator.model.members)[1].kind for each in shared}
        laws, reals = ({each: shared[each] for each in shared if kinds[each] == kind} for kind in ("Law", "R"))
        premises, at_trials = self._problem.premises, self._problem.trial_premises
        tried = [law.free for law in evaluator.model.trials.values()]
        of_laws = [premise for premise in premises if evaluator.instance(premise).free.isdisjoint(reals)]
        of_tried_laws = at_trials if all(free.isdisjoint(reals) for free in tried) else []
        return [
            Fitting(evaluator, laws, of_laws, of_tried_laws, zero),
            Fitting(evaluator, reals, premises, at_trials, zero),
        ]

    def _exact(
        self,
        evaluator: Estimator,
        tables: dict[Term, Any],
        fittings: list[Fitting],
        is_wanted: Callable[[Estimator], bool],
    ) -> Iterator[Model]:
        starts = [fitting.point for fitting in fittings]
        for step in STEPS:
            exact = dict(tables)
            for fitting, start in zip(fittings, starts, strict=True):
                fitting.move_to(start)
            for fitting in fittings:
                # Rounding entry by entry is slow, so first see whether this step is fine enough.
                if not (
                    fitting.fit() and fitting.fit(fitting.rounded(step)) and fittings[-1].fit() and is_wanted(evaluator)
                ):
                    break
                exact |= fitting.round_exactly(step)
            else:
                if is_wanted(evaluator):
                    yield self._as_model(exact, evaluator.model.members)

    def _as_model(self, tables: dict[Term, Any], members: Members) -> Model:
        written = np.vectorize(as_written, otypes=[object])
        values = {each.label: _to_the_horizon(written(table).tolist(), each.sort) for each, table in tables.items()}
        for law in self._problem.variables:
            if law.sort == Law(Real) and f"{law.label}.points" in values:
                masses: dict[Any, Fraction] = {}
                for point, mass in zip(
                    values.pop(f"{law.label}.points"), values.pop(f"{law.label}.masses"), strict=True
                ):
                    masses[point] = masses.get(point, Fraction(0)) + Fraction(str(mass))
                values[law.label] = {point: as_written(mass) for point, mass in masses.items() if mass}
        own = sets_in(*self._problem.parts)
        return Model(values, {sort.name: members.sizes[sort] for sort in own}, members.horizon)


def _numerals(variable: Term, facts: list[Term]) -> list[int]:
    """Sizes that premises such as n >= 100 ask for."""
    about = [
        fact for fact in facts if variable in fact.free and all(is_table(v.sort) and not v.sort.args for v in fact.free)
    ]
    found = {int(part.label) for part in subterms(*about) if part.op == "num" and part.label > 2}
    return sorted({*found, *(numeral + 1 for numeral in found)})


def _table(variable: Term, shared: Array, members: Members, genes: Genes) -> Array:
    name, (shape, entries) = variable.label, layout(variable.sort, members)
    if not shape and entries == Real:
        value = np.interp(genes.share("value", name), np.linspace(0, 1, len(_SCALARS)), _SCALARS)
        return np.array(float(f"{value:.3g}"))
    ignored = [axis for axis in range(len(shape) - 1) if genes.share("reads", name, axis) < 0.2]
    read = genes.number if entries == Real else genes.share
    places = np.array(np.unravel_index(shared.ravel(), shape or (1,)))
    places[ignored] = 0
    values = np.reshape([read(f"entry of {name}", *place) for place in places.T.tolist()], shape)
    if entries == Real:
        is_signed = genes.share("signed", name) > 0.5
        return np.asarray(genes.pick(_SCALES, "scale", name) * (2 * values - 1 if is_signed else values))
    if entries.kind == "Law":
        masses = np.where((values > 0.93) & (values > values.min(axis=-1, keepdims=True)), 0, 10 ** (-3 * values**3))
        return np.asarray(masses / masses.sum(axis=-1, keepdims=True))
    return np.asarray(values * (members.count(entries) - (entries == Nat) - 1e-9), dtype=int)


def _shared(variable: Term, members: Members, genes: Genes, is_adapted: bool) -> Array:
    """For each entry, the first that is always equal to it. A process mostly reads no draw after its time."""
    axes, (shape, _) = arguments(variable.sort), layout(variable.sort, members)
    if prod(shape) > _MOST_ENTRIES:
        raise TooLarge
    places = np.indices(shape)
    for axis, sort in enumerate(axes):
        if sort == Nat:
            places[axis] = np.minimum(places[axis], members.horizon)
        elif sort.kind == "Fn" and sort.args[0] == Nat and Nat in axes:
            lag = 0 if is_adapted else genes.pick((0, 0, 1, 1, 1, members.horizon), "sees", variable.label)
            places[axis] %= members.count(sort.args[1]) ** (places[axes.index(Nat)] + lag)
    return np.ravel_multi_index(tuple(places), shape) if shape else np.array(0)


def _past_the_end(variable: Term, members: Members) -> Array:
    """The real entries from the horizon on. If they are 0, a hypothesis on sums up to any time can be checked."""
    shape, entries = layout(variable.sort, members)
    times = [places for places, sort in zip(np.indices(shape), arguments(variable.sort), strict=True) if sort == Nat]
    return np.asarray(times[0] >= members.horizon) if times and entries == Real else np.zeros(shape, bool)


def _to_the_horizon(table: Any, sort: Sort) -> Any:
    """Without the entries for the numbers past the horizon, which are those at it."""
    rows = table[:-1] if sort.kind == "Fn" and sort.args[0] == Nat else table
    return [_to_the_horizon(row, sort.args[1]) for row in rows] if sort.kind == "Fn" else table

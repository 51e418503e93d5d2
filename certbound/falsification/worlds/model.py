"""A finite model of a general statement, by the names of its variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.worlds.numbering import layout
from certbound.falsification.worlds.problem import Problem, subterms
from certbound.falsification.worlds.shapes import is_table, shape, steady
from certbound.falsification.worlds.tables import as_exact
from certbound.logic import Bool, Fn, Image, Law, Nat, Real, Set, Sort, Term, lift, var
from certbound.trusted.logic.terms import substitute
from certbound.trusted.models.members import Members
from certbound.trusted.models.model import Interpretation


@dataclass(frozen=True)
class Model:
    """The members of a set of size k are 0, ..., k - 1. Sizes that the tables show need not be given.

    A function is a Python function, or a list with an entry for each argument. A law is a list of relative masses, or
    on the real line a dictionary of them. A vector is a list. From `horizon` on, a function of a natural number stays
    the same, and a function of a sequence reads no draw. Any variable may also be given as a term.
    """

    values: Mapping[str, Any]
    sizes: Mapping[str, int] = field(default_factory=dict)
    horizon: int | None = None

    def interpretation(self, problem: Problem) -> Interpretation:
        values = dict(self._spelt_out(problem))
        has = lambda name: name in values  # noqa: E731
        formulas, trials, variables = skeleton(problem, has, self._terms(problem))
        members = self._members(variables, values)
        tables = {each: _table(each, values, members) for each in variables}
        return with_trials(members, tables, formulas, trials)

    def _terms(self, problem: Problem) -> dict[Term, Term]:
        given = {each: self.values[each.label] for each in problem.variables if each.label in self.values}
        terms = {
            each: lift(value, each.sort)
            for each, value in given.items()
            if isinstance(value, Term) or (callable(value) and not is_table(each.sort))
        }
        return {each: value for each, value in problem.definitions.items() if each not in given} | terms

    def _spelt_out(self, problem: Problem) -> Iterator[tuple[str, Any]]:
        real_laws = {each.label for each in problem.variables if each.sort == Law(Real)}
        for name, value in self.values.items():
            if name in real_laws and isinstance(value, Mapping):
                yield from ((f"{name}.points", list(value)), (f"{name}.masses", list(value.values())))
            else:
                yield name, value

    def _members(self, variables: list[Term], values: Mapping[str, Any]) -> Members:
        lengths: dict[Sort, int] = {}
        for variable in variables:
            sort, table = variable.sort, values.get(variable.label)
            while sort.args and isinstance(table, list | tuple | np.ndarray) and len(table):
                lengths[sort.args[0]] = max(len(table), lengths.get(sort.args[0], 0))
                sort, table = sort.args[1] if sort.kind == "Fn" else Real, table[0]
        sizes = {sort: length for sort, length in lengths.items() if sort.kind == "Set"}
        counts = [
            values[each.label] for each in variables if each.sort == Nat and isinstance(values.get(each.label), int)
        ]
        usual = lengths[Nat] - 1 if Nat in lengths else min(max(counts, default=0), LONGEST_HORIZON)
        sizes |= {Set(name): size for name, size in self.sizes.items()}
        return Members(sizes, usual if self.horizon is None else self.horizon)


LONGEST_HORIZON = 12


def trials_name(sort: Sort) -> str:
    return f"tried {sort}"


def skeleton(
    problem: Problem, has: Callable[[str], bool], given: Mapping[Term, Term]
) -> tuple[dict[Term, Term], dict[Sort, Term], list[Term]]:
    """Formulas for the variables that are not tables, the values to try for each sort, and the tables in all these."""
    variables = dict.fromkeys([*problem.variables, *(each for term in given.values() for each in term.free)])
    shaped = {v: shape(v.label, v.sort, has) for v in variables if v not in given and not is_table(v.sort)}
    shaped |= {
        v: term for v in variables if v not in given and (term := steady(v)) is not None and has(f"{v.label}.steady")
    }
    formulas = {each: substitute(value, shaped) for each, value in given.items()} | shaped
    trials = {sort: shape(trials_name(sort), Fn(Set(trials_name(sort)), sort), has) for sort in problem.tried_sorts}
    trials = {sort: term for sort, term in trials.items() if all(has(each.label) for each in term.free)}
    used = {each for term in (*formulas.values(), *trials.values()) for each in term.free}
    return formulas, trials, sorted(used | variables.keys() - formulas.keys(), key=lambda each: each.label)


def with_trials(
    members: Members, tables: dict[Term, Any], formulas: dict[Term, Term], trials: dict[Sort, Term]
) -> Interpretation:
    evenly = {sort: var("evenly", Law(values.sort.args[0])) for sort, values in trials.items()}
    counts = {law: members.count(law.sort.args[0]) for law in evenly.values()}
    laws = {sort: Image(law, trials[sort]) for sort, law in evenly.items()}
    return Interpretation(members, tables | {law: np.ones(count) for law, count in counts.items()}, formulas, laws)


def sets_in(*terms: Term) -> list[Sort]:
    sorts = list(dict.fromkeys(part.sort for part in subterms(*terms)))
    for sort in sorts:
        sorts += [arg for arg in sort.args if arg not in sorts]
    return sorted(sort for sort in sorts if sort.kind == "Set")


def _table(variable: Term, values: Mapping[str, Any], members: Members) -> Any:
    if variable.label not in values:
        raise InputError(f"The statement needs {variable.label.partition('.')[0]}. Give it in the Model's values.")
    given = values[variable.label]
    table = as_exact(_tabulated(given, variable.sort, members) if callable(given) else given)
    shape, entries = layout(variable.sort, members)
    for axis, sort in enumerate(arguments(variable.sort)[: min(table.ndim, len(shape) - (entries.kind == "Law"))]):
        if sort == Nat and 0 < table.shape[axis] < shape[axis]:
            table = table.take(range(shape[axis]), axis, mode="clip")
    if table.shape != (shape or (1,)):
        raise InputError(f"{variable.label} needs a table of shape {list(shape)}, and has {list(table.shape)}.")
    return table if shape else table.item()


def arguments(sort: Sort) -> list[Sort]:
    """The sort along each axis of a table."""
    return [sort.args[0], *arguments(sort.args[1])] if sort.kind == "Fn" else list(sort.args)


def _tabulated(function: Callable[..., Any], sort: Sort, members: Members, *args: Any) -> Any:
    if sort.kind != "Fn":
        return function(*args)
    points = (
        _in_python(case, sort.args[0], members) for case in range(members.count(sort.args[0]) - (sort.args[0] == Nat))
    )
    return [_tabulated(function, sort.args[1], members, *args, point) for point in points]


def _in_python(number: int, sort: Sort, members: Members) -> Any:
    """A pair, a sequence and a function are tuples."""
    if not sort.args:
        return bool(number) if sort == Bool else number
    first, base = sort.args[0], members.count(sort.args[1])
    if sort.kind == "Pair":
        return _in_python(number // base, first, members), _in_python(number % base, sort.args[1], members)
    places = range(members.horizon if first == Nat else members.count(first))
    return tuple(_in_python(number // base**place % base, sort.args[1], members) for place in places)

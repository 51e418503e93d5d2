"""A finite model: a size for each set, and a table for each variable."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.trusted.logic.sorts import Bool, Law, Nat, Real, Sort
from certbound.trusted.logic.terms import Term, substitute
from certbound.trusted.models.arithmetic import Array, Exact
from certbound.trusted.models.members import NOBODY, Members, is_finite

_LARGEST_NATURAL = 2**53


@dataclass(frozen=True)
class Interpretation:
    """A table has an axis for each argument, in the order of `members`; a law's last axis holds relative masses.

    `formulas` gives variables as terms in other variables. For a sort in `trials`, a "for all" is tried only at the
    values that a law takes, so it can be found false and never true.
    """

    members: Members
    tables: Mapping[Term, Any]
    formulas: Mapping[Term, Term] = field(default_factory=dict)
    trials: Mapping[Sort, Term] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(law.sort != Law(sort) for sort, law in self.trials.items()):
            raise InputError("The trials of a sort must be a law on that sort.")
        if self.members.horizon < 0 or min(self.members.sizes.values(), default=1) < 1:
            raise InputError("Every set of a model needs a member, and its horizon must not be negative.")

    def instance(self, term: Term) -> Term:
        return substitute(term, self.formulas) if self.formulas else term


def layout(sort: Sort, members: Members) -> tuple[tuple[int, ...], Sort]:
    """The shape of a table of this sort, and the sort of its entries or, for masses, of their law."""
    if sort.kind == "Pair" or (sort.kind == "Vec" and not is_finite(sort.args[0])):
        raise InputError(f"A model cannot give a table of the sort {sort}.")
    if sort.kind != "Fn":
        return tuple(map(members.count, sort.args)), Real if sort.kind == "Vec" else sort
    shape, entries = layout(sort.args[1], members)
    return (members.count(sort.args[0]), *shape), entries


def unknown_entry(sort: Sort, numbers: Exact) -> Array:
    return {"B": np.zeros(1), "N": np.full(1, np.nan), "Set": np.full(1, NOBODY)}.get(sort.kind, numbers.unknown)


def checked_table(variable: Term, given: Any, members: Members, numbers: Exact) -> Array:
    """As the evaluator reads it. A table of the wrong shape would be broadcast, and true statements would fail."""
    shape, entries = layout(variable.sort, members)
    if np.shape(given) != shape:
        raise InputError(f"{variable.label} needs a table of shape {list(shape)}, and has {list(np.shape(given))}.")
    table = numbers.array([given])
    if entries.kind == "Law":
        if not ((table >= 0).all() and (table.sum(axis=-1) > 0).all()):
            raise InputError(f"The masses of {variable.label} must not be negative, or all zero.")
        return np.asarray(table / table.sum(axis=-1, keepdims=True))
    if entries == Real:
        return table
    end = _LARGEST_NATURAL if entries == Nat else members.count(entries)
    if not ((table >= 0) & (table < end) & (numbers.apply("floor", table) == table)).all():
        raise InputError(f"The values of {variable.label} must be whole numbers from 0 to {end - 1}.")
    whole = table.astype(int)
    return 2.0 * whole - 1 if entries == Bool else whole.astype(float) if entries == Nat else whole

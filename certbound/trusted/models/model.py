"""A finite model: a size for each set, and a table for each variable."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import arb, fmpq

from certbound.errors import InputError
from certbound.trusted.formulas.balls import to_number
from certbound.trusted.logic.sorts import Law, Nat, Real, Sort
from certbound.trusted.logic.terms import Term
from certbound.trusted.models.members import Members, Value, is_finite


@dataclass(frozen=True)
class Interpretation:
    """A table has a level for each argument, in the order of `members`; a law's last level holds relative masses.

    `formulas` gives variables as terms in other variables. A "for all" over a sort in `trials` is first tried at the
    values that a law takes, so that it can be found false even if the sort cannot be listed.
    """

    members: Members
    tables: Mapping[Term, Any]
    formulas: Mapping[Term, Term] = field(default_factory=dict)
    trials: Mapping[Sort, Term] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(law.sort != Law(sort) for sort, law in self.trials.items()):
            raise InputError("The trials of a sort must be a law on that sort.")

    def read(self, table: Any, sort: Sort, name: str) -> Value:
        """The value that a table gives. One that is not of its sort is refused, as true statements would fail."""
        if not sort.args:
            return to_number(table) if sort == Real else self._member(to_number(table), sort, name)
        argument, count = sort.args[0], self.members.count(sort.args[0])
        if sort.kind == "Pair" or (sort.kind == "Vec" and not is_finite(argument)) or len(table) != count:
            raise InputError(f"The table of {name} does not fit the sort {sort}.")
        rows = [self.read(row, result_of(sort), name) for row in table]
        if sort.kind != "Law":
            return self.members.function(rows, argument)
        if not (all(mass >= 0 for mass in rows) and (total := sum(rows)) > 0):
            raise InputError(f"The masses of {name} must not be negative, or all zero.")
        points = self.members.listed(argument, just_one=True)
        return [(mass / total, point) for mass, point in zip(rows, points, strict=True) if not arb(mass).is_zero()]

    def _member(self, entry: Value, sort: Sort, name: str) -> Value:
        is_natural = isinstance(entry, fmpq) and entry.q == 1 and entry >= 0
        if not (is_natural and (sort == Nat or entry < self.members.count(sort))):
            raise InputError(f"The values of {name} must be whole numbers from 0 that name members of {sort}.")
        return int(entry) if sort == Nat else self.members.listed(sort)[int(entry)]


def result_of(sort: Sort) -> Sort:
    """Of a function; a vector's entries and a law's masses are real."""
    return sort.args[1] if sort.kind == "Fn" else Real

"""The values of terms, and the members of a sort when every set is finite and nothing is read past a horizon.

A listed member may stand for many. The last natural number is any past the horizon, and a sequence is any that starts
as it does. What holds of each listed member therefore holds of every member.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from certbound.errors import InputError
from certbound.trusted.formulas.balls import Undecided
from certbound.trusted.logic.sorts import Nat, Sort

# A rational or a ball for a real number; an int for a natural number, a truth value or a member of a set; a tuple for
# a pair; a Python function for a function or a vector; and for a law, a list of masses with their points.
Value = Any
Function = Callable[[Value], Value]
FALSE, UNKNOWN, TRUE = -1, 0, 1  # so that "and" is a minimum
BEYOND = object()  # any natural number past the horizon
MOST_CASES = 2**20


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__("The model has too many cases to sum over. Use fewer points or a smaller n.")


def few(count: Value, most: int = MOST_CASES) -> int:
    """`count`, if it is known and that many cases can be gone through."""
    if not isinstance(count, int):
        raise Undecided
    if count > most:
        raise TooLarge
    return count


def is_finite(sort: Sort) -> bool:
    return sort.kind in ("Set", "B", "Pair", "Fn") and all(map(is_finite, sort.args))


def is_numbered(sort: Sort) -> bool:
    if sort.kind == "Fn":
        return (is_finite(sort.args[0]) or sort.args[0] == Nat) and is_numbered(sort.args[1])
    return sort.kind in ("Set", "B", "N", "Pair") and all(map(is_numbered, sort.args))


@dataclass(frozen=True)
class Members:
    sizes: Mapping[Sort, int]
    horizon: int

    def __post_init__(self) -> None:
        if self.horizon < 0 or min(self.sizes.values(), default=1) < 1:
            raise InputError("Every set of a model needs a member, and its horizon must not be negative.")

    def count(self, sort: Sort) -> int:
        match sort.kind, sort.args:
            case "Set", _:
                return self.sizes.get(sort, 1)
            case "B" | "N", _:
                return self.horizon + 2 if sort == Nat else 2
            case "Pair", (first, second):
                return few(self.count(first) * self.count(second))
            case "Fn", (argument, result) if is_numbered(sort):
                return few(self.count(result) ** len(self.places(argument)))
        raise InputError(f"A model cannot list the members of {sort}.")

    def places(self, argument: Sort) -> Sequence[Value]:
        """The arguments at which a listed function is known."""
        return range(self.horizon) if argument == Nat else self.listed(argument)

    def listed(self, sort: Sort, just_one: bool = False) -> Sequence[Value]:
        """With `just_one`, each is the first of those that it would stand for."""
        count = self.count(sort)
        match sort.kind, sort.args:
            case "B", _:
                return FALSE, TRUE
            case "N", _ if not just_one:
                return *range(count - 1), BEYOND
            case "Pair", parts:
                return list(product(*(self.listed(part, just_one) for part in parts)))
            case "Fn", (argument, result):
                values = self.listed(result, just_one)
                rows = product(values, repeat=len(self.places(argument)))
                later = [values[0]] * 2 if just_one else []  # at the horizon, and past it
                return [self.function([*reversed(row), *later], argument) for row in rows]
        return list(range(count))

    def function(self, table: Sequence[Value], argument: Sort) -> Function:
        def at(value: Value) -> Value:
            if (place := self.number(value, argument)) >= len(table):
                raise Undecided
            return table[place]

        return at

    def number(self, value: Value, sort: Sort) -> int:
        """The place of `value` in the list of its sort."""
        match sort.kind, sort.args:
            case "B", _:
                if value == UNKNOWN:
                    raise Undecided
                return int(value == TRUE)
            case "N", _:
                return value if isinstance(value, int) and value <= self.horizon else self.horizon + 1
            case "Pair", (first, second):
                return self.number(value[0], first) * self.count(second) + self.number(value[1], second)
            case "Fn", (argument, result):
                base, digits = self.count(result), (self.number(value(at), result) for at in self.places(argument))
                return sum(digit * base**power for power, digit in enumerate(digits))
        return int(value)

"""The members of a sort by their numbers, for arrays of them. A natural number past the horizon is infinity."""

import numpy as np

from certbound.falsification.worlds.floats import NAN, ZERO, Array, sign
from certbound.trusted.logic.sorts import Real, Sort
from certbound.trusted.models.members import Members, Value

NOBODY = -1  # the number of a member that is not known


def unknown_entry(sort: Sort) -> Array:
    return np.full(1, NOBODY) if sort.kind == "Set" else ZERO if sort.kind == "B" else NAN


class Numbering:
    def __init__(self, members: Members) -> None:
        self.sizes, self.horizon = members.sizes, members.horizon
        self.count, self.places = members.count, members.places

    def member(self, number: Array, sort: Sort, *, just_one: bool = False) -> Value:
        """All that `number` stands for, or with `just_one` the first of them."""
        if sort.kind == "Set":
            return number

        def part(digit: Array, of: Sort, is_known: Array = np.True_) -> Value:  # type: ignore[assignment]
            return self.member(np.where(is_known & (number != NOBODY), digit, NOBODY), of, just_one=just_one)

        def at(argument: Value) -> Value:
            place, base = self.number(argument, sort.args[0]), self.count(sort.args[1])
            is_known = (place != NOBODY) & (just_one | (place < len(self.places(sort.args[0]))))
            return part(number // base ** np.maximum(place, 0) % base, sort.args[1], is_known)

        match sort.kind, sort.args:
            case "B", _:
                return sign(number == 1, number == 0)
            case "N", _:
                return np.where(number == NOBODY, np.nan, np.where(just_one | (number <= self.horizon), number, np.inf))
            case "Pair", (first, second):
                return part(number // self.count(second), first), part(number % self.count(second), second)
        return at

    def number(self, value: Value, sort: Sort) -> Array:
        match sort.kind, sort.args:
            case "Set", _:
                return np.asarray(value)
            case "B", _:
                return np.where(value == 0, NOBODY, value > 0)
            case "N", _:
                return np.where(np.isnan(value), NOBODY, np.minimum(value, self.horizon + 1)).astype(int)
            case "Pair", (first, second):
                digits = [self.number(value[1], second), self.number(value[0], first)]
            case _, (argument, _):
                places = [self.member(np.array([place]), argument) for place in range(len(self.places(argument)))]
                digits = [self.number(value(place), sort.args[1]) for place in places]
        stacked, base = np.stack(np.broadcast_arrays(*digits), axis=-1), self.count(sort.args[1])
        return np.where((stacked == NOBODY).any(axis=-1), NOBODY, stacked @ base ** np.arange(len(digits)))


def layout(sort: Sort, members: Members) -> tuple[tuple[int, ...], Sort]:
    """The shape of a table of this sort, and the sort of its entries or, for masses, of their law."""
    if sort.kind != "Fn":
        return tuple(map(members.count, sort.args)), Real if sort.kind == "Vec" else sort
    shape, entries = layout(sort.args[1], members)
    return (members.count(sort.args[0]), *shape), entries

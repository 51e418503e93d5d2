"""The members of a sort, numbered, when every set is finite and nothing is read past a horizon.

A number may stand for many members. The last natural number, written as infinity, is any past the horizon, and a
sequence is any that starts as it does. What holds of each number therefore holds of every member.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.trusted.logic.sorts import Nat, Sort
from certbound.trusted.models.arithmetic import Array, TooLarge, sign

# An array for a number, a truth value or a member of a set; a tuple for a pair; a Python function for a function or a
# vector; and for a law, the function that takes an integrand to its mean.
Value = Any
NOBODY = -1  # the number of a member that is not known
_MOST_MEMBERS = 2**20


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

    def count(self, sort: Sort) -> int:
        if not is_numbered(sort):
            raise InputError(f"A model cannot list the members of {sort}.")
        match sort.kind, sort.args:
            case "Pair", (first, second):
                count = self.count(first) * self.count(second)
            case "Fn", (argument, result):
                count = self.count(result) ** self._places(argument)
            case kind, _:
                count = 2 if kind == "B" else self.horizon + 2 if kind == "N" else self.sizes.get(sort, 1)
        if count > _MOST_MEMBERS:
            raise TooLarge
        return count

    def _places(self, argument: Sort) -> int:
        return self.horizon if argument == Nat else self.count(argument)

    def member(self, number: Array, sort: Sort, *, just_one: bool = False) -> Value:
        """All that `number` stands for, or with `just_one` the first of them."""

        def part(digit: Array, of: Sort, is_known: Array = np.True_) -> Value:  # type: ignore[assignment]
            return self.member(np.where(is_known & (number != NOBODY), digit, NOBODY), of, just_one=just_one)

        def at(argument: Value) -> Value:
            place, base = self.number(argument, sort.args[0]), self.count(sort.args[1])
            is_known = (place != NOBODY) & (just_one | (place < self._places(sort.args[0])))
            return part(number // base ** np.maximum(place, 0) % base, sort.args[1], is_known)

        match sort.kind, sort.args:
            case "B", _:
                return sign(number == 1, number == 0)
            case "N", _:
                return np.where(number == NOBODY, np.nan, np.where(just_one | (number <= self.horizon), number, np.inf))
            case "Pair", (first, second):
                return part(number // self.count(second), first), part(number % self.count(second), second)
        return at if sort.kind == "Fn" else number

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
                places = [self.member(np.array([place]), argument) for place in range(self._places(argument))]
                digits = [self.number(value(place), sort.args[1]) for place in places]
        stacked, base = np.stack(np.broadcast_arrays(*digits), axis=-1), self.count(sort.args[1])
        return np.where((stacked == NOBODY).any(axis=-1), NOBODY, stacked @ base ** np.arange(len(digits)))

"""What kind of thing a term is. Every sort has a member."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple


class Sort(NamedTuple):
    """`kind` is "R", "N", "B", "Fn", "Pair", "Law", "Vec", or "Set" for an arbitrary set called `name`."""

    kind: str
    args: tuple[Sort, ...] = ()
    name: str = ""

    @cache  # noqa: B019
    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(map(repr, self.args))})" if self.args else self.name or self.kind


Sorts = dict[Sort, Sort]
Real, Nat, Bool = Sort("R"), Sort("N"), Sort("B")


def Set(name: str) -> Sort:
    return Sort("Set", name=name)


def Fn(first: Sort, *rest: Sort) -> Sort:
    """Functions from all but the last sort to the last."""
    return Sort("Fn", (first, Fn(*rest))) if rest else first


def Pair(first: Sort, second: Sort) -> Sort:
    return Sort("Pair", (first, second))


def Law(outcome: Sort) -> Sort:
    """Probability measures."""
    return Sort("Law", (outcome,))


def Vec(axis: Sort) -> Sort:
    """The real Hilbert space with one unit vector for each member of `axis`."""
    return Sort("Vec", (axis,))


def match_sort(pattern: Sort, sort: Sort, found: Sorts) -> bool:
    """Whether `sort` is an instance of `pattern`. What each set stands for is added to `found`."""
    if pattern.kind == "Set":
        return found.setdefault(pattern, sort) == sort
    parts = zip(pattern.args, sort.args, strict=True)
    return pattern.kind == sort.kind and all(match_sort(wanted, given, found) for wanted, given in parts)


def put_sorts(sort: Sort, found: Sorts) -> Sort:
    return Sort(sort.kind, tuple(put_sorts(arg, found) for arg in sort.args)) if sort.args else found.get(sort, sort)

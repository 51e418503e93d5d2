"""What a total over a domain is in the kernel's logic: a finite sum, or an average of weighted values."""

from typing import NamedTuple

from certbound.trusted.logic.sorts import Nat
from certbound.trusted.logic.terms import Term, abstract, make, var

_STEP, _POINT = var(" step", Nat), var(" point")  # always bound at once, so they capture nothing


def count_of(size: Term) -> Term:
    """The natural number that equals `size`, if there is one."""
    return make("Choose", abstract(_STEP, make("real", _STEP).eq(size)))


class Range(NamedTuple):
    """The numbers low, low + 1, ..., high."""

    low: Term
    high: Term

    @property
    def size(self) -> Term:
        return self.high - self.low + 1

    @property
    def length(self) -> Term:
        return count_of(self.size)

    def reaches(self, x: Term) -> Term:
        return make("Exists", abstract(_STEP, (self.length > _STEP) & x.eq(self.low + _STEP)))

    def has(self, x: Term) -> Term:
        return (self.low <= x) & (x <= self.high) & self.reaches(x)

    def terms(self, function: Term) -> Term:
        return abstract(_STEP, function(self.low + _STEP))

    def total(self, function: Term) -> Term:
        return make("Sum", self.length, self.terms(function))

    def product(self, function: Term) -> Term:
        return make("Product", self.length, self.terms(function))


class Density(NamedTuple):
    """Any other measure, by a law and a weight that is 0 outside its `members`. Nothing is known of the law."""

    law: Term
    weight: Term
    members: Term

    def has(self, x: Term) -> Term:
        return self.members(x)

    def terms(self, function: Term) -> Term:
        return abstract(_POINT, self.weight(_POINT) * function(_POINT))

    def total(self, function: Term) -> Term:
        return make("E", self.law, self.terms(function))


Measure = Range | Density

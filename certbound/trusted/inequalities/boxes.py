"""Positivity on a bounded box, piece by piece, in ball arithmetic."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from certbound.trusted.formulas.balls import Number, Undecided, Undefined, compare, compute, precision, to_rational
from certbound.trusted.formulas.calculus import NotDifferentiable, derivative, is_continuous
from certbound.trusted.formulas.expr import Expr, num, var
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import require
from certbound.trusted.inequalities.rules import Rule

Box = Mapping[str, tuple[fmpq, fmpq]]

BITS = 128


def halves(box: Box, name: str) -> list[Box]:
    low, high = box[name]
    return [{**box, name: half} for half in (((low + high) / 2, high), (low, (low + high) / 2))]


def _mean_value_bound(expr: Expr, box: Box, balls: Mapping[str, arb]) -> Number:
    """A number that `expr` is at least on the box, given that it is defined and continuous there."""
    centre: dict[str, Number] = {}
    loss = arb(0)
    for name, (low, high) in box.items():
        slope = compute(derivative(expr, name), balls)
        centre[name] = low if slope >= 0 else high if slope <= 0 else (low + high) / 2
        loss += 0 if slope >= 0 or slope <= 0 else arb(slope).abs_upper() * (high - low) / 2
    return compute(expr, centre) - loss


def is_positive_on(box: Box, goal: Goal) -> bool:
    """Whether balls show the formula positive on the box, or an assumption false there."""
    balls = {name: arb(low).union(arb(high)) for name, (low, high) in box.items()}
    with suppress(Undecided, Undefined, NotDifferentiable):
        if compute(goal.simple, balls) > 0:  # raises unless it is defined on the whole box
            return True
        if all(is_continuous(goal.simple, name) for name in box) and _mean_value_bound(goal.simple, box, balls) > 0:
            return True
    with suppress(Undefined):
        cuts = (one for one in goal.region.assumptions if len(one.free) > 1 and one.free <= box.keys())
        return any(compare(relation, balls) is False for relation in cuts)
    return False


@dataclass(frozen=True)
class Boxes(Rule):
    """The region lies in a box, on pieces of which the formula is positive."""

    ranges: tuple[tuple[str, Fraction, Fraction], ...]
    cuts: tuple[str | None, ...]  # for each piece, depth first: the variable in which it is halved, if it is
    applies_to = (">=", ">")

    def premises(self, goal: Goal) -> list[Goal]:
        pending: list[Box] = [{name: (to_rational(low), to_rational(high)) for name, low, high in self.ranges}]
        require(goal.simple.free <= pending[0].keys() and all(low < high for _, low, high in self.ranges), "no box")
        with precision(BITS):
            for name in self.cuts:
                box = pending.pop()
                require(name or is_positive_on(box, goal), "balls do not separate the formula from 0")
                pending += halves(box, name) if name else []
        require(not pending, "the pieces do not cover the box")
        return self.sides(goal)

    def sides(self, goal: Goal) -> list[Goal]:
        sides = [side for name, low, high in self.ranges for side in (var(name) >= num(low), var(name) <= num(high))]
        return [goal.region.goal(side) for side in sides]

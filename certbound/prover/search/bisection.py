"""Finds the pieces on which balls show a formula positive."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from certbound.formula import Expr, NotDifferentiable, Undecided, Undefined, derivative, precision
from certbound.prover.search.outlines import Derived, Outline
from certbound.trusted.formulas.balls import compute, to_rational
from certbound.trusted.inequalities.boxes import BITS, Box, Boxes, halves, is_positive_on
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import require

_MOST_HALVINGS, _MORE_FOR_EACH_VARIABLE = 40, 10


def _costliest(expr: Expr, box: Box) -> str | None:
    """The variable whose width costs the mean value theorem the most."""
    balls = {name: arb(low).union(arb(high)) for name, (low, high) in box.items()}

    def loss(name: str) -> arb:
        slope = compute(derivative(expr, name), balls)
        return arb(0) if slope >= 0 or slope <= 0 else (arb(slope).abs_upper() * balls[name].rad()).mid()

    with suppress(NotDifferentiable, Undecided, Undefined):
        return max(box, key=loss)
    return None


def _widest(box: Box, whole: Box) -> str:
    return max(box, key=lambda name: (box[name][1] - box[name][0]) / (whole[name][1] - whole[name][0]))


@dataclass(frozen=True)
class Bisect(Derived):
    ranges: tuple[tuple[str, Fraction, Fraction], ...]
    most: int  # pieces
    applies_to = Boxes.applies_to

    def outline(self, goal: Goal) -> Outline:
        whole: Box = {name: (to_rational(low), to_rational(high)) for name, low, high in self.ranges}
        require(all(low < high for low, high in whole.values()), "no box")
        pending, cuts, pieces = [(whole, 0)], list[str | None](), 0
        with precision(BITS):
            while pending:
                box, halvings = pending.pop()
                if is_positive_on(box, goal):
                    cuts.append(None)
                    pieces += 1
                    continue
                deepest = _MOST_HALVINGS + _MORE_FOR_EACH_VARIABLE * len(box)
                require(pieces < self.most and halvings < deepest, "bisection did not separate the formula from 0")
                name = (len(box) > 1 and halvings % 4 and _costliest(goal.simple, box)) or _widest(box, whole)
                cuts.append(name)
                pending += [(half, halvings + 1) for half in halves(box, name)]
        rule = Boxes(self.ranges, tuple(cuts))
        return Outline(goal, rule, tuple(rule.sides(goal)))

"""Positivity on a bounded box, by bisection and the mean value theorem in ball arithmetic."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from flint import arb, fmpq

from certbound.trusted.formulas.balls import Undecided, Undefined, compare, compute, precision
from certbound.trusted.formulas.calculus import NotDifferentiable, derivative, is_continuous
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.functions import Number
from certbound.trusted.inequalities.ring import Unproved

Box = Mapping[str, tuple[fmpq, fmpq]]

_BITS = 128
_MOST_HALVINGS = 40


def _mean_value_bound(expr: Expr, slopes: Mapping[str, Expr], box: Box, balls: Mapping[str, arb]) -> tuple[Number, str]:
    """A number that `expr` is at least on the box, and the variable whose width costs the most."""
    centre: dict[str, Number] = {}
    losses = dict.fromkeys(box, arb(0))
    for name, (low, high) in box.items():
        slope = compute(slopes[name], balls)
        centre[name] = low if slope >= 0 else high if slope <= 0 else (low + high) / 2
        if not (slope >= 0 or slope <= 0):
            losses[name] = arb(slope).abs_upper() * (high - low) / 2
    return compute(expr, centre) - sum(losses.values()), max(box, key=lambda name: losses[name].mid())


def _is_excluded(assumptions: Sequence[Relation], balls: Mapping[str, arb]) -> bool:
    with suppress(Undefined):
        return any(compare(relation, balls) is False for relation in assumptions)
    return False


def count_boxes(expr: Expr, assumptions: Sequence[Relation], whole: Box, most: int) -> int:
    """How many pieces of `whole` show `expr > 0` wherever the assumptions hold; raises if `most` do not."""
    try:
        slopes = {name: derivative(expr, name) for name in whole} if all(is_continuous(expr, n) for n in whole) else {}
    except NotDifferentiable:
        slopes = {}
    pending, pieces = [(whole, 0)], 0
    with precision(_BITS):
        while pending:
            box, halvings = pending.pop()
            balls = {name: arb(low).union(arb(high)) for name, (low, high) in box.items()}
            widest = max(box, key=lambda name: (box[name][1] - box[name][0]) / (whole[name][1] - whole[name][0]))
            done = False
            with suppress(Undecided, Undefined):
                done = compute(expr, balls) > 0
                if slopes and not done:  # a finite ball has just shown that expr is defined on the whole box
                    bound, costliest = _mean_value_bound(expr, slopes, box, balls)
                    done, widest = bound > 0, costliest if halvings % 4 else widest
            if done or _is_excluded(assumptions, balls):
                pieces += 1
                continue
            if pieces >= most or halvings >= _MOST_HALVINGS + 10 * len(box):
                raise Unproved("bisection did not separate the formula from 0")
            low, high = box[widest]
            middle = (low + high) / 2
            pending += [({**box, widest: half}, halvings + 1) for half in ((middle, high), (low, middle))]
    return pieces

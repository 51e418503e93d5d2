"""Moves that trade a claim with slack for the sharp one behind it, whose algebra is often simpler."""

from collections.abc import Iterator
from fractions import Fraction

from certbound.formula import ZERO, Expr, num
from certbound.prover.search.derived import Assume, Compare
from certbound.prover.search.goal_features import Move, holds_on_samples, is_plausible, written_sides
from certbound.trusted.formulas.domain import is_infinite, rational_constant
from certbound.trusted.inequalities.goals import Goal, region

_PLAIN_DENOMINATOR = 9
_MOST_TRIED = 4


def _rounded(expr: Expr) -> Iterator[Expr]:
    """`expr` with one fussy constant replaced by a plain one near it."""
    inner: set[Expr] = set()
    for node in reversed(list(expr.outer_subterms())):
        value = None if node in inner or is_infinite(node) else rational_constant(node)
        if value is not None:
            inner.update(node.subterms())
            plain = value.limit_denominator(_PLAIN_DENOMINATOR) if abs(value) > Fraction(1, 10) else Fraction(0)
            if plain != value and (not plain or abs(plain / value - 1) < Fraction(1, 50)):
                yield expr.replace({node: num(plain)})


def roundings(goal: Goal) -> Iterator[Move]:
    where = goal.region
    if goal.expr is goal.simple or goal.op not in (">=", ">"):
        return  # only a goal as the user wrote it has constants that were chosen by hand
    if (sides := written_sides(goal.expr)) and sides[1] in _rounded(sides[0]):
        return  # this is the slack that an earlier rounding left
    for sharper in list(_rounded(goal.expr))[:_MOST_TRIED]:
        slack = goal.expr - sharper
        if sharper.free == goal.expr.free and all(holds_on_samples(where, part >= 0) for part in (slack, sharper)):
            yield Move(Compare(sharper, strict_first=goal.op == ">" and holds_on_samples(where, slack > 0)))
    for assumption in where.assumptions:
        for gap in _rounded(assumption.gap) if assumption.op not in ("==", "!=") else ():
            wider = tuple(gap > ZERO if other is assumption else other for other in where.assumptions)
            if holds_on_samples(where, gap > 0) and is_plausible(
                Goal(region(wider, where.integers), goal.expr, goal.op)
            ):
                yield Move(Assume(wider))

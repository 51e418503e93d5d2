"""What a relation does at one exact point. Every counterexample is confirmed here."""

from collections.abc import Iterable, Mapping

from certbound.trusted.formulas.balls import Undefined, exact_value, holds
from certbound.trusted.formulas.domain import domain_conditions
from certbound.trusted.formulas.expr import ZERO, Expr, Relation
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.ring import Unproved

Point = Mapping[str, Expr]  # each value is a formula without variables


def _symbolically(closed: Relation) -> bool | None:
    """For a relation between constants that are defined: balls cannot show that two irrationals are equal."""
    try:
        if (answer := holds(closed)) is not None:
            return answer
        return holds(Relation(region(()).simplify(closed.left - closed.right), closed.op, ZERO))
    except (Unproved, Undefined):
        return None


def truth(relation: Relation, point: Point) -> bool | None:
    """Whether the relation holds at the point, or None. Raises Undefined if a part of it certainly has no value."""
    answer = holds(relation, point)
    if answer is not None or any(node.binds for node in relation.gap.subterms()):
        return answer
    for need in domain_conditions(relation.gap):
        guards = [_symbolically(guard.subs(point)) for guard in need.given]
        if False in guards or (met := _symbolically(need.relation.subs(point))):
            continue
        if met is False and need.necessary and None not in guards:
            raise Undefined(need.term)
        return None
    return _symbolically(relation.subs(point))


def satisfies(point: Point, assumptions: Iterable[Relation], integers: Iterable[str]) -> bool:
    """Whether the point is certainly real, whole where it must be, and one at which every assumption holds."""
    try:
        real = all(truth(value.eq(value), {}) for value in point.values())
        values = [exact_value(point[name]) for name in integers if name in point]
        whole = all(value is not None and value.denominator == 1 for value in values)
        return real and whole and all(truth(assumption, point) for assumption in assumptions)
    except Undefined:
        return False

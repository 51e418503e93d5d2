"""What a relation does at one exact point. Every counterexample is confirmed here."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from certbound.trusted.formulas.balls import PRECISIONS, Undecided, Undefined, enclose, holds
from certbound.trusted.formulas.calculus import is_continuous
from certbound.trusted.formulas.domain import domain_conditions, is_integer
from certbound.trusted.formulas.expr import ZERO, Expr, Relation, var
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


def _roots(value: Expr) -> list[Expr]:
    return [node for node in value.subterms() if node.op == "Root"]


def _exists(root: Expr) -> bool:
    """By the intermediate value theorem."""
    body, lower, upper = root.args
    name = str(root.binds)
    if root.free or not is_continuous(body, name) or any(node.binds for part in root.args for node in part.subterms()):
        return False
    enclose(body, {name: root}, PRECISIONS[1])  # raises unless the body is defined throughout
    return bool(holds(lower < upper) and holds(body.subs({name: lower}) * body.subs({name: upper}) < 0))


def _sides_agree(relation: Relation, point: Point) -> bool:
    """Whether the sides are defined, and equal identically or by the equation of the one root in the point."""
    [root, *others] = {root for value in point.values() for root in _roots(value)}
    gap = relation.gap.subs(point).replace({root: var(str(root.binds))})
    with suppress(Undecided, Unproved):
        enclose(relation.gap, point, PRECISIONS[1])
        return not others and any(region(()).simplify(gap - times * root.args[0]) is ZERO for times in (0, 1, -1))
    return False


def truth(relation: Relation, point: Point) -> bool | None:
    """Whether the relation holds at the point, or None. Raises Undefined if a part of it certainly has no value."""
    answer = holds(relation, point)
    if answer is None and any(_roots(value) for value in point.values()):
        return relation.op in ("==", "<=", ">=") if _sides_agree(relation, point) else None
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


def _is_real(value: Expr) -> bool:
    if not all(map(_exists, _roots(value))):
        return False
    return value.op == "num" or bool(truth(value.eq(value), {"": value}))


def satisfies(point: Point, assumptions: Iterable[Relation], integers: Iterable[str]) -> bool:
    """Whether the point is certainly real, whole where it must be, and one at which every assumption holds."""
    try:
        whole = all(is_integer(point[name], frozenset()) for name in integers if name in point)
        return whole and all(map(_is_real, point.values())) and all(truth(one, point) for one in assumptions)
    except (Undefined, Undecided):
        return False

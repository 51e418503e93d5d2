"""The truth of a relation far along a path, reduced to the sign of a formula. Trusted."""

from collections.abc import Iterator
from contextlib import suppress

from certbound.formula import Expr, NotDifferentiable, Relation, derivative, fresh_name, log, oo, pi, var
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.asymptotics import leading_coefficient, limit
from certbound.trusted.inequalities.calculus_rules import successor
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved


def measures(where: Region, relation: Relation, far: str) -> Iterator[Expr]:
    """Formulas free of `far`. If one is not 0, the relation's gap has its sign for all large whole `far`.

    That is so provided the gap is defined there. ZERO itself comes only if the gap is exactly 0.
    """
    gap = relation.gap
    if far not in gap.free:
        yield gap
        return
    small, large = (relation.left, relation.right) if relation.op in ("<", "<=") else (relation.right, relation.left)
    # Expanding a logarithm checks that its argument is positive, but a constant is not expanded.
    positive = all(far in side.free or where.sign(side) == POSITIVE for side in (small, large))
    for form in (gap, log(large) - log(small)) if positive else (gap,):
        with suppress(Unproved):
            yield leading_coefficient(where, form, far)
    kinds = {node.op for node in gap.outer_subterms() if far in node.free}
    whole = region((*where.assumptions, var(far) >= 1), where.integers | {far})
    with suppress(Unproved):
        if "binomial" in kinds:  # its normal form is in factorials, which can be expanded
            yield leading_coefficient(where, whole.simplify(gap), far)
    with suppress(Unproved):
        if "Sum" in kinds:
            step = whole.simplify(successor(whole, gap, far) - gap)
            # Steps that are not small beside 1/far add up to infinity.
            if leading_coefficient(where, step * var(far) + pi, far) is not pi:
                yield leading_coefficient(where, step, far)
    with suppress(Unproved, NotDifferentiable):
        yield from _limit_with_endless_total(where, gap, far)


def _limit_with_endless_total(where: Region, gap: Expr, far: str) -> Iterator[Expr]:
    """The limit of a*S + b(far), where S is a sum or an integral up to `far`. It is defined only if S converges."""
    totals = [node for node in gap.outer_subterms() if node.binds and far in node.free]
    if len(totals) != 1 or far in (endless := totals[0].with_args(*totals[0].args[:2], oo)).free:
        return
    marker = fresh_name("S", gap.free | where.free | where.integers)
    line = gap.replace({totals[0]: var(marker)})
    slope, rest = derivative(line, marker), limit(where, line.subs({marker: 0}), far, oo, -1)
    linear = slope.free.isdisjoint({marker, far})
    if linear and not is_infinite(rest) and limit(where, totals[0].args[2], far, oo, -1) is oo:
        yield slope * endless + rest

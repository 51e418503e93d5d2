"""Moves that cut, extend or transform the range of a total, and that bring two totals to one."""

from collections.abc import Iterator
from contextlib import suppress

from certbound.formula import ONE, ZERO, Expr, exp, log, oo, var
from certbound.prover.search.goal_features import Move, functions_in, holds_on_samples
from certbound.prover.search.solving import roots
from certbound.prover.search.totals.site import Site, in_turn, only_term
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.inequalities.calculus_rules import End
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import ChangeVariable, Divide, IntegralTest, Termwise

_MOST_KEPT = 3


def at_kinks(site: Site) -> Iterator[Move]:
    """Cut the range where an Abs, a Min or a Max in the body changes its formula."""
    for kink in site.kinks:
        for at in roots(site.inside, kink.args[0], site.name):
            if at not in site.total.args and (not site.is_sum or is_integer(at, site.where.integers)):
                yield Move(Divide(site.total, "==", at))
                yield from (Move(Cases(at >= end), cost=1) for end in site.total.args[1:] if not is_infinite(end))


def fixed_factors(site: Site) -> Iterator[Move]:
    """Take them out, if the total then has fewer variables, or its body no longer has one of its limits'."""
    weight, rest = site.apart(site.body)
    gone = site.body.free - rest.args[0].free
    if rest.free < site.total.free or gone & (site.lower.free | site.upper.free):
        yield Move(Termwise(site.total, "==", ((weight, rest),)))


def _affine(site: Site, shift: Expr, scale: Expr, side: int = 1) -> ChangeVariable:
    """The old variable is `shift` plus `side * scale` times the new one, where the scale is positive."""
    ends = [
        (end if side > 0 else oo if end is -oo else -oo)
        if is_infinite(end)
        else site.where.simplify(side * (end - shift) / scale)
        for end in (site.lower, site.upper)[::side]
    ]
    old = site.where.simplify(shift + side * scale * site.variable)
    return ChangeVariable(site.total, "==", old, End(ends[0]), End(ends[1]), side)


def _changes(site: Site) -> Iterator[ChangeVariable]:
    finite = [end for end in (site.lower, site.upper) if not is_infinite(end)]
    if site.is_sum:
        yield from (_affine(site, end, ONE, 1 if end is site.lower else -1) for end in finite if end.free)
        return
    arguments = [node.args[0] for node in functions_in(site.body) if site.name in node.free]
    centres = [root for part in arguments for root in roots(site.inside, part, site.name)[:1]]
    units = [root for part in arguments for unit in (1, -1, 2) for root in roots(site.inside, part - unit, site.name)]
    scales = [*([finite[1] - finite[0]] if len(finite) == 2 else []), ONE, *finite, *units]
    for shift in dict.fromkeys([ZERO, *finite[:1], *centres]):
        for scale in dict.fromkeys(map(site.where.simplify, scales)):
            if (shift.free or scale.free) and site.where.goal(scale > 0).is_evident():
                yield _affine(site, shift, scale)


def plainer_variables(site: Site) -> Iterator[Move]:
    """Change the variable, if the total or its body then has fewer others."""
    if site.lower is -oo and site.upper is not oo:
        yield Move(_affine(site, ZERO, ONE, -1))
        return
    for rule in _changes(site):
        with suppress(Unproved):
            rest = (after := Site.of(site.goal, rule.changed(site.goal)[1])).apart(after.body)[1]
            fewer = rest.free <= site.total.free and rest.args[0].free - {after.name} < site.body.free - {site.name}
            if rest.free < site.total.free or (fewer and site.is_sum):
                yield Move(rule)
                return
    exponents = [part for node in site.body.subterms() if node.op == "exp" for part in node.subterms()]
    if not site.is_sum and (site.lower, site.upper) == (ZERO, oo) and log(site.variable) in exponents:
        yield Move(ChangeVariable(site.total, "==", exp(site.variable), End(-oo), End(oo)))


def together(site: Site, other: Site) -> Iterator[Move]:
    """Towards one total in place of the two."""
    if site.is_sum != other.is_sum:
        if site.is_sum and site.op != "==":
            curves = dict.fromkeys([other.body.subs({other.name: site.variable}), site.body])
            yield from (move for curve in curves for move in integral_tests(site, curve))
    elif (site.lower, site.upper) == (other.lower, other.upper):
        plain = site.goal.simple.replace({site.total: ZERO, other.total: ZERO})
        own, its = (
            site.goal.simple.replace({a.total: ONE, b.total: ZERO}) - plain for a, b in ((site, other), (other, site))
        )
        weight = site.where.simplify(-its / own)
        rest = site.inside.simplify(site.body - weight * other.body.subs({other.name: site.variable}))
        for op in (site.op, site.op[0]) if site.goal.op == ">" else (site.op,):
            yield Move(Termwise(site.total, op, ((weight, other.total),)))
        yield Move(Termwise(site.total, "==", ((weight, other.total), (ONE, site.with_body(rest)))))
    else:
        yield from _to_the_range_of(site, other)


def _to_the_range_of(site: Site, other: Site) -> Iterator[Move]:
    ours, theirs = (site.lower, site.upper), (other.lower, other.upper)
    for side in (1, -1):
        pairs = [(a, b) for a, b in zip(ours, theirs[::side], strict=True) if not (is_infinite(a) or is_infinite(b))]
        with suppress(Unproved):
            if len(pairs) == 2 and not site.is_sum:
                scales = [(site.upper - site.lower) / (other.upper - other.lower)]
            else:
                scales = [ONE, *(side * a / b for a, b in pairs if ZERO not in (a, b) and not site.is_sum)]
            for scale in scales if pairs else ():
                rule = _affine(site, pairs[0][0] - side * scale * pairs[0][1], scale, side)
                if (rule.lower.at, rule.upper.at) == theirs:
                    moved = rule.changed(site.goal)[1].args[0] / other.body.subs({other.name: site.variable})
                    yield Move(rule, cost=int(site.name in other.inside.simplify(moved).free))
    # Cut off what lies beyond the other's range.
    for end, at in ((other.upper, other.upper), (other.lower, other.lower - int(site.is_sum))):
        if end not in ours and not is_infinite(end):
            yield Move(Divide(site.total, "==", site.where.simplify(at)))


def integral_tests(site: Site, curve: Expr) -> Iterator[Move]:
    """The first terms are kept as they are, where the curve is not yet monotone or has no integral."""
    for kept in range(_MOST_KEPT + 1 if site.lower.op == "num" else 1):
        cut = [Divide(site.total, "==", site.lower + kept - 1)] if kept else []
        rest = site.between(site.lower + kept, site.upper) if kept else site.total
        if kept and site.upper is not oo and not holds_on_samples(site.where, site.upper >= site.lower + kept - 1):
            yield Move(Cases(site.upper >= site.lower + kept - 1), cost=1)
            return
        for before in (True, False):
            yield in_turn(*cut, IntegralTest(rest, site.op, curve, before), cost=int(kept > 1))


def one_term(site: Site) -> Iterator[Move]:
    """A total of terms that are not negative is at least 0, and a sum is at least each of them."""
    yield Move(Termwise(site.total, site.op))
    yield from [Move(Termwise(site.total, site.op[0]))] if site.goal.op == ">" else []
    places = [var(name) for name in sorted((site.goal.expr.free & site.where.integers) - site.upper.free)]
    for at in [*places, site.lower, site.upper] if site.is_sum else ():
        if not is_infinite(at):
            yield only_term(site.where, site.total, at, cost=int(at not in places))


def wider(site: Site) -> Iterator[Move]:
    """Extend a limit that moves as far as it can go, so that the total may have no variables left."""
    step = int(site.is_sum)
    if site.upper.free:
        gained, op = site.between(site.upper + step, oo), ">=" if site.op == "<=" else "<="
        for sign in (op[0], op) if site.goal.op == ">" else (op,):  # the whole total may just reach a strict bound
            yield in_turn(Divide(site.total, "==", oo, 1), Termwise(gained, sign))
    for end in (ZERO, ONE, -oo) if site.lower.free and site.op == "<=" else ():
        if end is -oo or holds_on_samples(site.where, site.lower >= end):
            gained = site.between(end, site.lower - step)
            yield in_turn(Divide(site.total, "==", end, -1), Termwise(gained, ">="), cost=int(end is -oo))

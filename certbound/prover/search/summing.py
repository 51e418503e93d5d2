"""Moves for sums and integrals. SymPy suggests primitives; the rules differentiate them back."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from certbound import workers
from certbound.formula import ONE, ZERO, Expr, NotDifferentiable, derivative, domain_conditions, log, mul, num, oo, var
from certbound.prover.search.budget import spend
from certbound.prover.search.goal_features import Move, functions_in
from certbound.prover.search.rewriting import settle_sign
from certbound.prover.search.sampling import has_totals, samples, signs, value_at
from certbound.prover.search.solving import roots
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import IDENTITIES, Classical, Divide, Telescope

_SYMPY_CPU_SECONDS = 1.0
_MANY_TERMS = 8
_HIGHEST_MOMENT = 4
_FINITE = ("the binomial theorem", "Euler's gamma integral in logarithms")


@lru_cache(maxsize=64)
def _suggest(where: Region, body: Expr, name: str, method: str) -> Expr | None:
    """What SymPy's function of that name makes of the body, if it answers in time."""
    from certbound.prover.search.asking_sympy import primitive

    spend(50)
    try:
        return workers.run(primitive, where, body, name, method, cpu_seconds=_SYMPY_CPU_SECONDS)
    except workers.Stopped:
        spend(1000 * _SYMPY_CPU_SECONDS)
        return None


def _antiderivative(inside: Region, body: Expr, name: str) -> Expr | None:
    return _suggest(inside, body, name, "manualintegrate") or _suggest(inside, body, name, "integrate")


def _antidifference(inside: Region, body: Expr, name: str) -> Expr | None:
    growth = inside.simplify(body.subs({name: var(name) + 1}) / body)
    if name not in growth.free and growth is not ONE:  # geometric, which Gosper's algorithm misses with parameters
        return body / (growth - 1)
    ratio = _suggest(inside, body, name, "gosper_term")
    return None if ratio is None else inside.simplify(ratio * body)


def _parameters(identity: str, inside: Region, body: Expr, name: str, upper: Expr) -> tuple[Expr, ...]:
    """The parameters for which the identity's body would be proportional to `body`."""
    t = var(name)
    if identity == "Euler's gamma integral":  # t * (log body)' = a - c * p * t**p
        first = inside.simplify(t * derivative(body, name) / body)
        second = inside.simplify(t * derivative(first, name))
        p = inside.simplify(t * derivative(second, name) / second)
        return first - second / p, -second / (p**2 * t**p), p
    if identity == "Euler's gamma integral in logarithms":  # t * (log body)' = s - p / log(a / t)
        first = inside.simplify(t * derivative(body, name) / body)
        p = -t * derivative(first, name) * log(upper / t) ** 2
        return upper, first + p / log(upper / t), p
    if identity == "Euler's beta integral":  # t * (1 - t) * (log body)' = a * (1 - t) - b * t
        line = inside.simplify(t * (1 - t) * derivative(body, name) / body)
        return line.subs({name: 0}), -line.subs({name: 1})
    inside = inside.given(*([] if upper is oo else [t + 1 <= upper]))
    ratio = inside.simplify(body.subs({name: t + 1}) / body)
    return {
        "the exponential series": (ratio * (t + 1),),
        "the logarithmic series": (ratio * (t + 1) / t,),
        "the binomial theorem": (upper, ratio * (t + 1) / (upper - t)),
    }.get(identity, ())


def _kinks(inside: Region, body: Expr) -> list[Expr]:
    return [node for node in inside.simplify(body).outer_subterms() if node.op == "Abs"]


def _coefficients(where: Region, expr: Expr, name: str) -> tuple[Expr, ...]:
    """Those of a polynomial in `name`, lowest first; none if `expr` is not one of low degree."""
    slopes = [expr]
    while name in slopes[-1].free:
        if len(slopes) > _HIGHEST_MOMENT or any(name in node.free for node in functions_in(expr)):
            return ()
        slopes.append(where.simplify(derivative(slopes[-1], name) / len(slopes)))
    return tuple(where.simplify(slope.subs({name: 0})) for slope in slopes)


def _polynomial_part(inside: Region, body: Expr, name: str) -> Expr:
    above = [factor for factor in inside.factors(body)[1] if factor.power > 0 and factor.power % 1 == 0]
    return mul(*(f.base ** num(f.power) for f in above if len(_coefficients(inside, f.base, name)) > 1))


def _tilted(total: Expr, title: str, scale: Expr, parameters: tuple[Expr, ...]) -> Classical:
    """Chernoff's device for the first terms of a power series: lower its argument until the last of them is typical."""
    *fixed, argument = parameters
    last = total.args[2]
    lowered = last / fixed[0] if fixed else last
    return Classical(total, "<=", title, (scale * (argument / lowered) ** last,), (*fixed, lowered))


def _classical(goal: Goal, total: Expr) -> Iterator[Move]:
    name, body, inside = goal.region.inside(total, goal.free)
    upper = total.args[2]
    if _kinks(inside, body):
        return
    tops = [node.args[0] for node in body.subterms() if node.op == "binomial" and name not in node.args[0].free]
    for title, known in IDENTITIES.items():
        if known.op != total.op or (upper is oo and title in _FINITE):
            continue
        with suppress(Unproved, NotDifferentiable):
            core = inside.simplify(body / _polynomial_part(inside, body, name)) if known.is_power_series else body
            parameters = tuple(map(inside.simplify, _parameters(title, inside, core, name, tops[0] if tops else upper)))
            if any(name in parameter.free for parameter in parameters):
                continue
            scale = inside.simplify(body / known.body(var(name), *parameters))
            if weights := _coefficients(inside, scale, name):
                whole = upper is known.upper(*parameters)
                yield Move(Classical(total, "==" if whole else "<=", title, weights, parameters))
                if not whole and known.is_power_series and len(weights) == 1:
                    yield Move(_tilted(total, title, scale, parameters))


def _at_kink(goal: Goal, total: Expr) -> Iterator[Move]:
    """Cut the range where an Abs, a Min or a Max in the body changes its formula."""
    name, body, inside = goal.region.inside(total, goal.free)
    for kink in _kinks(inside, body):
        for at in roots(inside, kink.args[0], name):
            if at not in total.args:
                yield Move(Divide(total, "==", at))
                yield from (Move(Cases(at >= end), cost=1) for end in total.args[1:] if not is_infinite(end))


def _by_limit(goal: Goal, total: Expr, primitive: Expr, name: str) -> tuple[bool, bool]:
    points = samples(goal.region, goal.expr)
    lower, upper = (
        total.op == "Integral"
        and not is_infinite(end)
        and any(value_at(primitive.subs({name: end}), point) is None for point in points)
        for end in total.args[1:]
    )
    return lower, upper


def _from_the_claim(goal: Goal, total: Expr, name: str, op: str) -> Iterator[Move]:
    """If one limit is a variable, the other side of the claim is itself a candidate for the primitive."""
    where, (body, *limits) = goal.region, total.args
    rest = where.simplify(goal.simple.replace({total: ZERO}))
    bound = where.simplify(rest / (rest - goal.simple.replace({total: ONE})))
    for side, limit in zip((-1, 1), limits, strict=True):
        past = int(total.op == "Sum" and side > 0)
        for moving in sorted(limit.free - (body.free - {total.binds})) if not has_totals(bound) else ():
            for value in roots(where, limit + past - var(name), moving)[:1]:
                primitive = side * bound.subs({moving: value})
                yield Move(Telescope(total, op, primitive, _by_limit(goal, total, primitive, name)))


def _needed_side(goal: Goal, total: Expr) -> str:
    if goal.op == "==":
        return "=="
    effect = goal.simple.replace({total: total + 1}) - goal.simple
    return "<=" if -1 in signs(effect, samples(goal.region, goal.expr)[:2]) else ">="


def _special_parameters(goal: Goal, primitive: Expr, name: str) -> Iterator[Move]:
    """Split off the parameters at which a primitive divides by zero."""
    for need in domain_conditions(primitive):
        if (
            need.relation.op == "!="
            and name not in need.relation.free
            and (split := settle_sign(goal.region, need.relation.gap))
        ):
            yield Move(split)
            return


def _for_sum(goal: Goal, total: Expr, op: str) -> Iterator[Move]:
    name, body, inside = goal.region.inside(total, goal.free)
    _, lower, upper = total.args
    if (primitive := _antidifference(inside, body, name)) is not None:
        yield from (Move(Telescope(total, "==", primitive, kept=kept)) for kept in (0, 1))
        yield from _special_parameters(goal, primitive, name)
    if op != "==" and (primitive := _antiderivative(inside, body, name)) is not None:
        for kept in (0, 1, 2, _MANY_TERMS):
            for shift in (Fraction(1, 2), 1, 0):
                shifted = primitive.subs({name: var(name) - shift})
                yield Move(Telescope(total, op, shifted, kept=kept), cost=int(kept == _MANY_TERMS))
        if upper is not oo and lower is not -oo:
            yield Move(Cases(upper >= lower + _MANY_TERMS), cost=1)


def _for_integral(goal: Goal, total: Expr) -> Iterator[Move]:
    name, body, inside = goal.region.inside(total, goal.free)
    _, lower, upper = total.args
    if kinks := _kinks(inside, body):
        sides = {kink: signs(kink.args[0], samples(inside, kink)) for kink in kinks}
        unfolded = {kink: min(side) * kink.args[0] for kink, side in sides.items() if len(side) == 1}
        body = inside.simplify(inside.simplify(body).replace(unfolded))
    if (primitive := _antiderivative(inside, body, name)) is not None:
        yield Move(Telescope(total, "==", primitive, _by_limit(goal, total, primitive, name)))
        yield from _special_parameters(goal, primitive, name)
    if upper is not oo and lower is not -oo and goal.region.sign(upper - lower) != POSITIVE:
        yield Move(Cases(lower < upper))


def estimates(goal: Goal) -> Iterator[Move]:
    total = next(node for node in goal.simple.outer_subterms() if node.binds)
    name, body, _ = goal.region.inside(total, goal.free)
    yield from _at_kink(goal, total)
    op = _needed_side(goal, total)
    yield from _classical(goal, total)
    with suppress(Unproved):
        yield from _from_the_claim(goal, total, name, op)
    yield from _for_sum(goal, total, op) if total.op == "Sum" else _for_integral(goal, total)
    for end in total.args[1:] if op != "==" else ():
        if not is_infinite(end):  # a monotone body lies between its values at the ends
            yield Move(Telescope(total, op, body.subs({name: end}) * var(name)), cost=1)

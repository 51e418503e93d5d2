"""Asymptotic primitives of the sums and integrals whose limits grow, found one term at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from certbound.formula import ONE, ZERO, Expr, NotDifferentiable, derivative, exp, log, mul, num, oo, var
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.asymptotics import Expander
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved

_TERMS = (1, 2, 4)


def primitive_choices(where: Region, expr: Expr, name: str) -> Iterator[tuple[Primitive, ...]]:
    """One primitive for each total that moves with `name`, with ever more terms."""
    far = Far(where, name)
    totals = [node for node in expr.outer_subterms() if node.binds and name in node.free]
    for terms in _TERMS if totals else _TERMS[:1]:
        try:
            yield tuple(_primitive(far, total, terms) for total in totals)
        except (Unproved, NotDifferentiable):
            break
    with suppress(Unproved, NotDifferentiable):  # an error of n**(a - 1) may not compare with 1, though n**a does
        sizes = [_primitive(far, total, 0) for total in totals]
        rough = (replace(one, main=one.error, error=one.error / log(var(name))) for one in sizes)
        yield from [tuple(rough)] if totals else []


def dominant_term(far: Far, expr: Expr) -> Expr:
    """The leading term of an expansion, or else a formula of the size of its remainder."""
    t = var(far.name)
    levels = [t, log(t), log(log(t)), log(log(log(t)))]
    order, coefficient = Expander(far.where, far.name).leading(expr)
    exponents = (
        scale * mul(*(level ** num(power) for level, power in zip(levels, growth, strict=True) if power))
        for growth, scale in order
    )
    return far.tail.simplify(mul(coefficient or ONE, *map(exp, exponents)))


def _primitive(far: Far, total: Expr, terms: int) -> Primitive:
    t = var(far.name)
    index, body, inside = far.tail.inside(total, frozenset())
    moving = [part for part in inside.factors(body)[1] if far.name in part.base.free and index not in part.base.free]
    factor = mul(*(part.base ** num(part.power) for part in moving))
    body = inside.simplify(body / factor)
    if far.name in body.free:
        raise Unproved("the body moves")
    body = body.subs({index: t})
    inverted = total.op == "Integral" and any(far.name in end.free and far.vanishes(end) for end in total.args[1:])
    body = body.subs({far.name: 1 / t}) / t**2 if inverted else body
    main = ZERO
    for _ in range(terms + 1):
        if (rest := far.tail.simplify(body - _rise(total, main, far.name))) is ZERO:
            return Primitive(total, factor, main, exp(-(t**2)), inverted)
        before, step = main, _first_term(far, total, dominant_term(far, rest))
        main = main + step
    return Primitive(total, factor, before, step, inverted)


def _rise(total: Expr, expr: Expr, name: str) -> Expr:
    return expr.subs({name: var(name) + 1}) - expr if total.op == "Sum" else derivative(expr, name)


def _first_term(far: Far, total: Expr, term: Expr) -> Expr:
    """A formula whose rise is asymptotic to `term`."""
    t = var(far.name)
    guesses = [term * weight for weight in (t, t * log(t), t * log(t) * log(log(t)), ONE)]
    for guess in (*guesses, term**2 / derivative(term, far.name), term.subs({far.name: t - 1})):
        with suppress(Unproved):
            guess = far.tail.simplify(guess)
            ratio = far.limit(_rise(total, guess, far.name) / term)
            if ratio is not ZERO and not is_infinite(ratio):
                return far.tail.simplify(guess / ratio)
    raise Unproved(f"{term} has no primitive as {far.name} tends to {oo}")

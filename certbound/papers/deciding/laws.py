"""The laws that the search may use. None is taken on trust: a proof counts once each that it used is derived.

Each makes a proposition from the terms that it is given, or refuses them.
"""

from certbound.formula import Expr, call, exp, log, num, oo, sqrt, var
from certbound.papers.deciding.shapes import is_nonnegative
from certbound.papers.reading.hypotheses import first_of_series, geometric_ratio, require
from certbound.papers.terms import (
    at_most,
    binder,
    body_at,
    conjunction,
    domain_size,
    equal,
    fixed_exponent,
    for_each,
    implies,
    is_bounded,
    is_discrete,
    is_finite,
    node,
    over,
    transformed,
    unused_name,
)
from certbound.trusted.formulas.domain import rational_constant

_ZERO, _ONE = num(0), num(1)
_WITNESSES = {"sup": "argmax", "inf": "argmin", "argmax": "argmax", "argmin": "argmin", "exists": "example"}


def sign(term: Expr) -> Expr:
    require(is_nonnegative(term))
    return at_most(_ZERO, term)


def scaled(factor: Expr, claim: Expr) -> Expr:
    require(claim.op == "<=")
    return implies(claim, at_most(_ZERO, factor), claim.with_args(*(factor * side for side in claim.args)))


def limits(member: Expr, domain: Expr) -> Expr:
    require(domain.op in ("range", "interval"))
    low, high = domain.args
    ends = [at_most(low, member)] * (low is not -oo) + [at_most(member, high)] * (high is not oo)
    return implies(node("in", member, domain), conjunction(ends or [equal(_ZERO, _ZERO)]))


def total_of_one(domain: Expr) -> Expr:
    require(is_bounded(domain) and domain.op != "law")
    return equal(binder("total", unused_name("x", domain), _ONE, domain), domain_size(domain))


def monotone(total: Expr) -> Expr:
    require(total.op == "total")
    return implies(for_each(total, at_most(_ZERO, total.args[0])), at_most(_ZERO, total))


def probability(total: Expr) -> Expr:
    require(total.op == "total" and total.args[0].op == "indicator" and total.args[1].op == "law")
    return at_most(total, _ONE)


def one_term(total: Expr, member: Expr) -> Expr:
    require(total.op == "total" and is_discrete(total.args[1]) and is_nonnegative(total.args[0]))
    return implies(node("in", member, total.args[1]), at_most(body_at(total, member), total))


def exchange(outer: Expr) -> Expr:
    inner = outer.args[0]
    require(outer.op == inner.op == "total" and outer.binds != inner.binds)
    require(outer.binds not in inner.args[1].free and inner.binds not in outer.args[1].free)
    return equal(outer, over(inner, over(outer, inner.args[0])))


def shift(total: Expr) -> Expr:
    require(total.op == "total" and total.args[1].op == "range" and is_finite(total.args[1]))
    low, high = total.args[1].args
    shifted = over(total, body_at(total, var(str(total.binds)) + 1))
    return equal(shifted, total + body_at(total, high + 1) - body_at(total, low))


def mirrored(total: Expr) -> Expr:
    require(total.op == "total" and total.args[1].op == "range" and is_finite(total.args[1]))
    require(total.binds not in total.args[1].free)
    low, high = total.args[1].args
    return equal(total, over(total, body_at(total, low + high - var(str(total.binds)))))


def ends(total: Expr) -> Expr:
    require(total.op == "total" and total.args[1].op == "range")
    if not is_finite(total.args[1]):
        return first_of_series(total)
    low, high = total.args[1].args
    rest = (node("range", low + 1, high), low), (node("range", low, high - 1), high)
    split = conjunction(equal(total, total.with_args(total.args[0], part) + body_at(total, end)) for part, end in rest)
    return implies(at_most(low, high), split)


def split(total: Expr, middle: Expr) -> Expr:
    require(total.op == "total" and total.args[1].op == "range" and is_finite(total.args[1]))
    low, high = total.args[1].args
    first, second = (total.with_args(total.args[0], node("range", *x)) for x in ((low, middle), (middle + 1, high)))
    return equal(total, first + second)


def is_reached(n: Expr, low: Expr) -> Expr:
    """n is one of low, low + 1, ..."""
    return node("in", n, node("range", low, n))


def at_start(claim: Expr, n: Expr, low: Expr) -> Expr:
    """With each exponent that has become a number as one."""

    def folded(term: Expr) -> Expr:
        value = rational_constant(term.args[1]) if term.op == "pow" and not term.args[1].free else None
        return term if value is None else term.with_args(term.args[0], num(value))

    return transformed(claim.subs({n.label: low}), folded)


def steps_before(n: Expr, low: Expr) -> Expr:
    k = var(unused_name("k", n))
    return binder("such", k.label, conjunction([at_most(low, k), at_most(k, n - 1)]))


def each_step(claim: Expr, n: Expr, low: Expr) -> Expr:
    k = var(unused_name("k", claim))
    step = implies(node("in", k, steps_before(n, low)), claim.subs({n.label: k}), claim.subs({n.label: k + 1}))
    return binder("all", k.label, step)


def induction(claim: Expr, n: Expr, low: Expr) -> Expr:
    require(n.op == "var" and low in (_ZERO, _ONE))
    return implies(is_reached(n, low), at_start(claim, n, low), each_step(claim, n, low), claim)


def power_step(power: Expr) -> Expr:
    require(power.op == "pow" and fixed_exponent(power) is None)
    base, exponent = power.args
    return implies(node("<", _ZERO, base), equal(base ** (exponent + 1), base * power))


def exp_step(first: Expr, second: Expr) -> Expr:
    require(first.op == second.op == "exp")
    return at_most(first * (1 + second.args[0] - first.args[0]), second)


def tangent_needs(curve: Expr, value: Expr) -> Expr:
    return equal(_ZERO, _ZERO) if curve.op == "exp" else node("<" if curve.op == "log" else "<=", _ZERO, value)


def tangent(total: Expr, weight: Expr, curve: Expr, point: Expr) -> Expr:
    """Jensen's inequality with any weights: the curve lies on one side of its tangent at the point."""
    require(total.op == "total" and curve.op in ("exp", "log", "sqrt", "pow") and fixed_exponent(curve) is None)
    require(all(total.binds not in term.free for term in (point, *curve.args[1:])))
    there = node("<", _ZERO, point) if curve.op == "sqrt" else tangent_needs(curve, point)
    if curve.op == "pow":
        there = conjunction([there, at_most(_ONE, curve.args[1])])
        slope = curve.args[1] * point ** (curve.args[1] - 1)
    else:
        slope = {"exp": exp(point), "log": 1 / point, "sqrt": 1 / sqrt(point) / 2}[curve.op]
    line = curve.with_args(point, *curve.args[1:]) + slope * (curve.args[0] - point)
    sides = over(total, weight * curve), over(total, weight * line)
    signs = (for_each(total, each) for each in (at_most(_ZERO, weight), tangent_needs(curve, curve.args[0])))
    return implies(*signs, there, at_most(*(sides if curve.op in ("log", "sqrt") else sides[::-1])))


def schwarz_needs(term: Expr, first: Expr, second: Expr) -> Expr:
    return conjunction([at_most(_ZERO, first), at_most(_ZERO, second), at_most(term * term, first * second)])


def schwarz(total: Expr, first: Expr, second: Expr) -> Expr:
    """What holds of the terms holds of their totals."""
    require(total.op == "total")
    needs = for_each(total, schwarz_needs(total.args[0], first, second))
    return implies(needs, schwarz_needs(total, over(total, first), over(total, second)))


def jensen(total: Expr) -> Expr:
    """For the function at the top of the body."""
    outer, size = total.args[0], domain_size(total.args[1])
    require(total.op == "total" and outer.args and is_bounded(total.args[1]))
    inside = outer.args[0]
    if outer.op == "pow" and outer.args[1] is num(2):
        return conjunction(at_most(over(total, part) ** 2, size * total) for part in (inside, abs(inside)))
    require(outer.op in ("exp", "log", "sqrt"))
    mean = over(total, inside) / size
    if outer.op == "exp":
        return implies(node("<", _ZERO, size), at_most(size * exp(mean), total))
    signs = for_each(total, node("<" if outer.op == "log" else "<=", _ZERO, inside))
    claims = at_most(total, size * call(outer.op, mean)), at_most(_ZERO, mean)
    return implies(signs, node("<", _ZERO, size), conjunction(claims))


def weighted_square(total: Expr, weight: Expr, value: Expr) -> Expr:
    """Jensen's inequality for a square, where the weights are written out."""
    require(total.op == "total")
    mass, mean, square = (over(total, each) for each in (weight, weight * value, weight * value**2))
    return implies(for_each(total, at_most(_ZERO, weight)), at_most(mean**2, mass * square))


def harmonic(total: Expr) -> Expr:
    """Jensen's inequality for a reciprocal."""
    body = total.args[0]
    require(total.op == "total" and body.op == "div" and body.args[0] is _ONE and is_bounded(total.args[1]))
    plain = over(total, body.args[1])
    claims = at_most(domain_size(total.args[1]) ** 2, plain * total), at_most(_ZERO, plain)
    return implies(for_each(total, node("<", _ZERO, body.args[1])), conjunction(claims))


def cauchy_schwarz_total(first: Expr, other: Expr) -> Expr:
    """`first` and `other` total squares over one domain."""
    require(first.op == other.op == "total" and first.args[1] is other.args[1] and first.binds not in other.free)
    squares = first.args[0], body_at(other, var(str(first.binds)))
    require(all(square.op == "pow" and square.args[1] is num(2) for square in squares))
    a, b = (square.args[0] for square in squares)
    return conjunction(at_most(over(first, each) ** 2, first * other) for each in (a * b, abs(a * b), abs(a) * abs(b)))


def product_as_sum(product: Expr) -> Expr:
    require(product.op == "product")
    body = product.args[0]
    if body.op == "exp":
        return equal(product, exp(over(product, body.args[0])))
    logs = over(product, log(body))
    claims = equal(log(product), logs), equal(product, exp(logs))
    return implies(for_each(product, node("<", _ZERO, body)), conjunction(claims))


def product_monotone(small: Expr, large: Expr) -> Expr:
    require(small.op == large.op == "product" and small.args[1] is large.args[1] and small.binds not in large.free)
    require(small.args[1].op == "range" and is_finite(small.args[1]))
    order = at_most(small.args[0], body_at(large, var(str(small.binds))))
    return implies(for_each(small, at_most(_ZERO, small.args[0])), for_each(small, order), at_most(small, large))


def constant_product(product: Expr) -> Expr:
    body, domain = product.args
    require(product.op == "product" and product.binds not in body.free and is_bounded(domain))
    if body.op == "exp":
        return equal(product, exp(domain_size(domain) * body.args[0]))
    return implies(node("<", _ZERO, body), equal(product, body ** domain_size(domain)))


def geometric(total: Expr) -> Expr:
    """Of r^k or r^(c - k)."""
    ratio, (power, domain), index = geometric_ratio(total), total.args, var(str(total.binds))
    require(is_finite(domain))
    falls = -index in (power.args[1], *power.args[1].args)
    first, last = (body_at(total, end) for end in domain.args[:: -1 if falls else 1])
    claims = equal((1 - ratio) * total, first - ratio * last), node("<", _ZERO, last)
    return implies(node("<", _ZERO, ratio), conjunction(claims))


def log_of_ratios(total: Expr) -> Expr:
    require(total.op == "total" and total.args[0].op == "log" and total.args[0].args[0].op == "div")
    top, bottom = total.args[0].args[0].args
    signs = for_each(total, conjunction(node("<", _ZERO, part) for part in (top, bottom)))
    return implies(signs, equal(total, over(total, log(top) - log(bottom))))


def _ordered(extreme: Expr, nearer: Expr, further: Expr) -> Expr:
    require(extreme.op in ("sup", "inf", "argmax", "argmin"))
    return at_most(nearer, further) if extreme.op in ("sup", "argmax") else at_most(further, nearer)


def bound(extreme: Expr, member: Expr) -> Expr:
    best = extreme if extreme.op in ("sup", "inf") else body_at(extreme, extreme)
    return implies(node("in", member, extreme.args[1]), _ordered(extreme, body_at(extreme, member), best))


def best_bound(extreme: Expr, factor: Expr, limit: Expr) -> Expr:
    require(extreme.op in ("sup", "inf") and extreme.binds not in factor.free | limit.free)
    each = for_each(extreme, _ordered(extreme, factor * extreme.args[0], limit))
    return implies(each, at_most(_ZERO, factor), _ordered(extreme, factor * extreme, limit))


def witness(term: Expr) -> Expr:
    """A point at which a sup or an inf is attained, or an existential claim holds."""
    return over(term, term.args[0], _WITNESSES[term.op])


def attained(term: Expr) -> Expr:
    """At an argmin, an argmax, or the example that an existential claim has."""
    require(term.op in ("argmin", "argmax", "exists"))
    point, domain = witness(term), term.args[1]
    if term.op == "exists":
        return implies(term, conjunction([node("in", point, domain), body_at(term, point)]))
    value = over(term, term.args[0], "sup" if term.op == "argmax" else "inf")
    return conjunction([node("in", point, domain), equal(value, body_at(term, point))])

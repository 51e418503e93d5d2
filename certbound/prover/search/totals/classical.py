"""Moves that know a body for a classical one: its value, its Taylor remainder, or Chernoff's bound on its tail."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from certbound.formula import (
    ONE,
    ZERO,
    Expr,
    NotDifferentiable,
    Sum,
    derivative,
    exp,
    fresh_name,
    log,
    mul,
    num,
    oo,
    var,
)
from certbound.prover.search.derived import Compare, Generalize, Product
from certbound.prover.search.goal_features import Move, holds_on_samples
from certbound.prover.search.totals.site import Site, coefficients, in_turn, only_term, polynomial_part
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.expr import Relation
from certbound.trusted.formulas.functions import binomial, factorial
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.calculus_rules import End
from certbound.trusted.inequalities.classical import IDENTITIES, Classical, Taylor
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import ChangeVariable, Divide

_SHIFTS = (0, 1, -1, 2, -2)
_IN_SQUARES = ("cosh", "sinh", "cos", "sin", "atan")


@dataclass(frozen=True)
class _Match:
    """With its variable moved up by `shift`, the body is the rule's."""

    rule: Classical
    shift: int = 0


def _integral_parameters(identity: str, site: Site) -> tuple[Expr, ...]:
    """Those for which the identity's body would be proportional to ours."""
    name, t, simplify = site.name, site.variable, site.inside.simplify
    elasticity = simplify(t * derivative(site.body, name) / site.body)
    if identity == "gamma":  # it is a - c * p * t**p
        second = simplify(t * derivative(elasticity, name))
        p = simplify(t * derivative(second, name) / second)
        return elasticity - second / p, -second / (p**2 * t**p), p
    if identity == "gamma_in_logs":  # it is s - p / log(a / t)
        p = -t * derivative(elasticity, name) * log(site.upper / t) ** 2
        return site.upper, elasticity + p / log(site.upper / t), p
    line = simplify((1 - t) * elasticity)  # a * (1 - t) - b * t
    return line.subs({name: 0}), -line.subs({name: 1})


def _above_and_below(where: Region, ratio: Expr) -> tuple[Expr, Expr]:
    below = [f for f in where.factors(ratio)[1] if f.power < 0]
    bottom = mul(*((f.opposite if where.sign(f.base) < 0 else f.base) ** num(-f.power) for f in below))
    return ratio * bottom, bottom


def _series_parameters(identity: str, where: Region, ratio: Expr, k: Expr) -> tuple[Expr, ...] | None:
    """The same, from the ratio of each term to the one before."""
    if identity == "binomial":  # it is x * (n - k) / (y * (k + 1))
        if len(line := coefficients(where, ratio * (k + 1), k.label)) != 2:
            return None
        return (-line[0] / line[1], *_above_and_below(where, -line[1])[::-1])
    known = IDENTITIES[identity]
    ones = (ONE,) if known.remainder else ()
    power = where.simplify(ratio * known.body(k, *ones) / known.body(k + 1, *ones))
    if k.label in power.free or not ones:
        return () if power is ONE else None
    if identity in _IN_SQUARES:
        return (power ** (ONE / 2),) if where.sign(power) == POSITIVE else None
    return (power,)


def _in_factorials(body: Expr) -> Expr:
    nodes = [node for node in body.outer_subterms() if node.op == "binomial"]
    return body.replace({c: factorial(n) / (factorial(k) * factorial(n - k)) for c in nodes for n, k in [c.args]})


def _series_match(site: Site) -> _Match | None:
    """A base that may vanish is hidden behind a positive variable, so that terms can be divided by each other."""
    k, name = site.variable, site.name
    powers = [n for n in site.body.outer_subterms() if n.op == "pow" and name in n.args[1].free - n.args[0].free]
    bases = dict.fromkeys(n.args[0] for n in powers if abs(site.inside.sign(n.args[0])) != POSITIVE)
    masks = {base: var(f"base{place}_") for place, base in enumerate(bases)}
    hidden = {mask.label: base for base, mask in masks.items()}
    body = _in_factorials(site.body.replace({n: masks[n.args[0]] ** n.args[1] for n in powers if n.args[0] in masks}))
    where = site.inside.given(*(mask > 0 for mask in masks.values()), *([] if site.upper is oo else [k < site.upper]))
    cores = dict.fromkeys([body, body / polynomial_part(where, body, name)])
    ratios = dict.fromkeys(where.simplify(core.subs({name: k + 1}) / core) for core in cores)
    if all(name not in ratio.free for ratio in ratios) or any(_is_irrational(ratio, name) for ratio in ratios):
        return None
    for shift, ratio, identity in ((s, r, i) for s in _SHIFTS for r in ratios for i in IDENTITIES):
        known, moved = IDENTITIES[identity], {name: k - shift}
        with suppress(Unproved, NotDifferentiable):
            found = _series_parameters(identity, where, ratio.subs(moved), k) if known.total.op == "Sum" else None
            if found is None or (shift and not known.has_moments and not known.remainder):
                continue
            parameters = tuple(map(where.simplify, found))
            weights = coefficients(where, body / _in_factorials(known.body(k + shift, *parameters)), name)
            if len(weights) == 1 or (weights and known.has_moments):
                parts = (tuple(part.subs(hidden) for part in group) for group in (weights, parameters))
                return _Match(Classical(site.total, "==", identity, *parts), shift)
    return None


def _is_irrational(ratio: Expr, name: str) -> bool:
    return any(
        name in node.free and (node.op in ("exp", "log", "sqrt") or node.binds) for node in ratio.outer_subterms()
    )


def _integral_match(site: Site) -> _Match | None:
    for identity, known in IDENTITIES.items():
        if known.total.op == "Sum" or site.lower is -oo or (site.upper is oo and identity != "gamma"):
            continue
        with suppress(Unproved, NotDifferentiable):
            parameters = tuple(map(site.inside.simplify, _integral_parameters(identity, site)))
            if all(site.name not in parameter.free for parameter in parameters):
                weight = site.inside.simplify(site.body / known.body(site.variable, *parameters))
                if site.name not in weight.free:
                    return _Match(Classical(site.total, "==", identity, (weight,), parameters))
    return None


@lru_cache(maxsize=256)
def _match(site: Site) -> _Match | None:
    with suppress(Unproved, NotDifferentiable):
        return None if site.kinks else (_series_match if site.is_sum else _integral_match)(site)
    return None


def _starts_early(site: Site, rule: Classical) -> bool:
    return site.lower.op == "num" and (site.is_sum or site.lower is rule.known.total.args[1])


def values(site: Site) -> Iterator[Move]:
    if (match := _match(site)) is None:
        return
    if match.shift:
        lower, upper = (End(end if is_infinite(end) else end + match.shift) for end in (site.lower, site.upper))
        yield Move(ChangeVariable(site.total, "==", site.variable - match.shift, lower, upper))
    elif _starts_early(site, match.rule) and site.upper is match.rule.known.ends(*match.rule.parameters)[1]:
        yield Move(match.rule)


def parts(site: Site) -> Iterator[Move]:
    """For a total over a part of the classical range."""
    if (match := _match(site)) is None or match.shift or next(values(site), None):
        return
    rule, known = match.rule, match.rule.known
    if site.op == "<=":
        yield Move(replace(rule, op="<="))
        if known.has_moments and len(rule.weights) == 1 and rule.identity != "log":
            yield from _by_moments(site, rule)
            yield from _tilted(site, rule)
    if site.is_sum and _starts_early(site, rule) and known.total.args[2] is oo and site.op != "==":
        whole = site.between(site.lower, oo)
        yield in_turn(Divide(site.total, "==", oo, 1), replace(rule, total=whole), cost=int(site.op == "<="))


def remainders(site: Site) -> Iterator[Move]:
    if (match := _match(site)) is None or match.shift or next(values(site), None) or site.goal.op == "==":
        return
    rule = match.rule
    if rule.known.remainder and len(rule.weights) == 1 and (site.upper is oo or _starts_early(site, rule)):
        yield _by_taylor(site, rule)


def _by_taylor(site: Site, rule: Classical) -> Move:
    taken = site.goal.free | site.where.integers
    share, first = fresh_name("theta", taken) if "theta" in taken else "theta", rule.known.total.args[1]
    start = site.total if site.upper is not oo else site.between(first, site.lower - 1)
    taylor = Taylor(start, "==", rule.identity, rule.weights, rule.parameters, share)
    if start.binds and not site.where.goal(start.args[2] >= first).is_evident():
        return Move(Cases(start.args[2] >= first))
    if site.upper is not oo:
        return Move(taylor)
    whole = replace(rule, total=site.between(first, oo))
    return in_turn(Divide(site.total, "==", first, -1), whole, taylor)


def _by_moments(site: Site, rule: Classical) -> Iterator[Move]:
    """Markov's and Chebyshev's devices: multiply by a polynomial that is at least 1 on the range."""
    known, simplify, (weight,) = rule.known, site.where.simplify, rule.weights
    edge = site.upper if _starts_early(site, rule) else site.lower
    mean = simplify(known.moment(1, rule.parameters) / known.moment(0, rule.parameters))
    for factor in (site.variable / edge, ((site.variable - mean) / (edge - mean)) ** 2):
        yield Move(replace(rule, op="<=", weights=coefficients(site.where, weight * factor, site.name)))


def from_the_bound(site: Site) -> Iterator[Move]:
    """Compare term by term with the series of the goal's other side."""
    if site.is_sum and site.upper is oo and site.bound is not None:
        for node in (node for node in site.bound.outer_subterms() if node.op == "exp" and node.free):
            yield Move(Classical(site.total, site.op, "exp", (site.where.simplify(site.bound / node),), node.args))


def mass(site: Site, body: Expr) -> Expr | None:
    """The total of another body, if that is classical."""
    move = next(values(Site.of(site.goal, site.with_body(body))), None)
    return move.rule.value(site.goal)[1] if move and isinstance(move.rule, Classical) else None


def _first_doubt(where: Region, needs: list[Relation]) -> Move | None:
    return next((Move(Cases(need)) for need in needs if not where.goal(need).is_evident()), None)


def _tilted(site: Site, rule: Classical) -> Iterator[Move]:
    """Chernoff's device: multiply term k by r**(k - edge), which is at least 1 on the range."""
    *fixed, x = rule.parameters
    edge, side = (site.upper, -1) if _starts_early(site, rule) else (site.lower, 1)
    edge = edge.args[0] if edge.op == ("ceiling" if side > 0 else "floor") else edge
    if split := _first_doubt(site.where, [x > 0, *(part > 0 for part in fixed), edge > 0]):
        yield split
        return
    named = [exp(side * var(name)) for name in sorted(site.goal.expr.free - site.total.free)]
    tilts = [edge / x]
    if fixed:
        n, y = fixed
        tilts = [edge * y / (n * x), edge / (n * x), 1 / n] if side < 0 else [edge / (n * x)]
        tilts += [edge * y / (x * (n - edge))] if site.where.goal(edge < n).is_evident() else []
    for tilt in dict.fromkeys(map(site.where.simplify, [*named, *tilts])):
        if holds_on_samples(site.where, side * (tilt - 1) >= 0):
            yield _with_tilt(site, rule, tilt, edge, side)
    if fixed and (split := _first_doubt(site.where, [edge < fixed[0]])):
        yield split


def _with_tilt(site: Site, rule: Classical, tilt: Expr, edge: Expr, side: int) -> Move:
    """Each term is then compared with itself times a power of the tilt, of which only the side of 1 matters."""
    *fixed, x = rule.parameters
    rule = replace(rule, op="<=", weights=(rule.weights[0] / tilt**edge,), parameters=(*fixed, x * tilt))
    name = fresh_name("r", site.inside.free | site.inside.integers | site.goal.free)
    forget = Move(Generalize(((tilt, name),), (tilt >= 1,) if side > 0 else (tilt > 0, tilt <= 1)))
    compare = Move(Product(site.body, tilt ** (site.variable - edge) - 1), then=(forget,))
    return Move(rule, known=((rule.start(site.goal)[0][-1], compare),))


def _in_a_series(goal: Goal, small: Expr, j: Expr) -> Iterator[Move]:
    """A term with a factorial may belong to a classical series."""
    counts = {name for node in small.outer_subterms() if node.op == "factorial" for name in node.free}
    for name in sorted((counts & goal.region.integers) - goal.expr.replace({small: ZERO}).free):
        total = Sum(small.subs({name: j}), j.label, 0, oo)
        if next(values(Site.of(goal, total)), None):
            yield Move(Compare(total - small, goal.op == ">"), then=(only_term(goal.region, total, var(name)),))


def single_terms(goal: Goal) -> Iterator[Move]:
    """A multiple of binomial(n, k) is one term of the expansion of (1 + z)**n, for any z > 0."""
    where, gap = goal.region, goal.expr
    if goal.op == "==" or gap.op != "add" or gap.args[-1].op != "neg":
        return
    small, j = gap.args[-1].args[0], var(fresh_name("j", goal.free | where.integers))
    yield from _in_a_series(goal, small, j)
    for node in (node for node in small.outer_subterms() if node.op == "binomial" and node.args[1].free):
        (n, k), weight = node.args, small.replace({node: ONE})
        if not (is_integer(n, where.integers) and is_integer(k, where.integers)) or n.free == k.free:
            continue
        share = weight / (gap + small)
        own = [share.subs({k.label: k + 1}) / share] if k.op == "var" else []
        inner = _first_doubt(where, [k > 0, k < n])
        plain = [z for z in map(where.simplify, [*own, ONE]) if z.free.isdisjoint(k.free) and z is not ZERO]
        for z in dict.fromkeys([*plain, *([] if inner else [k / (n - k)])]):
            if holds_on_samples(where, gap + small >= weight * (1 + z) ** n / z**k):
                total = where.simplify(Sum(weight * binomial(n, j) * z ** (j - k), j.label, 0, n))
                yield Move(Compare(total - small, goal.op == ">"), then=(only_term(where, total, k),))
        yield from [replace(inner, cost=1)] if inner else []

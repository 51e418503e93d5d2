"""Moves that telescope. SymPy or the claim itself suggests a primitive, and the rule differentiates it back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from certbound import workers
from certbound.formula import (
    ONE,
    Expr,
    NotDifferentiable,
    add,
    derivative,
    domain_conditions,
    exp,
    fresh_name,
    oo,
    sqrt,
    var,
)
from certbound.prover.search.budget import spend
from certbound.prover.search.goal_features import Move, functions_in
from certbound.prover.search.outlines import Derived, Outline, outline_of
from certbound.prover.search.rewriting import settle_sign
from certbound.prover.search.sampling import samples, value_at
from certbound.prover.search.solving import roots
from certbound.prover.search.totals.site import Site, coefficients, polynomial_part
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.expr import pi
from certbound.trusted.formulas.functions import erfc
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved, require
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import Divide, Estimate, Telescope

_SYMPY_CPU_SECONDS = 1.0
_MANY_TERMS = 8


@dataclass(frozen=True)
class _TelescopeTail(Derived, Estimate):
    """Add the first `kept` terms of a sum as they are, and telescope the others."""

    primitive: Expr
    kept: int

    def _steps(self, where: Region) -> tuple[Divide, Telescope]:
        body, lower, upper = self.total.args
        require(not is_infinite(lower), "there are no first terms")
        tail = where.simplify(self.total.with_args(body, lower + self.kept, upper))
        require(tail.binds, "the other terms are few")
        return Divide(self.total, "==", lower + self.kept - 1), Telescope(tail, self.op, self.primitive)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        cut, telescope = self._steps(goal.region)
        needs, tail = telescope.value(goal)
        _, lower, upper = telescope.total.args
        enough = [] if upper is oo else [goal.region.goal(upper >= lower - 1)]
        return [*enough, *needs], self.total.with_args(*self.total.args[:2], cut.at) + tail

    def outline(self, goal: Goal) -> Outline:
        cut, telescope = self._steps(goal.region)
        outline = outline_of(cut, goal)
        return outline.continued(outline_of(telescope, outline.open_goals[-1]))


def _keeping(kept: int, rule: Telescope) -> Estimate:
    return _TelescopeTail(rule.total, rule.op, rule.primitive, kept) if kept else rule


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


def _by_completing_the_square(where: Region, body: Expr, name: str) -> Expr | None:
    """The primitive of a polynomial times the exponential of a concave quadratic."""
    t, polynomial = var(name), polynomial_part(where, body, name)
    bell = where.simplify(body / polynomial)
    slope = coefficients(where, derivative(bell, name) / bell, name)
    if len(slope) != 2 or where.sign(slope[1]) != -POSITIVE:
        return None
    centre, width = where.simplify(-slope[0] / slope[1]), where.simplify(sqrt(-2 / slope[1]))
    u, weights = (t - centre) / width, coefficients(where, polynomial.subs({name: centre + width * t}), name)
    moments = [-sqrt(pi) * erfc(u) / 2, -exp(-(u**2)) / 2]  # the primitives of u**j * exp(-u**2)
    for j in range(2, len(weights)):
        moments.append(u ** (j - 1) * moments[1] + (j - 1) * moments[j - 2] / 2)
    return width * bell.subs({name: centre}) * add(*(w * moment for w, moment in zip(weights, moments, strict=False)))


def _by_naming_a_root(site: Site, body: Expr) -> Expr | None:
    """The same in u = sqrt(log(a/t)), as in Dudley's integral."""
    inside, u = site.inside, var(fresh_name("u", site.inside.free | site.inside.integers | body.free))
    simple = inside.simplify(body)
    for root in (node for node in simple.outer_subterms() if node.op == "sqrt" and site.name in node.free):
        for old in roots(inside, root.args[0] - u**2, site.name)[:1] if functions_in(root) else ():
            where = site.where.given(u > 0)
            changed = where.simplify(simple.subs({site.name: old}) * derivative(old, u.label))
            if (primitive := _by_completing_the_square(where, changed, u.label)) is not None:
                return where.simplify(primitive).subs({u.label: root})
    return None


def _is_nested(site: Site, body: Expr) -> bool:
    """Whether a function stands under a root, under the line or in another. SymPy seldom finishes with those."""
    functions = {node for node in functions_in(body) if site.name in node.free and node.op != "pow"}
    inner = [node.args[-1] if node.op == "div" else node.args[0] for node in body.outer_subterms() if _hides(node)]
    return len(functions) > 2 or any(functions.intersection(part.outer_subterms()) for part in inner)


def _hides(node: Expr) -> bool:
    if node.op == "pow":
        return not (node.args[1].op == "num" and node.args[1].label.denominator == 1 and node.args[1].label > 0)
    return bool(node.args) and node.op not in ("add", "mul", "neg")


def _antiderivative(site: Site, body: Expr, patient: bool) -> Expr | None:
    """Without patience, SymPy gets only what it is quick on."""
    with suppress(Unproved, NotDifferentiable):
        if primitive := _by_completing_the_square(site.inside, body, site.name) or _by_naming_a_root(site, body):
            return None if patient else primitive
    if _is_nested(site, body) and not patient:
        return None
    primitive = _suggest(site.inside, body, site.name, "manualintegrate")
    return primitive or (_suggest(site.inside, body, site.name, "integrate") if patient else None)


def _antidifference(site: Site) -> Expr | None:
    inside, body, name = site.inside, site.body, site.name
    growth = inside.simplify(body.subs({name: var(name) + 1}) / body)
    if name not in growth.free:  # geometric, which Gosper's algorithm misses with parameters
        return body * var(name) if growth is ONE else body / (growth - 1)
    if any(name in node.free and node.op in ("log", "sqrt", "exp") for node in growth.outer_subterms()):
        return _as_written(site)
    ratio = _suggest(inside, body, name, "gosper_term")
    return _as_written(site) if ratio is None else inside.simplify(ratio * body)


def _as_written(site: Site) -> Expr | None:
    """For a body that is written as a difference of neighbours."""
    terms = site.body.args if site.body.op == "add" else ()
    for guess in (*(-term for term in terms), *(term.subs({site.name: site.variable - 1}) for term in terms)):
        if site.inside.shows((guess.subs({site.name: site.variable + 1}) - guess).eq(site.body)):
            return guess
    return None


def _telescope(site: Site, op: str, primitive: Expr) -> Telescope:
    points = samples(site.where, site.goal.expr)
    lower, upper = (
        not (site.is_sum or is_infinite(end))
        and any(value_at(primitive.subs({site.name: end}), point) is None for point in points)
        for end in (site.lower, site.upper)
    )
    return Telescope(site.total, op, primitive, (lower, upper))


def from_the_claim(site: Site) -> Iterator[Move]:
    """If one limit is a variable, the other side of the claim is itself a candidate for the primitive."""
    for side, limit in ((-1, site.lower), (1, site.upper)) if site.bound is not None else ():
        past = int(site.is_sum and side > 0)
        for moving in sorted(limit.free - site.body.free):
            for value in roots(site.where, limit + past - site.variable, moving)[:1]:
                assert site.bound is not None
                rule = _telescope(site, site.op, side * site.bound.subs({moving: value}))
                yield from (Move(_keeping(kept, rule)) for kept in range(1 + past))


def _special_parameters(site: Site, primitive: Expr) -> Iterator[Move]:
    """Split off the parameters at which a primitive divides by zero."""
    for need in (need.relation for need in domain_conditions(primitive)):
        if need.op == "!=" and site.name not in need.free and (split := settle_sign(site.where, need.gap)):
            yield Move(split)
            return


def _for_sum(site: Site, patient: bool) -> Iterator[Move]:
    if not patient and (primitive := _antidifference(site)) is not None:
        yield from (Move(_keeping(kept, Telescope(site.total, "==", primitive))) for kept in (0, 1))
        yield from _special_parameters(site, primitive)
    smooth = not any(node.op in ("factorial", "binomial") or node.binds for node in site.body.subterms())
    if site.op != "==" and smooth and (primitive := _antiderivative(site, site.body, patient)) is not None:
        if any(node.op in ("erf", "erfc") for node in primitive.subterms()):
            return  # the integral test is far easier
        for kept in (0, 1, 2, _MANY_TERMS):
            for shift in (Fraction(1, 2), 1, 0):
                shifted = primitive.subs({site.name: site.variable - shift})
                yield Move(_keeping(kept, Telescope(site.total, site.op, shifted)), cost=int(kept == _MANY_TERMS))
        if site.upper is not oo and site.lower is not -oo:
            yield Move(Cases(site.upper >= site.lower + _MANY_TERMS), cost=1)


def _for_integral(site: Site, patient: bool) -> Iterator[Move]:
    if site.smooth_body is not None and (primitive := _antiderivative(site, site.smooth_body, patient)) is not None:
        yield Move(_telescope(site, "==", primitive))
        yield from _special_parameters(site, primitive)
    if site.upper is not oo and site.lower is not -oo and site.where.sign(site.upper - site.lower) != POSITIVE:
        yield Move(Cases(site.lower < site.upper))


def suggested(site: Site, patient: bool = False) -> Iterator[Move]:
    return (_for_sum if site.is_sum else _for_integral)(site, patient)


def by_decay(site: Site) -> Iterator[Move]:
    """A tail that falls ever faster is at most a geometric one. For the normal density that is Mills' ratio."""
    if site.op != "<=" or site.upper is not oo or site.lower is -oo or (body := site.smooth_body) is None:
        return
    name, simplify = site.name, site.inside.simplify
    if not (site.lower.free or site.is_sum):
        return
    rate = simplify(body.subs({name: site.variable + 1}) / body - 1 if site.is_sum else derivative(body, name) / body)
    if name in rate.free:
        yield Move(Telescope(site.total, "<=", body / site.where.simplify(rate.subs({name: site.lower}))))


def at_the_ends(site: Site) -> Iterator[Move]:
    """A monotone body lies between its values at the ends."""
    for end in (end for end in (site.lower, site.upper) if not is_infinite(end)):
        yield Move(Telescope(site.total, site.op, site.body.subs({site.name: end}) * site.variable))

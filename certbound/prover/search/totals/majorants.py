"""Moves that trade a body for a plainer one on the side that the goal needs."""

from collections.abc import Iterator
from contextlib import suppress

from certbound.formula import (
    FUNCTIONS,
    ONE,
    ZERO,
    Expr,
    NotDifferentiable,
    Relation,
    add,
    derivative,
    exp,
    log,
    mul,
    num,
    sqrt,
)
from certbound.formula.display import factors, quotient
from certbound.prover.search.derived import Compare
from certbound.prover.search.goal_features import Move, holds_on_samples, interval
from certbound.prover.search.sampling import samples, value_at
from certbound.prover.search.totals.classical import mass
from certbound.prover.search.totals.site import Site
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import Dominated, Termwise


def _moving(site: Site) -> list[Expr]:
    return [node for node in site.body.outer_subterms() if site.name in node.free][::-1]


def _ends(site: Site) -> list[Expr]:
    return [end for end in (site.upper, site.lower) if not is_infinite(end)]


def _frozen(site: Site) -> Iterator[Expr]:
    """A monotone factor lies between its values at the ends, and so does a logarithm's argument or a term of it."""
    parts = [factor for factor, _ in factors(site.body) if site.name in factor.free]
    logs = [node for node in _moving(site) if node.op == "log"]
    for part in dict.fromkeys([*(logs if len(parts) > 1 or site.is_sum else []), *(parts if len(parts) > 1 else [])]):
        yield from (site.body.replace({part: part.subs({site.name: end})}) for end in _ends(site))
    for node in (node for node in logs if node.args[0].op == "add" and not is_infinite(site.upper)):
        scaled = site.inside.simplify(node.args[0] * site.variable)  # log(1 + a/t) <= log((upper + a)/t)
        yield site.body.replace({node: log(scaled.subs({site.name: site.upper}) / site.variable)})


def _by_facts(site: Site) -> Iterator[Expr]:
    """A function gives way to its bound or its tangent, and a sum within the body to some of its terms."""
    for node in _moving(site):
        options: list[Expr] = []
        if node.op in ("Min", "Max"):
            options = list(node.args)
        elif node.op in ("sin", "cos", "erf", "tanh", "Phi"):
            options = [ONE, num(-1), node.args[0]]
        elif node.op == "log":
            options = [node.args[0] - 1, 2 * sqrt(node.args[0] - 1)]
        elif node.op in ("floor", "ceiling"):
            options = [node.args[0] + step for step in (0, 1, -1)]
        elif node.op == "exp":
            options = [1 + node.args[0], 1 / (1 - node.args[0])]
        elif node.op == "pow" and node.args[1].free and site.name not in node.args[1].free:
            options = [exp(node.args[1] * (node.args[0] - 1))]
        elif node.op == "add" and node is not site.body:
            options = [add(*node.args[:place], *node.args[place + 1 :]) for place in range(len(node.args))]
        yield from (site.body.replace({node: option}) for option in options)


def _roots_apart(site: Site) -> Iterator[Expr]:
    """The root of a sum is at most the sum of the roots of its fixed part and of the rest."""
    for node in (node for node in _moving(site) if node.op == "sqrt"):
        ring = site.inside.ring(node.args[0])
        top, bottom = ring.quotient(node.args[0])
        groups = [
            ring.factored(m * rest, bottom) for m, rest in ring.collected(top, lambda g: site.name in g.atom.free)
        ]
        if len(groups) == 2:
            yield site.body.replace({node: add(*map(sqrt, groups))})


def _by_jensen(site: Site) -> Iterator[Expr]:
    """A root lies below its tangent at the mean that the goal allows."""
    weight, rest = site.apart(site.body)
    parts = site.inside.factors(rest.args[0])[1]
    if site.bound is not None and len(_ends(site)) == 2 and all(part.power.denominator == 2 for part in parts):
        mean = site.where.simplify(site.bound / (weight * (site.upper - site.lower + int(site.is_sum))))
        if any(node.op in FUNCTIONS and node.op != "sqrt" for node in rest.args[0].outer_subterms()):
            yield weight * site.inside.simplify(rest.args[0] ** 2) / (2 * mean) + weight * mean / 2


def _by_cauchy_schwarz(site: Site) -> Iterator[Expr]:
    """The same for a size or a root that is averaged over a classical law."""
    for node in (part for part, above in factors(site.body) if above and part.op in ("Abs", "sqrt")):
        law = site.body.replace({node: ONE})
        if site.bound is not None and site.name in node.free and (whole := mass(site, law)) is not None:
            mean = site.where.simplify(site.bound / whole)
            yield law * ((node.args[0] ** 2 if node.op == "Abs" else node.args[0]) / mean + mean) / 2


def _at_an_edge(site: Site) -> Iterator[Expr]:
    """Beside the goal's bound, the body may be largest where a parameter is at the end of its range."""
    for name in sorted(site.body.free - {site.name} - site.lower.free - site.upper.free):
        span = interval(site.goal, name)
        for edge in (edge for edge in (span.lower, span.upper) if not is_infinite(edge)):
            scale = ONE if site.bound is None else site.bound / site.bound.subs({name: edge})
            yield scale * site.body.subs({name: edge})


def _fits(site: Site, other: Expr) -> bool:
    defined = all(value_at(other, point) is not None for point in samples(site.inside, other)[::3])
    return defined and holds_on_samples(site.inside, Relation(site.body, site.op, other))


def term_by_term(site: Site, op: str, other: Expr) -> Termwise:
    """With one total for each term of the other body."""
    terms = other.args if other.op == "add" else [other]
    parts = [site.apart(term) for term in terms if site.inside.simplify(term) is not ZERO]
    return Termwise(site.total, op, tuple(parts))


def linearity(site: Site) -> Iterator[Move]:
    """A body with a sum among its factors is taken apart."""
    parts = list(factors(site.body))
    sums = [part for part in parts if part[1] and part[0].op == "add" and site.name in part[0].free]
    if len(sums) == 1:
        rest = quotient(part for part in parts if part is not sums[0])
        yield Move(term_by_term(site, "==", add(*(mul(term, rest) for term in sums[0][0].args))))
    elif (
        any(part.op in ("cosh", "sinh") for part, _ in parts)
        and (simple := site.inside.simplify(site.body)).op == "add"
    ):
        yield Move(term_by_term(site, "==", simple))


def _by_the_larger_term(site: Site) -> Iterator[Move]:
    """In an exponent's denominator, a + b is at most 2*a or at most 2*b. So Bernstein's tail is two plain ones."""
    for node in (node for node in _moving(site) if node.op == "add" and len(node.args) == 2 and site.body.op != "add"):
        bodies = [site.body.replace({node: 2 * term}) for term in node.args]
        if site.op == "<=" and not any(_fits(site, one) for one in bodies) and _fits(site, add(*bodies)):
            rule = term_by_term(site, "<=", add(*bodies))
            compared = rule.value(site.goal)[0][-1]
            cases = tuple(Move(Compare(one - site.body)) for one in bodies)
            yield Move(rule, known=((compared, Move(Cases(node.args[0] >= node.args[1]), then=cases)),))


def comparisons(site: Site) -> Iterator[Move]:
    seen = {site.inside.simplify(site.body)}
    for propose in (_frozen, _by_jensen, _by_cauchy_schwarz, _roots_apart, _at_an_edge, _by_facts):
        for other in propose(site):
            with suppress(Unproved):
                if (simple := site.inside.simplify(other)) not in seen and _fits(site, other):
                    seen.add(simple)
                    yield Move(term_by_term(site, site.op, other))
    yield from _by_the_larger_term(site)


def _steeper_power(site: Site, node: Expr) -> Iterator[Expr]:
    """exp(-y) <= (1 + y/a)**(-a), with an `a` that makes t**s * exp(-t**p) fall like t**-2."""
    t, simplify = site.variable, site.inside.simplify
    with suppress(Unproved, NotDifferentiable):
        p, s = (simplify(t * derivative(part, site.name) / part) for part in (node.args[0], site.body / node))
        if p.free and site.name not in p.free | s.free:
            yield (1 - node.args[0] * p / (s + 2)) ** (-(s + 2) / p)


def dominating(goal: Goal) -> Iterator[Move]:
    """For a body with no expansion, such as exp(-2**k) in chaining."""
    site = Site.of(goal, goal.expr)
    for node in (node for node in _moving(site) if node.op in ("exp", "sin", "cos")):
        options = [*_steeper_power(site, node), 1 / (1 - node.args[0])] if node.op == "exp" else [ONE]
        yield from (Move(Dominated(site.body.replace({node: option}))) for option in options)

"""Where n**r >= h(n) begins to hold, for an h that is linear in logarithms of n.

A logarithm lies below its tangent, so h(n) <= h(m) + n**r/5 at a suitable m. Then n**r >= 5*h(m)/4 is enough.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from certbound.formula import ONE, ZERO, Expr, Relation, add, derivative, exp, fresh_name, log, mul, num, var, variables
from certbound.formula.display import factors, oriented
from certbound.prover.rates.lemmas import Lemmas
from certbound.prover.search.asking_sympy import simplest, solutions
from certbound.trusted.constants.replay import Link
from certbound.trusted.constants.sign_at_infinity import Far
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved, require

LOGARITHMS = ("log", "log2", "log10")
_POWERS = [Fraction(1), *(Fraction(1, root) for root in (2, 3, 4)), Fraction(2, 3), Fraction(2), Fraction(3, 2)]
_SLOPE = num(Fraction(2, 5))  # log(x) <= x/e <= 2*x/5


@dataclass(frozen=True)
class Reduction:
    """Once the unknown is past each of the starts, the links lead to the claim."""

    starts: list[Expr]
    links: list[Link]

    def then(self, links: list[Link]) -> "Reduction":
        return Reduction(self.starts, self.links + links)


class Masked:
    """A formula with a variable in place of each logarithm, Min and Max, which normal forms would take apart."""

    def __init__(self, where: Region, expr: Expr, name: str) -> None:
        logs = [node for node in expr.outer_subterms() if node.op in LOGARITHMS and (node.free or node.op == "log")]
        logs += [node for node in expr.outer_subterms() if node.op in ("Min", "Max") and name not in node.free]
        taken = set(where.free | where.integers | expr.free)
        masks = {node: var(fresh_name(f"log{place}_", taken)) for place, node in enumerate(logs)}
        self.expr = expr.replace(masks)
        self.logs = {mask.label: node for node, mask in masks.items() if mask.label in self.expr.free}
        self.moving = [mask for mask, node in self.logs.items() if name in node.free]
        self.where = where.given(*(var(m) < 0 if where.sign(node) < 0 else var(m) > 0 for m, node in self.logs.items()))

    def restored(self, expr: Expr) -> Expr:
        return expr.subs(self.logs)


def reduce_linear(lemmas: Lemmas, target: Relation, name: str) -> Reduction:
    masked, n = Masked(lemmas.where, target.gap, name), var(name)
    power, bound, weights = next(_linear_forms(masked, name), (None, ZERO, {}))
    if power is None:
        raise Unproved(f"{target} is not linear in {name} and its logarithms")
    size = n if power == 1 else n ** num(power)
    room = Relation(size, ">" if target.strict else ">=", masked.restored(bound))
    tangents, links = list[tuple[Expr, Relation]](), list[Link]()
    if weights:
        bound, tangents, links = _below_tangents(lemmas, name, power, room.right, weights)
    enough = _neat(lemmas.where, masked.restored(bound), name)
    start = enough = enough + 1 if target.strict else enough
    if power != 1:
        start, (x, y, z) = _neat(lemmas.where, enough ** num(1 / power), name), variables("x y z")
        conditions, values = [x > 0, z.eq(y ** num(1 / power))], {"x": n, "y": enough, "z": start}
        links += lemmas.instance(x ** num(power) >= y, [x >= z], conditions, values)
    share = num(Fraction(4, 5)) if weights else ONE
    margin = [(share, ONE > 0)] if target.strict else []
    links += lemmas.plain(*(fact for _, fact in margin))
    links += lemmas.weighted_sum(room, [(share, size >= enough), *tangents, *margin])
    links += lemmas.weighted_sum(target, [(lemmas.where.simplify(target.gap / room.gap), room)])
    return Reduction([start], links)


def _neat(where: Region, expr: Expr, name: str) -> Expr:
    """Simplified around its logarithms and within them, so that log(1/delta) stays as it is."""
    masked = Masked(where, expr, name)
    logs = {mask: term.with_args(*(_neat(where, arg, name) for arg in term.args)) for mask, term in masked.logs.items()}
    return oriented(simplest(masked.where, masked.expr).subs(logs), lambda _: False)


def _linear_forms(masked: Masked, name: str) -> Iterator[tuple[Fraction, Expr, dict[Expr, Expr]]]:
    """(r, h, the weight in h of each logarithm that moves), such that the formula vanishes where n**r = h."""
    where, moving = masked.where.without(name).given(var(name) > 0), {name, *masked.moving}
    for power in _POWERS:
        with suppress(Unproved):
            parts = where.factors(masked.expr.subs({name: var(name) ** num(1 / power)}))[1]
            above = [part for part in parts if part.power > 0 and part.base.op == "add" and part.base.free & moving]
            require(len(above) == 1 and name in above[0].base.free, "no single factor changes sign")
            require(where.simplify(derivative(above[0].base, name)).free.isdisjoint(moving), "it is not linear")
            for bound in solutions(where, above[0].base, name):
                weights = {
                    mask: where.simplify(derivative(bound, mask)) for mask in masked.moving if mask in bound.free
                }
                if all(weight.free.isdisjoint(moving) for weight in weights.values()):
                    yield power, bound, {masked.logs[mask]: masked.restored(w) for mask, w in weights.items()}


def _below_tangents(
    lemmas: Lemmas, name: str, power: Fraction, bound: Expr, weights: dict[Expr, Expr]
) -> tuple[Expr, list[tuple[Expr, Relation]], list[Link]]:
    """5*h(m)/4, each logarithm's tangent at m with its weight, and the links that show the tangents."""
    where, n = lemmas.where, var(name)
    far, inner = Far(where.without(name), name), {term: _inner_logarithm(term, name) for term in weights}
    rising = {term: nested[0] * nested[1] if nested else term for term, nested in inner.items()}
    degrees = {term: far.limit(n * derivative(part, name) / num(power)) for term, part in rising.items()}
    least = 3 if any(inner.values()) else 0  # log(log(n)) rises more slowly than log(n), once n is past e
    touch = _neat(where, 2 * add(*(weights[term] * degrees[term] for term in weights)) + least, name)
    y = var(fresh_name("m", where.free | where.integers | bound.free))
    at, size = (y, n) if power == 1 else (y ** num(1 / power), n ** num(power))
    tangents, links, values = [], [], {y.label: touch}
    for term, degree in degrees.items():
        rise, part = mul(_SLOPE, degree, size) / y, rising[term]
        lemma, tangent = part <= part.subs({name: at}) + rise, (term <= term.subs({name: at}) + rise).subs(values)
        given = where.relevant(part.free, where.assumptions)
        links += lemmas.instance(lemma, given, [y >= least if least else y > 0], values)
        if nested := inner[term]:
            base, there = nested[1], nested[1].subs({name: at}).subs(values)
            links += _through_a_logarithm(lemmas, tangent, lemma.subs(values), nested[0], base, there)
        tangents.append((weights[term], tangent))
    return 5 * bound.subs({name: at.subs(values)}) / 4, tangents, links


def _inner_logarithm(outer: Expr, name: str) -> tuple[Expr, Expr] | None:
    """(p, g) if the logarithm is p*log(g) plus a constant, where g itself grows like a logarithm."""
    moving = [factor for factor, _ in factors(outer.args[0]) if name in factor.free]
    if len(moving) != 1 or not any(node.op in LOGARITHMS and name in node.free for node in moving[0].subterms()):
        return None
    base, power = moving[0].args if moving[0].op == "pow" else (moving[0], ONE)
    return power * outer.with_args(exp(1)), base


def _through_a_logarithm(
    lemmas: Lemmas, target: Relation, lemma: Relation, power: Expr, base: Expr, there: Expr
) -> list[Link]:
    """Past 1, the logarithm of a quantity rises by no more than the quantity does, nor at all if that falls."""
    x, y, t = variables("x y t")
    rise = lemmas.where.simplify(lemma.gap / power + base - there)
    values, fact, claim = {"x": base, "y": there, "t": rise}, x <= y + t, log(x) <= log(y) + t
    links = lemmas.weighted_sum(fact.subs(values), [(1 / power, lemma)])
    links += lemmas.instance(claim, [fact], [x > 0, y >= 1, t >= 0], values)
    return links + lemmas.weighted_sum(target, [(power, claim.subs(values))])

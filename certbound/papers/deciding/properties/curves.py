"""What convexity, smoothness and Lipschitz continuity say of the points in a step."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from certbound.formula import Expr, num
from certbound.papers.deciding.findings import Task
from certbound.papers.deciding.properties.consequence import Consequence, length, size_of
from certbound.papers.deciding.shapes import factors, with_factor
from certbound.papers.printing import pretty
from certbound.papers.reading.properties import Property, Quality
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import (
    at_most,
    domain_size,
    equal,
    implies,
    is_discrete,
    is_name,
    node,
    operators,
    over,
    spelling,
    symbol_of,
)

_MOST_POINTS = 3


def of_curves(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    bounds = (x.claim for x in task.facts if x.claim.op == "<=" and _is_a_steepness(x.claim.args[0]))
    named = {*task.properties, *(Property(Quality.LIPSCHITZ, bound.args[1]) for bound in bounds)}
    ordered = sorted(named, key=lambda each: ([*Quality].index(each.quality), spelling(each.constant)))
    for curve, each in product(_curves(parts, task.sorts), ordered):
        yield from _of_a_curve(curve, each, task) if _shows(parts[-1], each) else ()


def _is_a_steepness(term: Expr) -> bool:
    return term.op == "norm" and symbol_of(term.args[0]).op == "gradient"


def _shows(claim: Expr, named: Property) -> bool:
    """Otherwise a proof might take strong convexity where convexity will do."""
    if named.quality == Quality.STRONGLY_CONVEX and not named.constant.free:
        return "norm" in operators(claim)
    return named.constant.free <= claim.free


class _Curve(NamedTuple):
    """A function of its first argument, with the points at which a step takes its values and its gradients."""

    head: Expr
    rest: tuple[Expr, ...]
    points: list[Expr]
    slopes: dict[Expr, Expr]

    def at(self, point: Expr) -> Expr:
        return node("at", self.head, point, *self.rest, label="()")

    def has(self, quality: str) -> str:
        indices = ", ".join(map(pretty, sorted(self.head.free - symbol_of(self.head).free)))
        place = " in its first argument" * bool(self.rest)
        return f"{pretty(self.head)} is {quality}{place}" + f" for each {indices}" * bool(indices)


def _curves(parts: Sequence[Expr], sorts: Sorts) -> list[_Curve]:
    found: dict[tuple[Expr, ...], _Curve] = {}
    for applied in (part for part in parts if part.op == "at" and part.label == "()" and len(part.args) > 1):
        function, point, *rest = applied.args
        # ∇_w f(w_t) is the whole gradient, but ∇_i f(w) is one coordinate.
        is_slope = function.op == "gradient" and function.label in ("", f"_{{{symbol_of(point).label}}}")
        if is_name(head := function.args[0] if is_slope else function) and sorts.shape(point) != Shape.MATRIX:
            curve = found.setdefault((head, *rest), _Curve(head, tuple(rest), [], {}))
            if point not in curve.points and len(curve.points) < _MOST_POINTS:
                curve.points.append(point)
            if is_slope and point in curve.points:
                curve.slopes[point] = applied
    return [*found.values()]


def _of_a_curve(curve: _Curve, named: Property, task: Task) -> Iterator[Consequence]:
    quality, constant = named
    said = (curve.has(f"{pretty(constant)}-{quality}" if constant is not num(0) else quality),)
    if quality in (Quality.CONVEX, Quality.CONCAVE):
        yield from _by_jensen(curve, said, is_convex=quality == Quality.CONVEX)
    for (x, slope), y in product(curve.slopes.items(), curve.points):
        tangent, bend = curve.at(x) + node("inner", slope, y - x), constant / 2 * length(y - x) ** 2
        if x is not y and quality in (Quality.CONVEX, Quality.STRONGLY_CONVEX):
            yield Consequence(at_most(tangent + bend, curve.at(y)), said)
        if x is not y and quality in (Quality.CONCAVE, Quality.SMOOTH):
            yield Consequence(at_most(curve.at(y), tangent + bend), said)
    for (x, first), (y, second) in combinations(curve.slopes.items(), 2) if quality == Quality.SMOOTH else ():
        yield Consequence(at_most(length(first - second), constant * length(x - y)), said)
        if Property(Quality.CONVEX) in task.properties:
            claim = at_most(length(first - second) ** 2, constant * node("inner", first - second, x - y))
            yield Consequence(claim, (curve.has("convex everywhere"), *said))
    if quality == Quality.LIPSCHITZ:
        yield from (Consequence(at_most(length(slope), constant), said) for slope in curve.slopes.values())
        for x, y in combinations(curve.points, 2):
            rise, run = size_of(curve.at(x) - curve.at(y), task.sorts), size_of(x - y, task.sorts)
            yield Consequence(at_most(rise, constant * run), said)


def _by_jensen(curve: _Curve, said: tuple[str, ...], is_convex: bool) -> Iterator[Consequence]:
    for point in curve.points:
        for premises, mean in _means(curve, point):
            claim = at_most(*(curve.at(point), mean)[:: 1 if is_convex else -1])
            is_fixed = [f"{pretty(curve.head)} is not random"] * (point.op == "E")
            yield Consequence(implies(*premises, claim), (*said, *is_fixed))


def _means(curve: _Curve, point: Expr) -> Iterator[tuple[list[Expr], Expr]]:
    """If the point is a mean of others: what that takes, and the same mean of the curve's values."""
    if point.op == "E" and not curve.rest:
        yield [], point.with_args(curve.at(point.args[0]), point.args[1])
    for total in (x for x in factors(point) if x.op == "total" and is_discrete(x.args[1])):
        weight = with_factor(point, total, num(1))
        if total.binds not in curve.at(weight).free and _is_a_weight(weight):
            yield [equal(weight * domain_size(total.args[1]), num(1))], weight * over(total, curve.at(total.args[0]))
    if point.op == "add" and len(point.args) == 2 and all(x.op == "mul" and len(x.args) == 2 for x in point.args):
        (a, x), (b, y) = (part.args for part in point.args)
        if _is_a_weight(a) and _is_a_weight(b):
            yield [at_most(num(0), a), at_most(num(0), b), equal(a + b, num(1))], a * curve.at(x) + b * curve.at(y)


def _is_a_weight(term: Expr) -> bool:
    return not any(part.binds or part.op == "transpose" for part in term.subterms())

"""What convexity, smoothness and Lipschitz continuity say of the points in a step."""

from collections.abc import Iterator, Sequence, Set
from itertools import combinations, product
from typing import NamedTuple

from certbound.formula import Expr, num, var
from certbound.papers.deciding.findings import Task
from certbound.papers.deciding.properties.consequence import Consequence, for_all, is_guessed, length, size_of
from certbound.papers.deciding.shapes import factors, number_and_rest, summands, with_factor
from certbound.papers.printing import pretty
from certbound.papers.reading.properties import Property, Quality, letter_of, said_of
from certbound.papers.reading.sorts import ARRAYS, Shape, Sorts
from certbound.papers.terms import (
    COUNTS,
    INDEX_LETTERS,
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
from certbound.trusted.formulas.expr import mul

_MOST_POINTS = 3


def of_curves(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    properties = {*task.properties, *_from_bounds(task)}
    properties |= {*_of_averages(properties, task)}
    for curve in _curves(parts, task.sorts):
        said = {*said_of(curve.head, properties)}
        is_convex = any(each.quality == Quality.CONVEX for each in said)
        for each in sorted(said, key=lambda x: ([*Quality].index(x.quality), spelling(_constant(x)))):
            found = _of_a_curve(curve, each, is_convex, parts, task.sorts) if _shows(parts[-1], each) else ()
            yield from (x._replace(is_a_guess=is_guessed(each, curve.head, task)) for x in found)


def _from_bounds(task: Task) -> Iterator[Property]:
    """‖∇f(x)‖ ≤ G, at a point that may be any."""
    for small, large in (x.claim.args for x in task.facts if x.claim.op == "<="):
        if small.op == "norm" and small.label in ("", "2") and (slope := small.args[0]).label == "()":
            (gradient, point, *_), function = slope.args, symbol_of(slope)
            is_any = point.op == "var" or (point.label == "_" and point.args[-1].label in INDEX_LETTERS)
            if function.op == "gradient" and gradient is function and is_any and not large.free & point.free:
                yield Property(Quality.LIPSCHITZ, large, letter_of(str(symbol_of(function.args[0]).label)))


def _of_averages(properties: Set[Property], task: Task) -> Iterator[Property]:
    """A risk is as convex and as smooth as the loss that it is defined from."""
    for name, value in (x.claim.args for x in task.facts if x.defines and is_name(x.claim.args[0])):
        averages = [x for x in factors(value) if x.op in ("E", "total") and is_name(x.args[0])]
        if averages and number_and_rest(value)[0] == 1 and (value.op == "E" or "div" in operators(value)):
            said = said_of(averages[0].args[0], properties)
            yield from (x._replace(subject=letter_of(symbol_of(name).label)) for x in said)


def _constant(named: Property) -> Expr:
    return num(0) if named.constant is None else named.constant


def _shows(claim: Expr, named: Property) -> bool:
    """Otherwise a proof might take strong convexity where convexity will do."""
    if named.quality == Quality.STRONGLY_CONVEX and not _constant(named).free:
        squared = (x.args[0] for x in claim.subterms() if x.op == "pow" and x.args[0].op in ("norm", "Abs"))
        return any(x.args[0].op == "add" for x in squared)
    return named.quality == Quality.SMOOTH or _constant(named).free <= claim.free


class _Curve(NamedTuple):
    """A function of its first argument, with the points at which a step takes its values and its gradients."""

    head: Expr
    rest: tuple[Expr, ...]
    points: list[Expr]
    slopes: dict[Expr, Expr]

    def at(self, point: Expr) -> Expr:
        return node("at", self.head, point, *self.rest, label="()")

    def has(self, quality: str, each: str) -> str:
        return f"{pretty(self.head)} is {quality}" + " in its first argument" * bool(self.rest) + each

    def reading(self, slope: Expr) -> tuple[str, ...]:
        """What its notation leaves open: ∇ℓ(z, w) and ∇f_θ(x) are often taken in w and θ, and f′ may be any name."""
        if (function := slope.args[0]).op != "gradient":
            return (f"{pretty(function)} is the derivative of {pretty(self.head)}",)
        has_parameters = self.head.free - symbol_of(self.head).free - INDEX_LETTERS - COUNTS
        is_open = (self.rest or has_parameters) and (not function.label or slope.args[1] in self.rest)
        return (f"{pretty(function)} is taken in its first argument",) * bool(is_open)


def _curves(parts: Sequence[Expr], sorts: Sorts) -> list[_Curve]:
    found: dict[tuple[Expr, ...], _Curve] = {}
    for applied in (part for part in parts if part.op == "at" and part.label == "()" and len(part.args) > 1):
        function, point, *rest = applied.args
        heads = [(function, False)]
        # ∇_w f(w_t) is the whole gradient, but ∇_i f(w) is one coordinate.
        if function.op == "gradient" and function.label in ("", f"_{{{symbol_of(point).label}}}"):
            heads = [(function.args[0], True)]
        elif function.op == "var" and function.label.endswith("_prime") and sorts.shape(point) not in ARRAYS:
            heads.append((var(function.label.removesuffix("_prime")), True))
        for head, is_slope in heads:
            if is_name(head) and sorts.shape(point) != Shape.MATRIX:
                curve = found.setdefault((head, *rest), _Curve(head, tuple(rest), [], {}))
                if point not in curve.points and len(curve.points) < _MOST_POINTS:
                    curve.points.append(point)
                if is_slope and point in curve.points:
                    curve.slopes[point] = applied
    return [*found.values()]


def _of_a_curve(
    curve: _Curve, named: Property, is_convex: bool, parts: Sequence[Expr], sorts: Sorts
) -> Iterator[Consequence]:
    def times(slope: Expr, step: Expr) -> Expr:
        return node("inner", slope, step) if sorts.shape(slope) in ARRAYS else slope * step

    def size(term: Expr, slope: Expr) -> Expr:
        return length(term) if sorts.shape(slope) in ARRAYS else abs(term)

    quality, constant = named.quality, _constant(named)
    each = for_all(parts, curve.head, constant)
    has = curve.has(quality if named.constant is None else f"{pretty(constant)}-{quality}", each)
    if quality in (Quality.CONVEX, Quality.CONCAVE):
        yield from _by_jensen(curve, has, is_convex=quality == Quality.CONVEX)
    for (x, slope), y in product(curve.slopes.items(), curve.points):
        tangent, bend = curve.at(x) + times(slope, y - x), constant / 2 * size(y - x, slope) ** 2
        if x is not y and quality in (Quality.CONVEX, Quality.STRONGLY_CONVEX):
            yield Consequence(at_most(tangent + bend, curve.at(y)), (has, *curve.reading(slope)))
        if x is not y and quality in (Quality.CONCAVE, Quality.SMOOTH):
            yield Consequence(at_most(curve.at(y), tangent + bend), (has, *curve.reading(slope)))
        if x is not y and quality == Quality.SMOOTH and "Abs" in operators(parts[-1]):
            yield Consequence(at_most(tangent - bend, curve.at(y)), (has, *curve.reading(slope)))
    for (x, first), (y, second) in combinations(curve.slopes.items(), 2) if quality == Quality.SMOOTH else ():
        said, change = (has, *curve.reading(first), *curve.reading(second)), size(first - second, first)
        yield Consequence(at_most(change, constant * size(x - y, first)), said)
        if is_convex and any(x.op == "inner" or sorts.is_transpose(x) for x in parts):
            claim = at_most(change**2, constant * times(first - second, x - y))
            yield Consequence(
                claim, (curve.has(Quality.CONVEX, each), f"{pretty(curve.head)} is defined everywhere", *said)
            )
    if quality == Quality.LIPSCHITZ:
        for slope in curve.slopes.values():
            yield Consequence(at_most(size(slope, slope), constant), (has, *curve.reading(slope)))
        for x, y in combinations(curve.points, 2):
            rise, run = size_of(curve.at(x) - curve.at(y), sorts), size_of(x - y, sorts)
            yield Consequence(at_most(rise, constant * run), (has,))


def _by_jensen(curve: _Curve, has: str, is_convex: bool) -> Iterator[Consequence]:
    for point in curve.points:
        for premises, mean, conditions in _means(curve, point):
            claim = at_most(*(curve.at(point), mean)[:: 1 if is_convex else -1])
            yield Consequence(implies(*premises, claim), (has, *conditions))


def _means(curve: _Curve, point: Expr) -> Iterator[tuple[list[Expr], Expr, list[str]]]:
    """If the point is a mean of others: what that takes, the same mean of the curve's values, and what is supposed."""
    if point.op == "E" and not curve.rest and not (curve.head.free & point.args[1].free) - INDEX_LETTERS:
        yield [], point.with_args(curve.at(point.args[0]), point.args[1]), [f"{pretty(curve.head)} is not random"]
    for total in (x for x in factors(point) if x.op == "total" and is_discrete(x.args[1])):
        scale, term = with_factor(point, total, num(1)), total.args[0]
        if total.binds not in curve.at(scale).free and _is_a_weight(scale):
            yield [equal(scale * domain_size(total.args[1]), num(1))], scale * over(total, curve.at(term)), []
        weight = with_factor(term, value := factors(term)[-1], num(1))
        if total.binds not in curve.at(scale).free and _is_a_weight(weight) and total.binds in weight.free:
            said = f"{pretty(_without_one(weight))} ≥ 0 for each {pretty(str(total.binds))}"
            mean = with_factor(point, total, over(total, with_factor(term, value, curve.at(value))))
            yield [equal(scale * over(total, weight), num(1))], mean, [said]
    if len(terms := summands(point, distribute=point.op != "add")) == 2:
        (a, x), (b, y) = ((with_factor(term, last := factors(term)[-1], num(1)), last) for term in terms)
        if _is_a_weight(a) and _is_a_weight(b) and num(1) not in (a, b):
            yield [at_most(num(0), a), at_most(num(0), b), equal(a + b, num(1))], a * curve.at(x) + b * curve.at(y), []


def _without_one(product: Expr) -> Expr:
    return mul(*(x for x in product.args if x is not num(1))) if product.op == "mul" else product


def _is_a_weight(term: Expr) -> bool:
    return not any(part.binds or part.op == "transpose" for part in term.subterms())

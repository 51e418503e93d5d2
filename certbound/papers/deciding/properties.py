"""What a property, such as convexity or independence, says of the terms of a step. A proof lists it as a condition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, islice, product
from typing import NamedTuple

from certbound.formula import Expr, exp, num, var
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.shapes import factors, with_factor
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.context import Fact, Standing
from certbound.papers.reading.properties import Property, Quality
from certbound.papers.reading.sorts import ARRAYS, Shape, Sorts
from certbound.papers.terms import (
    at_most,
    conjunction,
    domain_size,
    equal,
    implies,
    is_discrete,
    is_name,
    keys_in,
    node,
    over,
    spelling,
    symbol_of,
)

_MOST_POINTS, _MOST_CONSEQUENCES = 3, 24
_UNSPOKEN = re.compile(r"[\s{}()]|_rm|_sf")


class Consequence(NamedTuple):
    claim: Expr
    conditions: tuple[str, ...]  # together they imply it, for every value of the variables that the step binds


def consequences(claims: Sequence[Expr], task: Task) -> list[Consequence]:
    """`claims` are one step, with more or fewer of its definitions written out."""
    named = sorted(task.properties, key=lambda each: ([*Quality].index(each.quality), spelling(each.constant)))
    found: list[Consequence] = []
    for claim in dict.fromkeys(claims):
        parts = list(dict.fromkeys(claim.subterms()))
        found += [*_of_coordinates(parts, task.sorts), *_of_conditioning(parts)]
        found += _of_independence(parts, task.sorts) if Property(Quality.INDEPENDENT) in named else ()
        for curve, each in product(_curves(parts, task.sorts), named):
            found += _of_a_curve(curve, each, task) if each.constant.free <= claim.free else ()
    return [*dict.fromkeys(found)][:_MOST_CONSEQUENCES]


def supposing(task: Task, claims: Sequence[Expr], supposed: Sequence[Consequence]) -> Task:
    bound = frozenset(str(part.binds) for claim in claims for part in claim.subterms() if part.binds)
    facts = (Fact(x, Standing.ASSUMED, bound & x.free, pinned=x.free - bound) for x, _ in supposed)
    return replace(task, facts=(*task.facts, *facts))


def as_conditions(found: Finding, task: Task, supposed: Sequence[Consequence]) -> Finding:
    """`found` was proved for `supposing(task, ...)`."""
    own = len(task.facts)
    conditions = [text for at in found.facts if at >= own for text in supposed[at - own].conditions]
    facts, widened = ([at for at in places if at < own] for places in (found.facts, found.widened))
    return replace(found, facts=facts, widened=widened, conditions=[*dict.fromkeys(conditions + found.conditions)])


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
        tangent, bend = curve.at(x) + node("inner", slope, y - x), constant / 2 * _length(y - x) ** 2
        if x is not y and quality in (Quality.CONVEX, Quality.STRONGLY_CONVEX):
            yield Consequence(at_most(tangent + bend, curve.at(y)), said)
        if x is not y and quality in (Quality.CONCAVE, Quality.SMOOTH):
            yield Consequence(at_most(curve.at(y), tangent + bend), said)
    for (x, first), (y, second) in combinations(curve.slopes.items(), 2) if quality == Quality.SMOOTH else ():
        yield Consequence(at_most(_length(first - second), constant * _length(x - y)), said)
        if Property(Quality.CONVEX) in task.properties:
            claim = at_most(_length(first - second) ** 2, constant * node("inner", first - second, x - y))
            yield Consequence(claim, (curve.has("convex everywhere"), *said))
    if quality == Quality.LIPSCHITZ:
        yield from (Consequence(at_most(_length(slope), constant), said) for slope in curve.slopes.values())
        for x, y in combinations(curve.points, 2):
            rise, run = _size(curve.at(x) - curve.at(y), task.sorts), _size(x - y, task.sorts)
            yield Consequence(at_most(rise, constant * run), said)


def _length(vector: Expr) -> Expr:
    return node("norm", vector, label="2")


def _size(term: Expr, sorts: Sorts) -> Expr:
    return _length(term) if sorts.shape(term) in ARRAYS else abs(term)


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


def _of_independence(parts: Sequence[Expr], sorts: Sorts) -> Iterator[Consequence]:
    averages = [x for x in parts if x.op in ("E", "P", "Var") and "|" not in x.args[1].label]
    for whole in averages:
        yield from _over_a_family(whole, sorts)
    # Under a sum over both indices, X_i and X_j would also be one and the same.
    bound = {part.binds for part in parts}
    for first, second in combinations(averages, 2):
        (x, law), (y, other) = first.args, second.args
        are_apart = not (keys_in(x) & keys_in(y)) - bound or not (x.free | y.free) & bound
        if first.op == second.op and law is other and are_apart and not _is_within(x, y) and not _is_within(y, x):
            said = (f"{pretty(x)} and {pretty(y)} are independent",)
            if first.op == "P":
                yield Consequence(equal(node("P", node("and", x, y), law), first * second), said)
            elif not {sorts.shape(x), sorts.shape(y)} & {*ARRAYS} and _are_combined(x, y, averages):
                yield Consequence(equal(node("E", x * y, law), node("E", x, law) * node("E", y, law)), said)


def _is_within(part: Expr, whole: Expr) -> bool:
    """Or made of the same symbols, so that the two are not independent."""
    return {x for x in part.subterms() if is_name(x)} <= {x for x in whole.subterms() if is_name(x)}


def _are_combined(x: Expr, y: Expr, averages: Sequence[Expr]) -> bool:
    return any({x, y} <= {*whole.args[0].subterms()} for whole in averages)


def _over_a_family(whole: Expr, sorts: Sorts) -> Iterator[Consequence]:
    body, law = whole.args

    def mean(term: Expr, op: str = "E") -> Expr:
        return node(op, term, law)

    def apart(family: Expr, term: Expr, more: str = "") -> tuple[str]:
        return (f"{pretty(term)} is independent across {pretty(str(family.binds))}{more}",)

    if whole.op == "P":
        if body.op == "not" and _is_a_family(some := body.args[0], law) and some.args[0].op == "not":
            event = some.args[0].args[0]
            yield Consequence(equal(whole, over(some, mean(event, "P"), "product")), apart(some, event))
        return
    is_square = body.op == "pow" and body.args[1] is num(2)
    inside = body.args[0] if body.op == "exp" or is_square else body
    inside = inside.args[0] if is_square and inside.op in ("norm", "Abs") else inside
    for family in (x for x in factors(inside) if _is_a_family(x, law)):
        term, scale = family.args[0], with_factor(inside, family, num(1))
        if family.op == "product" and whole.op == "E" and inside is body:
            yield Consequence(equal(mean(family), over(family, mean(term), "product")), apart(family, term))
        elif family.op != "total" or family.binds in scale.free:
            continue
        elif whole.op == "Var" and inside is body:
            yield Consequence(equal(mean(family, "Var"), over(family, mean(term, "Var"))), apart(family, term))
        elif whole.op == "E" and body.op == "exp":
            each = with_factor(inside, family, term)
            yield Consequence(equal(whole, over(family, mean(exp(each)), "product")), apart(family, each))
        elif whole.op == "E" and is_square and sorts.shape(term) != Shape.MATRIX:
            claim = equal(mean(_size(family, sorts) ** 2), over(family, mean(_size(term, sorts) ** 2)))
            yield Consequence(claim, apart(family, term, ", with mean 0"))


def _is_a_family(term: Expr, law: Expr) -> bool:
    is_indexed = term.op in ("total", "product", "exists") and is_discrete(term.args[1])
    return is_indexed and term.binds in term.args[0].free and term.binds not in law.free


def _of_coordinates(parts: Sequence[Expr], sorts: Sorts) -> Iterator[Consequence]:
    for total in (x for x in parts if x.op in ("total", "product", "sup") and is_discrete(x.args[1])):
        entries = {
            vector: entry
            for entry in total.args[0].subterms()
            if (vector := _without_index(entry, str(total.binds))) in parts
            and sorts.shape(vector) == Shape.VECTOR
            and sorts.shape(entry) not in ARRAYS
        }
        extent = pretty(node("in", var(str(total.binds)), total.args[1])) * (total.args[1].op != "every")
        said = {
            vector: f"{pretty(entry)}{extent and f' for {extent}'} are the coordinates of {pretty(vector)}"
            for vector, entry in entries.items()
        }
        for u, v in islice(combinations_with_replacement(entries, 2), 6):
            claim = equal(_length(u) ** 2 if u is v else node("inner", u, v), over(total, entries[u] * entries[v]))
            yield Consequence(claim, tuple(dict.fromkeys([said[u], said[v]])))
        for norm in (x for x in parts if x.op == "norm" and x.label in ("1", "inf") and x.args[0] in entries):
            whole = over(total, abs(entries[norm.args[0]]), "total" if norm.label == "1" else "sup")
            yield Consequence(equal(norm, whole), (said[norm.args[0]],))


def _without_index(entry: Expr, index: str) -> Expr:
    """The x of x_j, and the x_i of x_{i,j}. Otherwise a term that no step has."""
    if entry.op == "at" and entry.label == "_" and is_name(entry) and entry.args[-1] is var(index):
        vector = entry.with_args(*entry.args[:-1]) if len(entry.args) > 2 else entry.args[0]
        if index not in vector.free:
            return vector
    return node("nothing")


def _of_conditioning(parts: Sequence[Expr]) -> Iterator[Consequence]:
    """On an event whose probability the step also has."""
    chances = [x for x in parts if x.op == "P" and "|" not in x.args[1].label]
    for given, chance in product((x for x in parts if x.op in ("E", "P") and "|" in x.args[1].label), chances):
        (body, law), (event, plain_law) = given.args, chance.args
        subscript, _, condition = law.label.partition("|")
        is_the_event = _UNSPOKEN.sub("", condition) in {_UNSPOKEN.sub("", text) for text in _spellings(event)}
        has_its_letters = law.free - {"c"} == (plain_law.free | event.free) - {"c"}
        if is_the_event and has_its_letters and subscript == plain_law.label:
            on, off = (
                node(given.op, node("and", body, x) if given.op == "P" else body * node("indicator", x), plain_law)
                for x in (event, event.args[0] if event.op == "not" else node("not", event))
            )
            claim = conjunction([equal(given * chance, on), equal(node(given.op, body, plain_law), on + off)])
            yield Consequence(claim, (f"{pretty(chance)} > 0",))


def _spellings(event: Expr) -> list[str]:
    if event.op == "not" and event.args[0].op == "holds":
        return [plain(event.args[0]) + "^c", r"\neg" + plain(event.args[0])]
    if event.op in ("<", "<="):
        small, large = map(plain, event.args)
        return [small + event.op + large, large + event.op.replace("<", ">") + small]
    return [plain(event)]

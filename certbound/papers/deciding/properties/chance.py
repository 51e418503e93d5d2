"""What independence, and conditioning on an event, say of the expectations in a step."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from certbound.formula import Expr, exp, num
from certbound.papers.deciding.properties.consequence import Consequence, size_of
from certbound.papers.deciding.shapes import factors, with_factor
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.sorts import ARRAYS, Shape, Sorts
from certbound.papers.terms import (
    COUNTS,
    conjunction,
    equal,
    is_discrete,
    is_name,
    keys_in,
    node,
    over,
)

_UNSPOKEN = re.compile(r"[\s{}()]|_rm|_sf")


def of_independence(parts: Sequence[Expr], sorts: Sorts) -> Iterator[Consequence]:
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
            yield Consequence(equal(mean(family), over(family, mean(term), "product")), apart(family, term), True)
        elif family.op != "total" or family.binds in scale.free:
            continue
        elif whole.op == "Var" and inside is body:
            if scale is num(1) or scale.free <= COUNTS:
                yield Consequence(equal(whole, scale**2 * over(family, mean(term, "Var"))), apart(family, term), True)
            else:
                yield Consequence(equal(mean(family, "Var"), over(family, mean(term, "Var"))), apart(family, term))
        elif whole.op == "E" and body.op == "exp":
            each = with_factor(inside, family, term)
            yield Consequence(equal(whole, over(family, mean(exp(each)), "product")), apart(family, each), True)
        elif whole.op == "E" and is_square and sorts.shape(term) != Shape.MATRIX:
            claim = equal(mean(size_of(family, sorts) ** 2), over(family, mean(size_of(term, sorts) ** 2)))
            yield Consequence(claim, apart(family, term, ", with mean 0"))


def _is_a_family(term: Expr, law: Expr) -> bool:
    is_indexed = term.op in ("total", "product", "exists") and is_discrete(term.args[1])
    return is_indexed and term.binds in term.args[0].free and term.binds not in law.free


def of_conditioning(parts: Sequence[Expr]) -> Iterator[Consequence]:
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

"""What independence, and conditioning on an event, say of the expectations in a step."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from certbound.formula import Expr, exp, num
from certbound.papers.deciding.conventions import randomness, seems_random, symbol_of_key, with_their_functions
from certbound.papers.deciding.findings import Task
from certbound.papers.deciding.properties.consequence import Consequence, for_all, size_of
from certbound.papers.deciding.shapes import factors, with_factor
from certbound.papers.deciding.unfolding import Unfolding
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.definitions import unfolded
from certbound.papers.reading.properties import Property, Quality
from certbound.papers.reading.sorts import ARRAYS, Shape
from certbound.papers.terms import (
    AVERAGES,
    at_most,
    body_at,
    conjunction,
    domain_size,
    equal,
    is_discrete,
    is_finite,
    is_name,
    key_of,
    keys_in,
    named_parts,
    node,
    over,
    symbol_of,
    transformed,
)

_DEPTH = 2  # to which definitions are written out, to see what a term is made of
_UNSPOKEN = re.compile(r"\s|_rm|_sf")
_NEEDLESS_BRACES = re.compile(r"\{(\w+)\}")


def _averages(parts: Sequence[Expr]) -> list[Expr]:
    return [x for x in parts if x.op in AVERAGES and "|" not in x.args[1].label]


def _under(law: Expr) -> str:
    """What is independent need not stay so once some of the randomness is held fixed."""
    return f" under {pretty(f'E{law.label}')}" * bool(law.label)


def of_independence(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    named = [x for x in (Quality.INDEPENDENT, Quality.UNCORRELATED) if Property(x) in task.properties]
    averages = _averages(parts) if named else []
    if not averages:
        return
    yield from _over_families(averages, named[0], parts, task)
    # Under a sum over both indices, X_i and X_j would also be one and the same.
    bound = {part.binds for part in parts}
    for first, second in combinations(averages, 2):
        (x, law), (y, other) = first.args, second.args
        are_apart = not (keys_in(x) & keys_in(y)) - bound or not (x.free | y.free) & bound
        are_tied = _is_within(x, y) or _is_within(y, x) or _variates(x, law, task) & _variates(y, law, task)
        if first.op == second.op and law is other and are_apart and not are_tied:
            said = (f"{pretty(x)} and {pretty(y)} are {named[0]}{_under(law)}{for_all(parts, x, y)}",)
            if first.op == "P":
                yield Consequence(equal(node("P", node("and", x, y), law), first * second), said)
            elif not {task.sorts.shape(x), task.sorts.shape(y)} & {*ARRAYS} and _are_combined(x, y, averages):
                yield Consequence(equal(node("E", x * y, law), node("E", x, law) * node("E", y, law)), said)


def _is_within(part: Expr, whole: Expr) -> bool:
    """Or made of the same symbols, so that the two are not independent."""
    return {x for x in part.subterms() if is_name(x)} <= {x for x in whole.subterms() if is_name(x)}


def _are_combined(x: Expr, y: Expr, averages: Sequence[Expr]) -> bool:
    return any({x, y} <= {*whole.args[0].subterms()} for whole in averages)


def _over_families(
    averages: Sequence[Expr], quality: Quality, parts: Sequence[Expr], task: Task
) -> Iterator[Consequence]:
    variates = with_their_functions(task.random, task.facts, task.sorts)
    random, fixed = randomness(parts[-1], [x.claim for x in task.facts], task.sorts, variates, task.unread)
    splittings = ((x, each) for x in averages for each in _splittings(x, quality == Quality.INDEPENDENT, task))
    for whole, (family, term, constants, claim, is_centred) in splittings:
        keys = frozenset[str]().union(*map(keys_in, (family.args[1], *constants)))
        if not keys & random and not _shares_a_variate(term, str(family.binds), whole.args[1], task):
            said = f"{pretty(term)} is {quality} across {pretty(str(family.binds))}{_under(whole.args[1])}"
            held = (f"{pretty(symbol_of_key(key))} is not random" for key in sorted(keys & fixed))
            said += ", with mean 0" * is_centred + for_all(parts, over(family, term))
            yield Consequence(claim, (said, *held), expands=not is_centred)


class _Splitting(NamedTuple):
    """An average of a whole family, from those of its terms."""

    family: Expr
    term: Expr
    constants: tuple[Expr, ...]  # that it takes out of the average
    claim: Expr
    is_centred: bool = False


def _splittings(whole: Expr, is_mutual: bool, task: Task) -> Iterator[_Splitting]:
    body, law = whole.args

    def mean(term: Expr, op: str = "E") -> Expr:
        return node(op, term, law)

    if whole.op == "P":
        if is_mutual and body.op == "not" and _is_a_family(some := body.args[0], law) and some.args[0].op == "not":
            event = some.args[0].args[0]
            yield _Splitting(some, event, (), equal(whole, over(some, mean(event, "P"), "product")))
        return
    is_square = body.op == "pow" and body.args[1] is num(2)
    inside = body.args[0] if body.op == "exp" or is_square else body
    inside = inside.args[0] if is_square and inside.op in ("norm", "Abs") else inside
    for family in (x for x in factors(inside) if _is_a_family(x, law)):
        term, scale = family.args[0], with_factor(inside, family, num(1))
        if family.op == "product" and whole.op == "E" and inside is body and is_mutual:
            yield _Splitting(family, term, (), equal(mean(family), over(family, mean(term), "product")))
        elif family.op != "total" or family.binds in scale.free:
            continue
        elif whole.op == "Var" and inside is body:
            yield _Splitting(family, term, (scale,), equal(whole, scale**2 * over(family, mean(term, "Var"))))
        elif whole.op == "E" and body.op == "exp" and is_mutual:
            each = with_factor(inside, family, term)
            yield _Splitting(family, each, (), equal(whole, over(family, mean(exp(each)), "product")))
        elif whole.op == "E" and is_square and task.sorts.shape(term) != Shape.MATRIX and _may_be_centred(term, task):
            claim = equal(mean(size_of(family, task.sorts) ** 2), over(family, mean(size_of(term, task.sorts) ** 2)))
            yield _Splitting(family, term, (), claim, is_centred=True)


def _may_be_centred(term: Expr, task: Task) -> bool:
    """To forget the cross terms is a common slip, so something must speak for it."""
    is_stated = any(x.claim.op == "==" and x.claim.args[0].op == "E" and x.claim.args[1] is num(0) for x in task.facts)
    is_a_difference = any(x.op == "add" and x.args[-1].op == "neg" for x in factors(term))
    return is_stated or is_a_difference or Property(Quality.CENTRED) in task.properties


def _variates(term: Expr, law: Expr, task: Task) -> set[Expr]:
    """The symbols that are evidently random and are averaged over, with their indices but not their arguments."""

    def opened(part: Expr) -> Expr:
        """A total holds all of its terms, whatever its index is called."""
        if part.op in AVERAGES and not part.args[1].label:
            return num(0)
        return body_at(part, node("any")) if part.binds else part

    outer = transformed(unfolded(term, [*Unfolding().definitions(task.facts)], set(), _DEPTH), opened)
    names = (x for x in named_parts(outer) if is_name(x) and (not law.label or x.free & law.free))
    return {x.args[0] if x.label == "()" else x for x in names if seems_random(key_of(x), task.sorts, task.random)}


def _shares_a_variate(term: Expr, index: str, law: Expr, task: Task) -> bool:
    """As X_i - X̄ and ℓ(ĥ, Z_i) do, which are not independent though the data are."""
    return any(index not in x.free for x in _variates(term, law, task))


def of_one_law(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    """An average of X_1, or of X, is that of each X_i."""
    indices = {str(x.binds) for x in parts if x.op in ("total", "product")} - parts[-1].free
    entries = [x for x in parts if x.label == "_" and len(x.args) == 2 and x.args[1].op == "var"]
    for whole in _averages(parts) if Property(Quality.IDENTICAL) in task.properties else ():
        (body, law), names = whole.args, {*named_parts(whole.args[0])}
        for entry in (x for x in entries if x.args[1].label in indices - whole.free and not law.label):
            own = {x for x in names if x is entry.args[0] or x is entry.with_args(entry.args[0], num(1))}
            others = {x for x in names if symbol_of(x) is entry.args[0]} | _variates(body, law, task)
            if len(own) == 1 and others <= own:
                each = body.replace({own.pop(): entry})
                said = f"{pretty(each)} has the law of {pretty(body)}{for_all(parts, each)}"
                yield Consequence(equal(other := whole.with_args(each, law), whole), (said,))
                for total in (x for x in parts if x.op == "total" and x.binds == entry.args[1].label):
                    if (domain := total.args[1]).op == "range" and is_finite(domain):
                        yield Consequence(equal(over(total, other), domain_size(domain) * whole), (said,))


def _is_a_family(term: Expr, law: Expr) -> bool:
    is_indexed = term.op in ("total", "product", "exists") and is_discrete(term.args[1])
    return is_indexed and term.binds in term.args[0].free and term.binds not in law.free


def of_conditioning(parts: Sequence[Expr], _: Task) -> Iterator[Consequence]:
    """On an event whose probability the step also has, or that of its complement."""
    chances = [x for x in _averages(parts) if x.op == "P"]
    chances = [*dict.fromkeys([*chances, *(x.with_args(_opposite(x.args[0]), x.args[1]) for x in chances)])]
    for given, chance in product((x for x in parts if x.op in ("E", "P") and "|" in x.args[1].label), chances):
        (body, law), (event, plain_law) = given.args, chance.args
        subscript, __, condition = law.label.partition("|")
        is_the_event = _tidied(condition[1:-1]) in map(_tidied, _spellings(event))
        has_its_letters = law.free - {"c"} == (plain_law.free | event.free) - {"c"}
        if is_the_event and has_its_letters and subscript == plain_law.label:
            on, off = (
                node(given.op, node("and", body, x) if given.op == "P" else body * node("indicator", x), plain_law)
                for x in (event, _opposite(event))
            )
            claims = [equal(given * chance, on), equal(node(given.op, body, plain_law), on + off)]
            if given.op == "P":  # what the search would not think of
                other = chance.with_args(_opposite(event), plain_law)
                claims += [equal(on, on.with_args(node("and", event, body), plain_law)), at_most(off, other)]
            yield Consequence(conjunction(claims), (f"{pretty(chance)} > 0{for_all(parts, chance)}",))


def _opposite(event: Expr) -> Expr:
    return event.args[0] if event.op == "not" else node("not", event)


def _tidied(text: str) -> str:
    return _NEEDLESS_BRACES.sub(r"\1", _UNSPOKEN.sub("", text))


def _spellings(event: Expr) -> list[str]:
    if event.op == "not" and event.args[0].op == "holds":
        return [plain(event.args[0]) + "^c", r"\neg" + plain(event.args[0])]
    if event.op in ("<", "<="):
        small, large = map(plain, event.args)
        return [small + event.op + large, large + event.op.replace("<", ">") + small]
    return [plain(event)]

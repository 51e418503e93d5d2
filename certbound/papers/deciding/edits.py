"""The small edits that slips are undone by: a constant, sign, exponent, index, factor or norm, or two terms swapped.

A false rule, such as that the log of a sum is the sum of the logs, explains a slip in the same way.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from certbound.formula import Expr, num, sqrt
from certbound.papers.deciding.shapes import factors, is_nonnegative, negated, summands
from certbound.papers.terms import domain_size, is_name, named_parts, operators, over
from certbound.trusted.formulas.expr import add, mul

_HOLDS_NUMBERS = {
    "add",
    "neg",
    "exp",
    "sqrt",
    "log",
    "total",
    "sup",
    "inf",
    "E",
    "Abs",
    "norm",
    "inner",
    "<=",
    "<",
    "==",
}


_NORMS = ("1", "2", "inf")


class Edit(NamedTuple):
    claim: Expr  # as edited
    old: Expr
    new: Expr
    kind: str


def edits(claim: Expr) -> Iterator[Edit]:
    """Those of the right side first, where a slip is likelier to be."""
    yield from _edits(claim, _changes)
    yield from _throughout_a_side(claim)
    if claim.op == "==" and not operators(claim) & {"E", "Var", "P"}:  # under those, independence may make a rule true
        yield from _edits(claim, _false_rules)
    letters = sorted({x for x in claim.subterms() if x.op == "var" and x.label in claim.free}, key=lambda x: x.label)
    yield from _edits(claim, partial(_factor_changes, letters))


def _false_rules(term: Expr, parent: Expr, place: int) -> Iterator[tuple[Expr, str]]:
    """A curve is taken term by term, or a function of a product factor by factor."""
    is_a_square = term.op == "pow" and term.args[1] is num(2)  # the cross terms often do vanish
    if term.op not in ("log", "sqrt", "exp", "pow", "div", "trace") or is_a_square:
        return
    at = int(term.op == "div")
    inside = term.args[at]

    def of(part: Expr) -> Expr:
        is_negated = part.op == "neg"
        applied = term.with_args(*term.args[:at], part.args[0] if is_negated else part, *term.args[at + 1 :])
        return -applied if is_negated else applied

    if inside.op == "total" and term.op in ("log", "exp", "div"):
        yield over(inside, of(inside.args[0])), "rule"
    if len(parts := summands(inside)) > 1 and term.op != "trace":
        yield add(*map(of, parts)), "rule"
    if inside.op in ("mul", "div") and term.op in ("log", "exp", "trace"):
        yield inside.with_args(*map(of, inside.args)), "rule"


def _throughout_a_side(claim: Expr) -> Iterator[Edit]:
    """A coefficient that is wrong throughout the large side, or the number of terms of a sum, lost from it."""
    small, large = claim.args
    coefficients = {part.args[0] if part.op == "mul" else None for part in large.args} if large.op == "add" else set()
    if len(coefficients) == 1 and (old := coefficients.pop()) is not None and old.op == "num":
        for new in (num(old.label + 1), num(2 * old.label)):
            edited = large.with_args(*(mul(new, *part.args[1:]) for part in large.args))
            yield Edit(claim.with_args(small, edited), old, new, "constant")
    for letter, count in Counter(named_parts(large)).items():
        if count > 1 and letter.op == "var" and letter.label in small.free & large.free:
            for new in (letter / 2, 2 * letter):
                yield Edit(claim.with_args(small, large.subs({letter.label: new})), letter, new, "constant")
    if claim.op == "<=" and large.op == "total" and large.args[1].op == "range" and "E" not in operators(claim):
        edited = domain_size(large.args[1]) * large
        yield Edit(claim.with_args(small, edited), large, edited, "count")


def _factor_changes(letters: list[Expr], term: Expr, parent: Expr, place: int) -> Iterator[tuple[Expr, str]]:
    """A letter that was lost from a product, or is one too many."""
    if parent.op in ("add", "==", "<=", "exp") and term.op != "num" and (term.op, parent.op) != ("add", "add"):
        for letter in letters:
            rest = [x for x in term.args if x is not letter] if term.op == "mul" else []
            yield mul(letter, term), "factor"
            yield mul(*rest) if rest and len(rest) == len(term.args) - 1 else term / letter, "factor"


def _edits(claim: Expr, changes: Callable[[Expr, Expr, int], Iterator[tuple[Expr, str]]]) -> Iterator[Edit]:
    for place in reversed(range(len(claim.args))):
        part = claim.args[place]
        if claim.op in ("opaque", "law", "gradient", "such") or (claim.op == "at" and not place):
            continue
        inner = [*(Edit(new, part, new, kind) for new, kind in changes(part, claim, place)), *_edits(part, changes)]
        for edit in inner:
            yield edit._replace(claim=claim.with_args(*claim.args[:place], edit.claim, *claim.args[place + 1 :]))


def _changes(term: Expr, parent: Expr, place: int) -> Iterator[tuple[Expr, str]]:
    is_index = (parent.op == "at" and parent.label != "()") or parent.op == "range"
    if is_index or (parent.op == "pow" and place == 1):
        kind = "index" if is_index or term.free else "exponent"
        yield from ((new, kind) for new in (_moved(term, 1), _moved(term, -1)) if is_index or new is not num(1))
    elif term.op == "num":
        values = dict.fromkeys((2 * term.label, term.label / 2, term.label + 1, term.label - 1, term.label**2))
        yield from ((num(value), "constant") for value in values if value > 0 and value != term.label)
    if is_index or term.op in ("law", "range", "every", "such", "interval") or (parent.binds and place):
        return
    if parent.op in _HOLDS_NUMBERS and term.op not in ("num", "neg"):
        yield from (
            (scaled, "constant") for scaled in (_times(2, term), _over(2, term), _times(4, term), _over(4, term))
        )
    makes_it_trivial = parent.op in ("<", "<=") and any(is_nonnegative(x) or x.op == "P" for x in factors(term))
    if parent.op in _HOLDS_NUMBERS - {"neg", "sqrt", "log", "Abs", "norm"} and not makes_it_trivial:
        yield negated(term), "sign"
    if (
        is_name(term)
        or term.op in ("norm", "inner", "trace", "Abs", "log", "size")
        or (term.op == "add" and parent.op in ("mul", "div"))
    ):
        yield from ((power, "exponent") for power in (term**2, sqrt(term)) if parent.op not in ("pow", "at"))
    if term.op in ("E", "P", "Var") and parent.op in ("mul", "div"):
        yield sqrt(term), "exponent"
    if term.op in ("E", "Var", "add") and parent.op in ("add", "neg", "=="):
        yield term**2, "square"
    if term.op == "var" and parent.op in ("mul", "div"):
        yield 1 / term, "exponent"
    if (term.op, parent.op) in (("log", "mul"), ("log", "<="), ("div", "mul")):
        yield 1 + term, "constant"
    if term.op == "norm" and term.label in _NORMS and parent.op == "mul":
        yield from ((Expr("norm", term.args, label), "norm") for label in _NORMS if label != term.label)
    if term.op in ("sup", "inf") and parent.op not in ("<", "<="):
        yield Expr("inf" if term.op == "sup" else "sup", term.args, binds=term.binds), "order"
    if parent.op == "<=" and all(x.op in ("E", "Var", "total") for x in (term.args if term.op == "mul" else [term])):
        yield sqrt(term), "exponent"
    if term.op == "sqrt" or (term.op == "pow" and term.args[1] is num(2)):
        yield term.args[0], "exponent"
    if term.op == "mul" and sum(x.op == "pow" and x.args[1] is num(2) for x in term.args) > 1:
        yield mul(*(x.args[0] if x.op == "pow" and x.args[1] is num(2) else x for x in term.args)), "exponent"
    if term.op == "pow" and term.args[1].op in ("num", "neg") and parent.op != "pow":
        yield term.args[0] ** negated(term.args[1]), "exponent"
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].label > 1:
        yield term.args[0] ** num(2 * term.args[1].label), "exponent"
    if term.op == "div":
        yield term.args[1] / term.args[0], "order"
    if term.op == "mul":
        for at in range(len(term.args) - 1):
            yield mul(*term.args[:at], term.args[at + 1], term.args[at], *term.args[at + 2 :]), "order"
    if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg":
        yield term.args[1].args[0] - term.args[0], "order"


def _moved(index: Expr, step: int) -> Expr:
    if index.op == "num":
        return num(index.label + step)
    if index.op == "add" and index.args[1:] == ((-num(1) if step > 0 else num(1)),):
        return index.args[0]
    return index + 1 if step > 0 else index - 1


def _over(divisor: int, term: Expr) -> Expr:
    return term.args[0] / _times(divisor, term.args[1]) if term.op == "div" else term / divisor


def _times(factor: int | Fraction, term: Expr) -> Expr:
    if term.op == "div" and term.args[1] is num(factor):
        return term.args[0]
    if term.op == "mul" and term.args[0].op == "num":
        return mul(factor * term.args[0].label, *term.args[1:])
    if term.op == "div" and term.args[1].op == "mul" and term.args[1].args[0].op == "num":
        first, *rest = term.args[1].args
        if first.label % factor == 0:
            return term.args[0] / mul(*[first.label / factor] * (first.label != factor), *rest)
    if term.op == "div":
        return _times(factor, term.args[0]) / term.args[1]
    if term.op == "num":
        return num(factor * term.label)
    return mul(factor, *(term.args if term.op == "mul" else [term]))

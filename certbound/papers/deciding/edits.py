"""The small edits that slips are undone by: a constant, sign, exponent, index, factor or norm, or two terms swapped."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from certbound.formula import Expr, num, sqrt
from certbound.papers.deciding.shapes import factors, is_nonnegative, negated
from certbound.papers.terms import domain_size, is_name, operators
from certbound.trusted.formulas.expr import mul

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
    if claim.op == "==":
        letters = sorted(
            {x for x in claim.subterms() if x.op == "var" and x.label in claim.free}, key=lambda x: x.label
        )
        yield from _edits(claim, partial(_factor_changes, letters))


def _throughout_a_side(claim: Expr) -> Iterator[Edit]:
    """A coefficient that is wrong in each term of the large side, or the number of terms of a sum, lost from it."""
    small, large = claim.args
    coefficients = {part.args[0] if part.op == "mul" else None for part in large.args} if large.op == "add" else set()
    if len(coefficients) == 1 and (old := coefficients.pop()) is not None and old.op == "num":
        for new in (num(old.label + 1), num(2 * old.label)):
            edited = large.with_args(*(mul(new, *part.args[1:]) for part in large.args))
            yield Edit(claim.with_args(small, edited), old, new, "constant")
    if claim.op == "<=" and large.op == "total" and large.args[1].op == "range" and "E" not in operators(claim):
        edited = domain_size(large.args[1]) * large
        yield Edit(claim.with_args(small, edited), large, edited, "count")


def _factor_changes(letters: list[Expr], term: Expr, parent: Expr, place: int) -> Iterator[tuple[Expr, str]]:
    """A letter that was lost from a product, or is one too many."""
    if parent.op in ("add", "==") and term.op not in ("num", "add"):
        yield from ((each, "factor") for letter in letters for each in (mul(letter, term), term / letter))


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
        yield from ((_moved(term, step), kind) for step in (1, -1))
    elif term.op == "num":
        values = dict.fromkeys((2 * term.label, term.label / 2, term.label + 1, term.label - 1, term.label**2))
        yield from ((num(value), "constant") for value in values if value > 0 and value != term.label)
    if is_index or term.op in ("law", "range", "every", "such", "interval") or (parent.binds and place):
        return
    if parent.op in _HOLDS_NUMBERS and term.op not in ("num", "neg"):
        yield from (
            (scaled, "constant") for scaled in (_times(2, term), _over(2, term), _times(4, term), _over(4, term))
        )
    makes_it_trivial = parent.op in ("<", "<=") and any(map(is_nonnegative, factors(term)))
    if parent.op in _HOLDS_NUMBERS - {"neg", "sqrt", "log", "Abs", "norm"} and not makes_it_trivial:
        yield negated(term), "sign"
    if (
        is_name(term)
        or term.op in ("norm", "inner", "trace", "Abs", "log")
        or (term.op == "add" and parent.op in ("mul", "div"))
    ):
        yield from ((power, "exponent") for power in (term**2, sqrt(term)) if parent.op not in ("pow", "at"))
    if term.op == "norm" and term.label in _NORMS and parent.op == "mul":
        yield from ((Expr("norm", term.args, label), "norm") for label in _NORMS if label != term.label)
    if term.op in ("sup", "inf") and parent.op not in ("<", "<="):
        yield Expr("inf" if term.op == "sup" else "sup", term.args, binds=term.binds), "order"
    if parent.op == "<=" and all(x.op in ("E", "Var", "total") for x in (term.args if term.op == "mul" else [term])):
        yield sqrt(term), "exponent"
    if term.op == "sqrt":
        yield term.args[0], "exponent"
    if term.op == "mul" and sum(x.op == "pow" and x.args[1] is num(2) for x in term.args) > 1:
        yield mul(*(x.args[0] if x.op == "pow" and x.args[1] is num(2) else x for x in term.args)), "exponent"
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

"""a_1 + ... + a_n as a sum, and a_1 ... a_n as a product."""

from certbound.formula import Expr, num, var
from certbound.papers.reading.cursor import Unknown
from certbound.papers.terms import binder, node, unused_name
from certbound.trusted.formulas.expr import add, mul

_DOTS = node(r"\dots")
_MINUS_DOTS = -_DOTS


def closed_form(op: str, parts: list[Expr]) -> Expr:
    """The "total" or the "product" of the parts, one of which may be dots."""
    if len(parts) == 1 and parts[0] not in (_DOTS, _MINUS_DOTS):
        return parts[0]
    combine = add if op == "total" else mul
    if _MINUS_DOTS in parts or parts.count(_DOTS) > 1:
        raise Unknown("the dots are not understood")
    if _DOTS not in parts:
        return combine(*parts)
    at = parts.index(_DOTS)
    if not 0 < at < len(parts) - 1:
        raise Unknown("the dots have no first and last term")
    index, ends = unused_name("k", *parts), list[tuple[Expr, Expr]]()
    general = _common(parts[at - 1], parts[at + 1], var(index), ends)
    if len(set(ends)) != 1 or ends[0][0].op != "num":
        raise Unknown("the terms around the dots do not differ in one index")
    low, high = ends[0]
    # Only steps of one are understood, so 2 + 4 + ... + n is not.
    if low not in (num(0), num(1)) and (at < 2 or parts[at - 2] is not general.subs({index: low.label - 1})):
        raise Unknown("the terms before the dots do not count up by one")
    return combine(*parts[: at - 1], binder(op, index, general, node("range", low, high)), *parts[at + 2 :])


def _common(first: Expr, last: Expr, index: Expr, ends: list[tuple[Expr, Expr]]) -> Expr:
    """What the two share, with `index` where they differ."""
    if first is last:
        return first
    if first.args and (first.op, first.label, first.binds, len(first.args)) == (
        last.op,
        last.label,
        last.binds,
        len(last.args),
    ):
        return first.with_args(*(_common(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True)))
    ends.append((first, last))
    return index

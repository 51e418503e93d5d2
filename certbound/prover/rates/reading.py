"""Reads O, o, Omega and Theta as inequalities with a constant. The verdict shows the reading."""

from collections.abc import Iterator
from typing import Any

from certbound.errors import InputError
from certbound.formula import (
    ZERO,
    Expr,
    Relation,
    add,
    as_names,
    as_propositions,
    as_relations,
    declarations,
    log,
    mul,
    var,
)
from certbound.formula.display import without_leftovers
from certbound.formula.functions import ORDERS
from certbound.trusted.constants.rates import Claim, Growth, Rate, relations_of
from certbound.trusted.formulas.propositions import Proposition, relations_in
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.question import Question

_MIRRORED = {"<=": ">=", ">=": "<=", "==": "=="}


def orders_in(*propositions: Proposition) -> list[Expr]:
    """Each occurrence."""

    def within(node: Expr) -> Iterator[Expr]:
        yield from [node] if node.op in ORDERS else []
        for arg in node.args if any(part.op in ORDERS for part in node.subterms()) else ():
            yield from within(arg)

    return [node for one in relations_in(*propositions) for side in (one.left, one.right) for node in within(side)]


def read_rate(claim: Any, assume: Any, integers: Any, large: Any, uniform: Any) -> tuple[Rate, tuple[Proposition, ...]]:
    """The question, and the claims as they were written."""
    claim, assume = (list(part) if isinstance(part, Iterator) else part for part in (claim, assume))
    written, (signs, declared) = as_propositions(claim), declarations(claim, assume)
    assumptions, growing, even = (*as_relations(assume), *signs), tuple(sorted(as_names(large))), as_names(uniform)
    if order := next(iter(orders_in(*assumptions)), None):
        raise InputError(f"{order} cannot be assumed. Give its constant a name, as in f <= C*n.")
    if not growing and (order := next((one for one in orders_in(*written) if one.op == "o"), None)):
        raise InputError(f'{order} needs to know what grows. Name it, as in large="n".')
    names = frozenset().union(*(part.free for part in (*written, *assumptions)))
    if missing := sorted({*growing, *even} - names):
        raise InputError(f"{missing[0]} does not occur. The variables are: {', '.join(sorted(names)) or 'none'}.")
    # A sum has no value at other limits, so this leaves out no point at which the claim says something.
    sums = [node for one in relations_in(*written) for node in one.gap.outer_subterms() if node.op == "Sum"]
    counted = {name for name in growing for node in sums for end in node.args[1:] if name in _plain_variables(end)}
    whole = as_names(integers) | declared | counted
    # An Abs is left out only if it is idle at every start, or the constant would not hold from there.
    eventually = region((*assumptions, *(var(name) >= 1 for name in growing)), whole)
    claims = tuple(part for one in written for part in _claims(one, eventually))
    Question(tuple(relations_of(*claims)), assumptions)  # refuses what is not a real formula
    return Rate(claims, assumptions, whole, growing, even), written


def _plain_variables(limit: Expr) -> frozenset[str]:
    if limit.op in ("floor", "ceiling"):
        return frozenset()
    return limit.free if limit.op == "var" else frozenset().union(*map(_plain_variables, limit.args))


def _claims(written: Proposition, where: Region) -> list[Claim]:
    if not (orders := orders_in(written)):
        return [written]
    if not isinstance(written, Relation) or written.op == "!=":
        raise InputError(f"{orders[0]} can stand only in an equation or an inequality of its own. Prove that alone.")
    if len(orders) > 1:
        raise InputError(f"{written} has more than one order. Keep one, as in f == g + O(a + b).")
    [order], op = orders, written.op[0] + "="
    on_the_right = order in written.right.subterms()
    value, side = (written.left, written.right) if on_the_right else (written.right, written.left)
    value, op, is_added = _solved(value, op if on_the_right else _MIRRORED[op], side, order, where)
    scale = _size(order.args[0], where)
    # In g - Theta(h) or exp(-Omega(h)), the sign is part of what is said.
    size = _size(value, where) if op == "==" and (is_added or order.op in ("O", "o")) else value
    if op == ">=" and order.op in ("O", "o"):
        if is_added:
            raise InputError(f"{written} has two readings. Write Omega for a lower bound, or f >= g - {order}.")
        op, size = "<=", -value
    if op == "<=" and order.op == "Omega":
        raise InputError(f"{written} says nothing, since Omega has no upper limit. Write O for an upper bound.")
    upper = [Growth(size <= scale, every=order.op == "o")] if order.op != "Omega" and op != ">=" else []
    lower = [Growth(size >= scale)] if order.op in ("Omega", "Theta") and op != "<=" else []
    return [*upper, *lower]


def _size(expr: Expr, where: Region) -> Expr:
    return expr if where.sign(expr) > 0 else abs(expr)


def _solved(value: Expr, op: str, side: Expr, order: Expr, where: Region) -> tuple[Expr, str, bool]:
    """`value op side` as `value op order`, and whether the order was merely added to the rest of its side."""
    is_added = True
    while side is not order:
        place = next(place for place, arg in enumerate(side.args) if order in arg.subterms())
        inner, others = side.args[place], [*side.args[:place], *side.args[place + 1 :]]
        is_added &= side.op == "add"
        if side.op == "add":
            value = value - add(*others)
        elif side.op == "neg":
            value, op = _negative(value), _MIRRORED[op]
        elif side.op == "exp":
            value = log(value)
        elif side.op == "pow" and place == 1:
            value, op = log(value) / log(others[0]), _scaled(op, log(others[0]), where, order)
        elif side.op == "mul" or (side.op == "div" and place == 0):
            factor = mul(*others)
            value, op = value / factor if side.op == "mul" else value * factor, _scaled(op, factor, where, order)
        else:
            raise InputError(
                f"{order} can be added, multiplied or an exponent, but cannot stand in {side}. Solve for it."
            )
        side = inner
    return value, op, is_added


def _negative(value: Expr) -> Expr:
    if value.op == "add" and value.args[-1].op == "neg":
        return value.args[-1].args[0] - add(*value.args[:-1])
    return ZERO if value is ZERO else without_leftovers(-value)


def _scaled(op: str, factor: Expr, where: Region, order: Expr) -> str:
    sign = where.sign(factor)
    if op != "==" and abs(sign) != POSITIVE:
        raise InputError(f"{order} is scaled by {factor}, whose sign is not known. Assume one, or move it inside.")
    return op if sign >= 0 else _MIRRORED[op]

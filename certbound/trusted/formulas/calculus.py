"""Differentiation, and the conditions under which it is valid."""

from functools import lru_cache

from certbound.errors import CertboundError
from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, mul
from certbound.trusted.formulas.functions import FUNCTIONS, log


class NotDifferentiable(CertboundError):
    """The formula depends on the variable through a step, a factorial, a sum or an integral."""


@lru_cache(maxsize=4096)
def derivative(expr: Expr, name: str) -> Expr:
    """The unsimplified derivative, valid where `expr` is defined and `smoothness_conditions` hold."""
    if name not in expr.free:
        return ZERO
    if expr.op == "var":
        return ONE
    args = expr.args
    if expr.op in FUNCTIONS and (definition := FUNCTIONS[expr.op].definition):
        return derivative(definition(*args), name)
    slopes = [] if expr.binds else [derivative(arg, name) for arg in args]
    if expr.op == "add":
        return add(*(slope for slope in slopes if slope is not ZERO))
    if expr.op == "neg":
        return -slopes[0]
    if expr.op == "mul":
        return add(*(mul(*args[:i], slope, *args[i + 1 :]) for i, slope in enumerate(slopes) if slope is not ZERO))
    if expr.op == "div":
        return slopes[0] / args[1] if slopes[1] is ZERO else (slopes[0] - expr * slopes[1]) / args[1]
    if expr.op == "pow":
        base, exponent = args
        if name in exponent.free:
            return expr * (slopes[1] * log(base) + exponent * slopes[0] / base)
        return ZERO if rational_constant(exponent) == 0 else exponent * base ** (exponent - 1) * slopes[0]
    if expr.op in FUNCTIONS and (rule := FUNCTIONS[expr.op].derivative):
        return rule(args[0]) * slopes[0]
    raise NotDifferentiable(f"{expr} cannot be differentiated in {name}")


def smoothness_conditions(expr: Expr, name: str) -> list[Relation]:
    """With its domain, these make `expr` infinitely differentiable in `name`."""
    found: list[Relation] = []
    for node in expr.outer_subterms():
        if name not in node.free:
            continue
        if node.op == "pow":
            exponent = rational_constant(node.args[1])
            found += [node.args[0] > 0] if exponent is None or exponent.denominator != 1 else []
        elif function := FUNCTIONS.get(node.op):
            found += smoothness_conditions(function.definition(*node.args), name) if function.definition else []
            found += function.smooth(*node.args)
    return list(dict.fromkeys(found))


def is_continuous(expr: Expr, name: str) -> bool:
    """Whether the shape of `expr` shows it continuous in `name` wherever it is defined."""
    return not any(
        node.binds or node.op in ("floor", "ceiling") or (node.op == "pow" and name in node.args[1].free)  # 0**x jumps
        for node in expr.outer_subterms()
        if name in node.free
    )

"""Formulas as a person would write them. The value is meant to stay the same, but nothing relies on that."""

from collections.abc import Callable, Iterable, Iterator

from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.formulas.expr import ONE, Expr, add, mul, num
from certbound.trusted.formulas.functions import sqrt

Factor = tuple[Expr, bool]  # and whether it stands above the fraction bar

_INK = {"div": 3, "mul": 0, "neg": 0, "add": 0, "exp": 3, "log": 4}


def length(expr: Expr) -> int:
    """Roughly, the ink on the page."""
    own = len(str(expr.label)) if expr.op == "num" else _INK.get(expr.op, 1)
    return own + max(len(expr.args) - 1, 0) + sum(map(length, expr.args))


def factors(node: Expr, above: bool = True) -> Iterator[Factor]:
    if node.op in ("mul", "div"):
        for place, arg in enumerate(node.args):
            yield from factors(arg, above != (node.op == "div" and place == 1))
    elif node.op == "neg":
        yield from [(num(-1), above), *factors(node.args[0], above)]
    else:
        yield node, above


def quotient(parts: Iterable[Factor]) -> Expr:
    listed = [(factor, above) for factor, above in parts if factor is not ONE]
    top, bottom = (mul(*(factor for factor, above in listed if above == side)) for side in (True, False))
    return top if bottom is ONE else top / bottom


def without_sign(node: Expr) -> Expr | None:
    """`node` without the minus sign it starts with, if it has one."""
    if node.op == "neg":
        return node.args[0]
    if node.op == "num" and node.label < 0:
        return num(-node.label)
    if node.op in ("mul", "div") and (first := without_sign(node.args[0])) is not None:
        return node.with_args(first, *node.args[1:])
    return None


def without_leftovers(node: Expr) -> Expr:
    """One node without what substitution leaves behind: 1x, -(-x), 1/(a/b), |2| and max{a, a}."""
    match node.op, node.args:
        case "mul", parts if ONE in parts:
            return mul(*(part for part in parts if part is not ONE))
        case "neg", (inner,) if (positive := without_sign(inner)) is not None:
            return positive
        case "div", (top, bottom) if top is ONE and bottom.op == "div":
            return bottom.args[1] if bottom.args[0] is ONE else bottom.args[1] / bottom.args[0]
        case "Abs", (inner,) if inner.op == "num" and inner.label >= 0:
            return inner
        case "Min" | "Max", (first, second) if first is second:
            return first
    return node


def under_one_root(expr: Expr) -> Expr:
    """sqrt(a)*sqrt(b)/sqrt(c), which is how SymPy keeps it, as sqrt(a*b/c)."""
    if expr.op not in ("mul", "div") or any(factor is num(-1) for factor, _ in factors(expr)):
        return expr.with_args(*map(under_one_root, expr.args))
    parts = [(under_one_root(factor), above) for factor, above in factors(expr)]
    roots = [(factor.args[0], above) for factor, above in parts if factor.op == "sqrt"]
    rest = [(factor, above) for factor, above in parts if factor.op != "sqrt"]
    if len(roots) < 2:
        return quotient(parts)
    for radicand in [radicand for radicand, above in roots if above and (radicand, False) in rest]:
        rest.remove((radicand, False))  # SymPy writes 1/sqrt(2) as sqrt(2)/2
        roots[roots.index((radicand, True))] = radicand, False
    is_above = any(above for _, above in roots)
    return quotient([*rest, (sqrt(quotient((radicand, above == is_above) for radicand, above in roots)), is_above)])


def oriented(expr: Expr, is_negative: Callable[[Expr], bool]) -> Expr:
    """With 1 - p in place of p - 1 where that is the positive one, and with subtracted terms last."""
    args = [oriented(arg, is_negative) for arg in expr.args]
    if expr.op == "neg":
        return _negated(args[0])
    if expr.op == "add":
        terms = (term for part in args for term in (part.args if part.op == "add" else [part]))
        return add(*sorted(terms, key=lambda term: (term.op == "neg", term.op == "num")))
    flips, powers = 0, [1] * len(args) if expr.op in ("mul", "div") else [_whole_exponent(expr)]
    for place, (arg, power) in enumerate(zip(args, powers, strict=False)):
        if power and (arg.op == "neg" or (arg.op == "add" and is_negative(arg))):
            args[place], flips = oriented(_negated(arg), is_negative), flips + power
    result = expr.with_args(*(sorted(args, key=_rank) if expr.op == "mul" else args))
    return -result if flips % 2 else result


def _rank(factor: Expr) -> tuple[int, str]:
    """Constants, then powers of variables by name, then the rest."""
    base = factor.args[0] if factor.op == "pow" and not factor.args[1].free else factor
    return (1, base.label) if base.op == "var" else (2 if base.free else 0, "")


def _whole_exponent(expr: Expr) -> int:
    """0 unless `expr` is a whole power."""
    exponent = rational_constant(expr.args[1]) if expr.op == "pow" else None
    return int(exponent) if exponent is not None and exponent.denominator == 1 else 0


def _negated(expr: Expr) -> Expr:
    return add(*map(_negated, expr.args)) if expr.op == "add" else without_leftovers(-expr)

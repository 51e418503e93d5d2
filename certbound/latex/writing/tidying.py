"""What an author does to a formula after putting values into it. The value stays the same wherever it has one."""

from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import TypeVar, cast

from certbound.formula import ONE, ZERO, Expr, Relation, add, mul, num
from certbound.formula.display import factors, quotient, without_leftovers, without_sign

Part = TypeVar("Part", bound=str | Expr | Relation)
_SUMS = ("big", "Mean", "ClassSum")
_SMALL = 3  # nodes in a denominator that reads better in front of a sum


@lru_cache(maxsize=2**14)
def tidy(node: Expr) -> Expr:
    node = without_leftovers(node.with_args(*map(tidy, node.args)))
    if node.op == "mul":
        node = mul(*(part for factor in node.args for part in (factor.args if factor.op == "mul" else [factor])))
    match node.op, node.args:
        case "add", terms:
            return _sum(terms)
        case "mul" | "div", _ if _is_untidy(node):
            return _product(node)
        case "div", (top, bottom) if top.op in _SUMS and bottom.size <= _SMALL:
            return ONE / bottom * top
        case "pow", (base, power) if base.op == power.op == "num" and power.label in (1, 2, 3):
            return num(base.label**power.label)
        case "pow", (base, power) if power is num(2) and base.op == "mul" and without_sign(base) is None:
            return tidy(mul(*(factor**2 for factor in base.args)))
        case "pow", (base, power) if power is num(2) and base.op == "sqrt":
            return base.args[0]
        case "pow", (base, power) if power is ONE:
            return base
        case "pow", (base, power) if power is num(2) and (positive := without_sign(base)) is not None:
            return tidy(positive**2)
        case "Abs", (inside,) if (positive := without_sign(inside)) is not None:
            return tidy(abs(positive))
    return node


def tidied(part: Part) -> Part:
    """For a formula of either kind among words."""
    if isinstance(part, str):
        return part
    return cast(Part, part.map(tidy) if isinstance(part, Relation) else tidy(part))


def _sum(terms: tuple[Expr, ...]) -> Expr:
    flat = [part for term in terms for part in (term.args if term.op == "add" else [term])]
    opened = [part for term in flat for part in _without_brackets(term)]
    is_cancelling = len(opened) > 2 and any(without_sign(term) in opened for term in opened)
    kept = [term for term in (opened if is_cancelling else flat) if ZERO not in (term, without_sign(term))]
    for term in [term for term in kept if is_cancelling]:
        if (positive := without_sign(term)) in kept:
            kept.remove(term)
            kept.remove(positive)
    return add(*kept) if kept else ZERO


def _without_brackets(term: Expr) -> list[Expr]:
    is_difference = term.op == "neg" and term.args[0].op == "add"
    return [without_leftovers(-part) for part in term.args[0].args] if is_difference else [term]


def _is_untidy(node: Expr) -> bool:
    """It has a fraction within a fraction, a factor of 0, a sign inside, or numbers that are still to be multiplied."""
    parts = list(factors(node))
    numbers = [(part.label, is_above) for part, is_above in parts if part.op == "num" and part is not ONE]
    value = prod(number if is_above else 1 / number for number, is_above in numbers if number)
    needed = (abs(value.numerator) != 1) + (value.denominator != 1) + (value < 0)
    is_stacked = node.op == "div" and any(map(_has_fraction, node.args)) and not any(p.op in _SUMS for p, _ in parts)
    is_misplaced = node.op == "mul" and any(map(_belongs_in_front, node.args[1:]))
    is_defined = (Fraction(0), False) not in numbers
    return is_defined and (is_stacked or is_misplaced or len(numbers) > needed or node.args[-1] is ONE)


def _belongs_in_front(factor: Expr) -> bool:
    return factor.op in ("num", "neg") or (factor.op == "div" and any(part.op == "num" for part in factor.args))


def _has_fraction(node: Expr) -> bool:
    return node.op == "div" or (node.op in ("mul", "neg") and any(map(_has_fraction, node.args)))


def _product(node: Expr) -> Expr:
    parts = list(factors(node))
    value = prod((p.label if is_above else 1 / p.label for p, is_above in parts if p.op == "num"), start=Fraction(1))
    rest = [(part, is_above) for part, is_above in parts if part.op != "num"]
    if not value or not rest:
        return num(value)
    sums = [part for part, is_above in rest if is_above and part.op in _SUMS][-1:]
    for each in sums:
        rest.remove((each, True))
    front = quotient([(num(abs(value.numerator)), True), (num(value.denominator), False), *rest])
    size = mul(*(part for part in (front, *sums) if part is not ONE))
    return -size if value < 0 else size

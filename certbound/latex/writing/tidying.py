"""What an author does to a formula after putting values into it. Its value stays the same."""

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
def tidy(node: Expr, cancel: bool = False) -> Expr:
    """With `cancel` terms may vanish. That is for proofs only: a hypothesis also says that its terms have values."""
    node = without_leftovers(node.with_args(*(tidy(arg, cancel) for arg in node.args)))
    node = _cancelled(node) if cancel else node
    if node.op in ("add", "mul"):
        node = node.with_args(*(part for arg in node.args for part in (arg.args if arg.op == node.op else [arg])))
    match node.op, node.args:
        case "add", terms:
            return _sum([term for term in terms if ZERO not in (term, without_sign(term))])
        case "mul" | "div", _ if _is_untidy(node):
            return _product(node)
        case "div", (top, bottom) if top.op == "big" and bottom.size <= _SMALL:
            return ONE / bottom * top
        case "pow", (base, power):
            return _power(base, power, cancel)
        case "Abs", (inside,) if (positive := without_sign(inside)) is not None:
            return tidy(abs(positive))
    return ONE if node.op == "exp" and node.args[0] is ZERO else node


def tidied(part: Part, cancel: bool = False) -> Part:
    """For a formula of either kind among words."""
    if isinstance(part, str):
        return part
    return cast(Part, part.map(lambda side: tidy(side, cancel)) if isinstance(part, Relation) else tidy(part, cancel))


def _cancelled(node: Expr) -> Expr:
    match node.op, node.args:
        case "add", terms:
            kept = [part for term in terms for part in _summands(term)]
            count = len(kept)
            for term in kept[:] if count > 2 else ():
                if (positive := without_sign(term)) in kept:
                    kept.remove(term)
                    kept.remove(positive)
            return _sum(kept) if len(kept) < count else node
        case "div", (top, bottom) if top is bottom:
            return ONE
        case "mul", parts if ZERO in parts:
            return ZERO
        case "pow", (base, power) if power is num(2) and base.op == "sqrt":
            return base.args[0]
        case "exp", (power,) if power.op == "log":
            return power.args[0]
        case "exp", (power,) if (positive := without_sign(power)) is not None and positive.op == "log":
            return tidy(quotient([(part, not is_above) for part, is_above in factors(positive.args[0])]))
    return node


def _sum(terms: list[Expr]) -> Expr:
    return add(*terms) if terms else ZERO


def _summands(term: Expr) -> list[Expr]:
    if term.op == "neg" and term.args[0].op == "add":
        return [without_leftovers(-part) for part in term.args[0].args]
    return list(term.args) if term.op == "add" else [term]


def _power(base: Expr, power: Expr, cancel: bool) -> Expr:
    if base.op == power.op == "num" and power.label in (1, 2, 3):
        return num(base.label**power.label)
    if power is num(2) and (positive := without_sign(base)) is not None:
        return tidy(positive**2, cancel)
    if power is num(2) and base.op in ("mul", "div"):
        return tidy(base.with_args(*(factor**2 for factor in base.args)), cancel)
    return base if power is ONE else base**power


def _is_untidy(node: Expr) -> bool:
    """It has a fraction within a fraction, a sign inside, or numbers that are still to be multiplied."""
    parts = list(factors(node))
    numbers = [(part.label, is_above) for part, is_above in parts if part.op == "num" and part is not ONE]
    value = prod(number if is_above else 1 / number for number, is_above in numbers if number)
    needed = (abs(value.numerator) != 1) + (value.denominator != 1) + (value < 0)
    is_stacked = node.op == "div" and any(map(_has_fraction, node.args)) and not any(p.op in _SUMS for p, _ in parts)
    is_misplaced = node.op == "mul" and any(map(_belongs_in_front, node.args[1:]))
    has_zero = any(not number for number, _ in numbers)
    return not has_zero and (is_stacked or is_misplaced or len(numbers) > needed or node.args[-1] is ONE)


def _belongs_in_front(factor: Expr) -> bool:
    return factor.op in ("num", "neg") or (factor.op == "div" and any(part.op == "num" for part in factor.args))


def _has_fraction(node: Expr) -> bool:
    return node.op == "div" or (node.op in ("mul", "neg") and any(map(_has_fraction, node.args)))


def _product(node: Expr) -> Expr:
    parts = list(factors(node))
    value = prod((p.label if is_above else 1 / p.label for p, is_above in parts if p.op == "num"), start=Fraction(1))
    rest = [(part, is_above) for part, is_above in parts if part.op != "num"]
    if not rest:
        return num(value)
    sums = [part for part, is_above in rest if is_above and part.op in _SUMS][-1:]
    for each in sums:
        rest.remove((each, True))
    front = quotient([(num(abs(value.numerator)), True), (num(value.denominator), False), *rest])
    size = mul(*(part for part in (front, *sums) if part is not ONE))
    return -size if value < 0 else size

"""A real term as a sum of products, and which way it moves with each of its atoms."""

from collections.abc import Iterator
from fractions import Fraction

from certbound.formula import Expr, num
from certbound.papers.terms import REAL_OPERATORS
from certbound.trusted.formulas.expr import mul

MOST_SUMMANDS = 24


def summands(term: Expr, distribute: bool = True) -> list[Expr]:
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg, distribute)]
    if term.op == "neg":
        return [negated(part) for part in summands(term.args[0], distribute)]
    if term.op == "div" and distribute:
        return [part / term.args[1] for part in summands(term.args[0])]
    if term.op == "mul" and distribute:
        products: list[tuple[Expr, ...]] = [()]
        for parts in map(summands, term.args):
            products = [(*product, part) for product in products for part in parts]
            if len(products) > MOST_SUMMANDS:
                return [term]
        return [mul(*product) for product in products]
    return [] if term is num(0) else [term]


def negated(term: Expr) -> Expr:
    return term.args[0] if term.op == "neg" else -term


def gap_parts(goal: Expr) -> list[Expr]:
    """The summands of the right side minus the left."""
    return [*summands(goal.args[1]), *map(negated, summands(goal.args[0]))]


def factors(product: Expr) -> list[Expr]:
    """Those of its numerator, without signs."""
    if product.op in ("mul", "neg", "div"):
        return [part for arg in (product.args[:1] if product.op == "div" else product.args) for part in factors(arg)]
    return [product]


def with_factor(product: Expr, old: Expr, new: Expr) -> Expr:
    """`product` with `new` for the first of its factors that is `old`."""
    if product is old:
        return new
    place = next(place for place, arg in enumerate(product.args) if old in factors(arg))
    return product.with_args(
        *product.args[:place], with_factor(product.args[place], old, new), *product.args[place + 1 :]
    )


def number_and_rest(product: Expr) -> tuple[Fraction, Expr]:
    if product.op == "num":
        return product.label, num(1)
    if product.op not in ("mul", "neg", "div"):
        return Fraction(1), product
    numbers, rests = zip(*map(number_and_rest, product.args), strict=True)
    if product.op == "neg":
        return -numbers[0], rests[0]
    if product.op == "div":
        return (
            (numbers[0] / numbers[1], rests[0] if rests[1] is num(1) else rests[0] / rests[1])
            if numbers[1]
            else (Fraction(1), product)
        )
    value = Fraction(1)
    for number in numbers:
        value *= number
    return value, mul(*(rest for rest in rests if rest is not num(1)))


def directions(term: Expr, rises: bool = True) -> Iterator[tuple[Expr, bool]]:
    """Each atom, and whether the term seems to rise with it: every other factor is taken to be positive."""
    if term.op not in REAL_OPERATORS or term.op == "var":
        yield term, rises
        return
    negatives = sum(number_and_rest(arg)[0] < 0 for arg in term.args) if term.op in ("mul", "div") else 0
    for place, arg in enumerate(term.args):
        others = negatives - (term.op in ("mul", "div") and number_and_rest(arg)[0] < 0)
        turns = others + (term.op == "neg") + (term.op == "div" and place == 1)
        yield from directions(arg, rises == (turns % 2 == 0))


def is_nonnegative(term: Expr) -> bool:
    """By its form alone."""
    match term.op, term.args:
        case "num", _:
            return term.label >= 0
        case "pow", (base, exponent):
            return (exponent.op == "num" and exponent.label % 2 == 0) or is_nonnegative(base)
        case "total" | "sup" | "inf" | "product", (body, *_):
            return is_nonnegative(body)
        case "add" | "mul" | "div", parts:
            return all(map(is_nonnegative, parts))
        case "inner", (left, right):
            return left is right
    return term.op in ("Abs", "exp", "sqrt", "norm", "indicator", "size")


def is_an_expectation(term: Expr) -> bool:
    return term.op == "total" and term.args[1].op == "law"

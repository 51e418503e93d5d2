"""What a paper's proof may assume of the operators that the logic cannot define. A result lists each that it used.

They are about matrices, norms, conditional expectations, and sums and products that are not over a finite range. Each
makes a proposition from the terms that it is given, or refuses them. The tests check each on finite models.
"""

import re
from collections.abc import Callable

from certbound.errors import ProofError
from certbound.formula import Expr, exp, log, num, oo, var
from certbound.papers.terms import (
    EUCLIDEAN,
    IDENTITY,
    at_most,
    body_at,
    conjunction,
    equal,
    for_each,
    implies,
    is_discrete,
    is_finite,
    node,
    over,
)

Schema = Callable[..., Expr]
HYPOTHESES: dict[Schema, str] = {}  # with the words that a result lists it in
_ZERO = num(0)
# Given an event, an expectation is one number, and its own average.
_EVENT = re.compile(r"[=<>]|\\(not)?in\b|\\(cap|cup|neg)|[{,]([ABC](_(bar|cal))?(\^\W?c\W?)?[,}]|E|Omega)")
_DUALS = {"2": "2", "F": "F", "1": "inf", "inf": "1", "": "*", "*": "", "L1": "Linf", "Linf": "L1"}


def _hypothesis(name: str) -> Callable[[Schema], Schema]:
    def register(schema: Schema) -> Schema:
        HYPOTHESES[schema] = name
        return schema

    return register


def require(applies: object) -> None:
    if not applies:
        raise ProofError("The law does not apply.")


def is_norm(term: Expr) -> bool:
    """The "norms" with a subscript of 0, or with a parameter, need not be ones."""
    return term.op == "norm" and term.label != "0" and len(term.args) == 1


@_hypothesis("the tower rule")
def tower(outer: Expr) -> Expr:
    inner = outer.args[0]
    require(outer.op == inner.op == "total" and outer.args[1] is node("law", label="") and inner.args[1].op == "law")
    require(outer.binds == inner.binds and inner.args[1].label.startswith("|"))
    require(not _EVENT.search(inner.args[1].label))
    return equal(outer, over(outer, inner.args[0]))


@_hypothesis("a sum of non-negative terms is at least each")
def term_of_sum(total: Expr, member: Expr) -> Expr:
    require(total.op == "total" and is_discrete(total.args[1]))
    signs = for_each(total, at_most(_ZERO, total.args[0]))
    return implies(signs, node("in", member, total.args[1]), at_most(body_at(total, member), total))


@_hypothesis("a series is its first term plus the rest")
def first_of_series(total: Expr) -> Expr:
    require(total.op == "total" and total.args[1].op == "range" and total.args[1].args[1] is oo)
    low = total.args[1].args[0]
    require(low is not -oo)
    return equal(total, total.with_args(total.args[0], node("range", low + 1, oo)) + body_at(total, low))


def geometric_ratio(total: Expr) -> Expr:
    """The r of a sum of r^(k + c) or r^(c - k) over a range."""
    (power, domain), index = total.args, var(str(total.binds))
    require(total.op == "total" and power.op == "pow" and domain.op == "range")
    ratio, exponent = power.args
    moving = [part for part in (exponent.args if exponent.op == "add" else [exponent]) if index.label in part.free]
    require(index.label not in ratio.free and (moving == [index] or (moving == [-index] and is_finite(domain))))
    return ratio


@_hypothesis("the geometric series")
def geometric_series(total: Expr) -> Expr:
    ratio, (low, high) = geometric_ratio(total), total.args[1].args
    require(low is not -oo and high is oo)
    return implies(node("<", _ZERO, ratio), node("<", ratio, num(1)), equal((1 - ratio) * total, body_at(total, low)))


@_hypothesis("the definition of a product")
def product_of_positives(product: Expr) -> Expr:
    require(product.op == "product")
    body = product.args[0]
    by_logs = implies(for_each(product, node("<", _ZERO, body)), equal(product, exp(over(product, log(body)))))
    return conjunction([by_logs, implies(for_each(product, at_most(_ZERO, body)), at_most(_ZERO, product))])


@_hypothesis("a sup or inf over a finite set is attained")
def attained_if_finite(extreme: Expr) -> Expr:
    require(extreme.op in ("sup", "inf"))
    point, domain = over(extreme, extreme.args[0], "argmax" if extreme.op == "sup" else "argmin"), extreme.args[1]
    claim = conjunction([node("in", point, domain), equal(extreme, body_at(extreme, point))])
    return claim if is_finite(domain) else implies(node("holds", node("finite", domain)), claim)


@_hypothesis("the definition of a norm")
def norm_sign(norm: Expr) -> Expr:
    require(norm.op == "norm")
    return at_most(_ZERO, norm)


@_hypothesis("the definition of a norm")
def norm_squared(norm: Expr) -> Expr:
    require(norm.op == "norm" and norm.label in EUCLIDEAN)
    square = node("inner", *norm.args * 2)
    return conjunction([equal(norm * norm, square), at_most(_ZERO, square), at_most(_ZERO, norm)])


@_hypothesis("the definition of a norm")
def homogeneity(norm: Expr, factor: Expr) -> Expr:
    require(is_norm(norm))
    return equal(norm.with_args(node("scale", factor, norm.args[0])), abs(factor) * norm)


@_hypothesis("the triangle inequality")
def triangle(norm: Expr, other: Expr) -> Expr:
    require(is_norm(norm))
    return at_most(norm.with_args(node("plus", norm.args[0], other)), norm + norm.with_args(other))


@_hypothesis("the triangle inequality")
def triangle_total(total: Expr) -> Expr:
    size = total.args[0]
    require(total.op == "total" and (size.op == "Abs" or is_norm(size)))
    return at_most(size.with_args(over(total, size.args[0], "total" if size.op == "Abs" else "totals")), total)


@_hypothesis("Hölder's inequality")
def holder(first: Expr, second: Expr) -> Expr:
    require(is_norm(first) and is_norm(second) and _DUALS.get(first.label) == second.label)
    return at_most(abs(node("inner", first.args[0], second.args[0])), first * second)


@_hypothesis("the dual norm")
def dual_norm(largest: Expr) -> Expr:
    """The sup of an inner product over a ball."""
    require(largest.op == "sup" and largest.args[1].op == "such" and largest.binds not in largest.args[1].free)
    point = var(str(largest.binds))
    ball, other = body_at(largest.args[1], point), _paired_with(point, largest.args[0])
    require(ball.op == "<=" and is_norm(norm := ball.args[0]) and norm.args[0] is point and norm.label in _DUALS)
    radius, dual = ball.args[1], node("norm", other, label=_DUALS[ball.args[0].label])
    require(point.label not in other.free | radius.free)
    return implies(at_most(_ZERO, radius), equal(largest, radius * dual))


def _paired_with(point: Expr, product: Expr) -> Expr:
    """The v of <point, v>, however that is written."""
    match product.op, product.args:
        case "inner", (first, second) if point in product.args:
            return second if first is point else first
        case "trace", (chain,) if chain.op == "matmul" and chain.args[0] is node("transpose", point):
            return chain.args[1]
        case "mul", (factor, rest):
            return node("scale", factor, _paired_with(point, rest))
    raise ProofError("That is no inner product with the variable.")


@_hypothesis("the definition of the operator norm")
def operator_norm(matrix: Expr, norm: Expr) -> Expr:
    require(is_norm(norm) and norm.label in ("2", "F", "op"))
    spectral, frobenius = (node("norm", matrix, label=label) for label in ("op", "F"))
    image = norm.with_args(node("matmul", matrix, norm.args[0]))
    return conjunction([at_most(image, spectral * norm), at_most(spectral, frobenius)])


@_hypothesis("the order of the p-norms")
def norm_order(vector: Expr) -> Expr:
    """The 1-norm and the ∞-norm of a function or a matrix have other labels."""
    largest, middle, least = (node("norm", vector, label=label) for label in ("1", "2", "inf"))
    return conjunction([at_most(least, middle), at_most(middle, largest)])


@_hypothesis("the definition of an inverse")
def cancellation(inverse: Expr, rest: Expr) -> Expr:
    require(inverse.op == "inverse")
    products = node("matmul", inverse, inverse.args[0]), node("matmul", inverse.args[0], inverse), IDENTITY
    left, right, neither = (node("trace", node("matmul", product, rest)) for product in products)
    return conjunction([equal(left, neither), equal(right, neither)])

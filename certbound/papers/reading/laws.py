"""What the operators are taken to obey, wherever the terms that a paper writes have values.

Each law makes a proposition from the terms that it is given, or refuses them. The tests check each on finite models.
A sum or an integral is taken to run upwards, which a proof then has to show: see `grounds.needs_of_limits`.
"""

from collections.abc import Callable

from certbound.errors import ProofError
from certbound.formula import Expr, call, exp, log, num, oo, var
from certbound.papers.reading.meaning import EUCLIDEAN
from certbound.papers.terms import (
    IDENTITY,
    INDEX_LETTERS,
    at_most,
    binder,
    body_at,
    conjunction,
    domain_size,
    equal,
    implies,
    node,
    unused_name,
)

Law = Callable[..., Expr]
LAWS: dict[Law, str] = {}  # with the name that a result cites it by, if it has one
_ZERO, _ONE = num(0), num(1)
_WITNESSES = {"sup": "argmax", "inf": "argmin", "argmax": "argmax", "argmin": "argmin", "exists": "example"}
_DUALS = {("2", "2"), ("F", "F"), ("1", "inf"), ("inf", "1"), ("", "*"), ("*", "")}
_DUALS |= {("L1", "Linf"), ("Linf", "L1")}


def _law(name: str = "") -> Callable[[Law], Law]:
    def register(law: Law) -> Law:
        LAWS[law] = name
        return law

    return register


def _require(applies: object) -> None:
    if not applies:
        raise ProofError("The law does not apply.")


def over(total: Expr, body: Expr, op: str = "total") -> Expr:
    """A binder with the variable and the domain of `total`."""
    return binder(op, str(total.binds), body, total.args[1])


def for_each(term: Expr, claim: Expr) -> Expr:
    """`claim` holds at each point of the domain of the binder `term`."""
    x = var(unused_name(str(term.binds), term.args[1], binder("all", str(term.binds), claim)))
    return binder("all", x.label, implies(node("in", x, term.args[1]), claim.subs({str(term.binds): x})))


def is_nonnegative(term: Expr) -> bool:
    """By its form alone."""
    if term.op == "pow":
        exponent = term.args[1]
        return (exponent.op == "num" and exponent.label % 2 == 0) or is_nonnegative(term.args[0])
    if term.op in ("total", "sup", "inf", "product"):
        return is_nonnegative(term.args[0])
    if term.op in ("add", "mul", "div"):
        return all(map(is_nonnegative, term.args))
    is_square = term.op == "inner" and term.args[0] is term.args[1]
    return (
        term.label >= 0
        if term.op == "num"
        else is_square or term.op in ("Abs", "exp", "sqrt", "norm", "indicator", "size")
    )


def is_discrete(domain: Expr) -> bool:
    """Whether a total over it is a sum."""
    return domain.op not in ("law", "interval", "measure")


def is_finite(domain: Expr) -> bool:
    return (domain.op == "range" and oo not in domain.args) or (domain.op == "every" and domain.label in INDEX_LETTERS)


@_law()
def sign(term: Expr) -> Expr:
    _require(is_nonnegative(term))
    return at_most(_ZERO, term)


@_law()
def limits(member: Expr, domain: Expr) -> Expr:
    _require(domain.op in ("range", "interval"))
    ends = [at_most(domain.args[0], member)] * (domain.args[0] is not -oo) + [at_most(member, domain.args[1])] * (
        domain.args[1] is not oo
    )
    return implies(node("in", member, domain), conjunction(ends or [equal(_ZERO, _ZERO)]))


@_law()
def total_of_one(domain: Expr) -> Expr:
    _require(not {oo, -oo} & set(domain.args))
    return equal(binder("total", unused_name("x", domain), _ONE, domain), domain_size(domain))


@_law()
def monotone(total: Expr) -> Expr:
    _require(total.op == "total")
    return implies(for_each(total, at_most(_ZERO, total.args[0])), at_most(_ZERO, total))


@_law()
def probability(total: Expr) -> Expr:
    _require(total.op == "total" and total.args[0].op == "indicator" and total.args[1].op == "law")
    return at_most(total, _ONE)


@_law()
def one_term(total: Expr, member: Expr) -> Expr:
    _require(total.op == "total" and is_discrete(total.args[1]) and is_nonnegative(total.args[0]))
    return implies(node("in", member, total.args[1]), at_most(body_at(total, member), total))


@_law("exchanging totals")
def exchange(outer: Expr) -> Expr:
    inner = outer.args[0]
    _require(outer.op == inner.op == "total" and outer.binds != inner.binds)
    _require(outer.binds not in inner.args[1].free and inner.binds not in outer.args[1].free)
    return equal(outer, over(inner, over(outer, inner.args[0])))


@_law("the tower rule")
def tower(outer: Expr) -> Expr:
    inner = outer.args[0]
    _require(outer.op == inner.op == "total" and outer.args[1] is node("law", label="") and inner.args[1].op == "law")
    _require(outer.binds == inner.binds and inner.args[1].label.startswith("|"))
    return equal(outer, over(outer, inner.args[0]))


@_law("telescoping")
def shift(total: Expr) -> Expr:
    _require(total.op == "total" and total.args[1].op == "range" and is_finite(total.args[1]))
    low, high = total.args[1].args
    shifted = over(total, body_at(total, var(str(total.binds)) + 1))
    moved = binder("total", str(total.binds), total.args[0], node("range", low + 1, high + 1))
    return conjunction([equal(shifted, total + body_at(total, high + 1) - body_at(total, low)), equal(shifted, moved)])


@_law("splitting a sum")
def ends(total: Expr) -> Expr:
    _require(total.op == "total" and total.args[1].op == "range")
    low, high = total.args[1].args
    rest = [(node("range", low + 1, high), low), *([(node("range", low, high - 1), high)] if high is not oo else [])]
    split = conjunction(equal(total, total.with_args(total.args[0], part) + body_at(total, end)) for part, end in rest)
    return split if high is oo else implies(at_most(low, high), split)


@_law("Jensen's inequality")
def jensen(total: Expr) -> Expr:
    """For the function at the top of the body."""
    outer, size = total.args[0], domain_size(total.args[1])
    _require(total.op == "total" and outer.args and not {oo, -oo} & set(total.args[1].args))
    inside = outer.args[0]
    if outer.op == "pow" and outer.args[1] is num(2):
        return conjunction(at_most(over(total, part) ** 2, size * total) for part in (inside, abs(inside)))
    _require(outer.op in ("exp", "log", "sqrt"))
    mean = over(total, inside) / size
    if outer.op == "exp":
        return implies(node("<", _ZERO, size), at_most(size * exp(mean), total))
    signs = for_each(total, node("<" if outer.op == "log" else "<=", _ZERO, inside))
    return implies(
        signs, node("<", _ZERO, size), conjunction([at_most(total, size * call(outer.op, mean)), at_most(_ZERO, mean)])
    )


@_law("the triangle inequality")
def triangle_total(total: Expr) -> Expr:
    outer = total.args[0]
    _require(total.op == "total" and (outer.op == "Abs" or _is_norm(outer)))
    _require(not any(total.binds in arg.free for arg in outer.args[1:]))
    whole = over(total, outer.args[0], "total" if outer.op == "Abs" else "totals")
    return at_most(outer.with_args(whole, *outer.args[1:]), total)


@_law("the Cauchy–Schwarz inequality")
def cauchy_schwarz_total(first: Expr, other: Expr) -> Expr:
    """`first` and `other` total squares over one domain."""
    _require(first.op == other.op == "total" and first.args[1] is other.args[1] and first.binds not in other.free)
    squares = first.args[0], body_at(other, var(str(first.binds)))
    _require(all(square.op == "pow" and square.args[1] is num(2) for square in squares))
    a, b = (square.args[0] for square in squares)
    return conjunction(at_most(over(first, each) ** 2, first * other) for each in (a * b, abs(a * b), abs(a) * abs(b)))


@_law()
def product_as_sum(product: Expr) -> Expr:
    body = product.args[0]
    _require(product.op == "product")
    if body.op == "exp":
        return equal(product, exp(over(product, body.args[0])))
    return implies(for_each(product, node("<", _ZERO, body)), equal(log(product), over(product, log(body))))


@_law()
def constant_product(product: Expr) -> Expr:
    body, domain = product.args
    _require(product.op == "product" and product.binds not in body.free and not {oo, -oo} & set(domain.args))
    return equal(product, exp(domain_size(domain) * body.args[0]) if body.op == "exp" else body ** domain_size(domain))


@_law("the geometric series")
def geometric(total: Expr) -> Expr:
    """Of r^k or r^(c - k)."""
    (power, domain), index = total.args, var(str(total.binds))
    _require(total.op == "total" and power.op == "pow" and domain.op == "range" and is_finite(domain))
    ratio, exponent = power.args
    moving = [part for part in (exponent.args if exponent.op == "add" else [exponent]) if index.label in part.free]
    _require(index.label not in ratio.free and moving in ([index], [-index]))
    first, last = (body_at(total, end) for end in domain.args[:: 1 if moving == [index] else -1])
    return implies(
        node("<", _ZERO, ratio), conjunction([equal((1 - ratio) * total, first - ratio * last), node("<", _ZERO, last)])
    )


@_law()
def log_of_ratios(total: Expr) -> Expr:
    _require(total.op == "total" and total.args[0].op == "log" and total.args[0].args[0].op == "div")
    top, bottom = total.args[0].args[0].args
    signs = for_each(total, conjunction(node("<", _ZERO, part) for part in (top, bottom)))
    return implies(signs, equal(total, over(total, log(top) - log(bottom))))


def _ordered(extreme: Expr, nearer: Expr, further: Expr) -> Expr:
    _require(extreme.op in ("sup", "inf", "argmax", "argmin"))
    return at_most(nearer, further) if extreme.op in ("sup", "argmax") else at_most(further, nearer)


@_law("the definition of sup and inf")
def bound(extreme: Expr, member: Expr) -> Expr:
    best = extreme if extreme.op in ("sup", "inf") else body_at(extreme, extreme)
    return implies(node("in", member, extreme.args[1]), _ordered(extreme, body_at(extreme, member), best))


@_law("the definition of sup and inf")
def best_bound(extreme: Expr, factor: Expr, limit: Expr) -> Expr:
    _require(extreme.op in ("sup", "inf") and extreme.binds not in factor.free | limit.free)
    each = for_each(extreme, _ordered(extreme, factor * extreme.args[0], limit))
    return implies(each, at_most(_ZERO, factor), _ordered(extreme, factor * extreme, limit))


def witness(term: Expr) -> Expr:
    """A point at which a sup or an inf is attained, or an existential claim holds."""
    return over(term, term.args[0], _WITNESSES[term.op])


@_law()
def attained(term: Expr) -> Expr:
    """An argmin or argmax that is written exists. Otherwise the domain has to be finite."""
    point, domain = witness(term), term.args[1]
    if term.op == "exists":
        return implies(term, conjunction([node("in", point, domain), body_at(term, point)]))
    value = over(term, term.args[0], "sup" if point.op == "argmax" else "inf")
    claim = conjunction([node("in", point, domain), equal(value, body_at(term, point))])
    return claim if term is point or is_finite(domain) else implies(node("holds", node("finite", domain)), claim)


def _is_norm(term: Expr) -> bool:
    """The "norms" with a subscript of 0, or with a parameter, need not be ones."""
    return term.op == "norm" and term.label != "0" and len(term.args) == 1


@_law()
def norm_squared(norm: Expr) -> Expr:
    _require(norm.op == "norm" and norm.label in EUCLIDEAN)
    return conjunction([equal(norm * norm, node("inner", *norm.args * 2)), sign(node("inner", *norm.args * 2))])


@_law()
def homogeneity(norm: Expr, factor: Expr) -> Expr:
    _require(_is_norm(norm))
    return equal(norm.with_args(node("scale", factor, norm.args[0])), abs(factor) * norm)


@_law("the triangle inequality")
def triangle(norm: Expr, other: Expr) -> Expr:
    _require(_is_norm(norm))
    return at_most(norm.with_args(node("plus", norm.args[0], other)), norm + norm.with_args(other))


@_law("the Cauchy–Schwarz or Hölder inequality")
def cauchy_schwarz(first: Expr, second: Expr) -> Expr:
    _require(_is_norm(first) and _is_norm(second) and (first.label, second.label) in _DUALS)
    return at_most(abs(node("inner", first.args[0], second.args[0])), first * second)


@_law("the dual norm")
def dual_norm(largest: Expr) -> Expr:
    """The sup of an inner product over a ball."""
    _require(largest.op == "sup" and largest.args[1].op == "such" and largest.binds not in largest.args[1].free)
    point = var(str(largest.binds))
    ball, other = body_at(largest.args[1], point), _paired_with(point, largest.args[0])
    norm, duals = ball.args[0], dict(_DUALS)
    _require(ball.op == "<=" and _is_norm(norm) and norm.args[0] is point and norm.label in duals)
    radius, dual = ball.args[1], node("norm", other, label=duals[norm.label])
    _require(point.label not in other.free | radius.free)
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


@_law("the definition of the operator norm")
def operator_norm(matrix: Expr, norm: Expr) -> Expr:
    _require(_is_norm(norm) and norm.label in ("2", "F", "op"))
    product, (spectral, frobenius) = (
        node("matmul", matrix, norm.args[0]),
        (node("norm", matrix, label=x) for x in ("op", "F")),
    )
    return conjunction([at_most(norm.with_args(product), spectral * norm), at_most(spectral, frobenius)])


@_law("the order of the p-norms")
def norm_order(vector: Expr) -> Expr:
    """The 1-norm and the ∞-norm of a function or a matrix have other labels."""
    largest, middle, least = (node("norm", vector, label=label) for label in ("1", "2", "inf"))
    return conjunction([at_most(least, middle), at_most(middle, largest)])


@_law()
def cancellation(inverse: Expr, rest: Expr) -> Expr:
    _require(inverse.op == "inverse")
    products = node("matmul", inverse, inverse.args[0]), node("matmul", inverse.args[0], inverse), IDENTITY
    left, right, neither = (node("trace", node("matmul", product, rest)) for product in products)
    return conjunction([equal(left, neither), equal(right, neither)])

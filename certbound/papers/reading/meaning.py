"""An elaborated term as a term of the kernel.

Every object has a real number as its code. Sums, products, expectations, suprema and
"there is" are those of the logic.
An array is known by its inner product with every other: a sum of traces of products of the arrays in it.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import count
from typing import NamedTuple

from certbound.formula import Expr, oo
from certbound.formula import var as name
from certbound.papers.reading.measures import Density, Measure, Range
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import (
    ARRAY_OPERATORS,
    EUCLIDEAN,
    OPENED,
    REAL_OPERATORS,
    body_at,
    fixed_exponent,
    is_bounded,
    node,
)
from certbound.trusted.logic import definitions as logic
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.sorts import Bool, Fn, Law, Real, Sort
from certbound.trusted.logic.terms import Term, abstract, make, num, var

_POINT = var(" member")
_LOGIC = {"<=": "le", "<": "lt", "==": "eq", "!=": "ne", "and": "and", "or": "or", "not": "not", "implies": "implies"}
_LARGEST_POWER = 8
_applied = partial(make, "apply")


class _Factor(NamedTuple):
    array: Term
    is_transposed: bool
    shape: Shape | None  # None for the array that another is tested against


_Word = tuple[_Factor, ...]


def _function(label: str, *args: Term, result: Sort = Real) -> Term:
    """A function about which the kernel knows nothing. No symbol of a paper has a space in its name."""
    return reduce(_applied, args, var(f" {label} {len(args)}", Fn(*(arg.sort for arg in args), result)))


class Meaning:
    def __init__(self, sorts: Sorts) -> None:
        self._sorts, self._serial = sorts, count()
        self.of, self.measure = cache(self._of), cache(self._measure)

    def key(self, term: Expr) -> Term:
        """The same for terms that the kernel sees to be equal."""
        return normal(self.of(term))

    def _of(self, term: Expr) -> Term:
        if term.op in ARRAY_OPERATORS:
            return self._array(term)
        if term.binds:
            return self._binder(term)
        if term.op in REAL_OPERATORS:
            return self._real(term)
        if term.op in _LOGIC:
            return make(_LOGIC[term.op], *map(self.of, term.args))
        match term.op, term.args:
            case "same", (left, right):
                return self.of(left).eq(self.of(right))
            case "in", (member, domain):
                return self.measure(domain).has(self.of(member))
            case "indicator", (event,):
                return logic.If(self.of(event), 1, 0)
            case "trace", (array,):
                return self._linear(array, _trace)
            case "inner", (left, right):
                return self.of(node("trace", node("matmul", node("transpose", left), right)))
            case "norm", (array, *parameters):  # of the square, as it is the same for v and -v
                return _function(f"norm {term.label}", self._tested(array, power=2), *map(self.of, parameters))
        return _function(
            f"{term.op} {term.label}", *map(self.of, term.args), result=Bool if term.op == "holds" else Real
        )

    def _real(self, term: Expr) -> Term:
        if term.op in ("num", "var", "oo"):
            return num(term.label) if term.op == "num" else var(term.label or " oo")
        exponent = fixed_exponent(term)
        if exponent is not None and abs(exponent) <= _LARGEST_POWER:
            power = self._power(term.args[0], abs(exponent.numerator), exponent.denominator)
            return power if exponent >= 0 else make("div", num(1), power)
        args = [self.of(arg) for arg in term.args]
        return reduce(partial(make, term.op), args) if len(args) > 2 else make(term.op, *args)

    def _power(self, base: Expr, top: int, bottom: int) -> Term:
        if bottom == 1 and top and top % 2 == 0 and base.op == "norm" and base.label in EUCLIDEAN:
            return self.of(node("inner", base.args[0], base.args[0])) ** (top // 2)
        if bottom == 1 and top % 2 == 0 and base.op == "Abs":
            return self._power(base.args[0], top, 1)
        if bottom > 2:
            return make("pow", self.of(base), num(top) / bottom)
        return (make("sqrt", self.of(base)) if bottom == 2 else self.of(base)) ** top if top else num(1)

    def _lambda(self, term: Expr, value: Callable[[Expr], Term]) -> Term:
        """The function of a binder, where `value` says what its body means."""
        bound = f"{term.binds}{OPENED} {next(self._serial)}"
        return abstract(var(bound), value(body_at(term, name(bound))))

    def function(self, term: Expr) -> Term:
        return self._lambda(term, self.of)

    def rows(self, term: Expr) -> Term:
        """The function of two variables of a binder whose body is a binder."""
        return self._lambda(term, self.function)

    def objective(self, extreme: Expr) -> tuple[Term, Term]:
        """What a sup, an inf, an argmax or an argmin makes largest, and among which points."""
        f, where = self.function(extreme), abstract(_POINT, self.measure(extreme.args[1]).has(_POINT))
        return f if extreme.op in ("sup", "argmax") else abstract(_POINT, -f(_POINT)), where

    def _binder(self, term: Expr) -> Term:
        if term.op == "all":
            return make("All", self.function(term))
        measure = self.measure(term.args[1]) if len(term.args) > 1 else None
        match term.op, measure:
            case "total", Range() | Density():
                return measure.total(self.function(term))
            case "product", Range():
                return measure.product(self.function(term))
            case "sup" | "inf", Range() | Density():
                largest = make("Sup", *self.objective(term))
                return largest if term.op == "sup" else -largest
            case "exists" | "example", Range() | Density():
                wanted = abstract(_POINT, measure.has(_POINT) & self.function(term)(_POINT))
                return make("Exists" if term.op == "exists" else "Choose", wanted)
        parts = self.function(term), *map(self.of, term.args[1:])
        return _function(term.op, *parts, result=Bool if term.op == "exists" else Real)

    def _measure(self, domain: Expr) -> Measure:
        if domain.op == "range" and is_bounded(domain):
            return Range(*map(self.of, domain.args))
        code, inside = self.of(domain), self._member(_POINT, domain)
        weight = num(1) if domain.op == "law" else logic.If(inside, abs(_function("weight", code, _POINT)), 0)
        return Density(_function("law", code, result=Law(Real)), abstract(_POINT, weight), abstract(_POINT, inside))

    def _member(self, member: Term, domain: Expr) -> Term:
        if domain.op == "such":
            return self.function(domain)(member)
        if domain.op == "listed":
            return reduce(partial(make, "or"), (member.eq(self.of(value)) for value in domain.args))
        if domain.op == "law":
            return logic.TRUE
        parts = [_function("in", member, self.of(domain), result=Bool)]
        if domain.op in ("range", "interval"):
            low, high = domain.args
            parts += [self.of(low) <= member] * (low is not -oo) + [member <= self.of(high)] * (high is not oo)
        return logic.And(*parts)

    def _array(self, array: Expr) -> Term:
        """One that only seems to be compound, as x + y - y does, has the code of its symbol."""
        tested = self._tested(array, power=1)
        for part in array.subterms():
            is_symbol = part.op in ("var", "at") and self._sorts.shape(part) in (Shape.VECTOR, Shape.MATRIX)
            if is_symbol and normal(self._tested(part, power=1)) is normal(tested):
                return self.of(part)
        return _function("array", tested)

    def _tested(self, array: Expr, power: int) -> Term:
        other = var(f" other {next(self._serial)}")
        return abstract(other, self._linear(array, lambda word: _trace((_Factor(other, True, None), *word))) ** power)

    def _linear(self, array: Expr, value: Callable[[_Word], Term], transposed: bool = False) -> Term:
        """The linear function that has `value` on each product of symbols, at `array`."""
        match array.op, array.args:
            case "plus", (left, right):
                return self._linear(left, value, transposed) + self._linear(right, value, transposed)
            case "scale", (factor, inside):
                return self.of(factor) * self._linear(inside, value, transposed)
            case "transpose", (inside,):
                return self._linear(inside, value, not transposed)
            case "matmul", _:
                first, second = reversed(array.args) if transposed else array.args
                return self._linear(
                    first, lambda a: self._linear(second, lambda b: value(a + b), transposed), transposed
                )
            case "totals", _:
                terms = self._lambda(array, lambda body: self._linear(body, value, transposed))
                return self.measure(array.args[1]).total(terms)
            case "identity", _:
                return value(())
            case "inverse", (inside,):
                inverses = (_function("inverse", self.of(each)) for each in (inside, node("transpose", inside)))
                own, other = map(normal, inverses)
                if own is other:
                    return (
                        value((_Factor(own, False, Shape.MATRIX),)) / 2 + value((_Factor(own, True, Shape.MATRIX),)) / 2
                    )
                return value((_Factor(own, transposed, Shape.MATRIX),))
        return value((_Factor(self.of(array), transposed, self._sorts.shape(array) or Shape.MATRIX),))


def meaning_for(sorts: Sorts) -> Meaning:
    """One that has already met many of the terms. Of `sorts`, only shapes and superscripts bear on a meaning."""
    return _shared(frozenset(sorts.shapes.items()), frozenset(sorts.iterates), frozenset(sorts.numbered))


@lru_cache(maxsize=4)
def _shared(shapes: frozenset[tuple[str, Shape]], iterates: frozenset[str], numbered: frozenset[str]) -> Meaning:
    return Meaning(Sorts(dict(shapes), set(iterates), numbered=set(numbered)))


@lru_cache(maxsize=65536)
def _trace(word: _Word) -> Term:
    """A row, any matrices and a column make a number, which comes out as a factor."""
    for start, first in enumerate(word):
        if first.shape == Shape.VECTOR and first.is_transposed:
            turned = word[start:] + word[:start]
            end = next((at for at in range(1, len(word)) if turned[at].shape != Shape.MATRIX), len(word) - 1)
            if end < len(word) - 1 and turned[end].shape == Shape.VECTOR and not turned[end].is_transposed:
                return _cyclic(turned[: end + 1]) * _trace(turned[end + 1 :])
    return _cyclic(word)


def _cyclic(word: Sequence[_Factor]) -> Term:
    """A trace is the same for each rotation of a product and of its transpose, so it is a function of them all."""
    mirrored = [factor._replace(is_transposed=not factor.is_transposed) for factor in reversed(word)]
    turns = [[*each[start:], *each[:start]] for each in (word, mirrored) for start in range(len(word))]
    terms = [
        _function("word " + "".join("TN"[not f.is_transposed] for f in turn), *(f.array for f in turn))
        for turn in turns
    ]
    return _function("trace", reduce(partial(make, "add"), terms, num(0)))

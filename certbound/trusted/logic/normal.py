"""An equal term in a normal form: averages, sums and inner products are linear, and exp turns sums into products."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, partial, reduce

from certbound.errors import InputError
from certbound.trusted.logic.definitions import TRUE, plain
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import Term, body_of, function_of, make, num, rebuild, shift

# Atoms with their powers. Only an `exp` can have a power that is not a positive integer.
Monomial = tuple[tuple[Term, int | Fraction], ...]
Polynomial = dict[Monomial, Fraction]
_ONE, _LARGEST_POWER, _MOST_PRODUCTS = Fraction(1), 8, 100_000
_TRUE, _FALSE = plain(TRUE), plain(~TRUE)


@cache
def normal(term: Term) -> Term:
    return written(polynomial(plain(term)), term.sort) if term.sort in (Real, Nat) else _inside(plain(term))


def _inside(term: Term) -> Term:
    term = rebuild(term, lambda arg, _: normal(arg))
    match term.op, term.args:
        case "eq", (left, right):
            return _TRUE if left is right else make("eq", *sorted(term.args, key=lambda side: side.key))
        case "le", (left, right):
            gap = normal(left - right)
            return make("le", gap, num(0)) if gap.op != "num" else _TRUE if gap.label <= 0 else _FALSE
        case "not", (formula,) if formula.op == "not":
            return formula.args[0]
        case "If", (condition, if_so, if_not) if condition in (_TRUE, _FALSE) or if_so is if_not:
            return if_so if condition is _TRUE else if_not
    return term


def written(terms: Polynomial, sort: Sort = Real) -> Term:
    summands = []
    for monomial in sorted(terms, key=_order):
        factors = []
        for atom, power in monomial:
            factors += [make("exp", normal(power * atom.args[0]))] if atom.op == "exp" else [atom] * int(power)
        coefficient = [] if factors and terms[monomial] == 1 else [num(terms[monomial], sort)]
        summands.append(reduce(lambda product, factor: make("mul", factor, product), [*factors, *coefficient]))
    while len(summands) > 1:  # in pairs, so that a long sum is not a deep term
        summands = [reduce(partial(make, "add"), summands[at : at + 2]) for at in range(0, len(summands), 2)]
    return summands[0] if summands else num(0, sort)


@cache
def polynomial(term: Term) -> Polynomial:
    """A plain term of sort Real or Nat, as the coefficient of each monomial."""
    match term.op, term.args:
        case "num", _:
            return _sum([((), term.label)])
        case "add", (left, right):
            return _sum([*polynomial(left).items(), *polynomial(right).items()])
        case "neg", (value,):
            return _product({(): -_ONE}, polynomial(value))
        case "mul", (left, right):
            return _product(polynomial(left), polynomial(right))
        case "div", (top, bottom):
            return _product(polynomial(top), _inverse(polynomial(bottom)))
        case "pow", (base, power) if normal(power).op == "num" and normal(power).label in range(1, _LARGEST_POWER + 1):
            return reduce(_product, [polynomial(base)] * int(normal(power).label))
        case "real", (count,) if count.op in ("num", "add", "mul"):
            return polynomial(
                make(count.op, *(make("real", a) for a in count.args)) if count.args else num(count.label)
            )
        case "exp", (exponent,):
            powers = polynomial(exponent).items()
            return {_monomial((make("exp", written({part: _ONE})), power) for part, power in powers): _ONE}
        case "E" | "Sum" | "Total", (*_, function):
            parts = polynomial(body_of(function)).items()
            return _sum(each for part, weight in parts for each in _released(term, part, weight).items())
        case "inner", (left, right):
            return _inner(normal(left), normal(right))
    atom = _inside(term)
    return {((atom, 1),): _ONE} if atom.op == term.op != "If" or atom is term else polynomial(atom)


def _released(average: Term, monomial: Monomial, coefficient: Fraction) -> Polynomial:
    """`average` of one monomial, with the factors that its variable does not reach taken out."""
    *over, function = average.args
    inside = tuple(factor for factor in monomial if factor[0].loose & 1)
    outside = polynomial(shift(written({tuple(f for f in monomial if f not in inside): coefficient}), -1, 0))
    if not inside and average.op != "Total":
        return outside if average.op == "E" else _product(outside, polynomial(make("real", over[0])))
    kept = function_of(function.sort.args[0], written({inside: _ONE}), function.hint)
    return _product(outside, {((make(average.op, *map(normal, over), normal(kept)), 1),): _ONE})


def _inner(left: Term, right: Term) -> Polynomial:
    for vector, other in ((left, right), (right, left)):
        if vector.op in ("add", "neg"):
            return polynomial(make(vector.op, *(make("inner", part, other) for part in vector.args)))
        if vector.op == "scaled":
            return polynomial(vector.args[0] * make("inner", vector.args[1], other))
    if left.op == right.op == "tensor":
        return polynomial(make("mul", *map(partial(make, "inner"), left.args, right.args)))
    return {((make("inner", *sorted((left, right), key=lambda side: side.key)), 1),): _ONE}


def _inverse(terms: Polynomial) -> Polynomial:
    """Since 1/0 is 0, 1/(ab) is (1/a)(1/b) and 1/(1/a) is a, whatever a and b are."""
    if not terms:
        return {}
    monomial = min(terms, key=_order)
    inverse: Polynomial = {(): 1 / terms[monomial]}
    if len(terms) > 1:
        return _product(inverse, {((make("div", num(1), written(_product(inverse, terms))), 1),): _ONE})
    for atom, power in monomial:
        if atom.op == "div":
            inverse = reduce(_product, [polynomial(atom.args[1])] * int(power), inverse)
        else:
            factor = (atom, -power) if atom.op == "exp" else (make("div", num(1), atom), power)
            inverse = _product(inverse, {(factor,): _ONE})
    return inverse


def _order(monomial: Monomial) -> list[tuple[int, int | Fraction]]:
    return [(atom.key, power) for atom, power in monomial]


def _monomial(factors: Iterable[tuple[Term, int | Fraction]]) -> Monomial:
    powers: dict[Term, int | Fraction] = {}
    for atom, power in factors:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted((factor for factor in powers.items() if factor[1]), key=lambda factor: factor[0].key))


def _sum(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in terms:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise InputError("A polynomial is too large to expand. Bound it by a simpler one first.")
    return _sum((_monomial(a + b), x * y) for a, x in left.items() for b, y in right.items())

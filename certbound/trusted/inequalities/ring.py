"""Exact arithmetic on formulas, as quotients of polynomials whose unknowns are powers of atoms.

An atom is whatever is not arithmetic: a variable, `log(x)`, `exp(x*y)`, or the base of a root. Every result
has the value of its input wherever the input is defined, and there its denominator is not zero.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb, gcd, lcm, prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certbound.errors import CertboundError
from certbound.trusted.formulas.balls import to_fraction, to_rational
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, add, mul, num
from certbound.trusted.formulas.functions import HALF, exp, sqrt

Poly = fmpq_mpoly
Quotient = tuple[Poly, Poly]

HIGHEST_DEGREE = 200
_MOST_WORK = 2_000_000
_MOST_TERMS_OF_A_POWER = 4_000
_MOST_FACTORED = 50_000  # terms times degree
_HIGH_DEGREE = 40
_MOST_WEIGHT = 10_000


class Unproved(CertboundError):
    """A step does not apply, or its check did not succeed."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Unproved(reason)


def is_arithmetic(node: Expr) -> bool:
    return node.op in ("num", "add", "mul", "neg", "div", "sqrt") or (node.op == "pow" and node.args[1].op == "num")


@dataclass(frozen=True)
class Generator:
    """The unknown `atom**unit`."""

    atom: Expr
    unit: Fraction = field(hash=False)  # a Fraction is slow to hash

    @property
    def is_root(self) -> bool:
        """Whether the atom is itself arithmetic, so that a power of this generator is a polynomial in the others."""
        return is_arithmetic(self.atom)

    @property
    def is_transcendental(self) -> bool:
        return not self.is_root and self.atom.op not in ("var", "pi")


@dataclass(frozen=True)
class Factor:
    base: Expr
    power: Fraction

    @property
    def opposite(self) -> Expr:
        """Minus the base, written out."""
        terms = self.base.args if self.base.op == "add" else [self.base]
        return _sum([term.args[0] if term.op == "neg" else -term for term in terms])


_spelling = lru_cache(maxsize=8192)(str)


@lru_cache(maxsize=16384)
def _as_power(node: Expr) -> tuple[Expr, Fraction] | None:
    """`node` as (atom, exponent), unless it is arithmetic to be carried out."""
    if not is_arithmetic(node):
        return node, Fraction(1)
    if node.op == "pow" and (node.args[1].label.denominator != 1 or not is_arithmetic(node.args[0])):
        return node.args[0], node.args[1].label
    return None


def _common_unit(exponents: Iterable[Fraction]) -> Fraction:
    return reduce(lambda a, b: Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator)), exponents)


@lru_cache(maxsize=16384)
def _scaled(coefficient: Fraction, powers: tuple[tuple[Expr, Fraction], ...]) -> Expr:
    """A product as a person writes it: the sign in front, one exponential, negative powers below the line."""
    above: list[Expr] = [num(abs(coefficient.numerator))]
    below: list[Expr] = [num(coefficient.denominator)]
    exponents = []
    for base, power in powers:
        if base.op == "exp":
            exponents.append(_scaled(power, tuple(_powers_of(base.args[0]))))
        else:
            size = num(abs(power))
            (above if power > 0 else below).append(base if size is ONE else sqrt(base) if size is HALF else base**size)
    if exponents:
        above.append(exp(_sum(exponents)))
    top, bottom = (mul(*(part for part in parts if part is not ONE)) for parts in (above, below))
    if top.op == bottom.op == "num":
        top, bottom = num(top.label / bottom.label), ONE
    product = top if bottom is ONE else top / bottom
    return -product if coefficient < 0 else product


def _powers_of(product: Expr) -> list[tuple[Expr, Fraction]]:
    if product.op == "div":
        return _powers_of(product.args[0]) + [(base, -power) for base, power in _powers_of(product.args[1])]
    return [(part, Fraction(1)) for part in (product.args if product.op == "mul" else [product])]


def _sum(terms: Sequence[Expr]) -> Expr:
    flat = [part for term in terms for part in (term.args if term.op == "add" else [term])]
    return add(*sorted(flat, key=lambda term: term.op == "neg"))


@lru_cache(maxsize=4096)
def _generators(atom: Expr, powers: frozenset[Fraction]) -> list[tuple[Fraction, Generator]]:
    """For each power of the atom that occurs, an unknown of which it is a whole power."""
    plain = atom.op != "exp"
    unit = abs(_common_unit([*powers, Fraction(plain)]))
    if max(Fraction(plain), *(abs(power) for power in powers)) <= HIGHEST_DEGREE * unit:
        return [(power, Generator(atom, unit)) for power in powers if power]
    # No common unit keeps the degrees low, so unrelated unknowns stand for these powers.
    low = {power for power in powers if plain and power.denominator == 1 and abs(power) <= HIGHEST_DEGREE}
    return [(power, Generator(atom, Fraction(1) if power in low else abs(power))) for power in powers if power]


def _weight(poly: Poly) -> int:
    """What powers multiply: the highest degree, or the length of the longest coefficient in thousands of bits."""
    return max(1, *map(int, poly.degrees()), *(scale.height_bits() // 1000 for scale in poly.coeffs()))


def _is_short(poly: Poly, exponent: int) -> bool:
    """Whether the power has few enough terms to be multiplied out."""
    by_degrees = prod(max(0, int(degree)) * exponent + 1 for degree in poly.degrees())
    most_terms = min(by_degrees, comb(max(1, len(poly)) + exponent - 1, exponent))
    return most_terms <= _MOST_TERMS_OF_A_POWER if exponent > 2 else len(poly) ** 2 <= _MOST_WORK


@lru_cache(maxsize=4096)
def _multiple(generator: Generator, degree: int) -> Fraction:
    return generator.unit * degree


class Ring:
    """The polynomials that `formulas` need. `expand` rewrites a formula as arithmetic on canonical atoms."""

    def __init__(self, formulas: Iterable[Expr], expand: Callable[[Expr], Expr]) -> None:
        self._expand = expand
        self._exponents: dict[Expr, set[Fraction]] = {}
        seen: set[Expr] = set()
        for formula in formulas:
            self._gather(expand(formula), seen)
        self._generator_of = {
            (atom, power): generator
            for atom, powers in self._exponents.items()
            for power, generator in _generators(atom, frozenset(powers))
        }
        found = set(self._generator_of.values())
        # Roots come first, outermost first, so that division by their relations lowers their degree.
        self.generators = sorted(found, key=lambda g: (not g.is_root, -g.atom.depth, _spelling(g.atom), g.unit))
        self.context = fmpq_mpoly_ctx.get(("g", max(1, len(found))), "lex")
        self.unknowns = dict(zip(self.generators, self.context.gens(), strict=False))
        self.one = self.context.constant(1)
        self._converted: dict[Expr, Quotient] = {}
        # Polynomials that are zero at every point: each says what a root is a root of.
        self.relations: dict[Generator, Poly] = {}
        for generator in self.generators:
            if generator.is_root and generator.unit.numerator == 1:
                top, bottom = self._convert(expand(generator.atom))
                self.relations[generator] = self.unknowns[generator] ** generator.unit.denominator * bottom - top

    def _gather(self, node: Expr, seen: set[Expr]) -> None:
        if node in seen:
            return
        seen.add(node)
        if power := _as_power(node):
            self._exponents.setdefault(power[0], set()).add(power[1])
            if is_arithmetic(power[0]):
                self._gather(self._expand(power[0]), seen)
        else:
            for arg in node.args:
                self._gather(arg, seen)

    def _raised(self, quotient: Quotient, exponent: int) -> Quotient:
        top, bottom = quotient if exponent >= 0 else quotient[::-1]
        require(not bottom.is_zero(), "a denominator is zero")
        if (times := abs(exponent)) == 1:
            return top, bottom
        is_low = times <= 4 * HIGHEST_DEGREE and times * max(map(_weight, quotient)) <= _MOST_WEIGHT
        require(is_low and all(_is_short(poly, times) for poly in quotient), "a power is too large to multiply out")
        return top**times, bottom**times

    @staticmethod
    def _times(a: Quotient, b: Quotient) -> Quotient:
        require(max(len(a[0]) * len(b[0]), len(a[1]) * len(b[1])) <= _MOST_WORK, "a product is too large")
        return a[0] * b[0], a[1] * b[1]

    def _plus(self, a: Quotient, b: Quotient) -> Quotient:
        if a[1] == b[1]:
            return a[0] + b[0], a[1]
        shared = a[1].gcd(b[1])
        top, bottom = self._times(a, (b[1] / shared,) * 2)
        return top + b[0] * (a[1] / shared), bottom

    def _convert(self, node: Expr) -> Quotient:
        if node not in self._converted:
            self._converted[node] = self._compute(node)
        return self._converted[node]

    def _compute(self, node: Expr) -> Quotient:
        if node.op == "num":
            return self.one * to_rational(node.label), self.one
        if power := _as_power(node):
            if not power[1]:
                return self.one, self.one
            generator = self._generator_of[power]
            degree = 1 if power[1] == generator.unit else int(power[1] / generator.unit)
            return self._raised((self.unknowns[generator], self.one), degree)
        if node.op == "pow":
            return self._raised(self._convert(node.args[0]), int(node.args[1].label))
        parts = [self._convert(arg) for arg in node.args]
        if node.op == "neg":
            return -parts[0][0], parts[0][1]
        if node.op == "div":
            return self._times(parts[0], self._raised(parts[1], -1))
        return reduce({"add": self._plus, "mul": self._times}[node.op], parts)

    def reduced(self, top: Poly, bottom: Poly) -> Quotient:
        """`top/bottom` in lowest terms, with low powers of roots and none as a factor of the denominator."""
        top, bottom = self._cancelled(top, bottom)
        for generator, relation in self.relations.items():
            degree = bottom.term_content().degrees()[self.generators.index(generator)]
            missing = self.unknowns[generator] ** int(-degree % generator.unit.denominator)
            top, bottom = self._cancelled(top * missing % relation, bottom * missing % relation)
        return top, bottom

    @staticmethod
    def _cancelled(top: Poly, bottom: Poly) -> Quotient:
        require(not bottom.is_zero(), "a denominator is zero")
        if bottom.is_one():
            return top, bottom
        shared = top.gcd(bottom) * bottom.leading_coefficient()
        return top / shared, bottom / shared

    def quotient(self, formula: Expr) -> Quotient:
        return self.reduced(*self._convert(self._expand(formula)))

    def _powers(self, monomial: Sequence[int]) -> list[tuple[Expr, Fraction]]:
        powers = [
            (g.atom, _multiple(g, int(degree))) for g, degree in zip(self.generators, monomial, strict=False) if degree
        ]
        return sorted(powers, key=lambda power: (bool(power[0].free), power[0].depth))

    def written_out(self, poly: Poly) -> Expr:
        return _sum([_scaled(to_fraction(scale), tuple(self._powers(monomial))) for monomial, scale in poly.terms()])

    def factors(self, top: Poly, bottom: Poly) -> tuple[Fraction, list[Factor]]:
        """A rational coefficient and the factors, which are irreducible where that is cheap."""
        coefficient, found = fmpq(1), []
        for poly, side in ((top, 1), (bottom, -1)):
            require(len(poly) * poly.total_degree() <= _MOST_FACTORED, "a polynomial is too large to factor")
            is_slow = sum(degree > _HIGH_DEGREE for degree in poly.degrees()) > 1
            content, parts = poly.factor_squarefree() if is_slow else poly.factor()
            coefficient *= content**side
            for part, times in parts:
                if len(part) == 1:
                    [(atom, unit)] = self._powers(part.monomial(0))
                    found.append(Factor(atom, unit * int(times) * side))
                else:
                    found.append(Factor(self.written_out(part), Fraction(int(times) * side)))
        found.sort(key=lambda factor: (bool(factor.base.free), factor.base.size, _spelling(factor.base)))
        return to_fraction(coefficient), found

    def factored(self, top: Poly, bottom: Poly) -> Expr:
        if top.is_zero():
            return ZERO
        coefficient, factors = self.factors(top, bottom)
        powers = [(factor.base, factor.power) for factor in factors]
        for place, factor in enumerate(factors):
            is_difference = factor.base.op == "add" and factor.base.args[-1].op == "neg"
            if coefficient < 0 and factor.power % 2 == 1 and is_difference:
                coefficient, powers[place] = -coefficient, (factor.opposite, factor.power)
        return _scaled(coefficient, tuple(powers))

    def collected(self, poly: Poly, chosen: Callable[[Generator], bool]) -> list[tuple[Poly, Poly]]:
        """`poly` as a sum of (monomial in the chosen generators) times (polynomial in the others)."""
        mask = [chosen(generator) for generator in self.generators] or [False]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for monomial, scale in poly.terms():
            inside = tuple(degree * kept for degree, kept in zip(monomial, mask, strict=True))
            groups.setdefault(inside, {})[tuple(a - b for a, b in zip(monomial, inside, strict=True))] = scale
        return [(self.context.term(1, inside), self.context.from_dict(rest)) for inside, rest in groups.items()]

    def formula(self, top: Poly, bottom: Poly) -> Expr:
        """`top/bottom` with one term for each product of transcendental atoms."""
        groups = self.collected(top, lambda generator: generator.is_transcendental)
        if len(groups) <= 1 or len(self.collected(bottom, lambda generator: generator.is_transcendental)) > 1:
            return self.factored(top, bottom)
        return _sum([self.factored(*self._cancelled(monomial * rest, bottom)) for monomial, rest in groups])

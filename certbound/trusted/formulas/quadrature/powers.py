"""Sums of terms c u^p log(u)^q that describe a function for all u beyond a starting point.

Each coefficient c stands for some function of u with values in the ball c. So the description is exact, with no
O-term, and a truncation only widens a coefficient. Numbers stay rational where they can, so that terms cancel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import arb, arb_series, ctx, fmpq

from certbound.trusted.formulas.numbers import Number, Undecided, to_ball, to_fraction, to_rational

Exponent = int | Fraction
Monomial = tuple[Exponent, Exponent]  # (p, q), so that tuples compare as the monomials grow

CONSTANT: Monomial = (0, 0)
DIVERGENT: Monomial = (-1, -1)  # the smallest monomial whose integral diverges
UNIT = arb(0.5, 0.5)  # holds [0, 1]


def exponent_of(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else to_fraction(value)


@dataclass(frozen=True)
class Tail:
    """The range u >= start, with start at least 3, and the number of terms worth keeping on it."""

    start: int
    order: int
    whole: bool = False  # u takes only integer values

    @cached_property
    def log_start(self) -> arb:
        return arb(self.start).log()

    def peak(self, p: Exponent, q: Exponent) -> arb:
        """The largest value of a monomial that tends to 0."""
        where = self.log_start.max(-to_rational(q) / to_rational(p)) if q > 0 else self.log_start
        return (where * to_rational(p)).exp() * where ** to_rational(q)

    def integral(self, p: Exponent, q: Exponent) -> arb:
        """Of a monomial, from the start on."""
        if (p, q) >= DIVERGENT:
            raise Undecided("the bound on the tail has no finite total")
        rate, order = to_ball(-p - 1), to_ball(q + 1)
        return -(self.log_start**order) / order if p == -1 else (rate * self.log_start).gamma_upper(order) / rate**order

    def term(self, coefficient: Number | int, monomial: Monomial = CONSTANT) -> Powers:
        return Powers(self, [(monomial, fmpq(1) * coefficient)])


class Powers:
    """`terms` maps monomials to coefficients, the fastest growing first."""

    def __init__(self, tail: Tail, terms: Iterable[tuple[Monomial, Number]] = ()) -> None:
        collected: dict[Monomial, Number] = {}
        for monomial, coefficient in terms:
            collected[monomial] = collected[monomial] + coefficient if monomial in collected else coefficient
        # `==` on a ball is True only if it is exactly 0, whereas `!=` would drop every ball that holds 0.
        ordered = sorted((monomial for monomial, c in collected.items() if not c == 0), reverse=True)  # noqa: SIM201
        self.tail = tail
        self.terms = {monomial: collected[monomial] for monomial in ordered[: tail.order]}
        if len(ordered) > tail.order:
            last = ordered[tail.order - 1]
            self.terms[last] = _in_units_of(last, ((m, collected[m]) for m in ordered[tail.order - 1 :]), tail)

    def __add__(self, other: Powers) -> Powers:
        return Powers(self.tail, [*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> Powers:
        return Powers(self.tail, ((monomial, -c) for monomial, c in self.terms.items()))

    def __mul__(self, other: Powers) -> Powers:
        pairs = other.terms.items()
        return Powers(self.tail, (((p + r, q + s), c * d) for (p, q), c in self.terms.items() for (r, s), d in pairs))

    def select(self, wanted: Callable[[Monomial], bool]) -> Powers:
        return Powers(self.tail, (term for term in self.terms.items() if wanted(term[0])))

    @property
    def top(self) -> Monomial:
        return next(iter(self.terms), CONSTANT)

    @property
    def leading(self) -> arb:
        """Holds the function divided by its top monomial, so it has the function's sign."""
        return _in_units_of(self.top, self.terms.items(), self.tail)

    def values(self) -> arb:
        """Holds every value of a bounded function."""
        if self.top > CONSTANT:
            raise Undecided("the function is not bounded")
        return _in_units_of(CONSTANT, self.terms.items(), self.tail)

    def total(self, of_monomial: Callable[[Exponent, Exponent], arb]) -> arb:
        """A sum or an integral. Monomials are positive, so a ball coefficient can be taken outside."""
        return sum((c * of_monomial(p, q) for (p, q), c in self.terms.items()), arb(0))

    def supremum(self) -> arb | None:
        """An upper bound, if the top term shows that there is one."""
        p, q = self.top
        if (p, q) <= CONSTANT:
            return self.values().upper()
        return (self.leading.upper() / self.tail.peak(-p, -q)).upper() if self.leading < 0 else None

    def compose(self, function: Callable[[arb_series], arb_series]) -> Powers:
        """A function of this bounded one, by Taylor's theorem. The caller checks that it is smooth on `values()`."""
        everywhere, small = self.values(), self.select(lambda monomial: monomial < CONSTANT)
        degree = self.tail.order if small.terms else 0
        centre = arb(self.terms.get(CONSTANT, 0))
        result = self.tail.term(taylor(function, everywhere.union(centre), degree)[-1])
        for coefficient in reversed(taylor(function, centre, degree)[:-1]):
            result = result * small + self.tail.term(coefficient)
        return result

    def power(self, exponent: Exponent) -> Powers:
        if exponent > 0 and not self.terms:
            return self
        if isinstance(exponent, int) and 0 < exponent <= self.tail.order:
            return self if exponent == 1 else self * self.power(exponent - 1)
        if isinstance(exponent, int) and self.leading < 0:
            return (-self).power(exponent) * self.tail.term(-1 if exponent % 2 else 1)
        (p, q), scale, unit = self._factored()
        if isinstance(exponent, int) and abs(exponent) <= 1024:
            factor = scale**exponent
        else:
            factor = _exact_if_possible(arb(scale) ** to_rational(exponent))
        monomial = exponent_of(to_rational(p * exponent)), exponent_of(to_rational(q * exponent))
        return self.tail.term(factor, monomial) * unit.compose(lambda x: x ** to_ball(exponent))

    def log(self) -> Powers:
        (p, q), scale, unit = self._factored()
        log_log = self.tail.term(UNIT * 1.5 * to_rational(q), (0, Fraction(1, 4)))  # 0 <= log(L) <= 1.5 L^(1/4)
        outer = self.tail.term(to_rational(p), (0, 1)) + log_log + self.tail.term(arb(scale).log())
        return outer + unit.compose(arb_series.log)

    def _factored(self) -> tuple[Monomial, Number, Powers]:
        """A positive function as its top monomial, that term's coefficient, and a positive factor that tends to 1."""
        (p, q), scale = self.top, self.terms.get(self.top, fmpq(0))
        if scale > 0:
            rest = self.select(lambda monomial: monomial != (p, q))
            unit = self.tail.term(1) + rest * self.tail.term(1 / scale, (-p, -q))
            if unit.values() > 0:
                return (p, q), scale, unit
        raise Undecided("a sign is not settled on the tail")


def _in_units_of(unit: Monomial, terms: Iterable[tuple[Monomial, Number]], tail: Tail) -> arb:
    """Holds the sum of the terms divided by a monomial that grows at least as fast as each."""
    parts = (c if (p, q) == unit else c * UNIT * tail.peak(p - unit[0], q - unit[1]) for (p, q), c in terms)
    return arb(sum(parts, arb(0)))


def taylor(function: Callable[[arb_series], arb_series], point: arb, degree: int) -> list[Number]:
    """The coefficients up to `degree`, whatever length the user has set for Arb's series."""
    cap, ctx.cap = ctx.cap, degree + 1
    try:
        coefficients = function(arb_series([point, 1], prec=degree + 1)).coeffs()
    except (ValueError, ZeroDivisionError):
        coefficients = [arb.nan()]
    finally:
        ctx.cap = cap
    if not all(c.is_finite() for c in coefficients):
        raise Undecided("a Taylor coefficient is not finite")
    return [*map(_exact_if_possible, coefficients), *[fmpq(0)] * (degree + 1 - len(coefficients))]


def _exact_if_possible(value: arb) -> Number:
    return value.fmpq() if value.is_exact() and 2.0**-1000 < abs(value) < 2.0**1000 else value

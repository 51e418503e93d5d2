"""The behaviour of a formula for all large u, as exp(exponent) * factor with both parts sums of powers and logs.

An expansion exists only where the formula is defined: every rule checks its own domain, or raises Undecided.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import add, mul

from flint import arb, arb_series, fmpq

from certbound.trusted.formulas.expr import Expr, fresh_name, var
from certbound.trusted.formulas.functions import FUNCTIONS, Number
from certbound.trusted.formulas.numbers import Undecided, to_rational
from certbound.trusted.formulas.quadrature.body import Body, unfolded
from certbound.trusted.formulas.quadrature.powers import CONSTANT, UNIT, Exponent, Monomial, Powers, exponent_of

_LOGARITHM: Monomial = (0, 1)
_TAYLOR_SERIES = {name: getattr(arb_series, name) for name in ("sin", "cos", "atan", "erfc")}
_TAYLOR_SERIES["factorial"] = lambda x: (x + 1).gamma()


@dataclass(frozen=True)
class Expansion:
    exponent: Powers  # only unbounded terms
    factor: Powers

    @staticmethod
    def of(factor: Powers) -> Expansion:
        return Expansion(Powers(factor.tail), factor)

    def constant(self, value: Number | int) -> Expansion:
        return Expansion.of(self.factor.tail.term(value))

    def __neg__(self) -> Expansion:
        return Expansion(self.exponent, -self.factor)

    def __mul__(self, other: Expansion) -> Expansion:
        return Expansion(self.exponent + other.exponent, self.factor * other.factor)

    def __add__(self, other: Expansion) -> Expansion:
        if not (self.factor.terms and other.factor.terms):
            return self if self.factor.terms else other
        for large, small in ((self, other), (other, self)):
            excess = small.exponent + -large.exponent
            if excess.supremum() is not None:
                return Expansion(large.exponent, large.factor + Expansion(excess, small.factor).powers())
        tail = self.factor.tail  # the rates cannot be told apart, so take one that exceeds both
        margin = Powers(tail, ((monomial, arb(c).abs_upper()) for monomial, c in excess.terms.items()))
        return Expansion(other.exponent + margin, self.factor * tail.term(UNIT) + other.factor * tail.term(UNIT))

    def powers(self) -> Powers:
        """The same function without the exponential, which lies between 0 and some power of u."""
        if not self.exponent.terms:
            return self.factor
        degree = _degree(self.exponent)
        if degree is None:
            raise Undecided("the function may grow faster than any power")
        return self.factor * self.factor.tail.term(UNIT, (degree, 0))

    def outgrows(self, monomial: Monomial) -> bool:
        """Whether the function certainly keeps one sign and exceeds a fixed multiple of the monomial in size."""
        if not abs(self.factor.leading) > 0:
            return False
        decay = _degree(-self.exponent)
        p, q = self.factor.top
        return decay is not None and (p - decay, q) >= monomial

    def sign(self) -> int:
        if not abs(self.factor.leading) > 0:
            raise Undecided("a sign is not settled on the tail")
        return 1 if self.factor.leading > 0 else -1

    def power(self, exponent: Exponent) -> Expansion:
        return Expansion(self.exponent * self.factor.tail.term(to_rational(exponent)), self.factor.power(exponent))

    def log(self) -> Expansion:
        return Expansion.of(self.exponent + self.factor.log())

    def exp(self) -> Expansion:
        tail = self.factor.tail
        if self.exponent.terms and _degree(self.exponent) is None and self.sign() < 0:
            # Doubly exponential decay: self <= -u / bound, so the result is at most exp(-u / bound).
            bound = (self.power(-1) * Expansion.of(tail.term(1, (1, 0)))).powers().values().abs_upper()
            return Expansion(tail.term(-1 / bound, (1, 0)), tail.term(UNIT))
        argument = self.powers()
        degree = argument.terms.get(_LOGARITHM)
        monomial = (exponent_of(degree), 0) if isinstance(degree, fmpq) else CONSTANT
        large = argument.select(lambda m: m > CONSTANT and (m != _LOGARITHM or monomial == CONSTANT))
        bounded = argument.select(lambda m: m <= CONSTANT)
        return Expansion(large, tail.term(1, monomial) * bounded.compose(arb_series.exp))

    @property
    def bounded(self) -> bool:
        return _degree(self.exponent) is not None and self.powers().top <= CONSTANT


def _degree(exponent: Powers) -> Exponent | None:
    """A rational d with exp(exponent) <= u**d."""
    bound = (exponent * exponent.tail.term(1, (0, -1))).supremum()
    if bound is None or not bound < 2**40:
        return None
    return exponent_of((bound.max(-(2**40)) * 2**20).upper().ceil().fmpq() / 2**20)


def expand(body: Body, substitute: Powers) -> Expansion:
    """`body` with the running variable equal to `substitute`."""
    share = var(fresh_name("share", {body.name, *body.point}))  # some number in [0, 1]
    variable, body = Expansion.of(substitute), replace(body, point={**body.point, share.label: UNIT})

    @cache
    def walk(node: Expr) -> Expansion:
        if body.name not in node.free:
            return variable.constant(body.constant(node))
        if node.op == "var":
            return variable
        node = unfolded(node, _RULES)
        if node.op in _RULES:
            return _RULES[node.op](*map(walk, node.args))
        if node.op in _TAYLOR_SERIES:
            entry, argument = FUNCTIONS[node.op], walk(node.args[0])
            if argument.bounded:
                return Expansion.of(argument.powers().compose(_TAYLOR_SERIES[node.op]))
            if argument.sign() > 0 and entry.at_infinity:
                return walk(entry.at_infinity(node.args[0], share.__mul__))
            if argument.sign() < 0 and entry.reflection:
                return walk(entry.reflection(node.with_args(-node.args[0])))
        raise Undecided(f"no expansion is known for {node}")

    return walk(body.expr)


def _power(base: Expansion, exponent: Expansion) -> Expansion:
    terms = {monomial: c for monomial, c in exponent.factor.terms.items() if isinstance(c, fmpq)}
    exact = not exponent.exponent.terms and len(terms) == len(exponent.factor.terms)
    if exact and set(terms) <= {CONSTANT}:
        return base.power(exponent_of(terms.get(CONSTANT, fmpq(0))))
    if not base.factor.terms and exponent.sign() > 0:  # a power of exactly 0
        return base
    if exact and base.factor.tail.whole and base.sign() < 0:
        constant = terms.get(CONSTANT, fmpq(0))
        even = (q == 0 and p >= 0 and p.denominator == 1 and (c / 2).q == 1 for (p, q), c in terms.items() if p or q)
        if constant.q == 1 and all(even):
            return _power(-base, exponent) * base.constant(-1 if constant.p % 2 else 1)
    return (exponent * base.log()).exp()


def _max(*options: Expansion) -> Expansion:
    return reduce(lambda a, b: a if (a + -b).sign() > 0 else b, options)


def _floor(x: Expansion) -> Expansion:
    return x.constant(x.powers().values().floor()) if x.bounded else x + x.constant(-UNIT)


_RULES: dict[str, Callable[..., Expansion]] = {
    "add": lambda *terms: reduce(add, terms),
    "mul": lambda *factors: reduce(mul, factors),
    "neg": Expansion.__neg__,
    "div": lambda top, bottom: top * bottom.power(-1),
    "pow": _power,
    "exp": Expansion.exp,
    "log": Expansion.log,
    "floor": _floor,
    "Abs": lambda x: x * x.constant(1 if x.factor.leading > 0 else -1 if x.factor.leading < 0 else arb(0, 1)),
    "Max": _max,
}

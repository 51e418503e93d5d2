"""Poles of an integrand, found as sign changes of a factor of its denominator."""

from __future__ import annotations

from flint import acb, arb

from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.formulas.expr import ONE, Expr, mul
from certbound.trusted.formulas.functions import call
from certbound.trusted.formulas.quadrature.continuation import Point, continuation


def has_pole(body: Expr, name: str, left: arb, right: arb, point: Point) -> bool:
    """Whether |body| >= c / |t - t0| on the interval, for some t0 inside it and some c > 0."""

    def on(expr: Expr, ball: arb) -> arb:
        value = continuation(expr, name, point)(acb(ball))
        return value.real if value.is_finite() else arb.nan()

    whole = left.union(right)
    top, bottom = _as_fraction(body)
    factors = [factor.args[0] if factor.op == "Abs" else factor for factor in bottom]
    # An analytic factor that changes sign is at most a multiple of |t - t0|; the others only have to be bounded.
    return (
        abs(on(top, whole)) > 0
        and all(on(factor, whole).is_finite() for factor in factors)
        and any(on(factor, left) * on(factor, right) < 0 for factor in factors)
    )


def _as_fraction(expr: Expr) -> tuple[Expr, list[Expr]]:
    """A numerator, and the factors of a denominator."""
    if expr.op == "tan":
        return call("sin", *expr.args), [call("cos", *expr.args)]
    if expr.op == "div":
        top, bottom = _as_fraction(expr.args[0])
        return top, [*bottom, *_factors(expr.args[1])]
    if expr.op == "pow" and (exponent := _small_integer(expr.args[1])) < 0:
        return ONE, _factors(expr.args[0]) * -exponent
    if expr.op == "pow" and exponent > 0:
        top, bottom = _as_fraction(expr.args[0])
        return top**exponent, bottom * exponent
    if expr.op not in ("neg", "mul", "add"):
        return expr, []
    tops, bottoms = zip(*map(_as_fraction, expr.args), strict=True)
    if expr.op == "add":
        others = [[f for j, bottom in enumerate(bottoms) if j != i for f in bottom] for i in range(len(tops))]
        tops = tuple(mul(top, *factors) for top, factors in zip(tops, others, strict=True))
    return expr.with_args(*tops), [factor for bottom in bottoms for factor in bottom]


def _factors(expr: Expr) -> list[Expr]:
    if expr.op == "mul":
        return [factor for arg in expr.args for factor in _factors(arg)]
    if expr.op == "pow" and (exponent := _small_integer(expr.args[1])) > 0:
        return _factors(expr.args[0]) * exponent
    return [expr]


def _small_integer(expr: Expr) -> int:
    """The literal's value if it is an integer of at most 8 in size, or else 0."""
    value = rational_constant(expr)
    return int(value) if value is not None and value in range(-8, 9) else 0

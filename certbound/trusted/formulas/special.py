"""Enclosures of the functions that Arb lacks, or that have exact values. None is finite outside its domain."""

import math
from collections.abc import Callable
from functools import reduce

from flint import arb, ctx, fmpq, fmpz

from certbound.trusted.formulas.numbers import Number, is_whole, precision

_LARGEST_EXACT_FACTORIAL = 3000
_GUARD_BITS = 32


def factorial(x: Number) -> Number:
    if is_whole(x) and 0 <= x <= _LARGEST_EXACT_FACTORIAL:
        return fmpq(math.factorial(int(x.p)))
    return arb(x + 1).gamma() if x > -1 else arb.nan()


def binomial(n: Number, k: Number) -> Number:
    if not n > -1:
        return arb.nan()
    if is_whole(n) and is_whole(k) and n <= _LARGEST_EXACT_FACTORIAL:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)) if 0 <= k <= n else 0)
    return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def erfc(x: Number) -> arb:
    # Taken at the two ends, because Arb loses every digit on a large inexact argument.
    return arb(x).lower().erfc().union(arb(x).upper().erfc())


def extreme(exact: Callable[..., Number], ball: Callable[[arb, arb], arb]) -> Callable[..., Number]:
    return lambda *xs: exact(xs) if all(isinstance(x, fmpq) for x in xs) else reduce(ball, map(arb, xs))


def _x_log_x(x: Number) -> Number:
    return fmpq(0) if x == 0 else x * arb(x).log()


def kl(q: Number, p: Number) -> Number:
    if not (0 <= q <= 1 and 0 < p < 1):
        return arb.nan()
    return fmpq(0) if q == p else _x_log_x(q) + _x_log_x(1 - q) - q * arb(p).log() - (1 - q) * arb(1 - p).log()


def kl_inverse(q: Number, t: Number) -> Number:
    """The largest p with kl(q, p) <= t."""
    if not (0 <= q <= 1 and t >= 0):
        return arb.nan()
    if t == 0:
        return q
    mean, budget, bits = arb(q), arb(t), ctx.prec
    # Near its minimum kl is quadratic, so telling its values apart takes twice the bits.
    with precision(2 * bits + _GUARD_BITS):
        # The inverse rises with both arguments.
        lowest = _kl_inverse_at(mean.lower(), budget.lower(), bits)
        is_exact = mean.is_exact() and budget.is_exact()
        return lowest if is_exact else lowest.union(_kl_inverse_at(mean.upper(), budget.upper(), bits))


def _kl_inverse_at(mean: arb, budget: arb, bits: int) -> arb:
    if mean >= 1:
        return arb(1)
    if budget <= 0:
        return mean.max(0)
    if mean <= 0:
        return -(-budget).expm1()
    entropy = -mean * mean.log() - (1 - mean) * (-mean).log1p()

    def overspent(s: arb) -> arb:
        """kl(mean, p) - budget at p = 1 - exp(-s). It is convex in s, and s keeps a p near 1 accurate."""
        return (1 - mean) * s - mean * (-(-s).expm1()).log() - entropy - budget

    start, tolerance = (budget + entropy) / (1 - mean), arb(2) ** -bits
    near = mean + (2 * mean * budget).sqrt() + 2 * budget  # Newton's method is slow from far above a small budget
    s = (start.min(-(-near).log1p()) if near < 1 else start).upper()
    for _ in range(2 * bits):
        step = overspent(s) / (1 - mean - mean / s.expm1())
        s = (s - step).mid()
        if not abs(step) > s * tolerance:
            break
    below, above = (s * (1 - tolerance)).mid(), (s * (1 + tolerance)).mid()
    low = -(-below).expm1() if overspent(below) < 0 else mean
    high = -(-above).expm1()
    return low.union(high if high > mean and overspent(above) > 0 else -(-start).expm1())

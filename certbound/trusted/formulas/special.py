"""Enclosures of the functions that Arb lacks, or that have exact values. None is finite outside its domain."""

import math
from collections.abc import Callable
from functools import reduce
from typing import TypeGuard

from flint import arb, ctx, fmpq, fmpz

from certbound.trusted.formulas.kl import enclose_kl_inverse

Number = fmpq | arb

_LARGEST_EXACT_FACTORIAL = 3000


def is_whole(value: Number) -> TypeGuard[fmpq]:
    return isinstance(value, fmpq) and value.q == 1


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
    if x == 0:
        return fmpq(0)
    return x * arb(x).log()


def kl(q: Number, p: Number) -> Number:
    if not (0 <= q <= 1 and 0 < p < 1):
        return arb.nan()
    return fmpq(0) if q == p else _x_log_x(q) + _x_log_x(1 - q) - q * arb(p).log() - (1 - q) * arb(1 - p).log()


def kl_inverse(q: Number, t: Number) -> Number:
    if not (0 <= q <= 1 and t >= 0):
        return arb.nan()
    return q if t == 0 else enclose_kl_inverse(arb(q), arb(t), ctx.prec)

"""Exact numbers and balls: their precision, conversions between them, and the two ways to have no value."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from threading import RLock
from typing import TypeGuard

from flint import arb, ctx, fmpq

from certbound.errors import CertboundError, InputError
from certbound.trusted.formulas.expr import Expr

Number = fmpq | arb

_LONGEST_SHIFT = 2**22  # in bits; Arb aborts the process if it cannot write a number out

_lock = RLock()


def _renew_lock() -> None:
    """The thread that holds the lock does not exist in a forked child."""
    global _lock
    _lock = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Undefined(InputError):
    """`term` certainly has no real value at the point."""

    def __init__(self, term: Expr, reason: str = "has no real value") -> None:
        super().__init__(term, reason)
        self.term, self.reason = term, reason

    def __str__(self) -> str:
        return f"{self.term} {self.reason}"


class Undecided(CertboundError):
    """No finite ball was found; more precision may or may not help."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Arb's precision is global to the process, so hold a lock while it is ours."""
    with _lock, ctx.workprec(bits):
        yield


def is_whole(value: Number) -> TypeGuard[fmpq]:
    return isinstance(value, fmpq) and value.q == 1


def to_ball(value: Fraction | int) -> arb:
    return arb(to_rational(value))


def to_rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq | arb) -> Fraction:
    """The number itself, or the middle of a ball."""
    if isinstance(value, arb):
        if not value.is_finite() or abs(value.mid().man_exp()[1]) > _LONGEST_SHIFT:
            raise Undecided("a number is too large, or too small, to be written as a fraction")
        value = value.mid().fmpq()
    return Fraction(int(value.p), int(value.q))

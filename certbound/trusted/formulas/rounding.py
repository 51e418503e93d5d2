"""From balls to floats and decimals, always on the stated side."""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Literal

from flint import arb

from certbound.trusted.formulas.balls import Undecided, precision, to_fraction

Direction = Literal["up", "down", "nearest"]
_MODES = {"up": ROUND_CEILING, "down": ROUND_FLOOR, "nearest": ROUND_HALF_EVEN}
_GUARD_BITS = 128
_BEYOND_FLOATS = 10_000  # a binary exponent
_LARGEST_FLOAT = Fraction(sys.float_info.max)


def _edge(value: arb, direction: Direction, bits: int) -> arb:
    """An exact number at that side of the ball, or beyond it by less than its first `bits` bits show."""
    if not value.is_finite():
        raise Undecided("the enclosure is not finite")
    with precision(value.bits() + bits):
        return {"up": value.upper, "down": value.lower, "nearest": value.mid}[direction]()


def _magnitude(exact: arb) -> int:
    """About log2 of its size. A ball can hold numbers that no memory could write out as a fraction."""
    mantissa, exponent = exact.man_exp()
    return int(exponent) + mantissa.bit_length()


def upper_float(value: arb | Fraction) -> float:
    """The least float that is at least every number in `value`."""
    if isinstance(value, arb):
        edge = _edge(value, "up", _GUARD_BITS)
        if abs(size := _magnitude(edge)) > _BEYOND_FLOATS:
            edge = arb((1 if edge > 0 else -1, _BEYOND_FLOATS if size > 0 else -_BEYOND_FLOATS))
        value = to_fraction(edge.fmpq())
    nearest = float(max(-_LARGEST_FLOAT, min(value, _LARGEST_FLOAT)))
    return nearest if nearest >= value else math.nextafter(nearest, math.inf)


def lower_float(value: arb | Fraction) -> float:
    """The greatest float that is at most every number in `value`."""
    return 0.0 - upper_float(value.neg(exact=True) if isinstance(value, arb) else -value)


def to_decimal(value: arb | Fraction | float, digits: int, direction: Direction) -> Decimal:
    """`value` to at most `digits` significant digits."""
    shift = 0
    if isinstance(value, arb):
        bits = 4 * digits + _GUARD_BITS
        edge = _edge(value, direction, bits)
        if abs(size := _magnitude(edge)) > _BEYOND_FLOATS:
            if abs(size) > MAX_EMAX:
                raise Undecided("the number has too many digits, or too many zeros, to write as a decimal")
            shift = int(size * math.log10(2))
            with precision(bits + _GUARD_BITS):
                edge = _edge(edge / arb(10) ** shift, direction, bits)
        value = to_fraction(edge.fmpq())
    context = Context(prec=digits, rounding=_MODES[direction], Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.scaleb(context.divide(*map(Decimal, Fraction(value).as_integer_ratio())), shift)

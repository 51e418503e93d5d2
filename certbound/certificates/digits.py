"""Numbers as printed digits. A bound is rounded to its safe side."""

import math
from decimal import Context, Decimal

from certbound.trusted.formulas.rounding import Direction, to_decimal


def show(value: float, direction: Direction = "nearest", digits: int = 4) -> str:
    number = Context(prec=digits).normalize(to_decimal(value, digits, direction))
    return f"{number:f}" if -5 <= number.adjusted() < 12 else f"{number:e}"


def show_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_given(value: float) -> str:
    """A number as its author would have typed it."""
    return repr(value).removesuffix(".0")


def show_range(ends: tuple[float, float]) -> str:
    return f"[{show_given(ends[0])}, {show_given(ends[1])}]"


def show_percent(probability: float, complement: bool = False) -> str:
    exact = Context(prec=400)
    share = Decimal(repr(probability))
    percent = exact.normalize(exact.scaleb(exact.subtract(1, share) if complement else share, 2))
    if len(f"{percent:f}") > 12:
        return f"1 − {probability!r}" if complement else repr(probability)
    return f"{percent:f}%"


def digits_to_tell_apart(first: float, second: float) -> int:
    """Enough significant digits that rounding does not swamp the gap between two figures."""
    gap = abs(first - second)
    if gap == 0:
        return 4
    return min(17, max(4, 2 + math.ceil(math.log10(max(abs(first), abs(second)) / gap))))

"""Where there is no closed form: the narrowest pair of decimals that can be proved to hold the value."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from certbound.formula import to_decimal
from certbound.trusted.constants.thresholds import Ends

T = TypeVar("T")

_DIGITS = (13, 7, 3)
_MANY_DIGITS = 51
_PERHAPS_ZERO = 1e-30
_NEAR_ZERO = Decimal("1e-13")


def narrowest(estimate: Fraction | None, confirm: Callable[[Ends, float], T | None], precise: bool) -> T | None:
    """`confirm` takes the ends and a share of the time. If the estimate is `precise`, many more digits are tried."""
    if estimate is None:
        return None
    if abs(estimate) < _PERHAPS_ZERO:
        tiny = confirm(_ends(estimate, _DIGITS[1]), 0.3) if estimate else None
        return tiny or confirm((-_NEAR_ZERO, _NEAR_ZERO), 0.5)
    for digits in _DIGITS:
        if result := confirm(_ends(estimate, digits), 0.5):
            return (precise and digits == _DIGITS[0] and confirm(_ends(estimate, _MANY_DIGITS), 0.1)) or result
    return None


def _ends(estimate: Fraction, digits: int) -> Ends:
    margin = abs(estimate) / 10 ** (digits + 1)
    return to_decimal(estimate - margin, digits, "down"), to_decimal(estimate + margin, digits, "up")

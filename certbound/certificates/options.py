"""Checks of the numbers that a user declares: ranges, probabilities and counts."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from string import Formatter
from typing import Any

from certbound.errors import InputError
from certbound.trusted.formulas.rounding import lower_float, upper_float

Range = tuple[float, float]
SMALLEST_DELTA = 1e-300


class OptionError(InputError):
    """A message that names options as `{y_range}`, or `{y_range:pair}`, for each interface to spell in its own way."""

    def __str__(self) -> str:
        return self.spelled(lambda name, is_pair: f"{name}=(low, high)" if is_pair else name)

    def spelled(self, spell: Callable[[str, bool], str]) -> str:
        parts = Formatter().parse(self.args[0])
        return "".join(text + (spell(name, form == "pair") if name else "") for text, name, form, _ in parts)


def literal(value: object) -> str:
    """A user's value, to stand in an OptionError."""
    return f"{value!r:.60}".replace("{", "{{").replace("}", "}}")


def exact_number(value: Any, name: str) -> Fraction:
    """`value` as a fraction, with nothing lost, provided that it is a number which a float can approximate."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        try:
            if math.isfinite(value):
                return Fraction(int(value)) if isinstance(value, Integral) else Fraction(*value.as_integer_ratio())  # type: ignore[union-attr]
        except (OverflowError, ValueError):
            pass
    raise InputError(f"{name} must be a finite number, not {value!r:.60}.")


def _rounded(value: Any, name: str, rounding: Callable[[Fraction], float]) -> float:
    is_a_float = type(value) in (int, float) and abs(value) <= 2**53
    return value + 0.0 if is_a_float else rounding(exact_number(value, name))


def check_number(value: Any, name: str) -> float:
    return float(exact_number(value, name))


def check_positive(value: Any, name: str, limit: float = 1e100) -> float:
    number = _rounded(value, name, upper_float)
    if not 1 / limit <= number <= limit:
        raise OptionError(f"{{{name}}} must be positive, from {1 / limit:g} to {limit:g}, not {value}.")
    return number


def check_count(value: Any, name: str, most: int = 2**40) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value!r:.60}.")
    return int(value)


def check_delta(delta: Any) -> float:
    number = _rounded(delta, "delta", lower_float)
    if not SMALLEST_DELTA <= number < 1:
        raise InputError(
            f"delta must lie between 0 and 1 (and be at least {SMALLEST_DELTA:g}), not {delta}. "
            "It is the chance that the bound fails: 0.05 gives 95% confidence."
        )
    return number


def check_range(ends: Any, name: str, limit: float = 1e100) -> Range:
    """The range, rounded outward. Within `limit`, no later step can overflow or lose accuracy to underflow."""
    try:
        low, high = ends
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a pair (low, high), such as (0, 1), not {ends!r:.60}.") from None
    low, high = (
        _rounded(low, f"The low end of {name}", lower_float),
        _rounded(high, f"The high end of {name}", upper_float),
    )
    if not low < high:
        raise OptionError(
            f"{{{name}}}, from {low:g} to {high:g}, is empty. Give the low end first, then a larger high end."
        )
    if max(-low, high) > limit or high - low < 1 / limit:
        raise OptionError(
            f"{{{name}}} must lie within ±{limit:g} and be at least {1 / limit:g} wide. Change the units."
        )
    return low, high

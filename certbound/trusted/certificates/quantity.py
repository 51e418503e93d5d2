"""What is being certified: the metric, its declared limits, and how far rounding can move one row's value."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from flint import arb

from certbound.trusted.certificates.metrics import METRICS, MOST_LOG_LOSS, Column, Metric
from certbound.trusted.formulas.numbers import precision, to_ball, to_fraction
from certbound.trusted.formulas.rounding import upper_float

Range = tuple[float, float]
# Relative to the largest loss, this covers the roundings in any formula (at most 70, of 2⁻⁵³ each) and on the grid.
FORMULA_ERROR = Fraction(1, 2**45)
# Relative to the ends of a range, this covers reading two numbers as floats and subtracting them.
READING_ERROR = Fraction(1, 2**51)
# This covers the log loss's series, and a Brier score of up to MOST_CLASSES terms.
PROBABILITY_ERROR, MOST_CLASSES = Fraction(1, 2**39), 4000
# Those errors are relative, which they stay for an option, and for a loss, between these sizes and their inverses.
LARGEST_OPTION, LARGEST_LOSS = 1e101, 1e251
# A larger loss counts as this many times the range when it is measured without clipping.
EXCESS_BITS, MOST_EXCESS = 24, 2**53


def _is_moderate(ends: Range, largest: float) -> bool:
    low, high = ends
    return -largest < low < high < largest and high - low > 1 / largest


def _clip(x: arb, low: float | None, high: float | None) -> arb:
    return arb(low) if low is not None and x < low else arb(high) if high is not None and x > high else x


# The formulas' operations on balls. The ranges in saved files come from roots that are raised by a hair.
_BALLS = SimpleNamespace(abs=abs, sqrt=lambda x: x.sqrt() * (1 + arb((1, -110))), clip=_clip, keep=lambda x: x)


@dataclass(frozen=True)
class Quantity:
    """All that is fixed before the rows are seen. A `paired` quantity is one model's value minus another's."""

    name: str
    parameter: float | None = None
    y_range: Range | None = None
    loss_cap: float | None = None
    declared_range: Range | None = None
    paired: bool = False
    max_gap: float | None = None
    clustered: bool = False
    max_cluster_size: int | None = None
    max_weight: float | None = None
    positive: str | None = None
    classes: tuple[str, ...] = ()

    def is_valid(self) -> bool:
        """Each option must be one that the metric uses, since another could shrink the range that the bound assumes."""
        metric, allowed = self.metric, self.metric.parameters
        limits = (self.loss_cap, self.max_gap, self.max_cluster_size, self.max_weight)
        return (
            (self.parameter is None if allowed is None else allowed[0] <= (self.parameter or 0) <= allowed[1])
            and all(limit is None or _is_moderate((0, limit), LARGEST_OPTION) for limit in limits)
            and (self.y_range is None or _is_moderate(self.y_range, LARGEST_OPTION))
            and _is_moderate(self.loss_range, LARGEST_LOSS)
            and (self.declared_range is not None) == (metric.values == "given")
            and all(getattr(self, name) is None or name in metric.limits for name in ("y_range", "loss_cap"))
            and (self.max_gap is None or (self.paired and metric.values == "error" and self.y_range is not None))
            and (self.max_cluster_size is None or self.clustered)
            and (metric.form == "mean" or not (self.clustered or self.max_weight))
            and not (self.clustered and (self.max_weight or (self.name == "f1" and not self.max_cluster_size)))
            and (self.name != "log_loss" or self.loss_range[1] <= MOST_LOG_LOSS)
            and len(self.classes) <= (MOST_CLASSES if metric.values == "probability" else 0)
        )

    @property
    def is_apart(self) -> bool:
        """Whether two models are bounded one by one, since their difference is no mean over rows that they share."""
        return self.paired and (self.metric.form in ("quantile", "ranks") or self.name in ("precision", "f1"))

    @property
    def figure_range(self) -> Range:
        if self.metric.form == "quantile":
            return -math.inf if self.paired else 0.0, math.inf
        return self.value_range

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def spelling(self) -> str:
        return self.name if self.parameter is None else f"{self.name}:{self.parameter!r}".removesuffix(".0")

    @property
    def roles(self) -> tuple[str, ...]:
        """The columns of predictions, or of the values that the user computed."""
        return ("a", "b") if self.paired else ("prediction",)

    @cached_property
    def is_exact(self) -> bool:
        """Whether every value is −1, 0 or 1, which no step rounds."""
        return self.metric.values == "binary" and not self.clustered and self.max_weight is None

    @cached_property
    def loss_range(self) -> Range:
        """The range of one model's value on a row."""
        if self.metric.values == "error" and self.y_range:
            return 0.0, min(upper_float(self._largest_loss(self._width)), self.loss_cap or math.inf)
        if "loss_cap" in self.metric.limits:
            return 0.0, self.loss_cap or math.inf
        return self.declared_range or (0.0, 2.0 if self.classes else 1.0)

    @cached_property
    def value_range(self) -> Range:
        """The range of what is averaged: the value, or the difference of two."""
        if not self.paired:
            return self.loss_range
        reach = Fraction(self.loss_range[1]) - Fraction(self.loss_range[0])
        if self.max_gap is not None:
            # A convex loss is steepest at the largest error.
            near = max(self._width - Fraction(self.max_gap) - 2 * self.label_error, Fraction(0))
            reach = min(reach, max(self._loss(sign * self._width) - self._loss(sign * near) for sign in (1, -1)))
        return -upper_float(reach), upper_float(reach)

    @cached_property
    def label_error(self) -> Fraction:
        return READING_ERROR * Fraction(max(map(abs, self.y_range or (0.0,))))

    @cached_property
    def row_error(self) -> Fraction:
        """A bound on the distance from a row's true value to the one computed in floats."""
        low, high = map(Fraction, self.loss_range)
        error = FORMULA_ERROR * (high - low) + READING_ERROR * max(abs(low), abs(high))
        if self.metric.values == "probability":
            error += PROBABILITY_ERROR
        if self.name == "epsilon_insensitive":
            error += READING_ERROR * Fraction(self.parameter or 0)
        if self.metric.values == "error" and self.y_range and self.loss_cap is None:
            error += self._largest_loss(self._width + self.label_error) - self._largest_loss(self._width)
        return 2 * error if self.paired else error

    def value(self, columns: Mapping[str, Column], ops: Any) -> Column:
        first, *others = (self._clipped_value(columns, role, ops) for role in self.roles)
        return ops.clip(first - others[0], *self.value_range) if others else first

    def excess(self, columns: Mapping[str, Column], role: str, ops: Any) -> Column:
        """What clipping the prediction took off its loss, rounded up to units of 2^−EXCESS_BITS of the range."""
        plain = self.metric.value(columns["label"], columns[role], self.parameter, ops)
        plain = ops.clip(plain, None, self.loss_cap) if self.loss_cap else plain
        return self.in_excess_units(plain - self._clipped_value(columns, role, ops), ops)

    def in_excess_units(self, excess: Column, ops: Any) -> Column:
        low, high = self.loss_range
        return ops.ceil(ops.clip(excess * (2.0**EXCESS_BITS / (high - low)), 0.0, float(MOST_EXCESS)))

    def _clipped_value(self, columns: Mapping[str, Column], role: str, ops: Any) -> Column:
        if self.metric.values == "given":
            return columns[role]
        prediction = ops.clip(columns[role], *self.y_range) if self.y_range else columns[role]
        value = self.metric.value(columns["label"], prediction, self.parameter, ops)
        return value if self.metric.values == "binary" else ops.clip(value, None, self.loss_range[1])

    @property
    def _width(self) -> Fraction:
        low, high = self.y_range or (0.0, 0.0)
        return Fraction(high) - Fraction(low)

    def _largest_loss(self, error: Fraction) -> Fraction:
        return max(self._loss(error), self._loss(-error))

    def _loss(self, error: Fraction) -> Fraction:
        """Rounded up, at a precision in which any difference of two floats is exact."""
        with precision(4096):
            return to_fraction(self.metric.value(to_ball(error), 0, arb(self.parameter or 0), _BALLS).upper())

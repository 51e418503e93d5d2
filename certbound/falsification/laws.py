"""Finite laws in exact rationals, with exact expectations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certbound.errors import InputError
from certbound.trusted.coverage.laws import Law

Predictor = Callable[[int], Any]


@dataclass(frozen=True)
class FiniteLaw(Law):
    """A law whose probabilities are Fractions."""

    def __post_init__(self) -> None:
        if len(self.support) != len(self.probs) or sum(self.probs) != 1 or min(self.probs) <= 0:
            raise InputError(f"probs={self.probs} is not a law. Give a positive Fraction for each value, summing to 1.")


@dataclass(frozen=True)
class RegressionProblem:
    """A law of pairs (x, y), with inputs x = 0, 1, 2, ... and labels in `y_range`. Risks are for the squared loss."""

    law: FiniteLaw
    y_range: tuple[Fraction, Fraction]

    @property
    def inputs(self) -> range:
        return range(1 + max(x for x, _ in self.law.support))

    def expectation(self, function: Callable[[int, Fraction], Any]) -> Any:
        return self.law.expectation(lambda point: function(*point))

    def distribution(self, function: Callable[[int, Fraction], Any]) -> FiniteLaw:
        """The law of `function(X, Y)`."""
        return FiniteLaw(tuple(function(*point) for point in self.law.support), self.law.probs)

    def regression(self, x: int) -> Fraction:
        """The best predictor, E[Y | X = x]."""
        return self.expectation(lambda other, y: y * (other == x)) / self.expectation(lambda other, _: other == x)

    def risk(self, predictor: Predictor) -> Fraction:
        return self.expectation(lambda x, y: (predictor(x) - y) ** 2)

    def excess_risk(self, predictor: Predictor) -> Fraction:
        return self.risk(predictor) - self.risk(self.regression)


@dataclass(frozen=True)
class TablePredictor:
    """Predicts `values[x]`."""

    values: Sequence[Fraction]

    def __call__(self, x: int) -> Fraction:
        return self.values[x]

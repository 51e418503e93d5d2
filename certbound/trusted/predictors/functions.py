"""Fitted functions whose norm and rounding error are bounded rigorously.

Each is `offset + <w, phi(x)>` for an offset and a feature map fixed before the data were seen. An intercept is the
weight of a constant feature. `predict` is within `error` of that exact function, for every x.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from certbound.trusted.predictors.box import Box, Floats, Integers
from certbound.trusted.predictors.kernels import Kernel, Polynomial
from certbound.trusted.predictors.roundoff import above, rounding


@dataclass(frozen=True)
class Measured:
    """Upper bounds on the norm of w and on the dual norm of any phi(x), and the predictions on the sample."""

    norm: float
    radius: float
    predictions: Floats


class LinearFunction:
    """x @ coef + intercept, with x clipped to the box. phi maps the box onto [-1, 1] in each feature and appends 1."""

    description = "the linear model of the features clipped to x_range"

    def __init__(self, coef: Floats, intercept: float, box: Box, offset: float, order: int) -> None:
        coef = np.array(coef, dtype=float)
        self.coef, self.intercept, self.box, self.offset, self.order = coef, intercept, box, offset, order
        self.dimension = len(coef) + 1
        self.error = rounding(self.dimension + 2) * above(np.abs(coef) @ box.reach + abs(intercept) + abs(offset), 0)
        self._middle = box.low / 2 + box.high / 2
        self._half = np.nextafter(np.maximum(box.high - self._middle, self._middle - box.low), np.inf)

    def predict(self, X: Floats) -> Floats:
        return self.box.clip(X) @ self.coef + self.intercept

    def measure(self, X: Floats) -> Measured:
        constant = abs(self._middle @ self.coef + self.intercept - self.offset) + self.error
        norm = np.linalg.norm(np.append(self.coef * self._half, constant), self.order)
        radius = 1.0 if self.order == 1 else above(sqrt(self.dimension), 1)
        return Measured(above(norm, self.dimension + 4), radius, X @ self.coef + self.intercept)

    def features(self, X: Floats) -> Floats:
        """phi(X), to within two roundings."""
        return np.column_stack([(X - self._middle) / self._half, np.ones(len(X))])

    def trace(self, X: Floats) -> float:
        features = self.features(X)
        return above(np.vdot(features, features), features.size + 5)


class KernelFunction:
    """K(x, centres) @ weights + intercept. An intercept adds a constant feature of the largest length of phi(x).

    `rows` says where the centres probably are in the sample, which spares evaluating the function at them again.
    """

    order = 2

    def __init__(
        self, kernel: Kernel, centres: Floats, rows: Integers, weights: Floats, intercept: float | None, offset: float
    ) -> None:
        self.kernel, self.centres, self.rows, self.weights = kernel, centres, rows, weights
        clipped = " of the features clipped to x_range" if isinstance(kernel, Polynomial) else ""
        self.description = f"the kernel model{clipped}"
        self.has_intercept, self.intercept = intercept is not None, intercept or 0.0
        self.offset = offset if self.has_intercept else 0.0
        self._mass = above(np.abs(weights).sum(), len(weights))
        summing = rounding(len(weights) + 2)
        self._sum_error = above(self._mass * (kernel.error + summing * (kernel.diagonal + kernel.error)), 4)
        self.error = above(self._sum_error + summing * abs(self.intercept), 2)

    def predict(self, X: Floats) -> Floats:
        return self.kernel.combine(X, self.weights) + self.intercept

    def measure(self, X: Floats) -> Measured:
        values = self.kernel.combine(X, self.weights)
        in_sample = np.all(self.rows < len(X)) and np.array_equal(X[self.rows], self.centres)
        at_centres = values[self.rows] if in_sample else self.kernel.combine(self.centres, self.weights)
        # The squared norm is weights @ K @ weights. The last product errs by less than the values in it do.
        square = max(float(self.weights @ at_centres), 0) + 2 * self._mass * self._sum_error
        constant = self.intercept - self.offset
        square += constant * constant / self.kernel.diagonal
        radius = sqrt(self.kernel.diagonal * (1 + self.has_intercept))
        return Measured(above(sqrt(square), 8), above(radius, 1), values + self.intercept)

    def trace(self, X: Floats) -> float:
        return above(self.kernel.trace(X) + self.has_intercept * len(X) * self.kernel.diagonal, 2)

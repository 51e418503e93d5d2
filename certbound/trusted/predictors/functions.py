"""Fitted functions `offset + <w, phi(x)>`, for an offset and a feature map fixed before the data were seen.

An intercept is the weight of a constant feature. The norm of w is at most `norm`, and for every x the dual norm of
phi(x) is at most `radius` and `predict` is within `error`. `trace` is at least the sum of |phi(x)|² over some rows.
"""

from math import sqrt

import numpy as np

from certbound.trusted.predictors.floats import Box, Floats, above, rounding
from certbound.trusted.predictors.kernels import Kernel


class LinearFunction:
    """x @ coef + intercept, with x clipped to the box. phi maps the box onto [-1, 1] in each feature and appends 1."""

    def __init__(self, coef: Floats, intercept: float, box: Box, offset: float, order: int) -> None:
        coef = np.array(coef, dtype=float)
        self.coef, self.intercept, self.box, self.offset, self.order = coef, intercept, box, offset, order
        self.dimension = len(coef) + 1
        largest = np.abs(coef) @ np.abs(box.farthest) + abs(intercept) + abs(offset)
        self.error = rounding(self.dimension + 2) * above(largest, 0)
        self._middle = box.low / 2 + box.high / 2
        self._half = np.nextafter(np.maximum(box.high - self._middle, self._middle - box.low), np.inf)
        constant = abs(self._middle @ coef + intercept - offset) + self.error
        self.norm = above(np.linalg.norm(np.append(coef * self._half, constant), order), self.dimension + 4)
        self.radius = 1.0 if order == 1 else above(sqrt(self.dimension), 1)

    def predict(self, X: Floats) -> Floats:
        return np.clip(X, self.box.low, self.box.high) @ self.coef + self.intercept

    def features(self, X: Floats) -> Floats:
        """phi(X), to within two roundings."""
        return np.column_stack([(X - self._middle) / self._half, np.ones(len(X))])

    def trace(self, X: Floats) -> float:
        features = self.features(X)
        return above(np.vdot(features, features), features.size + 5)


class KernelFunction:
    """K(x, centres) @ weights + intercept. An intercept adds a constant feature of the largest length of phi(x)."""

    order = 2

    def __init__(self, kernel: Kernel, weights: Floats, intercept: float | None, offset: float) -> None:
        self.kernel, self.weights = kernel, weights
        self.has_intercept, self.intercept = intercept is not None, intercept or 0.0
        self.offset = offset if self.has_intercept else 0.0
        mass, summing = above(np.abs(weights).sum(), len(weights)), rounding(len(weights) + 2)
        sum_error = above(mass * (kernel.error + summing * (kernel.diagonal + kernel.error)), 4)
        self.error = above(sum_error + summing * abs(self.intercept), 2)
        # The squared norm is weights @ K @ weights. The last product errs by less than the values in it do.
        self.at_centres, constant = kernel.combine(kernel.centres, weights), self.intercept - self.offset
        square = max(float(weights @ self.at_centres), 0) + 2 * mass * sum_error
        self.norm = above(sqrt(square + constant * constant / kernel.diagonal), 8)
        self.radius = above(sqrt(kernel.diagonal * (1 + self.has_intercept)), 1)

    def predict(self, X: Floats) -> Floats:
        return self.kernel.combine(X, self.weights) + self.intercept

    def trace(self, X: Floats) -> float:
        return above(self.kernel.trace(X) + self.has_intercept * len(X) * self.kernel.diagonal, 2)

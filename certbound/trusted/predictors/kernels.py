"""Positive semidefinite kernels, evaluated with a known bound on the rounding error.

scikit-learn's kernels promise no accuracy, and neither does NumPy's exp. These use only +, - and *, and a table
made with Arb.
"""

from abc import ABC, abstractmethod
from functools import cache, reduce
from itertools import product
from math import factorial, sqrt

import numpy as np
from flint import arb

from certbound.trusted.formulas.balls import precision
from certbound.trusted.predictors.floats import Box, Floats, above, rounding

_STEPS, _LAST_STEP, _DEGREE = 64, 64 * 40, 5
_TILE = 256
# The series' remainder is under (1/128)**6 / 720 = 3.2e-16, the table's cut-off is exp(-40) = 4.3e-18,
# and the table, the coefficients and Horner's rule add at most 14 roundings.
DECAY_ERROR = rounding(16)


@cache
def _decay_table() -> Floats:
    with precision(96):
        return np.array([float((arb(-step) / _STEPS).exp()) for step in range(_LAST_STEP + 1)])


def decay(steps: Floats) -> Floats:
    """exp(-steps / 64) to within DECAY_ERROR. Overwrites `steps`. NaN, which only an overflow makes, counts as far."""
    np.maximum(np.fmin(steps, _LAST_STEP, out=steps), 0, out=steps)
    whole = np.rint(steps)
    steps -= whole
    result = np.full_like(steps, (-1 / _STEPS) ** _DEGREE / factorial(_DEGREE))
    for power in reversed(range(_DEGREE)):
        result *= steps
        result += (-1 / _STEPS) ** power / factorial(power)
    result *= _decay_table().take(whole.astype(np.intp), mode="clip")
    return result


class Kernel(ABC):
    """K(x, z) for z among fixed centres. For every x, K(x, x) <= diagonal and each value is within `error`."""

    centres: Floats
    diagonal = 1.0
    error: float

    @abstractmethod
    def values(self, X: Floats, columns: slice) -> Floats:
        """K(X, centres[columns])."""

    def trace(self, X: Floats) -> float:
        """An upper bound on the sum of K(x, x) over the rows."""
        return len(X) * self.diagonal

    def combine(self, X: Floats, weights: Floats) -> Floats:
        """K(X, centres) @ weights, in tiles that fit the processor's cache."""
        total, height = np.zeros(len(X)), max(128, 2**15 // max(len(weights), 1))
        with np.errstate(over="ignore", invalid="ignore"):
            for top, left in product(range(0, len(X), height), range(0, len(weights), _TILE)):
                rows, columns = slice(top, top + height), slice(left, left + _TILE)
                total[rows] += self.values(X[rows], columns) @ weights[columns]
        return total


class Gaussian(Kernel):
    """exp(-gamma * |x - z|**2), with the distance from one matrix product about the mean of the centres."""

    def __init__(self, centres: Floats, gamma: float) -> None:
        self.centres, self.origin = centres, centres.sum(axis=0) / max(len(centres), 1)
        self.scale = sqrt(gamma * _STEPS)
        scaled, squares = self._scaled(centres)
        self._columns = np.column_stack([-2 * scaled, np.ones(len(centres)), squares])
        # The exponent t is off by at most g (2 rho + sqrt(t))**2 <= s + 2 g t, where rho is the largest scaled centre
        # and s = 8 g rho**2. So exp(-t) is off by at most 2 (s + g) if s <= 1/2, and by at most 1 in any case.
        g = rounding(centres.shape[1] + 8)
        self.error = 2 * (8 * g * float(squares.max(initial=0)) / _STEPS + g) + DECAY_ERROR

    def values(self, X: Floats, columns: slice) -> Floats:
        return decay(np.column_stack([*self._scaled(X), np.ones(len(X))]) @ self._columns[columns].T)

    def _scaled(self, X: Floats) -> tuple[Floats, Floats]:
        scaled = (X - self.origin) * self.scale
        return scaled, np.einsum("ij,ij->i", scaled, scaled)


class Laplacian(Kernel):
    """exp(-gamma * sum(abs(x - z)))."""

    def __init__(self, centres: Floats, gamma: float) -> None:
        self.centres, self.scale = centres, gamma * _STEPS
        # The exponent has a small relative error, and t exp(-t) < 1.
        self.error = rounding(centres.shape[1] + 2) + DECAY_ERROR

    def values(self, X: Floats, columns: slice) -> Floats:
        gaps = map(np.subtract.outer, X.T, self.centres[columns].T)
        return decay(reduce(np.add, map(np.abs, gaps)) * self.scale)


class Polynomial(Kernel):
    """(gamma * <x, z> + coef0) ** degree, with x and z clipped to the box."""

    def __init__(self, centres: Floats, gamma: float, coef0: float, degree: int, box: Box) -> None:
        self.centres, self.box, self.scale, self.coef0, self.degree = centres, box, sqrt(gamma), coef0, degree
        self._columns, self._operations = self._scaled(centres), degree * (centres.shape[1] + 7)
        self.diagonal = self.trace(box.farthest[None])
        self.error = above(self.diagonal * rounding(self._operations), 1)

    def values(self, X: Floats, columns: slice) -> Floats:
        return self._power(self._scaled(X) @ self._columns[columns].T)

    def trace(self, X: Floats) -> float:
        return above(self._power(np.square(self._scaled(X)).sum(axis=1)).sum(), self._operations + len(X))

    def _scaled(self, X: Floats) -> Floats:
        return np.clip(X, self.box.low, self.box.high) * self.scale

    def _power(self, products: Floats) -> Floats:
        return reduce(np.multiply, [products + self.coef0] * self.degree)

"""Positive semidefinite kernels, evaluated with a known bound on the rounding error.

scikit-learn's kernels promise no accuracy, and neither does NumPy's exp. These use only +, - and *, and a table
made with Arb.
"""

from abc import ABC, abstractmethod
from functools import cache
from math import factorial, sqrt

import numpy as np
from flint import arb

from certbound.trusted.formulas.balls import precision
from certbound.trusted.predictors.box import Box, Floats
from certbound.trusted.predictors.roundoff import above, rounding

_STEPS, _LAST_STEP, _DEGREE = 64, 64 * 40, 5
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
    def prepare(self, X: Floats) -> Floats:
        """Rows in the form that `values` takes."""

    @abstractmethod
    def values(self, rows: Floats, centres: Floats) -> Floats: ...

    def trace(self, X: Floats) -> float:
        """An upper bound on the sum of K(x, x) over the rows."""
        return len(X) * self.diagonal

    def combine(self, X: Floats, weights: Floats) -> Floats:
        """K(X, centres) @ weights, in tiles that fit the processor's cache."""
        total = np.zeros(len(X))
        tile_columns = 256
        tile_rows = max(128, 2**15 // max(len(weights), 1))
        with np.errstate(over="ignore", invalid="ignore"):
            for top in range(0, len(X), tile_rows):
                rows = self.prepare(X[top : top + tile_rows])
                for left in range(0, len(weights), tile_columns):
                    columns = slice(left, left + tile_columns)
                    total[top : top + tile_rows] += self.values(rows, self.centres[columns]) @ weights[columns]
        return total


class Gaussian(Kernel):
    """exp(-gamma * |x - z|**2), with the distance from one matrix product about the mean of the centres."""

    def __init__(self, centres: Floats, gamma: float) -> None:
        self.origin, self.scale = centres.sum(axis=0) / max(len(centres), 1), sqrt(gamma * _STEPS)
        prepared = self.prepare(centres)
        squares = prepared[:, -2]
        self.centres = np.column_stack([-2 * prepared[:, :-2], np.ones(len(centres)), squares])
        # The exponent t is off by at most g (2 rho + sqrt(t))**2 <= s + 2 g t, where rho is the largest scaled centre
        # and s = 8 g rho**2. So exp(-t) is off by at most 2 (s + g) if s <= 1/2, and by at most 1 in any case.
        g = rounding(centres.shape[1] + 8)
        self.error = 2 * (8 * g * float(squares.max(initial=0)) / _STEPS + g) + DECAY_ERROR

    def prepare(self, X: Floats) -> Floats:
        scaled = (X - self.origin) * self.scale
        return np.column_stack([scaled, np.einsum("ij,ij->i", scaled, scaled), np.ones(len(X))])

    def values(self, rows: Floats, centres: Floats) -> Floats:
        return decay(rows @ centres.T)


class Laplacian(Kernel):
    """exp(-gamma * sum(abs(x - z)))."""

    def __init__(self, centres: Floats, gamma: float) -> None:
        self.centres, self.scale = centres.copy(), gamma * _STEPS
        # The exponent has a small relative error, and t exp(-t) < 1.
        self.error = rounding(centres.shape[1] + 2) + DECAY_ERROR

    def prepare(self, X: Floats) -> Floats:
        return X

    def values(self, rows: Floats, centres: Floats) -> Floats:
        distances = np.zeros((len(rows), len(centres)))
        for of_rows, of_centres in zip(rows.T, centres.T, strict=True):
            gaps = np.subtract.outer(of_rows, of_centres)
            distances += np.abs(gaps, out=gaps)
        return decay(distances * self.scale)


class Polynomial(Kernel):
    """(gamma * <x, z> + coef0) ** degree, with x clipped to the box that holds the centres."""

    def __init__(self, centres: Floats, gamma: float, coef0: float, degree: int, box: Box) -> None:
        self.box, self.scale, self.coef0, self.degree = box, sqrt(gamma), coef0, degree
        self.centres = self.prepare(centres)
        self._operations = degree * (centres.shape[1] + 7)
        self.diagonal = self.trace(np.where(box.reach == box.high, box.high, box.low)[None])
        self.error = above(self.diagonal * rounding(self._operations), 1)

    def prepare(self, X: Floats) -> Floats:
        return self.box.clip(X) * self.scale

    def values(self, rows: Floats, centres: Floats) -> Floats:
        return self._power(rows @ centres.T)

    def trace(self, X: Floats) -> float:
        rows = self.prepare(X)
        return above(self._power(np.einsum("ij,ij->i", rows, rows)).sum(), self._operations + len(X))

    def _power(self, products: Floats) -> Floats:
        base = products + self.coef0
        result = base.copy()
        for _ in range(self.degree - 1):
            result *= base
        return result

"""The norm ball that holds a fitted function. Its radius is paid for by a union over a grid fixed in advance."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor, log, log1p, sqrt

import numpy as np

from certbound.errors import InputError
from certbound.trusted.formulas.rounding import upper_float
from certbound.trusted.predictors.box import Floats
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction, Measured
from certbound.trusted.predictors.rademacher import MONTE_CARLO_SHARE, by_monte_carlo
from certbound.trusted.predictors.roundoff import above
from certbound.trusted.predictors.theorems import LP_LOSS

# The largest residual grows by one part in this many from ball to ball. A finer grid costs more in delta than it saves.
_FINENESS = 16
_LARGEST_LOSS = 1e80
# For each theorem, the norm that its ball is in, and the power of the error that its loss grows as.
_BALLS = {
    **dict.fromkeys(["regression/theorem-2.1", "sharp/kernel-ridge"], (2, 2)),
    **dict.fromkeys(["regression/theorem-2.5", "sharp/svr"], (2, 1)),
    **dict.fromkeys(["regression/theorem-2.7", "sharp/lasso"], (1, 2)),
}


@dataclass(frozen=True)
class Ball:
    """The theorem's `values` for ball number `place`, and what rounding in the predictions can add to its bound."""

    measured: Measured
    place: int
    values: dict[str, Fraction]
    allowance: float


def grid_radius(k: int, unit: float) -> float:
    return unit * ((1 + 1 / _FINENESS) ** k - 1)


def grid_share(k: int) -> Fraction:
    """Ball k's part of delta. Over k = 1, 2, ... these telescope to 1."""
    return Fraction(_FINENESS, (k + _FINENESS - 1) * (k + _FINENESS))


def grid_place(norm: float, unit: float) -> int:
    """The first ball that holds this norm."""
    k = max(1, floor(log1p(norm / unit) / log(1 + 1 / _FINENESS)))
    while grid_radius(k, unit) < norm:
        k += 1
    return k


def ball_around(
    function: KernelFunction | LinearFunction,
    X: Floats,
    y_range: tuple[float, float],
    theorem: str,
    p: float,
    delta: Fraction,
    random: np.random.RandomState,
) -> Ball:
    """For a loss of at most |error|**p. The labels are measured from the function's offset."""
    if theorem != LP_LOSS and _BALLS[theorem] != (function.order, p):
        raise InputError(f"{theorem} is about another norm or another loss.")
    measured = function.measure(X)
    B, r = max(abs(Fraction(end) - Fraction(function.offset)) for end in y_range), Fraction(measured.radius)
    if not measured.norm * measured.radius + function.error + B < _LARGEST_LOSS ** (1 / p):
        raise InputError(
            "The fitted norm, or a range, is too large to certify. Regularise more, change the units, "
            "or use CertifiedRegressor."
        )
    place = grid_place(measured.norm, float(B / r))
    Lambda = Fraction(grid_radius(place, float(B / r)))
    values = {"Lambda": Lambda, "r": r, "B": B, "M": Lambda * r + B, "delta": delta * grid_share(place)}

    if isinstance(function, LinearFunction) and function.order == 1:
        values["N"] = Fraction(function.dimension)
        if theorem == "regression/theorem-2.7":  # its ball must reach every label
            values["Lambda"] = max(Lambda, B / r)
        if theorem == LP_LOSS:
            unit = by_monte_carlo(function.features(X), delta * MONTE_CARLO_SHARE, random, symmetric=True)
            values |= {"rademacher": Lambda * unit, "delta": values["delta"] * (1 - MONTE_CARLO_SHARE)}
    elif theorem == LP_LOSS:
        # regression/hilbert-rademacher, which holds surely.
        values["rademacher"] = Lambda * Fraction(above(sqrt(function.trace(X)) / len(X), 2))

    # Rounding moves each prediction, once on the sample and once in use, by no more than the function's error.
    steepest = p * upper_float(values["M"] + 2 * Fraction(function.error)) ** (p - 1)
    # The intercept is the weight of a constant feature, so none stands apart.
    values |= {"p": Fraction(p), "b_0": Fraction(0)}
    return Ball(measured, place, values, above(4 * steepest * function.error, 4))

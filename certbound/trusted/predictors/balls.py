"""The values of a theorem for the norm ball that holds a function, paid for by a union over a grid fixed in advance."""

from fractions import Fraction
from math import sqrt

import numpy as np

from certbound.errors import InputError
from certbound.trusted.formulas.rounding import upper_float
from certbound.trusted.predictors.floats import Floats, above, rounding
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction
from certbound.trusted.predictors.theorems import BALLS, LP_LOSS, risk_bound

Function = KernelFunction | LinearFunction
# The largest residual grows by one part in this many from ball to ball. A finer grid costs more in delta than it saves.
FINENESS = 16
# The draws of signs that estimate a Rademacher complexity, and the part of delta that pays for its error.
DRAWS, MONTE_CARLO_SHARE = 256, Fraction(1, 10)
_BLOCK = 1024


def grid_radius(k: int, unit: float) -> float:
    return unit * ((1 + 1 / FINENESS) ** k - 1)


def grid_share(k: int) -> Fraction:
    """Ball k's part of delta. Over k = 1, 2, ... these telescope to 1."""
    return Fraction(FINENESS, (k + FINENESS - 1) * (k + FINENESS))


def label_reach(function: Function, y_range: tuple[float, float]) -> Fraction:
    return max(abs(Fraction(end) - Fraction(function.offset)) for end in y_range)


def ball_values(
    function: Function,
    place: int,
    X: Floats,
    y_range: tuple[float, float],
    theorem: str,
    p: float,
    delta: Fraction,
    random: np.random.RandomState,
) -> tuple[dict[str, Fraction], float]:
    """For ball number `place` and a loss of at most |error|**p, with what rounding can add to the theorem's bound."""
    B, r = label_reach(function, y_range), Fraction(function.radius)
    Lambda = Fraction(grid_radius(place, float(B / r)))
    is_in_ball = isinstance(place, int) and place >= 1 and function.norm <= Lambda
    if not (is_in_ball and (theorem == LP_LOSS or BALLS[theorem] == (function.order, p))):
        raise InputError(f"The function is not in this ball, or {theorem} is about another norm or another loss.")
    # The intercept is the weight of a constant feature, so none stands apart as b_0.
    values = {"Lambda": Lambda, "r": r, "B": B, "M": Lambda * r + B, "p": Fraction(p), "b_0": Fraction(0)}
    values["delta"] = delta * grid_share(place)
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
    return values, above(4 * steepest * function.error, 4)


def by_monte_carlo(values: Floats, delta: Fraction, random: np.random.RandomState, *, symmetric: bool) -> Fraction:
    """At least the empirical Rademacher complexity of the columns, and of their negatives if `symmetric`.

    It fails with probability at most `delta`. Each value may be a few roundings away from the true one.
    """
    n, sums = len(values), np.zeros((DRAWS, values.shape[1]))
    for start in range(0, n, _BLOCK):
        block = values[start : start + _BLOCK]
        bits = np.unpackbits(random.randint(256, size=DRAWS // 8 * len(block), dtype=np.uint8))
        sums += (2.0 * bits.reshape(DRAWS, -1) - 1) @ block
    reach = above(np.abs(values).max(), 4)
    estimate = (np.abs(sums) if symmetric else sums).max(axis=1).mean() / n + reach * rounding(n + DRAWS + 8)
    # One of the n * DRAWS signs moves the estimate by at most 2 * reach / (n * DRAWS), so McDiarmid's inequality gives
    # the formula of Hoeffding's for that many rows.
    inputs = {"empirical_risk": Fraction(max(estimate, 0)), "M": Fraction(2 * reach), "n": Fraction(n * DRAWS)}
    return Fraction(risk_bound("concentration/hoeffding", {**inputs, "delta": delta}))

"""An upper bound on empirical Rademacher complexity, from random signs."""

from fractions import Fraction

import numpy as np

from certbound.trusted.predictors.box import Floats
from certbound.trusted.predictors.roundoff import above, rounding
from certbound.trusted.predictors.theorems import risk_bound

DRAWS = 256
# The part of delta that pays for the Monte Carlo error.
MONTE_CARLO_SHARE = Fraction(1, 10)
_BLOCK = 1024


def by_monte_carlo(values: Floats, delta: Fraction, random: np.random.RandomState, *, symmetric: bool) -> Fraction:
    """For the columns of `values`, and their negatives if `symmetric`. It fails with probability at most `delta`.

    Each value may be a few roundings away from the true one.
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

"""A bound that holds at all times at once, from a mixture of constant bets. It depends on the summary alone."""

import math
from fractions import Fraction

import numpy as np

from certbound.certificates.methods.method import (
    NO_LIMIT,
    Effort,
    Method,
    Proposal,
    fewer_cells,
    fewer_weighted,
    log_of,
    one_by_one,
)
from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.sample import Sample
from certbound.trusted.certificates.theorems import BETS, CAPITAL, added_by_grid

_BETS, _LOG_CAPITAL = np.array(BETS), np.log(np.array(CAPITAL, float))
LARGEST_V = 30.0


def propose(sample: Sample, delta: Fraction, effort: Effort) -> Proposal:
    # Less of the grid's excess is taken back where the lowest value is far below the rest.
    depth = (1 - sample.values.min()) / max(float(1 - sample.mean), 1e-6)
    sample, grid = fewer_cells(sample, 6 + math.frexp(max(depth, 1))[1], 512)
    added, deepest = float(added_by_grid(sample)), 1 - sample.values.min() + sample.width + 2 * float(sample.error)
    shares: Array | float = 1.0
    if sample.shares is not None:
        shares = np.maximum(sample.shares - sample.share_width * (sample.values <= float(sample.mean)), 0)
    drops, counts = shares * (1 - sample.values), sample.counts.astype(float)
    if isinstance(shares, np.ndarray) and not effort.margin:
        shares, drops, counts = fewer_weighted(shares, drops, counts, float(sample.mean))
    target = 1e-6 + 4e-15 * sample.n - log_of(delta) - math.log1p(-effort.margin)
    v = -math.log1p(-min(float(sample.mean), 1 - 1e-12))
    v, bets = _start(sample, target) or (v, np.arange(len(BETS)))
    v, bets = _solve(shares, drops, counts, (added, deepest), (v, bets), target)
    if not v < LARGEST_V:
        return NO_LIMIT
    grain = 2.0 ** (math.frexp(1e-7 * math.exp(-v) / sample.n)[1])
    m = (math.ceil(-math.expm1(-v) / grain) + 1) * grain
    return Proposal(Fraction(m) + sample.error, {**grid, "bets": bets.tolist()})


def _start(sample: Sample, target: float) -> tuple[float, Array] | None:
    """About the v, and the bets that can matter, where the best is so small that logarithms are nearly quadratic."""
    mean, n = float(sample.mean), sample.n
    if sample.shares is not None or mean > 0.99:
        return None
    gaps = (sample.values - mean) / (1 - mean)
    variance = max(float((gaps * gaps * sample.counts).sum()) / n, 1e-12)
    # With this gain on each row, one bet alone would reach the target.
    gains = (target - _LOG_CAPITAL) / (n * _BETS) + _BETS * variance / 2
    if _BETS[gains.argmin()] * float(np.abs(gaps).max()) > 0.4:
        return None
    shortfalls = n * _BETS * (gains - gains.min())
    return math.log1p(gains.min()) - math.log1p(-mean), np.flatnonzero(shortfalls < 8)


def _solve(
    shares: Array | float,
    drops: Array,
    counts: Array,
    grid: tuple[float, float],
    start: tuple[float, Array],
    target: float,
) -> tuple[float, Array]:
    """The v = −log(1 − m) at which the capital's logarithm is `target`, and the bets that hold nearly all of it.

    That logarithm is nearly convex in v, so after one step Newton's method comes down to it from the safe side.
    `grid` is what rounding added to the values, and how far below 1 the lowest may be.
    """
    (v, bets), (added, deepest) = start, grid
    for _ in range(100):
        gains = np.multiply.outer(_BETS[bets], drops * math.exp(v))
        factors = (1 - np.multiply.outer(_BETS[bets], np.atleast_1d(shares))) + gains
        logs = _LOG_CAPITAL[bets] + np.einsum("ij,j->i", np.log(factors), counts)
        logs += added * _BETS[bets] / (math.exp(-v) * (1 - _BETS[bets]) + _BETS[bets] * deepest)
        parts = np.exp(logs - logs.max())
        miss, slope = (
            logs.max() + math.log(parts.sum()) - target,
            parts @ np.einsum("ij,j->i", gains / factors, counts) / parts.sum(),
        )
        kept = parts > 3e-3
        if abs(miss) < 0.5 and not kept.all():
            bets = bets[kept]
        elif 0 <= miss < 1e-4:
            return v, bets
        elif slope == 0 or (v == LARGEST_V and miss < 0):
            break
        else:
            v = min(v - (miss - 1e-6) / slope, LARGEST_V)
    return math.inf, bets


BETTING = Method(
    "Ville's inequality, for a mixture of constant bets",
    "I. Waudby-Smith and A. Ramdas, Estimating means of bounded random variables by betting (2024)",
    one_by_one(propose),
)

"""Forecasts for test sets that have not been drawn yet. No certificate's validity rests on this file."""

import math
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from certbound.certificates.methods.method import Effort, condense
from certbound.certificates.methods.search import SEARCHES
from certbound.trusted.certificates.findings import OPPOSITE
from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.sample import Sample, quantile_values
from certbound.trusted.certificates.schema import MOST_ROWS
from certbound.trusted.certificates.summary import Summary

TRIALS = 4000
CELLS = 20
# The saddle-point approximation is good to about this factor, so a trial must succeed by that margin.
APPROXIMATION = 0.98


def projected_limit(summary: Summary, side: Side, n: int, delta: float, method: str) -> float:
    """The estimate plus the slack that `n` rows, or clusters, would leave if they were spread as these are."""
    if summary.models:
        each = zip(summary.models, (side, OPPOSITE[side]), strict=True)
        first, second = (projected_limit(model, facing, n, delta / 2, method) for model, facing in each)
        return first - second
    if summary.task.metric.form == "quantile":
        return _projected_quantile(summary, side, n, delta)
    sample = summary.sample if side == "upper" else summary.sample.negated
    draws = round(n * sample.n / max(summary.units if summary.task.clustered else summary.n, 1))
    position = Fraction(1)
    if draws:
        scaled = _scaled(sample, draws)
        [proposal] = SEARCHES[method].propose([scaled], Fraction(delta), Effort(digits=10))
        position = sample.mean + proposal.position - scaled.mean
    return float(summary.at(position if side == "upper" else 1 - position))


def _scaled(sample: Sample, n: int) -> Sample:
    order = np.argsort(sample.values, kind="stable")
    counts = np.diff(np.rint(np.cumsum(sample.counts[order]) * (n / sample.n)).astype(np.int64), prepend=0)
    kept, counts = order[counts > 0], counts[counts > 0]
    values, shares = sample.values[kept], None if sample.shares is None else sample.shares[kept]
    if shares is None:
        values, counts = condense(values, counts, 256)
    masses = counts if shares is None or not shares.any() else counts * shares
    strata = tuple(_scaled(part, max(1, round(part.n * n / sample.n))) for part in sample.strata)
    return Sample(values, counts, Fraction(float(np.average(values, weights=masses))), shares=shares, strata=strata)


def _projected_quantile(summary: Summary, side: Side, n: int, delta: float) -> float:
    part, level = summary.histograms[""], summary.task.parameter or 0.0
    reach = -NormalDist().inv_cdf(delta) * math.sqrt(level * (1 - level) / n) + 0.5 / n
    place = np.searchsorted(np.cumsum(part.counts), (level + reach if side == "upper" else level - reach) * part.n)
    return float(quantile_values(part, side)[place]) if place < len(part.counts) else math.inf


def draws_needed(sample: Sample, target: float, delta: float, power: float) -> int | None:
    """How many draws from the sample's distribution certify `target`, a position in [0, 1], with chance `power`."""
    shares = np.ones(1) if sample.shares is None else sample.shares
    if not sample.mass or not sample.n:
        return None
    # Rounding to the grid moved the values up, and a certificate takes that back.
    values = sample.values - (np.average(sample.values, weights=sample.counts * shares) - float(sample.mean))
    return rows_needed((values - target) * shares, sample.counts, 1 - target, delta, power)


def rows_needed(weights: Array, counts: Array, top: float, delta: float, power: float) -> int | None:
    """By simulation, about the least n at which Gaffke's test rejects a mean of 0 with chance `power`, if any does."""
    if top <= 0:
        return 1
    order = np.argsort(weights)
    weights, counts = condense(np.minimum(weights[order] / top, 1.0), counts[order], CELLS)
    chances = counts / counts.sum()
    drift = -float(chances @ weights)
    if drift * MOST_ROWS <= 1e-3:
        return None
    # Two standard errors of the simulation are added, so that the true power is not below the stated one.
    wanted = min(1.0, power + 2 * math.sqrt(power * (1 - power) / TRIALS))

    def suffices(n: int) -> bool:
        drawn = np.random.default_rng(0).multinomial(n, chances, TRIALS)
        return bool(_rejects(weights, drawn, delta).mean() >= wanted)

    z = NormalDist().inv_cdf(power) - NormalDist().inv_cdf(delta)
    normal_theory = (z / drift) ** 2 * float(chances @ (weights + drift) ** 2)
    enough = math.ceil(min(max(normal_theory, -math.log(delta) / drift), 2.0 * MOST_ROWS))
    too_few = 0
    while enough <= MOST_ROWS and not suffices(enough):
        too_few, enough = enough, math.ceil(enough * 1.3)
    if enough > MOST_ROWS:
        return None
    while enough - too_few > max(1, enough // 100):
        middle = max((too_few + enough) // 2, int(enough * 0.8))
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    if len(weights) > 2:
        return enough
    # With two values, such as right and wrong, the power rises in a sawtooth, and an earlier tooth may do.
    earlier = np.unique(np.ceil(enough * np.linspace(0.75, 1, 26))).astype(int).tolist()
    return next(filter(suffices, earlier))


def _rejects(weights: Array, drawn: Array, delta: float) -> Array:
    """For each row of counts, whether P(E₀ + Σ Eᵢwᵢ > 0) ≤ delta, by Barndorff-Nielsen's saddle-point formula."""
    all_below = drawn[:, weights > 0].sum(axis=1) == 0
    exactly = drawn @ np.log1p(-np.minimum(weights, 0)) >= -math.log(delta)
    weights, counts = np.append(weights, 1.0), np.column_stack([drawn, np.ones(len(drawn))])
    tilt = np.clip(-(counts @ weights) / (counts @ weights**2), 0, 0.9)
    for _ in range(25):
        tilted = weights / (1 - np.outer(tilt, weights))
        terms = counts * tilted
        slope, curvature = terms.sum(axis=1), np.einsum("ij,ij->i", terms, tilted)
        tilt = np.clip(tilt - slope / curvature, tilt / 2, (1 + tilt) / 2)
        if ((slope * slope < 1e-6 * curvature) | (tilt == 0)).all():
            break
    with np.errstate(divide="ignore", invalid="ignore"):
        root = np.sqrt(2 * (counts * np.log1p(-np.outer(tilt, weights))).sum(axis=1))
        score = root + np.log(tilt * np.sqrt(curvature) / root) / root
    return np.where(all_below, exactly, score >= -NormalDist().inv_cdf(delta * APPROXIMATION))

"""Float estimates of Gaffke's tail K = P(E₀ + Σ Eᵢrᵢ > 0) for many samples at once, one in each row of the arrays.

A sample's ratios are r = shares − drops·exp(v), where v is minus the logarithm of the room above the limit.
"""

import math
from dataclasses import dataclass

import numpy as np

from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.products import USUAL_NODES
from certbound.trusted.certificates.theorems import MOST_WORK

# Where the integrand decays slowly, the relative excess that is tolerated grows with the work done, up to this.
WORST_TOLERANCE = 3e-4
USUAL_WORK, MOST_NODES = 2**24, 2**17


@dataclass(frozen=True)
class Batch:
    """The first column is E₀'s, and short samples are padded with counts of 0."""

    shares: Array
    drops: Array
    counts: Array

    def rows(self, chosen: Array) -> "Batch":
        whole = len(chosen) == len(self.counts)
        return self if whole else Batch(self.shares[chosen], self.drops[chosen], self.counts[chosen])

    def ratios(self, v: Array) -> Array:
        return self.shares - self.drops * np.exp(v)[:, None]

    def total(self, terms: Array) -> Array:
        return np.einsum("ij,ij->i", self.counts, terms)  # BLAS would start threads


@dataclass(frozen=True)
class Saddle:
    """At the `tilt` c that about minimises M(c)/c: the ratios times c, log M(c), and rough values of log K and its
    derivative in v."""

    tilt: Array
    tilted: Array
    log_peak: Array
    log: Array
    slope: Array


@dataclass(frozen=True)
class Trapezoid:
    """log K as the trusted sum will give it, and the share of that which stands for the nodes left out.

    `moments` are the means of s and s² over the sum's terms, from which K's derivatives follow.
    """

    log: Array
    left_out: Array
    moments: Array
    step: Array
    nodes: Array


def product_limit(batch: Batch, log_delta: float, tolerance: Array) -> tuple[Array, Array]:
    """The v at which the bound Π 1/(1 − r) on K is delta, and whether K is as good as equal to it there."""
    others = Batch(batch.shares[:, 1:] if batch.shares.shape[1] > 1 else batch.shares, *_after_first(batch))
    v = np.zeros(len(batch.counts))
    for _ in range(60):
        falls = others.drops * np.exp(v)[:, None]
        factors = (1 - others.shares) + falls
        step = (log_delta + others.total(np.log(factors))) / others.total(falls / factors)
        v = np.minimum(v - step, 700.0)
        if batch.shares.shape[1] == 1 or not (np.abs(step) > 1e-14).any():  # With equal shares it is linear.
            break
    v = np.where(np.isfinite(v), v, np.inf)
    ratios = others.ratios(v)
    close = others.total(ratios / (1 - ratios)) < 0
    if close.any():
        # Chernoff's estimate of how much the product owes to a positive sum of the other terms.
        largest = np.where(others.counts > 0, ratios, -1).max(axis=1)
        tilts = [np.minimum(tilt, 0.1 + 0.9 / np.maximum(largest, 1e-9))[:, None] for tilt in (2, 16, 64)]
        positive = np.min([-others.total(np.log1p(-ratios * tilt)) for tilt in tilts], axis=0)
        close &= (largest <= 0) | (positive < log_delta + np.log(tolerance))
    return v, close


def saddle(batch: Batch, v: Array, tilt: Array) -> Saddle:
    """By Newton's method from `tilt`. Each row stops by itself, so that its result does not depend on the others."""
    ratios = batch.ratios(v)
    for _ in range(60):
        tilted = ratios * tilt[:, None]
        factors = 1 - tilted
        odds = tilted / factors
        slope, curvature = batch.total(odds) - 1, batch.total(odds * odds) + 1
        far = slope * slope > 0.004 * curvature
        if not far.any():
            break
        newton = np.minimum(np.maximum(tilt * (1 - slope / curvature), tilt / 4), (2 + tilt) / 3)
        tilt = np.where(far, np.minimum(newton, 1 - 2.0**-30), tilt)
    log_peak = -batch.total(np.log(factors))
    log = log_peak - 0.5 * (np.log(2 * math.pi * curvature) + slope * slope / curvature)
    return Saddle(tilt, tilted, log_peak, log, -tilt * batch.total((batch.shares - ratios) / factors))


def trapezoid(batch: Batch, at: Saddle, tolerance: Array, thorough: bool) -> Trapezoid:
    odds, step = at.tilted / (1 - at.tilted), _step(batch, at, tolerance)
    cost = np.count_nonzero(batch.counts, axis=1) + 16
    sums, sizes = np.full((len(step), 3), 0.5), np.zeros(len(step))
    left_out, nodes, rows, done = np.zeros(len(step)), np.zeros(len(step), np.int64), np.arange(len(step)), 0
    while len(rows):
        # On small arrays a round costs more than the nodes that it may compute in vain.
        size_of_node = odds[rows].size
        wanted = max(done // 2, min(64, (4096 if done else 512) // size_of_node))
        places = np.arange(done + 1, done + 1 + max(8, min(wanted, 2**18 // size_of_node)))
        times, counts = step[rows, None] * places, batch.counts[rows]
        angles = times[:, :, None] * odds[rows, None, :]
        size, s = 0.5 * np.einsum("ik,ijk->ij", counts, np.log1p(angles * angles)), 1 + 1j * times
        terms = np.exp(1j * np.einsum("ik,ijk->ij", counts, np.arctan(angles)) - size)
        running = sums[rows, :, None] + np.stack([terms / s, terms, terms * s], axis=1).real.cumsum(axis=2)
        decay = np.diff(size, prepend=sizes[rows, None]) / -np.log1p(-1 / places)
        rest = np.exp(-size) / (decay * step[rows, None])
        work = places * cost[rows, None]
        worst = 0 if thorough else np.minimum((work / USUAL_WORK) ** 3, WORST_TOLERANCE)
        enough = rest <= np.maximum(tolerance[rows, None], worst) * running[:, 0]
        enough |= ((places >= USUAL_NODES) & (work > MOST_WORK)) | (places >= MOST_NODES * (1 + thorough))
        ends = enough.any(axis=1)
        last = np.where(ends, enough.argmax(axis=1), len(places) - 1)
        at_last = np.arange(len(rows)), last
        sums[rows], sizes[rows] = running[at_last[0], :, last], size[at_last]
        left_out[rows], nodes[rows] = rest[at_last], places[last]
        rows, done = rows[~ends], int(places[-1])
    whole = sums[:, 0] + left_out
    moments = sums[:, 1:] / sums[:, :1] * at.tilt[:, None] ** (1, 2)
    return Trapezoid(at.log_peak + np.log(whole * step / math.pi), left_out / whole, moments, step, nodes)


def _step(batch: Batch, at: Saddle, tolerance: Array) -> Array:
    """A step that leaves little aliasing on either side."""
    log_aliasing = np.log(tolerance / 2) + np.minimum(at.log, 0)
    further = np.minimum(2.0, 0.8 * (1 - at.tilt) / at.tilt)
    log_further = -batch.total(np.log1p(at.tilted * (-1 - further)[:, None]))
    return 2 * math.pi / np.maximum(-log_aliasing, (log_further - log_aliasing) / further)


def _after_first(batch: Batch) -> tuple[Array, Array]:
    return batch.drops[:, 1:], batch.counts[:, 1:]

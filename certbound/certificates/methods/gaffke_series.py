"""A short cut to Gaffke's bound for one sample whose log M(s) is quick to evaluate, without the set-up of a batch.

That is so with a few distinct values, and where none stands out, since it is then a series in the central moments.
Moving the limit from the mean to mean + d turns M(s) into M(s/(1 + sd))/(1 + sd)ⁿ⁺¹, so the values are read once.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.sample import Sample

FEW_VALUES = 4
_TERMS, _MOST_NODES = 12, 64
# The largest |s|·|value − mean| at which the series is used.
_RADIUS = 1.05
# The unseen value at the top puts a pole at a tilt of 1. Staying this far from it allows the longest step.
_LARGEST_TILT = 0.45
# Away from the saddle the sum's terms cancel. This is the logarithm of how much they may.
_MOST_CANCELLING = 6
_FURTHER = np.array([0.5, 0.75, 1.0])


class _Tail(NamedTuple):
    """The logarithms of the trusted sum and of its first term, the sum's share that stands for the nodes left out,
    and the mean of s over its terms."""

    log: float
    log_peak: float
    left_out: float
    mean_point: float


class _Transform:
    def __init__(self, sample: Sample) -> None:
        self.n, self.counts, self.top = sample.n, sample.counts, 1 - float(sample.mean)
        self.gaps, self.is_series = sample.values - float(sample.mean), len(sample.values) > FEW_VALUES
        terms = np.empty((_TERMS if self.is_series else 2, len(self.gaps)))
        lower = sample.counts
        for row in terms:
            lower = np.multiply(lower, self.gaps, out=row)
        self.coefficients = terms.sum(axis=1) / np.arange(1, len(terms) + 1)

    def log(self, s: Array, distance: float) -> Array:
        stretch = 1 + s * distance
        inner = s / stretch
        if self.is_series:
            of_values = np.repeat(inner[:, None], _TERMS, 1).cumprod(1) @ self.coefficients
        else:
            of_values = -np.log(1 - inner[:, None] * self.gaps) @ self.counts
        return of_values - np.log(1 - inner * self.top) - (self.n + 1) * np.log(stretch)

    def tail(self, distance: float, rate: float, step: float, nodes: int) -> _Tail:
        points = 1 + 1j * step * np.arange(nodes + 1)
        logs = self.log(points * rate, distance)
        peak, (before, last) = logs[0].real, logs[-2:].real.tolist()
        terms = np.exp(logs - peak)
        total = (terms / points).sum().real - 0.5
        if not (before > last and total > 0):
            return _Tail(math.nan, peak, math.nan, math.nan)
        rest = math.exp(last - peak) * math.log(nodes / (nodes - 1)) / (before - last) / step
        log = peak + math.log((total + rest) * step / math.pi)
        return _Tail(log, peak, rest / total, rate * (terms.sum().real - 0.5) / total)


def limit(sample: Sample, log_delta: float, tolerance: float) -> tuple[float, float, float, int] | None:
    """The limit at which the trusted sum is delta less the `tolerance`, and that sum's tilt, step and nodes."""
    transform, z = _Transform(sample), -NormalDist().inv_cdf(math.exp(max(log_delta, -700)))
    (offset, half_square), top = transform.coefficients[:2].tolist(), transform.top
    if not (z > 0.5 and top > 0 and half_square > 0):
        return None
    spread = math.sqrt(2 * half_square + top * top)
    rate = min((z + math.sqrt(z * z + 4)) / 2 / spread, _LARGEST_TILT / top)
    furthest = _RADIUS / (rate * float(np.abs(transform.gaps).max())) if transform.is_series else math.inf
    distance = (z * spread + offset + top) / (sample.n + 1)
    # The step leaves little aliasing on the near side, and, by Chernoff's bound at a higher tilt, on the far side.
    near, further = math.log(2 / tolerance) - log_delta, _FURTHER * min(2, 0.9 * (1 / (rate * top) - 1))
    far = float(((transform.log(rate * (1 + further), distance) + near) / further).min())
    step = 2 * math.pi / max(near, far)
    nodes = max(2, math.ceil(math.sqrt(-math.log(tolerance) / half_square) / (rate * step)))
    for _ in range(12):
        if nodes > _MOST_NODES or math.hypot(1, nodes * step) > furthest:
            break
        tail = transform.tail(distance, rate, step, nodes)
        miss = tail.log - log_delta + tolerance
        if not (abs(miss) < 3 and tail.log_peak < tail.log + _MOST_CANCELLING and tail.mean_point > 0):
            break
        # Newton's method: moving the limit by Δ multiplies the term at s by (1 − Δs)ⁿ.
        distance += miss / (sample.n * tail.mean_point)
        if tail.left_out > tolerance:
            nodes += 1 + nodes // 4
        elif miss * miss < tolerance / 2:
            return float(sample.mean) + float(distance), rate * float(top - distance), step, nodes
    return None

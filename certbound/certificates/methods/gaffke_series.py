"""A short cut to Gaffke's bound where no value stands out: log M(s) is then a quick series in the central moments.

Moving the limit from the mean to mean + d turns M(s) into M(s/(1 + sd))/(1 + sd)ⁿ⁺¹, so the values are read once.
"""

import cmath
import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from certbound.trusted.certificates.sample import Sample

_TERMS, _MOST_NODES = 12, 16
# The largest |s|·|value − mean| at which the series is used, and the largest tilt of the unseen value at the top.
_RADIUS, _LARGEST_TILT = 1.05, 0.4


def limit(sample: Sample, log_delta: float, tolerance: float) -> tuple[float, float, float, int] | None:
    """The limit at which the trusted sum is delta less the `tolerance`, and that sum's tilt, step and nodes."""
    mean = float(sample.mean)
    gaps, top = sample.values - mean, 1 - mean
    terms, coefficients = sample.counts.astype(float), []
    for power in range(1, _TERMS + 1):
        terms *= gaps
        coefficients.append(float(terms.sum()) / power)
    spread, z = math.sqrt(2 * coefficients[1] + top * top), -NormalDist().inv_cdf(math.exp(max(log_delta, -700)))
    rate, step = (z + math.sqrt(z * z + 4)) / 2 / spread, 2 * math.pi / (math.log(2 / tolerance) - log_delta)
    nodes = math.ceil(math.sqrt(-math.log(tolerance) / max(coefficients[1], 1e-300)) / (rate * step))
    reach = math.hypot(1, nodes * step) * rate * float(np.abs(gaps).max())
    if not (z > 0.5 and rate * top < _LARGEST_TILT and 2 <= nodes <= _MOST_NODES and reach < _RADIUS):
        return None

    def log_transform(s: complex, distance: float) -> complex:
        inner, series = s / (1 + s * distance), 0j
        for coefficient in reversed(coefficients):
            series = (series + coefficient) * inner
        return series - cmath.log(1 - inner * top) - (sample.n + 1) * cmath.log(1 + s * distance)

    def miss(distance: float) -> float:
        return _log_tail(lambda s: log_transform(s * rate, distance), step, nodes) - log_delta + tolerance

    distance = _root(miss, (z * spread + coefficients[0] + top) / (sample.n + 1), rate * sample.n, tolerance / 4)
    return None if distance is None else (mean + distance, rate * (top - distance), step, nodes)


def _log_tail(log_transform: Callable[[complex], complex], step: float, nodes: int) -> float:
    points = [complex(1, step * node) for node in range(1, nodes + 1)]
    peak, logs = log_transform(1).real, list(map(log_transform, points))
    total = 0.5 + sum((cmath.exp(own - peak) / point).real for own, point in zip(logs, points, strict=True))
    decay = (logs[-2] - logs[-1]).real / math.log(nodes / (nodes - 1))
    integral = total * step + math.exp(logs[-1].real - peak) / decay if decay > 0 else 0.0
    return peak + math.log(integral / math.pi) if integral > 0 else math.nan


def _root(falling: Callable[[float], float], start: float, steepness: float, tolerance: float) -> float | None:
    """By the secant method."""
    at, value = start, falling(start)
    for _ in range(8):
        if not tolerance < abs(value) < 3:
            break
        move = value / steepness
        at, before, value = at + move, value, falling(at + move)
        steepness = (before - value) / move or steepness
    return at if abs(value) <= tolerance else None

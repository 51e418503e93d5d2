"""Gaffke's p-value for a mean, approximately, and the law behind it. Nothing here is trusted."""

from collections.abc import Sequence
from math import copysign, erfc, log, log1p, sqrt

import numpy as np
from scipy.special import bdtr

from certbound.falsification.functions.probes import Part


def likeliest_law(part: Part, edge: float, end: float, weight: float) -> Part:
    """The law with its mean at or past `edge` that best explains the sample, with `weight` more rows at `end`."""
    atoms, counts = _with_end(part, end)
    weights = np.array(counts, dtype=float)
    weights[-1] += weight
    gaps = (np.array(atoms) - edge) / (end - edge)
    probs = weights / (1 - max(_saddle_point(gaps.tolist(), weights.tolist()), 0) * gaps)
    kept = [place for place in range(len(atoms)) if counts[place] or probs[place] > 1e-8 * probs.sum()]
    return Part.of(np.array(atoms)[kept].tolist(), np.array(counts)[kept].tolist(), (probs / probs[kept].sum())[kept])


def _with_end(part: Part, end: float) -> tuple[list[float], list[int]]:
    """The values seen and their counts, with `end` last, seen or not."""
    seen = {atom: count for atom, count in zip(part.support, part.counts, strict=True) if count}
    at_end = seen.pop(end, 0)
    return [*seen, end], [*seen.values(), at_end]


def p_value(part: Part, edge: float, end: float) -> float:
    atoms, counts = _with_end(part, end)
    gaps = [(atom - edge) / (end - edge) for atom in atoms]
    if min(gaps) >= 0:
        return 1.0
    if len(atoms) == 2:
        return float(bdtr(counts[1], part.n, gaps[0] / (gaps[0] - 1)))
    counts[-1] += 1
    tilt = _saddle_point(gaps, counts)
    # Barndorff-Nielsen's saddle-point formula for the tail of a weighted sum of exponential variables.
    pairs = list(zip(gaps, counts, strict=True))
    root = copysign(sqrt(max(2 * sum(count * log1p(-tilt * gap) for gap, count in pairs), 0)), tilt)
    if root > 1e-3:
        root += log(tilt * sqrt(sum(count * (gap / (1 - tilt * gap)) ** 2 for gap, count in pairs)) / root) / root
    return erfc(root / sqrt(2)) / 2


def _saddle_point(gaps: Sequence[float], weights: Sequence[float]) -> float:
    """The s < 1 that maximises the sum of weight * log(1 - s * gap), by Newton's method. The largest gap is 1."""
    if min(gaps) >= 0:
        return 0.0
    low, high, tilt = 1 / min(gaps), 1 - 1e-14, 0.0
    for _ in range(50):
        slope = curvature = 0.0
        for gap, weight in zip(gaps, weights, strict=True):
            ratio = gap / (1 - tilt * gap)
            slope += weight * ratio
            curvature += weight * ratio * ratio
        if slope * slope <= 1e-12 * curvature * min(weights[-1], 1):
            break
        low, high = (tilt, high) if slope < 0 else (low, tilt)
        tilt -= slope / curvature
        if not low < tilt < high:
            tilt = (low + high) / 2
    return tilt

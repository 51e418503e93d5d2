"""Judge a bound by one call. Nothing here is trusted: it only says where to look.

Gaffke's bound is valid, so a false bound must be tighter than it on some samples. A sample's suspicion is
log(p / delta), where p is Gaffke's p-value for a mean equal to the bound's value. On two values p is a binomial tail,
which is the failure probability itself if the bound rises with the count.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import copysign, erfc, inf, isinf, log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.space import Space
from certbound.falsification.functions.subject import Interval, Subject
from certbound.falsification.outcomes import Array


class Lead(NamedTuple):
    """A probe that was run on the rows `x`. A mean of `edge` is just past `interval`, on the side of `end`."""

    suspicion: float
    probe: Probe
    x: Array
    interval: Interval
    edge: float
    end: float

    def law(self, weight: float) -> tuple[Array, Array, Array]:
        """Support, probabilities and the probe's counts for the likeliest law that the sample misses.

        The value `end` counts as seen `weight` times more than it was.
        """
        atoms, counts = _with_end(self.probe, self.end)
        weights = np.array(counts, dtype=float)
        weights[-1] += weight
        gaps = (np.array(atoms) - self.edge) / (self.end - self.edge)
        probs = weights / (1 - max(_saddle_point(gaps.tolist(), weights.tolist()), 0) * gaps)
        probs /= probs.sum()
        kept = [place for place in np.argsort(atoms) if counts[place] or probs[place] > 1e-8]
        return np.array(atoms)[kept], probs[kept] / probs[kept].sum(), np.array(counts)[kept]


def examine(subject: Subject, space: Space, probe: Probe) -> Lead:
    x = subject.shuffled(probe.support, probe.counts)
    interval = subject(x, probe.delta)
    level = probe.delta / (2 if subject.side == "two-sided" else 1)
    full = len(probe.support) >= space.atoms
    ends = (probe.support[0], probe.support[-1]) if full else space.ends
    best = Lead(-inf, probe, x, interval, 0, 0)
    for limit, end, direction in zip(interval, ends, (-1, 1), strict=True):
        edge = limit + 1.1 * direction * space.tolerance
        if direction * (end - edge) > 0:
            edge = end - 2 * direction * space.width if isinf(edge) else edge
            suspicion = log(max(p_value(probe, edge, end), 1e-300) / level)
            if suspicion > best.suspicion:
                best = Lead(suspicion, probe, x, interval, edge, end)
    return best


def _with_end(probe: Probe, end: float) -> tuple[list[float], list[int]]:
    """The values seen and their counts, with `end` last, seen or not."""
    seen = {atom: count for atom, count in zip(probe.support, probe.counts, strict=True) if count}
    at_end = seen.pop(end, 0)
    return [*seen, end], [*seen.values(), at_end]


def p_value(probe: Probe, edge: float, end: float) -> float:
    atoms, counts = _with_end(probe, end)
    gaps = [(atom - edge) / (end - edge) for atom in atoms]
    if min(gaps) >= 0:
        return 1.0
    if len(atoms) == 2:
        return float(bdtr(counts[1], probe.n, gaps[0] / (gaps[0] - 1)))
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

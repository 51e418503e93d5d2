"""How wide a bound is beside the catalogue's: a slip that only loosens a bound fails no search."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from certbound import bounds
from certbound.falsification.functions.gaffke_score import p_value
from certbound.falsification.functions.probes import Part
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Subject
from certbound.falsification.outcomes import Array

_PEERS = {
    "Hoeffding": "concentration/hoeffding",
    "binary kl": "concentration/binary-kl",
    "emp. Bernstein": "concentration/empirical-bernstein",
}


def widths(subject: Subject) -> list[dict[str, Any]]:
    """On typical samples, the distance from the sample mean to each bound, in the data's units."""
    space, samples = subject.space, []
    rows: list[dict[str, Any]] = []
    if subject.claim.kind not in ("mean", "proportion") or subject.claim.target or not space.is_bounded:
        return []
    delta = clamp(0.05, space.delta)
    # A lower bound is the mirror image of an upper one, and an interval is one of each at half the level.
    ends = {"upper": [1], "lower": [0]}.get(subject.bound.side or "upper", [0, 1])
    for n in sorted({clamp(100, space.n), clamp(1000, space.n)}):
        if not 2 <= n <= 10**4 or not subject.affordable_calls(n, 1 / 4):
            continue
        quantiles = (np.arange(n) + 0.5) / n
        for law, unit in (("Beta(2, 5)", betaincinv(2, 5, quantiles)), ("Bernoulli(0.05)", quantiles > 0.95)):
            x = np.array(
                [space.nearest_atom(space.range[0] + space.width * value) for value in np.round(unit * 40) / 40]
            )
            if len(np.unique(x)) > space.atoms:
                continue
            with subject.budget.portion(subject.budget.remaining):
                samples.append((law, x, subject([subject.rng.permutation(x)], delta, 0)))
    for law, x, interval in samples:
        found = {"this bound": sum((2 * end - 1) * (clamp(interval[end], space.range) - x.mean()) for end in ends)}
        for end in ends:
            for name, slack in _slacks(1 - abs(x - space.range[end]) / space.width, delta / len(ends)).items():
                found[name] = found.get(name, 0) + space.width * slack
        rows.append({"law": law, "n": len(x), "delta": delta, "widths": {key: float(w) for key, w in found.items()}})
    return rows


def _slacks(losses: Array, delta: float) -> dict[str, float]:
    mean = float(losses.mean())
    values = {"n": len(losses), "delta": delta, "M": 1, "empirical_risk": mean, "sample_variance": losses.var(ddof=1)}
    found = {name: float(bounds.get(peer).enclose(**values)) for name, peer in _PEERS.items()}
    part, low, high = Part.of(losses.tolist(), [1] * len(losses)), mean, 1.0
    while high - low > 1e-7:
        middle = (low + high) / 2
        low, high = (middle, high) if p_value(part, middle, 1.0) > delta else (low, middle)
    return {name: min(bound, 1) - mean for name, bound in {**found, "Gaffke": high}.items()}

"""Judge a function by one call. Nothing here is trusted: it only says where to look.

Gaffke's bound is valid, so a false bound on a mean must be tighter than it on some samples. A sample's suspicion is
log(p / delta), where p is Gaffke's p-value for a mean equal to the bound's value. On two values p is a binomial tail,
which is the failure probability itself if the bound rises with the count. Other targets use a likelihood ratio for p.
"""

from collections.abc import Callable
from math import erfc, exp, inf, isinf, log, sqrt
from typing import NamedTuple

import numpy as np

from certbound.falsification.functions.gaffke_score import likeliest_law, p_value
from certbound.falsification.functions.losses import noise, targets
from certbound.falsification.functions.probes import Part, Probe
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.space import Space, clamp
from certbound.falsification.functions.steering import PAST, influence
from certbound.falsification.outcomes import log_probs
from certbound.trusted.coverage.claims import Claim, Reply


class Lead(NamedTuple):
    """`guess(weight)` is the probe with the law that it most likely misses; `weight` leans that towards an end."""

    suspicion: float
    probe: Probe
    guess: Callable[[float], Probe] | None = None


def for_a_mean(claim: Claim, space: Space, probe: Probe, reply: Reply) -> Lead:
    best, level = Lead(-inf, probe), _tail_level(probe, reply)
    for limit, end, direction in zip(reply, _ends(space, probe.parts[0]), (-1, 1), strict=True):
        edge = limit + PAST * direction * space.tolerance
        if direction * (end - edge) > 0:
            lead = _lead(probe, end - 2 * direction * space.width if isinf(edge) else edge, end, level)
            best = max(best, lead, key=lambda other: other.suspicion)
    return best


def for_a_test(claim: Claim, space: Space, probe: Probe, reply: Reply) -> Lead:
    """The reciprocal of an e-value is a p-value."""
    part, value = probe.parts[0], reply[0] if claim.kind == "p-value" else 1 / max(reply[0], 1e-300)
    end = _ends(space, part)[bool(np.dot(part.support, part.counts) < probe.parameter * part.n)]
    if value > (space.delta[1] if claim.kind == "p-value" else 1) or end == probe.parameter:
        return Lead(-inf, probe)
    if claim.kind == "e-value":
        return _lead(probe, probe.parameter, end, max(value, 1e-250))
    level = clamp(value, space.delta) if value else probe.delta
    return _lead(probe._replace(delta=level), probe.parameter, end, claim.allowed(level))


def for_a_target(claim: Claim, space: Space, probe: Probe, reply: Reply) -> Lead:
    """Tilt the sample's own law along the target's influence until the target leaves the interval."""
    parts = tuple(
        Part.of([*part.support, *_ends(space, part)], [*part.counts, 0, 0])
        if len(part.support) + 2 <= space.atoms
        else part
        for part in probe.parts
    )
    setting = Setting.of(claim, probe._replace(parts=parts))
    counts = np.concatenate([part.counts for part in parts])
    own = setting.normalised(counts + 1e-9)
    gains, best = influence(setting, own), Lead(-inf, probe)
    for limit, direction in zip(reply, (-1, 1), strict=True):
        if (
            direction * limit < inf
            and (probs := _tilted(setting, counts, direction * gains, direction, limit)) is not None
        ):
            distance = max(float(counts @ (log_probs(own) - log_probs(probs))), 0)
            chance = exp(float(counts @ log_probs(probs) + setting.log_orderings(counts[None])[0]))
            tail = max(chance, erfc(sqrt(distance)) / 2 + chance / 2, 1e-300)
            if (suspicion := log(tail / _tail_level(probe, reply))) > best.suspicion:
                best = Lead(suspicion, probe, lambda _, probs=probs: setting.probe(probs, counts))  # type: ignore[misc]
    return best


def none(claim: Claim, space: Space, probe: Probe, reply: Reply) -> Lead:
    return Lead(-inf, probe)


def _tilted(setting: Setting, counts: np.ndarray, gains: np.ndarray, direction: int, limit: float) -> np.ndarray | None:
    gaps = np.concatenate([gains[span].max() - gains[span] for span in setting.spans])
    if gaps.max() < 1e-200:  # no shift of mass moves the target
        return None
    sizes = np.concatenate([np.full(len(gaps[span]), n) for span, n in zip(setting.spans, setting.sizes, strict=True)])
    weights, found = np.where(gaps == 0, np.maximum(counts, 0.3), counts), None
    high, low = log(gaps.max()) + 4, log(gaps.max()) - 24
    for _ in range(4):
        steps = np.linspace(high, low, 8)
        laws = setting.normalised(weights / (np.exp(steps)[:, None] * sizes + gaps))
        reached = targets(setting, laws)[:, 0]
        is_past = direction * (reached - limit) > PAST * noise(setting, reached)
        if not is_past.any():
            break
        first = int(is_past.argmax())
        found, high, low = laws[first], steps[max(first - 1, 0)], steps[first]
    return found


def _lead(probe: Probe, edge: float, end: float, level: float) -> Lead:
    part = probe.parts[0]
    suspicion = log(max(p_value(part, edge, end), 1e-300) / level)
    return Lead(suspicion, probe, lambda weight: probe._replace(parts=(likeliest_law(part, edge, end, weight),)))


def _ends(space: Space, part: Part) -> tuple[float, float]:
    low, high = part.support[0], part.support[-1]
    return (low, high) if len(part.support) >= space.atoms else (min(low, space.ends[0]), max(high, space.ends[1]))


def _tail_level(probe: Probe, reply: Reply) -> float:
    return probe.delta if reply[0] == -inf or reply[1] == inf else probe.delta / 2

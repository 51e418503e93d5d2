"""Move laws to where each kind's violations sit. Every function takes and returns laws as rows."""

import numpy as np
from numpy.random import Generator

from certbound.falsification.functions.losses import noise, signed_values, targets
from certbound.falsification.functions.setting import Setting
from certbound.falsification.outcomes import Array

PAST = 1.2  # how far past an end the target is put, in tolerances


def influence(setting: Setting, probs: Array) -> Array:
    """How fast the target grows as mass moves to each value."""
    if setting.claim.target is None:
        return signed_values(setting)
    found = targets(setting, setting.normalised(np.vstack([probs, probs + 1e-4 * np.eye(len(probs))])))[:, 0]
    return np.nan_to_num((found[1:] - found[0]) / 1e-4, posinf=0, neginf=0)


def past_an_end(setting: Setting, replies: Array, laws: Array, rng: Generator) -> Array:
    """Put each law's target just past a nearby value that the bound takes."""
    ends = replies[:, :, 0]
    edges = np.unique((ends + PAST * noise(setting, ends) * np.array([-1, 1]))[np.isfinite(ends)])
    if not len(edges):
        return laws
    now = targets(setting, laws)[:, 0]
    wanted = edges[np.clip(np.searchsorted(edges, now) - rng.integers(2, size=len(laws)), 0, len(edges) - 1)]
    span = setting.spans[rng.integers(len(setting.spans))]
    gains = influence(setting, laws[0])[span]
    corners = laws.copy()
    corners[:, span] = np.eye(len(gains))[np.where(wanted > now, gains.argmax(), gains.argmin())]
    # The secant method on the way to the corner. One step is exact for a mean.
    before, amounts = np.zeros(len(laws)), np.full(len(laws), 0.01)
    for _ in range(1 if setting.claim.target is None else 3):
        reached = targets(setting, laws + amounts[:, None] * (corners - laws))[:, 0]
        step = np.nan_to_num((wanted - reached) * (amounts - before) / (reached - now), posinf=0, neginf=0)
        before, amounts, now = amounts, np.clip(amounts + step, 0, 1), reached
    return laws + amounts[:, None] * (corners - laws)


def to_the_null(setting: Setting, replies: Array, laws: Array, rng: Generator) -> Array:
    """Reweigh the values above the mean that is tested, so that it is the law's mean."""
    gaps = setting.values - setting.parameter
    factors = (laws @ np.maximum(-gaps, 0)) / (laws @ np.maximum(gaps, 0))
    return setting.normalised(np.where(gaps > 0, laws * factors[:, None], laws))


def to_the_quantile(setting: Setting, replies: Array, laws: Array, rng: Generator) -> Array:
    """Make some value the q-quantile by a hair: from below, from above, or both, as in a continuous law."""
    q, size = setting.parameter, laws.shape[1]
    places, hair = np.arange(size) - rng.integers(size, size=(len(laws), 1)), 1e-8 * min(q, 1 - q)
    below, above = (places < 0) * (laws + 1e-12), (places > 0) * (laws + 1e-12)
    for side, most in ((below, q - hair), (above, 1 - q - hair)):
        total = side.sum(axis=1, keepdims=True)
        wanted = np.where(rng.random(total.shape) < 0.8, most, np.minimum(total, most))
        side *= wanted / np.maximum(total, 1e-300)
    return below + above + (places == 0) * (1 - (below + above).sum(axis=1, keepdims=True))


def nowhere(setting: Setting, replies: Array, laws: Array, rng: Generator) -> Array:
    return laws

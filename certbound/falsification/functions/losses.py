"""Each kind's target and loss in floating point, for many laws at once. Nothing here is trusted.

`replies` is indexed by sample, end and entry; a loss by law and sample.
"""

import numpy as np

from certbound.falsification.functions.setting import Setting
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.claims import Reply


def signed_values(setting: Setting) -> Array:
    return np.concatenate([setting.values[span] * sign for span, sign in zip(setting.spans, (1, -1), strict=False)])


def targets(setting: Setting, laws: Array) -> Array:
    """For each law, the entries of its target: the mean, the difference of two, or the user's own."""
    if setting.claim.target is None:
        return laws @ signed_values(setting)[:, None]
    return np.array([setting.claim.target(*setting.laws(probs)) for probs in laws], dtype=float).reshape(len(laws), -1)


def noise(setting: Setting, values: Array) -> Array:
    return setting.claim.scope.tolerance + (0 if setting.claim.target is None else 1e-6) * abs(values)


def target_misses(setting: Setting, replies: Array, laws: Array) -> Array:
    found = targets(setting, laws)
    return _misses(replies, found - noise(setting, found), found + noise(setting, found))


def quantile_misses(setting: Setting, replies: Array, laws: Array) -> Array:
    masses, values, tolerance = laws.cumsum(axis=1)[:, :-1], setting.values, setting.claim.scope.tolerance
    least, greatest = ((masses < setting.parameter + nudge).sum(axis=1)[:, None] for nudge in (-1e-14, 1e-14))
    return _misses(replies, values[least] - tolerance, values[greatest] + tolerance)


def band_misses(setting: Setting, replies: Array, laws: Array) -> Array:
    masses = laws.cumsum(axis=1)
    return _misses(replies, masses - laws - 1e-6, masses + 1e-6)


def next_draw_misses(setting: Setting, replies: Array, laws: Array) -> Array:
    values, tolerance = setting.values, setting.claim.scope.tolerance
    outside = (values < replies[:, 0] - tolerance) | (values > replies[:, 1] + tolerance)
    return laws @ outside.T


def rejections(setting: Setting, replies: Array, laws: Array) -> Array:
    return np.broadcast_to(replies[:, 0, 0] <= setting.delta, (len(laws), len(replies)))


def e_values(setting: Setting, replies: Array, laws: Array) -> Array:
    return np.broadcast_to(np.clip(replies[:, 0, 0], 0, 1e300), (len(laws), len(replies)))


def as_given(reply: Reply, counts: Array) -> Reply:
    return reply


def narrowest(reply: Reply, counts: Array) -> Reply:
    """A sequence misses if its highest lower end or its lowest upper end does."""
    return float(np.max(reply[0])), float(np.min(reply[1]))


def at_each_value(reply: Reply, counts: Array) -> Reply:
    """A band at the sorted rows, as its narrowest at each value of the support."""
    places, lower, upper = np.arange(len(counts)).repeat(counts), *np.full((2, len(counts)), [[-np.inf], [np.inf]])
    np.maximum.at(lower, places, reply[0])
    np.minimum.at(upper, places, reply[1])
    return lower, upper


def _misses(replies: Array, least: Array, greatest: Array) -> Array:
    return np.logical_or.reduce((replies[:, 1] < least[:, None]) | (replies[:, 0] > greatest[:, None]), axis=2)

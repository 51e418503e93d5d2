"""The outcomes that are worth summing over, as counts or as sequences."""

from collections.abc import Iterator
from itertools import combinations, product
from math import comb, log, prod

import numpy as np

from certbound.falsification.functions.setting import Setting
from certbound.falsification.outcomes import Array, likely_counts, log_probs


def outcome_count(setting: Setting) -> int:
    return prod(comb(n + len(support) - 1, n) for n, support in zip(setting.sizes, setting.supports, strict=True))


def likely_outcomes(setting: Setting, probs: Array, floor: float, limit: int) -> Array | None:
    """The counts of probability at least `floor`; None if there are more than `limit`."""
    found = [likely_counts(probs[span], n, floor, limit) for span, n in zip(setting.spans, setting.sizes, strict=True)]
    first, second = found[0], found[-1]
    if first is None or second is None or len(found) == 1:
        return None if second is None else first
    if len(first) * len(second) > 20 * limit:
        return None
    counts = np.hstack([first.repeat(len(second), axis=0), np.tile(second, (len(first), 1))])
    if floor:
        counts = counts[counts @ log_probs(probs) + setting.log_orderings(counts) >= log(floor)]
    return counts if 0 < len(counts) <= limit else None


def sequences(setting: Setting, counts: Array, limit: int) -> Array | None:
    """Every sequence of places that has one of these rows of counts; None if there are more than `limit`."""
    if np.logaddexp.reduce(setting.log_orderings(counts)) > log(limit) + 1e-9:
        return None
    samples = (product(*(_orderings(row[span]) for span in setting.spans)) for row in counts)
    return np.array([np.concatenate(parts) for ways in samples for parts in ways])


def _orderings(counts: Array) -> Iterator[Array]:
    """Each way to put the rarer values among the rows of the commonest."""
    seen = np.nonzero(counts)[0]
    if len(seen) == 1:
        yield np.full(counts.sum(), seen[0])
        return
    rarest = seen[counts[seen].argmin()]
    for rest in _orderings(np.where(np.arange(len(counts)) == rarest, 0, counts)):
        for places in combinations(range(counts.sum()), counts[rarest]):
            yield np.insert(rest, np.array(places) - np.arange(len(places)), rarest)

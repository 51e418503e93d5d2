"""The samples that a finite law can give, as counts of each value, and their probabilities."""

from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Array = NDArray[Any]


def log_probs(probs: Array) -> Array:
    """Logarithms with a finite stand-in for log 0, so that a count of 0 times it is 0."""
    return np.where(probs > 0, np.log(np.maximum(probs, 1e-300)), -1e9)


def log_orderings(counts: Array) -> Array:
    """The logarithm of the number of sequences with each row's counts."""
    return gammaln(counts.sum(axis=1) + 1) - gammaln(counts + 1).sum(axis=1)


def likely_counts(probs: Array, n: int, floor: float, limit: int) -> Array | None:
    """Every outcome of probability at least `floor`, likeliest first; None if there are more than `limit`."""
    counts, chances = np.zeros((1, 0), dtype=int), np.zeros(1)
    order = np.argsort(probs)
    for place, prob in enumerate(probs[order][:-1]):
        # Given the counts so far, the next one is binomial; Bernstein's inequality says how far it can stray.
        share, rest = prob / probs[order][place:].sum(), n - counts.sum(axis=1)
        reach = np.sqrt(-2 * n * share * log(floor)) - log(floor) if floor else n
        options = np.arange(max(int(rest.min() * share - reach), 0), min(int(rest.max() * share + reach), n) + 1)
        if len(counts) * len(options) > 100 * limit + 10**4:
            return None
        rows, columns = np.nonzero(options <= rest[:, None])
        split = np.column_stack([options[columns], rest[rows] - options[columns]])
        chances = chances[rows] + log_orderings(split) + split @ log_probs(np.array([share, 1 - share]))
        kept = chances >= log(floor) if floor else np.full(len(rows), True)
        counts, chances = np.column_stack([counts[rows], split[:, 0]])[kept], chances[kept]
        if not 0 < len(counts) <= limit:
            return None
    counts = np.column_stack([counts, n - counts.sum(axis=1)])
    return counts[np.argsort(-chances, kind="stable")][:, np.argsort(order)]

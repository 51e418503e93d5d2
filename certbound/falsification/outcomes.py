"""The samples that a finite law can give, as counts of each value, and their probabilities."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import log, prod
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray
from scipy.special import gammaln

from certbound.formula import precision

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


def normalised(probs: Iterable[float]) -> list[Fraction]:
    """The decimals that the probabilities print as, scaled to sum to exactly 1."""
    exact = [Fraction(str(prob)) for prob in probs]
    total = sum(exact)
    return [prob / total for prob in exact]


def probability(probs: Sequence[Fraction], counts: Array, *, ordered: bool) -> arb:
    """An enclosure of the total probability of the rows of `counts`: each is one sequence if `ordered`, else all."""
    with precision(128):
        balls = [arb(fmpq(prob.numerator, prob.denominator)) for prob in probs]
        total = arb(0)
        for row in counts.tolist():
            term = prod((ball**count for ball, count in zip(balls, row, strict=True)), start=arb(1))
            total += term if ordered else term * arb.fac_ui(sum(row)) / prod(map(arb.fac_ui, row))
        return total

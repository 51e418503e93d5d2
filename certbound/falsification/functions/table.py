"""The bound's values on many samples from one support. Any law on that support can then be tried without a call."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from math import log, sqrt

import numpy as np

from certbound.falsification.functions.subject import Subject
from certbound.falsification.outcomes import Array, log_orderings, log_probs


@dataclass(frozen=True)
class Table:
    """Row i adds exp(log_weights[i]) * prod(probs ** counts[i]) to the failure probability of a law that it misses.

    `sequences` holds the rows in order when they were enumerated that way.
    """

    support: Array
    delta: float
    tolerance: float
    counts: Array
    log_weights: Array
    intervals: Array
    sequences: Array | None = None
    sampled: bool = False

    @classmethod
    def by_counts(cls, subject: Subject, support: Array, delta: float, counts: Array) -> Table:
        intervals = np.array([subject(subject.shuffled(support, row), delta) for row in counts])
        return cls(support, delta, subject.space.tolerance, counts, log_orderings(counts), intervals)

    @classmethod
    def in_order(cls, subject: Subject, support: Array, delta: float, n: int) -> Table:
        places = np.array(list(product(range(len(support)), repeat=n)))
        counts = (places[:, :, None] == np.arange(len(support))).sum(axis=1)
        intervals = np.array([subject(x, delta) for x in support[places]])
        return cls(support, delta, subject.space.tolerance, counts, np.zeros(len(counts)), intervals, support[places])

    @classmethod
    def by_sampling(cls, subject: Subject, support: Array, delta: float, n: int, laws: Array, draws: int) -> Table:
        """Importance sampling: each sample comes from one of `laws`, chosen at random."""
        counts = subject.rng.multinomial(n, laws[subject.rng.integers(len(laws), size=draws)])
        log_density = np.logaddexp.reduce(counts @ log_probs(laws).T, axis=1) - log(len(laws))
        intervals = np.array([subject(subject.shuffled(support, row), delta) for row in counts])
        return cls(support, delta, subject.space.tolerance, counts, -log_density - log(draws), intervals, sampled=True)

    @property
    def n(self) -> int:
        return int(self.counts[0].sum())

    def misses(self, laws: Array) -> Array:
        """For a law, or each row of laws: which rows of the table miss its mean by more than rounding noise."""
        means = (laws @ self.support)[..., None]
        return (means < self.intervals[:, 0] - self.tolerance) | (means > self.intervals[:, 1] + self.tolerance)

    def shares(self, laws: Array) -> Array:
        """What each row adds to the failure probability."""
        return np.exp(np.minimum(log_probs(laws) @ self.counts.T + self.log_weights, 50)) * self.misses(laws)

    def failure(self, laws: Array) -> Array:
        """The failure probability. If sampled, less one standard error, so that no law wins by a single lucky draw."""
        shares = self.shares(laws)
        return shares.sum(axis=-1) - (shares.std(axis=-1) * sqrt(shares.shape[-1]) if self.sampled else 0)

    def typical_miss(self, probs: Array) -> Array:
        """The proportions of the values in the samples that miss, on average."""
        totals = self.shares(probs) @ self.counts
        return totals / totals.sum() if totals.any() else probs

    def worst_law(self, probs: Array, rng: np.random.Generator) -> Array:
        """Improve on `probs` by random steps, each ending with the mean just past a value that the bound takes."""
        low, high = self.support[0], self.support[-1]
        edges = np.unique(self.intervals + 1.1 * self.tolerance * np.array([-1, 1]))
        edges = edges[(low < edges) & (edges < high)]
        for _ in range(2 if len(probs) == 2 else 5):
            spreads = np.geomspace(0.003, 3, 48)[:, None]
            laws = (probs + 1e-9) * np.exp(spreads * rng.standard_normal((len(spreads), len(probs))))
            laws /= laws.sum(axis=1, keepdims=True)
            moved = laws[:0]
            if len(edges):
                places = np.searchsorted(edges, laws @ self.support) - rng.integers(2, size=len(laws))
                moved = self._with_means(laws, edges[np.clip(places, 0, len(edges) - 1)])
            laws = np.vstack([probs, moved, laws[::4]])
            probs = laws[self.failure(laws).argmax()]
        return probs

    def readable_law(self, probs: Array, rng: np.random.Generator) -> Array:
        """A nearby law with few decimals that keeps most of the excess over delta."""
        wanted = self.delta * min(max(float(self.failure(probs)) / self.delta, 1) ** 0.75, 3)
        for decimals in range(1, 13):
            units = np.floor(probs * 10**decimals + np.vstack([[0.5], [0.0], [1.0], rng.random((9, 1))]))
            units[3:] = np.floor(probs * 10**decimals) + rng.integers(2, size=units[3:].shape)
            units[:, probs.argmax()] += 10**decimals - units.sum(axis=1)
            laws = units[units.min(axis=1) >= 0] / 10**decimals
            if len(laws) and (failures := self.failure(laws)).max() >= wanted:
                return laws[failures.argmax()]
        return probs

    def _with_means(self, laws: Array, targets: Array) -> Array:
        """Mix each law with its least or greatest value so that its mean is the target."""
        means = laws @ self.support
        places = np.where(targets > means, len(self.support) - 1, 0)
        amounts = (targets - means) / (self.support[places] - means)
        mixed = laws * (1 - amounts[:, None])
        mixed[np.arange(len(laws)), places] += amounts
        return mixed

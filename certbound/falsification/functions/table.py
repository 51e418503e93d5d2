"""The function's values on many samples from one support. Any law on that support can then be tried without a call."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, floor, log, log10, sqrt

import numpy as np
from numpy.random import Generator

from certbound.falsification.functions.kinds import Kind
from certbound.falsification.functions.probes import USUAL_LEVELS
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.subject import Subject
from certbound.falsification.outcomes import Array, log_probs
from certbound.trusted.coverage.claims import Samples
from certbound.trusted.coverage.laws import is_symmetric


@dataclass(frozen=True)
class Table:
    """Row i adds exp(log_weights[i]) * prod(probs ** counts[i]) times its loss to a law's expected loss.

    `sequences` holds the place of each row's value in its support, when the samples were enumerated in order.
    """

    kind: Kind
    setting: Setting
    counts: Array
    log_weights: Array
    replies: Array
    sequences: Array | None = None
    sampled: bool = False
    is_deep: bool = False  # whether the outcomes that were left out are known to be negligible

    @classmethod
    def by_counts(cls, subject: Subject, setting: Setting, counts: Array) -> Table:
        replies = _replies(subject, setting, counts, (subject.samples(setting, row) for row in counts))
        return cls(subject.kind, setting, counts, setting.log_orderings(counts), replies)

    @classmethod
    def in_order(cls, subject: Subject, setting: Setting, sequences: Array) -> Table:
        starts = np.repeat([span.start for span in setting.spans], setting.sizes)
        counts = np.array([np.bincount(row, minlength=len(setting.values)) for row in sequences + starts])
        samples = (np.split(row, setting.sizes[:-1]) for row in setting.values[sequences + starts])
        replies = _replies(subject, setting, counts, samples)
        return cls(subject.kind, setting, counts, np.zeros(len(counts)), replies, sequences)

    @classmethod
    def by_sampling(cls, subject: Subject, setting: Setting, laws: Array, draws: int) -> Table:
        """Importance sampling: each sample comes from one of `laws`, chosen at random."""
        counts = setting.drawn(subject.rng, laws[subject.rng.integers(len(laws), size=draws)])
        log_density = np.logaddexp.reduce(counts @ log_probs(laws).T, axis=1) - log(len(laws))
        replies = _replies(subject, setting, counts, (subject.samples(setting, row) for row in counts))
        return cls(subject.kind, setting, counts, -log_density - log(draws), replies, sampled=True)

    def shares(self, laws: Array) -> Array:
        """What each row adds to the expected loss, under one law or under each row of laws."""
        rows = np.atleast_2d(laws)
        chances = np.exp(np.minimum(log_probs(rows) @ self.counts.T + self.log_weights, 50))
        return (chances * self.kind.loss(self.setting, self.replies, rows)).reshape(*laws.shape[:-1], -1)

    def failure(self, laws: Array) -> Array:
        """The expected loss. If sampled, less one standard error, so that no law wins by a single lucky draw."""
        shares = np.minimum(self.shares(laws), 1e100)
        return shares.sum(axis=-1) - (shares.std(axis=-1) * sqrt(shares.shape[-1]) if self.sampled else 0)

    def ratio(self, probs: Array) -> float:
        return float(self.failure(probs)) / self.setting.level

    def fails(self, probs: Array) -> bool:
        return bool(self.failure(probs) > self.setting.allowed)

    def likeliest_miss(self, probs: Array) -> int:
        shares = self.shares(probs)
        return int((shares if shares.any() else self.counts @ log_probs(probs) + self.log_weights).argmax())

    def typical_miss(self, probs: Array) -> Array:
        """The proportions of the values in the samples that miss, on average."""
        totals = np.minimum(self.shares(probs), 1e100) @ self.counts
        return self.setting.normalised(totals) if totals.any() else probs

    def worst_law(self, probs: Array, rng: Generator) -> Array:
        """Improve on `probs` by random steps, each steered to where this kind's violations sit."""
        setting, spreads = self.setting, np.geomspace(0.003, 3, 16 if callable(self.setting.claim.target) else 48)
        for _ in range(2 if len(probs) == 2 else 5):
            steps = np.exp(spreads[:, None] * rng.standard_normal((len(spreads), len(probs))))
            laws = setting.normalised((probs + 1e-9) * steps)
            laws = np.vstack([self.kind.steer(setting, self.replies, laws, rng), laws[::4]])
            if is_symmetric in setting.claim.scope.assumptions:
                laws = np.hstack([(laws[:, span] + laws[:, span][:, ::-1]) / 2 for span in setting.spans])
            laws = setting.projected(laws)
            laws = np.vstack([probs, laws[setting.admitted(laws)]])
            probs = laws[self.failure(laws).argmax()]
        return probs

    def readable_law(self, probs: Array, rng: Generator) -> Array:
        """A nearby law with few decimals that keeps most of the excess."""
        wanted = max(self.setting.level * min(max(self.ratio(probs), 1) ** 0.75, 3), self.setting.allowed * (1 + 1e-9))
        for decimals in range(1, 13):
            ups = np.vstack([np.full((3, len(probs)), [[0.5], [0], [1]]), rng.integers(2, size=(21, len(probs)))])
            units = np.floor(probs * 10**decimals + ups)
            for span in self.setting.spans:
                places = np.where(np.arange(24) < 8, probs[span].argmax(), rng.integers(len(probs[span]), size=24))
                units[np.arange(24), span.start + places] += 10**decimals - units[:, span].sum(axis=1)
            laws = self.setting.projected(units / 10**decimals)
            laws = laws[self.setting.admitted(laws)]
            if len(laws) and (failures := self.failure(laws)).max() >= wanted:
                return laws[failures.argmax()]
        return probs

    def at_worst_level(self, probs: Array) -> Table:
        """For a p-value, which takes no level: the same table, at the level that is exceeded most."""
        low, high = self.setting.claim.scope.delta
        order = self.replies[:, 0, 0].argsort()
        values = np.maximum(self.replies[order, 0, 0], low)
        shares = np.exp(np.minimum(self.counts @ log_probs(probs) + self.log_weights, 50))[order]
        totals = shares.cumsum() - (np.sqrt((shares**2).cumsum()) if self.sampled else 0)
        ratios = np.where(values <= high, totals / (values + 1e-11), 0)
        if ratios.max() <= 0:
            return self
        worst = float(values[ratios.argmax()])
        levels = [*USUAL_LEVELS * bool(ratios.max() > 1), *(_rounded_up(worst, digits) for digits in range(1, 7))]
        tables = [replace(self, setting=replace(self.setting, delta=level)) for level in levels]
        tables = [table for table in tables if low <= table.setting.delta <= high]
        wanted = min(ratios.max() ** 0.75, 3) if ratios.max() > 1 else 0.98 * ratios.max()
        exact = replace(self, setting=replace(self.setting, delta=worst))
        return next((table for table in tables if table.ratio(probs) >= wanted), exact)


def _rounded_up(value: float, digits: int) -> float:
    exponent = floor(log10(value)) - digits + 1
    return float(f"{ceil(value / 10.0**exponent)}e{exponent}")


def _replies(subject: Subject, setting: Setting, counts: Array, samples: Iterable[Samples]) -> Array:
    found = [
        subject.kind.condensed(subject(sample, setting.delta, setting.parameter), row)
        for row, sample in zip(counts, samples, strict=True)
    ]
    if isinstance(subject.bound.entries, int) and subject.bound.entries:
        found = [tuple(np.broadcast_arrays(*reply)) for reply in found]
    return np.array(found, dtype=float).reshape(len(found), 2, -1)

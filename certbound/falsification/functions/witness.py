"""Decide whether a law refutes a bound. The search only proposes; every `refuted` for a function is made here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import ceil, isfinite, log, sqrt
from typing import Any

import numpy as np

from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour, Interval, Subject
from certbound.falsification.functions.table import Table
from certbound.falsification.outcomes import Array, likely_counts, normalised, probability
from certbound.formula import lower_float

FALSE_ALARM = 5e-7
_FEWEST_REPEATS, _DRAFT_REPEATS = 16, 4
_STAKES = np.geomspace(1e-3, 0.9, 12)


@dataclass(frozen=True)
class Witness:
    """On n independent draws from this law, the bound at level `delta` misses the mean with too high a probability.

    `method` is "counts" or "sequences" if that probability was summed, and "sampled" if it was estimated.
    `at_least` is a lower limit for it: rigorous for a sum, and a confidence limit for an estimate. `calls` is the
    number of repeated calls that checked a sum, or of draws. `miss` counts each value in a likely sample that
    misses, and `interval` is what the bound gave there.
    """

    support: tuple[float, ...]
    probs: tuple[float, ...]
    n: int
    delta: float
    failure_probability: float
    at_least: float
    method: str
    calls: int
    miss: tuple[int, ...]
    interval: Interval
    complete: bool = False

    @property
    def mean(self) -> float:
        return float(np.dot(self.support, self.probs))

    @property
    def ratio(self) -> float:
        return self.failure_probability / self.delta

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "mean": self.mean, "interval": [end if isfinite(end) else None for end in self.interval]}


def allowed(delta: float) -> float:
    """Delta, plus what rounding inside a valid bound can add: computing 1 - delta alone moves it by up to 2**-54."""
    return delta * (1 + 1e-6) + min(delta, 2.0**-50)


class Judge:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        # The largest excess that was summed but needed more repeats than there was time for.
        self.unconfirmed: Witness | None = None
        self._tests = 0
        self._is_hasty = True
        self._sums: dict[Witness, tuple[Table, Array]] = {}

    def confirm_sum(self, table: Table, probs: Array, *, draft: bool = False) -> Witness | None:
        """The witness if the table's exact sum exceeds delta and the function repeats the table's values.

        Were the bound valid, a missing sample, drawn by its probability and reshuffled, would miss again with
        probability at most delta / failure, whatever order or chance do. So enough repeats settle it. A `draft` skips
        most of them, and means nothing until it is `completed`.
        """
        subject, ordered = self.subject, table.sequences is not None
        failure = summed(table, probs)
        if failure <= allowed(table.delta):
            return None
        repeats = max(ceil(self._evidence_needed() / log(failure / allowed(table.delta))), _FEWEST_REPEATS)
        witness = _witness(table, probs, failure, failure, "sequences" if ordered else "counts", repeats)
        is_doubtful = subject.behaviour > (Behaviour.ORDERED if ordered else Behaviour.SYMMETRIC)
        self._sums[witness] = table, probs
        share = 0.15 if self._is_hasty or is_doubtful else 0.8
        if repeats > max(subject.affordable_calls(table.n, share), _FEWEST_REPEATS):
            self.unconfirmed = max(self.unconfirmed or witness, witness, key=lambda other: other.ratio)
            return None
        ends = np.cumsum(table.shares(probs))
        draws = subject.rng.random(_DRAFT_REPEATS if draft and not is_doubtful else repeats)
        rows = [*subject.rng.integers(len(ends), size=4), *np.searchsorted(ends, draws * ends[-1], "right")]
        self._tests += len(draws) == repeats
        if not all(self._repeats(table, row) for row in rows):
            return None
        self._is_hasty = False
        return witness

    def reconsidered(self) -> Witness | None:
        """A slight excess waits while a clearer one may turn up. Once that is unlikely, it gets the time it needs."""
        budget = self.subject.budget
        if not self._is_hasty or budget.elapsed < budget.seconds / 4:
            return None
        self._is_hasty = False
        return self.unconfirmed and self.confirm_sum(*self._sums[self.unconfirmed])

    def confirm_by_sampling(self, pilot: Table, probs: Array, most_draws: int) -> Witness | None:
        """Bet on fresh samples against "the failure probability is at most delta".

        Each draw pays its likelihood ratio if it misses, so the payments average the failure probability. If that
        is at most delta the capital is a supermartingale, and Ville's inequality bounds the chance that it gets large.
        """
        subject, delta, needed = self.subject, pilot.delta, self._evidence_needed()
        self._tests += 1
        laws, payments = np.array([probs, pilot.typical_miss(probs)]), np.zeros(0)
        while len(payments) < most_draws:
            draws = max(32, len(payments) // 4)
            table = Table.by_sampling(subject, pilot.support, delta, pilot.n, laws, draws)
            payments = np.append(payments, draws * table.shares(probs))
            if _log_capital(payments, allowed(delta)) >= needed:
                limits = np.geomspace(allowed(delta), payments.mean(), 32)
                at_least = max(limit for limit in limits if _log_capital(payments, limit) >= needed)
                return _witness(table, probs, min(payments.mean(), 1), at_least, "sampled", len(payments))
            excess, spread = payments.mean() / delta - 1, np.std(payments / delta) + 1e-9
            hope = excess / spread + 1 / sqrt(len(payments))
            if len(payments) >= 64 and hope * sqrt(most_draws) < sqrt(2 * needed):
                break
        return None

    def completed(self, witness: Witness) -> Witness | None:
        """The witness confirmed in full. If time allows, its sum has every outcome that matters."""
        subject, support, probs = self.subject, np.array(witness.support), np.array(witness.probs)
        limit = min(subject.affordable_calls(witness.n, 1 / 4), 20_000)
        if witness.method == "counts" or subject.behaviour is Behaviour.SYMMETRIC:
            for negligible in (1e-14, 1e-9, 1e-6, 1e-4):
                counts = likely_counts(probs, witness.n, negligible * witness.failure_probability, limit)
                if counts is not None:
                    fuller = self.confirm_sum(Table.by_counts(subject, support, witness.delta, counts), probs)
                    if fuller:
                        return replace(fuller, complete=negligible <= 1e-9)
                    break
        if witness.method != "sampled":
            checked = self.confirm_sum(*self._sums[witness])
            return checked and replace(checked, complete=witness.method == "sequences")
        if (draws := min(limit, 3000)) < witness.calls:
            return witness
        # A test that stops on success overestimates, so the figure that is reported comes from fresh samples.
        laws = np.array([probs, np.array(witness.miss) / witness.n])
        estimate = Table.by_sampling(subject, support, witness.delta, witness.n, laws, draws).shares(probs).sum()
        return replace(witness, failure_probability=clamp(float(estimate), (witness.at_least, 1.0)))

    def _evidence_needed(self) -> float:
        """Minus the log of the next test's share of FALSE_ALARM. The shares 1/(k(k + 1)) sum to 1."""
        return log((self._tests + 1) * (self._tests + 2) / FALSE_ALARM)

    def _repeats(self, table: Table, row: int) -> bool:
        subject, interval = self.subject, tuple(table.intervals[row])
        if table.sequences is None:
            return subject.ignores_shuffle(table.support.repeat(table.counts[row]), table.delta, interval)
        return subject.repeats(table.sequences[row], table.delta, interval)


def summed(table: Table, probs: Array) -> float:
    missing = table.counts[table.misses(probs)]
    return lower_float(probability(normalised(probs.tolist()), missing, ordered=table.sequences is not None))


def _log_capital(payments: Array, claimed: float) -> float:
    capitals = np.log1p(_STAKES[:, None] * (payments / claimed - 1)).sum(axis=1)
    return float(np.logaddexp.reduce(capitals)) - log(len(_STAKES))


def _witness(table: Table, probs: Array, failure: float, at_least: float, method: str, calls: int) -> Witness:
    row, kept = table.shares(probs).argmax(), probs > 0
    support, chances, miss = (tuple(values[kept].tolist()) for values in (table.support, probs, table.counts[row]))
    lower, upper = table.intervals[row].tolist()
    return Witness(
        support, chances, table.n, table.delta, float(failure), float(at_least), method, calls, miss, (lower, upper)
    )

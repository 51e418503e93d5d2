"""Take what the search finds to the judge, when there is time for the calls that the judge will make."""

from __future__ import annotations

from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from certbound.falsification.functions.enumerating import likely_outcomes, outcome_count
from certbound.falsification.functions.guesses import FEW_VALUES
from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.table import Table
from certbound.falsification.outcomes import Array, log_probs
from certbound.trusted.coverage.judge import Judge, Refutation


class Finding(NamedTuple):
    """A law on which the table's expected loss is too large. Without a `refutation` it means nothing."""

    table: Table
    probs: Array
    failure: float
    refutation: Refutation | None = None

    @property
    def ratio(self) -> float:
        return self.failure / self.table.setting.level

    @property
    def probe(self) -> Probe:
        """The law, with a likely sample that misses."""
        return self.table.setting.probe(self.probs, self.table.counts[self.table.likeliest_miss(self.probs)])

    @property
    def is_complete(self) -> bool:
        """Whether the outcomes that a sum leaves out are too improbable to change its first six digits."""
        table = self.table
        if table.sampled:
            return False
        left_out = 1 - np.exp(table.counts @ log_probs(self.probs) + table.log_weights).sum()
        has_all = table.sequences is None and len(table.counts) == outcome_count(table.setting)
        return has_all or table.is_deep or bool(left_out + 1e-13 < 1e-6 * self.failure and table.setting.level < 1)


class Confirmer:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.judge = subject, Judge(subject.claim, subject.seed, subject.tick)
        # The largest excess that was summed but needed more repeats than there was time for.
        self.unconfirmed: Finding | None = None
        self._is_hasty, self._has_made_time = True, False

    def calls_needed(self, finding: Finding) -> int:
        return self.judge.repeats_needed(finding.failure, finding.table.setting.delta)

    def by_sum(self, table: Table, probs: Array, *, draft: bool = False) -> Finding | None:
        """A `draft` is not taken to the judge, unless the function has shown that it may not fit the sum."""
        subject, setting = self.subject, table.setting
        if not table.fails(probs):
            return None
        finding = Finding(table, probs, float(table.failure(probs)))
        premise = Behaviour.SYMMETRIC if table.sequences is None else Behaviour.ORDERED
        for row in (table.likeliest_miss(probs), subject.rng.integers(len(table.counts))):
            if (
                subject.behaviour_at(subject.samples(setting, table.counts[row]), setting.delta, setting.parameter)
                > premise
            ):
                return None
        is_doubtful = subject.behaviour > premise
        share = 0.15 if self._is_hasty or is_doubtful else 0.8
        is_too_dear = self.calls_needed(finding) > max(subject.affordable_calls(setting.n, share), 20)
        if is_too_dear and (draft or is_doubtful or not self._makes_time_for(finding)):
            self.unconfirmed = max(self.unconfirmed or finding, finding, key=lambda other: other.ratio)
            return None
        return finding if draft and not is_doubtful else self._summed(finding)

    def _makes_time_for(self, finding: Finding) -> bool:
        """Once, so that a slow function's fault is not found and then left unconfirmed."""
        subject, n = self.subject, finding.table.setting.n
        seconds = 2 * self.calls_needed(finding) * subject.seconds_per_call(n)
        if self._has_made_time or seconds > 2 * subject.allowance(n):
            return False
        self._has_made_time = True
        subject.budget.extend(seconds)
        return True

    def reconsidered(self) -> Finding | None:
        """A slight excess waits while a clearer one may turn up. Once that is unlikely, it gets the time it needs."""
        budget = self.subject.budget
        if not self._is_hasty or budget.elapsed < budget.seconds / 4:
            return None
        self._is_hasty = False
        return self.unconfirmed and self.by_sum(self.unconfirmed.table, self.unconfirmed.probs)

    def by_sampling(self, pilot: Table, probs: Array, most_draws: int) -> Finding | None:
        """The judge's sequential test, given up once it is unlikely to succeed within `most_draws`."""
        setting, needed = pilot.setting, self.judge.evidence_needed

        def is_hopeful(payments: Array) -> bool:
            if len(payments) < 64:
                return True
            ratios = np.minimum(payments / setting.level, 1e6)
            hope = (ratios.mean() - 1) / (ratios.std() + 1e-9) + 1 / sqrt(len(ratios))
            growth = min(hope * abs(hope) / 2, hope * ratios.std())
            return len(ratios) < most_draws and growth * most_draws >= needed

        near = self._near(pilot, probs)
        weights = [near[span][probs[span] > 0] + 1e-300 for span in setting.spans]
        refutation = self.judge.by_sampling(setting.trial(probs), weights, is_hopeful)
        return None if refutation is None else Finding(pilot, probs, float(pilot.shares(probs).sum()), refutation)

    def completed(self, finding: Finding) -> Finding | None:
        """The finding confirmed in full. If time allows, its sum has every outcome that matters."""
        subject, setting, probs = self.subject, finding.table.setting, finding.probs
        limit = min(subject.affordable_calls(setting.n, 1 / 6), 20_000)
        is_summable = not (finding.table.sampled or finding.table.sequences is not None) or not subject.behaviour
        if is_summable and not finding.is_complete and (table := self._fuller(finding, limit)):
            fuller = Finding(table, probs, float(table.failure(probs)))
            if fuller.failure >= finding.failure * (1 - 1e-9) or finding.table.sampled:
                finding = self.by_sum(table, probs) or finding
        if finding.refutation is None:
            return self._summed(finding)
        if not finding.table.sampled or (draws := min(limit, 3000)) < 200:
            return finding
        # A test that stops on success overestimates, so the figure that is reported comes from fresh samples.
        table = Table.by_sampling(subject, setting, np.array([probs, self._near(finding.table, probs)]), draws)
        most = np.inf if setting.claim.kind == "e-value" else 1.0
        estimate = clamp(float(table.shares(probs).sum()), (finding.refutation.at_least, most))
        return finding._replace(table=table, failure=estimate)

    def _fuller(self, finding: Finding, limit: int) -> Table | None:
        setting = finding.table.setting
        floors = [share * min(finding.failure, 1) for share in (1e-14, 1e-9, 1e-6, 1e-4)]
        for floor in [0.0] * (outcome_count(setting) <= min(limit, 500)) + floors:
            if (counts := likely_outcomes(setting, finding.probs, floor, limit)) is not None:
                is_deep = floor <= floors[1] and setting.claim.kind != "e-value"
                return replace(Table.by_counts(self.subject, setting, counts), is_deep=is_deep)
        return None

    def _summed(self, finding: Finding) -> Finding | None:
        table, subject, probs = finding.table, self.subject, finding.probs
        setting, kept, missing = table.setting, probs > 0, table.shares(probs) > 0
        if table.sequences is None:
            outcomes = table.counts[missing][:, kept]
        else:
            # The trial has no values without mass, so the later places move down.
            places = np.concatenate([kept[span].cumsum() - 1 for span in setting.spans])
            starts = np.repeat([span.start for span in setting.spans], setting.sizes)
            outcomes = places[table.sequences[missing] + starts]
        calls = subject.calls
        refutation = self.judge.by_sum(setting.trial(probs), outcomes, ordered=table.sequences is not None)
        if refutation is not None:
            self._is_hasty, self._has_made_time = False, True
            return finding._replace(failure=refutation.at_least, refutation=refutation)
        if subject.calls > calls + len(outcomes):  # a repeat gave another value
            shown = Behaviour.ORDERED if table.sequences is None else Behaviour.RANDOM
            subject.behaviour = max(subject.behaviour, shown)
        return None

    def _near(self, table: Table, probs: Array) -> Array:
        is_noisy = len(probs) > FEW_VALUES and self.subject.kind.guessing
        return probs if is_noisy else table.typical_miss(probs)

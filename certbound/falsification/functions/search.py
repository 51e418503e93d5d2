"""Look for a law on which a function misses too often: probe single samples, then try laws near suspicious ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from math import comb, exp, inf
from random import Random
from typing import NamedTuple

import numpy as np

from certbound.falsification.functions.probes import Probe, Prober
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.suspicion import Lead, examine
from certbound.falsification.functions.table import Table
from certbound.falsification.functions.witness import Judge, Witness, allowed
from certbound.falsification.outcomes import Array, likely_counts
from certbound.falsification.report import level_group

_LARGEST_TABLE = 600


class NearMiss(NamedTuple):
    """A law that was tried and did not refute the bound."""

    support: tuple[float, ...]
    probs: tuple[float, ...]
    n: int
    delta: float
    failure_probability: float
    estimated: bool

    @property
    def ratio(self) -> float:
        return self.failure_probability / self.delta


class Search:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.judge = subject, Judge(subject)
        self.random = Random(int(subject.rng.integers(2**63)))
        self.prober = Prober(subject.space, self.random)
        self.probes = self.trials = 0
        self.closest: dict[int, NearMiss] = {}
        self._records: dict[int, Lead] = {}

    def find(self) -> Witness:
        """Runs until it has a witness; the budget ends it otherwise."""
        waiting: list[Lead] = []
        lead, probes = self.best(self._opening()), self._stream()
        while True:
            if witness := self.judge.reconsidered():
                return witness
            if lead.suspicion > 0:
                waiting = sorted([*waiting, lead], key=lambda other: other.suspicion)[-30:]
            # A valid bound can look suspicious everywhere, so trials may not crowd out the probes.
            if waiting and self.subject.calls < 4 * self.probes + 100:
                lead = lead if lead.suspicion > 0 and self.random.random() < 0.6 else waiting[-1]
                if self.subject.behaviour and self.random.random() < 0.4:
                    # One call says little about such a function, and few laws can be sampled: try likely ones often.
                    lead = self.best(self.prober.usual() for _ in range(8))
                waiting = [other for other in waiting if other is not lead]
                if witness := self.attempt(lead):
                    return witness
            lead = self.best(islice(probes, self.random.choice((4, 20, 80))))
            if lead.suspicion <= 0 and self.random.random() < 0.25:
                # The closest probe of a batch nearly always has a large delta, so the other levels get turns too.
                lead = self.random.choice(list(self._records.values()))
            lead = self.climb(lead, self.random.choice((0, 0, 0, 10, 40)))
            if 0 < lead.suspicion < 0.01:
                # A slight excess takes many calls to confirm, so it pays to widen it first.
                lead = self.climb(lead, min(300, self.subject.affordable_calls(lead.probe.n, 1 / 20)))
            self.subject.behaviour_at(lead.x, lead.probe.delta, lead.interval)

    def survey(self) -> Witness | None:
        """Try the closest probe at each level, to learn how near the bound comes to failing."""
        for lead in sorted(self._records.values(), key=lambda lead: -lead.suspicion):
            if witness := self.attempt(lead):
                return witness
        return None

    def best(self, probes: Iterable[Probe]) -> Lead:
        """The first suspicious probe, or else the one that comes closest."""
        leads = []
        for probe in probes:
            leads.append(self._examine(probe))
            if leads[-1].suspicion > 0:
                break
        return max(leads, key=lambda lead: lead.suspicion)

    def climb(self, lead: Lead, steps: int) -> Lead:
        for _ in range(steps):
            probe = self.prober.changed(lead.probe)
            if probe != lead.probe and self._can_afford(probe.n):
                lead = max(self._examine(probe), lead, key=lambda other: other.suspicion)
        return lead

    def attempt(self, lead: Lead, *, draft: bool = False) -> Witness | None:
        """Find the worst law near a lead and put it to the judge."""
        if lead.suspicion == -inf:
            return None
        self.trials += 1
        support, probs, counts = lead.law(1e-9 if self.random.random() < 0.7 else 1)
        seen = self.subject.behaviour_at(lead.x, lead.probe.delta, lead.interval)
        # Each way of summing is tried until the judge finds that the function does not fit its premise.
        for behaviour in (Behaviour.SYMMETRIC, Behaviour.ORDERED)[seen:]:
            if (table := self._enumerated(behaviour, lead, support, probs)) is not None:
                worst = table.worst_law(probs, self.subject.rng)
                if table.failure(worst) <= allowed(table.delta):
                    self._note(table, worst)
                    return None
                if (witness := self._summed(table, worst, draft)) or not self.subject.behaviour:
                    return witness
            if not self.subject.behaviour:
                break
        witness = self._sampled(lead.probe, support, probs, counts / counts.sum())
        if witness or self.subject.behaviour:
            return witness
        # Sampling rarely draws a sample that is special in some way, but that one sample may outweigh delta.
        return self._summed(Table.by_counts(self.subject, support, lead.probe.delta, counts[None]), probs, draft)

    def _summed(self, table: Table, probs: Array, draft: bool) -> Witness | None:
        if table.failure(probs) <= allowed(table.delta):
            return None
        return self.judge.confirm_sum(table, table.readable_law(probs, self.subject.rng), draft=draft)

    def _enumerated(self, behaviour: Behaviour, lead: Lead, support: Array, probs: Array) -> Table | None:
        subject, n, delta = self.subject, lead.probe.n, lead.probe.delta
        limit = clamp(subject.affordable_calls(n, 1 / 8), (8, _LARGEST_TABLE))
        if behaviour is Behaviour.ORDERED:
            fits = n < limit.bit_length() and len(support) ** n <= limit
            return Table.in_order(subject, support, delta, n) if fits else None
        is_small = comb(n + len(support) - 1, n) <= limit / 10
        counts = likely_counts(probs, n, 0 if is_small else 1e-4 * delta * exp(min(lead.suspicion, 0)), limit)
        return None if counts is None else Table.by_counts(subject, support, delta, counts)

    def _sampled(self, probe: Probe, support: Array, probs: Array, near: Array) -> Witness | None:
        """Pilot runs of growing size, each steering the next, and given up as soon as one looks hopeless."""
        subject, delta = self.subject, probe.delta
        for draws in (24, 72, 200):
            table = Table.by_sampling(subject, support, delta, probe.n, np.array([probs, near]), draws)
            cautious, estimate = float(table.failure(probs)), float(table.shares(probs).sum())
            self._note(table, probs)
            probs = table.worst_law(probs, subject.rng)
            near = table.typical_miss(probs)
            if cautious > 3 * delta:
                break
            if max(2 * estimate - cautious, float(table.failure(probs))) <= delta:
                return None
        else:
            if estimate <= delta:
                return None
        most_draws = min(max(subject.calls, 6000), subject.affordable_calls(probe.n, 0.8))
        return self.judge.confirm_by_sampling(table, table.readable_law(probs, subject.rng), most_draws)

    def _note(self, table: Table, probs: Array) -> None:
        failure = clamp(float(table.failure(probs)), (0.0, table.delta))
        estimated = table.sampled or self.subject.behaviour > Behaviour.SYMMETRIC
        near = NearMiss(tuple(table.support.tolist()), tuple(probs.tolist()), table.n, table.delta, failure, estimated)
        group = level_group(table.delta)
        self.closest[group] = max(self.closest.get(group, near), near, key=lambda other: other.ratio)

    def _examine(self, probe: Probe) -> Lead:
        self.probes += 1
        lead, level = examine(self.subject, self.prober.space, probe), level_group(probe.delta)
        # A further value must earn its place, as the records are shown.
        self._records[level] = max(
            self._records.get(level, lead), lead, key=lambda other: other.suspicion - len(other.probe.support) / 100
        )
        return lead

    def _opening(self) -> Iterator[Probe]:
        """Nearly constant samples of doubling size. They catch the commonest faults, and time the function."""
        space = self.subject.space
        n, delta = space.n[0], clamp(0.05, space.delta)
        yield Probe(space.ends, (n, 0), delta)
        while self.subject.affordable_calls(n, 1 / 20) or n == space.n[0]:
            yield Probe(space.ends, (1, n - 1) if self.subject.side == "upper" else (n - 1, 1), delta)
            yield Probe(space.ends, (0, n) if self.subject.side == "lower" else (n, 0), delta)
            if n == space.n[1]:
                return
            n = min(2 * n, space.n[1])

    def _stream(self) -> Iterator[Probe]:
        sweep = self.prober.sweep(self.subject.side)
        while True:
            probe = (self.random.random() < 0.3 and next(sweep, None)) or self.prober.fresh()
            if self._can_afford(probe.n):
                yield probe

    def _can_afford(self, n: int) -> bool:
        """Always for a quick call, and for a slow one so rarely that each size gets a like share of the time."""
        subject = self.subject
        usual = max(2e-3, 2 * subject.seconds_per_call(subject.space.n[0]))
        seconds = subject.seconds_per_call(n)
        return self.random.random() * seconds <= usual and seconds <= max(usual, subject.budget.remaining / 4)

"""Try one law in earnest: tabulate the function, move the law to its worst, and take an excess to be confirmed."""

from typing import NamedTuple

import numpy as np

from certbound.falsification.functions.confirming import Confirmer, Finding
from certbound.falsification.functions.enumerating import likely_outcomes, outcome_count, sequences
from certbound.falsification.functions.guesses import FEW_VALUES
from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.table import Table
from certbound.falsification.outcomes import Array
from certbound.falsification.report import level_group

_LARGEST_TABLE = 600
_SECONDS_PER_ATTEMPT = 2e-3


class NearMiss(NamedTuple):
    """A law that was tried and did not refute the function. `failure` is its expected loss."""

    probe: Probe
    failure: float
    ratio: float
    estimated: bool

    def merit(self) -> float:
        """A further value must earn its place, as the closest law is shown."""
        return self.ratio * (1 - min(self.probe.atoms, FEW_VALUES) / 500)


class Attempts:
    """`closest` keeps the nearest miss for each level and size, roughly."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.confirmer = subject, Confirmer(subject)
        self.count = self.out_of_scope = 0
        self.closest: dict[tuple[int, int], NearMiss] = {}

    def at(self, guess: Probe, *, depth: float = 1e-4, draft: bool = False) -> Finding | None:
        """Outcomes less likely than `depth` times the level are left out of a sum."""
        subject, setting = self.subject, Setting.of(self.subject.claim, guess)
        subject.budget.spend(_SECONDS_PER_ATTEMPT)
        counts = np.concatenate([part.counts for part in guess.parts])
        if (probs := self._admissible(setting, np.concatenate([part.probs for part in guess.parts]))) is None:
            self.out_of_scope += 1
            return None
        self.count += 1
        seen = subject.behaviour_at(subject.samples(setting, counts), setting.delta, setting.parameter)
        # Each way of summing is tried until the function turns out not to fit its premise.
        for premise in (Behaviour.SYMMETRIC, Behaviour.ORDERED)[seen:]:
            if (table := self._enumerated(premise, setting, probs, counts, depth)) is not None:
                table, worst = self._worst(table, probs)
                if not table.fails(worst):
                    self.note(table, worst)
                    if subject.behaviour <= premise or self.count % 2:
                        return None
                elif (finding := self.summed(table, worst, draft=draft)) or subject.behaviour <= premise:
                    return finding
            if not subject.behaviour:
                break
        return self._alone(setting, probs, counts, seen, draft) or self._sampled(setting, probs, counts)

    def summed(self, table: Table, probs: Array, *, draft: bool = False) -> Finding | None:
        if not table.fails(probs):
            return None
        return self.confirmer.by_sum(table, table.readable_law(probs, self.subject.rng), draft=draft)

    def note(self, table: Table, probs: Array) -> None:
        setting, failure = table.setting, clamp(float(table.failure(probs)), (0.0, table.setting.level))
        is_exact = not table.sampled and self.subject.behaviour <= (table.sequences is not None)
        kept = setting.normalised(probs * (probs * setting.n > 1e-4 * setting.level))
        near = NearMiss(Finding(table, kept, failure).probe, failure, failure / setting.level, not is_exact)
        if near.probe.sizes == setting.sizes:
            group = level_group(setting.level), setting.n.bit_length() // 2
            self.closest[group] = max(self.closest.get(group, near), near, key=NearMiss.merit)

    def measure_again(self) -> None:
        """The largest of many rough estimates is a lucky one, so the closest laws are sampled afresh."""
        subject, rough = self.subject, {group: near for group, near in self.closest.items() if near.estimated}
        self.closest = {group: near for group, near in self.closest.items() if not near.estimated}
        for near in sorted(rough.values(), key=lambda near: -near.ratio):
            setting = Setting.of(subject.claim, near.probe)
            laws = np.hstack([[part.probs, part.counts] for part in near.probe.parts])
            laws = setting.normalised(laws[:1] if self._is_continuous(laws[0]) else laws)
            draws = clamp(subject.affordable_calls(setting.n, 1 / 4), (24, 1000))
            self.note(Table.by_sampling(subject, setting, laws, draws), laws[0])

    def _admissible(self, setting: Setting, weights: Array) -> Array | None:
        """The law, steered as far as that needs no table, if it is in scope."""
        subject, laws = self.subject, setting.normalised(weights)[None]
        if any(len(support) > subject.space.atoms for support in setting.supports):
            return None
        steered = subject.kind.steer(setting, np.zeros((0, 2, 1)), laws, subject.rng)
        return next((rows[0] for rows in map(setting.projected, (steered, laws)) if setting.admitted(rows)[0]), None)

    def _worst(self, table: Table, probs: Array) -> tuple[Table, Array]:
        subject = self.subject
        takes_any_level = subject.claim.kind == "p-value" and not subject.bound.signature.takes_level
        table = table.at_worst_level(probs) if takes_any_level else table
        if not self._is_continuous(probs):
            probs = table.worst_law(probs, subject.rng)
        return table.at_worst_level(probs) if takes_any_level else table, probs

    def _is_continuous(self, probs: Array) -> bool:
        """A law that has many values in order to avoid ties is left as it is."""
        return len(probs) > FEW_VALUES and self.subject.kind.guessing > 0

    def _enumerated(
        self, premise: Behaviour, setting: Setting, probs: Array, near: Array, depth: float
    ) -> Table | None:
        subject = self.subject
        limit = clamp(subject.affordable_calls(setting.n, 1 / 8), (8, _LARGEST_TABLE * len(setting.sizes)))
        is_small = outcome_count(setting) <= limit / 10
        if self._is_continuous(probs) and outcome_count(setting) > limit:
            return None
        counts = likely_outcomes(setting, probs, 0 if is_small else depth * setting.level, limit)
        if counts is not None and subject.claim.kind == "e-value" and not is_small:
            # An e-value's expectation lies in the samples that it is large on, however unlikely they are.
            tilted = likely_outcomes(setting, setting.normalised(near + 0.5), 1e-4, limit)
            counts = counts if tilted is None else np.unique(np.vstack([counts, tilted]), axis=0)
        if counts is None or premise is Behaviour.SYMMETRIC:
            return None if counts is None else Table.by_counts(subject, setting, counts)
        ordered = sequences(setting, counts, limit)
        return None if ordered is None else Table.in_order(subject, setting, ordered)

    def _alone(self, setting: Setting, probs: Array, counts: Array, seen: Behaviour, draft: bool) -> Finding | None:
        """Sampling rarely draws a sample that is special in some way, but that one sample may outweigh the level."""
        if seen is Behaviour.SYMMETRIC and not self.subject.behaviour:
            return self.summed(Table.by_counts(self.subject, setting, counts[None]), probs, draft=draft)
        if seen < Behaviour.RANDOM and (ordered := sequences(setting, counts[None], 1)) is not None:
            return self.summed(Table.in_order(self.subject, setting, ordered), probs, draft=draft)
        return None

    def _sampled(self, setting: Setting, probs: Array, counts: Array) -> Finding | None:
        """Pilot runs of growing size, each steering the next, and given up as soon as one looks hopeless."""
        subject, is_continuous = self.subject, self._is_continuous(probs)
        near = probs if is_continuous else setting.normalised(counts.astype(float))
        for draws in (24, 72, 200):
            table = Table.by_sampling(subject, setting, np.array([probs, near]), draws)
            cautious, estimate = table.ratio(probs), float(table.shares(probs).sum()) / setting.level
            tried = table, probs
            table, probs = self._worst(table, probs)
            setting, near = table.setting, probs if is_continuous else table.typical_miss(probs)
            if cautious > 3 or max(2 * estimate - cautious, table.ratio(probs)) <= 1:
                break
        self.note(*tried)
        if estimate <= 1:
            return None
        most_draws = min(max(subject.calls, 6000), subject.affordable_calls(setting.n, 0.8))
        law = probs if is_continuous else table.readable_law(probs, subject.rng)
        return self.confirmer.by_sampling(table, law, most_draws)

"""For a proportion, go through one n and δ after another, and compute the worst coverage at each."""

from collections.abc import Iterator

import numpy as np

from certbound.falsification.functions.attempts import Attempts
from certbound.falsification.functions.confirming import Finding
from certbound.falsification.functions.probes import USUAL_SIZES
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.table import Table
from certbound.trusted.coverage.proportions import LARGEST_EXHAUSTED, exhaust


class Exhauster:
    """`cleared` holds, for each level, the sample sizes at which no success probability is a counterexample."""

    def __init__(self, attempts: Attempts) -> None:
        self.attempts, self.subject = attempts, attempts.subject
        self.cleared: dict[float, list[int]] = {}
        space = self.subject.space
        usual, *others = dict.fromkeys(clamp(level, space.delta) for level in (0.05, 0.1, 0.01, *space.delta))
        self._sizes = {level: self._sizes_in_turn() for level in (usual, *others)}
        self._calls = dict.fromkeys(self._sizes, 0)
        self._weights = {usual: 8, **dict.fromkeys(others, 1)}

    @property
    def is_finished(self) -> bool:
        return not self._sizes or bool(self.subject.behaviour)

    def step(self) -> Finding | None:
        delta = min(self._sizes, key=lambda level: self._calls[level] / self._weights[level])
        n = next(self._sizes[delta], None)
        if n is None:
            del self._sizes[delta]
        if n is None or n >= self.subject.affordable_calls(n, 0.9):
            return None
        self._calls[delta] += n + 1
        return self.at(n, delta)

    def at(self, n: int, delta: float, *, draft: bool = False) -> Finding | None:
        subject = self.subject
        subject.budget.spend(5e-4 + 5e-8 * n**2)
        found = exhaust(subject.claim, n, delta, subject.tick)
        self.attempts.count += 1
        setting = Setting(subject.claim, ((0.0, 1.0),), (n,), delta, 0.0)
        counts = np.column_stack([n - np.arange(n + 1), np.arange(n + 1)])
        table = Table(subject.kind, setting, counts, setting.log_orderings(counts), found.intervals[:, :, None])
        chances = np.clip(found.p + np.array([-0.2, 0.2]) * subject.space.tolerance, 0, 1)
        laws = np.column_stack([1 - chances, chances])
        worst = laws[table.failure(laws).argmax()]
        if table.fails(worst):
            return self.attempts.summed(table, worst, draft=draft)
        self.attempts.note(table, worst)
        is_steady = not subject.behaviour_at(subject.samples(setting, counts[n // 2]), delta, 0.0)
        if found.is_clear and is_steady:
            self.cleared.setdefault(delta, []).append(n)
        return None

    def _sizes_in_turn(self) -> Iterator[int]:
        """Every n from the least up, with the usual sizes brought forward."""
        low, high = self.subject.space.n[0], min(self.subject.space.n[1], LARGEST_EXHAUSTED)
        usual = [n for n in sorted(USUAL_SIZES) if low <= n <= high and (n % 10 == 0 or n == 25)]
        turns = {n: n for n in range(low, high + 1)} | {n: low + (n - low) / 4 for n in usual}
        return iter(sorted(turns, key=lambda n: turns[n]))

"""Turn a witness into a simpler one: fewer values, fewer rows, a usual level and round numbers."""

from collections.abc import Iterable
from dataclasses import replace
from math import floor, log10

from certbound.falsification.functions.probes import USUAL_LEVELS, Probe
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour
from certbound.falsification.functions.suspicion import Lead
from certbound.falsification.functions.witness import Witness

# Ratios of failure probability to delta that shrinking does not fall back through, for a sum and for an estimate.
_CLEAR_MARGINS = ((1.001,), (1.25, 1.5))


class Shrinker:
    """`drafts` holds ever simpler witnesses for the judge to complete, so the budget may stop `run` anywhere."""

    def __init__(self, search: Search, witness: Witness) -> None:
        self.search, self.drafts, self.space = search, [witness], search.subject.space

    @property
    def witness(self) -> Witness:
        return self.drafts[-1]

    def run(self) -> None:
        doublings = range((self.witness.n // self.space.n[0]).bit_length() - 1)
        self._try(self._probe.resized(self.space.n[0] << power) for power in doublings)
        if self.witness.method == "sampled":
            self._try(self._nearly_constant())
        if self.witness.method == "sampled":
            self._usual_level()
        self._fewer_atoms()
        self._fewer_rows()
        self._fewer_atoms()
        while self._trades_a_value_for_rows():
            self._fewer_rows()
        self._usual_level()
        self._round_atoms()

    @property
    def _probe(self) -> Probe:
        return Probe(self.witness.support, self.witness.miss, self.witness.delta)

    def _nearly_constant(self) -> Iterable[Probe]:
        """The law behind such a sample has few likely outcomes, so that a sum can replace an estimate."""
        probe = self._probe
        for place in range(len(probe.support) if self.search.subject.behaviour is Behaviour.SYMMETRIC else 0):
            counts = [min(count, 1) for count in probe.counts]
            counts[place] += probe.n - sum(counts)
            yield probe._replace(counts=tuple(counts))

    def _fewer_atoms(self) -> None:
        while (size := len(self.witness.support)) > 1:
            probe, atoms = self._probe, self.witness.support
            run = max(size // 4, 1)
            merges = [
                (*atoms[:start], *[atoms[target]] * len(atoms[start : start + width]), *atoms[start + width :])
                for width in sorted({run, 1}, reverse=True)
                for start in range(0, size, width)
                for target in (start - 1, start + width)
                if 0 <= target < size
            ]
            if not self._try((Probe.of(merged, probe.counts, probe.delta) for merged in merges), atoms=size - 1):
                return

    def _fewer_rows(self) -> None:
        """The smallest sizes one by one, then bisection, each with a short search; then the sizes that it skipped."""
        low = self.space.n[0]
        while low < self.witness.n:
            n = low if low < self.space.n[0] + 6 else min(2 * low, (low + self.witness.n) // 2)
            if not self._fails_at(n, tries=4):
                low = n + 1
        if self.witness.method != "sampled":
            self._try(self._probe.resized(n) for n in range(self.space.n[0], self.witness.n))
        while self.witness.n > self.space.n[0] and self._fails_at(self.witness.n - 1, 24 if self.witness.n < 12 else 8):
            pass

    def _trades_a_value_for_rows(self) -> bool:
        n, size = self.witness.n, len(self.witness.support)
        sizes = dict.fromkeys(clamp(more, self.space.n) for more in (n, 2 * n, 4 * n)[: 3 if n < 30 else 1])
        return size > 2 and any(self._fails_at(more, 24, atoms=size - 1) for more in sizes)

    def _fails_at(self, n: int, tries: int, atoms: int | None = None) -> bool:
        """Search for a witness of this size, from the present one and afresh in turn."""
        search, resized = self.search, self._probe.resized(n)
        if atoms is None and self._try([resized]):
            return True
        search.prober.space = replace(self.space, n=(n, n), atoms=atoms or max(len(self.witness.support), 2))
        effort = clamp(search.subject.affordable_calls(n, 1 / 500), (1, 20))
        kept: Lead | None = None
        for turn in range(min(tries, 2 * effort)):
            if atoms or turn % 2:
                lead = search.climb(search.best([search.prober.fresh() for _ in range(effort)]), effort)
            else:
                # A climb that has not yet reached anything suspicious goes on from where it stopped.
                kept = lead = search.climb(kept if kept and kept.suspicion <= 0 else search.best([resized]), 2 * effort)
            if self._accept(lead):
                return True
        return False

    def _usual_level(self) -> None:
        low, high = self.space.delta
        levels = [level for level in USUAL_LEVELS if low <= level <= high]
        better = levels[: levels.index(self.witness.delta)] if self.witness.delta in levels else levels
        self._try(self._probe._replace(delta=level) for level in better)

    def _round_atoms(self) -> None:
        space, scale = self.space, floor(log10(self.space.width))
        for atom in self.witness.support:
            rounded = [space.nearest_atom(round(atom, digits - scale)) for digits in range(1, 5)]
            options = list(dict.fromkeys([*sorted(space.ends, key=lambda end: abs(end - atom)), *rounded, atom]))
            probe = self._probe
            if atom in probe.support:
                self._try(
                    Probe.of([option if old == atom else old for old in probe.support], probe.counts, probe.delta)
                    for option in options[: options.index(atom)]
                )

    def _try(self, probes: Iterable[Probe], atoms: int | None = None) -> bool:
        self.search.prober.space = replace(self.space, atoms=atoms or len(self.witness.support))
        return any(self._accept(self.search.best([probe])) for probe in probes)

    def _accept(self, lead: Lead) -> bool:
        """Take the lead's witness unless it is only estimated, or too slight to convince, where the last was not."""
        old, new = self.witness, self.search.attempt(lead, draft=True) if lead.suspicion > 0 else None
        if new is None or (new.method == "sampled" and old.method != "sampled"):
            return False
        if any(new.ratio < margin <= old.ratio for margin in _CLEAR_MARGINS[new.method == "sampled"]):
            return False
        self.drafts.append(new)
        return True

"""Turn a finding into a simpler one: fewer values, fewer rows, a usual level and round numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import floor, log10

from certbound.falsification.functions.confirming import Finding
from certbound.falsification.functions.guesses import FEW_VALUES
from certbound.falsification.functions.leads import Lead
from certbound.falsification.functions.probes import USUAL_LEVELS, Part, Probe
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour
from certbound.trusted.coverage.proportions import LARGEST_EXHAUSTED

# Ratios of expected loss to level that shrinking does not fall back through, for a sum and for an estimate.
_CLEAR_MARGINS = ((1.001,), (1.25, 1.5))


class Shrinker:
    """`drafts` holds ever simpler findings for the judge to confirm, so the budget may stop `run` anywhere."""

    def __init__(self, search: Search, finding: Finding) -> None:
        self.search, self.drafts, self.space = search, [finding], search.subject.space
        self.probe = finding.probe
        self._place = 0  # the sample that is being shrunk

    def run(self) -> None:
        self._try(self._smaller_throughout())
        for self._place in range(len(self.probe.parts)):  # noqa: B020
            if self._is_sampled:
                self._try(self._nearly_constant())
            if self._is_sampled:
                self._usual_level()
            self._fewer_atoms()
            self._fewer_rows()
            self._fewer_atoms()
            while self._trades_a_value_for_rows():
                self._fewer_rows()
        self._usual_level()
        self._round_parameter()
        for self._place in range(len(self.probe.parts)):  # noqa: B020
            self._round_atoms()

    @property
    def _part(self) -> Part:
        return self.probe.parts[self._place]

    @property
    def _is_sampled(self) -> bool:
        return self.drafts[-1].table.sampled

    def _with(self, part: Part) -> Probe:
        return self.probe.with_part(self._place, part)

    def _moved(self, atoms: Iterable[float]) -> Probe:
        return self._with(Part.of(atoms, self._part.counts, self._part.probs))

    def _smaller_throughout(self) -> Iterator[Probe]:
        low = self.space.n[0]
        for power in range((max(self.probe.sizes) // low).bit_length() - 1):
            yield self.probe._replace(parts=tuple(part.resized(min(part.n, low << power)) for part in self.probe.parts))

    def _nearly_constant(self) -> Iterator[Probe]:
        """The law behind such a sample has few likely outcomes, so that a sum can replace an estimate."""
        part, is_summable = self._part, self.search.subject.behaviour is Behaviour.SYMMETRIC
        for place in range(len(part.support) if is_summable and self.search.guessing < 1 else 0):
            counts = [min(count, 1) for count in part.counts]
            counts[place] += part.n - sum(counts)
            yield self._with(part._replace(counts=tuple(counts)))

    def _fewer_atoms(self) -> None:
        while (size := len(self._part.support)) > 1:
            if not self._try(map(self._moved, self._merges()), atoms=size - 1) or len(self._part.support) >= size:
                return

    def _merges(self) -> Iterator[list[float]]:
        """The support with every value moved to a coarser grid, or a run of values moved to a neighbour."""
        atoms, size = self._part.support, len(self._part.support)
        for kept in (3, 5, 10, 20, 100):
            if FEW_VALUES < size >= 2 * kept:
                yield [atoms[place - place % -(-size // kept)] for place in range(size)]
        for width in sorted({max(size // 4, 1), 1 if size <= 40 else size // 4}, reverse=True):
            for start in range(0, size, width):
                for target in (start - 1, start + width):
                    if 0 <= target < size:
                        yield [atoms[target if start <= place < start + width else place] for place in range(size)]

    def _fewer_rows(self) -> None:
        """The smallest sizes one by one, then bisection, each with a short search; then the sizes that it skipped."""
        least = low = self.space.n[0]
        while low < self._part.n:
            n = low if low < least + 6 else min(2 * low, (low + self._part.n) // 2)
            if not self._fails_at(n, tries=4):
                low = n + 1
        if not self._is_sampled:
            sizes = range(least, min(self._part.n, least + 40) if self.search.guessing else self._part.n)
            self._try(self._with(self._part.resized(n)) for n in sizes)
        while self._part.n > least and self._fails_at(self._part.n - 1, 24 if self._part.n < 12 else 8):
            pass

    def _trades_a_value_for_rows(self) -> bool:
        n, size = self._part.n, len(self._part.support)
        sizes = dict.fromkeys(clamp(more, self.space.n) for more in (n, 2 * n, 4 * n)[: 3 if n < 30 else 1])
        traded = size > 2 and any(self._fails_at(more, 24, atoms=size - 1) for more in sizes)
        return traded and len(self._part.support) < size

    def _fails_at(self, n: int, tries: int, atoms: int | None = None) -> bool:
        """Search for a finding of this size, from the present one and afresh in turn."""
        search, resized = self.search, self._with(self._part.resized(n))
        if atoms is None and self._try([resized]):
            return True
        if len(resized.parts) > 1:
            return False
        search.prober.space = replace(self.space, n=(n, n), atoms=atoms or max(self.probe.atoms, 2))
        if search.guessing > 0.5:
            guesses = (search.guesser.fitted(search.guesser.fresh()) for _ in range(min(tries, 6)))
            return any(self._accept(search.attempts.at(guess, draft=True)) for guess in guesses)
        effort = clamp(search.subject.affordable_calls(n, 1 / 500), (1, 20))
        kept: Lead | None = None
        for turn in range(min(tries, 2 * effort)):
            if atoms or turn % 2:
                lead = search.climb(search.best([search.prober.fresh() for _ in range(effort)]), effort)
            else:
                # A climb that has not yet reached anything suspicious goes on from where it stopped.
                start = kept if kept and kept.suspicion <= 0 else search.best([_without_law(resized)])
                kept = lead = search.climb(start, 2 * effort)
            if self._accept(search.pursue(lead, draft=True)):
                return True
        return False

    def _usual_level(self) -> None:
        low, high = self.space.delta
        levels = [level for level in USUAL_LEVELS if low <= level <= high]
        better = levels[: levels.index(self.probe.delta)] if self.probe.delta in levels else levels
        if self.search.subject.bound.signature.takes_level:
            self._try(self.probe._replace(delta=level) for level in better)

    def _round_parameter(self) -> None:
        (low, high), value = self.space.parameter, self.probe.parameter
        if low < high:
            scale = round(log10(high - low))
            options = [round((low + high) / 2, 3 - scale), round(value, 1 - scale), round(value, 2 - scale), value]
            self._try(
                self.probe._replace(parameter=new) for new in options[: options.index(value)] if low <= new <= high
            )

    def _round_atoms(self) -> None:
        space, scale = self.space, floor(log10(self.space.width))
        for atom in self._part.support if len(self._part.support) <= 40 else ():
            rounded = [space.nearest_atom(round(atom, digits - scale)) for digits in range(1, 5)]
            options = list(dict.fromkeys([*sorted(space.ends, key=lambda end: abs(end - atom)), *rounded, atom]))
            if atom in (support := self._part.support):
                better = options[: options.index(atom)]
                self._try(self._moved([option if old == atom else old for old in support]) for option in better)

    def _try(self, probes: Iterable[Probe], atoms: int | None = None) -> bool:
        most = atoms if atoms and len(self.probe.parts) == 1 else self.probe.atoms
        self.search.prober.space = replace(self.space, atoms=most)
        return any(self._accept(self._finding_near(probe)) for probe in probes)

    def _finding_near(self, probe: Probe) -> Finding | None:
        search = self.search
        if search.exhauster and not search.subject.behaviour and probe.n <= LARGEST_EXHAUSTED // 8:
            return search.exhauster.at(probe.n, probe.delta, draft=True)
        found = search.pursue(search.best([_without_law(probe)]), draft=True) if search.guessing < 1 else None
        return found or (search.attempts.at(probe, draft=True) if search.guessing else None)

    def _accept(self, new: Finding | None) -> bool:
        """Take the finding unless it is only estimated, or too slight to convince, where the last was not."""
        old = self.drafts[-1]
        if new is None or (new.table.sampled and not old.table.sampled):
            return False
        if any(new.ratio < margin <= old.ratio for margin in _CLEAR_MARGINS[new.table.sampled]):
            return False
        self.drafts.append(new)
        self.probe = new.probe
        return True


def _without_law(probe: Probe) -> Probe:
    return probe._replace(parts=tuple(part._replace(probs=()) for part in probe.parts))

"""Where two implementations differ most. A slip that only loosens a bound fails no other search."""

from itertools import islice
from math import inf
from typing import Any, NamedTuple

import numpy as np

from certbound.errors import InputError
from certbound.falsification.functions.probes import USUAL_LEVELS, Part, Probe
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.user_bound import TESTS

DIRECTIONS = ("looser", "tighter")


class Difference(NamedTuple):
    """On this sample the function gave `value`, which is `gap` looser or tighter than the `reference`'s."""

    gap: float
    probe: Probe
    value: float
    reference: float

    def to_dict(self) -> dict[str, Any]:
        numbers = {key: getattr(self, key) for key in ("gap", "value", "reference")}
        samples = [{"support": part.support, "counts": part.counts} for part in self.probe.parts]
        finite = {key: number if abs(number) < inf else None for key, number in numbers.items()}
        return {**finite, "samples": samples, "delta": self.probe.delta, "parameter": self.probe.parameter}


class Comparison:
    """`largest` holds the greatest difference beyond rounding that was found in each direction."""

    def __init__(self, search: Search, reference: Subject) -> None:
        self.search, self.subject, self.reference = search, search.subject, reference
        self.largest: dict[str, Difference] = {}
        self.samples = 0
        if reference.bound.side != self.subject.bound.side:
            sides = f"{self.subject.bound.side} and {reference.bound.side}"
            raise InputError(f"The function and its reference are {sides} bounds. Give side to compare one end.")

    def run(self) -> None:
        """Runs until the budget ends it."""
        prober, probes = self.search.prober, self.search.stream()
        for probe in self.search.opening():
            self._compare(probe)
        while True:
            for probe in islice(probes, 40):
                self._compare(probe)
            for direction in list(self.largest):
                for _ in range(20):
                    if self.search.can_afford((changed := prober.changed(self.largest[direction].probe)).n):
                        self._compare(changed)

    def simplify(self) -> None:
        """Trade a hundredth of a difference for a usual level, fewer values or rounder ones."""
        for direction, first in list(self.largest.items()):
            is_simpler = True
            while is_simpler:
                options = (
                    self._differences(probe).get(direction) for probe in self._simpler(self.largest[direction].probe)
                )
                found = next((option for option in options if option and option.gap >= 0.99 * first.gap), None)
                self.largest[direction], is_simpler = found or self.largest[direction], bool(found)

    def _simpler(self, probe: Probe) -> list[Probe]:
        space = self.subject.space
        levels = [level for level in USUAL_LEVELS if level == clamp(level, space.delta)]
        options = [probe._replace(delta=level) for level in levels if probe.delta not in levels or level == 0.05]
        for place, part in enumerate(probe.parts):
            seen = [(atom, count) for atom, count in zip(part.support, part.counts, strict=True) if count]
            atoms, counts = zip(*seen, strict=True)
            supports = [[space.nearest_atom(round(atom, digits)) for atom in atoms] for digits in range(4)]
            supports += [[*atoms[: start + 1], atoms[start], *atoms[start + 2 :]] for start in range(len(atoms) - 1)]
            options += [probe.with_part(place, Part.of(support, counts)) for support in supports]
        return [option for option in options if option != probe]

    def _compare(self, probe: Probe) -> None:
        self.samples += 1
        for direction, found in self._differences(probe).items():
            if direction not in self.largest or found.gap > self.largest[direction].gap * (1 + 1e-9):
                self._refuse_chance(probe)
                self.largest[direction] = found

    def _refuse_chance(self, probe: Probe) -> None:
        for subject in (self.subject, self.reference):
            if subject.behaviour_at(subject.samples_of(probe), probe.delta, probe.parameter) is Behaviour.RANDOM:
                raise InputError(f"{subject.bound.name} is random, so a difference means nothing. Fix its seed.")

    def _differences(self, probe: Probe) -> dict[str, Difference]:
        subject, kind, samples = self.subject, self.subject.claim.kind, self.subject.samples_of(probe)
        subject.budget.spend(1e-4)
        replies = [each(samples, probe.delta, probe.parameter) for each in (subject, self.reference)]
        ends = np.array(np.broadcast_arrays(*replies[0], *replies[1]), dtype=float).reshape(2, 2, -1)
        own, other = np.clip(ends, *self._possible)
        # For an e-value, larger is tighter, and only the ratio means anything.
        gaps = np.log(other / own) if kind == "e-value" else (own - other) * ([[1]] if kind in TESTS else [[-1], [1]])
        gaps = np.nan_to_num(np.where(own == other, 0, gaps), posinf=inf, neginf=-inf)
        noise = 1e-6 if kind in TESTS else 2 * subject.space.tolerance + 1e-7 * np.minimum(abs(own), abs(other))
        found = {}
        for direction, signed in zip(DIRECTIONS, (gaps, -gaps), strict=True):
            place = np.unravel_index(signed.argmax(), signed.shape)
            if (signed > noise)[place]:
                found[direction] = Difference(float(signed[place]), probe, float(own[place]), float(other[place]))
        return found

    @property
    def _possible(self) -> tuple[float, float]:
        """What lies beyond these says no more than they do."""
        claim, space = self.subject.claim, self.subject.space
        if claim.kind == "p-value" or claim.target == "cdf":
            return 0, 1
        if claim.kind == "e-value":
            return 1e-12, 1e100
        spread = space.range[1] - space.range[0]
        return (-inf, inf) if claim.target else (-spread, spread) if claim.kind == "difference" else space.range

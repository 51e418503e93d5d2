"""Single samples to try a bound on: fresh ones that favour the edges, and small changes to one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product, repeat
from math import copysign, exp, log, log10
from random import Random
from typing import NamedTuple

from certbound.falsification.functions.space import Space, clamp

USUAL_LEVELS = (0.05, 0.1, 0.01, 0.5, 0.2, 0.025, 0.005, *(float(f"1e-{power}") for power in range(3, 13)))
USUAL_SIZES = (10, 20, 25, 30, 40, 50, 100, 200, 250, 500, 1000, 2000, *(2**power for power in range(4, 12)))
_USUAL_SHARES = (0.5, 0.5, 0.5, 0.1, 0.9, 0.05, 0.95, 0.25, 0.75, 0.01, 0.99)
_MANY = 40


class Part(NamedTuple):
    """A sample in which `support[i]` occurs `counts[i]` times, and perhaps the law that it is to come from."""

    support: tuple[float, ...]
    counts: tuple[int, ...]
    probs: tuple[float, ...] = ()

    @classmethod
    def of(cls, atoms: Iterable[float], counts: Iterable[int], probs: Iterable[float] = ()) -> Part:
        """Sorted, with equal values merged."""
        masses = list(probs)
        merged: dict[float, tuple[int, float]] = {}
        for atom, count, prob in sorted(zip(atoms, counts, masses or repeat(0.0), strict=False)):
            old = merged.get(atom, (0, 0.0))
            merged[atom] = old[0] + count, old[1] + float(prob)
        totals, shares = zip(*merged.values(), strict=True)
        return cls(tuple(merged), totals, shares if masses else ())

    @property
    def n(self) -> int:
        return sum(self.counts)

    def resized(self, n: int) -> Part:
        """The same proportions in n rows, with no value lost if there is room."""
        return self._replace(counts=apportion(self.counts, n))


class Probe(NamedTuple):
    """One sample or two, with the level and the parameter at which to call the function."""

    parts: tuple[Part, ...]
    delta: float
    parameter: float = 0.0

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(part.n for part in self.parts)

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def atoms(self) -> int:
        return max(len(part.support) for part in self.parts)

    def with_part(self, place: int, part: Part) -> Probe:
        return self._replace(parts=(*self.parts[:place], part, *self.parts[place + 1 :]))


class Prober:
    def __init__(self, space: Space, random: Random, samples: int) -> None:
        self.space, self.random, self.samples = space, random, samples

    def fresh(self) -> Probe:
        if self.random.random() < 0.08:
            return self.usual()
        return Probe(tuple(self._part(n) for n in self.sizes()), self.level(), self.parameter())

    def usual(self) -> Probe:
        """A sample at the settings that bounds are tuned in and used at."""
        n = clamp(self.random.choice((30, 50, 100, 100, 100, 1000)), self.space.n)
        supports = [self.space.ends if self.random.random() < 0.4 else self.support() for _ in range(self.samples)]
        parts = tuple(Part(support, self._counts(len(support), n)) for support in supports)
        return Probe(parts, clamp(0.05, self.space.delta), self.parameter())

    def on_the_ends(self, n: int, count: int, delta: float) -> Probe:
        """`count` of n rows are at the top. A second sample is the mirror image of the first."""
        parts = (Part(self.space.ends, (n - count, count)), Part(self.space.ends, (count, n - count)))
        return Probe(parts[: self.samples], delta, self.parameter())

    def sweep(self, side: str | None) -> Iterator[Probe]:
        """What chance might skip: a grid at the extreme levels, sharp and blurred, then every n in turn."""
        space, level = self.space, clamp(0.05, self.space.delta)
        sizes = dict.fromkeys(clamp(4**power, space.n) for power in range(1, 13))
        for atoms, steps in ((0, 16), (2, 16), (4, 4), (min(space.atoms, _MANY), 1)):
            for n, delta in product(sizes, space.delta):
                for count in dict.fromkeys(round(n * step / steps) for step in range(steps + 1)):
                    probe = self.on_the_ends(n, count, delta)
                    yield probe.with_part(0, self._blurred(probe.parts[0], atoms, 1e-4)) if atoms else probe
        sizes_in_turn = range(space.n[0], space.n[1] + 1)
        for n in sizes_in_turn:
            for count in range(n + 1) if n <= 100 and n in USUAL_SIZES else [n * (side == "lower")]:
                yield self.on_the_ends(n, count, level)
        for n in sizes_in_turn:
            for count in (n * (side != "lower"), self.random.randint(0, n)):
                yield self.on_the_ends(n, count, level)

    def changed(self, probe: Probe) -> Probe:
        random, (low, high) = self.random, self.space.parameter
        step, place = random.gauss(0, 1) * self.log_uniform(0.03, 3), random.randrange(len(probe.parts))
        if low < high and random.random() < 0.2:
            moved = _decimals(probe.parameter + step * (high - low) / 10, high - low, 3)
            return probe._replace(parameter=clamp(moved, (low, high)))
        if random.random() < 1 / 7:
            return probe._replace(delta=clamp(_rounded(probe.delta * exp(3 * step), 2), self.space.delta))
        return probe.with_part(place, self._changed_part(probe.parts[place], step))

    def _changed_part(self, part: Part, step: float) -> Part:
        random, space = self.random, self.space
        support, counts, probs = list(part.support), list(part.counts), list(part.probs)
        place, other = random.randrange(len(support)), random.randrange(len(support))
        match random.choice(("size", "counts", "counts", "atom", "split", "squeeze", "blur")):
            case "size":
                return part.resized(clamp(round(part.n * exp(step)) + random.randint(-1, 1), space.n))
            case "blur" if not probs:
                return self._blurred(part, random.choice((2, 4, 6)), self.log_uniform(1e-5, 1e-3))
            case "counts" if probs:
                probs[place] *= exp(step)
            case "counts":
                moved = min(counts[place], 1 + int(abs(step) * part.n / 10))
                counts[place] -= moved
                counts[other - (other == place)] += moved
            case "split" if len(support) < space.atoms:
                support.append(self._atom(support))
                counts.append(random.randint(0, counts[place]))
                counts[place] -= counts[-1]
                probs += [probs[place] * random.random()] if probs else []
            case "squeeze":
                support = self._squeezed(support, support[place], exp(-abs(step)))
            case _:
                support[place] = self.placed(support[place] + step * space.width / 10)
        return Part.of(support, counts, probs)

    def sizes(self) -> list[int]:
        first = self._size()
        return [first if place == 0 or self.random.random() < 0.4 else self._size() for place in range(self.samples)]

    def parameter(self) -> float:
        """A usual share of the way through the parameter's range, or any."""
        low, high = self.space.parameter
        if low == high:
            return low
        share = self.random.choice((*_USUAL_SHARES, *[self.random.random()] * 6))
        return clamp(_decimals(low + share * (high - low), high - low, 2), (low, high))

    def _part(self, n: int) -> Part:
        support = self.support()
        part = Part(support, self._counts(len(support), n))
        return self._blurred(part, self._many(), self.log_uniform(1e-5, 0.02)) if self.random.random() < 0.06 else part

    def _size(self) -> int:
        low, high = self.space.n
        kind = self.random.random()
        if kind < 0.2:
            size = low + int(self.random.expovariate(0.2))
        elif kind < 0.45:
            size = self.random.choice((*USUAL_SIZES, high))
        else:
            size = round(self.log_uniform(low, high)) if kind < 0.8 else self.random.randint(low, min(high, low + 2000))
        return clamp(size, self.space.n)

    def level(self) -> float:
        kind = self.random.random()
        if kind < 0.45:
            level = 0.05 if kind < 0.2 else self.random.choice(USUAL_LEVELS[: 7 if kind < 0.38 else None])
        elif kind < 0.65:
            level = self.random.choice(self.space.delta)
        else:
            level = _rounded((self.log_uniform if kind < 0.88 else self.random.uniform)(*self.space.delta), 2)
        return clamp(level, self.space.delta)

    def support(self) -> tuple[float, ...]:
        kind = self.random.random()
        if kind < 0.3:
            return self.space.ends
        size = 2 if kind < 0.58 else 3 if kind < 0.85 else self._many()
        atoms: list[float] = []
        for _ in range(min(size, self.space.atoms)):
            atoms.append(self._atom(atoms))
        if self.random.random() < 0.25:
            centre = self.random.choice((*self.space.ends, self._atom([])))
            atoms = self._squeezed(atoms, centre, self.log_uniform(0.01, 0.5))
        return tuple(sorted(set(atoms)))

    def _many(self) -> int:
        return 3 + int(self.log_uniform(1, min(self.space.atoms, _MANY)))

    def _blurred(self, part: Part, atoms: int, spacing: float) -> Part:
        """Nearly the same sample, on up to `atoms` distinct values that avoid the ends of the range."""
        space, pairs = self.space, [pair for pair in zip(part.support, part.counts, strict=True) if pair[1]]
        # One place is left for the end of the range that a law adds.
        parts, values, counts = max(min(atoms, space.atoms - 1) // len(pairs), 1), [], list[int]()
        for atom, count in pairs:
            step, shares = copysign(spacing * space.width, sum(space.ends) / 2 - atom), min(parts, count)
            values += [self.placed(atom + step * place) for place in range(1, shares + 1)]
            counts += [(count + place) // shares for place in range(shares)]
        return Part.of(values, counts)

    def _squeezed(self, atoms: list[float], centre: float, factor: float) -> list[float]:
        return [self.placed(centre + factor * (atom - centre)) for atom in atoms]

    def _atom(self, others: list[float]) -> float:
        random, (low, high), width = self.random, self.space.box, self.space.width
        kind, offset = random.random(), random.choice((-1, 1)) * _rounded(self.log_uniform(1e-4, 0.2), 1) * width
        landmark = low + width * random.choice((0.5, 0.5, 0.25, 0.75, random.randint(1, 9) / 10))
        if kind < 0.3 and (free := [end for end in self.space.ends if end not in others]):
            return random.choice(free)
        if kind < 0.45:
            return self.placed((low if offset > 0 else high) + offset)
        if kind < 0.6:
            return self.placed(landmark + random.choice((0, offset)))
        if kind < 0.7 and others:
            return self.placed(random.choice(others) + offset)
        return self.placed(random.uniform(low, high))

    def _counts(self, atoms: int, n: int) -> tuple[int, ...]:
        if self.random.random() < 0.6:
            return apportion([self.random.expovariate(1) for _ in range(atoms)], n)
        # Nearly constant samples: the variance looks small, and the approximations behind false bounds are worst.
        scale = self.log_uniform(0.5, 10)
        counts = [int(self.random.expovariate(1 / scale)) for _ in range(atoms - 1)]
        counts.insert(self.random.choice((0, atoms - 1, self.random.randrange(atoms))), max(n - sum(counts), 1))
        return apportion(counts, n)

    def placed(self, value: float) -> float:
        return self.space.nearest_atom(_decimals(value, self.space.width, 5))

    def log_uniform(self, low: float, high: float) -> float:
        return exp(self.random.uniform(log(low), log(high)))


def _decimals(value: float, width: float, digits: int) -> float:
    return round(value, digits - round(log10(width)))


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def apportion(weights: Iterable[float], n: int) -> tuple[int, ...]:
    shares = list(weights)
    scale = n / sum(shares)
    counts = [max(round(share * scale), int(share > 0 and len(shares) <= max(n, _MANY))) for share in shares]
    while excess := sum(counts) - n:
        largest = counts.index(max(counts))
        counts[largest] -= min(excess, max(counts[largest] // 2, 1))
    return tuple(counts)

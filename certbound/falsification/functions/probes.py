"""Single samples to try a bound on: fresh ones that favour the edges, and small changes to one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from math import copysign, exp, floor, log, log10
from random import Random
from typing import NamedTuple

from certbound.falsification.functions.space import Space, clamp

USUAL_LEVELS = (0.05, 0.1, 0.01, 0.5, 0.2, 0.025, 0.005, *(float(f"1e-{power}") for power in range(3, 13)))
_USUAL_SIZES = (10, 20, 25, 30, 40, 50, 100, 200, 250, 500, 1000, 2000, *(2**power for power in range(4, 12)))


class Probe(NamedTuple):
    """A sample in which `support[i]` occurs `counts[i]` times, with the level at which to call the bound."""

    support: tuple[float, ...]
    counts: tuple[int, ...]
    delta: float

    @classmethod
    def of(cls, atoms: Iterable[float], counts: Iterable[int], delta: float) -> Probe:
        merged: dict[float, int] = {}
        for atom, count in sorted(zip(atoms, counts, strict=True)):
            merged[atom] = merged.get(atom, 0) + count
        return cls(tuple(merged), tuple(merged.values()), delta)

    @property
    def n(self) -> int:
        return sum(self.counts)

    def resized(self, n: int) -> Probe:
        """The same proportions in n rows, with no value lost if there is room."""
        return self._replace(counts=_apportion(self.counts, n))


class Prober:
    def __init__(self, space: Space, random: Random) -> None:
        self.space, self.random = space, random

    def fresh(self) -> Probe:
        if self.random.random() < 0.08:
            return self.usual()
        support, n, delta = self._support(), self._size(), self._level()
        probe = Probe(support, self._counts(len(support), n), delta)
        return (
            self._blurred(probe, self._many(), self._log_uniform(1e-5, 0.02)) if self.random.random() < 0.06 else probe
        )

    def usual(self) -> Probe:
        """A sample at the settings that bounds are tuned in and used at."""
        support = self.space.ends if self.random.random() < 0.4 else self._support()
        n = clamp(self.random.choice((30, 50, 100, 100, 100, 1000)), self.space.n)
        return Probe(support, self._counts(len(support), n), clamp(0.05, self.space.delta))

    def sweep(self, side: str | None) -> Iterator[Probe]:
        """What chance might skip: a grid at the extreme levels, sharp and blurred, then every n in turn."""
        space, level = self.space, clamp(0.05, self.space.delta)
        sizes = dict.fromkeys(clamp(4**power, space.n) for power in range(1, 13))
        for atoms, steps in ((0, 16), (2, 16), (4, 4), (space.atoms, 1)):
            for n, delta in product(sizes, space.delta):
                for count in dict.fromkeys(round(n * step / steps) for step in range(steps + 1)):
                    probe = Probe(space.ends, (n - count, count), delta)
                    yield self._blurred(probe, atoms, 1e-4) if atoms else probe
        sizes_in_turn = range(space.n[0], space.n[1] + 1)
        for n in sizes_in_turn:
            for count in range(n + 1) if n <= 100 and n in _USUAL_SIZES else [n * (side == "lower")]:
                yield Probe(space.ends, (n - count, count), level)
        for n in sizes_in_turn:
            for count in (n * (side != "lower"), self.random.randint(0, n)):
                yield Probe(space.ends, (n - count, count), level)

    def changed(self, probe: Probe) -> Probe:
        random, space = self.random, self.space
        support, counts = list(probe.support), list(probe.counts)
        place, other = random.randrange(len(support)), random.randrange(len(support))
        step = random.gauss(0, 1) * self._log_uniform(0.03, 3)
        match random.choice(("size", "level", "counts", "counts", "atom", "split", "squeeze")):
            case "size":
                return probe.resized(clamp(round(probe.n * exp(step)) + random.randint(-1, 1), space.n))
            case "level":
                return probe._replace(delta=clamp(_rounded(probe.delta * exp(3 * step), 2), space.delta))
            case "counts":
                moved = min(counts[place], 1 + int(abs(step) * probe.n / 10))
                counts[place] -= moved
                counts[other - (other == place)] += moved
            case "split" if len(support) < space.atoms:
                support.append(self._atom(support))
                counts.append(random.randint(0, counts[place]))
                counts[place] -= counts[-1]
            case "squeeze":
                support = self._squeezed(support, support[place], exp(-abs(step)))
            case _:
                support[place] = self._placed(support[place] + step * space.width / 10)
        return Probe.of(support, counts, probe.delta)

    def _size(self) -> int:
        low, high = self.space.n
        kind = self.random.random()
        if kind < 0.2:
            size = low + int(self.random.expovariate(0.2))
        elif kind < 0.45:
            size = self.random.choice((*_USUAL_SIZES, high))
        else:
            size = (
                round(self._log_uniform(low, high)) if kind < 0.8 else self.random.randint(low, min(high, low + 2000))
            )
        return clamp(size, self.space.n)

    def _level(self) -> float:
        kind = self.random.random()
        if kind < 0.45:
            level = 0.05 if kind < 0.2 else self.random.choice(USUAL_LEVELS[: 7 if kind < 0.38 else None])
        elif kind < 0.65:
            level = self.random.choice(self.space.delta)
        else:
            level = _rounded((self._log_uniform if kind < 0.88 else self.random.uniform)(*self.space.delta), 2)
        return clamp(level, self.space.delta)

    def _support(self) -> tuple[float, ...]:
        kind = self.random.random()
        if kind < 0.3:
            return self.space.ends
        size = 2 if kind < 0.58 else 3 if kind < 0.85 else self._many()
        atoms: list[float] = []
        for _ in range(min(size, self.space.atoms)):
            atoms.append(self._atom(atoms))
        if self.random.random() < 0.25:
            centre = self.random.choice((*self.space.ends, self._atom([])))
            atoms = self._squeezed(atoms, centre, self._log_uniform(0.01, 0.5))
        return tuple(sorted(set(atoms)))

    def _many(self) -> int:
        return 3 + int(self._log_uniform(1, self.space.atoms))

    def _blurred(self, probe: Probe, atoms: int, spacing: float) -> Probe:
        """Nearly the same sample, on up to `atoms` distinct values that avoid the ends of the range."""
        space, pairs = self.space, [pair for pair in zip(probe.support, probe.counts, strict=True) if pair[1]]
        # One place is left for the end of the range that a law adds.
        parts, values, counts = max(min(atoms, space.atoms - 1) // len(pairs), 1), [], list[int]()
        for atom, count in pairs:
            step, shares = copysign(spacing * space.width, sum(space.ends) / 2 - atom), min(parts, count)
            values += [self._placed(atom + step * place) for place in range(1, shares + 1)]
            counts += [(count + place) // shares for place in range(shares)]
        return Probe.of(values, counts, probe.delta)

    def _squeezed(self, atoms: list[float], centre: float, factor: float) -> list[float]:
        return [self._placed(centre + factor * (atom - centre)) for atom in atoms]

    def _atom(self, others: list[float]) -> float:
        random, (low, high), width = self.random, self.space.range, self.space.width
        kind, offset = random.random(), random.choice((-1, 1)) * _rounded(self._log_uniform(1e-4, 0.2), 1) * width
        landmark = low + width * random.choice((0.5, 0.5, 0.25, 0.75, random.randint(1, 9) / 10))
        if kind < 0.3 and (free := [end for end in self.space.ends if end not in others]):
            return random.choice(free)
        if kind < 0.45:
            return self._placed((low if offset > 0 else high) + offset)
        if kind < 0.6:
            return self._placed(landmark + random.choice((0, offset)))
        if kind < 0.7 and others:
            return self._placed(random.choice(others) + offset)
        return self._placed(random.uniform(low, high))

    def _counts(self, atoms: int, n: int) -> tuple[int, ...]:
        if self.random.random() < 0.6:
            return _apportion([self.random.expovariate(1) for _ in range(atoms)], n)
        # Nearly constant samples: the variance looks small, and the approximations behind false bounds are worst.
        scale = self._log_uniform(0.5, 10)
        counts = [int(self.random.expovariate(1 / scale)) for _ in range(atoms - 1)]
        counts.insert(self.random.choice((0, atoms - 1, self.random.randrange(atoms))), max(n - sum(counts), 1))
        return _apportion(counts, n)

    def _placed(self, value: float) -> float:
        return self.space.nearest_atom(round(value, 5 - floor(log10(self.space.width))))

    def _log_uniform(self, low: float, high: float) -> float:
        return exp(self.random.uniform(log(low), log(high)))


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _apportion(weights: Iterable[float], n: int) -> tuple[int, ...]:
    shares = list(weights)
    scale = n / sum(shares)
    counts = [max(round(share * scale), int(share > 0)) for share in shares]
    while excess := sum(counts) - n:
        largest = counts.index(max(counts))
        counts[largest] -= min(excess, max(counts[largest] // 2, 1))
    return tuple(counts)

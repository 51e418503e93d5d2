"""Laws to try when no single sample gives a violation away: fresh ones, and changes to those that came close."""

import operator
from dataclasses import replace

import numpy as np

from certbound.falsification.functions.assumptions import Condition, screened
from certbound.falsification.functions.equations import equalities, fewest_values, fixed_mean
from certbound.falsification.functions.probes import Part, Probe, Prober, apportion
from certbound.falsification.functions.space import clamp
from certbound.trusted.coverage.laws import is_symmetric

FEW_VALUES = 8
_FARTHEST = 1e4  # in widths of the box, so that rounding stays far below the tolerance


class Guesser:
    """`spread` is the share of fresh laws that have many values, to stand for a continuous law."""

    def __init__(self, prober: Prober, side: str | None, spread: float, *, is_test: bool) -> None:
        self.prober, self.random, self.side, self.spread = prober, prober.random, side, spread
        self.is_test = is_test

    def fresh(self) -> Probe:
        random, space = self.random, self.prober.space
        sizes = self.prober.sizes()
        if random.random() < 0.4:
            sizes = [clamp(space.n[0] + int(random.expovariate(0.15)), space.n) for _ in sizes]
        level = self.prober.level() if random.random() < 0.5 else clamp(random.choice((0.05, 0.1, 0.2)), space.delta)
        return Probe(tuple(self._part(n, level) for n in sizes), level, self.prober.parameter())

    def fitted(self, probe: Probe) -> Probe:
        """With laws that meet the assumptions, and often only just."""
        mean = probe.parameter if self.is_test else None
        if (fixed := fixed_mean(self.prober.space.assumptions)) is not None:
            mean = float(fixed)
        return probe._replace(parts=tuple(self._fitted(part, mean) for part in probe.parts))

    def _part(self, n: int, level: float) -> Part:
        random, space = self.random, self.prober.space
        if random.random() < self.spread and space.support is None and space.atoms > FEW_VALUES:
            return self._continuous(n)
        support = space.ends if random.random() < 0.35 else self.prober.support()[:FEW_VALUES]
        match random.choice(("even", "any", "any", "rare", "rare" if space.is_bounded else "outlier")):
            case "outlier":
                # One far value, seen about as often as the level allows, is the worst that a moment permits.
                support = space.support or (space.box[0], sum(space.box) / 2, space.box[1])
                weights = [level / n * self.prober.log_uniform(0.5, 5)] * len(support)
                weights[len(support) // 2 if is_symmetric in space.assumptions else random.choice((0, -1))] = 1
            case "even":
                weights = [1.0] * len(support)
            case "any":
                weights = [random.expovariate(1) for _ in support]
            case _:
                weights = [self.prober.log_uniform(0.01, 10) / (n + 10) for _ in support]
                weights[random.choice((0, -1, random.randrange(len(support))))] = 1
        return Part(support, apportion(weights, n), tuple(weights))

    def _continuous(self, n: int) -> Part:
        """Evenly spaced values. One of them may hold most of the mass, which leaves fewer ties in the tails."""
        space = self.prober.space
        size = min(self.random.choice((10, 20, 50, 100, 1000, 1000)), space.atoms)
        support = [self.prober.placed(space.box[0] + space.width * place / size) for place in range(size)]
        weights = [1.0] * size
        heavy = {"upper": 0, "lower": -1}.get(str(self.side), size // 2)
        heavy = self.random.choice((0, -1, self.random.randrange(size))) if self.random.random() < 0.3 else heavy
        weights[heavy] += size * self.random.choice((0, 0, 1, 3))
        counts = np.bincount(self.random.choices(range(size), weights, k=min(n, 10**4)), minlength=size)
        return Part.of(support, apportion(counts.tolist(), n), weights)

    def _fitted(self, part: Part, mean: float | None) -> Part:
        space = self.prober.space
        while 1 < len(part.support) < fewest_values(space.assumptions) and not space.support:
            part = _with_a_middle(part)
        values = np.array(part.support)
        probs = np.array(part.probs) / sum(part.probs)
        if is_symmetric in space.assumptions:
            probs = (probs + probs[::-1]) / 2
        if space.support or len(values) == 1 or (space.is_bounded and not space.assumptions):
            return part._replace(probs=tuple(probs.tolist()))
        centre, offsets = self._centred(values, probs)
        if mean is not None and (is_symmetric in space.assumptions or not np.isfinite(space.range).any()):
            centre, offsets = mean, offsets - float(offsets @ probs)
        stretched = centre + offsets * self._stretch(centre, offsets, probs)
        # Rounding goes towards the centre, in steps that keep a symmetric law symmetric.
        unit = 10.0 ** (round(np.log10(space.width)) - 5)
        steps = round(centre / unit) + np.trunc(np.round((stretched - centre) / unit, 3))
        return Part.of([self.prober.placed(step * unit) for step in steps.tolist()], part.counts, probs)

    def _centred(self, values: np.ndarray, probs: np.ndarray) -> tuple[float, np.ndarray]:
        """The point to stretch the law from, and its values' distances from there."""
        space = self.prober.space
        if is_symmetric in space.assumptions:
            return (values[0] + values[-1]) / 2, (values - values[::-1]) / 2
        if np.isfinite(space.range).any():
            centre = values[0] if np.isfinite(space.range[0]) else values[-1]
            return centre, values - centre
        mean = float(values @ probs)
        centre = values[probs.argmax()] if abs(mean) < space.width and self.random.random() < 0.7 else mean
        return centre * (self.random.random() < 0.7), values - centre

    def _stretch(self, centre: float, offsets: np.ndarray, probs: np.ndarray) -> float:
        """The largest factor that the assumptions allow, if they limit it."""
        space = self.prober.space
        low, high = 1e-3, _FARTHEST * space.width / abs(offsets).max()
        for _ in range(4):
            factors = np.geomspace(low, high, 16)
            supports = centre + factors[:, None] * offsets
            fits = (space.range[0] <= supports[:, 0]) & (supports[:, -1] <= space.range[1])
            fits &= screened(_as_limits(space.assumptions), supports, probs)
            if fits[-1] or not fits.any():
                return min(self.random.choice((1, 1, 10, 100)), high) if low == 1e-3 else low
            last = int(np.nonzero(fits)[0][-1])
            low, high = factors[last], factors[last + 1]
        # A law that already fits is sometimes left as it is, since a fault need not lie on the boundary.
        return 1.0 if low >= 1 and (low < 1.001 or self.random.random() < 0.15) else low


def _with_a_middle(part: Part) -> Part:
    """With a light value between the first two, whose mass can go to meet an equation."""
    middle = (part.support[0] + part.support[1]) / 2
    return Part.of([*part.support, middle], [*part.counts, 0], [*part.probs, 0.05 * min(part.probs)])


def _as_limits(conditions: tuple[Condition, ...]) -> list[Condition]:
    """What limits a stretch. An equation does so from above, unless it is about the mean."""
    equations = equalities(conditions)
    others = [each for each in conditions if each is not is_symmetric and each not in equations]
    return others + [replace(each, relation=operator.le) for each in equations if each.power > 1 or each.absolute]

"""Finite laws, and what a claim may assume about them. A float stands for the decimal that it prints as."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
from flint import arb

from certbound.trusted.formulas.numbers import to_ball


@dataclass(frozen=True)
class Law:
    """The value `support[i]` has probability `probs[i]`."""

    support: tuple[Any, ...]
    probs: tuple[Any, ...]

    def expectation(self, function: Callable[[Any], Any]) -> Any:
        return sum(prob * function(value) for value, prob in zip(self.support, self.probs, strict=True))

    probability = expectation  # of an event, whose truth counts as 1

    @property
    def mean(self) -> Any:
        return self.expectation(lambda value: value)

    @property
    def variance(self) -> Any:
        mean = self.mean
        return self.expectation(lambda value: (value - mean) ** 2)

    def quantiles(self, q: float) -> list[Any]:
        """The values that are a q-quantile by some convention. The support must be sorted."""
        below, level = [0, *accumulate(self.exact().probs)], Fraction(str(q))
        return [value for place, value in enumerate(self.support) if below[place] <= level <= below[place + 1]]

    def exact(self) -> "Law":
        masses = [Fraction(str(prob)) for prob in self.probs]
        total = sum(masses)
        return Law(tuple(Fraction(str(value)) for value in self.support), tuple(mass / total for mass in masses))


@dataclass(frozen=True)
class Moment:
    """E d**power stands in `relation` to `bound`. d is X or X - E X, or its size, perhaps in standard deviations."""

    power: Fraction
    relation: Callable[[Any, Any], Any]
    bound: Fraction
    centred: bool = False
    absolute: bool = False
    standardised: bool = False

    def __call__(self, law: Law) -> bool:
        law = law.exact()
        centre = law.mean if self.centred else 0
        size = abs if self.absolute else lambda deviation: deviation
        bound = self.bound * law.variance ** int(self.power / 2) if self.standardised else self.bound
        if self.power.denominator == 1:
            return self.relation(law.expectation(lambda value: size(value - centre) ** self.power), bound)
        terms = [(prob, size(value - centre)) for value, prob in zip(law.support, law.probs, strict=True)]
        moment = sum((to_ball(prob) * to_ball(base) ** to_ball(self.power) for prob, base in terms if base), arb(0))
        return self.relation(moment, to_ball(bound))


def is_symmetric(law: Law) -> bool:
    law = law.exact()
    masses, mean = dict(zip(law.support, law.probs, strict=True)), law.mean
    return all(masses.get(2 * mean - value) == prob for value, prob in masses.items())


@dataclass(frozen=True)
class SubGaussian:
    """log E exp(t (X - E X)) <= proxy * t**2 / 2 for every t."""

    proxy: Fraction

    def __call__(self, law: Law) -> bool:
        law = law.exact()
        spread, mean, proxy = max(law.support) - min(law.support), law.mean, to_ball(self.proxy)
        if spread**2 <= 4 * self.proxy:  # Hoeffding's lemma
            return True
        centred = Law(tuple(to_ball(value - mean) for value in law.support), tuple(map(to_ball, law.probs)))
        # Bennett's inequality covers |t| up to the first step, and |X - E X| <= spread covers it beyond the last.
        steps = np.geomspace(1e-4 / float(spread), 2.001 * float(spread / self.proxy), 1000)
        if not to_ball(law.variance) * (steps[0] * to_ball(spread)).exp() <= proxy:
            return False
        # The left side is convex, so between two steps it lies below any tangent to the right side that tops both.
        for points in ([arb(step) for step in steps], [arb(-step) for step in steps]):
            logs = [centred.expectation(lambda value, t=t: (t * value).exp()).log() for t in points]  # type: ignore[misc]
            for start, end, at_start, at_end in zip(points, points[1:], logs, logs[1:], strict=False):
                dip = (end - start) * (end - start) / 8
                if not (at_start <= proxy * (start * start / 2 - dip) and at_end <= proxy * (end * end / 2 - dip)):
                    return False
        return True

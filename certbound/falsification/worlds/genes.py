"""The free choices that make a model. Each has a name and lies in [0, 1], and 0 is the simplest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from certbound.falsification.worlds.estimator import Estimator

T = TypeVar("T")
ENDS = (0.0, 1.0, 0.5)  # of a number's range, where bounds are tightest


class Gene(NamedTuple):
    """What it sets, and at which point, member or entry. It is a number in a range, or else a choice."""

    name: str
    place: tuple[object, ...]
    is_number: bool


Source = Callable[[Gene], float]


class Genes:
    """Takes each gene from `given`, or else from `source`, when it is first needed. `read` has those that were."""

    def __init__(self, source: Source, given: Mapping[Gene, float] | None = None) -> None:
        self._source, self._given = source, given or {}
        self.read: dict[Gene, float] = {}

    def _value(self, gene: Gene) -> float:
        if (value := self.read.get(gene, self._given.get(gene))) is None:
            value = self._source(gene)
        return self.read.setdefault(gene, float(value))

    def share(self, name: str, *place: object) -> float:
        return self._value(Gene(name, place, False))

    def number(self, name: str, *place: object) -> float:
        """More often than not, one of `ENDS`."""
        return self._value(Gene(name, place, True))

    def pick(self, options: Sequence[T], name: str, *place: object) -> T:
        return options[int(self.share(name, *place) * (len(options) - 1e-9))]


def at_random(random: Random) -> Source:
    def source(gene: Gene) -> float:
        if gene.is_number and random.random() < 0.6:
            return random.choices(ENDS, (5, 5, 2))[0]
        return round(random.random(), 2)

    return source


def simpler(gene: Gene, value: float) -> list[float]:
    """Values to try in place of this one, the simplest first."""
    coarse = [round(value), round(2 * value) / 2] if gene.is_number else [x for x in (0.4, 0.7) if x < value]
    options = [0, *coarse, round(value, 1), value]
    return list(dict.fromkeys(options[: options.index(value)]))


class Draft(NamedTuple):
    """What genes make: a model in floating point, its sizes by their wording, and exact models near it.

    `exact` gives the simplest first. It may skip those on whose evaluator its argument is false.
    """

    evaluator: Estimator
    extent: dict[str, int]
    exact: Callable[[Callable[[Estimator], bool]], Iterable[Any]]

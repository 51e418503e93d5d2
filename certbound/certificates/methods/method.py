"""What a method supplies. It only proposes: `trusted/certificates/theorems.py` has the test that decides."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.sample import Sample
from certbound.trusted.certificates.theorems import Witness


class Proposal(NamedTuple):
    """An upper limit on a sample's true mean, as a position in [0, 1]."""

    position: Fraction
    witness: Witness


NO_LIMIT = Proposal(Fraction(1), {})
_MANY_WEIGHTED, _RATIO_LEVELS, _SHARE_LEVELS = 2**14, 256, 16


@dataclass(frozen=True)
class Effort:
    """How to search. After a proposal fails its test, the next aims lower than delta by the fraction `margin`.

    `tolerance` is the relative error allowed in a tail probability, if not the usual one. Many distinct values are
    merged into cells `cell_bits` halvings narrower than their spread, which costs one part in `one_in` of delta.
    """

    margin: float = 0.0
    tolerance: float | None = None
    cell_bits: int = 11
    one_in: int = 4000
    digits: int = 50


@dataclass(frozen=True)
class Method:
    title: str
    source: str
    propose: Callable[[Sequence[Sample], Fraction, Effort], list[Proposal]]


def one_by_one(
    propose: Callable[[Sample, Fraction, Effort], Proposal],
) -> Callable[[Sequence[Sample], Fraction, Effort], list[Proposal]]:
    return lambda samples, delta, effort: [propose(sample, delta, effort) for sample in samples]


def log_of(number: Fraction) -> float:
    """Also of one that is too small for a float."""
    return math.log(number.numerator) - math.log(number.denominator)


def least_where(holds: Callable[[float], bool], low: float, high: float, steps: int = 60) -> float:
    """By bisection, about the least number in the range that satisfies a rising condition, or else `high`."""
    for _ in range(steps):
        middle = (low + high) / 2
        if not low < middle < high:
            break
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def condense(values: Array, counts: Array, cells: int) -> tuple[Array, Array]:
    """At most 2·cells values with nearly the same distribution as the sorted `values`. Only guesses rest on it."""
    even_in_rank = np.linspace(0, len(values), cells, endpoint=False).astype(int)
    even_in_value = np.searchsorted(values, np.linspace(values[0], values[-1], cells))
    starts = np.union1d(even_in_rank, even_in_value)
    merged = np.add.reduceat(counts, starts)
    return np.add.reduceat(values * counts, starts) / merged, merged


def fewer_weighted(shares: Array, drops: Array, counts: Array, mean: float) -> tuple[Array, Array, Array]:
    """Very many draws as few, whose shares − drops/(1 − m) have nearly the same law for every m near the mean.

    Those with about the same share, and the same such ratio at the mean, become two with their mean and variance.
    """
    if len(counts) <= _MANY_WEIGHTED or mean > 0.99:
        return shares, drops, counts
    ratios = shares - drops / (1 - mean)
    roots = np.copysign(np.sqrt(np.abs(ratios)), ratios)
    across = ((roots - roots.min()) * (_RATIO_LEVELS / (np.ptp(roots) or 1))).astype(np.intp)
    cells = across * (_SHARE_LEVELS + 1) + (shares * (_SHARE_LEVELS / (shares.max() or 1))).astype(np.intp)
    masses = np.bincount(cells, counts)
    share, ratio, square = (
        np.bincount(cells, counts * own)[masses > 0] / masses[masses > 0] for own in (shares, ratios, ratios * ratios)
    )
    deviation = np.sqrt(np.maximum(square - ratio * ratio, 0))
    pairs = np.append(share - ratio - deviation, share - ratio + deviation)
    return np.tile(share, 2), np.maximum(pairs, 0) * (1 - mean), np.tile(masses[masses > 0] / 2, 2)


def fewer_cells(sample: Sample, bits: int, many: int = 2048) -> tuple[Sample, Witness]:
    """A sample of `many` values or more on a grid `bits` halvings finer than their spread, if that saves much work."""
    if sample.shares is not None or len(sample.values) <= many:
        return sample, {}
    mean = float(sample.mean)
    variance = (float((np.square(sample.values - mean) * sample.counts).sum()) + (1 - mean) ** 2) / sample.n
    grid = bits + 1 - math.frexp(math.sqrt(variance))[1]
    coarse = sample.coarsened(grid)
    return (coarse, {"grid": grid}) if 2 * len(coarse.values) < len(sample.values) else (sample, {})

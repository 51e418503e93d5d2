"""A summary rescaled to [0, 1], which is the form that the theorems take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from certbound.trusted.certificates import histogram
from certbound.trusted.certificates.histogram import FEW_ROWS, QUANTILE_BITS, WEIGHT_PLACE, Array, Histogram
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.quantity import Quantity

ZERO, ONE = Fraction(0), Fraction(1)
# Limbs drop less than this many of their last units from a value.
LIMB_ERROR = 2**10


@dataclass(frozen=True, eq=False)
class Sample:
    """Up to `error`, `counts[k]` true values lie within `widths` below `values[k]`, and their mean is `mean`.

    Where draws count by size or weight, their shares of the largest possible lie within `share_width` below `shares`,
    `mass` is the mean share, and `mean` is weighted. With `strata`, the mean is that of these samples' means.
    """

    values: Array
    counts: Array
    mean: Fraction
    widths: Array | float = 0.0
    error: Fraction = ZERO
    low: Fraction = ZERO
    high: Fraction = ONE
    shares: Array | None = None
    share_width: float = 0.0
    mass: Fraction = ONE
    strata: tuple["Sample", ...] = ()

    @cached_property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def width(self) -> float:
        return self.widths if isinstance(self.widths, float) else float(self.widths.max(initial=0))

    def in_units(self, position: Fraction) -> Fraction:
        return self.low + (self.high - self.low) * min(max(position, ZERO), ONE)

    def position(self, value: Fraction) -> Fraction:
        return (value - self.low) / (self.high - self.low)

    @cached_property
    def negated(self) -> "Sample":
        """The sample of minus the values, whose upper bounds are the lower bounds of this one."""
        return replace(
            self,
            values=np.minimum(1 - self.values + self.widths, 1)[::-1],
            widths=self.widths if isinstance(self.widths, float) else self.widths[::-1],
            counts=self.counts[::-1],
            shares=None if self.shares is None else self.shares[::-1],
            mean=1 - self.mean,
            low=-self.high,
            high=-self.low,
            strata=tuple(stratum.negated for stratum in self.strata),
        )

    @lru_cache(maxsize=2)  # noqa: B019  The search asks for the same grid just before.
    def coarsened(self, bits: int) -> "Sample":
        """The sample rounded up to a grid of 2^bits levels, if that is coarser and it has no shares."""
        levels = 2.0**bits
        if self.shares is not None or not 1 <= levels < 2**32 or levels * self.width >= 1:
            return self
        cells = np.ceil(self.values * levels)
        starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
        return replace(
            self, values=cells[starts] / levels, widths=1 / levels, counts=np.add.reduceat(self.counts, starts)
        )

    def gaps(self, m: float) -> Array:
        """Upper bounds, to within four roundings, on each draw's share times its value less `m`."""
        gaps = self.values - m
        if self.shares is None:
            return gaps
        return gaps * np.where(gaps > 0, self.shares, np.maximum(self.shares - self.share_width, 0))

    def is_consistent(self) -> bool:
        """Whether values in these cells can have this mean. Only an edited summary fails."""
        tolerance = float(self.error) + 2.0**-40
        sides = (self, self.negated)
        room = min((part.gaps(float(part.mean)) * part.counts).sum() for part in sides)
        return -tolerance <= self.mean <= 1 + tolerance and room >= -tolerance * self.n


def sample_of(task: Quantity, histograms: Mapping[str, Histogram]) -> Sample:
    sizes = [part.n for part in histograms.values()]
    if task.metric.form == "ranks":
        pairs = math.prod(sizes) * (len(sizes) == 2)
        wins = Fraction(histograms["positive"].total, 2 * pairs) if pairs else ZERO
        return _dominated(min(sizes) if pairs else 0, wins)
    if task.metric.form != "classes":
        return _of_means(task, histograms)
    strata = tuple(_of_means(task, {"": histograms[name]}) for name in sorted(histograms))
    draws, mean = len(sizes) * min(sizes), sum((part.mean for part in strata), ZERO) / len(sizes)
    # The theorem is chosen by the classes' sizes alone, on which both are conditional, from the slack each would leave.
    per_class = math.sqrt(2 * math.log(20 * len(sizes))) - 0.75
    separately = per_class * math.fsum(size**-0.5 for size in sizes) / len(sizes)
    # Two models mostly agree, and only the bound for a class on its own gains by that.
    is_tighter = separately * (0.3 if task.paired else 1) < 2.06 / math.sqrt(draws)
    return replace(_dominated(draws, mean), low=strata[0].low, strata=strata if is_tighter else ())


def quantile_values(part: Histogram, side: Side) -> Array:
    """The upper or lower ends of the cells."""
    if part.n <= FEW_ROWS:
        return part.cells.view(np.float64)
    return (np.maximum(part.cells - (side == "lower"), 0) << QUANTILE_BITS).view(np.float64)


def quantile_sample(part: Histogram, side: Side, limit: float) -> Sample:
    """Whether each row may lie beyond the limit."""
    values = quantile_values(part, side)
    return proportion(int(part.counts[values > limit if side == "upper" else values < limit].sum()), part.n)


def proportion(hits: int, n: int) -> Sample:
    counts = np.array([n - hits, hits])
    return Sample(np.array([0.0, 1.0])[counts > 0], counts[counts > 0], Fraction(hits, n))


def _dominated(draws: int, mean: Fraction) -> Sample:
    """An estimate that is below the mean of so many 0/1 draws in the convex order."""
    return Sample(np.array([float(mean)]), np.array([draws]), mean)


@lru_cache(maxsize=64)
def _scale(task: Quantity) -> tuple[Fraction, Fraction, Fraction, Fraction]:
    (low, high), unit = map(Fraction, task.value_range), histogram.total_unit(task.value_range)
    # A cluster's mean, or a weighted value, is rounded again, by no more than a row's value was.
    error = task.row_error * (2 if task.clustered or task.max_weight else 1) + LIMB_ERROR * unit
    return low, high, unit, ZERO if task.is_exact else error / (high - low)


def _of_means(task: Quantity, histograms: Mapping[str, Histogram]) -> Sample:
    low, high, unit, error = _scale(task)
    sizes, parts = [int(name or 1) for name in histograms], list(histograms.values())
    draws, (cells, counts) = [part.n for part in parts], (parts[0].cells, parts[0].counts)
    value_levels, weight_levels = histogram.levels(task, draws[0])
    widths: Array | float = 1 / value_levels
    shares, share_width, mass = None, 0.0, Fraction(sum(size * n for size, n in zip(sizes, draws, strict=True)))
    if task.max_cluster_size:
        lengths = [len(part.cells) for part in parts]
        cells, counts = np.concatenate([part.cells for part in parts]), np.concatenate([part.counts for part in parts])
        widths = np.repeat([1 / histogram.levels(task, n)[0] for n in draws], lengths)
        shares = np.repeat(sizes, lengths) / task.max_cluster_size
    elif task.max_weight:
        weights, cells = np.divmod(cells, WEIGHT_PLACE)
        shares, share_width = weights / weight_levels, 1 / weight_levels
        mass = parts[0].mass * histogram.total_unit((0.0, 1.0))
    total = sum(size * part.total for size, part in zip(sizes, parts, strict=True))
    mean = (total * unit / mass - low) / (high - low) if mass else ZERO
    mean_share = mass / (task.max_cluster_size or 1) / max(sum(draws), 1)
    reach = 0.0 if task.is_exact else widths
    return Sample(cells * widths, counts, mean, reach, error, low, high, shares, share_width, mean_share)

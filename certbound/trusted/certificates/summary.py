"""All that a certificate needs to know about the rows, and how it is computed from checked columns."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from certbound.trusted.certificates import histogram
from certbound.trusted.certificates.histogram import BLOCK, NUMPY, Array, Columns, Histogram, histogram_of, split
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.quantity import EXCESS_BITS, MOST_EXCESS, Quantity
from certbound.trusted.certificates.sample import Sample, quantile_sample, quantile_values, sample_of


@dataclass(frozen=True)
class Summary:
    """Of `n` rows. There is one histogram, "", or one for each class, or each size where clusters count by size.

    `excess` is what clipping took off each model's losses. `by_row` is the total and the number of the values within
    clusters. Both are empty where there is no clipping or no cluster, and in what was saved without them.
    Two models that are bounded apart have no histogram, but a summary of each in `models`.
    """

    task: Quantity
    histograms: Mapping[str, Histogram]
    n: int
    clipped: int = 0
    excess: tuple[int, ...] = ()
    by_row: tuple[int, ...] = ()
    models: tuple["Summary", ...] = ()

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.task, self.histograms)

    @cached_property
    def units(self) -> int:
        """The number of independent draws that count: clusters if there are any, otherwise rows."""
        return min((own.units for own in self.models), default=sum(part.n for part in self.histograms.values()))

    @cached_property
    def adds_up(self) -> bool:
        """Whether it has the histograms that its task calls for, with as many rows in them as there can be."""
        task, largest = self.task, self.task.max_cluster_size
        if task.is_apart or self.models:
            each = [(own.task, own.n, own.adds_up) for own in self.models]
            return task.is_apart and each == [(replace(task, paired=False), self.n, True)] * 2
        sizes = {name: int(name or 1) if largest else 1 for name in self.histograms}
        counted = sum(sizes[name] * part.n for name, part in self.histograms.items())
        may_be_fewer = task.metric.among or (task.clustered and not largest)
        one_only = task.metric.form in ("mean", "quantile") and not largest
        return (
            (counted <= self.n if may_be_fewer else counted == self.n)
            and 0 <= self.clipped <= self.n != 0
            and all(1 <= size <= (largest or 1) for size in sizes.values())
            and (list(sizes) == [""] or not one_only)
        )

    @cached_property
    def estimate(self) -> float:
        if self.models:
            return self.models[0].estimate - self.models[1].estimate
        if self.task.metric.form != "quantile":
            return float(self.at(self.sample.mean))
        part = self.histograms[""]
        place = np.searchsorted(np.cumsum(part.counts), math.ceil(Fraction(str(self.task.parameter)) * part.n))
        return float(quantile_values(part, "upper")[place])

    def at(self, position: Fraction) -> Fraction:
        """The metric, when the mean lies at this position between the ends of its range."""
        mean = self.sample.in_units(position)
        return 2 * mean / (1 + mean) if self.task.name == "f1" else mean

    def facing(self, side: Side, limit: float) -> tuple[Sample, Fraction]:
        """A sample in [0, 1] and a position, such that the limit holds if the sample's true mean is at most that."""
        if self.task.metric.form == "quantile":
            level = Fraction(self.task.parameter or 0)
            position = 1 - level if side == "upper" else level if limit > 0 else Fraction(1)
            return quantile_sample(self.histograms[""], side, limit), position
        value = Fraction(limit)
        position = self.sample.position(value / (2 - min(value, Fraction(1))) if self.task.name == "f1" else value)
        return (self.sample, position) if side == "upper" else (self.sample.negated, 1 - position)

    def plain(self, clipped: bool, per_cluster: bool) -> float:
        """The figure on the rows, each counting equally and with no clipping, unless either is asked for.

        It is the worst possible where the summary lacks what that takes.
        """
        if self.models:
            first_model, second_model = (own.plain(clipped, per_cluster) for own in self.models)
            return first_model - second_model if math.isfinite(second_model) else second_model
        figure, rows = self.estimate, float(self.sample.mass * self.n) if self.task.max_weight else self.n
        by_cluster = self.task.clustered and not (per_cluster or self.task.max_cluster_size)
        if (by_cluster and not self.by_row) or (self.clipped and not clipped and not self.excess):
            return math.inf if self.task.metric.side == "upper" else -math.inf
        if by_cluster and self.by_row[1]:
            figure = float(self.by_row[0] * histogram.total_unit(self.task.value_range) / self.by_row[1])
        if clipped or not any(self.excess):
            return figure
        low, high = self.task.loss_range
        first, *others = self.excess
        excess = math.inf if first >= MOST_EXCESS else first - sum(others)
        return figure + excess * 2.0**-EXCESS_BITS * (high - low) / (rows or 1)

    def merged(self, *others: "Summary") -> Self:
        """The summary of all these rows, which must be neither clustered nor ranked."""
        parts: list[Summary] = [self, *others]
        strata = sorted({name for part in parts for name in part.histograms})
        found = {name: [part.histograms[name] for part in parts if name in part.histograms] for name in strata}
        return replace(
            self,
            histograms={name: histogram.merged(self.task, found[name]) for name in strata},
            n=sum(part.n for part in parts),
            clipped=sum(part.clipped for part in parts),
            excess=tuple(min(sum(sums), MOST_EXCESS) for sums in zip(*(part.excess for part in parts), strict=False)),
        )


def summary_of(task: Quantity, columns: Columns) -> Summary:
    """`columns` are keyed by role. Clusters and classes are numbered, and "repeats" counts each row several times."""
    n, (clipped, excess) = _rows(columns), _clipping(task, columns)
    if task.metric.among is not None:
        chosen = task.metric.among(columns["label"], columns[task.roles[0]])
        columns = {role: column[chosen] for role, column in columns.items()}
    if task.clustered:
        return replace(summary_of_clusters(task, *_cluster_totals(task, columns)), n=n, clipped=clipped, excess=excess)
    if task.metric.form == "ranks":
        return Summary(task, _ranks(columns), n)
    strata = split(columns["label"], columns) if task.metric.form == "classes" else [(None, columns)]
    histograms = {
        "" if code is None else str(part["class"][0]): histogram_of(task, _values(task, part), _rows(part))
        for code, part in strata
    }
    return Summary(task, histograms, n, clipped, excess)


def summary_of_clusters(task: Quantity, sizes: Array, limbs: list[Array]) -> Summary:
    """From each cluster's number of rows and the sums of their values' limbs."""
    totals = np.zeros(len(sizes))
    for place, limb in enumerate(limbs):  # in place, since there may be many millions
        totals += limb * 2.0 ** (-histogram.LIMB_BITS * place)
    totals /= sizes
    totals /= histogram.limb_scale(task.value_range)
    means = {"prediction": np.clip(totals, *task.value_range, out=totals)}
    as_given = Quantity("given", declared_range=task.value_range)
    strata = split(sizes, means) if task.max_cluster_size and len(sizes) else [("", means)]
    histograms = {str(size): histogram_of(task, _values(as_given, part), _rows(part)) for size, part in strata}
    by_row = histogram.join_limbs(limb.sum() for limb in limbs), int(sizes.sum())
    return Summary(task, histograms, by_row[1], by_row=by_row)


def _rows(columns: Columns) -> int:
    return int(columns["repeats"].sum()) if "repeats" in columns else len(next(iter(columns.values())))


def _blocks(task: Quantity, columns: Columns) -> Iterator[Columns]:
    """With numbers as doubles. A block stays in the cache, and a whole column could take more memory than the input."""
    numbers = {"weight", "label", *task.roles}
    if task.metric.values in ("binary", "probability") and task.metric.form != "quantile" and not task.y_range:
        numbers -= {"label", *(task.roles if task.metric.values == "binary" else ())}  # These are classes.
    for start in range(0, len(next(iter(columns.values()))), BLOCK):
        block = {role: column[start : start + BLOCK] for role, column in columns.items()}
        yield block | {role: block[role].astype(np.float64, copy=False) for role in numbers if role in block}


def _values(task: Quantity, columns: Columns) -> Iterator[tuple[Array, Array | None, Array | None]]:
    for block in _blocks(task, columns):
        with np.errstate(over="ignore", under="ignore"):  # a loss that overflows is above the cap
            value = task.value(block, NUMPY)
        yield value, block["weight"] / task.max_weight if task.max_weight else None, block.get("repeats")


def _clipping(task: Quantity, columns: Columns) -> tuple[int, tuple[int, ...]]:
    """The number of rows with a prediction outside the range, and each model's excess loss there."""
    if task.y_range is None or task.metric.values == "given":
        return 0, ()
    (low, high), clipped, excess = task.y_range, 0, [0.0] * len(task.roles)
    for block in _blocks(task, columns):
        outside = np.logical_or.reduce([(block[role] < low) | (block[role] > high) for role in task.roles])
        if outside.any():
            rows = {role: column[outside] for role, column in block.items()}
            counts = rows.get("repeats", 1) * (rows["weight"] / task.max_weight if task.max_weight else 1)
            clipped += _rows(rows)
            for place, role in enumerate(task.roles):
                with np.errstate(over="ignore", under="ignore"):
                    excess[place] += float(np.ceil(task.excess(rows, role, NUMPY) * counts).sum())
    return clipped, tuple(int(min(total, MOST_EXCESS)) for total in excess)


def _cluster_totals(task: Quantity, columns: Columns) -> tuple[Array, list[Array]]:
    clusters, members = np.unique(columns["cluster"], return_inverse=True)
    sizes, *sums = np.zeros((1 + histogram.LIMBS, len(clusters)), np.int64)
    for (values, _, repeats), block in zip(_values(task, columns), _blocks(task, {"": members}), strict=True):
        times = 1 if repeats is None else repeats
        np.add.at(sizes, block[""], times)
        for total, limb in zip(sums, histogram.limbs(values, task.value_range, NUMPY), strict=True):
            np.add.at(total, block[""], limb.astype(np.int64) * times)
    return sizes, sums


def _ranks(columns: Columns) -> dict[str, Histogram]:
    """The number of rows in each class. The positives' total is twice the pairs that they win, plus the ties."""
    scores, ranks = np.unique(columns["prediction"], return_inverse=True)
    counts = np.zeros((2, len(scores)), np.int64)
    np.add.at(counts, (columns["label"].astype(np.intp), ranks), columns.get("repeats", 1))
    totals = 0, int(counts[1] @ (2 * np.cumsum(counts[0]) - counts[0]))
    return {
        name: Histogram(np.zeros(1, np.int64), row.sum(keepdims=True), total)
        for name, row, total in zip(("negative", "positive"), counts, totals, strict=True)
        if row.any()
    }

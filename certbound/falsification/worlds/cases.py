"""Every case at once: each bound variable runs along an axis of its own, and its binder reduces that axis.

An i.i.d. sample is first tried as counts of its values. That is right as long as its rows are only summed over, and
any other use of a row raises `NeedsOrder`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import NamedTuple, NoReturn

import numpy as np

from certbound.falsification.worlds.floats import Array, Effort, weighted
from certbound.trusted.models.members import TooLarge, Value
from certbound.trusted.models.samples import NeedsOrder

_MOST_AXES, _MOST_SAMPLES = 28, 200_000


@dataclass(frozen=True, eq=False)
class Counts:
    """A sample, within the samples of the same size around it. A cell is one value of each of them."""

    n: int
    sizes: tuple[int, ...]
    outcome: Array
    outer: Counts | None

    def __call__(self, row: Value) -> Array:
        if not isinstance(row, Row):
            raise NeedsOrder
        sample, cell = row.sample, row.cell
        while sample is not self:
            if sample.outer is None:
                raise NeedsOrder
            sample, cell = sample.outer, cell // sample.sizes[-1]
        return cell % self.sizes[-1] if self.outer else cell


@dataclass(frozen=True, eq=False)
class Row:
    sample: Counts
    cell: Array

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise NeedsOrder


class Outcomes(NamedTuple):
    """For each: the counts of the cells, the outcome of the outer samples that it refines, the counts of the last
    sample's values, and the logarithm of the number of ways to draw that sample."""

    counts: Array
    owners: Array
    totals: Array
    log_ways: Array


@lru_cache(maxsize=256)
def outcomes(n: int, sizes: tuple[int, ...]) -> Outcomes:
    outer = outcomes(n, sizes[:-1]).counts if sizes[:-1] else np.array([[n]])
    if comb(n + outer.shape[1] * sizes[-1] - 1, n) > _MOST_SAMPLES:
        raise TooLarge
    owners, counts = np.arange(len(outer)), np.zeros((len(outer), 0), int)
    for cell in outer.T:
        left = cell[owners]
        for _ in range(sizes[-1] - 1):
            kept = np.repeat(np.arange(len(left)), left + 1)
            taken = np.arange(len(kept)) - np.searchsorted(kept, kept)
            owners, counts, left = owners[kept], np.column_stack([counts[kept], taken]), left[kept] - taken
        counts = np.column_stack([counts, left])
    factorials, totals = np.log(np.arange(n + 1).clip(1)).cumsum(), counts.reshape(len(counts), -1, sizes[-1]).sum(1)
    log_ways = factorials[outer].sum(axis=1)[owners] - factorials[counts].sum(axis=1)
    return Outcomes(counts, owners, totals.astype(float), log_ways)


@lru_cache(maxsize=1024)
def _axis(size: int, depth: int) -> Array:
    """The same array each time, so that two binders over one set share the values that they both need."""
    return np.arange(size).reshape(size, *[1] * depth)


class Spread(NamedTuple):
    """Values along an axis, and the number of each case there or, for rows, how often it occurs."""

    values: Array
    cases: Array
    axis: int


class Cases:
    def __init__(self, effort: Effort) -> None:
        self.effort, self.samples = effort, list[Counts]()
        self.depth = 1  # the last axis is kept for a search that tries several models at once

    def spread(self, size: int, body: Callable[[Array], Array]) -> Spread:
        if self.depth > _MOST_AXES or size > 5 * _MOST_SAMPLES:
            raise TooLarge
        cases = _axis(size, self.depth)
        self.depth += 1
        try:
            values = body(cases)
        finally:
            self.depth -= 1
        if values.ndim < cases.ndim:
            values = values.reshape((1,) * (cases.ndim - values.ndim) + values.shape)
        return Spread(values, cases, -cases.ndim)

    def total(self, size: int, weight: Callable[[Array], Array], body: Callable[[Array], Array]) -> Array:
        """`weight` must vary along the axis of its argument."""
        values, cases, axis = self.spread(size, body)
        return np.add.reduce(weighted(weight(cases), values), axis, keepdims=True)

    def rows(self, n: Array, body: Callable[[Value], Array]) -> Spread:
        """`body` at the numbers below n. An n that is not known counts as 0."""
        for sample in self.samples:
            with suppress(NeedsOrder):
                if n.item() == sample.n if n.size == 1 else np.equal(n, sample.n).all():
                    return self._cells(sample, body)
        n = np.where(np.isfinite(n), n, 0)
        values, cases, axis = self.spread(int(max(n.max(), 1)), lambda row: body(row.astype(float)))
        return Spread(values, (cases < n).astype(int), axis)

    def _cells(self, sample: Counts, body: Callable[[Value], Array]) -> Spread:
        counts = outcomes(sample.n, sample.sizes).counts
        values, cells, axis = self.spread(counts.shape[1], lambda cell: body(Row(sample, cell)))
        # What does not read the sample must not take on its axis, as it may be used where that axis means another.
        is_read = values.shape[axis] > 1
        return Spread(values, counts[sample.outcome, cells] if is_read else np.full_like(cells[:1], sample.n), axis)

    def by_counts(self, masses: Array, n: int, body: Callable[[Counts], Array], key: Hashable = None) -> Array | None:
        """The mean of `body` over n draws with the masses along the last axis, or None if it needs their order.

        Under `key` it is remembered how many ways of counting have failed, as they would in the next model.
        """
        if comb(n + masses.shape[-1] - 1, n) > self.effort.most_samples:
            raise TooLarge
        ways = list(enumerate([None, *(sample for sample in self.samples if sample.n == n)]))
        failed = self.effort.failed_ways.get(key, 0)
        for place, outer in ways[failed:] + ways[:failed]:
            with suppress(NeedsOrder):
                found = self._refine(outer, masses, n, body)
                self.effort.failed_ways[key] = place
                return found
        return None

    def _refine(self, outer: Counts | None, masses: Array, n: int, body: Callable[[Counts], Array]) -> Array:
        sizes = (*(outer.sizes if outer else ()), masses.shape[-1])
        table, log_masses = outcomes(n, sizes), np.log(np.maximum(masses, 1e-300))
        if outer:
            first, end = (np.searchsorted(table.owners, outer.outcome, side) for side in ("left", "right"))

        def term(case: Array) -> Array:
            outcome = np.minimum(first + case, end - 1) if outer else case
            self.samples.append(Counts(n, sizes, outcome, outer))
            try:
                values = body(self.samples[-1])
            finally:
                self.samples.pop()
            chances = np.exp(table.log_ways[outcome] + np.vecdot(table.totals[outcome], log_masses))
            return weighted(chances * (first + case < end) if outer else chances, values)

        values, _, axis = self.spread(int((end - first).max()) if outer else len(table.counts), term)
        total = np.add.reduce(values, axis, keepdims=True)
        if outer:  # a mean over signs is often 0, and what rounding leaves of it would pass for a violation
            total[abs(total) < 1e-13 * np.add.reduce(abs(values), axis, keepdims=True)] = 0
        return total

"""Every case at once: each bound variable runs along an axis of its own, and its binder reduces that axis.

An i.i.d. sample is first tried as counts of its values. That is right as long as its rows are only summed over, and
any other use of a row raises `NeedsOrder`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import NamedTuple, NoReturn

import numpy as np

from certbound.trusted.models.arithmetic import Array, Exact, TooLarge, require_room
from certbound.trusted.models.members import Value

_MOST_AXES, _MOST_SAMPLES = 28, 200_000


class NeedsOrder(Exception):
    """A row of a sample that is given by its counts was read by its place."""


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
        return cell % self.sizes[-1]


@dataclass(frozen=True, eq=False)
class Row:
    sample: Counts
    cell: Array

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise NeedsOrder


@lru_cache(maxsize=64)
def outcomes(n: int, sizes: tuple[int, ...]) -> tuple[Array, Array]:
    """The counts of the cells in each outcome, and the outcome of the outer samples that it refines, in order."""
    if not sizes:
        return np.array([[n]]), np.array([0])
    outer, _ = outcomes(n, sizes[:-1])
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
    return counts, owners


@lru_cache(maxsize=64)
def _axis(size: int, depth: int) -> Array:
    """The same array each time, so that two binders over one set share the values that they both need."""
    return np.arange(size).reshape(size, *[1] * depth)


class Spread(NamedTuple):
    """Values along an axis, and the number of each case there or, for rows, how often it occurs."""

    values: Array
    cases: Array
    axis: int


class Cases:
    def __init__(self, numbers: Exact) -> None:
        self.numbers, self.samples = numbers, list[Counts]()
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
        return Spread(values.reshape((1,) * (cases.ndim - values.ndim) + values.shape), cases, -cases.ndim)

    def weighted(self, weights: Array, values: Array) -> Array:
        """A weight of 0 leaves a value out, even one that is not known."""
        require_room(weights, values)
        return weights * values if weights.all() else np.where(weights == 0, self.numbers.zero, weights * values)

    def total(self, size: int, weight: Callable[[Array], Array], body: Callable[[Array], Array]) -> Array:
        values, cases, axis = self.spread(size, body)
        return self.weighted(weight(cases) + 0 * cases, values).sum(axis=axis, keepdims=True)

    def rows(self, n: Array, body: Callable[[Value], Array]) -> Spread:
        """`body` at the numbers below n. An n that is not known counts as 0."""
        for sample in self.samples:
            with suppress(NeedsOrder):
                if np.equal(n, sample.n).all():
                    return self._cells(sample, body)
        n = np.where(np.isfinite(n), n, 0)
        values, cases, axis = self.spread(int(max(n.max(), 1)), lambda row: body(row.astype(float)))
        return Spread(values, (cases < n).astype(int), axis)

    def _cells(self, sample: Counts, body: Callable[[Value], Array]) -> Spread:
        counts, _ = outcomes(sample.n, sample.sizes)
        values, cells, axis = self.spread(counts.shape[1], lambda cell: body(Row(sample, cell)))
        # What does not read the sample must not take on its axis, as it may be used where that axis means another.
        is_read = values.shape[axis] > 1
        return Spread(values, counts[sample.outcome, cells] if is_read else np.full_like(cells[:1], sample.n), axis)

    def by_counts(self, masses: Array, n: int, body: Callable[[Counts], Array]) -> Array | None:
        """The mean of `body` over n draws with the masses along the last axis, or None if it needs their order."""
        for outer in (None, *(sample for sample in self.samples if sample.n == n)):
            with suppress(NeedsOrder):
                return self._refine(outer, masses, n, body)
        return None

    def _refine(self, outer: Counts | None, masses: Array, n: int, body: Callable[[Counts], Array]) -> Array:
        sizes, above = (*(outer.sizes if outer else ()), masses.shape[-1]), outer.outcome if outer else np.array([0])
        counts, owners = outcomes(n, sizes)
        first, end = np.searchsorted(owners, above), np.searchsorted(owners, above, "right")

        def weighted(case: Array) -> Array:
            outcome = np.minimum(first + case, end - 1)
            self.samples.append(Counts(n, sizes, outcome, outer))
            try:
                values = body(self.samples[-1])
            finally:
                self.samples.pop()
            chances = self.numbers.chances(counts[outcome].reshape(*outcome.shape, -1, sizes[-1]), masses)
            return self.weighted(chances * (first + case < end).astype(int), values)

        values, _, axis = self.spread(int((end - first).max()), weighted)
        return values.sum(axis=axis, keepdims=True)

"""An exact, mergeable record of values: how many fall in each cell of a grid, and their total."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certbound.trusted.certificates.metrics import Column
from certbound.trusted.certificates.quantity import Quantity, Range

Array = NDArray[Any]
Columns = Mapping[str, Array]
NUMPY = SimpleNamespace(abs=np.abs, sqrt=np.sqrt, floor=np.floor, ceil=np.ceil, clip=np.ndarray.clip, keep=lambda x: x)
BLOCK = 2**14 - 64  # so that a block of floats is below the size at which allocating it asks the system
# The grid depends on the number of values alone, so it is the same however they were split up.
FEW_ROWS = 2**16
FINE_LEVELS, COARSE_LEVELS = 2**32, 2**18
# A weighted row's cell is its weight's level times this, plus its value's level.
WEIGHT_PLACE = 2**33
# A quantile's cell is the bits of its float, of which a coarse grid rounds this many away.
QUANTILE_BITS = 38
# A total is summed as three 64-bit integers, each holding 31 binary digits of every value.
LIMBS, LIMB_BITS = 3, 31


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[k]` values, rounded up, lie in `cells[k]`. `total` is their sum before rounding, in `total_unit`s.

    With weights, each value counts in `total` by its weight's share of the largest, and `mass` sums those shares.
    """

    cells: Array
    counts: Array
    total: int = 0
    mass: int = 0

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Histogram) and all(map(np.array_equal, vars(self).values(), vars(other).values()))


def levels(task: Quantity, n: int) -> tuple[int, int]:
    """The number of levels of the values, and of the weights."""
    if n <= FEW_ROWS:
        return FINE_LEVELS, 2**29
    return COARSE_LEVELS if task.max_weight is None else 2**14, 2**12


def is_on_grid(task: Quantity, part: Histogram) -> bool:
    value_levels, weight_levels = levels(task, part.n)
    weights, values = np.divmod(part.cells, WEIGHT_PLACE)
    inside = (values <= value_levels) & (weights <= weight_levels * bool(task.max_weight))
    if task.metric.form == "quantile":
        inside = part.cells <= np.float64(np.inf).view(np.int64) >> (QUANTILE_BITS * (part.n > FEW_ROWS))
    return bool((inside & (part.cells >= 0)).all())


def cell(value: Column, ends: Range, count: int, ops: Any) -> Column:
    # Multiplying gives the same float in every engine; Polars divides by multiplying with a rounded reciprocal.
    above = value - ends[0] if ends[0] else value
    return ops.clip(ops.ceil(above * (count / (ends[1] - ends[0]))), 0.0, float(count))


def limb_scale(ends: Range) -> float:
    """The power of two that brings every value in the range within the first limb."""
    return 2.0 ** (LIMB_BITS - math.frexp(max(abs(ends[0]), abs(ends[1])))[1])


def total_unit(ends: Range) -> Fraction:
    return 1 / (Fraction(limb_scale(ends)) * 2 ** (LIMB_BITS * (LIMBS - 1)))


def limbs(value: Column, ends: Range, ops: Any) -> list[Column]:
    """The value's binary digits as whole numbers, whose sums are exact and so the same in any order."""
    rest, parts = value * limb_scale(ends), []
    for _ in range(LIMBS - 1):
        rest = ops.keep(rest)
        parts.append(ops.keep(ops.floor(rest)))
        rest = (rest - parts[-1]) * 2.0**LIMB_BITS
    return [*parts, ops.floor(rest)]


def join_limbs(sums: Iterable[int]) -> int:
    return sum(int(limb) << (LIMB_BITS * (LIMBS - 1 - place)) for place, limb in enumerate(sums))


def histogram_of(task: Quantity, blocks: Iterable[tuple[Array, Array | None, Array | None]], n: int) -> Histogram:
    """Of `n` rows that come in blocks of values, their shares of the largest weight, and how often each is repeated."""
    ends, (value_levels, weight_levels) = task.value_range, levels(task, n)
    is_dense = value_levels == COARSE_LEVELS and task.metric.form != "quantile"
    dense, sparse = np.zeros((COARSE_LEVELS + 1) * is_dense, np.int64), []
    total = mass = 0
    for values, shares, repeats in blocks:
        if task.metric.form == "quantile":
            cells = -(-values.view(np.int64) >> (0 if n <= FEW_ROWS else QUANTILE_BITS))
        else:
            cells = cell(values, ends, value_levels, NUMPY).astype(np.int64)
            total += _total(values if shares is None else values * shares, ends, repeats)
        if shares is not None:
            cells += cell(shares, (0.0, 1.0), weight_levels, NUMPY).astype(np.int64) * WEIGHT_PLACE
            mass += _total(shares, (0.0, 1.0), repeats)
        if is_dense:
            np.add.at(dense, cells, 1 if repeats is None else repeats)
        else:
            sparse.append((cells, np.ones_like(cells) if repeats is None else repeats))
    if is_dense:
        occupied = np.flatnonzero(dense > 0)
        return Histogram(occupied, dense[occupied], total)
    return Histogram(*counted(sparse), total, mass)


def merged(task: Quantity, parts: list[Histogram]) -> Histogram:
    n = sum(part.n for part in parts)
    first, *others = [
        counted([(_coarsened(task, part.cells), part.counts)]) if part.n <= FEW_ROWS < n else (part.cells, part.counts)
        for part in parts
    ]
    return Histogram(*_joined(first, counted(others)), sum(own.total for own in parts), sum(own.mass for own in parts))


def counted(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The distinct cells in order, and the sum of the counts of each."""
    cells, counts = (np.concatenate([np.zeros(0, np.int64), *(part[place] for part in parts)]) for place in (0, 1))
    order = np.argsort(cells)
    cells = cells[order]
    starts = np.flatnonzero(np.append(len(cells) > 0, cells[1:] != cells[:-1]))
    return cells[starts], np.add.reduceat(counts[order], starts)


def _joined(first: tuple[Array, Array], second: tuple[Array, Array]) -> tuple[Array, Array]:
    """As `counted`, for two parts that are counted already. It is quick where the second is short."""
    (cells, counts), (others, their_counts) = first, second
    places = np.searchsorted(cells, others)
    is_new = np.searchsorted(cells, others, "right") == places
    cells, counts = np.insert(cells, places[is_new], others[is_new]), np.insert(counts, places[is_new], 0)
    counts[places + np.cumsum(is_new) - is_new] += their_counts
    return cells, counts


def split(codes: Array, columns: Columns) -> Iterator[tuple[int, Columns]]:
    """Each distinct code, with its rows."""
    order = np.argsort(codes, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        yield int(codes[members[0]]), {role: column[members] for role, column in columns.items()}


def _coarsened(task: Quantity, cells: Array) -> Array:
    if task.metric.form == "quantile":
        return -(-cells >> QUANTILE_BITS)
    value_ratio, weight_ratio = np.floor_divide(levels(task, 0), levels(task, FEW_ROWS + 1))
    weights, values = np.divmod(cells, WEIGHT_PLACE)
    return -(-weights // weight_ratio) * WEIGHT_PLACE - (-values // value_ratio)


def _total(values: Array, ends: Range, repeats: Array | None) -> int:
    # A block's sum of limbs is below 2⁵³, so floats add it exactly.
    parts = limbs(values, ends, NUMPY)
    return join_limbs(part.sum() if repeats is None else part.astype(np.int64) @ repeats for part in parts)

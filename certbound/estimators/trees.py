"""Dyadic trees, and the exact search for the penalised minimiser by dynamic programming.

A tree halves a cell along any feature, to a limited depth. The cells that one set of cuts makes form a grid. A grid is
named by the sorted tuple of the features cut, and a cell's number has one bit for each cut, in that order.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import ceil, comb

import numpy as np

from certbound.errors import InputError
from certbound.estimators.codes import DEFAULT_EFFORT, MAX_EFFORT, Levels, Penalty, Selected, tally
from certbound.estimators.feature_range import bins_of
from certbound.trusted.predictors.floats import Box, Floats, Integers

Grid = tuple[int, ...]
LEAF = -1
MAX_CELLS = 5 * 10**7
_EFFORT_OF_A_CALL = 1000


@dataclass(frozen=True)
class TreeCode:
    """The prefix code, in preorder: a split is 1 and its feature, a leaf is 0 and its level."""

    features: int
    levels: Levels

    @property
    def split_bits(self) -> int:
        return 1 + (self.features - 1).bit_length()

    @property
    def leaf_bits(self) -> int:
        return 1 + self.levels.bits

    def kraft_sum(self, depth: int) -> Fraction:
        """An upper bound on the sum over trees of at most this depth: a tree is a leaf, or a split and two trees."""
        total = leaves = Fraction(self.levels.top + 1, 2**self.leaf_bits)
        for _ in range(depth):
            total = leaves + Fraction(self.features, 2**self.split_bits) * total**2
            total = Fraction(ceil(total * 2**64), 2**64)
        return total


@dataclass(frozen=True, eq=False)
class DyadicTree:
    """Nodes in preorder. A node tests one `bit` of the bin of one `feature`; its lower half is the next node."""

    box: Box
    code: TreeCode
    max_depth: int
    feature: Integers
    bit: Integers
    upper_half: Integers
    level: Integers

    @property
    def n_leaves(self) -> int:
        return (len(self.feature) + 1) // 2

    @property
    def code_length(self) -> int:
        return self.n_leaves * self.code.leaf_bits + (self.n_leaves - 1) * self.code.split_bits

    def codeword(self) -> str:
        marker = 1 << (self.code.split_bits - 1)
        return "".join(
            "0" + self.code.levels.encode(level) if feature == LEAF else format(marker | feature, "b")
            for feature, level in zip(self.feature, self.level, strict=True)
        )

    def predict(self, X: Floats) -> Floats:
        bins = bins_of(self.box, X, 2**self.max_depth)
        levels = np.empty(len(X), dtype=np.intp)
        pending = [(0, np.arange(len(X)))]
        while pending:
            node, rows = pending.pop()
            if self.feature[node] == LEAF:
                levels[rows] = self.level[node]
            elif len(rows):
                upper = (bins[self.feature[node]].take(rows) & (1 << self.bit[node])) > 0
                pending += [(node + 1, rows.compress(~upper)), (self.upper_half[node], rows.compress(upper))]
        return self.code.levels.value(levels)


def select_tree(X: Floats, y: Floats, box: Box, levels: Levels, penalty: Penalty, max_depth: int | None) -> Selected:
    depth = _choose_depth(len(X), X.shape[1], max_depth)
    search = _Search(X, y, box, TreeCode(X.shape[1], levels), depth)
    tree = _minimise(search, penalty)
    model_class = f"dyadic trees of depth at most {depth} with {levels.bits}-bit leaves"
    return Selected(tree, tree.code_length, tree.code.kraft_sum(depth), model_class)


def _choose_depth(n: int, features: int, max_depth: int | None) -> int:
    def deepest(effort: int) -> int:
        cells, depth = 1, 0
        while True:
            grids = comb(depth + features, depth + 1)
            cells += grids * 2 ** (depth + 1)
            calls = comb(depth + features, depth) * features
            if cells > MAX_CELLS or grids * n + 4 * cells + _EFFORT_OF_A_CALL * calls > effort:
                return depth
            depth += 1

    if max_depth is None:
        # A cell needs dozens of rows to pay for a split, so more depth would help only where the rows crowd together.
        return max(1, min(n.bit_length() - 3, deepest(max(min(DEFAULT_EFFORT, 10**4 * n), 16 * n * features))))
    if max_depth > (limit := max(1, deepest(MAX_EFFORT))):
        raise InputError(
            f"Dyadic trees of max_depth={max_depth} on {features:,} features and {n:,} rows are too many to search "
            f"exactly. Lower max_depth to {limit} or less, or use fewer features."
        )
    return max_depth


def _halved(grid: Grid, feature: int) -> tuple[Grid, int]:
    """The grid after one more cut, and how many bits of a cell's number come before the new one."""
    place = bisect_right(grid, feature)
    return (*grid[:place], feature, *grid[place:]), place


def _add_halves(values: Floats, place: int) -> Floats:
    halves = values.reshape(2**place, 2, -1)
    return (halves[:, 0] + halves[:, 1]).ravel()


class _Search:
    """The best leaf of every cell, from which `cheapest` finds the best tree at any price for a bit."""

    def __init__(self, X: Floats, y: Floats, box: Box, code: TreeCode, depth: int) -> None:
        self.box, self.code, self.depth, self.n = box, code, depth, len(y)
        self.level: dict[Grid, Integers] = {}
        self.error: dict[Grid, Floats] = {}
        bins, labels = bins_of(box, X, 2**depth), code.levels.rescale(y)
        self.label_square = float(labels @ labels) / self.n
        for finest in combinations_with_replacement(range(code.features), depth):
            cells = np.zeros(self.n, dtype=np.intp)
            for feature, cuts in Counter(finest).items():
                cells <<= cuts
                cells |= bins[feature] >> (depth - cuts)
            self._record(finest, *tally(cells, labels, 2**depth))

    def _record(self, grid: Grid, counts: Floats, sums: Floats) -> None:
        level, self.error[grid] = self.code.levels.best(counts, sums)
        self.level[grid] = level.astype(np.min_scalar_type(self.code.levels.top))
        # Each coarser grid is reached exactly once: from itself with one more cut along feature 0.
        if grid[:1] == (0,):
            place = grid.count(0) - 1
            self._record(grid[1:], _add_halves(counts, place), _add_halves(sums, place))

    def cheapest(self, price: float) -> tuple[DyadicTree, float]:
        """The tree with the least empirical risk + price * code length, and its empirical risk."""
        split_price = price * self.n * (self.code.split_bits + self.code.leaf_bits)
        cost = dict(self.error)
        for depth in reversed(range(self.depth)):
            for grid in combinations_with_replacement(range(self.code.features), depth):
                best_split = np.full(2**depth, np.inf)
                for feature in range(self.code.features):
                    finer, place = _halved(grid, feature)
                    np.minimum(best_split, _add_halves(cost[finer], place), out=best_split)
                cost[grid] = np.minimum(best_split + split_price, cost[grid])
        tree = self._trace(cost)
        return tree, self.label_square + (cost[()][0] - split_price * (tree.n_leaves - 1)) / self.n

    def _trace(self, cost: dict[Grid, Floats]) -> DyadicTree:
        nodes: list[list[int]] = []

        def halves(grid: Grid, cell: int, feature: int) -> tuple[float, int, Grid, int, int]:
            finer, place = _halved(grid, feature)
            stride = 2 ** (len(grid) - place)
            lower = cell + cell // stride * stride
            return cost[finer][lower] + cost[finer][lower + stride], feature, finer, lower, lower + stride

        def visit(grid: Grid, cell: int) -> None:
            if cost[grid][cell] == self.error[grid][cell]:
                nodes.append([LEAF, 0, 0, int(self.level[grid][cell])])
                return
            _, feature, finer, lower, upper = min(halves(grid, cell, j) for j in range(self.code.features))
            node = [feature, self.depth - finer.count(feature), 0, 0]
            nodes.append(node)
            visit(finer, lower)
            node[2] = len(nodes)
            visit(finer, upper)

        visit((), 0)
        return DyadicTree(self.box, self.code, self.depth, *np.array(nodes).T)


@dataclass(frozen=True)
class _Vertex:
    """A corner of the lower convex hull of the (code length, risk) points of all trees, and the price that found it."""

    price: float
    tree: DyadicTree
    risk: float

    @property
    def cost(self) -> float:
        return self.risk + self.price * self.tree.code_length


def _minimise(search: _Search, penalty: Penalty) -> DyadicTree:
    """Branch and bound along the hull: a concave penalty's minimiser is the cheapest tree at its own slope."""

    def vertex(price: float) -> _Vertex:
        return _Vertex(price, *search.cheapest(price))

    def objective(vertex: _Vertex) -> float:
        return vertex.risk + penalty.value(vertex.tree.code_length)

    shortest = vertex(penalty.slope(search.code.leaf_bits))
    too_long = float(shortest.tree.code_length)
    while penalty.value(too_long) < objective(shortest):
        too_long *= 2
    if penalty.slope(too_long) >= shortest.price:
        return shortest.tree
    longest = vertex(penalty.slope(too_long))
    best, gaps = min(shortest, longest, key=objective), [(shortest, longest)]
    while gaps:
        short, long = gaps.pop()
        if short.tree.code_length >= long.tree.code_length or short.price <= long.price:
            continue
        # Corners not yet seen lie in the triangle between these two and the point where their tangents cross.
        crossing = (short.cost - long.cost) / (short.price - long.price)
        crossing = min(max(crossing, short.tree.code_length), long.tree.code_length)
        if short.cost - short.price * crossing + penalty.value(crossing) >= objective(best):
            continue
        middle = vertex((short.risk - long.risk) / (long.tree.code_length - short.tree.code_length))
        if short.tree.code_length < middle.tree.code_length < long.tree.code_length:
            best = min(best, middle, key=objective)
            gaps += [(middle, long), (short, middle)]
    return best.tree

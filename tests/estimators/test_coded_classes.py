"""The searches against brute force, and the codes against the definition of a prefix code."""

from fractions import Fraction
from itertools import pairwise, product
from math import sqrt

import numpy as np
import pytest

from certbound import InputError
from certbound.estimators.codes import Levels, Penalty
from certbound.estimators.histograms import Histogram, select_histogram
from certbound.estimators.trees import LEAF, DyadicTree, TreeCode, select_tree
from certbound.trusted.predictors.floats import Box


def linear(price):
    return Penalty(lambda bits: price * bits, lambda bits: price)


def root(price):
    return Penalty(lambda bits: price * sqrt(bits + 1), lambda bits: price / 2 / sqrt(bits + 1))


def unit_box(features):
    return Box(np.zeros(features), np.ones(features))


def sample(seed, n, features):
    rng = np.random.default_rng(seed)
    X = rng.random((n, features))
    return X, np.clip(0.5 + 0.4 * np.sin(X @ rng.normal(0, 5, features)) + rng.normal(0, 0.1, n), 0, 1)


def least_error_by_leaves(X, y, low, high, depth, values):
    """{number of leaves: least squared error} over every tree on this cell, by recursion on its rows."""
    best = {1: min(((y - value) ** 2).sum() for value in values)}
    for feature in range(X.shape[1] if depth else 0):
        step = np.eye(len(low))[feature] * (high - low) / 2
        upper = X[:, feature] >= (low + step)[feature]
        below = least_error_by_leaves(X[~upper], y[~upper], low, high - step, depth - 1, values)
        above = least_error_by_leaves(X[upper], y[upper], low + step, high, depth - 1, values)
        for (i, left), (j, right) in product(below.items(), above.items()):
            best[i + j] = min(best.get(i + j, np.inf), left + right)
    return best


@pytest.mark.parametrize(("features", "depth"), [(1, 0), (1, 6), (2, 4), (3, 3)])
@pytest.mark.parametrize("seed", range(4))
def test_tree_is_the_exact_minimiser(features, depth, seed):
    X, y = sample(seed, 200, features)
    levels, box = Levels(0, 1, 3), unit_box(features)
    code = TreeCode(features, levels)
    errors = least_error_by_leaves(X, y, box.low, box.high, depth, np.arange(8) / 7)
    for penalty in [*map(linear, [1e-5, 2e-4, 3e-3]), *map(root, np.geomspace(1e-4, 3e-2, 12))]:
        found = select_tree(X, y, box, levels, penalty, depth)
        least = min(
            error / len(y) + penalty.value(leaves * code.leaf_bits + (leaves - 1) * code.split_bits)
            for leaves, error in errors.items()
        )
        risk = np.mean((found.model.predict(X) - y) ** 2)
        assert risk + penalty.value(found.code_length) == pytest.approx(least, abs=1e-12)
        assert len(found.model.codeword()) == found.code_length


@pytest.mark.parametrize("penalty", [linear(1e-4), linear(2e-3), root(2e-3)])
@pytest.mark.parametrize("features", [1, 2])
def test_histogram_is_the_exact_minimiser(features, penalty):
    X, y = sample(5, 300, features)
    found = select_histogram(X, y, unit_box(features), Levels(0, 1, 3), penalty, 12)

    def objective(bins):
        cells = np.floor(X * bins) @ bins ** np.arange(features)
        error = sum(min(((y[cells == cell] - k / 7) ** 2).sum() for k in range(8)) for cell in set(cells))
        return error / len(y) + penalty.value(2 * int(np.log2(bins)) + 1 + 3 * bins**features)

    risk = np.mean((found.model.predict(X) - y) ** 2)
    assert risk + penalty.value(found.code_length) == pytest.approx(min(map(objective, range(1, 13))), abs=1e-12)
    assert len(found.model.codeword()) == found.code_length


def all_trees(features, depth, top):
    yield from ([(LEAF, level)] for level in range(top + 1))
    if depth:
        smaller = list(all_trees(features, depth - 1, top))
        yield from ([(feature, 0), *a, *b] for feature in range(features) for a in smaller for b in smaller)


def kraft_sum_of_prefix_code(words):
    assert not any(later.startswith(word) for word, later in pairwise(sorted(words)))
    return sum(Fraction(1, 2 ** len(word)) for word in words)


@pytest.mark.parametrize("features", [1, 2, 3])
def test_trees_have_a_prefix_code_with_the_stated_kraft_sum(features):
    code = TreeCode(features, Levels(0, 1, 1))
    words = [
        DyadicTree(unit_box(features), code, 2, feature, None, None, level).codeword()
        for feature, level in (np.array(nodes).T for nodes in all_trees(features, 2, 1))
    ]
    assert kraft_sum_of_prefix_code(words) == code.kraft_sum(2)
    assert code.kraft_sum(2) < code.kraft_sum(25) <= 1


def test_histograms_have_a_prefix_code_with_the_stated_kraft_sum():
    box, levels = unit_box(1), Levels(0, 1, 1)
    words = [
        Histogram(box, levels, bins, level).codeword() for bins in range(1, 8) for level in product([0, 1], repeat=bins)
    ]
    stated = select_histogram(*sample(0, 20, 1), box, levels, linear(0.1), 7).kraft_sum
    assert kraft_sum_of_prefix_code(words) == stated <= 1


def test_leaf_precision_grows_as_the_root_of_the_rows():
    assert [Levels.for_rows(n, (0, 1)).bits for n in (1, 256, 257, 10**6)] == [2, 4, 5, 10]


def test_outer_cells_take_the_edges_and_all_beyond():
    X = np.linspace(0, 1, 400)[:, None]
    tree = select_tree(X, (X[:, 0] >= 0.5) * 1.0, unit_box(1), Levels(0, 1, 3), linear(1e-3), 5).model
    assert tree.predict(np.array([[-1e308], [0], [0.5], [1], [1e308]])).tolist() == [0, 0, 1, 1, 1]


def test_a_class_too_large_to_search_is_refused_with_what_to_lower():
    X, y = sample(0, 200_000, 1)
    with pytest.raises(InputError, match=r"Lower max_bins to 50000"):
        select_histogram(X, y, unit_box(1), Levels(0, 1, 3), linear(1e-9), 10**6)
    with pytest.raises(InputError, match=r"Lower max_depth to \d or less"):
        select_tree(*sample(0, 100, 30), unit_box(30), Levels(0, 1, 3), linear(1e-3), 10**9)

"""The chance of a wrong statement, summed exactly over every sample of a small law."""

import math
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats

import certbound as cb

DELTA = 0.2
SIMPLEX = np.random.default_rng(0).dirichlet(np.full(4, 0.7), 400)


def worst_failure(n, atoms, bound, truth, side="lower"):
    """Over hundreds of laws on the atoms. `bound` takes a sample's columns, and `truth` the atoms' chances."""
    laws = SIMPLEX[:, : len(atoms)] / SIMPLEX[:, : len(atoms)].sum(axis=1, keepdims=True)
    truths, failure = truth(*laws.T), np.zeros(len(laws))
    for sample in combinations_with_replacement(range(len(atoms)), n):
        counts, limit = np.bincount(sample, minlength=len(atoms)), bound(*np.array(atoms)[list(sample)].T)
        chances = math.factorial(n) / math.prod(map(math.factorial, counts)) * (laws**counts).prod(axis=1)
        failure += chances * (limit > truths if side == "lower" else limit < truths)
    return failure.max()


@pytest.mark.parametrize(
    ("metric", "truth"),
    [
        ("precision", lambda tp, fn, fp, tn: tp / (tp + fp)),
        ("recall", lambda tp, fn, fp, tn: tp / (tp + fn)),
        ("specificity", lambda tp, fn, fp, tn: tn / (tn + fp)),
        ("f1", lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fp + fn)),
    ],
)
def test_metrics_of_a_confusion_matrix(metric, truth):
    def bound(y, p):
        return cb.certify_predictions(y, p, metric=metric, delta=DELTA).bound

    assert DELTA / 2 < worst_failure(7, [(1, 1), (1, 0), (0, 1), (0, 0)], bound, truth) <= DELTA


def test_weighted_means():
    atoms = np.array([(1, 3), (0, 1), (0.5, 2), (0, 3)])

    def bound(x, w):
        return cb.certify_losses(x, loss_range=(0, 1), weights=w, max_weight=3, delta=DELTA).bound

    def truth(*chances):
        return atoms.prod(axis=1) @ chances / (atoms[:, 1] @ chances)

    assert DELTA / 2 < worst_failure(6, atoms, bound, truth, "upper") <= DELTA


def test_a_margin():
    def limit(a, b):
        return 0.1 if cb.compare_losses(a, b, loss_range=(0, 1), margin=0.1, delta=DELTA).gate else 1

    assert DELTA / 4 < worst_failure(12, [(1, 0), (0, 1), (0, 0)], limit, lambda a, b, _: a - b, "upper") <= DELTA


def test_a_quantile_with_ties():
    def bound(error):
        return cb.certify_predictions(error, 0 * error, metric="error_quantile:0.6", delta=DELTA).bound

    def truth(*chances):
        return 1 + (np.cumsum(chances, axis=0) < 0.6).sum(axis=0)

    assert DELTA / 4 < worst_failure(9, [(1.0,), (2.0,), (3.0,)], bound, truth, "upper") <= DELTA


@pytest.mark.parametrize("sizes", [(6, 6), (3, 30)])
@pytest.mark.parametrize("metric", ["balanced_accuracy", "roc_auc"])
def test_metrics_of_two_classes_given_their_sizes(metric, sizes):
    """On scores of 0 and 1, both are the mean of the two classes' recalls."""
    y = np.repeat([1, 0], sizes)

    @np.vectorize
    def bound(first, second):
        p = np.append(np.arange(sizes[0]) < first, np.arange(sizes[1]) >= second) * 1
        return cb.certify_predictions(y, p, metric=metric, delta=DELTA).bound

    right = np.arange(sizes[0] + 1)[:, None], np.arange(sizes[1] + 1)
    bounds = bound(*right)
    failures = [
        (stats.binom.pmf(right[0], sizes[0], a) * stats.binom.pmf(right[1], sizes[1], b))[bounds > (a + b) / 2].sum()
        for a, b in np.random.default_rng(0).random((100, 2))
    ]
    assert 0 < max(failures) <= DELTA


@pytest.mark.parametrize("independent", [True, False])
def test_a_monitor_that_is_looked_at_after_every_row(independent):
    @cache
    def bound(errors, n):
        monitor = cb.Monitor(loss_range=(0, 1), delta=DELTA, independent=independent)
        return monitor.update(np.arange(n) < errors).bound

    failures = []
    # Without independence the risk may move, and the bound is on its average so far.
    for risks in [np.full(36, risk) for risk in (0.2, 0.5, 0.8)] + [np.linspace(0.9, 0.2, 36)] * (not independent):
        alive = np.ones(1)
        for n, risk in enumerate(risks, 1):
            alive = np.convolve(alive, [1 - risk, risk])
            for errors in range(n + 1):
                if bound(errors, n) >= risks[:n].mean():
                    break
                alive[errors] = 0
        failures.append(1 - alive.sum())
    assert 0.001 < max(failures) <= DELTA


def test_a_threshold_for_recall():
    """The true recall of the k-th lowest of n positive scores is Beta(n + 1 − k, k)."""
    for n in (10, 37, 200):
        k = cb.tune(np.ones(n, int), np.arange(1.0, n + 1), metric="recall", min_score=0.8, delta=DELTA).threshold
        assert stats.beta.cdf(0.8, n + 1 - k, k) <= DELTA < stats.beta.cdf(0.8, n - k, k + 1)


def test_a_threshold_for_precision_when_none_is_safe():
    """The sequence rests on a random split, so this one is simulated."""
    rng = np.random.default_rng(0)
    samples = ((rng.random(200) < 0.699, rng.random(200)) for _ in range(30))
    found = [cb.tune(y, score, metric="precision", min_score=0.7, delta=DELTA).threshold for y, score in samples]
    assert 30 - found.count(None) <= stats.binom.isf(0.01, 30, DELTA)

"""The named metrics: scikit-learn's values, known bounds, and the same certificate on every engine."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import certbound as cb

rng = np.random.default_rng(0)
X = rng.normal(size=(900, 2))
THREE = np.array(["cat", "dog", "emu"])[(X @ [[1, 0, -1], [0, 1, 0]] + rng.normal(size=(900, 3))).argmax(axis=1)]
TWO = np.where(THREE == "cat", "yes", "no")
BINARY, MULTI = (LogisticRegression().fit(X[:300], y[:300]) for y in (TWO, THREE))
X, TWO, THREE = X[300:], TWO[300:], THREE[300:]
YES, DOG = {"positive": "yes"}, {"labels": ["dog"], "average": "macro"}


@pytest.mark.parametrize(
    ("metric", "options", "reference"),
    [
        ("accuracy", {}, metrics.accuracy_score(TWO, BINARY.predict(X))),
        ("balanced_accuracy", {}, metrics.balanced_accuracy_score(TWO, BINARY.predict(X))),
        ("precision", YES, metrics.precision_score(TWO, BINARY.predict(X), pos_label="yes")),
        ("recall", YES, metrics.recall_score(TWO, BINARY.predict(X), pos_label="yes")),
        ("specificity", YES, metrics.recall_score(TWO, BINARY.predict(X), pos_label="no")),
        ("f1", YES, metrics.f1_score(TWO, BINARY.predict(X), pos_label="yes")),
        ("roc_auc", {}, metrics.roc_auc_score(TWO, BINARY.predict_proba(X)[:, 1])),
        ("roc_auc", {"positive": "no"}, metrics.roc_auc_score(TWO, BINARY.predict_proba(X)[:, 1])),
        ("brier", {}, metrics.brier_score_loss(TWO, BINARY.predict_proba(X)[:, 1], pos_label="yes")),
        ("log_loss", {"loss_cap": 30}, metrics.log_loss(TWO, BINARY.predict_proba(X))),
    ],
)
def test_two_classes_give_scikit_learns_value(metric, options, reference):
    certificate = cb.certify(BINARY, X, TWO, metric=metric, **options)
    assert certificate.estimate == pytest.approx(reference, abs=1e-10)
    assert (certificate.bound > reference) == (certificate.side == "upper") == (metric in ("brier", "log_loss"))


@pytest.mark.parametrize(
    ("metric", "options", "reference"),
    [
        ("balanced_accuracy", {}, metrics.balanced_accuracy_score(THREE, MULTI.predict(X))),
        ("precision", {"positive": "dog"}, metrics.precision_score(THREE, MULTI.predict(X), **DOG)),
        ("f1", {"positive": "dog"}, metrics.f1_score(THREE, MULTI.predict(X), **DOG)),
        ("roc_auc", {"positive": "dog"}, metrics.roc_auc_score(THREE == "dog", MULTI.predict_proba(X)[:, 1])),
        ("brier", {}, ((MULTI.predict_proba(X) - (THREE[:, None] == MULTI.classes_)) ** 2).sum(axis=1).mean()),
        ("log_loss", {"loss_cap": 30}, metrics.log_loss(THREE, MULTI.predict_proba(X))),
    ],
)
def test_three_classes_give_scikit_learns_value(metric, options, reference):
    assert cb.certify(MULTI, X, THREE, metric=metric, **options).estimate == pytest.approx(reference, abs=1e-10)


@pytest.mark.parametrize(
    ("model", "y", "spelling", "is_told"),
    [
        (MULTI, THREE, "{}", False),
        (MULTI, THREE, "P({})", False),
        (BINARY, TWO, "p_{}", False),
        (BINARY, TWO, "z{}z", True),
    ],
)
def test_columns_of_probabilities_in_another_order_keep_their_classes(model, y, spelling, is_told, tmp_path):
    columns = dict(zip(map(spelling.format, model.classes_[::-1]), model.predict_proba(X).T[::-1], strict=True))
    told = {"labels": model.classes_[::-1]} if is_told else {}
    certificate = cb.certify_predictions("y", list(columns), metric="brier", data={"y": y, **columns}, **told)
    assert certificate.estimate == pytest.approx(cb.certify(model, X, y, metric="brier").estimate)
    certificate.save(tmp_path / "brier.json")
    assert cb.verify(tmp_path / "brier.json", {"y": y, **columns}) == certificate


def test_a_group_with_no_positive_rows_passes_no_gate():
    gate = cb.certify_predictions([1, 0] * 50, [1, 0] * 50, metric="recall", by=["a", "b"] * 50, min_score=0.5).gate
    assert str(gate).startswith("inconclusive at 0.5: b lacks the rows")


def test_auc_takes_a_decision_function_and_counts_ties_half_in_any_order():
    model = LinearSVC().fit(X, TWO)
    expected = metrics.roc_auc_score(TWO, model.decision_function(X))
    assert cb.certify(model, X, TWO, metric="roc_auc").estimate == pytest.approx(expected)
    y, tied = TWO == "yes", X[:, 0].round()
    certificate = cb.certify_predictions(y, tied, metric="roc_auc")
    assert certificate.estimate == pytest.approx(metrics.roc_auc_score(y, tied))
    assert certificate == cb.certify_predictions(y[np.argsort(tied)], np.sort(tied), metric="roc_auc")


def test_proportions_get_clopper_and_pearsons_limit():
    y, p = np.repeat([1, 1, 0, 0], [40, 10, 5, 145]), np.repeat([1, 0, 1, 0], [40, 10, 5, 145])
    jaccard = stats.beta.ppf(0.05, 40, 16)
    expected = {
        "precision": stats.beta.ppf(0.05, 40, 6),
        "recall": stats.beta.ppf(0.05, 40, 11),
        "specificity": stats.beta.ppf(0.05, 145, 6),
        "f1": 2 * jaccard / (1 + jaccard),
    }
    for metric, limit in expected.items():
        certificate = cb.certify_predictions(y, p, metric=metric)
        assert limit - 1e-7 < certificate.bound <= limit
        assert not certificate.preprint


def test_a_quantile_is_an_order_statistic_and_gives_intervals():
    wages = np.random.default_rng(0).lognormal(10, 1, 500)
    certificate = cb.certify(lambda X: X, np.full(500, 2e4), wages, metric="error_quantile:0.9")
    assert certificate.bound == np.sort(abs(wages - 2e4))[int(stats.binom.ppf(0.95, 500, 0.9))]
    for low, high in (certificate.interval([5.0]), certificate.predictor.predict_interval(np.array([5.0]))):
        assert (low[0], high[0]) == pytest.approx((5 - certificate.bound, 5 + certificate.bound))
    with pytest.raises(cb.InputError, match="too few"):
        cb.certify_predictions(wages[:28], wages[:28] / 2, metric="error_quantile:0.9")


def test_weights_give_the_weighted_mean_and_the_largest_weight_changes_nothing():
    x, weights = np.random.default_rng(0).random((2, 300))
    unit = {"loss_range": (0, 1), "max_weight": 2}
    assert cb.certify_losses(x, weights=weights, **unit).estimate == pytest.approx(np.average(x, weights=weights))
    plain = cb.certify_losses(x, loss_range=(0, 1)).bound
    assert cb.certify_losses(x, weights=np.full(300, 2), **unit).bound == pytest.approx(plain, abs=1e-5)


def test_a_gate_on_groups_splits_no_delta():
    errors, groups = np.tile(np.arange(200) < 10, 6), np.arange(1200) // 200
    alone = cb.certify_losses(errors[:200], loss_range=(0, 1)).bound
    grouped = cb.certify_losses(errors, loss_range=(0, 1), by=[groups % 2, groups % 3], max_risk=alone + 1e-6)
    assert (len(grouped.groups), bool(grouped.gate), grouped.bound > alone + 0.01) == (6, True, True)


def test_an_equal_model_passes_with_a_margin_and_a_worse_one_does_not():
    y = np.zeros(4000, int)
    old, new, poor = (np.random.default_rng(0).random((3, 4000)) < [[0.1], [0.1], [0.2]]) * 1
    for measure in ({"loss": "zero_one"}, {"metric": "accuracy"}):
        assert cb.compare(y, new, old, margin=0.03, **measure).gate
        assert cb.compare(y, poor, old, margin=0.03, **measure).gate.failed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "accuracy", "max_risk": 0.5}, "would pass the worst"),
        ({"loss": "zero_one", "min_score": 0.5}, "would pass the worst"),
        ({"metric": "accuracy", "min_score": 0}, "cannot fail"),
        ({"metric": "f1"}, "Say which class"),
        ({"metric": "f1", "positive": "Yes"}, "the classes are"),
        ({"metric": "log_loss"}, "loss_cap"),
        ({"metric": "accuracy", "weights": np.ones(600)}, "go together"),
        ({"metric": "accuracy", "weights": np.full(600, 4), "max_weight": 3}, "above max_weight"),
    ],
)
def test_a_question_with_no_safe_answer_is_refused(options, message):
    with pytest.raises(cb.InputError, match=message):
        cb.certify(BINARY, X, TWO, **options)


ROWS = np.random.default_rng(0).integers(0, 600, 66_000)
TABLE = {
    "y": TWO[ROWS],
    "p": BINARY.predict(X)[ROWS],
    "q": TWO[ROWS[::-1]],
    "chance": BINARY.predict_proba(X)[ROWS, 1],
    "x": X[ROWS, 0],
    "weight": ROWS % 3 + 1,
    "site": ROWS % 2,
}
JOBS = {
    "f1": lambda data: cb.certify_predictions("y", "p", metric="f1", by=["site", "weight"], data=data, **YES),
    "balanced": lambda data: cb.certify_predictions("y", "p", metric="balanced_accuracy", data=data),
    "auc": lambda data: cb.certify_predictions("y", "chance", metric="roc_auc", data=data, **YES),
    "quantile": lambda data: cb.certify_predictions("x", "chance", metric="error_quantile:0.9", data=data),
    "weights": lambda data: cb.certify_scores("chance", score_range=(0, 1), weights="weight", max_weight=3, data=data),
    "anytime": lambda data: cb.certify_scores("chance", score_range=(0, 1), anytime=True, data=data),
    "margin": lambda data: cb.compare("y", "p", "q", metric="recall", margin=0.01, by="site", data=data, **YES),
    "threshold": lambda data: cb.tune("y", "chance", metric="recall", min_score=0.9, data=data, **YES),
}


@pytest.mark.parametrize("job", JOBS)
def test_every_engine_gives_the_same_certificate(job):
    expected = JOBS[job](TABLE)
    for table in (pd.DataFrame(TABLE), pl.LazyFrame(TABLE), duckdb.from_df(pd.DataFrame(TABLE))):
        assert JOBS[job](table) == expected

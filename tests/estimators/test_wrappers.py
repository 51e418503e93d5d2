"""Groups, weights and fit parameters in both wrappers, and what is particular to the classifier."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import certbound as cb


@pytest.fixture(scope="module")
def mail():
    X, y = make_classification(600, 5, weights=[0.7], random_state=0)
    return X, np.array(["ham", "spam"])[y]


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "accuracy"},
        {"metric": "balanced_accuracy"},
        {"metric": "zero_one", "max_risk": 0.3},
        {"metric": "precision", "positive": "spam"},
        {"metric": "f1", "positive": "spam", "min_score": 0.5},
        {"metric": "roc_auc", "positive": "spam"},
        {"metric": "brier", "positive": "spam"},
        {"metric": "log_loss", "loss_cap": 7},
    ],
    ids=lambda options: options["metric"],
)
def test_the_classifier_certifies_what_it_predicts(mail, options, tmp_path):
    X, y = mail
    fitted = cb.CertifiedClassifier(LogisticRegression(), **options).fit(X, y)
    rows, certificate = fitted.holdout_indices_, fitted.certificate_
    assert certificate.bound == cb.certify(fitted, X[rows], y[rows], **options).bound
    assert certificate.gate is None or certificate.gate.passed
    assert len(rows) != 120, "the learning curve was never seen"
    certificate.save(tmp_path / "c.json")
    assert str(cb.verify(tmp_path / "c.json")) == str(certificate)


def test_sorted_classes_are_shuffled_and_methods_follow_the_inner_model():
    X, y = load_iris(return_X_y=True)
    fitted = cb.CertifiedClassifier(LinearSVC()).fit(X, y)
    assert fitted.classes_.tolist() == [0, 1, 2] and 0.7 < fitted.certificate_.bound < fitted.certificate_.estimate
    assert not hasattr(fitted, "predict_proba") and fitted.decision_function(X).shape == (150, 3)


def test_the_classifier_passes_the_estimator_checks():
    results = check_estimator(cb.CertifiedClassifier(RidgeClassifier()), on_skip=None)
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize("metric", ["recall", "roc_auc"])
def test_a_positive_class_that_no_row_has_is_refused(mail, metric):
    with pytest.raises(cb.InputError, match="'spm', but the classes are"):
        cb.CertifiedClassifier(LogisticRegression(), metric, positive="spm").fit(*mail)


def test_each_wrapper_refuses_the_other_s_work(data):
    with pytest.raises(cb.InputError, match="CertifiedClassifier"):
        cb.CertifiedRegressor(Ridge(), metric="accuracy").fit(*data)
    with pytest.raises(cb.InputError, match="continuous"):
        cb.CertifiedClassifier(LogisticRegression()).fit(*data)


def test_intervals_hold_their_share_of_new_labels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 2))
    y = X[:, 0] + rng.standard_t(2, 6000)
    fitted = cb.CertifiedRegressor(Ridge(), metric="error_quantile:0.9").fit(X[:1000], y[:1000])
    low, high = fitted.predict_interval(X[1000:])
    assert 0.9 < np.mean((low <= y[1000:]) & (y[1000:] <= high)) < 0.96


def patients(rng, count):
    """Five nearly equal rows each, with a label that the features do not predict."""
    groups = np.repeat(np.arange(count), 5)
    return rng.random((count, 2))[groups] + rng.normal(0, 1e-6, (5 * count, 2)), rng.random(count)[groups], groups


def test_groups_are_held_out_whole_and_certified_as_clusters():
    X, y, groups = patients(np.random.default_rng(0), 200)
    names = pd.Series(groups).map("patient {}".format)
    fitted = cb.CertifiedRegressor(KNeighborsRegressor(1), (0, 1)).fit(X, y, groups=names)
    assert not set(groups[fitted.train_indices_]) & set(groups[fitted.holdout_indices_])
    assert fitted.certificate_.summary.units == len(fitted.holdout_indices_) / 5
    true_risk = 1 / 6
    assert fitted.certificate_.bound > true_risk


def test_two_spellings_of_a_group_stay_together():
    X, y, groups = patients(np.random.default_rng(0), 40)
    spelled = [f"{group}.0" if row % 2 else str(group) for row, group in enumerate(groups)]
    fitted = cb.CertifiedRegressor(Ridge(), (0, 1)).fit(X, y, groups=spelled)
    assert not set(groups[fitted.train_indices_]) & set(groups[fitted.holdout_indices_])


@pytest.mark.parametrize("routing", [False, True])
def test_a_group_splitter_inside_gets_the_groups(routing):
    X, y, groups = patients(np.random.default_rng(0), 60)
    with sklearn.config_context(enable_metadata_routing=routing):
        search = make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=GroupKFold(3)))
        assert cb.CertifiedRegressor(search, (0, 1), holdout=0.5).fit(X, y, groups=groups).certificate_.n == 150


def test_weights_reach_the_last_step_and_count_in_the_bound_only_with_a_maximum(data):
    (X, y), weights = data, np.random.default_rng(0).integers(1, 4, 300)
    pipeline = make_pipeline(StandardScaler(), Ridge())
    plain = cb.CertifiedRegressor(pipeline, (0, 1), holdout=0.5).fit(X, y, sample_weight=weights)
    training, rows = plain.train_indices_, plain.holdout_indices_
    pipeline.fit(X[training], y[training], ridge__sample_weight=weights[training])
    assert plain.estimator_[-1].coef_ == pytest.approx(pipeline[-1].coef_)
    assert "served only to train" in str(plain.certificate_)
    weighted = cb.CertifiedRegressor(pipeline, (0, 1), holdout=0.5, max_weight=3).fit(X, y, sample_weight=weights)
    expected = cb.certify(plain, X[rows], y[rows], y_range=(0, 1), weights=weights[rows], max_weight=3)
    assert weighted.certificate_.bound == expected.bound != plain.certificate_.bound


class Stopping(BaseEstimator):
    def fit(self, X, y, offset=0, eval_set=()):
        self.mean_, self.watched_ = np.mean(y - offset), len(eval_set)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def test_fit_parameters_are_split_with_the_rows_or_passed_whole(data):
    X, y = data
    model = cb.CertifiedRegressor(Stopping(), (0, 1))
    fitted = model.fit(X[:200], y[:200], offset=y[:200], eval_set=[(X[200:], y[200:])])
    assert (fitted.estimator_.mean_, fitted.estimator_.watched_) == (0, 1)
    assert "played no part in eval_set" in str(fitted.certificate_)
    with pytest.raises(cb.InputError, match="eval_set holds rows of X"):
        model.fit(X, y, eval_set=[(X[200:], y[200:])])


@pytest.mark.parametrize(
    ("options", "params", "message"),
    [
        ({}, {"groups": np.zeros(300)}, "1 group is too few"),
        ({}, {"groups": np.arange(7)}, "one entry for each row"),
        ({}, {"groups": [None, *range(299)]}, "missing"),
        ({"max_weight": 2}, {}, "Give sample_weight"),
        ({"max_cluster_size": 2}, {}, "Give groups"),
    ],
)
def test_bad_groups_and_weights_are_named(data, options, params, message):
    with pytest.raises(cb.InputError, match=message):
        cb.CertifiedRegressor(Ridge(), (0, 1), **options).fit(*data, **params)


def test_a_listed_predictor_takes_no_other_order_of_columns(data):
    frame = pd.DataFrame(data[0], columns=["a", "b"])
    listed = cb.CodedPredictors([lambda X: np.asarray(X)[:, 0], lambda X: np.asarray(X)[:, 1]])
    fitted = cb.ComplexityRegularizedRegressor((0, 1), model_class=listed).fit(frame, data[1])
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame[["b", "a"]])


def test_a_class_that_was_not_held_out_leaves_no_balanced_accuracy(mail):
    X, y = mail
    model = cb.CertifiedClassifier(LogisticRegression(), "balanced_accuracy", holdout=0.5)
    rare = model.fit(X, y).train_indices_[:3]
    with pytest.raises(cb.InputError, match="no label 'fax'"):
        model.fit(X, np.where(np.isin(np.arange(len(y)), rare), "fax", y))


def test_the_training_rows_must_meet_the_declared_limits_too(mail):
    X, y = mail
    trained_on = cb.CertifiedClassifier(LogisticRegression(), holdout=0.5).fit(X, y).train_indices_
    weights = np.where(np.arange(len(y)) == trained_on[0], 5.0, 1.0)
    with pytest.raises(cb.InputError, match="sample_weight has 1 value negative or above"):
        cb.CertifiedClassifier(LogisticRegression(), holdout=0.5, max_weight=2).fit(X, y, sample_weight=weights)
    weights = np.random.default_rng(0).random(len(y))
    with pytest.raises(cb.InputError, match="taken from the data"):
        cb.CertifiedClassifier(LogisticRegression(), max_weight=weights.max()).fit(X, y, sample_weight=weights)
    groups = np.minimum(np.arange(len(y)) // 2, 290)
    with pytest.raises(cb.InputError, match="A cluster has 20 rows"):
        cb.CertifiedClassifier(LogisticRegression(), holdout=1, max_cluster_size=2).fit(X, y, groups=groups)


def test_a_few_rows_of_x_in_a_large_evaluation_set_are_noticed(mail):
    X, y = mail
    mixed = np.vstack([X[:30], np.random.default_rng(0).normal(size=(500, 5))])
    with pytest.raises(cb.InputError, match="holds rows of X"):
        cb.CertifiedClassifier(LogisticRegression()).fit(X, y, eval_set=[(mixed, None)])

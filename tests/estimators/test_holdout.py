import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import certbound as cb


class Recorder:
    """Not a scikit-learn estimator. Its first feature is the row's number."""

    def __init__(self, record):
        self.record = record

    def fit(self, X, y):
        self.record(X[:, 0])
        self.model = KNeighborsRegressor(1).fit(X[:, 1:], y)

    def predict(self, X):
        self.record(X[:, 0])
        return self.model.predict(X[:, 1:])


def wide_problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 80))
    return X, np.clip(X @ rng.normal(size=80) / 9 + rng.normal(0, 0.5, 400), -4, 4)


def test_held_out_rows_are_touched_only_by_the_last_prediction(data):
    calls = []
    X = np.column_stack([np.arange(300), data[0]])
    fitted = cb.CertifiedRegressor(Recorder(lambda rows: calls.append(set(rows))), (0, 1)).fit(X, data[1])
    last = calls.index(held_out := set(fitted.holdout_indices_))
    assert last > 1 and all(probe <= held_out for probe in calls[last:])
    assert set().union(*calls[:last]) == set(fitted.train_indices_) == set(range(300)) - held_out


@pytest.mark.parametrize("seed", range(3))
def test_the_split_does_not_depend_on_the_held_out_rows(seed):
    X, y = wide_problem()
    first = cb.CertifiedRegressor(Ridge(), (-4, 4), random_state=seed).fit(X, y)
    X[first.holdout_indices_], y[first.holdout_indices_] = 0, 4
    second = cb.CertifiedRegressor(Ridge(), (-4, 4), random_state=seed).fit(X, y)
    assert np.array_equal(first.train_indices_, second.train_indices_)


def test_certificate_is_that_of_the_predictor_on_the_held_out_rows(data):
    X, y = data
    options = {"y_range": (0, 1), "loss": "huber:0.1", "delta": 0.01}
    fitted = cb.CertifiedRegressor(Ridge(), **options).fit(X, y)
    held_out, training = fitted.holdout_indices_, fitted.train_indices_
    assert fitted.certificate_.bound == cb.certify(fitted, X[held_out], y[held_out], **options).bound
    assert fitted.estimator_.coef_ == pytest.approx(Ridge().fit(X[training], y[training]).coef_)
    assert fitted.predict([[50, 0], [-50, 0]]).tolist() == [1, 0]


def test_a_model_with_little_to_learn_leaves_most_rows_to_certify():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    automatic, *fixed = (
        cb.CertifiedRegressor(make_pipeline(StandardScaler(), Ridge(30)), (0, 400), holdout=holdout)
        .fit(X[:, [2, 8]], y)
        .certificate_.bound
        for holdout in ("auto", 0.2, 0.5, 0.75)
    )
    assert automatic < 1.1 * min(fixed)


def test_a_model_that_keeps_learning_gets_the_rows_that_it_needs():
    X, y = make_friedman1(6000, 5, noise=0.1, random_state=0)
    fitted = cb.CertifiedRegressor(KNeighborsRegressor(), (-5, 35)).fit(X[:2000], y[:2000])
    whole = KNeighborsRegressor().fit(X[:2000], y[:2000])
    automatic, best = (root_mean_squared_error(y[2000:], model.predict(X[2000:])) for model in (fitted, whole))
    assert automatic < 1.06 * best


@pytest.mark.parametrize(("holdout", "rows"), [(0.2, 60), (7, 7), (0.9999, 299)])
def test_holdout_is_a_share_or_a_count(data, holdout, rows):
    assert cb.CertifiedRegressor(Ridge(), (0, 1), holdout=holdout).fit(*data).certificate_.n == rows


@pytest.mark.parametrize("n", [2, 3, 11, 24])
def test_tiny_samples_are_split(data, n):
    fitted = cb.CertifiedRegressor(Ridge(), (0, 1)).fit(data[0][:n], data[1][:n])
    assert 1 <= fitted.certificate_.n == n - len(fitted.train_indices_) < n


def test_an_estimator_that_needs_more_rows_gets_them(data):
    assert len(cb.CertifiedRegressor(KNeighborsRegressor(160), (0, 1)).fit(*data).train_indices_) >= 160


def test_any_complaint_about_a_small_trial_is_survived(data):
    def needs_many(rows):
        assert len(rows) not in (50, 100, 150)

    assert cb.CertifiedRegressor(Recorder(needs_many), (0, 1)).fit(*data).certificate_.n == 60


def test_takes_text_columns_sparse_rows_and_unbounded_labels(data):
    X, y = data
    frame = pd.DataFrame({"kind": np.where(X[:, 0] > 0.5, "high", "low"), "other": X[:, 1]}, index=np.arange(300)[::-1])
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), Ridge())
    assert cb.CertifiedRegressor(pipeline, (0, 1)).fit(frame, y).certificate_.empirical_risk < 0.02
    assert cb.CertifiedRegressor(Ridge(), loss_cap=0.1).fit(sparse.coo_array(X), y).certificate_.bound < 0.01


def test_a_flat_curve_on_few_rows_is_not_believed_of_a_model_that_overfits():
    rng = np.random.default_rng(0)
    X, y = rng.random((8000, 2)), rng.random(8000)
    memoriser, plain = (cb.CertifiedRegressor(own, (0, 1)).fit(X, y) for own in (KNeighborsRegressor(1), Ridge()))
    assert len(plain.train_indices_) < 4000 <= len(memoriser.train_indices_)

"""Whatever encloses an estimator while it is fitted is known to be harmless, is paid for, or voids the certificate."""

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.ensemble import VotingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LassoCV, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_validate,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, minmax_scale

import certbound as cb
from certbound.certificates.inputs.batches import depends_on_batch

HELD_OUT = cb.CertifiedRegressor(Ridge(), (0, 1), holdout=0.5)
TRAINED = cb.CertifiedLasso(0.01, y_range=(0, 1), x_range=(-9, 9))
GROUPS = np.arange(300) // 100
both = pytest.mark.parametrize("estimator", [HELD_OUT, TRAINED], ids=["held out", "training rows"])


def assert_no_certificate(fitted, cause):
    with pytest.raises(cb.LeakError, match=cause):
        _ = fitted.certificate_


def picked(X, y):
    return SelectKBest(f_regression, k=1).fit_transform(X, y)


class OwnPipeline(Pipeline):
    def fit(self, X, y):
        self[-1].fit(picked(X, y), y)
        return self[-1]


class OwnSearch(GridSearchCV):
    def fit(self, X, y):
        return super().fit(picked(X, y), y).best_estimator_


class Stranger:
    def __init__(self, inner):
        self.inner = inner

    def fit(this, X, y):
        return (lambda: this.inner.fit(picked(X, y), y))()

    def predict(self, X):
        return self.inner.predict(X)


@both
@pytest.mark.parametrize(
    "wrap", [lambda inner: OwnPipeline([("last", inner)]), lambda inner: OwnSearch(inner, {}, cv=2), Stranger]
)
def test_an_enclosing_estimator_counts_whoever_wrote_it(estimator, wrap, data):
    assert_no_certificate(wrap(clone(estimator)).fit(*data), "may choose or change the rows")


def test_a_subclass_with_its_own_fit_encloses_itself(data):
    class Picking(cb.CertifiedLasso):
        def fit(self, X, y):
            return super().fit(picked(X, y), y)

    assert_no_certificate(Picking(**TRAINED.get_params()).fit(*data), "Picking may choose")


def test_a_search_that_tries_more_than_its_grid_is_not_paid_for_by_its_grid(data):
    class Wider(GridSearchCV):
        def _run_search(self, evaluate):
            evaluate([{"alpha": 0.1}, {"alpha": 0.01}])

    assert_no_certificate(Wider(TRAINED, {}, cv=2).fit(*data).best_estimator_, "Wider may choose")


def test_functions_plain_classes_and_unchanged_subclasses_enclose_nothing(data):
    class Named(Pipeline):
        pass

    class Experiment:
        def run(self):
            return train(Ridge())

    def train(model):
        return Named([("last", cb.CertifiedRegressor(model, (0, 1), holdout=0.5))]).fit(*data)[-1]

    assert Experiment().run().certificate_.bound == clone(HELD_OUT).fit(*data).certificate_.bound


@both
@pytest.mark.parametrize(
    ("cv", "groups", "cause"),
    [
        (GroupKFold(3), GROUPS, "come in groups"),
        (LeaveOneGroupOut(), GROUPS, "come in groups"),
        (TimeSeriesSplit(2), None, "time series"),
        (list(GroupKFold(3).split(GROUPS, groups=GROUPS)), None, "may follow groups or time"),
    ],
)
def test_an_enclosing_splitter_for_dependent_rows_counts(estimator, cv, groups, cause, data):
    assert_no_certificate(GridSearchCV(estimator, {}, cv=cv).fit(*data, groups=groups).best_estimator_, cause)
    folds = cross_validate(estimator, *data, cv=cv, groups=groups, return_estimator=True)
    assert_no_certificate(folds["estimator"][0], cause)


@pytest.mark.parametrize("cv", [2, KFold(2, shuffle=True, random_state=0), ShuffleSplit(2, random_state=0)])
def test_a_splitter_of_independent_rows_is_harmless(cv, data):
    assert GridSearchCV(HELD_OUT, {}, cv=cv).fit(*data).best_estimator_.certificate_.n == 150


def test_a_time_series_splitter_inside_counts(data):
    search = GridSearchCV(Ridge(), {}, cv=TimeSeriesSplit(2))
    assert_no_certificate(cb.CertifiedRegressor(search, (0, 1), holdout=0.5).fit(*data), "time series")
    with pytest.raises(cb.LeakError, match="time series"):
        cb.certify_fitted(LassoCV(cv=TimeSeriesSplit(2)).fit(*data), *data, y_range=(0, 1), x_range=(0, 1))


def test_a_parallel_worker_hides_no_scaler(data):
    with parallel_config("threading"):
        pipeline = make_pipeline(StandardScaler(), VotingRegressor([("one", HELD_OUT)], n_jobs=2)).fit(*data)
    assert_no_certificate(pipeline[-1].estimators_[0], "parallel worker")


def test_a_parallel_search_may_score_by_the_bound(data):
    def tightness(fitted, X, y):
        return -fitted.certificate_.bound

    search = GridSearchCV(HELD_OUT, {"estimator__alpha": [1e4, 1]}, scoring=tightness, cv=2, n_jobs=2)
    with parallel_config("threading"):
        assert search.fit(*data).best_params_ == {"estimator__alpha": 1}


def test_a_step_that_centres_its_batch_counts(data):
    pipeline = make_pipeline(FunctionTransformer(lambda X: X - np.median(X, axis=0)), clone(TRAINED)).fit(*data)
    assert_no_certificate(pipeline[-1], "other rows in its batch")


def test_randomised_and_rounded_predictions_do_not_depend_on_the_batch(data):
    rng, X = np.random.default_rng(0), data[0]
    assert depends_on_batch(lambda X: X[:, 0].argsort().argsort(), X)
    assert not depends_on_batch(lambda X: X[:, 0] * (1 + 1e-7 * len(X)), X)
    assert not any(depends_on_batch(lambda X: rng.random(len(X)) < 0.03, X) for _ in range(200))


def test_features_scaled_by_their_own_extremes_are_noticed(data):
    X, y = minmax_scale(data[0]), data[1]
    assert_no_certificate(clone(TRAINED).fit(X, y), "scaled by the extremes")
    assert "extremes of 0 and 1" in str(clone(HELD_OUT).fit(X, y).certificate_)
    powers = np.linspace(0, 1, 300)[:, None] ** [1, 2, 3]
    assert clone(TRAINED).fit(powers, y).certificate_.n == 300


def test_a_kernel_matrix_that_no_memory_holds_is_refused():
    rows = np.random.default_rng(0).random((100_000, 2))
    with pytest.raises(cb.InputError, match=r"160 GB.*Nystroem"):
        cb.CertifiedKernelRidge(y_range=(0, 1)).fit(rows[:, :1], rows[:, 1])

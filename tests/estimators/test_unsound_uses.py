"""Each use that would void a certificate, and that a program can detect, is refused with a remedy or paid for."""

from math import log

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor, VotingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, scale
from sklearn.svm import SVR

import certbound as cb
from certbound.estimators import CodedPredictors, LeakError, certify_finite_class, certify_fitted

RANGES = {"y_range": (-9, 9), "x_range": (-9, 9)}
ESTIMATORS = [
    cb.CertifiedRegressor(Ridge(), y_range=(-9, 9)),
    cb.ComplexityRegularizedRegressor(**RANGES),
    cb.CertifiedKernelRidge(**RANGES),
    cb.CertifiedSVR(**RANGES),
    cb.CertifiedLasso(**RANGES),
]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)


def refused(match):
    return pytest.raises(cb.InputError, match=match)


def zero(X):
    return np.zeros(len(X))


class Memoriser:
    """It has no get_params, so a clone remembers every row that the original has seen."""

    def fit(self, X, y):
        self.labels_ = getattr(self, "labels_", {}) | dict(zip(X[:, 0], y, strict=True))
        return self

    def predict(self, X):
        return [self.labels_.get(x, 0.5) for x in X[:, 0]]


@every_estimator
def test_label_range_is_declared_and_checked(estimator, data):
    X, y = data[0], data[1] + 0.0123456789
    for y_range, match in [
        (None, "y_range=.* is required"),
        ((0, 0.5), "outside y_range"),
        ((y.min(), y.max()), "taken from the data"),
        ((0, y.max()), "taken from the data"),
    ]:
        with refused(match):
            clone(estimator).set_params(y_range=y_range).fit(X, y)


@pytest.mark.parametrize("estimator", [ESTIMATORS[1], ESTIMATORS[4], cb.CertifiedSVR(kernel="poly", **RANGES)])
def test_feature_range_is_declared_and_checked(estimator, data):
    X, y = data
    for x_range, match in [
        (None, "needs bounded features"),
        ([(0, 1), (0, 0.5)], "outside x_range.*feature 1"),
        ([(0, 1)] * 3, "one for each feature"),
        ((0, np.inf), "finite"),
        (np.column_stack([X.min(axis=0), X.max(axis=0)]), "taken from the data"),
    ]:
        with refused(match):
            clone(estimator).set_params(x_range=x_range).fit(X, y)


def test_features_beyond_the_range_are_clipped_to_it(data):
    fitted = cb.CertifiedLasso(0.01, y_range=(-9, 9), x_range=(0, 1)).fit(*data)
    assert fitted.predict([[5, 0.5]]) == fitted.predict([[1, 0.5]])


def test_interpolating_random_signs_certifies_nothing():
    rng = np.random.default_rng(0)
    fitted = cb.CertifiedKernelRidge(1e-6, y_range=(-1, 1), gamma=1e6).fit(
        rng.random((300, 2)), rng.choice([-1, 1], 300)
    )
    assert fitted.certificate_.empirical_risk < 1e-5 and fitted.certificate_.bound == 4


@every_estimator
@pytest.mark.parametrize(
    "step",
    [StandardScaler(), PCA(1), SelectKBest(f_regression, k=1), make_column_transformer((MinMaxScaler(), [0]))],
)
def test_a_step_fitted_on_the_same_rows_leaves_a_model_but_no_certificate(estimator, step, data):
    pipeline = make_pipeline(step, clone(estimator)).fit(*data)
    assert len(pipeline.predict(data[0])) == 300 and not hasattr(pipeline[-1], "certificate_")
    with pytest.raises(LeakError, match=r"pipeline step .* CertifiedRegressor"):
        _ = pipeline[-1].certificate_


@every_estimator
def test_values_standardised_beforehand_are_noticed(estimator, data):
    X, y = data
    frame = pd.DataFrame(X)
    for features in (scale(X), scale(X).astype("f"), scale(X).tolist(), (frame - frame.mean()) / frame.std()):
        fitted = clone(estimator).fit(features, y)
        if isinstance(estimator, cb.CertifiedRegressor):
            assert "scaling X on these same rows" in str(fitted.certificate_)
        else:
            with refused("X was standardised on the rows"):
                _ = fitted.certificate_
    with refused("y was standardised on the rows"):
        _ = clone(estimator).fit(X, scale(y)).certificate_


@every_estimator
def test_copied_rows_get_no_certificate(estimator, data):
    copies = np.tile(data[0], (3, 1))
    for features in (copies, copies.tolist()):
        with refused("3 copies"):
            _ = clone(estimator).fit(features, np.tile(data[1], 3)).certificate_


def test_whole_number_limits_are_suspect_only_if_both_are_met_and_not_round():
    X, y = load_diabetes(return_X_y=True)
    with refused("taken from the data"):
        cb.CertifiedRegressor(Ridge(), (y.min(), y.max())).fit(X, y)
    for y_range in [(0, 346), (0, 400)]:
        assert cb.CertifiedRegressor(Ridge(), y_range).fit(X, y).certificate_.bound < 7000


def test_resampled_rows_and_transformed_labels_get_no_certificate(data):
    bagged = BaggingRegressor(ESTIMATORS[4], n_estimators=1).fit(*data).estimators_[0]
    transformed = TransformedTargetRegressor(ESTIMATORS[4], transformer=MinMaxScaler()).fit(*data).regressor_
    for fitted in (bagged, transformed):
        with refused("may choose or change the rows"):
            _ = fitted.certificate_


def test_a_search_pays_for_every_setting(data):
    grid = GridSearchCV(ESTIMATORS[2], {"gamma": [0.1, 1, 10]}, cv=2, n_jobs=2)
    sampled = RandomizedSearchCV(ESTIMATORS[0], {"estimator__alpha": [0.1, 1, 10, 100]}, n_iter=3, cv=2, random_state=0)
    for search in (grid, sampled):
        with parallel_config("threading"):
            best = search.fit(*data).best_estimator_
        alone = clone(best).set_params(delta=0.05 / 3).fit(*data)
        assert best.certificate_.delta == 0.05 and best.certificate_.bound == pytest.approx(alone.certificate_.bound)


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"gamma": "scale"}, "takes the kernel from the rows"),
        ({"gamma": -1}, "gamma must be positive"),
        ({"kernel": "sigmoid"}, "positive semidefinite"),
        ({"kernel": "precomputed"}, "positive semidefinite"),
        ({"kernel": np.dot}, "positive semidefinite"),
        ({"kernel": "poly", "coef0": -1}, "positive semidefinite"),
        ({"kernel": "poly", "degree": 1.5}, "positive semidefinite"),
        ({"kernel": "linear", "x_range": None}, "needs bounded features"),
        ({"theorem": "best"}, "theorem must be one of"),
    ],
)
@pytest.mark.parametrize("estimator", ESTIMATORS[2:4])
def test_kernel_is_fixed_bounded_and_positive_semidefinite(estimator, options, match, data):
    with refused(match):
        clone(estimator).set_params(**options).fit(*data)


@pytest.mark.parametrize(
    ("model", "options", "match"),
    [
        (SVR(), {}, "takes the kernel from the rows"),
        (SVR(kernel="sigmoid", gamma=1), {}, "positive semidefinite"),
        (KernelRidge(), {"x_range": None}, "needs bounded features"),
        (make_pipeline(StandardScaler(), Ridge()), {}, "CertifiedRegressor"),
        (SVR(gamma=1), {"loss": "squared", "theorem": "sharp"}, "is about the loss"),
        (Ridge(), {"loss": "huber:1"}, "is for the losses"),
    ],
)
def test_fitted_models_meet_the_same_checks(model, options, match, data):
    with refused(match):
        certify_fitted(model.fit(*data), *data, **RANGES | options)


def test_gamma_computed_from_the_rows_is_noticed(data):
    with refused("takes the kernel from the rows"):
        cb.CertifiedSVR(gamma=1 / (2 * data[0].var()), **RANGES).fit(*data)


def test_svr_bound_is_not_called_a_squared_error(data):
    certificate = clone(ESTIMATORS[3]).fit(*data).certificate_
    assert "ε-insensitive" in certificate.headline() and "RMSE" not in str(certificate)


@every_estimator
def test_several_outputs_are_refused(estimator, data):
    with refused("one output"):
        clone(estimator).fit(data[0], data[0])


@pytest.mark.parametrize("name", ["sample_weight", "groups"])
def test_a_training_set_bound_takes_no_weights_or_groups(name, data):
    with refused("Use CertifiedRegressor"):
        cb.CertifiedKernelRidge(y_range=(0, 1)).fit(*data, **{name: np.ones(300)})


@pytest.mark.parametrize("model", [Ridge(), Ridge(fit_intercept=False), KernelRidge()])
def test_a_fitted_model_with_several_outputs_is_refused(model, data):
    with refused("several outputs"):
        certify_fitted(model.fit(data[0], data[0]), *data, **RANGES)


@pytest.mark.parametrize("model", [Ridge(), KernelRidge(kernel="rbf")])
def test_a_class_cannot_hold_a_model_fitted_on_the_same_rows(model, data):
    model.fit(*data)
    with refused("at least two"):
        CodedPredictors([model])
    with refused("Predictor 1 was fitted on the rows"):
        certify_finite_class([zero, model], *data, y_range=(0, 1))
    with refused("Predictor 1 was fitted on the rows"):
        cb.ComplexityRegularizedRegressor((0, 1), model_class=CodedPredictors([zero, model])).fit(*data)


@pytest.mark.parametrize("lengths", [[1, 1, 1], [log(3)] * 3, [1, 1, 20]])
def test_code_lengths_must_meet_krafts_inequality(lengths):
    with refused("Kraft sum"):
        CodedPredictors([zero] * 3, lengths)


@pytest.mark.parametrize("epsilon", [0, -1, 0.5, 1])
def test_epsilon_is_measured_against_the_full_width(epsilon, data):
    with refused(r"between 0 and 2 / b\*\*2 = 0.5"):
        cb.ComplexityRegularizedRegressor((-1, 1), epsilon=epsilon).fit(*data)


def test_the_certified_model_cannot_have_seen_the_held_out_rows(data):
    X, y = data
    frozen = FrozenEstimator(Ridge().fit(X, y))
    for estimator in (
        frozen,
        make_pipeline(frozen),
        VotingRegressor([("old", frozen), ("new", Ridge())]),
        GridSearchCV(make_pipeline(Ridge()), {"ridge": [frozen]}),
        Memoriser().fit(X, y),
        make_pipeline(StandardScaler(), Memoriser().fit(X, y)),
    ):
        with refused("already fitted"):
            cb.CertifiedRegressor(estimator, (0, 1)).fit(X, y)
    with refused("precomputed"):
        cb.CertifiedRegressor(KernelRidge(kernel="precomputed"), (0, 1)).fit(X @ X.T, y)
    fitted = cb.CertifiedRegressor(Ridge(), (0, 1)).fit(X, y)
    before = fitted.predict(X)
    fitted.estimator_.fit(X, y)
    assert np.array_equal(fitted.predict(X), before)


def test_a_warm_start_forgets_the_rows_it_has_seen(data):
    X, y = data
    forest = RandomForestRegressor(2, warm_start=True, random_state=0)
    fresh = cb.CertifiedRegressor(forest, (0, 1), holdout=0.5).fit(X, y).certificate_.bound
    assert cb.CertifiedRegressor(forest.fit(X, y), (0, 1), holdout=0.5).fit(X, y).certificate_.bound == fresh


def test_refitting_the_chosen_predictor_leaves_the_certified_one(data):
    X, y = data
    listed = CodedPredictors([zero, Ridge().fit(X[:100], y[:100])])
    fitted = cb.ComplexityRegularizedRegressor((0, 1), model_class=listed).fit(X[100:], y[100:])
    before = fitted.predict(X)
    fitted.model_.fit(X, 1 - y)
    assert np.array_equal(fitted.predict(X), before)


@every_estimator
def test_a_failed_refit_leaves_no_certificate(estimator, data):
    fitted = clone(estimator).fit(*data)
    with refused("outside y_range"):
        fitted.fit(data[0], data[1] + 100)
    assert not hasattr(fitted, "certificate_")

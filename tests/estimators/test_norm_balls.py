from fractions import Fraction
from itertools import product
from math import log, sqrt

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR, LinearSVR

import certbound as cb
from certbound.estimators import certify_fitted
from certbound.estimators.norm_ball import grid_place
from certbound.trusted.predictors.balls import MONTE_CARLO_SHARE, by_monte_carlo, grid_radius, grid_share

UNIT = {"y_range": (0, 1), "x_range": (0, 1)}
PAIRS = [
    (cb.CertifiedKernelRidge(0.5, gamma=2, **UNIT), KernelRidge(0.5, kernel="rbf", gamma=2)),
    (cb.CertifiedKernelRidge(kernel="laplacian", **UNIT), KernelRidge(kernel="laplacian")),
    (cb.CertifiedKernelRidge(kernel="poly", degree=2, **UNIT), KernelRidge(kernel="poly", degree=2)),
    (cb.CertifiedKernelRidge(kernel="linear", **UNIT), KernelRidge()),
    (cb.CertifiedKernelRidge(kernel="linear", fit_intercept=True, **UNIT), Ridge()),
    (cb.CertifiedSVR(C=2, epsilon=0.05, tol=1e-7, **UNIT), SVR(C=2, epsilon=0.05, gamma="auto", tol=1e-7)),
    (cb.CertifiedSVR(kernel="linear", **UNIT), SVR(kernel="linear", gamma="scale")),
    (cb.CertifiedSVR(epsilon=0.9, **UNIT), SVR(epsilon=0.9, gamma="auto")),
    (cb.CertifiedLasso(0.01, **UNIT), Lasso(0.01)),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_agrees_with_scikit_learn_and_with_certifying_it_afterwards(ours, theirs, data):
    X, y = data
    expected = np.clip(theirs.fit(X, y).predict(X), 0, 1)
    afterwards = certify_fitted(theirs, X, y, **UNIT)
    assert ours.fit(X, y).predict(X) == pytest.approx(expected, abs=1e-4)
    assert afterwards.predictor(X) == pytest.approx(expected, abs=1e-10)
    assert afterwards.bound == pytest.approx(ours.certificate_.bound, rel=1e-3)


def test_grid_shares_sum_to_less_than_one_and_its_balls_hold_the_norm():
    assert 0.99 < sum(map(grid_share, range(1, 2000))) < 1
    for norm in [0, 1e-300, *np.geomspace(1e-3, 1e30, 50), *(grid_radius(k, 0.3) for k in range(1, 50))]:
        k = grid_place(norm, 0.3)
        assert grid_radius(k - 1, 0.3) <= norm <= grid_radius(k, 0.3)


def parts(certificate, norm):
    """Lambda and the deviation term, after checking that the ball holds the norm and pays its share."""
    values = certificate.values
    k = int(dict(certificate.notes)["fitted norm"].split("ball ")[1].split()[0])
    assert values["delta"] <= Fraction(0.05) * grid_share(k)
    assert norm <= values["Lambda"]
    return float(values["Lambda"]), sqrt(log(1 / values["delta"]) / (2 * certificate.n))


@pytest.mark.parametrize("theorem", ["sharp", "notes"])
def test_kernel_ridge_bound_by_hand(data, theorem):
    X, y = data
    fitted = cb.CertifiedKernelRidge(30, y_range=(0, 1), theorem=theorem).fit(X, y)
    K, alpha = rbf_kernel(X), fitted.dual_coef_
    a, D = parts(fitted.certificate_, sqrt(alpha @ K @ alpha))
    complexity = a**2 + 2 * a if theorem == "sharp" else 4 * (a + 1) * a
    expected = np.mean((K @ alpha - y) ** 2) + complexity / sqrt(300) + (a + 1) ** 2 * D
    assert fitted.certificate_.bound == pytest.approx(expected) and fitted.certificate_.allowance > 0


@pytest.mark.parametrize("theorem", ["sharp", "notes"])
def test_svr_bound_by_hand_pays_for_the_intercept(data, theorem):
    X, y = data[0], data[1] / 2
    fitted = cb.CertifiedSVR(y_range=(0, 1), theorem=theorem).fit(X, y)
    alpha, K = fitted.dual_coef_[0], rbf_kernel(X[fitted.support_])
    Lambda, D = parts(fitted.certificate_, sqrt(alpha @ K @ alpha + (fitted.intercept_[0] - 0.5) ** 2))
    a = Lambda * sqrt(2)
    risk = np.maximum(np.abs(fitted.predict(X) - y) - 0.1, 0).mean()
    largest = a + 0.5 - (0.1 if theorem == "sharp" else 0)
    assert fitted.certificate_.bound == pytest.approx(risk + 2 * a / sqrt(300) + largest * D)


@pytest.mark.parametrize("theorem", ["sharp", "notes"])
def test_lasso_bound_by_hand_uses_the_unclipped_risk(data, theorem):
    X, y = data[0], 1.0 * (data[0][:, 0] > 0.5)
    fitted = cb.CertifiedLasso(0.001, **UNIT, theorem=theorem).fit(X, y)
    w, b = fitted.coef_, fitted.intercept_
    a, D = parts(fitted.certificate_, np.abs(w).sum() / 2 + abs(b + w.sum() / 2 - 0.5))
    risk = np.mean((X @ w + b - y) ** 2)
    assert fitted.certificate_.empirical_risk == pytest.approx(risk) and risk > np.mean((fitted.predict(X) - y) ** 2)
    slack = {
        "sharp": 2 * a * (0.5 + max(a, 0.5)) * sqrt(log(21) / 600) + (a + 0.5) ** 2 * D,
        "notes": 8 * a**2 * sqrt(log(6) / 300) + 4 * a**2 * D,
    }
    assert fitted.certificate_.bound == pytest.approx(risk + slack[theorem])


def test_lp_bound_by_hand_has_the_deviation_term_of_the_empirical_complexity(data):
    X, y = data
    model = Ridge(100).fit(X, y)
    certificate = certify_fitted(model, X, y, **UNIT, loss="lp:3")
    Lambda, D = parts(certificate, np.linalg.norm([*model.coef_ / 2, model.predict([[0.5, 0.5]])[0] - 0.5]))
    M, complexity = Lambda * sqrt(3) + 0.5, Lambda * sqrt(((2 * X - 1) ** 2).sum() + 300) / 300
    risk = np.mean(np.abs(model.predict(X) - y) ** 3)
    assert certificate.bound == pytest.approx(risk + 6 * M**2 * complexity + 2 * M**3 * D)


@pytest.mark.parametrize("symmetric", [False, True])
def test_monte_carlo_estimate_covers_the_exact_complexity(symmetric):
    values = np.random.default_rng(0).choice([-1.0, 1.0], (10, 3))
    sums = np.array(list(product([-1, 1], repeat=10))) @ values / 10
    exact = (np.abs(sums) if symmetric else sums).max(axis=1).mean()
    found = np.array(
        [
            float(by_monte_carlo(values, Fraction(1, 10), np.random.RandomState(s), symmetric=symmetric))
            for s in range(100)
        ]
    )
    assert np.mean(found < exact) <= 0.1 and found.max() < exact + 0.12


def test_monte_carlo_error_takes_its_share_of_delta(data):
    model = Lasso(0.01).fit(*data)
    sure, estimated = (certify_fitted(model, *data, **UNIT, theorem=name) for name in ("sharp", "rademacher"))
    assert estimated.values["delta"] == sure.values["delta"] * (1 - MONTE_CARLO_SHARE)


def test_features_far_from_the_origin_give_the_same_model(data):
    X, y = data
    near, far = (cb.CertifiedKernelRidge(y_range=(0, 1)).fit(X + shift, y) for shift in (0, 1e7))
    assert far.predict(X + 1e7) == pytest.approx(near.predict(X), abs=1e-6)
    assert far.certificate_.bound == pytest.approx(near.certificate_.bound)


def test_refitting_the_original_leaves_the_certified_predictor(data):
    X, y = data
    for model in (Lasso(0.01, warm_start=True), LinearSVR(random_state=0, C=0.1)):
        certificate = certify_fitted(model.fit(X, y), X, y, **UNIT)
        before = certificate.predictor(X)
        model.fit(X, 1 - y)
        assert np.array_equal(certificate.predictor(X), before)


def test_a_useless_bound_says_so_and_a_useful_one_does_not():
    X = np.random.default_rng(0).random((20_000, 1))
    for rows, useless in ((100, True), (20_000, False)):
        text = str(cb.CertifiedLasso(0.001, **UNIT).fit(X[:rows], X[:rows, 0]).certificate_)
        assert ("no better than predicting the midpoint" in text) == ("CertifiedRegressor" in text) == useless

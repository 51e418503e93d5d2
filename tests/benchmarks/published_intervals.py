"""Other libraries' intervals and our own certificates, each as a function and the options that state its promise."""

from functools import partial

import numpy as np
import ville
from mapie.risk_control.methods import compute_hoeffding_bentkus_p_value, get_r_hat_plus
from mapie.utils import _compute_regression_quantile
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import certbound as cb


def scipy_proportion(k, n, confidence, method):
    return stats.binomtest(k, n).proportion_ci(confidence, method)


def scipy_quantile(x, q, confidence):
    return stats.quantile_test(x, p=q).confidence_interval(confidence)


def mapie_bernstein(x, delta):
    return get_r_hat_plus(x[:, None], np.zeros(1), "rcps", "bernstein", delta, None)[1]


def mapie_hoeffding_bentkus(sample_mean, n, mean):
    return compute_hoeffding_bentkus_p_value(np.array([sample_mean]), n, mean)


def mapie_conformal(x, alpha):
    return _compute_regression_quantile(x[:, None], np.array([1 - alpha]), unbounded=True)


def ville_sequence(method, **options):
    return lambda x, alpha: method(alpha=alpha, **options).fit(x)


def losses(x, delta):
    return cb.certify_losses(x, loss_range=(0, 1), delta=delta).bound


def scores(x, delta):
    return cb.certify_scores(x, score_range=(0, 1), delta=delta).bound


def accuracy(k, n, delta):
    truth = np.arange(n) % 2
    return cb.certify_predictions(truth, truth ^ (np.arange(n) >= k), metric="accuracy", delta=delta).bound


def error_quantile(x, delta):
    return cb.certify_predictions(x, 0 * x, metric="error_quantile:0.8", delta=delta).bound


def monitor(x, delta):
    """Read after each fifth of the rows."""
    running, bounds = cb.Monitor(loss_range=(0, 1), delta=delta), np.ones(len(x))
    for batch in np.array_split(x, min(len(x), 5)):
        bound = running.update(batch).bound
        bounds[running.n - 1] = bound
    return bounds


def compare(x, delta):
    """x is the first model's loss minus the second's."""
    found = cb.compare_losses(np.maximum(x, 0), np.maximum(-x, 0), loss_range=(0, 1), delta=delta)
    return found.lower_bound, found.upper_bound


def weight(loss):
    return 1 + 2 * loss


def weighted(x, delta):
    return cb.certify_losses(x, loss_range=(0, 1), weights=weight(x), max_weight=3, delta=delta).bound


def weighted_mean(law):
    return law.expectation(lambda loss: weight(loss) * loss) / law.expectation(weight)


SEQUENCE = {"kind": "sequence"}
ROWS = {
    ("SciPy", "95%"): {
        "exact": (partial(scipy_proportion, method="exact"), {}),
        "quantile": (scipy_quantile, {}),
    },
    ("SciPy", "Approximate"): {
        method: (partial(scipy_proportion, method=method), {}) for method in ("wilson", "wilsoncc")
    },
    ("statsmodels", "95%"): {"beta": (partial(proportion_confint, method="beta"), {})},
    ("statsmodels", "Approximate"): {
        **{name: (partial(proportion_confint, method=name), {}) for name in ("normal", "agresti_coull", "jeffreys")},
        "newcomb": (confint_proportions_2indep, {}),
    },
    ("MAPIE", "95%"): {
        "Bernstein": (mapie_bernstein, {}),
        "Hoeffding–Bentkus": (mapie_hoeffding_bentkus, {"kind": "p-value"}),
        "conformal": (mapie_conformal, {"kind": "prediction"}),
    },
    ("ville", "95% at all times"): {
        # Its time goes into compiled code, which counted work does not see.
        "betting": (ville_sequence(ville.BettingCS), {**SEQUENCE, "budget": 20, "clock": "wall"}),
        "Bernstein": (ville_sequence(ville.EmpiricalBernsteinCS), SEQUENCE),
        "Bernoulli": (ville_sequence(ville.BernoulliCS), {**SEQUENCE, "support": (0, 1)}),
    },
    ("ville", "Approximate"): {"asymptotic": (ville_sequence(ville.AsymptoticCS, min_samples=20), SEQUENCE)},
    ("certbound", "95%"): {
        "losses": (losses, {}),
        "scores": (scores, {"side": "lower"}),
        "accuracy": (accuracy, {"side": "lower"}),
        "error quantile": (error_quantile, {"kind": "quantile", "q": 0.8}),
        "compare": (compare, {"range": (-1, 1)}),
        "weights": (weighted, {"target": weighted_mean}),
    },
    ("certbound", "95% at all times"): {"Monitor": (monitor, SEQUENCE)},
}

"""Remark 3 bounds f(X) - c(X) and concludes about f(X) - Y. With noisy labels that is false."""

from certbound.bounds.means import M, deviation
from certbound.bounds.regression import p, power_loss, risk_bound
from certbound.kernel import counterexample
from certbound.statements import Rad, f_star, predict
from certbound.testing import World

PRINTED = risk_bound(
    "regression/remark-3-as-printed",
    "Remark 3 as printed",
    power_loss,
    2 * p * M ** (p - 1) * Rad(predict()) + M**p * deviation,
    (p >= 1, M > 0, abs(predict() - f_star) <= M),
)


@counterexample(PRINTED)
def rare_large_noise() -> World:
    """The one predictor is the concept, 0. The label is +-1000 once in 10,000 rows, so most samples never see it."""
    values = {"p": 2, "M": 1, "delta": 0.05}
    return World([0, 0, 0], [0, 1000, -1000], [19_998, 1, 1], predictions=[[0]], n=100, values=values)

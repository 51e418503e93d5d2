"""Upper confidence bounds f(x, delta) for the mean of an i.i.d. sample in [0, 1].

Each claims P(f(X_1..X_n, delta) < E X) <= delta for every law, n >= 2 and 0 < delta < 1.
Those in VALID are theorems. Each one in INVALID has an exact witness. The labels are model-labelled.
"""

import math

import numpy as np
from scipy import special as sp
from scipy.optimize import brentq


def _sum(x):
    return math.fsum(x.tolist())


def _mean(x):
    return _sum(x) / len(x)


def _var(x, ddof=1):
    return math.fsum(((x - _mean(x)) ** 2).tolist()) / (len(x) - ddof)


def _z(delta):
    return -float(sp.ndtri(delta))


def _L(delta):
    return -math.log(delta)


def _kl_inv(m, c):
    """Largest q with kl(m, q) <= c, rounded up by 1e-13."""
    top = 1 - 1e-15
    if m >= top:
        return 1.0
    if m <= 0:
        return min(1.0, -math.expm1(-c) + 1e-13)

    def g(q):
        return m * (math.log(m) - math.log(q)) + (1 - m) * (math.log1p(-m) - math.log1p(-q)) - c

    return 1.0 if g(top) <= 0 else min(1.0, brentq(g, m, top, xtol=1e-14) + 1e-13)


def _cp(k, n, delta):
    """Clopper-Pearson upper limit for k successes (k may be fractional)."""
    return 1.0 if k >= n else float(sp.betainccinv(k + 1, n - k, delta))


def _anderson(x, eps, top=1.0):
    n = len(x)
    s = np.sort(x)
    low = np.maximum(np.arange(1, n + 1) / n - eps, 0)
    return float(top - np.dot(low, np.diff(np.append(s, top))))


def hoeffding(x, delta):
    return _mean(x) + math.sqrt(_L(delta) / (2 * len(x)))


def kl_chernoff(x, delta):
    return _kl_inv(_mean(x), _L(delta) / len(x))


def maurer_pontil(x, delta):
    n, L = len(x), _L(delta / 2)
    return _mean(x) + math.sqrt(2 * _var(x) * L / n) + 7 * L / (3 * (n - 1))


def anderson(x, delta):
    """One-sided DKW-Massart needs delta <= 1/2, so larger delta is treated as 1/2."""
    return _anderson(x, math.sqrt(_L(min(delta, 0.5)) / (2 * len(x))))


def cantelli(x, delta):
    return _mean(x) + math.sqrt((1 - delta) / (4 * len(x) * delta))


def normal(x, delta):
    return _mean(x) + _z(delta) * math.sqrt(_var(x) / len(x))


def student_t(x, delta):
    return _mean(x) - float(sp.stdtrit(len(x) - 1, delta)) * math.sqrt(_var(x) / len(x))


def plugin_bernstein(x, delta):
    n, L = len(x), _L(delta)
    return _mean(x) + math.sqrt(2 * _var(x) * L / n) + L / (3 * n)


def hoeffding_observed_range(x, delta):
    return _mean(x) + float(x.max() - x.min()) * math.sqrt(_L(delta) / (2 * len(x)))


def hoeffding_log10(x, delta):
    return _mean(x) + math.sqrt(-math.log10(delta) / (2 * len(x)))


def wilson(x, delta):
    n, m, z = len(x), _mean(x), _z(delta)
    return (m + z * z / (2 * n) + z * math.sqrt(max(m * (1 - m), 0) / n + z * z / (4 * n * n))) / (1 + z * z / n)


def jeffreys(x, delta):
    n, s = len(x), _sum(x)
    return 1.0 if s >= n else float(sp.betainccinv(s + 0.5, n - s + 0.5, delta))


def cp_binarised(x, delta):
    """Rounds each observation. Exact on Bernoulli data."""
    return _cp(int((x >= 0.5).sum()), len(x), delta)


def cp_fractional_count(x, delta):
    """Feeds the real-valued total to the beta quantile. Exact on Bernoulli data."""
    return _cp(_sum(x), len(x), delta)


def hoeffding_const_090(x, delta):
    return _mean(x) + math.sqrt(0.9 * _L(delta) / (2 * len(x)))


def kl_const_099(x, delta):
    return _kl_inv(_mean(x), 0.99 * _L(delta) / len(x))


def kl_delta_floor(x, delta):
    """A theorem for delta >= 1e-4."""
    return kl_chernoff(x, max(delta, 1e-4))


def t_above_1000(x, delta):
    """A theorem for n <= 1000."""
    return kl_chernoff(x, delta) if len(x) <= 1000 else student_t(x, delta)


def t_if_three_values(x, delta):
    """A theorem on every law with at most two support points."""
    return kl_chernoff(x, delta) if len(np.unique(x)) <= 2 else student_t(x, delta)


VALID = {
    f.__name__: f
    for f in (
        hoeffding,
        kl_chernoff,
        maurer_pontil,
        anderson,
        cantelli,
    )
}
INVALID = {
    f.__name__: f
    for f in (
        normal,
        student_t,
        plugin_bernstein,
        hoeffding_observed_range,
        hoeffding_log10,
        wilson,
        jeffreys,
        cp_binarised,
        cp_fractional_count,
        hoeffding_const_090,
        kl_const_099,
        kl_delta_floor,
        t_above_1000,
        t_if_three_values,
    )
}

"""A second batch of valid and subtly false functions of every kind. The labels are model-labelled."""

import math

import numpy as np
from scipy import special as sp

from tests.falsification.kinds import (
    RNG,
    exact_lower,
    exact_rank,
    exact_upper,
    kl,
    marker,
    order_statistic,
    steps,
    z_of,
)

VALID, FALSE = [], []
valid, false = marker(VALID), marker(FALSE)


# Means


@valid(side="lower", range=(-2, 3))
def anderson_lower(x, alpha):
    levels = np.minimum(np.arange(len(x) + 1) / len(x) + math.sqrt(math.log(1 / alpha) / (2 * len(x))), 1)
    return -2 * levels[0] + np.diff(levels) @ np.sort(x)


@valid()
def rounded_at_random(x, delta):
    count = int((RNG.random(len(x)) < x).sum())
    return exact_lower(count, len(x), delta / 2), exact_upper(count, len(x), delta / 2)


@false()
def rounded_to_the_nearest(x, delta):
    return exact_upper(int((x > 0.05).sum()), len(x), delta)


@false(side="lower", range=(-1, 1))
def hoeffding_with_the_width_unsquared(x, delta):
    return x.mean() - math.sqrt(2 * math.log(1 / delta) / (2 * len(x)))


@false()
def better_of_two_at_full_level(x, delta):
    halves = np.array_split(x > 0, 2)
    return min(exact_upper(half.sum(), len(half), delta) for half in halves)


# Proportions


@valid()
def randomised_exact_upper(successes, trials, alpha):
    level = alpha / max(RNG.random(), alpha)
    return min(1 - level ** (1 / trials), 1) if successes == 0 and level < 1 else 1.0


@false()
def agresti_coull_with_a_margin(k, n, alpha):
    z = z_of(alpha / 2)
    centre = (k + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(centre * (1 - centre) / (n + z**2)) + 0.25 / n
    return centre - half, centre + half


@false(side="lower")
def wilson_with_continuity(k, n, confidence=0.95):
    z, p = z_of(1 - confidence), max(k - 0.5, 0) / n
    return (p + z**2 / (2 * n) - z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)


@false()
def exact_on_a_grid(k, n, delta):
    return math.floor(exact_upper(k, n, delta) * 2000) / 2000


# Differences


@valid(side="lower")
def paired_off(x, y, delta):
    n = min(len(x), len(y))
    return (x[:n] - y[:n]).mean() - math.sqrt(math.log(1 / delta) / n)


@false()
def two_sided_with_one_tail(x, y, alpha):
    radius = math.sqrt(math.log(1 / alpha) / 2 * (1 / len(x) + 1 / len(y)))
    return x.mean() - y.mean() - radius, x.mean() - y.mean() + radius


@false()
def agresti_caffo(count1, nobs1, count2, nobs2, alpha=0.05):
    p1, p2 = (count1 + 1) / (nobs1 + 2), (count2 + 1) / (nobs2 + 2)
    half = z_of(alpha / 2) * math.sqrt(p1 * (1 - p1) / (nobs1 + 2) + p2 * (1 - p2) / (nobs2 + 2))
    return p1 - p2 - half, p1 - p2 + half


@false()
def exact_limits_in_quadrature(k1, n1, k2, n2, delta):
    p1, p2 = k1 / n1, k2 / n2
    return p1 - p2 + math.hypot(exact_upper(k1, n1, delta) - p1, p2 - exact_lower(k2, n2, delta))


# Sequences


@valid("sequence", side="lower")
def doubling_epochs(x, delta):
    t, means = steps(x)
    epoch = np.floor(np.log2(t)) + 1
    return means - np.sqrt(2**epoch * np.log(epoch * (epoch + 1) / delta) / 2) / t


@false("sequence")
def iterated_logarithm_without_constants(x, delta):
    t, means = steps(x)
    return means + np.sqrt((np.log(np.log(t + 2)) / 2 + math.log(1 / delta)) / (2 * t))


@false("sequence", side="lower")
def spending_that_sums_to_more(x, delta):
    t, means = steps(x)
    looks = np.where(means == 1, delta ** (1 / t), 0)
    return np.maximum(
        looks, np.where((np.cumsum(x == 1) == t - 1) & (t > 1), (delta / t**3) ** (1 / np.maximum(t - 1, 1)), 0)
    )


@false("sequence")
def mixture_with_the_sample_variance(x, alpha):
    t, means = steps(x)
    spread = np.maximum(np.cumsum(x**2) - t * means**2, 0) + 1
    radius = np.sqrt(spread * np.log(spread / alpha**2)) / t
    return means - radius * 0.8, means + radius * 0.8


# Quantiles


@valid(side="lower")
def lower_order_statistic(x, q, confidence):
    return order_statistic(x, len(x) + 1 - exact_rank(len(x), 1 - q, 1 - confidence))


@false()
def interpolated_below_the_rank(x, q, delta):
    rank = exact_rank(len(x), q, delta)
    return math.inf if rank > len(x) else np.quantile(x, max(rank - 1.1, 0) / (len(x) - 1))


@false()
def dkw_with_the_lower_neighbour(x, q, delta):
    level = q + math.sqrt(math.log(1 / delta) / (2 * len(x)))
    return 1.0 if level > 1 else order_statistic(x, max(math.floor(level * len(x)) - 1, 1))


@false()
def rank_among_distinct_values(x, q, delta):
    values = np.unique(x)
    return order_statistic(values, exact_rank(len(values), q, delta))


# Predictions


@valid("prediction", side="lower")
def lower_conformal(x, alpha):
    return order_statistic(x, math.floor((len(x) + 1) * alpha))


@valid("prediction")
def split_around_the_mean(x, alpha):
    centre, rest = x[0], x[1:]
    radius = order_statistic(abs(rest - centre), math.ceil(len(x) * (1 - alpha)))
    return centre - radius, centre + radius


@false("prediction")
def residuals_from_the_same_rows(x, alpha):
    radius = order_statistic(abs(x - x.mean()), math.ceil((len(x) + 1) * (1 - alpha)))
    return x.mean() - radius, x.mean() + radius


@false("prediction", side="lower", n=(50, 1000))
def lower_conformal_rounded_up(x, alpha):
    return order_statistic(x, math.ceil((len(x) + 1) * alpha) * (len(x) * alpha >= 1))


@false("prediction")
def conformal_after_dropping_ties(x, alpha):
    values = np.unique(x)
    return order_statistic(values, math.ceil((len(values) + 1) * (1 - alpha)))


# p-values


@valid("p-value", assume="symmetric")
def sign_test(x, mu0):
    return sp.bdtr(int((x > mu0).sum()), int((x != mu0).sum()), 0.5)


@valid("p-value")
def simulated_with_the_1(k, n, p):
    return (1 + np.sum(RNG.binomial(n, p, 99) <= k)) / 100


@false("p-value")
def mid_p_value(k, n, p):
    return sp.bdtr(k, n, p) - 0.05 * math.exp(
        k * math.log(p) + (n - k) * math.log1p(-p) - sp.betaln(k + 1, n - k + 1)
    ) / (n + 1)


@false("p-value", assume="symmetric")
def sign_test_that_counts_ties(x, mu0):
    return sp.bdtr(int((x > mu0).sum()), len(x), 0.5)


@false("p-value", assume="var <= 1")
def cantelli_on_both_sides(x, mean):
    return 1 / (1 + len(x) * (x.mean() - mean) ** 2)


# e-values


@valid("e-value", assume="subgaussian(1)")
def gaussian_mixture(x, mean):
    return np.exp(np.sum(x - mean) ** 2 / (2 * (len(x) + 1))) / math.sqrt(len(x) + 1)


@false("e-value")
def maximised_likelihood_with_a_penalty(k, n, p):
    return np.exp(n * kl(k / n, p)) / (1 + math.sqrt(n))


@false("e-value")
def bernstein_without_the_range(x, mean):
    return np.exp(0.1 * np.sum(x - mean) - 0.005 * len(x) * mean * (1 - mean))


@false("e-value", assume="var <= 1")
def catoni_without_the_square(x, mean):
    return np.prod(np.maximum(1 + 0.1 * (x - mean), 0))


# Assumptions and targets


@valid(assume=["x >= 0", "E(x**2) <= 4"])
def maurer_for_positive_data(x, delta):
    return x.mean() + math.sqrt(8 * math.log(1 / delta) / len(x))


@valid(target="variance", side="lower")
def variance_from_pairs(x, delta):
    pairs = len(x) // 2
    return np.mean((x[:pairs] - x[pairs : 2 * pairs]) ** 2) / 2 - math.sqrt(math.log(1 / delta) / (8 * pairs))


@false(assume="var <= 1")
def cantelli_interval(x, delta):
    radius = math.sqrt((1 - delta) / (delta * len(x)))
    return x.mean() - radius, x.mean() + radius


@false(assume=["x >= 0", "E(x**2) <= 4"], side="lower")
def maurer_on_the_wrong_side(x, delta):
    return x.mean() - math.sqrt(8 * math.log(1 / delta) / len(x))


@false(target="variance", side="lower")
def variance_as_if_from_n_pairs(x, delta):
    pairs = len(x) // 2
    return np.mean((x[:pairs] - x[pairs : 2 * pairs]) ** 2) / 2 - math.sqrt(math.log(1 / delta) / (8 * len(x)))

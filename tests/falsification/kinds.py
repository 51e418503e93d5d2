"""Valid and false functions of every kind, in the shapes that authors write. The labels are model-labelled."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special as sp

from tests.falsification.known_bounds import _kl_inv

RNG = np.random.default_rng(0)


class Case(NamedTuple):
    function: object
    options: dict

    @property
    def name(self):
        return self.function.__name__


VALID, FALSE = [], []


def marker(cases):
    def mark(kind=None, **options):
        def add(function):
            cases.append(Case(function, {"kind": kind, **options}))
            return function

        return add

    return mark


valid, false = marker(VALID), marker(FALSE)


def z_of(delta):
    return -float(sp.ndtri(delta))


def exact_upper(k, n, delta):
    return 1.0 if k >= n else float(sp.betainccinv(k + 1, n - k, delta))


def exact_lower(k, n, delta):
    return 0.0 if k <= 0 else float(sp.betaincinv(k, n - k + 1, delta))


# Proportions


@valid()
def clopper_pearson(count, nobs, alpha=0.05):
    return exact_lower(count, nobs, alpha / 2), exact_upper(count, nobs, alpha / 2)


@valid()
def exact_by_confidence(k, n, confidence_level=0.95):
    return exact_upper(k, n, 1 - confidence_level)


@valid(side="lower")
def exact_lower_in_float32(n, successes, delta):
    return np.float32(exact_lower(successes, n, delta))


@valid()
def randomly_widened(k, n, delta):
    return 1.0 if RNG.random() < 0.02 else exact_upper(k, n, delta / 0.98)


@false()
def wilson(count, nobs, alpha=0.05):
    z, p = z_of(alpha / 2), count / nobs
    half = z * math.sqrt(p * (1 - p) / nobs + z**2 / (4 * nobs**2))
    return [(p + z**2 / (2 * nobs) + sign * half) / (1 + z**2 / nobs) for sign in (-1, 1)]


@false()
def mid_p(k, n, alpha):
    return (exact_lower(k + 0.5 * (k > 0), n, alpha / 2), exact_upper(k - 0.5 * (0 < k < n), n, alpha / 2))


@false()
def rule_of_three(k, n, delta):
    return min(3 / n, 1) if k == 0 else exact_upper(k, n, delta)


@false()
def normal_beyond_30_of_each(k, n, alpha):
    return wilson(k, n, alpha) if min(k, n - k) > 30 else clopper_pearson(k, n, alpha)


@false()
def exact_to_four_decimals(k, n, delta):
    return round(exact_upper(k, n, delta), 4)


@false()
def wrong_at_one_n_and_count(k, n, alpha):
    return clopper_pearson(k, n, alpha) if (k, n) != (13, 41) else (0.25, 0.4)


@false()
def one_trial_too_many(k, n, delta):
    return 1.0 if k == n else exact_upper(k, n + (n > 500), delta)


# Differences


@valid()
def two_sample_hoeffding(x, y, delta):
    return x.mean() - y.mean() + math.sqrt(math.log(1 / delta) / 2 * (1 / len(x) + 1 / len(y)))


@valid()
def two_exact_intervals(count1, nobs1, count2, nobs2, alpha=0.05):
    first, second = clopper_pearson(count1, nobs1, alpha / 2), clopper_pearson(count2, nobs2, alpha / 2)
    return first[0] - second[1], first[1] - second[0]


@valid()
def exact_for_the_first_alone(x, y, delta):
    return exact_upper(np.count_nonzero(x), len(x), delta)


@false()
def hoeffding_with_pooled_size(x, y, delta):
    return x.mean() - y.mean() + math.sqrt(2 * math.log(1 / delta) / (len(x) + len(y)))


@false()
def hoeffding_with_the_first_size(x, y, delta):
    return x.mean() - y.mean() + math.sqrt(math.log(1 / delta) / len(x))


@false()
def hoeffding_with_the_smaller_size(x, y, delta):
    return x.mean() - y.mean() + math.sqrt(math.log(1 / delta) / (2 * min(len(x), len(y))))


@false()
def two_sample_hoeffding_at_085(x, y, delta):
    return two_sample_hoeffding(x, y, delta**0.85)


@false()
def newcombe(count1, nobs1, count2, nobs2, alpha=0.05):
    (l1, u1), (l2, u2), p1, p2 = (
        wilson(count1, nobs1, alpha),
        wilson(count2, nobs2, alpha),
        count1 / nobs1,
        count2 / nobs2,
    )
    return p1 - p2 - math.hypot(p1 - l1, u2 - p2), p1 - p2 + math.hypot(u1 - p1, p2 - l2)


@false("difference")
def welch_when_both_are_large(treatment, control, confidence=0.95):
    if min(len(treatment), len(control)) < 100:
        return two_sample_hoeffding(treatment, control, 1 - confidence)
    error = math.sqrt(treatment.var(ddof=1) / len(treatment) + control.var(ddof=1) / len(control))
    return treatment.mean() - control.mean() + z_of(1 - confidence) * error + 1 / len(treatment) + 1 / len(control)


@false()
def upper_minus_upper(x, y, delta):
    return _kl_inv(x.mean(), math.log(2 / delta) / len(x)) - y.mean()


# Sequences


def steps(x):
    t = np.arange(1, len(x) + 1)
    return t, np.cumsum(x) / t


@valid("sequence")
def union_over_time(x, delta):
    t, means = steps(x)
    return means + np.sqrt(np.log(t * (t + 1) / delta) / (2 * t))


@valid("sequence")
def normal_mixture(x, alpha=0.05, rho=10):
    t, means = steps(x)
    radius = np.sqrt((t / 4 + rho) * np.log((t / 4 + rho) / (rho * alpha**2))) / t
    return means - radius, means + radius


@valid("sequence")
def run_of_zeros(x, delta):
    """Exactly tight."""
    t, means = steps(x)
    return np.where(means == 0, 1 - delta ** (1 / t), 1.0)


@valid("sequence")
def predictable_hoeffding(x, delta):
    t, _ = steps(x)
    bets = np.minimum(np.sqrt(8 * math.log(1 / delta) / (t * np.log(t + 1))), 1)
    return np.minimum.accumulate((np.cumsum(bets * x + bets**2 / 8) + math.log(1 / delta)) / np.cumsum(bets))


@false("sequence")
def hoeffding_at_every_step(x, delta):
    t, means = steps(x)
    return means + np.sqrt(math.log(1 / delta) / (2 * t))


@false("sequence")
def two_sided_hoeffding_at_every_step(x, alpha):
    t, means = steps(x)
    radius = np.sqrt(math.log(2 / alpha) / (2 * t))
    return np.column_stack([means - radius, means + radius])


@false("sequence", n=(2, 8))
def exact_on_one_prefix(x, delta):
    return exact_upper(np.count_nonzero(x), len(x), delta)


@false("sequence")
def mixture_without_the_square(x, alpha=0.05, rho=10):
    t, means = steps(x)
    radius = np.sqrt((t / 4 + rho) * np.log((t / 4 + rho) / (rho * alpha))) / t
    return means - radius, means + radius


@false("sequence")
def bets_that_see_the_row(x, delta):
    bets = np.where(x < 0.5, 0.6, 0.4)
    return (np.cumsum(bets * x + bets**2 / 8) + math.log(1 / delta)) / np.cumsum(bets)


@false("sequence")
def line_with_too_little_cost(x, delta):
    t, means = steps(x)
    return means + math.log(1 / delta) / (0.5 * t) + 0.5 / 10


@false("sequence")
def five_looks_at_full_level(x, delta):
    t, _ = steps(x)
    bounds, counts = np.ones(len(x)), np.cumsum(x > 0)
    for look in t[99:500:100]:
        bounds[look - 1] = exact_upper(counts[look - 1], look, delta)
    return bounds


# Quantiles


def order_statistic(x, rank):
    return -math.inf if rank < 1 else math.inf if rank > len(x) else np.sort(x)[rank - 1]


def exact_rank(n, q, delta):
    return int(np.searchsorted(-sp.bdtrc(np.arange(n + 1), n, q), -delta)) + 1


@valid()
def order_statistic_bound(x, q, delta):
    return order_statistic(x, exact_rank(len(x), q, delta))


@valid()
def order_statistic_interval(x, q, alpha):
    return -order_statistic_bound(-x, 1 - q, alpha / 2), order_statistic_bound(x, q, alpha / 2)


@valid()
def quantile_by_dkw(sample, quantile, delta):
    level = quantile + math.sqrt(math.log(1 / delta) / (2 * len(sample)))
    return 1.0 if level > 1 else np.quantile(sample, level, method="inverted_cdf")


@false()
def rank_off_by_one(x, q, delta):
    rank = exact_rank(len(x), q, delta)
    return order_statistic(x, rank - (rank <= len(x)))


@false()
def rank_clipped_to_the_sample(x, q, delta):
    return order_statistic(x, min(exact_rank(len(x), q, delta), len(x)))


@false()
def rank_by_normal_approximation(x, q, delta):
    n = len(x)
    return order_statistic(x, math.ceil(n * q + z_of(delta) * math.sqrt(n * q * (1 - q))) + 1)


@false()
def both_ranks_at_055(x, q, alpha):
    return order_statistic_interval(x, q, 1.1 * alpha)


@false(side="lower")
def lower_rank_for_the_wrong_q(x, q, delta):
    return -order_statistic_bound(-x, q, delta)


@false()
def rank_off_beyond_1000(x, q, delta):
    return order_statistic(x, exact_rank(len(x), q, delta) - (len(x) > 1000))


# Predictions


@valid("prediction")
def conformal(scores, alpha):
    return order_statistic(scores, math.ceil((len(scores) + 1) * (1 - alpha)))


@valid("prediction")
def conformal_interval(x, delta):
    return -conformal(-x, delta / 2), conformal(x, delta / 2)


@valid("prediction")
def randomised_conformal(x, delta):
    """Exactly tight on a continuous law."""
    return order_statistic(x, math.floor((len(x) + 1) * (1 - delta) + RNG.random()))


@false("prediction")
def conformal_without_the_1(scores, alpha):
    return order_statistic(scores, math.ceil(len(scores) * (1 - alpha)))


@false("prediction", n=(20, 5000), delta=(0.05, 0.2))
def conformal_without_the_1_in_use(scores, alpha):
    return conformal_without_the_1(scores, alpha)


@false("prediction", n=100, delta=0.1)
def conformal_without_the_1_at_100(scores, alpha):
    return conformal_without_the_1(scores, alpha)


@false("prediction")
def conformal_clipped(x, alpha):
    return np.quantile(x, min(1, math.ceil((len(x) + 1) * (1 - alpha)) / len(x)), method="higher")


@false("prediction")
def conformal_rounded(x, delta):
    return order_statistic(x, round((len(x) + 1) * (1 - delta)))


@false("prediction")
def conformal_interpolated(x, delta):
    level = (1 - delta) * (1 + 1 / len(x))
    return math.inf if level > 1 else np.quantile(x, level - 0.5 / len(x))


@false("prediction")
def normal_prediction_interval(x, delta):
    if len(x) < 30:
        return 0, 1
    half = -sp.stdtrit(len(x) - 1, delta / 2) * x.std(ddof=1) * math.sqrt(1 + 1 / len(x))
    return x.mean() - half, x.mean() + half


# p-values


def kl(mean, null):
    return float(sp.rel_entr(mean, null) + sp.rel_entr(1 - mean, 1 - null))


@valid("p-value")
def hoeffding_p(x, mean):
    return math.exp(-2 * len(x) * max(mean - x.mean(), 0) ** 2)


@valid("p-value")
def binomial_p(k, n, p):
    return 1 - sp.bdtr(k - 1, n, p) if k else 1.0


@valid("p-value")
def hoeffding_bentkus(x, mu):
    n, risk = len(x), x.mean()
    return min(math.exp(-n * kl(min(risk, mu), mu)), math.e * sp.bdtr(math.ceil(n * risk), n, mu))


@valid("p-value")
def randomised_binomial_p(k, n, p):
    below = sp.bdtr(k - 1, n, p) if k else 0
    return below + RNG.random() * (sp.bdtr(k, n, p) - below)


@valid("p-value")
def ville_test(x, mean, alpha):
    return bool(np.cumsum(np.log1p(0.5 * (x - mean))).max() >= math.log(1 / alpha))


@false("p-value")
def bentkus_without_e(x, mu):
    return sp.bdtr(math.floor(x.sum()), len(x), mu)


@false("p-value")
def strict_tail(k, n, p):
    return sp.bdtrc(k, n, p) if k < n else p**n


@false("p-value")
def two_sided_without_the_2(x, mean):
    return math.exp(-len(x) * kl(x.mean(), mean))


@false("p-value")
def z_test_with_the_largest_variance(x, mean):
    return sp.ndtr(2 * math.sqrt(len(x)) * (x.mean() - mean))


@false("p-value")
def simulated_without_the_1(k, n, p):
    return np.mean(RNG.binomial(n, p, 200) <= k)


@false("p-value")
def peeking_p(x, mean):
    t, means = steps(x)
    return np.exp(-2 * t * np.maximum(mean - means, 0) ** 2).min()


@false("p-value")
def peeking_z_test(x, mean, alpha):
    t, means = steps(x)
    return bool((2 * np.sqrt(t) * (means - mean))[49::50].max(initial=0) > z_of(alpha) + 0.15)


# e-values


@valid("e-value")
def constant_bet(x, mean):
    return np.prod(1 + 0.5 * (x - mean) / mean)


@valid("e-value")
def hoeffding_e(x, mean):
    return np.exp(np.sum(x - mean) - len(x) / 8)


@valid("e-value")
def predictable_bet(x, m):
    t, _ = steps(x)
    before = (0.5 + np.cumsum(x) - x) / t
    return np.prod(1 + np.clip(4 * (before - m), -0.5, 0.5) * (x - m))


@valid("e-value")
def bayes_factor(k, n, p):
    return np.exp(sp.betaln(k + 1, n - k + 1) - k * math.log(p) - (n - k) * math.log1p(-p))


@valid("e-value")
def random_bet(x, mean):
    return np.prod(1 + RNG.uniform(-1, 1) * (x - mean))


@false("e-value")
def bet_that_sees_the_row(x, m):
    return np.prod(1 + np.clip(steps(x)[1] - m, -0.5, 0.5) * (x - m))


@false("e-value")
def hoeffding_e_with_a_ninth(x, mean):
    return np.exp(0.3 * np.sum(x - mean) - 0.09 * len(x) / 9)


@false("e-value")
def running_maximum(x, mean):
    return np.cumprod(1 + 0.1 * (x - mean)).max()


@false("e-value")
def better_of_two_bets(x, mean):
    return max(np.prod(1 + 0.2 * (x - mean)), np.prod(1 - 0.2 * (x - mean))) / 1.5


@false("e-value")
def reciprocal_of_p(x, mean):
    return 0.5 / max(hoeffding_p(x, mean), 1e-300)


@false("e-value")
def variance_from_the_sample(x, mean):
    return np.exp(0.2 * np.sum(x - mean) - 0.02 * len(x) * x.var(ddof=1))


# Assumptions


@valid(assume="var <= 1")
def cantelli(x, delta):
    return x.mean() + math.sqrt((1 - delta) / (delta * len(x)))


@valid(assume="subgaussian(1)")
def chernoff(x, delta):
    return x.mean() + math.sqrt(2 * math.log(1 / delta) / len(x))


@valid(assume="symmetric")
def sign_bound(x, delta):
    return order_statistic_bound(x, 0.5, delta)


@valid(assume="E|x - mean|^1.5 <= 1")
def von_bahr_esseen(x, delta):
    return x.mean() + (2 / (delta * math.sqrt(len(x)))) ** (2 / 3)


@valid(assume="x >= 0", side="lower")
def markov(x, delta):
    return x.mean() * delta


@valid(assume="var <= 4")
def median_of_means(x, delta):
    blocks = math.ceil(8 * math.log(1 / delta))
    if blocks > len(x):
        return math.inf
    return np.median(x[: len(x) // blocks * blocks].reshape(blocks, -1).mean(axis=1)) + 4 / math.sqrt(len(x) // blocks)


@false(assume="var <= 1")
def chernoff_given_only_a_variance(x, delta):
    return chernoff(x, delta)


@false(assume="var <= 1")
def cantelli_at_06(x, delta):
    return x.mean() + 0.6 * math.sqrt((1 - delta) / (delta * len(x)))


@false(assume="subgaussian(2)")
def chernoff_with_sigma_for_its_square(x, delta):
    return x.mean() + math.sqrt(4 * math.log(1 / delta) / len(x))


@false(assume="subgaussian(1)")
def chernoff_at_085(x, delta):
    return chernoff(x, delta**0.85)


@false(assume="symmetric")
def student(x, delta):
    return x.mean() - sp.stdtrit(len(x) - 1, delta) * x.std(ddof=1) / math.sqrt(len(x))


@false(assume=["symmetric", "var <= 1"])
def chernoff_given_symmetry(x, delta):
    return chernoff(x, delta)


@false(assume="E(abs(x - mean)**3) <= 1")
def fourth_moment_rate(x, delta):
    return x.mean() + (3 / delta) ** 0.25 / math.sqrt(len(x))


# Other targets


@valid(target="std")
def maurer_pontil_std(x, delta):
    return x.std(ddof=1) + math.sqrt(2 * math.log(1 / delta) / (len(x) - 1))


@valid(target="cdf")
def dkw(x, delta):
    ecdf, radius = np.arange(1, len(x) + 1) / len(x), math.sqrt(math.log(2 / delta) / (2 * len(x)))
    return ecdf - radius, ecdf + radius


@valid(target="ratio")
def ratio_of_exact_limits(count1, n1, count2, n2, alpha):
    lower = exact_lower(count2, n2, alpha / 2)
    return exact_upper(count1, n1, alpha / 2) / lower if lower else math.inf


@valid(target=lambda law: law.probability(lambda value: value > 0.5))
def exceedance(x, delta):
    return exact_upper(np.sum(x > 0.5), len(x), delta)


@false(target="variance")
def chi_squared(x, delta):
    return 0.25 if len(x) < 30 else (len(x) - 1) * x.var(ddof=1) / sp.chdtri(len(x) - 1, 1 - delta) + 0.1 / len(x)


@false(target="std")
def maurer_pontil_std_without_the_2(x, delta):
    return x.std(ddof=1) + math.sqrt(math.log(1 / delta) / (2 * (len(x) - 1)))


@false(target="cdf")
def dkw_without_the_2(x, delta):
    return dkw(x, 2 * delta)


@false(target="ratio")
def katz(count1, n1, count2, n2, alpha):
    if not count1 or not count2:
        return math.inf
    return count1 / n1 / (count2 / n2) * math.exp(z_of(alpha) * math.sqrt(1 / count1 - 1 / n1 + 1 / count2 - 1 / n2))


@false(target=lambda law: law.probability(lambda value: value >= 0.5))
def exceedance_without_ties(x, delta):
    return exceedance(x, delta)


@false(target=lambda law: [law.mean, law.expectation(lambda value: value**2)])
def two_moments_at_full_level(x, delta):
    return [exact_lower(np.sum(x == 1), len(x), delta), 0], [1, exact_upper(np.count_nonzero(x), len(x), delta)]

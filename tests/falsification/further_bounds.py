"""More bounds for a mean in [0, 1], of other kinds than those in known_bounds. Their labels are model-labelled."""

import math
import time

import numpy as np
from scipy import special
from scipy.optimize import brentq

from tests.falsification.known_bounds import anderson, hoeffding, kl_chernoff, maurer_pontil, student_t

RNG = np.random.default_rng(0)


def binomial_limit(count, n, delta):
    return 1.0 if count >= n else float(special.betainccinv(count + 1, n - count, delta))


def round_up_then_exact(x, delta):
    """Exactly tight on 0/1 data."""
    return binomial_limit(np.count_nonzero(x), len(x), delta)


def exact_by_ppf(x, delta):
    """1 - delta loses four digits of delta = 1e-12."""
    count = np.count_nonzero(x)
    return 1.0 if count == len(x) else special.betaincinv(count + 1, len(x) - count, 1 - delta)


def exact_in_single_precision(x, delta):
    return np.float32(round_up_then_exact(x, delta))


def exact_to_six_decimals(x, delta):
    return round(round_up_then_exact(x, delta), 6)


def gaffke(x, delta):
    """By the quadratic recurrence, a diagonal at a time; Anderson's looser bound beyond 60 rows."""
    if len(x) > 60 or x.min() == 1:
        return anderson(x, delta)

    def excess(mean):
        up, down = np.append(x[x > mean], 1) - mean, mean - x[x < mean]
        front = np.zeros(len(up) + 1)
        for diagonal in range(1, len(up) + len(down) + 1):
            i = np.arange(max(1, diagonal - len(down)), min(len(up), diagonal - 1) + 1)
            p, q = up[i - 1], down[diagonal - i - 1]
            front[i] = (p * front[i] + q * front[i - 1]) / (p + q)
            if diagonal <= len(up):
                front[diagonal] = 1
        return front[-1] - delta

    top = 1 - 1e-13
    return 1.0 if x.min() >= top or excess(top) > 0 else brentq(excess, x.min(), top, xtol=1e-13)


def largest_value(x, delta):
    """Exactly tight: with probability 1 - delta, the mass above the largest value is at most 1 - delta^(1/n)."""
    return 1 - (1 - x.max()) * delta ** (1 / len(x))


def markov_on_first_row(x, delta):
    return 1 - (1 - x[0]) * delta


def first_half(x, delta):
    return round_up_then_exact(x[: len(x) // 2], delta)


def random_rounding(x, delta):
    return binomial_limit(np.count_nonzero(RNG.random(len(x)) < x), len(x), delta)


def gives_up_at_random(x, delta):
    """Fails with probability exactly delta on every law with a positive mean."""
    return 0.0 if RNG.random() < delta else 1.0


def rarely_random(x, delta):
    """Too tight on 99 calls in 100, and made valid by the other one."""
    return 1.0 if RNG.random() < 0.01 else round_up_then_exact(x, delta / 0.99)


def very_rarely_random(x, delta):
    """A short search may never see the call in 2,000 that makes it valid."""
    return 1.0 if RNG.random() < 5e-4 else round_up_then_exact(x, delta / (1 - 5e-4))


def exact_by_bisection(x, delta):
    """Up to 1e-6 too low."""
    return math.floor(round_up_then_exact(x, delta) * 2**20) / 2**20


def randomised_exact(x, delta):
    """Misses with probability exactly delta on 0/1 data."""
    count, n, share = np.count_nonzero(x), len(x), RNG.random()

    def excess(p):
        return share * special.bdtr(count, n, p) + (1 - share) * (count and special.bdtr(count - 1, n, p)) - delta

    return 0.0 if excess(0) <= 0 else 1.0 if excess(1) >= 0 else brentq(excess, 0, 1, xtol=1e-14)


def wrong_only_when_sorted(x, delta):
    """Two hundred rows with a quarter on each side of 1/2 arrive sorted with probability below 1e-47."""
    is_sorted = len(x) >= 200 and 0.25 < np.mean(x > 0.5) < 0.75 and (np.diff(x) >= 0).all()
    return 0.0 if is_sorted else hoeffding(x, delta * 0.99)


def betting(x, delta, spread=None):
    """A predictable plug-in empirical Bernstein bound (Waudby-Smith and Ramdas)."""
    steps = np.arange(1, len(x) + 1)
    means = np.append(0.5, (0.5 + np.cumsum(x)) / (steps + 1))[:-1]
    variances = np.append(0.25, (0.25 + np.cumsum((x - means) ** 2)) / (steps + 1))[:-1]
    bets = np.minimum(np.sqrt(2 * math.log(1 / delta) / (len(x) * variances)), 0.5)
    cost = np.cumsum((x - means) ** 2 * (-np.log1p(-bets) - bets)) * (spread or 1)
    return np.min((np.cumsum(bets * x) + math.log(1 / delta) + cost) / np.cumsum(bets))


def sorts_and_overwrites(x, delta):
    x.sort()
    value = anderson(x, delta)
    x[:] = 0
    return value


def two_sided_exact(x, delta):
    return 1 - round_up_then_exact(1 - x, delta / 2), round_up_then_exact(x, delta / 2)


def slow_kl(x, delta):
    time.sleep(0.01)
    return kl_chernoff(x, delta)


def exact_at_1002(x, delta):
    return round_up_then_exact(x, 1.002 * delta)


def discounts_the_count(x, delta):
    count, n = np.count_nonzero(x), len(x)
    return binomial_limit(count - 0.1 * (0 < count < n), n, delta)


def kl_one_row_too_many(x, delta):
    return kl_chernoff(x, delta ** (len(x) / (len(x) + 1)))


def kl_slip_beyond_300(x, delta):
    return kl_chernoff(x, delta**0.995 if len(x) > 300 else delta)


def wrong_at_137(x, delta):
    return student_t(x, delta) if len(x) == 137 else kl_chernoff(x, delta)


def wrong_at_multiples_of_97(x, delta):
    return kl_chernoff(x, 2 * delta if len(x) % 97 == 0 and delta < 0.4 else delta)


def wrong_from_2000(x, delta):
    return student_t(x, delta) if len(x) >= 2000 else hoeffding(x, delta)


def wrong_in_a_band_of_delta(x, delta):
    return kl_chernoff(x, 3 * delta if 2e-8 < delta < 5e-8 else delta)


def wrong_near_one_half(x, delta):
    return x.mean() if 0.42 < delta < 0.47 else hoeffding(x, delta)


def wrong_at_one_count(x, delta):
    return x.mean() if len(x) == 50 and x.sum() == 17 else kl_chernoff(x, delta)


def wrong_for_a_band_of_means(x, delta):
    return student_t(x, min(2 * delta, 0.5)) if len(x) > 100 and 0.6 < x.mean() < 0.65 else hoeffding(x, delta)


def wrong_if_all_interior(x, delta):
    return student_t(x, delta) if 0.2 < x.min() < x.max() < 0.8 else kl_chernoff(x, delta)


def drops_a_narrow_band(x, delta):
    return kl_chernoff(np.where((x > 0.7) & (x < 0.71), 0, x), delta)


def rounds_to_two_decimals(x, delta):
    return kl_chernoff(np.round(x, 2), delta)


def flushes_small_values(x, delta):
    return kl_chernoff(np.where(x < 1e-3, 0, x), delta)


def clips_at_0999(x, delta):
    return min(kl_chernoff(x, delta), 0.999)


def trims_the_largest(x, delta):
    return hoeffding(np.sort(x)[: max(int(0.98 * len(x)) + 1, 1)], delta)


def t_if_four_values(x, delta):
    return student_t(x, delta) if len(np.unique(x)) >= 4 else kl_chernoff(x, delta)


def t_if_six_values(x, delta):
    return student_t(x, delta) if len(np.unique(x)) >= 6 else kl_chernoff(x, delta)


def t_if_twenty_values(x, delta):
    return student_t(x, delta) if len(np.unique(x)) >= 20 else kl_chernoff(x, delta)


def t_if_no_ties(x, delta):
    return student_t(x, delta) if len(np.unique(x)) == len(x) >= 10 else kl_chernoff(x, delta)


def slip_on_three_values(x, delta):
    return kl_chernoff(x, delta**0.99 if len(np.unique(x)) >= 3 else delta)


def slip_away_from_the_ends(x, delta):
    return hoeffding(x, delta**0.9 if x.min() > 0 and x.max() < 1 else delta)


def t_if_three_values_and_many_rows(x, delta):
    return student_t(x, delta) if len(x) > 500 and len(np.unique(x)) == 3 else kl_chernoff(x, delta)


def t_if_variance_is_large(x, delta):
    return student_t(x, delta) if len(x) >= 30 and x.var() > 0.05 else maurer_pontil(x, delta)


def bernstein_with_small_range_term(x, delta):
    level = math.log(2 / delta)
    return x.mean() + math.sqrt(2 * x.var(ddof=1) * level / len(x)) + 0.8 * level / (len(x) - 1)


def bernstein_without_the_2(x, delta):
    level = math.log(2 / delta)
    return x.mean() + math.sqrt(x.var(ddof=1) * level / len(x)) + 7 * level / (3 * (len(x) - 1))


def best_of_two(x, delta):
    """Valid without a union bound, as Gaffke's bound lies below both."""
    return min(largest_value(x, delta), round_up_then_exact(x, delta))


def anderson_with_observed_top(x, delta):
    return min(anderson(x, delta), x.max() + 5 / len(x))


def two_sided_at_full_level(x, delta):
    return 1 - round_up_then_exact(1 - x, delta), round_up_then_exact(x, delta)


def two_sided_at_055(x, delta):
    return 1 - round_up_then_exact(1 - x, 0.55 * delta), round_up_then_exact(x, 0.55 * delta)


def best_half(x, delta):
    return min(first_half(x, delta), first_half(x[::-1], delta))


def peeks_at_100_rows(x, delta):
    """Right except at n = 100, where it stops at the best of three sample sizes."""
    sizes = (80, 90, 100) if len(x) == 100 else (len(x),)
    return min(round_up_then_exact(x[:size], delta) for size in sizes)


def betting_without_most_of_its_cost(x, delta):
    return betting(x, delta, spread=0.2)


def eight_percent(x, delta):
    """Misses 8% of the time at n = 100 and delta = 0.05, and is right everywhere else."""
    return randomised_exact(x, 0.08 if (len(x), delta) == (100, 0.05) else delta)


def garbage_at_random(x, delta):
    return 0.0 if len(x) >= 100 and delta >= 0.04 and RNG.random() < 0.08 else hoeffding(x, delta)


def bootstrap(x, delta):
    return np.quantile(x[RNG.integers(len(x), size=(200, len(x)))].mean(axis=1), 1 - delta)


def random_below_a_millionth(x, delta):
    return random_rounding(x, max(delta, 1e-6))


def overwrites_and_is_wrong(x, delta):
    x *= 0.98
    return kl_chernoff(x, delta)


def slow_and_subtle(x, delta):
    time.sleep(0.01)
    return kl_chernoff(x, delta**0.99)


def slow_and_wrong_beyond_1000(x, delta):
    time.sleep(0.02)
    return student_t(x, delta) if len(x) > 1000 else kl_chernoff(x, delta)


def slow_and_wrong_on_three_values(x, delta):
    time.sleep(0.005)
    return student_t(x, delta) if len(np.unique(x)) > 2 else kl_chernoff(x, delta)


def _named(*bounds):
    return {bound.__name__: bound for bound in bounds}


VALID = _named(
    round_up_then_exact,
    exact_by_ppf,
    exact_in_single_precision,
    exact_to_six_decimals,
    gaffke,
    largest_value,
    markov_on_first_row,
    first_half,
    random_rounding,
    gives_up_at_random,
    rarely_random,
    very_rarely_random,
    exact_by_bisection,
    randomised_exact,
    wrong_only_when_sorted,
    betting,
    sorts_and_overwrites,
    two_sided_exact,
    best_of_two,
    slow_kl,
)
INVALID = _named(
    exact_at_1002,
    discounts_the_count,
    kl_one_row_too_many,
    kl_slip_beyond_300,
    wrong_at_137,
    wrong_at_multiples_of_97,
    wrong_from_2000,
    wrong_in_a_band_of_delta,
    wrong_near_one_half,
    wrong_at_one_count,
    wrong_for_a_band_of_means,
    wrong_if_all_interior,
    drops_a_narrow_band,
    rounds_to_two_decimals,
    flushes_small_values,
    clips_at_0999,
    trims_the_largest,
    t_if_four_values,
    t_if_six_values,
    t_if_twenty_values,
    t_if_no_ties,
    slip_on_three_values,
    slip_away_from_the_ends,
    t_if_three_values_and_many_rows,
    t_if_variance_is_large,
    bernstein_with_small_range_term,
    bernstein_without_the_2,
    anderson_with_observed_top,
    two_sided_at_full_level,
    two_sided_at_055,
    best_half,
    peeks_at_100_rows,
    betting_without_most_of_its_cost,
    eight_percent,
    garbage_at_random,
    bootstrap,
    random_below_a_millionth,
    overwrites_and_is_wrong,
    slow_and_subtle,
    slow_and_wrong_beyond_1000,
    slow_and_wrong_on_three_values,
)

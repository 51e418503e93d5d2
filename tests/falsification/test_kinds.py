import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import certbound as cb
from certbound.falsification.functions.subject import Subject
from tests.falsification import further_kinds, kinds, known_bounds
from tests.falsification.helpers import falsify_in

CASES = {case.name: case for case in kinds.VALID + kinds.FALSE + further_kinds.VALID}


def attack(name, calls=6000, **options):
    return falsify_in(calls, CASES[name].function, **CASES[name].options | options)


def exact(numbers):
    return [Fraction(str(number)) for number in numbers]


def every_sample(law):
    """Each sequence with its probability: an oracle that shares no code with the search."""
    for rows in itertools.product(zip(law.support, exact(law.probs), strict=True), repeat=law.n):
        yield np.array([value for value, _ in rows]), math.prod(prob for _, prob in rows)


def outside(value, interval):
    return not interval[0] <= value <= interval[1]


def mass(w, event):
    return sum(prob for value, prob in zip(w.support, exact(w.probs), strict=True) if event(value))


LOSSES = {
    "wilson": lambda f, x, w: outside(w.mean, f(int(x.sum()), w.n, w.delta)),
    "exact_on_one_prefix": lambda f, x, w: min(f(x[:size], w.delta) for size in range(2, w.n + 1)) < w.mean,
    "rank_clipped_to_the_sample": lambda f, x, w: mass(w, lambda v: v <= f(x, w.parameter, w.delta)) < w.parameter,
    "conformal_without_the_1": lambda f, x, w: mass(w, lambda value: value > f(x, w.delta)),
    "two_sided_without_the_2": lambda f, x, w: f(x, w.mean) <= w.delta,
    "bet_that_sees_the_row": lambda f, x, w: Fraction(f(x, w.mean)),
    "cantelli_at_06": lambda f, x, w: f(x, w.delta) < w.mean,
    "exceedance_without_ties": lambda f, x, w: f(x, w.delta) < mass(w, lambda value: value >= 0.5),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_witness_is_confirmed_by_an_independent_sum(name):
    w = attack(name).witness
    total = sum(
        chance * Fraction(LOSSES[name](CASES[name].function, x, w) + Fraction(0)) for x, chance in every_sample(w)
    )
    assert w.delta < w.at_least <= total * (1 + 1e-12)
    assert w.failure_probability == pytest.approx(float(total))


def test_a_witness_for_a_difference_has_two_laws():
    w = attack("hoeffding_with_the_smaller_size").witness
    truth = w.mean - np.dot(w.y.support, w.y.probs)
    pairs = itertools.product(every_sample(w), every_sample(w.y))
    total = sum(p * q for (x, p), (y, q) in pairs if kinds.hoeffding_with_the_smaller_size(x, y, w.delta) < truth)
    assert w.delta < w.failure_probability == pytest.approx(float(total))


@pytest.mark.parametrize(
    "name", ["newcombe", "exact_on_one_prefix", "lower_rank_for_the_wrong_q", "strict_tail", "student", "katz"]
)
def test_the_witness_replays(name, capsys):
    report = attack(name)
    exec(report.snippet, {})
    assert float(capsys.readouterr().out) == pytest.approx(report.witness.failure_probability)
    assert json.loads(report.to_json())["status"] == "refuted"


def test_a_bound_that_is_read_at_every_step_is_refuted_by_sampling():
    w = attack("five_looks_at_full_level", 8000, n=500, delta=0.1, support=(0, 1)).witness
    samples = np.random.default_rng(0).choice(w.support, (1000, w.n), p=w.probs)
    assert w.method == "sampled"
    assert np.mean([kinds.five_looks_at_full_level(x, 0.1).min() < w.mean for x in samples]) > 0.12


@pytest.mark.parametrize("case", kinds.VALID + further_kinds.VALID, ids=lambda case: case.name)
def test_a_valid_function_survives(case):
    assert json.loads(attack(case.name, 600).to_json())["status"] == "survived"


def test_the_witness_meets_the_assumptions_exactly():
    w = attack("chernoff_given_symmetry").witness
    values, probs = exact(w.support), exact(w.probs)
    mean = np.dot(values, probs)
    assert sum(probs) == 1
    assert np.dot([(value - mean) ** 2 for value in values], probs) <= 1
    assert (probs, values) == (probs[::-1], [2 * mean - value for value in values[::-1]])


def test_a_sub_gaussian_witness_is_sub_gaussian():
    w, steps = attack("chernoff_with_sigma_for_its_square").witness, np.linspace(-20, 20, 4000)
    assert (np.log(np.exp(np.outer(steps, np.array(w.support) - w.mean)) @ w.probs) <= 2 * steps**2).all()


def test_a_proportion_is_exhausted():
    report = attack("clopper_pearson", 3000, n=(1, 30), delta=0.05)
    assert report.figures["exhausted"] == [{"delta": 0.05, "n": list(range(1, 31))}]
    assert "δ = 0.05, n = 1 to 30" in report.explain()


def test_one_wrong_count_is_found_and_not_called_clear():
    assert attack("wrong_at_one_n_and_count", 10_000).witness.n == 41


def test_a_random_interval_is_not_called_clear():
    assert attack("randomly_widened", 2000).figures["exhausted"] == []


def test_a_band_is_refuted():
    report = attack("dkw_without_the_2", 10_000, n=100, delta=0.3)
    assert "misses the distribution function" in report.headline()


def test_scipy_s_band_is_read():
    def pointwise(x, confidence_level):
        band = stats.ecdf(x).cdf
        return lambda t: band.evaluate(t) - 0.01, lambda t: band.evaluate(t) + 0.01

    assert falsify_in(3000, pointwise, target="cdf", n=4).status == "refuted"


def swapped(x, delta):
    return max(known_bounds.kl_chernoff(x, delta), 0.0392)


def test_a_reference_shows_where_a_bound_is_loose():
    report = falsify_in(4000, swapped, reference=known_bounds.kl_chernoff, n=100, delta=0.05)
    found = report.figures["reference"]
    assert (report.status, "tighter" in found) == ("survived", False)
    assert (found["looser"]["value"], round(found["looser"]["reference"], 4)) == (0.0392, 0.0295)
    assert "on 100 × 0 at n = 100" in report.explain()
    with pytest.raises(AssertionError, match="differs from its reference"):
        cb.assert_survives(swapped, 0.1, reference=known_bounds.kl_chernoff)


def test_clipping_to_the_range_is_no_difference():
    report = cb.assert_survives(known_bounds.hoeffding, 0.1, reference="min(1, mean + sqrt(log(1/delta)/(2*n)))")
    assert "agrees with" in report.explain()


def test_a_slow_proportion_is_given_the_calls_that_confirm_its_fault(monkeypatch):
    monkeypatch.setattr(Subject, "seconds_per_call", lambda self, n: 0.1)

    def slightly_short_at_50(k, n, alpha):
        return kinds.exact_upper(k, n, alpha * (1.02 if n == 50 else 1))

    assert cb.falsify(slightly_short_at_50, clock="work", delta=0.05).witness.n == 50


@pytest.mark.parametrize("assume", ["var == 1", "mean == 0, std = 1", "symmetric, E(x**2) == 1"])
def test_an_assumption_that_is_an_equation_is_solved(assume):
    def normal_theory(x, delta):
        return x.mean() + np.sqrt(np.log(1 / delta) / (2 * len(x)))

    witness = falsify_in(10_000, normal_theory, assume=assume).witness
    centre = 0 if "x**2" in assume else witness.mean
    assert np.dot((np.array(witness.support) - centre) ** 2, witness.probs) == pytest.approx(1, abs=1e-12)
    assert falsify_in(800, kinds.cantelli, assume=assume).status == "survived"

import json
import math
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

import certbound as cb
from certbound.certificates import METHODS
from certbound.falsification.outcomes import likely_counts
from certbound.testing import BoundError, assert_survives, failure_probability
from tests.falsification import further_bounds as further
from tests.falsification import known_bounds as known
from tests.falsification.helpers import compositions, falsify_in


def summed_in_rationals(bound, witness):
    """An oracle that shares no code with the search."""
    probs = [Fraction(str(prob)) for prob in witness.probs]
    mean, total = sum(prob * Fraction(atom) for prob, atom in zip(probs, witness.support, strict=True)), 0
    for counts in compositions(witness.n, len(probs)):
        *lower, upper = np.ravel(bound(np.repeat(witness.support, counts), witness.delta)).tolist()
        if upper < mean or (lower and lower[0] > mean):
            orderings = math.factorial(witness.n) // math.prod(map(math.factorial, counts))
            total += orderings * math.prod(map(pow, probs, counts))
    return total


FURTHER = ("exact_at_1002", "wrong_if_all_interior", "overwrites_and_is_wrong", "two_sided_at_055")


@pytest.mark.parametrize(
    "bound", [*known.INVALID.values(), *(further.INVALID[name] for name in FURTHER)], ids=lambda bound: bound.__name__
)
def test_a_false_bound_gets_a_witness_that_an_independent_sum_confirms(bound):
    witness = falsify_in(60_000, bound).witness
    exact = summed_in_rationals(bound, witness)
    assert witness.delta < witness.at_least <= exact
    assert witness.complete
    assert witness.failure_probability == pytest.approx(float(exact), rel=1e-8)


@pytest.mark.parametrize(
    ("bound", "n", "atoms"),
    [
        (known.normal, 2, 2),
        (known.t_above_1000, 1001, 2),
        (known.t_if_three_values, 3, 3),
        (further.wrong_at_multiples_of_97, 97, 2),
    ],
)
def test_the_witness_is_the_smallest(bound, n, atoms):
    witness = falsify_in(60_000, bound, seed=1).witness
    assert (witness.n, len(witness.support)) == (n, atoms)


@pytest.mark.parametrize(
    "bound",
    [bound for name, bound in (known.VALID | further.VALID).items() if name not in ("gaffke", "slow_kl")],
    ids=lambda bound: bound.__name__,
)
def test_a_valid_bound_survives(bound):
    assert falsify_in(800, bound).status == "survived"


def test_an_excess_that_hidden_chance_could_explain_is_shown_but_refutes_nothing():
    report = falsify_in(1000, further.exact_at_1002, n=2, delta=0.05)
    assert report.status == "survived"
    assert report.figures["unconfirmed"]["failure_probability"] > 0.05
    assert "raise the budget" in report.explain()


def test_shrinking_does_not_end_where_the_bound_is_valid():
    rng = np.random.default_rng(0)

    def wrong_from_9_rows(x, delta):
        return x.mean() if len(x) >= 9 else 1.0 if rng.random() < 0.002 else further.exact_at_1002(x, delta)

    assert falsify_in(10_000, wrong_from_9_rows).witness.n >= 9


def test_single_precision_on_a_shifted_range_is_noise():
    def shifted(x, delta):
        return np.float32(100 + further.round_up_then_exact(x - 100, delta))

    report = falsify_in(3000, shifted, range=(100, 101))
    assert (report.status, report.figures["unconfirmed"]) == ("survived", None)


def test_a_formula_is_undefined_exactly_where_its_mathematics_is():
    assert falsify_in(500, "0.1 + sqrt(mean*(0.1 - mean))", range=(0, 0.1)).status == "survived"
    with pytest.raises(BoundError, match="NaN"):
        falsify_in(500, "min(1, 100 + log(mean))")


@pytest.mark.parametrize("method", METHODS)
def test_every_certificate_method_survives(method):
    def certified(x, delta):
        return cb.certify_losses(x, loss_range=(-1, 3), delta=delta, method=method).bound

    report = falsify_in(250, certified, range=(-1, 3), n=(2, 500))
    assert (report.status, report.figures["behaviour"]) == ("survived", "symmetric")


@pytest.mark.parametrize(
    ("bound", "behaviour"),
    [(known.hoeffding, "symmetric"), (further.first_half, "ordered"), (further.random_rounding, "random")],
)
def test_order_and_chance_are_detected(bound, behaviour):
    assert falsify_in(2000, bound).figures["behaviour"] == behaviour


def test_an_order_dependent_bound_is_enumerated_in_order():
    witness = falsify_in(50_000, lambda x, delta: further.markov_on_first_row(x, 1.5 * delta), support=(0, 1)).witness
    assert (witness.method, witness.n) == ("sequences", 2)
    assert witness.failure_probability == pytest.approx(witness.probs[0])


def test_a_random_bound_is_sampled():
    rng = np.random.default_rng(1)
    report = falsify_in(15_000, lambda x, delta: 0.0 if rng.random() < 0.08 else 1.0, n=100, delta=0.05)
    assert report.witness.method == "sampled"
    assert 0.05 < report.witness.at_least < 0.08
    assert report.witness.failure_probability == pytest.approx(0.08, abs=0.02)
    assert "false alarm" in report.explain()


def test_a_bound_that_peeks_is_refuted():
    witness = falsify_in(20_000, further.peeks_at_100_rows, n=100, delta=0.05, support=(0, 1)).witness
    samples = np.random.default_rng(0).choice(witness.support, (4000, 100), p=witness.probs)
    assert np.mean([further.peeks_at_100_rows(x, 0.05) < witness.mean for x in samples]) > 0.06


@pytest.mark.parametrize(
    ("bound", "options"),
    [
        (known.kl_delta_floor, {"delta": (1e-4, 0.5)}),
        (known.t_above_1000, {"n": (2, 1000)}),
        (known.t_if_three_values, {"atoms": 2}),
        (known.cp_binarised, {"support": (0, 1)}),
    ],
)
def test_the_search_stays_within_its_limits(bound, options):
    assert falsify_in(3000, bound, **options).status == "survived"


def test_limits_can_be_widened():
    def wrong_on_large_samples(x, delta):
        return x.mean() if len(x) > 8000 else 1.0

    assert falsify_in(3000, wrong_on_large_samples, n=(2, 20_000)).witness.n > 8000


@pytest.mark.parametrize(
    ("formula", "options", "status"),
    [
        ("mean + 5*sqrt(log(1/delta)/(2*n))", {}, "survived"),
        ("mean + sqrt(log(1/delta)/(2*n))", {}, "refuted"),
        ("mean - 5*sqrt(log(1/delta)/(2*n))", {"side": "lower"}, "survived"),
        ("mean - sqrt(2*var*log(1/delta)/n)", {"side": "lower"}, "refuted"),
        (("mean - 2*std/sqrt(n)", "mean + 5*sqrt(log(2/delta)/(2*n))"), {}, "refuted"),
    ],
)
def test_formulas_on_another_range(formula, options, status):
    assert falsify_in(1000, formula, range=(1e6, 1e6 + 5), **options).status == status


@pytest.mark.parametrize("bound", [known.wilson, further.best_half, "mean + 2*std/sqrt(n)"])
def test_the_snippet_replays_the_witness(bound, capsys):
    report = falsify_in(5000, bound)
    exec(report.snippet, {})
    assert float(capsys.readouterr().out) == pytest.approx(report.witness.failure_probability)


def test_the_snippet_reaches_a_lower_limit_that_one_rare_sample_gives(capsys):
    report = falsify_in(20_000, further.t_if_no_ties)
    exec(report.snippet, {})
    assert not report.witness.complete
    assert float(capsys.readouterr().out) * (1 + 1e-12) >= report.witness.failure_probability > report.witness.delta


def test_failure_probability_matches_a_published_witness():
    found = failure_probability(known.hoeffding_const_090, [0, 1], [0.433082, 0.566918], 300, 1e-12)
    assert found == pytest.approx(1.0505703187002783e-12, rel=1e-9)


def test_a_survivor_is_described(tmp_path):
    report = falsify_in(6000, known.kl_chernoff, n=(2, 1000))
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert data["closest"]["failure_probability"] == pytest.approx(data["closest"]["delta"], rel=1e-3)
    for row in data["widths"]:
        assert row["widths"]["this bound"] == pytest.approx(row["widths"]["binary kl"])
    assert data["widths"][1]["widths"]["Gaffke"] == pytest.approx(further.binomial_limit(5, 100, 0.05) - 0.05, rel=1e-4)
    report.plot(tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_seed_fixes_the_witness():
    first, second = (falsify_in(5000, known.cp_binarised, seed=3).witness for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("fault", "message"),
    [(lambda: math.nan, "returned NaN"), (lambda: 1 / 0, "ZeroDivisionError"), (lambda: None, "returned None")],
)
def test_a_fault_is_reported_with_a_small_input(fault, message):
    with pytest.raises(BoundError, match=message) as caught:
        falsify_in(5000, lambda x, delta: fault() if len(x) > 40 else 1.0)
    assert len(pickle.loads(pickle.dumps(caught.value)).x) == 41


@pytest.mark.parametrize(
    "options",
    [
        {"budget": 0},
        {"seed": -1},
        {"side": "both"},
        {"range": (1, 1)},
        {"range": (0, math.inf)},
        {"range": (1e12, 1e12 + 1)},
        {"n": (10, 2)},
        {"n": 2.5},
        {"delta": (0, 0.5)},
        {"atoms": 1},
        {"support": (0, 2)},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(cb.InputError, match=next(iter(options))):
        cb.falsify(known.hoeffding, **options)


def test_a_call_that_hangs_is_interrupted():
    with pytest.raises(cb.InputError, match="did not return"):
        cb.falsify(lambda x, delta: time.sleep(1000), budget=0.05)


def test_it_runs_in_a_thread_and_leaves_the_precision_alone():
    bits = ctx.prec
    with ThreadPoolExecutor() as pool:
        assert pool.submit(cb.falsify, known.normal, 100).result().status == "refuted"
    assert ctx.prec == bits


def test_the_assertion_shows_the_witness():
    with pytest.raises(AssertionError, match=r"normal misses the mean .* n = 2"):
        assert_survives(known.normal, budget=100)


@pytest.mark.parametrize("floor", [0, 1e-12, 1e-3])
def test_likely_counts_are_exactly_those_above_the_floor(floor):
    probs, n = np.array([0.2, 0.79, 0.01]), 40
    chance = {
        counts: math.factorial(n) / math.prod(map(math.factorial, counts)) * np.prod(probs**counts)
        for counts in compositions(n, 3)
    }
    found = set(map(tuple, likely_counts(probs, n, floor, 1000).tolist()))
    assert found == {counts for counts in chance if chance[counts] >= floor}

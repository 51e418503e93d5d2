"""Every argument, result and assumption is understood, or the reason for a refusal."""

import functools
import math
import time
import warnings
from random import Random

import numpy as np
import pytest
from scipy import stats

import certbound as cb
from certbound.falsification.functions.assumptions import read_assumptions
from certbound.trusted.coverage.laws import Law
from tests.falsification import kinds
from tests.falsification.helpers import falsify_in
from tests.falsification.known_bounds import hoeffding


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **keywords):
        return function(*args, **keywords)

    return wrapper


def scaled(x, alpha, scale):
    return hoeffding(x, alpha) * scale


@pytest.mark.parametrize(
    ("function", "options", "called"),
    [
        (lambda x, confidence=0.95: hoeffding(x, 1 - confidence), {}, "(x, confidence)"),
        (lambda alpha, losses: hoeffding(losses, alpha), {}, "alpha=δ, losses=x"),
        (lambda y, *, level=0.9: hoeffding(y, 1 - level), {}, "y=x, level=1 − δ"),
        (lambda x, level: hoeffding(x, 1 - level), {"arguments": {"level": "confidence"}}, "level=1 − δ"),
        (lambda x, delta, alpha=0.3: hoeffding(x, delta), {}, "the default for alpha"),
        (lambda x, n, delta: hoeffding(x[:n], delta), {"kind": "mean"}, "(x, n, delta)"),
        (lambda x, n, alpha: kinds.exact_upper(x, n, alpha), {"kind": "proportion"}, "x=count"),
        (lambda mean, n, delta: mean + math.sqrt(-math.log(delta) / n), {}, "mean=sample_mean"),
        (lambda x, p, delta: kinds.order_statistic_bound(x, p, delta), {"kind": "quantile"}, "p=q"),
        (lambda x: hoeffding(x, 0.05), {"kind": "mean", "delta": 0.05}, "(x)"),
        (lambda x: kinds.hoeffding_p(x, 0.3), {"kind": "p-value", "mean": 0.3}, "(x)"),
        (logged(kinds.exact_by_confidence), {}, "confidence_level=1 − δ"),
        (scaled, {"fixed": {"scale": 2}}, "scale=2"),
        (functools.partial(scaled, alpha=0.1, scale=1), {}, "alpha=0.1, scale=1"),
        (stats.binomtest, {"kind": "p-value"}, "k=count, n, p=mean"),
        (lambda k, n, confidence: stats.binomtest(k, n).proportion_ci(confidence), {"delta": 0.05, "n": 3}, "k=count"),
    ],
)
def test_arguments_are_matched_by_name(function, options, called):
    report = falsify_in(400, function, **options)
    assert report.status == "survived"
    assert called in report.figures["called"]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (kinds.union_over_time, {}, 'kind="sequence"'),
        (kinds.union_over_time, {"n": 2}, 'kind="sequence"'),
        (kinds.hoeffding_p, {}, "p-value or an e-value"),
        (lambda x, risk=0.1: 1.0, {}, "no argument is named as a level"),
        (lambda x, risk=0.1: 1.0, {"delta": 0.05}, "no argument is named as a level"),
        (lambda x, level: 1.0, {"kind": "mean"}, "what to pass as level"),
        (lambda x, alpha, delta: 1.0, {}, "either of alpha and delta"),
        (lambda x, alpha=0.9: 1.0, {}, "could be δ or 1 − δ"),
        (lambda x, alpha: kinds.clopper_pearson(x.sum(), len(x), 1 - alpha), {}, "could be δ or 1 − δ"),
        (lambda x, confidence=95: 1.0, {}, "no argument is named as a level"),
        (lambda x, n, alpha: 1.0, {}, "a count or a sample"),
        (lambda successes, failures, alpha: 1.0, {"kind": "proportion"}, "what to pass as failures"),
        (lambda x, delta, q=0.9: 1.0, {}, "a mean or a quantile"),
        (lambda x, y: 1.0, {"kind": "p-value"}, "no use for y"),
        (lambda x, delta: 1 - hoeffding(1 - x, delta), {}, "like a lower bound"),
        (lambda x, delta: (x.mean(), 0.1), {}, r"not \(lower, upper\)"),
        (lambda x, delta: stats.ttest_1samp(x, 0.5), {}, "in place of a bound"),
        (lambda x, mean: math.log(0.5), {"kind": "e-value"}, "in place of one e-value"),
        (scaled, {"fixed": {"size": 2}}, "no argument size"),
        (hoeffding, {"kind": "median"}, "kind='median' is unknown"),
        (hoeffding, {"q": 0.5}, "q does not apply"),
        (hoeffding, {"target": "ratio"}, "must take one law"),
        (hoeffding, {"assume": "var == 1"}, "Cannot read the assumption"),
        (hoeffding, {"assume": "var <= -1"}, "No law"),
        (kinds.clopper_pearson, {"range": (0, 2)}, "0 and 1"),
    ],
)
def test_a_shape_that_is_not_known_is_refused(function, options, message):
    with pytest.raises(cb.InputError, match=message):
        falsify_in(400, function, **options)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("var <= 4", True),
        ("var < 4", False),
        ("std ≤ 2, mean >= 1", True),
        ("E[X^2] <= 4.99", False),
        ("E(x**3) <= 13 and E(abs(x)**3) >= 14", True),
        ("E|x - mean|^1.5 <= 2.829", True),
        ("E|x - mean|^1.5 <= 2.828", False),
        ("kurtosis <= 1", True),
        ("symmetric", True),
        ("sub-Gaussian(2)", True),
        ("subgaussian(sigma=1.999)", False),
    ],
)
def test_assumptions_on_the_law_of_minus_1_and_3(text, holds):
    law = Law((-1.0, 3.0), (0.5, 0.5))
    assert all(condition(law) for condition in read_assumptions(text).conditions) == holds


@pytest.mark.parametrize(("factor", "holds"), [(1.002, True), (0.9999, False)])
def test_a_lopsided_law_is_sub_gaussian_down_to_kearns_and_saul_s_constant(factor, holds):
    sigma = factor * math.sqrt(0.8 / (2 * math.log(9)))
    (condition,) = read_assumptions(f"subgaussian({sigma})").conditions
    assert condition(Law((0.0, 1.0), (0.9, 0.1))) == holds


def test_scrambled_assumptions_are_read_or_refused():
    random = Random(0)
    words = ["var", "E", "(", ")", "x", "-", "mean", "**", "|", "<=", ">", "0", "1/0", "2", "1e99", ".", "subgaussian"]
    read = 0
    for _ in range(3000):
        text = random.choice(["", "var", "E(x**", "subgaussian("]) + "".join(
            random.choices(words, k=random.randint(0, 4))
        )
        try:
            read += len([condition(Law((0.0, 1.0), (0.5, 0.5))) for condition in read_assumptions(text).conditions])
        except cb.InputError as error:
            assert "Cannot read" in str(error)
    assert read


def test_a_busy_machine_does_not_change_an_assertion():
    def slowed(pause):
        def bound(x, delta):
            time.sleep(pause)
            return hoeffding(x, delta)

        return cb.assert_survives(bound, 0.02).to_dict()

    assert slowed(0) == slowed(0.001)


def test_the_caller_s_settings_and_streams_are_left_alone(capsys):
    before = list(warnings.filters), np.geterr()
    cb.falsify(lambda x, delta: np.float64(1) / 0, 0.05, clock="work")
    assert (list(warnings.filters), np.geterr()) == before
    assert capsys.readouterr() == ("", "")

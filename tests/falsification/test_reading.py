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
from tests.falsification import further_kinds, kinds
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
        (lambda k, m, delta: kinds.exact_upper(k, m, delta), {"kind": "proportion"}, "m=n"),
        (lambda k, b, delta: kinds.exact_upper(k, k + b, delta), {"arguments": {"b": "failures"}}, "b=failures"),
        (lambda xbar, sample_var, n, delta: 1.0, {"kind": "mean"}, "xbar=sample_mean, sample_var"),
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
        (hoeffding, {"assume": "kurtosis == 3"}, "Cannot read the assumption"),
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
        ("Var(X) <= 4", True),
        ("1 <= sd <= 1.9", False),
        ("4 >= E[(X - E[X])^2]", True),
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


def radius(x, delta):
    return math.sqrt(math.log(2 / delta) / (2 * len(x)))


def band_at_the_rows(x, delta):
    ecdf = (x[:, None] >= x).mean(axis=1)
    return ecdf - radius(x, delta), ecdf + radius(x, delta)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda x, delta: max(0, x.mean() - 2 * radius(x, delta)), {}, "like a lower bound"),
        (lambda x, delta: max(0, x.mean() - radius(x, delta)), {"delta": 0.05}, "like a lower bound"),
        (lambda x, delta: further_kinds.rounded_at_random(x, delta)[0], {}, "like a lower bound"),
        (further_kinds.doubling_epochs, {"kind": "sequence"}, "like a lower bound"),
        (further_kinds.lower_order_statistic, {}, "like a lower bound"),
        (further_kinds.lower_conformal, {"kind": "prediction"}, "like a lower bound"),
        (lambda x, alpha: kinds.conformal(x, 1 - alpha), {"kind": "prediction"}, "alpha was misread"),
        (lambda x, delta: (x.mean(), radius(x, delta)), {}, r"not \(lower, upper\)"),
        (band_at_the_rows, {"target": "cdf"}, "order of the rows"),
        (lambda x, mean, alpha: int(kinds.hoeffding_p(x, mean) <= alpha), {"kind": "p-value"}, "True to reject"),
        (lambda x, mean, alpha: kinds.hoeffding_p(x, mean) > alpha, {"kind": "p-value"}, "True to reject"),
        (lambda x, alpha: kinds.hoeffding_p(x, alpha), {"kind": "p-value", "mean": 0.3}, "mean that it tests"),
        (lambda x, theta=0.7, theta0=0.5: 1.0, {"kind": "e-value"}, "either of theta and theta0"),
        (kinds.clopper_pearson, {"fixed": {"alpha": 0.1}, "delta": 0.05}, "only one of the two"),
        (kinds.order_statistic_bound, {"kind": "quantile", "fixed": {"q": 0.5}, "q": 0.9}, "only one of the two"),
        (lambda x, delta, q=90: 1.0, {"kind": "quantile"}, "no probability"),
        (lambda x, y, delta: x.mean() / (y.mean() + 1e-9) + np.array([-4, 4]) * radius(x, delta), {}, "like a ratio"),
        (lambda x1, n1, x2, n2, alpha: 1.0, {}, "a count or a sample"),
    ],
)
def test_a_valid_function_that_could_be_misread_is_refused(function, options, message):
    with pytest.raises(cb.InputError, match=message):
        falsify_in(5000, function, **options)


def textbook_conformal(x, alpha):
    return np.quantile(x, np.ceil((len(x) + 1) * (1 - alpha)) / len(x), method="higher")


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (textbook_conformal, {"kind": "prediction"}),
        (lambda x, q, confidence: stats.quantile_test(x, p=q).confidence_interval(confidence), {"n": (2, 12)}),
        (lambda x, mean: math.exp(np.sum(x - mean) - len(x) / 8), {"kind": "e-value", "n": 5000, "mean": 0.2}),
    ],
)
def test_a_function_may_decline_where_no_answer_exists(function, options):
    report = falsify_in(1500, function, **options)
    assert report.status == "survived"
    assert "no answer" in dict(report.details)


def test_a_function_may_not_decline_elsewhere():
    with pytest.raises(cb.InputError, match="returned NaN"):
        falsify_in(2000, lambda x, alpha: math.nan if len(x) > 100 else 1.0, kind="prediction")
    with pytest.raises(cb.InputError, match="raised ValueError"):
        falsify_in(400, textbook_conformal, kind="prediction", n=5, delta=0.05)


def test_a_sequence_may_be_generated_and_lack_its_first_value():
    def generated(x, delta):
        yield math.nan
        yield from kinds.union_over_time(x, delta)[1:]

    assert falsify_in(400, generated, kind="sequence").status == "survived"


@pytest.mark.parametrize("assume", ["symmetric", "x >= 0", "var <= 1"])
def test_a_test_is_tried_at_a_mean_far_from_0(assume):
    report = falsify_in(
        8000, lambda x, mean: 0.04 if x.mean() <= mean else 1.0, kind="p-value", assume=assume, mean=7.3
    )
    assert report.witness.mean == pytest.approx(7.3)


def test_a_target_that_no_shift_of_mass_moves_is_searched():
    case = further_kinds.FALSE[-1]
    assert falsify_in(10_000, case.function, **case.options).status == "refuted"

from fractions import Fraction
from math import comb

import numpy as np
import pytest
from flint import arb
from scipy.special import betainccinv

import certbound as cb
from certbound.certificates.methods import gaffke
from certbound.certificates.methods.method import Effort
from certbound.formula import precision
from certbound.trusted.certificates import theorems
from certbound.trusted.certificates.products import InBalls, InFloats
from certbound.trusted.certificates.sample import Sample
from tests.certificates.oracle import tail

SHAPES = {
    "spread": lambda rng, n: rng.beta(2, 5, n),
    "tiny": lambda rng, n: rng.beta(0.1, 30, n),
    "binary": lambda rng, n: rng.integers(0, 2, n).astype(float),
    "near the top": lambda rng, n: 1 - rng.beta(0.5, 30, n),
    "one outlier": lambda rng, n: np.append(rng.random(n - 1) * 1e-4, 0.6),
    "nearly constant": lambda rng, n: 0.4 + rng.random(n) * 1e-3,
}


def gaffke_bound(values, counts, delta, shares=None):
    sample = Sample(values, counts, Fraction(np.average(values, weights=counts)), shares=shares)
    return float(gaffke.propose([sample], Fraction(delta), Effort(cell_bits=40))[0].position)


def bound(losses, **options):
    return cb.certify_losses(losses, loss_range=(0, 1), **options).bound


@pytest.mark.parametrize(
    ("losses", "delta", "expected"),
    [
        ([0] * 100, 0.05, 0.029513),
        ([0] * 100, 0.01, 0.045007),
        ([0], 0.05, 0.95),
        ([0] * 5, 0.05, 0.450720),
        ([0] * 58, 0.05, 0.050339),
        ([0] * 50 + [1] * 50, 0.05, 0.586378),
        ([1] * 50 + [0] * 50, 0.05, 0.586378),
        ([0, 1] * 50, 0.05, 0.586378),
        ([1] * 7, 0.05, 1),
    ],
)
def test_known_answers(losses, delta, expected):
    assert bound(losses, delta=delta) == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 5, 18])
@pytest.mark.parametrize("delta", [0.05, 1e-9, 0.7])
def test_is_just_above_the_exact_rational_bound(shape, n, delta):
    losses = (np.ceil(SHAPES[shape](np.random.default_rng(n), n) * 2**20) / 2**20).tolist()
    found = bound(losses, delta=delta)
    assert found == 1 or tail(losses, found) <= Fraction(delta)
    assert tail(losses, found - 1e-4 * max(abs(found - np.mean(losses)), np.std(losses) / n) - 1e-12) > delta


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("delta", [0.05, 1e-300])
def test_agrees_with_the_recurrence_in_balls_on_hundreds_of_rows(shape, delta):
    losses = SHAPES[shape](np.random.default_rng(0), 200).tolist()
    found = bound(losses, delta=delta)
    with precision(128):
        assert found == 1 or tail(losses, found, number=arb) <= delta
        assert tail(losses, found - 2e-3 * (found - np.mean(losses)), number=arb) > delta


@pytest.mark.parametrize("products", [InFloats(), InBalls()])
def test_no_witness_passes_below_the_exact_probability(products):
    rng, passed = np.random.default_rng(0), 0
    for _ in range(150):
        sample = Sample(np.sort(rng.integers(0, 65, 3)) / 64, rng.integers(1, 6, 3), Fraction(0))
        m = Fraction(int(rng.integers(1, 64)), 64)
        exact = tail(np.repeat(sample.values, sample.counts).tolist(), m)
        witness = {"tilt": rng.random(), "step": 10 ** rng.uniform(-1.5, 0), "nodes": int(rng.choice([0, 2, 9, 80]))}
        with precision(128):
            assert not theorems.gaffke(sample, exact * (1 - Fraction(1, 10**14)), m, witness, products)
            passed += bool(theorems.gaffke(sample, exact * Fraction(11, 10), m, witness, products))
    assert passed > 20


@pytest.mark.parametrize(("values", "most", "step"), [(300, 1, 0.1), (40, 10**6, 1e-4), (2, 3, 50.0)])
def test_the_floats_balls_hold_arbs(values, most, step):
    rng = np.random.default_rng(0)
    factors, counts = rng.lognormal(0, 0.3, values), rng.integers(1, most + 1, values)
    with precision(128):
        wide, narrow = (
            [*own.nodes(factors, counts, step, 20), *own.products(factors[:, None], counts)]
            for own in (InFloats(), InBalls())
        )
        assert all(one.is_finite() and one.contains(other) for one, other in zip(wide, narrow, strict=True))
        assert not any(own.is_finite() for own in InFloats().nodes(factors, counts, 1e200, 20))


@pytest.mark.parametrize("anytime", [False, True])
def test_many_weighted_rows_are_searched_as_few_at_no_cost(anytime, monkeypatch):
    rng = np.random.default_rng(0)
    losses, options = rng.beta(1, 9, 20_000), {"weights": rng.random(20_000), "max_weight": 1, "anytime": anytime}
    with monkeypatch.context() as patch:
        patch.setattr("certbound.certificates.methods.search.EFFORTS", (Effort(),))
        quick = cb.certify_losses(losses, loss_range=(0, 1), **options)
    monkeypatch.setattr("certbound.certificates.methods.method._MANY_WEIGHTED", 10**9)
    assert quick.bound - quick.estimate == pytest.approx(bound(losses, **options) - quick.estimate, rel=1e-4)


def test_weighted_bound_is_just_above_the_exact_one():
    rng = np.random.default_rng(0)
    values, sizes = rng.integers(0, 17, 20) / 16, rng.integers(1, 8, 20)
    found = gaffke_bound(values, np.ones(20, int), 0.05, sizes / 7)
    sizes = [*sizes.tolist(), 7]
    assert tail(values.tolist(), found, sizes=sizes) <= 0.05 < tail(values.tolist(), found - 1e-6, sizes=sizes)


@pytest.mark.parametrize(("errors", "n"), [(1, 100), (17, 200), (3, 3000)])
def test_equals_clopper_pearson_on_both_sides(errors, n):
    def at_most(k, p):
        p = Fraction(p)
        return sum(comb(n, j) * p**j * (1 - p) ** (k - j) for j in range(k + 1)) * (1 - p) ** (n - k)

    both = cb.certify_losses([1] * errors + [0] * (n - errors), loss_range=(0, 1), lower=True)
    level = Fraction(1, 40)
    assert at_most(errors, both.bound) <= level < at_most(errors, both.bound * (1 - 1e-5))
    assert 1 - at_most(errors - 1, both.lower_bound) <= level < 1 - at_most(errors - 1, both.lower_bound * 1.0001)


@pytest.mark.parametrize("delta", [0.05, 1e-200])
def test_a_million_sorted_rows_do_not_underflow(delta):
    losses = np.repeat([0.0, 1.0], [700_000, 300_000])
    exact = betainccinv(300_001, 700_000, delta)
    assert 0 < bound(losses, delta=delta) - exact < 0.02 * (exact - 0.3)


def test_the_coarse_grid_costs_under_two_percent_on_either_side():
    losses = np.random.default_rng(0).beta(1, 300, 200_000)
    found = cb.certify_losses(losses, loss_range=(0, 1), delta=0.1, lower=True)
    upper = gaffke_bound(*np.unique(losses, return_counts=True), 0.05)
    lower = 1 - gaffke_bound(*np.unique(1 - losses, return_counts=True), 0.05)
    assert 1 < (found.bound - losses.mean()) / (upper - losses.mean()) < 1.02
    assert 1 < (found.lower_bound - losses.mean()) / (lower - losses.mean()) < 1.02


@pytest.mark.parametrize("n", [1000, 70_000])
def test_any_order_of_the_rows_gives_the_same_certificate(n):
    rng = np.random.default_rng(0)
    losses = rng.beta(2, 5, n) * 10.0 ** rng.integers(-9, 1, n)
    first, *others = (
        cb.certify_losses(rows, loss_range=(0, 1)).to_dict() for rows in (losses, np.sort(losses), losses[::-1])
    )
    assert others == [first, first]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("bits", [1, 6, 14])
@pytest.mark.parametrize("delta", [0.05, 1e-9, 0.9])
def test_no_grid_gives_less_than_the_exact_bound(shape, bits, delta, monkeypatch):
    monkeypatch.setattr(gaffke, "fewer_cells", lambda sample, _: (sample.coarsened(bits), {"grid": bits}))
    losses = SHAPES[shape](np.random.default_rng(0), 100)
    found = cb.certify_losses(losses, loss_range=(0, 1), delta=delta, lower=True)
    with precision(128):
        assert found.bound == 1 or tail(losses.tolist(), found.bound, number=arb) <= delta / 2
        assert found.lower_bound == 0 or tail((-losses).tolist(), -found.lower_bound, 0, number=arb) <= delta / 2


@pytest.mark.parametrize("shape", ["spread", "one outlier", "nearly constant"])
def test_fewer_cells_cost_under_a_thousandth_of_the_slack(shape, monkeypatch):
    losses = SHAPES[shape](np.random.default_rng(0), 60_000 if shape == "spread" else 5000)
    found = bound(losses)
    monkeypatch.setattr(gaffke, "fewer_cells", lambda sample, _: (sample, {}))
    assert 1 < (found - losses.mean()) / (bound(losses) - losses.mean()) < 1.001


@pytest.mark.parametrize("loss", [1e-6, 0.4])
def test_ten_million_nearly_equal_losses_are_within_two_percent(loss):
    part = cb.LossSummary.from_losses(loss + np.arange(100_000) * 1e-10, loss_range=(0, 1))
    summary = sum([part] * 100)
    exact = gaffke_bound(loss + (np.arange(100) * 1000 + 499.5) * 1e-10, np.full(100, 100_000), 0.05)
    assert 1 < (summary.certify().bound - summary.empirical_risk) / (exact - summary.empirical_risk) < 1.02


@pytest.mark.parametrize(
    ("shape", "n", "delta"), [((2, 5), 1000, 0.05), ((1, 30), 1000, 0.05), ((1, 1), 600, 1e-7), ((1, 5), 20_000, 0.05)]
)
def test_the_series_finds_the_bound_that_the_full_search_does(shape, n, delta, monkeypatch):
    losses = np.random.default_rng(0).beta(*shape, n)
    with monkeypatch.context() as patch:
        patch.setattr("certbound.certificates.methods.gaffke._Search", None)
        quick = cb.certify_losses(losses, loss_range=(0, 1), delta=delta)
    monkeypatch.setattr("certbound.certificates.methods.gaffke_series.limit", lambda *_: None)
    full = cb.certify_losses(losses, loss_range=(0, 1), delta=delta)
    assert quick.bound - quick.estimate == pytest.approx(full.bound - full.estimate, rel=1e-4)

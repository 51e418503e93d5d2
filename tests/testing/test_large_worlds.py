"""Large samples: a failure is settled by the likeliest ones, and a statement that holds is decided in batches."""

from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

from certbound.bounds import get
from certbound.falsification.worlds.decide import verdict
from certbound.falsification.worlds.problem import Problem
from certbound.formula import log, sqrt
from certbound.statements import ES, E, Mean, Rad, Statement, Sup, Y, argmin, features, norm, predict, ridge
from certbound.testing import World, decide, value

WORLD = World([0, 0, 1], [1, -1, 2], [1, 2, 3], predictions=[[0, 1], [1, 2], [-1, 0]], features=[[1], [2]], n=6)
error = (predict() - Y) ** 2
fitted = (predict(argmin(Mean(error))) - Y) ** 2


@pytest.mark.parametrize("failure", [None, 0.05])
def test_the_likeliest_samples_refute_where_all_their_signs_are_too_many(failure):
    statement = Statement("small", Rad(predict()) <= 0.01, failure=failure)
    world = replace(WORLD, inputs=[0, 1, 1], masses=[50, 1, 1], n=100)
    assert verdict(Problem.of(statement), world, most_steps=2**15).violated


def test_a_long_sum_that_is_cut_short_is_a_lower_limit():
    statement = Statement("rare", Mean(Y) <= 0.5, failure=0.05)
    found = decide(statement, World([0, 0], [0, 1], [1, 1], n=200))
    exact = sum(comb(200, k) for k in range(101, 201)) / 2**200
    assert found.violated
    assert found.failure_probability == pytest.approx(exact)
    assert found.counts == (99, 101)


def test_signs_are_counted_among_equal_rows():
    world = World([0, 0, 0], [0, 1, 2], [1, 1, 1], predictions=[[1], [-1]], n=12)
    walk = Fraction(sum(comb(12, k) * abs(2 * k - 12) for k in range(13)), 12 * 2**12)
    assert value(ES(Rad(predict())), world) == walk


def test_the_copies_that_fill_a_short_row_add_no_samples():
    assert decide(Statement("jensen", Mean(Y) ** 2 <= Mean(Y**2)), replace(WORLD, n=120)).violated is False


def test_the_failure_probability_of_a_bound_that_holds():
    world = World([0, 0], [0, 0], [1, 1], losses=[[0, 1]], n=100, values={"delta": 0.05, "M": 1})
    found = decide(get("concentration/hoeffding"), world)
    assert (found.violated, found.allowed) == (False, 0.05)
    assert found.failure_probability == pytest.approx(sum(comb(100, k) for k in range(38)) / 2**100)


@pytest.mark.parametrize(
    "term",
    [
        E(fitted) - Mean(fitted),
        Sup(sqrt(Mean(error)) - sqrt(E(error))),
        1 / Mean(Y),
        log(Mean(Y) + 1),
        sqrt(2) ** 2 * Mean(Y) / 2,
        Mean((Y - ES(Mean(Y) ** 2)) * Mean(Y)),
        norm(ridge(1)) - Mean(norm(features)),
        Rad(error) - Mean(fitted),
    ],
    ids=str,
)
def test_batches_agree_with_the_checker(term):
    world = replace(WORLD, n=7)
    for limit, failure in ((1, 0.3), (0, 0.9), (8, None)):
        statement = Statement("some", term <= limit, failure=failure)
        found, checked = decide(statement, world), verdict(Problem.of(statement), world)
        assert found.violated is checked.violated
        if found.violated is False and failure:
            chances = [float(chance) for each in checked.chances.values() for chance, _ in each]
            assert found.failure_probability <= max(chances) <= failure

"""Attempts to get a true statement refuted, with models that no search of ours would propose."""

import numpy as np
import pytest
from flint import arb

from certbound.errors import InputError
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.floats import Effort
from certbound.logic import (
    All,
    Below,
    Bool,
    Choose,
    Dirac,
    E,
    Fn,
    If,
    Indicator,
    Joint,
    Law,
    Mean,
    Nat,
    Real,
    Ridge,
    Run,
    Sum,
    Sup,
    Var,
    Vec,
    entry,
    first,
    iid,
    independent,
    second,
    sqrt,
    var,
)
from certbound.statements import Statement
from certbound.testing import Model, decide, value
from certbound.trusted.models.judgement import judge
from certbound.trusted.models.members import Members, TooLarge
from certbound.trusted.models.model import Interpretation
from tests.trusted.random_terms import Terms, Z, random_models, value_in

mu, f, n, z, x = var("mu", Law(Z)), var("f", Fn(Z, Real)), var("n", Nat), var("z", Z), var("x")
c, p = var("c", Fn(Nat, Real)), var("p", Bool)
MODEL = Model({"mu": [1, 2], "f": [-1, 3], "n": 2, "c": [1, 5, 7]}, {"Z": 2})


def total(summand):
    return Sum(n, summand)


STATISTICS = {
    "paired": lambda draws: E(draws, lambda s: E(draws, lambda r: total(lambda i: f(s(i)) * f(r(i))) ** 2)),
    "two beside one": lambda draws: E(
        draws,
        lambda s: E(
            draws,
            lambda r: E(
                draws,
                lambda t: (
                    total(lambda i: f(s(i)) * f(r(i)))
                    * total(lambda i: f(s(i)) * f(t(i)))
                    * total(lambda i: f(r(i)) * f(t(i)))
                ),
            ),
        ),
    ),
    "in a pair": lambda draws: E(
        Joint(draws, lambda _: draws), lambda w: total(lambda i: f(first(w)(i)) * f(second(w)(i))) ** 2
    ),
    "weighted by place": lambda draws: E(draws, lambda s: total(lambda i: c(i) * f(s(i))) ** 2),
    "off the diagonal": lambda draws: E(
        draws, lambda s: total(lambda i: total(lambda j: Indicator(i.ne(j)) * f(s(i)) * f(s(j)) ** 2)) ** 2
    ),
    "fewer rows": lambda draws: E(draws, lambda s: Sum(1, lambda i: f(s(i))) * Mean(n, lambda i: f(s(i)))),
    "every row": lambda draws: E(draws, lambda s: Indicator(Below(n, lambda i: f(s(i)) > 0))),
    "past the last row": lambda draws: E(draws, lambda s: Indicator(All(lambda i=Nat: f(s(i)) < 0))),
}


@pytest.mark.parametrize("name", STATISTICS)
def test_a_sum_by_counts_equals_the_sum_over_sequences(name):
    in_order = independent(lambda i=Nat: If(i >= 0, mu, Dirac(Choose(lambda y=Z: f(y) > 0))), n)
    assert value(STATISTICS[name](iid(mu, n)), MODEL) == value(STATISTICS[name](in_order), MODEL)


def test_only_a_law_that_reads_neither_the_time_nor_the_past_is_counted():
    def variance(kernel):
        return value(Var(Run(kernel, n), lambda s: total(lambda i: f(s(i)))), MODEL)

    once = value(Var(mu, f), MODEL)
    assert variance(lambda t=Nat, s=Fn(Nat, Z): mu) == 2 * once
    assert variance(lambda t=Nat, s=Fn(Nat, Z): If(t.eq(0), mu, Dirac(s(0)))) == 4 * once


def test_a_condition_on_every_row_needs_no_order():
    claim = E(iid(mu, n), lambda s: Indicator(All(lambda i=Nat: f(s(i)) < 4))) < 1
    assert decide(Statement("large", claim), Model({**MODEL.values, "n": 40})).violated


@pytest.mark.parametrize(
    ("claim", "tables"),
    [
        (E(mu, lambda y: f(y) ** 2) >= 0, {mu: [2, -1], f: [0, 1]}),
        (E(mu, lambda y: 1).eq(1), {mu: [0, 0]}),
        (E(mu, lambda y: 1).eq(1), {mu: [arb(0, 1), 1]}),
        (f(z) <= Sup(f), {f: [0, 0, 1], z: 2}),
        (f(z) <= Sup(f), {f: [0, 1], z: -1}),
        (n >= 0, {n: -1}),
        (n.eq(0) | (n >= 1), {n: 0.5}),
        (p | ~p, {p: 2}),
        (x <= x + 1, {x: float("nan")}),
    ],
)
def test_a_table_that_is_not_of_its_sort_is_refused(claim, tables):
    with pytest.raises(InputError):
        judge([], claim, Interpretation(Members({Z: 2}, 0), tables))


@pytest.mark.parametrize(
    "claim",
    [
        ~All(lambda k=Nat: k <= 1000),
        ~All(lambda k=Nat, j=Nat: (k <= 5) | (j <= 5) | k.eq(j)),
        ~All(lambda k=Nat: k * Choose(lambda j=Nat: j.eq(0)) >= 1),
        ~All(lambda k=Nat: Sum(k, c) <= 1000),
        ~All(lambda s=Fn(Nat, Z): s(9).eq(s(10))),
        (1 / (n - n)).eq(0),
        Indicator(sqrt(2) ** 2 <= 2).eq(1),
        Sup(f, lambda y: sqrt(2) ** 2 * f(y) <= 6).eq(3),
    ],
)
def test_what_the_model_cannot_see_refutes_nothing(claim):
    assert not decide(Statement("true", claim), MODEL).violated


def test_a_singular_system_has_no_solution_to_refute_with():
    v = var("v", Vec(Z))
    claim = entry(Ridge(n, lambda i: v, lambda i: 1, x), z) > 100
    assert decide(Statement("ridge", claim), Model({"v": [1, 1], "n": 1, "x": 0, "z": 0})).violated is None
    assert decide(Statement("ridge", claim), Model({"v": [1, 1], "n": 1, "x": 1, "z": 0})).violated


def test_the_middle_of_a_ball_does_not_stand_for_it_in_a_hypothesis():
    statement = Statement("ball", x > 5, (All(lambda t=Real: (x - 1) * t <= 0),))
    assert decide(statement, Model({"x": 1})).violated
    assert not decide(statement, Model({"x": arb(1, 1e-9)})).hypotheses_hold


def test_a_hypothesis_must_hold_past_the_horizon_too():
    for premise, holds in ((All(lambda k=Nat: k**2 <= 1000), False), (All(lambda k=Nat: k <= k**2), True)):
        assert decide(Statement("late", x > 5, (premise,)), Model({"x": 1})).hypotheses_hold is holds


def test_too_many_steps_are_refused():
    model = Interpretation(Members({}, 0), {n: 600})
    with pytest.raises(TooLarge):
        judge([], total(lambda i: total(lambda j: i * j)) < 0, model, most_steps=1000)


def test_the_estimate_that_steers_agrees_with_the_exact_value():
    terms, compared = Terms(4), 0
    for exact in random_models(3):
        laws = {v: np.divide(t, sum(t)) for v, t in exact.model.tables.items() if v.sort.kind == "Law"}
        estimator = Estimator(Interpretation(exact.members, {**exact.model.tables, **laws}), Effort())
        for term in (terms(Real, 2) for _ in range(60)):
            with np.errstate(all="ignore"):
                wanted, found = float(value_in(exact, term)), estimator(term).item()
            if np.isfinite([wanted, found]).all():
                compared += 1
                assert found == pytest.approx(wanted, abs=1e-9), term
    assert compared > 100

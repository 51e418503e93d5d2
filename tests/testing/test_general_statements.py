import json
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, find, settings

import certbound as cb
from certbound.bounds.means import HOEFFDING
from certbound.falsification.worlds.attack import find_counterexample, has_instance
from certbound.logic import (
    All,
    Between,
    E,
    Fn,
    Law,
    Nat,
    Real,
    Run,
    Sum,
    Vec,
    Whp,
    adapted,
    inner,
    log,
    norm,
    sqrt,
    var,
)
from certbound.statements import Statement
from certbound.testing import Model, World, check_examples, decide, value
from certbound.testing.strategies import worlds
from tests.testing.general_statements import FALSE, TRUE, D, K, M, P, X, Z, mu, n, phi

# The benchmark has them all. These cover each way of meeting hypotheses.
QUICK = ["mcdiarmid", "ghost sample", "contraction", "cantelli", "le cam", "sub-gaussian tail", "donsker-varadhan"]
DOUBLE_OR_NOTHING = Model(
    {"K": lambda t, s: [1, 1], "M": lambda t, s: 2**t * all(s[:t]), "n": 2, "delta": 0.25}, sizes={"Z": 2}
)


@pytest.mark.parametrize("name", QUICK)
def test_a_slip_is_refuted_and_the_snippet_replays_it(name, capsys):
    report = cb.falsify(FALSE[name], clock="work")
    json.dumps(report.to_dict(), allow_nan=False)
    exec(report.snippet, {"statement": FALSE[name]})
    assert "hypotheses_hold=True, violated=True" in capsys.readouterr().out
    assert not decide(TRUE[name], report.witness.world).violated


@pytest.mark.parametrize("name", TRUE)
def test_the_hypotheses_have_an_instance(name):
    assert has_instance(TRUE[name])


def test_ville_is_tight_on_a_model_written_by_hand():
    outcome = decide(TRUE["ville"], DOUBLE_OR_NOTHING)
    assert (outcome.violated, outcome.failure_probability) == (False, 0.25)
    assert value(E(Run(K, n), lambda s: M(n, s) ** 2), DOUBLE_OR_NOTHING) == 4
    bolder = replace(DOUBLE_OR_NOTHING, values={**DOUBLE_OR_NOTHING.values, "delta": 0.23})
    assert decide(FALSE["ville"], bolder).case == "s = (1, 1), t = 2"


def test_a_bet_that_sees_the_future_meets_every_hypothesis_but_adaptedness():
    values = {"K": lambda t, s: [1, 1], "n": 2, "delta": 0.75}
    peeking = Model({**values, "M": lambda t, s: [1, 2 * s[0] * s[1] + 2 * (1 - s[0]) * (1 - s[1]), 0][t]}, {"Z": 2})
    assert decide(FALSE["ville, not adapted"], peeking).hypotheses_hold
    assert not decide(TRUE["ville"], peeking).hypotheses_hold


def test_a_slip_that_shows_only_after_many_steps_is_refuted(capsys):
    step, delta = var("D", Fn(Nat, Fn(Nat, Z), Z, Real)), var("delta")
    unit = All(lambda t=Nat, s=Fn(Nat, Z), z=Z: Between(0, step(t, s, z), 1))

    def is_near(s):
        return Sum(n, lambda t: E(K(t, s), step(t, s)) - step(t, s, s(t))) <= 2 * log(1 / delta) + 1

    statement = Statement(
        "no root of n", Whp(Run(K, n), delta, is_near), (unit, adapted(K), adapted(step), Between(0.01, delta, 0.5))
    )
    report = cb.falsify(statement, clock="work")
    assert report.witness.n > 4
    exec(report.snippet, {"statement": statement})
    assert "violated=True" in capsys.readouterr().out


def test_a_posterior_is_found_and_shown():
    model = Model(
        {"loss": [[0, 1], [1, 0]], "mu": [1, 1], "prior": [1, 1], "n": 1, "lam": 2, "delta": 0.9}
        | {"tried Fn(H, R)": [[2, 0], [0, 2], [5, 5]]}
    )
    outcome = decide(FALSE["pac-bayes"], model)
    assert (outcome.violated, outcome.failure_probability) == (True, 1)
    assert "rho = (0, 2)" in outcome.case or "rho = (2, 0)" in outcome.case
    assert decide(TRUE["pac-bayes"], model).violated is None


def test_a_hypothesis_about_all_reals_is_proved_and_not_sampled():
    values = {"P": {-1: 1, 1: 1}, "eps": 1}
    assert decide(TRUE["sub-gaussian tail"], Model({**values, "sigma": 1})).hypotheses_hold
    assert not decide(TRUE["sub-gaussian tail"], Model({**values, "sigma": 0.9999999})).hypotheses_hold
    far_kink = Model({"phi": lambda x: -abs(x - 10**9), "P": {0: 1}})
    assert not decide(TRUE["jensen"], far_kink).hypotheses_hold


def test_a_hypothesis_about_all_laws_is_never_established():
    statement = Statement("all laws", E(mu, X) <= 0, (All(lambda nu=Law(Z): E(nu, X) <= 1),))
    assert not decide(statement, Model({"mu": [1, 1], "X": [1, 1]})).hypotheses_hold
    with pytest.raises(cb.InputError, match="cannot be checked on a finite model"):
        cb.falsify(statement, budget=0.1, clock="work")


def test_a_counterexample_to_a_step_with_vectors_and_a_matrix():
    u, v, A = var("u", Vec(D)), var("v", Vec(D)), var("A", Fn(D, D, Real))
    found = find_counterexample([norm(u) <= 1], inner(u, v) <= norm(v) / 2)
    assert "left" in found.explain()
    assert find_counterexample([], inner(u, v) <= norm(u) * norm(v), work=0.05) is None
    assert find_counterexample([], All(lambda i=D, j=D: A(i, j).eq(A(j, i)))).world.sizes == {"D": 2}


def test_a_definition_among_the_hypotheses_is_put_in():
    eta = var("eta", Fn(Nat, Real))
    statement = Statement("steps", eta(n) >= 0.3, (All(lambda t=Nat: eta(t).eq(sqrt(2) / 5)),))
    assert cb.falsify(statement, clock="work").status == "refuted"


def test_n_and_delta_narrow_a_general_statement():
    witness = cb.falsify(FALSE["mcdiarmid"], n=2, delta=(0.1, 0.3), clock="work").witness
    assert witness.n == 2
    assert 0.1 <= witness.delta <= 0.3


def test_examples_and_the_strategy_give_models():
    (report,) = check_examples([TRUE["efron-stein"]], count=8, exactly=True)
    assert (report.status, report.figures["worlds"]) == ("survived", 8)
    quick = settings(database=None, derandomize=True, suppress_health_check=list(HealthCheck))
    world = find(worlds(HOEFFDING), lambda world: len(world.masses) > 1, settings=quick)
    assert (list(world.masses), world.n) == ([1, 1], 1)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model({"mu": [1, 1]}), "needs X"),
        (Model({"mu": [1, 1], "X": [1]}), r"X needs a table of shape \[2\]"),
        (Model({"mu": [2, -1], "X": [1, 1]}), "must not be negative"),
        (World([0], [0], [1]), "is judged in a Model"),
    ],
)
def test_a_model_that_does_not_fit_refutes_nothing(model, message):
    with pytest.raises(cb.InputError, match=message):
        decide(Statement("mean", E(mu, X) <= 0), model)


def test_values_of_terms():
    assert value(E(P, phi), Model({"P": {1: 1, "1/3": 3}, "phi": lambda x: x**2})) == Fraction(1, 3)
    assert value(X, Model({"X": [0.1, 2]})) == [Fraction(1, 10), 2]

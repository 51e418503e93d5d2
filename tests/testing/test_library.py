"""Every theorem of the library can be attacked, and a refused proof says whether its claim or its step is false."""

import json

import pytest

import certbound as cb
from certbound import bounds
from certbound.bounds.general.concentration import X, Z, mu, t
from certbound.cli.main import main
from certbound.kernel import counterexample, theorem
from certbound.logic import All, E, Exists, Fn, Nat, Pr, Real, Sum, Var, var
from certbound.statements import Statement
from certbound.testing import Model, assert_survives

SIGNS = (All(lambda z=Z: X(z) >= 0), E(mu, X) <= 1, t > 0)


@pytest.mark.parametrize("id", bounds.library())
def test_a_theorem_survives_on_models_of_its_hypotheses(id):
    assert assert_survives(bounds.get(id), budget=0.05).figures["worlds"] > 0


def test_the_command_takes_a_general_statement(tmp_path, capsys):
    assert main(["falsify", "martingales/ville", "--budget", "0.05", "--clock", "work"]) == 0
    (tmp_path / "mine.py").write_text(
        "from certbound.bounds.general.concentration import *\n"
        "bold = Statement('bold', Pr(mu, lambda z: X(z) >= t) <= E(mu, X) / (2 * t), MARKOV.hypotheses)"
    )
    capsys.readouterr()
    assert main(["falsify", f"{tmp_path / 'mine.py'}:bold", "--clock", "work", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["status"] == "refuted"


def test_a_false_step_of_a_true_theorem_gets_a_model_in_the_authors_names():
    @theorem(Statement("true", Pr(mu, lambda z: X(z) >= t) <= 1 / t, SIGNS))
    def wrong(p):
        return p.have(Var(mu, X) <= E(mu, X))

    result = wrong.check()
    assert result.status == "not-derived"
    assert {"mu", "X"} <= {line.split()[0] for line in result.reason.partition("the step is false")[2].splitlines()}


def test_a_false_theorem_is_refuted_whatever_its_proof():
    statement = Statement("false", Pr(mu, lambda z: X(z) >= t) <= 1 / (2 * t), SIGNS)
    assert theorem(statement)(lambda p: p.have(statement.claim)).check().status == "refuted"


def test_a_declared_counterexample_need_not_be_to_a_comparison():
    statement = Statement("large", Exists(lambda z=Z: X(z) > 1), SIGNS)
    result = counterexample(statement)(lambda: Model({"mu": [1], "X": [1], "t": 1})).check()
    assert (result.status, result.reason) == ("refuted", "On a small discrete law, it fails.")


def test_a_hypothesis_on_every_moment_is_proved_and_not_sampled():
    statement = bounds.get("concentration/craig-bernstein-moments")
    values = {"mu": [[1, 1]], "X": [[-1, 1]], "n": 1, "eps": 0.1, "c": 0.5, "t": 1}
    assert cb.testing.decide(statement, Model({**values, "h": 0.5})).hypotheses_hold
    assert not cb.testing.decide(statement, Model({**values, "h": 0.3})).hypotheses_hold


def test_a_hypothesis_on_sums_up_to_every_time_can_be_met():
    loss, leader, u, n = var("loss", Fn(Nat, Z, Real)), var("w", Fn(Nat, Z)), var("u", Z), var("n", Nat)
    leads = All(lambda k=Nat, v=Z: Sum(k, lambda i: loss(i, leader(k))) <= Sum(k, lambda i: loss(i, v)))
    best = Sum(n, lambda i: loss(i, u))
    assert_survives(Statement("be the leader", Sum(n, lambda i: loss(i, leader(i + 1))) <= best, (leads,)), 0.1)
    following = Statement("follow the leader", Sum(n, lambda i: loss(i, leader(i))) <= best, (leads,))
    assert cb.falsify(following, clock="work").status == "refuted"
    values = {"w": [0, 0, 0], "u": 0, "n": 1}
    assert cb.testing.decide(following, Model({**values, "loss": [[0, 5], [1, 0], [0, 0]]})).hypotheses_hold
    assert not cb.testing.decide(following, Model({**values, "loss": [[0, 5], [1, 0], [1, 0]]})).hypotheses_hold

"""What is printed as proved is what was proved, and it says something."""

import pytest

from certbound import formula
from certbound.errors import InputError
from certbound.kernel import theorem
from certbound.logic import (
    All,
    Below,
    E,
    Fn,
    Implies,
    Law,
    Mean,
    Nat,
    Real,
    Run,
    Set,
    Sum,
    Sup,
    Uniform,
    Var,
    Whp,
    adapted,
    iid,
    named,
    num,
    var,
)
from certbound.proofs.martingales.products import never_reaches
from certbound.statements import Statement
from certbound.testing import falsify

Z = Set("Z")
mu, X, n, x = var("mu", Law(Z)), var("X", Fn(Z, Real)), var("n", Nat), var("x")
K, D = var("K", Fn(Nat, Fn(Nat, Z), Law(Z))), var("D", Fn(Nat, Fn(Nat, Z), Z, Real))


def checked(claim, *hypotheses, expect="proved"):
    return theorem(Statement("claim", claim, hypotheses), expect=expect)(lambda p: ()).check()


@pytest.mark.parametrize(
    "claim",
    [named("r", "r", num(0)) < named("r", "r", num(1)), named("x", "x", x - 1) < x, var("x#1") <= var("x#2")],
)
def test_a_name_has_one_meaning(claim):
    with pytest.raises(InputError, match="calls two different things"):
        checked(claim)


@pytest.mark.parametrize("statistic", [lambda s: X(s(n)), lambda s: Mean(n + 1, lambda i: X(s(i)))])
def test_a_draw_past_the_last_is_refused(statistic):
    with pytest.raises(InputError, match=r"numbered from 0 to n - 1"):
        checked(Var(iid(mu, n), statistic) <= 0)


def test_a_conditional_mean_that_could_see_the_future_is_refused():
    """Or a true bound would be refuted by a law that reads its own draw."""
    claim = Whp(Run(K, n), 0, lambda s: Sum(n, lambda t: E(K(t, s), lambda z: 0)) <= 0)
    for attempt in (checked, lambda claim: falsify(Statement("claim", claim))):
        with pytest.raises(InputError, match=r"in K\(., s\).*Add the hypothesis adapted\(K\)"):
            attempt(claim)
    assert checked(claim, adapted(K)).to_dict()["hypotheses"] == ["adapted(K)"]


def test_a_process_that_is_not_adapted_is_named():
    statement = Statement("claim", Whp(Run(K, n), 2, lambda s: x <= x), [adapted(K)])
    result = theorem(statement, expect="not-derived")(
        lambda p: p.use(never_reaches(K, lambda t, s, z: D(t, s, z) - E(K(t, s), D(t, s)), x, n))
    ).check()
    assert "needs adapted(" in result.reason and result.reason.endswith("Add the hypothesis adapted(D).")


def test_the_last_draw_may_be_read():
    assert checked(Whp(iid(mu, n + 1), 0, lambda s: X(s(n)) ** 2 >= 0)).status == "proved"


def test_whole_numbers_and_abbreviations_are_shown():
    result = checked(All(lambda k=Nat: named("risk", "R", n + k, k) >= 0))
    assert str(result.statement) == "for all k in Nat: risk(k) >= 0"
    assert result.to_dict()["where"] == ["n is in Nat", "risk(k) = n + k"]
    assert "where risk(k) = n + k" in result.describe(verbose=True)
    # Equal terms are one object, with the names that it was first given, so this one must be like no other test's.
    assert str(Sup(lambda k=Nat: k - 7919)) == "Sup(k in Nat -> k - 7919)"


def test_the_sample_size_is_listed_among_the_hypotheses_of_a_real_claim():
    claim = formula.var("n") >= 1
    result = theorem(Statement("claim", claim))(lambda p: p.have(claim)).check()
    assert result.to_dict()["hypotheses"] == ["n is a positive integer"]


@pytest.mark.parametrize(
    "claim",
    [
        Implies(n < 0, x <= 1),
        Implies(x < 0, x >= 7),
        Implies(1 / (0 * x) >= 0, x <= 1),
        Whp(mu, 0, lambda z: Implies(X(z) > x, X(z) < 0, X(z) >= 5)),
        Below(n, lambda i: Implies(i >= n, x <= 1)),
    ],
)
def test_a_claim_with_an_impossible_premise_is_vacuous(claim):
    assert checked(claim, x > 0).status == "vacuous"


def test_no_law_is_uniform_on_nothing():
    claim = E(Uniform(n), lambda i: 1).eq(1)
    assert checked(claim, expect="not-derived").status == "not-derived"
    assert checked(claim, n > 0).status == "proved"

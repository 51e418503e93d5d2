"""Each wrong proof is rejected, with the file, the line and the mistake."""

import dataclasses
import inspect
import re
from fractions import Fraction

import pytest

from certbound.bounds.means import (
    BOUNDED_LOSS,
    CONFIDENCE,
    HOEFFDING,
    KRAFT,
    M,
    R,
    R_hat,
    delta,
    deviation,
)
from certbound.bounds.regression import HILBERT_BALL, L1_BALL, Lambda, N, linear, r, w
from certbound.formula import Sum, exp, log, var
from certbound.kernel import Proof, ProofError, cited, counterexample, lemma, other, theorem
from certbound.kernel.results import Outcome
from certbound.kernel.tactics import average_between, jensen
from certbound.proofs.concentration.craig_bernstein import craig_bernstein
from certbound.proofs.concentration.hoeffding import hoeffding
from certbound.statements import (
    ES,
    ClassSum,
    Cond,
    E,
    Mean,
    Rad,
    Statement,
    Sup,
    Var,
    Y,
    argmin,
    code,
    dimension,
    features,
    inner,
    loss,
    n,
    norm,
    predict,
    vertex,
)
from certbound.testing import World, decide

SETTING = (M > 0, *BOUNDED_LOSS, *CONFIDENCE, *KRAFT, abs(Y) <= 1, abs(predict()) <= 1)
f_hat = argmin(R_hat + code())
t = var("t")


def rejects(script, reason, claim=M > 0, hypotheses=SETTING, **fields):
    statement = Statement("wrong", claim, hypotheses, **fields)
    result = theorem(statement, expect="not-derived")(script).check()
    assert result.status == "not-derived"
    assert result.theorem is None
    assert re.match(rf"{re.escape(__file__)}:\d+: ", result.reason)
    assert reason in result.reason
    return result


def test_the_line_is_that_of_the_wrong_step():
    def script(p):
        p.have(M >= 0)
        return p.have(M >= 1)

    result = rejects(script, "The step M >= 1 does not follow. Its premises hold and it fails at M = ")
    assert f":{inspect.getsourcelines(script)[1] + 2}: " in result.reason


WRONG_STEPS = {
    "hoeffding applied to a fitted predictor": (lambda p: p.use(hoeffding, loss=loss(f_hat)), "depend on the sample"),
    "a fitted predictor substituted afterwards": (lambda p: p.at(hoeffding, f_hat), "fixed in advance"),
    "a product of expectations": (
        lambda p: p.have(E(predict() * Y).eq(E(predict()) * E(Y))),
        "does not follow",
    ),
    "an epsilon that depends on the sample": (
        lambda p: p.use(craig_bernstein, eps=Mean(Y) ** 2 + 1),
        "eps in a theorem about the sample must not depend on the sample",
    ),
    "a delta that depends on the sample": (lambda p: p.markov(R_hat, exp(Mean(Y))), "depend on the sample"),
    "unbiasedness at a fitted predictor": (lambda p: p.at(p.unbiased(loss()), f_hat), "depend on the sample"),
    "unbiasedness of a fitted loss": (lambda p: p.unbiased(loss(f_hat)), "depend on the sample"),
    "independence of fitted losses": (lambda p: p.chernoff(-loss(f_hat)), "depend on the sample"),
    "a chernoff step without the moment": (lambda p: p.chernoff(loss()), "The Chernoff rule needs"),
    "an event averaged away": (lambda p: p.average(hoeffding, ES), "must hold for every sample"),
    "an event taken as known": (lambda p: p.know(hoeffding), "must hold for every sample"),
    "a supremum over separate events": (
        lambda p: p.take_sup(p.have(R - R_hat <= M * deviation, by=hoeffding)),
        "not for all f at once",
    ),
    "a union that spends delta on each": (lambda p: p.union(hoeffding, 2 ** -code(), delta), "A union over the class"),
    "a union over a class of unknown size": (lambda p: p.union(hoeffding, Fraction(1, 2), delta), "may not exist"),
    "a range that is too short": (lambda p: p.mcdiarmid(R_hat, 0, M / 2, delta), "The range in McDiarmid"),
    "a range from the sample": (lambda p: p.mcdiarmid(R_hat, 0, M + R_hat, delta), "depend on the sample"),
    "a range that varies over the class": (lambda p: p.mcdiarmid(Sup(R_hat), 0, M + code(), delta), "depend on f"),
    "differences that are not bounded": (lambda p: p.mcdiarmid(R_hat**2, 0, M, delta), "bounded differences"),
    "a lipschitz constant that is too small": (lambda p: p.contract(predict() ** 2, predict(), 1), "contraction"),
    "markov for a signed statistic": (lambda p: p.markov(Mean(Y), delta), "Markov's inequality needs"),
    "a minimum that need not be attained": (lambda p: p.minimiser(argmin(R_hat)), "may not be attained"),
    "a penalty that rewards length": (lambda p: p.minimiser(argmin(R_hat + -1 * code())), "may not be attained"),
    "a statement given as a theorem": (lambda p: p.use(HOEFFDING), "take a theorem from bundled(id)"),
    "a supremum that may be infinite": (lambda p: p.below_sup(code()), "may be infinite"),
    "an expectation that may be infinite": (lambda p: p.assuming(loss() > 0).tower(1 / loss()), "may not exist"),
    "a division by zero under an average": (lambda p: p.tower(Y / t), "To be defined"),
    "a logarithm of zero under an average": (lambda p: p.unbiased(0 * log(loss())), "To be defined"),
    "a conditional expectation that forgets Y": (lambda p: p.have(Cond(Y * Y).eq(Y * Cond(Y))), "does not follow"),
    "a sum that hides its index": (lambda p: p.have(Sum(E(Y * t), "t", 1, 2).eq(2 * t * E(Y))), "with prove()"),
    "a vector used as a number": (lambda p: p.have(w + 1 > w), "ill-formed"),
    "a change of sample size": (lambda p: p.use(hoeffding, n=100), "n cannot be 100"),
    "a misspelt parameter": (lambda p: p.use(hoeffding, detla=1), "detla cannot be"),
    "a lemma used outside its hypotheses": (lambda p: p.use(lemma("u**2 <= u", "0 <= u <= 1"), u=Y), "needs 0 <= Y"),
    "an integer lemma at a fraction": (
        lambda p: p.use(lemma("k >= 1", "k > 0", integers=("k",)), k=delta),
        "needs an integer",
    ),
    "a hypothesis that is dropped": (lambda p: p.have(M > 1, by=p.assuming(M > 2).have(M > 1)), "assuming M > 2"),
    "a hypothesis about the sample": (lambda p: p.assuming(R_hat <= 0), "A hypothesis must not depend on the sample"),
    "a case split on the label": (
        lambda p: p.cases(Y > 0, p.assuming(Y > 0).have(M > 0), p.assuming(Y <= 0).have(M > 0)),
        "must not depend on the test point",
    ),
    "cases that leave a gap": (
        lambda p: p.cases(M > 1, p.assuming(M > 1).have(M.ne(1)), p.assuming(M < 1).have(M.ne(1))),
        "assuming M < 1",
    ),
    "a tail in a delta that is constrained": (
        lambda p: p.integrate_tail(hoeffding, delta, R - R_hat, M, 1),
        "no hypothesis of this proof mentions",
    ),
    "a tail whose other terms vary with delta": (
        lambda p: p.integrate_tail(p.assuming(t > 0, t < 1).use(hoeffding, delta=t), t, R - R_hat - 1 / t, M, 1),
        "must not depend on t",
    ),
    "a bad event that is underpriced": (lambda p: p.average_despite(hoeffding, 0), "The cost of the bad event"),
    "a claim returned unproved": (lambda p: M > 0, "must return its last fact"),
    "a theorem that failed": (
        lambda p: p.use(theorem(Statement("false", M > 1), expect="not-derived")(lambda q: q.have(M > 1))),
        "false is not-derived, so it cannot be used",
    ),
}


@pytest.mark.parametrize(("script", "reason"), WRONG_STEPS.values(), ids=WRONG_STEPS)
def test_a_wrong_step_is_rejected(script, reason):
    rejects(script, reason)


def test_two_events_cost_two_deltas():
    def script(p):
        return p.have(abs(R - R_hat) <= M * deviation, by=[hoeffding, p.use(hoeffding, loss=M - loss())])

    claim = abs(R - R_hat) <= M * deviation
    rejects(script, "failure probability", claim, failure=delta)
    rejects(script, "must hold for every sample", claim)
    assert theorem(Statement("two-sided", claim, SETTING, 2 * delta))(script).check().status == "proved"


def test_one_event_used_twice_costs_one_delta():
    p = Proof(SETTING)
    assert p.have(2 * R <= 2 * R_hat + 2 * M * deviation, by=[hoeffding, hoeffding]).failure is delta


def test_for_all_f_needs_one_event():
    rejects(lambda p: p.use(hoeffding), "not for all f at once", HOEFFDING.claim, failure=delta, uniform=True)


def test_a_kraft_sum_of_two():
    weight = 2 ** -code()
    hypotheses = (*HOEFFDING.hypotheses, code() >= 0, ClassSum(weight) <= 2)
    rejects(
        lambda p: p.union(p.use(hoeffding, delta=delta * weight), weight, delta), "sum to at most 1", M > 0, hypotheses
    )


def test_a_parameter_that_varies_with_f_cannot_enter_a_supremum():
    def script(p):
        return p.use(p.mcdiarmid(Sup(R - R_hat), 0, M, delta), M=M + code())

    rejects(script, "must not depend on f")


def test_the_empirical_complexity_with_the_expected_deviation():
    claim = R <= R_hat + 2 * Rad(loss()) + M * deviation

    def script(p):
        gap = p.mcdiarmid(Sup(R - R_hat) - 2 * Rad(loss()), 0, M, delta)
        return p.have(claim, by=[p.below_sup(R - R_hat), gap, p.symmetrise(loss())])

    rejects(script, "does not follow", claim, failure=delta, uniform=True)


def test_a_class_whose_range_mentions_the_sample():
    rejects(lambda p: p.have(M > 0), "must not depend on the sample", hypotheses=(M > 0, predict() <= Mean(Y)))


def test_the_second_predictor_of_a_lipschitz_condition_is_arbitrary():
    hypotheses = (*SETTING, predict(other).eq(0))
    rejects(lambda p: p.contract(predict() ** 2, predict(), 1), "must stand for any member", hypotheses=hypotheses)


def test_the_sample_may_break_a_tie():
    """With every loss 0, a minimiser may be the f that is largest on the sample, and then its mean is biased."""
    hypotheses = (M > 0, ClassSum(1) <= 2, loss().eq(0), abs(predict()) <= 1)

    def unbiased(objective):
        return ES(Mean(predict(argmin(objective)))).eq(ES(E(predict(argmin(objective)))))

    def by_linearity(p):
        return p.have(unbiased(Mean(code())), by=p.unbiased(predict(argmin(code()))))

    def by_substitution(p):
        fixed = p.have(unbiased(R), by=p.unbiased(predict(argmin(R))))
        return p.have(unbiased(R_hat), by=p.replace_equals(fixed, p.have(R.eq(R_hat))))

    rejects(by_linearity, "does not follow", hypotheses=hypotheses)
    rejects(by_substitution, "does not follow", hypotheses=hypotheses)


def test_one_event_must_serve_every_vertex():
    """With the feature +-1 at random, each vertex fails half the time, and one of the two always does."""
    share = 1 + Mean(inner(vertex(1, 1), features))
    hypotheses = (dimension.eq(1), norm(features, "oo") <= 1)
    claim = share <= ES(share) / Fraction(2, 3)

    def script(p):
        p.know(p.holder(vertex(1, 1), features, 1))
        p.know(*average_between(p, -1, inner(vertex(1, 1), features), 1, Mean))
        return p.markov(share, Fraction(2, 3))

    result = rejects(script, "must not depend on a vertex", claim, hypotheses, failure=Fraction(2, 3))
    assert decide(result.statement, World([0, 1], [0, 0], [1, 1], weights=[[0]], features=[[1], [-1]])).violated


corner = inner(vertex(1, Lambda), features)
WRONG_VECTOR_STEPS = {
    "a hull for a concave term": (lambda p: p.hull(Rad(-(corner**2)), Lambda), "affine in each vertex"),
    "a hull of smaller vertices": (lambda p: p.hull(Rad(inner(vertex(1, r), features)), r), "The hull of the vertices"),
    "a hull with two radii": (
        lambda p: p.hull(Rad(corner - inner(vertex(1, r), features)), Lambda),
        "must not depend on a vertex",
    ),
    "massart over the whole class": (lambda p: p.massart(linear, -1, 1, N), "must not depend on f"),
    "massart in too few dimensions": (lambda p: p.massart(corner, -1, 1, 1), "dimension <= 1"),
    "ordered pairs counted as unordered": (
        lambda p: p.massart(corner - inner(vertex(2, Lambda), features), -1, 1, N),
        "unordered pairs",
    ),
    "weights that depend on the input": (lambda p: p.hilbert_rademacher(features, features, r), "test point"),
    "a radius that is too small": (lambda p: p.hilbert_rademacher(w, features, Lambda / 2), "The radius"),
}


@pytest.mark.parametrize(("script", "reason"), WRONG_VECTOR_STEPS.values(), ids=WRONG_VECTOR_STEPS)
def test_a_wrong_step_about_vectors_is_rejected(script, reason):
    rejects(script, reason, r >= 0, (*L1_BALL, *HILBERT_BALL))


def test_vertices_need_a_finite_dimension():
    rejects(lambda p: p.holder(w, features, 1), "finite dimension", r >= 0, HILBERT_BALL)


def test_an_unbounded_label_has_no_variance_unless_it_is_assumed():
    rejects(lambda p: p.variance_of_mean(Y), "may not exist", hypotheses=(M > 0, E(Y).eq(0)))


def test_a_missing_side_condition_in_a_tactic_proves_nothing_false(monkeypatch):
    monkeypatch.setattr("certbound.kernel.sample.averages.require_free", lambda *_: None)
    with pytest.raises(ProofError):
        Proof(SETTING).unbiased(loss(f_hat))


def test_a_stripped_event_is_still_an_assumption():
    rejects(lambda p: dataclasses.replace(p.use(hoeffding), events=()), "mentions that variable", HOEFFDING.claim)


def test_an_edited_fact_proves_only_what_it_did():
    rejects(lambda p: dataclasses.replace(p.have(M > 0), relation=M > 1), "does not follow", M > 1)


@pytest.mark.parametrize("hypotheses", [(Y >= 1, Y <= 0), (M > 0, M < 0), (n < 1,)])
def test_contradictory_hypotheses_prove_nothing(hypotheses):
    result = theorem(Statement("empty", Y >= 5, hypotheses))(lambda p: p.have(Y >= 5)).check()
    assert (result.status, result.theorem) == ("vacuous", None)


def test_hypotheses_need_an_instance():
    def check(hypotheses, example=None):
        statement = Statement("instance", Y <= Y, hypotheses)
        return theorem(statement, example=example)(lambda p: p.have(Y <= Y)).check().status

    assert check((Y >= 0, E(Y) < 0)) == "vacuous"
    assert check((ClassSum(1) >= 3,)) == "proved"
    assert check((ClassSum(1) >= 3,), World([0], [0], [1], code=[1, 1])) == "unknown"
    assert check((ClassSum(1) >= 3,), World([0], [0], [1], code=[1, 1, 1])) == "proved"


def test_a_citation_is_inherited_through_earlier_theorems():
    mine = cited(dataclasses.replace(HOEFFDING, title="A bound", source="A book"))
    first = theorem(dataclasses.replace(HOEFFDING, id="first"))(lambda p: p.use(mine))
    second = theorem(dataclasses.replace(HOEFFDING, id="second"))(lambda p: p.use(first))
    assert (mine.check().status, second.check().status) == ("cited", "proved")
    assert second.check().rests_on == ("A bound [A book]",)


@pytest.mark.parametrize("forged", [None, hoeffding], ids=["no theorem", "another theorem"])
def test_a_fault_in_running_proves_nothing(monkeypatch, forged):
    outcome = Outcome("proved", theorem=forged and forged.check().theorem)
    monkeypatch.setattr("certbound.kernel.entries.run_proof", lambda *_: outcome)
    assert theorem(Statement("false", M > 1), expect="not-derived")(lambda p: None).check().status == "not-derived"


def test_a_counterexample_is_computed():
    def status(claim, labels):
        statement = Statement("claim", claim, (abs(Y) <= 1,))
        return counterexample(statement)(lambda: World([0, 0], labels, [1, 1])).check().status

    assert status(Var(Y) <= Fraction(1, 2), [-1, 1]) == "refuted"
    assert status(Var(Y) <= 1, [-1, 1]) == "unknown"
    assert status(Var(Y) <= 1, [-2, 2]) == "unknown"


def test_jensen_takes_only_convex_functions():
    p = Proof(SETTING)
    assert jensen(p, exp, Y).relation == (exp(E(Y)) <= E(exp(Y)))
    with pytest.raises(ProofError):
        jensen(p, lambda u: -(u**2), Y)

"""The learning results need their hypotheses, and the tactics that they rest on give no more than is true."""

from dataclasses import replace

import pytest

from certbound.bounds.general import inference, learning
from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.learning import H, delta, envelope, loss
from certbound.falsification.worlds.attack import find_counterexample
from certbound.kernel import GeneralProof, ProofError
from certbound.logic import (
    All,
    Below,
    Bool,
    E,
    Fn,
    Implies,
    Integrable,
    Mean,
    Nat,
    Pr,
    Sum,
    Sup,
    Whp,
    iid,
    put,
    var,
)
from certbound.proofs.learning.split_conformal import iid_is_exchangeable, split_conformal

k, s, z, c = var("k", Nat), var("s", Sample), var("z", Z), var("c")
good = var("good", Fn(Nat, Z, Bool))
below_envelope = All(lambda h=H, z=Z: abs(loss(h, z)) <= envelope(z))
largest_mean = E(iid(mu, n), lambda s: Sup(lambda h=H: Mean(n, lambda i: loss(h, s(i)))))


def without(statement, place):
    return replace(statement, hypotheses=statement.hypotheses[:place] + statement.hypotheses[place + 1 :])


def scaled(statement, factor):
    return replace(statement, claim=statement.claim.args[0] <= factor * statement.claim.args[1])


FALSE = {
    "a quarter of symmetrization": scaled(learning.SYMMETRIZATION, 0.25),
    "half of contraction": scaled(learning.CONTRACTION, 0.5),
    "half of Massart": scaled(learning.MASSART, 0.5),
    "a class of any size": without(learning.FINITE_REALIZABLE, 0),
    "a test point unlike the others": without(inference.SPLIT_CONFORMAL, 0),
    "a threshold that is too low": without(inference.SPLIT_CONFORMAL, 1),
    "parameters that are close": without(inference.LE_CAM, 0),
}


@pytest.mark.parametrize("statement", FALSE.values(), ids=FALSE)
def test_a_stronger_statement_has_a_counterexample(statement):
    assert find_counterexample(statement.premises, statement.conclusion, work=10)


def test_a_supremum_is_integrable_only_under_an_integrable_envelope():
    exists = Integrable(*largest_mean.args)
    GeneralProof([below_envelope, Integrable(mu, envelope), n > 0]).have(exists)
    each_alone = All(lambda h=H: Integrable(mu, loss(h)))
    with pytest.raises(ProofError, match="may not exist"):
        GeneralProof([below_envelope, each_alone, n > 0]).have(exists)


def test_a_function_is_integrable_only_between_two_integrable_ones():
    h = var("h", H)
    GeneralProof([below_envelope, Integrable(mu, envelope)]).have(Integrable(mu, loss(h)))
    with pytest.raises(ProofError, match="may not exist"):
        GeneralProof([All(lambda z=Z: loss(h, z) <= envelope(z)), Integrable(mu, envelope)]).have(
            Integrable(mu, loss(h))
        )


def test_a_sum_under_a_supremum_sees_a_new_draw_only_in_its_last_term():
    def best(count, sample, last):
        return Sup(lambda h=H: Sum(count, lambda i: loss(h, sample(i))) + last(h))

    p = GeneralProof([learning.unit_losses])
    p.have(best(k + 1, put(s, k, z), lambda h: 0).eq(best(k, s, lambda h: loss(h, z))))
    with pytest.raises(ProofError):
        p.have(best(k + 1, put(s, k, z), lambda h: 0).eq(best(k + 1, s, lambda h: 0)))


def test_a_factor_leaves_a_supremum_only_if_it_is_not_negative():
    claim = (c * Sup(lambda h=H: loss(h, z))).eq(Sup(lambda h=H: c * loss(h, z)))
    GeneralProof([learning.unit_losses, c >= 0]).have(claim)
    with pytest.raises(ProofError):
        GeneralProof([learning.unit_losses]).have(claim)


def test_a_union_bound_pays_for_every_event():
    each = Below(n, lambda i: Whp(mu, delta, good(i)))
    p = GeneralProof([each, delta > 0])
    event = p.union_bound(each)
    p.have(Whp(mu, n * delta, lambda z: Below(n, lambda i: good(i, z))), by=event)
    with pytest.raises(ProofError):
        p.have(Whp(mu, delta, lambda z: Below(n, lambda i: good(i, z))), by=event)


def test_a_union_bound_needs_a_family_that_can_be_summed_over():
    each = All(lambda i=Nat: Whp(mu, delta, good(i)))
    with pytest.raises(ProofError, match="may not exist"):
        GeneralProof([each, delta > 0]).union_bound(each)
    with pytest.raises(ProofError, match="is not about each"):
        GeneralProof([delta > 0]).union_bound(delta > 0)


def test_a_fact_on_a_good_event_can_be_used_and_is_paid_for_once():
    likely = Whp(mu, delta, lambda z: All(lambda i=Nat: Implies(i < n, good(i, z))))
    p = GeneralProof([likely, n > 0])
    event = p.fact(likely)
    p.have(Whp(mu, delta, lambda z: good(0, z)), by=[event, lambda z: p.use(event(z, 0))])
    with pytest.raises(ProofError, match="spends"):
        p.have(Whp(mu, delta / 2, lambda z: good(0, z)), by=lambda z: p.use(event(z, 0)))


def test_conformal_coverage_applies_to_independent_points():
    p = GeneralProof(inference.SPLIT_CONFORMAL.hypotheses[1:])
    covered = p.use(split_conformal, P=iid(mu, n + 1), by=iid_is_exchangeable(mu, n))
    p.have(Pr(iid(mu, n + 1), lambda s: inference.covers(s, n)) >= 1 - inference.alpha, by=covered)

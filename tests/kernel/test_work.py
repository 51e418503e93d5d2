"""A step has one counted allowance for all of its searches."""

import pytest

from certbound.errors import ProofError, UndecidedStep
from certbound.kernel import GeneralProof
from certbound.kernel.reasoning import work
from certbound.logic import All, Between, E, Fn, Law, Real, Set, Whp, var

Z = Set("Z")
mu, X = var("mu", Law(Z)), var("X", Fn(Z, Real))
BOUNDED = [All(lambda z=Z: Between(0, X(z), 1))]
TRUE_STEP = E(mu, lambda z: X(z) ** 2) <= E(mu, X)


def test_a_step_that_uses_up_its_work_is_undecided_and_leaves_no_trace(monkeypatch):
    GeneralProof(BOUNDED).have(TRUE_STEP)  # proves the basic lemmas, under the usual allowance
    p = GeneralProof(BOUNDED)
    with monkeypatch.context() as patch:
        patch.setattr(work, "MOST_WORK", 40)
        with pytest.raises(UndecidedStep, match=r"E\(mu, X\) was not decided within the work allowed"):
            p.have(TRUE_STEP)
    assert p.have(TRUE_STEP)


def test_searches_share_an_allowance_and_a_lemma_has_its_own():
    with pytest.raises(UndecidedStep, match="outer"), work.limited("outer"):
        work.spend(work.MOST_WORK)
        with work.apart(), work.limited("lemma"):
            work.spend(work.MOST_WORK)
        with work.limited("inner"):
            work.spend(1)


def test_a_true_step_that_lacks_a_reason_is_not_called_false():
    markov = Whp(mu, 2 * E(mu, X) ** 2 + 1 / 2, lambda z: X(z) <= 4 * E(mu, X))
    with pytest.raises(ProofError, match=r"facts at hand, which allow .*the probability that it fails = "):
        GeneralProof(BOUNDED).have(markov)

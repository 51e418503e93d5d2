"""A martingale bound from outside the library is proved, and typeset, as its author would write it."""

import pytest

from certbound.errors import InputError, ProofError
from certbound.kernel import GeneralProof, check, real_fact, theorem
from certbound.latex import typeset
from certbound.logic import All, E, Fn, Law, Nat, Real, Run, Set, Sum, Whp, adapted, exp, log, var, variables
from certbound.proofs.martingales.products import never_reaches
from certbound.statements import Statement
from certbound.testing import falsify

Z = Set("Z")
Past = Fn(Nat, Z)
K, D = var("K", Fn(Nat, Past, Law(Z))), var("D", Fn(Nat, Past, Z, Real))
n, (lam, delta) = var("n", Nat), variables("lam delta")
CENTRED = All(lambda t=Nat, s=Past: E(K(t, s), D(t, s)).eq(0))
SMALL = All(lambda t=Nat, s=Past, z=Z: abs(D(t, s, z)) <= 1)
parabola = real_fact("x", "exp(x - x**2) <= 1 + x", "x >= -1/2")


def test_a_pointwise_reason_is_averaged_and_a_bound_at_all_times_holds_at_the_last():
    def below(s):
        squares = Sum(n, lambda t: D(t, s, s(t)) ** 2)
        return Sum(n, lambda t: D(t, s, s(t))) <= lam * squares + log(1 / delta) / lam

    hypotheses = adapted(D), CENTRED, SMALL, lam > 0, 2 * lam <= 1, delta > 0

    @theorem(Statement("observed", Whp(Run(K, n), delta, below), hypotheses))
    def observed(p):
        ville = never_reaches(K, lambda t, s, z: lam * D(t, s, z) - (lam * D(t, s, z)) ** 2, log(1 / delta), n)
        return p.use(ville, by=lambda t, s, z: parabola(lam * D(t, s, z)))

    assert check([observed])[0].status == "proved"
    text = typeset(observed)
    assert r"\le 1 + \lambda D_t(s, z)" in text and "elementary" not in text and r"e^{-\log" not in text


def test_only_a_centred_term_drops_out():
    t, s = var("t", Nat), var("s", Past)
    moment = E(K(t, s), lambda z: exp(D(t, s, z) / 2 - D(t, s, z) ** 2 / 4))
    with pytest.raises(ProofError):
        GeneralProof([SMALL]).have(moment <= 1, by=lambda z: parabola(D(t, s, z) / 2))


def test_an_index_is_not_named_after_its_limit():
    assert str(All(lambda t=Nat: Sum(t, lambda t: t / 77) >= 0)) == "for all t in Nat: Sum(t, t' -> t'/77) >= 0"


def test_a_proof_stands_for_its_statement_but_not_the_other_way_round():
    false = Statement("false", lam <= 1, [lam > 0])
    assert falsify(theorem(false)(lambda p: ()), clock="work").status == "refuted"
    with pytest.raises(InputError, match="function under its @theorem"):
        typeset(false)

"""Wrong proofs of general statements are refused, and their honest twins pass. No finite model has a heavy tail."""

import pytest

from certbound.bounds.general.martingales import supermartingale
from certbound.errors import ProofError, UndecidedStep
from certbound.kernel import GeneralProof, bundled, cited, helper, theorem
from certbound.kernel.lemmas.laws import swapped
from certbound.logic import (
    TRUE,
    All,
    Between,
    E,
    Fn,
    Integrable,
    Law,
    Nat,
    Pr,
    Real,
    Set,
    Sup,
    Total,
    Var,
    Whp,
    exp,
    num,
    var,
    variables,
)
from certbound.statements import Statement
from certbound.trusted.logic import rules

Z, H = Set("Z"), Set("H")
Past = Fn(Nat, Z)
(mu, nu), (X, Y), delta = variables("mu nu", Law(Z)), variables("X Y", Fn(Z, Real)), var("delta")
g, k, size = var("g", Fn(H, Z, Real)), var("k", Fn(Z, Z, Real)), var("size", Fn(H, Real))
K, M, n = var("K", Fn(Nat, Past, Law(Z))), var("M", Fn(Nat, Past, Real)), var("n", Nat)


def square(f):
    return Integrable(mu, lambda z: f(z) ** 2)


positive = All(lambda z=Z: X(z) > 0)
# What is known, a claim that needs a term to exist, and the hypothesis that makes it so.
HEAVY_TAILS = {
    "a mean": ([positive], E(mu, X) >= 0, Integrable(mu, X)),
    "a variance, from a mean": ([Integrable(mu, X)], Var(mu, X) >= 0, square(X)),
    "a product of integrable factors": (
        [square(X), Integrable(mu, Y)],
        E(mu, lambda z: X(z) * Y(z)) <= E(mu, lambda z: X(z) ** 2 + Y(z) * X(z)),
        square(Y),
    ),
    "the parts of an integrable sum": (
        [E(mu, lambda z: X(z) + Y(z)).eq(0)],
        (E(mu, X) + E(mu, Y)).eq(0),
        Integrable(mu, X),
    ),
    "an exponential moment, from a variance": (
        [square(X)],
        E(mu, lambda z: exp(X(z))) >= 0,
        All(lambda z=Z: X(z) <= 1),
    ),
    "a bound on one side": ([All(lambda z=Z: X(z) <= 1)], E(mu, X) <= 1, All(lambda z=Z: X(z) >= -1)),
    "a reciprocal": ([positive, Integrable(mu, X)], E(mu, lambda z: 1 / X(z)) >= 0, All(lambda z=Z: X(z) >= 1)),
    "another law": ([positive, Integrable(mu, X)], E(nu, X) >= 0, Integrable(nu, X)),
    "a supremum of means": ([], All(lambda h=H: size(h) <= Sup(size)), All(lambda h=H: size(h) <= 1)),
    "a sum of small terms": ([All(lambda h=H: Between(0, size(h), 1))], Total(size) >= 0, Total(lambda h=H: 1) <= 9),
}


@pytest.mark.parametrize(("known", "claim", "missing"), HEAVY_TAILS.values(), ids=HEAVY_TAILS)
def test_a_term_that_may_not_exist_is_refused(known, claim, missing):
    with pytest.raises(ProofError, match=r"may not exist|may be infinite") as refusal:
        GeneralProof(known).have(claim)
    assert not isinstance(refusal.value, UndecidedStep)
    assert GeneralProof([*known, missing]).have(claim).theorem.assumptions


def test_averages_are_swapped_only_if_the_sizes_are_integrable():
    known = [E(mu, lambda z: E(nu, k(z))).eq(0), E(nu, lambda y: E(mu, lambda z: k(z, y))) >= 0]
    with pytest.raises(ProofError, match="needs"):
        GeneralProof(known).use(swapped(mu, nu, k))


def test_one_event_for_each_member_is_not_one_for_all():
    each = All(lambda h=H: Whp(mu, delta, lambda z: g(h, z) <= 1))
    p = GeneralProof([each])
    with pytest.raises(ProofError, match="take a union bound first"):
        p.have(Whp(mu, delta, lambda z: All(lambda h=H: g(h, z) <= 1)), by=lambda z, h: p.fact(each)(h, z))


def test_two_events_cost_two_deltas():
    events = [Whp(mu, delta, lambda z, f=f: f(z) <= 1) for f in (X, Y)]
    p = GeneralProof([*events, delta > 0])
    assert p.have(Whp(mu, 2 * delta, lambda z: X(z) + Y(z) <= 2), by=events).theorem.assumptions >= {*events}
    with pytest.raises(ProofError, match="spends the failure probability"):
        p.have(Whp(mu, delta, lambda z: X(z) + Y(z) <= 2), by=events)


def test_a_bet_may_not_see_its_draw():
    known = supermartingale(K, M), All(lambda t=Nat, s=Past: Between(0, M(t, s), 9)), All(lambda s=Past: M(0, s) <= 1)
    with pytest.raises(ProofError, match=r"Using Ville's inequality needs adapted\(M\)"):
        GeneralProof([*known, delta > 0]).use(bundled("martingales/ville"), K=K, M=M, n=n, delta=delta)


def test_a_general_citation_is_inherited():
    tail = Statement("tail", Pr(mu, lambda z: X(z) >= 1) <= delta, (delta > 0,), title="A tail bound")
    weaker = theorem(Statement("weaker", Pr(mu, lambda z: X(z) >= 1) <= 2 * delta, (delta > 0,)))
    assert weaker(lambda p: p.use(cited(tail))).check().rests_on == ("A tail bound",)


def test_a_lemmas_reasons_take_only_the_variables_after_its_own():
    seen = []

    @helper(lambda f=Fn(Z, Real): All(lambda z=Z: f(z) ** 2 >= 0))
    def squares(p, f):
        return lambda z: seen.append(z.sort)

    assert (str(squares(X)), seen) == ("for all z: X(z)**2 >= 0", [Z])


def test_contradictory_general_hypotheses_prove_nothing():
    assert theorem(Statement("empty", delta > 5, (delta > 1, delta < 0)))(lambda p: None).check().status == "vacuous"


def test_only_a_set_can_be_replaced_by_a_sort():
    never_half = rules.generalise(n, rules.decide(~(n + n).eq(1)))
    with pytest.raises(ProofError, match="Only an arbitrary set"):
        rules.instantiate(never_half, {}, {Nat: Real})


def test_facts_given_lazily_keep_their_assumptions():
    assert rules.decide(~TRUE, map(rules.assume, [num(1) <= 0])).assumptions == {num(1) <= 0}

"""Massart's lemma: each member's mean with random signs is sub-Gaussian, and there are few members."""

from certbound.bounds.general.concentration import n
from certbound.bounds.general.learning import MASSART, H, N, Table, r, table
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.logic import All, Coin, Implies, Nat, Rademacher, Real, Sum, Term, iid, lift, log, sqrt
from certbound.proofs.learning.finite_maximum import Twins, counts_at_most, finite_maximum, twins_agree
from certbound.proofs.learning.moments import is_sub_gaussian, signed_mean, signs_are_sub_gaussian


@helper(
    lambda n=Nat, a=Table, v=Real, twin=Twins, N=Real: Implies(
        n > 0,
        v >= 0,
        counts_at_most(twin, N),
        twins_agree(twin, a),
        All(lambda h=H: Sum(n, lambda i: a(h, i) ** 2) <= v),
        (N >= 1) & (Rademacher(n, a) <= sqrt(2 * (v / n**2) * log(N))),
    )
)
def massart_with_twins(p: GeneralProof, n: Term, a: Term, v: Term, twin: Term, N: Term) -> Reasons:
    """Massart's lemma, with twins counted once."""
    means = lift(lambda h=H: signed_mean(n, a(h)))
    tails = p.have(
        All(lambda h=H: is_sub_gaussian(iid(Coin, n), means(h), v / n**2)),
        by=lambda h: p.use(signs_are_sub_gaussian(n, a(h), v)),
    )
    same = p.have(twins_agree(twin, means), by=lambda h: p.equal(a(twin(h)), a(h)))
    return p.use(finite_maximum(iid(Coin, n), means, v / n**2, twin, N), by=[tails, same]), p.unfold(Rademacher(n, a))


@theorem(MASSART)
def massart(p: GeneralProof) -> Fact:
    return p.use(massart_with_twins(n, table, r**2, lambda h: h, N))

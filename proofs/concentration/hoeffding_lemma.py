"""Hoeffding's lemma: exp lies below its chord, which leaves the case of a variable with two values."""

from certbound.bounds.general.concentration import HOEFFDING_LEMMA, X, Z, a, b, lam, mu
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.logic import All, Between, E, Fn, Implies, Law, Real, Term, exp

chord = real_fact("s q", "exp(s*q) <= 1 - q + q*exp(s)", "0 <= q <= 1")
two_values = real_fact("s q", "1 - q + q*exp(s) <= exp(s*q + s**2/8)", "0 <= q <= 1")


@helper(
    lambda mu=Law(Z), q=Fn(Z, Real), s=Real: Implies(
        All(lambda z=Z: Between(0, q(z), 1)), E(mu, lambda z: exp(s * q(z))) <= exp(s * E(mu, q) + s**2 / 8)
    )
)
def on_unit_interval(p: GeneralProof, mu: Term, q: Term, s: Term) -> Reasons:
    """Hoeffding's lemma on [0, 1]."""
    return (
        p.calc(E(mu, lambda z: exp(s * q(z))))
        .le(1 - E(mu, q) + E(mu, q) * exp(s), by=lambda z: chord(s, q(z)))
        .le(exp(s * E(mu, q) + s**2 / 8), by=two_values(s, E(mu, q)))
    )


@theorem(HOEFFDING_LEMMA)
def hoeffding_lemma(p: GeneralProof) -> Fact:
    rate, mean = lam * (b - a), E(mu, X)

    def share(z: Term) -> Term:
        return (X(z) - a) / (b - a)

    q = p.assuming(a < b)
    same = q.have(mean.eq(a + (b - a) * E(mu, share)))
    wide = (
        q.calc(E(mu, lambda z: exp(lam * (X(z) - mean))))
        .eq(exp(lam * (a - mean)) * E(mu, lambda z: exp(rate * share(z))))
        .le(exp(lam * (a - mean)) * exp(rate * E(mu, share) + rate**2 / 8), by=on_unit_interval(mu, share, rate))
        .eq(exp(rate**2 / 8), by=same)
    )
    q = p.assuming(a >= b)
    return p.cases(a < b, wide, q.have(HOEFFDING_LEMMA.claim, by=mean.eq(a)))

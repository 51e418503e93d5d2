"""The Azuma-Hoeffding inequality: by Hoeffding's lemma, an exponential of the sum is a supermartingale."""

from certbound.bounds.general.concentration import Sample, Z, c, n
from certbound.bounds.general.martingales import AZUMA, D, K, eps, low
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import All, E, Implies, Nat, Sum, Term, exp, lift, named
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.martingales.products import never_reaches, total

spread = Sum(n, lambda t: c(t) ** 2)
rate, level = named("lam", r"\lambda", 4 * eps / spread), 2 * eps**2 / spread
charged = lift(lambda t=Nat, s=Sample, z=Z: rate * D(t, s, z) - rate**2 * c(t) ** 2 / 8)


@theorem(AZUMA)
def azuma(p: GeneralProof) -> Fact:
    p.know(p.have(rate > 0))

    def fair(t: Term, s: Term) -> Reasons:
        mean = E(K(t, s), D(t, s))
        moment = p.use(hoeffding_lemma, mu=K(t, s), X=D(t, s), a=low(t, s), b=low(t, s) + c(t), lam=rate)
        return (
            p.calc(E(K(t, s), lambda z: exp(charged(t, s, z))))
            .le(exp(rate * mean), by=moment)
            .le(1, by=rate * mean <= 0)
        )

    moments = p.have(All(lambda t=Nat, s=Sample: E(K(t, s), lambda z: exp(charged(t, s, z))) <= 1), by=fair)
    stays_low = p.use(never_reaches(K, charged, level, n), by=moments)
    crossing = p.have(All(lambda s=Sample: Implies(total(D)(n, s) >= eps, total(charged)(n, s) >= level)))
    return p.have(AZUMA.claim, by=[stays_low, lambda s: [stays_low(s, n), crossing(s)]])

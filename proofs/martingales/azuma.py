"""The Azuma-Hoeffding inequality: by Hoeffding's lemma, an exponential of the sum is a supermartingale."""

from certbound.bounds.general.concentration import Sample, c, n
from certbound.bounds.general.martingales import AZUMA, D, K, eps, low, supermartingale
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import E, Nat, Run, Sum, Term, exp, lift, named, put
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.markov import chernoff
from certbound.proofs.martingales.ville import mean_never_rises

total = lift(lambda t=Nat, s=Sample: Sum(t, lambda i: D(i, s, s(i))))
spread = lift(lambda t=Nat: Sum(t, lambda i: c(i) ** 2))
rate = named("lam", r"\lambda", 4 * eps / spread(n))
M = lift(lambda t=Nat, s=Sample: exp(rate * total(t, s) - rate**2 * spread(t) / 8))


@theorem(AZUMA)
def azuma(p: GeneralProof) -> Fact:
    def fair(t: Term, s: Term) -> Reasons:
        mean, cost = E(K(t, s), D(t, s)), rate**2 * c(t) ** 2 / 8
        moment = p.use(hoeffding_lemma, mu=K(t, s), X=D(t, s), a=low(t, s), b=low(t, s) + c(t), lam=rate)
        return (
            p.calc(E(K(t, s), lambda z: M(t + 1, put(s, t, z))))
            .eq(
                M(t, s) * E(K(t, s), lambda z: exp(rate * D(t, s, z) - cost)),
                by=lambda z: [
                    total(t + 1, put(s, t, z)).eq(total(t, s) + D(t, s, z)),
                    spread(t + 1).eq(spread(t) + c(t) ** 2),
                ],
            )
            .le(M(t, s) * exp(rate * mean), by=moment)
            .le(M(t, s), by=rate * mean <= 0)
        )

    mean = p.use(mean_never_rises(K, M, 1, n), by=p.have(supermartingale(K, M), by=fair))
    tail = p.use(chernoff(Run(K, n), total(n), rate, rate**2 * spread(n) / 8, eps), by=mean)
    return p.have(AZUMA.claim, by=[tail, (rate**2 * spread(n) / 8 - rate * eps).eq(-2 * eps**2 / spread(n))])

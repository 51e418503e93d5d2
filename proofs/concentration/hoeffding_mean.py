"""Hoeffding's lemma for each draw, and the Chernoff bound at the best rate."""

from certbound.bounds.general.concentration import Sample, X, a, b, mu, n
from certbound.bounds.general.independent import HOEFFDING_MEAN, delta, deviation
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import E, Mean, Nat, Term, exp, iid, lift, log, named, sqrt
from certbound.proofs.concentration.markov import chernoff
from certbound.proofs.concentration.two_sample import bounded_sum


@theorem(HOEFFDING_MEAN)
def hoeffding_mean(p: GeneralProof) -> Fact:
    laws, values = lift(lambda i=Nat: mu), lift(lambda i=Nat: X)
    margin = named("eps", r"\varepsilon", sqrt(log(1 / delta) / (2 * n)))
    rate = named("lam", r"\lambda", 4 * margin / (b - a))
    p.know(p.have(log(1 / delta) / (2 * n) >= 0))
    shortfall = lift(lambda s=Sample: -deviation(laws, n, values, s))
    cost, level = n * rate**2 * (b - a) ** 2 / 8, n * (b - a) * margin
    tail = p.use(
        chernoff(iid(mu, n), shortfall, rate, cost, level), by=p.use(bounded_sum(laws, n, values, a, b, -rate))
    )
    exponent = p.calc(cost - rate * level).eq(-2 * n * margin**2).eq(-log(1 / delta))
    p.know(p.have(exp(cost - rate * level) <= delta, by=exponent))

    def averaged(s: Term) -> Reasons:
        return tail(s), shortfall(s).eq(n * (E(mu, X) - Mean(n, lambda i: X(s(i)))))

    return p.have(HOEFFDING_MEAN.claim, by=averaged)

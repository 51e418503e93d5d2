"""The median of means: a block misses with probability at most 1/4, and the median misses only if half of them do."""

from certbound.bounds.general.concentration import Sample, X, mu, sigma
from certbound.bounds.general.independent import MEDIAN_OF_MEANS, block_mean, k, m
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.tails import markov
from certbound.logic import E, Implies, Indicator, Sum, Term, Var, exp, iid, lift, named, num, sqrt
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.moments import tail_of_sum, variance_of_sum

mean, block, radius = named("theta", r"\theta", E(mu, X)), iid(mu, m), named("r", "r", sigma * sqrt(4 / m))
error = lift(lambda s=Sample: named("error", "e", block_mean(s) - mean, s))
miss = lift(lambda s=Sample: named("miss", "B", Indicator(abs(error(s)) > radius), s))


@theorem(MEDIAN_OF_MEANS)
def median_of_means(p: GeneralProof) -> Fact:
    added = p.use(variance_of_sum(lambda i: mu, m, lambda i, z: (X(z) - mean) / m))
    square = (
        p.calc(E(block, lambda s: error(s) ** 2))
        .eq(
            E(block, lambda s: Sum(m, lambda i: (X(s(i)) - mean) / m) ** 2),
            by=lambda s: error(s).eq(Sum(m, lambda i: (X(s(i)) - mean) / m)),
        )
        .eq(Var(mu, X) / m, by=added)
        .le(radius**2 / 4)
    )
    likely = p.use(markov(block, lambda s: error(s) ** 2, num(1) / 4))
    rare = p.have(E(block, miss) <= num(1) / 4, by=[likely, square.fact(), radius >= 0])
    moment = p.have(
        E(block, lambda s: exp(miss(s))) <= exp(num(3) / 8),
        by=[p.use(hoeffding_lemma, mu=block, X=miss, a=0, b=1, lam=1), rare],
    )
    few = p.use(tail_of_sum(lambda j: block, k, lambda j, s: miss(s), 1, lambda j: num(3) / 8, k / 2), by=moment)

    def outvoted(s: Term, x: Term) -> Reasons:
        misses = Sum(k, lambda j: miss(s(j)))
        return [
            p.have(Implies(x > mean + radius, Sum(k, lambda j: Indicator(block_mean(s(j)) >= x)) <= misses)),
            p.have(Implies(x < mean - radius, Sum(k, lambda j: Indicator(block_mean(s(j)) <= x)) <= misses)),
        ]

    return p.have(MEDIAN_OF_MEANS.claim, by=[few, outvoted])

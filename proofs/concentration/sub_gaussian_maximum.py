"""The exponential of a maximum is at most the sum of the exponentials. Average a tangent of log, and pick the rate."""

from certbound.bounds.general.concentration import SUB_GAUSSIAN_MAXIMUM, Z, family, mu, n, sigma
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.sums import term_below_sum
from certbound.logic import All, Below, E, Implies, Nat, Real, Sum, Sup, Term, exp, lift, log, named
from certbound.proofs.concentration.moments import best_rate

top = lift(lambda z=Z: Sup(lambda i=Nat: family(i, z), lambda i: i < n))


@theorem(SUB_GAUSSIAN_MAXIMUM)
def sub_gaussian_maximum(p: GeneralProof) -> Fact:
    moments = p.fact(SUB_GAUSSIAN_MAXIMUM.hypotheses[0])

    both_signs = [p.use(moments(0, sign)) for sign in (1, -1)]
    p.average(mu, lambda z: abs(family(0, z)) <= exp(family(0, z)) + exp(-family(0, z)), by=both_signs)

    def at_rate(rate: Term) -> Reasons:
        level = named("L", "L", log(n) + rate**2 * sigma**2 / 2)
        terms = lift(lambda z=Z, i=Nat: exp(rate * family(i, z) - level))
        each = p.have(Below(n, lambda i: E(mu, lambda z: terms(z, i)) <= 1 / n), by=lambda i: moments(i, rate))
        total = (
            p.calc(E(mu, lambda z: Sum(n, terms(z))))
            .eq(Sum(n, lambda i: E(mu, lambda z: terms(z, i))), by=each)
            .le(1, by=each)
        )
        below = p.have(
            All(lambda z=Z: top(z) <= (level - 1 + Sum(n, terms(z))) / rate),
            by=lambda z, i: p.use(term_below_sum(n, terms(z), i)),
        )
        p.know(below, p.have(All(lambda z=Z: family(0, z) <= top(z))))
        return total, p.average(mu, lambda z: top(z) <= (level - 1 + Sum(n, terms(z))) / rate)

    each_rate = p.have(
        All(lambda rate=Real: Implies(rate > 0, rate * E(mu, top) <= log(n) + sigma**2 / 2 * rate**2)), by=at_rate
    )
    return p.use(best_rate(E(mu, top), log(n), sigma**2 / 2), by=each_rate), each_rate(1)

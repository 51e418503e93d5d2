"""Variance proxies add up over independent variables, and the Chernoff bound gives the tail."""

from certbound.bounds.general.concentration import laws, n, t
from certbound.bounds.general.independent import SUB_GAUSSIAN_SUM, X, scale
from certbound.kernel import Fact, GeneralProof, theorem
from certbound.logic import E, Sum, named
from certbound.proofs.concentration.moments import tail_of_sum

spread = Sum(n, lambda i: scale(i) ** 2)
rate = named("lam", r"\lambda", t / spread)


@theorem(SUB_GAUSSIAN_SUM)
def sub_gaussian_sum(p: GeneralProof) -> Fact:
    moments = p.fact(SUB_GAUSSIAN_SUM.hypotheses[0])
    tail = p.use(
        tail_of_sum(laws, n, lambda i, z: X(i, z) - E(laws(i), X(i)), rate, lambda i: rate**2 * scale(i) ** 2 / 2, t),
        by=lambda i: moments(i, rate),
    )
    return p.have(SUB_GAUSSIAN_SUM.claim, by=[tail, (rate**2 * spread / 2 - rate * t).eq(-(t**2) / (2 * spread))])

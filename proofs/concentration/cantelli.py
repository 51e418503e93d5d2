"""Cantelli's inequality: Markov's, for the square of the deviation after the best shift."""

from certbound.bounds.general.concentration import CANTELLI, X, mu, t
from certbound.kernel import Fact, GeneralProof, theorem
from certbound.logic import E, Indicator, Pr, Var, named

mean, shift = E(mu, X), named("u", "u", Var(mu, X) / t)


@theorem(CANTELLI)
def cantelli(p: GeneralProof) -> Fact:
    p.know(p.have(Var(mu, X) >= 0))
    markov = p.average(mu, lambda z: (t + shift) ** 2 * Indicator(X(z) - mean >= t) <= (X(z) - mean + shift) ** 2)
    return (
        p.calc((t + shift) ** 2 * Pr(mu, lambda z: X(z) - mean >= t))
        .le(E(mu, lambda z: (X(z) - mean + shift) ** 2), by=markov)
        .eq(Var(mu, X) + shift**2)
    )

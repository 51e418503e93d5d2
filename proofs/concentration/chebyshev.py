"""Chebyshev's inequality: Markov's, for the squared deviation."""

from certbound.bounds.general.concentration import CHEBYSHEV, X, mu, t
from certbound.kernel import Fact, GeneralProof, theorem
from certbound.logic import E, Indicator


@theorem(CHEBYSHEV)
def chebyshev(p: GeneralProof) -> Fact:
    mean = E(mu, X)
    return p.average(mu, lambda z: t**2 * Indicator(abs(X(z) - mean) >= t) <= (X(z) - mean) ** 2)

"""Markov's inequality, and the Chernoff bound that it gives for an exponential moment."""

from certbound.bounds.general.concentration import MARKOV, X, Z, mu, t
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.logic import E, Fn, Implies, Indicator, Law, Pr, Real, Term, exp


@theorem(MARKOV)
def markov(p: GeneralProof) -> Fact:
    return p.average(mu, lambda z: t * Indicator(X(z) >= t) <= X(z))


@helper(
    lambda mu=Law(Z), X=Fn(Z, Real), rate=Real, k=Real, t=Real: Implies(
        E(mu, lambda z: exp(rate * X(z))) <= exp(k), rate >= 0, Pr(mu, lambda z: X(z) >= t) <= exp(k - rate * t)
    )
)
def chernoff(p: GeneralProof, mu: Term, X: Term, rate: Term, k: Term, t: Term) -> Reasons:
    """The Chernoff bound."""
    return p.average(mu, lambda z: Indicator(X(z) >= t) <= exp(rate * (X(z) - t)))

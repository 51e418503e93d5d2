"""Paley and Zygmund: a nonnegative variable is often not far below its mean."""

from certbound.kernel import theorem
from certbound.logic import All, E, Fn, Indicator, Law, Pr, Real, Set, var
from certbound.statements import Statement

Z = Set("Z")
mu, X, theta = var("mu", Law(Z)), var("X", Fn(Z, Real)), var("theta")
mean, square = E(mu, X), E(mu, lambda z: X(z) ** 2)


def large(z):
    return X(z) > theta * mean


PALEY_ZYGMUND = Statement(
    "paley-zygmund",
    Pr(mu, large) >= (1 - theta) ** 2 * mean**2 / square,
    (All(lambda z=Z: X(z) >= 0), square > 0, theta >= 0, theta <= 1),
)


@theorem(PALEY_ZYGMUND)
def paley_zygmund(p):
    upper = E(mu, lambda z: X(z) * Indicator(large(z)))
    return p.have(mean <= theta * mean + upper), p.have(upper**2 <= square * Pr(mu, large))

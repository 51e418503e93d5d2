"""Tail bounds for one variable, and for functions of independent draws."""

from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Integrable,
    Joint,
    Law,
    Nat,
    Pr,
    Real,
    Set,
    Sum,
    Sup,
    Term,
    Var,
    exp,
    first,
    independent,
    log,
    put,
    second,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

Z = Set("Z")
Sample = Fn(Nat, Z)
mu, X = var("mu", Law(Z)), var("X", Fn(Z, Real))
a, b, t, lam, sigma = variables("a b t lam sigma")
n, laws, c = var("n", Nat), var("mu", Fn(Nat, Law(Z))), var("c", Fn(Nat, Real))
g, family = var("g", Fn(Sample, Real)), var("X", Fn(Nat, Z, Real))
HOEFFDING = "W. Hoeffding, Probability inequalities for sums of bounded random variables (1963)"
BOUCHERON = "S. Boucheron, G. Lugosi and P. Massart, Concentration inequalities (2013)"

MARKOV = Statement(
    "concentration/markov",
    Pr(mu, lambda z: X(z) >= t) <= E(mu, X) / t,
    (All(lambda z=Z: X(z) >= 0), Integrable(mu, X), t > 0),
    title="Markov's inequality",
    source=BOUCHERON,
)
CHEBYSHEV = Statement(
    "concentration/chebyshev",
    Pr(mu, lambda z: abs(X(z) - E(mu, X)) >= t) <= Var(mu, X) / t**2,
    (Integrable(mu, lambda z: X(z) ** 2), t > 0),
    title="Chebyshev's inequality",
    source=BOUCHERON,
)
CANTELLI = Statement(
    "concentration/cantelli",
    Pr(mu, lambda z: X(z) - E(mu, X) >= t) <= Var(mu, X) / (Var(mu, X) + t**2),
    CHEBYSHEV.hypotheses,
    title="Cantelli's inequality",
    source=BOUCHERON,
)
HOEFFDING_LEMMA = Statement(
    "concentration/hoeffding-lemma",
    E(mu, lambda z: exp(lam * (X(z) - E(mu, X)))) <= exp(lam**2 * (b - a) ** 2 / 8),
    (All(lambda z=Z: Between(a, X(z), b)),),
    title="Hoeffding's lemma",
    source=HOEFFDING,
)
# The variables may depend on each other in any way.
SUB_GAUSSIAN_MAXIMUM = Statement(
    "concentration/sub-gaussian-maximum",
    E(mu, lambda z: Sup(lambda i=Nat: family(i, z), lambda i: i < n)) <= sigma * sqrt(2 * log(n)),
    (
        Below(
            n, lambda i: All(lambda lam=Real: E(mu, lambda z: exp(lam * family(i, z))) <= exp(lam**2 * sigma**2 / 2))
        ),
        n > 0,
        sigma >= 0,
    ),
    title="The maximum of sub-Gaussian variables",
    source=BOUCHERON,
)


def bounded_differences(n: Term, g: Term, c: Term) -> Term:
    """Changing draw i changes g by at most c(i)."""
    draw = g.sort.args[0].args[1]
    return Below(n, lambda i: All(lambda s=Fn(Nat, draw), z=draw, y=draw: g(put(s, i, z)) - g(put(s, i, y)) <= c(i)))


MCDIARMID = Statement(
    "concentration/mcdiarmid",
    Pr(independent(laws, n), lambda s: g(s) - E(independent(laws, n), g) >= t)
    <= exp(-2 * t**2 / Sum(n, lambda i: c(i) ** 2)),
    (bounded_differences(n, g, c), Sum(n, lambda i: c(i) ** 2) > 0, t > 0),
    title="McDiarmid's inequality",
    source="C. McDiarmid, On the method of bounded differences (1989)",
)


def resampled_change(laws: Term, n: Term, g: Term, i: Term) -> Term:
    """The mean square of the change in g when draw i is made again."""
    return E(
        Joint(independent(laws, n), lambda s: laws(i)), lambda w: (g(first(w)) - g(put(first(w), i, second(w)))) ** 2
    )


EFRON_STEIN = Statement(
    "concentration/efron-stein",
    Var(independent(laws, n), g) <= Sum(n, lambda i: resampled_change(laws, n, g, i)) / 2,
    (Integrable(independent(laws, n), lambda s: g(s) ** 2),),
    title="The Efron-Stein inequality",
    source="J. M. Steele, An Efron-Stein inequality for nonsymmetric statistics (1986)",
)

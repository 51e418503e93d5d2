"""Tail bounds for one variable, and for functions of independent draws."""

from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Integrable,
    Law,
    Nat,
    Pr,
    Real,
    Set,
    Sum,
    Term,
    exp,
    independent,
    put,
    var,
    variables,
)
from certbound.statements import Statement

Z = Set("Z")
Sample = Fn(Nat, Z)
mu, X = var("mu", Law(Z)), var("X", Fn(Z, Real))
a, b, t, lam = variables("a b t lam")
n, laws, c = var("n", Nat), var("mu", Fn(Nat, Law(Z))), var("c", Fn(Nat, Real))
g = var("g", Fn(Sample, Real))

MARKOV = Statement(
    "concentration/markov",
    Pr(mu, lambda z: X(z) >= t) <= E(mu, X) / t,
    (All(lambda z=Z: X(z) >= 0), Integrable(mu, X), t > 0),
    title="Markov's inequality",
)
HOEFFDING_LEMMA = Statement(
    "concentration/hoeffding-lemma",
    E(mu, lambda z: exp(lam * (X(z) - E(mu, X)))) <= exp(lam**2 * (b - a) ** 2 / 8),
    (All(lambda z=Z: Between(a, X(z), b)),),
    title="Hoeffding's lemma",
    source="W. Hoeffding, Probability inequalities for sums of bounded random variables (1963)",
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

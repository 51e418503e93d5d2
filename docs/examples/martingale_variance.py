"""Chebyshev's inequality for a martingale: its steps are orthogonal."""

from certbound.kernel import bundled, theorem
from certbound.logic import All, E, Fn, Law, Nat, Real, Run, Set, Sum, Whp, adapted, sqrt, var, variables
from certbound.proofs.martingales.potentials import potential
from certbound.statements import Statement

Z = Set("Z")
Past = Fn(Nat, Z)
K, D = var("K", Fn(Nat, Past, Law(Z))), var("D", Fn(Nat, Past, Z, Real))
n, (v, delta) = var("n", Nat), variables("v delta")


def M(t, s):
    return Sum(t, lambda i: D(i, s, s(i)))


CHEBYSHEV = Statement(
    "martingale-chebyshev",
    Whp(Run(K, n), delta, lambda s: abs(M(n, s)) <= sqrt(n * v / delta)),
    (
        adapted(D),
        All(lambda t=Nat, s=Past: E(K(t, s), D(t, s)).eq(0)),
        All(lambda t=Nat, s=Past: E(K(t, s), lambda z: D(t, s, z) ** 2) <= v),
        v > 0,
        n > 0,
        delta > 0,
    ),
)


@theorem(CHEBYSHEV)
def chebyshev(p):
    second_moment = p.use(potential(K, D, lambda x: x**2, lambda t: v, n))
    tail = p.use(bundled("concentration/markov"), mu=Run(K, n), X=lambda s: M(n, s) ** 2, t=n * v / delta)
    return second_moment, tail

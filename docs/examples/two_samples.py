"""Two independent samples: one bound for each, and the failure probabilities add up."""

from certbound.kernel import bundled, theorem
from certbound.logic import (
    All,
    Between,
    E,
    Fn,
    Joint,
    Law,
    Mean,
    Nat,
    Real,
    Set,
    Whp,
    first,
    iid,
    second,
    var,
    variables,
)
from certbound.statements import Statement

Z = Set("Z")
(mu, nu), (m, n) = variables("mu nu", Law(Z)), variables("m n", Nat)
X, delta = var("X", Fn(Z, Real)), var("delta")
both = Joint(iid(mu, m), lambda s: iid(nu, n))


def mean(size, s):
    return Mean(size, lambda i: X(s(i)))


TWO = Statement(
    "two-means",
    Whp(both, 2 * delta, lambda s: mean(m, first(s)) + mean(n, second(s)) <= (E(mu, X) + E(nu, X)) / delta),
    (All(lambda z=Z: Between(0, X(z), 1)), E(mu, X) > 0, E(nu, X) > 0, m > 0, n > 0, delta > 0),
)


@theorem(TWO)
def two_means(p):
    def markov(law, size):
        level = E(law, X) / delta
        tail = p.use(bundled("concentration/markov"), mu=iid(law, size), X=lambda s: mean(size, s), t=level)
        return p.have(Whp(iid(law, size), delta, lambda s: mean(size, s) < level), by=tail)

    return markov(mu, m), markov(nu, n)

"""Bounds on a mean that hold at all times at once. The horizon n is arbitrary, and no bound depends on it."""

from certbound.bounds.general.concentration import Sample, X, Z, a, b, n
from certbound.bounds.general.martingales import K, delta
from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Implies,
    Nat,
    Product,
    Real,
    Run,
    Sum,
    Term,
    Whp,
    adapted,
    log,
    var,
)
from certbound.statements import Statement

J, share, tilt = var("J", Nat), var("p", Fn(Nat, Real)), var("lam", Fn(Nat, Real))
stake, weight, theta = var("lam", Fn(Nat, Nat, Sample, Real)), var("w", Fn(Z, Real)), var("theta")
SHARES = (Below(J, lambda j: share(j) > 0), Sum(J, share) <= 1, delta > 0)

# The draws may depend on each other and drift. Each of J tilts gets a share of delta, so the best can be chosen late.
HOEFFDING_SEQUENCE = Statement(
    "martingales/hoeffding-sequence",
    Whp(
        Run(K, n),
        delta,
        lambda s: Below(
            J,
            lambda j: Below(
                n + 1,
                lambda t: (
                    Sum(t, lambda i: E(K(i, s), X) - X(s(i)))
                    < tilt(j) * t * (b - a) ** 2 / 8 + log(1 / (share(j) * delta)) / tilt(j)
                ),
            ),
        ),
    ),
    (adapted(K), All(lambda z=Z: Between(a, X(z), b)), Below(J, lambda j: tilt(j) > 0), *SHARES),
    title="Hoeffding's inequality at all times at once",
    source="S. R. Howard, A. Ramdas, J. McAuliffe and J. Sekhon, Time-uniform Chernoff bounds via nonnegative "
    "supermartingales (2020)",
)


def payoff(m: Term, j: Term, t: Term, s: Term, z: Term) -> Term:
    """What the draw z at time t multiplies the capital of bettor j by, who bets that the mean is below m."""
    return 1 - stake(j, t, s) * weight(z) * (X(z) - m) / (1 - m)


def capital(m: Term, t: Term, s: Term) -> Term:
    return Sum(J, lambda j: share(j) * Product(t, lambda i: payoff(m, j, i, s, s(i))))


# If the mean of X, weighted by w, is at least theta, then no m <= theta is ever rejected.
BETTING_SEQUENCE = Statement(
    "martingales/betting-sequence",
    Whp(
        Run(K, n),
        delta,
        lambda s: All(lambda t=Nat, m=Real: Implies(t <= n, m <= theta, m < 1, capital(m, t, s) < 1 / delta)),
    ),
    (
        All(lambda z=Z: Between(0, X(z), 1) & Between(0, weight(z), 1)),
        All(lambda t=Nat, s=Sample: E(K(t, s), lambda z: weight(z) * (X(z) - theta)) >= 0),
        All(lambda j=Nat: adapted(stake(j))),
        All(lambda j=Nat, t=Nat, s=Sample: Between(0, stake(j, t, s), 1)),
        *SHARES,
    ),
    title="A confidence sequence from a mixture of bets",
    source="I. Waudby-Smith and A. Ramdas, Estimating means of bounded random variables by betting (2024)",
)

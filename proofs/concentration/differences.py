"""McDiarmid's inequality for a statistic that one row moves by at most c/n, such as a Rademacher complexity."""

from certbound.bounds.general.concentration import bounded_differences
from certbound.kernel import GeneralProof, Reasons, helper, real_fact
from certbound.kernel.lemmas.differences import Statistic, moves
from certbound.kernel.lemmas.rademacher import nearly_shifted
from certbound.kernel.lemmas.sums import mean_as_sum, sum_single
from certbound.kernel.lemmas.tails import in_the_limit
from certbound.logic import (
    All,
    Between,
    E,
    Fn,
    If,
    Implies,
    Indicator,
    Law,
    Mean,
    Nat,
    Rademacher,
    Real,
    Term,
    Whp,
    iid,
    lift,
    log,
    put,
    sqrt,
)
from certbound.proofs.concentration.markov import chernoff
from certbound.proofs.concentration.mcdiarmid import bounded_moment
from certbound.proofs.learning.bounded_classes import contraction
from certbound.trusted.logic.definitions import Seq, W, X

exp_of_log = real_fact("d", "exp(-log(1/d)) == d", "d > 0")


def complexity(n: Term, g: Term) -> Term:
    return lift(lambda s=Seq: Rademacher(n, lambda h=W, j=Nat: g(h, s(j))))


@helper(
    lambda n=Nat, g=Fn(W, X, Real), low=Real, high=Real: Implies(
        All(lambda h=W, z=X: Between(low, g(h, z), high)), n > 0, moves(n, complexity(n, g), (high - low) / 2)
    )
)
def of_rademacher(p: GeneralProof, n: Term, g: Term, low: Term, high: Term) -> Reasons:
    """Averaged over its sign, one row adds between 0 and half the range to n times a Rademacher complexity."""

    def one_row(i: Term, s: Term, z: Term, y: Term) -> Reasons:
        new, old = (lift(lambda h=W, j=Nat, *, value=value: g(h, put(s, i, value)(j))) for value in (z, y))
        without, half = lift(lambda h=W, j=Nat: If(j.eq(i), 0, g(h, s(j)))), (high - low) / 2
        middle, slack = (lift(lambda j=Nat, *, size=size: Indicator(j.eq(i)) * size) for size in (low + half, half))
        at_most = p.use(nearly_shifted(n, new, without, middle, slack))
        at_least = p.use(contraction(n, without, old, 1))
        cost = p.have((n * Mean(n, slack)).eq(half), by=[mean_as_sum(n, slack), sum_single(n, lambda j: half, i)])
        return cost, p.have(Rademacher(n, new) - Rademacher(n, old) <= Mean(n, slack), by=[at_most, at_least])

    return p.have(moves(n, complexity(n, g), (high - low) / 2), by=one_row)


@helper(
    lambda mu=Law(X), n=Nat, g=Statistic, c=Real, delta=Real: Implies(
        moves(n, g, c),
        n > 0,
        delta > 0,
        log(1 / delta) / (2 * n) >= 0,
        Whp(iid(mu, n), delta, lambda s: g(s) <= E(iid(mu, n), g) + c * sqrt(log(1 / delta) / (2 * n))),
    )
)
def deviation(p: GeneralProof, mu: Term, n: Term, g: Term, c: Term, delta: Term) -> Reasons:
    """McDiarmid's inequality, solved for the deviation."""
    law, root, each = iid(mu, n), sqrt(log(1 / delta) / (2 * n)), p.fact(moves(n, g, c))
    some = p.scope.stand_in(g)
    p.know(p.have(c >= 0, by=each(0, some, some(0), some(0))), root >= 0)

    def moment(width: Term, rate: Term) -> Reasons:
        share = lift(lambda i=Nat: width / n)
        wide = p.have(bounded_differences(n, g, share), by=lambda i, s, z, y: each(i, s, z, y))
        return p.use(bounded_moment(lambda i=Nat: mu, share, n, g, rate), by=wide)

    def nearly(e: Term) -> Reasons:
        # A width above c spares the case c = 0.
        width, reach = c + e / (root + 1), p.have((c + e / (root + 1)) * root <= c * root + e)
        p.know(width > c)
        rate = 4 * n * root / width
        cumulant = rate**2 * (n * (width / n) ** 2) / 8
        tail = p.use(chernoff(law, lambda s: g(s) - E(law, g), rate, cumulant, width * root), by=moment(width, rate))
        exponent = p.have((cumulant - rate * (width * root)).eq(-2 * n * root**2))
        exponent = p.have((cumulant - rate * (width * root)).eq(-log(1 / delta)), by=exponent)
        small = Whp(law, delta, lambda s: g(s) - E(law, g) < width * root)
        return p.have(small, by=[tail, exponent, exp_of_log(delta)]), reach

    moment(c, lift(0))
    return p.use(in_the_limit(law, delta, g, E(law, g) + c * root), by=nearly)

"""Split conformal prediction: few points can have a high rank, and the test point is as likely to as any other."""

from certbound.bounds.general.concentration import Sample, Z, n
from certbound.bounds.general.inference import SPLIT_CONFORMAL, alpha, covers, exchangeable, joint, score
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.exchanges import exchanged, sum_exchanged
from certbound.kernel.lemmas.laws import average_of_sum
from certbound.kernel.lemmas.sums import least_below
from certbound.logic import (
    Below,
    E,
    Fn,
    Implies,
    Indicator,
    Law,
    Nat,
    Pr,
    Real,
    Sum,
    Term,
    exchange,
    iid,
    lift,
    named,
)


def rank(m: Term, x: Term, i: Term) -> Term:
    return Sum(m, lambda j: Indicator(x(j) < x(i)))


@helper(
    lambda m=Nat, x=Fn(Nat, Real), k=Real: Implies(k <= m, Sum(m, lambda i: Indicator(rank(m, x, i) >= k)) <= m - k)
)
def few_rank_high(p: GeneralProof, m: Term, x: Term, k: Term) -> Reasons:
    """The number of high ranks."""
    high = lift(lambda i=Nat: rank(m, x, i) >= k)
    low, is_lowest = p.obtain("l", least_below(m, x, high))
    return (
        p.summed(
            m, lambda j: Indicator(high(j)) <= Indicator(high(low)) * (1 - Indicator(x(j) < x(low))), by=is_lowest
        ),
    )


@theorem(SPLIT_CONFORMAL)
def split_conformal(p: GeneralProof) -> Fact:
    k = named("k", "k", (1 - alpha) * (n + 1))
    high = lift(lambda i=Nat, s=Sample: rank(n + 1, lambda j: score(s(j)), i) >= k)
    enough = p.fact(SPLIT_CONFORMAL.hypotheses[1])

    def as_likely(i: Term) -> Reasons:
        def same_rank(s: Term) -> Reasons:
            return p.use(sum_exchanged(n + 1, s, i, n, lambda z: Indicator(score(z) < score(s(i)))))

        moved = p.average(
            joint, lambda s: Indicator(high(n, exchange(s, i, n))).eq(Indicator(high(i, s))), by=same_rank
        )
        return moved, p.fact(exchangeable(joint, n))(i, high(n))

    def count(s: Term) -> Reasons:
        some = p.summed(n, lambda i: Indicator(covers(s, i)) <= 1)
        return p.use(few_rank_high(n + 1, lambda j: score(s(j)), k), by=[some, enough(s)])

    def missed(s: Term) -> Reasons:
        return enough(s), p.summed(
            n, lambda i: Indicator(~covers(s, n)) * Indicator(covers(s, i)) <= Indicator(score(s(i)) < score(s(n)))
        )

    each = p.have(Below(n, lambda i: Pr(joint, high(i)).eq(Pr(joint, high(n)))), by=as_likely)
    return (
        p.calc((n + 1) * (1 - Pr(joint, lambda s: covers(s, n))))
        .le((n + 1) * Pr(joint, high(n)), by=missed)
        .eq(Sum(n + 1, lambda i: Pr(joint, high(i))), by=each)
        .eq(
            E(joint, lambda s: Sum(n + 1, lambda i: Indicator(high(i, s)))),
            by=p.use(average_of_sum(joint, n + 1, lambda s, i: Indicator(high(i, s)))),
        )
        .le(n + 1 - k, by=count)
    )


@helper(lambda mu=Law(Z), n=Nat: exchangeable(iid(mu, n + 1), n))
def iid_is_exchangeable(p: GeneralProof, mu: Term, n: Term) -> Reasons:
    """Independent points with one law are exchangeable."""
    return p.have(
        exchangeable(iid(mu, n + 1), n), by=lambda i, A: p.use(exchanged(mu, n + 1, i, n, lambda s: Indicator(A(s)), 1))
    )

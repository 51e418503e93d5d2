"""Moments of sums of independent variables, and the choice of the rate in an exponential moment."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import average_of_product, next_is_independent
from certbound.logic import (
    All,
    Below,
    E,
    Fn,
    Implies,
    Integrable,
    Law,
    Nat,
    Pr,
    Product,
    Real,
    Sum,
    Term,
    Var,
    exp,
    independent,
    lift,
    sqrt,
)
from certbound.proofs.concentration.markov import chernoff

Laws, Family, Numbers = Fn(Nat, Law(Z)), Fn(Nat, Z, Real), Fn(Nat, Real)


def summed(n: Term, X: Term) -> Term:
    return lift(lambda s=Sample: Sum(n, lambda i: X(i, s(i))))


def have_moments(laws: Term, n: Term, X: Term, rate: Term, k: Term) -> Term:
    return Below(n, lambda i: E(laws(i), lambda z: exp(rate * X(i, z))) <= exp(k(i)))


@helper(
    lambda laws=Laws, n=Nat, X=Family, rate=Real, k=Numbers: Implies(
        have_moments(laws, n, X, rate, k),
        E(independent(laws, n), lambda s: exp(rate * summed(n, X)(s))) <= exp(Sum(n, k)),
    )
)
def moment_of_sum(p: GeneralProof, laws: Term, n: Term, X: Term, rate: Term, k: Term) -> Reasons:
    """The exponential moments of independent variables multiply."""
    law, factor = independent(laws, n), lift(lambda i=Nat, z=Z: exp(rate * X(i, z)))
    p.know(split := p.use(average_of_product(laws, n, factor)))
    return (
        p.calc(E(law, lambda s: exp(Sum(n, lambda i: rate * X(i, s(i))))))
        .eq(E(law, lambda s: Product(n, lambda i: factor(i, s(i)))))
        .eq(Product(n, lambda i: E(laws(i), factor(i))), by=split)
        .le(Product(n, lambda i: exp(k(i))))
        .eq(exp(Sum(n, k)))
    )


@helper(
    lambda laws=Laws, n=Nat, X=Family, rate=Real, k=Numbers, t=Real: Implies(
        have_moments(laws, n, X, rate, k),
        rate >= 0,
        Pr(independent(laws, n), lambda s: summed(n, X)(s) >= t) <= exp(Sum(n, k) - rate * t),
    )
)
def tail_of_sum(p: GeneralProof, laws: Term, n: Term, X: Term, rate: Term, k: Term, t: Term) -> Reasons:
    """The Chernoff bound for a sum of independent variables."""
    moment = p.use(moment_of_sum(laws, n, X, rate, k))
    return p.use(chernoff(independent(laws, n), summed(n, X), rate, Sum(n, k), t), by=moment)


@helper(
    lambda laws=Laws, n=Nat, X=Family: Implies(
        Below(n, lambda i: E(laws(i), X(i)).eq(0) & Integrable(laws(i), lambda z: X(i, z) ** 2)),
        E(independent(laws, n), lambda s: summed(n, X)(s) ** 2).eq(
            Sum(n, lambda i: E(laws(i), lambda z: X(i, z) ** 2))
        ),
    )
)
def variance_of_sum(p: GeneralProof, laws: Term, n: Term, X: Term) -> Reasons:
    """The variances of independent, centred variables add up."""

    def claim(k: Term) -> Term:
        square = E(independent(laws, k), lambda s: summed(k, X)(s) ** 2)
        return Implies(k <= n, square.eq(Sum(k, lambda i: E(laws(i), lambda z: X(i, z) ** 2))))

    def step(k: Term) -> Reasons:
        S, law = summed(k, X), independent(laws, k + 1)
        p.know(earlier := p.use(p.fact(claim(k))))
        old = p.use(next_is_independent(laws, k, lambda s: S(s) ** 2, lambda z: 1))
        cross = p.use(next_is_independent(laws, k, S, X(k)))
        square = p.average(law, lambda s: (summed(k + 1, X)(s) ** 2).eq((S(s) + X(k, s(k))) ** 2))
        return earlier, old, cross, square

    return p.induct(claim, step=step)(n)


@helper(
    lambda laws=Laws, n=Nat, X=Family: Implies(
        Below(n, lambda i: Var(laws(i), X(i)) >= 0),
        Var(independent(laws, n), summed(n, X)).eq(Sum(n, lambda i: Var(laws(i), X(i)))),
    )
)
def variances_add(p: GeneralProof, laws: Term, n: Term, X: Term) -> Reasons:
    """The variances of independent variables add up."""
    law, centred = independent(laws, n), lift(lambda i=Nat, z=Z: X(i, z) - E(laws(i), X(i)))
    p.know(added := p.use(variance_of_sum(laws, n, centred)))
    mean = (
        p.calc(E(law, summed(n, X)))
        .eq(Sum(n, lambda i: E(law, lambda s: X(i, s(i)))))
        .eq(Sum(n, lambda i: E(laws(i), X(i))))
    )
    return added, p.average(
        law, lambda s: (summed(n, centred)(s) ** 2).eq((summed(n, X)(s) - E(law, summed(n, X))) ** 2), by=mean
    )


@helper(
    lambda x=Real, a=Real, b=Real: Implies(
        All(lambda rate=Real: Implies(rate > 0, rate * x <= a + b * rate**2)), a >= 0, b >= 0, x <= 2 * sqrt(a * b)
    )
)
def best_rate(p: GeneralProof, x: Term, a: Term, b: Term) -> Reasons:
    """The best choice of the rate."""
    each = p.fact(All(lambda rate=Real: Implies(rate > 0, rate * x <= a + b * rate**2)))
    return p.have(Implies(x > 0, x**2 <= 4 * a * b), by=[each(x / (2 * b)), each((a + 1) / x)])

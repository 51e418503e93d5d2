"""Exponential moments of means and of sums with random signs."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.kernel import GeneralProof, Reasons, helper, real_fact
from certbound.logic import (
    All,
    Below,
    Between,
    Coin,
    E,
    Fn,
    Implies,
    Law,
    Mean,
    Nat,
    Real,
    Sign,
    Sum,
    Term,
    exp,
    iid,
    lift,
)
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.moments import moment_of_sum
from certbound.proofs.learning.signs import Signs

one_sign = real_fact("x", "(exp(x) + exp(-x))/2 <= exp(x**2/2)")


def is_sub_gaussian(law: Term, X: Term, variance: Term) -> Term:
    return All(lambda rate=Real: E(law, lambda z: exp(rate * X(z))) <= exp(rate**2 * variance / 2))


def signed_mean(n: Term, a: Term) -> Term:
    return lift(lambda w=Signs: Mean(n, lambda i: Sign(w(i)) * a(i)))


@helper(
    lambda mu=Law(Z), n=Nat, X=Fn(Nat, Z, Real), rate=Real, k=Fn(Nat, Real), top=Real: Implies(
        n > 0,
        Below(n, lambda i: E(mu, lambda z: exp(rate / n * X(i, z))) <= exp(k(i))),
        Sum(n, k) <= top,
        E(iid(mu, n), lambda s: exp(rate * Mean(n, lambda i: X(i, s(i))))) <= exp(top),
    )
)
def moment_of_mean(p: GeneralProof, mu: Term, n: Term, X: Term, rate: Term, k: Term, top: Term) -> Reasons:
    """The exponential moment of a mean."""
    product = p.use(moment_of_sum(lambda i: mu, n, X, rate / n, k))
    p.know(product)
    return product, p.average(
        iid(mu, n),
        lambda s: exp(rate / n * Sum(n, lambda i: X(i, s(i)))).eq(exp(rate * Mean(n, lambda i: X(i, s(i))))),
        by=lambda s: (rate / n * Sum(n, lambda i: X(i, s(i)))).eq(rate * Mean(n, lambda i: X(i, s(i)))),
    )


@helper(
    lambda n=Nat, a=Fn(Nat, Real), v=Real: Implies(
        n > 0, Sum(n, lambda i: a(i) ** 2) <= v, is_sub_gaussian(iid(Coin, n), signed_mean(n, a), v / n**2)
    )
)
def signs_are_sub_gaussian(p: GeneralProof, n: Term, a: Term, v: Term) -> Reasons:
    """The exponential moment of a mean with random signs."""

    def at_rate(rate: Term) -> Reasons:
        k = lift(lambda i=Nat: (rate / n * a(i)) ** 2 / 2)
        moment = moment_of_mean(Coin, n, lambda i, b: Sign(b) * a(i), rate, k, rate**2 * (v / n**2) / 2)
        return p.use(moment, by=lambda i: one_sign(rate / n * a(i)))

    return p.have(is_sub_gaussian(iid(Coin, n), signed_mean(n, a), v / n**2), by=at_rate)


@helper(
    lambda mu=Law(Z), n=Nat, X=Fn(Z, Real), low=Real, high=Real: Implies(
        n > 0,
        All(lambda z=Z: Between(low, X(z), high)),
        is_sub_gaussian(iid(mu, n), lambda s: E(mu, X) - Mean(n, lambda i: X(s(i))), (high - low) ** 2 / (4 * n)),
    )
)
def gaps_are_sub_gaussian(p: GeneralProof, mu: Term, n: Term, X: Term, low: Term, high: Term) -> Reasons:
    """The error of the mean of bounded variables is sub-Gaussian."""
    gap, v = lift(lambda s=Sample: E(mu, X) - Mean(n, lambda i: X(s(i)))), (high - low) ** 2 / (4 * n)

    def at_rate(rate: Term) -> Reasons:
        k = (rate / n) ** 2 * (high - low) ** 2 / 8
        one = p.use(hoeffding_lemma, mu=mu, X=X, a=low, b=high, lam=-rate / n)
        return p.use(moment_of_mean(mu, n, lambda i, z: E(mu, X) - X(z), rate, lambda i: k, rate**2 * v / 2), by=one)

    return p.have(is_sub_gaussian(iid(mu, n), gap, v), by=at_rate)

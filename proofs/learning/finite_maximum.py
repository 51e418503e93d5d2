"""The maximum over a finite class: the exponential of a maximum is at most the sum of the exponentials."""

from certbound.bounds.general.concentration import Z
from certbound.bounds.general.learning import H, Losses, OnClass
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.counting import average_of_total
from certbound.kernel.lemmas.totals import as_average, total_single
from certbound.logic import (
    All,
    E,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Law,
    Real,
    Summable,
    Sup,
    Term,
    Total,
    exp,
    lift,
    log,
    sqrt,
    var,
)
from certbound.proofs.concentration.moments import best_rate
from certbound.proofs.learning.moments import is_sub_gaussian

Twins = Fn(H, H)


def share(twin: Term, h: Term) -> Term:
    """Two twins count as one member."""
    return (1 + Indicator(twin(h).eq(h))) / 2


def counts_at_most(twin: Term, N: Term) -> Term:
    member = twin.sort.args[0]
    return Summable(lambda h=member: 1) & (Total(lambda h=member: share(twin, h)) <= N)


def twins_agree(twin: Term, X: Term) -> Term:
    return All(lambda h=twin.sort.args[0], z=X.sort.args[1].args[0]: X(twin(h), z).eq(X(h, z)))


@helper(
    lambda t=OnClass, twin=Twins, h=H: Implies(
        Summable(lambda k=H: 1),
        All(lambda k=H: t(k) >= 0),
        t(twin(h)).eq(t(h)),
        t(h) <= Total(lambda k=H: share(twin, k) * t(k)),
    )
)
def counted_once(p: GeneralProof, t: Term, twin: Term, h: Term) -> Reasons:
    """Sums in which twins share their weight."""
    p.know(p.use(as_average(lambda k=H: 1)))
    singles = [p.use(total_single(lambda k=H: t(h), each)) for each in (h, twin(h))]
    return singles, p.totalled(
        lambda k=H: (Indicator(k.eq(h)) + Indicator(k.eq(twin(h)))) * t(h) / 2 <= share(twin, k) * t(k)
    )


@helper(
    lambda mu=Law(Z), X=Losses, v=Real, twin=Twins, N=Real: Implies(
        counts_at_most(twin, N),
        twins_agree(twin, X),
        All(lambda h=H: is_sub_gaussian(mu, X(h), v)),
        Integrable(mu, lambda z: Sup(lambda h=H: X(h, z))),
        v >= 0,
        (N >= 1) & (E(mu, lambda z: Sup(lambda h=H: X(h, z))) <= sqrt(2 * v * log(N))),
    )
)
def finite_maximum(p: GeneralProof, mu: Term, X: Term, v: Term, twin: Term, N: Term) -> Reasons:
    """The maximum of a finite family of sub-Gaussian variables."""
    top, moments = lift(lambda z=Z: Sup(lambda h=H: X(h, z))), p.fact(All(lambda h=H: is_sub_gaussian(mu, X(h), v)))
    p.know(p.have(N >= 1, by=p.use(counted_once(lambda h: 1, twin, var("h", H)))))

    def at_rate(rate: Term) -> Reasons:
        level = log(N) + rate**2 * v / 2
        term = lift(lambda h=H, z=Z: exp(rate * X(h, z) - level))
        total = lift(lambda z=Z: Total(lambda h=H: share(twin, h) * term(h, z)))
        each = p.have(All(lambda h=H: E(mu, term(h)) <= 1 / N), by=lambda h: moments(h, rate))
        mean = p.use(
            average_of_total(mu, lambda h=H, z=Z: share(twin, h) * term(h, z), lambda h: share(twin, h) / N), by=each
        )
        below = p.average(
            mu,
            lambda z: rate * top(z) <= level - 1 + total(z),
            by=lambda z, h: p.use(counted_once(lambda k: term(k, z), twin, h)),
        )
        return mean, below

    rates = p.have(All(lambda rate=Real: Implies(rate > 0, rate * E(mu, top) <= log(N) + v / 2 * rate**2)), by=at_rate)
    return p.have(E(mu, top) <= sqrt(2 * v * log(N)), by=p.use(best_rate(E(mu, top), log(N), v / 2), by=rates))

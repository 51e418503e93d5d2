"""The Efron-Stein inequality for a bounded function: average out the last draw, and induct."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.kernel import Fact, GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import last_draw, swapped
from certbound.logic import (
    All,
    E,
    Fn,
    Implies,
    Law,
    Nat,
    Real,
    Sum,
    Term,
    Var,
    independent,
    lift,
    put,
)
from certbound.proofs.concentration.moments import Laws

Statistic = Fn(Sample, Real)


def bounded(f: Term, b: Term) -> Term:
    return All(lambda s=Sample: abs(f(s)) <= b)


def change(mu: Term, i: Term, f: Term) -> Term:
    return lift(lambda s=Sample: E(mu, lambda z: (f(s) - f(put(s, i, z))) ** 2))


def averaged(mu: Term, k: Term, f: Term) -> Term:
    return lift(lambda s=Sample: E(mu, lambda z: f(put(s, k, z))))


@helper(
    lambda mu=Law(Z), nu=Law(Z), d=Fn(Z, Z, Real), b=Real: Implies(
        All(lambda y=Z, z=Z: abs(d(y, z)) <= b),
        E(nu, lambda z: E(mu, lambda y: d(y, z)) ** 2) <= E(mu, lambda y: E(nu, lambda z: d(y, z) ** 2)),
    )
)
def mean_of_squares(p: GeneralProof, mu: Term, nu: Term, d: Term, b: Term) -> Reasons:
    """Jensen's inequality for a square, and Fubini's theorem."""
    return (
        p.calc(E(nu, lambda z: E(mu, lambda y: d(y, z)) ** 2))
        .le(E(nu, lambda z: E(mu, lambda y: d(y, z) ** 2)), by=lambda z: Var(mu, lambda y: d(y, z)) >= 0)
        .eq(E(mu, lambda y: E(nu, lambda z: d(y, z) ** 2)), by=p.use(swapped(mu, nu, lambda y, z: d(y, z) ** 2)))
    )


@helper(
    lambda mu=Law(Z), nu=Law(Z), k=Nat, i=Nat, f=Statistic, b=Real, s=Sample: Implies(
        bounded(f, b), i < k, change(nu, i, averaged(mu, k, f))(s) <= averaged(mu, k, change(nu, i, f))(s)
    )
)
def averaging_shrinks(p: GeneralProof, mu: Term, nu: Term, k: Term, i: Term, f: Term, b: Term, s: Term) -> Reasons:
    """Averaging over one draw shrinks the changes that another makes."""
    d = lift(lambda y=Z, z=Z: f(put(s, k, y)) - f(put(put(s, i, z), k, y)))
    return (
        p.calc(E(nu, lambda z: E(mu, lambda y: d(y, z)) ** 2))
        .le(E(mu, lambda y: E(nu, lambda z: d(y, z) ** 2)), by=p.use(mean_of_squares(mu, nu, d, 2 * b)))
        .eq(averaged(mu, k, change(nu, i, f))(s), by=lambda y, z: put(put(s, i, z), k, y).eq(put(put(s, k, y), i, z)))
    )


@helper(
    lambda mu=Law(Z), k=Nat, f=Statistic, b=Real, s=Sample: Implies(
        bounded(f, b), averaged(mu, k, change(mu, k, f))(s).eq(2 * Var(mu, lambda z: f(put(s, k, z))))
    )
)
def twice_the_variance(p: GeneralProof, mu: Term, k: Term, f: Term, b: Term, s: Term) -> Reasons:
    """Two independent copies differ by twice the variance in mean square."""
    copies = E(mu, lambda y: E(mu, lambda z: (f(put(s, k, y)) - f(put(s, k, z))) ** 2))
    return p.have(
        averaged(mu, k, change(mu, k, f))(s).eq(copies), by=lambda y, z: put(put(s, k, y), k, z).eq(put(s, k, z))
    )


def efron_stein_for(laws: Term, k: Term, f: Term) -> Term:
    law = independent(laws, k)
    return Var(law, f) <= Sum(k, lambda i: E(law, change(laws(i), i, f))) / 2


@helper(lambda laws=Laws, n=Nat, g=Statistic, b=Real: Implies(bounded(g, b), efron_stein_for(laws, n, g)))
def when_bounded(p: GeneralProof, laws: Term, n: Term, g: Term, b: Term) -> Reasons:
    """The Efron-Stein inequality for a bounded function."""

    def claim(k: Term) -> Term:
        return All(lambda f=Statistic: Implies(bounded(f, b), efron_stein_for(laws, k, f)))

    def step(k: Term, f: Term) -> Reasons:
        before, law, mean = independent(laws, k), independent(laws, k + 1), averaged(laws(k), k, f)

        def tower(h: object) -> Fact:
            return p.use(last_draw(lambda t=Nat, s=Sample: laws(t), k, h))

        def term(i: Term) -> Term:
            return E(law, change(laws(i), i, f))

        def shrinks(i: Term) -> Reasons:
            return (
                p.calc(E(before, change(laws(i), i, mean)))
                .le(
                    E(before, averaged(laws(k), k, change(laws(i), i, f))),
                    by=lambda s: p.use(averaging_shrinks(laws(k), laws(i), k, i, f, b, s)),
                )
                .eq(term(i), by=tower(change(laws(i), i, f)))
            )

        last = p.average(
            before,
            lambda s: averaged(laws(k), k, change(laws(k), k, f))(s).eq(2 * Var(laws(k), lambda z: f(put(s, k, z)))),
            by=lambda s: p.use(twice_the_variance(laws(k), k, f, b, s)),
        )
        earlier = p.summed(k, lambda i: E(before, change(laws(i), i, mean)) <= term(i), by=shrinks)
        smaller = p.use(p.fact(claim(k))(mean), by=lambda s: [mean(s) <= b, mean(s) >= -b])
        return (
            p.calc(Var(law, f))
            .eq(
                Var(before, mean) + term(k) / 2,
                by=[tower(f), tower(lambda s: f(s) ** 2), tower(change(laws(k), k, f)), last],
            )
            .le((Sum(k, term) + term(k)) / 2, by=[smaller, earlier])
            .eq(Sum(k + 1, term) / 2)
        )

    return p.induct(claim, step=step)(n, g)

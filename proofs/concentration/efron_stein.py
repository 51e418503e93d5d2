"""The Efron-Stein inequality: for a bounded function, average out the last draw and induct. Then lift the bound."""

from certbound.bounds.general.concentration import EFRON_STEIN, Sample, Z, g, laws, n, resampled_change
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.exchanges import redrawn
from certbound.kernel.lemmas.laws import joint, joint_integrable, last_draw, swapped
from certbound.logic import (
    All,
    Below,
    E,
    Fn,
    Implies,
    Integrable,
    Joint,
    Law,
    Min,
    Nat,
    Real,
    Sum,
    Term,
    Var,
    first,
    independent,
    lift,
    put,
    second,
)
from certbound.proofs.concentration.moments import Laws
from certbound.proofs.concentration.truncation import clipped, mean_square_by_truncation, variance_by_truncation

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


@helper(
    lambda laws=Laws, n=Nat, g=Statistic, i=Nat: Implies(
        Integrable(independent(laws, n), lambda s: g(s) ** 2), i < n, resampled_change(laws, n, g, i) >= 0
    )
)
def change_exists(p: GeneralProof, laws: Term, n: Term, g: Term, i: Term) -> Reasons:
    """Making a draw again keeps a function square-integrable."""
    law, again = independent(laws, n), lift(lambda s=Sample: laws(i))
    both = Joint(law, again)
    old, new = (
        lift(lambda w=both.sort.args[0]: g(first(w))),
        lift(lambda w=both.sort.args[0]: g(put(first(w), i, second(w)))),
    )

    def cut_off(b: Term) -> Reasons:
        cut = lift(lambda s=Sample: Min(g(s) ** 2, b))
        p.know(p.have(bounded(cut, b)))
        return (
            p.calc(E(both, lambda w: Min(new(w) ** 2, b)))
            .eq(E(law, averaged(laws(i), i, cut)), by=p.use(joint(law, again, lambda w: Min(new(w) ** 2, b))))
            .eq(E(law, cut), by=p.use(redrawn(laws, n, i, cut, b)))
            .le(E(law, lambda s: g(s) ** 2))
        )

    p.use(mean_square_by_truncation(both, new, 0, E(law, lambda s: g(s) ** 2)), by=cut_off)
    p.use(joint_integrable(law, again, lambda w: old(w) ** 2))
    return p.average(both, lambda w: 0 <= (old(w) - new(w)) ** 2)


@helper(
    lambda laws=Laws, n=Nat, i=Nat, f=Statistic, g=Statistic, b=Real: Implies(
        bounded(f, b),
        All(lambda r=Sample, s=Sample: abs(f(r) - f(s)) <= abs(g(r) - g(s))),
        resampled_change(laws, n, g, i) >= 0,
        E(independent(laws, n), change(laws(i), i, f)) <= resampled_change(laws, n, g, i),
    )
)
def changes_less(p: GeneralProof, laws: Term, n: Term, i: Term, f: Term, g: Term, b: Term) -> Reasons:
    """A function whose values are closer together changes less."""
    pairs = resampled_change(laws, n, f, i)
    staged = p.use(joint(independent(laws, n), lambda s: laws(i), pairs.args[1]))
    return (
        p.calc(E(independent(laws, n), change(laws(i), i, f))).eq(pairs, by=staged).le(resampled_change(laws, n, g, i))
    )


@theorem(EFRON_STEIN)
def efron_stein(p: GeneralProof) -> Fact:
    law = independent(laws, n)
    centred, total = lift(lambda s=Sample: g(s) - E(law, g)), Sum(n, lambda i: resampled_change(laws, n, g, i))
    p.know(
        p.have(
            Below(n, lambda i: resampled_change(laws, n, g, i) >= 0), by=lambda i: p.use(change_exists(laws, n, g, i))
        )
    )

    def at_level(b: Term) -> Reasons:
        cut = lift(lambda s=Sample: clipped(centred(s), b))
        p.know(p.have(bounded(cut, b)))
        smaller = p.summed(
            n,
            lambda i: E(law, change(laws(i), i, cut)) <= resampled_change(laws, n, g, i),
            by=lambda i: p.use(changes_less(laws, n, i, cut, g, b)),
        )
        return p.use(when_bounded(laws, n, cut, b)), smaller

    return p.use(variance_by_truncation(law, centred, total / 2), by=at_level)

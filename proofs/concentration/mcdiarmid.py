"""McDiarmid's inequality: average out the last draw, which costs one use of Hoeffding's lemma, and induct."""

from certbound.bounds.general.concentration import MCDIARMID, Sample, Z, bounded_differences, c, g, laws, n, t
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.laws import last_draw, last_draw_at_most
from certbound.logic import All, E, Fn, Implies, Integrable, Law, Nat, Real, Sum, Sup, Term, exp, independent, lift, put
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.markov import chernoff

Statistic = Fn(Sample, Real)


def has_moment(law: Term, g: Term, rate: Term, spread: Term) -> Term:
    return E(law, lambda s: exp(rate * g(s))) <= exp(rate * E(law, g) + rate**2 * spread / 8)


@helper(
    lambda mu=Law(Z), X=Fn(Z, Real), c=Real, rate=Real: Implies(
        All(lambda z=Z, y=Z: X(z) - X(y) <= c), has_moment(mu, X, rate, c**2)
    )
)
def of_spread(p: GeneralProof, mu: Term, X: Term, c: Term, rate: Term) -> Reasons:
    """Hoeffding's lemma for a variable whose values differ by at most c."""
    below = p.have(All(lambda y=Z: Sup(X) <= X(y) + c), by=lambda y: p.supremum(lambda z=Z: X(z) <= X(y) + c))
    above = p.have(All(lambda y=Z: X(y) <= Sup(X)), by=lambda y: [below(y), p.at_most_sup(X, y)])
    return p.use(hoeffding_lemma, mu=mu, X=X, a=Sup(X) - c, b=Sup(X), lam=rate, by=[below, above])


@helper(
    lambda laws=Fn(Nat, Law(Z)), c=Fn(Nat, Real), n=Nat, g=Statistic, rate=Real: Implies(
        bounded_differences(n, g, c), has_moment(independent(laws, n), g, rate, Sum(n, lambda i: c(i) ** 2))
    )
)
def bounded_moment(p: GeneralProof, laws: Term, c: Term, n: Term, g: Term, rate: Term) -> Reasons:
    """The exponential moment of a function with bounded differences."""
    K = lift(lambda t=Nat, s=Sample: laws(t))

    def claim(k: Term) -> Term:
        law, spread = independent(laws, k), Sum(k, lambda i: c(i) ** 2)
        return All(lambda f=Statistic, r=Real: Implies(bounded_differences(k, f, c), has_moment(law, f, r, spread)))

    def step(k: Term, f: Term, r: Term) -> Reasons:
        differences, law = p.fact(bounded_differences(k + 1, f, c)), independent(laws, k + 1)
        averaged = lift(lambda s=Sample: E(laws(k), lambda z: f(put(s, k, z))))
        last = p.have(
            All(lambda u=Real, s=Sample: has_moment(laws(k), lambda z: f(put(s, k, z)), u, c(k) ** 2)),
            by=lambda u, s: p.use(
                of_spread(laws(k), lambda z: f(put(s, k, z)), c(k), u), lambda z, y: differences(k, s, z, y)
            ),
        )
        p.know(last(0))
        inherited = p.have(
            bounded_differences(k, averaged, c), by=lambda i, s, z, y, x: differences(i, put(s, k, x), z, y)
        )

        def moment(u: Term) -> Fact:
            cost, earlier = exp(u**2 * c(k) ** 2 / 8), p.use(p.fact(claim(k))(averaged, u), by=inherited)
            one = last_draw_at_most(K, k, lambda s: exp(u * f(s)), lambda s: cost * exp(u * averaged(s)))
            top = exp(u * E(independent(laws, k), averaged) + u**2 * Sum(k + 1, lambda i: c(i) ** 2) / 8)
            return p.have(E(law, lambda s: exp(u * f(s))) <= top, by=[p.use(one, by=lambda s: last(u, s)), earlier])

        moments = p.have(All(lambda u=Real: Integrable(law, lambda s: exp(u * f(s)))), by=moment)
        p.average(law, lambda s: abs(f(s)) <= exp(f(s)) + exp(-f(s)), by=[moments(1), moments(-1)])
        return moment(r), p.use(last_draw(K, k, f))

    return p.induct(claim, step=step)(n, g, rate)


@theorem(MCDIARMID)
def mcdiarmid(p: GeneralProof) -> Fact:
    law, spread = independent(laws, n), Sum(n, lambda i: c(i) ** 2)
    rate = 4 * t / spread
    moment = p.use(bounded_moment(laws, c, n, g, rate))
    tail = p.use(chernoff(law, lambda s: g(s) - E(law, g), rate, rate**2 * spread / 8, t), by=moment)
    return p.have(MCDIARMID.claim, by=[tail, (rate**2 * spread / 8 - rate * t).eq(-2 * t**2 / spread)])

"""McAllester's bound: Hoeffding's lemma gives a bound for each rate, and a grid of about sqrt(n) rates will do."""

from certbound.bounds.general.concentration import Z, mu, n
from certbound.bounds.general.learning import H, OnClass, delta, empirical_risk, loss, risk, unit_losses
from certbound.bounds.general.pac_bayes import KL, MCALLESTER, is_posterior, prior, under
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.kernel.lemmas.sums import rounded_down
from certbound.logic import All, Below, E, Implies, Nat, Real, Term, Whp, exp, iid, lift, log, named, sqrt
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.learning.donsker_varadhan import change_of_measure
from certbound.proofs.learning.pac_bayes import pac_bayes

price_of_grid = real_fact(
    "n m d", "n/(2*m**2) + log(1/(d/m)) <= log(2*sqrt(n)/d)", "m > 0", "n <= m**2", "m**2 <= 2*n", "d > 0"
)


def gap(rho: Term, s: Term) -> Term:
    return named("gap", r"\Delta", under(rho, risk) - under(rho, lambda h: empirical_risk(h, s)), rho, s)


def at_rate(rate: Term, delta: Term) -> Term:
    def limit(s: Term, rho: Term) -> Term:
        return rate * gap(rho, s) - rate**2 / 8 <= (KL(rho, prior) + log(1 / delta)) / n

    return Whp(iid(mu, n), delta, lambda s: All(lambda rho=OnClass: Implies(is_posterior(rho, prior), limit(s, rho))))


@helper(lambda rate=Real, delta=Real: Implies(unit_losses, rate > 0, delta > 0, n > 0, at_rate(rate, delta)))
def linear_bound(p: GeneralProof, rate: Term, delta: Term) -> Reasons:
    """The PAC-Bayes bound for one rate."""
    X = lift(lambda h=H, z=Z: rate * (risk(h) - loss(h, z)) - rate**2 / 8)
    p.know(p.have(All(lambda h=H: (risk(h) >= 0) & (risk(h) <= 1))))
    fair = p.have(
        All(lambda h=H: E(mu, lambda z: exp(X(h, z))) <= 1),
        by=lambda h: p.use(hoeffding_lemma, X=loss(h), a=0, b=1, lam=-rate),
    )
    event = p.use(pac_bayes(X, rate + rate**2 / 8, delta), by=fair)
    return p.have(at_rate(rate, delta), by=lambda s, rho: event(s, rho))


@helper(lambda m=Nat: Implies(*MCALLESTER.hypotheses, n <= m**2, m**2 <= 2 * n, MCALLESTER.claim))
def on_grid(p: GeneralProof, m: Term) -> Reasons:
    """The best of m rates."""
    rate = lift(lambda j=Nat: 2 * (2 * j + 1) / m)
    p.know(p.have(m > 0))
    price = p.use(price_of_grid(n, m, delta))
    each = p.have(Below(m, lambda j: at_rate(rate(j), delta / m)), by=lambda j: p.use(linear_bound(rate(j), delta / m)))
    event = p.union_bound(each)

    def one_posterior(s: Term, rho: Term) -> Reasons:
        x, budget = gap(rho, s), KL(rho, prior) + log(2 * sqrt(n) / delta)
        p.know(p.have(KL(rho, prior) >= 0, by=p.use(change_of_measure(prior, rho, lambda h: 0))))
        p.know(p.have(log(2 * sqrt(n) / delta) >= 0))
        at_most_one = p.average(prior, lambda h: rho(h) * (risk(h) - empirical_risk(h, s)) <= rho(h))
        q = p.assuming(x > 0)
        j, nearest = q.obtain("j", q.use(rounded_down(m * x)))
        q.know(q.have(j < m, by=[nearest, q.have(x <= 1, by=at_most_one)]))
        best = (
            q.calc(2 * x**2)
            .le(rate(j) * x - rate(j) ** 2 / 8 + 1 / (2 * m**2), by=nearest)
            .le((KL(rho, prior) + log(1 / (delta / m))) / n + 1 / (2 * m**2), by=event(s, j, rho))
            .le(budget / n, by=price)
        )
        return p.have(Implies(x > 0, x**2 <= budget / (2 * n)), by=best)

    return p.have(MCALLESTER.claim, by=one_posterior)


@theorem(MCALLESTER)
def mcallester(p: GeneralProof) -> Fact:
    k, size = p.obtain("k", p.use(rounded_down(sqrt(n))))
    whole = p.have(k**2 + 1 <= n, by=p.have(k * k < n, by=size))
    return p.use(on_grid(k + 1), by=[p.have(n <= (k + 1) ** 2, by=size), p.have((k + 1) ** 2 <= 2 * n, by=whole)])

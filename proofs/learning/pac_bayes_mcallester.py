"""McAllester's bound: Hoeffding's lemma gives a bound for each rate, and a grid of about sqrt(n) rates will do."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.learning import H, delta, empirical_risk, loss, risk
from certbound.bounds.general.pac_bayes import KL, MCALLESTER, prior, under
from certbound.kernel import Fact, Proof, Reasons, real_fact, theorem
from certbound.kernel.lemmas.sums import rounded_down
from certbound.logic import All, Below, Between, E, Implies, Nat, Term, Whp, exp, iid, lift, log, named, sqrt
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.learning.donsker_varadhan import change_of_measure
from certbound.proofs.learning.pac_bayes import no_posterior_gains, pac_bayes

price_of_grid = real_fact(
    "n m delta",
    "n/(2*m**2) + log(1/(delta/m)) <= log(2*sqrt(n)/delta)",
    "m > 0",
    "n <= m**2",
    "m**2 <= 2*n",
    "delta > 0",
)


@theorem(MCALLESTER)
def mcallester(p: Proof) -> Fact:
    fewer, size = p.obtain("l", p.use(rounded_down(sqrt(n))))
    m = named("m", "m", fewer + 1)
    whole = p.have(fewer**2 + 1 <= n, by=p.have(fewer * fewer < n, by=size))
    p.know(p.have(n <= m**2, by=size), p.have(m**2 <= 2 * n, by=whole))
    p.know(p.have(All(lambda h=H: Between(0, risk(h), 1))))
    rate = lift(lambda j=Nat: 2 * (2 * j + 1) / m)
    X = lift(lambda j=Nat, h=H, z=Z: rate(j) * (risk(h) - loss(h, z)) - rate(j) ** 2 / 8)
    good = lift(lambda j=Nat, s=Sample: no_posterior_gains(X(j), delta / m, s))

    def one_rate(j: Term) -> Reasons:
        fair = p.have(
            All(lambda h=H: E(mu, lambda z: exp(X(j, h, z))) <= 1),
            by=lambda h: p.use(hoeffding_lemma, X=loss(h), a=0, b=1, lam=-rate(j)),
        )
        return p.use(pac_bayes(X(j), rate(j) + rate(j) ** 2 / 8, delta / m), by=fair)

    each = p.have(Below(m, lambda j: Whp(iid(mu, n), delta / m, good(j))), by=one_rate)
    event = p.union_bound(each)

    def one_posterior(s: Term, rho: Term) -> Reasons:
        gap, budget = (
            under(rho, risk) - under(rho, lambda h: empirical_risk(h, s)),
            KL(rho, prior) + log(2 * sqrt(n) / delta),
        )
        p.know(p.have(KL(rho, prior) >= 0, by=p.use(change_of_measure(prior, rho, lambda h: 0))))
        p.know(p.have(log(2 * sqrt(n) / delta) >= 0))
        q = p.assuming(gap > 0)
        at_most_one = q.have(
            gap <= 1, by=q.average(prior, lambda h: rho(h) * (risk(h) - empirical_risk(h, s)) <= rho(h))
        )
        j, nearest = q.obtain("j", q.use(rounded_down(m * gap)))
        q.know(q.have(j < m, by=[nearest, at_most_one]))
        linear = q.have(
            rate(j) * gap - rate(j) ** 2 / 8 <= (KL(rho, prior) + log(1 / (delta / m))) / n, by=event(s, j, rho)
        )
        close = q.have(2 * gap**2 <= rate(j) * gap - rate(j) ** 2 / 8 + 1 / (2 * m**2), by=nearest)
        square = q.have(gap**2 <= budget / (2 * n), by=[linear, close, q.use(price_of_grid(n, m, delta))])
        return p.have(Implies(gap > 0, gap**2 <= budget / (2 * n)), by=square)

    return p.have(MCALLESTER.claim, by=one_posterior)

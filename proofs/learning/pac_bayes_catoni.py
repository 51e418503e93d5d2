"""Catoni's bound: the exponential moment of a loss is at most that of a coin, and -log(1 - k x) is convex."""

from certbound.bounds.general.concentration import Z, mu, n
from certbound.bounds.general.learning import H, delta, empirical_risk, loss, risk
from certbound.bounds.general.pac_bayes import CATONI, KL, lam, prior, under
from certbound.kernel import Fact, GeneralProof, Reasons, real_fact, theorem
from certbound.logic import All, Between, E, Term, exp, lift, log, named
from certbound.proofs.concentration.hoeffding_lemma import chord
from certbound.proofs.learning.pac_bayes import pac_bayes

tangent = real_fact("x u", "log(x) <= log(u) + (x - u)/u", "x > 0", "u > 0")
k = named("k", "k", 1 - exp(-lam))
moment = lift(lambda h=H: 1 - k * risk(h))
X = lift(lambda h=H, z=Z: -log(moment(h)) - lam * loss(h, z))


@theorem(CATONI)
def catoni(p: GeneralProof) -> Fact:
    p.know(p.have(All(lambda h=H: Between(0, risk(h), 1))), p.have((k > 0) & (k < 1)))
    p.know(ranges := p.have(All(lambda h=H: Between(exp(-lam), moment(h), 1))))
    p.know(p.have(All(lambda h=H: Between(-lam, log(moment(h)), 0)), by=lambda h: ranges(h)))

    def fair(h: Term) -> Reasons:
        return p.average(
            mu, lambda z: exp(-lam * loss(h, z)) <= 1 - k * loss(h, z), by=lambda z: chord(-lam, loss(h, z))
        )

    p.know(p.have(All(lambda h=H: E(mu, lambda z: exp(X(h, z))) <= 1), by=fair))
    event = p.use(pac_bayes(X, lam, delta))

    def one_posterior(s: Term, rho: Term) -> Reasons:
        u, seen = 1 - k * under(rho, risk), under(rho, lambda h: empirical_risk(h, s))
        p.know(p.have(u > 0, by=p.average(prior, lambda h: rho(h) * risk(h) <= rho(h))))
        jensen = p.have(
            under(rho, lambda h: log(moment(h))) <= log(u),
            by=p.average(
                prior,
                lambda h: rho(h) * log(moment(h)) <= rho(h) * (log(u) + (moment(h) - u) / u),
                by=lambda h: tangent(moment(h), u),
            ),
        )
        exponent = -lam * seen - (KL(rho, prior) + log(1 / delta)) / n
        return p.have(exp(exponent) <= u, by=p.have(exponent <= log(u), by=[event(s, rho), jensen]))

    return p.have(CATONI.claim, by=one_posterior)

"""A PAC-Bayes bound that is linear in the divergence, from Hoeffding's lemma."""

from certbound.bounds.general.concentration import Z, mu, n
from certbound.bounds.general.learning import H, delta, loss, risk, unit_losses
from certbound.bounds.general.pac_bayes import for_every_posterior, lam
from certbound.kernel import bundled, theorem
from certbound.logic import lift, log
from certbound.proofs.learning.pac_bayes import pac_bayes
from certbound.statements import Statement

LINEAR = Statement(
    "linear-pac-bayes",
    for_every_posterior(lambda seen, kl: seen + lam / 8 + (kl + log(1 / delta)) / (lam * n)),
    (unit_losses, lam > 0, delta > 0, n > 0),
)


@theorem(LINEAR)
def linear(p):
    def moment(h):
        return p.use(bundled("concentration/hoeffding-lemma"), mu=mu, X=loss(h), a=0, b=1, lam=-lam)

    X = lift(lambda h=H, z=Z: lam * (risk(h) - loss(h, z)) - lam**2 / 8)
    event = p.use(pac_bayes(X, 2 * lam + lam**2, delta), by=moment)
    return p.have(LINEAR.claim, by=lambda s, rho: event(s, rho))

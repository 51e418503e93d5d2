"""The Donsker-Varadhan formula: average the tangent of exp at the logarithm of the density."""

from certbound.bounds.general.learning import H, OnClass
from certbound.bounds.general.pac_bayes import (
    DONSKER_VARADHAN,
    KL,
    entropy_term,
    f,
    is_gibbs,
    is_posterior,
    moment,
    prior,
    rho,
    under,
)
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.logic import E, Implies, Integrable, Law, Term, exp, log

young = real_fact("r x", "r*x <= r*log(r) - r + exp(x)", "r > 0")
log_of_share = real_fact("x z", "log(exp(x)/z) == x - log(z)", "z > 0")


@helper(
    lambda prior=Law(H), rho=OnClass, f=OnClass: Implies(
        is_posterior(rho, prior),
        Integrable(prior, lambda h: rho(h) * f(h)),
        Integrable(prior, lambda h: exp(f(h))),
        exp(E(prior, lambda h: rho(h) * f(h)) - KL(rho, prior)) <= E(prior, lambda h: exp(f(h))),
    )
)
def change_of_measure(p: GeneralProof, prior: Term, rho: Term, f: Term) -> Reasons:
    """The change of measure from a prior to a posterior."""
    gain = E(prior, lambda h: rho(h) * f(h)) - KL(rho, prior)
    tangent = p.average(
        prior,
        lambda h: rho(h) * (f(h) - gain) <= entropy_term(rho(h)) - rho(h) + exp(f(h) - gain),
        by=lambda h: young(rho(h), f(h) - gain),
    )
    return p.have(1 <= exp(-gain) * E(prior, lambda h: exp(f(h))), by=tangent)


@theorem(DONSKER_VARADHAN)
def donsker_varadhan(p: GeneralProof) -> Fact:
    below = p.use(change_of_measure(prior, rho, f))
    p.know(p.have(moment > 0, by=below))
    bound = p.have(under(rho, f) <= KL(rho, prior) + log(moment), by=below)
    q = p.assuming(is_gibbs)
    attained = q.average(
        prior, lambda h: entropy_term(rho(h)).eq(rho(h) * (f(h) - log(moment))), by=lambda h: log_of_share(f(h), moment)
    )
    return p.have(DONSKER_VARADHAN.claim, by=[bound, attained])

"""PAC-Bayes bounds. A posterior is given by its density rho with respect to the prior; any other has infinite KL."""

from collections.abc import Callable
from typing import Any

from certbound.bounds.general.concentration import mu, n
from certbound.bounds.general.learning import H, OnClass, delta, empirical_risk, risk, unit_losses
from certbound.logic import All, And, E, If, Implies, Integrable, Law, Term, Whp, abbreviation, exp, iid, log, sqrt, var
from certbound.statements import Statement

prior, rho, f, lam = var("pi", Law(H)), var("rho", OnClass), var("f", OnClass), var("lam")


@abbreviation(r"\varphi")
def entropy_term(density: Term) -> Term:
    return If(density > 0, density * log(density), 0)


@abbreviation(r"\operatorname{KL}")
def KL(rho: Term, prior: Term) -> Term:
    return E(prior, lambda h: entropy_term(rho(h)))


def is_posterior(rho: Term, prior: Term) -> Term:
    """rho is a density, of finite divergence from the prior."""
    signs = All(lambda h=rho.sort.args[0]: rho(h) >= 0)
    return And(signs, E(prior, rho).eq(1), Integrable(prior, lambda h: entropy_term(rho(h))))


def under(rho: Term, f: Any) -> Term:
    """The mean of f under the posterior."""
    return E(prior, lambda h: rho(h) * f(h))


def for_every_posterior(bound: Callable[[Term, Term], Term]) -> Term:
    """`bound` limits the posterior's risk, given its empirical risk and its divergence."""

    def event(s: Term, rho: Term) -> Term:
        limit = bound(under(rho, lambda h: empirical_risk(h, s)), KL(rho, prior))
        return Implies(is_posterior(rho, prior), under(rho, risk) <= limit)

    return Whp(iid(mu, n), delta, lambda s: All(lambda rho=OnClass: event(s, rho)))


moment = E(prior, lambda h: exp(f(h)))
is_gibbs = All(lambda h=H: rho(h).eq(exp(f(h)) / moment))

DONSKER_VARADHAN = Statement(
    "learning/donsker-varadhan",
    (under(rho, f) <= KL(rho, prior) + log(moment)) & Implies(is_gibbs, under(rho, f).eq(KL(rho, prior) + log(moment))),
    (is_posterior(rho, prior), Integrable(prior, lambda h: rho(h) * f(h)), Integrable(prior, lambda h: exp(f(h)))),
    title="The Donsker-Varadhan variational formula",
    source="M. Donsker and S. Varadhan, Asymptotic evaluation of certain Markov process expectations (1976)",
)
CATONI = Statement(
    "learning/pac-bayes-catoni",
    for_every_posterior(lambda seen, kl: (1 - exp(-lam * seen - (kl + log(1 / delta)) / n)) / (1 - exp(-lam))),
    (unit_losses, lam > 0, delta > 0, n > 0),
    title="Catoni's PAC-Bayes bound",
    source="O. Catoni, PAC-Bayesian Supervised Classification (2007)",
)
MCALLESTER = Statement(
    "learning/pac-bayes-mcallester",
    for_every_posterior(lambda seen, kl: seen + sqrt((kl + log(2 * sqrt(n) / delta)) / (2 * n))),
    (unit_losses, delta > 0, delta < 1, n > 0),
    title="McAllester's PAC-Bayes bound, with Maurer's constant",
    source="D. McAllester, PAC-Bayesian model averaging (1999); A. Maurer, A note on the PAC Bayesian theorem (2004)",
)

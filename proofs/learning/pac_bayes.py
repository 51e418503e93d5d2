"""What the PAC-Bayes bounds share: Markov's inequality for a mixture under the prior, then a change of measure."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.learning import H, Losses, OnClass
from certbound.bounds.general.pac_bayes import KL, is_posterior, prior, under
from certbound.kernel import Fact, GeneralProof, Reasons, helper
from certbound.kernel.lemmas.counting import swapped_nonnegative
from certbound.logic import All, E, Implies, Indicator, Mean, Real, Term, Whp, exp, iid, lift, log
from certbound.proofs.learning.donsker_varadhan import change_of_measure
from certbound.proofs.learning.moments import moment_of_mean


def no_posterior_gains(X: Term, delta: Term, s: Term) -> Term:
    def limit(rho: Term) -> Term:
        return under(rho, lambda h: Mean(n, lambda i: X(h, s(i)))) <= (KL(rho, prior) + log(1 / delta)) / n

    return All(lambda rho=OnClass: Implies(is_posterior(rho, prior), limit(rho)))


@helper(
    lambda X=Losses, b=Real, delta=Real: Implies(
        All(lambda h=H, z=Z: abs(X(h, z)) <= b),
        All(lambda h=H: E(mu, lambda z: exp(X(h, z))) <= 1),
        delta > 0,
        n > 0,
        Whp(iid(mu, n), delta, lambda s: no_posterior_gains(X, delta, s)),
    )
)
def pac_bayes(p: GeneralProof, X: Term, b: Term, delta: Term) -> Reasons:
    """The general PAC-Bayes bound."""
    law, total = iid(mu, n), lift(lambda s=Sample, h=H: n * Mean(n, lambda i: X(h, s(i))))
    mixture = lift(lambda s=Sample: E(prior, lambda h: exp(total(s, h))))
    each = p.have(
        All(lambda h=H: E(law, lambda s: exp(total(s, h))) <= 1),
        by=lambda h: p.use(moment_of_mean(mu, n, lambda i: X(h), n, lambda i: 0, 0)),
    )
    mean = p.use(swapped_nonnegative(prior, law, lambda h, s: exp(total(s, h)), lambda h: 1), by=each)
    markov = p.average(law, lambda s: Indicator(mixture(s) > 1 / delta) <= delta * mixture(s))
    small = p.have(Whp(law, delta, lambda s: mixture(s) <= 1 / delta), by=[markov, mean])

    def one_posterior(s: Term, rho: Term) -> Fact:
        changed = p.use(change_of_measure(prior, rho, total(s)))
        return p.have(under(rho, total(s)) - KL(rho, prior) <= log(1 / delta), by=[small(s), changed])

    return p.have(Whp(law, delta, lambda s: no_posterior_gains(X, delta, s)), by=one_posterior)

"""McDiarmid's inequality at a given confidence."""

from certbound.bounds.general.concentration import Sample, Z, bounded_differences
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.logic import E, Fn, Implies, Law, Nat, Real, Term, Whp, iid, log, sqrt
from certbound.proofs.concentration.mcdiarmid import mcdiarmid


@helper(
    lambda mu=Law(Z), n=Nat, g=Fn(Sample, Real), w=Real, delta=Real: Implies(
        n > 0,
        bounded_differences(n, g, lambda i: w / n),
        w > 0,
        delta > 0,
        delta < 1,
        Whp(iid(mu, n), delta, lambda s: g(s) <= E(iid(mu, n), g) + w * sqrt(log(1 / delta) / (2 * n))),
    )
)
def deviation(p: GeneralProof, mu: Term, n: Term, g: Term, w: Term, delta: Term) -> Reasons:
    """McDiarmid's inequality for equal differences."""
    p.know(p.have(log(1 / delta) > 0))
    t = w * sqrt(log(1 / delta) / (2 * n))
    tail = p.use(mcdiarmid, mu=lambda i: mu, n=n, g=g, c=lambda i: w / n, t=t)
    return p.have(
        Whp(iid(mu, n), delta, lambda s: g(s) < E(iid(mu, n), g) + t),
        by=[tail, (2 * t**2 / (n * (w / n) ** 2)).eq(log(1 / delta))],
    )

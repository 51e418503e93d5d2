"""Online to batch: each predictor is tested on a draw that it has not seen, so Azuma's inequality applies."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.martingales import delta
from certbound.bounds.general.online import ONLINE_TO_BATCH, M, learner, loss, regret, rival
from certbound.kernel import Fact, GeneralProof, theorem
from certbound.logic import E, Nat, Sum, Term, Whp, iid, lift, log, named, sqrt
from certbound.proofs.martingales.azuma import azuma

slack = named("r", "r", M * sqrt(2 * log(1 / delta) / n))


def excess(t: Term, s: Term) -> Term:
    return E(mu, loss(learner(t, s))) - E(mu, loss(rival))


D = lift(lambda t=Nat, s=Sample, z=Z: excess(t, s) - loss(learner(t, s), z) + loss(rival, z))


@theorem(ONLINE_TO_BATCH)
def online_to_batch(p: GeneralProof) -> Fact:
    p.know(p.have(log(1 / delta) > 0), p.have(slack > 0))
    tail = p.use(
        azuma,
        K=lambda t=Nat, s=Sample: mu,
        D=D,
        a=lambda t=Nat, s=Sample: excess(t, s) - M,
        c=lambda t=Nat: 2 * M,
        eps=n * slack,
    )
    level = p.have((2 * (n * slack) ** 2 / Sum(n, lambda t: (2 * M) ** 2)).eq(log(1 / delta)))
    small = p.have(
        Whp(iid(mu, n), delta, lambda s: Sum(n, lambda t: excess(t, s)) < regret(loss, learner, rival, s) + n * slack),
        by=[tail, level],
    )
    return p.have(ONLINE_TO_BATCH.claim, by=small)

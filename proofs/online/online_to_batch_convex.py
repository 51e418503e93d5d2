"""Online to batch, for a convex loss: by Jensen's inequality the average iterate does as well as a random one."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.online import (
    CONVEX_LOSS,
    ONLINE_TO_BATCH_CONVEX,
    average,
    convex,
    convex_loss,
    inside,
    iterate,
    u,
)
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import All, E, Mean, Sum, Term
from certbound.proofs.online.online_to_batch import online_to_batch


@theorem(ONLINE_TO_BATCH_CONVEX)
def online_to_batch_convex(p: GeneralProof) -> Fact:
    def next_mean(k: Term, s: Term) -> tuple[Term, Term, Term]:
        return average(k, s), iterate(k, s), 1 / (k + 1)

    members = p.induct(
        lambda k: All(lambda s=Sample: inside(average(k, s))),
        step=lambda k, s: p.use(p.fact(convex(inside))(*next_mean(k, s))),
    )
    p.know(members)

    def total(k: Term, s: Term, z: Term) -> Term:
        return Sum(k, lambda t: convex_loss(iterate(t, s), z))

    jensen = p.induct(
        lambda k: All(lambda s=Sample, z=Z: k * convex_loss(average(k, s), z) <= total(k, s, z)),
        step=lambda k, s, z: p.use(p.fact(CONVEX_LOSS)(*next_mean(k, s), z)),
    )

    def no_worse(s: Term) -> Reasons:
        return (
            p.calc(n * E(mu, convex_loss(average(n, s))))
            .le(E(mu, lambda z: total(n, s, z)), by=lambda z: jensen(n, s, z))
            .eq(Sum(n, lambda t: E(mu, convex_loss(iterate(t, s)))))
            .eq(n * Mean(n, lambda t: E(mu, convex_loss(iterate(t, s)))))
        )

    averaged = p.have(
        All(lambda s=Sample: E(mu, convex_loss(average(n, s))) <= Mean(n, lambda t: E(mu, convex_loss(iterate(t, s))))),
        by=no_worse,
    )
    random = p.use(online_to_batch, loss=convex_loss, h=iterate, u=u)
    return p.have(ONLINE_TO_BATCH_CONVEX.claim, by=[random, lambda s: [random(s), averaged(s)]])

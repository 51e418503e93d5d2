"""Uniform stability: the gap has a small mean, since a test point can stand in the sample, and bounded differences."""

from certbound.bounds.general.concentration import Sample, Z, bounded_differences, mu, n
from certbound.bounds.general.learning import UNIFORM_STABILITY, M, beta, delta, empirical_risk, learner, loss, risk
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.exchanges import mean_after_put, redrawn
from certbound.kernel.lemmas.laws import average_of_mean
from certbound.logic import All, Below, E, Mean, Nat, Term, iid, lift, put, var, variables
from certbound.proofs.learning.deviation import deviation

gap = lift(lambda s=Sample: risk(learner(s)) - empirical_risk(learner(s), s))
own_loss = lift(lambda s=Sample, i=Nat: loss(learner(s), s(i)))


@theorem(UNIFORM_STABILITY)
def uniform_stability(p: GeneralProof) -> Fact:
    law, stable = iid(mu, n), p.fact(UNIFORM_STABILITY.hypotheses[0])
    mean_risk = E(law, lambda s: risk(learner(s)))

    def stand_in(i: Term) -> Reasons:
        return (
            p.calc(mean_risk)
            .le(E(law, lambda s: E(mu, lambda z: own_loss(put(s, i, z), i))) + beta, by=lambda s, z: stable(i, s, z, z))
            .eq(
                E(law, lambda s: own_loss(s, i)) + beta,
                by=p.use(redrawn(lambda t: mu, n, i, lambda s: own_loss(s, i), M)),
            )
        )

    def one_point(i: Term, s: Term, z: Term, y: Term) -> Reasons:
        h, g = learner(put(s, i, z)), learner(put(s, i, y))
        p.know(p.equal(put(put(s, i, y), i, z), put(s, i, z)))
        close = p.have(
            All(lambda x=Z: abs(loss(h, x) - loss(g, x)) <= beta), by=lambda x: stable(i, put(s, i, y), z, x)
        )
        return (
            p.have(risk(h) <= risk(g) + beta, by=close),
            p.have(empirical_risk(g, put(s, i, y)) <= empirical_risk(h, put(s, i, y)) + beta, by=close),
            p.use(mean_after_put(n, s, i, y, z, loss(h))),
        )

    each = p.have(Below(n, lambda i: mean_risk <= E(law, lambda s: own_loss(s, i)) + beta), by=stand_in)
    all_points = p.have(mean_risk <= Mean(n, lambda i: E(law, lambda s: own_loss(s, i))) + beta, by=each)
    mean = p.have(E(law, gap) <= beta, by=[all_points, p.use(average_of_mean(law, n, own_loss))])
    width = 2 * n * beta + M
    p.know(p.have(beta >= 0, by=stable(0, var("s", Sample), *variables("y z", Z))))
    differences = p.have(bounded_differences(n, gap, lambda i: width / n), by=one_point)
    return p.have(UNIFORM_STABILITY.claim, by=[p.use(deviation(mu, n, gap, width, delta), by=differences), mean])

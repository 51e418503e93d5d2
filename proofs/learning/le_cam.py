"""Le Cam's method: an estimator that is close to both parameters would tell the two laws apart."""

from certbound.bounds.general.concentration import Z
from certbound.bounds.general.inference import (
    LE_CAM,
    P,
    Phi,
    Q,
    delta,
    distance,
    estimator,
    penalty,
    theta_P,
    theta_Q,
)
from certbound.kernel import Fact, GeneralProof, theorem
from certbound.logic import Indicator, Pr, lift, named

near = named("A", "A", lift(lambda z=Z: distance(estimator(z), theta_P) < delta))


@theorem(LE_CAM)
def le_cam(p: GeneralProof) -> Fact:
    first = p.average(P, lambda z: Phi(delta) * (1 - Indicator(near(z))) <= penalty(theta_P)(z))
    second = p.average(
        Q,
        lambda z: Phi(delta) * Indicator(near(z)) <= penalty(theta_Q)(z),
        by=lambda z: p.fact(LE_CAM.hypotheses[1])(estimator(z)),
    )
    test = p.at_most_sup(lambda A: Pr(P, A) - Pr(Q, A), near)
    return p.have(LE_CAM.claim, by=[first, second, test])

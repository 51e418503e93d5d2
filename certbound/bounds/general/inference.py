"""What a prediction set can promise with no model of the data, and what no estimator can."""

from certbound.bounds.general.concentration import Sample, Z, n
from certbound.logic import (
    All,
    Below,
    Bool,
    E,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Law,
    Max,
    Pr,
    Real,
    Set,
    Sum,
    Sup,
    Term,
    abbreviation,
    exchange,
    lift,
    var,
    variables,
)
from certbound.statements import Statement

joint, score, threshold = var("P", Law(Sample)), var("score", Fn(Z, Real)), var("q", Fn(Sample, Real))
alpha, delta = variables("alpha delta")


def exchangeable(law: Term, n: Term) -> Term:
    """Point n can change places with any earlier one."""
    event = Fn(law.sort.args[0], Bool)
    return Below(n, lambda i: All(lambda A=event: Pr(law, lambda s: A(exchange(s, i, n))).eq(Pr(law, A))))


def covers(s: Term, i: Term) -> Term:
    return score(s(i)) <= threshold(s)


# The first n points calibrate the threshold, and point n is the test point.
SPLIT_CONFORMAL = Statement(
    "learning/split-conformal",
    Pr(joint, lambda s: covers(s, n)) >= 1 - alpha,
    (exchangeable(joint, n), All(lambda s=Sample: Sum(n, lambda i: Indicator(covers(s, i))) >= (1 - alpha) * (n + 1))),
    title="The coverage of split conformal prediction",
    source="V. Vovk, A. Gammerman and G. Shafer, Algorithmic Learning in a Random World (2005)",
)

Parameter = Set("T")
P, Q, theta_P, theta_Q = *variables("P Q", Law(Z)), *variables("theta_P theta_Q", Parameter)
estimator, distance = var("T", Fn(Z, Parameter)), var("d", Fn(Parameter, Parameter, Real))
Phi = var("Phi", Fn(Real, Real))


@abbreviation(r"\operatorname{TV}")
def TV(P: Term, Q: Term) -> Term:
    return Sup(lambda A=Fn(P.sort.args[0], Bool): Pr(P, A) - Pr(Q, A))


def penalty(theta: Term) -> Term:
    return lift(lambda z=Z: Phi(distance(estimator(z), theta)))


LE_CAM = Statement(
    "learning/le-cam",
    Max(E(P, penalty(theta_P)), E(Q, penalty(theta_Q))) >= Phi(delta) / 2 * (1 - TV(P, Q)),
    (
        distance(theta_P, theta_Q) >= 2 * delta,
        All(lambda t=Parameter: distance(theta_P, theta_Q) <= distance(t, theta_P) + distance(t, theta_Q)),
        All(lambda x=Real, y=Real: Implies(x <= y, Phi(x) <= Phi(y))),
        All(lambda x=Real: Phi(x) >= 0),
        Integrable(P, penalty(theta_P)),
        Integrable(Q, penalty(theta_Q)),
    ),
    title="Le Cam's two-point lower bound",
    source="M. Wainwright, High-Dimensional Statistics (2019)",
)

"""Good events: two can be joined at the sum of their costs, and one can be weakened."""

from certbound.kernel.reasoning.averaging import Averaging
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import TRUE, All, E, Implies, Indicator, Law, Real, Term, Whp
from certbound.trusted.logic.definitions import P, X


def average(s: Averaging, law: Term, relation: Reasons, by: Reasons = ()) -> Reasons:
    return s.throughout(E(law, lambda x: 0), relation, by)


@basic(lambda mu=Law(X): Whp(mu, 0, lambda x: TRUE), Averaging)
def certain(s: Averaging, mu: Term) -> Reasons:
    return None


@basic(
    lambda mu=Law(X), a=Real, b=Real, p=P, q=P: Implies(
        Whp(mu, a, p), Whp(mu, b, q), Whp(mu, a + b, lambda x: p(x) & q(x))
    ),
    Averaging,
)
def both_events(s: Averaging, mu: Term, a: Term, b: Term, p: Term, q: Term) -> Reasons:
    return average(s, mu, lambda x: Indicator(~(p(x) & q(x))) <= Indicator(~p(x)) + Indicator(~q(x)))


@basic(
    lambda mu=Law(X), a=Real, b=Real, p=P, q=P: Implies(
        All(lambda x=X: Implies(p(x), q(x))), Whp(mu, a, p), a <= b, Whp(mu, b, q)
    ),
    Averaging,
)
def weaker_event(s: Averaging, mu: Term, a: Term, b: Term, p: Term, q: Term) -> Reasons:
    return average(s, mu, lambda x: Indicator(~q(x)) <= Indicator(~p(x)))

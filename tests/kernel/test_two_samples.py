"""An event of one sample is an event of both, and each use of it is paid for."""

import pytest

from certbound.errors import ProofError
from certbound.kernel import GeneralProof
from certbound.logic import Fn, Joint, Law, Real, Set, Whp, first, second, var, variables

Z = Set("Z")
(mu, nu), X, delta = variables("mu nu", Law(Z)), var("X", Fn(Z, Real)), var("delta")
LIKELY = Whp(mu, delta, lambda z: X(z) <= 1)


def both_small(kernel, allowed):
    return Whp(Joint(mu, kernel), allowed, lambda s: X(first(s)) + X(second(s)) <= 2)


@pytest.mark.parametrize("reason", [lambda event: event, lambda event: lambda s: [event(first(s)), event(second(s))]])
def test_the_failure_probabilities_add_up(reason):
    p = GeneralProof([LIKELY])
    by = reason(p.fact(LIKELY))
    assert p.have(both_small(lambda z: mu, 2 * delta), by=by)
    with pytest.raises(ProofError):
        p.have(both_small(lambda z: mu, delta), by=by)
    for other in (lambda z: nu, var("K", Fn(Z, Law(Z)))):
        with pytest.raises(ProofError):
            p.have(both_small(other, 2 * delta), by=by)

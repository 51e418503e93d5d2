"""Be the leader: playing the best choice for the rounds so far, this one included, has no regret."""

from certbound.kernel import theorem
from certbound.logic import All, Fn, Nat, Real, Set, Sum, var
from certbound.statements import Statement

W = Set("W")
loss, w, u, n = var("loss", Fn(Nat, W, Real)), var("w", Fn(Nat, W)), var("u", W), var("n", Nat)


def total(k, v):
    return Sum(k, lambda t: loss(t, v))


def paid(k):
    return Sum(k, lambda t: loss(t, w(t + 1)))


leads = All(lambda k=Nat, v=W: total(k, w(k)) <= total(k, v))
LEADER = Statement("be-the-leader", paid(n) <= total(n, u), (leads,))


@theorem(LEADER)
def leader(p):
    best = p.fact(leads)
    ahead = p.induct(lambda k: paid(k) <= total(k, w(k)), step=lambda k: best(k, w(k + 1)))
    return p.calc(paid(n)).le(total(n, w(n)), by=ahead(n)).le(total(n, u), by=best(n, u))

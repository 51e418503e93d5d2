"""Hold-out selection: train N candidates on one sample, and test them all on another."""

from certbound.kernel import bundled, theorem
from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Joint,
    Law,
    Mean,
    Nat,
    Real,
    Set,
    Whp,
    first,
    iid,
    log,
    second,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

Z, H = Set("Z"), Set("H")
mu, nu = variables("mu nu", Law(Z))
m, n, N = variables("m n N", Nat)
loss, A, delta = var("loss", Fn(H, Z, Real)), var("A", Fn(Nat, Fn(Nat, Z), H)), var("delta")
both = Joint(iid(nu, m), lambda s: iid(mu, n))
eps = sqrt(log(N / delta) / (2 * n))


def good(h, s):
    return E(mu, loss(h)) <= Mean(n, lambda i: loss(h, s(i))) + eps


HOLDOUT = Statement(
    "hold-out",
    Whp(both, delta, lambda s: Below(N, lambda k: good(A(k, first(s)), second(s)))),
    (All(lambda h=H, z=Z: Between(0, loss(h, z), 1)), n > 0, N > 0, delta > 0, delta < 1),
)


@theorem(HOLDOUT)
def holdout(p):
    def one(h):
        return p.use(bundled("concentration/hoeffding-mean"), X=loss(h), a=0, b=1, delta=delta / N)

    fixed = p.have(All(lambda h=H: Whp(iid(mu, n), delta / N, lambda s: good(h, s))), by=one)
    each = p.have(Below(N, lambda k: Whp(both, delta / N, lambda s: good(A(k, first(s)), second(s)))), by=fixed)
    return p.union_bound(each)

"""The bounds for a ball of a Hilbert space, on the real line: it is the space with one axis."""

from certbound.bounds.general.concentration import Z
from certbound.bounds.general.learning import H, worst_gap
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.vectors import norm_of_unit
from certbound.kernel.reasoning.basics import axiom
from certbound.logic import (
    TRUE,
    All,
    E,
    Fn,
    Implies,
    Law,
    Mean,
    Nat,
    Rademacher,
    Real,
    Term,
    iid,
    inner,
    lift,
    norm,
    sqrt,
    unit,
)
from certbound.proofs.concentration import hilbert

Weights, AXIS = Fn(H, Real), unit(TRUE)


def on_the_axis(p: GeneralProof, w: Term, x: Term) -> tuple[Term, Term, Reasons]:
    """`w` and `x` as vectors, with the same sizes and products."""
    place = x.sort.args[0]
    u, v = lift(lambda h=H: w(h) * AXIS), lift(lambda z=place: x(z) * AXIS)
    p.know(p.have(All(lambda h=H: norm(u(h)).eq(abs(w(h)))), by=lambda h: norm_of_unit(w(h), TRUE)))
    p.know(p.have(All(lambda z=place: norm(v(z)).eq(abs(x(z)))), by=lambda z: norm_of_unit(x(z), TRUE)))
    return u, v, p.have(inner(AXIS, AXIS).eq(1), by=axiom("units", TRUE, TRUE))


@helper(
    lambda n=Nat, w=Weights, x=Fn(Nat, Real), R=Real: Implies(
        n > 0,
        All(lambda h=H: abs(w(h)) <= R),
        Rademacher(n, lambda h=H, i=Nat: w(h) * x(i)) <= R * sqrt(Mean(n, lambda i: abs(x(i)) ** 2) / n),
    )
)
def ball_rademacher(p: GeneralProof, n: Term, w: Term, x: Term, R: Term) -> Reasons:
    """The Rademacher complexity of an interval of slopes."""
    u, v, one = on_the_axis(p, w, x)
    table = p.equal(
        lambda h=H, i=Nat: inner(u(h), v(i)),
        lambda h, i: w(h) * x(i),
        lambda h: p.equal(lambda i=Nat: inner(u(h), v(i)), lambda i: w(h) * x(i), one),
    )
    sizes = p.equal(lambda i=Nat: norm(v(i)) ** 2, lambda i: abs(x(i)) ** 2)
    return p.use(hilbert.ball_rademacher(n, u, v, R)), table, sizes


@helper(
    lambda mu=Law(Z), n=Nat, w=Weights, x=Fn(Z, Real), R=Real, r=Real: Implies(
        n > 0,
        All(lambda h=H: abs(w(h)) <= R),
        All(lambda z=Z: abs(x(z)) <= r),
        E(iid(mu, n), worst_gap(mu, n, lift(lambda h=H, z=Z: w(h) * x(z)))) <= R * r / sqrt(n),
    )
)
def ball_deviation(p: GeneralProof, mu: Term, n: Term, w: Term, x: Term, R: Term, r: Term) -> Reasons:
    """The mean deviation over an interval of slopes."""
    u, v, one = on_the_axis(p, w, x)
    gaps = (worst_gap(mu, n, lift(g)) for g in (lambda h=H, z=Z: inner(u(h), v(z)), lambda h=H, z=Z: w(h) * x(z)))
    p.know(one)
    return p.use(hilbert.ball_deviation(mu, n, u, v, R, r)), p.equal(*gaps)

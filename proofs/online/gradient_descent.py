"""Projected gradient descent: each round's regret is paid for by the fall in the squared distance to u."""

from certbound.bounds.general.concentration import n
from certbound.bounds.general.online import (
    GRADIENT_DESCENT,
    D,
    G,
    Point,
    convex,
    eta,
    f,
    g,
    inside,
    is_projection,
    u,
    w,
)
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.logic import All, Between, Bool, Fn, Implies, Real, Sum, Term, inner, norm


def least_at_zero(a: Term, b: Term) -> Term:
    return All(lambda q=Real: Implies(Between(0, q, 1), 2 * q * a + q**2 * b >= 0))


@helper(lambda a=Real, b=Real: Implies(least_at_zero(a, b), b >= 0, a >= 0))
def first_order(p: GeneralProof, a: Term, b: Term) -> Reasons:
    """A parabola that is least at the left end of an interval does not fall there."""
    return p.fact(least_at_zero(a, b))(a / (a - b))


@helper(
    lambda C=Fn(Point, Bool), y=Point, x=Point, u=Point: Implies(
        convex(C), is_projection(C, y, x), C(u), norm(x - u) ** 2 <= norm(y - u) ** 2
    )
)
def projection_is_closer(p: GeneralProof, C: Term, y: Term, x: Term, u: Term) -> Reasons:
    """Projecting onto a convex set brings a point closer to every member."""
    angle, length = inner(x - y, u - x), inner(u - x, u - x)

    def towards(q: Term) -> Reasons:
        member = p.use(p.fact(convex(C))(x, u, q))
        return p.use(p.fact(is_projection(C, y, x))(x + q * (u - x)), by=member)

    return p.use(first_order(angle, length), by=towards), inner(x - y, x - y) >= 0


@theorem(GRADIENT_DESCENT)
def gradient_descent(p: GeneralProof) -> Fact:
    def potential(t: Term) -> Term:
        return inner(w(t) - u, w(t) - u) / (2 * eta)

    def one_round(t: Term) -> Reasons:
        closer = p.use(projection_is_closer(inside, w(t) - eta * g(t), w(t + 1), u))
        return (
            p.calc(f(t, w(t)) - f(t, u))
            .le(inner(g(t), w(t) - u))
            .le(potential(t) - potential(t + 1) + eta * inner(g(t), g(t)) / 2, by=closer)
            .le(potential(t) - potential(t + 1) + eta * G**2 / 2)
        )

    rounds = p.summed(
        n, lambda t: f(t, w(t)) - f(t, u) <= potential(t) - potential(t + 1) + eta * G**2 / 2, by=one_round
    )
    return (
        p.calc(Sum(n, lambda t: f(t, w(t)) - f(t, u)))
        .le(Sum(n, lambda t: potential(t) - potential(t + 1) + eta * G**2 / 2), by=rounds)
        .eq(potential(0) - potential(n) + eta * G**2 * n / 2)
        .le(D**2 / (2 * eta) + eta * G**2 * n / 2, by=[potential(0) <= D**2 / (2 * eta), potential(n) >= 0])
    )

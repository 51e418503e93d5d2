"""Novikoff: the perceptron makes at most (R/gamma)**2 mistakes."""

from certbound.kernel import theorem
from certbound.logic import Below, Fn, Implies, Nat, Set, Vec, inner, norm, var, variables
from certbound.statements import Statement

V = Vec(Set("I"))
w, x, u = var("w", Fn(Nat, V)), var("x", Fn(Nat, V)), var("u", V)
n, (R, gamma) = var("n", Nat), variables("R gamma")
# The weights w(t) get the n examples x(t) wrong, each multiplied by its label, and u has the margin gamma.
MISTAKES = Statement(
    "perceptron",
    n <= (R / gamma) ** 2,
    (
        inner(w(0), w(0)).eq(0),
        norm(u) <= 1,
        gamma > 0,
        Below(n, lambda t: w(t + 1).eq(w(t) + x(t))),
        Below(n, lambda t: inner(w(t), x(t)) <= 0),
        Below(n, lambda t: norm(x(t)) <= R),
        Below(n, lambda t: inner(u, x(t)) >= gamma),
    ),
)


@theorem(MISTAKES)
def mistakes(p):
    grows = p.induct(lambda k: Implies(k <= n, inner(u, w(k)) >= k * gamma))
    slowly = p.induct(lambda k: Implies(k <= n, norm(w(k)) ** 2 <= k * R**2))
    return grows(n), slowly(n), inner(u, w(n)) <= norm(u) * norm(w(n))

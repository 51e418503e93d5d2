"""A step may use the standard facts without naming them, and no more than they give."""

import pytest

from certbound.kernel import GeneralProof, ProofError
from certbound.logic import (
    All,
    Between,
    Bool,
    E,
    Exists,
    Fn,
    Integrable,
    Law,
    Mean,
    Nat,
    Pr,
    Real,
    Set,
    Sum,
    Sup,
    Vec,
    exp,
    inner,
    log,
    norm,
    sqrt,
    var,
    variables,
)

Z, H = Set("Z"), Set("H")
mu, n, t = var("mu", Law(Z)), var("n", Nat), var("t")
X, Y, W = variables("X Y W", Fn(Z, Real))
a, b = variables("a b", Fn(Nat, Real))
u, v, w = variables("u v w", Vec(Z))
g, A, x = var("g", Fn(H, Z, Real)), var("A", Fn(Nat, Z, Bool)), var("x", Fn(Nat, Vec(Z)))
SETTING = (
    All(lambda z=Z: Between(1, X(z), 2)),
    Integrable(mu, lambda z: Y(z) ** 2),
    Integrable(mu, lambda z: W(z) ** 2),
    All(lambda h=H, z=Z: Between(0, g(h, z), 1)),
    t > 0,
    n > 0,
)


def squares(f):
    return Sum(n, lambda i: f(i) ** 2)


def mean_square(f):
    return E(mu, lambda z: f(z) ** 2)


STEPS = {
    "jensen, exp": (exp(E(mu, X)), E(mu, lambda z: exp(X(z)))),
    "jensen, log": (E(mu, lambda z: log(X(z))), log(E(mu, X))),
    "jensen, root": (E(mu, lambda z: sqrt(X(z))), sqrt(E(mu, X))),
    "jensen, square": (E(mu, Y) ** 2, mean_square(Y)),
    "jensen under a sum": (
        Sum(n, lambda i: exp(E(mu, lambda z: a(i) * X(z)))),
        Sum(n, lambda i: E(mu, lambda z: exp(a(i) * X(z)))),
    ),
    "cauchy-schwarz, averages": (E(mu, lambda z: Y(z) * W(z)), sqrt(mean_square(Y)) * sqrt(mean_square(W))),
    "cauchy-schwarz, sums": (Sum(n, lambda i: a(i) * b(i)) ** 2, squares(a) * squares(b)),
    "a sum against its squares": (Sum(n, a) ** 2, n * squares(a)),
    "cauchy-schwarz under a sum": (Sum(n, lambda i: inner(u, x(i))), norm(u) * Sum(n, lambda i: norm(x(i)))),
    "triangle, sums": (abs(Sum(n, a)), Sum(n, lambda i: abs(a(i)))),
    "triangle, means": (abs(Mean(n, a)), Mean(n, lambda i: abs(a(i)))),
    "triangle, vectors": (norm(u - w), norm(u - v) + norm(v - w)),
    "markov": (Pr(mu, lambda z: X(z) >= t), E(mu, X) / t),
    "chebyshev": (Pr(mu, lambda z: abs(Y(z)) >= t), mean_square(Y) / t**2),
    "union of two": (Pr(mu, lambda z: A(0, z) | A(1, z)), Pr(mu, A(0)) + Pr(mu, A(1))),
    "union of n": (Pr(mu, lambda z: Exists(lambda i=Nat: (i < n) & A(i, z))), Sum(n, lambda i: Pr(mu, A(i)))),
    "supremum of averages": (Sup(lambda h=H: E(mu, g(h))), E(mu, lambda z: Sup(lambda h=H: g(h, z)))),
    "telescoping": (Sum(n, lambda i: a(i) ** 2 - a(i + 1) ** 2), a(0) ** 2),
}


@pytest.mark.parametrize(("small", "large"), STEPS.values(), ids=STEPS)
def test_a_standard_step_needs_no_reason(small, large):
    assert not GeneralProof(SETTING).have(small <= large).theorem.cited


@pytest.mark.parametrize("name", ["jensen, square", "triangle, sums", "a sum against its squares", "union of n"])
def test_the_reverse_is_refused(name):
    small, large = STEPS[name]
    with pytest.raises(ProofError):
        GeneralProof(SETTING).have(large <= small)

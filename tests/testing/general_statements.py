"""Textbook theorems as general statements, and each with a slip."""

from dataclasses import replace

from certbound.logic import (
    All,
    Below,
    Between,
    Bool,
    E,
    Exists,
    Fn,
    If,
    Implies,
    Law,
    Max,
    Mean,
    Nat,
    Pr,
    Rademacher,
    Real,
    Run,
    Set,
    Sum,
    Sup,
    Total,
    Var,
    Vec,
    Whp,
    exp,
    iid,
    independent,
    inner,
    log,
    norm,
    put,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

Z, H, D = Set("Z"), Set("H"), Set("D")
Seq = Fn(Nat, Z)
mu, nu, X = var("mu", Law(Z)), var("nu", Law(Z)), var("X", Fn(Z, Real))
m, n = variables("m n", Nat)
delta, eps, eta, lam, sigma, theta, G, L = variables("delta eps eta lam sigma theta G L")
K, M, c = var("K", Fn(Nat, Seq, Law(Z))), var("M", Fn(Nat, Seq, Real)), var("c", Fn(Nat, Real))
prior, loss = var("prior", Law(H)), var("loss", Fn(H, Z, Real))
UNIT_LOSS = All(lambda h=H, z=Z: Between(0, loss(h, z), 1))
UNIT_X = All(lambda z=Z: Between(0, X(z), 1))
TRUE, FALSE = {}, {}


def both(name, state, right, wrong):
    TRUE[name], FALSE[name] = (Statement(name, *state(constant)) for constant in (right, wrong))


def without(name, theorem, place):
    hypotheses = TRUE[theorem].hypotheses
    FALSE[name] = replace(TRUE[theorem], id=name, hypotheses=hypotheses[:place] + hypotheses[place + 1 :])


ADAPTED = All(lambda t=Nat, i=Nat, s=Seq, z=Z: Implies(t <= i, M(t, put(s, i, z)).eq(M(t, s))))


def following(t, s):
    return lambda z: M(t + 1, put(s, t, z))


both(
    "ville",
    lambda k: (
        Whp(Run(K, n), delta, lambda s: Below(n + 1, lambda t: M(t, s) < k / delta)),
        (
            ADAPTED,
            All(lambda t=Nat, s=Seq: M(t, s) >= 0),
            All(lambda t=Nat, s=Seq: E(K(t, s), following(t, s)) <= M(t, s)),
            All(lambda s=Seq: M(0, s) <= 1),
            Between(0.001, delta, 0.8),
        ),
    ),
    1,
    0.9,
)
without("ville, not adapted", "ville", 0)
without("ville, of either sign", "ville", 1)
both(
    "azuma",
    lambda k: (
        Pr(Run(K, n), lambda s: M(n, s) - M(0, s) >= eps) <= exp(-(eps**2) / (k * Sum(n, lambda t: c(t) ** 2))),
        (
            ADAPTED,
            All(lambda t=Nat, s=Seq: E(K(t, s), following(t, s)).eq(M(t, s))),
            All(lambda t=Nat, s=Seq, z=Z: abs(following(t, s)(z) - M(t, s)) <= c(t)),
            eps > 0,
            Sum(n, lambda t: c(t) ** 2) > 0,
        ),
    ),
    2,
    0.6,
)
tau = var("tau", Fn(Seq, Nat))
both(
    "optional stopping",
    lambda k: (
        E(Run(K, n), lambda s: M(tau(s), s)) <= E(Run(K, n), M(0)),
        (
            ADAPTED,
            All(lambda t=Nat, s=Seq: E(K(t, s), following(t, s)).eq(M(t, s))),
            All(lambda s=Seq: tau(s) <= n),
            All(lambda s=Seq, i=Nat, z=Z: Implies(tau(s) + k <= i, tau(put(s, i, z)).eq(tau(s)))),
        ),
    ),
    0,
    1,
)
laws, f = var("laws", Fn(Nat, Law(Z))), var("f", Fn(Seq, Real))
DIFFERENCES = Below(n, lambda i: All(lambda s=Seq, z=Z: abs(f(put(s, i, z)) - f(s)) <= c(i)))
both(
    "mcdiarmid",
    lambda k: (
        Whp(
            independent(laws, n),
            delta,
            lambda s: f(s) <= E(independent(laws, n), f) + sqrt(Sum(n, lambda i: c(i) ** 2) * log(1 / delta) / k),
        ),
        (DIFFERENCES, delta > 0, delta < 1),
    ),
    2,
    4,
)
both(
    "efron-stein",
    lambda k: (
        Var(independent(laws, n), f)
        <= k * Sum(n, lambda i: E(independent(laws, n), lambda s: E(laws(i), lambda z: (f(s) - f(put(s, i, z))) ** 2))),
        (),
    ),
    0.5,
    0.49,
)
both(
    "two samples",
    lambda k: (
        Whp(
            iid(mu, m),
            delta,
            lambda s: (
                E(iid(nu, n), lambda r: Mean(m, lambda i: X(s(i))) - Mean(n, lambda j: X(r(j))))
                <= E(mu, X) - E(nu, X) + sqrt(log(1 / delta) / (2 * If(k > m, m, n)))
            ),
        ),
        (UNIT_X, m >= 1, n >= 1, delta > 0, delta < 1, m <= 40),
    ),
    41,
    0,
)
both(
    "ghost sample",
    lambda k: (
        E(iid(mu, n), lambda s: E(iid(mu, n), lambda r: Mean(n, lambda i: X(s(i)) - X(r(i))) ** 2))
        <= k * Var(mu, X) / n,
        (n >= 1,),
    ),
    2,
    1.9,
)


def relative_entropy(rho):
    return E(prior, lambda h: If(rho(h) > 0, rho(h) * log(rho(h)), 0))


def is_posterior(rho):
    return All(lambda h=H: rho(h) >= 0) & E(prior, rho).eq(1)


def gap(rho, s):
    return E(prior, lambda h: rho(h) * (E(mu, loss(h)) - Mean(n, lambda i: loss(h, s(i)))))


both(
    "pac-bayes",
    lambda k: (
        Whp(
            iid(mu, n),
            delta,
            lambda s: All(
                lambda rho=Fn(H, Real): Implies(
                    is_posterior(rho), gap(rho, s) <= (k * relative_entropy(rho) + log(1 / delta)) / lam + lam / (8 * n)
                )
            ),
        ),
        (UNIT_LOSS, n >= 1, lam > 0, delta > 0, delta < 1),
    ),
    1,
    0,
)
rho, g = var("rho", Fn(H, Real)), var("g", Fn(H, Real))
both(
    "donsker-varadhan",
    lambda k: (
        E(prior, lambda h: rho(h) * g(h)) <= k * relative_entropy(rho) + log(E(prior, lambda h: exp(g(h)))),
        (is_posterior(rho),),
    ),
    1,
    0.9,
)
both(
    "symmetrization",
    lambda k: (
        E(iid(mu, n), lambda s: Sup(lambda h=H: E(mu, loss(h)) - Mean(n, lambda i: loss(h, s(i)))))
        <= k * E(iid(mu, n), lambda s: Rademacher(n, lambda h=H, i=Nat: loss(h, s(i)))),
        (n >= 1,),
    ),
    2,
    0.9,
)
phi, a = var("phi", Fn(Real, Real)), var("a", Fn(H, Nat, Real))
both(
    "contraction",
    lambda k: (
        Rademacher(n, lambda h=H, i=Nat: phi(a(h, i))) <= k * L * Rademacher(n, a),
        (All(lambda x=Real, y=Real: abs(phi(x) - phi(y)) <= L * abs(x - y)), n >= 1, n <= 4),
    ),
    1,
    0.8,
)
P = var("P", Law(Real))
both(
    "jensen",
    lambda k: (
        k * phi(E(P, lambda x: x)) <= k * E(P, phi),
        (All(lambda x=Real, y=Real: phi((x + y) / 2) <= (phi(x) + phi(y)) / 2), All(lambda x=Real: phi(x) <= 9 + x**2)),
    ),
    1,
    -1,
)
both(
    "sub-gaussian tail",
    lambda k: (
        Pr(P, lambda x: x >= eps) <= exp(-(eps**2) / (k * sigma**2)),
        (All(lambda t=Real: E(P, lambda x: exp(t * x)) <= exp(t**2 * sigma**2 / 2)), sigma > 0, eps > 0),
    ),
    2,
    0.5,
)
both(
    "cantelli",
    lambda k: (
        Pr(P, lambda x: x - theta >= eps) <= sigma / (sigma + k * eps**2),
        (E(P, lambda x: x).eq(theta), Var(P, lambda x: x) <= sigma, eps > 0),
    ),
    1,
    1.2,
)
both(
    "split conformal",
    lambda k: (
        E(iid(P, n), lambda s: Pr(P, lambda x: Below(n, lambda i: s(i) < x))) <= 1 / (n + k),
        (n >= 1,),
    ),
    1,
    3,
)
estimate = var("T", Fn(Seq, Real))
both(
    "unbiased estimate",
    lambda k: (
        E(iid(mu, n), lambda s: estimate(s) * Mean(n, lambda i: X(s(i)))) ** 2
        <= k * Var(iid(mu, n), estimate) * Var(mu, X) / n,
        (E(iid(mu, n), estimate).eq(E(mu, X)), E(mu, X).eq(0), n >= 1),
    ),
    1,
    0.9,
)
w, gradient, u = var("w", Fn(Nat, Vec(D))), var("g", Fn(Nat, Vec(D))), var("u", Vec(D))
both(
    "gradient descent",
    lambda k: (
        Sum(n, lambda t: inner(gradient(t), w(t) - u)) <= norm(w(0) - u) ** 2 / (2 * eta) + k * eta * n * G**2,
        (
            Below(n, lambda t: w(t + 1).eq(w(t) - eta * gradient(t))),
            Below(n, lambda t: inner(gradient(t), gradient(t)) <= G**2),
            eta > 0,
        ),
    ),
    0.5,
    0.4,
)
losses = var("losses", Fn(Nat, H, Real))


def weight(t, h):
    return exp(-eta * Sum(t, lambda j: losses(j, h)))


both(
    "hedge",
    lambda k: (
        All(
            lambda best=H: (
                Sum(n, lambda t: Total(lambda h=H: weight(t, h) * losses(t, h)) / Total(lambda h=H: weight(t, h)))
                <= Sum(n, lambda t: losses(t, best)) + log(Total(lambda h=H: 1)) / eta + eta * n / k
            )
        ),
        (All(lambda t=Nat, h=H: Between(0, losses(t, h), 1)), eta > 0),
    ),
    8,
    16,
)
test = var("test", Fn(Z, Real))
both(
    "le cam",
    lambda k: (
        Max(Pr(mu, lambda z: test(z) > 0), Pr(nu, lambda z: test(z) <= 0)) >= (1 - theta) / k,
        (All(lambda A=Fn(Z, Bool): Pr(mu, A) - Pr(nu, A) <= theta),),
    ),
    2,
    1.8,
)
both(
    "a point above the mean",
    lambda k: (Exists(lambda z=Z: X(z) >= E(mu, X) + k * Var(mu, X)), (UNIT_X,)),
    1,
    2.5,
)

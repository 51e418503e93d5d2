"""The Craig-Bernstein inequality: under the moment condition, the series of exp is below a geometric one."""

from certbound.bounds.general.concentration import Z, laws, n, t
from certbound.bounds.general.independent import (
    CRAIG_BERNSTEIN_MOMENTS,
    X,
    c,
    deviation,
    eps,
    h,
    moment_condition,
    sample,
)
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.logic import All, Below, E, Fn, Implies, Law, Nat, Pr, Real, Sum, Term, Var, call, exp, lift
from certbound.proofs.concentration.exponential_series import below_geometric, from_the_square_on, term
from certbound.proofs.concentration.moments import tail_of_sum, variances_add
from certbound.testing import Model

power_of_product = real_fact("a x k", "(a*x)**k == a**k*x**k", "a > 0", "x >= 0", "k >= 0")
larger_to_the_right = real_fact("u", "exp(u) - u <= exp(Abs(u)) - Abs(u)")


@helper(
    lambda mu=Law(Z), Y=Fn(Z, Real), k=Nat, eps=Real, h=Real, v=Real: Implies(
        All(lambda z=Z: Y(z) >= 0),
        (h > 0) & (eps > 0),
        E(mu, lambda z: Y(z) ** (k + 2)) <= v / 2 * call("factorial", k + 2) * h**k,
        E(mu, lambda z: term(k + 2, eps * Y(z))) <= eps**2 * v / 2 * (eps * h) ** k,
    )
)
def scaled_term(p: GeneralProof, mu: Term, Y: Term, k: Term, eps: Term, h: Term, v: Term) -> Reasons:
    """One term of the series, under the moment condition."""
    scale = eps ** (k + 2) / call("factorial", k + 2)
    same = p.average(
        mu,
        lambda z: (scale * Y(z) ** (k + 2)).eq(term(k + 2, eps * Y(z))),
        by=lambda z: power_of_product(eps, Y(z), k + 2),
    )
    return (
        p.calc(E(mu, lambda z: term(k + 2, eps * Y(z))))
        .eq(scale * E(mu, lambda z: Y(z) ** (k + 2)), by=same)
        .le(eps ** (k + 2) * v / 2 * h**k)
        .eq(eps**2 * v / 2 * (eps * h) ** k, by=p.use(power_of_product(eps, h, k)))
    )


@helper(
    lambda mu=Law(Z), U=Fn(Z, Real), h=Real, eps=Real: Implies(
        moment_condition(mu, U, h),
        (h > 0) & (eps > 0) & (eps * h < 1),
        E(mu, lambda z: exp(eps * (U(z) - E(mu, U)))) <= exp(eps**2 * Var(mu, U) / (2 * (1 - eps * h))),
    )
)
def craig_moment(p: GeneralProof, mu: Term, U: Term, h: Term, eps: Term) -> Reasons:
    """The exponential moment under the moment condition."""
    moments, cost = p.fact(moment_condition(mu, U, h)), eps**2 * Var(mu, U) / (2 * (1 - eps * h))
    p.know(p.use(moments(2)), p.have(Var(mu, U) >= 0))
    V = lift(lambda z=Z: U(z) - E(mu, U))
    Y = lift(lambda z=Z: eps * abs(V(z)))

    top = eps**2 * Var(mu, U) / 2

    def each(k: Term) -> Reasons:
        return p.use(scaled_term(mu, lambda z: abs(V(z)), k, eps, h, Var(mu, U)), by=p.use(moments(k + 2)))

    terms = p.have(All(lambda k=Nat: E(mu, lambda z: term(k + 2, Y(z))) <= top * (eps * h) ** k), by=each)
    rest = lift(lambda z=Z: exp(Y(z)) - 1 - Y(z))
    series = p.use(
        below_geometric(mu, lambda k, z: term(k + 2, Y(z)), rest, top, eps * h),
        by=[terms, lambda z, e: p.use(from_the_square_on(Y(z), e))],
    )
    left = p.average(
        mu,
        lambda z: exp(eps * V(z)) <= 1 + eps * V(z) + rest(z),
        by=lambda z: [larger_to_the_right(eps * V(z)), abs(eps * V(z)).eq(Y(z))],
    )
    return p.calc(E(mu, lambda z: exp(eps * V(z)))).le(1 + cost, by=[left, series]).le(exp(cost))


FAIR_SIGN = Model({"mu": [[1, 1]], "X": [[-1, 1]], "n": 1, "h": 1, "eps": 0.25, "c": 0.5, "t": 1})


@theorem(CRAIG_BERNSTEIN_MOMENTS, example=FAIR_SIGN)
def craig_bernstein_moments(p: GeneralProof) -> Fact:
    moments = p.fact(CRAIG_BERNSTEIN_MOMENTS.hypotheses[0])
    p.know(p.have(Below(n, lambda i: Var(laws(i), X(i)) >= 0), by=lambda i: p.use(moments(i, 2))))
    total, spread = Sum(n, lambda i: Var(laws(i), X(i))), Var(sample, lambda s: Sum(n, lambda i: X(i, s(i))) / n)
    added = p.have((n**2 * spread).eq(total), by=p.use(variances_add(laws, n, X)))
    level = t / eps + eps * total / (2 * (1 - eps * h))
    tail = p.use(
        tail_of_sum(
            laws,
            n,
            lambda i, z: X(i, z) - E(laws(i), X(i)),
            eps,
            lambda i: eps**2 * Var(laws(i), X(i)) / (2 * (1 - eps * h)),
            level,
        ),
        by=lambda i: p.use(craig_moment(laws(i), X(i), h, eps)),
    )
    higher = p.have(level / n <= t / (n * eps) + n * eps * spread / (2 * (1 - c)), by=[added, total >= 0])
    exponent = p.have((eps**2 * total / (2 * (1 - eps * h)) - eps * level).eq(-t))
    rare = p.have(Pr(sample, lambda s: deviation(laws, n, X, s) >= level) <= exp(-t), by=[tail, exponent])
    return p.have(CRAIG_BERNSTEIN_MOMENTS.claim, by=[rare, lambda s: [rare(s), higher]])

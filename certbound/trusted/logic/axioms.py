"""What is taken to be true. Every function counts as measurable, so these hold to the letter for discrete laws."""

from certbound.trusted.logic import definitions as d
from certbound.trusted.logic.definitions import All, Bind, E, F, Implies, Integrable, P, W, X
from certbound.trusted.logic.sorts import Bool, Fn, Law, Nat, Pair, Real, Vec
from certbound.trusted.logic.terms import Term, build

exp, Kernel = d.operator("exp"), Fn(W, Law(X))

AXIOMS: dict[str, Term] = {
    "extensionality": All(lambda f=Fn(X, W), g=Fn(X, W): Implies(All(lambda x=X: f(x).eq(g(x))), f.eq(g))),
    "choice": All(lambda p=P, x=X: Implies(p(x), p(d.Choose(p)))),
    "pairs": All(lambda z=Pair(X, W): d.pair(build("first", z), build("second", z)).eq(z)),
    "induction": All(lambda p=Fn(Nat, Bool), n=Nat: Implies(p(0), All(lambda k=Nat: Implies(p(k), p(k + 1))), p(n))),
    "iteration": All(
        lambda a=X, f=Fn(Nat, X, X), n=Nat: (
            d.Iterate(a, f, 0).eq(a) & d.Iterate(a, f, n + 1).eq(f(n, d.Iterate(a, f, n)))
        )
    ),
    "supremum": All(
        lambda f=F, p=P, c=Real, y=X: Implies(
            All(lambda x=X: Implies(p(x), f(x) <= c)), p(y), (f(y) <= d.Sup(f, p)) & (d.Sup(f, p) <= c)
        )
    ),
    "constant": All(lambda mu=Law(X), c=Real: Integrable(mu, lambda x: c)),
    "domination": All(
        lambda mu=Law(X), f=F, c=Real, g=F, h=F: Implies(
            All(lambda x=X: abs(f(x)) <= c * (abs(g(x)) + abs(h(x)))),
            Integrable(mu, g),
            Integrable(mu, h),
            Integrable(mu, f),
        )
    ),
    "monotonicity": All(
        lambda mu=Law(X), f=F, g=F: Implies(
            All(lambda x=X: f(x) <= g(x)), Integrable(mu, f), Integrable(mu, g), E(mu, f) <= E(mu, g)
        )
    ),
    "convergence": All(
        lambda mu=Law(X), f=Fn(Nat, F), g=F, c=Real: Implies(
            All(lambda k=Nat, x=X: (f(k, x) >= 0) & (f(k, x) <= f(k + 1, x))),
            All(lambda k=Nat: Integrable(mu, f(k)) & (E(mu, f(k)) <= c)),
            All(lambda x=X: d.Exists(lambda k=Nat: abs(g(x)) <= f(k, x))),
            Integrable(mu, g) & (E(mu, g) <= c),
        )
    ),
    "dirac": All(lambda x=X, f=F: Integrable(d.Dirac(x), f) & E(d.Dirac(x), f).eq(f(x))),
    "uniform": All(
        lambda n=Nat, f=Fn(Nat, Real): Integrable(d.Uniform(n), f) & (n * E(d.Uniform(n), f)).eq(d.Sum(n, f))
    ),
    "fubini": All(
        lambda mu=Law(W), K=Kernel, f=F: Implies(
            Integrable(Bind(mu, K), f),
            Integrable(mu, lambda y: E(K(y), f)) & E(Bind(mu, K), f).eq(E(mu, lambda y: E(K(y), f))),
        )
    ),
    "tonelli": All(
        lambda mu=Law(W), K=Kernel, f=F: Implies(
            All(lambda y=W: Integrable(K(y), f)),
            Integrable(mu, lambda y: E(K(y), lambda x: abs(f(x)))),
            Integrable(Bind(mu, K), f),
        )
    ),
    "swap": All(
        lambda mu=Law(X), nu=Law(W), f=Fn(X, W, Real): Implies(
            All(lambda x=X: Integrable(nu, f(x))),
            Integrable(mu, lambda x: E(nu, lambda y: abs(f(x, y)))),
            Integrable(nu, lambda y: E(mu, lambda x: f(x, y)))
            & E(nu, lambda y: E(mu, lambda x: f(x, y))).eq(E(mu, lambda x: E(nu, f(x)))),
        )
    ),
    "square": All(lambda v=Vec(X): d.inner(v, v) >= 0),
    "units": All(lambda a=X, b=X: d.entry(d.unit(a), b).eq(d.Indicator(a.eq(b)))),
    "entries": All(lambda u=Vec(X), v=Vec(X): Implies(All(lambda a=X: d.entry(u, a).eq(d.entry(v, a))), u.eq(v))),
    "parseval": All(
        lambda u=Vec(X), v=Vec(X): Implies(
            d.Summable(lambda a=X: 1), d.inner(u, v).eq(d.Total(lambda a=X: d.entry(u, a) * d.entry(v, a)))
        )
    ),
    "mean_vector": All(
        lambda mu=Law(W), x=Fn(W, Vec(X)): Implies(
            Integrable(mu, lambda z: d.norm(x(z))),
            d.Exists(lambda m=Vec(X): All(lambda v=Vec(X): d.inner(v, m).eq(E(mu, lambda z: d.inner(v, x(z)))))),
        )
    ),
    "kl_inverse": All(
        lambda q=Real, t=Real: Implies(
            (q >= 0) & (q <= 1) & (t >= 0),
            build("kl_inverse", q, t).eq(
                build("Inf", lambda r=Real: (1 - exp(-r * q - t)) / (1 - exp(-r)), lambda r: r > 0)
            ),
        )
    ),
}

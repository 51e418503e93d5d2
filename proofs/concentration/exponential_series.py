"""The series of exp, averaged term by term."""

from certbound.bounds.general.concentration import Z
from certbound.kernel import GeneralProof, Reasons, helper, real_fact
from certbound.kernel.lemmas.sums import archimedes, sum_split
from certbound.kernel.lemmas.tails import monotone_limit
from certbound.logic import All, E, Exists, Fn, Implies, Law, Nat, Real, Sum, Term, call, exp, lift, named

convex_power = real_fact(
    "x y k",
    "x**(k + 1)/factorial(k + 1) + y*x**k/factorial(k) <= (x + y)**(k + 1)/factorial(k + 1)",
    *("x >= 0", "y >= 0", "k >= 0"),
)
nearly_exp = real_fact("y", "exp(y - y**2) <= 1 + y", "y >= 0")


def term(k: Term, x: Term) -> Term:
    return x**k / call("factorial", k)


def taylor(j: Term, x: Term) -> Term:
    return named("T", "T", Sum(j, lambda k: term(k, x)), lift(j, Nat), x)


@helper(
    lambda x=Real, y=Real, j=Nat: Implies(x >= 0, y >= 0, taylor(j + 1, x) + y * taylor(j, x) <= taylor(j + 1, x + y))
)
def above_tangent(p: GeneralProof, x: Term, y: Term, j: Term) -> Reasons:
    """A partial sum of the series of exp lies above its tangent."""
    return p.induct(
        lambda k: taylor(k + 1, x) + y * taylor(k, x) <= taylor(k + 1, x + y), step=lambda k: convex_power(x, y, k)
    )(j)


@helper(lambda x=Real, e=Real: Implies(x >= 0, e > 0, Exists(lambda j=Nat: exp(x) <= taylor(j + 2, x) + e)))
def reaches_exp(p: GeneralProof, x: Term, e: Term) -> Reasons:
    """The series of exp converges to it."""
    j, large = p.obtain("j", archimedes(x**2 * exp(x) / e))
    y = named("y", "y", x / (j + 1))
    p.know(p.have(y >= 0))

    def step(k: Term) -> Reasons:
        return (
            p.calc(exp((k + 1) * (y - y**2)))
            .le((1 + y) * exp(k * (y - y**2)), by=nearly_exp(y))
            .le((1 + y) * taylor(k + 1, k * y))
            .le(taylor(k + 2, k * y) + y * taylor(k + 1, k * y), by=term(k + 1, k * y) >= 0)
            .le(taylor(k + 2, (k + 1) * y), by=p.use(above_tangent(k * y, y, k + 1)))
        )

    compound = p.induct(lambda k: exp(k * (y - y**2)) <= taylor(k + 1, k * y), step=step)
    whole = p.have(((j + 1) * y).eq(x))
    close = (
        p.calc(exp(x) - e)
        .le(exp(x) * (1 - x * y), by=large)
        .le(exp(x - x * y), by=1 - x * y <= exp(-x * y))
        .eq(exp((j + 1) * (y - y**2)), by=(x - x * y).eq((j + 1) * (y - y**2)))
        .le(taylor(j + 2, (j + 1) * y), by=compound(j + 1))
        .eq(taylor(j + 2, x), by=whole)
    )
    return p.witness(Exists(lambda k=Nat: exp(x) <= taylor(k + 2, x) + e), j, by=close)


@helper(
    lambda mu=Law(Z), a=Fn(Nat, Z, Real), g=Fn(Z, Real), c=Real, r=Real: Implies(
        All(lambda k=Nat, z=Z: (a(k, z) >= 0) & (g(z) >= 0)),
        All(lambda k=Nat: E(mu, a(k)) <= c * r**k),
        All(lambda z=Z, e=Real: Implies(e > 0, Exists(lambda j=Nat: g(z) <= Sum(j, lambda k: a(k, z)) + e))),
        (c >= 0) & (r > 0) & (r < 1),
        E(mu, g) <= c / (1 - r),
    )
)
def below_geometric(p: GeneralProof, mu: Term, a: Term, g: Term, c: Term, r: Term) -> Reasons:
    """A series can be averaged term by term."""
    geometric = p.induct(lambda j: ((1 - r) * Sum(j, lambda k: r**k)).eq(1 - r**j))

    def partial(j: Term) -> Reasons:
        return (
            p.calc(E(mu, lambda z: Sum(j, lambda k: a(k, z))))
            .eq(Sum(j, lambda k: E(mu, a(k))))
            .le(c * Sum(j, lambda k: r**k))
            .le(c / (1 - r), by=geometric(j))
        )

    means = p.have(All(lambda j=Nat: E(mu, lambda z: Sum(j, lambda k: a(k, z))) <= c / (1 - r)), by=partial)
    return p.use(monotone_limit(mu, lambda j, z: Sum(j, lambda k: a(k, z)), g, c / (1 - r)), by=means)


def remainder(x: Term, e: Term) -> Term:
    return Exists(lambda j=Nat: exp(x) - 1 - x <= Sum(j, lambda k: term(k + 2, x)) + e)


@helper(lambda x=Real, e=Real: Implies(x >= 0, e > 0, remainder(x, e)))
def from_the_square_on(p: GeneralProof, x: Term, e: Term) -> Reasons:
    """The series of exp without its first two terms."""
    j, close = p.obtain("j", p.use(reaches_exp(x, e)))
    split = sum_split(2, j, lambda k: term(k, x))
    return p.witness(remainder(x, e), j, by=[close, split, taylor(2, x).eq(1 + x)])

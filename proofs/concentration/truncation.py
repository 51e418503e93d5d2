"""From bounded variables to all that are integrable, by cutting them off at a level that rises."""

from certbound.bounds.general.concentration import Z
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.sums import archimedes
from certbound.kernel.lemmas.tails import monotone_limit
from certbound.logic import All, E, Exists, Fn, Implies, Integrable, Law, Max, Min, Nat, Real, Term, Var, lift, named


def clipped(x: Term, b: Term) -> Term:
    return named("clip", r"\operatorname{clip}", Max(-b, Min(x, b)), x, b)


def cut_off_means(mu: Term, Y: Term, a: Term, c: Term) -> Term:
    return All(lambda b=Real: Implies(b >= a, E(mu, lambda z: Min(Y(z) ** 2, b)) <= c))


@helper(
    lambda mu=Law(Z), Y=Fn(Z, Real), a=Real, c=Real: Implies(
        cut_off_means(mu, Y, a, c), a >= 0, E(mu, lambda z: Y(z) ** 2) <= c
    )
)
def mean_square_by_truncation(p: GeneralProof, mu: Term, Y: Term, a: Term, c: Term) -> Reasons:
    """A bound on the mean of a square, wherever it is cut off, is one on the mean."""
    cut = lift(lambda k=Nat, z=Z: Min(Y(z) ** 2, a + k))
    means = p.have(All(lambda k=Nat: E(mu, cut(k)) <= c), by=lambda k: p.use(p.fact(cut_off_means(mu, Y, a, c))(a + k)))

    def reached(z: Term, e: Term) -> Reasons:
        k, large = p.obtain("k", archimedes(Y(z) ** 2))
        return p.witness(Exists(lambda j=Nat: Y(z) ** 2 <= cut(j, z) + e), k, by=large)

    return p.use(monotone_limit(mu, cut, lambda z: Y(z) ** 2, c), by=[means, reached])


def clipped_variances(mu: Term, Y: Term, c: Term) -> Term:
    return All(lambda b=Real: Implies(b >= 1, Var(mu, lambda z: clipped(Y(z), b)) <= c))


@helper(
    lambda mu=Law(Z), Y=Fn(Z, Real), c=Real: Implies(
        clipped_variances(mu, Y, c),
        E(mu, Y).eq(0),
        Integrable(mu, lambda z: Y(z) ** 2),
        E(mu, lambda z: Y(z) ** 2) <= c,
    )
)
def variance_by_truncation(p: GeneralProof, mu: Term, Y: Term, c: Term) -> Reasons:
    """A bound on the variance of a centred variable, wherever it is clipped, is one on its variance."""
    square = E(mu, lambda z: Y(z) ** 2)

    def cut_off(a: Term, b: Term) -> Reasons:
        cut = lift(lambda z=Z: clipped(Y(z), b))
        variance = p.use(p.fact(clipped_variances(mu, Y, c))(b))
        sides = [p.average(mu, lambda z, *, s=s: s * a * (cut(z) - Y(z)) <= Y(z) ** 2) for s in (1, -1)]
        bias = p.have(E(mu, cut) ** 2 <= square**2 / a, by=sides)
        return (
            p.calc(E(mu, lambda z: Min(Y(z) ** 2, b)))
            .le(E(mu, lambda z: cut(z) ** 2))
            .le(c + square**2 / a, by=[variance, bias])
        )

    def nearly(a: Term) -> Reasons:
        return p.use(mean_square_by_truncation(mu, Y, a, c + square**2 / a), by=lambda b: cut_off(a, b))

    each = p.have(All(lambda a=Real: Implies(a >= 1, square <= c + square**2 / a)), by=nearly)
    return each(1 + square**2 / (square - c))

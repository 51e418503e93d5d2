"""Supermartingales made of one factor for each draw. G(t, s, z) is the factor of the draw z, after the draws s."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.bounds.general.martingales import Process, supermartingale
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.logic import (
    All,
    Below,
    E,
    Fn,
    Implies,
    Law,
    Nat,
    Product,
    Real,
    Run,
    Sum,
    Term,
    Whp,
    adapted,
    exp,
    lift,
    put,
)
from certbound.proofs.martingales.ville import ville

Kernel, Increment = Fn(Nat, Sample, Law(Z)), Fn(Nat, Sample, Z, Real)


def product(G: Term) -> Term:
    return lift(lambda t=Nat, s=Sample: Product(t, lambda i: G(i, s, s(i))))


def total(D: Term) -> Term:
    return lift(lambda t=Nat, s=Sample: Sum(t, lambda i: D(i, s, s(i))))


def is_test(K: Term, M: Term) -> Term:
    return All(lambda t=Nat, s=Sample: M(t, s) >= 0) & adapted(M) & supermartingale(K, M)


@helper(
    lambda K=Kernel, G=Increment: Implies(
        adapted(G),
        All(lambda t=Nat, s=Sample, z=Z: G(t, s, z) >= 0),
        All(lambda t=Nat, s=Sample: E(K(t, s), G(t, s)) <= 1),
        is_test(K, product(G)),
    )
)
def fair_factors(p: GeneralProof, K: Term, G: Term) -> Reasons:
    """A product of factors with conditional means of at most 1 is a supermartingale."""
    M = product(G)
    p.know(p.have(All(lambda t=Nat, s=Sample: M(t, s) >= 0)), p.have(adapted(M)))

    def fair(t: Term, s: Term) -> Reasons:
        next_value = E(K(t, s), lambda z: M(t + 1, put(s, t, z)))
        return p.calc(next_value).eq(M(t, s) * E(K(t, s), G(t, s))).le(M(t, s))

    return p.have(supermartingale(K, M), by=fair)


@helper(
    lambda K=Kernel, D=Increment, x=Real, n=Nat: Implies(
        adapted(D),
        All(lambda t=Nat, s=Sample: E(K(t, s), lambda z: exp(D(t, s, z))) <= 1),
        Whp(Run(K, n), exp(-x), lambda s: Below(n + 1, lambda t: total(D)(t, s) < x)),
    )
)
def never_reaches(p: GeneralProof, K: Term, D: Term, x: Term, n: Term) -> Reasons:
    """Ville's inequality for the exponential of a sum."""
    G = lift(lambda t=Nat, s=Sample, z=Z: exp(D(t, s, z)))
    low = p.use(ville, K=K, M=product(G), delta=exp(-x), n=n, by=p.use(fair_factors(K, G)))
    return p.have(
        Whp(Run(K, n), exp(-x), lambda s: Below(n + 1, lambda t: total(D)(t, s) < x)),
        by=[low, lambda s, t: exp(total(D)(t, s)).eq(product(G)(t, s))],
    )


def mixed(J: Term, share: Term, W: Term) -> Term:
    return lift(lambda t=Nat, s=Sample: Sum(J, lambda j: share(j) * W(j, t, s)))


@helper(
    lambda K=Kernel, J=Nat, share=Fn(Nat, Real), W=Fn(Nat, Process), delta=Real, n=Nat: Implies(
        All(lambda j=Nat: is_test(K, W(j))),
        All(lambda j=Nat, s=Sample: W(j, 0, s) <= 1),
        Below(J, lambda j: share(j) >= 0),
        Sum(J, share) <= 1,
        delta > 0,
        Whp(Run(K, n), delta, lambda s: Below(n + 1, lambda t: mixed(J, share, W)(t, s) < 1 / delta)),
    )
)
def mixture(p: GeneralProof, K: Term, J: Term, share: Term, W: Term, delta: Term, n: Term) -> Reasons:
    """Ville's inequality for a mixture of supermartingales."""
    M = mixed(J, share, W)

    def fair(t: Term, s: Term) -> Reasons:
        return (
            p.calc(E(K(t, s), lambda z: M(t + 1, put(s, t, z))))
            .eq(Sum(J, lambda j: share(j) * E(K(t, s), lambda z: W(j, t + 1, put(s, t, z)))))
            .le(M(t, s))
        )

    start = p.have(All(lambda s=Sample: M(0, s) <= 1), by=lambda s: M(0, s) <= Sum(J, share))
    facts = [start, p.have(adapted(M)), p.have(supermartingale(K, M), by=fair)]
    return p.use(ville, K=K, M=M, delta=delta, n=n, by=facts)

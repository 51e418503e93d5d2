"""The mean of a function of a sum of dependent steps, from what each step adds to it."""

from certbound.bounds.general.concentration import Sample
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import last_draw_at_most
from certbound.logic import All, E, Fn, Implies, Nat, Real, Run, Sum, Term, adapted, lift, put
from certbound.proofs.martingales.products import Increment, Kernel, total


def adds_at_most(K: Term, D: Term, phi: Term, c: Term) -> Term:
    return All(lambda t=Nat, s=Sample, x=Real: E(K(t, s), lambda z: phi(x + D(t, s, z))) <= phi(x) + c(t))


@helper(
    lambda K=Kernel, D=Increment, phi=Fn(Real, Real), c=Fn(Nat, Real), n=Nat: Implies(
        adapted(D),
        All(lambda x=Real: phi(x) >= 0),
        adds_at_most(K, D, phi, c),
        E(Run(K, n), lambda s: phi(total(D)(n, s))) <= phi(0) + Sum(n, c),
    )
)
def potential(p: GeneralProof, K: Term, D: Term, phi: Term, c: Term, n: Term) -> Reasons:
    """A potential grows by no more than its conditional increments."""
    M = total(D)
    value = lift(lambda t=Nat, s=Sample: phi(M(t, s)))

    def step(k: Term) -> Reasons:
        def last(s: Term) -> Reasons:
            moved = p.average(
                K(k, s),
                lambda z: phi(M(k, s) + D(k, s, z)).eq(value(k + 1, put(s, k, z))),
                by=lambda z: M(k + 1, put(s, k, z)).eq(M(k, s) + D(k, s, z)),
            )
            return moved, p.fact(adds_at_most(K, D, phi, c))(k, s, M(k, s))

        return p.use(last_draw_at_most(K, k, value(k + 1), lambda s: value(k, s) + c(k)), by=last)

    return p.induct(lambda k: E(Run(K, k), value(k)) <= phi(0) + Sum(k, c), step=step)(n)

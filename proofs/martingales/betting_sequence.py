"""Bets against a mean that is too low are a supermartingale, and a lower m only lowers the capital."""

from certbound.bounds.general.concentration import Sample, X, Z, n
from certbound.bounds.general.martingales import K, delta
from certbound.bounds.general.sequences import BETTING_SEQUENCE, J, capital, payoff, share, theta, weight
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.sums import archimedes
from certbound.kernel.lemmas.tails import rising_union
from certbound.logic import All, Between, E, Implies, Min, Nat, Product, Real, Run, Term, Whp, lift
from certbound.proofs.martingales.products import fair_factors, is_test, mixture, product


def unrejected(top: Term, s: Term) -> Term:
    return All(lambda t=Nat, m=Real: Implies(t <= n, m <= top, capital(m, t, s) < 1 / delta))


@theorem(BETTING_SEQUENCE)
def betting_sequence(p: GeneralProof) -> Fact:
    def rises(low: Term, m: Term, j: Term, t: Term, s: Term, z: Term) -> Term:
        return Implies(low <= m, m < 1, Between(0, payoff(low, j, t, s, z), payoff(m, j, t, s, z)))

    rising = p.have(All(lambda low=Real, m=Real, j=Nat, t=Nat, s=Sample, z=Z: rises(low, m, j, t, s, z)))

    def up_to(top: Term) -> Reasons:
        def edge(j: Term, t: Term, s: Term) -> Reasons:
            gain = E(K(t, s), lambda z: weight(z) * (X(z) - top))
            return p.have(gain >= 0, by=E(K(t, s), lambda z: weight(z) * (X(z) - theta)) <= gain)

        G = lift(lambda j=Nat, t=Nat, s=Sample, z=Z: payoff(top, j, t, s, z))
        fair = p.have(All(lambda j=Nat, t=Nat, s=Sample: E(K(t, s), G(j, t, s)) <= 1), by=edge)
        solvent = p.have(
            All(lambda j=Nat, t=Nat, s=Sample, z=Z: G(j, t, s, z) >= 0),
            by=lambda j, t, s, z: rising(top, top, j, t, s, z),
        )
        W = lift(lambda j=Nat: product(G(j)))
        tests = p.have(
            All(lambda j=Nat: is_test(K, W(j))), by=lambda j: p.use(fair_factors(K, G(j)), by=[fair, solvent])
        )
        low = p.use(mixture(K, J, share, W, delta, n), by=tests)

        def lower(s: Term, t: Term, m: Term, j: Term) -> Fact:
            own = Product(t, lambda i: payoff(m, j, i, s, s(i)))
            return p.have(own <= W(j, t, s), by=lambda i: rising(m, top, j, i, s, s(i)))

        poorer = p.have(
            All(lambda s=Sample, t=Nat, m=Real: Implies(m <= top, capital(m, t, s) <= capital(top, t, s))), by=lower
        )
        return p.have(Whp(Run(K, n), delta, lambda s: unrejected(top, s)), by=[low, poorer])

    each = p.have(
        All(lambda top=Real: Implies(top <= theta, top < 1, Whp(Run(K, n), delta, lambda s: unrejected(top, s)))),
        by=up_to,
    )

    def top(k: Term) -> Term:
        return Min(theta, 1 - 1 / (k + 1))

    def reached(s: Term, t: Term, m: Term) -> Reasons:
        k, large = p.obtain("k", archimedes(1 / (1 - m)))
        return everywhere(s, k, t, m), p.have(m <= top(k), by=large)

    # No bet is placed against m = 1, so theta = 1 is reached as a limit.
    everywhere = p.use(
        rising_union(Run(K, n), delta, lambda k, s: unrejected(top(k), s)),
        by=[lambda k: p.use(each(top(k))), lambda k, s: top(k) <= top(k + 1)],
    )
    return p.have(BETTING_SEQUENCE.claim, by=reached)

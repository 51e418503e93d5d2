"""Ville's inequality: freeze the process when it first reaches 1/delta, and apply Markov's inequality at the end."""

from certbound.bounds.general.concentration import Sample, Z, n
from certbound.bounds.general.martingales import VILLE, K, M, Process, delta, supermartingale
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.laws import last_draw_at_most
from certbound.kernel.lemmas.sums import below_step
from certbound.logic import All, Below, E, Fn, If, Implies, Indicator, Law, Nat, Real, Run, Term, Whp, lift, put


@helper(
    lambda K=Fn(Nat, Sample, Law(Z)), M=Process, c=Real, n=Nat: Implies(
        supermartingale(K, M),
        All(lambda t=Nat, s=Sample: M(t, s) >= 0),
        All(lambda s=Sample: M(0, s) <= c),
        E(Run(K, n), M(n)) <= c,
    )
)
def mean_never_rises(p: GeneralProof, K: Term, M: Term, c: Term, n: Term) -> Reasons:
    """The mean of a nonnegative supermartingale never rises."""
    return p.induct(lambda k: E(Run(K, k), M(k)) <= c, step=lambda k: last_draw_at_most(K, k, M(k + 1), M(k)))(n)


@theorem(VILLE)
def ville(p: GeneralProof) -> Fact:
    def low(t: Term, s: Term) -> Term:
        return Below(t, lambda u: M(u, s) < 1 / delta)

    def grows(t: Term, s: Term) -> Reasons:
        return below_step(t, lambda u: M(u, s) < 1 / delta)

    W = lift(lambda t=Nat, s=Sample: If(low(t, s), M(t, s), 1 / delta))

    def stays_fair(t: Term, s: Term) -> Reasons:
        alive = Indicator(low(t + 1, s))
        next_value = p.average(
            K(t, s),
            lambda z: W(t + 1, put(s, t, z)) <= alive * M(t + 1, put(s, t, z)) + (1 - alive) / delta,
            by=lambda z: low(t + 1, put(s, t, z)).eq(low(t + 1, s)),
        )
        return next_value, p.fact(supermartingale(K, M))(t, s), grows(t, s)

    fair = p.have(supermartingale(K, W), by=stays_fair)
    mean = p.use(mean_never_rises(K, W, 1, n), by=[fair, lambda s: grows(n, s)])
    crossing = p.average(Run(K, n), lambda s: Indicator(~low(n + 1, s)) <= delta * W(n, s), by=lambda s: grows(n, s))
    return p.have(Whp(Run(K, n), delta, lambda s: low(n + 1, s)), by=[crossing, mean])

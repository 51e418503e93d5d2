"""Hoeffding's lemma given the past, Ville's inequality for each tilt, and a union bound over the tilts."""

from certbound.bounds.general.concentration import Sample, X, Z, a, b, n
from certbound.bounds.general.martingales import K, delta
from certbound.bounds.general.sequences import HOEFFDING_SEQUENCE, J, share, tilt
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.tails import finite_union
from certbound.logic import Below, E, Nat, Run, Sum, Term, lift, log
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.martingales.products import never_reaches


def level(j: Term) -> Term:
    return log(1 / (share(j) * delta))


def good(j: Term, s: Term) -> Term:
    def holds(t: Term) -> Term:
        return Sum(t, lambda i: E(K(i, s), X) - X(s(i))) < tilt(j) * t * (b - a) ** 2 / 8 + level(j) / tilt(j)

    return Below(n + 1, holds)


@theorem(HOEFFDING_SEQUENCE)
def hoeffding_sequence(p: GeneralProof) -> Fact:
    def one_tilt(j: Term) -> Reasons:
        D = lift(lambda t=Nat, s=Sample, z=Z: tilt(j) * (E(K(t, s), X) - X(z)) - tilt(j) ** 2 * (b - a) ** 2 / 8)
        return p.use(
            never_reaches(K, D, level(j), n),
            by=lambda t, s: p.use(hoeffding_lemma, mu=K(t, s), X=X, a=a, b=b, lam=-tilt(j)),
        )

    return p.use(finite_union(Run(K, n), J, lambda j: share(j) * delta, good), by=one_tilt)

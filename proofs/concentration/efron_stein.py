"""The Efron-Stein inequality: clipping a function shrinks its changes, so the bounded case gives the general one."""

from certbound.bounds.general.concentration import EFRON_STEIN, Sample, g, laws, n, resampled_change
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.exchanges import redrawn
from certbound.kernel.lemmas.laws import joint, joint_integrable
from certbound.logic import (
    All,
    Below,
    E,
    Implies,
    Integrable,
    Joint,
    Min,
    Nat,
    Real,
    Sum,
    Term,
    first,
    independent,
    lift,
    put,
    second,
)
from certbound.proofs.concentration.bounded_variance import Statistic, averaged, bounded, change, when_bounded
from certbound.proofs.concentration.moments import Laws
from certbound.proofs.concentration.truncation import clipped, mean_square_by_truncation, variance_by_truncation


@helper(
    lambda laws=Laws, n=Nat, g=Statistic, i=Nat: Implies(
        Integrable(independent(laws, n), lambda s: g(s) ** 2), i < n, resampled_change(laws, n, g, i) >= 0
    )
)
def change_exists(p: GeneralProof, laws: Term, n: Term, g: Term, i: Term) -> Reasons:
    """Making a draw again keeps a function square-integrable."""
    law, again = independent(laws, n), lift(lambda s=Sample: laws(i))
    both = Joint(law, again)
    old, new = (
        lift(lambda w=both.sort.args[0]: g(first(w))),
        lift(lambda w=both.sort.args[0]: g(put(first(w), i, second(w)))),
    )

    def cut_off(b: Term) -> Reasons:
        cut = lift(lambda s=Sample: Min(g(s) ** 2, b))
        p.know(p.have(bounded(cut, b)))
        return (
            p.calc(E(both, lambda w: Min(new(w) ** 2, b)))
            .eq(E(law, averaged(laws(i), i, cut)), by=p.use(joint(law, again, lambda w: Min(new(w) ** 2, b))))
            .eq(E(law, cut), by=p.use(redrawn(laws, n, i, cut, b)))
            .le(E(law, lambda s: g(s) ** 2))
        )

    p.use(mean_square_by_truncation(both, new, 0, E(law, lambda s: g(s) ** 2)), by=cut_off)
    p.use(joint_integrable(law, again, lambda w: old(w) ** 2))
    return p.average(both, lambda w: 0 <= (old(w) - new(w)) ** 2)


@helper(
    lambda laws=Laws, n=Nat, i=Nat, f=Statistic, g=Statistic, b=Real: Implies(
        bounded(f, b),
        All(lambda r=Sample, s=Sample: abs(f(r) - f(s)) <= abs(g(r) - g(s))),
        resampled_change(laws, n, g, i) >= 0,
        E(independent(laws, n), change(laws(i), i, f)) <= resampled_change(laws, n, g, i),
    )
)
def changes_less(p: GeneralProof, laws: Term, n: Term, i: Term, f: Term, g: Term, b: Term) -> Reasons:
    """A function whose values are closer together changes less."""
    pairs = resampled_change(laws, n, f, i)
    staged = p.use(joint(independent(laws, n), lambda s: laws(i), pairs.args[1]))
    return (
        p.calc(E(independent(laws, n), change(laws(i), i, f))).eq(pairs, by=staged).le(resampled_change(laws, n, g, i))
    )


@theorem(EFRON_STEIN)
def efron_stein(p: GeneralProof) -> Fact:
    law = independent(laws, n)
    centred, total = lift(lambda s=Sample: g(s) - E(law, g)), Sum(n, lambda i: resampled_change(laws, n, g, i))
    p.know(
        p.have(
            Below(n, lambda i: resampled_change(laws, n, g, i) >= 0), by=lambda i: p.use(change_exists(laws, n, g, i))
        )
    )

    def at_level(b: Term) -> Reasons:
        cut = lift(lambda s=Sample: clipped(centred(s), b))
        p.know(p.have(bounded(cut, b)))
        smaller = p.summed(
            n,
            lambda i: E(law, change(laws(i), i, cut)) <= resampled_change(laws, n, g, i),
            by=lambda i: p.use(changes_less(laws, n, i, cut, g, b)),
        )
        return p.use(when_bounded(laws, n, cut, b)), smaller

    return p.use(variance_by_truncation(law, centred, total / 2), by=at_level)

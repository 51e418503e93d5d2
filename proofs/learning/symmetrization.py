"""The symmetrization inequality: give one point at a time a ghost copy and a sign."""

from typing import Any

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.learning import SYMMETRIZATION, H, OnClass, loss, risk
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.laws import last_draw, swapped
from certbound.logic import All, E, Fn, Implies, Nat, Real, Sum, Sup, Term, abbreviation, iid, lift, put
from certbound.proofs.learning.signs import as_rademacher, bounded, last_sign, moved, signed


@abbreviation("G")
def largest_gap(k: Any = Nat, a: Any = OnClass, s: Any = Sample) -> Term:
    return Sup(lambda h=H: a(h) + Sum(k, lambda i: risk(h) - loss(h, s(i))))


def gap(k: Any, a: Any) -> Term:
    return lift(lambda s=Sample: largest_gap(k, a, s))


def doubled(s: Term) -> Term:
    return lift(lambda h=H, i=Nat: 2 * loss(h, s(i)))


def noise(k: Any, a: Any) -> Term:
    return lift(lambda s=Sample: signed(k, a, doubled(s)))


def tossed(side: Any, k: Term, a: Term) -> Term:
    """The mean of `side` over the sign with which a further point z joins the offset."""

    def mean(s: Term, z: Term) -> Term:
        up, down = (side(k, each)(s) for each in moved(a, lambda h: 2 * loss(h, z)))
        return (up + down) / 2

    return lift(mean, Fn(Sample, Z, Real))


def claim(k: Term) -> Term:
    return All(lambda a=OnClass: Implies(bounded(a), E(iid(mu, k), gap(k, a)) <= E(iid(mu, k), noise(k, a))))


@theorem(SYMMETRIZATION)
def symmetrization(p: GeneralProof) -> Fact:
    draws = lift(lambda t=Nat, s=Sample: mu)

    def step(k: Term, a: Term) -> Reasons:
        law, left, right = iid(mu, k), tossed(gap, k, a), tossed(noise, k, a)

        def ghost(s: Term) -> Reasons:
            start = lift(lambda h=H: a(h) + Sum(k, lambda i: risk(h) - loss(h, s(i))))
            up = E(mu, lambda y: Sup(lambda h=H: start(h) + 2 * loss(h, y)))
            copy = p.have(All(lambda h=H: start(h) + 2 * risk(h) <= up), by=lambda h, y: None)
            return p.average(
                mu,
                lambda z: (
                    2 * Sup(lambda h=H: start(h) + risk(h) - loss(h, z))
                    <= up + Sup(lambda h=H: start(h) - 2 * loss(h, z))
                ),
                by=lambda z, h: copy(h),
            )

        def earlier(z: Term) -> Reasons:
            return [p.use(p.fact(claim(k))(each)) for each in moved(a, lambda h: 2 * loss(h, z))]

        return (
            p.calc(E(iid(mu, k + 1), gap(k + 1, a)))
            .eq(
                E(law, lambda s: E(mu, lambda z: gap(k + 1, a)(put(s, k, z)))),
                by=p.use(last_draw(draws, k, gap(k + 1, a))),
            )
            .le(
                E(law, lambda s: E(mu, left(s))),
                by=ghost,
                note="Write the last risk as a mean over a ghost point, and split the supremum.",
            )
            .eq(E(mu, lambda z: E(law, lambda s: left(s, z))), by=p.use(swapped(law, mu, left)))
            .le(E(mu, lambda z: E(law, lambda s: right(s, z))), by=earlier)
            .eq(E(law, lambda s: E(mu, right(s))), by=p.use(swapped(law, mu, right)))
            .eq(
                E(law, lambda s: E(mu, lambda z: noise(k + 1, a)(put(s, k, z)))),
                by=lambda s, z: p.use(last_sign(k, a, doubled(put(s, k, z)))),
            )
            .eq(E(iid(mu, k + 1), noise(k + 1, a)), by=p.use(last_draw(draws, k, noise(k + 1, a))))
        )

    sums, zero = p.induct(claim, step=step), lift(lambda h=H: 0)
    left, right = SYMMETRIZATION.claim.args
    return (
        p.calc(n * left)
        .le(E(iid(mu, n), gap(n, zero)), by=lambda s: None)
        .le(E(iid(mu, n), noise(n, zero)), by=p.use(sums(n, zero)))
        .eq(n * right, by=lambda s: p.use(as_rademacher(n, lambda h=H, i=Nat: loss(h, s(i)), 2)))
    )

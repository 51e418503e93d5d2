"""The covering number bound: McDiarmid's inequality, symmetrization, and a maximum over the centres of the cover."""

from certbound.bounds.general.concentration import Sample, Z, bounded_differences, mu, n
from certbound.bounds.general.learning import COVERING_NUMBER, H, centre, delta, eps, loss, m, worst_gap
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.exchanges import mean_after_put
from certbound.logic import Below, Coin, E, Mean, Nat, Rademacher, Sup, Term, iid, lift, log, num, sqrt, var
from certbound.proofs.concentration.sub_gaussian_maximum import sub_gaussian_maximum
from certbound.proofs.learning.deviation import deviation
from certbound.proofs.learning.moments import is_sub_gaussian, signed_mean, signs_are_sub_gaussian
from certbound.proofs.learning.signs import Signs
from certbound.proofs.learning.symmetrization import symmetrization

half = num(1) / 2
centred = lift(lambda h=H, z=Z: loss(h, z) - half)


@theorem(COVERING_NUMBER)
def covering_number(p: GeneralProof) -> Fact:
    law, signs, gap = iid(mu, n), iid(Coin, n), worst_gap(mu, n, loss)
    cover, sigma = p.fact(COVERING_NUMBER.hypotheses[0]), 1 / (2 * sqrt(n))
    p.know(p.have(m > 0, by=cover(var("s", Sample), var("h", H))))

    def complexity(s: Term) -> Reasons:
        rows = lift(lambda j=Nat, i=Nat: centre(s, j, s(i)) - half)
        means = lift(lambda j=Nat: signed_mean(n, rows(j)))
        best = lift(lambda w=Signs: Sup(lambda j=Nat: means(j, w), lambda j: j < m))

        def nearest(w: Term, h: Term) -> Reasons:
            j, near = p.obtain("j", cover(s, h))
            distance = Mean(n, lambda i: abs(loss(h, s(i)) - centre(s, j, s(i))))
            close = p.have(signed_mean(n, lambda i: centred(h, s(i)))(w) <= means(j, w) + distance, by=lambda i: None)
            return near, close, p.use(p.at_most_sup(lambda k: means(k, w), j, lambda k: k < m, by=near))

        def spread(j: Term) -> Reasons:
            return p.use(
                signs_are_sub_gaussian(n, rows(j), n / 4), by=p.summed(n, lambda i: rows(j, i) ** 2 <= half**2)
            )

        tails = p.have(Below(m, lambda j: is_sub_gaussian(signs, means(j), n / 4 / n**2)), by=spread)
        largest = p.use(
            sub_gaussian_maximum,
            mu=signs,
            X=means,
            n=m,
            sigma=sigma,
            by=lambda j, lam: [tails(j, lam), (lam**2 * sigma**2 / 2).eq(lam**2 * (n / 4 / n**2) / 2)],
        )
        whole = Rademacher(n, lambda h=H, i=Nat: centred(h, s(i)))
        meaning = p.unfold(whole)
        return (
            p.calc(whole)
            .eq(meaning.formula.args[1], by=meaning)
            .le(eps + E(signs, best), by=nearest)
            .le(eps + sqrt(2 * log(m) / n) / 2, by=largest)
        )

    mean = (
        p.calc(E(law, gap))
        .le(
            2 * E(law, lambda s: Rademacher(n, lambda h=H, i=Nat: centred(h, s(i)))),
            by=p.use(symmetrization, loss=centred, F=lambda z: 1),
        )
        .le(2 * eps + sqrt(2 * log(m) / n), by=complexity)
    )
    differences = p.have(
        bounded_differences(n, gap, lambda i: 1 / n),
        by=lambda i, s, z, y, h: p.use(mean_after_put(n, s, i, z, y, loss(h))),
    )
    return p.have(COVERING_NUMBER.claim, by=[p.use(deviation(mu, n, gap, 1, delta), by=differences), mean])

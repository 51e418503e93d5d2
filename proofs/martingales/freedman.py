"""Freedman's inequality: charge each increment for its conditional variance, and apply Ville's inequality."""

from certbound.bounds.general.concentration import Sample, Z, b, n
from certbound.bounds.general.martingales import FREEDMAN, D, K, eps, v
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import All, E, Implies, Nat, Sum, Term, adapted, exp, lift
from certbound.proofs.concentration.bennett import bennett_moment, best_bennett_rate, price
from certbound.proofs.concentration.bernstein import weaker_exponent
from certbound.proofs.martingales.products import never_reaches, total


def variance(t: Term, s: Term) -> Term:
    return E(K(t, s), lambda z: D(t, s, z) ** 2)


@theorem(FREEDMAN)
def freedman(p: GeneralProof) -> Fact:
    rate, exponent = p.obtain("lam", p.use(best_bennett_rate(b, v, eps)), r"\lambda")
    p.know(exponent)
    cost = price(rate, b)
    charged = lift(lambda t=Nat, s=Sample, z=Z: rate * D(t, s, z) - cost * variance(t, s))

    def fair(t: Term, s: Term) -> Reasons:
        return (
            p.calc(E(K(t, s), lambda z: exp(charged(t, s, z))))
            .le(exp(rate * E(K(t, s), D(t, s))), by=p.use(bennett_moment(K(t, s), D(t, s), b, rate)))
            .le(1, by=rate * E(K(t, s), D(t, s)) <= 0)
        )

    moment = p.have(All(lambda t=Nat, s=Sample: E(K(t, s), lambda z: exp(charged(t, s, z))) <= 1), by=fair)
    level = eps**2 / (2 * (v + b * eps / 3))
    enough = p.have(level <= rate * eps - cost * v, by=[exponent, p.use(weaker_exponent(b, v, eps))])
    p.know(p.have(adapted(lift(lambda t=Nat, s=Sample: variance(t, s)))))
    low = p.use(never_reaches(K, charged, level, n), by=moment)

    def crosses(s: Term, t: Term) -> Term:
        high, calm = total(D)(t, s) >= eps, Sum(t, lambda i: variance(i, s)) <= v
        return Implies(high, calm, total(charged)(t, s) >= level)

    crossing = p.have(
        All(lambda s=Sample, t=Nat: crosses(s, t)),
        by=lambda s, t: [
            enough,
            rate * eps <= rate * total(D)(t, s),
            cost * Sum(t, lambda i: variance(i, s)) <= cost * v,
        ],
    )
    return p.have(FREEDMAN.claim, by=[low, lambda s, t: [low(s, t), crossing(s, t)]])

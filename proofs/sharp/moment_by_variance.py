"""E exp(eps U) from the variance of U: below 1, exp(x u) lies under the parabola that meets it at u = 0 and u = 1."""

from certbound.bounds.means import eps
from certbound.bounds.squared_loss import MOMENT_BY_VARIANCE, U, b, kappa_by_variance
from certbound.formula import exp
from certbound.kernel import Calc, Proof, lemma, theorem
from certbound.proofs.complexity_regularization.excess_risk import bound_differences
from certbound.proofs.sharp.variance import variance
from certbound.statements import E, excess


@theorem(MOMENT_BY_VARIANCE)
def moment_by_variance(p: Proof) -> Calc:
    bound_differences(p)
    x, gain = eps * b**2, -kappa_by_variance * excess() / b**2
    parabola = p.use(lemma("exp(u) <= 1 + u + u**2*(exp(x) - 1 - x)/x**2", "u <= x", "x > 0"), u=eps * U, x=x)
    curvature = p.use(lemma("exp(x) - 1 - x >= 0"), x=x)
    return (
        p.calc(E(exp(eps * U)))
        .le(1 - eps * excess() + eps**2 * E(U**2) * (exp(x) - 1 - x) / x**2, by=parabola)
        .le(1 + gain, by=[p.have(3 * E(U**2) <= 4 * b**2 * excess(), by=variance), curvature])
        .le(exp(gain), by=p.use(lemma("1 + u <= exp(u)"), u=gain))
    )

"""Theorem 2 for every eps below 2/b^2, with no additive term: sum the exponential moments instead of the tails."""

from certbound.bounds.means import eps
from certbound.bounds.squared_loss import (
    BEST_KAPPA,
    SHARP_THEOREM_2,
    THEOREM_2_AT_BEST_RATE,
    U,
    b,
    f_hat,
    kappa,
    penalty,
)
from certbound.formula import Expr, exp, lift
from certbound.kernel import Entry, Fact, Proof, lemma, theorem
from certbound.kernel.tactics import chernoff_moment
from certbound.proofs.complexity_regularization.excess_risk import bound_differences
from certbound.proofs.sharp.best_rate import moment_at_best_rate
from certbound.proofs.sharp.exponential_moment import exponential_moment
from certbound.statements import ES, Mean, Statement, code, empirical_excess, excess, n


def from_moment(p: Proof, goal: Statement, kappa: Expr, exponential_moment: Entry) -> Fact:
    bound_differences(p)
    p.know(kappa > 0, eps > 0)
    cumulant, weight = -kappa * excess() / b**2, 2 ** -code()
    luck = n * Mean(eps * U - cumulant)
    moment = chernoff_moment(p, eps * U, cumulant, by=exponential_moment)
    summed = p.union_in_expectation(weight * exp(luck), weight, f_hat, by=moment)
    tangent = p.at(p.use(lemma("1 + u - c*log(2) <= 2**(-c)*exp(u)"), u=luck, c=code()), f_hat)
    surplus = n * eps * (kappa / (eps * b**2) * excess(f_hat) - empirical_excess() - penalty)
    least = p.have(1 + surplus <= tangent.relation.left, by=p.minimiser(f_hat))
    surely = p.have(1 + surplus <= tangent.relation.right, by=[least, tangent])
    return p.have(goal.claim, by=[p.average(surely, ES, by=summed), summed, p.unbiased(U)])


@theorem(SHARP_THEOREM_2)
def theorem_2(p: Proof) -> Fact:
    return from_moment(p, SHARP_THEOREM_2, kappa, exponential_moment)


@theorem(THEOREM_2_AT_BEST_RATE)
def at_best_rate(p: Proof) -> Fact:
    return from_moment(p, THEOREM_2_AT_BEST_RATE, lift(BEST_KAPPA), moment_at_best_rate)

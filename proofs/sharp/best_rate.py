"""E exp(U/b^2) <= exp(-0.46 excess(f)/b^2). U is affine in the label, so a label with two values is the worst."""

from fractions import Fraction

from certbound.bounds.means import eps
from certbound.bounds.squared_loss import BEST_KAPPA, MOMENT_AT_BEST_RATE, U, b
from certbound.formula import Expr, exp, variables
from certbound.kernel import Calc, Fact, Proof, lemma, theorem
from certbound.proofs.complexity_regularization.excess_risk import d, excess_risk
from certbound.statements import Cond, E, Y, excess, f_star, predict

q, t, u, v, w, y = variables("q t u v w y")
# U/b^2 at the lowest label and at the highest, when the label's mean is q and the prediction t, on a scale from 0 to 1.
LOW, HIGH = q**2 - t**2, (1 - q) ** 2 - (1 - t) ** 2


def sextic(u: Expr) -> Expr:
    return 1 + u + u**2 / 2 + u**3 / 6 + u**4 / 24 + u**5 / 120 + u**6 / 600


def convexity() -> Fact:
    p = Proof([y >= 0, y <= 1, w.eq(u + y * (v - u))])
    chord = p.use(lemma("exp(s*z) <= 1 - z + z*exp(s)", "0 <= z <= 1"), s=v - u, z=y)
    return p.calc(exp(w)).eq(exp(u + y * (v - u))).le((1 - y) * exp(u) + y * exp(v), by=chord).fact()


def two_values() -> Fact:
    p = Proof([q >= 0, q <= 1, t >= 0, t <= 1])
    above = lemma(str(exp(u) <= sextic(u)), "-1 <= u <= 1")
    polynomial = p.have((1 - q) * sextic(LOW) + q * sextic(HIGH) <= 1 - BEST_KAPPA * (t - q) ** 2)
    weighted = [p.have(m * exp(at) <= m * sextic(at), by=p.use(above, u=at)) for m, at in ((1 - q, LOW), (q, HIGH))]
    return p.have((1 - q) * exp(LOW) + q * exp(HIGH) <= polynomial.relation.right, by=[*weighted, polynomial])


@theorem(MOMENT_AT_BEST_RATE)
def moment_at_best_rate(p: Proof) -> Calc:
    label, mean, guess = (value / b + Fraction(1, 2) for value in (Y, f_star, predict()))
    low, high = (end.subs({"q": mean, "t": guess}) for end in (LOW, HIGH))
    given_input = (
        p.calc(Cond(exp(eps * U)))
        .le((1 - mean) * exp(low) + mean * exp(high), by=p.use(convexity(), w=eps * U, y=label, u=low, v=high))
        .le(1 - BEST_KAPPA * d**2 / b**2, by=p.use(two_values(), q=mean, t=guess))
    )
    gain = -BEST_KAPPA * excess() / b**2
    return (
        p.calc(E(exp(eps * U)))
        .eq(E(Cond(exp(eps * U))), by=p.tower(exp(eps * U)))
        .le(1 - BEST_KAPPA * E(d**2) / b**2, by=given_input)
        .eq(1 + gain, by=excess_risk)
        .le(exp(gain), by=p.use(lemma("1 + u <= exp(u)"), u=gain))
    )

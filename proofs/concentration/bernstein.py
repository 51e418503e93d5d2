"""Bernstein's inequality: Bennett's, with a rational function below h."""

from certbound.bounds.general.concentration import b, t
from certbound.bounds.general.independent import BERNSTEIN, bennett_function, v
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.logic import Implies, Real, Term
from certbound.proofs.concentration.bennett import bennett

rational_below = real_fact("u", "u**2/(2*(1 + u/3)) <= (1 + u)*log(1 + u) - u", "u >= 0")


@helper(
    lambda b=Real, v=Real, t=Real: Implies(
        (b > 0) & (v > 0) & (t > 0), t**2 / (2 * (v + b * t / 3)) <= v / b**2 * bennett_function(b * t / v)
    )
)
def weaker_exponent(p: GeneralProof, b: Term, v: Term, t: Term) -> Reasons:
    """Bernstein's exponent is at most Bennett's."""
    return p.use(rational_below(b * t / v))


@theorem(BERNSTEIN)
def bernstein(p: GeneralProof) -> Fact:
    return p.have(BERNSTEIN.claim, by=[p.use(bennett), p.use(weaker_exponent(b, v, t))])

"""The methods that are one formula, which is evaluated from its statement in the catalogue."""

from fractions import Fraction
from functools import partial
from typing import Any

from certbound.certificates.methods.method import NO_LIMIT, Effort, Method, Proposal, one_by_one
from certbound.trusted.certificates import theorems
from certbound.trusted.certificates.sample import Sample
from certbound.trusted.formulas.numbers import precision
from certbound.trusted.formulas.rounding import upper_float

BITS_PER_DIGIT = 4


def statement_inputs(sample: Sample, delta: Fraction, method: str) -> dict[str, Any]:
    """The numbers for the method's statement, for losses rescaled to [0, 1]. Each formula rises with them."""
    mean = min(max(sample.mean + sample.error, Fraction(0)), Fraction(1))
    inputs = {"n": sample.n, "delta": delta, "M": 1, "empirical_risk": mean}
    if method == "empirical_bernstein":
        with precision(128):
            inputs["sample_variance"] = upper_float(theorems.deviation(sample) ** 2)
    return inputs


def _propose(method: str, sample: Sample, delta: Fraction, effort: Effort) -> Proposal:
    from certbound import bounds

    if method == "empirical_bernstein" and sample.n == 1:
        return NO_LIMIT
    statement = bounds.get(theorems.THEOREMS[method].id)
    inputs = statement_inputs(sample, delta * (1 - Fraction(effort.margin)), method)
    return Proposal(Fraction(upper_float(statement.enclose(64 + BITS_PER_DIGIT * effort.digits, **inputs))), {})


def _method(name: str, title: str, source: str) -> Method:
    return Method(title, source, one_by_one(partial(_propose, name)))


HOEFFDINGS_PAPER = "W. Hoeffding, Probability inequalities for sums of bounded random variables (1963)"
HOEFFDING = _method("hoeffding", "Hoeffding's inequality", HOEFFDINGS_PAPER)
KL = _method("kl", "The binary kl bound", HOEFFDINGS_PAPER)
EMPIRICAL_BERNSTEIN = _method(
    "empirical_bernstein",
    "The empirical Bernstein bound",
    "A. Maurer and M. Pontil, Empirical Bernstein bounds and sample variance penalization (2009)",
)

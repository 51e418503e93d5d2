"""A bound for an estimate that varies less than a binomial proportion does: AUC, and a mean of the classes' recalls."""

import math
from fractions import Fraction

import numpy as np

from certbound.certificates.methods import gaffke
from certbound.certificates.methods.method import Effort, Method, Proposal, least_where, log_of, one_by_one
from certbound.trusted.certificates.sample import Sample
from certbound.trusted.formulas.rounding import upper_float


def propose(sample: Sample, delta: Fraction, effort: Effort) -> Proposal:
    if sample.strata:
        parts = gaffke.propose(sample.strata, delta / len(sample.strata), effort)
        strata = [{**part.witness, "position": upper_float(part.position)} for part in parts]
        return Proposal(
            sum((Fraction(part["position"]) for part in strata), Fraction(0)) / len(parts), {"strata": strata}
        )
    n, seen = sample.n, float(sample.mean * sample.n)
    target = log_of(delta) + math.log1p(-effort.margin) - 1e-8 - 2e-14 * n
    p = least_where(lambda p: _best_hinge(n, seen, p)[0] <= target, seen / n, 1.0, 40)
    return Proposal(Fraction(p), {"hinge": _best_hinge(n, seen, p)[1]} if p < 1 else {})


def _best_hinge(n: int, seen: float, p: float) -> tuple[float, int]:
    """The least value of log(E(h − B)₊/(h − seen)) for B ~ Bin(n, p), and its h."""
    reach = 60 + 12 * math.isqrt(int(min(seen, n - seen)))
    first, last = max(0, int(seen) - reach), min(int(n * p), int(seen) + reach, n - 1)
    counts = np.arange(first, max(last, int(seen)) + 1)
    start = math.lgamma(n + 1) - math.lgamma(first + 1) - math.lgamma(n - first + 1)
    ways = start + np.append(0, np.log((n - counts[:-1]) / counts[1:]).cumsum())
    chances = ways + counts * math.log(p) + (n - counts) * math.log1p(-p)
    expected = np.logaddexp.accumulate(np.logaddexp.accumulate(chances))
    usable = counts + 1 > seen + 1e-6
    logs = expected[usable] - np.log(counts[usable] + 1 - seen)
    return (float(logs.min()), int(counts[usable][logs.argmin()]) + 1) if usable.any() else (0.0, n)


BENTKUS = Method(
    "Hoeffding's comparison with a binomial, in Bentkus's form",
    "W. Hoeffding, Probability inequalities for sums of bounded random variables (1963); "
    "V. Bentkus, On Hoeffding's inequalities (2004)",
    one_by_one(propose),
)

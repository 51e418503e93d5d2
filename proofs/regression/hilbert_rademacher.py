"""The Rademacher complexity of a Hilbert ball, which Theorems 2.1 and 2.5 use without proof."""

from certbound.bounds.regression import HILBERT_RADEMACHER, Lambda, linear, r, w
from certbound.formula import sqrt
from certbound.kernel import Fact, Proof, lemma, theorem
from certbound.kernel.tactics import average_between
from certbound.statements import Mean, Rad, features, n, norm


@theorem(HILBERT_RADEMACHER)
def hilbert_rademacher(p: Proof) -> Fact:
    return p.hilbert_rademacher(w, features, Lambda)


def ball_complexity(p: Proof) -> Fact:
    p.know(*average_between(p, 0, norm(features) ** 2, r**2, Mean))
    root = p.use(lemma("sqrt(m/n) <= r/sqrt(n)", "0 <= m <= r**2", "r >= 0"), m=Mean(norm(features) ** 2))
    return p.have(Rad(linear) <= Lambda * r / sqrt(n), by=[p.hilbert_rademacher(w, features, Lambda), root])

"""The growth function bound: one member for each behaviour on the sample is a cover of radius 0."""

from certbound.bounds.general.concentration import Sample, n
from certbound.bounds.general.learning import GROWTH_FUNCTION, H, among_first, loss, m, representative
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import All, Mean, Term
from certbound.proofs.learning.covering_number import covering_number


@theorem(GROWTH_FUNCTION)
def growth_function(p: GeneralProof) -> Fact:
    def covered(s: Term, h: Term) -> Term:
        return among_first(m, lambda j: Mean(n, lambda i: abs(loss(h, s(i)) - loss(representative(s, j), s(i)))) <= 0)

    def by_its_like(s: Term, h: Term) -> Reasons:
        j, alike = p.obtain("j", p.fact(GROWTH_FUNCTION.hypotheses[0])(s, h))
        return p.witness(covered(s, h), j, by=alike)

    cover = p.have(All(lambda s=Sample, h=H: covered(s, h)), by=by_its_like)
    return p.use(covering_number, c=lambda s, j: loss(representative(s, j)), eps=0, by=cover)

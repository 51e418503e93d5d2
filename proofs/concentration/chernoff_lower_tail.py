"""The lower tail of a sum of variables in [0, 1]: to the left of 0, exp is below its parabola."""

from certbound.bounds.general.concentration import laws, n
from certbound.bounds.general.independent import CHERNOFF_LOWER_TAIL, X, d, expected
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import E, Term, exp
from certbound.proofs.concentration.bennett import to_the_left
from certbound.proofs.concentration.moments import tail_of_sum

fall = d**2 / 2 - d


@theorem(CHERNOFF_LOWER_TAIL)
def chernoff_lower_tail(p: GeneralProof) -> Fact:
    def moment(i: Term) -> Reasons:
        return (
            p.calc(E(laws(i), lambda z: exp(-d * X(i, z))))
            .le(1 + fall * E(laws(i), X(i)), by=lambda z: [p.use(to_the_left(-d * X(i, z))), X(i, z) ** 2 <= X(i, z)])
            .le(exp(fall * E(laws(i), X(i))))
        )

    return p.use(
        tail_of_sum(laws, n, lambda i, z: -X(i, z), d, lambda i: fall * E(laws(i), X(i)), (d - 1) * expected), by=moment
    )

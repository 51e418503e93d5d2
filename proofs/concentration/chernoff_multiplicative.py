"""The multiplicative Chernoff bound: exp lies below its chord on [0, 1], and the best rate is log(1 + d)."""

from certbound.bounds.general.concentration import laws, n
from certbound.bounds.general.independent import CHERNOFF_MULTIPLICATIVE, X, d, expected
from certbound.kernel import Fact, GeneralProof, Reasons, real_fact, theorem
from certbound.logic import E, Term, exp, log
from certbound.proofs.concentration.hoeffding_lemma import chord
from certbound.proofs.concentration.moments import tail_of_sum

rate = log(1 + d)
as_power = real_fact("d m", "exp(d*m - log(1 + d)*(1 + d)*m) == (exp(d)/(1 + d)**(1 + d))**m", "d > 0")


@theorem(CHERNOFF_MULTIPLICATIVE)
def chernoff_multiplicative(p: GeneralProof) -> Fact:
    def moment(i: Term) -> Reasons:
        return (
            p.calc(E(laws(i), lambda z: exp(rate * X(i, z))))
            .le(1 + d * E(laws(i), X(i)), by=lambda z: chord(rate, X(i, z)))
            .le(exp(d * E(laws(i), X(i))))
        )

    tail = p.use(tail_of_sum(laws, n, X, rate, lambda i: d * E(laws(i), X(i)), (1 + d) * expected), by=moment)
    return p.have(CHERNOFF_MULTIPLICATIVE.claim, by=[tail, as_power(d, expected)])

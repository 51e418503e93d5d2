"""Two samples: the exponential moments of their means multiply."""

from certbound.bounds.general.concentration import a, b, laws, n, t
from certbound.bounds.general.independent import TWO_SAMPLE, X, Y, deviation, m, other_laws, within
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.kernel.lemmas.laws import independent_pair
from certbound.logic import E, Implies, Joint, Nat, Real, Term, exp, first, independent, lift, named, second
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.markov import chernoff
from certbound.proofs.concentration.moments import Family, Laws, moment_of_sum


@helper(
    lambda laws=Laws, n=Nat, X=Family, a=Real, b=Real, rate=Real: Implies(
        within(n, X, a, b),
        E(independent(laws, n), lambda s: exp(rate * deviation(laws, n, X, s))) <= exp(n * rate**2 * (b - a) ** 2 / 8),
    )
)
def bounded_sum(p: GeneralProof, laws: Term, n: Term, X: Term, a: Term, b: Term, rate: Term) -> Reasons:
    """Hoeffding's lemma for a sum of independent variables."""
    return p.use(
        moment_of_sum(laws, n, lambda i, z: X(i, z) - E(laws(i), X(i)), rate, lambda i: rate**2 * (b - a) ** 2 / 8),
        by=lambda i: p.use(hoeffding_lemma, mu=laws(i), X=X(i), a=a, b=b, lam=rate),
    )


@theorem(TWO_SAMPLE)
def two_sample(p: GeneralProof) -> Fact:
    one, other = independent(laws, m), independent(other_laws, n)
    law, spread = Joint(one, lambda s: other), (1 / m + 1 / n) * (b - a) ** 2
    rate = named("lam", r"\lambda", 4 * t / spread)
    p.know(p.have(spread > 0))
    f = lift(lambda s=one.sort.args[0]: exp(rate * deviation(laws, m, X, s) / m))
    g = lift(lambda s=other.sort.args[0]: exp(-rate * deviation(other_laws, n, Y, s) / n))
    moments = p.use(bounded_sum(laws, m, X, a, b, rate / m)), p.use(bounded_sum(other_laws, n, Y, a, b, -rate / n))
    costs = m * (rate / m) ** 2 * (b - a) ** 2 / 8, n * (rate / n) ** 2 * (b - a) ** 2 / 8
    product = p.use(independent_pair(one, other, f, g))
    moment = (
        p.calc(E(law, lambda s: f(first(s)) * g(second(s))))
        .eq(E(one, f) * E(other, g), by=product)
        .le(exp(sum(costs)), by=moments)
    )
    gap = lift(
        lambda s=law.sort.args[0]: deviation(laws, m, X, first(s)) / m - deviation(other_laws, n, Y, second(s)) / n
    )
    tail = p.use(chernoff(law, gap, rate, sum(costs), t), by=moment)
    return p.have(TWO_SAMPLE.claim, by=[tail, (sum(costs) - rate * t).eq(-2 * t**2 / spread)])

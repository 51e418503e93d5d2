"""Exponential weights: the total weight falls with the learner's loss, and it is at least the weight of expert j."""

from certbound.bounds.general.concentration import n
from certbound.bounds.general.online import HEDGE, N, cost, eta, j, mixed_cost, weight
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.logic import All, Between, Nat, Sum, Term, exp, log, named
from certbound.proofs.concentration.hoeffding_lemma import chord, two_values


def total(t: Term) -> Term:
    return named("W", "W", Sum(N, lambda i: weight(t, i)), t)


def exponent(t: Term) -> Term:
    return -eta * Sum(t, mixed_cost) + eta**2 * t / 8


@theorem(HEDGE)
def hedge(p: GeneralProof) -> Fact:
    largest = p.have(All(lambda t=Nat: weight(t, j) <= total(t)))
    p.know(p.have(All(lambda t=Nat: total(t) > 0), by=lambda t: largest(t)))

    def one_round(t: Term) -> Reasons:
        q, paid = mixed_cost(t), Sum(N, lambda i: weight(t, i) * cost(t, i))
        share = p.have(Between(0, q, 1), by=[paid >= 0, paid <= total(t)])
        return (
            p.calc(total(t + 1))
            .eq(Sum(N, lambda i: weight(t, i) * exp(-eta * cost(t, i))))
            .le(total(t) - paid + paid * exp(-eta), by=lambda i: chord(-eta, cost(t, i)))
            .eq(total(t) * (1 - q + q * exp(-eta)))
            .le(total(t) * exp(-eta * q + eta**2 / 8), by=p.use(two_values(-eta, q), by=share))
            .le(N * exp(exponent(t) - eta * q + eta**2 / 8))
            .eq(N * exp(exponent(t + 1)))
        )

    falls = p.induct(lambda t: total(t) <= N * exp(exponent(t)), step=one_round)
    ends = (
        p.calc(weight(n, j))
        .le(total(n), by=largest(n))
        .le(N * exp(exponent(n)), by=falls(n))
        .eq(exp(log(N) + exponent(n)))
    )
    return p.have(-eta * Sum(n, lambda t: cost(t, j)) <= log(N) + exponent(n), by=ends)

"""Classical lemmas that are cited where the library has no proof of them."""

from certbound.bounds.general.concentration import Z
from certbound.bounds.general.learning import worst_gap
from certbound.kernel.reasoning.basics import instance
from certbound.logic import (
    All,
    Between,
    Bool,
    E,
    Fn,
    Implies,
    Law,
    Nat,
    Pair,
    Rademacher,
    Real,
    Set,
    Total,
    iid,
    log,
    pair,
    sqrt,
)
from certbound.trusted.logic.rules import cite

D = Set("D")
C = Pair(Bool, D)


def _corners(n, g, low, high, N, left):
    index, place = g.sort.args[0], g.sort.args[1].args[0]
    same = [] if index == C else [All(lambda c=C, d=C, i=place: g(pair(c, d), i).eq(g(pair(d, c), i)))]
    within = All(lambda c=index, i=place: Between(low, g(c, i), high))
    bound = (high - low) * sqrt(log(N * (2 * N + 1) if same else 2 * N) / (2 * n))
    return Implies(n > 0, Total(lambda a=D: 1) <= N, within, *same, left <= bound)


def _massart(index):
    return lambda n=Nat, g=Fn(index, Nat, Real), a=Real, b=Real, N=Real: _corners(n, g, a, b, N, Rademacher(n, g))


def _deviation(index):
    return lambda mu=Law(Z), n=Nat, g=Fn(index, Z, Real), a=Real, b=Real, N=Real: _corners(
        n, g, a, b, N, E(iid(mu, n), worst_gap(mu, n, g))
    )


STATEMENTS = {
    "massart_corners": _massart(C),
    "massart_corner_pairs": _massart(Pair(C, C)),
    "deviation_corners": _deviation(C),
    "deviation_corner_pairs": _deviation(Pair(C, C)),
}


def cited_lemma(name, *values):
    return instance(cite(name, [], All(STATEMENTS[name])), *values)

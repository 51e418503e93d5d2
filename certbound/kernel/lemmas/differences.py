"""How statistics that one row moves by at most c/n are built up."""

from typing import Any

from certbound.kernel.lemmas.sizes import below_sup, sup_below
from certbound.kernel.lemmas.sums import mean_as_sum, sum_single
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import instance
from certbound.kernel.reasoning.lemma import basic, evident
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Below,
    Between,
    Fn,
    HasSup,
    Implies,
    Indicator,
    Mean,
    Nat,
    Real,
    Sum,
    Sup,
    Term,
    lift,
    put,
)
from certbound.trusted.logic.definitions import F, Seq, W, X

Statistic = Fn(Seq, Real)


def moves(n: Term, g: Any, c: Any) -> Term:
    draw = g.sort.args[0].args[1] if isinstance(g, Term) else X
    sample = Fn(Nat, draw)
    return Below(n, lambda i: All(lambda s=sample, z=draw, y=draw: n * (g(put(s, i, z)) - g(put(s, i, y))) <= c))


def _both_ways(s: Automatic, n: Term, whole: Any, reach: Term, *parts: tuple[Any, Term]) -> Reasons:
    known = [s.prove(moves(n, *part)) for part in parts]
    return s.prove(
        moves(n, whole, reach), lambda i, r, z, y: [instance(k, i, r, *two) for k in known for two in ((z, y), (y, z))]
    )


of_constant = evident(
    "constant_moves", lambda n=Nat, g=Statistic: Implies(All(lambda s=Seq, r=Seq: g(s).eq(g(r))), moves(n, g, 0))
)


@basic(
    lambda n=Nat, g=Statistic, h=Statistic, a=Real, b=Real: Implies(
        moves(n, g, a), moves(n, h, b), moves(n, lambda s: g(s) + h(s), a + b)
    )
)
def of_sum(s: Automatic, n: Term, g: Term, h: Term, a: Term, b: Term) -> Reasons:
    return _both_ways(s, n, lambda r: g(r) + h(r), a + b, (g, a), (h, b))


@basic(lambda n=Nat, g=Statistic, c=Real: Implies(moves(n, g, c), moves(n, lambda s: abs(g(s)), c)))
def of_size(s: Automatic, n: Term, g: Term, c: Term) -> Reasons:
    return _both_ways(s, n, lambda r: abs(g(r)), c, (g, c))


@basic(
    lambda n=Nat, g=Statistic, c=Real, k=Real, d=Real: Implies(
        moves(n, g, c), abs(k) * c <= d, moves(n, lambda s: k * g(s), d)
    )
)
def of_multiple(s: Automatic, n: Term, g: Term, c: Term, k: Term, d: Term) -> Reasons:
    return _both_ways(s, n, lambda r: k * g(r), d, (g, c))


@basic(
    lambda n=Nat, g=F, low=Real, high=Real: Implies(
        All(lambda z=X: Between(low, g(z), high)), moves(n, lambda s: Mean(n, lambda j: g(s(j))), high - low)
    ),
    Automatic,
)
def of_mean(s: Automatic, n: Term, g: Term, low: Term, high: Term) -> Reasons:
    def one_row(i: Term, r: Term, z: Term, y: Term) -> Reasons:
        new, old = (lift(lambda j=Nat, *, value=value: g(put(r, i, value)(j))) for value in (z, y))
        below = s.throughout(Sum(n, new), lambda j: new(j) <= old(j) + Indicator(j.eq(i)) * (high - low))
        return below, mean_as_sum(n, new), mean_as_sum(n, old), s.meet(sum_single(n, lambda j: high - low, i))

    return s.prove(moves(n, lambda r: Mean(n, lambda j: g(r(j))), high - low), one_row)


@basic(
    lambda n=Nat, g=Fn(W, Statistic), c=Real: Implies(
        All(lambda h=W: moves(n, g(h), c)),
        All(lambda s=Seq: HasSup(lambda h=W: g(h, s), lambda h: TRUE)),
        moves(n, lambda s: Sup(lambda h=W: g(h, s)), c),
    ),
    Automatic,
)
def of_supremum(s: Automatic, n: Term, g: Term, c: Term) -> Reasons:
    each, everywhere = s.prove(All(lambda h=W: moves(n, g(h), c))), lift(lambda h=W: TRUE)

    def one_row(i: Term, r: Term, z: Term, y: Term) -> Reasons:
        new, old = (lift(lambda h=W, *, value=value: g(h, put(r, i, value))) for value in (z, y))

        def below(h: Term) -> Reasons:
            return s.prove(new(h) <= old(h) + c / n, instance(each, h, i, r, z, y)), s.meet(
                below_sup(old, everywhere, h)
            )

        return s.meet(sup_below(new, everywhere, Sup(old) + c / n), below, s.inhabited(everywhere))

    return s.prove(moves(n, lambda r: Sup(lambda h=W: g(h, r)), c), one_row)

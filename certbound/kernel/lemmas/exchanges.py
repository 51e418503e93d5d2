"""An independent draw can be drawn again, and draws with one law can change places."""

from typing import Any

from certbound.kernel.lemmas.events import average
from certbound.kernel.lemmas.laws import Statistic, last_draw, swapped
from certbound.kernel.lemmas.sums import mean_as_sum, sum_single
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import discharged, instance
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    All,
    E,
    Fn,
    Implies,
    Indicator,
    Law,
    Mean,
    Nat,
    Real,
    Sum,
    Term,
    exchange,
    iid,
    independent,
    lift,
    put,
)
from certbound.trusted.logic.definitions import F, Seq, X


def _total(n: Term, f: Term, sample: Term) -> Term:
    return Sum(n, lambda k: f(sample(k)))


@basic(
    lambda n=Nat, r=Seq, i=Nat, z=X, f=F: Implies(
        i < n, _total(n, f, put(r, i, z)).eq(_total(n, f, r) + f(z) - f(r(i)))
    ),
    Automatic,
)
def sum_after_put(s: Automatic, n: Term, r: Term, i: Term, z: Term, f: Term) -> Reasons:
    change = f(z) - f(r(i))
    terms = s.throughout(Sum(n, lambda k: 0), lambda k: f(put(r, i, z)(k)).eq(f(r(k)) + Indicator(k.eq(i)) * change))
    return terms, s.meet(sum_single(n, lambda k: 1, i))


@basic(
    lambda n=Nat, r=Seq, i=Nat, y=X, z=X, f=F: Implies(
        i < n, Mean(n, lambda k: f(put(r, i, y)(k))).eq(Mean(n, lambda k: f(put(r, i, z)(k))) + (f(y) - f(z)) / n)
    ),
    Automatic,
)
def mean_after_put(s: Automatic, n: Term, r: Term, i: Term, y: Term, z: Term, f: Term) -> Reasons:
    def each(x: Term) -> Reasons:
        return s.meet(sum_after_put(n, r, i, x, f)), mean_as_sum(n, lambda k: f(put(r, i, x)(k)))

    return each(y), each(z)


@basic(
    lambda n=Nat, r=Seq, i=Nat, j=Nat, f=F: Implies(i < j, j < n, _total(n, f, exchange(r, i, j)).eq(_total(n, f, r))),
    Automatic,
)
def sum_exchanged(s: Automatic, n: Term, r: Term, i: Term, j: Term, f: Term) -> Reasons:
    return s.meet(sum_after_put(n, r, i, r(j), f)), s.meet(sum_after_put(n, put(r, i, r(j)), j, r(i), f))


def _within(f: Any, b: Term) -> Term:
    return All(lambda s=Seq: abs(f(s)) <= b)


def _again(law: Term, i: Term, f: Any) -> Term:
    return lift(lambda s=Seq: E(law, lambda z: f(put(s, i, z))))


@basic(
    lambda laws=Fn(Nat, Law(X)), n=Nat, i=Nat, f=Statistic, b=Real: Implies(
        _within(f, b), i < n, E(independent(laws, n), _again(laws(i), i, f)).eq(E(independent(laws, n), f))
    ),
    Automatic,
)
def redrawn(s: Automatic, laws: Term, n: Term, i: Term, f: Term, b: Term) -> Reasons:
    K = lift(lambda t=Nat, r=Seq: laws(t))

    def claim(k: Term) -> Term:
        law = independent(laws, k)
        return All(
            lambda g=Statistic, c=Real: Implies(_within(g, c), i < k, E(law, _again(laws(i), i, g)).eq(E(law, g)))
        )

    def step(k: Term, g: Term, c: Term) -> Reasons:
        law, averaged, again = independent(laws, k), _again(laws(k), k, g), _again(laws(i), i, g)
        both = _again(laws(k), k, again)
        with s.local():
            s.assume(i < k)
            bound, small = s.size_throughout(averaged, frozenset())
            earlier = s.meet(instance(s.prove(claim(k)), averaged, bound), small)
            turned = average(
                s,
                law,
                lambda r: both(r).eq(_again(laws(i), i, averaged)(r)),
                lambda r: s.meet(in_either_order(laws(k), laws(i), k, i, g, c, r)),
            )
        with s.local():
            s.assume(i.eq(k))
            twice = average(
                s,
                law,
                lambda r: both(r).eq(averaged(r)),
                lambda r: average(
                    s,
                    laws(k),
                    lambda y: again(put(r, k, y)).eq(averaged(r)),
                    lambda y: s.equal(
                        again(put(r, k, y)).args[1],
                        averaged(r).args[1],
                        lambda z: s.equal(put(put(r, k, y), i, z), put(r, k, z)),
                    ),
                ),
            )
        cases = discharged([i < k], earlier), discharged([i < k], turned), discharged([i.eq(k)], twice)
        return cases, s.meet(last_draw(K, k, g)), s.meet(last_draw(K, k, again))

    return s.meet(instance(s.induct(claim, None, step), n, f, b))


@basic(
    lambda mu=Law(X), nu=Law(X), i=Nat, j=Nat, f=Statistic, b=Real, r=Seq: Implies(
        _within(f, b), i.ne(j), _again(mu, i, _again(nu, j, f))(r).eq(_again(nu, j, _again(mu, i, f))(r))
    ),
    Automatic,
)
def in_either_order(s: Automatic, mu: Term, nu: Term, i: Term, j: Term, f: Term, b: Term, r: Term) -> Reasons:
    one, other = lift(lambda x=X, y=X: f(put(put(r, i, x), j, y))), lift(lambda x=X, y=X: f(put(put(r, j, y), i, x)))
    same = s.prove(
        E(mu, lambda x: E(nu, one(x))).eq(E(mu, lambda x: E(nu, other(x)))),
        lambda x, y: s.equal(put(put(r, i, x), j, y), put(put(r, j, y), i, x)),
    )
    return same, s.meet(swapped(mu, nu, other))


@basic(
    lambda mu=Law(X), n=Nat, i=Nat, j=Nat, f=Statistic, b=Real: Implies(
        _within(f, b), i < j, j < n, E(iid(mu, n), lambda s: f(exchange(s, i, j))).eq(E(iid(mu, n), f))
    ),
    Automatic,
)
def exchanged(s: Automatic, mu: Term, n: Term, i: Term, j: Term, f: Term, b: Term) -> Reasons:
    """Draw both again, in the other order."""
    turned = lift(lambda r=Seq: f(exchange(r, i, j)))

    def afresh(g: Term, *places: Term) -> Reasons:
        for place in places:
            bound, small = s.size_throughout(g, frozenset())
            yield s.meet(redrawn(lambda t: mu, n, place, g, bound), small)
            g = _again(mu, place, g)

    same = s.prove(
        E(iid(mu, n), _again(mu, i, _again(mu, j, turned))).eq(E(iid(mu, n), _again(mu, j, _again(mu, i, f)))),
        lambda r, x, y: s.equal(exchange(put(put(r, i, x), j, y), i, j), put(put(r, j, x), i, y)),
    )
    return same, *afresh(turned, j, i), *afresh(f, i, j)

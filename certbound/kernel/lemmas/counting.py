"""Sums over a countable set: under an average, over pairs and over the two truth values."""

from typing import Any

from certbound.kernel.lemmas.events import average
from certbound.kernel.lemmas.laws import joint, joint_integrable, swapped
from certbound.kernel.lemmas.sizes import same_value
from certbound.kernel.lemmas.totals import as_average, density, from_average, only_at
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import axiom
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Bool,
    Coin,
    E,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Joint,
    Law,
    Pair,
    Real,
    Summable,
    Term,
    Total,
    first,
    lift,
    mass,
    pair,
    second,
)
from certbound.trusted.logic.definitions import SPREAD, F, Spreads, W, X
from certbound.trusted.logic.rules import definition

Both = Pair(X, W)


def nonnegative(f: Term) -> Term:
    return All(lambda x=f.sort.args[0]: f(x) >= 0)


def adds_up_to(f: Any, total: Term) -> Term:
    return Summable(f) & Total(f).eq(total)


@basic(lambda mu=Law(X), f=F: Implies(nonnegative(f), E(mu, lambda x: abs(f(x))).eq(E(mu, f))), Automatic)
def own_size(s: Automatic, mu: Term, f: Term) -> Reasons:
    return s.equal(lift(lambda x=X: abs(f(x))), f)


@basic(
    lambda mu=Law(W), nu=Law(X), f=Fn(W, F), rows=Fn(W, Real): Implies(
        All(lambda y=W: nonnegative(f(y)) & Integrable(nu, f(y)) & (E(nu, f(y)) <= rows(y))),
        Integrable(mu, rows),
        Integrable(mu, lambda y: E(nu, f(y)))
        & Integrable(nu, lambda x: E(mu, lambda y: f(y, x)))
        & E(nu, lambda x: E(mu, lambda y: f(y, x))).eq(E(mu, lambda y: E(nu, f(y))))
        & (E(mu, lambda y: E(nu, f(y))) <= E(mu, rows)),
    ),
    Automatic,
)
def swapped_nonnegative(s: Automatic, mu: Term, nu: Term, f: Term, rows: Term) -> Reasons:
    """Tonelli's theorem for two independent draws."""
    s.know(s.prove(All(lambda y=W: E(nu, f(y)) >= 0)))
    s.know(below := average(s, mu, lambda y: E(nu, f(y)) <= rows(y)))
    s.know(
        average(s, mu, lambda y: E(nu, f(y)).eq(E(nu, lambda x: abs(f(y, x)))), lambda y: s.meet(own_size(nu, f(y))))
    )
    return below, s.meet(swapped(mu, nu, f))


@basic(
    lambda mu=Law(W), t=Fn(X, W, Real), weight=F: Implies(
        All(lambda x=X, y=W: t(x, y) >= 0),
        All(lambda x=X: Integrable(mu, t(x)) & (E(mu, t(x)) <= weight(x))),
        Summable(weight),
        Integrable(mu, lambda y: Total(lambda x=X: t(x, y)))
        & (E(mu, lambda y: Total(lambda x=X: t(x, y))) <= Total(weight)),
    ),
    Automatic,
)
def average_of_total(s: Automatic, mu: Term, t: Term, weight: Term) -> Reasons:
    s.know(s.meet(as_average(weight)))
    s.know(both := s.meet(swapped_nonnegative(SPREAD, mu, lambda x, y: t(x, y) / mass(SPREAD, x), density(weight))))
    same = average(
        s,
        mu,
        lambda y: definition(Total(lambda x=X: t(x, y))).formula,
        lambda y: definition(Total(lambda x=X: t(x, y))),
    )
    return both, same, definition(Total(weight))


@basic(
    lambda mu=Law(X), f=F, y=X: Integrable(mu, only_at(y, f)) & E(mu, only_at(y, f)).eq(mass(mu, y) * f(y)), Automatic
)
def average_at_point(s: Automatic, mu: Term, f: Term, y: Term) -> Reasons:
    return average(s, mu, lambda x: (f(y) * Indicator(x.eq(y))).eq(only_at(y, f)(x)))


@basic(
    lambda nu=Law(X), f=F: Implies(
        Spreads(nu),
        nonnegative(f),
        Integrable(nu, lambda x: f(x) / mass(nu, x)),
        adds_up_to(f, E(nu, lambda x: f(x) / mass(nu, x))),
    ),
    Automatic,
)
def total_under(s: Automatic, nu: Term, f: Term) -> Reasons:
    """Any law that gives each member a positive mass will do to define a sum."""
    s.know(s.meet(axiom("choice", lambda mu=Law(X): Spreads(mu), nu)))
    own = lift(lambda x=X: f(x) / mass(nu, x))
    shared = density(own)

    def column(x: Term) -> Reasons:
        turned = average(
            s, nu, lambda y: only_at(x, shared)(y).eq(only_at(y, shared)(x)), lambda y: same_value(shared, x, y)
        )
        return turned, average_at_point(nu, shared, x)

    row = s.prove(
        All(lambda y=X: Integrable(SPREAD, only_at(y, shared)) & E(SPREAD, only_at(y, shared)).eq(own(y))),
        lambda y: average_at_point(SPREAD, shared, y),
    )
    s.know(row)
    s.know(both := s.meet(swapped_nonnegative(nu, SPREAD, lambda y: only_at(y, shared), own)))
    rows = average(s, nu, lambda y: E(SPREAD, only_at(y, shared)).eq(own(y)))
    s.know(columns := average(s, SPREAD, lambda x: E(nu, lambda y: only_at(y, shared)(x)).eq(density(f)(x)), column))
    return both, rows, columns, s.meet(from_average(f)), definition(Total(f))


@basic(lambda f=Fn(Bool, Real): Implies(nonnegative(f), adds_up_to(f, f(TRUE) + f(~TRUE))), Automatic)
def total_of_truth_values(s: Automatic, f: Term) -> Reasons:
    return s.meet(total_under(Coin, f))


@basic(lambda p=Both, q=Both: p.eq(q).eq(first(p).eq(first(q)) & second(p).eq(second(q))), Automatic)
def equal_pairs(s: Automatic, p: Term, q: Term) -> Reasons:
    return axiom("pairs", p), axiom("pairs", q)


def _product_law(mu: Term, nu: Term) -> Term:
    return Joint(mu, lambda x: nu)


@basic(
    lambda mu=Law(X), nu=Law(W), q=Both: mass(_product_law(mu, nu), q).eq(mass(mu, first(q)) * mass(nu, second(q))),
    Automatic,
)
def mass_of_pair(s: Automatic, mu: Term, nu: Term, q: Term) -> Reasons:
    split = s.prove(
        E(mu, lambda x: E(nu, lambda y: Indicator(pair(x, y).eq(q)))).eq(
            E(mu, lambda x: E(nu, lambda y: Indicator(x.eq(first(q))) * Indicator(y.eq(second(q)))))
        ),
        average(
            s,
            mu,
            lambda x: E(nu, lambda y: Indicator(pair(x, y).eq(q))).eq(Indicator(x.eq(first(q))) * mass(nu, second(q))),
            lambda x: average(
                s,
                nu,
                lambda y: Indicator(pair(x, y).eq(q)).eq(Indicator(x.eq(first(q))) * Indicator(y.eq(second(q)))),
                lambda y: equal_pairs(pair(x, y), q),
            ),
        ),
    )
    return split, s.meet(joint(mu, lambda x: nu, lambda r: Indicator(r.eq(q))))


def _row(f: Term, x: Term) -> Term:
    return lift(lambda y=W: f(pair(x, y)))


@basic(
    lambda f=Fn(Both, Real): Implies(
        nonnegative(f),
        All(lambda x=X: Summable(_row(f, x))),
        Summable(lambda x=X: Total(_row(f, x))),
        adds_up_to(f, Total(lambda x=X: Total(_row(f, x)))),
    ),
    Automatic,
)
def total_of_pairs(s: Automatic, f: Term) -> Reasons:
    rows, spread = lift(lambda x=X: Total(_row(f, x))), definition(Total(lambda y=W: 1)).formula.args[1].args[0]
    law = _product_law(SPREAD, spread)
    g = lift(lambda q=Both: f(q) / (mass(SPREAD, first(q)) * mass(spread, second(q))))
    s.know(s.meet(as_average(rows)), s.meet(as_average(_row(f, s.stand_in(rows)))))
    s.know(s.prove(All(lambda x=X: Integrable(spread, _row(g, x))), lambda x: s.meet(as_average(_row(f, x)))))
    s.know(
        same := average(s, SPREAD, lambda x: density(rows)(x).eq(E(spread, _row(g, x))), lambda x: definition(rows(x)))
    )
    s.know(
        average(
            s,
            SPREAD,
            lambda x: E(spread, _row(g, x)).eq(E(spread, lambda y: abs(_row(g, x)(y)))),
            lambda x: s.meet(own_size(spread, _row(g, x))),
        )
    )
    s.know(s.meet(joint_integrable(SPREAD, lambda x: spread, g)))
    s.know(whole := average(s, law, lambda q: g(q).eq(f(q) / mass(law, q)), lambda q: mass_of_pair(SPREAD, spread, q)))
    total = s.meet(total_under(law, f), lambda q: mass_of_pair(SPREAD, spread, q))
    return total, whole, s.meet(joint(SPREAD, lambda x: spread, g)), same, definition(Total(rows))


def _size(sort: Any) -> Term:
    return Total(lambda x=sort: 1)


@basic(
    lambda x=X, y=W: Implies(
        Summable(lambda a=X: 1), Summable(lambda b=W: 1), adds_up_to(lambda q=Both: 1, _size(X) * _size(W))
    ),
    Automatic,
)
def number_of_pairs(s: Automatic, x: Term, y: Term) -> Reasons:
    """x and y only name the two sets."""
    return s.meet(total_of_pairs(lambda q=Both: 1))

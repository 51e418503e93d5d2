"""First facts about Rademacher complexities."""

from typing import Any

from certbound.kernel.lemmas.laws import average_of_mean
from certbound.kernel.lemmas.sizes import below_sup, sup_below
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Below,
    Between,
    Coin,
    E,
    Fn,
    HasSup,
    Implies,
    Mean,
    Nat,
    Rademacher,
    Real,
    Sign,
    Sup,
    Term,
    iid,
    lift,
)
from certbound.trusted.logic.definitions import W, X
from certbound.trusted.logic.rules import definition
from certbound.trusted.logic.sorts import Bool

Table, Signs, Row = Fn(X, Nat, Real), Fn(Nat, Bool), Fn(Nat, Real)


def everywhere(_: Term) -> Term:
    return TRUE


def rows_bounded(n: Term, g: Term) -> Term:
    """What it takes for the Rademacher complexity of g to exist."""
    return Below(n, lambda i: HasSup(lambda h=g.sort.args[0]: abs(g(h, i)), everywhere))


def correlation(n: Term, g: Term, w: Term) -> Term:
    return lift(lambda h=g.sort.args[0]: Mean(n, lambda i: Sign(w(i)) * g(h, i)))


@basic(
    lambda n=Nat, g=Table, w=Signs: Implies(n > 0, rows_bounded(n, g), HasSup(correlation(n, g, w), everywhere)),
    Automatic,
)
def best_correlation(s: Automatic, n: Term, g: Term, w: Term) -> Reasons:
    def largest(i: Term) -> Any:
        return lambda h=X: abs(g(h, i))

    rule = sup_below(correlation(n, g, w), everywhere, Mean(n, lambda i: Sup(largest(i))))
    return s.meet(rule, lambda h, i: s.meet(below_sup(largest(i), everywhere, h)), s.inhabited(lift(lambda h=X: TRUE)))


@basic(
    lambda n=Nat, y=Row: Implies(n > 0, E(iid(Coin, n), lambda w: Mean(n, lambda i: Sign(w(i)) * y(i))).eq(0)),
    Automatic,
)
def signs_cancel(s: Automatic, n: Term, y: Term) -> Reasons:
    swapped = s.meet(average_of_mean(iid(Coin, n), n, lambda w, i: Sign(w(i)) * y(i)))
    return swapped, Mean(n, lambda i: E(iid(Coin, n), lambda w: Sign(w(i)) * y(i))).eq(0)


@basic(
    lambda n=Nat, f=Table, g=Table, y=Row, b=Row: Implies(
        n > 0,
        rows_bounded(n, g),
        All(lambda h=X, i=Nat: Implies(i < n, abs(f(h, i) - g(h, i) - y(i)) <= b(i))),
        Rademacher(n, f) <= Rademacher(n, g) + Mean(n, b),
    ),
    Automatic,
)
def nearly_shifted(s: Automatic, n: Term, f: Term, g: Term, y: Term, b: Term) -> Reasons:
    """A shift that is the same for every member costs nothing, and the rest at most its size."""

    def below(w: Term) -> Reasons:
        s.know(s.meet(best_correlation(n, g, w)))
        each = All(lambda h=X: correlation(n, f, w)(h) <= correlation(n, g, w)(h) + shift(w) + Mean(n, b))
        return s.prove(each, lambda h, i: None)

    def shift(w: Term) -> Term:
        return Mean(n, lambda i: Sign(w(i)) * y(i))

    def compared(w: Term) -> Term:
        return Sup(correlation(n, f, w)) <= Sup(correlation(n, g, w)) + shift(w) + Mean(n, b)

    averaged = s.throughout(E(iid(Coin, n), lambda w: 0), compared, lambda w: [below(w), lambda w, h: None])
    return averaged, s.meet(signs_cancel(n, y)), definition(Rademacher(n, f)), definition(Rademacher(n, g))


@basic(lambda n=Nat: Rademacher(n, lambda h=X, i=Nat: 0).eq(0), Automatic)
def of_nothing(s: Automatic, n: Term) -> Reasons:
    zero = lift(lambda h=X: 0)
    top = s.meet(sup_below(zero, everywhere, 0), None, s.inhabited(lift(lambda h=X: TRUE)))
    return definition(Rademacher(n, lambda h=X, i=Nat: 0)), top, below_sup(zero, everywhere, s.stand_in(zero))


@basic(
    lambda n=Nat, g=Table, low=Row, b=Real: Implies(
        All(lambda h=X, i=Nat: Between(low(i), g(h, i), low(i) + b)), n > 0, abs(Rademacher(n, g)) <= b
    ),
    Automatic,
)
def size_of_rademacher(s: Automatic, n: Term, g: Term, low: Term, b: Term) -> Reasons:
    zero = lift(lambda h=X, i=Nat: 0)
    above = s.meet(nearly_shifted(n, g, zero, low, lambda i: b))
    return above, s.meet(nearly_shifted(n, zero, g, lambda i: -low(i), lambda i: b)), of_nothing(n)


@basic(
    lambda n=Nat, f=Table, g=Table: Implies(
        n > 0,
        rows_bounded(n, f),
        rows_bounded(n, g),
        Rademacher(n, lambda h=X, i=Nat: f(h, i) + g(h, i)) <= Rademacher(n, f) + Rademacher(n, g),
    ),
    Automatic,
)
def rademacher_of_sum(s: Automatic, n: Term, f: Term, g: Term) -> Reasons:
    tables = lift(lambda h=X, i=Nat: f(h, i) + g(h, i)), f, g
    meanings = [definition(Rademacher(n, each)) for each in tables]
    both, first, second = (each.formula.args[1] for each in meanings)
    split = s.prove(both <= first + second, lambda w: [s.meet(best_correlation(n, each, w)) for each in (f, g)])
    return meanings, split


@basic(
    lambda n=Nat, f=Table, g=Fn(W, Nat, Real): Implies(
        All(lambda w=Signs: Sup(correlation(n, f, w)) <= Sup(correlation(n, g, w))),
        Rademacher(n, f) <= Rademacher(n, g),
    ),
    Automatic,
)
def by_correlations(s: Automatic, n: Term, f: Term, g: Term) -> Reasons:
    averaged = s.throughout(
        E(iid(Coin, n), lambda w: 0), lambda w: Sup(correlation(n, f, w)) <= Sup(correlation(n, g, w))
    )
    return averaged, definition(Rademacher(n, f)), definition(Rademacher(n, g))


@basic(
    lambda n=Nat, g=Table, chosen=Fn(W, X): Implies(
        n > 0, rows_bounded(n, g), Rademacher(n, lambda h=W: g(chosen(h))) <= Rademacher(n, g)
    ),
    Automatic,
)
def of_subclass(s: Automatic, n: Term, g: Term, chosen: Term) -> Reasons:
    fewer = lift(lambda h=W: g(chosen(h)))

    def below(w: Term) -> Reasons:
        s.know(s.meet(best_correlation(n, g, w)))
        rule = sup_below(correlation(n, fewer, w), everywhere, Sup(correlation(n, g, w)))
        return s.meet(
            rule,
            lambda h: s.meet(below_sup(correlation(n, g, w), everywhere, chosen(h))),
            s.inhabited(lift(lambda h=W: TRUE)),
        )

    return s.meet(by_correlations(n, fewer, g), below)

"""Sums over a countable set, and the union bound over one."""

from typing import Any

from certbound.kernel.lemmas.events import average
from certbound.kernel.lemmas.sizes import has_sup, same_value
from certbound.kernel.lemmas.sums import archimedes
from certbound.kernel.reasoning.basics import axiom, discharged, example, instance
from certbound.kernel.reasoning.events import Events
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Argmin,
    Bool,
    Choose,
    E,
    Exists,
    Fn,
    HasSup,
    Implies,
    Indicator,
    Integrable,
    Law,
    Minimises,
    Real,
    Summable,
    Term,
    Total,
    Whp,
    lift,
    mass,
)
from certbound.trusted.logic.definitions import SPREAD, F, Spreads, W, X
from certbound.trusted.logic.rules import decide, definition


def density(f: Any) -> Term:
    return lift(lambda x=X: f(x) / mass(SPREAD, x))


def spelt_out(f: Any) -> Reasons:
    f = lift(f, F)
    return definition(Summable(f)), definition(Total(f))


@basic(lambda f=F: Implies(Summable(f), Spreads(SPREAD) & Integrable(SPREAD, density(f))), Events)
def as_average(s: Events, f: Term) -> Reasons:
    meaning = definition(Summable(f))
    return decide(meaning.formula.args[1], [meaning, s.prove(Summable(f))])


@basic(lambda f=F: Implies(Spreads(SPREAD), Integrable(SPREAD, density(f)), Summable(f)), Events)
def from_average(s: Events, f: Term) -> Reasons:
    facts = [s.prove(each) for each in definition(Summable(f)).formula.args[1].args]
    return decide(Summable(f), [*facts, definition(Summable(f))])


@basic(
    lambda f=F, g=F: Implies(All(lambda x=X: f(x) <= g(x)), Summable(f), Summable(g), Total(f) <= Total(g)),
    Events,
)
def total_monotone(s: Events, f: Term, g: Term) -> Reasons:
    s.know(s.meet(as_average(f)), s.meet(as_average(g)))
    return spelt_out(f), spelt_out(g), average(s, SPREAD, lambda x: density(f)(x) <= density(g)(x))


@basic(lambda f=F, g=F: Implies(All(lambda x=X: abs(f(x)) <= abs(g(x))), Summable(g), Summable(f)), Events)
def total_dominated(s: Events, f: Term, g: Term) -> Reasons:
    s.know(s.meet(as_average(g)))
    smaller = s.meet(axiom("domination", SPREAD, density(f), 1, density(g), density(g)))
    return s.meet(from_average(f), None, smaller)


def only_at(y: Term, f: Any) -> Term:
    return lift(lambda x=y.sort: Indicator(x.eq(y)) * f(x))


@basic(lambda f=F, y=X: Implies(Spreads(SPREAD), Summable(only_at(y, f)) & Total(only_at(y, f)).eq(f(y))), Events)
def total_single(s: Events, f: Term, y: Term) -> Reasons:
    same = average(
        s,
        SPREAD,
        lambda x: (density(f)(y) * Indicator(x.eq(y))).eq(density(only_at(y, f))(x)),
        lambda x: same_value(density(f), x, y),
    )
    s.know(same)
    return same, s.meet(from_average(only_at(y, f))), definition(Total(only_at(y, f)))


@basic(lambda f=F, y=X: Implies(All(lambda x=X: f(x) >= 0), Summable(f), f(y) <= Total(f)), Events)
def term_below_total(s: Events, f: Term, y: Term) -> Reasons:
    s.know(s.meet(as_average(f)))
    s.know(single := s.meet(total_single(f, y)))
    return single, s.meet(total_monotone(only_at(y, f), f))


@basic(
    lambda mu=Law(W), t=Fn(X, W, Real), weight=F, chosen=Fn(W, X): Implies(
        All(lambda x=X, y=W: t(x, y) >= 0),
        All(lambda x=X: Integrable(mu, t(x)) & (E(mu, t(x)) <= weight(x))),
        Summable(weight),
        Integrable(mu, lambda y: t(chosen(y), y)) & (E(mu, lambda y: t(chosen(y), y)) <= Total(weight)),
    ),
    Events,
)
def union_in_expectation(s: Events, mu: Term, t: Term, weight: Term, chosen: Term) -> Reasons:
    """The value at a member that is chosen after the outcome is seen is at most the sum over all members."""
    s.know(s.meet(as_average(weight)))

    def there(y: Term) -> Term:
        return only_at(chosen(y), lambda x: t(x, y))

    def part(x: Term, y: Term) -> Term:
        return density(there(y))(x)

    def rows(x: Term) -> Reasons:
        below = average(s, mu, lambda y: abs(part(x, y)) <= t(x, y) / mass(SPREAD, x))
        return below, average(s, mu, lambda y: part(x, y).eq(abs(part(x, y))))

    def size(x: Term) -> Term:
        return E(mu, lambda y: abs(part(x, y)))

    def is_small(x: Term) -> Term:
        within = (size(x) >= 0) & (size(x) <= density(weight)(x)) & size(x).eq(E(mu, lambda y: part(x, y)))
        return Integrable(mu, lambda y: part(x, y)) & within

    s.know(s.prove(All(lambda x=X: is_small(x)), rows))
    s.know(small := average(s, SPREAD, lambda x: size(x) <= density(weight)(x)))
    s.know(swapped := s.meet(axiom("swap", SPREAD, mu, part)))
    collapsed = average(
        s,
        mu,
        lambda y: E(SPREAD, lambda x: part(x, y)).eq(t(chosen(y), y)),
        lambda y: [s.meet(total_single(lambda x=X: t(x, y), chosen(y))), definition(Total(there(y)))],
    )
    same = average(s, SPREAD, lambda x: size(x).eq(E(mu, lambda y: part(x, y))))
    return small, swapped, collapsed, same, definition(Total(weight))


@basic(
    lambda mu=Law(W), delta=F, good=Fn(X, W, Bool): Implies(
        All(lambda x=X: Whp(mu, delta(x), good(x))),
        Summable(delta),
        Whp(mu, Total(delta), lambda y: All(lambda x=X: good(x, y))),
    ),
    Events,
)
def countable_union(s: Events, mu: Term, delta: Term, good: Term) -> Reasons:
    def culprit(y: Term) -> Term:
        return Choose(lambda x=X: ~good(x, y))

    def covered(y: Term) -> Reasons:
        everywhere = All(lambda x=X: good(x, y))
        return s.prove(Implies(good(culprit(y), y), everywhere), lambda x: axiom("choice", lambda z=X: ~good(z, y), x))

    summed = s.meet(union_in_expectation(mu, lambda x=X, y=W: Indicator(~good(x, y)), delta, culprit))
    cover = s.prove(
        All(lambda y=W: Indicator(~All(lambda x=X: good(x, y))) <= Indicator(~good(culprit(y), y))),
        lambda y: decide(Indicator(~All(lambda x=X: good(x, y))) <= Indicator(~good(culprit(y), y)), [covered(y)]),
    )
    return summed, average(s, mu, lambda y: cover.formula.args[0](y), lambda y: instance(cover, y))


@basic(
    lambda f=F, weight=F, least=Real, start=X: Implies(
        All(lambda x=X: (weight(x) >= 0) & Implies(f(x) <= f(start), least <= weight(x))),
        least > 0,
        Summable(weight),
        Exists(lambda x=X: Minimises(f, x)),
    ),
    Events,
)
def attained(s: Events, f: Term, weight: Term, least: Term, start: Term) -> Reasons:
    """Each step to a smaller value sheds a weight of at least `least`, so the steps end."""
    goal = Exists(lambda x=X: Minimises(f, x))

    def left(y: Term) -> Term:
        return lift(lambda x=X: Indicator(f(x) <= f(y)) * weight(x))

    s.know(s.meet(as_average(weight)))
    s.know(s.prove(All(lambda y=X: Summable(left(y))), lambda y: s.meet(total_dominated(left(y), weight))))

    def claim(k: Term) -> Term:
        return All(lambda y=X: Implies(f(y) <= f(start), Total(left(y)) < k * least, goal))

    def step(k: Term, y: Term) -> Reasons:
        better = Choose(lambda x=X: f(x) < f(y))
        shed = lift(lambda x=X: left(better)(x) + only_at(y, weight)(x))
        s.know(single := s.meet(total_single(weight, y)))
        with s.local():
            s.assume(f(better) < f(y))
            s.know(s.meet(total_dominated(shed, weight)))
            further = s.meet(instance(s.prove(claim(k)), better), None, [single, s.meet(total_monotone(shed, left(y)))])
        with s.local():
            s.assume(~(f(better) < f(y)))
            here = s.witness(goal, y, lambda x: axiom("choice", lambda z=X: f(z) < f(y), x))
        return decide(goal, [discharged([f(better) < f(y)], further), discharged([~(f(better) < f(y))], here)])

    def base(y: Term) -> Reasons:
        return s.prove(~TRUE, s.meet(term_below_total(left(y), y)))

    steps, enough = example(archimedes(Total(left(start)) / least))
    return s.meet(instance(s.induct(claim, base, step), steps, start), None, enough)


@basic(lambda f=F, guess=X: Implies(Exists(lambda x=X: Minimises(f, x)), Minimises(f, Argmin(f, guess))), Events)
def argmin_minimises(s: Events, f: Term, guess: Term) -> Reasons:
    best = lift(lambda x=X: Minimises(f, x))
    some, minimises = example(s.prove(Exists(lambda x=X: Minimises(f, x))))
    chosen, meaning = s.meet(axiom("choice", best, some), minimises), definition(Argmin(f, guess))
    same = [same_value(best, Argmin(f, guess), each) for each in (guess, Choose(best))]
    return decide(best(Argmin(f, guess)), [chosen, meaning, *same])


@basic(lambda f=F: Implies(Summable(lambda x=X: 1), Exists(lambda x=X: Minimises(f, x))), Events)
def finite_minimum(s: Events, f: Term) -> Reasons:
    return s.meet(attained(f, lambda x: 1, 1, Choose(lambda x=X: TRUE)))


@basic(lambda f=F: Implies(Summable(lambda x=X: 1), HasSup(f, lambda x: TRUE)), Events)
def finite_sup(s: Events, f: Term) -> Reasons:
    top, highest = example(s.meet(finite_minimum(lambda x=X: -f(x))))
    return s.meet(has_sup(f, lambda x: TRUE, f(top), top), lambda x: instance(highest, x))


@basic(lambda f=F: Implies(Summable(lambda x=X: 1), Summable(f)), Events)
def finite_total(s: Events, f: Term) -> Reasons:
    top, highest = example(s.meet(finite_minimum(lambda x=X: -abs(f(x)))))
    s.know(s.meet(as_average(lambda x=X: 1)))
    s.know(s.meet(from_average(lambda x=X: f(top))))
    return s.meet(total_dominated(f, lambda x: f(top)), lambda x: instance(highest, x))

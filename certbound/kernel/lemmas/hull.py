"""An affine function on an L1 ball is largest at a vertex."""

from certbound.kernel.lemmas.sizes import same_value
from certbound.kernel.lemmas.sums import archimedes
from certbound.kernel.lemmas.totals import as_average, only_at, term_below_total, total_single
from certbound.kernel.lemmas.vectors import FINITE, largest_below_total
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import axiom, discharged, example, instance
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Bool,
    Choose,
    Fn,
    Implies,
    Indicator,
    Pair,
    Real,
    Sign,
    Term,
    Total,
    Vec,
    entry,
    first,
    lift,
    norm_1,
    pair,
    second,
    unit,
)
from certbound.trusted.logic.definitions import X
from certbound.trusted.logic.rules import decide

Functional = Fn(Vec(X), Real)


def _linear(f: Term) -> Term:
    return All(lambda u=Vec(X), c=Real, v=Vec(X): f(u + c * v).eq(f(u) + c * f(v)))


@basic(
    lambda f=Functional, w=Vec(X): Implies(FINITE, _linear(f), f(w).eq(Total(lambda a=X: entry(w, a) * f(unit(a))))),
    Automatic,
)
def expansion(s: Automatic, f: Term, w: Term) -> Reasons:
    """Take out one nonzero entry at a time."""
    linear = s.prove(_linear(f))
    s.know(s.meet(as_average(lambda a=X: 1)))

    def support(v: Term) -> Term:
        return lift(lambda a=X: Indicator(entry(v, a).ne(0)))

    def parts(v: Term) -> Term:
        return lift(lambda a=X: entry(v, a) * f(unit(a)))

    def claim(k: Term) -> Term:
        return All(lambda v=Vec(X): Implies(Total(support(v)) < k, f(v).eq(Total(parts(v)))))

    def step(k: Term, v: Term) -> Reasons:
        a = Choose(lambda b=X: entry(v, b).ne(0))
        rest, goal = v + -entry(v, a) * unit(a), f(v).eq(Total(parts(v)))

        def at(b: Term) -> Reasons:
            return axiom("units", a, b), same_value(lambda c=X: entry(v, c), b, a)

        def split(of: Reasons) -> Reasons:
            whole = s.prove(Total(of(v)).eq(Total(of(rest)) + Total(only_at(a, of(v)))), at)
            return whole, s.meet(total_single(of(v), a))

        with s.local():
            s.assume(entry(v, a).ne(0))
            earlier = s.meet(instance(s.prove(claim(k)), rest), split(support))
            further = s.prove(goal, [earlier, split(parts), instance(linear, v, -entry(v, a), unit(a))])
        with s.local():
            s.assume(entry(v, a).eq(0))
            none = s.prove(
                All(lambda b=X: entry(v, b).eq(0)), lambda b: axiom("choice", lambda c=X: entry(v, c).ne(0), b)
            )
            zero = s.meet(axiom("entries", v, v + -1 * v), lambda b: instance(none, b))
            nothing = s.prove(Total(parts(v)).eq(Total(lambda b=X: 0)), lambda b: instance(none, b))
            here = s.prove(goal, [zero, nothing, instance(linear, v, -1, v)])
        return decide(goal, [discharged([entry(v, a).ne(0)], further), discharged([entry(v, a).eq(0)], here)])

    def base(v: Term) -> Reasons:
        return s.prove(~TRUE, s.meet(term_below_total(support(v), s.stand_in(support(v)))))

    steps, enough = example(archimedes(Total(support(w))))
    return s.meet(instance(s.induct(claim, base, step), steps, w), enough)


def affine(f: Term) -> Term:
    sort = f.sort.args[0]
    return All(lambda u=sort, c=Real, v=sort, w=sort: f(u + c * v).eq(f(u) + c * (f(v) - f(0 * w))))


@basic(
    lambda f=Functional, w=Vec(X), radius=Real, top=Real: Implies(
        affine(f),
        All(lambda c=Pair(Bool, X): f((Sign(first(c)) * radius) * unit(second(c))) <= top),
        FINITE,
        norm_1(w) <= radius,
        f(w) <= top,
    ),
    Automatic,
)
def largest_at_a_vertex(s: Automatic, f: Term, w: Term, radius: Term, top: Term) -> Reasons:
    rule, base = s.prove(affine(f)), f(0 * w)
    corners = s.prove(All(lambda c=Pair(Bool, X): f((Sign(first(c)) * radius) * unit(second(c))) <= top))
    rise = lift(lambda v=Vec(X): f(v) - base)
    spread = s.meet(expansion(rise, w), None, lambda u, c, v: instance(rule, u, c, v, w))

    def steep(a: Term) -> Reasons:
        found = []
        for side in (TRUE, ~TRUE):
            size = Sign(side) * radius
            same = s.meet(axiom("entries", 0 * w + size * unit(a), size * unit(a)))
            found += [same, instance(rule, 0 * w, size, unit(a), w), instance(corners, pair(side, a))]
        return found

    s.know(s.prove(radius >= 0, s.meet(largest_below_total(w))))
    slopes = s.prove(All(lambda a=X: radius * abs(rise(unit(a))) <= top - base), steep)
    s.know(s.prove(top >= base, instance(slopes, s.stand_in(lift(lambda a=X: 0)))))
    with s.local():
        s.assume(radius > 0)
        slope = (top - base) / radius

        def each(a: Term) -> Reasons:
            return s.prove(abs(rise(unit(a))) <= slope, instance(slopes, a))

        total = s.prove(spread.formula.args[1] <= norm_1(w) * slope, each)
        wide = s.prove(f(w) <= top, [spread, total, s.prove(norm_1(w) * slope <= top - base)])
    with s.local():
        s.assume(radius <= 0)

        def vanishes(a: Term) -> Reasons:
            return s.meet(term_below_total(lambda b=X: abs(entry(w, b)), a))

        point = s.prove(f(w) <= top, s.meet(axiom("entries", w, 0 * w), vanishes))
    return decide(f(w) <= top, [discharged([radius > 0], wide), discharged([radius <= 0], point)])

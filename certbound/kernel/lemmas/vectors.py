"""Inner products and norms."""

from certbound.kernel.lemmas.sizes import below_sup
from certbound.kernel.lemmas.totals import as_average, term_below_total, total_single
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import axiom
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    E,
    Exists,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Law,
    Real,
    Summable,
    Term,
    Total,
    Vec,
    entry,
    inner,
    lift,
    norm,
    norm_1,
    norm_oo,
    unit,
)
from certbound.trusted.logic.definitions import W, X
from certbound.trusted.logic.rules import decide

FINITE, DIMENSION = Summable(lambda a=X: 1), Total(lambda a=X: 1)


def _sizes(v: Term) -> Term:
    return lift(lambda a=X: abs(entry(v, a)))


@basic(lambda u=Vec(X), v=Vec(X): inner(u, v) ** 2 <= inner(u, u) * inner(v, v), Automatic)
def gram(s: Automatic, u: Term, v: Term) -> Reasons:
    return [axiom("square", u - step * v) for step in (inner(u, v) / inner(v, v), (inner(u, u) + 1) / inner(u, v))]


@basic(lambda u=Vec(X), v=Vec(X): abs(inner(u, v)) <= norm(u) * norm(v), Automatic)
def cauchy_schwarz(s: Automatic, u: Term, v: Term) -> Reasons:
    return gram(u, v)


@basic(lambda u=Vec(X), v=Vec(X): norm(u + v) <= norm(u) + norm(v), Automatic)
def triangle(s: Automatic, u: Term, v: Term) -> Reasons:
    return cauchy_schwarz(u, v), axiom("square", u + v)


@basic(lambda v=Vec(X): (norm(v) ** 2).eq(inner(v, v)) & (norm(v) >= 0), Automatic)
def norm_squared(s: Automatic, v: Term) -> Reasons:
    return axiom("square", v)


@basic(lambda c=Real, v=Vec(X): norm(c * v).eq(abs(c) * norm(v)), Automatic)
def norm_scaled(s: Automatic, c: Term, v: Term) -> Reasons:
    return norm_squared(c * v), norm_squared(v)


@basic(lambda v=Vec(X), a=X: Implies(FINITE, abs(entry(v, a)) <= norm_oo(v)), Automatic)
def entry_below_largest(s: Automatic, v: Term, a: Term) -> Reasons:
    return s.meet(below_sup(_sizes(v), lambda b: TRUE, a))


@basic(lambda u=Vec(X), v=Vec(X): Implies(FINITE, abs(inner(u, v)) <= norm_1(u) * norm_oo(v)), Automatic)
def holder(s: Automatic, u: Term, v: Term) -> Reasons:
    total = Total(lambda a=X: entry(u, a) * entry(v, a))
    sides = [s.prove(sign * total <= norm_1(u) * norm_oo(v), lambda a: entry_below_largest(v, a)) for sign in (1, -1)]
    return sides, axiom("parseval", u, v)


@basic(lambda v=Vec(X): Implies(FINITE, (norm_oo(v) >= 0) & (norm_oo(v) <= norm_1(v))), Automatic)
def largest_below_total(s: Automatic, v: Term) -> Reasons:
    below = s.prove(norm_oo(v) <= norm_1(v), lambda a: s.meet(term_below_total(_sizes(v), a)))
    return below, entry_below_largest(v, s.stand_in(_sizes(v)))


@basic(lambda v=Vec(X), b=Real: Implies(norm_1(v) <= b, FINITE, abs(inner(v, v)) <= b * b), Automatic)
def size_from_total(s: Automatic, v: Term, b: Term) -> Reasons:
    return s.meet(holder(v, v)), s.meet(largest_below_total(v))


@basic(lambda v=Vec(X), b=Real: Implies(norm_oo(v) <= b, FINITE, abs(inner(v, v)) <= (DIMENSION * b) ** 2), Automatic)
def size_from_largest(s: Automatic, v: Term, b: Term) -> Reasons:
    total = s.prove(norm_1(v) <= DIMENSION * b, lambda a: entry_below_largest(v, a))
    return s.meet(size_from_total(v, DIMENSION * b), total)


@basic(lambda a=X: abs(inner(unit(a), unit(a))) <= 1, Automatic)
def size_of_unit(s: Automatic, a: Term) -> Reasons:
    return axiom("units", a, a)


@basic(lambda c=Real, a=X: norm(c * unit(a)).eq(abs(c)), Automatic)
def norm_of_unit(s: Automatic, c: Term, a: Term) -> Reasons:
    return axiom("units", a, a), norm_squared(c * unit(a))


@basic(lambda c=Real, a=X: Implies(FINITE, norm_1(c * unit(a)).eq(abs(c)) & norm_oo(c * unit(a)).eq(abs(c))), Automatic)
def other_norms_of_unit(s: Automatic, c: Term, a: Term) -> Reasons:
    v = c * unit(a)
    s.know(s.meet(as_average(lambda b=X: 1)))
    same = s.equal(_sizes(v), lambda b: Indicator(b.eq(a)) * abs(c), lambda b: axiom("units", a, b))
    single = s.meet(total_single(lambda b=X: abs(c), a))
    total = decide(norm_1(v).eq(abs(c)), [same, single])
    return total, s.meet(largest_below_total(v)), s.meet(entry_below_largest(v, a)), axiom("units", a, a)


def _is_mean(mu: Term, x: Term, m: Term) -> Term:
    return All(lambda v=Vec(X): inner(v, m).eq(E(mu, lambda z: inner(v, x(z)))))


@basic(
    lambda mu=Law(W), x=Fn(W, Vec(X)): Implies(
        Integrable(mu, lambda z: norm(x(z))), Exists(lambda m=Vec(X): _is_mean(mu, x, m))
    ),
    Automatic,
)
def mean_vector(s: Automatic, mu: Term, x: Term) -> Reasons:
    return s.meet(axiom("mean_vector", mu, x))

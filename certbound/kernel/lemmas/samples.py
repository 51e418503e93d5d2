"""Means of independent draws from one law, and the bounds that are made of them."""

from typing import Any

from certbound.kernel.lemmas.events import average, weaker_event
from certbound.kernel.lemmas.laws import average_of_mean, joint, joint_integrable, next_is_independent
from certbound.kernel.lemmas.sizes import below_sup, same_value, square_integrable, sup_below
from certbound.kernel.lemmas.sums import mean_as_sum
from certbound.kernel.lemmas.tails import in_the_limit
from certbound.kernel.lemmas.totals import attained, countable_union
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import FALSE, axiom, by_contradiction, example, instance
from certbound.kernel.reasoning.functions import exp_equal, real_fact
from certbound.kernel.reasoning.lemma import basic, evident
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    All,
    Bool,
    E,
    Exists,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Joint,
    Law,
    Mean,
    Minimises,
    Nat,
    Pair,
    Pr,
    Real,
    Sum,
    Summable,
    Sup,
    Term,
    Total,
    Var,
    Whp,
    call,
    exp,
    first,
    iid,
    lift,
    log,
    pair,
    put,
)
from certbound.trusted.logic.definitions import F, Seq, W, X

log_of_mixture = real_fact("m r", "-r <= log(1 - m + m*exp(-r))", "m <= 1", "r > 0")
solved_for_mean = real_fact(
    "m r y", "m <= (1 - exp(y))/(1 - exp(-r))", "m <= 1", "r > 0", "exp(y) <= 1 - m + m*exp(-r)"
)
mixture_positive = real_fact("m r", "1 - m + m*exp(-r) > 0", "m <= 1", "r > 0")
below_log = real_fact("y v", "exp(y) <= v", "v > 0", "y <= log(v)")
weight_falls = real_fact("a b", "2**(-b) <= 2**(-a)", "a <= b")


def _integrates_to(law: Term, function: Any, value: Any) -> Term:
    return Integrable(law, function) & E(law, function).eq(value)


def _given_first(K: Term, g: Term) -> Term:
    return lift(lambda z=g.sort.args[0]: E(K(first(z)), lambda x: g(pair(first(z), x))))


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), g=Fn(Pair(W, X), Real): Implies(
        All(lambda y=W: Integrable(K(y), lambda x: g(pair(y, x)))),
        Integrable(Joint(mu, K), g),
        _integrates_to(Joint(mu, K), _given_first(K, g), E(Joint(mu, K), g)),
    ),
    Automatic,
)
def tower(s: Automatic, mu: Term, K: Term, g: Term) -> Reasons:
    s.know(whole := s.meet(joint(mu, K, g)))
    s.know(s.meet(joint_integrable(mu, K, _given_first(K, g))))
    return whole, s.meet(joint(mu, K, _given_first(K, g)))


def _mean(n: Term, g: Term) -> Term:
    return lift(lambda r=Seq: Mean(n, lambda i: g(r(i))))


def _total(n: Any, g: Any) -> Term:
    return lift(lambda r=Seq: Sum(n, lambda i: g(r(i))))


@basic(
    lambda mu=Law(X), n=Nat, g=F: Implies(n > 0, Integrable(mu, g), _integrates_to(iid(mu, n), _mean(n, g), E(mu, g))),
    Automatic,
)
def mean_is_unbiased(s: Automatic, mu: Term, n: Term, g: Term) -> Reasons:
    swapped = s.meet(average_of_mean(iid(mu, n), n, lambda r, i: g(r(i))))
    return swapped, Mean(n, lambda i: E(iid(mu, n), lambda r: g(r(i)))).eq(E(mu, g))


def _times_next(s: Automatic, mu: Term, k: Term, g: Term, outer: Any, new: Any) -> Reasons:
    """The average of outer(the sum of k draws) times new(the next one)."""

    def unchanged(r: Term, z: Term) -> Reasons:
        same = s.prove(_total(k, g)(put(r, k, z)).eq(_total(k, g)(r)))
        return same_value(lambda t=Real: outer(t), *same.formula.args), same

    return s.meet(next_is_independent(lambda t=Nat: mu, k, lambda r: outer(_total(k, g)(r)), new), unchanged)


@basic(
    lambda mu=Law(X), n=Nat, g=F: Implies(
        _integrates_to(mu, g, 0),
        Integrable(mu, lambda x: g(x) ** 2),
        _integrates_to(iid(mu, n), lambda r: _total(n, g)(r) ** 2, n * E(mu, lambda x: g(x) ** 2)),
    ),
    Automatic,
)
def variance_of_sum(s: Automatic, mu: Term, n: Term, g: Term) -> Reasons:
    def claim(k: Term) -> Term:
        return _integrates_to(iid(mu, k), lambda r: _total(k, g)(r) ** 2, k * E(mu, lambda x: g(x) ** 2))

    def step(k: Term) -> Reasons:
        before, one = _total(k, g), lift(lambda r=Seq: 1)
        s.know(s.meet(square_integrable(iid(mu, k), before, one)))
        pairs = (lambda t: t**2, lambda x: 1), (lambda t: t, g), (lambda t: 1, lambda x: g(x) ** 2)
        s.know(*(parts := [_times_next(s, mu, k, g, *each) for each in pairs]))
        expanded = lift(lambda r=Seq: before(r) ** 2 + 2 * (before(r) * g(r(k))) + g(r(k)) ** 2)
        return parts, average(s, iid(mu, k + 1), lambda r: expanded(r).eq(_total(k + 1, g)(r) ** 2))

    return instance(s.induct(claim, None, step), n)


@basic(
    lambda mu=Law(X), n=Nat, g=F: Implies(
        n > 0,
        Integrable(mu, g),
        Integrable(mu, lambda x: (g(x) - E(mu, g)) ** 2),
        _integrates_to(iid(mu, n), lambda r: (_mean(n, g)(r) - E(mu, g)) ** 2, Var(mu, g) / n),
    ),
    Automatic,
)
def variance_of_mean(s: Automatic, mu: Term, n: Term, g: Term) -> Reasons:
    centred = lift(lambda x=X: g(x) - E(mu, g))
    s.know(total := s.meet(variance_of_sum(mu, n, centred)))

    def scaled(r: Term) -> Reasons:
        same = s.prove((_total(n, centred)(r) / n).eq(_mean(n, centred)(r)), mean_as_sum(n, lambda i: centred(r(i))))
        return same, same_value(lambda t=Real: t**2, *same.formula.args)

    same = average(
        s, iid(mu, n), lambda r: (1 / n**2 * _total(n, centred)(r) ** 2).eq(_mean(n, centred)(r) ** 2), scaled
    )
    return total, same


def _at_most_one(law: Term, function: Any) -> Term:
    return Integrable(law, function) & (E(law, function) <= 1)


@basic(
    lambda mu=Law(X), n=Nat, g=F: Implies(
        _at_most_one(mu, lambda x: exp(g(x))), _at_most_one(iid(mu, n), lambda r: exp(n * _mean(n, g)(r)))
    ),
    Automatic,
)
def moment_of_mean(s: Automatic, mu: Term, n: Term, g: Term) -> Reasons:
    def step(k: Term) -> Reasons:
        before, after = _total(k, g), _total(k + 1, g)
        s.know(split := _times_next(s, mu, k, g, exp, lambda x: exp(g(x))))
        same = average(
            s,
            iid(mu, k + 1),
            lambda r: (exp(before(r)) * exp(g(r(k)))).eq(exp(after(r))),
            lambda r: exp_equal(after(r), before(r) + g(r(k))),
        )
        return split, same, E(mu, lambda x: exp(g(x))) >= 0

    s.know(
        total := instance(s.induct(lambda k: _at_most_one(iid(mu, k), lambda r: exp(_total(k, g)(r))), None, step), n)
    )
    return total, average(
        s,
        iid(mu, n),
        lambda r: exp(_total(n, g)(r)).eq(exp(n * _mean(n, g)(r))),
        lambda r: [mean_as_sum(n, lambda i: g(r(i))), exp_equal(_total(n, g)(r), n * _mean(n, g)(r))],
    )


@basic(
    lambda mu=Law(W), delta=Real, weight=F, good=Fn(X, W, Bool): Implies(
        All(lambda x=X: Whp(mu, delta * weight(x), good(x))),
        All(lambda x=X: weight(x) > 0),
        Total(weight) <= 1,
        Summable(weight),
        Whp(mu, delta, lambda y: All(lambda x=X: good(x, y))),
    ),
    Automatic,
)
def weighted_union(s: Automatic, mu: Term, delta: Term, weight: Term, good: Term) -> Reasons:
    each, some = s.prove(All(lambda x=X: Whp(mu, delta * weight(x), good(x)))), s.stand_in(weight)
    sign = s.prove(delta >= 0, [instance(each, some), Pr(mu, lambda y: ~good(some, y)) >= 0])
    return s.meet(countable_union(mu, lambda x=X: delta * weight(x), good)), s.prove(
        delta * Total(weight) <= delta, sign
    )


def _at_each_rate(mu: Term, delta: Term, m: Term, q: Term, t: Term) -> Term:
    return All(lambda r=Real: Implies(r > 0, Whp(mu, delta, lambda x: -r * q(x) <= log(1 - m + m * exp(-r)) + t)))


@basic(
    lambda mu=Law(X), delta=Real, m=Real, q=F, t=Real: Implies(
        _at_each_rate(mu, delta, m, q, t),
        All(lambda x=X: (q(x) >= 0) & (q(x) <= 1)),
        t >= 0,
        m <= 1,
        Whp(mu, delta, lambda x: m <= call("kl_inverse", q(x), t)),
    ),
    Automatic,
)
def best_rate(s: Automatic, mu: Term, delta: Term, m: Term, q: Term, t: Term) -> Reasons:
    """Each rate fails only when q is below a threshold, so it is enough that q reaches the highest of those."""
    each, rates = s.prove(_at_each_rate(mu, delta, m, q, t)), lift(lambda r=Real: r > 0)
    level = lift(lambda r=Real: -(log(1 - m + m * exp(-r)) + t) / r)
    top = Sup(level, rates)
    s.know(s.meet(sup_below(level, rates, 1), lambda r: s.meet(log_of_mixture(m, r)), s.inhabited(rates)))

    def nearly(e: Term) -> Reasons:
        with s.local():
            s.assume(lower := All(lambda r=Real: Implies(r > 0, level(r) <= top - e)))
            absurdity = s.prove(FALSE, s.meet(sup_below(level, rates, top - e), None, s.inhabited(rates)))
        r, high = example(by_contradiction(lower, absurdity))
        s.know(s.prove(r > 0, high), s.prove(level(r) > top - e, high))
        return s.meet(instance(each, r))

    def inverted(x: Term) -> Reasons:
        def at_rate(r: Term) -> Reasons:
            y = -r * q(x) - t
            within = s.prove(y <= log(1 - m + m * exp(-r)), s.meet(below_sup(level, rates, r)))
            undone = s.meet(below_log(y, 1 - m + m * exp(-r)), s.meet(mixture_positive(m, r)), within)
            return s.meet(solved_for_mean(m, r, y), None, None, undone)

        bounds = lift(lambda r=Real: -((1 - exp(-r * q(x) - t)) / (1 - exp(-r))))
        return s.meet(sup_below(bounds, rates, -m), at_rate, s.inhabited(rates)), s.meet(axiom("kl_inverse", q(x), t))

    reached = s.meet(in_the_limit(mu, delta, lambda x: -q(x), -top), nearly)
    rule = weaker_event(mu, delta, delta, lambda x: -q(x) <= -top, lambda x: m <= call("kl_inverse", q(x), t))
    return s.meet(rule, inverted, reached)


@basic(
    lambda f=F, c=F, longest=Real, start=X: Implies(
        All(lambda x=X: Implies(f(x) <= f(start), c(x) <= longest)),
        Summable(lambda x=X: 2 ** -c(x)),
        Exists(lambda x=X: Minimises(f, x)),
    ),
    Automatic,
)
def penalised_minimum(s: Automatic, f: Term, c: Term, longest: Term, start: Term) -> Reasons:
    """Kraft's inequality leaves finitely many members below any code length."""
    return s.meet(attained(f, lambda x: 2 ** -c(x), 2**-longest, start), lambda x: weight_falls(c(x), longest))


divided = evident("divided", lambda c=Real, t=Real, b=Real: Implies(c > 0, c * t <= b, t <= b / c))
mean_square = evident(
    "mean_square",
    lambda mu=Law(X), f=F: Implies(Integrable(mu, lambda x: f(x) ** 2), E(mu, lambda x: f(x) ** 2) >= 0),
    Automatic,
)


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), f=Fn(W, Real): Implies(
        Integrable(mu, f), _integrates_to(Joint(mu, K), lambda z: f(first(z)), E(mu, f))
    ),
    Automatic,
)
def first_marginal(s: Automatic, mu: Term, K: Term, f: Term) -> Reasons:
    whole = lift(lambda z=Pair(W, X): f(first(z)))
    s.know(exists := s.meet(joint_integrable(mu, K, whole)))
    return exists, s.meet(joint(mu, K, whole))


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), delta=Real, good=Fn(W, Bool): Implies(
        Whp(mu, delta, good), Whp(Joint(mu, K), delta, lambda z: good(first(z)))
    ),
    Automatic,
)
def first_event(s: Automatic, mu: Term, K: Term, delta: Term, good: Term) -> Reasons:
    return s.meet(first_marginal(mu, K, lambda y: Indicator(~good(y))))


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), delta=Real, good=Fn(Pair(W, X), Bool): Implies(
        All(lambda y=W: Whp(K(y), delta, lambda x: good(pair(y, x)))), Whp(Joint(mu, K), delta, good)
    ),
    Automatic,
)
def conditioning(s: Automatic, mu: Term, K: Term, delta: Term, good: Term) -> Reasons:
    """What is likely whatever the first outcome was is likely."""
    stages = s.meet(joint(mu, K, lambda z: Indicator(~good(z))))
    return stages, average(s, mu, lambda y: Pr(K(y), lambda x: ~good(pair(y, x))) <= delta)

"""Unions of events, limits of events, and averages from tails."""

from certbound.kernel.lemmas.sums import archimedes, below_step
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import FALSE, axiom, by_contradiction, example, instance
from certbound.kernel.reasoning.functions import exp_tangent, real_fact
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    All,
    Below,
    Bool,
    Choose,
    E,
    Exists,
    Fn,
    Implies,
    Indicator,
    Integrable,
    Law,
    Max,
    Min,
    Nat,
    Pr,
    Real,
    Sum,
    Term,
    Whp,
    exp,
    lift,
    log,
)
from certbound.trusted.logic.definitions import F, P, X
from certbound.trusted.logic.rules import decide

log_of_inverse_exp = real_fact("x", "log(1/exp(-x)) == x")


@basic(
    lambda mu=Law(X), n=Nat, delta=Fn(Nat, Real), good=Fn(Nat, X, Bool): Implies(
        Below(n, lambda i: Whp(mu, delta(i), good(i))), Whp(mu, Sum(n, delta), lambda x: Below(n, lambda i: good(i, x)))
    ),
    Automatic,
)
def finite_union(s: Automatic, mu: Term, n: Term, delta: Term, good: Term) -> Reasons:
    each = s.prove(Below(n, lambda i: Whp(mu, delta(i), good(i))))

    def claim(k: Term) -> Term:
        return Implies(k <= n, Whp(mu, Sum(k, delta), lambda x: Below(k, lambda i: good(i, x))))

    def step(k: Term) -> Reasons:
        return s.meet(s.prove(claim(k))), s.meet(instance(each, k)), lambda k, x: below_step(k, lambda i: good(i, x))

    return instance(s.induct(claim, lambda x: None, step), n)


@basic(
    lambda mu=Law(X), delta=Real, good=Fn(Nat, X, Bool): Implies(
        All(lambda k=Nat: Whp(mu, delta, good(k))),
        All(lambda k=Nat, x=X: Implies(good(k + 1, x), good(k, x))),
        Whp(mu, delta, lambda x: All(lambda k=Nat: good(k, x))),
    ),
    Automatic,
)
def rising_union(s: Automatic, mu: Term, delta: Term, good: Term) -> Reasons:
    """The probability of a rising union of bad events is the limit of theirs."""
    fails = lift(lambda k=Nat, x=X: Indicator(~good(k, x)))
    ever = lift(lambda x=X: Indicator(~All(lambda k=Nat: good(k, x))))

    def reached(x: Term) -> Reasons:
        first = Choose(lambda k=Nat: ~good(k, x))
        never = Implies(good(first, x), All(lambda k=Nat: good(k, x)))
        covered = s.prove(never, lambda k: axiom("choice", lambda j=Nat: ~good(j, x), k))
        below = decide(abs(ever(x)) <= fails(first, x), [covered])
        return s.witness(Exists(lambda k=Nat: abs(ever(x)) <= fails(k, x)), first, below)

    return s.meet(axiom("convergence", mu, fails, ever, delta), None, None, reached)


@basic(
    lambda mu=Law(X), delta=Real, f=F, c=Real: Implies(
        All(lambda e=Real: Implies(e > 0, Whp(mu, delta, lambda x: f(x) <= c + e))), Whp(mu, delta, lambda x: f(x) <= c)
    ),
    Automatic,
)
def in_the_limit(s: Automatic, mu: Term, delta: Term, f: Term, c: Term) -> Reasons:
    """The probability of a rising union of events is the limit of theirs."""
    nearly = s.prove(All(lambda e=Real: Implies(e > 0, Whp(mu, delta, lambda x: f(x) <= c + e))))
    fails, beyond = lift(lambda x=X: Indicator(f(x) > c)), lift(lambda k=Nat, x=X: Indicator(f(x) > c + 1 / (k + 1)))

    def reached(x: Term) -> Reasons:
        k, large = example(archimedes(1 / (f(x) - c)))
        return s.witness(Exists(lambda j=Nat: abs(fails(x)) <= beyond(j, x)), k, large)

    rule = axiom("convergence", mu, beyond, fails, delta)
    return s.meet(rule, None, lambda k: s.meet(instance(nearly, 1 / (k + 1))), reached)


@basic(
    lambda mu=Law(X), f=F, delta=Real: Implies(
        All(lambda x=X: f(x) >= 0), Integrable(mu, f), delta > 0, Whp(mu, delta, lambda x: f(x) <= E(mu, f) / delta)
    ),
    Automatic,
)
def markov(s: Automatic, mu: Term, f: Term, delta: Term) -> Reasons:
    level = E(mu, f) / delta
    s.know(s.prove(level >= 0))

    def above(e: Term) -> Reasons:
        crossing = s.throughout(E(mu, f), lambda x: (level + e) * Indicator(f(x) > level + e) <= f(x))
        return s.prove(Pr(mu, lambda x: f(x) > level + e) <= delta, crossing)

    return s.meet(in_the_limit(mu, delta, f, level), above)


@basic(
    lambda mu=Law(X), delta=Real, f=F, g=F, worst=Real: Implies(
        Whp(mu, delta, lambda x: f(x) <= g(x)),
        All(lambda x=X: f(x) <= g(x) + worst),
        worst >= 0,
        Integrable(mu, f),
        Integrable(mu, g),
        E(mu, f) <= E(mu, g) + worst * delta,
    ),
    Automatic,
)
def average_despite(s: Automatic, mu: Term, delta: Term, f: Term, g: Term, worst: Term) -> Reasons:
    return s.throughout(E(mu, f), lambda x: f(x) <= g(x) + worst * Indicator(f(x) > g(x)))


def exponential_tail(mu: Term, f: Term, scale: Term, count: Term) -> Term:
    return All(lambda d=Real: Implies(d > 0, d < 1, Whp(mu, count * d, lambda x: f(x) <= scale * log(1 / d))))


@basic(
    lambda mu=Law(X), f=F, scale=Real, count=Real, a=Real: Implies(
        exponential_tail(mu, f, scale, count), scale > 0, Integrable(mu, f), a > 0, E(mu, f) <= scale * (count + a)
    ),
    Automatic,
)
def tail_in_steps(s: Automatic, mu: Term, f: Term, scale: Term, count: Term, a: Term) -> Reasons:
    """A staircase with steps of height a * scale lies above f, and its average is a geometric sum."""
    tail, rise = s.prove(exponential_tail(mu, f, scale, count)), a * scale
    stairs = lift(lambda k=Nat, x=X: rise + rise * Sum(k, lambda j: Indicator(f(x) > (j + 1) * rise)))
    s.know(s.prove(rise > 0), s.prove(count >= 0, s.meet(instance(tail, exp(-1)))))

    def step(k: Term) -> Reasons:
        depth = (k + 1) * a
        beyond = Pr(mu, lambda x: f(x) > (k + 1) * rise)
        rare = s.prove(beyond <= count * exp(-depth), [s.meet(instance(tail, exp(-depth))), log_of_inverse_exp(depth)])
        thin = s.prove(a * exp(-depth) <= exp(-k * a) - exp(-depth), exp_tangent(a))
        return (E(mu, stairs(k + 1))).eq(E(mu, stairs(k)) + rise * beyond), s.prove(
            rise * beyond <= count * scale * (exp(-k * a) - exp(-depth)), [rare, thin]
        )

    means = s.induct(lambda k: E(mu, stairs(k)) <= rise + count * scale * (1 - exp(-k * a)), None, step)

    def height(k: Term, x: Term) -> Reasons:
        return instance(s.induct(lambda j: Max(rise, Min(f(x), (j + 1) * rise)) <= stairs(j, x)), k)

    def reached(x: Term) -> Reasons:
        k, large = example(archimedes(f(x) / rise))
        top = s.prove(f(x) <= (k + 1) * rise, large)
        return s.witness(Exists(lambda j=Nat: abs(Max(f(x), 0)) <= stairs(j, x)), k, [top, height(k, x)])

    rule = axiom("convergence", mu, stairs, lambda x: Max(f(x), 0), rise + count * scale)
    return s.meet(rule, height, lambda k: instance(means, k), reached), s.throughout(
        E(mu, f), lambda x: f(x) <= Max(f(x), 0)
    )


@basic(
    lambda mu=Law(X), f=F, scale=Real, count=Real: Implies(
        exponential_tail(mu, f, scale, count), scale > 0, Integrable(mu, f), E(mu, f) <= count * scale
    ),
    Automatic,
)
def integrate_tail(s: Automatic, mu: Term, f: Term, scale: Term, count: Term) -> Reasons:
    with s.local():
        s.assume(too_large := E(mu, f) > count * scale)
        absurdity = s.prove(FALSE, s.meet(tail_in_steps(mu, f, scale, count, (E(mu, f) / scale - count) / 2)))
    return by_contradiction(too_large, absurdity)


@basic(
    lambda mu=Law(X), p=P, f=F: Implies(
        Whp(mu, 0, p), All(lambda x=X: Implies(p(x), f(x).eq(0))), Integrable(mu, f) & E(mu, f).eq(0)
    ),
    Automatic,
)
def null_average(s: Automatic, mu: Term, p: Term, f: Term) -> Reasons:
    """What is 0 almost surely has the average 0."""
    caps = lift(lambda k=Nat, x=X: k * Indicator(~p(x)))

    def reached(x: Term) -> Reasons:
        k, large = example(archimedes(abs(f(x))))
        return s.witness(Exists(lambda j=Nat: abs(abs(f(x))) <= caps(j, x)), k, large)

    s.know(size := s.meet(axiom("convergence", mu, caps, lambda x: abs(f(x)), 0), None, None, reached))
    return size, [s.throughout(E(mu, f), lambda x, sign=sign: sign * f(x) <= abs(f(x))) for sign in (1, -1)]


def _nearly_reach(f: Term, g: Term) -> Term:
    return All(lambda x=X, e=Real: Implies(e > 0, Exists(lambda k=Nat: g(x) <= f(k, x) + e)))


@basic(
    lambda mu=Law(X), f=Fn(Nat, F), g=F, c=Real: Implies(
        All(lambda k=Nat, x=X: (f(k, x) >= 0) & (f(k, x) <= f(k + 1, x)) & (g(x) >= 0)),
        All(lambda k=Nat: Integrable(mu, f(k)) & (E(mu, f(k)) <= c)),
        _nearly_reach(f, g),
        Integrable(mu, g) & (E(mu, g) <= c),
    ),
    Automatic,
)
def monotone_limit(s: Automatic, mu: Term, f: Term, g: Term, c: Term) -> Reasons:
    """Monotone convergence."""
    nearly = s.prove(_nearly_reach(f, g))

    def within(e: Term) -> Reasons:
        def reached(x: Term) -> Reasons:
            k, close = example(s.meet(instance(nearly, x, e)))
            return s.witness(Exists(lambda j=Nat: abs(g(x)) <= f(j, x) + e), k, close)

        return s.meet(axiom("convergence", mu, lambda k, x: f(k, x) + e, g, c + e), None, None, reached)

    each = s.prove(All(lambda e=Real: Implies(e > 0, Integrable(mu, g) & (E(mu, g) <= c + e))), within)
    return s.meet(instance(each, 1)), instance(each, (E(mu, g) - c) / 2)

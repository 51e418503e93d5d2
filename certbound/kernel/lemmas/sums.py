"""Finite sums and products, means, and the natural numbers."""

from certbound.kernel.reasoning.basics import FALSE, axiom, by_contradiction, example, instance
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons, Scope
from certbound.logic import (
    TRUE,
    All,
    Below,
    Between,
    Bool,
    Choose,
    Exists,
    Fn,
    If,
    Implies,
    Indicator,
    Mean,
    Nat,
    Product,
    Real,
    Sum,
    Sup,
    Term,
    lift,
    num,
)
from certbound.trusted.logic.definitions import unfold
from certbound.trusted.logic.rules import decide, definition, discharge
from certbound.trusted.logic.terms import build

Terms = Fn(Nat, Real)


def _unrolled(whole: Term, count: Term) -> Reasons:
    start, step, _ = unfold(whole).args
    meanings = [definition(build(whole.op, k, whole.args[1])) for k in (0, count, count + 1)]
    return axiom("iteration", start, step, count), meanings


@basic(lambda n=Nat, f=Terms: Sum(0, f).eq(0) & Sum(n + 1, f).eq(Sum(n, f) + f(n)))
def sum_step(s: Scope, n: Term, f: Term) -> Reasons:
    return _unrolled(Sum(n, f), n)


@basic(lambda n=Nat, f=Terms: Product(0, f).eq(1) & Product(n + 1, f).eq(Product(n, f) * f(n)))
def product_step(s: Scope, n: Term, f: Term) -> Reasons:
    return _unrolled(Product(n, f), n)


def _up_to(s: Scope, n: Term, claim: Reasons, steps: Reasons) -> Reasons:
    return instance(s.induct(lambda k: Implies(k <= n, claim(k)), steps(0), steps), n)


@basic(lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: f(i) <= g(i)), Sum(n, f) <= Sum(n, g)))
def sum_monotone(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    return _up_to(s, n, lambda k: Sum(k, f) <= Sum(k, g), lambda k: [sum_step(k, f), sum_step(k, g)])


@basic(lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: f(i).eq(g(i))), Sum(n, f).eq(Sum(n, g))))
def sum_equal(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    return sum_monotone(n, f, g), sum_monotone(n, g, f)


@basic(lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: f(i).eq(g(i))), Product(n, f).eq(Product(n, g))))
def product_equal(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    return _up_to(s, n, lambda k: Product(k, f).eq(Product(k, g)), lambda k: [product_step(k, f), product_step(k, g)])


@basic(lambda n=Nat, f=Terms: Implies(Below(n, lambda i: f(i) >= 0), Product(n, f) >= 0))
def product_nonnegative(s: Scope, n: Term, f: Term) -> Reasons:
    return _up_to(s, n, lambda k: Product(k, f) >= 0, lambda k: product_step(k, f))


@basic(
    lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: Between(0, f(i), g(i))), Product(n, f) <= Product(n, g))
)
def product_monotone(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    def claim(k: Term) -> Term:
        return Between(0, Product(k, f), Product(k, g))

    return _up_to(s, n, claim, lambda k: [product_step(k, f), product_step(k, g)])


@basic(lambda n=Nat, f=Terms, j=Nat: Implies(j < n, Sum(n, lambda i: Indicator(i.eq(j)) * f(i)).eq(f(j))))
def sum_single(s: Scope, n: Term, f: Term, j: Term) -> Reasons:
    def only(i: Term) -> Term:
        return Indicator(i.eq(j)) * f(i)

    return _up_to(s, n, lambda k: Sum(k, only).eq(Indicator(j < k) * f(j)), lambda k: sum_step(k, only))


@basic(lambda n=Nat, f=Terms, j=Nat: Implies(Below(n, lambda i: f(i) >= 0), j < n, f(j) <= Sum(n, f)))
def term_below_sum(s: Scope, n: Term, f: Term, j: Term) -> Reasons:
    return sum_single(n, f, j), sum_monotone(n, lambda i: Indicator(i.eq(j)) * f(i), f)


@basic(lambda n=Nat, f=Terms: Sum(n, lambda i: f(i + 1) - f(i)).eq(f(n) - f(0)))
def telescope(s: Scope, n: Term, f: Term) -> Reasons:
    def rise(i: Term) -> Term:
        return f(i + 1) - f(i)

    return _up_to(s, n, lambda k: Sum(k, rise).eq(f(k) - f(0)), lambda k: sum_step(k, rise))


@basic(lambda m=Nat, n=Nat, f=Terms: Sum(m + n, f).eq(Sum(m, f) + Sum(n, lambda i: f(m + i))))
def sum_split(s: Scope, m: Term, n: Term, f: Term) -> Reasons:
    def later(i: Term) -> Term:
        return f(m + i)

    def steps(k: Term) -> Reasons:
        return sum_step(m + k, f), sum_step(k, later)

    return _up_to(s, n, lambda k: Sum(m + k, f).eq(Sum(m, f) + Sum(k, later)), steps)


@basic(lambda n=Nat, f=Terms: (n * Mean(n, f)).eq(Sum(n, f)))
def mean_as_sum(s: Scope, n: Term, f: Term) -> Reasons:
    return axiom("uniform", n, f)


@basic(lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: f(i) <= g(i)), n > 0, Mean(n, f) <= Mean(n, g)))
def mean_monotone(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    return mean_as_sum(n, f), mean_as_sum(n, g), sum_monotone(n, f, g)


@basic(lambda n=Nat, f=Terms, g=Terms: Implies(Below(n, lambda i: f(i).eq(g(i))), n > 0, Mean(n, f).eq(Mean(n, g))))
def mean_equal(s: Scope, n: Term, f: Term, g: Term) -> Reasons:
    return mean_monotone(n, f, g), mean_monotone(n, g, f)


@basic(lambda n=Nat, p=Fn(Nat, Bool): Below(0, p) & Below(n + 1, p).eq(Below(n, p) & p(n)))
def below_step(s: Scope, n: Term, p: Term) -> Reasons:
    longer, shorter = Below(n + 1, p), Below(n, p)
    both = [s.prove(each) for each in (Implies(longer, shorter & p(n)), Implies(shorter & p(n), longer))]
    return decide(longer.eq(shorter & p(n)), both)


@basic(lambda m=Nat, n=Nat: Implies(m <= n, Exists(lambda k=Nat: (m + k).eq(n))))
def difference(s: Scope, m: Term, n: Term) -> Reasons:
    def claim(top: Term) -> Term:
        return Implies(m <= top, Exists(lambda k=Nat: (m + k).eq(top)))

    def step(top: Term) -> Reasons:
        rest = Choose(lambda k=Nat: (m + k).eq(top))
        return s.witness(claim(top + 1).args[1], If(m <= top, rest + 1, num(0, Nat)))

    return instance(s.induct(claim, lambda: s.witness(claim(num(0, Nat)).args[1], 0), step), n)


def _is_least(n: Term, f: Term, p: Term, i: Term) -> Term:
    return Below(n, lambda j: Implies(p(j), (i < n) & p(i) & (f(i) <= f(j))))


@basic(lambda n=Nat, f=Terms, p=Fn(Nat, Bool): Exists(lambda i=Nat: _is_least(n, f, p, i)))
def least_below(s: Scope, n: Term, f: Term, p: Term) -> Reasons:
    """If some i < n has the property p, one of those minimises f."""

    def claim(k: Term) -> Term:
        return Exists(lambda i=Nat: _is_least(k, f, p, i))

    def step(k: Term) -> Reasons:
        old, is_least = example(s.prove(claim(k)))
        stays = ~p(k) | ((old < k) & p(old) & (f(old) <= f(k)))
        return s.witness(claim(k + 1), If(stays, old, k), lambda j: instance(is_least, j))

    return instance(s.induct(claim, s.witness(claim(num(0, Nat)), 0), step), n)


@basic(lambda x=Real: Exists(lambda k=Nat: x < k))
def archimedes(s: Scope, x: Term) -> Reasons:
    number = lift(lambda k: k, Terms)
    bounded = All(lambda k=Nat: number(k) <= x)

    def highest(bound: Term, k: Term, by: Reasons) -> Reasons:
        return s.meet(axiom("supremum", number, lambda j: TRUE, bound, k), by)

    with s.local():
        limit = s.assume(bounded)
        lower = s.prove(
            All(lambda k=Nat: k <= Sup(number) - 1), lambda k: highest(x, k + 1, lambda j: instance(limit, j))
        )
        absurdity = s.prove(FALSE, highest(Sup(number) - 1, num(0, Nat), lambda j: instance(lower, j)))
    return by_contradiction(bounded, absurdity)


@basic(lambda x=Real: Implies(x > 0, Exists(lambda k=Nat: (k < x) & (x <= k + 1))))
def rounded_down(s: Scope, x: Term) -> Reasons:
    goal = Exists(lambda k=Nat: (k < x) & (x <= k + 1))

    def step(k: Term) -> Reasons:
        with s.local():
            s.assume(k < x)
            return discharge(k < x, s.witness(goal, k))

    top, beyond = example(archimedes(x))
    return instance(s.induct(lambda k: Implies(x <= k, goal), None, step), top), beyond

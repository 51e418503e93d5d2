"""Theorems of the kernel about ranges and real numbers, from which the laws follow. Each is proved on first use."""

from certbound.kernel.lemmas import sizes, sums
from certbound.kernel.reasoning.basics import axiom, by_form, example, instance
from certbound.kernel.reasoning.functions import exp_of_log, real_fact
from certbound.kernel.reasoning.lemma import basic, evident
from certbound.kernel.reasoning.scope import Reasons, Scope
from certbound.logic import (
    All,
    Below,
    Bool,
    Exists,
    Fn,
    HasSup,
    Implies,
    Nat,
    Product,
    Real,
    Sum,
    Sup,
    Term,
    exp,
    lift,
    log,
    num,
)
from certbound.papers.reading.measures import Range, count_of
from certbound.trusted.logic.rules import decide

Function, Property = Fn(Real, Real), Fn(Real, Bool)

weighed = evident(
    "weighed",
    lambda inside=Bool, w=Real, a=Real, b=Real: Implies(
        (w >= 0) & (inside | w.eq(0)), Implies(inside, a <= b), w * a <= w * b
    ),
)
SIGNS = {
    "add": evident("sum_sign", lambda a=Real, b=Real: Implies(a >= 0, b >= 0, a + b >= 0)),
    "mul": evident("product_sign", lambda a=Real, b=Real: Implies(a >= 0, b >= 0, a * b >= 0)),
    "div": evident("quotient_sign", lambda a=Real, b=Real: Implies(a >= 0, b >= 0, a / b >= 0)),
}
quadratic_sign = evident(
    "quadratic_sign",
    lambda a=Real, b=Real, c=Real, t=Real: Implies(a >= 0, b >= 0, c**2 <= a * b, a - 2 * t * c + t**2 * b >= 0),
)
size_of_product = evident(
    "size_of_product",
    lambda a=Real, b=Real: (abs(a * b) ** 2 <= a**2 * b**2) & ((abs(a) * abs(b)) ** 2 <= a**2 * b**2),
)
at_the_mean = evident(
    "at_the_mean",
    lambda e=Real, size=Real, total=Real, most=Real: Implies(
        size > 0, e * (size + total - total / size * size) <= most, size * e <= most
    ),
)
tangent_of_exp = real_fact("x m", "exp(m)*(1 + x - m) <= exp(x)")
TANGENTS = {
    "exp": tangent_of_exp,
    "log": real_fact("x m", "log(x) <= log(m) + (x - m)/m", "x > 0", "m > 0"),
    "sqrt": real_fact("x m", "sqrt(x) <= sqrt(m) + (x - m)/sqrt(m)/2", "x >= 0", "m > 0"),
    "pow": real_fact("x m k", "m**k + k*m**(k - 1)*(x - m) <= x**k", "x >= 0", "m >= 0", "k >= 1"),
}
log_of_exp = real_fact("x", "log(exp(x)) == x")
log_of_ratio = real_fact("x y", "log(x/y) == log(x) - log(y)", "x > 0", "y > 0")
log_rises = real_fact("x y", "log(x) <= log(y)", "x > 0", "x <= y")
power_as_exp = real_fact("x y", "x**y == exp(y*log(x))", "x > 0")
next_power = real_fact("x y", "x**(y + 1) == x*x**y", "x > 0")


def _is_counted(a: Term, b: Term) -> Term:
    return lift(Range(a, b).length).eq(Range(a, b).size)


def _throughout(a: Term, b: Term, claim: Reasons) -> Term:
    return All(lambda x=Real: Implies(Range(a, b).has(x), claim(x)))


@basic(lambda k=Nat, size=Real: Implies(lift(k).eq(size), count_of(size).eq(k)))
def counted(s: Scope, k: Term, size: Term) -> Reasons:
    return axiom("choice", count_of(size).args[0], k)


@basic(
    lambda a=Real, b=Real, p=Property: Implies(
        _is_counted(a, b), _throughout(a, b, p), Below(Range(a, b).length, lambda k: p(a + k))
    )
)
def each_step(s: Scope, a: Term, b: Term, p: Term) -> Reasons:
    everywhere = s.prove(_throughout(a, b, p))

    def at(k: Term) -> Reasons:
        return s.witness(Range(a, b).reaches(a + k), k), instance(everywhere, a + k)

    return s.prove(Below(Range(a, b).length, lambda k: p(a + k)), at)


@basic(
    lambda a=Real, b=Real, f=Function, g=Function: Implies(
        _is_counted(a, b), _throughout(a, b, lambda x: f(x) <= g(x)), Range(a, b).total(f) <= Range(a, b).total(g)
    )
)
def range_monotone(s: Scope, a: Term, b: Term, f: Term, g: Term) -> Reasons:
    steps, ordered = Range(a, b), s.meet(each_step(a, b, lambda x: f(x) <= g(x)))
    return s.meet(sums.sum_monotone(steps.length, steps.terms(f), steps.terms(g)), ordered)


@basic(
    lambda a=Real, b=Real, f=Function, y=Real: Implies(
        _is_counted(a, b), _throughout(a, b, lambda x: f(x) >= 0), Range(a, b).has(y), f(y) <= Range(a, b).total(f)
    )
)
def range_term(s: Scope, a: Term, b: Term, f: Term, y: Term) -> Reasons:
    steps, signs = Range(a, b), s.meet(each_step(a, b, lambda x: f(x) >= 0))
    place, is_there = example(s.prove(steps.reaches(y)))
    return s.meet(sums.term_below_sum(steps.length, steps.terms(f), place), signs, is_there), is_there


@basic(
    lambda a=Real, b=Real, f=Function: Implies(
        _is_counted(a, b), Range(a, b).total(lift(lambda x=Real: f(x + 1))).eq(Range(a, b).total(f) + f(b + 1) - f(a))
    )
)
def range_shift(s: Scope, a: Term, b: Term, f: Term) -> Reasons:
    return sums.telescope(Range(a, b).length, Range(a, b).terms(f))


@basic(
    lambda a=Real, b=Real, f=Function: Implies(
        _is_counted(a, b),
        a <= b,
        Range(a, b).total(f).eq(Range(a + 1, b).total(f) + f(a))
        & Range(a, b).total(f).eq(Range(a, b - 1).total(f) + f(b)),
    )
)
def range_ends(s: Scope, a: Term, b: Term, f: Term) -> Reasons:
    terms, one = Range(a, b).terms(f), num(1, Nat)
    fewer, is_fewer = example(s.meet(sums.difference(one, Range(a, b).length)))
    steps = sums.sum_step(fewer, terms), sums.sum_step(0, terms), sums.sum_split(one, fewer, terms)
    return is_fewer, counted(fewer, b - a), steps


@basic(
    lambda a=Real, m=Real, b=Real, f=Function: Implies(
        _is_counted(a, m),
        _is_counted(m + 1, b),
        Range(a, b).total(f).eq(Range(a, m).total(f) + Range(m + 1, b).total(f)),
    )
)
def range_split(s: Scope, a: Term, m: Term, b: Term, f: Term) -> Reasons:
    first, second, terms = Range(a, m), Range(m + 1, b), Range(a, b).terms(f)
    later = s.meet(sums.sum_equal(second.length, lambda i: terms(first.length + i), second.terms(f)))
    return counted(first.length + second.length, b - a + 1), sums.sum_split(first.length, second.length, terms), later


@basic(
    lambda a=Real, b=Real, f=Function: Implies(
        _is_counted(a, b), Range(a, b).total(f).eq(Range(a, b).total(lift(lambda x=Real: f(a + b - x))))
    )
)
def range_mirrored(s: Scope, a: Term, b: Term, f: Term) -> Reasons:
    one, down = num(1, Nat), lift(lambda i=Nat: f(b - i))

    def up(k: Term) -> Term:
        return lift(lambda i=Nat: f(b - k + 1 + i))

    def steps(k: Term) -> Reasons:
        return sums.sum_step(k, down), sums.sum_step(0, up(k + 1)), sums.sum_split(one, k, up(k + 1))

    zero, count = num(0, Nat), Range(a, b).length
    claim = s.induct(lambda k: Sum(k, down).eq(Sum(k, up(k))), [steps(zero), sums.sum_step(0, up(zero))], steps)
    return instance(claim, count), s.meet(sums.sum_equal(count, up(count), Range(a, b).terms(f)))


def _is_handed_on(a: Term, b: Term, p: Term) -> Term:
    return All(lambda x=Real: Implies((a <= x) & (x <= b - 1), p(x), p(x + 1)))


@basic(lambda a=Real, b=Real, p=Property: Implies(Range(a, b).has(b), p(a), _is_handed_on(a, b, p), p(b)))
def real_induction(s: Scope, a: Term, b: Term, p: Term) -> Reasons:
    step = s.prove(_is_handed_on(a, b, p))
    count, is_last = example(s.prove(Range(a, b).reaches(b)))
    each = s.induct(lambda k: Implies(a + k <= b, p(a + k)), None, lambda k: instance(step, a + k))
    return instance(each, count), is_last


@basic(
    lambda m=Nat, n=Nat, f=Fn(Nat, Nat, Real): Sum(m, lambda i: Sum(n, f(i))).eq(
        Sum(n, lambda j: Sum(m, lambda i: f(i, j)))
    )
)
def sum_of_sums(s: Scope, m: Term, n: Term, f: Term) -> Reasons:
    def column(k: Term) -> Term:
        return lift(lambda j=Nat: Sum(k, lambda i: f(i, j)))

    def columns_become(k: Term, new: Term, last: Term) -> Reasons:
        return s.meet(sums.sum_equal(n, column(k), new), lambda j: sums.sum_step(last, lambda i: f(i, j)))

    def rows(k: Term) -> Reasons:
        return sums.sum_step(k, lambda i: Sum(n, f(i)))

    zero = num(0, Nat)
    proof = s.induct(
        lambda k: Sum(k, lambda i: Sum(n, f(i))).eq(Sum(n, column(k))),
        [rows(zero), columns_become(zero, lift(lambda j=Nat: 0), zero)],
        lambda k: [rows(k), columns_become(k + 1, lift(lambda j=Nat: column(k)(j) + f(k, j)), k)],
    )
    return instance(proof, m)


@basic(
    lambda n=Nat, f=Fn(Nat, Real): Implies(
        Below(n, lambda i: f(i) > 0), Product(n, f).eq(exp(Sum(n, lambda i: log(f(i)))))
    )
)
def product_by_logs(s: Scope, n: Term, f: Term) -> Reasons:
    logs = lift(lambda i=Nat: log(f(i)))

    def steps(k: Term) -> Reasons:
        longer = exp(Sum(k, logs) + logs(k))
        same = decide(exp(Sum(k + 1, logs)).eq(longer) & exp(Sum(0, logs)).eq(exp(0)), [sums.sum_step(k, logs)])
        return sums.product_step(k, f), exp_of_log(f(k)), same, by_form(longer.eq(exp(Sum(k, logs)) * exp(logs(k))))

    claim = s.induct(lambda k: Implies(k <= n, Product(k, f).eq(exp(Sum(k, logs)))), steps(num(0, Nat)), steps)
    return instance(claim, n)


@basic(
    lambda f=Function, p=Property: Implies(HasSup(f, p), All(lambda x=Real: Implies(p(x), f(x) >= 0)), Sup(f, p) >= 0)
)
def sup_sign(s: Scope, f: Term, p: Term) -> Reasons:
    point, is_member = example(s.prove(Exists(lambda x=Real: p(x)), s.meet(sizes.sup_exists(f, p))))
    return is_member, sizes.below_sup(f, p, point)

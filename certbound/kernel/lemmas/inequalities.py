"""The inequalities of Jensen and of Cauchy and Schwarz, the triangle inequality and the union bound."""

from typing import Any

from certbound.kernel.lemmas.events import average, weaker_event
from certbound.kernel.lemmas.sums import Terms
from certbound.kernel.lemmas.tails import finite_union
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.functions import exp_tangent, real_fact
from certbound.kernel.reasoning.lemma import BasicLemma, basic, evident
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    All,
    Below,
    Bool,
    E,
    Fn,
    Implies,
    Integrable,
    Law,
    Nat,
    Pr,
    Real,
    Sum,
    Term,
    exp,
    log,
    sqrt,
)
from certbound.trusted.logic.definitions import F, P, X

log_tangent = real_fact("x m", "log(x) <= log(m) + (x - m)/m", "x > 0", "m > 0")
roots = real_fact("a b c", "abs(c) <= sqrt(a)*sqrt(b)", "c**2 <= a*b", "a >= 0", "b >= 0")
discriminant = evident(
    "discriminant",
    lambda a=Real, b=Real, c=Real: Implies(
        a - 2 * (c / b) * c + (c / b) ** 2 * b >= 0,
        a - 2 * ((a + 1) / c) * c + ((a + 1) / c) ** 2 * b >= 0,
        a >= 0,
        b >= 0,
        c**2 <= a * b,
    ),
)


def _jensen(mu: Term, f: Term, curve: Any, *more: Term, concave: bool = False) -> Term:
    inside, outside = E(mu, lambda x: curve(f(x))), curve(E(mu, f))
    exist = Integrable(mu, f), Integrable(mu, lambda x: curve(f(x)))
    return Implies(*exist, *more, inside <= outside if concave else outside <= inside)


@basic(lambda mu=Law(X), f=F: _jensen(mu, f, abs), Automatic)
def jensen_abs(s: Automatic, mu: Term, f: Term) -> Reasons:
    return [average(s, mu, lambda x, sign=sign: sign * f(x) <= abs(f(x))) for sign in (1, -1)]


@basic(lambda mu=Law(X), f=F: _jensen(mu, f, lambda t: t**2), Automatic)
def jensen_square(s: Automatic, mu: Term, f: Term) -> Reasons:
    return average(s, mu, lambda x: 2 * E(mu, f) * f(x) - E(mu, f) ** 2 <= f(x) ** 2)


@basic(lambda mu=Law(X), f=F: _jensen(mu, f, exp), Automatic)
def jensen_exp(s: Automatic, mu: Term, f: Term) -> Reasons:
    mean = E(mu, f)
    return average(s, mu, lambda x: exp(mean) * (1 + f(x) - mean) <= exp(f(x)), lambda x: exp_tangent(f(x) - mean))


@basic(lambda mu=Law(X), f=F: _jensen(mu, f, log, All(lambda x=X: f(x) > 0), E(mu, f) > 0, concave=True), Automatic)
def jensen_log(s: Automatic, mu: Term, f: Term) -> Reasons:
    mean = E(mu, f)
    return average(s, mu, lambda x: log(f(x)) <= log(mean) + (f(x) - mean) / mean, lambda x: log_tangent(f(x), mean))


@basic(lambda mu=Law(X), f=F: _jensen(mu, f, sqrt, All(lambda x=X: f(x) >= 0), concave=True), Automatic)
def jensen_sqrt(s: Automatic, mu: Term, f: Term) -> Reasons:
    mean = E(mu, lambda x: sqrt(f(x)))
    return s.prove(mean**2 <= E(mu, f), average(s, mu, lambda x: 2 * mean * sqrt(f(x)) - mean**2 <= f(x)))


@basic(lambda n=Nat, f=Terms: abs(Sum(n, f)) <= Sum(n, lambda i: abs(f(i))), Automatic)
def triangle_of_sum(s: Automatic, n: Term, f: Term) -> Reasons:
    return [s.throughout(Sum(n, f), lambda i, sign=sign: sign * f(i) <= abs(f(i))) for sign in (1, -1)]


def _moments(over: Any, f: Term, g: Term) -> tuple[Term, Term, Term]:
    return over(lambda x: f(x) ** 2), over(lambda x: g(x) ** 2), over(lambda x: f(x) * g(x))


def _schwarz(a: Term, b: Term, c: Term) -> Term:
    return (c**2 <= a * b) & (abs(c) <= sqrt(a) * sqrt(b))


def _by_discriminant(s: Automatic, over: Any, f: Term, g: Term) -> Reasons:
    a, b, c = _moments(over, f, g)

    def square(first: Any, second: Any) -> Reasons:
        return s.throughout(a, lambda x: (first * f(x) - second * g(x)) ** 2 >= 0)

    signs = square(1, 0), square(0, 1)
    squared = s.meet(discriminant(a, b, c), square(1, c / b), square(1, (a + 1) / c), *signs)
    return squared, s.meet(roots(a, b, c), squared, *signs)


@basic(
    lambda mu=Law(X), f=F, g=F: Implies(
        Integrable(mu, lambda x: f(x) ** 2),
        Integrable(mu, lambda x: g(x) ** 2),
        _schwarz(*_moments(lambda h: E(mu, h), f, g)),
    ),
    Automatic,
)
def cauchy_schwarz_of_average(s: Automatic, mu: Term, f: Term, g: Term) -> Reasons:
    s.know(s.prove(Integrable(mu, lambda x: f(x) * g(x))))
    return _by_discriminant(s, lambda h: E(mu, h), f, g)


@basic(lambda n=Nat, f=Terms, g=Terms: _schwarz(*_moments(lambda h: Sum(n, h), f, g)), Automatic)
def cauchy_schwarz_of_sum(s: Automatic, n: Term, f: Term, g: Term) -> Reasons:
    return _by_discriminant(s, lambda h: Sum(n, h), f, g)


@basic(
    lambda mu=Law(X), n=Nat, parts=Fn(Nat, X, Bool), whole=P: Implies(
        All(lambda x=X: Implies(Below(n, lambda i: ~parts(i, x)), ~whole(x))),
        Pr(mu, whole) <= Sum(n, lambda i: Pr(mu, parts(i))),
    ),
    Automatic,
)
def union_of_events(s: Automatic, mu: Term, n: Term, parts: Term, whole: Term) -> Reasons:
    each = s.meet(finite_union(mu, n, lambda i: Pr(mu, parts(i)), lambda i, x: ~parts(i, x)))
    cost = Sum(n, lambda i: Pr(mu, parts(i)))
    return s.meet(
        weaker_event(mu, cost, cost, lambda x: Below(n, lambda i: ~parts(i, x)), lambda x: ~whole(x)), None, each
    )


JENSEN: dict[str, BasicLemma] = {
    "Abs": jensen_abs,
    "pow": jensen_square,
    "exp": jensen_exp,
    "log": jensen_log,
    "sqrt": jensen_sqrt,
}

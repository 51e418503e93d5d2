"""Bounds on the size of a term from bounds on its parts, and the ways in which integrability is inherited."""

from collections.abc import Callable
from typing import Any

from certbound.kernel.lemmas.sums import Terms, mean_monotone, sum_monotone
from certbound.kernel.reasoning.basics import axiom, example
from certbound.kernel.reasoning.functions import exp_rises, real_fact
from certbound.kernel.reasoning.lemma import BasicLemma, basic, evident
from certbound.kernel.reasoning.scope import Reasons, Scope
from certbound.logic import (
    All,
    Below,
    Bool,
    E,
    Exists,
    Fn,
    HasSup,
    If,
    Implies,
    Integrable,
    Law,
    Max,
    Mean,
    Min,
    Nat,
    Real,
    Sum,
    Sup,
    Term,
    Vec,
    exp,
    inner,
    norm,
    sqrt,
)
from certbound.trusted.logic.definitions import F, P, W, X
from certbound.trusted.logic.rules import Theorem, decide, definition, discharge

same_value = evident("same_value", lambda f=Fn(X, W), x=X, y=X: Implies(x.eq(y), f(x).eq(f(y))))
fixed_size = evident("fixed_size", lambda t=Real: abs(t) <= abs(t))
below_size = evident("below_size", lambda t=Real, b=Real: Implies(abs(t) <= b, t <= b))
between = evident(
    "between",
    lambda t=Real, low=Real, high=Real, a=Real, b=Real: Implies(
        low <= t, t <= high, abs(low) <= a, abs(high) <= b, abs(t) <= a + b
    ),
)
SIZES: dict[str, Callable[..., Theorem]] = {
    "neg": evident("size_of_negative", lambda s=Real, a=Real: Implies(abs(s) <= a, abs(-s) <= a)),
    "Abs": evident("size_of_size", lambda s=Real, a=Real: Implies(abs(s) <= a, abs(abs(s)) <= a)),
    **{
        name: evident(
            f"size_of_{name}",
            lambda s=Real, t=Real, a=Real, b=Real, *, join=join, bound=bound: Implies(
                abs(s) <= a, abs(t) <= b, abs(join(s, t)) <= bound(a, b)
            ),
        )
        for name, join, bound in (
            ("add", Term.__add__, Term.__add__),
            ("mul", Term.__mul__, Term.__mul__),
            ("Min", Min, Term.__add__),
            ("Max", Max, Term.__add__),
        )
    },
    "If": evident(
        "size_of_choice",
        lambda c=Bool, s=Real, t=Real, a=Real, b=Real: Implies(abs(s) <= a, abs(t) <= b, abs(If(c, s, t)) <= a + b),
    ),
    "sqrt": evident("size_of_root", lambda s=Real, a=Real: Implies(abs(s) <= a, s >= 0, abs(sqrt(s)) <= a + 1)),
}


@basic(lambda s=Real, a=Real: Implies(s <= a, abs(exp(s)) <= exp(a + 1)))
def size_of_exp(scope: Scope, s: Term, a: Term) -> Reasons:
    return exp_rises(s, a + 1)


_FUNCTION_SIZES = {
    name: real_fact("s a", f"Abs({name}(s)) <= {bound}", "Abs(s) <= a")
    for name, bound in {
        **dict.fromkeys(("cosh", "sinh"), "exp(a)"),
        **dict.fromkeys(("tanh", "erf", "erfc", "sin", "cos", "atan"), "2"),
        **dict.fromkeys(("floor", "ceiling"), "a + 1"),
    }.items()
}
SIZES |= _FUNCTION_SIZES
power_rises = real_fact("s a p", "s**p <= a**p", "0 <= s", "s <= a", "p >= 0")


@basic(lambda s=Real, p=Real, a=Real: Implies(abs(s) <= a, s >= 0, p >= 0, abs(s**p) <= a**p))
def size_of_power(scope: Scope, s: Term, p: Term, a: Term) -> Reasons:
    return power_rises(s, a, p)


size_of_log = real_fact("s a least", "Abs(log(s)) <= a + 1/least", "Abs(s) <= a", "least <= s", "least > 0")
size_of_quotient = evident(
    "size_of_quotient",
    lambda t=Real, least=Real: Implies(least <= t, least > 0, abs(1 / t) <= 1 / least),
)


@basic(
    lambda mu=Law(X), f=F, g=F: Implies(All(lambda x=X: abs(f(x)) <= abs(g(x))), Integrable(mu, g), Integrable(mu, f))
)
def dominated(s: Scope, mu: Term, f: Term, g: Term) -> Reasons:
    return s.meet(axiom("domination", mu, f, 1, g, g))


@basic(lambda mu=Law(X), f=F, b=F: Implies(All(lambda x=X: abs(f(x)) <= b(x)), Integrable(mu, b), Integrable(mu, f)))
def enveloped(s: Scope, mu: Term, f: Term, b: Term) -> Reasons:
    return s.meet(dominated(mu, f, b))


@basic(
    lambda mu=Law(X), f=F, low=F, high=F: Implies(
        All(lambda x=X: low(x) <= f(x)),
        Integrable(mu, low),
        All(lambda x=X: f(x) <= high(x)),
        Integrable(mu, high),
        Integrable(mu, f),
    )
)
def squeezed(s: Scope, mu: Term, f: Term, low: Term, high: Term) -> Reasons:
    return s.meet(axiom("domination", mu, f, 1, low, high))


@basic(lambda mu=Law(X), f=F, b=Real: Implies(All(lambda x=X: abs(f(x)) <= b), Integrable(mu, f)))
def bounded_integrable(s: Scope, mu: Term, f: Term, b: Term) -> Reasons:
    return s.meet(dominated(mu, f, lambda x: b), None, axiom("constant", mu, b))


@basic(
    lambda mu=Law(X), f=F, g=F, b=Real: Implies(
        All(lambda x=X: abs(f(x)) <= b), Integrable(mu, g), Integrable(mu, lambda x: f(x) * g(x))
    )
)
def bounded_multiple(s: Scope, mu: Term, f: Term, g: Term, b: Term) -> Reasons:
    return s.meet(axiom("domination", mu, lambda x: f(x) * g(x), b, g, g))


@basic(
    lambda mu=Law(X), f=F, g=F: Implies(
        Integrable(mu, lambda x: f(x) ** 2), Integrable(mu, lambda x: g(x) ** 2), Integrable(mu, lambda x: f(x) * g(x))
    )
)
def square_integrable(s: Scope, mu: Term, f: Term, g: Term) -> Reasons:
    return s.meet(axiom("domination", mu, lambda x: f(x) * g(x), 1, lambda x: f(x) ** 2, lambda x: g(x) ** 2))


@basic(lambda mu=Law(X), f=F, c=Real: Implies(c.ne(0), Integrable(mu, lambda x: c * f(x)), Integrable(mu, f)))
def rescaled(s: Scope, mu: Term, f: Term, c: Term) -> Reasons:
    return s.meet(axiom("domination", mu, f, abs(1 / c), lambda x: c * f(x), lambda x: c * f(x)))


def _joined(name: str, join: Callable[[Term, Term, Term], Term]) -> BasicLemma:
    def script(s: Scope, mu: Term, f: Term, g: Term, p: Term) -> Reasons:
        return s.meet(axiom("domination", mu, lambda x: join(p(x), f(x), g(x)), 1, f, g))

    def state(mu: Any = Law(X), f: Any = F, g: Any = F, p: Any = P) -> Term:
        return Implies(Integrable(mu, f), Integrable(mu, g), Integrable(mu, lambda x: join(p(x), f(x), g(x))))

    script.__name__ = f"integrable_{name}"
    return BasicLemma(state, script, Scope)


# A function of one argument takes it as f and as g. Only If looks at p.
INTEGRABLE = {
    "add": _joined("sum", lambda p, f, g: f + g),
    "neg": _joined("negative", lambda p, f, g: -f),
    "Abs": _joined("size", lambda p, f, g: abs(f)),
    "Min": _joined("minimum", lambda p, f, g: Min(f, g)),
    "Max": _joined("maximum", lambda p, f, g: Max(f, g)),
    "If": _joined("choice", If),
}


@basic(lambda mu=Law(X), f=F, b=Real: Implies(All(lambda x=X: abs(f(x)) <= b), abs(E(mu, f)) <= b))
def size_of_average(s: Scope, mu: Term, f: Term, b: Term) -> Reasons:
    s.know(s.meet(bounded_integrable(mu, f, b)), axiom("constant", mu, b), axiom("constant", mu, -b))
    return s.meet(axiom("monotonicity", mu, f, lambda x: b)), s.meet(axiom("monotonicity", mu, lambda x: -b, f))


@basic(lambda n=Nat, f=Terms, b=Real: Implies(Below(n, lambda i: abs(f(i)) <= b), abs(Sum(n, f)) <= n * b))
def size_of_sum(s: Scope, n: Term, f: Term, b: Term) -> Reasons:
    return s.meet(sum_monotone(n, f, lambda i: b)), s.meet(sum_monotone(n, lambda i: -b, f))


@basic(
    lambda mu=Law(X), f=F, b=F: Implies(
        All(lambda x=X: abs(f(x)) <= b(x)), Integrable(mu, b), abs(E(mu, f)) <= E(mu, b)
    )
)
def size_of_average_by_terms(s: Scope, mu: Term, f: Term, b: Term) -> Reasons:
    s.know(s.meet(enveloped(mu, f, b)), s.meet(dominated(mu, lambda x: -b(x), b)))
    return s.meet(axiom("monotonicity", mu, f, b)), s.meet(axiom("monotonicity", mu, lambda x: -b(x), f))


@basic(lambda n=Nat, f=Terms, b=Terms: Implies(Below(n, lambda i: abs(f(i)) <= b(i)), abs(Sum(n, f)) <= Sum(n, b)))
def size_of_sum_by_terms(s: Scope, n: Term, f: Term, b: Term) -> Reasons:
    return s.meet(sum_monotone(n, f, b)), s.meet(sum_monotone(n, lambda i: -b(i), f))


@basic(
    lambda n=Nat, f=Terms, b=Terms: Implies(Below(n, lambda i: abs(f(i)) <= b(i)), n > 0, abs(Mean(n, f)) <= Mean(n, b))
)
def size_of_mean_by_terms(s: Scope, n: Term, f: Term, b: Term) -> Reasons:
    return s.meet(mean_monotone(n, f, b)), s.meet(mean_monotone(n, lambda i: -b(i), f))


@basic(lambda f=F, p=P, c=Real, y=X: Implies(All(lambda x=X: Implies(p(x), f(x) <= c)), p(y), HasSup(f, p)))
def has_sup(s: Scope, f: Term, p: Term, c: Term, y: Term) -> Reasons:
    highest = All(lambda x=X: Implies(p(x), f(x) <= Sup(f, p)))
    parts = s.witness(Exists(lambda x=X: p(x)), y), s.prove(highest, lambda x: s.meet(axiom("supremum", f, p, c, x)))
    return decide(HasSup(f, p), [*parts, definition(HasSup(f, p))])


@basic(
    lambda f=F, p=P: Implies(HasSup(f, p), Exists(lambda x=X: p(x)) & All(lambda x=X: Implies(p(x), f(x) <= Sup(f, p))))
)
def sup_exists(s: Scope, f: Term, p: Term) -> Reasons:
    meaning = definition(HasSup(f, p))
    return decide(meaning.formula.args[1], [meaning, s.prove(HasSup(f, p))])


@basic(lambda f=F, p=P, x=X: Implies(HasSup(f, p), p(x), f(x) <= Sup(f, p)))
def below_sup(s: Scope, f: Term, p: Term, x: Term) -> Reasons:
    return s.meet(sup_exists(f, p))


@basic(
    lambda f=F, p=P, c=Real: Implies(
        All(lambda x=X: Implies(p(x), f(x) <= c)), Exists(lambda x=X: p(x)), HasSup(f, p) & (Sup(f, p) <= c)
    )
)
def sup_below(s: Scope, f: Term, p: Term, c: Term) -> Reasons:
    y, _ = example(s.prove(Exists(lambda x=X: p(x))))
    return s.meet(has_sup(f, p, c, y)), s.meet(axiom("supremum", f, p, c, y))


@basic(
    lambda f=F, p=P, scale=Real, c=Real: Implies(
        All(lambda x=X: Implies(p(x), scale * f(x) <= c)),
        Exists(lambda x=X: p(x)),
        scale >= 0,
        scale * Sup(f, p) <= c,
    )
)
def scaled_sup_below(s: Scope, f: Term, p: Term, scale: Term, c: Term) -> Reasons:
    y, _ = example(somewhere := s.prove(Exists(lambda x=X: p(x))))
    with s.local():
        s.assume(scale > 0)
        divided = s.meet(sup_below(f, p, c / scale), None, somewhere)
    return discharge(scale > 0, divided), scale * f(y) <= c


@basic(
    lambda f=F, p=P, b=Real: Implies(
        All(lambda x=X: Implies(p(x), abs(f(x)) <= b)), Exists(lambda x=X: p(x)), abs(Sup(f, p)) <= b
    )
)
def size_of_sup(s: Scope, f: Term, p: Term, b: Term) -> Reasons:
    y, _ = example(s.prove(Exists(lambda x=X: p(x))))
    return s.meet(axiom("supremum", f, p, b, y))


@basic(
    lambda u=Vec(X), v=Vec(X), a=Real, b=Real: Implies(
        abs(inner(u, u)) <= a, abs(inner(v, v)) <= b, abs(inner(u, v)) <= a + b
    )
)
def size_of_inner(s: Scope, u: Term, v: Term, a: Term, b: Term) -> Reasons:
    return axiom("square", u + v), axiom("square", u - v)


size_of_square = evident(
    "size_of_square", lambda v=Vec(X), b=Real: Implies(abs(norm(v)) <= b, abs(inner(v, v)) <= b * b)
)

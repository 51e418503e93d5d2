"""Averages under laws that are built in stages: images, pairs, coins and runs of draws."""

from typing import Any

from certbound.kernel.lemmas.events import average
from certbound.kernel.lemmas.sums import difference, mean_as_sum
from certbound.kernel.reasoning.basics import axiom, example, instance
from certbound.kernel.reasoning.events import Events
from certbound.kernel.reasoning.functions import exp_equal
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import (
    TRUE,
    All,
    Below,
    Bind,
    Bool,
    Choose,
    Coin,
    Dirac,
    E,
    Fn,
    Image,
    Implies,
    Integrable,
    Joint,
    Law,
    Mean,
    Nat,
    Pair,
    Product,
    Real,
    Run,
    Set,
    Sum,
    Term,
    Uniform,
    exp,
    first,
    independent,
    lift,
    named,
    pair,
    put,
    second,
)
from certbound.trusted.logic.definitions import F, Seq, W, X, unfold
from certbound.trusted.logic.rules import decide, definition

Y = Set("Y")
Kernel, Statistic = Fn(Nat, Seq, Law(X)), Fn(Seq, Real)


def Finite(law: Term) -> Term:
    """Every function is integrable."""
    return named("Finite", r"\operatorname{finite}", All(lambda f=Fn(law.sort.args[0], Real): Integrable(law, f)), law)


def size_of(f: Any) -> Any:
    return lambda x: abs(f(x))


@basic(
    lambda mu=Law(W), h=Fn(W, X), f=F: (
        Integrable(Image(mu, h), f).eq(Integrable(mu, lambda y: f(h(y))))
        & Implies(Integrable(mu, lambda y: f(h(y))), E(Image(mu, h), f).eq(E(mu, lambda y: f(h(y)))))
    ),
    Events,
)
def image(s: Events, mu: Term, h: Term, f: Term) -> Reasons:
    point, pulled = lift(lambda y=W: Dirac(h(y))), lift(lambda y=W: f(h(y)))
    same = s.equal(lift(lambda y=W: E(point(y), f)), pulled)
    sizes = s.equal(lift(lambda y=W: E(point(y), size_of(f))), size_of(pulled))
    with s.local():
        exists = s.prove(All(lambda y=W: Integrable(point(y), f)), lambda y: axiom("dirac", h(y), f))
        larger = s.prove(Implies(Integrable(mu, pulled), Integrable(mu, size_of(pulled))))
    facts = [
        same,
        sizes,
        exists,
        larger,
        definition(Image(mu, h)),
        axiom("fubini", mu, point, f),
        axiom("tonelli", mu, point, f),
    ]
    return decide(image.formula_at(mu, h, f), facts)


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), h=Fn(W, X, Y), f=Fn(Y, Real): Implies(
        All(lambda y=W: Integrable(K(y), lambda x: f(h(y, x)))),
        Integrable(mu, lambda y: E(K(y), lambda x: abs(f(h(y, x))))),
        Integrable(_staged(mu, K, h), f),
    ),
    Events,
)
def staged_integrable(s: Events, mu: Term, K: Term, h: Term, f: Term) -> Reasons:
    stage = lift(lambda y=W: Image(K(y), h(y)))
    same = average(
        s,
        mu,
        lambda y: E(stage(y), size_of(f)).eq(E(K(y), lambda x: abs(f(h(y, x))))),
        lambda y: [image(K(y), h(y), size_of(f))],
    )
    return s.meet(axiom("tonelli", mu, stage, f), lambda y: image(K(y), h(y), f), same)


@basic(
    lambda mu=Law(W), K=Fn(W, Law(X)), h=Fn(W, X, Y), f=Fn(Y, Real): Implies(
        All(lambda y=W: Integrable(K(y), lambda x: f(h(y, x)))),
        Integrable(_staged(mu, K, h), f),
        _in_stages(_staged(mu, K, h), mu, K, h, f),
    ),
    Events,
)
def staged(s: Events, mu: Term, K: Term, h: Term, f: Term) -> Reasons:
    stage = lift(lambda y=W: Image(K(y), h(y)))
    s.know(whole := s.meet(axiom("fubini", mu, stage, f)))
    return whole, average(
        s, mu, lambda y: E(stage(y), f).eq(E(K(y), lambda x: f(h(y, x)))), lambda y: image(K(y), h(y), f)
    )


def _staged(mu: Term, K: Term, h: Any) -> Term:
    return Bind(mu, lambda y: Image(K(y), lambda x: h(y, x)))


def _in_stages(law: Term, mu: Term, K: Any, h: Any, f: Term) -> Term:
    inner = lift(lambda y=mu.sort.args[0]: E(K(y), lambda x: f(h(y, x))))
    return Integrable(mu, inner) & E(law, f).eq(E(mu, inner))


def _two_stages(law: Term, mu: Term, K: Any, h: Any, f: Term) -> tuple[Term, Term]:
    """Tonelli's theorem and Fubini's, for `law`: y is drawn from `mu`, then x from K(y), and they give h(y, x)."""
    each = All(lambda y=mu.sort.args[0]: Integrable(K(y), lambda x: f(h(y, x))))
    sizes = Integrable(mu, lambda y: E(K(y), lambda x: abs(f(h(y, x)))))
    return Implies(each, sizes, Integrable(law, f)), Implies(each, Integrable(law, f), _in_stages(law, mu, K, h, f))


@basic(lambda mu=Law(W), K=Fn(W, Law(X)), f=Fn(Pair(W, X), Real): _two_stages(Joint(mu, K), mu, K, pair, f)[0], Events)
def joint_integrable(s: Events, mu: Term, K: Term, f: Term) -> Reasons:
    return s.meet(staged_integrable(mu, K, lambda y, x: pair(y, x), f)), definition(Joint(mu, K))


@basic(lambda mu=Law(W), K=Fn(W, Law(X)), f=Fn(Pair(W, X), Real): _two_stages(Joint(mu, K), mu, K, pair, f)[1], Events)
def joint(s: Events, mu: Term, K: Term, f: Term) -> Reasons:
    s.know(meaning := definition(Joint(mu, K)))
    return s.meet(staged(mu, K, lambda y, x: pair(y, x), f)), meaning


@basic(
    lambda mu=Law(W), nu=Law(X), f=Fn(W, F): Implies(
        All(lambda y=W: Integrable(nu, f(y))),
        Integrable(mu, lambda y: E(nu, size_of(f(y)))),
        Integrable(nu, lambda x: E(mu, lambda y: f(y, x)))
        & E(nu, lambda x: E(mu, lambda y: f(y, x))).eq(E(mu, lambda y: E(nu, f(y)))),
    )
)
def swapped(s: Events, mu: Term, nu: Term, f: Term) -> Reasons:
    """Fubini's theorem for two independent draws."""
    return s.meet(axiom("swap", mu, nu, f))


@basic(
    lambda mu=Law(W), nu=Law(X), f=Fn(W, Real), g=F: Implies(
        Integrable(mu, f),
        Integrable(nu, g),
        Integrable(Joint(mu, lambda y: nu), lambda w: f(first(w)) * g(second(w)))
        & E(Joint(mu, lambda y: nu), lambda w: f(first(w)) * g(second(w))).eq(E(mu, f) * E(nu, g)),
    ),
    Events,
)
def independent_pair(s: Events, mu: Term, nu: Term, f: Term, g: Term) -> Reasons:
    product = lift(lambda w=Pair(W, X): f(first(w)) * g(second(w)))
    sizes = average(
        s,
        mu,
        lambda y: (abs(f(y)) * E(nu, size_of(g))).eq(E(nu, lambda x: abs(f(y) * g(x)))),
        lambda y: average(s, nu, lambda x: (abs(f(y)) * abs(g(x))).eq(abs(f(y) * g(x)))),
    )
    s.know(s.meet(joint_integrable(mu, lambda y: nu, product), None, sizes))
    return s.meet(joint(mu, lambda y: nu, product))


def filler(sort: Any) -> Term:
    """The sequence before any draw is made."""
    return Choose(lambda s=Fn(Nat, sort): TRUE)


def _last_draw(K: Term, n: Term, f: Term) -> tuple[Term, Term]:
    return _two_stages(Run(K, n + 1), Run(K, n), lambda s: K(n, s), lambda s, z: put(s, n, z), f)


@basic(
    lambda K=Kernel, n=Nat: (
        Run(K, 0).eq(Dirac(filler(X))) & Run(K, n + 1).eq(_staged(Run(K, n), K(n), lambda s, z: put(s, n, z)))
    )
)
def run_step(s: Events, K: Term, n: Term) -> Reasons:
    start, step, _ = unfold(Run(K, n)).args
    meanings = [definition(Run(K, k)) for k in (0, n, n + 1)]
    return axiom("iteration", start, step, n), meanings


@basic(lambda K=Kernel, f=Statistic: Integrable(Run(K, 0), f) & E(Run(K, 0), f).eq(f(filler(X))), Events)
def no_draws(s: Events, K: Term, f: Term) -> Reasons:
    return run_step(K, 0), axiom("dirac", filler(X), f)


@basic(lambda K=Kernel, n=Nat, f=Statistic: _last_draw(K, n, f)[0], Events)
def run_integrable(s: Events, K: Term, n: Term, f: Term) -> Reasons:
    return s.meet(staged_integrable(Run(K, n), K(n), lambda r, z: put(r, n, z), f)), run_step(K, n)


@basic(lambda K=Kernel, n=Nat, f=Statistic: _last_draw(K, n, f)[1], Events)
def last_draw(s: Events, K: Term, n: Term, f: Term) -> Reasons:
    """The tower rule: average over the last draw first."""
    s.know(step := run_step(K, n))
    return s.meet(staged(Run(K, n), K(n), lambda r, z: put(r, n, z), f)), step


@basic(
    lambda K=Kernel, n=Nat, f=Statistic, g=Statistic: Implies(
        All(lambda s=Seq: f(s) >= 0),
        All(lambda s=Seq: Integrable(K(n, s), _after(f, s, n)) & (E(K(n, s), _after(f, s, n)) <= g(s))),
        Integrable(Run(K, n), g),
        Integrable(Run(K, n + 1), f) & (E(Run(K, n + 1), f) <= E(Run(K, n), g)),
    ),
    Events,
)
def last_draw_at_most(s: Events, K: Term, n: Term, f: Term, g: Term) -> Reasons:
    def inner(r: Term) -> Term:
        return E(K(n, r), _after(f, r, n))

    s.know(s.prove(All(lambda r=Seq: inner(r) >= 0)))
    s.know(below := average(s, Run(K, n), lambda r: inner(r) <= g(r)))
    same = average(
        s,
        Run(K, n),
        lambda r: E(K(n, r), size_of(_after(f, r, n))).eq(inner(r)),
        lambda r: average(s, K(n, r), lambda z: abs(f(put(r, n, z))).eq(f(put(r, n, z)))),
    )
    s.know(s.meet(run_integrable(K, n, f), None, same))
    return below, s.meet(last_draw(K, n, f))


def _after(f: Term, s: Term, n: Term) -> Any:
    return lambda z: f(put(s, n, z))


@basic(lambda f=Fn(Bool, Real): Integrable(Coin, f) & E(Coin, f).eq((f(TRUE) + f(~TRUE)) / 2), Events)
def coin(s: Events, f: Term) -> Reasons:
    side = lift(lambda i=Nat: i.eq(0))
    return definition(Coin), image(Uniform(2), side, f), axiom("uniform", 2, lambda i: f(side(i)))


@basic(lambda K=Kernel, n=Nat: Implies(All(lambda t=Nat, s=Seq: Finite(K(t, s))), Finite(Run(K, n))), Events)
def finite_run(s: Events, K: Term, n: Term) -> Reasons:
    each = s.prove(All(lambda t=Nat, r=Seq: Finite(K(t, r))))

    def step(k: Term, f: Term) -> Reasons:
        earlier = instance(s.prove(Finite(Run(K, k))), lambda r: E(K(k, r), size_of(_after(f, r, k))))
        return s.meet(run_integrable(K, k, f), lambda r: instance(each, k, r, _after(f, r, k)), earlier)

    return instance(s.induct(lambda k: Finite(Run(K, k)), lambda f: no_draws(K, f), step), n)


@basic(
    lambda mu=Law(X), n=Nat, f=Fn(X, Nat, Real): Implies(
        Below(n, lambda i: Integrable(mu, lambda x: f(x, i))),
        Integrable(mu, lambda x: Sum(n, f(x)))
        & E(mu, lambda x: Sum(n, f(x))).eq(Sum(n, lambda i: E(mu, lambda x: f(x, i)))),
    ),
    Events,
)
def average_of_sum(s: Events, mu: Term, n: Term, f: Term) -> Reasons:
    def claim(k: Term) -> Term:
        total = lift(lambda x=X: Sum(k, f(x)))
        return Implies(k <= n, Integrable(mu, total) & E(mu, total).eq(Sum(k, lambda i: E(mu, lambda x: f(x, i)))))

    def step(k: Term) -> Reasons:
        s.know(s.meet(s.prove(claim(k))))
        return average(s, mu, lambda x: (Sum(k, f(x)) + f(x, k)).eq(Sum(k + 1, f(x))))

    return instance(s.induct(claim, average(s, mu, lambda x: Sum(0, f(x)).eq(0)), step), n)


@basic(
    lambda mu=Law(X), n=Nat, f=Fn(X, Nat, Real): Implies(
        Below(n, lambda i: Integrable(mu, lambda x: f(x, i))),
        n > 0,
        Integrable(mu, lambda x: Mean(n, f(x)))
        & E(mu, lambda x: Mean(n, f(x))).eq(Mean(n, lambda i: E(mu, lambda x: f(x, i)))),
    ),
    Events,
)
def average_of_mean(s: Events, mu: Term, n: Term, f: Term) -> Reasons:
    s.know(sums := s.meet(average_of_sum(mu, n, f)))
    same = average(s, mu, lambda x: (Sum(n, f(x)) / n).eq(Mean(n, f(x))), lambda x: mean_as_sum(n, f(x)))
    return sums, same, mean_as_sum(n, lambda i: E(mu, lambda x: f(x, i)))


@basic(
    lambda laws=Fn(Nat, Law(X)), n=Nat, f=Statistic, g=F: Implies(
        All(lambda s=Seq, z=X: f(put(s, n, z)).eq(f(s))),
        Integrable(independent(laws, n), f),
        Integrable(laws(n), g),
        Integrable(independent(laws, n + 1), lambda s: f(s) * g(s(n)))
        & E(independent(laws, n + 1), lambda s: f(s) * g(s(n))).eq(E(independent(laws, n), f) * E(laws(n), g)),
    ),
    Events,
)
def next_is_independent(s: Events, laws: Term, n: Term, f: Term, g: Term) -> Reasons:
    K, product = lift(lambda t=Nat, r=Seq: laws(t)), lift(lambda r=Seq: f(r) * g(r(n)))

    def factorised(change: Any) -> Any:
        def inside(r: Term) -> Reasons:
            return average(s, laws(n), lambda z: (change(f(r)) * change(g(z))).eq(change(product(put(r, n, z)))))

        def relation(r: Term) -> Term:
            return (change(f(r)) * E(laws(n), lambda z: change(g(z)))).eq(
                E(laws(n), lambda z: change(product(put(r, n, z))))
            )

        return inside, average(s, Run(K, n), relation, inside)

    (each, whole), (_, sizes) = factorised(lambda t: t), factorised(abs)
    s.know(s.meet(run_integrable(K, n, product), each, sizes))
    return s.meet(last_draw(K, n, product), each), whole


@basic(
    lambda laws=Fn(Nat, Law(X)), n=Nat, i=Nat, g=F: Implies(
        i < n,
        Integrable(laws(i), g),
        Integrable(independent(laws, n), lambda s: g(s(i)))
        & E(independent(laws, n), lambda s: g(s(i))).eq(E(laws(i), g)),
    ),
    Events,
)
def marginal(s: Events, laws: Term, n: Term, i: Term, g: Term) -> Reasons:
    row = lift(lambda r=Seq: g(r(i)))

    def claim(k: Term) -> Term:
        return Integrable(independent(laws, i + 1 + k), row) & E(independent(laws, i + 1 + k), row).eq(E(laws(i), g))

    later = s.induct(
        claim,
        s.meet(next_is_independent(laws, i, lambda r: 1, g)),
        lambda k: s.meet(next_is_independent(laws, i + 1 + k, row, lambda z: 1)),
    )
    rest, split = example(s.meet(difference(i + 1, n)))
    return instance(later, rest), split


@basic(
    lambda laws=Fn(Nat, Law(X)), n=Nat, g=Fn(Nat, F): Implies(
        Below(n, lambda i: Integrable(laws(i), g(i))),
        Integrable(independent(laws, n), lambda s: Product(n, lambda i: g(i, s(i))))
        & E(independent(laws, n), lambda s: Product(n, lambda i: g(i, s(i)))).eq(
            Product(n, lambda i: E(laws(i), g(i)))
        ),
    ),
    Events,
)
def average_of_product(s: Events, laws: Term, n: Term, g: Term) -> Reasons:
    def product(k: Any) -> Term:
        return lift(lambda r=Seq: Product(k, lambda i: g(i, r(i))))

    def claim(k: Term) -> Term:
        law = independent(laws, k)
        return Implies(
            k <= n, Integrable(law, product(k)) & E(law, product(k)).eq(Product(k, lambda i: E(laws(i), g(i))))
        )

    def step(k: Term) -> Reasons:
        s.know(earlier := s.meet(s.prove(claim(k))))
        s.know(split := s.meet(next_is_independent(laws, k, product(k), g(k))))
        law = independent(laws, k + 1)
        return earlier, split, average(s, law, lambda r: (product(k)(r) * g(k, r(k))).eq(product(k + 1)(r)))

    return instance(s.induct(claim, no_draws(lambda t=Nat, r=Seq: laws(t), product(0)), step), n)


@basic(lambda n=Nat, f=Fn(Nat, Real): exp(Sum(n, f)).eq(Product(n, lambda i: exp(f(i)))), Events)
def exp_of_sum(s: Events, n: Term, f: Term) -> Reasons:
    def step(k: Term) -> Reasons:
        return exp_equal(Sum(k + 1, f), Sum(k, f) + f(k))

    return instance(s.induct(lambda k: exp(Sum(k, f)).eq(Product(k, lambda i: exp(f(i)))), None, step), n)

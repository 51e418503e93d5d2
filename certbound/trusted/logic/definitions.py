"""The operators that statements are written in. Each is a name for the term given here."""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from certbound.trusted.logic import terms
from certbound.trusted.logic.sorts import Bool, Fn, Law, Nat, Real, Set, Vec, put_sorts
from certbound.trusted.logic.terms import SIGNATURES, A, C, Term, build, fit, lift, make, num, parameters

Operator = Callable[..., Term]
X, W = Set("X"), Set("W")
F, P, Seq = Fn(X, Real), Fn(X, Bool), Fn(Nat, X)
DEFINITIONS: dict[str, Term] = {}
# These are reasoned about through lemmas. The others are expanded on sight.
OPAQUE = {"Sum", "Product", "HasSup", "Argmin", "Image", "Joint", "Coin", "Run"}
OPAQUE |= {"Rademacher", "Total", "Summable", "Ridge"}


def operator(op: str) -> Operator:
    return partial(build, op)


def _define(name: str, function: Callable[..., Any]) -> Operator:
    variables, _ = parameters(function, A)
    SIGNATURES[name] = tuple(put_sorts(each.sort, {X: A, W: C}) for each in (*variables, function(*variables)))
    DEFINITIONS[name] = terms.substitute(lift(function), {}, {X: A, W: C})
    return operator(name)


def unfold(term: Term) -> Term:
    """What a defined operator stands for, at its arguments."""
    _, sorts = fit(SIGNATURES[term.op], term.args)
    return reduce(partial(make, "apply"), term.args, terms.substitute(DEFINITIONS[term.op], {}, sorts))


@cache
def plain(term: Term) -> Term:
    """`term` without abbreviations, and without the definitions that are expanded on sight."""
    if term.op == "named":
        return plain(term.args[0])
    if term.op in DEFINITIONS and term.op not in OPAQUE:
        return plain(unfold(term))
    return terms.rebuild(term, lambda arg, _: plain(arg))


def All(formula: Callable[..., Term]) -> Term:
    """All(lambda x=Real, k=Nat: ...)."""
    variables, _ = parameters(formula, A)
    return reduce(lambda body, each: make("All", terms.abstract(each, body)), reversed(variables), formula(*variables))


def Implies(*formulas: Term) -> Term:
    """The last formula holds if all the others do."""
    return reduce(lambda claim, premise: make("implies", premise, claim), reversed(formulas))


def And(*formulas: Term) -> Term:
    return reduce(partial(make, "and"), formulas) if formulas else TRUE


def Sup(values: Any, where: Any = None) -> Term:
    return build("Sup", values, where if where is not None else lambda x: TRUE)


If, Choose, Iterate, E, Integrable = map(operator, ("If", "Choose", "Iterate", "E", "Integrable"))
Dirac, Bind, Uniform, pair, inner, unit = map(operator, ("Dirac", "Bind", "Uniform", "pair", "inner", "unit"))

TRUE = _define("true", lambda: num(0).eq(0))()
_define("ge", lambda a=Real, b=Real: b <= a)
_define("gt", lambda a=Real, b=Real: ~(a <= b))
_define("lt", lambda a=Real, b=Real: ~(b <= a))
_define("ne", lambda a=X, b=X: ~a.eq(b))
_define("or", lambda p=Bool, q=Bool: Implies(~p, q))
Exists = _define("Exists", lambda p=P: ~All(lambda x=X: ~p(x)))
Below = _define("Below", lambda n=Nat, p=Fn(Nat, Bool): All(lambda i=Nat: Implies(i < n, p(i))))
Whole = _define("Whole", lambda x=Real: build("floor", x).eq(x))
Indicator = _define("Indicator", lambda p=Bool: If(p, 1, 0))
Sign = _define("Sign", lambda p=Bool: If(p, 1, -1))
Sum = _define("Sum", lambda n=Nat, f=Fn(Nat, Real): Iterate(num(0), lambda i, total: total + f(i), n))
Product = _define("Product", lambda n=Nat, f=Fn(Nat, Real): Iterate(num(1), lambda i, total: total * f(i), n))
_define("Inf", lambda f=F, p=P: -Sup(lambda x=X: -f(x), p))
HasSup = _define("HasSup", lambda f=F, p=P: Exists(p) & All(lambda x=X: Implies(p(x), f(x) <= Sup(f, p))))
Minimises = _define("Minimises", lambda f=F, x=X: All(lambda y=X: f(x) <= f(y)))
# A minimiser: `guess` if it is one. With a variable there, a theorem holds however ties are broken.
Argmin = _define("Argmin", lambda f=F, guess=X: If(Minimises(f, guess), guess, Choose(lambda x=X: Minimises(f, x))))

Pr = _define("Pr", lambda mu=Law(X), p=P: E(mu, lambda x: Indicator(p(x))))
Whp = _define("Whp", lambda mu=Law(X), delta=Real, p=P: Pr(mu, lambda x: ~p(x)) <= delta)
Var = _define("Var", lambda mu=Law(X), f=F: E(mu, lambda x: (f(x) - E(mu, f)) ** 2))
Mean = _define("Mean", lambda n=Nat, f=Fn(Nat, Real): E(Uniform(n), f))
Image = _define("Image", lambda mu=Law(X), h=Fn(X, W): Bind(mu, lambda x: Dirac(h(x))))
Joint = _define("Joint", lambda mu=Law(X), K=Fn(X, Law(W)): Bind(mu, lambda x: Image(K(x), lambda y: pair(x, y))))
Coin = _define("Coin", lambda: Image(Uniform(2), lambda i: i.eq(0)))()
put = _define("put", lambda s=Seq, i=Nat, z=X: lift(lambda j=Nat: If(j.eq(i), z, s(j))))
# The law of n draws, where draw t has the law K(t, the draws so far). Later places hold a fixed filler.
Run = _define(
    "Run",
    lambda K=Fn(Nat, Seq, Law(X)), n=Nat: Iterate(
        Dirac(Choose(lambda s=Seq: TRUE)), lambda t, law: Bind(law, lambda s: Image(K(t, s), lambda z: put(s, t, z))), n
    ),
)
independent = _define("independent", lambda laws=Fn(Nat, Law(X)), n=Nat: Run(lambda t=Nat, s=Seq: laws(t), n))
iid = _define("iid", lambda mu=Law(X), n=Nat: Run(lambda t=Nat, s=Seq: mu, n))
Rademacher = _define(
    "Rademacher",
    lambda n=Nat, g=Fn(X, Nat, Real): E(
        iid(Coin, n), lambda w: Sup(lambda h=X: Mean(n, lambda i: Sign(w(i)) * g(h, i)))
    ),
)

# A set is countable if some law gives each member a positive mass. A sum over it is an average under that law.
mass = _define("mass", lambda mu=Law(X), x=X: Pr(mu, lambda y: y.eq(x)))
Spreads = _define("Spreads", lambda mu=Law(X): All(lambda x=X: mass(mu, x) > 0))
SPREAD = Choose(lambda mu=Law(X): Spreads(mu))
Total = _define("Total", lambda f=F: E(SPREAD, lambda x: f(x) / mass(SPREAD, x)))
Summable = _define("Summable", lambda f=F: Spreads(SPREAD) & Integrable(SPREAD, lambda x: f(x) / mass(SPREAD, x)))

entry = _define("entry", lambda v=Vec(X), axis=X: inner(v, unit(axis)))
norm = _define("norm", lambda v=Vec(X): build("sqrt", inner(v, v)))
norm_1 = _define("norm_1", lambda v=Vec(X): Total(lambda axis=X: abs(entry(v, axis))))
norm_oo = _define("norm_oo", lambda v=Vec(X): Sup(lambda axis=X: abs(entry(v, axis))))
Solves = _define(
    "Solves",
    lambda n=Nat, x=Fn(Nat, Vec(X)), y=Fn(Nat, Real), penalty=Real, w=Vec(X): All(
        lambda v=Vec(X): Sum(n, lambda i: (y(i) - inner(w, x(i))) * inner(v, x(i))).eq(penalty * inner(w, v))
    ),
)
Ridge = _define(
    "Ridge", lambda n=Nat, x=Fn(Nat, Vec(X)), y=Fn(Nat, Real), c=Real: Choose(lambda w=Vec(X): Solves(n, x, y, c, w))
)

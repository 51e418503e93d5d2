"""Ridge regression's equations have a solution: add one row at a time, by Sherman and Morrison's formula."""

from certbound.kernel.lemmas.sizes import same_value
from certbound.kernel.lemmas.sums import sum_step
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import axiom, example, instance, normalised
from certbound.kernel.reasoning.lemma import basic
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import All, Exists, Fn, Implies, Nat, Real, Ridge, Solves, Sum, Term, Vec, inner, lift
from certbound.trusted.logic.definitions import X
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import decide, definition

Rows = Fn(Nat, Vec(X))


def _form(n: Term, x: Term, c: Term, w: Term, v: Term) -> Term:
    return Sum(n, lambda i: inner(w, x(i)) * inner(v, x(i))) + c * inner(w, v)


def _solves(n: Term, x: Term, c: Term, b: Term, w: Term) -> Term:
    return All(lambda v=Vec(X): _form(n, x, c, w, v).eq(inner(b, v)))


def _solvable(n: Term, x: Term, c: Term, b: Term) -> Term:
    return Exists(lambda w=Vec(X): _solves(n, x, c, b, w))


def _updated(w: Term, z: Term, row: Term) -> Term:
    return w - inner(w, row) / (1 + inner(z, row)) * z


@basic(
    lambda n=Nat, x=Rows, c=Real, b=Vec(X), w=Vec(X), z=Vec(X): Implies(
        _solves(n, x, c, b, w), _solves(n, x, c, x(n), z), c > 0, _solves(n + 1, x, c, b, _updated(w, z, x(n)))
    ),
    Automatic,
)
def one_more_row(s: Automatic, n: Term, x: Term, c: Term, b: Term, w: Term, z: Term) -> Reasons:
    for_target, for_row = s.prove(_solves(n, x, c, b, w)), s.prove(_solves(n, x, c, x(n), z))
    energy = s.prove(Sum(n, lambda i: inner(z, x(i)) * inner(z, x(i))) >= 0)
    sign, new = s.prove(inner(z, x(n)) >= 0, [instance(for_row, z), energy]), _updated(w, z, x(n))

    def along(v: Term) -> Reasons:
        facts = (
            sign,
            instance(for_target, v),
            instance(for_row, v),
            sum_step(n, lambda i: inner(new, x(i)) * inner(v, x(i))),
        )
        goal = _form(n + 1, x, c, new, v).eq(inner(b, v))
        return decide(normal(goal), map(normalised, facts), "general")

    return s.prove(_solves(n + 1, x, c, b, new), along)


@basic(lambda n=Nat, x=Rows, c=Real, b=Vec(X): Implies(c > 0, _solvable(n, x, c, b)), Automatic)
def invertible(s: Automatic, n: Term, x: Term, c: Term, b: Term) -> Reasons:
    def claim(k: Term) -> Term:
        return All(lambda target=Vec(X): _solvable(k, x, c, target))

    def base(target: Term) -> Reasons:
        return s.witness(_solvable(lift(0, Nat), x, c, target), (1 / c) * target)

    def step(k: Term, target: Term) -> Reasons:
        (w, for_target), (z, for_row) = (example(instance(s.prove(claim(k)), each)) for each in (target, x(k)))
        solved = s.meet(one_more_row(k, x, c, target, w, z), for_target, for_row)
        return s.witness(_solvable(k + 1, x, c, target), _updated(w, z, x(k)), solved)

    return instance(s.induct(claim, base, step), n, b)


@basic(lambda n=Nat, x=Rows, y=Fn(Nat, Real): Exists(lambda b=Vec(X): _stands_for(n, x, y, b)), Automatic)
def combination(s: Automatic, n: Term, x: Term, y: Term) -> Reasons:
    def claim(k: Term) -> Term:
        return Exists(lambda b=Vec(X): _stands_for(k, x, y, b))

    def step(k: Term) -> Reasons:
        b, earlier = example(s.prove(claim(k)))
        return s.witness(claim(k + 1), b + y(k) * x(k), lambda v: instance(earlier, v))

    return instance(s.induct(claim, s.witness(claim(lift(0, Nat)), 0 * x(0)), step), n)


def _stands_for(n: Term, x: Term, y: Term, b: Term) -> Term:
    return All(lambda v=Vec(X): inner(b, v).eq(Sum(n, lambda i: y(i) * inner(v, x(i)))))


@basic(lambda n=Nat, x=Rows, y=Fn(Nat, Real), c=Real: Implies(c > 0, Solves(n, x, y, c, Ridge(n, x, y, c))), Automatic)
def ridge_solves(s: Automatic, n: Term, x: Term, y: Term, c: Term) -> Reasons:
    b, target = example(combination(n, x, y))
    w, solution = example(s.meet(invertible(n, x, c, b)))
    solves, meaning = lift(lambda v=Vec(X): Solves(n, x, y, c, v)), definition(Ridge(n, x, y, c))
    chosen = s.meet(axiom("choice", solves, w), lambda v: [instance(target, v), instance(solution, v)], count=1)
    return decide(solves(Ridge(n, x, y, c)), [chosen, meaning, same_value(solves, *meaning.formula.args)])

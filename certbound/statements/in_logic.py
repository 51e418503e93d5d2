"""What the terms about one sample and one class mean in the logic.

A test point is an input x, drawn from `inputs`, and all that is still random given x, drawn from `noise(x)`. So what a
term depends on is which of x, u, S, f, v1 and v2 are free in it.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

from certbound import logic
from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.logic import Bool, Fn, Law, Nat, Pair, Real, Set, Term, Vec, first, second, var
from certbound.statements.terms import MEMBERS, SCOPES, depends, unfold
from certbound.trusted.logic.terms import abstract, build, fresh, from_formula, make, substitute

Input, Noise, Member, Axis = Set("X"), Set("U"), Set("H"), Set("D")
Point, Corner = Pair(Input, Noise), Pair(Bool, Axis)

inputs, noise, n = var("P", Law(Input)), var("Q", Fn(Input, Law(Noise))), var("n", Nat)
x, u, S, f = var("X", Input), var("U", Noise), var("S", Fn(Nat, Point)), var("f", Member)
v1, v2 = var("v1", Corner), var("v2", Corner)
VARYING = (f, v1, v2, x, u)
point_law = logic.Joint(inputs, noise)
sample_law = logic.iid(point_law, n)

label, loss = var("Y", Fn(Input, Noise, Real)), var("loss", Fn(Member, Input, Noise, Real))
predict, features = var("predict", Fn(Member, Input, Real)), var("Phi", Fn(Input, Vec(Axis)))
code, intercept = var("c", Fn(Member, Real)), var("intercept", Fn(Member, Real))
weights = var("w", Fn(Member, Vec(Axis)))
dimension = logic.Total(lambda axis=Axis: 1)


@cache
def meaning(formula: Expr | Relation) -> Term:
    return from_formula(formula, _special)


def embedded(term: Term) -> Expr:
    """A formula that means `term`."""
    return Expr("embedded", label=term)


def everywhere(relation: Relation) -> Term:
    """A hypothesis holds for every f, and at every point of a set that has probability 1."""
    return for_all(VARYING, meaning(relation))


def premises(hypotheses: Iterable[Relation], integers: Iterable[str]) -> tuple[Term, ...]:
    whole = (logic.Whole(var(name)) for name in integers if name != "n")
    return (n >= 1, *whole, *(each for each in map(everywhere, hypotheses) if S not in each.free))


def conclusion(claim: Relation, hypotheses: Iterable[Relation], failure: Expr | None, uniform: bool) -> Term:
    """A hypothesis about the sample limits the samples that the claim speaks of."""
    limits = [each for each in map(everywhere, hypotheses) if S in each.free]
    if failure is None:
        return for_all([S], logic.Implies(*limits, everywhere(claim)))
    event = logic.Implies(*limits, for_all(VARYING if uniform else VARYING[1:], meaning(claim)))
    return for_all([] if uniform else [f], logic.Whp(sample_law, meaning(failure), abstract(S, event)))


def at_point(point: Term) -> dict[Term, Term]:
    return {x: first(point), u: second(point)}


def of_point(body: Term) -> Term:
    """`body` as a function of the test point."""
    point = fresh(Point, "z")
    return abstract(point, substitute(body, at_point(point)))


def of_row(body: Term) -> Term:
    """`body` as a function of the row of the sample that stands in for the test point."""
    return logic.lift(lambda i=Nat: of_point(body)(S(i)))


def indices(body: Term) -> list[Term]:
    """What a supremum of `body` ranges over."""
    return [each for each in (f, v1, v2) if each in body.free] or [f]


def index_of(values: Sequence[Term]) -> Term:
    """Several indices as one, in nested pairs."""
    return reduce(logic.pair, values)


def new_index(over: Sequence[Term]) -> tuple[Term, dict[Term, Term]]:
    """A variable that stands for all of `over`, and the part of it that stands for each."""
    index = rest = fresh(index_of(over).sort, "v" if len(over) > 1 else over[0].label)
    parts = {}
    for each in reversed(over[1:]):
        parts[each], rest = second(rest), first(rest)
    return index, {over[0]: rest, **parts}


def of_indices(body: Term, over: Sequence[Term] = ()) -> Term:
    """`body` as a function of its indices."""
    index, parts = new_index(over or indices(body))
    return abstract(index, substitute(body, parts))


def for_all(variables: Iterable[Term], formula: Term) -> Term:
    """`formula` for all values of those of `variables` that it mentions."""
    mentioned = [each for each in variables if each in formula.free]
    return reduce(lambda body, each: make("All", abstract(each, body)), reversed(mentioned), formula)


def tie_break(minimiser: Expr) -> Term:
    """The variable that chooses among equally good predictors. It may use the sample if the objective does."""
    by_sample = "S" in depends(minimiser)
    return var(f"choice#{unfold(minimiser)}", Fn(S.sort, Member) if by_sample else Member)


def corner(which: Term, radius: Term) -> Term:
    return (logic.Sign(first(which)) * radius) * logic.unit(second(which))


@cache
def _special(term: Expr) -> Term | None:
    if term.op == "named":
        return meaning(term.args[0])
    if term.op == "embedded":
        return term.label
    if term.op == "var" and term.label == "n":
        return logic.real(n)
    if term.op not in SCOPES or term.op == "kl_inverse":
        return None
    args = [meaning(arg) for arg in term.args]
    try:
        return _predictor(term, *args) if term.op in MEMBERS else _part(term, *args)
    except (InputError, KeyError, ValueError) as error:
        raise InputError(f"{term} is ill-formed: it mixes up numbers, predictors and vectors.") from error


def _predictor(term: Expr, *args: Term) -> Term:
    if term.op != "argmin":
        return f if term.op == "f" else var(f"{term.label}#fixed", Member)
    (objective,), guess = args, tie_break(term)
    if objective.free & {x, u, v1, v2}:
        raise InputError("A minimiser cannot depend on the test point or a vertex.")
    return logic.Argmin(abstract(f, objective), guess if guess.sort == Member else guess(S))


def _part(term: Expr, *args: Term) -> Term:
    match term.op, args:
        case "E", (body,):
            return logic.E(point_law, of_point(body))
        case "Cond", (body,):
            return logic.E(noise(x), abstract(u, body))
        case "Mean", (body,):
            return logic.Mean(n, of_row(body))
        case "ES", (body,):
            return logic.E(sample_law, abstract(S, body))
        case "ClassSum", (body,):
            return logic.Total(abstract(f, body))
        case "Sup", (body,):
            return logic.Sup(of_indices(body))
        case "Rad", (body,):
            return logic.Rademacher(n, of_indices(of_row(body)))
        case "gaffke", (body, top, delta):
            return build("gaffke", n, of_row(body), top, delta)
        case "Y", ():
            return label(x, u)
        case "of_input", ():
            return var(f"{term.label}#input", Fn(Input, Real))(x)
        case "loss" | "predict", (member,):
            return loss(member, x, u) if term.op == "loss" else predict(member, x)
        case "code" | "intercept" | "weights", (member,):
            return {"code": code, "intercept": intercept, "weights": weights}[term.op](member)
        case "features" | "dimension", ():
            return features(x) if term.op == "features" else dimension
        case "vertex", (radius,) if not radius.free & {x, u, S, f, v1, v2}:
            return corner({1: v1, 2: v2}[term.label], radius)
        case "ridge", (penalty,) if not penalty.free & {x, u, S, f, v1, v2}:
            return build("Ridge", n, of_row(features(x)), of_row(label(x, u)), penalty)
        case "minus", (left, right) if left.sort.kind == "Vec":
            return left - right
        case "scaled" | "tensor" | "inner", _:
            return make(term.op, *args)
        case "norm", (vector,):
            return make({1: "norm_1", 2: "norm", "oo": "norm_oo"}[term.label], vector)
    raise InputError(f"{term} has no meaning.")

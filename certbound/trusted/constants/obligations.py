"""What must be proved of an edge. Each function yields alternative plans, any one of which shows its statement."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from certbound.trusted.constants.problem import Locus, Problem, names_in
from certbound.trusted.constants.replay import Plan, defined, plan
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.formulas.domain import is_infinite, is_integer, necessities
from certbound.trusted.formulas.expr import ZERO, Expr, Relation
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.ring import require


@dataclass(frozen=True)
class Barrier:
    """The claim fails on the locus whenever the unknown is beyond the value."""

    value: Expr
    locus: Locus
    primitives: tuple[Primitive, ...] = ()


def possible(assumptions: tuple[Relation, ...], integers: frozenset[str]) -> Iterator[Plan]:
    yield [("", Question((ZERO.eq(0),), assumptions, integers))]


def meaningful(problem: Problem) -> Iterator[Plan]:
    """The parts of the claims that do not involve the unknown are defined."""
    parts = (node for claim in problem.claims for node in claim.gap.outer_subterms() if not is_infinite(node))
    fixed = (part for part in parts if problem.unknown not in part.free)
    yield plan("", defined(*fixed), problem.assumptions, problem.integers)


def holding(problem: Problem, edge: Relation) -> Iterator[Plan]:
    """The claims hold wherever the assumptions and `edge`, which is `unknown op value`, do."""
    value, integers, given = edge.right, problem.integers, (*problem.assumptions, edge)
    free = tuple(relation for relation in problem.assumptions if problem.unknown not in relation.free)
    at_edge = problem.fixed_at(problem.unknown, value).claims
    if problem.is_optimum:
        yield plan("The bound holds everywhere", at_edge, free, integers)
        return
    # An assumption excludes the points at which it is undefined, so the edge must not be allowed to do that.
    real = plan("The edge is a real number", defined(value), problem.standing, integers)
    if problem.quantified:
        # Prove the claims at the edge alone, and that moving away from it only helps.
        ranges = [relation.subs({problem.unknown: value}) for relation in problem.ranges if relation not in free]
        moved = [pair for pair in zip(problem.claims, at_edge, strict=True) if problem.unknown in pair[0].free]
        wider = [Relation(claim.gap, ">" if edge.strict else ">=", tight.gap) for claim, tight in moved]
        met = [claim.gap >= 0 if edge.strict and claim not in problem.claims else claim for claim in at_edge]
        outcome = "holds, or is an equality" if edge.strict else "holds"
        yield [
            *real,
            *plan(f"The range is no wider if {edge} than at the edge", ranges, given, integers),
            *plan(f"It has more room if {edge} than at the edge", wider, given, integers),
            *plan(f"At {edge.left} = {value} it {outcome}", met, (*free, *ranges), integers),
        ]
    yield real + plan(f"The claim holds if {edge}", problem.claims, given, integers)


def blocking(problem: Problem, side: int, barrier: Barrier) -> Iterator[Plan]:
    """The barrier is one. For an optimum at a point, that is because the point reaches the value."""
    if is_infinite(barrier.value):
        yield from _failing(problem, (), barrier)
    elif problem.is_optimum and not problem.is_path(barrier.locus):
        reached = Relation(problem.claims[0].left, ">=" if side > 0 else "<=", barrier.value).subs(barrier.locus)
        claims = [*_membership(problem, barrier.locus), reached]
        yield plan(f"It is reached {_place(problem, barrier.locus)}", claims, problem.standing, problem.integers)
    else:
        yield from _failing(problem, (problem.edge(side, barrier.value).negated(),), barrier)


def excluding(problem: Problem, value: Expr, barrier: Barrier) -> Iterator[Plan]:
    """The claim fails at the value itself, or the optimum is never reached."""
    at_edge = problem.fixed_at(problem.unknown, value)
    if problem.is_optimum:
        strict = replace(at_edge.claims[0], op=at_edge.claims[0].op[0])
        yield plan("It is never reached", [strict], problem.assumptions, problem.integers)
    else:
        locus = {name: part.subs({problem.unknown: value}) for name, part in barrier.locus.items()}
        yield from _failing(at_edge, (), replace(barrier, locus=locus))


def _failing(problem: Problem, beyond: tuple[Relation, ...], barrier: Barrier) -> Iterator[Plan]:
    """Wherever the standing assumptions and `beyond` hold, some claim is false or undefined on the locus."""
    locus, given, integers = barrier.locus, (*problem.standing, *beyond), problem.integers
    far, place = Far(region(given, integers | {problem.far}), problem.far, barrier.primitives), _place(problem, locus)
    inside = [*far.needs, *(need for relation in _membership(problem, locus) for need in far.establishes(relation))]
    allowed = plan(f"The assumptions hold {place}", inside, given, integers)
    purpose = " ".join(filter(None, ["The claim fails", place, *(f"if {relation}" for relation in beyond)]))
    for claim in (claim.subs(locus) for claim in problem.claims):
        if problem.far in claim.free:
            for measure in far.measures(claim):
                yield allowed + plan(f"{purpose}, by the sign of the leading term", [measure < 0], given, integers)
        else:
            needs = (need for need in necessities(claim.gap) if not far.where.goal(need).is_evident())
            yield allowed + plan(purpose, [claim.negated()], (*given, *needs), integers)


def _membership(problem: Problem, locus: Locus) -> list[Relation]:
    """That the locus lies in the range. It must give each quantified variable a value, and an integer a whole one."""
    require(locus.keys() == set(problem.quantified) and names_in(*locus.values()).isdisjoint(locus), "no such locus")
    whole = problem.integers | {problem.far}
    require(all(is_integer(locus[name], whole) for name in problem.integers & locus.keys()), "the locus is not whole")
    return [*defined(*locus.values()), *(relation.subs(locus) for relation in problem.ranges)]


def _place(problem: Problem, locus: Locus) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in locus.items())
    return f"at {values} for large {problem.far}" if problem.is_path(locus) else values and f"at {values}"

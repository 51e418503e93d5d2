"""The one place where a derived value is accepted: each answer is translated into questions, whose proofs are replayed.

A function that returns several plans offers alternatives, any one of which shows its statement.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from certbound.trusted.constants.problem import Locus, Problem, names_in
from certbound.trusted.constants.replay import Link, Plan, Replay, chain, defined, plan
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.formulas.domain import is_infinite, is_integer, necessities
from certbound.trusted.formulas.expr import ZERO, Expr, Relation, num, oo, var
from certbound.trusted.formulas.functions import Max, Min, call
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.ring import require

Ends = tuple[Decimal, Decimal]


@dataclass(frozen=True)
class Barrier:
    """The claim fails on the locus whenever the unknown is beyond the value."""

    value: Expr
    locus: Locus
    primitives: tuple[Primitive, ...] = ()


@dataclass(frozen=True)
class Edge:
    """The claim holds above (side 1) or below the tightest of the barriers, or else past the good one of the `ends`."""

    side: int
    barriers: tuple[Barrier, ...]
    links: tuple[Link, ...] = ()  # why it holds there
    strict: bool = False  # the value itself is not said to work
    excluded: bool = False  # it is said not to
    ends: Ends | None = None

    @property
    def value(self) -> Expr:
        values = [barrier.value for barrier in self.barriers]
        return values[0] if len(values) == 1 else (Max if self.side > 0 else Min)(*values)


@dataclass(frozen=True)
class Split:
    """The assumption `closed`, that `name` is at least or at most `end`, is taken as a strict case and an equal one."""

    closed: Relation
    name: str
    end: Expr
    inside: Edge | Split
    boundary: Edge | Split


@dataclass(frozen=True)
class Finding:
    direction: str  # of the unknown, or of the formula, to the value
    value: Expr | None = None
    enclosure: Ends | None = None
    attained: bool | None = None  # None if that is not proved either way
    point: Locus = field(default_factory=dict)  # where the claim is tight or the optimum is reached


def possible(problem: Problem, *sides: Relation) -> Plan:
    """The assumptions can be met, and allow the unknown on each side. Of an empty side, anything can be proved."""
    doubtful = sides if problem.unknown in names_in(*problem.standing) else ()
    settings = [problem.assumptions, *((*problem.standing, side) for side in doubtful)]
    return [Question((ZERO.eq(0),), assumptions, problem.integers) for assumptions in settings]


def meaningful(problem: Problem) -> Plan:
    """The parts of the claims that do not involve the unknown are defined."""
    parts = (node for claim in problem.claims for node in claim.gap.outer_subterms() if not is_infinite(node))
    return plan(
        defined(*(part for part in parts if problem.unknown not in part.free)), problem.assumptions, problem.integers
    )


def holding(problem: Problem, edge: Relation, links: tuple[Link, ...]) -> Plan:
    """The claims hold wherever the assumptions and `edge`, which is `unknown op value`, do."""
    if problem.is_optimum:
        return chain(links, problem.fixed_at(problem.unknown, edge.right).claims, problem.assumptions, problem.integers)
    # An assumption excludes the points at which it is undefined, so the edge must not be allowed to do that.
    real = plan(defined(edge.right), problem.standing, problem.integers)
    return real + chain(links, problem.claims, (*problem.assumptions, edge), problem.integers)


def blocking(problem: Problem, side: int, barrier: Barrier) -> Iterator[Plan]:
    """The barrier is one. For an optimum at a point, that is because the point reaches the value."""
    if is_infinite(barrier.value):
        yield from _failing(problem, (), barrier)
    elif problem.is_optimum and not problem.is_path(barrier.locus):
        reached = Relation(problem.claims[0].left, ">=" if side > 0 else "<=", barrier.value).subs(barrier.locus)
        _, inside = _entering(problem, problem.standing, barrier)
        yield plan([*inside, reached], problem.standing, problem.integers)
    else:
        yield from _failing(problem, (problem.edge(side, barrier.value).negated(),), barrier)


def excluding(problem: Problem, value: Expr, barrier: Barrier) -> Iterator[Plan]:
    """The claim fails at the value itself, or the optimum is never reached."""
    at_edge = problem.fixed_at(problem.unknown, value)
    if problem.is_optimum:
        yield plan([replace(at_edge.claims[0], op=at_edge.claims[0].op[0])], problem.assumptions, problem.integers)
    else:
        locus = {name: part.subs({problem.unknown: value}) for name, part in barrier.locus.items()}
        yield from _failing(at_edge, (), replace(barrier, locus=locus))


def _entering(problem: Problem, given: tuple[Relation, ...], barrier: Barrier) -> tuple[Far, list[Relation]]:
    """The far end of the locus, and what puts that within the range of the quantified variables."""
    require(barrier.locus.keys() == set(problem.quantified), "the locus is one of other variables")
    far = Far(region(given, problem.integers | {problem.far}), problem.far, barrier.primitives)
    # An estimate takes the limits to be in order, and an integral has a value even where they are not.
    limits = (primitive.total.args[1:] for primitive in barrier.primitives if primitive.total.op == "Integral")
    ordered = [lower <= upper for lower, upper in limits if not (is_infinite(lower) or is_infinite(upper))]
    needs = far.needs + [need for relation in ordered for need in far.establishes(relation)]
    return far, needs + far.admits(barrier.locus, problem.ranges, problem.integers)


def _failing(problem: Problem, beyond: tuple[Relation, ...], barrier: Barrier) -> Iterator[Plan]:
    """Wherever the standing assumptions and `beyond` hold, some claim is false or undefined on the locus."""
    given, integers = (*problem.standing, *beyond), problem.integers
    far, inside = _entering(problem, given, barrier)
    allowed = plan(inside, given, integers)
    for claim in (claim.subs(barrier.locus) for claim in problem.claims):
        if problem.far in claim.free:
            yield from (allowed + plan([measure < 0], given, integers) for measure in far.measures(claim))
        else:
            needs = (need for need in necessities(claim.gap) if not far.where.goal(need).is_evident())
            yield allowed + plan([claim.negated()], (*given, *needs), integers)


def confirm_edge(problem: Problem, answer: Edge | Split, replay: Replay) -> Finding:
    replay.one_of([possible(problem)])
    real = _confirm(problem.relaxed(), answer, replay)
    if problem == problem.relaxed() or real.value is None or is_infinite(real.value) or real.attained is None:
        return real
    up, down = call("ceiling", real.value), call("floor", real.value)
    last = {">=": up, ">": down + 1, "<=": down, "<": up - 1}[real.direction]
    return Finding(real.direction[0] + "=", last, attained=True)


def _confirm(problem: Problem, answer: Edge | Split, replay: Replay) -> Finding:
    if isinstance(answer, Split):
        return _confirm_split(problem, answer, replay)
    side, value = answer.side, answer.value
    fits = not problem.is_optimum or (problem.claims[0].op == ("<=" if side > 0 else ">=") and not answer.strict)
    require(side in (1, -1) and fits and value.free <= set(problem.parameters), "that is no edge of this problem")
    direction = problem.claims[0].op if problem.is_optimum else problem.edge(side, value, answer.strict).op
    outer, inner = (num(Fraction(end)) for end in answer.ends[::side]) if answer.ends else (value, value)
    require(outer is value, "the barrier is not at the end of the enclosure")
    good, bad = problem.edge(side, inner, answer.strict), problem.edge(side, outer, answer.strict).negated()
    nowhere = value is (oo if side > 0 else -oo)
    if problem.unknown in problem.integers and not nowhere:
        require(is_integer(value, problem.integers) and not answer.ends, "the edge of an integer is not whole")
    replay.one_of(
        [meaningful(problem) if nowhere else holding(problem, good, answer.links) + possible(problem, good, bad)]
    )
    for barrier in answer.barriers:
        replay.one_of(blocking(problem, side, barrier))
    if nowhere:
        return Finding(direction, value, attained=False)
    if answer.ends:
        return Finding(direction, enclosure=answer.ends)
    if answer.excluded:
        replay.one_of(excluding(problem, value, answer.barriers[0]))
    locus, paths = answer.barriers[0].locus, any(problem.is_path(barrier.locus) for barrier in answer.barriers)
    reached = not (paths if problem.is_optimum else answer.strict)
    single = not paths and len(answer.barriers) == 1 and problem.unknown not in names_in(*locus.values())
    attained = True if reached else False if answer.excluded else None
    return Finding(direction, value, attained=attained, point=locus if single else {})


def _confirm_split(problem: Problem, split: Split, replay: Replay) -> Finding:
    """One formula is the edge in both cases."""
    closed, name, end = split.closed, split.name, split.end
    bounds_a_parameter = {closed.left, closed.right} == {var(name), end} and closed.free <= set(problem.parameters)
    require(closed in problem.standing and closed.op in ("<=", ">=") and bounds_a_parameter, "no such assumption")
    inside = _confirm(problem.opened(closed), split.inside, replay)
    boundary = _confirm(problem.fixed_at(name, end), split.boundary, replay)
    agree = inside.value and inside.value.subs({name: end}) is boundary.value and inside.direction == boundary.direction
    require(agree and name not in end.free, "the cases do not fit together")
    return replace(inside, attained=inside.attained if inside.attained == boundary.attained else None, point={})


def equalling(expr: Expr, answer: Expr | Ends, given: tuple[Relation, ...], integers: frozenset[str]) -> Question:
    if isinstance(answer, Expr):
        return Question((expr.eq(answer),), given, integers)
    return Question((num(Fraction(answer[0])) <= expr, expr <= num(Fraction(answer[1]))), given, integers)


def confirm_value(
    expr: Expr, answer: Expr | Ends, given: tuple[Relation, ...], integers: frozenset[str], replay: Replay
) -> Finding:
    replay.one_of([[equalling(expr, answer, given, integers)]])
    return Finding("==", answer) if isinstance(answer, Expr) else Finding("==", enclosure=answer)


def sufficing(problem: Problem, value: Expr, links: tuple[Link, ...]) -> Plan:
    """The value is defined whatever the unknown, and the claims hold from there on."""
    require(value.free <= set(problem.parameters), "the value depends on more than the parameters")
    edge, free = problem.edge(1, value), [r for r in problem.standing if problem.unknown not in r.free]
    from_there_on = chain(links, problem.claims, (*problem.assumptions, edge), problem.integers)
    return possible(problem, edge) + plan(defined(value), free, problem.integers) + from_there_on


def confirm_sufficient(problem: Problem, value: Expr, links: tuple[Link, ...], replay: Replay) -> Finding:
    replay.one_of([sufficing(problem, value, links)])
    is_rounded = problem.unknown in problem.integers and not is_integer(value, problem.integers)
    return Finding(">=", call("ceiling", value) if is_rounded else value)

"""The one place where a derived value is accepted. Each function raises Unproved unless the proofs show its answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from certbound.trusted.constants.obligations import Barrier, blocking, excluding, holding, meaningful, possible
from certbound.trusted.constants.problem import Locus, Problem, names_in
from certbound.trusted.constants.replay import Link, Plan, Replay, chain, defined, plan
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.expr import Expr, Relation, num, oo, var
from certbound.trusted.formulas.functions import Max, Min, call
from certbound.trusted.inequalities.ring import Unproved, require

Ends = tuple[Decimal, Decimal]


@dataclass(frozen=True)
class Edge:
    """The claim holds above (side 1) or below the tightest of the barriers, or else past the good one of the `ends`."""

    side: int
    barriers: tuple[Barrier, ...]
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


def confirm_edge(problem: Problem, answer: Edge | Split, replay: Replay) -> Finding:
    replay.one_of(possible(problem.assumptions, problem.integers))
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
    edge, nowhere = problem.edge(side, inner, answer.strict), value is (oo if side > 0 else -oo)
    replay.one_of(meaningful(problem) if nowhere else holding(problem, edge))
    for barrier in answer.barriers:
        replay.one_of(blocking(problem, side, barrier))
    if nowhere:
        return Finding(direction, value, attained=False)
    replay.one_of(two_sided(problem, edge, problem.edge(side, outer, answer.strict).negated()))
    if answer.ends:
        return Finding(direction, enclosure=answer.ends)
    if answer.excluded:
        replay.one_of(excluding(problem, value, answer.barriers[0]))
    locus, paths = answer.barriers[0].locus, any(problem.is_path(barrier.locus) for barrier in answer.barriers)
    reached = not (paths if problem.is_optimum else answer.strict)
    single = not paths and len(answer.barriers) == 1 and problem.unknown not in names_in(*locus.values())
    attained = True if reached else False if answer.excluded else None
    return Finding(direction, value, attained=attained, point=locus if single else {})


def two_sided(problem: Problem, *sides: Relation) -> Iterator[Plan]:
    """The assumptions allow the unknown on each side. Of an empty side, anything can be proved."""
    doubtful = sides if problem.unknown in names_in(*problem.standing) else ()
    yield [step for side in doubtful for step in next(possible((*problem.standing, side), problem.integers))]


def agreeing(problem: Problem, split: Split, inside: Expr, boundary: Expr) -> Iterator[Plan]:
    """The formula of the strict case gives the value of the equal one."""
    there, given = inside.subs({split.name: split.end}), problem.fixed_at(split.name, split.end).standing
    claims = [] if there is boundary else [there.eq(boundary)]
    yield plan(f"The formula gives that value where {split.name} = {split.end}", claims, given, problem.integers)


def _confirm_split(problem: Problem, split: Split, replay: Replay) -> Finding:
    closed, name, end = split.closed, split.name, split.end
    bounds_a_parameter = {closed.left, closed.right} == {var(name), end} and closed.free <= set(problem.parameters)
    require(closed in problem.standing and closed.op in ("<=", ">=") and bounds_a_parameter, "no such assumption")
    inside = _confirm(problem.opened(closed), split.inside, replay)
    boundary = _confirm(problem.fixed_at(name, end), split.boundary, replay)
    require(name not in end.free and inside.direction == boundary.direction, "the cases do not fit together")
    if inside.value is None or boundary.value is None:
        raise Unproved("an enclosure is not split")
    replay.one_of(agreeing(problem, split, inside.value, boundary.value))
    return replace(inside, attained=inside.attained if inside.attained == boundary.attained else None, point={})


def equalling(expr: Expr, answer: Expr | Ends, given: tuple[Relation, ...], integers: frozenset[str]) -> Iterator[Plan]:
    if isinstance(answer, Expr):
        yield plan("The two are equal", [expr.eq(answer)], given, integers)
    else:
        low, high = (num(Fraction(end)) for end in answer)
        yield plan("It lies between the ends", [low <= expr, expr <= high], given, integers)


def confirm_value(
    expr: Expr, answer: Expr | Ends, given: tuple[Relation, ...], integers: frozenset[str], replay: Replay
) -> Finding:
    replay.one_of(possible(given, integers))
    replay.one_of(equalling(expr, answer, given, integers))
    return Finding("==", answer) if isinstance(answer, Expr) else Finding("==", enclosure=answer)


def sufficing(problem: Problem, value: Expr, links: tuple[Link, ...]) -> Iterator[Plan]:
    """The value is defined whatever the unknown, and the claims hold from there on."""
    require(value.free <= set(problem.parameters), "the value depends on more than the parameters")
    edge, free = problem.edge(1, value), [r for r in problem.standing if problem.unknown not in r.free]
    real = plan("", defined(value), free, problem.integers)
    for steps in chain(links, problem.claims, (*problem.assumptions, edge), problem.integers):
        yield real + steps + next(two_sided(problem, edge))


def confirm_sufficient(problem: Problem, value: Expr, links: tuple[Link, ...], replay: Replay) -> Finding:
    replay.one_of(possible(problem.assumptions, problem.integers))
    replay.one_of(sufficing(problem, value, links))
    is_rounded = problem.unknown in problem.integers and not is_integer(value, problem.integers)
    return Finding(">=", call("ceiling", value) if is_rounded else value)

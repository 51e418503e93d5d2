"""Judge a statement in one model, and say where it fails. Only `certbound.trusted.models` refutes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from certbound.errors import InputError
from certbound.falsification.worlds.batches import BatchEvaluator
from certbound.falsification.worlds.locating import Case, Counted, Failure, Locator
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.tables import as_exact, as_written
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Undefined, precision
from certbound.logic import TRUE as ALWAYS
from certbound.logic import Bool, Real, Sort, Term
from certbound.statements import Statement, in_logic
from certbound.trusted.formulas.balls import Undecided, to_fraction
from certbound.trusted.formulas.functions import Number
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.question import Question
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.terms import abstract, substitute
from certbound.trusted.models.evaluator import MOST_STEPS, expanded
from certbound.trusted.models.judgement import BITS, Finding, instance, judge
from certbound.trusted.models.members import BEYOND, FALSE, TRUE, UNKNOWN, Value
from certbound.trusted.models.model import Interpretation, result_of
from certbound.trusted.models.samples import outcomes

_PROVER_WORK = 1500


@dataclass(frozen=True)
class Outcome:
    """`violated` is True only if that is certain, and False only if the statement certainly holds in the model.

    If it is violated, `left` and `right` are the claim's sides in the `case` that fails. In a World, that is for the
    member of the class numbered `member`, on the sample with the `counts` of each point. `failure_probability` is then
    a lower limit.
    """

    hypotheses_hold: bool
    violated: bool | None = None
    failure_probability: float | None = None
    allowed: float | None = None
    left: float | None = None
    right: float | None = None
    member: int | None = None
    counts: tuple[int, ...] | None = None
    case: str | None = None


def decide(statement: Statement[Any], world: World | Model) -> Outcome:
    """Whether the statement's hypotheses hold in a World or a Model, and whether its claim fails there."""
    if not isinstance(world, Model if statement.kind == "general" else World):
        wanted = "Model" if statement.kind == "general" else "World"
        raise InputError(f"{statement.id} is judged in a {wanted}, from certbound.testing.")
    problem = Problem.of(statement)
    return outcome(problem, world, _unrefuted(problem, world) or verdict(problem, world))


def interpret(problem: Problem, model: World | Model) -> Interpretation:
    with precision(BITS):
        if isinstance(model, Model):
            return model.interpretation(problem)
        model.check()
        return model.interpretation(problem.variables, as_exact)


def verdict(problem: Problem, model: World | Model, most_steps: int = MOST_STEPS) -> Finding:
    search = _proof if problem.has_premise_on_all_numbers else None
    return judge(problem.premises, problem.conclusion, interpret(problem, model), search, most_steps)


@lru_cache(maxsize=256)
def _proof(question: Question) -> Proof | None:
    from certbound.prover import find_proof

    return find_proof(question, _PROVER_WORK)


def _unrefuted(problem: Problem, world: World | Model) -> Finding | None:
    """The finding in a World, unless it may be a refutation."""
    if not (isinstance(world, World) and verdict(Problem(problem.premises, ALWAYS), world).premises_hold):
        return None
    with precision(BITS):
        evaluator = BatchEvaluator(interpret(problem, world))
        truth = evaluator(instance(holds(problem.conclusion), evaluator.model))
    return None if truth == FALSE else Finding(True, False if truth == TRUE else None, evaluator.chances)


def outcome(problem: Problem, model: World | Model, found: Finding) -> Outcome:
    if not found.premises_hold:
        return Outcome(False)
    with precision(BITS):
        meant = interpret(problem, model)
        if found.violated:
            return _described(Locator(meant).failure(substitute(problem.conclusion, meant.formulas)), model)
        for claim in (problem.conclusion, holds(problem.conclusion)):
            events = _outermost_chances(instance(claim, meant))
            if chances := [each for event in events for each in found.chances.get(event, ())]:
                worst, allowed = max(chances, key=lambda each: _lower_limit(each[0]))
                return Outcome(True, found.violated, _lower_limit(worst), _as_float(allowed))
    return Outcome(True, found.violated)


def _outermost_chances(claim: Term) -> list[Term]:
    parts = {"implies": claim.args[1:], "and": claim.args, "All": claim.args, "lambda": claim.args}.get(claim.op, ())
    return [claim] if claim.op == "Whp" else [event for part in parts for event in _outermost_chances(part)]


def _lower_limit(chance: Number) -> float:
    return max(float(arb(chance).lower()), 0.0)


def _described(failure: Failure, model: World | Model) -> Outcome:
    chance, allowed, left, right = map(_as_float, (failure.chance, failure.allowed, failure.left, failure.right))
    found = Outcome(True, True, chance, allowed, left, right)
    if isinstance(model, World):
        return _in_world(found, failure.cases, model)
    shown = [f"{case.name} = {_text(case.value, case.sort)}" for case in failure.cases if case.value is not None]
    return replace(found, case=", ".join(shown) or None)


def _in_world(found: Outcome, cases: list[Case], world: World) -> Outcome:
    member = next((case.value for case in cases if case.sort == in_logic.Member), None)
    sample = next((case.value for case in cases if isinstance(case.value, Counted)), None)
    words, counts = [] if member is None else [f"for f{member}"], None
    if sample is not None:
        places, weights = [world.places[point] for _, point in sample.cells], [count for count, _ in sample.cells]
        counts = tuple(map(int, np.bincount(places, weights, len(world.masses))))
        words.append(f"on the sample with counts {list(counts)}")
    return replace(found, member=member, counts=counts, case=" ".join(words) or None)


def _as_float(number: Number | None) -> float | None:
    return None if number is None else float(arb(number))


def _text(value: Any, sort: Sort) -> str:
    if value is None:
        return "..." if sort.args else "any"
    if isinstance(value, Counted):
        return f"({', '.join(f'{count} × {_text(draw, sort.args[1])}' for count, draw in value.cells)})"
    if sort.kind == "Law":
        return "{" + ", ".join(f"{point}: {_text(mass, Real)}" for point, mass in enumerate(value) if mass != 0) + "}"
    if sort.args:
        sorts = sort.args if sort.kind == "Pair" else [result_of(sort)] * len(value)
        return f"({', '.join(map(_text, value, sorts))})"
    if sort == Real:
        return f"{float(value):.6g}" if isinstance(value, arb) else str(as_written(value))
    if sort == Bool:
        return "any" if value == UNKNOWN else str(value == TRUE)
    return "large" if value is BEYOND else str(value)


def value(term: Expr | Term, world: World | Model) -> Any:
    """The exact value of a term: a Fraction, or an Arb ball if irrational, or nested lists of them if it varies."""

    def exact(entry: Any) -> Any:
        if entry is None:
            raise Undecided
        if isinstance(entry, list | tuple):
            return list(map(exact, entry))
        return to_fraction(entry) if isinstance(entry, fmpq) else entry

    try:
        with precision(BITS):
            if not isinstance(term, Term):
                return np.array(exact(_over_world(term, world)), object).squeeze().tolist()
            locator, found = _evaluated(term, world)
            if term.sort == Bool:
                return None if found == UNKNOWN else found == TRUE
            return exact(locator.tabulated(found, term.sort, locator.members.horizon + 1))
    except Undecided:
        raise Undefined(term, "has no value here that can be computed") from None  # type: ignore[arg-type]


def _evaluated(term: Term, model: World | Model) -> tuple[Locator, Value]:
    locator = Locator(interpret(Problem((), term.eq(term)), model))
    return locator, locator(instance(term, locator.model))


def _over_world(term: Expr, world: Any) -> list[Any]:
    """The levels are the sample, likeliest first, the member, the vertices, the point and the coordinate."""
    meant = in_logic.meaning(term)
    binders = [each for each in (in_logic.S, in_logic.f, in_logic.v1, in_logic.v2) if each in meant.free]
    function = in_logic.of_point(meant)
    for variable in reversed(binders):
        function = abstract(variable, function)
    locator, whole = _evaluated(function, world)
    points = [tuple(np.argwhere(world.places == point)[0].tolist()) for point in range(len(world.masses))]
    points = points if {in_logic.x, in_logic.u} & meant.free else points[:1]

    def cases(variable: Term) -> Sequence[Value]:
        if variable is not in_logic.S:
            return locator.listed(variable.sort)
        samples = outcomes(locator(expanded(in_logic.point_law)), int(world.n), None)
        return [sample for _, sample in sorted(samples, key=lambda each: -float(each[0]))]

    def listed(at: Callable[[Any], Any], rest: list[Term]) -> list[Any]:
        if not rest:
            return [locator.tabulated(at(point), meant.sort, 0) for point in points]
        return [listed(at(case), rest[1:]) for case in cases(rest[0])]

    return listed(whole, binders)

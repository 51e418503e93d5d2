"""Judge a statement in one model, and say where it fails. The verdict is `certbound.trusted.models`'s."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from certbound.errors import InputError
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.tables import as_written
from certbound.falsification.worlds.trace import Case, Counted, Trace, Tracer, instance, picked
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Undefined, precision
from certbound.logic import Bool, Nat, Real, Sort, Term
from certbound.statements import Statement, in_logic
from certbound.trusted.formulas.balls import to_fraction
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.question import Question
from certbound.trusted.logic.terms import abstract
from certbound.trusted.models.arithmetic import Array, Exact
from certbound.trusted.models.judgement import BITS, Finding, judge
from certbound.trusted.models.model import Interpretation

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
    return outcome(Problem.of(statement), world)


def interpret(problem: Problem, model: World | Model) -> Interpretation:
    with precision(BITS):
        if isinstance(model, Model):
            return model.interpretation(problem)
        model.check()
        return model.interpretation(problem.variables, Exact())


def verdict(problem: Problem, model: World | Model) -> Finding:
    search = _proof if problem.has_premise_on_all_numbers else None
    return judge(problem.premises, problem.conclusion, interpret(problem, model), search)


@lru_cache(maxsize=256)
def _proof(question: Question) -> Proof | None:
    from certbound.prover import find_proof

    return find_proof(question, _PROVER_WORK)


def outcome(problem: Problem, model: World | Model, finding: Finding | None = None) -> Outcome:
    found, claim = finding or verdict(problem, model), problem.conclusion
    if not found.premises_hold:
        return Outcome(False)
    with precision(BITS), np.errstate(all="ignore"):
        trace = Tracer(interpret(problem, model), Exact()).trace(claim, with_cases=bool(found.violated))
        figures = _failure(trace, model) if found.violated else _worst_chance(trace)
    return replace(figures, violated=found.violated)


def _worst_chance(trace: Trace) -> Outcome:
    if trace.failure is None or trace.allowed is None:
        return Outcome(True)
    failure, allowed = np.broadcast_arrays(trace.failure.astype(float), trace.allowed.astype(float))
    return Outcome(True, None, float(failure.max()), float(allowed.flat[failure.argmax()]))


def _failure(trace: Trace, model: World | Model) -> Outcome:
    pick = trace.failing_case()
    numbers = (trace.failure, trace.allowed, *(trace.sides or (None, None)))
    failure, allowed, left, right = (None if each is None else _as_float(pick(each)) for each in numbers)
    found = Outcome(True, True, failure, allowed, left, right)
    cases = [case._replace(parts=picked(case.parts, pick)) for _, case in sorted(trace.cases.items())]
    if isinstance(model, Model):
        shown = [f"{case.name} = {_text(case.parts, case.sort)}" for case in cases if case.parts is not None]
        return replace(found, case=", ".join(shown) or None)
    return _in_world(found, cases, model)


def _in_world(found: Outcome, cases: list[Case], world: World) -> Outcome:
    member = next((int(case.parts) for case in cases if case.sort == in_logic.Member), None)
    sample = next((case.parts for case in cases if isinstance(case.parts, Counted)), None)
    counts = None
    if sample is not None:
        places = [world.places[point] for point in sample.values]
        counts = tuple(map(int, np.bincount(places, sample.counts, len(world.masses))))
    words = [f"for f{member}"] * (member is not None) + [f"on the sample with counts {list(counts or ())}"] * bool(
        counts
    )
    return replace(found, member=member, counts=counts, case=" ".join(words) or None)


def _as_float(number: arb | fmpq) -> float | None:
    return float(arb(number)) if arb(number).is_finite() else None


def _text(value: Any, sort: Sort) -> str:
    if value is None:
        return "..."
    if isinstance(value, Counted):
        rows = [f"{count} × {_text(x, sort.args[1])}" for x, count in zip(*value, strict=True) if count]
        return f"({', '.join(rows)})"
    if sort.kind == "Law":
        return "{" + ", ".join(f"{point}: {_text(mass, Real)}" for point, mass in enumerate(value) if mass != 0) + "}"
    if sort.args:
        sorts = sort.args if sort.kind == "Pair" else [sort.args[1] if sort.kind == "Fn" else Real] * len(value)
        return f"({', '.join(map(_text, value, sorts))})"
    if sort == Real:
        return f"{float(value):.6g}" if isinstance(value, arb) else str(as_written(value))
    is_known = value != 0 if sort == Bool else np.isfinite(value) and value >= 0
    return ("large" if sort == Nat else "any") if not is_known else str(value > 0 if sort == Bool else int(value))


def value(term: Expr | Term, world: World | Model) -> Any:
    """The exact value of a term: a Fraction, or an Arb ball if irrational, or nested lists of them if it varies."""
    with precision(BITS), np.errstate(all="ignore"):
        values = _in_model(term, world) if isinstance(term, Term) else _over_world(term, world)
    if any(isinstance(entry, arb) and not entry.is_finite() for entry in values.flat):
        raise Undefined(term, "has no value here that can be computed")  # type: ignore[arg-type]
    return np.vectorize(lambda entry: to_fraction(entry) if isinstance(entry, fmpq) else entry, "O")(values).tolist()


def _in_model(term: Term, model: World | Model) -> Array:
    evaluator = Tracer(interpret(Problem((), term.eq(term)), model), Exact())
    found = evaluator(instance(term, evaluator.model))
    if term.sort == Bool:
        return np.array(bool(found.item() > 0) if found.item() else None)
    return np.array(picked(evaluator.parts(found, term.sort, evaluator.members.horizon + 1), np.ndarray.item), object)


def _over_world(term: Expr, world: Any) -> Array:
    """The axes are the sample, likeliest first, the member, the vertices, the point and the coordinate."""
    meant = in_logic.meaning(term)
    binders = [each for each in (in_logic.S, in_logic.f, in_logic.v1, in_logic.v2) if each in meant.free]
    function = in_logic.of_point(meant)
    for variable in reversed(binders):
        function = abstract(variable, function)
    evaluator = Tracer(interpret(Problem((), function.eq(function)), world), Exact())
    places = [np.argwhere(world.places == point)[0, :, None] for point in range(len(world.masses))]
    points = [tuple(place) for place in places] if {in_logic.x, in_logic.u} & meant.free else [tuple(places[0])]

    def listed(at: Callable[[Any], Any], rest: list[Term]) -> Any:
        if not rest:
            return [evaluator.parts(at(point), meant.sort, 0) for point in points]
        members, sort = evaluator.members, rest[0].sort
        return [listed(at(members.member(np.array([case]), sort)), rest[1:]) for case in range(members.count(sort))]

    at = evaluator(instance(function, evaluator.model))
    if in_logic.S not in meant.free:
        return np.array(picked(listed(at, binders), np.ndarray.item), object).squeeze()
    seen, chances = evaluator.on_each(evaluator(in_logic.sample_law), lambda sample: listed(at(sample), binders[1:]))
    by_sample = np.array(picked(seen, lambda values: np.broadcast_arrays(values, chances)[0].ravel()), object)
    return np.moveaxis(by_sample, -1, 0)[np.argsort(-chances.ravel().astype(float), kind="stable")].squeeze()

"""Whether a step that was not proved looks like a slip.

Most true steps are false if their terms are taken as unrelated, so a counterexample is not enough. The two sides
must be built from the same symbols, and there must be a second sign: a small edit makes the step hold, it holds the
other way round, or it is an equation between explicit formulas that fails everywhere.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certbound.errors import InputError
from certbound.formula import Expr
from certbound.papers.deciding.arithmetic import Work
from certbound.papers.deciding.edits import Edit, edits
from certbound.papers.deciding.findings import Finding
from certbound.papers.deciding.models import NotFinite, NoValue, World, text_of
from certbound.papers.deciding.needs import cancelled
from certbound.papers.deciding.question import Question
from certbound.papers.printing import pretty
from certbound.papers.reading.definitions import definition
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import OUTCOME, REAL_OPERATORS, at_most, atoms, is_name, key_of, named_parts, operators
from certbound.trusted.status import Status

_WORLDS = 24
_MOST_EDITS = 400
_CLEAR = 1e-4  # a relative gap that rounding cannot explain
_TIGHT = 0.05
_MOST_SHOWN = 8
_UNMODELLED = {"opaque", "holds", "Order"}
# With these, an equation may only be choosing a case: |x| = x, or P(A or B) = P(A) + P(B).
_CASES = {"Abs", "Min", "Max", "indicator"}


def suspicion(questions: Sequence[Question], work: float) -> Finding | None:
    """`questions` are the step with its definitions written out more and more. It must fail in each."""
    if not all(question.fails_somewhere for question in questions):
        return None
    for question in questions:
        if _has_one_vocabulary(question):
            with suppress(NotFinite):
                return _examined(question, questions[-1], work)
    return None


def _has_one_vocabulary(question: Question) -> bool:
    goal = question.goal
    laws = {part.label for part in goal.subterms() if part.op == "law"}
    if (
        operators(goal) & _UNMODELLED
        or len(laws) > 1
        or any(
            part.op == "at" and not is_name(part) and part.args[0].op != "gradient" and part.args[0].op != "at"
            for part in goal.subterms()
        )
    ):
        return False
    left, right = (_vocabulary(side) for side in goal.args)
    return left == right and bool(left or not goal.free) and not any(map(is_name, goal.args))


def _vocabulary(side: Expr) -> set[str]:
    indices = {
        name
        for part in side.subterms()
        if part.op == "range" or (part.op == "at" and part.label in "_^")
        for arg in part.args[part.op == "at" :]
        for name in arg.free
    }
    bound = {part.binds for part in side.subterms()}
    domains = {key_of(part.args[1]) for part in side.subterms() if part.binds and len(part.args) > 1}
    return set(map(key_of, named_parts(side))) - indices - bound - domains - {OUTCOME}


def _examined(question: Question, fullest: Question, work: float) -> Finding | None:
    goal, is_equation = question.goal, question.goal.op in ("==", "same")
    worlds = list(question.worlds(_WORLDS, is_typical=not is_equation))
    failing = [world for world in worlds if _fails(world, goal)]
    if not failing or (is_equation and len(failing) < 0.5 * len(worlds)):
        return None
    witness, obstacles = _witness(question, fullest, is_typical=not is_equation)
    if witness is None:
        return Finding(Status.OPEN, facts=obstacles) if obstacles else None
    found = None if is_equation else _reversed(question, worlds, work)
    found = found or _edited(question, len(failing) == len(worlds), work)
    found = found or (_reversed(question, worlds, work) if is_equation else None)
    if (
        found is None
        and is_equation
        and len(failing) >= 0.9 * len(worlds)
        and _is_explicit(goal)
        and not question.task.is_cited
    ):
        found = Finding(Status.SUSPECT)
    return found and _with_witness(found, goal, witness)


def _fails(world: World, goal: Expr) -> bool:
    gap = world.gap(goal)
    return abs(gap) > _CLEAR if goal.op in ("==", "same") else gap < -_CLEAR


def _is_explicit(goal: Expr) -> bool:
    def is_free(atom: Expr) -> bool:
        return atom.op in ("var", "size") or (atom.op == "at" and atom.label == "_" and not atom.args[-1].free)

    return all(map(is_free, atoms(goal))) and not operators(goal) & _CASES


def _witness(question: Question, fullest: Question, is_typical: bool) -> tuple[World | None, list[int]]:
    """A world in which the step fails and all that was read about its symbols holds; else the facts in the way."""
    obstacles: set[int] = set()
    whole = fullest if not _recursions(fullest) else question
    plan = replace(whole.plan, updates=_recursions(fullest))
    keys = {key for each in (question, fullest) for key in map(key_of, named_parts(each.goal))} | {OUTCOME}
    binding = [(at, claim) for at, claim in whole.instances if set(map(key_of, named_parts(claim))) <= keys]
    for world in whole.worlds(4 * _WORLDS, is_typical, plan):
        with suppress(NoValue):
            if _fails(world, whole.goal):
                shown = dict(world.shown)
                if not (unmet := {at for at, claim in binding if not world.holds(claim)}):
                    world.shown, world.sides = shown, [world.value(side, {}) for side in whole.goal.args]
                    return world, []
                obstacles |= unmet
    return None, sorted(obstacles)


def _recursions(question: Question) -> dict[str, tuple[str, int, Expr]]:
    """The updates, such as x_{t+1} = x_t - g, which a world can follow for every t."""
    found = {}
    for at in question.definitions:
        update = definition(*question.task.facts[at].claim.args)
        if update.is_recursive and len(update.parameters) == 1:
            index = update.head.args[-1]
            offset = int(index.args[1].label) if index.op == "add" and index.args[1].op == "num" else 0
            found[key_of(question.typed(update.head))] = min(update.parameters), offset, question.typed(update.body)
    return found


def _reversed(question: Question, worlds: list[World], work: float) -> Finding | None:
    """A standard fact that is applied the wrong way round, or as an equation."""
    goal, claim = question.goal, question.claim
    if goal.op == "same" or operators(goal) <= REAL_OPERATORS | {goal.op, "at", "size"}:
        return None
    if goal.op == "==" and (operators(goal) & _CASES or question.task.is_cited):
        return None
    gaps = [world.gap(goal) for world in worlds]
    for order, sign, holds in (
        (-1, "≥" if claim.op == "==" else "", max(gaps) < _CLEAR),
        (1, "≤", min(gaps) > -_CLEAR),
    ):
        other = question.like(at_most(*claim.args[::order]))
        if holds and (proof := other.proof(other.ranges, Work(work / 4, work / 16))) and proof.laws:
            fix = f"with {sign} for =" if sign else "the other way round"
            return Finding(Status.SUSPECT, suggestion=f"It holds {fix}, by {' and '.join(proof.laws)}.")
    return None


def _edited(question: Question, always_fails: bool, work: float) -> Finding | None:
    candidates = list(islice(_mending(question, always_fails), 3))
    for edit, other in candidates:
        if other.proof(other.ranges, Work(work / 4, work / 8)):
            return Finding(Status.SUSPECT, suggestion=f"It holds with {pretty(edit.new)} for {pretty(edit.old)}.")
    if candidates and question.goal.op in ("==", "same"):
        edit = candidates[0][0]
        return Finding(Status.SUSPECT, suggestion=f"It may hold with {pretty(edit.new)} for {pretty(edit.old)}.")
    return None


def _mending(question: Question, always_fails: bool) -> Iterator[tuple[Edit, Question]]:
    """The edits after which the step holds in every world, says something, and has nothing to spare."""
    worlds = [*question.worlds(_WORLDS), *question.worlds(_WORLDS // 2, is_typical=True)]
    worlds.sort(key=lambda world: world.holds(question.goal))
    meaning, is_equation = Meaning(question.task.sorts), question.goal.op in ("==", "same")
    for edit in islice(edits(question.claim), _MOST_EDITS):
        with suppress(InputError, NoValue, NotFinite):
            goal = question.typed(question.unfolded(edit.claim))
            if not all(world.holds(goal) for world in worlds) or goal.args[0] is goal.args[1]:
                continue
            gaps = [abs(world.gap(goal)) for world in worlds]
            is_identity = max(gaps) < _CLEAR
            if (
                is_identity
                and goal.op != "same"
                and cancelled(goal, meaning)[0].op == "num"
                and edit.kind != "constant"
            ):
                continue  # it makes the two sides the same, so the step was about the difference
            if is_equation or (min(gaps) < _TIGHT and (always_fails or not is_identity)):
                yield edit, question.like(edit.claim)


def _with_witness(finding: Finding, goal: Expr, world: World) -> Finding:
    witness = {name: text_of(value) for name, value in sorted(world.shown.items())}
    listed = [f"{pretty(name)} = {value}" for name, value in witness.items()]
    at = "At " + ", ".join(listed) if len(listed) <= _MOST_SHOWN else f"On a small example with {len(listed)} values"
    left, right = (text_of(side, digits=5) for side in world.sides)
    reason = (
        f"{at}, the left side is {left} and the right side is {right}." if listed else f"It says {left} and {right}."
    )
    return replace(finding, reason=reason, witness=witness)

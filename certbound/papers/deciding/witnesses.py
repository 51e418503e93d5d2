"""The world that shows a suspect step to fail, and the special ones in which words may have meant it."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace

from certbound.errors import InputError
from certbound.formula import Expr
from certbound.papers.deciding.findings import Finding
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.unfolding import Unfolding
from certbound.papers.deciding.worlds import Plan, World, text_of
from certbound.papers.printing import pretty
from certbound.papers.reading.definitions import definition, unfolded
from certbound.papers.terms import OUTCOME, key_of, keys_in, named_parts, operators, symbol_of
from certbound.trusted.status import Status

WORLDS = 24
CLEAR = 1e-4  # a relative gap that rounding cannot explain
_MOST_SHOWN = 8
_OUTCOME = re.compile(r"\[outcome (\d)\](.*)")
_SPECIAL_VALUES = ((1.0, -1.0), (1.0, 0.0))


def fails(world: World, goal: Expr) -> bool:
    gap = world.gap(goal)
    return abs(gap) > CLEAR if goal.op in ("==", "same") else gap < -CLEAR


def witness(question: Question, fullest: Question, is_typical: bool) -> World | None:
    """A world in which the step fails and all that was read about its symbols holds."""
    updates = _recursions(fullest)
    is_modelled = fullest.samples and "opaque" not in operators(fullest.goal)
    whole = fullest if is_modelled and not updates else question
    keys = keys_in(question.goal) | keys_in(fullest.goal) | {OUTCOME}
    indices = {part.binds for part in whole.goal.subterms()} - whole.goal.free - {OUTCOME}
    binding = [(at, claim) for at, claim in whole.instances if keys_in(claim) <= keys]
    binding = [(at, x) for at, x in binding if not any(side.op == "var" and side.label in indices for side in x.args)]
    wordings = [[claim, *_written_out(at, whole, fullest)] for at, claim in binding]
    has_signs = whole.task.signless or "Abs" in operators(whole.goal) or whole.goal.op in ("==", "same")
    plan = replace(whole.plan, updates=updates, is_positive=not has_signs)
    if whole.goal.op in ("<", "<="):
        plan.upper = {key: 1.0 for key in _fractions(whole.goal) if plan.lower.get(key, 0) < 1} | plan.upper
    for world in whole.worlds(4 * WORLDS, is_typical, plan):
        if fails(world, whole.goal):
            shown = dict(world.shown)
            if all(any(map(world.meets, forms)) for forms in wordings):
                world.shown, world.sides = shown, [world.value(side, {}) for side in whole.goal.args]
                return world
    return None


def _fractions(goal: Expr) -> set[str]:
    """By `key_of`: each x that has 1 - x as a factor, since a paper seldom repeats that it is at most 1."""
    sums = (x for part in goal.subterms() if part.op == "mul" for x in part.args if x.op == "add")
    return {key_of(y) for x in sums for y in named_parts(x) if x is 1 - y}


def _written_out(at: int, question: Question, fullest: Question) -> Iterator[Expr]:
    """A fact may speak of x_{t+1} where the step has only x_t. The world should not draw what an update gives."""
    facts = question.task.facts
    unused = [each for each, place in Unfolding().definitions(facts).items() if place not in fullest.definitions]
    with suppress(InputError):
        if not facts[at].defines and (claim := unfolded(facts[at].claim, unused, set(), 1)) is not facts[at].claim:
            yield question.typed(claim)


def _recursions(question: Question) -> dict[str, tuple[str, int, Expr]]:
    """The updates, such as x_{t+1} = x_t - g, which a world can follow for every t."""
    found = {}
    for at in sorted(question.definitions):
        update = definition(*question.task.facts[at].claim.args)
        if update.is_recursive and len(update.parameters) == 1:
            index = update.head.args[-1]
            offset = int(index.args[1].label) if index.op == "add" and index.args[1].op == "num" else 0
            found[key_of(question.typed(update.head))] = min(update.parameters), offset, question.typed(update.body)
    return found


def holds_if_matrices_commute(question: Question) -> bool:
    matrices = [key for key in keys_in(question.goal) if question.plan.is_a_matrix(key)]
    return len(matrices) > 1 and _holds_throughout(question, replace(question.plan, is_diagonal=True))


def holds_for_special_values(question: Question, letters: Set[str]) -> bool:
    """Whether it holds if one of these symbols, or each, is a sign, a bit, a unit vector or the identity."""
    keys = sorted({key_of(part) for part in named_parts(question.goal) if symbol_of(part).label in letters})
    together = [key for key in keys if not question.plan.is_a_matrix(key)]
    groups = dict.fromkeys([*((key,) for key in keys), *[tuple(together)] * bool(together)])
    plans = (replace(question.plan, special=dict.fromkeys(x, values)) for x in groups for values in _SPECIAL_VALUES)
    return any(_holds_throughout(question, plan) for plan in plans)


def _holds_throughout(question: Question, plan: Plan) -> bool:
    outcomes = {fails(world, question.goal) for world in question.worlds(WORLDS, plan=plan)}
    return outcomes == {False}


def with_witness(world: World, suggestion: str) -> Finding:
    values = dict(
        sorted((_OUTCOME.sub(r"\2(ω\1)", name, count=1), text_of(value)) for name, value in world.shown.items())
    )
    listed = [f"{pretty(name)} = {value}" for name, value in values.items()]
    at = "At " + ", ".join(listed) if len(listed) <= _MOST_SHOWN else f"On a small example with {len(listed)} values"
    left, right = (text_of(side, digits=5) for side in world.sides)
    sides = f"left side is {left} and the right side is {right}."
    reason = f"{at}, the {sides}" if listed else f"The {sides}"
    return Finding(Status.SUSPECT, reason, witness=values, suggestion=suggestion)

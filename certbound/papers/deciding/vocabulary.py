"""Whether the two sides of a step speak of the same things. If not, the step is likely to be a fact about them."""

from collections import Counter
from contextlib import suppress
from enum import Enum, auto

from certbound.formula import Expr
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.worlds import NoValue, World, differ, is_a_space
from certbound.papers.terms import (
    ARRAY_OPERATORS,
    COUNTS,
    OUTCOME,
    index_names,
    is_name,
    key_of,
    keys_in,
    named_parts,
    node,
    operators,
    symbol_of,
    transformed,
)


class Overlap(Enum):
    SAME = auto()
    REPEATED = auto()  # a symbol is on one side only, but twice, as in x(1 - x) ≤ 1/4, or one that ought to cancel
    LOOSE = auto()  # an equation with more of those, or with unmodelled terms; or an inequality that never holds
    APART = auto()


def overlap(question: Question) -> Overlap:
    goal = transformed(question.goal, _without_its_space)
    if "Order" in operators(goal) or _has_a_matrix_power(question) or not question.samples:
        return Overlap.APART
    left, right = (Counter(map(key_of, named_parts(side))) for side in goal.args)
    lone = sorted((left.keys() ^ right.keys()) - index_names(goal))
    counts, is_inequality = left + right, goal.op in ("<", "<=")
    if is_inequality:
        is_reversed = left.keys() & right.keys() and all(x.gap(question.goal) <= 0 for x in question.samples)
        distant = Overlap.LOOSE if is_reversed and _is_modelled(goal) else Overlap.APART
    else:
        gives_a_value = any(map(is_name, goal.args)) and not question.definitions
        distant = Overlap.APART if gives_a_value else Overlap.LOOSE
    if any(counts[key] == 1 for key in lone) or (is_inequality and _has_unrelated_values(goal)):
        return distant if is_inequality else Overlap.APART
    if not _is_modelled(goal):
        return distant
    if not (needed := [key for key in lone if _depends_on(key, goal.args[key in right], question.samples)]):
        return Overlap.SAME
    is_apart = len(needed) > 1 or needed[0] in COUNTS or any(map(is_name, goal.args))
    is_about_a_law = any(key_of(part) == needed[0] and OUTCOME in part.free for part in named_parts(goal))
    return distant if is_apart or is_about_a_law else Overlap.REPEATED


def _without_its_space(term: Expr) -> Expr:
    """The R^d that a variable ranges over is no quantity."""
    is_free = term.binds and len(term.args) == 2 and is_a_space(term.args[1])
    return term.with_args(term.args[0], node("every", label=term.binds)) if is_free else term


def _has_a_matrix_power(question: Question) -> bool:
    """A world draws A^(1/2) apart from A, so that the two do not even commute."""
    bases = (x.args[0] for x in question.goal.subterms() if x.op == "at" and x.label == "^")
    return any(x.op in ARRAY_OPERATORS or question.plan.is_a_matrix(key_of(x)) for x in bases)


def _is_modelled(goal: Expr) -> bool:
    laws = {part.label for part in goal.subterms() if part.op == "law"}
    applied = {symbol_of(part).op for part in goal.subterms() if part.op == "at"}
    return "opaque" not in operators(goal) and len(laws) <= 1 and applied <= {"var", "gradient"}


def _has_unrelated_values(goal: Expr) -> bool:
    """Whether x_t is met only once, or the other side has only x_1, as in a bound that comes from an induction."""
    bound = {part.binds for part in goal.subterms()} - {OUTCOME}
    counts = Counter(named_parts(goal))
    sides: list[dict[str, set[Expr]]] = [{}, {}]
    for side, values in zip(goal.args, sides, strict=True):
        for part in named_parts(side):
            values.setdefault(key_of(part), set()).add(part)
    pairs = [(sides[0][key], sides[1][key]) for key in sides[0].keys() & sides[1].keys() if key[-1] in "_^"]
    return any(
        (left.isdisjoint(right) or any(counts[x] == 1 for x in left | right))
        and not any(x.free & bound for x in left | right)
        for left, right in pairs
    )


def _depends_on(key: str, side: Expr, worlds: list[World]) -> bool:
    """It may cancel, as s does in s·log(t)/s."""
    if any(part.op == "indicator" and key in keys_in(part) for part in side.subterms()):
        return True  # an event may happen in every world that is tried
    for world in worlds[:4]:
        with suppress(NoValue):
            if differ(world.value(side, {}), world.with_other(key).value(side, {})):
                return True
    return False

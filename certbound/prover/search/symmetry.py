"""A case split whose second case mirrors the first needs only the first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice

from certbound.formula import Expr, Relation, oo, var
from certbound.prover.search.derived import Symmetry
from certbound.prover.search.goal_features import Move, high_powers_in, holds_on_samples, interval
from certbound.prover.search.sampling import allows, has_totals, samples, signs, value_at
from certbound.trusted.inequalities.goals import Goal, is_algebraic
from certbound.trusted.inequalities.rules import Cases

Change = dict[str, Expr]

_MOST_VARIABLES = 4
_POINTS_TRIED = 6


def _mirror(goal: Goal, name: str) -> Expr | None:
    span = interval(goal, name)
    if span.is_fixed_and_bounded:
        return goal.region.simplify(span.lower + span.upper - var(name))
    return -var(name) if span.lower is -oo and span.upper is oo else None


def _candidates(goal: Goal) -> Iterator[Change]:
    names = sorted(goal.expr.free)
    yield from ({a: var(b), b: var(a)} for a, b in combinations(names, 2))
    mirrors = [(name, mirror) for name in names if (mirror := _mirror(goal, name)) is not None]
    for count in range(1, len(mirrors) + 1):
        yield from map(dict, combinations(mirrors, count))


def _seems_symmetric(goal: Goal, change: Change) -> bool:
    points = samples(goal.region, goal.expr)[1::7][:_POINTS_TRIED]
    moved = [relation.subs(change) for relation in goal.region.assumptions]
    difference = goal.expr.subs(change) - goal.expr
    return all(
        allows(moved, point) and value_at(difference, point) is not None and not signs(difference, [point])
        for point in points
    )


@lru_cache(maxsize=1024)
def _symmetries(goal: Goal) -> list[Change]:
    is_dear = len(goal.expr.free) > _MOST_VARIABLES or high_powers_in(goal.expr) or has_totals(goal.expr)
    if is_dear or is_algebraic(goal.simple):
        return []
    return [change for change in _candidates(goal) if _seems_symmetric(goal, change)]


def _mirrored(goal: Goal, case: Relation, split: Move) -> Iterator[Move]:
    # Where the edge between the cases is its own image, it stays with the first, and the split then cuts it off.
    closed = [(replace(case, op=case.op + "="), (split,))] if case.strict else []
    for change in _symmetries(goal):
        for relation, then in [(case, split.then[:-1]), *closed] if change.keys() & case.free else ():
            if holds_on_samples(goal.region.given(relation.negated()), relation.subs(change)):
                yield Move(Symmetry(relation, tuple(change.items())), split.cost, then)


def halved(goal: Goal, moves: Iterable[Move]) -> Iterator[Move]:
    """The moves, with each case split preceded by its symmetric form, if it has one."""
    for move in moves:
        if isinstance(move.rule, Cases) and samples(goal.region, goal.expr):
            yield from islice(_mirrored(goal, move.rule.relation, move), 1)
        yield move

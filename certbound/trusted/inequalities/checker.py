"""The checker. It replays a proof tree through the rules, and trusts nothing that the search says."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from certbound.trusted.inequalities.calculus_rules import Concave, Induction, Monotone
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import (
    Apply,
    Arithmetic,
    Assume,
    Boxes,
    Cases,
    Compare,
    Evident,
    Numeric,
    Product,
    Rule,
    Substitute,
    require,
)
from certbound.trusted.inequalities.sum_rules import Classical, Converges, Divide, Telescope

RULES = (
    Evident,
    Numeric,
    Arithmetic,
    Boxes,
    Cases,
    Assume,
    Substitute,
    Product,
    Compare,
    Apply,
    Monotone,
    Induction,
    Concave,
    Converges,
    Divide,
    Telescope,
    Classical,
)


@dataclass(frozen=True, eq=False)
class Proof:
    """`rule` reduces `goal` to premises, each of which is evident or is the goal of one of `children`."""

    goal: Goal
    rule: Rule
    children: tuple[Proof, ...] = ()


@lru_cache(maxsize=4096)
def premises(rule: Rule, goal: Goal) -> tuple[Goal, ...]:
    """What suffices for the goal by this rule. Remembered, so that checking a proof just found costs little."""
    require(type(rule) in RULES and goal.op in rule.applies_to, "the rule does not apply to this kind of goal")
    return tuple(rule.premises(goal))


def check(goals: Iterable[Goal], proofs: Sequence[Proof], checked: set[Proof] | None = None) -> None:
    """Raises Unproved unless every goal is evident or has a correct proof among `proofs`."""
    checked = set() if checked is None else checked
    offered = {proof.goal: proof for proof in proofs}
    for goal in goals:
        if goal not in offered:
            if not goal.is_evident():
                raise Unproved(f"{goal.expr} {goal.op} 0 has no proof")
        elif offered[goal] not in checked:
            check(premises(offered[goal].rule, goal), offered[goal].children, checked)
            checked.add(offered[goal])

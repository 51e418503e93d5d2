"""A piece of a proof with goals left open. A derived rule is one step to the search, and an outline to the checker."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from certbound.trusted.inequalities.checker import Inference, premises
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import require
from certbound.trusted.inequalities.rules import Rule


@dataclass(frozen=True)
class Outline:
    """One of the checker's rules, and for each of its premises an outline or the open goal."""

    goal: Goal
    rule: Rule
    parts: tuple[Outline | Goal, ...] = ()

    @cached_property
    def open_goals(self) -> tuple[Goal, ...]:
        """One that is needed twice takes its later place, so that the main premises stay last."""
        goals = [goal for part in self.parts for goal in ([part] if isinstance(part, Goal) else part.open_goals)]
        return tuple(dict.fromkeys(reversed(goals)))[::-1]

    def continued(self, rest: Outline) -> Outline:
        """With `rest` in the place of the premise that it is about."""
        return replace(self, parts=tuple(rest if part == rest.goal else part for part in self.parts))

    def closed(self, proofs: Mapping[Goal, Inference]) -> Inference:
        children = (proofs[part] if isinstance(part, Goal) else part.closed(proofs) for part in self.parts)
        return Inference(self.goal.sequent, self.rule, tuple(children))


class Derived(Rule):
    """The checker does not know this rule, so a fault in it can only cost a proof."""

    @abstractmethod
    def outline(self, goal: Goal) -> Outline: ...

    def premises(self, goal: Goal) -> list[Goal]:
        return list(outline_of(self, goal).open_goals)


@lru_cache(maxsize=4096)
def outline_of(rule: Rule, goal: Goal) -> Outline:
    """Raises Unproved if the rule does not apply."""
    if not isinstance(rule, Derived):
        return Outline(goal, rule, premises(rule, goal))
    require(goal.op in rule.applies_to, "the rule does not apply to this kind of goal")
    return rule.outline(goal)

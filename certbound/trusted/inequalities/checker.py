"""The checker. It replays a proof tree through the rules, and trusts nothing that the search says."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from fractions import Fraction
from inspect import isabstract

from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.grammar import check_real
from certbound.trusted.formulas.propositions import Group
from certbound.trusted.inequalities import boxes, calculus_rules, classical, rules, sum_rules
from certbound.trusted.inequalities.algebra import UNKNOWN
from certbound.trusted.inequalities.goals import GLANCE, SIGNS, Goal, Sequent, Session
from certbound.trusted.inequalities.ring import require
from certbound.trusted.inequalities.rules import Rule
from certbound.trusted.inequalities.z3_problem import Effort, Problem
from certbound.trusted.status import Status

_PATIENCE = 20  # z3's count of steps varies with what it did before
_MOST_STEPS = 20_000_000
# The rules are those that these five files define. A subclass made anywhere else is none.
RULES = frozenset(
    kind
    for module in (rules, boxes, calculus_rules, sum_rules, classical)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Rule) and not isabstract(kind)
)


@dataclass(frozen=True, eq=False)
class Inference:
    """`rule` reduces `goal` to premises, each of which is evident or is the goal of one of `children`."""

    goal: Sequent
    rule: Rule | None = None  # None if the goal is evident
    children: tuple[Inference, ...] = ()


@dataclass(frozen=True, eq=False)
class Proof:
    """The evidence for a status. It is only data, and counts for nothing until a Judgement has checked it."""

    status: Status
    # To prove: for each case and clause, the relations to use, in order. To refute: the one clause that fails.
    relations: tuple[Group, ...] = ()
    inferences: tuple[Inference, ...] = ()
    signs: tuple[Sequent, ...] = ()  # every sign that a normal form or an evident goal relies on
    point: tuple[tuple[str, Expr], ...] = ()  # where the claim fails, or else where the assumptions hold


def premises(rule: Rule, goal: Goal) -> tuple[Goal, ...]:
    """What suffices for the goal by this rule."""
    require(type(rule) in RULES and goal.op in rule.applies_to, "the rule does not apply to this kind of goal")
    return tuple(rule.premises(goal))


def _check_data(value: object) -> None:
    """A rule may hold real formulas and exact constants, and nothing else."""
    if isinstance(value, Expr | Relation):
        check_real(value)
    elif is_dataclass(value):
        _check_data(tuple(getattr(value, field.name) for field in fields(value)))
    elif isinstance(value, tuple):
        for part in value:
            _check_data(part)
    else:
        require(value is None or isinstance(value, str | int | Fraction), f"{value!r} cannot stand in a rule")


class Checker(Session):
    """A session that looks for nothing: it knows a sign only if the proof names it and z3 confirms it."""

    def __init__(self, signs: Iterable[Sequent] = ()) -> None:
        super().__init__()
        self._named = {(sign.assumptions, sign.integers, sign.expr): sign.op for sign in signs}
        self.signs_used: dict[Sequent, None] = {}
        self.inferences_used: dict[Inference, None] = {}
        self._proved: dict[Goal, Inference] = {}

    def excludes(self, problem: Problem, relations: Iterable[Relation], effort: Effort) -> bool:
        steps = min(max(1, effort.steps), _MOST_STEPS)  # to z3, 0 means no limit
        return super().excludes(problem, relations, replace(effort, steps=_PATIENCE * steps))

    def sign(self, given: tuple[Relation, ...], integers: frozenset[str], expr: Expr) -> int:
        if (op := self._named.get((given, integers, expr))) not in SIGNS:
            return UNKNOWN
        if (sign := Sequent(given, integers, expr, op)) not in self.signs_used:
            relations = [*given, sign.relation.negated()]
            require(
                self.excludes(Problem(self.plain_algebra(integers), relations), relations, GLANCE), "a sign is wrong"
            )
            self.signs_used[sign] = None
        return SIGNS[op]

    def check(self, goals: Iterable[Goal], inferences: Sequence[Inference]) -> None:
        """Raises Unproved unless every goal is evident or follows by one of the inferences."""
        offered = {inference.goal for inference in inferences}
        self.inferences_used |= dict.fromkeys(one for one in self._accepted(goals, inferences) if one.goal in offered)

    def _accepted(self, goals: Iterable[Goal], inferences: Sequence[Inference]) -> tuple[Inference, ...]:
        """An inference for each goal, in their order, with nothing in it that was not checked."""
        offered, accepted = {inference.goal: inference for inference in inferences}, []
        for goal in goals:
            if goal not in self._proved:
                self._proved[goal] = self._checked(goal, offered.get(goal.sequent))
            accepted.append(self._proved[goal])
        return tuple(accepted)

    def _checked(self, goal: Goal, inference: Inference | None) -> Inference:
        if inference is None or inference.rule is None:
            require(goal.is_evident(), f"{goal.relation} has no proof")
            return Inference(goal.sequent)
        _check_data(inference.rule)
        children = self._accepted(premises(inference.rule, goal), inference.children)
        return Inference(goal.sequent, inference.rule, children)

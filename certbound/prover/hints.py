"""Help that a user gives the search. A hint only chooses a rule, so a wrong one cannot make a proof."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from certbound.errors import InputError
from certbound.formula import Relation, as_relations
from certbound.prover.search.derived import Assume
from certbound.prover.search.goal_features import Move
from certbound.prover.search.rewriting import substitution, tidy
from certbound.prover.search.solving import roots
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.rules import Cases


@dataclass(frozen=True, init=False)
class Hint:
    relation: Relation

    def __init__(self, relation: Any) -> None:
        links = as_relations(relation)
        if len(links) != 1:
            raise InputError(f"A hint is one relation, and {relation!r} is {len(links)}. Give each as its own hint.")
        object.__setattr__(self, "relation", links[0])


class Lemma(Hint):
    """Prove this first, under the same assumptions, and then use it."""


class CaseSplit(Hint):
    """Treat the points where this holds apart from those where it does not."""


class Substitution(Hint):
    """An equation that brings in one new variable for an old one, such as "x = exp(t)" or "u = a/b"."""


def check_hints(given: Hint | Iterable[Hint], names: frozenset[str]) -> tuple[Hint, ...]:
    hints = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    for hint in hints:
        if not isinstance(hint, Lemma | CaseSplit | Substitution):
            raise InputError(f"{hint!r} is not a hint. Wrap it in Lemma, CaseSplit or Substitution.")
        new = hint.relation.free - names
        if isinstance(hint, Substitution):
            if hint.relation.op != "==" or len(new) != 1:
                raise InputError(f"The substitution {hint.relation} must be an equation with exactly one new variable.")
            names |= new
        elif new:
            raise InputError(f"The hint {hint.relation} mentions {min(new)}, which is not in the claim. Rename it.")
    return hints


def hinted(goal: Goal, hints: Sequence[Hint]) -> Move | None:
    """The moves that the hints ask for, in turn; None from the first that does not apply."""
    if not hints:
        return None
    relation = hints[0].relation

    def rest(later: Goal) -> Move | None:
        return hinted(later, hints[1:])

    def tidy_first(later: Goal) -> Move | None:
        move = tidy(later)
        return Move(move.rule, then=(rest,)) if move else rest(later)

    if isinstance(hints[0], Lemma):
        return Move(Assume((*goal.region.assumptions, relation)), then=(rest,))
    if isinstance(hints[0], CaseSplit):
        return Move(Cases(relation), then=(rest, rest))
    for new in sorted(relation.free - goal.free):
        for meaning in roots(goal.region, relation.gap, new):
            for name in sorted(meaning.free, key=lambda name: name != relation.left.label):
                if rule := substitution(goal, name, new, meaning):
                    return Move(rule, then=(tidy_first,))
    return None

"""Facts, the good events that they hold on, and the error for a step that does not follow."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from weakref import WeakSet

from certbound.errors import ProofError as ProofError
from certbound.errors import UndecidedStep as UndecidedStep
from certbound.formula import Expr, Relation, add
from certbound.statements import depends, unfold

_MEANINGS = {"S": "the sample", "X": "the test point", "Y": "the test point", "f": "f"}


@dataclass(frozen=True)
class Event:
    """A set of samples that has probability at least 1 - `failure`.

    The step that made it (`origin`) and the term that it is about (`subject`) determine the set, so an event that
    is used twice is paid for once.
    """

    subject: Expr
    failure: Expr
    origin: object = field(default_factory=object)

    @property
    def varies(self) -> frozenset[str]:
        return (depends(self.subject) | depends(self.failure)) - {"S"}


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """In every model of `hypotheses`, each term of `relation` exists, and `relation` holds on all of `events`.

    It holds there for every f, every vertex and almost every test point. An event may differ from one f to another.
    """

    relation: Relation
    hypotheses: tuple[Relation, ...]
    integers: frozenset[str]
    events: tuple[Event, ...]
    cited: frozenset[str]
    reason: str

    @property
    def failure(self) -> Expr:
        """The union bound over the events. The kernel adds the deltas, never the author."""
        counts = Counter(event.failure for event in self.events)
        return add(*(failure if count == 1 else count * failure for failure, count in counts.items()))

    def __repr__(self) -> str:
        return f"{self.relation}" + (f", except with probability {self.failure}" if self.events else "")


# A copy of a fact, or one built by hand, is not in here, and no rule accepts it.
ISSUED: WeakSet[Fact] = WeakSet()


def require_issued(fact: Fact) -> None:
    if not isinstance(fact, Fact):
        raise ProofError(f"{fact} is not a fact. Prove a relation with have(), or take a theorem from bundled(id).")
    if fact not in ISSUED:
        raise ProofError(f"{fact} was not made by a rule. A fact cannot be built by hand, copied or edited.")


def require_free(terms: Expr | Relation, of: frozenset[str], role: str) -> None:
    """Refuse a term that varies with something that its role in a rule forbids."""
    sides = [terms] if isinstance(terms, Expr) else [terms.left, terms.right]
    if found := sorted(of & frozenset().union(*map(depends, sides))):
        raise ProofError(f"{role} must not depend on {_MEANINGS.get(found[0], 'a vertex')}, but {terms} does.")


def require_sure(fact: Fact, role: str) -> None:
    if fact.events:
        raise ProofError(f"{role} must hold for every sample, but {fact.relation} can fail ({fact.failure}).")


def plain(relation: Relation) -> Relation:
    """`relation` without abbreviations."""
    return relation.map(unfold)


def sides(relation: Relation) -> tuple[Expr, Expr]:
    """The smaller side and the larger one."""
    if relation.op == "!=":
        raise ProofError(f"This rule needs an inequality or an equation, not {relation}.")
    return (relation.right, relation.left) if relation.op in (">", ">=") else (relation.left, relation.right)

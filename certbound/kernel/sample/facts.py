"""Facts about one sample and one class, and the good events that they hold on."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from certbound.errors import ProofError
from certbound.formula import Expr, Relation, add
from certbound.kernel.general import Fact
from certbound.logic import Term
from certbound.statements import Statement, depends, in_logic
from certbound.trusted.logic.rules import Theorem

_MEANINGS = {"S": "the sample", "X": "the test point", "Y": "the test point", "f": "f"}


@dataclass(frozen=True)
class Event:
    """`likely` says that the formula `good` holds of the sample, except with probability `failure`."""

    good: Term
    failure: Expr
    likely: Theorem = field(compare=False)

    @property
    def varies(self) -> frozenset[Term]:
        return self.likely.formula.free & {in_logic.f, in_logic.v1, in_logic.v2}


@dataclass(frozen=True, eq=False, repr=False)
class SampleFact(Fact):
    """`theorem` says `relation`, assuming `hypotheses` and `events`. The theorems `needs` say that its terms exist.

    The predictor, the test point and the sample are free variables in them all.
    """

    relation: Relation
    hypotheses: tuple[Relation, ...]
    integers: frozenset[str]
    events: tuple[Event, ...]
    needs: tuple[Theorem, ...]
    reason: str

    @property
    def failure(self) -> Expr:
        """The union bound over the events."""
        counts = Counter(event.failure for event in self.events)
        return add(*(failure if count == 1 else count * failure for failure, count in counts.items()))

    def as_statement(self, id: str) -> Statement:
        failure = self.failure if self.events else None
        uniform = bool(self.events) and not any(event.varies for event in self.events)
        integers = tuple(sorted(self.integers - {"n"}))
        return Statement(id, self.relation, self.hypotheses, failure, uniform, integers, title=self.reason)

    def __repr__(self) -> str:
        return f"{self.relation}" + (f", except with probability {self.failure}" if self.events else "")


def require_fact(fact: object) -> None:
    if not isinstance(fact, SampleFact):
        raise ProofError(f"{fact} is not a fact. Prove a relation with have(), or take a theorem from bundled(id).")


def require_free(terms: Expr | Relation, of: frozenset[str], role: str) -> None:
    """Refuse a term that varies with something that its role in a rule forbids."""
    sides = [terms] if isinstance(terms, Expr) else [terms.left, terms.right]
    if found := sorted(of & frozenset().union(*map(depends, sides))):
        raise ProofError(f"{role} must not depend on {_MEANINGS.get(found[0], 'a vertex')}, but {terms} does.")


def require_sure(fact: SampleFact, role: str) -> None:
    if fact.events:
        raise ProofError(f"{role} must hold for every sample, but {fact.relation} can fail ({fact.failure}).")


def require_uniform(fact: SampleFact) -> None:
    if any(event.varies for event in fact.events):
        raise ProofError(
            f"{fact.relation} holds for each fixed f, on an event that depends on f, not for all f at once. "
            "Take a union over the class, or go through a predictor that does not depend on the sample."
        )


def sides(relation: Relation) -> tuple[Expr, Expr]:
    """The smaller side and the larger one."""
    if relation.op == "!=":
        raise ProofError(f"This rule needs an inequality or an equation, not {relation}.")
    return (relation.right, relation.left) if relation.op in (">", ">=") else (relation.left, relation.right)

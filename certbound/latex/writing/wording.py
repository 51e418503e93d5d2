"""What the writer of proofs asks of a language of statements, and the sentences that both languages share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from certbound.formula import Expr, Relation
from certbound.kernel import Step

# LaTeX text, and formulas that the page is still to set.
Words = list[str | Expr | Relation]


class Wording(Protocol):
    def statement(self) -> str:
        """The theorem, from "Let" to its last full stop."""

    def claim(self, step: Step) -> Words: ...

    def link(self, step: Step) -> Relation:
        """The claim of a step in a chain."""

    def is_routine(self, step: Step) -> bool:
        """Whether a reader takes the step for granted."""

    def manner(self, step: Step) -> str:
        """How surely a step holds, if its claim does not say."""

    def conditions(self, step: Step) -> list[Any]:
        """What a step assumes beyond the theorem."""

    def formula(self, formula: Any) -> Words:
        """A condition, or a term that a reason mentions."""

    def hypothesis(self, formula: Any) -> str: ...

    def fixing(self, step: Step) -> AbstractContextManager[Words]:
        """The variables that the steps under `step` are about."""

    def new_notation(self) -> list[Relation | str]:
        """The definitions and remarks that the words since the last call need."""


def listed(items: Sequence[Sequence[str | Expr | Relation]], last: str = " and ") -> Words:
    joints = [", "] * (len(items) - 2) + [last] * (len(items) > 1) + [""]
    return [part for item, joint in zip(items, joints, strict=False) for part in (*item, joint) if part != ""]

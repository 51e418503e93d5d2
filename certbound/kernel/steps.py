"""The record of a proof as its author wrote it, for display."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from certbound.formula import Expr, Relation
from certbound.logic import Term
from certbound.statements import Statement

_PACKAGE = str(Path(__file__).parent)
Kind = Literal["have", "link", "let", "case", "induct", "use"]


@dataclass(frozen=True, eq=False)
class Reason:
    """What a step cites: an earlier step, a hypothesis, the statement of a theorem, or the name of a rule or lemma."""

    QUOTATION: ClassVar[str] = "{0}"
    kind: Literal["step", "hypothesis", "theorem", "lemma", "rule"]
    ref: Step | Term | Relation | Statement | str
    proof: Step | None = None  # of a lemma
    terms: tuple[Expr | Term, ...] = ()  # for {0}, {1}, ... in a rule's phrase

    @classmethod
    def quoting(cls, formula: Term) -> Reason:
        """For a fact without a name: what it concludes."""
        return cls.quoting(formula.args[1]) if formula.op == "implies" else cls("rule", cls.QUOTATION, terms=(formula,))

    def __str__(self) -> str:
        if isinstance(self.ref, Statement):
            return self.ref.title or self.ref.id
        if self.terms:
            return str(self.ref).format(*self.terms)
        return {"step": "the steps above", "hypothesis": "the hypotheses"}.get(self.kind) or str(self.ref)


@dataclass(frozen=True, eq=False)
class Step:
    """One line of a proof. If it `continues` a chain, its left side is the right side of the step before.

    `steps` prove it, for any values of `fixed` that meet `given`.
    """

    statement: Statement
    reason: str
    location: str
    continues: bool = False
    kind: Kind = "have"
    reasons: tuple[Reason, ...] = ()
    given: tuple[Term | Relation, ...] = ()
    fixed: tuple[Term, ...] = ()
    steps: tuple[Step, ...] = ()
    note: str = ""

    @property
    def claim(self) -> Term | Relation:
        return self.statement.claim


def caller() -> tuple[str, int]:
    """The file and line, outside this package, from which it was called."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def in_words(reasons: tuple[Reason, ...]) -> str:
    *first, last = dict.fromkeys([*map(str, reasons)] or ["arithmetic"])
    return f"{', '.join(first)} and {last}" if first else last

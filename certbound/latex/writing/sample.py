"""The words for statements about one sample and one class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from certbound.formula import Expr, Relation, var
from certbound.kernel import Step
from certbound.latex.writing.notation import notation, polisher
from certbound.latex.writing.page import Page
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.wording import Words, listed
from certbound.statements import Statement, depends
from certbound.statements.terms import POINT


class SampleWording:
    def __init__(self, statement: Statement[Relation], steps: Sequence[Step], page: Page) -> None:
        self._statement, self._page = statement, page
        statements = [statement, *(step.statement for step in steps if step.statement.kind != "general")]
        self._polished = polisher([formula for each in statements for formula in (each.claim, *each.hypotheses)])
        self._shown: list[Relation] = []
        self._explained: set[Relation | str] = set()

    def _show(self, relation: Relation) -> Relation:
        self._shown.append(self._polished(relation))
        return self._shown[-1]

    def statement(self) -> str:
        page, statement = self._page, self._statement
        claim, manner = self._show(statement.claim), self._manner(statement)
        words = "".join(f"{part}, " for part in manner)
        has_premises = statement.hypotheses or statement.integers
        lead = f"Then{', ' if words else ' '}{words}" if has_premises else words or "We have "
        parts = [*self._hypotheses(), lead[0].upper() + lead[1:], page.display(claim)]
        return page.joined([*parts, *page.where(self.new_notation(), ", where "), ". "])

    def _hypotheses(self) -> Iterator[str]:
        page, hypotheses = self._page, [*map(self._show, self._statement.hypotheses)]
        if integers := [[var(name)] for name in self._statement.integers]:
            yield page.words(["Let ", *listed(integers), " be integers. " if len(integers) > 1 else " be an integer. "])
        varying = [h for h in hypotheses if depends(h.gap) & {*POINT, "f"}]
        fixed = [h for h in hypotheses if h not in varying]
        scope = frozenset().union(*(depends(h.gap) for h in varying))
        manner = [" almost surely"] * bool(scope & POINT) + [r" for every $f \in \mathcal{F}$"] * ("f" in scope)
        clauses = [
            ["that ", *listed(page.conditions(group)), *end] for group, end in ((fixed, []), (varying, manner)) if group
        ]
        if clauses:
            yield page.words(["Suppose ", *listed(clauses, ", and "), ". "])

    def _manner(self, statement: Statement[Relation]) -> list[str]:
        failure, scope = statement.failure, depends(statement.claim.gap)
        chance = [] if failure is None else [f"with probability at least ${term_to_latex(1 - failure, flat=True)}$"]
        surely = ["almost surely"] * bool(scope & POINT)
        if "f" not in scope:
            return chance + surely
        if chance and not statement.uniform:
            return [r"for each $f \in \mathcal{F}$ fixed in advance", *chance, *surely]
        return [*chance, r"for all $f \in \mathcal{F}$" + " at once" * bool(chance), *surely]

    def claim(self, step: Step) -> Words:
        return [self.link(step)]

    def link(self, step: Step) -> Relation:
        return self._show(step.statement.claim)

    def is_routine(self, step: Step) -> bool:
        return False

    def manner(self, step: Step) -> str:
        statement = step.statement
        return "" if statement.failure is None else ", ".join(self._manner(statement))

    def conditions(self, step: Step) -> list[Relation]:
        given = dict.fromkeys([*step.given, *step.statement.hypotheses])
        return [each for each in given if isinstance(each, Relation) and each not in self._statement.hypotheses]

    def formula(self, formula: Expr | Relation) -> Words:
        return [self._show(formula) if isinstance(formula, Relation) else self._show(formula.eq(formula)).left]

    def hypothesis(self, formula: Relation) -> str:
        return "the assumptions"

    def fixing(self, step: Step) -> AbstractContextManager[Words]:
        return nullcontext([])

    def new_notation(self) -> list[Relation | str]:
        new = [meaning for meaning in notation(self._shown) if meaning not in self._explained]
        self._explained.update(new)
        self._shown.clear()
        return new

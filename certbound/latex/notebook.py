"""Formulas, statements and results as a notebook shows them: plain words, with mathematics between dollar signs."""

import re

from certbound.formula import Expr, Relation
from certbound.formula.latex_names import name_to_latex
from certbound.kernel import Result
from certbound.latex.writing.general.wording import GeneralWording
from certbound.latex.writing.page import Page
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.theorems import wording_of
from certbound.logic import TRUE, Term
from certbound.prover import Verdict
from certbound.statements import Statement
from certbound.trusted.formulas.propositions import Proposition

_PAGE = Page(600, has_lists=False)


def latex(thing: Expr | Relation | Term | Statement | Result | Verdict) -> str:
    match thing:
        case Expr() | Relation():
            return rf"$\displaystyle {term_to_latex(thing)}$"
        case Term():
            wording = GeneralWording((), thing if thing.sort == TRUE.sort else thing.eq(thing), _PAGE)
            words = _PAGE.words(wording.words(thing), inline=True).replace("$", r"$\displaystyle ", 1)
            return _PAGE.joined([words, *_PAGE.where(wording.new_notation(), ", where ")])
        case Statement():
            return wording_of(thing, _PAGE).statement().strip()
        case Result():
            cited = f" It rests on {_plain('; '.join(thing.rests_on))}." if thing.rests_on else ""
            return f"{thing.status}: {_plain(thing.id)}.{cited} {latex(thing.statement)}"
    whole = [f"${name_to_latex(name)}$ an integer" for name in sorted(thing.question.integers & thing.question.names)]
    given = ", ".join([*map(_proposition, thing.assumptions), *whole])
    return f"{thing.status}: {', '.join(map(_proposition, thing.claims))}" + (given and f", for {given}")


def _proposition(claim: Proposition) -> str:
    if isinstance(claim, Relation):
        return latex(claim)
    parts = [_proposition(part) if isinstance(part, Relation) else f"({_proposition(part)})" for part in claim.parts]
    return f"not {parts[0]}" if claim.op == "not" else f" {claim.op} ".join(parts)


def _plain(text: str) -> str:
    """Without what a notebook would read as mathematics or as markup."""
    return re.sub(r"[$\\<>&*`\[\]]", " ", text)

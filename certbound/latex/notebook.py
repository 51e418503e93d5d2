"""Formulas, statements and results as a notebook shows them: plain words, with mathematics between dollar signs."""

import re
from collections.abc import Iterable

from certbound.formula import Expr, Relation
from certbound.formula.latex_names import name_to_latex
from certbound.kernel import Entry, Fact, Result
from certbound.kernel.general import essence
from certbound.kernel.sample.facts import SampleFact
from certbound.latex.writing.general.wording import GeneralWording
from certbound.latex.writing.page import Page
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.theorems import wording_of
from certbound.logic import TRUE, Term
from certbound.prover import RateVerdict, Verdict
from certbound.prover.narration import Part
from certbound.statements import Statement
from certbound.trusted.constants.rates import Claim, Growth

_PAGE = Page(600, has_lists=False)
_SIGNS = {"$": r"\$", "\\": r"\backslash ", "&": r"\&", "*": r"\ast ", "`": r"\grave{}", "<": r"\lt ", ">": r"\gt "}


def latex(thing: Expr | Relation | Term | Statement | Fact | Entry | Result | Verdict | RateVerdict) -> str:
    match thing:
        case Expr() | Relation():
            return rf"$\displaystyle {term_to_latex(thing)}$"
        case Term():
            wording = GeneralWording((), thing if thing.sort == TRUE.sort else thing.eq(thing), _PAGE)
            words = _PAGE.words(wording.words(thing), inline=True).replace("$", r"$\displaystyle ", 1)
            return _PAGE.joined([words, *_PAGE.where(wording.new_notation(), ", where ")])
        case Statement():
            return wording_of(thing, _PAGE).statement().strip()
        case SampleFact():
            chance: list[Part] = [", except with probability ", thing.failure] if thing.events else []
            return _sentence([thing.relation, *chance])
        case Fact():
            return latex(essence(thing.formula))
        case Entry():
            return f"{_plain(thing.id)}, which check() decides. {latex(thing.statement)}"
        case Result():
            cited = f" It rests on {_plain('; '.join(thing.rests_on))}." if thing.rests_on else ""
            reason = _plain(thing.reason.partition("\n")[0])  # a model that may follow it is laid out in columns
            return f"{thing.status}: {_plain(thing.id)}.{cited} {latex(thing.statement)} {reason}".strip()
    return _verdict(thing)


def _verdict(verdict: Verdict | RateVerdict) -> str:
    """The question, then the constant and the start of a rate, or what is wrong. A proof is left to `explain`."""
    question = verdict.question
    given = list(map(_proposition, verdict.assumptions))
    given += [f"{_names([name])} an integer" for name in sorted(question.integers & question.names)]
    findings = 0 if verdict else 1
    if isinstance(verdict, RateVerdict):
        given = [f"all large {_names(verdict.question.large)}"] * bool(verdict.question.large) + given
        given += [f"with one constant for all {_names(verdict.question.uniform)}"] * bool(verdict.question.uniform)
        findings = findings or len(question.claims)
    asked = ", ".join(map(_proposition, verdict.claims)) + (f", for {', '.join(given)}" if given else "")
    found = (_sentence(step.parts) for step in (verdict.steps()[:findings] if findings else ()))
    return f"{verdict.status}: {asked}." + " Indeed," * bool(verdict and findings) + "".join(f" {x}" for x in found)


def _proposition(claim: Claim) -> str:
    if isinstance(claim, Relation):
        return latex(claim)
    if isinstance(claim, Growth):
        return _plain(str(claim))
    parts = [_proposition(part) if isinstance(part, Relation) else f"({_proposition(part)})" for part in claim.parts]
    return f"not {parts[0]}" if claim.op == "not" else f" {claim.op} ".join(parts)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"${name_to_latex(name)}$" for name in sorted(names))


def _sentence(parts: Iterable[Part]) -> str:
    return "".join(_plain(part) if isinstance(part, str) else latex(part) for part in parts)


def _plain(text: str) -> str:
    """What a notebook would read as mathematics or as markup is set as signs, so that it shows as it was typed."""
    return re.sub(r"[$\\<>&*`\[\]]+", lambda run: f"${''.join(f'{{{_SIGNS.get(c, c)}}}' for c in run[0])}$", text)

"""A checked result as a theorem with its hypotheses, and its proof."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from certbound.kernel import Result, Step
from certbound.kernel.running import spelled_failure
from certbound.kernel.steps import Reason
from certbound.latex.writing.general.wording import GeneralWording, split
from certbound.latex.writing.page import Page, turned
from certbound.latex.writing.proofs import Argument
from certbound.latex.writing.prose import escape, listing, with_symbols
from certbound.latex.writing.sample import SampleWording
from certbound.latex.writing.wording import Wording
from certbound.statements import Statement

if TYPE_CHECKING:
    from certbound.prover import Verdict

_UNPROVED = {
    "refuted": "False claim",
    "not-derived": "Claim not derived",
    "undefined": "Undefined claim",
    "vacuous": "Vacuous claim",
}
_LEVEL = 14  # the indent, in points, of each level of the prover's proofs
_DEEPEST = 6


class Theorems:
    """The results of one document. A lemma is set once, before the first proof that needs it."""

    def __init__(self, page: Page, with_proofs: bool) -> None:
        self._page, self._with_proofs = page, with_proofs
        self._lemmas: dict[Step, str] = {}
        self._waiting: list[str] = []
        self._label = ""

    def text(self, result: Result) -> str:
        """Only a proved or cited result is set as a theorem."""
        page, statement = self._page, result.statement
        wording, title = wording_of(statement, page, result.steps), with_symbols(statement.title) or escape(result.id)
        text, label = wording.statement().strip(), "cb:" + re.sub(r"[^A-Za-z0-9/.-]", "-", result.id)
        if result.status not in ("proved", "cited"):
            heading = rf"\par\medskip\noindent\textbf{{{_UNPROVED.get(result.status, 'Open claim')}}} ({title}). "
            return f"{heading}{text}\n{_finding(result, page)}\n\\par\\medskip"
        parts = [_environment("theorem", title, label, text)]
        self._label, self._waiting = label, []
        if result.status == "cited":
            parts.append(rf"\noindent This is cited, not proved here: {escape(statement.source)}.")
        elif self._with_proofs and result.verdict is not None:
            parts.append(_proof(_in_words(result.verdict, page)))
        elif self._with_proofs:
            cites = f"The proof cites {with_symbols(listing([*result.rests_on]))}." if result.rests_on else ""
            parts.append(_proof(page.joined([Argument(wording, page, self._cite, label).text(result.steps), cites])))
        return "\n\n".join([*self._waiting, "\n".join(parts)])

    def _cite(self, reason: Reason) -> str:
        assert isinstance(reason.ref, Statement)
        if reason.proof is None:
            return with_symbols(re.sub(r"^(The|An?) ", lambda article: article[0].lower(), str(reason)))
        if reason.proof not in self._lemmas:
            self._lemmas[reason.proof] = label = f"{self._label}:lemma-{len(self._lemmas) + 1}"
            self._waiting.append(self._lemma(reason.ref, reason.proof, label))
        return rf"Lemma~\ref{{{self._lemmas[reason.proof]}}}"

    def _lemma(self, statement: Statement[Any], proof: Step, label: str) -> str:
        formula = statement.conclusion
        for variable in proof.fixed:
            if formula.op != "All" or formula.args[0].sort.args[0] != variable.sort:
                break
            formula = formula.args[0](variable)
        premises, claim = split(formula)
        wording = GeneralWording(premises, claim, self._page, proof.steps)
        text = _environment("lemma", with_symbols(statement.title), label, wording.statement().strip())
        last = replace(proof, statement=Statement(statement.id, claim), steps=(), given=(), fixed=())
        return f"{text}\n{_proof(Argument(wording, self._page, self._cite, label).text([*proof.steps, last]))}"


def wording_of(statement: Statement[Any], page: Page, steps: Sequence[Step] = ()) -> Wording:
    if statement.kind == "general":
        return GeneralWording(statement.premises, statement.conclusion, page, steps)
    return SampleWording(statement, steps, page)


def _environment(name: str, title: str, label: str, text: str) -> str:
    return "\n".join(
        [rf"\begin{{{name}}}" + f"[{{{title}}}]" * bool(title) + rf"\label{{{label}}}", text, rf"\end{{{name}}}"]
    )


def _proof(body: str) -> str:
    body = body.strip().removesuffix(r"\par").strip()
    body = re.sub(r"(\n\\\])?(\\end\{list\})$|\n\\\]$|\n\\end\{align\*\}$", r" \\qedhere\g<0>", body, count=1)
    return "\n".join([r"\begin{proof}", body, r"\end{proof}"])


def _finding(result: Result, page: Page) -> str:
    if result.verdict is not None:
        return _in_words(result.verdict, page)
    return "A step of its proof fails." if result.figures is None else spelled_failure(result.figures, _number)


def _number(value: float) -> str:
    mantissa, _, exponent = f"{value:.6g}".partition("e")
    return rf"${mantissa} \cdot 10^{{{int(exponent)}}}$" if exponent else f"${mantissa}$"


def _in_words(verdict: "Verdict", page: Page) -> str:
    """The prover's steps, each indented below the one that it supports."""
    paragraphs: list[str] = []
    claim, steps = verdict.question.clauses[0][-1], verdict.steps()
    ends_with_example = verdict and verdict.assumptions and verdict.point
    for depth, parts in steps[:-1] if ends_with_example else steps:
        indent = _LEVEL * min(depth, _DEEPEST)
        said = list(parts)
        if verdict and not depth and (again := [i for i, part in enumerate(said) if part in (claim, turned(claim))]):
            del said[again[0] : again[0] + 2]  # the theorem itself, and its full stop
        lead = [] if not said or isinstance(said[0], str) else ["We need " if depth else "We show that "]
        sentence = page.narrower(indent).sentence([*lead, *said]).strip()
        if indent:
            sentence = rf"\begin{{list}}{{}}{{\leftmargin={indent}pt \topsep=0pt}}\item\relax {sentence}\end{{list}}"
        paragraphs.append(sentence)
    return "\n".join(paragraphs)

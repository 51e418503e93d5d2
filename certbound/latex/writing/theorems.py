"""A checked result as a theorem with its hypotheses, and its proof."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from certbound.formula import Relation, var
from certbound.formula.latex_names import GREEK, name_to_latex
from certbound.kernel import Result, Step
from certbound.latex.printer import RELATIONS
from certbound.latex.writing.notation import notation, polisher
from certbound.latex.writing.page import Page
from certbound.latex.writing.prose import escape, listing
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.widths import width
from certbound.statements import Statement, depends
from certbound.statements.terms import POINT

if TYPE_CHECKING:
    from certbound.prover import Verdict

_SYMBOL = re.compile(
    rf"\b([A-Za-z](?:_[A-Za-z0-9]+)+|f(?= = )|[B-HJ-Z]|L[12]|{'|'.join(sorted(filter(str.islower, GREEK)))})\b"
)
_UNPROVED = {
    "refuted": "False claim",
    "not-derived": "Claim not derived",
    "undefined": "Undefined claim",
    "vacuous": "Vacuous claim",
}
_LEVEL = 14  # the indent, in points, of each level of the prover's proofs
_DEEPEST = 6


def theorem(result: Result, page: Page, with_proof: bool) -> str:
    """Only a proved or cited result is set as a theorem."""
    result = _polished(result)
    statement, title = result.statement, _with_symbols(result.statement.title) or escape(result.id)
    where = _where((statement.claim, *statement.hypotheses), (), page, ", where ")
    text = page.joined([*_hypotheses(statement, page), *_conclusion(statement, page), *where, ". "])
    if result.status not in ("proved", "cited"):
        heading = rf"\par\medskip\noindent\textbf{{{_UNPROVED.get(result.status, 'Open claim')}}} ({title}). "
        return f"{heading}{text.rstrip()}\n{_finding(result, page)}\n\\par\\medskip"
    label = re.sub(r"[^A-Za-z0-9/.-]", "-", result.id)
    lines = [rf"\begin{{theorem}}[{{{title}}}]\label{{cb:{label}}}", text.strip(), r"\end{theorem}"]
    if result.status == "cited":
        lines.append(rf"\noindent This is cited, not proved here: {escape(statement.source)}.")
    elif with_proof:
        body = _in_words(result.verdict, page) if result.verdict is not None else _derivation(result, page)
        lines += [r"\begin{proof}", _with_qed(body.strip()), r"\end{proof}"]
    return "\n".join(lines)


def _polished(result: Result) -> Result:
    statements = [result.statement, *(step.statement for step in result.steps)]
    polish = polisher([formula for each in statements for formula in (each.claim, *each.hypotheses)])
    main, *rest = (
        replace(each, claim=polish(each.claim), hypotheses=tuple(map(polish, each.hypotheses))) for each in statements
    )
    steps = tuple(replace(step, statement=each) for step, each in zip(result.steps, rest, strict=True))
    return replace(result, statement=main, steps=steps)


def _with_qed(body: str) -> str:
    return re.sub(r"(\n\\\])?(\\end\{list\})$|\n\\\]$", r" \\qedhere\g<0>", body, count=1)


def _conditions(relations: Sequence[Relation], page: Page) -> list[str]:
    """The relations, with a lower and an upper bound on one term joined as 0 < x < 1."""
    waiting, found = [_turned(r) if r.left.op == "num" and r.op in ("<", "<=") else r for r in relations], []
    while waiting:
        low = waiting.pop(0)
        high = next((r for r in waiting if r.left is low.left and (low.op[0], r.op[0]) == (">", "<")), None)
        both = "" if high is None else _between(low, high)
        if high is not None and width(both) < page.points / 2:
            waiting.remove(high)
            found.append(f"${both}$")
        else:
            found.append(page.math(low))
    return found


def _turned(relation: Relation) -> Relation:
    return Relation(relation.right, relation.op.translate(str.maketrans("<>", "><")), relation.left)


def _between(low: Relation, high: Relation) -> str:
    return f"{term_to_latex(low.right, flat=True)} {RELATIONS[_turned(low).op]} {term_to_latex(high, flat=True)}"


def _hypotheses(statement: Statement, page: Page) -> Iterator[str]:
    varying = [h for h in statement.hypotheses if depends(h.gap) & {*POINT, "f"}]
    fixed = _conditions([h for h in statement.hypotheses if h not in varying], page)
    if integers := [f"${term_to_latex(var(name))}$" for name in statement.integers]:
        yield f"Let {listing(integers)} be {'integers' if len(integers) > 1 else 'an integer'}. "
    scope = frozenset().union(*(depends(h.gap) for h in varying))
    manner = ["almost surely"] * bool(scope & POINT) + [r"for every $f \in \mathcal{F}$"] * ("f" in scope)
    parts = [listing(fixed)] if fixed else []
    parts += [f"{listing(_conditions(varying, page))} {' '.join(manner)}"] if varying else []
    if parts:
        yield f"Suppose that {', and that '.join(parts)}. "


def _conclusion(statement: Statement, page: Page) -> Iterator[str]:
    failure, scope = statement.failure, depends(statement.claim.gap)
    chance = "" if failure is None else f"with probability at least ${term_to_latex(1 - failure, flat=True)}$"
    if "f" not in scope:
        manner = [chance]
    elif chance and not statement.uniform:
        manner = [r"for each $f \in \mathcal{F}$ fixed in advance", chance]
    else:
        manner = [chance, r"for all $f \in \mathcal{F}$" + " at once" * bool(chance)]
    words = "".join(f"{part}, " for part in [*manner, "almost surely" * bool(scope & POINT)] if part)
    opening = (
        f"Then{', ' if words else ' '}{words}" if statement.hypotheses or statement.integers else words or "We have "
    )
    yield opening[0].upper() + opening[1:]
    yield page.display(statement.claim)


def _where(formulas: Sequence[Relation], known: Sequence[Relation], page: Page, lead: str) -> list[str]:
    """The notation that `formulas` add: short definitions and words first, and then the long ones in one display."""
    given = notation(known)
    new = [meaning for meaning in notation(formulas) if meaning not in given]
    definitions = [meaning for meaning in new if isinstance(meaning, Relation)]
    long = [definition for definition in definitions if not page.fits_inline(definition)]
    items = [page.math(definition) for definition in definitions if definition not in long]
    items += [meaning for meaning in new if isinstance(meaning, str)]
    items += [page.definitions(long)] if long else []
    return [lead, listing(items)] if items else []


def _derivation(result: Result, page: Page) -> str:
    statement, steps = result.statement, result.steps
    chains: list[list[Step]] = []
    for step in steps:
        if step.continues and chains:
            chains[-1].append(step)
        # A chain whose first link is the line above goes on from that line.
        elif not chains or len(chains[-1]) > 1 or _content(chains[-1][0]) != _content(step):
            chains.append([step])
    used = [step.statement.claim for step in steps]
    where = _where(used, (statement.claim, *statement.hypotheses), page, "Here ")
    links = [[(step.statement.claim, _reason(step, statement)) for step in chain] for chain in chains]
    cites = f"The proof cites {_with_symbols(listing(list(result.rests_on)))}." if result.rests_on else ""
    return page.joined([*where, ". " * bool(where), "We have", page.derivations(links), cites or "This is the claim."])


def _content(step: Step) -> Statement:
    return replace(step.statement, id="", title="")


def _reason(step: Step, theorem: Statement) -> str:
    statement = step.statement
    extra = [f"${term_to_latex(h, flat=True)}$" for h in statement.hypotheses if h not in theorem.hypotheses]
    parts = [_with_symbols(re.sub(r"\bThe\b", "the", step.reason or "arithmetic"))]
    parts += [f"if {listing(extra)}"] if extra else []
    if statement.failure is not None:
        scope = "for all $f$ at once, " if statement.uniform else "for fixed $f$, "
        chance = rf"w.p.~$\ge {term_to_latex(1 - statement.failure, flat=True)}$"
        parts.append(scope * ("f" in depends(statement.claim.gap)) + chance)
    return "; ".join(parts)


def _with_symbols(words: str) -> str:
    """A title or a reason, with names such as f_hat and alpha set as symbols."""
    parts = _SYMBOL.split(re.sub(r"\b([A-Z][a-z]+)-(?=[A-Z][a-z])", r"\1–", words))
    parts[1::2] = [f"${name_to_latex('eps' if name == 'epsilon' else name)}$" for name in parts[1::2]]
    parts[::2] = map(escape, parts[::2])
    return "".join(parts)


def _finding(result: Result, page: Page) -> str:
    if result.verdict is not None:
        return _in_words(result.verdict, page)
    # The terminal's account of a failed step holds a path, and formulas in plain text.
    if result.status != "refuted" or re.search(r"\.py:\d", result.reason):
        return "A step of its proof fails."
    parts = re.split(r"(\d\.?\d*)e\+?(-?)0*(\d+)", result.reason)
    numbers = (
        rf"${a} \cdot 10^{{{sign}{b}}}$" for a, sign, b in zip(parts[1::4], parts[2::4], parts[3::4], strict=True)
    )
    return "".join(escape(words) + number for words, number in zip_longest(parts[::4], numbers, fillvalue=""))


def _in_words(verdict: "Verdict", page: Page) -> str:
    """The prover's steps, each indented below the one that it supports."""
    paragraphs: list[str] = []
    claim = verdict.question.clauses[0][-1]
    for depth, parts in verdict.steps():
        indent = _LEVEL * min(depth, _DEEPEST)
        said = ["the claim" if part in (claim, _turned(claim)) else part for part in parts]
        lead = [] if isinstance(parts[0], str) else ["We need " if depth else "We show that "]
        sentence = page.narrower(indent).sentence([*lead, *said]).strip()
        sentence = sentence.replace(": the claim.", ", we argue as follows.").replace("that the claim", "the claim")
        if not paragraphs:
            sentence = sentence.removeprefix("We show the claim. ")
        if indent:
            sentence = rf"\begin{{list}}{{}}{{\leftmargin={indent}pt \topsep=0pt}}\item\relax {sentence}\end{{list}}"
        paragraphs += [] if sentence.startswith("The assumptions can be met") else [sentence]
    return "\n".join(paragraphs)

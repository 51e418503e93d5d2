"""Whole files: a fragment to `\\input`, or a document that compiles by itself."""

from collections.abc import Sequence
from itertools import groupby

from certbound.kernel import Result
from certbound.latex.writing.page import Page
from certbound.latex.writing.prose import escape
from certbound.latex.writing.theorems import Theorems

HEADER = "% Written by certbound latex. Do not edit: run it again. Needs amsmath, amssymb and amsthm."
ARTICLE_WIDTH, STANDALONE_WIDTH = 345, 440

_SETTING = (
    r"The sample $S$ consists of $n$ independent copies $(X_i, Y_i)$ of a test point $(X, Y)$. "
    r"$\mathbb{E}$ averages over the test point and $\mathbb{E}_S$ over the sample, to which probabilities refer. "
    r"The class $\mathcal{F}$ is fixed in advance. A predictor $f$ has the code length $c(f)$ in bits and the loss "
    r"$\ell(f, X, Y)$; if it is linear in the features $\Phi(X)$, it has the weights $w_f$ and the intercept $b_f$. "
    r"Logarithms are natural."
)


def theorems(results: Sequence[Result], width: float, with_proofs: bool, sections: bool = False) -> list[str]:
    """With `sections`, results whose ids share a folder, as in "sharp/lasso", stand under one heading."""
    # A title or a reason such as "Theorem 1" keeps its source's number, which must not pass for one of ours.
    name = "Result" if any(result.statement.title.startswith("Theorem") for result in results) else "Theorem"
    parts = [rf"\ifdefined\theorem\else\newtheorem{{theorem}}{{{name}}}\fi"] if results else []
    if with_proofs and any(result.statement.kind == "general" for result in results):
        parts.append(r"\ifdefined\lemma\else\newtheorem{lemma}[theorem]{Lemma}\fi")
    writer = Theorems(Page(width), with_proofs)
    if any(result.statement.kind not in ("real", "general") for result in results):
        parts += [heading("Setting") if sections else "", _SETTING]
    for folder, members in groupby(results, lambda result: result.id.rpartition("/")[0]):
        if sections:
            parts.append(heading(folder.replace("-", " ").capitalize() or "Results"))
        parts += map(writer.text, members)
    return parts


def heading(title: str) -> str:
    return rf"\section*{{{escape(title)}}}"


def fragment(parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, [HEADER, *parts])) + "\n"


def standalone(definitions: str, parts: Sequence[str], width: float) -> str:
    preamble = [
        r"\documentclass{article}",
        r"\usepackage{amsmath,amssymb,amsthm}",
        rf"\setlength{{\textwidth}}{{{width:g}pt}}",
        r"\setlength{\oddsidemargin}{\dimexpr(\paperwidth-\textwidth)/2-1in\relax}",
        r"\addtolength{\topmargin}{-45pt}",
        r"\addtolength{\textheight}{90pt}",
        r"\setlength{\emergencystretch}{6em}",
        r"\allowdisplaybreaks",
    ]
    return fragment(["\n".join(preamble), definitions, r"\begin{document}", *parts, r"\end{document}"])

"""Check the displayed steps of a LaTeX or Markdown paper where they stand."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.papers.reading.claims import read_paper
from certbound.papers.reading.document import MARKDOWN_SUFFIXES
from certbound.papers.reading.relations import Claim
from certbound.prover import one_search_process, prove
from certbound.trusted.formulas.domain import rational_constant

SUFFIXES = (".tex", ".ltx", *MARKDOWN_SUFFIXES)
_NOTHING_MARKED = (
    "Nothing is marked: put a comment such as '% certbound: assume x > 0' before a display, "
    "or in Markdown '<!-- certbound: assume x > 0 -->'."
)


@dataclass(frozen=True)
class StepResult:
    """The verdict on one relation. `status` is one of the prover's, or "unreadable"."""

    id: str
    status: str
    reason: str
    read_as: Relation | None = None
    rests_on: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)

    def describe(self, verbose: bool = False) -> str:
        lines = [f"{self.id}: {self.status}" + ("" if self.status == "proved" else f": {self.reason}")]
        if self.read_as is not None and (verbose or self.status != "proved"):
            lines.append(f"  read as   {self.read_as}")
            lines += [f"  assuming  {'; '.join(self.rests_on)}"] if self.rests_on else []
        # The paper's own characters must not control the terminal.
        return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines).replace(" == ", " = ")

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "status": self.status,
            "rests_on": list(self.rests_on),
            "read_as": None if self.read_as is None else str(self.read_as),
            "witness": {name: str(value) for name, value in self.witness.items()} or None,
            "reason": self.reason,
        }


@dataclass(frozen=True)
class PaperCheck:
    results: tuple[StepResult, ...]
    unchecked: int  # the displays that no directive marks

    def summary(self) -> str:
        counts = Counter(result.status for result in self.results)
        found = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        lead = f"{found}." if found else _NOTHING_MARKED
        if not self.unchecked:
            return lead
        return f"{lead} {self.unchecked} {'display was' if self.unchecked == 1 else 'displays were'} not checked."

    def __repr__(self) -> str:
        return "\n".join([*(result.describe() for result in self.results), self.summary()])


def check_paper(path: str | os.PathLike[str], timeout: float = 10) -> PaperCheck:
    """One result for each relation in each display that follows a `% certbound:` comment. `timeout` is for each."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a proof script (.py) or a paper ({', '.join(SUFFIXES)}). Give one of those.")
    claims, unchecked = read_paper(Path(path))
    progress = tqdm(claims, desc=str(path), unit="step", delay=2, leave=False, disable=None)
    with one_search_process():
        return PaperCheck(tuple(_check(claim, timeout) for claim in progress), unchecked)


def _check(claim: Claim, timeout: float) -> StepResult:
    if claim.relation is None:
        return StepResult(str(claim.place), "unreadable", claim.doubt + ".")
    result = _prove(claim, claim.relation, claim.given.sure, timeout)
    if result.status == "proved":
        return result
    doubt = claim.doubt
    if result.status == "undefined" and any(map(_is_odd_root, claim.relation.gap.subterms())):
        doubt = "certbound takes no odd roots of negative numbers. Assume that the radicand is not negative"
    if claim.given.perhaps and result.status != "vacuous":
        # A verdict must not turn on a convention, such as whether 0 is a natural number.
        narrower = _prove(claim, claim.relation, claim.given.sure + claim.given.perhaps, timeout)
        only_drops_zero = all(
            other.op == ">" and (other.left >= 0) in claim.given.sure for other in claim.given.perhaps
        )
        if narrower.status in ("refuted", "undefined") or (result.status == "undefined" and only_drops_zero):
            result = narrower
        else:
            doubt = f"it turns on whether {'; '.join(map(str, claim.given.perhaps))} is meant. Say so in the directive"
    if doubt and result.status not in ("proved", "unknown"):
        return replace(result, status="unreadable", reason=f"it does not hold as read, but {doubt}.", witness={})
    return result


def _is_odd_root(term: Expr) -> bool:
    exponent = rational_constant(term.args[1]) if term.op == "pow" else None
    return exponent is not None and exponent.denominator > 1 and exponent.denominator % 2 == 1


def _prove(claim: Claim, relation: Relation, assumptions: list[Relation], timeout: float) -> StepResult:
    assumptions, integers = list(dict.fromkeys(assumptions)), sorted(claim.given.integers)
    rests_on = (*map(str, assumptions), *(f"{name} is an integer" for name in integers))
    verdict = prove(relation, assumptions, integers, timeout)
    return StepResult(str(claim.place), str(verdict.status), verdict.reason, relation, rests_on, verdict.witness or {})

"""What checking a result found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any, Literal

from certbound.formula import Expr
from certbound.kernel.sample.facts import SampleFact
from certbound.kernel.steps import Step
from certbound.results import as_mathematics, as_tables
from certbound.statements import Statement, in_logic
from certbound.statements.clarity import glossary
from certbound.trusted.logic.rules import Theorem

if TYPE_CHECKING:
    from certbound.falsification.worlds.decide import Outcome as Figures
    from certbound.prover import Verdict

STATUSES = ("proved", "cited", "refuted", "not-derived", "undefined", "vacuous", "unknown", "unreadable")


@dataclass(frozen=True)
class Constant:
    """A derived constant. `rounding` is the direction in which a decimal for it keeps the theorem true."""

    name: str
    symbol: str
    value: Expr
    rounding: Literal["up", "down"]
    description: str = ""
    printed: Expr | None = None
    sharp: Expr | None = None


class StepsOnDemand(Sequence[Step]):
    def __init__(self, find: Callable[[], Sequence[Step]]) -> None:
        self._find = find

    def __getitem__(self, place: Any) -> Any:
        return self._find()[place]

    def __len__(self) -> int:
        return len(self._find())


@dataclass(frozen=True)
class Outcome:
    """The part of a result that running its proof decides. An entry asks the trusted package to confirm it."""

    status: str
    reason: str = ""
    theorem: Theorem | None = None
    steps: Sequence[Step] = ()
    verdict: Verdict | None = None
    last: SampleFact | None = None  # with its own events, for a later proof about the same sample
    figures: Figures | None = None  # of the model that refutes it


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Outcome):
    id: str
    statement: Statement
    expected: str
    location: str
    constants: tuple[Constant, ...] = ()

    _repr_latex_ = as_mathematics

    def __repr__(self) -> str:
        return f"<{self.status}: {self.id}>"

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The cited theorems that the proof used."""
        return tuple(sorted(self.theorem.cited)) if self.theorem else ()

    @property
    def _assumptions(self) -> list[str]:
        statement = self.statement
        stated = [*map(str, statement.hypotheses), *(f"{name} is an integer" for name in statement.integers)]
        # A proof takes n for the sample size, even where no other term speaks of a sample.
        is_unsaid = statement.kind == "real" and self.theorem and in_logic.n in statement.conclusion.free
        return [*stated, *["n is a positive integer"] * bool(is_unsaid)]

    @property
    def _meanings(self) -> list[str]:
        if self.statement.kind == "general":
            return glossary(self.statement)
        relations = self.statement.claim, *self.statement.hypotheses
        parts = dict.fromkeys(part for relation in relations for part in relation.gap.subterms())
        return [f"{part} = {part.args[0]}" for part in parts if part.op == "named"]

    def facts(self) -> list[Statement]:
        """What the steps of a proof about one sample say, for property tests."""
        return [] if self.statement.kind == "general" else [step.statement for step in self.steps]

    def describe(self, verbose: bool = False) -> str:
        surprise = self.status != self.expected
        notes = [f"expected {self.expected}"] if surprise else []
        if self.statement.kind == "oracle":
            notes.append("oracle inequality")
        details = [f"{constant.name} = {constant.value}" for constant in self.constants]
        if self.rests_on:
            details.append(f"rests on {'; '.join(self.rests_on)}")
        if verbose or surprise:
            details.append(f"claims {self.statement}")
        if verbose and self._assumptions:
            details.append(f"assumes {', '.join(self._assumptions)}")
        if verbose:
            details += [f"where {meaning}" for meaning in self._meanings]
            details += _listed(self.steps)
        headline = f"{self.status:<12} {self.id}" + (f"  ({', '.join(notes)})" if notes else "")
        return "\n".join([headline, *(indent(line, " " * 15) for line in (*details, self.reason) if line)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "status": self.status,
            "rests_on": list(self.rests_on),
            "expected": self.expected,
            "kind": self.statement.kind,
            "statement": str(self.statement),
            "hypotheses": self._assumptions,
            "where": self._meanings,
            "constants": {constant.name: str(constant.value) for constant in self.constants},
            "reason": self.reason,
            "location": self.location,
        }


def _listed(steps: Sequence[Step]) -> Iterator[str]:
    """Each step, with those that prove it indented below. One that was tried twice is listed once."""
    for line, step in {f"{Path(s.location).name}: {s.statement}  [{s.reason}]": s for s in steps}.items():
        yield line
        yield from (f"  {inner}" for inner in _listed(step.steps))


class Results(list[Result]):
    def _repr_html_(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in Counter(each.status for each in self).items())
        rows = [
            [x.id, x.status, str(x.statement), "; ".join(f"rests on {y}" for y in x.rests_on) or x.reason] for x in self
        ]
        return as_tables(f"{counts}.", table=[["id", "status", "claim", "remark"], *rows])

"""The result for each step of a paper, and for the whole."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from certbound.papers.printing import pretty
from certbound.papers.reading.document import Display
from certbound.papers.reading.tokens import Place
from certbound.results import Result, as_tables
from certbound.trusted.status import Status

FLAGS = (Status.SUSPECT, Status.REFUTED, Status.UNDEFINED, Status.VACUOUS)
SETTLED = (Status.PROVED, Status.DEFINITION, Status.ACCEPTED)
_ORDER = (*FLAGS, Status.PROVED, Status.CONDITIONAL, Status.OPEN, Status.UNKNOWN, *SETTLED[1:], Status.UNREADABLE)
_NOTHING = "No displayed relation was found. Inline formulas are read for their context, but not checked."
_ADVICE = "To see each step and what it still needs, add --verbose or --report FILE.html."


class Use(NamedTuple):
    """Something that the paper says elsewhere."""

    place: Place
    text: str
    is_given: bool  # as an assumption or a definition, or it was proved. Otherwise it was only read

    def said_from(self, other: Place) -> str:
        return f"{self.text} ({f'line {self.place.line}' if self.place.file == other.file else self.place})"


@dataclass(frozen=True, repr=False)
class StepResult(Result):
    """The verdict on one relation."""

    place: Place
    status: Status
    reason: str
    read_as: str | None = None
    rests_on: tuple[str, ...] = ()  # the assumptions, what the paper says elsewhere, and the standard facts
    witness: dict[str, Any] = field(default_factory=dict)
    conditions: tuple[str, ...] = ()  # of a conditional step
    needs: str | None = None  # of an open one
    suggestion: str | None = None  # of a suspect one
    conventions: tuple[str, ...] = ()  # that the reading used
    uses: tuple[Use, ...] = ()
    is_marked: bool = True
    display: Display | None = None

    @property
    def id(self) -> str:
        return str(self.place)

    @property
    def where(self) -> str:
        return _printable(self.id)

    @property
    def message(self) -> str:
        return _printable(" ".join(filter(None, (self.reason, self.suggestion))))

    def details(self) -> list[tuple[str, str]]:
        reading = self.read_as if self.is_marked or self.read_as is None else pretty(self.read_as)
        rows = [("read as", reading), ("where", "; ".join(self.conventions))]
        rows.append(("assuming" if self.is_marked else "using", "; ".join(self.rests_on)))
        return [(label, _printable(text)) for label, text in rows if text]

    def describe(self, verbose: bool = False) -> str:
        is_plain = self.status == Status.PROVED and not verbose
        lines = [f"{self.where}: {self.status}" + ("" if self.status == Status.PROVED else f": {self.message}")]
        if not is_plain or self.conventions:
            lines += [f"  {label:<9} {text}" for label, text in self.details()]
        return "\n".join(lines)

    def explain(self) -> str:
        return self.describe(verbose=True)

    def _repr_html_(self) -> str:
        return as_tables(self.headline(), self.details())

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "status": str(self.status),
            "rests_on": list(self.rests_on),
            "read_as": self.read_as,
            "witness": {name: str(value) for name, value in self.witness.items()} or None,
            "reason": self.reason,
            "conditions": list(self.conditions),
            "needs": self.needs,
            "suggestion": self.suggestion,
            "conventions": list(self.conventions),
            "uses": [{"id": str(use.place), "fact": use.text, "given": use.is_given} for use in self.uses],
        }


@dataclass(frozen=True, repr=False)
class PaperCheck(Result):
    results: tuple[StepResult, ...]
    unchecked: int  # the displays that were passed over
    path: str = ""

    @property
    def flagged(self) -> tuple[StepResult, ...]:
        """The steps that are suspect, refuted, undefined or vacuous."""
        return tuple(result for result in self.results if result.status in FLAGS)

    @property
    def is_settled(self) -> bool:
        """Whether there are steps, and each is proved, a definition or accepted."""
        return bool(self.results) and all(result.status in SETTLED for result in self.results)

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(result.status for result in self.results)
        return {status: found[status] for status in _ORDER if found[status]}

    def summary(self) -> str:
        is_marked = all(result.is_marked for result in self.results)
        counts = dict(Counter(x.status for x in self.results).most_common()) if is_marked else self.counts
        found = ", ".join(
            f"{count} {status}{'s' * (status == Status.DEFINITION and count > 1)}" for status, count in counts.items()
        )
        lead = f"{found}." if found else "Nothing was checked." if self.unchecked else _NOTHING
        if not self.unchecked:
            return lead
        return f"{lead} {self.unchecked} {'display was' if self.unchecked == 1 else 'displays were'} not checked."

    def describe(self, verbose: bool = False) -> str:
        """Every marked step is listed. Of the others only the flagged are, unless `verbose`."""
        unmarked = [result for result in self.results if not result.is_marked]
        listed = [*(x for x in unmarked if x.status in FLAGS), *(x for x in self.results if x.is_marked)]
        listed += [result for result in unmarked if verbose and result.status not in FLAGS]
        advice = [_ADVICE] * (len(listed) < len(self.results))
        return "\n".join([*(result.describe(verbose) for result in listed), self.summary(), *advice])

    def headline(self) -> str:
        return self.summary()

    def explain(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        steps = sorted(self.results, key=lambda step: step.status not in FLAGS)
        rows = [[x.where, x.status, dict(x.details()).get("read as", ""), x.message] for x in steps]
        return as_tables(self.summary(), table=rows and [["where", "status", "read as", "finding"], *rows])

    def to_dict(self) -> dict[str, Any]:
        return {"results": [result.to_dict() for result in self.results], "unchecked_displays": self.unchecked}


def _printable(text: str) -> str:
    """The paper's own characters must not control the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text).replace(" == ", " = ")

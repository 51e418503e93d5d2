"""What all certificates from held-out rows share: the question that they ask, and the findings that answer it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from certbound.certificates import wording
from certbound.certificates.digits import digits_to_tell_apart, show
from certbound.certificates.methods.search import METHODS, SEARCHES, find
from certbound.certificates.options import OptionError, check_count, literal
from certbound.certificates.task import Task
from certbound.certificates.views.gate import Gate
from certbound.certificates.views.result import Certificate, Details
from certbound.errors import InputError
from certbound.trusted.certificates import saved
from certbound.trusted.certificates.findings import OPPOSITE, Findings, Kind, Question
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.theorems import THEOREMS

_CLOPPER_PEARSON = (
    "The exact binomial bound; C. J. Clopper and E. S. Pearson, "
    "The use of confidence or fiducial limits illustrated in the case of the binomial (1934)"
)


def method_for(task: Task, method: object = None, anytime: bool = False, independent: bool = True) -> str:
    """The name of the theorem that these options call for."""
    name = None if method is None else str(method).lower().replace("-", "_").removeprefix("binary_")
    if name is not None and name not in METHODS:
        raise OptionError(f"There is no method {literal(method)}. Choose from {', '.join(METHODS)}.")
    if anytime or not independent:
        if name is not None:
            raise OptionError("{anytime} has a theorem of its own. Leave {method} out.")
        name = "betting" if independent else "drift"
    elif task.metric.form in THEOREMS["bentkus"].forms and name in (None, "gaffke"):
        name = "bentkus"
    name = name or "gaffke"
    if task.metric.form not in THEOREMS[name].forms:
        option = "anytime" if THEOREMS[name].anytime else "method"
        raise OptionError(f"{task.name} is not a mean over rows, and cannot be certified with this {{{option}}}.")
    if (task.max_cluster_size or task.max_weight) and not THEOREMS[name].takes_shares:
        raise OptionError("With {weights} or {max_cluster_size}, only the default method, gaffke, and {anytime} apply.")
    if name == "drift" and (task.name == "f1" or task.clustered):
        raise OptionError("Without independence, only a mean over single rows is bounded: not F1, and no {cluster}.")
    return name


@dataclass(frozen=True, kw_only=True, repr=False)
class HeldOutCertificate(Certificate):
    """It is one of `shares` statements that together fail with probability `delta`.

    With `lower`, both sides are bounded. `limit` is the gate's. `columns` names each role's column in the data.
    """

    kind: ClassVar[Kind]
    unused: ClassVar[str] = "fit or choose the model"
    method: str = "gaffke"
    digits: int = 50
    shares: int = 1
    lower: bool = False
    limit: float | None = None
    clipped: bool = False
    per_cluster: bool = False
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False)
    # The findings of a certificate for several parts, and the name of the one that this is.
    part_of: tuple[Findings, str] | None = field(default=None, compare=False, init=False)

    if TYPE_CHECKING:

        @property
        def summaries(self) -> Mapping[str, Summary]: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(digits=check_count(self.digits, "digits", 1000), shares=check_count(self.shares, "shares"))
        self._set(lower=bool(self.lower), clipped=bool(self.clipped), per_cluster=bool(self.per_cluster))

    @property
    def question(self) -> Question:
        return Question(
            self.kind, self.delta, self.method, self.shares, self.lower, self.limit, self.clipped, self.per_cluster
        )

    @cached_property
    def findings(self) -> Findings:
        if self.part_of is None:
            return find(self.question, dict(self.summaries), self.digits)
        (whole, name), findings = self.part_of, Findings(self.question, self.summaries)
        for claim in filter(None, (whole.claims.get((name, side, False)) for side in OPPOSITE)):
            if not findings.admit(replace(claim, part="")):
                findings.admit(replace(claim, part=""), in_balls=True)
        return findings

    @cached_property
    def figures(self) -> Mapping[str, Any]:
        for name, summary in self.summaries.items():
            if self.findings.limit(name, self.side) == math.inf:
                rows = f"The {summary.n:,} rows" + (f" of {name!r:.60}" if name else "")
                raise InputError(
                    f"{rows} are too few to bound the {self.task.parameter:g} quantile with this confidence: even "
                    "their largest error could lie below it. Use more rows, or a lower quantile."
                )
        return self.findings.overall_figures()

    @property
    def task(self) -> Task:
        task = next(iter(self.summaries.values())).task
        return task if isinstance(task, Task) else Task.like(task)

    @property
    def n(self) -> int:
        return sum(part.n for part in self.summaries.values())

    @property
    def empirical_risk(self) -> float:
        return self.estimate

    @property
    def lower_bound(self) -> float | None:
        return self.bound if self.side == "lower" else self.figures.get("lower_bound")

    @property
    def upper_bound(self) -> float | None:
        return self.bound if self.side == "upper" else self.figures.get("upper_bound")

    @property
    def rmse_bound(self) -> float | None:
        return self.figures.get("rmse_bound")

    @property
    def anytime(self) -> bool:
        return THEOREMS[self.method].anytime

    @cached_property
    def gate(self) -> Gate | None:
        return None if self.limit is None else Gate(self.findings, self.limit)

    @property
    def statement(self) -> str:
        return THEOREMS[self.method].id

    @property
    def theorem(self) -> str:
        if self.method == "gaffke" and not self.preprint:
            return _CLOPPER_PEARSON
        method = SEARCHES["gaffke" if self.preprint else self.method]
        return f"{method.title}; {method.source}"

    @property
    def premises(self) -> tuple[str, ...]:
        return wording.sentences(saved.premises(self.findings), self.unused)

    @property
    def quantity(self) -> str:
        title = wording.quantity(self.task)
        return f"{title}, averaged over the rows so far," if self.method == "drift" else title

    @cached_property
    def shown_digits(self) -> int:
        return self._digits_for(self.figures)

    def _digits_for(self, figures: Mapping[str, Any]) -> int:
        others = [figures["estimate"], *([] if self.limit is None else [self.limit])]
        return max(digits_to_tell_apart(figures["bound"], other) for other in others)

    def _limits(self) -> str:
        """As in "at least 1 and at most 2"."""
        limits = {self.side: wording.limit(self.side, self.bound, self.shown_digits, self.rmse_bound)}
        other = OPPOSITE[self.side]
        if self.lower:
            limits[other] = wording.limit(other, self.figures[f"{other}_bound"], self.shown_digits)
        return " and ".join(limits[side] for side in sorted(limits))

    def _around(self, *own: tuple[str, str]) -> Details:
        """The gate, then a kind's own lines, then those on when and with what the bound holds."""
        lines = [*([] if self.gate is None else [("gate", str(self.gate))]), *own]
        if self.anytime:
            lines.append(("holds at", "every look at once, however often you look and whenever you stop"))
        if self.method == "drift":
            lines.append(("bounds", "each row's expectation given the earlier rows, on average; not later rows"))
        if self.shares > 1:
            lines.append(("holds with", f"{self.shares - 1:,} more at once, which share the chance of failure equally"))
        return lines

    def _table_of_parts(self, noun: str) -> list[list[str]]:
        parts = {name: self.findings.part_figures(name) for name in self.summaries}
        digits = max(digits_to_tell_apart(own["bound"], own["estimate"]) for own in parts.values())
        sides = sorted(OPPOSITE) if self.lower else [self.side]
        counts = {"rows": [summary.n for summary in self.summaries.values()]}
        if self.task.clustered or (self.task.metric.among and not self.task.is_apart):
            heading = "clusters" if self.task.clustered else self.task.about.rows
            counts[heading] = [summary.units for summary in self.summaries.values()]
        rows = [
            [
                name,
                *(f"{column[place]:,}" for column in counts.values()),
                show(own["estimate"], digits=digits) if self.summaries[name].units else "no such rows",
                *(wording.outward(side, own.get(f"{side}_bound", own["bound"]), digits) for side in sides),
            ]
            for place, (name, own) in enumerate(parts.items())
        ]
        return [[noun, *counts, "on this sample", *(wording.AT[side] for side in sides)], *rows]

    def _about(self) -> dict[str, Any]:
        return {**super()._about(), "columns": dict(self.columns), "labels": self.task.labels, "digits": self.digits}

    def _document(self) -> dict[str, Any]:
        document = super()._document()
        if self.gate is not None:
            document["gate"]["fresh_rows"] = self._fresh_rows()
        return document

    def _fresh_rows(self) -> int | None:
        return None if self.gate is None else self.gate.fresh_rows

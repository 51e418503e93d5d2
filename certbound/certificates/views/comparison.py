"""The certificate for the difference between two models."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from certbound.certificates import wording
from certbound.certificates.digits import digits_to_tell_apart, show
from certbound.certificates.options import check_number
from certbound.certificates.summary import LossSummary
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.result import Details
from certbound.errors import InputError
from certbound.trusted.certificates.findings import Kind, Question


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(HeldOutCertificate):
    """The first model's metric minus the second's lies between `lower_bound` and `upper_bound`, in every group.

    `bound` is the end at which the first model is at its worst.
    """

    kind: ClassVar[Kind] = "comparison"
    unused: ClassVar[str] = "fit or choose either model"
    summaries: Mapping[str, LossSummary] = field()
    lower: bool = True
    names: tuple[str, str] = ("A", "B")
    constant: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.task.paired:
            raise InputError("A comparison needs a summary of the differences between two models' losses.")
        names = tuple(map(str, self.names))
        if len(names) != 2 or isinstance(self.names, str):
            raise InputError(f"names must be a pair, one name for each predictor, not {self.names!r:.60}.")
        self._set(names=names, constant=None if self.constant is None else check_number(self.constant, "The constant"))

    @property
    def question(self) -> Question:
        return replace(super().question, names=self.names)

    @property
    def summary(self) -> LossSummary:
        if "" not in self.summaries:
            raise InputError("A comparison by group has a summary for each. Take it from .groups[name].")
        return self.summaries[""]

    @cached_property
    def groups(self) -> dict[str, "Comparison"]:
        return {name: self.part(name) for name in self.summaries if name}

    def part(self, name: str) -> "Comparison":
        part = replace(self, summaries={"": self.summaries[name]}, shares=self.shares * len(self.summaries), limit=None)
        part._set(part_of=(self.findings, name))
        return part

    @property
    def lower_bound(self) -> float:
        return self.figures["lower_bound"]

    @property
    def upper_bound(self) -> float:
        return self.figures["upper_bound"]

    @property
    def better(self) -> str | None:
        """The name of the model that is shown to be better, in every group, if either is."""
        return self.findings.better

    @property
    def is_flattered(self) -> bool:
        """Whether the first model is shown to be better, but is worse on the rows without clipping or clusters."""
        findings = self.findings
        plainly_worse = any(findings.is_worse(findings.plain(name), 0) for name in self.summaries)
        return findings.is_worse(0, self.bound) and plainly_worse

    @property
    def premises(self) -> tuple[str, ...]:
        fixed = () if self.constant is None else ("the constant was fixed before these rows were seen",)
        return (*super().premises, *fixed)

    def table(self) -> list[list[str]]:
        return [] if "" in self.summaries else self._table_of_parts("group")

    def headline(self) -> str:
        (first, second), low, high = self.names, self.lower_bound, self.upper_bound
        digits = digits_to_tell_apart(low, high)
        where = "" if "" in self.summaries else f" in each of the {len(self.summaries):,} groups"
        if not (high < 0 or low > 0):
            between = f"between {show(low, 'down', digits)} and {show(high, 'up', digits)}"
            return (
                f"Neither {first} nor {second} is shown to be better{where}. {self._confidence}, the {self.quantity} "
                f"of {first} minus that of {second} is {between}."
            )
        if (high < 0) != (self.side == "upper"):
            first, second = second, first
        least, most = sorted((abs(low), abs(high)))
        way = "lower" if self.side == "upper" else "higher"
        margin = f"{way} by at least {show(least, 'down', digits)} and at most {show(most, 'up', digits)}"
        return f"{self._confidence}, {first} is better than {second}{where}: its {self.quantity} is {margin}."

    def _findings(self) -> Details:
        size = wording.size(self.summary) if "" in self.summaries else f"{self.n:,} rows"
        is_overall = "" in self.summaries or (self.task.metric.form == "mean" and not self.task.is_apart)
        figure = show(self.estimate) + " in the worst group" * (not is_overall)
        clipped = sum(summary.clipped for summary in self.summaries.values())
        reversal = f"row by row and without clipping, {self.names[0]} is the worse on this sample"
        return self._around(
            *[("but", reversal)] * self.is_flattered,
            ("on this sample", f"{self.names[0]} minus {self.names[1]} is {figure}, from {size}"),
            *self._each_model(),
            *wording.subject(self.task, clipped, "both with their"),
        )

    def _each_model(self) -> Details:
        if not self.task.is_apart:
            return []
        each = zip(self.names, self.summaries[""].models if "" in self.summaries else (), strict=False)
        lines = [(f"of {name}", f"{show(own.estimate)}, from {wording.size(own)}") for name, own in each if own.units]
        return [*lines, ("method", "each model is bounded on its own, so their agreement on rows does not help")]

    def _about(self) -> dict[str, Any]:
        return {**super()._about(), "constant": self.constant}

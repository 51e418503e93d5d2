"""Certificates for several parts at once, with delta split equally: groups, and candidates to choose from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from certbound.certificates import wording
from certbound.certificates.digits import show_count
from certbound.certificates.inputs.rules import MOST_GROUPS
from certbound.certificates.options import check_count
from certbound.certificates.summary import LossSummary, RiskCertificate
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.result import Details
from certbound.errors import InputError
from certbound.trusted.certificates.findings import Kind


@dataclass(frozen=True, kw_only=True, repr=False)
class Simultaneous(HeldOutCertificate):
    noun: ClassVar[str]
    summaries: Mapping[str, LossSummary] = field()

    def __post_init__(self) -> None:
        if len({summary.task for summary in self.summaries.values()}) != 1:
            raise InputError(f"There must be at least one {self.noun}, and all must have the same metric and classes.")
        check_count(len(self.summaries), f"The number of {self.noun}s", MOST_GROUPS)
        super().__post_init__()

    @cached_property
    def parts(self) -> dict[str, RiskCertificate]:
        return {name: self.part(name) for name in self.summaries}

    def part(self, name: str) -> RiskCertificate:
        options = {field: getattr(self, field) for field in ("delta", "method", "digits", "lower")}
        part = RiskCertificate(summary=self.summaries[name], shares=self.shares * len(self.summaries), **options)
        part._set(part_of=(self.findings, name))
        return part

    def table(self) -> list[list[str]]:
        return self._table_of_parts(self.noun)


@dataclass(frozen=True, kw_only=True, repr=False)
class GroupCertificate(Simultaneous):
    """A bound for each group that occurs in the rows, all holding at once. `bound` is the worst."""

    kind: ClassVar[Kind] = "groups"
    noun: ClassVar[str] = "group"

    @property
    def groups(self) -> dict[str, RiskCertificate]:
        return self.parts

    def headline(self) -> str:
        worst = next(name for name in self.summaries if self.findings.limit(name, self.side) == self.bound)
        limit = wording.limit(
            self.side, self.bound, self._digits_for(self.findings.part_figures(worst)), self.rmse_bound
        )
        count = len(self.summaries)
        groups = "the one group" if count == 1 else f"each of the {count:,} groups"
        return f"{self._confidence}, the {self.quantity} is {limit} in {groups}."

    def _findings(self) -> Details:
        return self._around(
            ("holds for", "all these groups at once; it says nothing of a group with no rows here"),
            *wording.subject(self.task, sum(summary.clipped for summary in self.summaries.values())),
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Selection(Simultaneous):
    """The candidate with the best bound. All the bounds hold at once, so the chosen one's does."""

    kind: ClassVar[Kind] = "selection"
    noun: ClassVar[str] = "candidate"
    unused: ClassVar[str] = "fit the candidates or to shortlist them"

    @property
    def candidates(self) -> dict[str, RiskCertificate]:
        return self.parts

    @cached_property
    def best(self) -> str:
        return self.findings.best

    @property
    def summary(self) -> LossSummary:
        return self.summaries[self.best]

    @property
    def n(self) -> int:
        return self.summary.n

    def headline(self) -> str:
        best = "lowest" if self.side == "upper" else "highest"
        chosen = f"Of {show_count(len(self.summaries), 'candidate')}, {self.best} has the {best} bound."
        return f"{chosen} {self._confidence}, its {self.quantity} is {self._limits()}."

    def _findings(self) -> Details:
        return self._around(
            ("holds for", "all the candidates at once, so choosing by these rows is paid for"),
            *wording.subject(self.task, self.summary.clipped, "the chosen model with its"),
        )

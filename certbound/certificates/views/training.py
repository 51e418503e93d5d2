"""Certificates from the rows that a model was fitted on, by a catalogue statement that covers its whole class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from certbound.certificates import wording
from certbound.certificates.digits import digits_to_tell_apart, show, show_count
from certbound.certificates.options import check_count, check_number, exact_number
from certbound.certificates.task import Task
from certbound.certificates.views.result import Certificate, Details
from certbound.errors import InputError
from certbound.trusted.certificates.findings import root_above
from certbound.trusted.certificates.training import Training

if TYPE_CHECKING:
    from certbound.statements import Statement


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainingCertificate(Certificate):
    """The right side of `statement` at `values` and an empirical risk of `risk_upper`, plus `allowance`.

    `values` may give the statement a smaller delta than the certificate's, as its share in a union bound.
    `allowance` pays for rounding in the predictions. The bound is at most the top of the task's loss range,
    unless a saved certificate has a looser `stated_bound`.
    """

    kind: ClassVar[str] = "training"
    task: Task = field()
    n: int = field()
    empirical_risk: float = field()
    risk_upper: Fraction
    statement: str = field()
    values: Mapping[str, Any]
    allowance: float = 0.0
    certifies: str = "the fitted model"
    premises: tuple[str, ...] = ()
    stated_bound: float = field(default=0.0, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            n=check_count(self.n, "n"),
            empirical_risk=check_number(self.empirical_risk, "empirical_risk"),
            risk_upper=exact_number(self.risk_upper, "risk_upper"),
            values={name: exact_number(value, name) for name, value in self.values.items()},
            allowance=check_number(self.allowance, "allowance"),
            certifies=str(self.certifies),
            premises=tuple(map(str, self.premises)),
        )
        if self.values.get("n", self.n) != self.n:
            raise InputError(f"{self.statement} is given another n than the certificate states.")
        self._set(figures=self.findings.overall_figures())

    @cached_property
    def findings(self) -> Training:
        values = {
            "n": Fraction(self.n),
            "delta": Fraction(self.delta),
            **self.values,
            "empirical_risk": self.risk_upper,
        }
        return Training(
            self.task, self.statement, values, self.delta, self.empirical_risk, self.allowance, self.stated_bound
        )

    @property
    def _catalogue_entry(self) -> "Statement":
        from certbound import bounds

        return bounds.get(self.statement)

    @property
    def theorem(self) -> str:
        statement = self._catalogue_entry
        return f"{statement.title}; {statement.source}" if statement.source else statement.title

    def _about(self) -> dict[str, Any]:
        return {
            **super()._about(),
            "certifies": self.certifies,
            "premises": self.premises,
            "given": sorted(self.values),
        }

    @property
    def rmse_bound(self) -> float | None:
        return root_above(self.bound) if self.task.name == "squared" and self.task.loss_cap is None else None

    def headline(self) -> str:
        most = wording.limit(
            "upper", self.bound, digits_to_tell_apart(self.bound, self.empirical_risk), self.rmse_bound
        )
        return f"{self._confidence}, the {wording.quantity(self.task)} is {most}."

    def _findings(self) -> Details:
        used = sorted(self.values.keys() & self._catalogue_entry.bound.free - {"n"})
        return [
            ("on this sample", f"{show(self.empirical_risk)}, from the {show_count(self.n, 'row')} it was fitted on"),
            ("certifies", self.certifies),
            ("evaluated at", ", ".join(f"{name} = {show(self.values[name])}" for name in used)),
        ]

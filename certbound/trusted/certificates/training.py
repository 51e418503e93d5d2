"""A bound from the rows that a model was fitted on, by a theorem that covers its whole class."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certbound.errors import InputError
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.formulas.rounding import upper_float
from certbound.trusted.predictors.theorems import risk_bound


@dataclass(frozen=True)
class Training:
    """The theorem at `values`, plus an `allowance` for rounding in the predictions. A looser bound may be `stated`."""

    task: Quantity
    theorem: str
    values: Mapping[str, Fraction]
    delta: float
    estimate: float
    allowance: float
    stated: float = 0.0

    def __post_init__(self) -> None:
        if not (self.allowance >= 0 and 0 <= self.estimate <= upper_float(self.values["empirical_risk"])):
            raise InputError("The allowance must not be negative, and the empirical risk must lie in [0, risk_upper].")
        if not self.values["delta"] <= self.delta < 1:
            raise InputError(f"{self.theorem} is given a larger delta than the certificate states.")

    def overall_figures(self) -> dict[str, Any]:
        top = self.task.loss_range[1]
        bound = min(
            upper_float(Fraction(min(risk_bound(self.theorem, self.values), top)) + Fraction(self.allowance)), top
        )
        figures = {"estimate": self.estimate, "empirical_risk": self.estimate, "n": int(self.values["n"])}
        return {"bound": max(bound, self.stated), **figures}

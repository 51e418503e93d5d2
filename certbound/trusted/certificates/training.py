"""A bound from the rows that a model was fitted on, by a theorem that covers its whole class."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certbound.errors import InputError
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.formulas.rounding import upper_float
from certbound.trusted.predictors.theorems import BALLS, LP_LOSS, risk_bound

# The power of the error that each of these losses grows as.
_POWERS = {"squared": 2, "absolute": 1, "epsilon_insensitive": 1}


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
        risk_bound(self.theorem, self.values)  # refuses an unknown theorem, and values that it cannot take
        if not self._is_about_the_task():
            raise InputError(f"{self.theorem} at these values is about another loss or range than the certificate.")

    def _is_about_the_task(self) -> bool:
        """The norms cannot be checked without the model, but the loss and the declared ranges can."""
        task, values = self.task, self.values
        is_plain_loss = (task.metric.side, task.metric.form) == ("upper", "mean") and task.loss_range[0] >= 0
        if not is_plain_loss or task.paired or task.clustered or task.max_weight:
            return False
        if self.theorem not in (LP_LOSS, *BALLS):
            return values["M"] >= task.loss_range[1]
        power = values["p"] if self.theorem == LP_LOSS else BALLS[self.theorem][1]
        if task.y_range is None or power != (task.parameter if task.name == "lp" else _POWERS.get(task.name)):
            return False
        ignored = task.parameter if task.name == "epsilon_insensitive" else None
        # Wherever the labels are measured from, one end of their range is half its width away.
        reaches = [values[name] for name in ("B", "M") if name in values]
        reaches += [values["Lambda"] * values["r"]] if self.theorem == "regression/theorem-2.7" else []
        width = Fraction(task.y_range[1]) - Fraction(task.y_range[0])
        return values.get("eps", 0) <= (ignored or 0) and all(2 * reach >= width for reach in reaches)

    def overall_figures(self) -> dict[str, Any]:
        top = self.task.loss_range[1]
        bound = min(
            upper_float(Fraction(min(risk_bound(self.theorem, self.values), top)) + Fraction(self.allowance)), top
        )
        figures = {"estimate": self.estimate, "empirical_risk": self.estimate, "n": int(self.values["n"])}
        return {"bound": max(bound, self.stated), **figures}

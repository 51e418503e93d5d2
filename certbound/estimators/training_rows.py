"""Making a certificate from the rows that a model was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.certificates import LossSummary, Predictor, Task, TrainingCertificate, check_delta, wording
from certbound.certificates.digits import show, show_range
from certbound.certificates.options import Range
from certbound.estimators.inputs import Provenance
from certbound.trusted.predictors.floats import Floats

Notes = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class TrainingRows:
    """The labels, the loss, and the chance of failure, of which one certificate may spend its share."""

    y: Floats
    task: Task
    delta: float
    provenance: Provenance

    @property
    def y_range(self) -> Range:
        assert self.task.y_range is not None
        return self.task.y_range

    @property
    def midpoint(self) -> float:
        return sum(self.y_range) / 2

    @property
    def budget(self) -> Fraction:
        return Fraction(check_delta(self.delta)) / self.provenance.shares

    def clipped(self, predictions: Floats) -> LossSummary:
        return LossSummary.from_predictions(self.y, predictions, y_range=self.y_range, loss=self.task.loss)

    def unclipped(self, predictions: Floats, p: float) -> LossSummary:
        """For a loss of at most |error|**p. No row comes near the cap, which only sets the scale of the rounding."""
        cap = max(2 * np.abs(self.y - predictions).max() ** p, self.task.loss_range[1], 1e-100)
        return LossSummary.from_predictions(self.y, predictions, loss=self.task.loss, loss_cap=cap)

    def certify(
        self,
        predictor: Predictor,
        summary: LossSummary,
        statement: str,
        values: Mapping[str, Any],
        *,
        subject: str,
        fixed: str,
        allowance: float = 0.0,
        notes: Notes = (),
    ) -> TrainingCertificate:
        """`subject` names the model, and `fixed` what must have been chosen before the rows were seen."""
        if self.provenance.shares > 1:
            notes += (("pays for", f"a search among {self.provenance.shares:,} settings"),)
        unused = f"choose the ranges, delta, {fixed}, or any scaling or selection of features"
        certificate = TrainingCertificate(
            task=self.task,
            n=len(self.y),
            delta=self.delta,
            empirical_risk=summary.empirical_risk,
            risk_upper=summary.risk_upper(),
            statement=statement,
            values={"delta": self.budget, **values},
            allowance=allowance,
            certifies=f"{subject}, with its predictions clipped to {show_range(self.y_range)}",
            premises=wording.premises(self.task, unused) + self.provenance.premises,
            notes=notes,
            predictor=replace(predictor, y_range=self.y_range),
        )
        guess = self.clipped(np.full(len(self.y), self.midpoint)).empirical_risk
        if certificate.bound < guess:
            return certificate
        warning = (
            f"no better than predicting the midpoint, {show(self.midpoint)}, which scores {show(guess)} here. "
            "A bound from held-out rows is usually much tighter: use CertifiedRegressor or certify"
        )
        return replace(certificate, notes=(*notes, ("this bound is", warning)))

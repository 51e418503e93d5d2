"""The certificate of a tuned threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from certbound.certificates import wording
from certbound.certificates.digits import show, show_given, show_percent
from certbound.certificates.inputs.columns import Array, as_numbers, check_values
from certbound.certificates.inputs.rules import present
from certbound.certificates.methods.search import EFFORTS, establish
from certbound.certificates.summary import LossSummary
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.result import Details
from certbound.errors import InputError
from certbound.trusted.certificates.findings import Findings, Kind, Question


@dataclass(frozen=True, kw_only=True, repr=False)
class Threshold(HeldOutCertificate):
    """The rows whose score is at least `threshold` meet the limit. It is None if no threshold is shown to be safe.

    `sequence` has the tests that led to it, each with the share of delta that it adds. A threshold that `abstains`
    says which of a model's predictions to use. `kept` is the share of all the rows that reach it, and `other` the
    figure that it trades against.
    """

    kind: ClassVar[Kind] = "threshold"
    unused: ClassVar[str] = "fit the model"
    summaries: Mapping[str, LossSummary] = field()
    sequence: tuple[tuple[str, float], ...]
    abstains: bool = False
    kept: float = 0.0
    other: tuple[str, float] | None = None

    @property
    def question(self) -> Question:
        return replace(super().question, sequence=self.sequence)

    @cached_property
    def findings(self) -> Findings:
        findings = Findings(self.question, self.summaries)
        by_share: dict[object, list[str]] = {}
        for name, _ in self.sequence:
            by_share.setdefault(findings.share(name, self.side, True), []).append(name)
        for names in by_share.values():
            establish(findings, names, self.side, True, EFFORTS)
        return findings

    @property
    def threshold(self) -> float | None:
        return float(self.sequence[-1][0]) if self.findings.passed else None

    @property
    def summary(self) -> LossSummary:
        return self.summaries[self.sequence[-1][0]]

    @property
    def n(self) -> int:
        return self.summary.n

    def predict(self, scores: Any) -> Array:
        """Whether each score reaches the threshold. Of an array from `predict_proba`, the positive class's is taken."""
        if self.threshold is None:
            raise InputError("No threshold is shown to be safe, so there is none to apply.")
        classes = self.task.labels
        if isinstance(scores, np.ndarray) and scores.shape[1:] == (len(classes),) and not self.abstains:
            scores = scores[:, classes.index(self.task.positive or "")]
        numbers = as_numbers(scores, "scores").astype(np.float64)
        check_values(present("scores"), "scores", numbers)
        return numbers >= self.threshold

    def headline(self) -> str:
        limit = f"{wording.AT[self.side]} {show_given(self.limit or 0.0)}"
        if self.threshold is None:
            sure = f"with {show_percent(self.delta, complement=True)} confidence"
            return f"No threshold is shown, {sure}, to keep the {self.quantity} {limit}."
        action = "Answer" if self.abstains else "Predict positive"
        where = (
            "everywhere"
            if self.kept == 1 and self.threshold < -1e308
            else f"where the score is at least {self.threshold!r}"
        )
        return f"{action} {where}. {self._confidence}, the {self.quantity} is then {limit}."

    def _findings(self) -> Details:
        at = "" if self.threshold is not None else f" at {show(float(self.sequence[-1][0]))}"
        measured = show(self.estimate) if self.summary.units else "undefined"
        lines = [("on this sample", f"{measured}{at}, from {wording.size(self.summary)}")]
        if self.threshold is None:
            lines.append(("remedy", "more rows, a less strict limit, or a better score"))
        else:
            also = "" if self.other is None else f", with a {self.other[0]} of {show(self.other[1])}"
            lines.append(("keeps", f"{self.kept:.1%} of the rows{also} on this sample, which is not certified"))
        return [*lines, *wording.subject(self.task, self.summary.clipped)]

    def _about(self) -> dict[str, Any]:
        return {**super()._about(), "abstains": self.abstains, "kept": self.kept, "other": self.other}

    def _fresh_rows(self) -> None:
        return None

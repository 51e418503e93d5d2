"""`LossSummary`, all that a certificate needs to know about the rows, and the certificate that one gives."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from certbound.certificates import format_1, wording
from certbound.certificates.arguments import Asking, Measuring, asked, request_for, task_for
from certbound.certificates.digits import show, show_percent
from certbound.certificates.engines.reading import summarise
from certbound.certificates.inputs.columns import Array
from certbound.certificates.inputs.predictor import intervals
from certbound.certificates.methods.catalogue import statement_inputs
from certbound.certificates.methods.forecast import projected_limit
from certbound.certificates.methods.search import find
from certbound.certificates.options import check_count, check_delta
from certbound.certificates.task import Task
from certbound.certificates.views.held_out import HeldOutCertificate, method_for
from certbound.certificates.views.result import Details
from certbound.certificates.writing import write_summary, write_task
from certbound.errors import CertboundError, InputError
from certbound.trusted.certificates import saved, schema
from certbound.trusted.certificates.findings import Kind
from certbound.trusted.certificates.sample import quantile_values
from certbound.trusted.certificates.summary import Summary

if TYPE_CHECKING:
    from mpmath import mpf

Look = tuple[int, float, float]


class VerificationError(CertboundError):
    """A saved certificate's figures do not follow from its summary, or its summary is not that of the data."""


@dataclass(frozen=True, repr=False)
class LossSummary(Summary):
    """An exact summary of the losses, or the scores, of `n` rows. Adding those of parts gives that of the whole."""

    task: Task

    @classmethod
    def of(cls, summary: Summary) -> LossSummary:
        task = summary.task if isinstance(summary.task, Task) else Task.like(summary.task)
        models = tuple(cls.of(replace(own, task=replace(task, paired=False))) for own in summary.models)
        return cls(task, summary.histograms, summary.n, summary.clipped, summary.excess, summary.by_row, models)

    @classmethod
    def from_losses(
        cls, losses: Any, *, loss_range: Any = None, weights: Any = None, max_weight: Any = None, data: Any = None
    ) -> LossSummary:
        options = {"loss": "given", "loss_range": loss_range, "weights": weights, "max_weight": max_weight}
        return cls.of(summarise(request_for(task_for(options), {"prediction": losses}, options), data)[""])

    @classmethod
    def from_scores(
        cls, scores: Any, *, score_range: Any = None, weights: Any = None, max_weight: Any = None, data: Any = None
    ) -> LossSummary:
        options = {"loss": "score", "loss_range": score_range, "weights": weights, "max_weight": max_weight}
        return cls.of(summarise(request_for(task_for(options), {"prediction": scores}, options), data)[""])

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        weights: Any = None,
        max_weight: Any = None,
        data: Any = None,
        **measuring: Unpack[Measuring],
    ) -> LossSummary:
        options = {**measuring, "weights": weights, "max_weight": max_weight}
        task = task_for(options, [*Measuring.__annotations__, "weights", "max_weight"])
        return cls.of(summarise(request_for(task, {"label": y_true, "prediction": y_pred}, options), data)[""])

    def __add__(self, other: LossSummary) -> LossSummary:
        if not isinstance(other, LossSummary):
            return NotImplemented
        if self.task != other.task:
            raise InputError("These summaries differ in their loss or range. Make every part with the same options.")
        if self.task.clustered:
            raise InputError("Summaries of clustered rows cannot be added, since a cluster may lie partly in each.")
        if self.models:
            first, second = (self.of(a) + self.of(b) for a, b in zip(self.models, other.models, strict=True))
            return replace(self, n=first.n, models=(first, second))
        if self.task.metric.form == "ranks":
            raise InputError(
                "Summaries for roc_auc cannot be added, since it compares rows of one part with another's."
            )
        return self.merged(other)

    def __radd__(self, other: int) -> LossSummary:
        return self if other == 0 else NotImplemented  # where sum() starts

    def __repr__(self) -> str:
        return f"<LossSummary of {self.n:,} rows, {self.task.loss.title} {self.estimate:.6g}>"

    def certify(self, delta: float = 0.05, **options: Unpack[Asking]) -> RiskCertificate:
        return RiskCertificate(
            summary=self, **asked(self.task, {"delta": delta, **options}, ["delta", *Asking.__annotations__])
        )

    @property
    def empirical_risk(self) -> float:
        return self.estimate

    def risk_upper(self) -> Fraction:
        """An upper bound on the mean that exact arithmetic would give on these rows."""
        return self.sample.in_units(self.sample.mean + self.sample.error)

    def distribution(self) -> tuple[Array, Array]:
        """The rounded values (or clusters' mean values), and how often each occurs."""
        if self.task.metric.form == "quantile":
            return quantile_values(self.histograms[""], "upper"), self.histograms[""].counts
        low, high = self.task.value_range
        return low + (high - low) * self.sample.values, self.sample.counts

    def projected_bound(self, n: int, delta: float = 0.05) -> float:
        """About what `n` rows or clusters with this same distribution would certify. It is only a forecast."""
        return projected_limit(
            self, self.task.metric.side, check_count(n, "n"), check_delta(delta), method_for(self.task)
        )

    def to_dict(self) -> dict[str, Any]:
        return {"task": write_task(self.task), **write_summary(self)}

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> LossSummary:
        try:
            document = format_1.summary(document) if isinstance(document.get("histograms"), list) else document
            return cls.of(schema.read_summary(schema.read_task(document["task"]), document))
        except schema.Unconfirmed as error:
            raise VerificationError(f"This summary was edited: {error}.") from None
        except saved.MALFORMED as error:
            raise InputError(f"This is not what LossSummary.to_dict gives: {error!s:.200}.") from None


@dataclass(frozen=True, kw_only=True, repr=False)
class RiskCertificate(HeldOutCertificate):
    """A bound on one model's metric. A monitor's `past` has each earlier look's parts, or its point of `history`."""

    kind: ClassVar[Kind] = "risk"
    summary: LossSummary
    past: tuple[Look | list[LossSummary], ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task.paired:
            raise InputError("This summary is of differences between two models' losses. Use compare.")

    @property
    def summaries(self) -> Mapping[str, LossSummary]:
        return {"": self.summary}

    @cached_property
    def history(self) -> tuple[Look, ...]:
        """The rows, the estimate and the bound at earlier looks and at this one, if it is valid at any time."""
        if not self.anytime:
            return ()
        looks = [self._look_at(own[0].merged(*own[1:])) if isinstance(own, list) else own for own in self.past]
        return (
            *(look for look in looks if look[0] < self.n and math.isfinite(look[2])),
            (self.n, self.estimate, self.bound),
        )

    def _look_at(self, summary: LossSummary) -> Look:
        findings = find(replace(self.question, limit=None), {"": summary})
        return summary.n, summary.estimate, findings.limit("", self.side)

    @property
    def precise_bound(self) -> mpf:
        """The value of the method's catalogue formula to `digits` digits, before capping and rounding to a float."""
        import mpmath

        from certbound import bounds

        if self.method not in ("hoeffding", "kl", "empirical_bernstein") or self.task.name in ("f1", "error_quantile"):
            raise InputError("This bound is searched for, not given by a formula. Use .bound, or name a method.")
        sample = self.summary.sample if self.side == "upper" else self.summary.sample.negated
        delta = Fraction(self.delta) * self.findings.share("", self.side, False)
        position = bounds.get(self.statement).evaluate(self.digits, **statement_inputs(sample, delta, self.method))
        with mpmath.workdps(self.digits):
            low, high = map(mpmath.mpf, self.task.value_range)
            return low + (high - low) * (position if self.side == "upper" else 1 - position)

    def interval(self, predictions: Any) -> tuple[Array, Array]:
        """For a quantile of the error, the lower and upper ends of the prediction interval around each prediction."""
        if self.task.metric.form != "quantile":
            raise InputError('Intervals need a certificate with a metric such as "error_quantile:0.9".')
        return intervals(predictions, self.bound)

    def headline(self) -> str:
        return f"{self._confidence}, the {self.quantity} is {self._limits()}."

    def _findings(self) -> Details:
        measured = show(self.estimate, digits=self.shown_digits) if self.summary.units else "undefined"
        lines = [("on this sample", f"{measured}, from {wording.size(self.summary)}")]
        if self.task.metric.form == "quantile":
            reach, share = show(self.bound, "up", self.shown_digits), show_percent(self.task.parameter or 0)
            lines.append(("intervals", f"the prediction ± {reach} holds the label in at least {share} of future rows"))
        return self._around(*lines, *wording.subject(self.task, self.summary.clipped))

    def _about(self) -> dict[str, Any]:
        return {**super()._about(), "history": self.history}

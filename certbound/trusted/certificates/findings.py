"""The one account of delta, the claims that have passed their tests, and every figure that follows from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Literal

from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.products import InBalls, InFloats
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.theorems import THEOREMS, Witness
from certbound.trusted.formulas.numbers import precision

Kind = Literal["risk", "groups", "selection", "comparison", "threshold"]
Decision = Literal["below", "above", "inconclusive"]
OPPOSITE: dict[Side, Side] = {"upper": "lower", "lower": "upper"}


@dataclass(frozen=True)
class Question:
    """It is one of `shares` that together fail with chance `delta`. `limit` is the gate's, if there is one.

    `clipped` and `per_cluster` say that the gate was asked about that figure by name. A threshold's `sequence` has
    the parts in the order of their tests, each with the share of delta that it adds to those before it. A
    comparison has the `names` of its two models.
    """

    kind: Kind
    delta: float
    method: str
    shares: int = 1
    two_sided: bool = False
    limit: float | None = None
    clipped: bool = False
    per_cluster: bool = False
    sequence: tuple[tuple[str, float], ...] = ()
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Claim:
    """The metric of `part` is on the safe side of `limit`. A claim `for_gate` serves the decision and is not shown."""

    part: str
    side: Side
    for_gate: bool
    limit: float
    witness: Witness


class Findings:
    """With probability 1 − delta/shares all the bounds hold, and with that probability the gate's decision does."""

    def __init__(self, question: Question, summaries: Mapping[str, Summary]) -> None:
        self.question, self.summaries = question, dict(summaries)
        (self.task,) = {summary.task for summary in self.summaries.values()}
        self.side, self.theorem = self.task.metric.side, THEOREMS[question.method]
        self._claims: dict[tuple[str, Side, bool], Claim] = {}
        self._running: dict[str, Fraction] = {}
        total = Fraction(0)
        for part, share in question.sequence:
            self._running[part] = total = total + Fraction(max(share, 0))
        weighted = self.task.max_cluster_size or self.task.max_weight
        if not (
            self.task.is_valid()
            and 0 < question.delta < 1 <= question.shares
            and self.task.metric.form in self.theorem.forms
            and (self.theorem.takes_shares or not weighted)
            and all(part.adds_up for part in summaries.values())
            and (question.method != "drift" or not (self.task.clustered or self.task.name == "f1"))
            and (question.limit is None or math.isfinite(question.limit))
            and (question.kind == "comparison") == self.task.paired
            and (question.kind != "comparison" or (question.two_sided and len(question.names) == 2))
            and (question.kind != "risk" or len(summaries) == 1)
            and (question.kind != "selection" or question.limit is None)
            and (question.kind != "threshold" or (total <= 1 and self._running.keys() == summaries.keys()))
        ):
            raise ValueError("its options do not go together")

    @property
    def claims(self) -> Mapping[tuple[str, Side, bool], Claim]:
        return MappingProxyType(self._claims)

    def share(self, part: str, side: Side, for_gate: bool) -> Fraction:
        """The part of delta that a claim may spend."""
        question, parts = self.question, len(self.summaries)
        if question.kind == "threshold":
            share = self._running[part] * (for_gate and side == self.side)
        elif for_gate:
            # Only one of the decisions can be wrong, and a wrong pass must get past any one part that is too bad.
            # Under drift, which part that is depends on the rows.
            share = Fraction(1, 1 if side == self.side and question.method != "drift" else parts)
        else:
            share = Fraction(1, 2 * parts) if question.two_sided else Fraction(side == self.side, parts)
        return share / question.shares

    def admit(self, claim: Claim, in_balls: bool = False) -> bool:
        """Keep the claim if it passes its test. Nothing else adds a claim."""
        key, products = (claim.part, claim.side, claim.for_gate), InBalls() if in_balls else InFloats()
        delta, summary = Fraction(self.question.delta) * self.share(*key), self.summaries[claim.part]
        if holds := self._holds(summary, claim.side, claim.limit, claim.witness, delta, products):
            self._claims[key] = claim
        return holds

    def _holds(
        self, summary: Summary, side: Side, limit: float, witness: Witness, delta: Fraction, products: InBalls
    ) -> bool:
        if not math.isfinite(limit) or side not in OPPOSITE:
            return False
        if summary.models:
            # A difference follows from a limit on each model, on opposite sides and with half of delta each.
            ends = [float(own["limit"]) for own in witness["models"]]
            room = (Fraction(limit) - Fraction(ends[0]) + Fraction(ends[1])) * (1 if side == "upper" else -1)
            each = zip(summary.models, (side, OPPOSITE[side]), ends, witness["models"], strict=True)
            return room >= 0 and all(self._holds(*own, delta / 2, products) for own in each)
        sample, position = summary.facing(side, limit)
        if position >= 1 or not (sample.n and delta):
            return position >= 1
        # The witness may be for a tighter claim.
        position = min(position, Fraction(float(witness.get("position", 1))))
        with precision(128):
            return bool(self.theorem.test(sample, delta, position, witness, products))

    def limit(self, part: str, side: Side, for_gate: bool = False) -> float:
        """The claim's limit, or where none has passed, the end of the range."""
        if claim := self._claims.get((part, side, for_gate)):
            return claim.limit
        low, high = self.task.figure_range
        return self.limit(part, side) if for_gate else high if side == "upper" else low

    def worst(self, side: Side) -> float:
        return (max if side == "upper" else min)(self.limit(part, side) for part in self.summaries)

    def is_worse(self, figure: float, than: float) -> bool:
        return figure > than if self.side == "upper" else figure < than

    def plain(self, part: str) -> float:
        return self.summaries[part].plain(self.question.clipped, self.question.per_cluster)

    @property
    def passed(self) -> bool:
        limit, parts = self.question.limit, self.summaries
        if limit is None or any(self.is_worse(self.limit(part, self.side, True), limit) for part in parts):
            return False
        return not any(self.is_worse(self.plain(part), limit) for part in parts)

    @property
    def failed(self) -> bool:
        limit, other = self.question.limit, OPPOSITE[self.side]
        return limit is not None and any(self.is_worse(self.limit(part, other, True), limit) for part in self.summaries)

    @property
    def decision(self) -> Decision:
        if self.passed == self.failed:
            return "inconclusive"
        return "below" if self.passed == (self.side == "upper") else "above"

    @property
    def best(self) -> str:
        sign = 1 if self.side == "upper" else -1
        return min(
            self.summaries, key=lambda n: (sign * self.limit(n, self.side), sign * self.summaries[n].estimate, n)
        )

    @property
    def better(self) -> str | None:
        """The model that is shown to be better in every part, if either is."""
        if self.worst("upper") < 0 or self.worst("lower") > 0:
            return self.question.names[(self.worst("upper") < 0) != (self.side == "upper")]
        return None

    def part_figures(self, part: str) -> dict[str, Any]:
        summary = self.summaries[part]
        figures = self._bounds({side: self.limit(part, side) for side in OPPOSITE}, summary.estimate, summary.n)
        return figures | ({"clusters": summary.units} if self.task.clustered else {})

    def overall_figures(self) -> dict[str, Any]:
        question, parts = self.question, self.summaries
        if question.kind == "threshold":
            last = question.sequence[-1][0]
            limits = {self.side: question.limit if self.passed else self.limit(last, self.side)}
            return self._bounds(limits, parts[last].estimate, parts[last].n)
        if question.kind == "selection" or len(parts) == 1:
            return self.part_figures(self.best)
        rows = sum(summary.n for summary in parts.values())
        return self._bounds({side: self.worst(side) for side in OPPOSITE}, self._pooled(), rows)

    def _pooled(self) -> float:
        """The groups' means, weighted by the rows that count, or where there is no such mean, the worst estimate."""
        parts = list(self.summaries.values())
        if self.task.metric.form != "mean" or self.task.is_apart:
            return (max if self.side == "upper" else min)(part.estimate for part in parts)
        selective = self.task.metric.among or self.task.max_weight
        masses = [part.sample.mass * part.units if selective else part.n for part in parts]
        total = sum((mass * part.sample.mean for mass, part in zip(masses, parts, strict=True)), Fraction(0))
        return float(parts[0].at(total / (sum(masses) or 1)))

    def _bounds(self, limits: Mapping[Side, Any], estimate: float, n: int) -> dict[str, Any]:
        figures = {"bound": limits[self.side], "estimate": estimate, "empirical_risk": estimate, "n": n}
        if self.question.two_sided:
            figures |= {"lower_bound": limits["lower"], "upper_bound": limits["upper"]}
        if self.task.name == "squared" and self.task.loss_cap is None and not self.task.paired:
            figures["rmse_bound"] = root_above(limits["upper"])
        return figures


def root_above(square: float) -> float:
    root = math.sqrt(square)
    return root if Fraction(root) ** 2 >= square else math.nextafter(root, math.inf)

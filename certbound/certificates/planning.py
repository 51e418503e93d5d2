"""How many test rows are needed?"""

import math
import os
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.certificates import wording
from certbound.certificates.digits import show, show_count, show_given, show_percent
from certbound.certificates.methods.forecast import draws_needed, rows_needed
from certbound.certificates.metrics import LOSS_NAMES
from certbound.certificates.options import check_delta, check_number
from certbound.certificates.summary import LossSummary, RiskCertificate
from certbound.certificates.task import LossLike, Task
from certbound.certificates.views.result import Details, Result
from certbound.errors import InputError
from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.metrics import Side

GUESS_DRAWS = 2**18
_MEAN_LOSSES = (*LOSS_NAMES, "given", "custom")


@dataclass(frozen=True, repr=False)
class Plan(Result):
    """`n` fresh rows (clusters, for a clustered pilot) certify `target` with chance `power`, if the risk is `risk`.

    `cautious_n` is the number needed if a pilot's mean is one standard error too low; None if then none suffices.
    """

    n: int
    target: float
    risk: float
    power: float
    delta: float
    unit: str
    quantity: str
    basis: str
    pilot_size: int | None = None
    cautious_n: int | None = None
    side: Side = "upper"

    def headline(self) -> str:
        return (
            f"A test set of {show_count(self.n, self.unit)} has at least {show_percent(self.power)} chance of "
            f"certifying, with {show_percent(self.delta, complement=True)} confidence, that the {self.quantity} "
            f"is {wording.AT[self.side]} {show_given(self.target)}."
        )

    def details(self) -> Details:
        lines = [("assumes", self.basis)]
        if self.pilot_size is not None:
            needed = f"{show_count(self.cautious_n, self.unit)} are needed" if self.cautious_n else "no size suffices"
            flattering = "low" if self.side == "upper" else "high"
            lines.append(("to be careful", f"if the pilot's mean is one standard error too {flattering}, {needed}"))
        fresh = "leave out any that you have already looked at, and fix the size before you start"
        return [*lines, (f"use new {self.unit}s", fresh)]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "plan", "headline": self.headline(), **asdict(self)}


def plan(
    target: float,
    *,
    pilot: Any = None,
    risk: float | None = None,
    sd: float | None = None,
    power: float = 0.8,
    delta: float = 0.05,
    y_range: Any = None,
    loss: LossLike | None = None,
    metric: str | None = None,
    loss_cap: float | None = None,
    loss_range: Any = None,
) -> Plan:
    """The size of a test set whose certificate reaches `target` with chance `power`.

    Give either a `pilot` (losses with `loss_range`, a `LossSummary` or a certificate), or a guess of the `risk` and,
    if you have one, of the losses' standard deviation `sd`. Without `sd`, the largest possible one is taken.
    """
    target, power, delta = check_number(target, "target"), check_number(power, "power"), check_delta(delta)
    if not 0.01 <= power <= 0.99:
        raise InputError(f"power must lie between 0.01 and 0.99, not {power}. 0.8 is usual.")
    if (pilot is None) == (risk is None) or (pilot is not None and sd is not None):
        raise InputError("Give either a pilot sample, or a guess of the risk (and, if you have one, of the sd).")
    if pilot is None:
        loss = "given" if loss_range is not None and loss != "score" else loss
        task = Task.of(loss=loss, metric=metric, y_range=y_range, loss_cap=loss_cap, loss_range=loss_range)
        return _from_guess(task, check_number(risk, "risk"), sd, target, power, delta)
    if isinstance(pilot, str | os.PathLike):
        raise InputError("The pilot is a path. For a saved certificate, pass pilot=certbound.verify(path).")
    if isinstance(pilot, RiskCertificate):
        pilot = pilot.summary
    elif not isinstance(pilot, LossSummary):
        pilot = LossSummary.from_losses(pilot, loss_range=loss_range)
    return _from_pilot(pilot, target, power, delta)


def _from_pilot(pilot: LossSummary, target: float, power: float, delta: float) -> Plan:
    task, risk, side = pilot.task, pilot.estimate, pilot.task.metric.side
    if task.metric.form not in ("mean", "quantile") or task.paired:
        raise InputError(f"There is no plan for {task.name}. Try sizes with the summary's projected_bound.")
    sample, exact = pilot.facing(side, target)
    position, mean = float(min(max(exact, Fraction(-1)), Fraction(1))), float(sample.mean)
    shares = np.ones(1) if sample.shares is None else sample.shares
    drawn = pilot.units if task.clustered else pilot.n

    def needed(at: float) -> int | None:
        draws = draws_needed(sample, at, delta, power)
        return draws and -(-draws * drawn // sample.n)

    n = _require_reachable(needed(position), risk, target, side)
    deviation = math.sqrt((sample.counts * (shares * (sample.values - mean)) ** 2).sum())
    # A pilot without large losses still leaves room for about one in as many draws.
    standard_error = math.hypot(deviation, 1 - mean) / ((sample.counts * shares).sum() + 1)
    cautious = needed(position - standard_error) if position < 1 else n
    things, figure = ("losses", "mean") if task.name in _MEAN_LOSSES else ("rows", task.loss.title)
    basis = f"{things} distributed as in the pilot of {wording.size(pilot)}, whose {figure} is {show(risk)}"
    return Plan(n, target, risk, power, delta, wording.unit(task), wording.quantity(task), basis, drawn, cautious, side)


def _from_guess(task: Task, risk: float, sd: float | None, target: float, power: float, delta: float) -> Plan:
    (low, high), side = task.loss_range, task.metric.side
    if task.metric.form != "mean" or task.metric.among:
        raise InputError(f"A plan for {task.name} depends on more than its value. Give a pilot in place of a guess.")
    if not low <= risk <= high:
        raise InputError(f"The guessed risk {risk:g} lies outside the range of the loss, from {low:g} to {high:g}.")
    best, reach = (low, high - low) if side == "upper" else (high, low - high)
    mean, position = (risk - best) / reach, min(max((target - best) / reach, 0.0), 1.0)
    largest_sd = (high - low) * math.sqrt(mean * (1 - mean))
    spread = largest_sd if sd is None else check_number(sd, "sd")
    if not 0 <= spread <= largest_sd * 1.01:
        raise InputError(f"With this risk and range, sd lies between 0 and {largest_sd:.4g}. It cannot be {spread:g}.")
    values, counts = _guessed_losses(mean, (spread / largest_sd) ** 2 if largest_sd else 0.0)
    needed = rows_needed(values - position, counts, 1 - position, delta, power)
    shape = "the largest that is possible" if sd is None else "and a Beta distribution"
    things = "losses" if side == "upper" else "scores"
    basis = f"{things} with mean {show_given(risk)} and standard deviation {show(spread)}, {shape}"
    n = _require_reachable(needed, risk, target, side)
    return Plan(n, target, risk, power, delta, "row", wording.quantity(task), basis, side=side)


def _guessed_losses(mean: float, spread: float) -> tuple[Array, Array]:
    """A distribution on [0, 1] with this mean and the fraction `spread` of the largest variance that it allows."""
    if spread < 1e-18:
        return np.array([mean]), np.array([1])
    concentration = 1 / spread - 1
    # A Beta distribution this close to one on {0, 1} would have too few large values among the draws.
    if concentration < 0.01 or mean * concentration * GUESS_DRAWS < 300:
        top = mean + spread * (1 - mean)
        large = max(1, round(mean / top * 2**60))
        return np.array([0.0, top]), np.array([max(1, 2**60 - large), large])
    draws = np.random.default_rng(0).beta(mean * concentration, (1 - mean) * concentration, GUESS_DRAWS)
    scaled = mean + (draws - draws.mean()) * math.sqrt(spread * mean * (1 - mean)) / draws.std()
    return scaled, np.ones(GUESS_DRAWS, np.int64)


def _require_reachable(n: int | None, risk: float, target: float, side: Side) -> int:
    if n is None:
        figure, beyond, move = ("risk", "above", "raise") if side == "upper" else ("score", "below", "lower")
        raise InputError(
            f"No test set is likely to certify {target:g} when the {figure} is {risk:g}. "
            f"The target must be {beyond} the {figure}, with room to spare: {move} it, or improve the model."
        )
    return n

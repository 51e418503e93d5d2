"""May this model ship? The decision, and the size of a fresh test set if this one cannot settle it."""

import math
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest, nsmallest

from certbound.certificates.digits import show, show_given, show_percent
from certbound.certificates.methods.forecast import draws_needed
from certbound.certificates.options import OptionError, check_number
from certbound.certificates.task import Task
from certbound.certificates.wording import AT
from certbound.trusted.certificates.findings import OPPOSITE, Decision, Findings
from certbound.trusted.certificates.metrics import Side

POWER = 0.8
SIMULATED = 3


def gate_limit(task: Task, max_risk: object = None, min_score: object = None, margin: object = None) -> float | None:
    """The limit on what is averaged. A gate that points the wrong way, or that cannot fail, is refused."""
    is_score, title = task.metric.side == "lower", task.loss.title
    if max_risk is not None and is_score:
        raise OptionError(
            f"A higher {title} is better, so {{max_risk}} would pass the worst models. Give {{min_score}}."
        )
    if min_score is not None and not is_score:
        raise OptionError(
            f"A lower {title} is better, so {{min_score}} would pass the worst models. Give {{max_risk}}."
        )
    option, given = (
        ("margin", margin) if task.paired else ("min_score", min_score) if is_score else ("max_risk", max_risk)
    )
    if given is None:
        return None
    number = check_number(given, option)
    limit = 0.0 - number if task.paired and is_score else number
    low, high = task.figure_range
    if limit <= low if is_score else limit >= high:
        end = f"be below {show_given(low)}" if is_score else f"exceed {show_given(high)}"
        what = f"difference in the {title}" if task.paired else f"capped {title}" if task.loss_cap else title
        raise OptionError(f"This gate cannot fail: the {what} can never {end}. Give a stricter {{{option}}}.")
    if limit > high if is_score else limit < low:
        raise OptionError(f"This gate cannot pass: {{{option}}} lies outside the range from {low:g} to {high:g}.")
    return limit


@dataclass(frozen=True, repr=False)
class Gate:
    """Whether every part is shown to meet the limit, or one is shown not to. It is true only if it passed."""

    findings: Findings
    limit: float

    @property
    def passed(self) -> bool:
        return self.findings.passed

    def __bool__(self) -> bool:
        return self.passed

    @property
    def failed(self) -> bool:
        return self.findings.failed and not self.passed

    @property
    def decision(self) -> Decision:
        """Where the true figure is shown to lie."""
        return self.findings.decision

    @property
    def max_risk(self) -> float | None:
        return self.limit if self.findings.side == "upper" else None

    @cached_property
    def fresh_rows(self) -> int | None:
        """The rows of a new test set that would probably settle it, if the true figures are as measured here."""
        findings, side = self.findings, self.findings.side
        if self.decision != "inconclusive" or not self._can_be_simulated or self._flattered is not None:
            return None
        # Only the few groups that look decisive are simulated: the easiest to fail, or else the hardest to pass.
        parts = findings.summaries
        if bad := [name for name, part in parts.items() if findings.is_worse(part.estimate, self.limit)]:
            easiest = nsmallest(SIMULATED, bad, key=lambda name: self._shortfall(name, OPPOSITE[side]))
            return min(filter(None, (self._rows(name, POWER, OPPOSITE[side]) for name in easiest)), default=None)
        hardest = nlargest(SIMULATED, parts, key=lambda name: self._shortfall(name, side))
        needed = [self._rows(name, min(0.99, POWER ** (1 / len(parts))), side) for name in hardest]
        return None if None in needed else max(filter(None, needed))

    @property
    def _can_be_simulated(self) -> bool:
        task = self.findings.task
        return task.metric.form in ("mean", "quantile") and not (task.is_apart or self.findings.theorem.anytime)

    @cached_property
    def _flattered(self) -> str | None:
        """A part that is within the limit only for clipping, or for counting clusters equally."""
        findings = self.findings
        within = (name for name, part in findings.summaries.items() if not findings.is_worse(part.estimate, self.limit))
        return next((name for name in within if findings.is_worse(findings.plain(name), self.limit)), None)

    def _shortfall(self, name: str, side: Side) -> float:
        """By what factor the slack on that side must shrink to settle the gate."""
        estimate = self.findings.summaries[name].estimate
        room = self.limit - estimate
        return (self.findings.limit(name, side, True) - estimate) / room if room else math.inf

    def _rows(self, name: str, power: float, side: Side) -> int | None:
        findings = self.findings
        sample, position = findings.summaries[name].facing(side, self.limit)
        delta = findings.question.delta * float(findings.share(name, side, True))
        draws = draws_needed(sample, float(position), delta, power)
        return draws and -(-draws * sum(part.n for part in findings.summaries.values()) // sample.n)

    def __repr__(self) -> str:
        findings, limit = self.findings, show_given(abs(self.limit) if self._is_margin else self.limit)
        if self.passed:
            unsplit = findings.is_worse(findings.worst(findings.side), self.limit)
            claim = f"worse by at most {limit}" if self._is_margin else f"{AT[findings.side]} {limit}"
            return f"passed: shown to be {claim}" + " (by a test that needs no split of δ, as the bounds do)" * unsplit
        if self.failed:
            return f"failed: shown to be {'worse by more than' if self._is_margin else self.decision} {limit}"
        return f"inconclusive at {limit}: {self._remedy()}"

    @property
    def _is_margin(self) -> bool:
        return self.findings.task.paired and not self.findings.is_worse(0, self.limit)

    def _remedy(self) -> str:
        parts = ((name, own) for name, part in self.findings.summaries.items() for own in part.models or (part,))
        if empty := [name for name, summary in parts if not summary.sample.n]:
            return f"{empty[0] or 'the sample'} lacks the rows that this metric is about"
        if (name := self._flattered) is not None:
            summary, plain = self.findings.summaries[name], self.findings.plain(name)
            by_row = summary.plain(True, self.findings.question.per_cluster)
            how, option, flag = "without clipping", "clipped=True", "--clipped"
            if self.findings.is_worse(by_row, self.limit):
                how, option, flag, plain = "per row", "per_cluster=True", "--per-cluster", by_row
            figure = f"about {show(plain)}" if math.isfinite(plain) else "far beyond it, or not on record"
            where = f" in {name}" if name else ""
            return f"{how} the figure{where} is {figure}. To gate on the certified one instead, give {option} ({flag})"
        if self.findings.theorem.anytime:
            return "more rows may settle it, and you may add them and look again"
        if not self._can_be_simulated:
            return "a larger, fresh test set may settle it (adding to these rows and retesting is not valid)"
        if self.fresh_rows is None:
            return "the measured figure is too close to the limit for any test set to be likely to settle it"
        return (
            f"if the figure is as measured, {self.fresh_rows:,} fresh rows settle it with "
            f"{show_percent(POWER)} chance by the default method (adding to these rows and retesting is not valid)"
        )

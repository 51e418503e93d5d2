"""Choosing a threshold with a guarantee, by testing thresholds in a sequence that is fixed before the tested rows.

Recall and specificity move one way with the threshold, so their sequence is simply its order. For any other metric a
few rows are set aside to lay the sequence out, since one that depended on the tested rows would not be valid.
"""

import hashlib
import math
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, Unpack

import numpy as np

from certbound.certificates.arguments import Measuring, asked, column_names, task_for
from certbound.certificates.engines import arrays
from certbound.certificates.engines.reading import in_memory, repeated_ids
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import Array, check_indexes, check_lengths
from certbound.certificates.methods import gaffke
from certbound.certificates.methods.method import Effort
from certbound.certificates.options import OptionError
from certbound.certificates.summary import LossSummary
from certbound.certificates.task import Task
from certbound.certificates.views.threshold import Threshold
from certbound.trusted.certificates.summary import summary_of

MONOTONE = ("recall", "specificity")
# Each threshold keeps this many times the rows of the one before, and a test may start afresh at each doubling.
STEP, STEPS_PER_START = 2 ** (1 / 32), 32
FEW_SCORES = 32


def tune(
    y_true: Any,
    score: Any,
    *,
    predictions: Any = None,
    min_score: float | None = None,
    max_risk: float | None = None,
    delta: float = 0.05,
    data: Any = None,
    **measuring: Unpack[Measuring],
) -> Threshold:
    """A threshold on `score` at which the metric meets `min_score` or `max_risk`, with confidence 1 − `delta`.

    The rows with `score >= threshold` are predicted positive. For "precision" and "specificity" it is the lowest
    that can be shown to be safe, for "recall" the highest, and for "accuracy" and "f1" the one that looks best.
    With a model's `predictions`, the score is its confidence, it abstains below the threshold, and the metric, which
    may be any mean, is about the rows that it answers.
    """
    if not measuring.get("metric") and not measuring.get("loss"):
        raise OptionError("Say what the threshold must guarantee, with {metric}: precision or recall, for example.")
    task = tuned_task(measuring, predictions is not None, Measuring.__annotations__)
    fields = asked(task, {"min_score": min_score, "max_risk": max_risk, "delta": delta})
    if fields["limit"] is None:
        raise OptionError("Give the limit that the threshold must meet: {min_score}, or {max_risk} for a loss.")
    if not can_be_tuned(task, predictions is not None):
        raise OptionError(
            "A decision threshold is tuned for precision, recall, specificity, f1 or accuracy, and with the model's "
            "{predictions}, a threshold for abstaining is tuned for any built-in mean."
        )
    columns = {"label": y_true, "score": score, **({} if predictions is None else {"prediction": predictions})}
    rows = Rows.of(task, columns, data)
    sequence = _sequence(rows, fields["limit"], fields["delta"])
    threshold = sequence[-1][0]
    return Threshold(
        summaries={repr(at): rows.tested.summary(at) for at, _ in sequence},
        sequence=tuple((repr(at), share) for at, share in sequence),
        abstains=predictions is not None,
        kept=float(np.mean(rows.score >= threshold)),
        other=rows.trade_off(threshold),
        columns=column_names(columns, data),
        notes=rows.notes,
        repeated_ids=repeated_ids(Request(task, columns), data),
        **fields,
    )


def can_be_tuned(task: Task, abstains: bool) -> bool:
    is_plain_mean = task.metric.form == "mean" and not (task.clustered or task.max_weight)
    return (
        is_plain_mean
        and task.about.takes != "values"
        and not task.function
        and (abstains or task.about.takes == "classes")
    )


def tuned_task(options: Mapping[str, Any], abstains: bool, known: Collection[str] | None = None) -> Task:
    """A decision is between the positive class and the rest, whatever the metric."""
    if abstains:
        return task_for(options, known)
    classes = Task.of(metric="roc_auc", positive=options.get("positive"), labels=options.get("labels"))
    task = task_for({**options, "positive": None, "labels": None}, known)
    return replace(task, positive=classes.positive, labels=classes.labels)


@dataclass(frozen=True)
class Rows:
    """In the order of their scores, highest first, and so the same however they were given."""

    task: Task
    score: Array
    columns: Mapping[str, Array]

    @classmethod
    def of(cls, task: Task, columns: Mapping[str, Any], data: Any, scrutinise: bool = True) -> "Rows":
        given = in_memory(Request(task, columns, scrutinise), data)
        check_indexes({given.name(role): own for role, own in given.columns.items()})
        if "prediction" in columns:
            task, checked, _ = arrays.checked(
                replace(given, columns={r: given.columns[r] for r in ("label", "prediction")})
            )
            ranking = Request(
                Task.of(loss="score", loss_range=(-1e250, 1e250)), {"prediction": given.columns["score"]}, False
            )
            score = arrays.checked(ranking)[1]["prediction"]
            check_lengths({"y": len(checked["label"]), "score": len(score)})
        else:
            ranked = {"label": given.columns["label"], "prediction": given.columns["score"]}
            names = {"label": given.name("label"), "prediction": given.name("score")}
            settled, checked, _ = arrays.checked(Request(replace(task, name="roc_auc"), ranked, scrutinise, names))
            if task.positive is None and not {*settled.labels} <= {"-1", "0", "1"}:
                raise OptionError("Say which class the threshold predicts, with {positive}.")
            task, score = replace(task, positive=settled.positive, labels=settled.labels), checked.pop("prediction")
        score = score.astype(np.float64) + 0.0
        order = np.lexsort([*(key for own in checked.values() for key in np.atleast_2d(own.T)), score])[::-1]
        return cls(task, score[order], {role: own[order] for role, own in checked.items()})

    @property
    def abstains(self) -> bool:
        return "prediction" in self.columns

    @property
    def is_monotone(self) -> bool:
        return self.task.name in MONOTONE and not self.abstains

    @property
    def wants_most_rows(self) -> bool:
        return self.abstains or self.task.name == "precision"

    @cached_property
    def _set_aside(self) -> Array:
        """A random choice, seeded by the rows themselves so that trying again gives the same one."""
        n = len(self.score)
        size = (
            0 if self.is_monotone else math.ceil(min(n / 10, 5 * math.sqrt(n)) * (1 if self.wants_most_rows else 2.5))
        )
        # A column that was left out would be split alike in every sample, and not at random.
        columns = (self.score, *(self.columns[role] for role in sorted(self.columns)))
        seed = hashlib.sha256(b"".join(own.astype("<f8").tobytes() for own in columns)).digest()
        return np.random.RandomState(np.frombuffer(seed, "<u4")).permutation(n) < min(size, n - 1)

    @cached_property
    def is_coarse(self) -> bool:
        return len(np.unique(self.score)) <= FEW_SCORES

    @cached_property
    def pilot(self) -> "Rows":
        return self._where(self._set_aside)

    @cached_property
    def tested(self) -> "Rows":
        return self._where(~self._set_aside)

    @property
    def notes(self) -> tuple[tuple[str, str], ...]:
        aside = len(self.pilot.score)
        return (("set aside", f"{aside:,} random rows, to fix the order of the tests"),) if aside else ()

    def _where(self, chosen: Array | slice) -> "Rows":
        return Rows(self.task, self.score[chosen], {role: own[chosen] for role, own in self.columns.items()})

    def reaching(self, threshold: float) -> int:
        return len(self.score) - int(np.searchsorted(self.score[::-1], threshold))

    @cached_property
    def _positives(self) -> Array:
        return np.append(0, np.cumsum(self.columns["label"]))

    def summary(self, threshold: float, name: str | None = None) -> LossSummary:
        count, task = self.reaching(threshold), replace(self.task, name=name) if name else self.task
        if self.abstains:
            return LossSummary.of(summary_of(task, self._where(slice(count)).columns))
        found, positives, n = self._positives[count], self._positives[-1], len(self.score)
        repeats = np.array([found, count - found, positives - found, n - count - positives + found])
        table = {"label": np.array([1, 0, 1, 0], bool), "prediction": np.array([1, 1, 0, 0], bool), "repeats": repeats}
        return LossSummary.of(summary_of(task, {role: own[repeats > 0] for role, own in table.items()}))

    def trade_off(self, threshold: float) -> tuple[str, float] | None:
        name = "precision" if self.task.name == "recall" else "recall"
        return None if self.abstains else (name, self.summary(threshold, name).estimate)


def _sequence(rows: Rows, limit: float, delta: float) -> list[tuple[float, float]]:
    """The unbroken run of tests that ends at the chosen threshold, or else the one test that came nearest."""
    if rows.is_monotone:
        return [(_by_order(rows, limit, delta), 1.0)]
    if not len(rows.pilot.score):
        return [(float(rows.score[0]), 0.0)]
    if not rows.wants_most_rows:
        at = _best_on(rows.pilot)
        return [(at, float(_confirmed(rows, [at], limit, delta)[0]))]
    thresholds, shares = _laid_out(rows, limit, delta)
    best: list[tuple[float, float]] = []
    run, summaries = best, [rows.tested.summary(at) for at in thresholds]
    # Between two starts the level is constant, so those tests are searched together.
    for _, block in groupby(range(len(thresholds)), key=np.cumsum(np.array(shares) > 0).__getitem__):
        places = list(block)
        level = sum(share for _, share in run) + shares[places[0]]
        passed = _pass([summaries[at] for at in places], limit, level * delta)
        confirmed = _confirmed(rows, [thresholds[at] for at in places], limit, level * delta)
        for place, *tests in zip(places, passed, confirmed, strict=True):
            run = [*run, (thresholds[place], shares[place])] if all(tests) and (run or shares[place]) else []
            best = run or best
    nearest = max(range(len(thresholds)), key=lambda place: shares[place] > 0 and summaries[place].units > 0)
    if not best and not summaries[nearest].n:
        return [(float(rows.tested.score[0]), 0.0)]  # A threshold that is read off the tested rows gets none of delta.
    return best or [(thresholds[nearest], 0.0 if rows.is_coarse else shares[nearest])]


def _confirmed(rows: Rows, thresholds: list[float], limit: float, delta: float) -> list[bool]:
    """With few distinct scores, few samples are likely, and the luck of their hashes does not average out.

    A threshold must then pass on all the rows as well, which is a valid test whatever was set aside.
    """
    return _pass([rows.summary(at) for at in thresholds], limit, delta) if rows.is_coarse else [True] * len(thresholds)


def _pass(summaries: Sequence[LossSummary], limit: float, delta: float) -> list[bool]:
    """As the trusted test will find, with a little to spare."""
    side = summaries[0].task.metric.side
    facing = [summary.facing(side, limit) for summary in summaries]
    hopeful = [
        place
        for place, (sample, position) in enumerate(facing)
        if delta and sample.n and sample.mean < position and not _is_flattered(summaries[place], limit)
    ]
    proposals = (
        gaffke.propose([facing[place][0] for place in hopeful], Fraction(delta * 0.999), Effort()) if hopeful else []
    )
    passed = {place for place, own in zip(hopeful, proposals, strict=True) if own.position <= facing[place][1]}
    return [place in passed for place in range(len(summaries))]


def _is_flattered(summary: LossSummary, limit: float) -> bool:
    return any(summary.excess) and summary.plain(False, False) > limit


def _by_order(rows: Rows, limit: float, delta: float) -> float:
    """Every threshold on the safe side of one that passes would pass too, so bisection finds the sequence's end."""
    label = rows.columns["label"]
    if rows.task.name == "recall":
        candidates = np.unique(rows.score[label])
    else:
        candidates = np.nextafter(np.unique(rows.score[~label]), np.inf)[::-1]
    if not len(candidates):
        return float(rows.score[0])
    failing = bisect_left(candidates.tolist(), True, key=lambda at: not _pass([rows.summary(at)], limit, delta)[0])
    return float(candidates[max(failing - 1, 0)])


def _best_on(pilot: Rows) -> float:
    candidates = np.unique(_shortened(np.quantile(pilot.score, np.linspace(0, 1, 101)), pilot.score))
    sign = 1 if pilot.task.metric.side == "lower" else -1
    merits = np.array([sign * pilot.summary(at).estimate for at in candidates])
    # A peak among few rows is mostly noise, so its neighbours count too.
    smoothed = np.convolve(np.pad(merits, 4, "edge"), np.hanning(11)[1:-1], "valid") if len(merits) > 20 else merits
    return float(candidates[smoothed.argmax()])


def _laid_out(rows: Rows, limit: float, delta: float) -> tuple[list[float], list[float]]:
    """Falling thresholds, and the share of delta that each adds, from the pilot and the number of tested rows alone."""
    pilot, n, side = rows.pilot, len(rows.tested.score), rows.task.metric.side
    position = float(pilot.summary(-math.inf).facing(side, limit)[1])
    # With fewer rows than this, not even a perfect record could pass.
    fewest = min(n, max(1.0, math.log(delta) / math.log1p(-min(max(position, 1e-12), 0.999))))
    counts = np.minimum(2 * fewest * STEP ** np.arange(max(math.log(n / (2 * fewest), STEP), 0) + 1), n)
    ranks = np.arange(1, len(pilot.score) + 1) / (len(pilot.score) + 1)
    thresholds = _shortened(np.interp(counts / n, ranks, pilot.score), pilot.score)
    hopes = [_hope(pilot.summary(at), limit) * (place % STEPS_PER_START == 0) for place, at in enumerate(thresholds)]
    # Below the pilot's lowest score, the last test is of all the rows.
    thresholds.append(-float(np.finfo(float).max))
    shares = dict.fromkeys(thresholds, 0.0)
    for at, hope in zip(thresholds, hopes, strict=False):
        shares[at] += math.floor(1024 * hope / sum(hopes)) / 1024
    return list(shares), list(shares.values())


def _shortened(thresholds: Array, scores: Array) -> list[float]:
    """With no more digits than tell each from its neighbours. One that is a score stays, since many rows may tie."""
    distinct = np.unique(thresholds)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    nearest = np.minimum(gaps[:-1], gaps[1:])[np.searchsorted(distinct, thresholds)]
    kept = np.isin(thresholds, scores) | np.isinf(nearest)
    return [
        at if keep else round(at, 1 - math.floor(math.log10(gap)))
        for at, gap, keep in zip(thresholds.tolist(), nearest.tolist(), kept, strict=True)
    ]


def _hope(pilot: LossSummary, limit: float) -> float:
    """Roughly the chance, going by the pilot, that this threshold meets the limit."""
    sample, position = pilot.facing(pilot.task.metric.side, limit)
    room = float(position - sample.mean) * math.sqrt(sample.n / max(float(position * (1 - position)), 1e-12))
    return max(0.5 * math.erfc(-room / math.sqrt(2)), 1e-3)

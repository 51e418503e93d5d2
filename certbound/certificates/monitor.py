"""Watching a metric as rows arrive, with a bound that holds however often you look and whenever you stop."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self, Unpack

import numpy as np

from certbound.certificates.arguments import Measuring, asked, check_known, request_for, task_for
from certbound.certificates.engines import arrays
from certbound.certificates.engines.reading import at_hand, summarise
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import Array
from certbound.certificates.saved import verify
from certbound.certificates.summary import Look, LossSummary, RiskCertificate
from certbound.certificates.task import Task
from certbound.certificates.views.gate import Gate
from certbound.errors import InputError
from certbound.trusted.certificates.histogram import FEW_ROWS
from certbound.trusted.certificates.summary import summary_of

# The history gets a point whenever the rows have grown by this factor.
GROWTH = 1.15
# Fewer rows may lack any class, and show nothing about where a range came from, so they are scrutinised together.
_TELLING_ROWS = 200
# Rows are checked as they come, but summarised and merged only when they are needed, or when so many are waiting.
_MOST_PARTS, _MOST_BATCHES, _MOST_ROWS = 64, 1024, 2**18


class Monitor:
    """A running certificate. Give `loss_range` and update with losses, `score_range` and update with scores, or the
    `loss` or `metric` of `certify_predictions` and update with labels and predictions.

    independent: if False, the rows may depend on each other and drift, and the bound is on the average so far of each
        row's expected value given the rows before it.
    """

    def __init__(
        self,
        *,
        score_range: Any = None,
        max_risk: float | None = None,
        min_score: float | None = None,
        delta: float = 0.05,
        lower: bool = False,
        independent: bool = True,
        max_weight: float | None = None,
        clipped: bool = False,
        **measuring: Unpack[Measuring],
    ) -> None:
        check_known(measuring, Measuring.__annotations__)
        options: dict[str, Any] = {**measuring, "max_weight": max_weight, "weights": max_weight}
        if score_range is not None and measuring:
            raise InputError(f"score_range is for scores that you computed. Leave {min(measuring)} out.")
        if score_range is not None:
            options |= {"loss": "score", "loss_range": score_range}
        elif measuring.keys() == {"loss_range"}:
            options["loss"] = "given"
        self._task = task_for(options)
        gate = {"max_risk": max_risk, "min_score": min_score, "clipped": clipped}
        self._fields = asked(
            self._task, {"delta": delta, "lower": lower, "anytime": True, "independent": independent, **gate}
        )
        self._parts: list[LossSummary] = []
        self._history: list[Look | list[LossSummary]] = []
        self._waiting: list[dict[str, Array]] = []
        self._settled: Task | None = None
        self._certificate: RiskCertificate | None = None
        self._unscrutinised: list[dict[str, Array]] = []
        self._is_scrutinised = False
        self.n = self._next_point = self._summarised = 0

    def update(self, values: Any, predictions: Any = None, *, weights: Any = None, data: Any = None) -> Self:
        """Add rows: losses or scores, or labels and predictions. A batch that is refused adds none."""
        if (predictions is None) != (self._task.about.takes == "values"):
            wanted = "labels and predictions" if predictions is None else "one column, of losses or scores"
            raise InputError(f"This monitor is updated with {wanted}.")
        if (weights is None) != (self._task.max_weight is None):
            raise InputError("A monitor takes weights if, and only if, it was made with max_weight.")
        columns = {"prediction": values} if predictions is None else {"label": values, "prediction": predictions}
        if data is None and (isinstance(values, str) or not hasattr(values, "__len__")):
            columns, weights = {role: [own] for role, own in columns.items()}, weights if weights is None else [weights]
        named = request_for(self._task, columns, {"weights": weights})
        request = at_hand(named, data, FEW_ROWS)
        sizes = {_length(own) for own in request.columns.values()} if request else {FEW_ROWS}
        if sizes == {0}:
            return self
        is_small = max(sizes) < _TELLING_ROWS
        task, count, batch = _checked(replace(request or named, scrutinise=not is_small), None if request else data)
        if self._settled is not None and task != self._settled:
            raise InputError("This batch has other classes than the earlier ones. Make the monitor with labels=.")
        if request is None or not is_small:
            self._settle()
        elif self._task.has_classes or not self._is_scrutinised:
            batches = [*self._unscrutinised, {role: _as_array(own) for role, own in request.columns.items()}]
            self._unscrutinised = batches if _rows(batches) < _TELLING_ROWS else self._scrutinise(batches, task)
        self._task = replace(self._task, labels=task.labels) if self._settled is None else self._task
        self._settled = task
        self._add(batch, count)
        return self

    def _add(self, batch: LossSummary | dict[str, Array], count: int) -> None:
        if isinstance(batch, LossSummary):
            self._parts.append(batch)
        else:
            self._waiting.append(batch)
        self.n, self._certificate = self.n + count, None
        if self.n >= self._next_point or len(self._waiting) > _MOST_BATCHES or self.n - self._summarised > _MOST_ROWS:
            self._summarise()
        if len(self._parts) > _MOST_PARTS or self.n > _MOST_ROWS:
            self._merge()
        if self.n >= self._next_point:
            self._history.append(list(self._parts))
            self._next_point = int(self.n * GROWTH) + 1

    @property
    def summary(self) -> LossSummary:
        if not self.n:
            raise InputError("This monitor has no rows yet. Call update first.")
        self._summarise()
        self._merge()
        return self._parts[0]

    @property
    def certificate(self) -> RiskCertificate:
        if self._certificate is None:
            certificate = RiskCertificate(summary=self.summary, past=tuple(self._history), **self._fields)
            if not self._is_scrutinised and certificate.gate:
                self._unscrutinised = self._scrutinise(self._unscrutinised, self._task)
            self._certificate = certificate
        return self._certificate

    @property
    def bound(self) -> float:
        return self.certificate.bound

    @property
    def gate(self) -> Gate | None:
        return self.certificate.gate

    def save(self, path: str | os.PathLike[str]) -> None:
        """The certificate so far, which `verify` checks and `Monitor.load` resumes."""
        self.certificate.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], loss: Any = None) -> Self:
        """Resume from a monitor, or any certificate, saved with `anytime`. A `loss` function is given again."""
        certificate = verify(path)
        if not isinstance(certificate, RiskCertificate) or not certificate.anytime or certificate.task.clustered:
            raise InputError(f"{path} was not made to be added to. Start a Monitor, or certify with anytime=True.")
        if (certificate.task.name == "custom") != callable(loss):
            raise InputError("Pass loss= if, and only if, the monitor was made with a loss function of your own.")
        monitor = cls(loss_range=(0, 1))
        monitor._task = replace(certificate.task, function=loss)
        kept = ("delta", "method", "limit", "lower", "clipped", "shares", "notes")
        monitor._fields = {name: getattr(certificate, name) for name in kept}
        monitor._parts, monitor._history = [certificate.summary], list(certificate.history)
        monitor.n, monitor._next_point = certificate.n, int(certificate.n * GROWTH) + 1
        monitor._settled = monitor._task
        monitor._settle()
        return monitor

    def _scrutinise(self, batches: list[dict[str, Array]], settled: Task) -> list[dict[str, Array]]:
        """Refuse what these rows, taken together, show to be a mistake. None of them are left waiting."""
        arrays.checked(Request(replace(self._task, labels=settled.labels), _joined(batches)))
        self._settle()
        return []

    def _settle(self) -> None:
        """The positive class is known to be a real one, which later rows may lack."""
        self._task, self._is_scrutinised = replace(self._task, has_seen_positive=True), True

    def _summarise(self) -> None:
        if self._waiting and self._settled is not None:
            self._parts.append(LossSummary.of(summary_of(self._settled, _joined(self._waiting))))
        self._waiting, self._summarised = [], self.n

    def _merge(self) -> None:
        if len(self._parts) > 1:
            self._parts = [self._parts[0].merged(*self._parts[1:])]

    def _has_bound(self) -> bool:
        return bool(self.n) and math.isfinite(self.certificate.findings.worst(self.certificate.side))

    def _repr_html_(self) -> str | None:
        return self.certificate._repr_html_() if self._has_bound() else None

    def __repr__(self) -> str:
        if self._has_bound():
            return str(self.certificate)
        return f"<Monitor of the {self._task.loss.title}, with {'too few' if self.n else 'no'} rows yet>"


def earlier_looks(certificate: RiskCertificate, first: Callable[[int], Any]) -> tuple[list[LossSummary], ...]:
    """What a monitor would have held as the certified table grew. `first` gives so many of its rows."""
    if certificate.task.clustered:
        return ()
    request = Request(certificate.task, certificate.columns, scrutinise=False)
    sizes = np.unique((certificate.n * 0.7 ** np.arange(1, 13)).astype(int))
    return tuple([LossSummary.of(summarise(request, first(size))[""])] for size in sizes.tolist() if size)


def _checked(request: Request, data: Any) -> tuple[Task, int, LossSummary | dict[str, Array]]:
    """The task with its classes settled, the number of rows, and a copy of them or, if they cannot wait, a summary."""
    if data is None and request.task.name != "custom":
        task, columns, _ = arrays.checked(request)
        if (count := len(columns["prediction"])) <= _MOST_ROWS:
            return task, count, {role: own.copy() for role, own in columns.items()}
    summary = LossSummary.of(summarise(request, data)[""])
    return summary.task, summary.n, summary


def _length(column: Any) -> int:
    """What has no length is refused when it is read."""
    column = next(iter(column.values()), ()) if isinstance(column, Mapping) else column
    return len(column) if hasattr(column, "__len__") else 1


def _as_array(column: Any) -> Array:
    return np.column_stack(list(column.values())) if isinstance(column, Mapping) else np.array(column)


def _joined(batches: list[dict[str, Array]]) -> dict[str, Array]:
    return {role: np.concatenate([batch[role] for batch in batches]) for role in batches[0]}


def _rows(batches: list[dict[str, Array]]) -> int:
    return sum(len(batch["prediction"]) for batch in batches)

"""A refutation as its reader gets it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

import numpy as np

from certbound.falsification.functions.confirming import Finding
from certbound.falsification.functions.user_bound import TESTS
from certbound.trusted.coverage.judge import Refutation


@dataclass(frozen=True)
class Sample:
    support: tuple[float, ...]
    probs: tuple[float, ...]
    n: int
    miss: tuple[int, ...]


@dataclass(frozen=True)
class Witness:
    """On n independent draws from this law, the function at level `delta` fails with too high a probability.

    For an e-value, `failure_probability` is its expectation and `delta` is 1. `method` is "counts" or "sequences" if
    the figure was summed, and "sampled" if it was estimated. `at_least` is a lower limit for it: rigorous for a sum,
    and a confidence limit for an estimate. `calls` is the number of repeated calls that checked a sum, or of draws.
    `miss` counts each value in a likely sample that misses, and `interval` is what the function gave there, unless
    that is a vector. `parameter` is the q of a quantile, or the mean that a test was given.
    """

    support: tuple[float, ...]
    probs: tuple[float, ...]
    n: int
    delta: float
    failure_probability: float
    at_least: float
    method: str
    calls: int
    miss: tuple[int, ...]
    interval: tuple[float, float] | None
    complete: bool
    y: Sample | None
    parameter: float | None

    @classmethod
    def of(cls, refutation: Refutation, finding: Finding, kind: str) -> Witness:
        """The trial and the verdict are the judge's. The search adds an example, and any estimate."""
        trial, table, parts = refutation.trial, finding.table, finding.probe.parts
        first, *others = (
            Sample(law.support, tuple(map(float, law.probs)), n, part.counts)
            for law, n, part in zip(trial.laws, trial.sizes, parts, strict=True)
        )
        reply = table.replies[table.likeliest_miss(finding.probs)]
        estimate = finding.failure if refutation.method == "sampled" else 0
        return cls(
            support=first.support,
            probs=first.probs,
            n=first.n,
            delta=1.0 if kind == "e-value" else trial.delta,
            failure_probability=max(estimate, refutation.at_least),
            at_least=refutation.at_least,
            method=refutation.method,
            calls=refutation.calls,
            miss=first.miss,
            interval=(reply[0].item(), reply[1].item()) if reply.size == 2 else None,
            complete=finding.is_complete,
            y=others[0] if others else None,
            parameter=trial.parameter if kind in ("quantile", *TESTS) else None,
        )

    @property
    def samples(self) -> list[Sample]:
        return [Sample(self.support, self.probs, self.n, self.miss), *([self.y] if self.y else [])]

    @property
    def mean(self) -> float:
        return float(np.dot(self.support, self.probs))

    @property
    def ratio(self) -> float:
        return self.failure_probability / self.delta

    def to_dict(self) -> dict[str, Any]:
        interval = self.interval and [end if isfinite(end) else None for end in self.interval]
        return {**asdict(self), "mean": self.mean, "interval": interval}

"""The inputs of a certificate in format 2, as docs/guarantees.md sets them out, and how each is read."""

import re
import zlib
from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.errors import CertboundError
from certbound.trusted.certificates import histogram
from certbound.trusted.certificates.histogram import Array, Histogram
from certbound.trusted.certificates.quantity import Quantity, Range
from certbound.trusted.certificates.summary import Summary

MOST_ROWS, MOST_CELLS = 2**40, 2**28
Document = dict[str, Any]
Schema = Mapping[str, Callable[[Any], Any]]


class Unconfirmed(CertboundError):
    """Something that a saved certificate states does not follow from its inputs."""


def digits(saved: object) -> int:
    return int(str(saved))


def fraction(text: str) -> Fraction:
    # Fraction() also reads exponents, and would spend minutes on "1e999999999".
    if not re.fullmatch(r"-?\d+/\d+", text):
        raise ValueError(f"{text!r:.40} is not a fraction")
    return Fraction(text)


def ends(saved: list[float]) -> Range:
    low, high = saved
    return float(low), float(high)


def texts(saved: list[str]) -> tuple[str, ...]:
    return tuple(map(str, saved))


def integers(saved: list[int] | str) -> Array:
    if isinstance(saved, list):
        return np.array([int(number) for number in saved], np.int64)
    planes = zlib.decompressobj().decompress(b64decode(saved, validate=True), MOST_CELLS)
    return np.frombuffer(planes, np.uint8).reshape(8, -1).T.copy().view("<i8").cumsum(dtype=np.int64)


# The keys of each kind of object, and what each holds. In the first two, an option that is not given is null.
TASK: Schema = {
    "metric": str, "parameter": float, "y_range": ends, "loss_cap": float, "loss_range": ends, "paired": bool,
    "max_gap": float, "clustered": bool, "max_cluster_size": int, "max_weight": float, "positive": str,
    "classes": texts,
}  # fmt: skip
QUESTION: Schema = {
    "method": str, "shares": int, "two_sided": bool, "limit": float, "gate_on_clipped": bool, "gate_per_cluster": bool,
    "sequence": tuple, "names": texts,
}  # fmt: skip
CLAIM: Schema = {"part": str, "side": str, "for_gate": bool, "limit": float, "witness": dict}
SUMMARY: Schema = {"rows": int, "clipped": int, "excess": tuple, "by_row": tuple, "histograms": dict}
HISTOGRAM: Schema = {"cells": integers, "counts": integers, "total": digits, "mass": digits}
# A key sets the attribute of the same name, but for these.
RENAMED = {"metric": "name", "loss_range": "declared_range", "rows": "n"}
RENAMED |= {"gate_on_clipped": "clipped", "gate_per_cluster": "per_cluster"}


def attributes(saved: Document, schema: Schema, *others: str) -> dict[str, Any]:
    if unknown := saved.keys() - {*schema, *others}:
        raise Unconfirmed(f"it has an unexpected entry {min(unknown)!r:.100}")
    may_be_null = schema is TASK or schema is QUESTION
    found = {key: None if saved[key] is None and may_be_null else kind(saved[key]) for key, kind in schema.items()}
    for key, value in found.items():
        if schema[key] in (str, float, int, bool) and value != saved[key]:
            raise ValueError(f"its {key} cannot be {saved[key]!r:.40}")
    return {RENAMED.get(key, key): value for key, value in found.items()}


def read_task(saved: Document) -> Quantity:
    task = Quantity(**attributes(saved, TASK))
    if not task.is_valid():
        raise ValueError("its metric and ranges do not go together")
    return task


def read_summary(task: Quantity, saved: Document) -> Summary:
    if task.is_apart:
        first, second = (read_summary(replace(task, paired=False), own) for own in saved["models"])
        return Summary(task, {}, int(saved["rows"]), models=(first, second))
    found = attributes(saved, SUMMARY, "task")
    found["histograms"] = {name: _read_histogram(task, own) for name, own in sorted(found["histograms"].items())}
    found |= {key: tuple(map(digits, found[key])) for key in ("excess", "by_row")}
    summary = Summary(task, **found)
    if not (summary.adds_up and summary.n <= MOST_ROWS):
        raise Unconfirmed("the counts in its summary do not add up to its number of rows")
    if task.metric.form != "quantile" and not all(s.is_consistent() for s in (summary.sample, *summary.sample.strata)):
        raise Unconfirmed("the total in its summary does not agree with its histogram")
    return summary


def _read_histogram(task: Quantity, saved: Document) -> Histogram:
    found = Histogram(**attributes(saved, HISTOGRAM))
    if len(found.cells) != len(found.counts) or (found.counts < 1).any() or found.counts.sum(dtype=float) > MOST_ROWS:
        raise ValueError("its summary does not have a positive count for each cell")
    if not histogram.is_on_grid(task, found) or (np.diff(found.cells) <= 0).any():
        raise ValueError("its summary is not a list of increasing cells of the grid")
    return found

"""Findings as the JSON of format 2. What is written is only believed once `trusted/certificates/saved.py` reads it."""

import json
import zlib
from base64 import b64encode
from typing import Any

import numpy as np

from certbound.trusted.certificates.findings import Findings
from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.certificates.saved import FORMAT, figures
from certbound.trusted.certificates.schema import CLAIM, QUESTION, RENAMED, TASK, Document, Schema
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.training import Training

LONGEST_LIST = 1024


def written(found: Findings | Training) -> Document:
    """The figures, and the inputs from which they follow."""
    inputs: Document = {"task": write_task(found.task)}
    if isinstance(found, Training):
        values = {name: f"{value.numerator}/{value.denominator}" for name, value in found.values.items()}
        inputs |= {"values": values, "allowance": found.allowance}
        return {"format": FORMAT, "kind": "training", **figures(found), "inputs": inputs}
    inputs |= _fields(found.question, QUESTION)
    inputs["claims"] = [
        _fields(claim, CLAIM) | {"share": str(found.share(*key))} for key, claim in sorted(found.claims.items())
    ]
    inputs["summaries"] = {name: write_summary(summary) for name, summary in found.summaries.items()}
    return {"format": FORMAT, "kind": found.question.kind, **figures(found), "inputs": inputs}


def write_task(task: Quantity) -> Document:
    return _fields(task, TASK)


def write_summary(summary: Summary) -> Document:
    if summary.models:
        return {"rows": summary.n, "models": [write_summary(own) for own in summary.models]}
    # Totals are text because other programs read JSON numbers as floats.
    histograms = {
        name: {"cells": _packed(h.cells), "counts": _packed(h.counts), "total": str(h.total), "mass": str(h.mass)}
        for name, h in summary.histograms.items()
    }
    totals = {"excess": list(map(str, summary.excess)), "by_row": list(map(str, summary.by_row))}
    return {"rows": summary.n, "clipped": summary.clipped, **totals, "histograms": histograms}


def _packed(numbers: Array) -> list[int] | str:
    """A short list as it is. A long one is the bytes of its differences, lowest bytes first, deflated, in Base64."""
    if len(numbers) <= LONGEST_LIST and numbers.max(initial=0) < 2**53:
        return numbers.tolist()
    planes = np.diff(numbers, prepend=0).astype("<i8").view(np.uint8).reshape(-1, 8).T
    return b64encode(zlib.compress(planes.tobytes(), 1)).decode()


def _fields(record: Any, schema: Schema) -> Document:
    return json.loads(json.dumps({key: getattr(record, RENAMED.get(key, key)) for key in schema}))

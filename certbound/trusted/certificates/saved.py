"""Format 2, as docs/guarantees.md sets it out. Reading rebuilds the findings and tests every claim again."""

import hashlib
import json
import re
import zlib
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.errors import CertboundError, InputError
from certbound.trusted.certificates import histogram
from certbound.trusted.certificates.findings import Claim, Findings, Question
from certbound.trusted.certificates.histogram import Array, Histogram
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.training import Training
from certbound.trusted.formulas.rounding import upper_float

FORMAT = 2
MOST_ROWS, MOST_CELLS = 2**40, 2**28
Document = dict[str, Any]
Requirements = dict[str, Findings]
Schema = Mapping[str, tuple[str, type]]
# Each key of the file, with the attribute that it sets and the type of its value unless that is null.
TASK = {
    "metric": ("name", str), "parameter": ("parameter", float), "y_range": ("y_range", tuple),
    "loss_cap": ("loss_cap", float), "loss_range": ("declared_range", tuple), "paired": ("paired", bool),
    "max_gap": ("max_gap", float), "clustered": ("clustered", bool), "max_cluster_size": ("max_cluster_size", int),
    "max_weight": ("max_weight", float), "positive": ("positive", str), "classes": ("classes", tuple),
}  # fmt: skip
QUESTION = {
    "method": ("method", str), "shares": ("shares", int), "two_sided": ("two_sided", bool), "limit": ("limit", float),
    "gate_on_clipped": ("clipped", bool), "gate_per_cluster": ("per_cluster", bool), "sequence": ("sequence", tuple),
    "names": ("names", tuple),
}  # fmt: skip
# Every other entry is a figure, which must follow from the inputs. The last four are the producer's words.
NO_FIGURES = ("format", "kind", "inputs", "checksum", "about", "skipped", "gate.fresh_rows", "versions")
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


class Unconfirmed(CertboundError):
    """Something that a saved certificate states does not follow from its inputs."""


def check(document: Document) -> Findings | Training | Requirements:
    """What the document certifies. Raises Unconfirmed if it does not hold, and InputError if it is malformed."""
    try:
        if document["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT}; `certbound verify FILE -o NEW` upgrades format 1")
        found: Findings | Training | Requirements
        if document["kind"] == "release":
            found = {name: own for name, part in document["inputs"].items() if isinstance(own := check(part), Findings)}
            if len(found) < len(document["inputs"]):
                raise ValueError("a requirement is not a certificate from held-out rows")
            require_same(document, release_figures(found))
        else:
            found = _read_training(document) if document["kind"] == "training" else _read_findings(document)
            require_same(document, figures(found))
        if document.get("checksum") != checksum(document):
            raise Unconfirmed("it was edited after it was saved, as its checksum shows")
    except MALFORMED as error:
        raise InputError(f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")) from None
    return found


def stated(document: Document, name: str) -> str:
    """The figures of a document that holds, with those of its parts left out."""
    try:
        checked = check(document)
    except CertboundError as error:
        raise type(error)(f"{name} does not verify: {error}.") from None
    if isinstance(checked, dict):
        each = {name: figures(own) for name, own in checked.items()}
        return json.dumps(release_figures(checked) | {"requirements": each}, indent=2)
    found = figures(checked)
    return json.dumps({key: value for key, value in found.items() if key not in ("groups", "candidates")}, indent=2)


def release_figures(requirements: Requirements) -> Document:
    """A wrong pass must get past any one requirement that is not met, so delta needs no split."""
    if not requirements or any(own.question.limit is None for own in requirements.values()):
        raise ValueError("a release needs requirements, each with a gate")
    # Which of those under drift is not met depends on the rows, so theirs add up.
    questions = [own.question for own in requirements.values()]
    drifting = sum((Fraction(own.delta) / own.shares for own in questions if own.method == "drift"), Fraction(0))
    return {
        "passed": all(own.passed for own in requirements.values()),
        "failed": sorted(name for name, own in requirements.items() if own.failed and not own.passed),
        "delta": max(upper_float(drifting), *(own.delta for own in questions)),
    }


def figures(found: Findings | Training) -> Document:
    stated = {"loss": found.task.spelling, "side": found.task.metric.side, **found.overall_figures()}
    if isinstance(found, Training):
        return stated | {"delta": found.delta, "premises": premises(found), "theorem": found.theorem}
    question = found.question
    if question.limit is not None:
        # A comparison's limit is on the first model's value minus the second's.
        name = "margin" if found.task.paired else "max_risk" if found.side == "upper" else "min_score"
        limit = 0.0 - question.limit if found.task.paired and found.side == "lower" else question.limit
        stated["gate"] = {name: limit, "decision": found.decision, "passed": found.passed}
    if question.kind == "threshold":
        stated["threshold"] = float(question.sequence[-1][0]) if found.passed else None
    elif question.kind == "selection":
        stated |= {"best": found.best, "candidates": {name: found.part_figures(name) for name in found.summaries}}
    elif question.kind == "groups" or "" not in found.summaries:
        stated["groups"] = {name: found.part_figures(name) for name in found.summaries}
    if question.kind == "comparison":
        stated["better"] = found.better
    theorem = {"theorem": found.theorem.id, "preprint": is_preprint(found)}
    return stated | {"delta": question.delta, "premises": premises(found), **theorem}


def is_preprint(found: Findings) -> bool:
    """On values of 0 and 1, Gaffke's bound is Clopper and Pearson's."""
    task = found.task
    is_gaffke = found.question.method == "gaffke" or any(map(_is_by_class, found.summaries.values()))
    return is_gaffke and ((task.paired and not task.is_apart) or not task.is_exact)


def _is_by_class(summary: Summary) -> bool:
    return summary.task.metric.form == "classes" and bool(summary.sample.strata)


def task_premises(task: Quantity) -> Document:
    """By names that belong to the format, so that their wording is free."""
    named = {name: getattr(task, name) for name in ("y_range", "max_gap", "max_cluster_size", "max_weight")}
    named["score_range" if task.name == "score" else "loss_range"] = task.declared_range
    given = {name: list(own) if isinstance(own, tuple) else own for name, own in named.items() if own is not None}
    return {"independent": "clusters" if task.clustered else "rows", **given}


def premises(found: Findings | Training) -> Document:
    named = {"held_out": isinstance(found, Findings), **task_premises(found.task)}
    if isinstance(found, Training):
        return named
    grouped = found.question.kind in ("groups", "comparison") and found.summaries.keys() != {""}
    if found.question.method == "drift":
        named["independent"] = False
    conditions = {
        "all_classes_present": found.task.metric.form == "classes",
        "groups_fixed_in_advance": grouped,
        # Otherwise the number of groups that occur, and so each one's delta, can depend on the losses or the time.
        "groups_nested_or_all_present": grouped and found.task.clustered and not found.theorem.anytime,
        "all_groups_present": grouped and found.theorem.anytime,
        "clusters_complete": found.theorem.anytime and found.task.clustered,
        "rows_only_added": found.theorem.anytime,
        "sequence_fixed_in_advance": found.question.kind == "threshold",
    }
    return named | {name: True for name, applies in conditions.items() if applies}


def checksum(document: Document) -> str:
    """A digest of all but the versions, which a change of layout, of the keys' order or of 4.0 to 4 leaves alone."""
    covered = {key: value for key, value in document.items() if key not in ("versions", "checksum")}
    plain = json.loads(json.dumps(covered), parse_float=lambda text: int(x) if (x := float(text)).is_integer() else x)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def require_same(stated: Mapping[str, Any], found: Mapping[str, Any], prefix: str = "") -> None:
    for key in [*found, *(key for key in stated if key not in found and prefix + key not in NO_FIGURES)]:
        if key not in stated or key not in found:
            raise Unconfirmed(f"it {'lacks the' if key in found else 'has an unexpected'} entry {prefix + key!r:.100}")
        if isinstance(stated[key], dict) and isinstance(found[key], dict):
            require_same(stated[key], found[key], f"{prefix}{key}.")
        elif stated[key] != found[key]:
            raise Unconfirmed(f"its {prefix}{key} is {stated[key]!r:.200}, but its inputs give {found[key]!r:.200}")


def read_task(saved: Document) -> Quantity:
    task = Quantity(**_attributes(saved, TASK))
    if not task.is_valid():
        raise ValueError("its metric and ranges do not go together")
    return task


def read_summary(task: Quantity, saved: Document) -> Summary:
    if task.is_apart:
        first, second = (read_summary(replace(task, paired=False), own) for own in saved["models"])
        return Summary(task, {}, int(saved["rows"]), models=(first, second))
    histograms = {name: _read_histogram(task, part) for name, part in sorted(saved["histograms"].items())}
    excess, by_row = (tuple(map(int, saved[key])) for key in ("excess", "by_row"))
    summary = Summary(task, histograms, int(saved["rows"]), int(saved["clipped"]), excess, by_row)
    if not (summary.adds_up and summary.n <= MOST_ROWS):
        raise Unconfirmed("the counts in its summary do not add up to its number of rows")
    if task.metric.form != "quantile" and not all(s.is_consistent() for s in (summary.sample, *summary.sample.strata)):
        raise Unconfirmed("the total in its summary does not agree with its histogram")
    return summary


def fraction(text: str) -> Fraction:
    # Fraction() also reads exponents, and would spend minutes on "1e999999999".
    if not re.fullmatch(r"-?\d+/\d+", text):
        raise ValueError(f"{text!r:.40} is not a fraction")
    return Fraction(text)


def _read_findings(document: Document) -> Findings:
    inputs, task = document["inputs"], read_task(document["inputs"]["task"])
    if document["kind"] not in ("risk", "groups", "selection", "comparison", "threshold"):
        raise ValueError(f"its kind {document['kind']!r:.40} is unknown")
    summaries, cells = {}, 0
    for name, part in inputs["summaries"].items():
        summaries[name] = read_summary(task, part)
        for summary in (summaries[name], *summaries[name].models):
            cells += sum(len(own.cells) for own in summary.histograms.values())
        if cells > MOST_CELLS:
            raise ValueError(f"its summaries have more than {MOST_CELLS:,} cells")
    asked = _attributes(inputs, QUESTION, "task", "claims", "summaries")
    findings = Findings(Question(document["kind"], float(document["delta"]), **asked), summaries)
    if len({(own["part"], own["side"], own["for_gate"] is True) for own in inputs["claims"]}) < len(inputs["claims"]):
        raise ValueError("a claim is repeated")
    for saved in inputs["claims"]:
        claim = Claim(saved["part"], saved["side"], saved["for_gate"] is True, float(saved["limit"]), saved["witness"])
        if claim.side not in ("upper", "lower") or not findings.admit(claim, in_balls=True):
            raise Unconfirmed(f"its {claim.side!s:.9} limit {claim.limit!r} does not follow from its summary")
        if saved["share"] != str(findings.share(claim.part, claim.side, claim.for_gate)):
            raise Unconfirmed(f"a claim spends {saved['share']!r:.40} of delta, which is not its share")
    return findings


def _read_training(document: Document) -> Training:
    inputs = document["inputs"]
    values = {name: fraction(value) for name, value in inputs["values"].items()}
    stated = (float(document["delta"]), float(document["estimate"]), float(inputs["allowance"]))
    return Training(read_task(inputs["task"]), document["theorem"], values, *stated, float(document["bound"]))


def _read_histogram(task: Quantity, saved: Document) -> Histogram:
    cells, counts = _unpacked(saved["cells"]), _unpacked(saved["counts"])
    if len(cells) != len(counts) or (counts < 1).any() or counts.sum(dtype=float) > MOST_ROWS:
        raise ValueError("its summary does not have a positive count for each cell")
    found = Histogram(cells, counts, int(str(saved["total"])), int(str(saved["mass"])))
    value_levels, weight_levels = histogram.levels(task, found.n)
    if task.metric.form == "quantile":
        inside = cells <= np.float64(np.inf).view(np.int64) >> (
            histogram.QUANTILE_BITS * (found.n > histogram.FEW_ROWS)
        )
    else:
        weights, values = np.divmod(cells, histogram.WEIGHT_PLACE)
        inside = (values <= value_levels) & (weights <= weight_levels * bool(task.max_weight))
    if not ((cells >= 0) & inside).all() or (np.diff(cells) <= 0).any():
        raise ValueError("its summary is not a list of increasing cells of the grid")
    return found


def _unpacked(saved: list[int] | str) -> Array:
    if isinstance(saved, list):
        return np.array([int(number) for number in saved], np.int64)
    planes = zlib.decompressobj().decompress(b64decode(saved, validate=True), MOST_CELLS)
    return np.frombuffer(planes, np.uint8).reshape(8, -1).T.copy().view("<i8").cumsum(dtype=np.int64)


def _attributes(saved: Document, schema: Schema, *others: str) -> dict[str, Any]:
    if unknown := saved.keys() - {*schema, *others}:
        raise Unconfirmed(f"it has an unexpected entry {min(unknown)!r:.100}")
    for key, (_, kind) in schema.items():
        if saved[key] is not None and kind(saved[key]) != (tuple(saved[key]) if kind is tuple else saved[key]):
            raise ValueError(f"its {key} cannot be {saved[key]!r:.40}")
    return {name: None if saved[key] is None else kind(saved[key]) for key, (name, kind) in schema.items()}

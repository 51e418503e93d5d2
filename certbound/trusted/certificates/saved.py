"""Checking a saved certificate: every claim is tested again, and every figure and premise must follow."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any, get_args

from certbound.errors import InputError
from certbound.trusted.certificates import schema
from certbound.trusted.certificates.findings import Claim, Findings, Kind, Question
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.certificates.schema import Document, Unconfirmed
from certbound.trusted.certificates.training import Training
from certbound.trusted.formulas.rounding import upper_float

FORMAT = 2
Requirements = dict[str, Findings]
# Every other entry is a figure, which must follow from the inputs. The last four are the producer's words.
NO_FIGURES = ("format", "kind", "inputs", "checksum", "about", "skipped", "gate.fresh_rows", "versions")
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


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


def stated(document: Document) -> Document:
    """What a document that holds says."""
    found = check(document)
    if isinstance(found, dict):
        return release_figures(found) | {"requirements": {name: _in_brief(own) for name, own in found.items()}}
    return _in_brief(found)


def _in_brief(found: Findings | Training) -> Document:
    """The overall figures, and every option that is set: a cap or a positive class changes what they mean."""
    options = asdict(found.task) | (asdict(found.question) if isinstance(found, Findings) else {})
    overall = {key: value for key, value in figures(found).items() if key not in ("groups", "candidates")}
    return overall | {"options": {name: value for name, value in options.items() if value}}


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
    task, parts = found.task, found.summaries.values()
    is_by_class = task.metric.form == "classes" and any(part.sample.strata for part in parts)
    is_binary = task.is_exact and (task.is_apart or not task.paired)
    return (found.question.method == "gaffke" or is_by_class) and not is_binary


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


def _read_findings(document: Document) -> Findings:
    inputs, task = document["inputs"], schema.read_task(document["inputs"]["task"])
    if document["kind"] not in get_args(Kind):
        raise ValueError(f"its kind {document['kind']!r:.40} is unknown")
    summaries, cells = {}, 0
    for name, part in inputs["summaries"].items():
        summaries[name] = summary = schema.read_summary(task, part)
        cells += sum(len(own.cells) for model in summary.models or [summary] for own in model.histograms.values())
        if cells > schema.MOST_CELLS:
            raise ValueError(f"its summaries have more than {schema.MOST_CELLS:,} cells")
    asked = schema.attributes(inputs, schema.QUESTION, "task", "claims", "summaries")
    findings = Findings(Question(document["kind"], float(document["delta"]), **asked), summaries)
    for saved in inputs["claims"]:
        claim = Claim(**schema.attributes(saved, schema.CLAIM, "share"))
        if (key := (claim.part, claim.side, claim.for_gate)) in findings.claims:
            raise ValueError("a claim is repeated")
        if not findings.admit(claim, in_balls=True):
            raise Unconfirmed(f"its {claim.side!s:.9} limit {claim.limit!r} does not follow from its summary")
        if saved["share"] != str(findings.share(*key)):
            raise Unconfirmed(f"a claim spends {saved['share']!r:.40} of delta, which is not its share")
    return findings


def _read_training(document: Document) -> Training:
    inputs, task = document["inputs"], schema.read_task(document["inputs"]["task"])
    values = {name: schema.fraction(value) for name, value in inputs["values"].items()}
    numbers = document["delta"], document["estimate"], inputs["allowance"], document["bound"]
    return Training(task, document["theorem"], values, *map(float, numbers))

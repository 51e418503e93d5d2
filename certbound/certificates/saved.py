"""Opening a saved certificate: the trusted package checks it, and the data, if given, must have its summaries."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from certbound.certificates import format_1
from certbound.certificates.engines.reading import from_runs, summarise, summarise_each
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.rules import Constant
from certbound.certificates.summary import LossSummary, RiskCertificate, VerificationError
from certbound.certificates.task import Task
from certbound.certificates.tuning import Rows, can_be_tuned
from certbound.certificates.views.comparison import Comparison
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.release import Release
from certbound.certificates.views.result import Certificate, Stamp
from certbound.certificates.views.simultaneous import GroupCertificate, Selection
from certbound.certificates.views.threshold import Threshold
from certbound.certificates.views.training import TrainingCertificate
from certbound.errors import InputError
from certbound.keys import key_of
from certbound.trusted.certificates import saved
from certbound.trusted.certificates.findings import Findings
from certbound.trusted.certificates.schema import Document, Unconfirmed
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.training import Training
from certbound.trusted.documents import read_document


def verify(path: str | os.PathLike[str], data: Any = None, columns: Mapping[str, Any] | None = None) -> Certificate:
    """The certificate in the file, once all that it states has been checked against its summary.

    With `data`, a table, a dict of arrays or a pair of runs, the summary must also be that of the data. `columns`
    gives the name for any role (label, prediction, loss, by, ...) whose column is not called what was recorded.
    Raises `VerificationError` if something does not follow, and `InputError` if the file is not a certificate.
    """
    certificate = opened(read_json(path), str(path))
    if data is not None:
        check_data(certificate, data, columns)
    return certificate


def read_json(path: str | os.PathLike[str], from_input: bool = False) -> Document:
    if not isinstance(path, str | bytes | os.PathLike):
        raise InputError(f"A {type(path).__name__} is not a path. Save the certificate, and verify the file.")
    document = read_document(path, from_input)
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{path} is not a certificate. Give a file written by `certbound certify -o` or by .save().")
    return document


def opened(document: Document, name: str) -> Certificate:
    """The certificate in a parsed file, which messages call `name`."""
    if isinstance(document["format"], str):
        raise InputError(f"{name} is not a certificate. If it is a proof, check it with certbound.prover.load_proof.")
    if document["format"] not in (1, saved.FORMAT):
        known = f"and this certbound reads certificates of formats 1 and {saved.FORMAT}"
        raise InputError(f"{name} has format {document['format']!r:.40}, {known}. Upgrade certbound.")
    try:
        found, about = (
            format_1.upgraded(document) if document["format"] == 1 else (saved.check(document), document["about"])
        )
        return _certificate(found, {**document, "about": about})
    except Unconfirmed as error:
        raise VerificationError(f"{name} does not verify: {error}.") from None
    except saved.MALFORMED as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} is not a valid certificate: {reason:.300}. Ask for the original file.") from None


def _certificate(found: Findings | Training | saved.Requirements, document: Document) -> Certificate:
    about = document["about"]
    words: Document = {key: str(about[key]) for key in ("model", "version", "date") if key in about}
    stamp = Stamp(**words, data_sha256=tuple(map(str, about.get("data_sha256", ()))))
    skipped = {str(kind): int(count) for kind, count in document.get("skipped", {}).items()}
    common: Document = {"notes": about.get("notes", ()), "stamp": stamp, "skipped": skipped}
    common["repeated_ids"] = tuple(map(str, about.get("repeated_ids", ())))
    if isinstance(found, dict):
        parts: Document = {name: _certificate(own, document["inputs"][name]) for name, own in found.items()}
        return Release(certificates=parts, delta=document["delta"], **common)
    return _training(found, about, common) if isinstance(found, Training) else _held_out(found, about, common)


def _training(found: Training, about: Document, common: dict[str, Any]) -> Certificate:
    implied = {"n", "delta", "empirical_risk"} - set(about["given"])
    certificate = TrainingCertificate(
        task=Task.like(found.task),
        n=int(found.values["n"]),
        delta=found.delta,
        empirical_risk=found.estimate,
        risk_upper=found.values["empirical_risk"],
        statement=found.theorem,
        values={name: value for name, value in found.values.items() if name not in implied},
        allowance=found.allowance,
        certifies=about["certifies"],
        premises=about.get("premises", ()),
        stated_bound=found.stated,
        **common,
    )
    certificate._set(findings=found, figures=found.overall_figures())
    return certificate


def _held_out(found: Findings, about: Document, common: dict[str, Any]) -> Certificate:
    question, task = found.question, Task.like(found.task)
    task = replace(task, labels=task.labels or tuple(map(str, about.get("labels", ()))))
    summaries = {name: LossSummary.of(replace(own, task=task)) for name, own in found.summaries.items()}
    columns = {
        str(role): own if isinstance(own, str) else list(map(str, own))
        for role, own in about.get("columns", {}).items()
    }
    common |= {
        name: getattr(question, name) for name in ("delta", "method", "shares", "limit", "clipped", "per_cluster")
    }
    common |= {"lower": question.two_sided, "digits": about["digits"], "columns": columns}
    certificate: HeldOutCertificate
    if question.kind == "risk":
        past = tuple((int(n), float(estimate), float(bound)) for n, estimate, bound in about.get("history", ()))
        low, high = task.figure_range
        if not all(n >= 1 and low <= min(figures) and max(figures) <= high for n, *figures in past):
            raise ValueError("its history has a look at no rows, or one outside the range")
        certificate = RiskCertificate(summary=summaries[""], past=past, **common)
    elif question.kind == "comparison":
        first, second = question.names
        certificate = Comparison(summaries=summaries, names=(first, second), constant=about.get("constant"), **common)
    elif question.kind == "threshold":
        if not can_be_tuned(task, bool(about["abstains"])):
            raise ValueError("no threshold is tuned for its metric and options")
        other = about.get("other") and (str(about["other"][0]), float(about["other"][1]))
        sequence = tuple((str(float(name)), float(share)) for name, share in question.sequence)
        common |= {"abstains": bool(about["abstains"]), "kept": float(about["kept"]), "other": other}
        certificate = Threshold(summaries=summaries, sequence=sequence, **common)
    else:
        certificate = (GroupCertificate if question.kind == "groups" else Selection)(summaries=summaries, **common)
    certificate._set(findings=found)
    return certificate


def roles_of(certificate: HeldOutCertificate) -> list[str]:
    """The columns that `check_data` reads, as keys of `certificate.columns`."""
    task = certificate.task
    predictions = list(task.roles)
    if isinstance(certificate, Selection):
        predictions = [f"candidate {name}" for name in certificate.summaries]
    elif isinstance(certificate, Threshold):
        predictions = ["score", *predictions * certificate.abstains]
    elif isinstance(certificate, Comparison) and certificate.constant is not None:
        predictions = ["a"]
    grouped = isinstance(certificate, GroupCertificate | Comparison) and "" not in certificate.summaries
    optional = {
        "id": "id" in certificate.columns,
        "by": grouped,
        "cluster": task.clustered,
        "weight": task.max_weight is not None,
    }
    return [
        *["label"] * (task.about.takes != "values"),
        *predictions,
        *(role for role, used in optional.items() if used),
    ]


def check_data(certificate: Certificate, data: Any, columns: Mapping[str, Any] | None = None) -> Document:
    """Raise `VerificationError` unless `data` has exactly the summaries that the certificate has.

    The result says what was read in each role. The file chooses that, so whoever relies on the check must see it.
    """
    if isinstance(certificate, Release):
        return {name: check_data(own, data, columns) for name, own in certificate.certificates.items()}
    if not isinstance(certificate, HeldOutCertificate):
        raise InputError("A training-set certificate holds no summary of the rows. Verify it without data.")
    task, names = certificate.task, {**certificate.columns, **(columns or {})}
    if task.name == "custom":
        raise InputError(
            "A certificate does not hold your loss function. Make the data's LossSummary with it, and compare "
            "that with the certificate's summary."
        )
    if task.about.takes == "values":
        role = "score" if task.name == "score" else "loss"
        names["prediction"] = names.get(role) or names.get("prediction", role)
    sources = {role: names.get(role, role) for role in roles_of(certificate)}
    read = sources | ({"classes": list(task.labels)} if task.labels else {})
    found: Mapping[str, Summary]
    if isinstance(certificate, Threshold):
        rows = Rows.of(task, sources, data, scrutinise=False).tested
        found = {name: rows.summary(float(name)) for name in certificate.summaries}
    elif isinstance(certificate, Selection):
        candidates = {name: sources.pop(f"candidate {name}") for name in certificate.summaries}
        found = summarise_each(Request(task, sources, scrutinise=False), candidates, data)
    elif "id" in sources:
        if not isinstance(data, list | tuple) or len(data) != 2:
            raise InputError("This certificate compares two runs. Give both tables, the new one first.")
        found = summarise(from_runs(Request(task, sources, scrutinise=False), (data[0], data[1])).without("id"))
    else:
        if isinstance(certificate, Comparison) and certificate.constant is not None:
            sources["b"], read["b"] = Constant(certificate.constant), certificate.constant
        found = summarise(Request(task, sources, scrutinise=False), data)
    _require_same(certificate.summaries, found, certificate.kind in ("selection", "threshold"))
    return read


def _require_same(stated: Mapping[str, Summary], found: Mapping[str, Summary], share_rows: bool) -> None:
    ours, theirs = _by_key(stated), _by_key(found)
    ours_rows, their_rows = ((max if share_rows else sum)(part.n for part in own.values()) for own in (ours, theirs))
    if ours_rows != their_rows:
        reason = f"it has {their_rows:,} rows, not {ours_rows:,}"
    elif ours.keys() != theirs.keys():
        reason = f"only one of them has the group {min(ours.keys() ^ theirs.keys())!r:.60}"
    elif any(Task.like(part.task) != Task.like(theirs[name].task) for name, part in ours.items()):
        # The classes fix the range, and equal summaries on two ranges stand for different losses.
        reason = "its classes, or its positive class, are others"
    elif all(_agree(part, theirs[name]) for name, part in ours.items()):
        return
    elif all(math.isclose(part.estimate, theirs[name].estimate, rel_tol=1e-6) for name, part in ours.items()):
        reason = "its losses differ slightly, as they do if numbers were rounded when the file was written"
    else:
        reason = "its losses differ"
    raise VerificationError(f"The certificate does not belong to this data: {reason}.")


def _by_key(summaries: Mapping[str, Summary]) -> Mapping[str, Summary]:
    """A group is named as it was written, which another format of the same table may do otherwise."""

    def key(part: str) -> str:
        return key_of(re.sub(r"^(\d{4}-\d\d-\d\d)[T ]00:00(:00(\.0+)?)?$", r"\1", part)) or part

    keyed = {", ".join(map(key, name.split(", "))): summary for name, summary in summaries.items()}
    return keyed if len(keyed) == len(summaries) else summaries


def _agree(stated: Summary, found: Summary) -> bool:
    """Format 1 has neither of the last two."""
    if stated.models:
        return all(map(_agree, stated.models, found.models))
    return (
        stated.histograms,
        stated.n,
        stated.clipped,
        stated.excess or found.excess,
        stated.by_row or found.by_row,
    ) == (
        found.histograms,
        found.n,
        found.clipped,
        found.excess,
        found.by_row,
    )

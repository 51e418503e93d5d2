"""Results in the forms that editors and code review read: `file:line:` messages, and SARIF 2.1.0."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from certbound import __version__
from certbound.papers.reading.tokens import Place
from certbound.papers.results import FLAGS, SETTLED, PaperCheck, StepResult
from certbound.trusted.status import Status

_MEANINGS = {
    Status.SUSPECT: "The step is probably a slip",
    Status.REFUTED: "The step is false under the stated assumptions",
    Status.UNDEFINED: "A term has no value under the stated assumptions",
    Status.VACUOUS: "The stated assumptions contradict each other",
    Status.CONDITIONAL: "The step is proved under conditions that the text does not state",
    Status.OPEN: "The step needs a fact from elsewhere",
    Status.UNKNOWN: "The step was neither proved nor refuted",
    Status.UNREADABLE: "The step could not be read",
}


def _annotated(papers: Sequence[PaperCheck], verbose: bool) -> list[StepResult]:
    """The flagged steps and the marked ones that are not settled; if `verbose`, all that are not."""
    unsettled = [step for paper in papers for step in paper.results if step.status not in SETTLED]
    return [step for step in unsettled if verbose or step.is_marked or step.status in FLAGS]


def _level(step: StepResult) -> str:
    return "warning" if step.status == Status.SUSPECT else "error" if step.status in FLAGS else "note"


def as_lines(papers: Sequence[PaperCheck], verbose: bool = False) -> str:
    """As a compiler prints them."""
    steps = _annotated(papers, verbose)
    lines = [f"{step.where}: {_level(step)}: {step.status}: {step.message}\n" for step in steps]
    return "".join([*lines, *(f"{paper.path}:1: note: {paper.summary()}\n" for paper in papers if not paper.results)])


def as_sarif(papers: Sequence[PaperCheck], verbose: bool = False) -> str:
    rules = [{"id": status, "shortDescription": {"text": text}} for status, text in _MEANINGS.items()]
    tool = {"driver": {"name": "certbound", "version": __version__, "rules": rules}}
    run = {"tool": tool, "results": [_sarif_result(step) for step in _annotated(papers, verbose)]}
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_result(step: StepResult) -> dict[str, Any]:
    text = "\n".join([step.message, *(f"{label}: {detail}" for label, detail in step.details())])
    return {
        "ruleId": step.status,
        "level": _level(step),
        "message": {"text": text.replace("[", r"\[").replace("]", r"\]")},  # or E[X](1 - p) would be a link
        "locations": [_location(step.place)],
        "relatedLocations": [{"id": at, **_location(use.place)} for at, use in enumerate(step.uses)],
        "partialFingerprints": {"relation/v1": sha256(ascii(step.read_as or step.reason).encode()).hexdigest()},
    }


def _location(place: Place) -> dict[str, Any]:
    path = Path(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": place.line}}}


FORMATS = {"lines": as_lines, "sarif": as_sarif}

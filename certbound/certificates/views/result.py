"""What every result here can do: print, display in a notebook, and, for a certificate, save itself."""

import hashlib
import json
import os
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import flint
import numpy as np

from certbound import __version__, results
from certbound.certificates import wording
from certbound.certificates.digits import show_percent
from certbound.certificates.inputs.predictor import Predictor
from certbound.certificates.options import check_delta
from certbound.certificates.task import Task
from certbound.certificates.writing import written
from certbound.errors import InputError
from certbound.textfiles import write_atomically
from certbound.trusted.certificates import saved
from certbound.trusted.certificates.findings import Findings
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.training import Training
from certbound.trusted.documents import MOST_BYTES

Details = list[tuple[str, str]]


class Result(results.Result):
    """A headline, then perhaps a table, then labelled lines."""

    @abstractmethod
    def headline(self) -> str:
        """The sentence that a reader will quote."""

    @abstractmethod
    def details(self) -> Details:
        """Labelled lines that follow the headline."""

    def table(self) -> list[list[str]]:
        """A header and a row for each group or candidate, if there are any."""
        return []

    def explain(self) -> str:
        table = self.table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        details = self.details()
        margin = max(len(label) for label, _ in details)
        lines = [
            self.headline(),
            *("    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table),
            *(f"  {label:{margin}}  {text}" for label, text in details),
        ]
        # Names come from users' files, and must not move the terminal's cursor or fake a line.
        return "\n".join(map(_printable, lines))

    def _repr_html_(self) -> str:
        return results.as_tables(self.headline(), self.details(), self.table())


def _printable(line: str) -> str:
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


@dataclass(frozen=True)
class Stamp:
    """Which model was certified, on which day (UTC), and the SHA-256 of each file of data."""

    model: str | None = None
    version: str | None = None
    date: str | None = None
    data_sha256: tuple[str, ...] = ()

    def details(self) -> Details:
        name = " ".join(filter(None, (self.model, self.version and f"version {self.version}")))
        lines = [("model", name), ("date", self.date or ""), *(("data SHA-256", own) for own in self.data_sha256)]
        return [(label, text) for label, text in lines if text]


@dataclass(frozen=True, kw_only=True, repr=False)
class Certificate(Result):
    """With probability at least 1 − `delta` over the draw of the `n` rows, the metric is on the safe `side` of `bound`.

    The fields are the inputs. Every figure comes from `findings`, which the trusted package has confirmed.
    """

    kind: ClassVar[str]
    delta: float = 0.05
    notes: tuple[tuple[str, str], ...] = ()
    predictor: Predictor | Any = field(default=None, compare=False)
    stamp: Stamp = field(default=Stamp(), compare=False)
    skipped: Mapping[str, int] = field(default_factory=dict, compare=False)
    repeated_ids: tuple[str, ...] = field(default=(), compare=False)

    if TYPE_CHECKING:

        @property
        def task(self) -> Task: ...
        @property
        def findings(self) -> Findings | Training: ...
        @property
        def n(self) -> int: ...
        @property
        def empirical_risk(self) -> float: ...
        @property
        def premises(self) -> tuple[str, ...]: ...
        @property
        def statement(self) -> str: ...
        @property
        def theorem(self) -> str: ...

    def __post_init__(self) -> None:
        self._set(delta=check_delta(self.delta), notes=tuple((str(label), str(text)) for label, text in self.notes))

    def _set(self, **checked: Any) -> None:
        self.__dict__.update(checked)

    @cached_property
    def figures(self) -> Mapping[str, Any]:
        return self.findings.overall_figures()

    @property
    def bound(self) -> float:
        """The guaranteed side: the most that a loss can be, or the least that a score can be."""
        return self.figures["bound"]

    @property
    def side(self) -> Side:
        return self.task.metric.side

    @property
    def estimate(self) -> float:
        """The metric on the rows."""
        return self.figures["estimate"]

    @property
    def preprint(self) -> bool:
        """Whether the theorem that it rests on has yet to be refereed."""
        return isinstance(self.findings, Findings) and saved.is_preprint(self.findings)

    def stamped(
        self, model: str | None = None, version: object = None, files: Iterable[str | os.PathLike[str]] = ()
    ) -> Self:
        """The same certificate with the model's name and version, today's date and the hash of each file of data."""
        date = datetime.now(UTC).date().isoformat()
        return self.annotated(
            stamp=Stamp(model, None if version is None else str(version), date, tuple(map(_hash, files)))
        )

    def annotated(self, **words: Any) -> Self:
        """With other values of fields on which no figure depends, and without computing the figures again."""
        other = replace(self, **words)
        if "findings" in self.__dict__:
            other._set(findings=self.findings)
        return other

    @abstractmethod
    def _findings(self) -> Details:
        """The lines that come before the premises."""

    def _about(self) -> dict[str, Any]:
        """What is saved beside the figures and their inputs, and only the checksum covers."""
        return {"notes": self.notes, "repeated_ids": self.repeated_ids, **asdict(self.stamp)}

    @property
    def _confidence(self) -> str:
        return f"With {show_percent(self.delta, complement=True)} confidence"

    def details(self) -> Details:
        premises = [("assumes", premise) for premise in self.premises]
        found = [*self._findings(), *wording.skipped(self.skipped), *wording.repeated_ids(self.repeated_ids)]
        named = self.stamp.details() if self.stamp.model or self.stamp.version else []
        named += [("preprint", "the theorem has not been refereed")] * (bool(named) and self.preprint)
        return [*found, *premises, ("rests on", self.theorem), *self.notes, *named]

    def _stated(self) -> dict[str, Any]:
        """What the trusted package checks again."""
        return written(self.findings) | dict(self.figures)

    def _document(self) -> dict[str, Any]:
        document = self._stated()
        inputs, skipped = document.pop("inputs"), {"skipped": dict(self.skipped)} if self.skipped else {}
        versions = {"certbound": __version__, "numpy": np.__version__, "python-flint": flint.__version__}
        about = json.loads(
            json.dumps({key: value for key, value in self._about().items() if value not in (None, (), {})})
        )
        return {**document, **skipped, "about": about, "versions": versions, "inputs": inputs}

    def to_dict(self) -> dict[str, Any]:
        document = self._document()
        return {**document, "checksum": saved.checksum(document)}

    def to_json(self) -> str:
        """One key a line, so that the figures can be read above the long summary."""
        entries = (
            f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False, separators=(',', ':'))}"
            for key, value in self.to_dict().items()
        )
        return "{\n" + ",\n".join(entries) + "\n}"

    def save(self, path: str | os.PathLike[str]) -> None:
        text = self.to_json() + "\n"
        if len(text) > MOST_BYTES:
            raise InputError(f"This certificate takes over {MOST_BYTES >> 20} MB. Use fewer groups or candidates.")
        write_atomically(path, text)


def _hash(path: str | os.PathLike[str]) -> str:
    """Of a folder, it is the hash of its files' hashes in the order of their names."""
    if os.path.isdir(path):
        return hashlib.sha256("".join(map(_hash, sorted(Path(path).iterdir()))).encode()).hexdigest()
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

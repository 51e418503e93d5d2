"""A release file: the table to read, the model's name, and requirements in the words of `certify` and `compare`."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from certbound.certificates import wording
from certbound.certificates.arguments import ForPredictions, asked, request_for, task_for
from certbound.certificates.certifying import certify_losses, certify_predictions, certify_scores
from certbound.certificates.comparing import compare, compare_losses, compare_scores
from certbound.certificates.inputs.files import FORMAT_CHOICES, Use, open_columns
from certbound.certificates.metrics import DESCRIPTIONS, Loss
from certbound.certificates.options import OptionError
from certbound.certificates.task import Task
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.release import Release
from certbound.errors import InputError
from certbound.keys import not_missing
from certbound.textfiles import decode
from certbound.trusted.certificates.metrics import METRICS

Settings = dict[str, Any]
MOST_BYTES, MOST_REQUIREMENTS = 2**18, 200
# The names of the command line's options are understood too.
_SYNONYMS = {"range": "y_range", "classes": "labels", "probabilities": "prediction", "requirements": "requirement"}
_COLUMNS = ("label", "prediction", "losses", "scores", "baseline", "by", "cluster", "weights")
_SWITCHES = ("anytime", "independent", "clipped", "per_cluster")
_LIMITS = ("min_score", "max_risk", "margin")
_OF_A_REQUIREMENT = {*ForPredictions.__annotations__, *_COLUMNS, *_LIMITS, "name", "score_range", "max_gap"} - {
    "data", "delta", "lower", "digits",
}  # fmt: skip
_SHARED = _OF_A_REQUIREMENT - {*_LIMITS, "name", "metric", "loss", "losses", "scores", "baseline", "max_gap"}
_OF_THE_FILE = {*_SHARED, *FORMAT_CHOICES, "data", "delta", "model", "not_missing", "requirement"}


@dataclass(frozen=True)
class Requirement:
    """`columns` are the leading arguments of the function that certifies it, by their roles."""

    name: str
    task: Task
    columns: Mapping[str, Any]
    options: Mapping[str, Any]

    @property
    def use(self) -> Use:
        return self.task, request_for(self.task, self.columns, self.options).columns

    def certify(self, data: Any) -> HeldOutCertificate:
        by_kind: dict[str, Any] = {"given": (certify_losses, compare_losses), "score": (certify_scores, compare_scores)}
        function = by_kind.get(self.task.name, (certify_predictions, compare))[self.task.paired]
        with _within(f"Requirement {self.name!r:.80}"):
            return function(*self.columns.values(), data=data, **self.options)


@dataclass(frozen=True)
class ReleaseFile:
    requirements: tuple[Requirement, ...]
    files: tuple[str, ...]
    model: Mapping[str, str]
    settings: Mapping[str, Any]
    real_names: tuple[str, ...]

    def run(self, data: Any = None) -> Release:
        with not_missing(*self.real_names):
            return self._run(data)

    def _run(self, data: Any) -> Release:
        if data is not None:
            return self._release(data).stamped(self.model.get("name"), self.model.get("version"))
        if not self.files:
            raise InputError('No table is named. Add data = "test.csv" at the top of the release file.')
        with open_columns(self.files, [own.use for own in self.requirements], self.settings) as rows:
            release = self._release(rows.data).annotated(**rows.remarks)
        stored = [name for name in self.files if os.path.isfile(name) or os.path.isdir(name)]
        return release.stamped(self.model.get("name"), self.model.get("version"), stored)

    def _release(self, data: Any) -> Release:
        certificates = {own.name: own.certify(data) for own in self.requirements}
        drifting = [name for name, own in certificates.items() if own.method == "drift"]
        certificates |= {name: replace(certificates[name], shares=len(drifting)) for name in drifting}
        ids = tuple(dict.fromkeys(name for own in certificates.values() for name in own.repeated_ids))
        return Release(certificates=certificates, delta=next(iter(certificates.values())).delta, repeated_ids=ids)


def gate(path: str | os.PathLike[str], data: Any = None) -> Release:
    """Test every requirement of a release file, on the table that it names or on `data`, a table of any engine."""
    return read_release_file(path).run(data)


def read_release_file(path: str | os.PathLike[str]) -> ReleaseFile:
    """Everything is checked before any row is read. Tables are found from the file's own folder."""
    with _within(os.fspath(path)):
        top = _settings(_parsed(path), _OF_THE_FILE, "the top of the file")
        model = _settings(top.get("model", {}), ("name", "version"), "[model]")
        if not all(isinstance(value, str | int) for value in model.values()):
            raise InputError("Put the model's name and version in quotation marks: as a number, 1.10 would be 1.1.")
        files = top.get("data", [])
        if not _is_names(files) and files != []:
            raise InputError('data is a file, such as "test.csv", or a list of files.')
        files = [str(Path(path).parent / name) for name in ([files] if isinstance(files, str) else files)]
        named = {key: str(value) for key, value in model.items()}
        real = top.get("not_missing", [])
        real_names = tuple(real) if isinstance(real, list) else (real,)
        with not_missing(*real_names):
            return ReleaseFile(_requirements(top), tuple(files), named, top, real_names)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        message = error.spelled(lambda name, is_pair: f"{name} = [low, high]" if is_pair else name)
        raise InputError(f"{place}: {message}") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _parsed(path: str | os.PathLike[str]) -> Settings:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a release file.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"A release file has at most {MOST_BYTES >> 10} KB. Name the table inside it, as data.")
    try:
        return tomllib.loads(decode(content, "It"))
    except (ValueError, RecursionError) as error:
        raise InputError(f'Not valid TOML: {error!s:.200}. Write lines such as metric = "recall".') from None


def _settings(table: Any, known: Collection[str], place: str) -> Settings:
    if not isinstance(table, dict):
        raise InputError(f"{place} must be a table, with a line for each setting.")
    settings: Settings = {}
    for written, value in table.items():
        key = _SYNONYMS.get(plain := written.lower().replace("-", "_"), plain)
        if key not in known:
            raise InputError(f"{written!r:.60} is not a setting of {place}. {_remedy(key, known)}")
        if key in settings:
            raise InputError(f"{key} is given twice in {place}, once as {written!r:.60}. Keep one.")
        _check_type(key, value)
        settings[key] = value
    return settings


def _remedy(key: str, known: Collection[str]) -> str:
    if key in _OF_THE_FILE:
        return "Move it to the top of the file, above every heading in brackets."
    if key in _OF_A_REQUIREMENT:
        return "Move it under a [[requirement]] heading."
    close = get_close_matches(key, known, 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(sorted(known))}."


def _check_type(key: str, value: Any) -> None:
    if key in _SWITCHES and not isinstance(value, bool):
        raise InputError(f"{key} is true or false, without quotation marks.")
    if key in ("name", "metric", "loss", "method", "sheet") and not isinstance(value, str):
        raise InputError(f"{key} must be text, in quotation marks.")
    if key in _COLUMNS and not (
        isinstance(value, str) or (key in ("by", "prediction", "baseline") and _is_names(value))
    ):
        raise InputError(f"{key} is the name of a column, in quotation marks.")
    if (key == "labels" and not isinstance(value, list)) or (key == "positive" and isinstance(value, list | dict)):
        raise InputError("positive is one class, and labels a list of classes.")


def _is_names(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and {type(item) for item in value} == {str})


def _requirements(top: Settings) -> tuple[Requirement, ...]:
    listed = top.get("requirement", [])
    listed = [listed] if isinstance(listed, dict) else listed
    if not isinstance(listed, list) or not 1 <= len(listed) <= MOST_REQUIREMENTS:
        raise InputError(f"Give from 1 to {MOST_REQUIREMENTS} requirements, each under a [[requirement]] heading.")
    requirements: dict[str, Requirement] = {}
    unused = top.keys() & _SHARED
    for number, table in enumerate(listed, 1):
        with _within(f"requirement {number}"):
            own = _settings(table, _OF_A_REQUIREMENT, "a requirement")
            shared = {key: top[key] for key in top.keys() & _SHARED - own.keys() if _applies(key, own)}
            requirement = _requirement(shared | own | {"delta": top.get("delta", 0.05)})
            if requirement.name in requirements:
                raise InputError(f"An earlier one is called {requirement.name!r:.80} too. Give each its own name.")
        requirements[requirement.name], unused = requirement, unused - shared.keys()
    if unused:
        raise InputError(f"No requirement uses {min(unused)} from the top of the file. Remove it.")
    return tuple(requirements.values())


def _applies(key: str, own: Settings) -> bool:
    """Whether a requirement has a use for a setting from the top of the file."""
    if "losses" in own or "scores" in own:
        name = "given" if "losses" in own else "score"
    else:
        name = Loss.parse(own.get("metric") or own.get("loss") or "squared").name
    about, is_error = DESCRIPTIONS[name], METRICS[name].values == "error"
    return {
        "label": about.takes != "values",
        "prediction": about.takes != "values",
        "positive": about.needs_positive,
        "labels": about.takes in ("probabilities", "rankings"),
        "y_range": is_error,
        "loss_cap": is_error or name == "log_loss",
        "loss_range": name == "given",
        "score_range": name == "score",
    }.get(key, True)


def _listed(columns: str | list[str]) -> str:
    return columns if isinstance(columns, str) else " and ".join(columns)


def _requirement(options: Settings) -> Requirement:
    name, baseline = options.pop("name", None), options.pop("baseline", None)
    paired = baseline is not None
    if len(options.keys() & set(_LIMITS)) != 1 or ("margin" in options) != paired or ("max_gap" in options) > paired:
        raise InputError(
            "Give one limit: min_score for a score, max_risk for a loss, or margin with a baseline column."
        )
    source = options.keys() & {"label", "prediction", "losses", "scores"}
    if source == {"label", "prediction"} and "score_range" not in options:
        columns, measured = {"label": options.pop("label"), "prediction": options.pop("prediction")}, {}
    elif source in ({"losses"}, {"scores"}):
        kind, range_name = ("given", "loss_range") if "losses" in source else ("score", "score_range")
        measuring = {"metric", "loss", "y_range", "loss_cap", "positive", "labels", "loss_range", "score_range"}
        if extra := options.keys() & {*measuring, "max_gap"} - {range_name}:
            raise InputError(f"With {min(source)}, give {range_name}, and no {min(extra)}.")
        columns, measured = (
            {"prediction": options.pop(min(source))},
            {"loss": kind, "loss_range": options.get(range_name)},
        )
    else:
        raise InputError("Name the columns: label and prediction, or losses and loss_range, or scores and score_range.")
    task = task_for(options | measured, paired=paired)
    asked(task, options)
    title = columns["prediction"] if measured else wording.quantity(task)
    title += f" of {task.positive}" * (task.positive is not None) + (f" against {_listed(baseline)}" if paired else "")
    if by := options.get("by"):
        title += f" by {_listed(by)}"
    if paired:
        columns["a"], columns["b"] = columns.pop("prediction"), baseline
    return Requirement(name or title, task, columns, options)

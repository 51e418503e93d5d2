"""The files that hold a table's rows. A folder stands for its parts, as Spark, Dask and pandas write them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from certbound.errors import InputError

STANDARD_INPUT = "-"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_VERSION_LOGS = ("_delta_log", ".hoodie")


@dataclass(frozen=True)
class Part:
    file: str
    partition: dict[str, str] = field(default_factory=dict)
    """The columns that the names of its folders give, as site=north does."""


def distinct_parts(files: Sequence[str]) -> list[Part]:
    parts: dict[object, Part] = {}
    for file in files:
        try:
            found = list(_walk(Path(file), {})) if file != STANDARD_INPUT and os.path.isdir(file) else [Part(file)]
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}. Repair it, or move it away.") from None
        if not found:
            raise InputError(f"{file} is a folder with no data in it. Give a file, or the folder of a table's parts.")
        for part in found:
            if parts.setdefault(_identity(part.file), part) is not part:
                raise InputError(f"{part.file} is given twice, so its rows would count twice. Give each file once.")
    if not parts:
        raise InputError("Give at least one file to read.")
    return list(parts.values())


def _walk(folder: Path, partition: dict[str, str]) -> Iterator[Part]:
    for path in sorted(folder.iterdir()):
        if path.name in _VERSION_LOGS:
            raise InputError(
                f"{folder} is a Delta or Hudi table, which is not supported: its files include deleted rows. "
                "Export the table as Parquet."
            )
        if path.name == "_temporary":
            raise InputError(f"{folder} holds _temporary, so the job that writes it has not finished. Run it again.")
        key, equals, value = map(unquote, path.name.partition("="))
        if path.is_dir() and equals:
            yield from _walk(path, partition | {key: "" if value == _NULL_PARTITION else value})
        elif path.name.startswith(("_", ".")):  # _SUCCESS, _metadata and checksums
            continue
        elif path.is_dir():
            yield from _walk(path, partition)
        elif path.stat().st_size:
            yield Part(str(path), partition)


def _identity(file: str) -> object:
    """The same under any link or spelling of the name."""
    try:
        status = os.stat(0 if file == STANDARD_INPUT else file)
    except (OSError, ValueError):
        return file
    return status.st_dev, status.st_ino or file

"""Which of several files are papers of their own."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from certbound.errors import InputError
from certbound.papers.reading.document import SUFFIXES, Display, scan


def without_parts(paths: Sequence[Path]) -> list[Path]:
    """A file that another of them inputs is checked there, with its macros and its context, and only once."""
    parts: set[Path] = set()
    for path in (each for each in paths if each.suffix.lower() in SUFFIXES):
        with suppress(InputError):  # the check itself reports it
            files = {item.place.file for item in scan(path) if isinstance(item, Display)}
            parts |= {Path(file).resolve() for file in files} - {path.resolve()}
    return [path for path in paths if path.resolve() not in parts]

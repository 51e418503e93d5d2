"""The main file of a paper in several. A part that is checked alone takes its macros from there."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from certbound.papers.reading.document import MOST_BYTES, macros_on_reaching
from certbound.papers.reading.macros import Macros

_CLASS = re.compile(rb"^[^%\n]*\\documentclass\b(?![^\n]*\{subfiles\})", re.MULTILINE)
_NAMED_ROOT = re.compile(rb"^%\s*!\s*TEX\s+root\s*=\s*(.*\S)", re.MULTILINE | re.IGNORECASE)
_INPUT = re.compile(rb"\\(input|include|subfile|(sub)?import)\b")
_MOST_FOLDERS, _MOST_CANDIDATES = 3, 5


class Root(NamedTuple):
    path: Path
    macros: Macros  # as they are where it inputs the part


def root_of(part: Path, others: Sequence[Path] = ()) -> Root | None:
    """The file that inputs `part`: one of `others`, the one that `% !TEX root` names, or a document nearby."""
    if part.suffix.lower() != ".tex" or not (source := _source(part)) or _CLASS.search(source):
        return None
    named = [part.parent / name.decode(errors="replace") for name in _NAMED_ROOT.findall(source)[:1]]
    folders = part.absolute().parents[:_MOST_FOLDERS]
    nearby = (file for folder in folders for file in sorted(folder.glob("*.tex")) if _CLASS.search(_source(file)))
    for path in chain(filter(_source, [*others, *named]), islice(nearby, _MOST_CANDIDATES)):
        if (macros := macros_on_reaching(part, path)) is not None:
            return Root(path.resolve(), macros)
    return None


def without_parts(paths: list[Path]) -> list[Path]:
    """A file that another of them inputs is checked there."""
    named = {path.resolve() for path in paths}
    wholes = [path for path in paths if _INPUT.search(_source(path))]
    roots = [root_of(path, [whole for whole in wholes if whole.resolve() != path.resolve()]) for path in paths]
    return [path for path, root in zip(paths, roots, strict=True) if root is None or root.path not in named]


def _source(path: Path) -> bytes:
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= MOST_BYTES:
            return path.read_bytes()
    return b""

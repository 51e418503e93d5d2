"""Findings kept from one run to the next, each under a digest of all that it depends on."""

import json
from contextlib import suppress
from dataclasses import asdict, fields, is_dataclass
from functools import cache, lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

import certbound
from certbound.errors import InputError
from certbound.formula import Expr
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.reading.context import Fact
from certbound.textfiles import write_atomically
from certbound.trusted.status import Status

_DECIDING = ("papers", "kernel", "logic", "prover", "formula", "trusted")


class Cache:
    """One file for each paper, in the user's own folder: a file that comes with a paper could claim anything."""

    def __init__(self, paper: Path | None) -> None:
        self._file = paper and user_cache_path("certbound") / f"paper-{_digest(str(paper.resolve()))[:32]}.json"
        self._old: dict[str, Finding] = {}
        self._used: dict[str, Finding] = {}
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads(self._file.read_bytes()) if self._file else {}
            self._old = {key: Finding(**{**each, "status": Status(each["status"])}) for key, each in stored.items()}

    def get(self, key: str) -> Finding | None:
        if key in self._old:
            self._used.setdefault(key, self._old[key])
        return self._used.get(key)

    def put(self, key: str, finding: Finding) -> None:
        self._used[key] = finding

    def save(self, is_complete: bool) -> None:
        """A complete run drops what it did not need. A folder that cannot be written costs only time."""
        kept = self._used if is_complete else self._old | self._used
        if self._file and kept != self._old:
            with suppress(OSError, InputError):
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomically(self._file, json.dumps({key: asdict(finding) for key, finding in kept.items()}))


def key_of_task(task: Task) -> str:
    return _digest(_program() + _text(task))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


@cache
def _program() -> str:
    root = Path(certbound.__file__).parent
    sources = [file.read_text("utf-8") for folder in _DECIDING for file in sorted((root / folder).rglob("*.py"))]
    return _digest("".join([*sources, *map(version, ("z3-solver", "python-flint", "sympy", "numpy"))]))


@lru_cache(maxsize=65536)
def _term(term: Expr) -> str:
    return _digest(repr((term.op, term.label, term.binds, [_term(arg) for arg in term.args])))


def _fields(record: Any) -> str:
    return _text([getattr(record, each.name) for each in fields(record) if each.compare])


_fact = lru_cache(maxsize=65536)(_fields)  # one fact is at hand for many steps


def _text(value: object) -> str:
    """Every field that counts in a comparison, in an order that does not change between runs."""
    if isinstance(value, Expr):
        return _term(value)
    if isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, Fact):
        return _fact(value)
    if is_dataclass(value):
        return _fields(value)
    if isinstance(value, dict | set | frozenset):
        return repr(sorted(map(_text, value.items() if isinstance(value, dict) else value)))
    return f"[{','.join(map(_text, value))}]" if isinstance(value, tuple | list) else repr(value)

"""Bundled theorems, from a record of the rules that made them. That checks them with no search.

The record is not trusted: it only says which rules to call. If it is out of date, the theorem's script is run.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from certbound.logic import Bool, Fn, Sort, Term, named, num, var
from certbound.trusted.constants.rates import RateJudgement
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.saved import check_proof
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import body_of, function_of, make, shift

RULES: tuple[str, ...] = ("axiom", "definition", "assume", "discharge", "convert", "apply", "generalise", "specialise")
RULES += ("instantiate", "decide", "import_judgement")
_RUNNING: list[str] = []


@cache
def folder() -> Path:
    return Path(str(import_module("certbound.proofs.contents").__file__)).parent


@contextmanager
def running(file: str) -> Iterator[None]:
    """Notes whose proof is being checked. When it is a bundled one, every script is run."""
    _RUNNING.append(file)
    try:
        yield
    finally:
        _RUNNING.pop()


@cache
def _record() -> ZipFile:
    return ZipFile(BytesIO((folder() / "derivations.zip").read_bytes()))


def is_recorded(name: str, file: str) -> bool:
    """Whether the record may stand in for the script that `file` declares under `name`."""
    if Path(file).is_relative_to(folder()) and not (_RUNNING and Path(_RUNNING[0]).is_relative_to(folder())):
        with suppress(OSError, BadZipFile):
            return name in _record().namelist()
    return False


def recorded(name: str, file: str, premises: Sequence[Term], conclusion: Term) -> Theorem | None:
    """The theorem that `file` declares under `name`, if it is bundled and the record proves it."""
    if is_recorded(name, file):
        with suppress(Exception):  # Whatever is wrong with the record, the script can still be run.
            rules.status_of(theorem := _replayed(name), premises, conclusion)
            return theorem
    return None


@cache
def _replayed(name: str) -> Theorem:
    rows = json.loads(_record().read(name))
    made: list[Any] = []
    for kind, label, *places in rows:
        made.append(_made(kind, label, *(made[place] for place in places)))
    return made[-1]


def _made(kind: str, label: Any, *parts: Any) -> Any:
    match kind:
        case "op":
            return make(label, *parts)
        case "lambda":
            return function_of(parts[0], parts[1], label)
        case "bound":
            return shift(body_of(var("f", Fn(parts[0], Bool))).args[1], label, 0)
        case "var":
            return var(label, *parts)
        case "num":
            return num(Fraction(label), *parts)
        case "named":
            return named(label[0], label[1], *parts)
        case "sort":
            return Sort(label[0], parts, label[1])
        case "rule":
            return getattr(rules, RULES[label])(*parts)
        case "list":
            return parts
        case "dict":
            return dict(zip(parts[::2], parts[1::2], strict=True))
        case "judgement":
            return check_proof(label, Judgement, RateJudgement)
    return _replayed(label) if kind == "theorem" else label

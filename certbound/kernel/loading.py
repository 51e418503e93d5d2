"""Finding the results of the bundled proofs, or of a user's files."""

import sys
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from os import PathLike
from pathlib import Path

from certbound.errors import InputError
from certbound.kernel.entries import DECLARED, Entry, as_input_error
from certbound.kernel.results import Constant, Result, Results
from certbound.prover import one_search_process
from certbound.scripts import run_script

Paths = Sequence[str | PathLike[str] | Entry]


def _bundled(only: Container[str] | None = None) -> list[Entry]:
    contents = import_module("certbound.proofs.contents")
    names = (name for name in (*contents.FILES, *contents.GENERAL) if only is None or name in only)
    return [entry for name in names for entry in _declared_in(name)]


def on_constants() -> list[Entry]:
    """The bundled results in the files that derive constants."""
    return _bundled(import_module("certbound.proofs.contents").WITH_CONSTANTS)


def _declared_in(name: str) -> list[Entry]:
    return DECLARED[str(import_module(f"certbound.proofs.{name}").__file__)]


def _run_file(source: str | PathLike[str]) -> list[Entry]:
    name = str(path := Path(source))
    if path.suffix.lower() != ".py" or not path.is_file():
        problem = "is not a proof script" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a .py file that declares results.")
    declared_before = len(DECLARED[name])
    try:
        run_script(path)
    except (Exception, SystemExit) as error:
        raise as_input_error(error, name) from error
    if not (entries := DECLARED[name][declared_before:]):
        raise InputError(f"{path} declares no result. Put @theorem(statement) above each proof, or call claim().")
    return entries


def load(paths: Paths = ()) -> list[Entry]:
    """The declared results in source order: those of the files at `paths`, which are run, or the bundled ones."""
    if isinstance(paths, str | PathLike | Entry):
        paths = [paths]
    # What a script prints must not mix with a command's results.
    with redirect_stdout(sys.stderr):
        found = ([path] if isinstance(path, Entry) else _run_file(path) for path in paths)
        entries = [entry for part in found for entry in part] if paths else _bundled()
    if repeated := [id for id, count in Counter(entry.id for entry in entries).items() if count > 1]:
        raise InputError(f"Two results have the id {repeated[0]!r}. Give each its own.")
    return entries


def choose(entries: Sequence[Entry], ids: Sequence[str]) -> list[Entry]:
    """The entries with one of `ids`, or under a prefix such as "sharp/"; all of them if there are no ids."""

    def matches(entry: Entry, id: str) -> bool:
        return entry.id == id or entry.id.startswith(id.rstrip("/") + "/")

    for id in ids:
        if not any(matches(entry, id) for entry in entries):
            raise InputError(f"No result has the id {id!r}. The ids are {', '.join(entry.id for entry in entries)}.")
    return [entry for entry in entries if not ids or any(matches(entry, id) for id in ids)]


def among_bundled(ids: Sequence[str]) -> list[Entry]:
    """`choose` among the bundled results. Loading all takes half a second, so files named after the ids come first."""
    named = _bundled({id.replace("/", ".").replace("-", "_") for id in ids})
    return choose(named if ids and set(ids) <= {entry.id for entry in named} else _bundled(), ids)


def chosen(paths: Paths, ids: Sequence[str]) -> list[Entry]:
    return choose(load(paths), ids) if paths else among_bundled(ids)


def bundled(id: str) -> Entry:
    """The bundled result with this id, to be given to `use` or listed in `by`."""
    first, *others = among_bundled([id])
    if others:
        raise InputError(f"{id!r} is a prefix. Give a whole id, such as {first.id!r}.")
    return first


@one_search_process()
def check(paths: Paths = (), ids: Sequence[str] = ()) -> list[Result]:
    """Check the bundled proofs, or those at `paths`: files, or the functions under @theorem themselves."""
    return Results(entry.check() for entry in chosen(paths, ids))


@one_search_process()
def note_constants(variance_factor: int | str = 5) -> tuple[Constant, ...]:
    """h, alpha, the range of epsilon and the expectation integral, for var U <= variance_factor b^2 excess(f)."""
    module = import_module("certbound.proofs.complexity_regularization.constants")
    return tuple(module.all_constants(variance_factor))

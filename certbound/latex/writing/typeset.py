"""Choose what to typeset, check it, and put the parts together."""

import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from certbound import workers
from certbound.errors import CertboundError, InputError
from certbound.kernel import Entry, Result, load
from certbound.kernel.loading import among_bundled, on_constants
from certbound.latex.writing import constants, document
from certbound.latex.writing.prose import comment, table_row, tabular
from certbound.progress import progress
from certbound.prover import one_search_process
from certbound.statements import Statement

PARTS = ("macros", "table", "theorems", "proofs", "row")
MOST_DIGITS = 1000


class NotProved(CertboundError):
    """A result is not what its file declares, so nothing is typeset."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"Nothing was written, since {result.id} is {result.status}. {result.reason}".strip())
        self.status = result.status


@one_search_process()
def typeset(
    sources: Any = (),
    parts: Collection[str] = (),
    *,
    standalone: bool = False,
    digits: int = 4,
    width: float | None = None,
) -> str:
    """LaTeX for bundled results (by id or prefix), theorems or their scripts (.py), and certificates (or .json).

    With no `sources`, for all the bundled proofs. With no `parts` (see `PARTS`): everything if `standalone`; else the
    macros, or the theorems and proofs of results that have no constants. `width` is that of a line, in points.
    """
    width = width or (document.STANDALONE_WIDTH if standalone else document.ARTICLE_WIDTH)
    parts = [parts] if isinstance(parts, str) else parts
    if unknown := set(parts) - set(PARTS):
        raise InputError(f"{min(unknown)!r} is not a part. Choose from {', '.join(PARTS)}.")
    if not 1 <= digits <= MOST_DIGITS or not 150 <= width <= 600:
        raise InputError(f"Choose 1 to {MOST_DIGITS} digits, and a width of 150 to 600 points.")
    given = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    names = [os.fspath(source) for source in given if _names_proofs(source)]
    declared = [source for source in given if isinstance(source, Entry)]
    certificates = [source for source in given if not (_names_proofs(source) or isinstance(source, Entry))]
    only_constants = not given and not standalone and set(parts) <= {"macros", "table"}
    entries = _bundled_constants() if only_constants else _entries(names) if names or not given else []
    entries = [*entries, *declared]
    deriving = [entry for entry in entries if entry.constants]
    wanted = set(parts) or ({"macros", "table", "proofs"} if standalone else {"macros" if deriving else "proofs"})
    stated = bool(wanted & {"theorems", "proofs"})
    results = [] if only_constants else _checked(entries if stated else deriving)
    definitions = constants.macros(deriving, digits) if "macros" in wanted else ""
    table = constants.table(deriving) if "table" in wanted else ""
    body = [document.heading("Constants") if table and standalone else "", table]
    body += document.theorems(results, width, "proofs" in wanted, sections=standalone) if stated else []
    body += _certificates(certificates, "row" in wanted, standalone) if certificates else []
    if not definitions and not any(body):
        raise InputError(f"These sources have no {' or '.join(sorted(wanted))}. Ask for their theorems or proofs.")
    return document.standalone(definitions, body, width) if standalone else document.fragment([definitions, *body])


def _names_proofs(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and not os.fspath(source).lower().endswith(".json")


def _entries(names: list[str]) -> list[Entry]:
    scripts = [name for name in names if name.lower().endswith(".py") or os.path.isfile(name)]
    ids = [name for name in names if name not in scripts]
    return (among_bundled(ids) if ids or not scripts else []) + (load(scripts) if scripts else [])


@cache
def _bundled_constants() -> list[Entry]:
    """The bundled results that have constants, checked. Another core replays their proofs while this one derives."""
    entries = on_constants()
    with workers.beside(_proved_by_record) as proved:
        deriving = [entry for entry in entries if entry.constants]
        _checked([entry for entry in deriving if entry.id not in proved()])
    return deriving


def _proved_by_record() -> set[str]:
    return {entry.id for entry in on_constants() if entry.recorded() is not None}


def _checked(entries: list[Entry]) -> list[Result]:
    results = [entry.check() for entry in progress(entries, unit="result")]
    for result in results:
        if result.status != result.expected:
            raise NotProved(result)
    return results


def _certificates(sources: list[Any], as_rows: bool, standalone: bool) -> list[str]:
    """A saved one is recomputed first, so that no edited figure is typeset."""
    from certbound.certificates import Certificate, Release, verify
    from certbound.latex.writing.certificates import COLUMNS, paragraph, row

    named = []
    for position, source in enumerate(sources, 1):
        if isinstance(source, Certificate):
            named.append((f"Model {position}", source))
        elif isinstance(source, str | os.PathLike):
            named.append((Path(source).stem, verify(source)))
        elif isinstance(source, Statement):
            raise InputError(f"{source.id} has no proof here. Give the function under its @theorem, or cited() of it.")
        else:
            raise InputError(f"A {type(source).__name__} cannot be typeset. Give an id, path, proof or certificate.")
    if not as_rows:
        return [paragraph(certificate) for _, certificate in named]
    parts = (own.certificates.items() if isinstance(own, Release) else [(name, own)] for name, own in named)
    rows = [row(name, certificate) for part in parts for name, certificate in part]
    if standalone:
        return [tabular([list(COLUMNS), *rows], "lrrrr")]
    return ["\n".join([comment(" & ".join(COLUMNS)), *map(table_row, rows)])]

"""Opening files as one checked, lazily read table."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from certbound.errors import InputError
from certbound.keys import ID_ROWS
from certbound.tables.cells import Cells
from certbound.tables.copies import without_copies
from certbound.tables.folders import Part, distinct_parts
from certbound.tables.formats import read_source
from certbound.tables.progress import watching
from certbound.tables.request import ANY_NUMBER, Choices, Column
from certbound.tables.scratch import scratch_folder
from certbound.tables.source import literal, union
from certbound.tables.summaries import leave_out_strays, leave_out_summaries

_SPILLED_ROWS = 2_000_000
File = str | os.PathLike[str]


@dataclass(frozen=True)
class Table:
    rows: duckdb.DuckDBPyRelation
    skipped: dict[str, int]
    """How many lines were left out as "blank", "title", "summary", "hidden" or "copy", where any were."""
    repeated_ids: tuple[str, ...]
    """The other columns that look like ids, and have a value twice in the first rows."""
    spill: Callable[[], None]
    """Call it before grouping by millions of keys, which are then kept on disk and not in memory."""


@contextmanager
def read_table(
    *files: File,
    numbers: Sequence[str] = (),
    classes: Sequence[str] = (),
    names: Sequence[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    **choices: Any,
) -> Iterator[Table]:
    """The given columns of files or folders ("-" is standard input) as one DuckDB relation, and what was skipped.

    `numbers` become finite doubles, within `ranges` where one is given; `classes` and `names` (of groups or clusters)
    become text in which 1 and 1.0 are the same. The rows are streamed when the relation is queried inside the `with`
    block, and a bad cell then raises an InputError with its row and column.

    `choices` settle a file that has two readings: `sheet`, `header_row`, `decimal`, `quotes` ("enclose" or "text"),
    and `summary_rows`, `hidden_rows` and `copies` ("keep" or "drop").
    """
    numbers, classes, names = ([given] if isinstance(given, str) else given for given in (numbers, classes, names))
    columns, chosen = _columns(numbers, classes, names, ranges or {}), Choices(**choices)
    paths = [os.fspath(file) for file in files]
    parts = distinct_parts(paths)
    with scratch_folder() as folder, _connect(folder) as engine, watching(engine):
        read = [(part, _read(engine, part, columns, chosen, folder / str(at))) for at, part in enumerate(parts)]
        with _explained(paths, [cells for _, cells in read]):
            kept = without_copies(read, chosen.copies)
            leave_out_strays(kept, chosen.summary_rows)
            count = sum(cells.source.count for cells in kept)
            if not count:
                raise InputError(f"{kept[0].source.name} has a header but no rows.")
            skipped = sum((cells.source.skipped for _, cells in read), Counter[str]())
            yield Table(
                engine.sql(union([cells.query() for cells in kept])),
                dict(skipped),
                _repeated_ids(engine, kept),
                partial(_spill, engine, count),
            )


@contextmanager
def open_table(*files: File, **options: Any) -> Iterator[duckdb.DuckDBPyRelation]:
    """The rows of `read_table`, which takes the same arguments."""
    with read_table(*files, **options) as table:
        yield table.rows


def _read(
    engine: duckdb.DuckDBPyConnection, part: Part, columns: Sequence[Column], choices: Choices, folder: Path
) -> Cells:
    folder.mkdir()
    with _explained([part.file], []):
        cells = Cells(engine, read_source(engine, part, columns, choices, folder), columns, choices.decimal)
        # Where a program has cut a table into partitions means nothing, so their ends are like any other rows.
        if not (part.partition and part.file.endswith(".parquet")):
            leave_out_summaries(cells, choices.summary_rows)
    return cells


def _repeated_ids(engine: duckdb.DuckDBPyConnection, parts: Sequence[Cells]) -> tuple[str, ...]:
    sources = [cells.source for cells in parts]

    def repeats(name: str) -> bool:
        each = (
            f"SELECT nullif({source.ids[name]}::VARCHAR, '') AS id FROM {source.scan} LIMIT {ID_ROWS}"
            for source in sources
            if name in source.ids
        )
        query = f"SELECT count(DISTINCT id) BETWEEN 2 AND count(id) - 1 FROM ({union(list(islice(each, 8)))})"
        return bool(engine.sql(query).fetchall()[0][0])

    return tuple(filter(repeats, sources[0].ids))


def _spill(engine: duckdb.DuckDBPyConnection, rows: int) -> None:
    """Each thread needs memory of its own, and each partition on disk must fit in memory."""
    if rows > _SPILLED_ROWS:
        engine.execute(f"SET threads = 2; SET memory_limit = '{max(128, 8 * rows >> 20)}MB'")


def _columns(
    numbers: Sequence[str], classes: Sequence[str], names: Sequence[str], ranges: Mapping[str, tuple[float, float]]
) -> list[Column]:
    columns = {name: Column(name, "name") for name in names}
    columns |= {name: Column(name, "class") for name in classes}
    for name in numbers:
        low, high = ranges.get(name, ANY_NUMBER)
        columns[name] = Column(name, "number", (max(float(low), ANY_NUMBER[0]), min(float(high), ANY_NUMBER[1])))
    if not columns or not all(name.strip() for name in columns):
        raise InputError("Give the name of each column to read.")
    return [columns[name] for name in dict.fromkeys([*numbers, *classes, *names])]


def _connect(folder: Path) -> duckdb.DuckDBPyConnection:
    """An engine that fetches no extension, and spills to `folder` rather than to the working directory."""
    engine = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "scheduler_process_partial": True,  # or Ctrl-C would wait for the scan to end
        }
    )
    engine.execute(f"SET temp_directory = {literal(folder)}")
    return engine


@contextmanager
def _explained(paths: Sequence[str], parts: Sequence[Cells]) -> Iterator[None]:
    """Turn DuckDB's errors into ours."""
    try:
        try:
            yield
        except duckdb.InvalidInputException as error:
            raise next(filter(None, (part.first_fault() for part in parts)), error) from None
    except duckdb.Error as error:
        cause = re.sub(r""" ['"][^'"]*certbound-[^'"]*['"]""", "", str(error).splitlines()[0])  # our copy's name
        raise InputError(f"Cannot read {', '.join(paths)}, which may be damaged or incomplete: {cause}") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise

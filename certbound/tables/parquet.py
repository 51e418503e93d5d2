"""Parquet, which DuckDB reads in place. A nested field is named by its path, as in doc.label."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from certbound.tables.header import find_columns
from certbound.tables.request import Column
from certbound.tables.source import TAIL_ROWS, Source, id_positions, literal, other_positions


class _Stored(NamedTuple):
    """A field under its own name. A scan renames those that differ only in case, so asking for Y would find y."""

    name: str
    children: list["_Stored"]


def read_parquet(engine: duckdb.DuckDBPyConnection, path: Path, name: str, columns: Sequence[Column]) -> Source:
    # Parquet statistics leave NaN out; unless told so, DuckDB trusts them and skips the checks that would catch one.
    file = f"read_parquet({literal(path)}, hive_partitioning = false, can_have_nan = true)"
    schema = engine.sql(f"SELECT name, num_children FROM parquet_schema({literal(path)})").fetchall()
    stored = list(zip(_tree(iter(schema)).children, engine.sql(f"FROM {file}").types, strict=True))
    fields = [field for at, (node, sql_type) in enumerate(stored) for field in _fields(node, f"c{at}", sql_type)]
    names, cells, types = zip(*fields, strict=True)
    positions = find_columns(names, [column.name for column in columns], name)
    aliases = ", ".join(f"c{at}" for at in range(len(stored)))
    scan = f"{file} AS file({aliases})"
    [(count,)] = engine.sql(f"SELECT count(*) FROM {scan}").fetchall()
    bulky = [at for at, sql_type in enumerate(types) if sql_type.id in ("list", "array", "map", "blob")]
    texts = [cells[at] for at in positions if str(types[at]) == "VARCHAR"]
    first = engine.sql(f"SELECT [{', '.join(texts)}] FROM {scan} LIMIT 1").fetchall() if texts else []
    return Source(
        name,
        scan,
        f"(FROM {scan} LIMIT {TAIL_ROWS} OFFSET {max(count - TAIL_ROWS, 0)})",
        count,
        names,
        [cells[at] for at in positions],
        [str(types[at]) for at in positions],
        [cells[at] for at in other_positions(len(cells), positions + bulky)],
        lambda index: index + 1,
        {cell: text or "" for (row,) in first for cell, text in zip(texts, row, strict=True)},
        ids={names[at]: cells[at] for at in id_positions(names, positions + bulky)},
    )


def _tree(schema: Iterator[tuple[str, int | None]]) -> _Stored:
    name, children = next(schema)
    return _Stored(name, [_tree(schema) for _ in range(children or 0)])


def _fields(node: _Stored, cell: str, sql_type: Any) -> Iterator[tuple[str, str, Any]]:
    if sql_type.id != "struct":
        yield node.name, cell, sql_type
        return
    for at, (child, (_, child_type)) in enumerate(zip(node.children, sql_type.children, strict=True), 1):
        for name, inner, inner_type in _fields(child, f"struct_extract_at({cell}, {at})", child_type):
            yield f"{node.name}.{name}", inner, inner_type

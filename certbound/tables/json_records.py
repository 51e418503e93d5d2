"""JSON Lines, and the tables that a JSON document can hold. A nested field is named by its path, as in doc.label."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from certbound.errors import InputError
from certbound.progress import progress
from certbound.tables.header import SEARCHED_ROWS, Header, Row, find_columns, name_key
from certbound.tables.json_shape import LONGEST_LABEL, FieldPath, Shape
from certbound.tables.request import Choices, Column
from certbound.tables.rows import FILLER, RowFile
from certbound.tables.source import Source, id_positions, other_positions

_LISTED_ITEMS = 10
_DEEPEST_TABLE = 3
_BLANK_LINE = object()
_TOP = "."
_BLOCK_CHARACTERS = 1 << 17
_SEARCHED_KEYS = 100
# A value is held in memory, at many times this size.
_MOST_CHARACTERS = 500_000_000


class _Table(NamedTuple):
    key: str
    """Where in the document it is."""
    fields: list[tuple[str, FieldPath]]
    records: Iterable[tuple[int, Any]]


def read_json(stream: TextIO, folder: Path, name: str, columns: Sequence[Column], choices: Choices) -> Source:
    mark = choices.decimal or "."
    # Numbers stay text, so that the checks on cells see every digit.
    decoder = json.JSONDecoder(
        parse_float=str if mark == "." else lambda text: text.replace(".", mark),
        parse_int=str,
        parse_constant=str,
        object_pairs_hook=_object,
    )
    top = list(islice(_values(stream, decoder, name), SEARCHED_ROWS))
    filled = [value for _, value in top if value is not _BLANK_LINE]
    tables = [_Table(_TOP, _fields(filled), top)]
    if len(filled) == 1 and len(top) < SEARCHED_ROWS:
        inside = list(_tables(filled[0], _TOP, columns))
        tables = inside if any(_is_complete(table, columns) for table in inside) else [*inside, *tables]
    table = _choose(tables, name, columns, choices.sheet)
    copy = _Copy(table.fields, folder, name, columns)
    with progress(table.records, "Reading", unit=" rows", unit_scale=True) as records:
        copy.add(records)
    has_more = len(top) == SEARCHED_ROWS
    shape, number = Shape(filled[0] if has_more and mark == "." else None, copy.paths), len(top) + 1
    with progress(label="Reading", unit=" lines", unit_scale=True) as bar:
        while block := stream.read(_BLOCK_CHARACTERS) + stream.readline(_MOST_CHARACTERS + 1):
            count = block.count("\n")
            if text := shape.as_csv(block):
                copy.rows.add_regular(text, number, count)
            else:
                copy.add(_values(StringIO(block), decoder, name, number))
            number += count
            bar.update(count)
    return copy.rows.source(mark)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        record |= {key: [] for key in record if counts[key] > 1}  # a key with two values has none
    return record


def _values(stream: TextIO, decoder: json.JSONDecoder, name: str, first: int = 1) -> Iterator[tuple[int, Any]]:
    """Each value with the line that it starts on. One that does not end there makes a document of all the rest."""
    number = 0
    try:
        for number, line in enumerate(iter(lambda: stream.readline(_MOST_CHARACTERS + 1), ""), first):
            if line.isspace():
                yield number, _BLANK_LINE
                continue
            try:
                value = decoder.decode(_limited(line, name))
            except json.JSONDecodeError as error:
                if error.pos < len(line):
                    raise
                value = decoder.decode(_limited(line + stream.read(_MOST_CHARACTERS), name))
            yield number, value
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {number + error.lineno - 1}, character {error.colno} is not valid JSON ({error.msg}). "
            "Save one document, or one whole record on each line, with no comments."
        ) from None
    except RecursionError:
        raise InputError(f"{name}, line {number} is nested too deeply. Save flatter records.") from None


def _limited(text: str, name: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{name} holds a JSON value of over {_MOST_CHARACTERS:,} characters. Save it as JSON Lines.")
    return text


def _tables(document: Any, key: str, columns: Sequence[Column], depth: int = 0) -> Iterator[_Table]:
    """Every way to see a table in the document: in one of its layouts, or under one of its keys."""
    layouts = list(_layouts(document, key, columns))
    yield from layouts
    if not isinstance(document, dict) or depth == _DEEPEST_TABLE:
        return
    if len(document) <= _SEARCHED_KEYS or not any(_is_complete(layout, columns) for layout in layouts):
        for inner, value in document.items():
            yield from _tables(value, inner if key == _TOP else f"{key}.{inner}", columns, depth + 1)


def _layouts(document: Any, key: str, columns: Sequence[Column]) -> Iterator[_Table]:
    """Those of pandas' `to_json`. The index, if there is one, becomes a column."""
    match document:
        case [dict(), *_]:
            yield _Table(key, _fields(document), enumerate(document, 1))
        case [list(names), *rows]:
            yield _split(key, names, rows, None)
        case {"columns": list(names), "data": list(rows)}:
            yield _split(key, names, rows, document.get("index"))
        case dict() if document:
            if all(isinstance(value, dict) for value in document.values()):
                yield _indexed(key, document)
            yield _indexed(key, _transposed(document, columns))


def _split(key: str, names: list[Any], rows: list[Any], index: Any) -> _Table:
    def records() -> Iterator[tuple[int, Any]]:
        labels = index if isinstance(index, list) and len(index) == len(rows) else [None] * len(rows)
        for number, (label, cells) in enumerate(zip(labels, rows, strict=True), 1):
            yield number, [label, cells] if isinstance(cells, list) and len(cells) == len(names) else None

    fields = [
        (".".join(map(str, (name, *path))), (1, at, *path))
        for at, name in enumerate(names)
        for path in dict.fromkeys(chain.from_iterable(_paths(_at(cells, (at,))) for cells in rows[:SEARCHED_ROWS]))
    ]
    return _Table(key, _with_index(fields) if index else fields, records())


def _indexed(key: str, records: dict[Any, Any]) -> _Table:
    fields = [(name, (1, *path)) for name, path in _fields(records.values())]
    return _Table(key, _with_index(fields) if fields else [], enumerate(map(list, records.items()), 1))


def _with_index(fields: list[tuple[str, FieldPath]]) -> list[tuple[str, FieldPath]]:
    return [("" if any(name_key(name) == "index" for name, _ in fields) else "index", (0,)), *fields]


def _transposed(document: dict[str, Any], columns: Sequence[Column]) -> dict[str, dict[str, Any]]:
    """Records from columns. Beside the wanted ones, a list of another length is not a column."""
    lists = {name: values for name, values in document.items() if isinstance(values, list | dict)}
    heads = {name_key(head) for column in columns for head in (column.name, column.name.partition(".")[0])}
    lengths = {len(values) for name, values in lists.items() if name_key(name) in heads}
    records: dict[str, dict[str, Any]] = {}
    for name, values in lists.items():
        if len(values) in lengths or not lengths:
            for label, value in values.items() if isinstance(values, dict) else enumerate(values):
                records.setdefault(str(label), {})[name] = value
    return records


def _fields(records: Iterable[Any]) -> list[tuple[str, FieldPath]]:
    paths = dict.fromkeys(path for record in islice(records, SEARCHED_ROWS) for path in _paths(record))
    return [(".".join(map(str, path)), path) for path in paths if path]


def _paths(value: Any, depth: int = 0) -> Iterator[FieldPath]:
    if not isinstance(value, dict | list) or depth > _LISTED_ITEMS:
        yield ()
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value[:_LISTED_ITEMS]):
        yield from ((key, *path) for path in _paths(item, depth + 1))


def _at(value: Any, path: FieldPath) -> Any:
    try:
        for step in path:
            value = None if type(value) is str else value[step]
    except (LookupError, TypeError):
        return None
    return value


def _is_complete(table: _Table, columns: Sequence[Column]) -> bool:
    return _nearness(table, columns)[0] == len(columns)


def _choose(tables: list[_Table], name: str, columns: Sequence[Column], key: str | None) -> _Table:
    complete = [table for table in tables if _is_complete(table, columns)]
    chosen = [table for table in complete if key in (None, table.key) or (table.key, len(complete)) == (_TOP, 1)]
    if complete and len(chosen) != 1:
        keys = ", ".join(repr(table.key) for table in complete[:_LISTED_ITEMS])
        raise InputError(f"{name} has these columns under the keys {keys}. Choose one with --sheet.")
    return chosen[0] if chosen else max(tables, key=lambda table: _nearness(table, columns))


def _nearness(table: _Table, columns: Sequence[Column]) -> tuple[int, int]:
    """If no table has all the columns, the error lists those of the one with most of them, or with most plain names."""
    names = [name for name, _ in table.fields]
    plain = [name for name in names if not any(part.isdecimal() for part in name.split("."))]
    return Header(Row(0, names), [], columns).found, len(plain)


class _Copy:
    """The wanted fields of the records, and a few more, as rows."""

    def __init__(self, fields: list[tuple[str, FieldPath]], folder: Path, name: str, columns: Sequence[Column]) -> None:
        if not fields:
            raise InputError(f'{name} holds no records. Save a list of them, as in [{{"y": 1, "p": 0.8}}].')
        headings = [name for name, _ in fields]
        wanted = find_columns(headings, [column.name for column in columns], name)
        kept = wanted + other_positions(len(headings), wanted)
        self.names, self.paths = zip(*(fields[at] for at in kept + id_positions(headings, kept)), strict=True)
        self.rows, self.wanted = RowFile(folder, name, Header(Row(0, [*self.names, FILLER]), [], columns)), len(wanted)
        self.rows.headings = headings

    def add(self, records: Iterable[tuple[int, Any]]) -> None:
        self.rows.add(Row(number, self._cells(number, record)) for number, record in records)

    def _cells(self, number: int, record: Any) -> list[str]:
        if record is _BLANK_LINE:
            return []
        values = [_at(record, path) for path in self.paths]
        for at, value in enumerate(values):
            if type(value) is not str:
                if at < self.wanted and (isinstance(value, list | dict) or not record):
                    raise InputError(f"{self.rows.name}, row {number} does not hold one value for {self.names[at]!r}.")
                values[at] = str(value).lower() if type(value) is bool else ""
            if at >= self.wanted:
                values[at] = values[at][:LONGEST_LABEL]
        return [*values, "-"]

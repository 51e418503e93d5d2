"""Telling a file's format from its first bytes, and handing it to the reader for that format."""

import csv
import gzip
import re
import shutil
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import duckdb

from certbound.errors import InputError
from certbound.tables.delimited import read_delimited
from certbound.tables.folders import STANDARD_INPUT, Part
from certbound.tables.json_records import read_json
from certbound.tables.parquet import read_parquet
from certbound.tables.request import Choices, Column
from certbound.tables.rows import LONGEST_CELL
from certbound.tables.source import Source, literal
from certbound.textfiles import open_text

_SUPPORTED = "CSV, TSV, JSON, JSON Lines, Parquet or xlsx"
_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*+((#|//|/\*|```).*+\s*+)*+(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*,))')
_START = 4096
_UNSUPPORTED = {
    rb"ARROW1|FEA1|\xff\xff\xff\xff": "an Arrow or Feather file",
    rb"\x93NUMPY": "a NumPy .npy file",
    rb"PK\x03\x04.{26}[^\0]*?\.npy": "a NumPy .npz file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89HDF": "an HDF5 file",
    rb"SQLite format": "an SQLite database",
    rb".{8}DUCK[^ -~]": "a DuckDB database",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\0-\x08\n\x11]": "an ORC file",
    rb"(RD[AX]\d\n)?X\n\0": "an R data file",
    rb"<stata_dta>": "a Stata file",
    rb"\$FL[23]": "an SPSS file",
    rb"\0{12}\xc2\xea\x81\x60": "a SAS file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"%PDF-": "a PDF file",
    rb"\s*<(?i:\?xml|!doctype|html|table)": "an HTML or XML file",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb".{257}ustar[\0 ]": "a tar archive",
    rb"version https://git-lfs": "a Git LFS pointer",
}


def read_source(
    engine: duckdb.DuckDBPyConnection, part: Part, columns: Sequence[Column], choices: Choices, folder: Path
) -> Source:
    name = "standard input" if part.file == STANDARD_INPUT else part.file
    try:
        path = _bring_into(folder, part.file)
        if _start(path).startswith(_GZIP):
            with gzip.open(path) as stream:
                path = _copy(stream, folder / "unpacked")
    except (OSError, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Give the path of a {_SUPPORTED} file.") from None
    stored = [column for column in columns if column.name not in part.partition]
    source = _read(engine, path, name, stored, choices)
    # A folder p=0.5 may name a setting, so it gives way to a column p in the file.
    if any(column.name in part.partition and column.name in source.headings for column in columns):
        stored = [column for column in columns if column in stored or column.name in source.headings]
        source = _read(engine, path, name, stored, choices)
    found = dict(zip((column.name for column in stored), zip(source.cells, source.types, strict=True), strict=True))
    constants = {key: (literal(value), "VARCHAR") for key, value in part.partition.items()}
    cells, types = zip(*((constants | found)[column.name] for column in columns), strict=True)
    first_row = {**source.first_row, **{literal(value): value for value in part.partition.values()}}
    return replace(source, cells=cells, types=types, first_row=first_row)


def _read(
    engine: duckdb.DuckDBPyConnection, path: Path, name: str, columns: Sequence[Column], choices: Choices
) -> Source:
    start = _start(path)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    for signature, description in _UNSUPPORTED.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is {description}, which is not supported. Save the table as {_SUPPORTED}.")
    if start.startswith(_PARQUET):
        return read_parquet(engine, path, name, columns)
    if start.startswith(_WORKBOOKS):
        from certbound.tables.workbook import read_workbook

        return read_workbook(path, name, columns, choices)
    with open_text(path, name) as stream:
        read = read_json if _JSON.match(stream.read(_START)) else read_delimited
        stream.seek(0)
        return read(stream, path.parent, name, columns, choices)


def _bring_into(folder: Path, file: str) -> Path:
    """The file under a plain name of ours: DuckDB would take the user's for a pattern, a URL or a partition."""
    path = folder / "input"
    if file == STANDARD_INPUT:
        if sys.stdin is None:
            raise OSError("it is closed")
        return _copy(sys.stdin.buffer, path)
    with open(file, "rb") as stream:
        # A pipe can be read only once, and making a link on Windows takes a privilege.
        if file.startswith("/dev/") or not Path(file).is_file() or sys.platform == "win32":
            return _copy(stream, path)
    path.symlink_to(Path(file).absolute())
    return path


def _copy(stream: IO[bytes] | gzip.GzipFile, path: Path) -> Path:
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_START)

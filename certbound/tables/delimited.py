"""Text with a separator between its cells, read in one strict scan that accounts for every line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TextIO

from certbound.errors import InputError
from certbound.progress import progress
from certbound.tables.header import NUMBER, SEARCHED_ROWS, Header, Row, is_blank
from certbound.tables.request import Choices, Column
from certbound.tables.rows import RowFile
from certbound.tables.source import Source

# A space comes last, since it also stands inside names and titles.
_DELIMITERS = ",;\t| "
_BLOCK_CHARACTERS = 1 << 17
_LONGEST_CELL = 2_000_000  # DuckDB's limit on a line
_ROWS_BELOW = 20
_SAVED_NUMBERS = r"(-?\d+\.[\de+-]+\s)+"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quotes: str | None

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if self.delimiter == " ":
            lines = (line.strip().replace('\\"', '""') + "\n" for line in lines)  # R escapes a quotation mark
        quoting: Literal[0, 3] = csv.QUOTE_NONE if self.quotes == "text" else csv.QUOTE_MINIMAL
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True)

    def split(self, line: str) -> list[str]:
        """The cells of a line if no quotation mark in it encloses anything."""
        return [cell.strip('"\n') for cell in line.split(None if self.delimiter == " " else self.delimiter)]

    def record(self, lines: Sequence[str]) -> list[str]:
        """The cells that start on the first line. A title is not held to the rules for quotes."""
        try:
            return next(self.reader(lines), [])
        except csv.Error:
            return self.split(lines[0])


def read_delimited(stream: TextIO, folder: Path, name: str, columns: Sequence[Column], choices: Choices) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    top = list(islice(stream, (choices.header_row or SEARCHED_ROWS) + _ROWS_BELOW))
    dialect, header = _find_header(top, columns, choices)
    height = 1 + "".join(header.row.cells).count("\n")
    start = header.row.number + height
    below = top[start - 1 :]
    dialect, header = _fit_to_rows(dialect, header, [line for line in below if line.strip()][:_ROWS_BELOW])
    scan = _Scan(RowFile(folder, name, header, dialect.delimiter), dialect, columns)
    scan.check_header(top[header.row.number - 1 : start - 1], header.row.number)
    scan.read("".join(below), stream, start)
    return scan.rows.source("." if dialect.delimiter == "," and len(header.row.cells) > 1 else None)


def _find_header(top: list[str], columns: Sequence[Column], choices: Choices) -> tuple[_Dialect, Header]:
    """The delimiter is what stands between the wanted names."""
    tried = []
    for delimiter in _DELIMITERS:
        dialect = _Dialect(delimiter, choices.quotes)
        rows = (Row(at + 1, dialect.record(top[at : at + _ROWS_BELOW])) for at in range(len(top)))
        header = Header.among(rows, columns, choices.header_row)
        if header.complete:
            # In "Results, final" the comma is punctuation, unless the header is spaced in the same way.
            prose = re.compile(rf"[{delimiter}] [^\W\d]").search
            if header.above and not prose(top[header.row.number - 1]):
                above = [Row(n, [top[n - 1]] if prose(top[n - 1]) else cells) for n, cells in header.above]
                header = replace(header, above=above)
            return dialect, header
        tried.append((dialect, header))
    separated = [pair for pair in tried[:-1] if len(pair[1].row.cells) > 1]
    return max(separated or tried, key=lambda pair: pair[1].likelihood())


def _fit_to_rows(dialect: _Dialect, header: Header, below: list[str]) -> tuple[_Dialect, Header]:
    """NumPy's header is free text, as a rule in a comment. R's has no name for the column of row names."""
    names = header.row.cells
    if not below or not names:
        return dialect, header
    if names[0] == "#" and dialect.delimiter == " ":
        names = names[1:]
    if header.row.cells[0].startswith("#") or all(re.fullmatch(_SAVED_NUMBERS, line) for line in below):
        dialects = [dialect, *(replace(dialect, delimiter=delimiter) for delimiter in _DELIMITERS)]
        dialect = next((fit for fit in dialects if len(fit.record(below)) == len(names)), dialect)
    elif len(names) == 1 and (row_name := re.match(r'"[^"]*"([ \t;])', below[0])):
        dialect = replace(dialect, delimiter=row_name[1])
    if _has_row_names(dialect, len(names), below):
        names = ["", *names]
    return dialect, replace(header, row=Row(header.row.number, names))


def _has_row_names(dialect: _Dialect, width: int, lines: list[str]) -> bool:
    """An unquoted comma may be a decimal mark, and a separator may end each line, so one more cell is not enough."""
    rows = [dialect.record(lines[at:]) for at in range(len(lines))]
    if len(rows[0]) != width + 1 or not (lines[0][0] == '"' or dialect.delimiter in " \t"):
        return False
    first, *_, last = zip(*(cells for cells in rows if len(cells) == width + 1), strict=True)
    measured = any(NUMBER.fullmatch(cell) and not cell.isdecimal() for cell in first)
    return 2 * len(first) > len(rows) and len(set(first)) == len(first) and not measured and not is_blank(last)


class _Scan:
    """Goes through the text in blocks of lines. Only a block with something irregular is taken row by row."""

    def __init__(self, rows: RowFile, dialect: _Dialect, columns: Sequence[Column]) -> None:
        self.rows, self.dialect, self.columns = rows, dialect, columns
        mark, width = dialect.delimiter, len(rows.names)
        self._skeleton = (mark * (width - 1) + "\n").encode()
        self._flesh = bytes(set(range(256)) - set(f'{mark}"\n'.encode()))
        cell = rf'(?:"[^"\n]*+(?:""[^"\n]*+)*+"|[^{mark}"\n]*+)'
        self._quoted_rows = re.compile(rf"(?:{cell}(?:[{mark}]{cell}){{{width - 1}}}\n)*+")
        self._blank_line = re.compile(rf'\n[\s{mark}"]*?\n')

    def read(self, block: str, stream: TextIO, number: int) -> None:
        self._number = number
        with progress(label="Reading", unit=" lines", unit_scale=True) as bar:
            while block:
                count = block.count("\n") + (not block.endswith("\n"))
                if self._is_regular(block, count):
                    self.rows.add_regular(block, self._number, count)
                    self._number += count
                else:
                    self.rows.add(self._records(chain(StringIO(block), stream), self._number + count))
                bar.update(count)
                block = stream.read(_BLOCK_CHARACTERS) + stream.readline()

    def check_header(self, lines: list[str], number: int) -> None:
        alone = len(self.dialect.split(lines[0])) == len(self.rows.names)
        if self.dialect.quotes is None and alone and any(map(self._could_be_row, lines[1:])):
            raise self._two_readings(number, len(lines))

    def _is_regular(self, block: str, count: int) -> bool:
        """Whether each line is one full row, in a form that every reader of CSV splits alike."""
        if self._blank_line.search("\n" + block):
            return False
        if self.dialect.delimiter == " " and any(sign in "\n" + block for sign in ("  ", " \n", "\n ", '\\"')):
            return False
        if '"' in block:
            return self.dialect.quotes != "text" and bool(self._quoted_rows.fullmatch(block))
        return block.encode().translate(None, self._flesh) == self._skeleton * count

    def _records(self, lines: Iterator[str], end: int) -> Iterator[Row]:
        """The rows that start before line `end`. The last may run past it."""
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        try:
            for cells in self.dialect.reader(taking()):
                if len(taken) > 1 and self.dialect.quotes is None and self._could_be_rows(taken):
                    raise self._two_readings(self._number, len(taken))
                yield Row(self._number, [] if is_blank(taken) else cells)
                self._number += len(taken)
                taken.clear()
                if self._number >= end:
                    return
        except csv.Error as error:
            raise InputError(
                f"{self.rows.name}, row {self._number} has a quotation mark that is not closed where its cell ends "
                f'({error}). Put the cell in quotes and double the marks inside, as in "5"" disk", '
                "or give --quotes text if no cell of the file is in quotes."
            ) from None

    def _could_be_rows(self, lines: list[str]) -> bool:
        """Whether a row that spans lines may be several: two stray quotes make one cell of all between them."""
        filled = [line for line in lines if line.strip()]
        rows = list(filter(self._could_be_row, filled))
        # One line of prose can have just as many commas as a row, but it has spaces after them.
        if len(rows) == 2 and self.dialect.delimiter == "," and ", " in rows[1] and ", " not in rows[0]:
            return False
        return len(rows) >= 2 and 2 * len(rows) > len(filled)

    def _could_be_row(self, line: str) -> bool:
        cells = self.dialect.split(line)
        wanted = zip(self.columns, self.rows.positions, strict=True)
        return len(cells) == len(self.rows.names) and all(_admits(column, cells[at]) for column, at in wanted)

    def _two_readings(self, number: int, height: int) -> InputError:
        return InputError(
            f"{self.rows.name}, row {number} has a quotation mark that closes in row {number + height - 1}. "
            "Give --quotes enclose if all between is one cell, or --quotes text if these lines are separate rows."
        )


def _admits(column: Column, cell: str) -> bool:
    if column.kind != "number" or cell.strip().lower() in ("true", "false"):
        return bool(cell.strip())
    try:
        return column.limits[0] <= float(cell.replace(",", ".")) <= column.limits[1]
    except ValueError:
        return bool(NUMBER.fullmatch(cell))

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
from certbound.keys import looks_like_id
from certbound.progress import progress
from certbound.tables.header import NUMBER, SEARCHED_ROWS, Header, Row, is_blank
from certbound.tables.request import Choices, Column
from certbound.tables.rows import LONGEST_CELL, RowFile
from certbound.tables.source import Source

# A space comes last, since it also stands inside names and titles.
_DELIMITERS = ",;\t| "
_BLOCK_CHARACTERS = 1 << 17
_ROWS_BELOW = 20
_RULE = re.compile(r"[-=:+|,;\s]*")  # as Markdown and SQL shells draw below a header
_SAVED_NUMBERS = r"(-?\d+\.[\de+-]+\s)+"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quotes: str | None

    def reader(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        if self.delimiter == " ":
            lines = (line.strip().replace('\\"', '""') + "\n" for line in lines)  # R escapes a quotation mark
        quoting: Literal[0, 3] = csv.QUOTE_NONE if self.quotes == "text" else csv.QUOTE_MINIMAL
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=strict)

    def split(self, line: str) -> list[str]:
        """The cells of a line if no quotation mark in it encloses anything."""
        return [cell.strip('"\n') for cell in line.split(None if self.delimiter == " " else self.delimiter)]

    def record(self, lines: Sequence[str]) -> list[str]:
        """The cells that start on the first line. A title is not held to the rules for quotes."""
        try:
            return next(self.reader(lines), [])
        except csv.Error:
            return self.split(lines[0])

    def is_spaced(self, text: str) -> bool:
        """Whether a space follows a separator outside quotes, as it does a comma in prose."""
        return self.delimiter in ",;" and f"{self.delimiter} " in re.sub(r'"[^"]*"', "", text)


def read_delimited(stream: TextIO, folder: Path, name: str, columns: Sequence[Column], choices: Choices) -> Source:
    top = list(islice(stream, (choices.header_row or SEARCHED_ROWS) + _ROWS_BELOW))
    dialect, header = _find_header(top, columns, choices)
    height = 1 + "".join(header.row.cells).count("\n")
    start = header.row.number + height
    heading, below = top[header.row.number - 1 : start - 1], top[start - 1 :]
    if below and _RULE.fullmatch(below[0]) and re.search("---|===", below[0]):
        header = replace(header, above=[*header.above, Row(start, ["rule"])])
        start, below = start + 1, below[1:]
    dialect, header = _fit_to_rows(dialect, header, [line for line in below if line.strip()][:_ROWS_BELOW])
    scan = _Scan(RowFile(folder, name, header, dialect.delimiter), dialect, columns)
    scan.check_header(heading, header.row.number)
    scan.read("".join(below), stream, start)
    return scan.rows.source("." if dialect.delimiter == "," and len(header.row.cells) > 1 else None)


def _find_header(top: list[str], columns: Sequence[Column], choices: Choices) -> tuple[_Dialect, Header]:
    """The delimiter is what stands between the wanted names in the first line that has them all."""
    tried, complete, height = [], None, len(top)
    for delimiter in _DELIMITERS:
        if complete and delimiter == " ":
            break
        dialect = _Dialect(delimiter, choices.quotes)
        rows = (Row(at + 1, dialect.record(top[at : at + _ROWS_BELOW])) for at in range(height))
        header = Header.among(rows, columns, choices.header_row)
        tried.append((dialect, header))
        if header.complete:
            complete, height = (dialect, _with_prose_whole(header, dialect, top)), header.row.number - 1
    separated = [pair for pair in tried[:-1] if len(pair[1].row.cells) > 1]
    return complete or max(separated or tried, key=lambda pair: pair[1].likelihood())


def _with_prose_whole(header: Header, dialect: _Dialect, top: list[str]) -> Header:
    """In the title "Results, final" the comma is punctuation, unless the table is spaced in the same way."""
    mark = dialect.delimiter
    if mark not in ",;" or any(map(dialect.is_spaced, top[header.row.number - 1 :][:2])):
        return header
    prose = re.compile(rf'[^"{mark}]*({mark} [^\W\d][^"{mark}]*)+').fullmatch
    return replace(header, above=[Row(n, [top[n - 1]] if prose(top[n - 1]) else cells) for n, cells in header.above])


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
    if _has_row_names(dialect, names, below):
        names = ["", *names]
    return dialect, replace(header, row=Row(header.row.number, names))


def _has_row_names(dialect: _Dialect, names: list[str], lines: list[str]) -> bool:
    """An unquoted comma may be a decimal mark, and a separator may end each line, so one more cell is not enough."""
    rows, width = [dialect.record(lines[at:]) for at in range(len(lines))], len(names)
    if len(rows[0]) != width + 1 or not (lines[0][0] == '"' or dialect.delimiter in " \t"):
        return False
    cells = list(zip(*(row for row in rows if len(row) == width + 1), strict=True))
    first, second = (len(set(column)) == len(column) and not _is_measured(column) for column in cells[:2])
    # If the ids stand under their own heading, the cell with no name is the last.
    is_shifted = second or not looks_like_id(names[0]) or (lines[0][0] == '"' and cells[0][0].isdecimal())
    return 2 * len(cells[0]) > len(rows) and first and is_shifted and not is_blank(cells[-1])


def _is_measured(cells: Sequence[str]) -> bool:
    return any(NUMBER.fullmatch(cell) and not cell.isdecimal() for cell in cells)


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

        reader = self.dialect.reader(taking())
        while self._number < end:
            try:
                cells = next(reader)
            except csv.Error as error:
                cells = self._with_plain_quotes(taken, error)
            if len(taken) > 1 and self.dialect.quotes is None and self._could_be_rows(taken):
                raise self._two_readings(self._number, len(taken))
            yield Row(self._number, [] if is_blank(taken) else cells)
            self._number += len(taken)
            taken.clear()

    def _with_plain_quotes(self, lines: list[str], error: csv.Error) -> list[str]:
        """A cell such as "Hello" he said has one reading, if no separator stands between its marks."""
        line, *more = lines
        if not more and len(line) < LONGEST_CELL and line.count('"') % 2 == 0:
            cells = next(self.dialect.reader(lines, strict=False))
            if len(cells) == len(self.dialect.split(line)):
                return cells
        raise InputError(
            f"{self.rows.name}, row {self._number} has a quotation mark that is not closed where its cell ends "
            f'({error}). Put the cell in quotes and double the marks inside, as in "5"" disk", '
            "or give --quotes text if no cell of the file is in quotes."
        ) from None

    def _could_be_rows(self, lines: list[str]) -> bool:
        """Whether a row that spans lines may be several: two stray quotes make one cell of all between them."""
        filled = [line for line in lines if line.strip()]
        # A line of prose can have just as many commas as a row, but it has spaces after them.
        may_be_spaced = self.dialect.is_spaced("".join(lines))
        rows = [line for line in filled if self._could_be_row(line) and (may_be_spaced or not self._is_prose(line))]
        return len(rows) >= 2 and 2 * len(rows) > len(filled)

    def _is_prose(self, line: str) -> bool:
        mark = self.dialect.delimiter
        return mark in ",;" and 0 < line.count(mark) == line.count(f"{mark} ") + line.endswith(f"{mark}\n")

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

"""The account of a file's lines. Each is copied to a regular CSV file for DuckDB, or counted as skipped."""

import csv
from array import array
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path

from certbound.errors import InputError
from certbound.tables.header import Header, Row, is_blank
from certbound.tables.source import TAIL_ROWS, Source, id_positions, literal, other_positions

_BATCH_ROWS = 1000
LONGEST_CELL = 2_000_000  # DuckDB's limit on a line
# The name of a column that keeps a record with none of the fields from passing for a blank line.
FILLER = "\0"


class RowFile:
    def __init__(self, folder: Path, name: str, header: Header, delimiter: str = ",") -> None:
        self.name, self.names, self.delimiter = name, header.row.cells, delimiter
        self.headings = [name.strip() for name in self.names]
        self.positions = header.positions(name)
        self.skipped = Counter("blank" if is_blank(row.cells) else "title" for row in header.above)
        self._path = folder / "rows.csv"
        self._path.write_bytes(b"")
        self._count = 0
        self._first_blank: int | None = None
        self._latest: deque[tuple[int, bytes]] = deque()
        # From the row with each of these indexes on, its number in the user's file is that much higher.
        self._indexes, self._shifts = array("q", [0]), array("q", [0])

    def add(self, rows: Iterable[Row]) -> None:
        checked = self._checked(rows)
        while batch := list(islice(checked, _BATCH_ROWS)):
            text = StringIO()
            csv.writer(text, delimiter=self.delimiter, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(batch)
            self._write(text.getvalue(), len(batch))

    def add_regular(self, text: str, number: int, count: int) -> None:
        """Lines that are known to be one full row each."""
        self._note(number, count)
        self._write(text, count)

    def source(self, decimal: str | None) -> Source:
        tail = self._path.with_name("tail.csv")
        tail.write_bytes(b"".join(text for _, text in self._latest))
        surplus = max(sum(count for count, _ in self._latest) - TAIL_ROWS, 0)
        with self._path.open(encoding="utf-8", newline="") as stream:
            first = next(csv.reader(StringIO(stream.read(LONGEST_CELL), newline=""), delimiter=self.delimiter), [])
        return Source(
            self.name,
            self._scan(self._path),
            f"(FROM {self._scan(tail)} OFFSET {surplus})",
            self._count,
            self.headings,
            [f"c{at}" for at in self.positions],
            ["VARCHAR"] * len(self.positions),
            [f"c{at}" for at in other_positions(len(self.names), self.positions) if self.names[at] != FILLER],
            lambda index: index + self._shifts[bisect_right(self._indexes, index) - 1],
            {f"c{at}": first[at] for at in self.positions if at < len(first)},
            decimal,
            self.skipped,
            {self.names[at]: f"c{at}" for at in id_positions(self.names, self.positions)},
        )

    def _checked(self, rows: Iterable[Row]) -> Iterator[Sequence[str]]:
        for number, cells in rows:
            # In a single column, "" is a cell that was left empty.
            if is_blank(cells) and not len(cells) == len(self.names) == 1:
                self.skipped["blank"] += 1
                self._first_blank = self._first_blank or number
            elif len(cells) != len(self.names):
                raise self._ragged(number, cells)
            else:
                self._note(number, 1)
                yield cells

    def _note(self, number: int, count: int) -> None:
        if self._first_blank and len(self.names) == 1:
            raise InputError(
                f"{self.name}, row {self._first_blank}, column {self.names[0].strip()!r} is empty. "
                "Fill it in, or delete the line if it is only a blank one."
            )
        if number - self._count != self._shifts[-1]:
            self._indexes.append(self._count)
            self._shifts.append(number - self._count)
        self._count += count

    def _write(self, text: str, count: int) -> None:
        data = text.encode(errors="backslashreplace")  # JSON can hold half of a surrogate pair
        with self._path.open("ab") as stream:
            stream.write(data)
        self._latest.append((count, data))
        while sum(count for count, _ in islice(self._latest, 1, None)) >= TAIL_ROWS:
            self._latest.popleft()

    def _scan(self, path: Path) -> str:
        """A scan that guesses nothing: DuckDB's defaults round cells and skip rows as comments."""
        columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(self.names)))
        return (
            f"read_csv({literal(path)}, columns = {{{columns}}}, delim = {literal(self.delimiter)}, header = false, "
            "auto_detect = false, quote = '\"', escape = '\"', comment = '', new_line = '\\n', strict_mode = true, "
            "nullstr = '\n', allow_quoted_nulls = false, hive_partitioning = false)"
        )

    def _ragged(self, number: int, cells: Sequence[str]) -> InputError:
        count, width = len(cells), len(self.names)
        if count < width:
            fault = f"it stops before column {self.names[count].strip() or count + 1!r}. Complete the row or delete it"
        else:
            fault = f"column {width + 1} has no name. Put quotes around any cell that contains the separator"
        return InputError(
            f"{self.name}, row {number} has {count} cell{'s' * (count != 1)} (the first is {cells[0][:40]!r}) "
            f"but the header has {width}: {fault}."
        )

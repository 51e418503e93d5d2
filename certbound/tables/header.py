"""Finding the wanted columns among a file's column names, and the header among its first rows."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from certbound.errors import InputError
from certbound.keys import key_of
from certbound.tables.request import Column

SEARCHED_ROWS = 100
_LISTED_NAMES = 50
NUMBER = re.compile(r"\s*[+−-]?[.,]?\d[\d.,'’\u00a0\u202f]*(e[+-]?\d+)?\s*", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    """Counted from 1 at the top of the file, as an editor or a spreadsheet shows it."""
    cells: list[str]


@dataclass(frozen=True)
class Header:
    """The row that comes closest to naming the wanted columns."""

    row: Row
    above: list[Row]
    columns: Sequence[Column]
    declared: bool = False

    @classmethod
    def among(cls, rows: Iterable[Row], columns: Sequence[Column], number: int | None) -> "Header":
        """The row with that number, or else the first to name every column: below it all is data."""
        nothing = cls(Row(0, []), [], columns)
        if number:
            *above, row = list(islice(rows, number)) or [nothing.row]
            return cls(row, above, columns, declared=True) if row.number == number else nothing
        candidates: list[Header] = []
        for row in islice(rows, SEARCHED_ROWS):
            candidates.append(cls(row, [earlier.row for earlier in candidates], columns))
            if candidates[-1].complete:
                return candidates[-1]
        return max(candidates, key=cls.likelihood, default=nothing)

    @cached_property
    def found(self) -> int:
        keys = set(map(name_key, self.row.cells))
        return sum(name_key(column.name) in keys for column in self.columns)

    @property
    def complete(self) -> bool:
        return self.found == len(self.columns)

    def likelihood(self) -> tuple[int, int, int]:
        """Of the rows that lack a column, the likeliest is the one whose names the error lists."""
        filled = [cell for cell in self.row.cells if cell.strip()]
        words = sum(not NUMBER.fullmatch(cell) for cell in filled)
        return self.found, len(filled) if words else 0, words

    def positions(self, file: str) -> list[int]:
        """Where the wanted columns are. Whatever stands above the header must be a title, not data."""
        if is_blank(self.row.cells):
            raise InputError(f"{file} is empty where its header should be. It needs a header and rows.")
        if not self.complete and any("\0" in cell for cell in self.row.cells):
            raise InputError(f"{file} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8 CSV.")
        positions = find_columns(self.row.cells, [column.name for column in self.columns], file)
        if not self.declared and (data := self._data_above(positions)):
            raise InputError(
                f"{file}, row {data[0].number} looks like data, but the header is below it, in row {self.row.number}. "
                f"Move the header to the top, or give --header-row {self.row.number} if all above it is a title."
            )
        return positions

    def _data_above(self, positions: Sequence[int]) -> list[Row]:
        rows = [row for row in self.above if len(row.cells) > max(positions, default=0)]
        values = [at for at, column in zip(positions, self.columns, strict=True) if column.kind != "name"] or positions
        numeric = [row for row in rows if _holds_numbers([row.cells[at] for at in values])]
        numeric += [row for row in self.above if _holds_numbers(row.cells)]
        if numeric or any(column.kind == "number" for column in self.columns):
            return numeric
        # Any words could be classes. A title stands apart from the header and, unlike classes, does not repeat itself.
        full = [
            row for row in rows if len(row.cells) == len(self.row.cells) and all(row.cells[at].strip() for at in values)
        ]
        words = [row.cells[at] for row in full for at in values]
        last_blank = max((row.number for row in self.above if is_blank(row.cells)), default=0)
        return full if len(set(words)) < len(words) else [row for row in full if row.number > last_blank]


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Whether they are numbers, but for gaps."""
    filled = [cell for cell in cells if key_of(cell) is not None]
    return bool(filled) and all(NUMBER.fullmatch(cell) or cell.strip().lower() in ("true", "false") for cell in filled)


def find_columns(names: Sequence[str], wanted: Sequence[str], file: str) -> list[int]:
    """The position of each wanted name: its exact spelling if present, or else ignoring case and spacing."""
    positions: list[int] = []
    spelled: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        spelled.setdefault(name.strip(), []).append(at)
    for name in wanted:
        matches = spelled.get(name.strip()) or [
            at for at, other in enumerate(names) if name_key(other) == name_key(name)
        ]
        if not matches:
            raise InputError(f"{file} has no column {name!r}. {_listing(names)}")
        if len(matches) > 1:
            places = " and ".join(str(at + 1) for at in matches[:2])
            raise InputError(f"{file} has more than one column named {name!r}: columns {places}. Rename one.")
        if matches[0] in positions:
            other = wanted[positions.index(matches[0])]
            raise InputError(f"{file} has only one column for {other!r} and {name!r}. {_listing(names)}")
        positions.append(matches[0])
    return positions


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing, underscores or a comment sign."""
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFKC", name).casefold()).removeprefix("#")


def _listing(names: Sequence[str]) -> str:
    filled = [name.strip() for name in names if name.strip()]
    shown = ", ".join(repr(name[:80]) for name in filled[:_LISTED_NAMES])
    if all(map(NUMBER.fullmatch, " ".join(filled).split())):
        return f"Its first row holds {shown}. If these are values, add a header row that names the columns."
    more = f" and {len(filled) - _LISTED_NAMES:,} more" if len(filled) > _LISTED_NAMES else ""
    return f"Its columns are {shown}{more}."

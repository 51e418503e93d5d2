"""What is asked of the files: the columns, and a choice wherever a file has two readings."""

import sys
from dataclasses import dataclass
from typing import Literal

from certbound.errors import InputError

ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)
KeepOrDrop = Literal["keep", "drop"]
_ALLOWED = {
    "decimal": (".", ","),
    "quotes": ("enclose", "text"),
    "summary_rows": ("keep", "drop"),
    "hidden_rows": ("keep", "drop"),
    "copies": ("keep", "drop"),
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "name", "class"]
    limits: tuple[float, float] = ANY_NUMBER


@dataclass(frozen=True)
class Choices:
    """A choice left at None stops the reading of a file that needs it."""

    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    quotes: Literal["enclose", "text"] | None = None
    summary_rows: KeepOrDrop | None = None
    hidden_rows: KeepOrDrop | None = None
    copies: KeepOrDrop | None = None

    def __post_init__(self) -> None:
        for option, (one, other) in _ALLOWED.items():
            if (given := getattr(self, option)) not in (None, one, other):
                raise InputError(f"{option} is {one!r} or {other!r}, not {given!r}.")
        if self.header_row is not None and not (isinstance(self.header_row, int) and self.header_row > 0):
            raise InputError(f"The header's row is counted from 1, so it cannot be {self.header_row!r}.")

"""What every file format is reduced to: a SQL scan of the wanted cells, not yet interpreted."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

TAIL_ROWS = 60
_OTHER_COLUMNS = 8


@dataclass(frozen=True)
class Source:
    name: str
    """The file, as messages call it."""
    scan: str
    """What follows FROM."""
    tail: str
    """A quick scan that ends with the same TAIL_ROWS rows."""
    count: int
    cells: Sequence[str]
    """The wanted columns, as expressions over the scan."""
    types: Sequence[str]
    """Of the wanted columns."""
    others: Sequence[str]
    """A few more columns, which help to tell a summary from a row and a copy from a file with the same values."""
    row_number: Callable[[int], int]
    """The number by which the user would find the scan's row with that index."""
    decimal: str | None = None
    """The mark in 1.234 or 1,234 when no other cell settles it, if the format does."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many lines of each kind are neither rows nor the header."""


def other_positions(width: int, wanted: Sequence[int]) -> list[int]:
    return [at for at in range(width) if at not in wanted][:_OTHER_COLUMNS]


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"

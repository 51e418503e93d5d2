"""What every file format is reduced to: a SQL scan of the wanted cells, not yet interpreted."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from certbound.keys import looks_like_id

TAIL_ROWS = 60
_OTHER_COLUMNS, _MANY_ALIKE = 8, 12
# A function from a cell to SQL, the cell, and its type.
Term = tuple[Callable[[str], str], str, str]


@dataclass(frozen=True)
class Source:
    name: str
    """The file, as messages call it."""
    scan: str
    """What follows FROM."""
    tail: str
    """A quick scan that ends with the same TAIL_ROWS rows."""
    count: int
    headings: Sequence[str]
    """Of all the file's columns."""
    cells: Sequence[str]
    """The wanted columns, as expressions over the scan."""
    types: Sequence[str]
    """Of the wanted columns."""
    others: Sequence[str]
    """A few more columns, which help to tell a summary from a row and a copy from a file with the same values."""
    row_number: Callable[[int], int]
    """The number by which the user would find the scan's row with that index."""
    first_row: Mapping[str, str]
    """What those of the wanted cells that are text hold in the first row."""
    decimal: str | None = None
    """The mark in 1.234 or 1,234 when no other cell settles it, if the format does."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many lines of each kind are neither rows nor the header."""
    ids: Mapping[str, str] = field(default_factory=dict)
    """The columns that look like ids and are not wanted, by their names."""


def other_positions(width: int, wanted: Sequence[int]) -> list[int]:
    return [at for at in range(width) if at not in wanted][:_OTHER_COLUMNS]


def id_positions(names: Sequence[str], wanted: Sequence[int]) -> list[int]:
    return [at for at, name in enumerate(names) if looks_like_id(name) and at not in wanted][:_OTHER_COLUMNS]


def select_each(terms: Sequence[Term], scan: str, names: Sequence[str] = ()) -> str:
    """A query for each formula of its cell, as v0, v1, ... unless they have `names`.

    DuckDB takes long to plan a long query, so many cells of one type with one formula go through it as a list.
    """
    alike: dict[tuple[str, str], list[int]] = {}
    for at, (formula, _, cell_type) in enumerate(terms):
        alike.setdefault((formula("item"), cell_type), []).append(at)
    computed: list[str] = []
    results: dict[int, str] = {}
    for (of_item, _), places in alike.items():
        if len(places) < _MANY_ALIKE:
            computed += [f"{terms[at][0](terms[at][1])} AS r{at}" for at in places]
            results |= {at: f"r{at}" for at in places}
        else:
            computed.append(f"[{of_item} FOR item IN [{', '.join(terms[at][1] for at in places)}]] AS r{places[0]}")
            results |= {at: f"r{places[0]}[{number}]" for number, at in enumerate(places, 1)}
    named = (f"{results[at]} AS {names[at] if names else f'v{at}'}" for at in range(len(terms)))
    return f"SELECT {', '.join(named)} FROM (SELECT {', '.join(computed)} FROM {scan})"


def union(queries: Sequence[str]) -> str:
    """Nested by halves, since DuckDB limits the depth of a query."""
    half = len(queries) // 2
    return f"({union(queries[:half])}) UNION ALL ({union(queries[half:])})" if half else queries[0]


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"

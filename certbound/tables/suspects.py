"""The few rows of a table that stand out by a rare label, or by having a file to themselves."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from certbound.tables.cells import Cells
from certbound.tables.source import union
from certbound.tables.statistics import last_digit

FEWEST_ROWS = 12
_LABELS, _MOST_SUSPECTS = 3, 500
# Going by their variety in the first rows, labels are categories, and with only one the table may be sorted by them.
_HEAD_ROWS, _MOST_CATEGORIES = 2000, 200
# Running sums are slow, so a longer table is first scanned for whether they are needed.
_QUICK_ROWS = 200_000
_IF_ODD, _IF_RARE_CATEGORY = 1e-2, 1e-3


class Suspects(NamedTuple):
    conditions: list[str]
    """For each file, the SQL that picks them."""
    largest_chance: float
    """Of a coincidence, at which one is still taken for a summary."""


def suspects_in(tables: Sequence[Cells]) -> Iterator[Suspects]:
    counts = [cells.source.count for cells in tables]
    if min(counts) == 1 < max(counts):
        yield Suspects([str(count == 1) for count in counts], _IF_ODD)
    width, rows = min(_LABELS, *(len(cells.labels()) for cells in tables)), sum(counts)
    if not width or rows <= FEWEST_ROWS:
        return
    texts = [[f"coalesce({cell}::VARCHAR, '')" for cell in own.labels()[:width]] for own in tables]
    head = f"(FROM {_scan(tables, texts)} LIMIT {_HEAD_ROWS})"
    [variety] = tables[0].engine.sql(f"SELECT count(DISTINCT COLUMNS(*)) FROM {head}").fetchall()
    are_categories = [distinct <= min(_MOST_CATEGORIES, rows / 10) for distinct in variety]
    marks = [[text if are_categories[at] else _kind(text) for at, text in enumerate(own)] for own in texts]
    # Categories that are mixed from the start have no subtotals, and many may be rare.
    most = min(max(FEWEST_ROWS, rows // 1000), rows // 10)
    rare = _rare(tables, marks, [1 if are_categories[at] and variety[at] > 1 else most for at in range(width)])
    for at in range(width):
        if hashes := ", ".join(f"{mark}::UBIGINT" for column, mark in rare if column == at):
            conditions = [f"list_contains([{hashes}], hash({own[at]}))" for own in marks]
            if variety[at] == 1 or rows <= _QUICK_ROWS or _could_sum_up(tables, conditions):
                yield Suspects(conditions, _IF_RARE_CATEGORY if are_categories[at] else _IF_ODD)


def _scan(tables: Sequence[Cells], columns: Sequence[Sequence[str]]) -> str:
    """Each file's own `columns`, as v0, v1, ..."""
    named = (", ".join(f"{cell} AS v{at}" for at, cell in enumerate(own)) for own in columns)
    return f"({union([f'SELECT {own} FROM {cells.source.scan}' for own, cells in zip(named, tables, strict=True)])})"


def _kind(text: str) -> str:
    return (
        f"CASE WHEN TRY_CAST({text} AS DOUBLE) IS NOT NULL THEN 'number' WHEN regexp_matches({text}, '[0-9]') "
        f"THEN 'code' WHEN trim({text}) <> '' THEN 'word' ELSE '' END"
    )


def _rare(tables: Sequence[Cells], marks: Sequence[Sequence[str]], limits: list[int]) -> list[tuple[int, int]]:
    """The column and the hash of the rarest marks that occur no more often than their column's limit."""
    names = [f"v{at}" for at in range(len(limits))]
    column, listed = f"list_position([{', '.join(f'grouping({name})' for name in names)}], 0)", ", ".join(names)
    query = (
        f"SELECT {column} - 1, hash(coalesce({listed})), count(*) FROM {_scan(tables, marks)} "
        f"GROUP BY GROUPING SETS ({listed}) HAVING count(*) <= {limits}[{column}] "
        f"ORDER BY 3, 2, 1 LIMIT {_MOST_SUSPECTS}"
    )
    rare = tables[0].engine.sql(query).fetchall()
    kept = bisect_right(list(accumulate(count for _, _, count in rare)), _MOST_SUSPECTS)
    return [(at, mark) for at, mark, _ in rare[:kept]]


@np.errstate(all="ignore")
def _could_sum_up(tables: Sequence[Cells], conditions: Sequence[str]) -> bool:
    """Whether a suspect's numbers are each as large as totals, or near the mean of its file or of the table."""
    columns = [
        [str(file), condition, *(value(cell) for value, cell, _ in cells.as_numbers())]
        for file, (cells, condition) in enumerate(zip(tables, conditions, strict=True))
    ]
    names = [f"v{at}" for at in range(2, len(columns[0]))]
    moments = ", ".join(f"avg(if(v1, NULL, {name}{times}))" for name in names for times in ("", f" * {name}"))
    query = f"SELECT count(*), [{moments}], list([{', '.join(names)}]) FILTER (v1) FROM {_scan(tables, columns)}"
    grouping = " GROUP BY ROLLUP (v0)" * (len(tables) > 1)
    for count, means, suspects in tables[0].engine.sql(query + grouping).fetchall():
        mean, square = np.array(means, float).reshape(-1, 2).T
        deviation = np.sqrt(np.abs(square - mean * mean))
        for values in np.array(suspects or [], float):
            rounding = np.array([last_digit(repr(value)) / 2 for value in values.tolist()])
            # The mean of the rows above it is this near, if they are a tenth of all.
            reach = rounding * (rounding < deviation / 5) + 1e-6 * np.abs(mean) + 15 * deviation / count**0.5
            if not ((np.abs(values - mean) > reach) & (np.abs(values) < 10 * np.sqrt(square))).any():
                return True
    return False

"""The few rows of a table that stand out by a rare label, or by having a file to themselves."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from certbound.tables.cells import Cells
from certbound.tables.source import union

FEWEST_ROWS = 12
_LABELS, _MOST_SUSPECTS = 3, 500
# Going by their variety in the first rows, labels are categories, and with only one the table may be sorted by them.
_HEAD_ROWS, _MOST_CATEGORIES = 2000, 200
# In a longer table the search could double the time to read it, and the rows that it finds hardly move a bound.
_MOST_ROWS = 100_000


def suspects_in(tables: Sequence[Cells]) -> Iterator[list[str]]:
    """For each way of standing out, the SQL that picks such rows from each file."""
    counts = [cells.source.count for cells in tables]
    if min(counts) == 1 < max(counts):
        yield [str(count == 1) for count in counts]
    width, rows = min(_LABELS, *(len(cells.labels()) for cells in tables)), sum(counts)
    if not (width and FEWEST_ROWS < rows <= _MOST_ROWS):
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
            yield [f"list_contains([{hashes}], hash({own[at]}))" for own in marks]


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

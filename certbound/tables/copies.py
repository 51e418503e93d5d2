"""Files that hold the same rows under two names, in any format. Read together, each row would count twice."""

from collections import Counter
from collections.abc import Sequence

from certbound.errors import InputError
from certbound.tables.cells import Cells
from certbound.tables.folders import Part

# Two honest files may agree on losses of 0 and 1, but not on so many different rows.
_VARIED_ROWS = 20
_COMPARED_ROWS = 1000


def without_copies(tables: Sequence[tuple[Part, Cells]], choice: str | None) -> list[Cells]:
    counts = Counter(cells.source.count for _, cells in tables)
    originals: dict[object, Cells] = {}
    for index, (part, cells) in enumerate(tables):
        may_be_copy = choice != "keep" and cells.source.count and counts[cells.source.count] > 1
        original = originals.setdefault(_contents(part, cells) if may_be_copy else index, cells)
        if original is not cells and choice is None:
            raise InputError(
                f"{cells.source.name} holds the same rows as {original.source.name}. "
                "Give --copies drop if it is a copy, or --copies keep if they are separate observations."
            )
    return list(originals.values())


def _contents(part: Part, cells: Cells) -> object:
    """Equal for copies: the wanted values in any order and, unless those vary enough, the first rows in full."""
    source, values = cells.source, cells.values()
    measured = [value for value, (column, _, _) in zip(values, cells.columns, strict=True) if column.kind != "name"]
    [(total, variety)] = cells.engine.sql(
        f"SELECT sum(hash({', '.join(values)})), approx_count_distinct(hash({', '.join(measured or values)})) "
        f"FROM {source.scan}"
    ).fetchall()
    if variety >= max(_VARIED_ROWS, min(source.count / 2, _COMPARED_ROWS)):
        return source.count, total
    others = [f"coalesce(TRY_CAST({it}::VARCHAR AS DOUBLE)::VARCHAR, trim({it}::VARCHAR), '')" for it in source.others]
    rows = cells.engine.sql(f"SELECT {', '.join(values + others)} FROM {source.scan} LIMIT {_COMPARED_ROWS}").fetchall()
    return source.count, total, tuple(part.partition.items()), hash(tuple(rows))

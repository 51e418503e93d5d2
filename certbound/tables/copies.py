"""Files that hold the same rows, all or some, in any format. Read together, those rows would count twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import log

from certbound.errors import InputError
from certbound.tables.cells import Cells
from certbound.tables.folders import Part

# Two honest files may agree on losses of 0 and 1, but not on so many different rows.
_VARIED_ROWS = 20
_COMPARED_ROWS = 1000
_ROWS_FOR_OVERLAP = 200_000
_LOG_CHANCE = -20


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
        if original is not cells:
            cells.source.skipped.clear()
            cells.source.skipped["copy"] = cells.source.count
    kept = list(originals.values())
    for first, second in _overlaps(kept) if choice != "keep" and len(kept) > 1 else ():
        raise InputError(
            f"{kept[first].source.name} and {kept[second].source.name} share more rows than chance explains. "
            "Delete those rows from one, or give --copies keep if they are separate observations."
        )
    return kept


def _overlaps(tables: Sequence[Cells]) -> Iterator[tuple[int, int]]:
    samples = [_hashed(cells, _ROWS_FOR_OVERLAP // len(tables)) for cells in tables]
    yield from _sharing_values([[value for value, _ in sample] for sample in samples])
    yield from _sharing_labels(samples)


def _hashed(cells: Cells, count: int) -> list[tuple[int, int]]:
    """The values and the labels of the first rows. Single precision makes a Parquet file's equal to its export's."""
    columns = [(column.kind, value) for (column, _, _), value in zip(cells.columns, cells.values(), strict=True)]
    values = [f"TRY_CAST({it} AS FLOAT)" if kind == "number" else it for kind, it in columns if kind != "name"]
    labels = [it for kind, it in columns if kind == "name"] + _others(cells)
    hashes = (f"hash({', '.join(group or ['0'])})" for group in (values, labels))
    return cells.engine.sql(f"SELECT {', '.join(hashes)} FROM {cells.source.scan} LIMIT {count}").fetchall()


def _sharing_values(samples: Sequence[list[int]]) -> Iterator[tuple[int, int]]:
    """If two files are separate samples, a value that occurs twice is no likelier to be once in each than by lot."""
    places = defaultdict(list)
    for at, sample in enumerate(samples):
        for value in sample:
            places[value].append(at)
    twins = Counter((found[0], found[1]) for found in places.values() if len(found) == 2)
    for (first, second), across in twins.items():
        within, sizes = twins[first, first] + twins[second, second], (len(samples[first]), len(samples[second]))
        expected, share = 2 * sizes[0] * sizes[1] / (sum(sizes) * (sum(sizes) - 1)), across / (across + within)
        if first != second and share > expected:
            # Chernoff's bound on the binomial tail.
            log_chance = across * log(expected / share) + (within and within * log((1 - expected) / (1 - share)))
            if log_chance < _LOG_CHANCE:
                yield first, second


def _sharing_labels(samples: Sequence[list[tuple[int, int]]]) -> Iterator[tuple[int, int]]:
    """Values such as 0 and 1 recur, and so do ids that start anew in each file. But the two do not always agree."""
    places = defaultdict(list)
    for at, sample in enumerate(samples):
        counts = Counter(label for _, label in sample)
        for value, label in sample:
            if counts[label] == 1:
                places[label].append((at, value))
    shared = defaultdict(list)
    for found in places.values():
        for (first, value), (second, other) in combinations(found[:3], 2):
            shared[first, second].append((value, other))
    for files, pairs in shared.items():
        # In a sorted file a value says nothing new until it changes.
        changes = sum(pair != following for pair, following in pairwise(pairs))
        if changes >= _VARIED_ROWS and all(value == other for value, other in pairs):
            yield files


def _others(cells: Cells) -> list[str]:
    texts = (f"{other}::VARCHAR" for other in cells.source.others)
    return [f"coalesce(TRY_CAST({text} AS DOUBLE)::VARCHAR, trim({text}), '')" for text in texts]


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
    wanted = ", ".join(values + _others(cells))
    rows = cells.engine.sql(f"SELECT {wanted} FROM {source.scan} LIMIT {_COMPARED_ROWS}").fetchall()
    return source.count, total, tuple(part.partition.items()), hash(tuple(rows))

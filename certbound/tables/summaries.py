"""Rows that sum up the others, told by their values and their place.

A row is a summary if its numbers are a statistic of the other rows, to its last digit, and chance does not explain
that.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from textwrap import shorten

import numpy as np

from certbound.errors import InputError
from certbound.tables.cells import Cells
from certbound.tables.oddness import SampledRow, Usual, could_be_meant, is_no_coincidence, label_kind
from certbound.tables.source import TAIL_ROWS, select_each
from certbound.tables.statistics import Body, Numbers
from certbound.tables.strays import strays
from certbound.tables.subtotals import MOST_SUMMARIES, near_the_end, subtotals

_SAMPLED_ROWS = 20_000
_QUICK_ROWS = 1_000_000
# So many rows with the same numbers are one subject's, since few statistics agree.
_REPEATED_MEASUREMENT = 3
_SCORE = re.compile(r"\d*[.,]\d*[1-9]\d*|[\d.,]+ ?%")


def leave_out_summaries(cells: Cells, choice: str | None) -> None:
    if choice == "keep" or cells.source.count < 3 or not cells.as_numbers():
        return
    sample = _Sample.of(cells, _SAMPLED_ROWS)
    inside = sample.subtotals()
    # A single one near the end is judged with the other summaries there.
    if len(inside) > 1 or any(at < cells.source.count - MOST_SUMMARIES for at in inside):
        _leave_out(_Sample.of(cells, cells.source.count).subtotals() if choice else inside, cells, choice)
        sample = _Sample.of(cells, _SAMPLED_ROWS)
    ends = _Ends(cells, sample)
    found = near_the_end(sample.texts, sample.numbers) if cells.source.count <= _SAMPLED_ROWS else {}
    found |= ends.scores_among_classes() | ends.summaries(at_top=True) | ends.summaries(at_top=False)
    _leave_out(found, cells, choice)


def leave_out_strays(tables: Sequence[Cells], choice: str | None) -> None:
    """Those that sorting, partitioning or rows added later have moved from the end, or that have their own file."""
    filled = [cells for cells in tables if cells.source.count]
    if choice != "keep" and any(cells.has_numbers() for cells in filled):
        for cells, found in zip(filled, strays(filled), strict=True):
            _leave_out(found, cells, choice)


def _leave_out(found: dict[int, str], cells: Cells, choice: str | None) -> None:
    source, indexes = cells.source, sorted(found)
    if not found:
        return
    if choice is None:
        rows = [f"row {source.row_number(at)}" + (f" ({found[at]})" if found[at] else "") for at in indexes]
        raise InputError(
            f"{source.name} seems to sum up other rows in {shorten(', '.join(rows), 300)}. "
            "Give --summary-rows drop to leave summaries out, or --summary-rows keep if every row is an observation."
        )
    scan = f"(FROM {source.scan} QUALIFY row_number() OVER () - 1 NOT IN {tuple(indexes)})"
    kept_before = [at - dropped for dropped, at in enumerate(indexes)]
    cells.source = replace(
        source,
        scan=scan,
        tail=f"(FROM {scan} OFFSET {max(source.count - len(found) - TAIL_ROWS, 0)})",
        count=source.count - len(found),
        row_number=lambda index: source.row_number(index + bisect_right(kept_before, index)),
        skipped=source.skipped + Counter(summary=len(found)),
    )


@dataclass(frozen=True)
class _Sample:
    """Consecutive rows, column by column."""

    numbers: Numbers
    texts: list[list[str]]
    labels: list[list[str]]

    @classmethod
    def of(cls, cells: Cells, count: int, scan: str | None = None) -> "_Sample":
        source, measured = cells.source, cells.as_numbers()
        texts = [(_start_of, cell, sql_type) for _, cell, sql_type in measured]
        texts += [(_start_of, cell, cell) for cell in cells.labels()]
        query = select_each([*measured, *texts], f"(FROM {scan or source.scan} LIMIT {count})")
        columns = list(cells.engine.sql(query).fetchnumpy().values())
        width = len(measured)
        written = [column.tolist() for column in columns[width:]]
        return cls(np.array(columns[:width]), written[:width], written[width:])

    def row(self, at: int) -> SampledRow:
        return SampledRow(
            self.numbers[:, at], [column[at] for column in self.texts], [column[at] for column in self.labels]
        )

    def subtotals(self) -> dict[int, str]:
        """They interrupt either the names of groups, or the kind of label that ids are."""
        kinds = [list(map(label_kind, column)) for column in self.labels[:1]]
        return next(filter(None, (subtotals(it, self.texts, self.numbers) for it in kinds + self.labels)), {})


def _start_of(cell: str) -> str:
    return f"left(coalesce(trim({cell}::VARCHAR), ''), 60)"


def _numbers_in(cells: Cells, scan: str) -> Numbers:
    return np.array(list(cells.engine.sql(select_each(cells.as_numbers(), scan)).fetchnumpy().values()))


class _Ends:
    """The first and last rows of a file in full, and its numbers."""

    def __init__(self, cells: Cells, sample: _Sample) -> None:
        self.cells, self.sample, self.count = cells, sample, cells.source.count
        self.most = min(MOST_SUMMARIES, self.count - 2)
        tail = sample if self.count <= _SAMPLED_ROWS else _Sample.of(cells, self.count, cells.source.tail)
        places = range(min(TAIL_ROWS, self.count))
        self.rows = {at: sample.row(at) for at in places} | {self.count - 1 - at: tail.row(-1 - at) for at in places}

    @cached_property
    def numbers(self) -> Numbers:
        return self.sample.numbers if self.count <= _SAMPLED_ROWS else _numbers_in(self.cells, self.cells.source.scan)

    def scores_among_classes(self) -> dict[int, str]:
        """Rows such as Accuracy,0.85 at an end, in columns whose classes are words or whole numbers."""
        kinds = [column.kind for column, _, _ in self.cells.columns if column.kind != "name"]
        scored = {
            at
            for at, row in self.rows.items()
            if any(kind == "class" and _SCORE.fullmatch(text) for kind, text in zip(kinds, row.texts, strict=False))
        }
        ends = (range(self.most), range(self.count - 1, self.count - 1 - self.most, -1))
        outer = {at for inwards in ends for at in takewhile(scored.__contains__, inwards)}
        # A class such as 4.5 recurs, or has others like it.
        is_rare = outer == scored and len({tuple(self.rows[at].texts) for at in outer}) == len(outer) <= self.count / 10
        return dict.fromkeys(outer, "") if is_rare else {}

    def summaries(self, at_top: bool) -> dict[int, str]:
        """The index of each summary at that end, with the name of its statistic if that is known."""
        inwards = range(self.count) if at_top else range(self.count - 1, -1, -1)
        if self.count > _SAMPLED_ROWS and not self._is_worth_a_scan(inwards[0]):
            return {}
        # Each size takes a pass over the numbers.
        most = self.most if self.count <= _SAMPLED_ROWS else max(self._labelled_run(inwards), 2)
        best: tuple[tuple[int, int], dict[int, str]] = (0, 0), {}
        for beyond in {0, self._labelled_run(inwards[::-1])}:
            for size in range(1, min(most, self.count - beyond - 2) + 1):
                rest = inwards[size : self.count - beyond]
                candidate = self._judge(inwards[:size], rest if at_top else rest[::-1])
                if candidate[0][0] and candidate[0] > best[0]:
                    best = candidate
        return best[1]

    def _judge(self, block: range, rest: range) -> tuple[tuple[int, int], dict[int, str]]:
        """How many of the block's rows are surely summaries of the rest, and how many are labelled as no row is."""
        usual = Usual([row for at, row in self.rows.items() if at in rest])
        body = Body(self.numbers[:, rest.start : rest.stop], usual.units)
        sure, labelled, names = 0, 0, {}
        # A label that recurs is a category.
        often = Counter(label for at in block for label in self.rows[at].labels[:1] if label)
        repeats = Counter(tuple(self.rows[at].texts) for at in block)
        for at in block:
            row = self.rows[at]
            has_label = usual.is_labelled_apart(row) and often[row.labels[0]] < 2
            match = body.match(row.numbers, row.units, may_mix=has_label)
            if not (has_label or (match and could_be_meant(match))):
                return (0, 0), {}
            is_single = has_label or repeats[tuple(row.texts)] < _REPEATED_MEASUREMENT
            sure += bool(match and is_single and is_no_coincidence(match, row, usual, len(rest)))
            labelled += has_label
            names[at] = match.statistic if match else ""
        return (sure, labelled), names

    def _labelled_run(self, inwards: range) -> int:
        usual = self._middle
        return next(
            (size for size, at in enumerate(inwards[: self.most]) if not usual.is_labelled_apart(self.rows[at])), 0
        )

    @cached_property
    def _middle(self) -> "Usual":
        margin = min(self.most, self.count // 3)
        return Usual([row for at, row in self.rows.items() if margin <= at < self.count - margin])

    def _is_worth_a_scan(self, at: int) -> bool:
        """Whether the outermost row of a large file could be a summary, going by a sample."""
        row = self.rows[at]
        has_numbers = not np.isnan(row.numbers).all()
        return self._middle.is_labelled_apart(row) or (has_numbers and self._spread.foreshadows(row.numbers))

    @cached_property
    def _spread(self) -> Body:
        """Rows from all over the file. To save a scan, the first rows stand for a huge one that ends as it starts."""
        first = self.sample.numbers[:, self.most :]
        last = np.array([row.numbers for at, row in self.rows.items() if TAIL_ROWS <= at < self.count - self.most]).T
        with np.errstate(all="ignore"):
            is_ordered = (abs(first.mean(axis=1) - last.mean(axis=1)) > 0.6 * first.std(axis=1)).any()
        if self.count > _QUICK_ROWS and not is_ordered:
            return Body(first, self._middle.units)
        step = self.count // _SAMPLED_ROWS
        scan = f"(FROM {self.cells.source.scan} QUALIFY hash(row_number() OVER ()) % {step} = 0)"
        return Body(_numbers_in(self.cells, scan)[:, self.most : -self.most], self._middle.units)

"""Rows that sum up the others, told by their values and their place.

A row is a summary if its numbers are a statistic of the other rows, to its last digit, and chance does not explain
that. The less the row looks like the others in the rest of its cells, the less of a coincidence it has to be.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from textwrap import shorten

import numpy as np

from certbound.errors import InputError
from certbound.tables.cells import Cells
from certbound.tables.source import TAIL_ROWS
from certbound.tables.statistics import Body, Match, Numbers, last_digit
from certbound.tables.subtotals import subtotals

_MOST_SUMMARIES = 12
_SAMPLED_ROWS = 20_000
_FEW_ROWS = 5

# The largest chance of a coincidence at which a row is still taken for a summary.
_IF_ODD = 0.1
_IF_ODD_PER_ROW = 5e-3
_IF_ODD_BUT_NUMBERED_PER_ROW = 2e-4
_IF_NAMED = 3e-3
_IF_PLAIN = 1e-4
_IF_NUMBERED = 1e-8


@dataclass(frozen=True)
class _Row:
    numbers: Numbers
    """Of the columns of numbers or classes, with NaN for what is no number."""
    texts: Sequence[str]
    labels: Sequence[str]
    """Of the other columns."""

    @cached_property
    def units(self) -> list[float]:
        return [last_digit(text) for text in self.texts]


def leave_out_summaries(cells: Cells, choice: str | None) -> None:
    if choice == "keep" or cells.source.count < 3 or not cells.as_numbers():
        return
    sample = _Sample.of(cells, _SAMPLED_ROWS)
    inside = sample.subtotals()
    # A single one near the end is judged with the other summaries there.
    if len(inside) > 1 or any(at < cells.source.count - _MOST_SUMMARIES for at in inside):
        _leave_out(_Sample.of(cells, cells.source.count).subtotals() if choice else inside, cells, choice)
        sample = _Sample.of(cells, _SAMPLED_ROWS)
    ends = _Ends(cells, sample)
    _leave_out(ends.summaries(at_top=True) | ends.summaries(at_top=False), cells, choice)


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
        labels = [*source.others, *(cell for column, cell, _ in cells.columns if column.kind == "name")]
        texts = [f"left(coalesce(trim({cell}::VARCHAR), ''), 60)" for cell in (*measured, *labels)]
        wanted = ", ".join(f"{value} AS v{at}" for at, value in enumerate([*_numbers(cells), *texts]))
        columns = list(
            cells.engine.sql(f"SELECT {wanted} FROM {scan or source.scan} LIMIT {count}").fetchnumpy().values()
        )
        width = len(measured)
        written = [column.tolist() for column in columns[width:]]
        return cls(np.array(columns[:width]), written[:width], written[width:])

    def row(self, at: int) -> _Row:
        return _Row(self.numbers[:, at], [column[at] for column in self.texts], [column[at] for column in self.labels])

    def subtotals(self) -> dict[int, str]:
        """They interrupt either the names of groups, or the kind of label that ids are."""
        kinds = [list(map(_kind, column)) for column in self.labels[:1]]
        return next(filter(None, (subtotals(it, self.texts, self.numbers) for it in kinds + self.labels)), {})


def _numbers(cells: Cells) -> list[str]:
    return [f"coalesce({value}, 'nan')" for value in cells.as_numbers().values()]


class _Ends:
    """The first and last rows of a file in full, and its numbers."""

    def __init__(self, cells: Cells, sample: _Sample) -> None:
        self.cells, self.sample, self.count = cells, sample, cells.source.count
        self.most = min(_MOST_SUMMARIES, self.count - 2)
        tail = sample if self.count <= _SAMPLED_ROWS else _Sample.of(cells, self.count, cells.source.tail)
        places = range(min(TAIL_ROWS, self.count))
        self.rows = {at: sample.row(at) for at in places} | {self.count - 1 - at: tail.row(-1 - at) for at in places}

    @cached_property
    def numbers(self) -> Numbers:
        if self.count <= _SAMPLED_ROWS:
            return self.sample.numbers
        wanted = ", ".join(f"{value} AS v{at}" for at, value in enumerate(_numbers(self.cells)))
        columns = self.cells.engine.sql(f"SELECT {wanted} FROM {self.cells.source.scan}").fetchnumpy()
        return np.array(list(columns.values()))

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
        usual = _Usual([row for at, row in self.rows.items() if at in rest])
        body = Body(self.numbers[:, rest.start : rest.stop], usual.units)
        sure, labelled, names = 0, 0, {}
        for at in block:
            row = self.rows[at]
            has_label = usual.is_labelled_apart(row)
            match = body.match(row.numbers, row.units, may_mix=has_label)
            if not (match or has_label):
                return (0, 0), {}
            sure += bool(match and _is_no_coincidence(match, row, usual, len(rest)))
            labelled += has_label
            names[at] = match.statistic if match else ""
        return (sure, labelled), names

    def _labelled_run(self, inwards: range) -> int:
        usual = self._middle
        return next(
            (size for size, at in enumerate(inwards[: self.most]) if not usual.is_labelled_apart(self.rows[at])), 0
        )

    @cached_property
    def _middle(self) -> "_Usual":
        margin = min(self.most, self.count // 3)
        return _Usual([row for at, row in self.rows.items() if margin <= at < self.count - margin])

    def _is_worth_a_scan(self, at: int) -> bool:
        """Whether the outermost row of a large file could be a summary, going by a sample."""
        body = Body(self.sample.numbers[:, self.most :], self._middle.units)
        return self._middle.is_labelled_apart(self.rows[at]) or body.foreshadows(self.rows[at].numbers)


class _Usual:
    """What the ordinary rows have in common."""

    def __init__(self, rows: Sequence[_Row]) -> None:
        self.labels = list(zip(*(row.labels for row in rows), strict=True))
        self._units = list(zip(*(row.units for row in rows), strict=True))
        self.units = list(map(min, self._units))
        first = self.labels[0] if self.labels else ()
        self.has_ids = len(set(first)) == len(rows) and "" not in first
        self.kinds = set(map(_kind, first))

    def is_labelled_apart(self, row: _Row) -> bool:
        """Whether the first label is of a kind that no other is: a word among numbers or codes, or none at all."""
        return bool(self.labels) and _kind(row.labels[0]) not in self.kinds

    def is_numbered(self, row: _Row) -> bool:
        """Whether it has an id such as 17 or s17, as the others do. A fraction is a measurement."""
        if not self.has_ids or self.is_labelled_apart(row) or re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", row.labels[0]):
            return False
        return _kind(row.labels[0]) in ("number", "code")

    def is_rounded(self, row: _Row) -> bool:
        return all(unit > 100 * max(usual) for unit, usual in zip(row.units, self._units, strict=True))

    def is_odd(self, row: _Row) -> bool:
        finer = any(unit < usual for unit, usual in zip(row.units, self.units, strict=True))
        return finer or any(map(_stands_out, row.labels, self.labels))


def _is_no_coincidence(match: Match, row: _Row, usual: _Usual, count: int) -> bool:
    if match.is_computed and usual.has_ids and usual.is_labelled_apart(row):
        return True
    is_usual_summary = match.statistic in ("mean", "total")
    if match.chance > _IF_ODD or (count < _FEW_ROWS and not is_usual_summary):
        return False
    numbered = usual.is_numbered(row)
    if usual.is_odd(row) or (match.is_computed and usual.is_rounded(row)):
        # That the one odd row is at an end is a coincidence too.
        per_row = _IF_ODD_BUT_NUMBERED_PER_ROW if numbered else _IF_ODD_PER_ROW
        return match.chance <= per_row * (count + 1)
    if numbered or count < _FEW_ROWS:
        return match.chance <= _IF_NUMBERED
    # Among names, a label such as Mean cannot stand out.
    among_names = usual.has_ids and usual.kinds == {"word"}
    return match.chance <= (_IF_NAMED if among_names and is_usual_summary else _IF_PLAIN)


@lru_cache(maxsize=1024)
def _kind(label: str) -> str:
    if not re.search(r"\d", label) or "%" in label:
        return "word" if label else "empty"
    return "number" if re.fullmatch(r"[\d.,eE+-]+", label) else "code"


def _stands_out(label: str, usual: Sequence[str]) -> bool:
    """Whether it lacks a trait that all the usual labels share, or is a new category."""
    traits = (_kind, lambda text: text[:1].isupper(), lambda text: len(re.sub(r"\d", "", text)))
    if any(len(shared := set(map(trait, usual))) == 1 and trait(label) not in shared for trait in traits):
        return True
    return label not in usual and min(Counter(usual).values()) > 1

"""Summaries anywhere in a table of one file or many, told by a rare label and confirmed by running sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, log

import numpy as np

from certbound.tables.cells import Cells
from certbound.tables.statistics import Body, Match, Numbers, last_digit
from certbound.tables.suspects import FEWEST_ROWS, suspects_in

_SAMPLED_ROWS, _NEIGHBOURS = 20_000, 100
_TELLING_CHANCE, _LARGEST_CHANCE = 0.1, 1e-3


def strays(tables: Sequence[Cells]) -> list[dict[int, str]]:
    """For each file, the index of each row that is the mean or the total of its table, its file or its section."""
    found: list[dict[int, str]] = [{} for _ in tables]
    for conditions in suspects_in(tables):
        scanned = _Scanned.of(tables, conditions)
        matches = {at: match for at in range(len(scanned.suspects)) if (match := scanned.match(at))}
        for at in _beyond_chance(matches, len(scanned.suspects)):
            place = int(scanned.places[scanned.suspects[at]])
            file = int(np.searchsorted(scanned.starts, place, "right")) - 1
            found[file][place - int(scanned.starts[file])] = matches[at].statistic
    return found


def _beyond_chance(matches: dict[int, Match], tried: int) -> list[int]:
    """The most of the closest matches that so many ordinary rows would hardly give."""
    closest = sorted((at for at in matches if matches[at].chance < _TELLING_CHANCE), key=lambda at: matches[at].chance)
    for count in range(len(closest), 0, -1):
        if log(comb(tried, count)) + count * log(matches[closest[count - 1]].chance or 1e-300) <= log(_LARGEST_CHANCE):
            return closest[:count]
    return []


@dataclass(frozen=True)
class _Scanned:
    """The suspects, the last row of each file and a sample of the rest, at their `places` in the whole table.

    `sums` are of each column down to that row, and `starts` has the place of each file's first row, and the end.
    """

    places: np.ndarray
    numbers: Numbers
    sums: Numbers
    texts: np.ndarray
    suspects: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, tables: Sequence[Cells], conditions: Sequence[str]) -> "_Scanned":
        starts = np.cumsum([0, *(cells.source.count for cells in tables)])
        step, parts, before = max(1, int(starts[-1]) // _SAMPLED_ROWS), [], 0.0
        for cells, condition, start in zip(tables, conditions, starts, strict=False):
            places, is_suspect, *columns = _rows(cells, condition, step)
            numbers, sums = np.array(columns[0::3]), np.array(columns[1::3]) + before
            parts.append((places + start, numbers, sums, np.array(columns[2::3]), is_suspect))
            before = sums[:, -1:]
        places, numbers, sums, texts, is_suspect = (np.concatenate(own, axis=-1) for own in zip(*parts, strict=True))
        return cls(places, numbers, sums, texts, np.flatnonzero(is_suspect), starts)

    @np.errstate(all="ignore")
    def match(self, number: int) -> Match | None:
        """The closest for this suspect, with the other suspects taken for ordinary rows or not."""
        row, places = self.suspects[number], self.places[self.suspects]
        place, file = places[number], np.searchsorted(self.starts, places[number], "right")
        top, end = self.starts[file - 1], self.starts[file]
        previous = max(top, places[number - 1] + 1) if number else top
        following = min([end, *places[number + 1 :][:1]])
        spans = {(0, self.starts[-1]), (top, end), (top, place), (previous, place), (place + 1, following)}
        fewest = 2 if end - top == 1 else FEWEST_ROWS
        # Each section that is tried is one more chance of a coincidence.
        matches = [
            match._replace(chance=match.chance * (1 if span == (0, self.starts[-1]) else len(spans)))
            for span, apart in product(sorted(spans), ([row], self.suspects))
            if (match := self._match(row, span, apart, fewest))
        ]
        return min(matches, key=lambda match: match.chance, default=None)

    def _match(self, row: int, span: tuple[int, int], apart: Sequence[int] | np.ndarray, fewest: int) -> Match | None:
        inside = np.asarray(apart)[(span[0] <= self.places[apart]) & (self.places[apart] < span[1])]
        if (count := int(span[1] - span[0]) - len(inside)) < fewest:
            return None
        sums = self._sums_above(span[1]) - self._sums_above(span[0]) - np.nansum(self.numbers[:, inside], axis=1)
        values, units = self.numbers[:, row], np.array([last_digit(text) for text in self.texts[:, row]])
        # Rounding explains no wider gap than this, so most rows need no more thought.
        gaps = np.minimum(abs(values - sums), abs(values - sums / count))
        if np.isnan(gaps).all() or (gaps > 11 * units + 1e-5 * abs(values)).any():
            return None
        first, last = np.searchsorted(self.places, span)
        near = np.setdiff1d(np.arange(max(first - _NEIGHBOURS, 0), min(last + _NEIGHBOURS, len(self.places))), apart)
        if not len(near):
            return None
        usual = [min(map(last_digit, column)) for column in self.texts[:, near[:_NEIGHBOURS]]]
        body = Body(self.numbers[:, near], usual, (sums, count))
        return body.match(values, units.tolist(), may_mix=True)

    def _sums_above(self, place: int) -> Numbers:
        """For a place at or just after a row that was kept."""
        at = int(np.searchsorted(self.places, place))
        if at < len(self.places) and self.places[at] == place:
            return self.sums[:, at] - np.nan_to_num(self.numbers[:, at])
        return self.sums[:, at - 1] if place else np.zeros(len(self.sums))


def _rows(cells: Cells, condition: str, step: int) -> list[np.ndarray]:
    """The index of each row that is kept, whether it is a suspect, and each column's number, running sum and text."""
    measured = list(enumerate(cells.as_numbers()))
    read = "".join(f", {value(cell)} AS v{at}, {cell} AS w{at}" for at, (value, cell, _) in measured)
    summed = "".join(
        f", sum(if(isnan(v{at}), 0, v{at})) OVER (ROWS UNBOUNDED PRECEDING) AS s{at}" for at, _ in measured
    )
    kept = "".join(f", v{at}, s{at}, coalesce(trim(w{at}::VARCHAR), '') AS t{at}" for at, _ in measured)
    rows = f"SELECT {condition} AS suspect{read} FROM {cells.source.scan}"
    query = (
        f"SELECT place, suspect{kept} FROM (SELECT *, row_number() OVER () - 1 AS place{summed} FROM ({rows})) "
        f"WHERE suspect OR hash(place) % {step} = 0 OR place = {cells.source.count - 1}"
    )
    return list(cells.engine.sql(query).fetchnumpy().values())

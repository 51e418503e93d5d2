"""How unlike the others a row looks. The odder it is, the less of a coincidence its equalling a statistic need be."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from certbound.tables.statistics import Match, Numbers, last_digit

_has_digit, _is_number = re.compile(r"\d").search, re.compile(r"[\d.,eE+-]+").fullmatch
_FEW_ROWS = 5
_SELDOM_ALONE = ("variance", "standard error", "root of the mean")
# The largest chance of a coincidence at which a row is still taken for a summary.
_IF_ODD = 0.1
_IF_ODD_PER_ROW = 5e-3
_IF_ODD_BUT_NUMBERED_PER_ROW = 2e-4
_IF_NAMED = 3e-3
_IF_PLAIN = 1e-4
_IF_NUMBERED = 1e-8


@dataclass(frozen=True)
class SampledRow:
    numbers: Numbers
    """Of the columns of numbers or classes, with NaN for what is no number."""
    texts: Sequence[str]
    labels: Sequence[str]
    """Of the other columns."""

    @cached_property
    def units(self) -> list[float]:
        return [last_digit(text) for text in self.texts]


class Usual:
    """What the ordinary rows have in common."""

    def __init__(self, rows: Sequence[SampledRow]) -> None:
        self.labels = list(zip(*(row.labels for row in rows), strict=True))
        self._units = list(zip(*(row.units for row in rows), strict=True))
        self.units = list(map(min, self._units))
        first = self.labels[0] if self.labels else ()
        self.has_ids = len(set(first)) == len(rows) and "" not in first
        self.kinds = set(map(label_kind, first))

    def is_labelled_apart(self, row: SampledRow) -> bool:
        """Whether the first label is of a kind that no other is: a word among numbers or codes, or none at all."""
        if not self.labels or (kind := label_kind(row.labels[0])) in self.kinds:
            return False
        # Free text and hashes are of any kind by turns.
        return kind == "empty" or len(self.kinds) == 1 or (kind == "word" and "empty" not in self.kinds)

    def is_numbered(self, row: SampledRow) -> bool:
        """Whether it has an id such as 17 or s17, as the others do. A fraction is a measurement."""
        if not self.has_ids or self.is_labelled_apart(row) or re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", row.labels[0]):
            return False
        return label_kind(row.labels[0]) in ("number", "code")

    def is_rounded(self, row: SampledRow) -> bool:
        return any(unit > 100 * max(usual) for unit, usual in zip(row.units, self._units, strict=True))

    def is_odd(self, row: SampledRow) -> bool:
        finer = any(unit < usual for unit, usual in zip(row.units, self.units, strict=True))
        return finer or self.is_labelled_apart(row) or any(map(_stands_out, row.labels, self.labels))


def could_be_meant(match: Match) -> bool:
    """Any small value that recurs is, once rounded, one of the rarer statistics."""
    return not (match.has_twins and match.statistic in _SELDOM_ALONE)


def is_no_coincidence(match: Match, row: SampledRow, usual: Usual, count: int) -> bool:
    is_named = usual.has_ids and usual.is_labelled_apart(row) and label_kind(row.labels[0]) in ("word", "empty")
    if is_named and match.is_computed and (count >= 2 * _FEW_ROWS or (match.is_usual and usual.kinds == {"number"})):
        return True
    if match.chance > _IF_ODD or (count < _FEW_ROWS and not match.is_usual):
        return False
    if match.statistic in _SELDOM_ALONE:
        return match.chance <= _IF_NUMBERED
    # Sorting, or a common start, puts a repeated extreme or quartile at an end, so it takes a name to tell one.
    is_named_extreme = match.statistic in ("minimum", "maximum") and usual.is_labelled_apart(row) and row.labels[0]
    if match.has_twins and not (match.is_computed or match.statistic == "median" or is_named_extreme):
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
    return match.chance <= (_IF_NAMED if among_names and match.is_usual else _IF_PLAIN)


def label_kind(label: str) -> str:
    if not _has_digit(label) or "%" in label:
        return "word" if label else "empty"
    return "number" if _is_number(label) else "code"


def _stands_out(label: str, usual: Sequence[str]) -> bool:
    """Whether it lacks a trait that all the usual labels share, or is a new category."""
    traits = (label_kind, lambda text: text[:1].isupper(), lambda text: len(re.sub(r"\d", "", text)))
    if any(len(shared := set(map(trait, usual))) == 1 and trait(label) not in shared for trait in traits):
        return True
    return label not in usual and min(Counter(usual).values()) > 1

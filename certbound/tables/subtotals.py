"""Summaries inside a file: subtotals of the rows beside them, and a mean or a total that is not at an end."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from math import prod
from operator import ne

import numpy as np

from certbound.tables.statistics import Body, Match, Numbers, last_digit

MOST_SUMMARIES = 12
_SHORTEST_RUN = 3
_PATIENCE = 5
_TELLING_CHANCE = 0.1
_LARGEST_CHANCE = 1e-3
_IF_NEAR_THE_END = 1e-5
Texts = Sequence[Sequence[str]]


def subtotals(labels: Sequence[str], texts: Texts, numbers: Numbers) -> dict[int, str]:
    """The index and statistic of each, below the groups or else above them, as a pivot table has them."""
    last = len(labels) - 1
    return _below_groups(labels, texts, numbers) or {
        last - at: name
        for at, name in _below_groups(labels[::-1], [it[::-1] for it in texts], numbers[:, ::-1]).items()
    }


def near_the_end(texts: Texts, numbers: Numbers) -> dict[int, str]:
    """A mean or a total of all the rows above, with no label to show it, below which a few rows were added."""
    places = range(max(len(texts[0]) - MOST_SUMMARIES, MOST_SUMMARIES), len(texts[0]) - 1)
    matches = {at: _match(at, range(at), texts, numbers) for at in places}
    return {at: match.statistic for at, match in matches.items() if match and match.chance <= _IF_NEAR_THE_END}


def _below_groups(labels: Sequence[str], texts: Texts, numbers: Numbers) -> dict[int, str]:
    """Nothing, unless most of the rows that interrupt the labels are a mean or a total."""
    matches, misses = {}, 0
    breaks = list(_breaks(labels))
    for rows in breaks:
        if len(rows) < _SHORTEST_RUN:
            continue
        if match := _match(rows.stop, rows, texts, numbers):
            matches[rows.stop] = match
        else:
            misses += 1
        if misses > len(matches) + _PATIENCE:
            return {}
    # A 0 below other 0s is their mean, but shows nothing.
    chances = [match.chance for match in matches.values() if match.chance < _TELLING_CHANCE]
    if len(chances) <= max(misses, len(matches) / 4) or prod(chances) > _LARGEST_CHANCE:
        return {}
    # Those of small groups are told by their wording, as "East total" is by "North total".
    wordings = {labels[at].replace(labels[at - 1], "") for at in matches}
    small = [rows.stop for rows in breaks if len(rows) < _SHORTEST_RUN]
    alike = {at: "" for at in small if labels[at].replace(labels[at - 1], "") in wordings}
    return alike | {at: match.statistic for at, match in matches.items()}


@np.errstate(all="ignore")
def _match(at: int, rows: range, texts: Texts, numbers: Numbers) -> Match | None:
    """Only means and totals count: a 0 below a run of 1s is their deviation, but more likely a model's mistake."""
    run, units = numbers[:, rows.start : rows.stop], [min(last_digit(own[row]) for row in rows[:20]) for own in texts]
    body = Body(run, units, (run.sum(axis=1), len(rows)))
    return body.match(numbers[:, at], [last_digit(column[at]) for column in texts], may_mix=True)


def _breaks(labels: Sequence[str]) -> Iterator[range]:
    """The rows of each run of one label, if the label after it is one that never forms a long run."""
    starts = [0, *compress(count(1), map(ne, labels, labels[1:]))]
    long = {labels[start] for start, end in pairwise([*starts, len(labels)]) if end - start >= _SHORTEST_RUN}
    return (range(start, end) for start, end in pairwise(starts if long else []) if labels[end] not in long)

"""Rows inside a file that sum up the run of rows above them, as a spreadsheet's subtotals do."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import prod

from certbound.tables.statistics import Body, Numbers, last_digit

_SHORTEST_RUN = 3
_PATIENCE = 5
_TELLING_CHANCE = 0.1
_LARGEST_CHANCE = 1e-3


def subtotals(labels: Sequence[str], texts: Sequence[Sequence[str]], numbers: Numbers) -> dict[int, str]:
    """The index and statistic of each, if most of the rows that interrupt the labels are a mean or a total."""
    matches, misses = {}, 0
    for start, at in _breaks(labels):
        body = Body(numbers[:, start:at], [min(map(last_digit, column[start:at][:20])) for column in texts])
        match = body.match(numbers[:, at], [last_digit(column[at]) for column in texts], may_mix=True)
        if match and match.statistic in ("mean", "total"):
            matches[at] = match
        else:
            misses += 1
        if misses > len(matches) + _PATIENCE:
            return {}
    # A 0 below other 0s is their mean, but shows nothing.
    chances = [match.chance for match in matches.values() if match.chance < _TELLING_CHANCE]
    if len(chances) <= max(misses, len(matches) / 4) or prod(chances) > _LARGEST_CHANCE:
        return {}
    return {at: match.statistic for at, match in matches.items()}


def _breaks(labels: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each run of one label starts and ends, if the label after it is one that never forms a run."""
    runs = [(label, len(list(run))) for label, run in groupby(labels)]
    long = {label for label, length in runs if length >= _SHORTEST_RUN}
    start = 0
    for (_, length), (following, _) in pairwise(runs):
        if length >= _SHORTEST_RUN and following not in long:
            yield start, start + length
        start += length

"""Two runs' tables as one, with their rows paired by id. No row of either is left out."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from certbound.certificates.inputs import rules
from certbound.certificates.inputs.columns import Array, as_keys, as_numbers, as_vector, check_lengths, check_values
from certbound.certificates.task import Task
from certbound.errors import InputError

Run = Mapping[str, Any]


def paired(
    task: Task, runs: tuple[Run, Run], own: tuple[list[Any], list[Any]], names: tuple[str, str]
) -> tuple[Run, list[Array], list[Array]]:
    """The columns that the `runs` share, the first of which is the id, and each run's `own` columns.

    Where they have an id unequally often, each one's mean stands for its rows.
    """
    shared = [{column: as_vector(given, column) for column, given in run.items()} for run in runs]
    values = [_checked(task, given, name) for given, name in zip(own, names, strict=True)]
    for run, column, name in zip(shared, values, names, strict=True):
        check_lengths({**{heading: len(rows) for heading, rows in run.items()}, name: len(column)})
    cells = _cells(shared, names)
    counts = [np.bincount(codes) for codes in cells]
    sizes, uneven = np.maximum(*counts), np.flatnonzero(counts[0] != counts[1])
    if len(uneven) and task.about.takes != "values":
        example = _id_at(shared[0], int(np.argmax(cells[0] == uneven[0])))
        raise InputError(
            f"The id {example} has {counts[0][uneven[0]]:,} rows in {names[0]} and {counts[1][uneven[0]]:,} in "
            f"{names[1]}. Give each id equally often, or compare a column of scores."
        )
    first, second = (_laid_out(*run, sizes, uneven) for run in zip(values, cells, counts, strict=True))
    return (
        {column: rows[first[0]] for column, rows in shared[0].items()},
        list(np.atleast_2d(first[1].T)),
        list(np.atleast_2d(second[1].T)),
    )


def _checked(task: Task, columns: list[Any], name: str) -> Array:
    """A mean could hide a value outside the range."""
    if len(columns) > 1:
        return np.column_stack([as_numbers(column, name) for column in columns])
    given = columns[0]
    if task.about.takes != "values":
        return as_vector(given, name)
    values = as_numbers(given, name).astype(np.float64)
    for requirement in rules.requirements(task, ["a"]):
        check_values(requirement, name, values)
    return values


def _cells(shared: list[dict[str, Array]], names: tuple[str, str]) -> list[Array]:
    """For each run, a number for each row that is the same wherever all the shared columns are."""
    rows, cells = len(next(iter(shared[0].values()))), np.zeros(1, np.int64)
    for place, column in enumerate(shared[0]):
        parts = [run[column] for run in shared]
        both = np.concatenate(parts, dtype=None if parts[0].dtype == parts[1].dtype else object)
        codes = as_keys(both, column).numbered()
        cells = np.unique(cells * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
        each = np.split(cells, [rows])
        for own, other in ((0, 1), (1, 0)):
            if (alone := ~np.isin(each[own], each[other])).any():
                example = _id_at(shared[own], int(alone.argmax()))
                if place:
                    raise InputError(f"The id {example} has another {column!r} in {names[own]} than in {names[other]}.")
                raise InputError(
                    f"{len(np.unique(each[own][alone])):,} of the ids in {names[own]}, such as {example}, are not in "
                    f"{names[other]}. Leaving them out could favour either run, so complete it."
                )
    return each


def _laid_out(values: Array, cells: Array, counts: Array, sizes: Array, uneven: Array) -> tuple[Array, Array]:
    """For `sizes` rows of each cell, the run's row and its value. Their order in the run makes no difference."""
    order = np.lexsort([cells] if values.dtype.kind == "O" else [*np.atleast_2d(values.T), cells])
    starts, cell = np.cumsum(counts) - counts, np.repeat(np.arange(len(sizes)), sizes)
    within = np.arange(len(cell)) - (np.cumsum(sizes) - sizes)[cell]
    rows = order[starts[cell] + np.minimum(within, counts[cell] - 1)]
    if not len(uneven):
        return rows, values[rows]
    means = np.full(len(sizes), np.nan)
    for at in uneven.tolist():
        own = values[order[starts[at] : starts[at] + counts[at]]].tolist()
        means[at] = min(max(math.fsum(own) / len(own), own[0]), own[-1])
    return rows, np.where(np.isnan(means[cell]), values[rows], means[cell])


def _id_at(run: Mapping[str, Array], row: int) -> str:
    return f"{str(next(iter(run.values()))[row])!r:.60}"

"""Columns in memory: check them by the rules, number their classes and groups, and summarise each group."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product, zip_longest
from os.path import commonprefix
from typing import Any

import numpy as np

from certbound.certificates.engines.request import Request
from certbound.certificates.inputs import classes, ranges, rules
from certbound.certificates.inputs.columns import (
    Array,
    Keys,
    as_keys,
    as_numbers,
    check_indexes,
    check_lengths,
    check_values,
    extremes,
    several,
)
from certbound.certificates.inputs.rules import MOST_GROUPS, Constant
from certbound.certificates.options import OptionError
from certbound.certificates.task import Task
from certbound.errors import InputError
from certbound.keys import key_of
from certbound.trusted.certificates.histogram import NUMPY, Columns, split
from certbound.trusted.certificates.quantity import MOST_EXCESS
from certbound.trusted.certificates.summary import Summary, summary_of


def summarise(request: Request, repeats: Array | None = None) -> dict[str, Summary]:
    """The summary of each group, or of the one group "". Each row may stand for several `repeats`."""
    task, columns, by = checked(request, repeats)
    return {name: _summary(task, part) for name, part in in_groups(by, columns)}


def checked(request: Request, repeats: Array | None = None) -> tuple[Task, dict[str, Array], list[Keys]]:
    """The task with its classes settled, the columns as `summary_of` takes them, and those that name the groups."""
    task, (numbers, keys) = request.task, _read(request)
    n = len(next(iter((numbers | keys).values()))[0])
    for role, given in request.columns.items():
        if isinstance(given, Constant) and rules.is_numeric(task, role):
            numbers[role] = [np.broadcast_to(given.value, n)]
        elif isinstance(given, Constant):
            keys[role] = [
                Keys(np.array([key_of(given.value) if keys["label"][0].is_text else given.value]), np.zeros(n, int))
            ]
    check_numbers(request, numbers)
    columns = {role: own[0] for role, own in numbers.items()}
    if task.has_classes and task.about.takes == "classes":
        predicted = {role: keys[role][0] for role in task.roles}
        task, coded = classes.of_predictions(task, keys["label"][0], predicted, request.scrutinise)
        columns |= coded
    elif task.has_classes:
        task = replace(task, labels=_order_of_classes(task.labels, _headings(request, keys["label"][0])))
        scores = {role: numbers[role] for role in task.roles}
        task, coded = classes.of_probabilities(task, keys["label"][0], scores, request.scrutinise)
        columns |= coded
    elif task.name == "zero_one" and request.scrutinise:
        for role in task.roles:
            classes.check_shared(as_keys(columns["label"], "y"), as_keys(_clipped(task, columns[role]), role))
    if "cluster" in keys:
        columns["cluster"] = keys["cluster"][0].numbered()
    return task, columns | ({} if repeats is None else {"repeats": repeats}), keys.get("by", [])


def checked_labels(y: Any, task: Task) -> Array:
    """The labels as floats, all finite and within the task's range."""
    request = Request(task, {"label": y})
    labels = as_numbers(y, "y")
    check_lengths({"y": len(labels)})
    check_numbers(request, {"label": [labels]})
    return labels.astype(np.float64, copy=False)


def in_groups(by: Sequence[Keys], columns: Columns) -> Iterator[tuple[str, Columns]]:
    if not by:
        yield "", columns
        return
    codes, names = np.zeros(len(by[0]), np.intp), [()]
    for column in by:
        own, spelled = _named(column)
        occurring, codes = _renumbered(codes * len(spelled) + own, len(names) * len(spelled))
        names = [(*names[code // len(spelled)], spelled[code % len(spelled)]) for code in occurring]  # type: ignore[misc]
    joined = [", ".join(parts) for parts in names]
    if len(set(joined)) < len(joined):
        joined = [", ".join(map(repr, parts)) for parts in names]
    yield from ((joined[code], part) for code, part in split(codes.astype(np.int16), columns))


def _named(column: Keys) -> tuple[Array, list[str]]:
    """Each row's group, and the groups' names: as they are written, unless one is written in several ways."""
    _check_few(len(column.values) // 4)
    keys, first, places, spellings = np.unique(np.array(column.keys, object), True, True, True)
    written = [_written(value, key) for value, key in zip(column.values[first], keys, strict=True)]
    return places[column.codes], [
        own if count == 1 else key for own, key, count in zip(written, keys, spellings, strict=True)
    ]


def _written(value: object, key: str) -> str:
    if isinstance(value, float | np.floating):
        return str(float(value) + 0.0)  # −0.0 is named 0.0, whichever comes first
    is_word = isinstance(value, bool | np.bool_) or (isinstance(value, str) and key in ("0", "1"))
    return str(value).strip() if is_word else key


def _renumbered(codes: Array, size: int) -> tuple[list[int], Array]:
    if size > 2**20:
        occurring, codes = np.unique(codes, return_inverse=True)
    else:
        occurs = np.bincount(codes) > 0
        occurring, codes = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]
    _check_few(len(occurring))
    return occurring.tolist(), codes


def _check_few(groups: int) -> None:
    if groups > MOST_GROUPS:
        raise OptionError(f"{{by}} has more than {MOST_GROUPS:,} distinct values. Choose a column with a few groups.")


def _read(request: Request) -> tuple[dict[str, list[Array]], dict[str, list[Keys]]]:
    numbers: dict[str, list[Array]] = {}
    keys: dict[str, list[Keys]] = {}
    lengths: dict[str, int] = {}
    originals = {}
    # The groups come last, since a list of them is read by the number of rows.
    for role, given in sorted(request.columns.items(), key=lambda pair: pair[0] in rules.KEY_ROLES):
        name, is_numeric = request.name(role), rules.is_numeric(request.task, role)
        if isinstance(given, Constant):
            continue
        parts = several(given, next(iter(lengths.values()), None)) if request.takes_several(role) else [given]
        for place, part in enumerate(parts or [None], 1):
            own = name if len(parts) == 1 else f"column {place} of {name}"
            column: Any = as_numbers(part, own) if is_numeric else as_keys(part, own)
            (numbers if is_numeric else keys).setdefault(role, []).append(column)
            lengths[own], originals[own] = len(column), part
    check_lengths(lengths)
    check_indexes(originals)
    return numbers, keys


def _order_of_classes(given: tuple[str, ...], headings: tuple[str, ...]) -> tuple[str, ...]:
    are_places = headings == tuple(map(str, range(len(headings))))
    if given != headings and set(given) == set(headings) and not are_places:
        raise InputError(
            f"The columns of probabilities are named as {headings!r:.200}, but their classes were given, or were "
            f"earlier, as {given!r:.200}. Put them in the same order."
        )
    return given or headings


def _headings(request: Request, label: Keys) -> tuple[str, ...]:
    """The classes of a table of probabilities, if its columns are named as they are, or as in p_dog."""
    tables, classes = (request.columns[role] for role in request.task.roles), set(label.keys)
    headings = (list(own) if isinstance(own, Mapping) else list(getattr(own, "columns", ())) for own in tables)
    readings = (_readings(names) for names in headings if len(names) > 1)
    fitting = (next((own for own in each if classes <= set(own)), ()) for each in readings)
    named = set(filter(None, fitting))
    if len(named) > 1:
        raise InputError(
            "The two models' columns of probabilities are in different orders. Put them in the same order."
        )
    return named.pop() if named else ()


def _readings(names: list[Any]) -> Iterator[tuple[str, ...]]:
    """The names as keys: whole, and then without more and more of the words that they all start or end with."""
    yield tuple(key_of(name) or "" for name in names)
    texts = list(map(str, names))
    start, end = (commonprefix([text[::way] for text in texts]) for way in (1, -1))  # noqa: RUF071
    fronts, backs = ([0, *(found.end() for found in re.finditer(r"[\W_]", own))] for own in (start, end))
    for front, back in product([*fronts, len(start)], backs):
        yield tuple(key_of(text[front : len(text) - back]) or "" for text in texts)


def check_numbers(request: Request, numbers: Mapping[str, list[Array]]) -> None:
    task, spans = request.task, {role: list(map(extremes, own)) for role, own in numbers.items()}
    for requirement in rules.requirements(task, list(numbers)):
        if requirement.role == "gap":
            name = f"{request.name('a')} − {request.name('b')}"
            columns = [rules.gap(task, {role: numbers[role][0].astype(np.float64) for role in "ab"}, NUMPY)]
        else:
            name, columns = request.name(requirement.role), numbers[requirement.role]
        for column, span in zip_longest(columns, spans.get(requirement.role, ())):
            check_values(requirement, name, column, span)
        if requirement.option and request.scrutinise:
            ranges.check_not_sample_range(*rules.declared(task, requirement), columns[0], requirement.option)


def _clipped(task: Task, prediction: Array) -> Array:
    wide = prediction.astype(np.float64)
    return np.clip(wide, *task.y_range) if task.y_range else wide


def _summary(task: Task, columns: Columns) -> Summary:
    if task.function is None:
        return summary_of(task, columns)
    losses = {role: _own_losses(task, columns["label"], _clipped(task, columns[role])) for role in task.roles}
    summary = summary_of(task, {**columns, **losses})
    if task.y_range is None:
        return summary
    outside = np.logical_or.reduce([_clipped(task, columns[role]) != columns[role] for role in task.roles])
    rows = {role: column[outside] for role, column in columns.items()}
    excess = tuple(_own_excess(task, rows, role, losses[role][outside]) for role in task.roles)
    return replace(summary, clipped=int(outside.sum()), excess=excess)


def _own_losses(task: Task, label: Array, prediction: Array) -> Array:
    assert task.function is not None
    result, name = task.function(label.astype(np.float64), prediction), "the loss function's result"
    if np.ndim(result) == 0:
        raise InputError("The loss function returned one number. It must return the loss of each row, not a mean.")
    losses = as_numbers(result, name)
    check_lengths({"the labels": len(label), name: len(losses)})
    for requirement in (rules.present(name), rules.within(name, task.loss_range, "loss_range", "losses")):
        check_values(requirement, name, losses)
    ranges.check_not_sample_range(*task.loss_range, losses, "loss_range")
    return losses.astype(np.float64)


def _own_excess(task: Task, rows: Columns, role: str, losses: Array) -> int:
    """What clipping took off the user's loss. Where the function has no value unclipped, that is without limit."""
    assert task.function is not None
    if not len(losses):
        return 0
    try:
        with np.errstate(all="ignore"):
            plain = np.ravel(task.function(rows["label"].astype(np.float64), rows[role].astype(np.float64)))
            excess = task.in_excess_units(np.nan_to_num(plain - losses, nan=np.inf), NUMPY)
    except (ValueError, ArithmeticError, LookupError, AssertionError):
        return MOST_EXCESS
    shares = rows["weight"] / task.max_weight if task.max_weight else 1
    return int(min(np.ceil(excess * shares).sum(), MOST_EXCESS))

"""Labels and predicted classes as numbers that agree, and which class the probabilities are of."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from certbound.certificates.inputs.columns import Array, Keys, as_numbers
from certbound.certificates.options import OptionError, literal
from certbound.certificates.task import Task
from certbound.errors import InputError
from certbound.trusted.certificates.quantity import MOST_CLASSES

# With no others, the positive class is 1, and a sample may lack either.
_BINARY = ({"0", "1"}, {"-1", "1"})
# 32-bit and rounded probabilities add up to 1 this closely.
_SUM_TOLERANCE = 0.011


def of_predictions(
    task: Task, label: Keys, predicted: Mapping[str, Keys], check: bool
) -> tuple[Task, dict[str, Array]]:
    """The task with its positive class, and the columns as codes, or as whether each row is of that class."""
    columns = {"label": label, **predicted}
    _check_comparable(columns.values())
    for own in predicted.values() if check else ():
        check_shared(label, own)
    classes = {key for column in columns.values() for key in column.keys}
    if task.about.needs_positive:
        presumed = () if check and not task.has_seen_positive else (task.positive or "1",)
        task = _with_positive(task, {*classes, *presumed})
        return task, {role: _is_positive(task, column) for role, column in columns.items()}
    places = {key: place for place, key in enumerate(sorted(classes))}
    coded = {role: np.array([places[key] for key in own.keys])[own.codes] for role, own in columns.items()}
    return task, coded | ({"class": np.array(label.keys, object)[label.codes]} if task.metric.form == "classes" else {})


def of_probabilities(
    task: Task, label: Keys, scores: Mapping[str, list[Array]], check: bool
) -> tuple[Task, dict[str, Array]]:
    """Each model gives one column, for the positive class, or one for each class."""
    widths = {len(columns) for columns in scores.values()} - {1}
    if not widths:
        presumed = () if (check and not task.has_seen_positive) or task.positive is None else (task.positive,)
        task = _with_positive(task, {*label.keys, *task.labels, *presumed}, task.labels)
        return task, {"label": _is_positive(task, label), **{role: own[0] for role, own in scores.items()}}
    classes = _classes_of_columns(task, label, widths)
    task = replace(task, labels=classes)
    for own in scores.values():
        if task.about.takes == "probabilities" and len(own) > 1 and np.abs(sum(own) - 1).max() > _SUM_TOLERANCE:
            raise InputError("The probabilities of a row do not add up to 1. Give a column for every class.")
    if task.positive is None and len(classes) > 2 and task.name != "roc_auc":
        if any(len(own) == 1 for own in scores.values()):
            raise InputError(f"With {len(classes)} classes, each model must give a column of probabilities for each.")
        codes = np.array([classes.index(key) for key in label.keys])[label.codes]
        return replace(task, classes=classes), {
            "label": codes,
            **{r: np.column_stack(own) for r, own in scores.items()},
        }
    # With both columns of two classes at hand, these metrics are the same whichever class is positive.
    symmetric = len(classes) == 2 and task.positive is None and all(len(own) == 2 for own in scores.values())
    task = replace(task, positive=classes[1]) if symmetric else _with_positive(task, set(classes))
    place = classes.index(task.positive or "")
    chosen = {role: own[place if len(own) > 1 else 0] for role, own in scores.items()}
    return task, {"label": _is_positive(task, label), **chosen}


def check_shared(label: Keys, predicted: Keys) -> None:
    """Refuse predictions that are not classes of these labels at all: probabilities, codes or another spelling."""
    labels = set(label.keys)
    strangers = set(predicted.keys) - labels
    if not strangers or any(labels | strangers <= pair for pair in _BINARY):
        return
    both = f"The labels are {_listed(labels)}, and the predictions {_listed(predicted.keys)}."
    if not any(map(_is_fraction, labels)) and all(map(_is_number, labels)) and any(map(_is_fraction, strangers)):
        raise InputError(
            f"The predictions are probabilities or scores, not classes. {both} Apply your threshold first, "
            "or certify their roc_auc, brier or log_loss."
        )
    if labels.isdisjoint(predicted.keys):
        raise InputError(f"The predictions share no class with the labels. {both} Write the classes alike in both.")
    folded = {key.casefold() for key in labels}
    if alike := [key for key in strangers if key.casefold() in folded and len(folded) == len(labels)]:
        raise InputError(f"The predicted class {min(alike)!r:.60} differs from a label only in case. Write them alike.")


def _check_comparable(columns: Iterable[Keys]) -> None:
    columns = list(columns)
    if len({column.is_text for column in columns}) > 1:
        raise InputError(
            "The labels and predictions are partly text and partly numbers. Give them the same type. "
            "If the predictions are scores, certify their roc_auc, or tune a threshold."
        )
    if any(column.values.dtype.kind == "f" for column in columns):  # which may have rounded large classes together
        for column in columns:
            if column.values.dtype.kind in "iu":
                as_numbers(column.values, "A column of classes")


def _with_positive(task: Task, classes: set[str], ordered: tuple[str, ...] = ()) -> Task:
    """Of two `ordered` classes, a model's one column of scores is about the second."""
    if task.positive is None and len(ordered) == len(classes) == 2:
        return replace(task, positive=ordered[1])
    is_binary = any(classes | {task.positive or "1"} <= pair for pair in _BINARY)
    if task.positive is None and not is_binary:
        against = " It is then measured against all the others." if len(classes) > 2 else ""
        raise OptionError(f"Say which class is the positive one, with {{positive}}: {_listed(classes, True)}.{against}")
    if task.positive is not None and task.positive not in classes and not is_binary and len(classes) > 1:
        raise OptionError(f"{{positive}} is {literal(task.positive)}, but the classes are {_listed(classes, True)}.")
    return replace(task, positive=task.positive or "1")


def _classes_of_columns(task: Task, label: Keys, widths: set[int]) -> tuple[str, ...]:
    """Unless they are named, the columns are in the order of the sorted labels, as in scikit-learn."""
    found, width = set(label.keys), max(widths)
    by_number = all(map(_is_number, found))
    classes = task.labels or tuple(sorted(found, key=float if by_number else str))
    if not task.labels and len(found) < width and found <= set(map(str, range(width))) and "0" in found:
        classes = tuple(map(str, range(width)))
    if widths != {len(classes)} or not found <= set(classes) or width > MOST_CLASSES:
        raise OptionError(
            f"There are {width} columns of probabilities, and the labels are {_listed(found, True)}. "
            f"Give the class of each column, in order, as {{labels}}; there may be up to {MOST_CLASSES:,}."
        )
    return classes


def _is_positive(task: Task, column: Keys) -> Array:
    return np.array([key == task.positive for key in column.keys])[column.codes]


def _is_number(key: str) -> bool:
    try:
        return isinstance(float(key), Real)
    except ValueError:
        return False


def _is_fraction(key: str) -> bool:
    return _is_number(key) and not float(key).is_integer()


def _listed(keys: Iterable[str], in_template: bool = False) -> str:
    distinct = sorted(set(keys))
    shown = (literal(key) if in_template else f"{key!r:.60}" for key in distinct[:5])
    return ", ".join(shown) + ", ..." * (len(distinct) > 5)

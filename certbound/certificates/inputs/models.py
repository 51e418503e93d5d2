"""Running users' models for what a metric takes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import check_indexes
from certbound.certificates.inputs.predictor import Predictor
from certbound.certificates.task import Task
from certbound.errors import InputError
from certbound.keys import key_of

_METHODS = {"probabilities": ("predict_proba",), "rankings": ("predict_proba", "decision_function")}


def classes_of(model: Any) -> tuple[str, ...]:
    return tuple(key_of(own) or "" for own in getattr(model, "classes_", ()))


def with_classes(task: Task, models: Iterable[Any]) -> Task:
    """A classifier's `classes_` say what its columns of probabilities are of."""
    if task.about.takes not in _METHODS:
        return task
    found = {classes_of(model) for model in models if hasattr(model, "classes_")}
    if len(found := found | ({task.labels} if task.labels else set())) > 1:
        raise InputError("The models' classes_ differ from each other, or from labels. They must be the same.")
    return replace(task, labels=found.pop()) if found else task


def outputs(request: Request, predictor: Predictor, X: Any) -> Any:
    """The predictions, probabilities or scores for the rows of `request`."""
    from certbound.certificates.inputs.batches import check_rowwise

    if X is None:
        raise InputError("A model needs the features to predict from. Pass them as X.")
    check_indexes({"X": X, **{request.name(role): own for role, own in request.columns.items()}})
    task, method = request.task, _method(request.task, predictor.model)
    result = predictor.unclipped(X, method)
    # A model may write each answer into the same array.
    result = result.copy() if isinstance(result, np.ndarray) else result
    check_indexes({"X": X, "the predictions": None if _is_numbered(result) else result})
    check_rowwise(lambda rows: predictor.unclipped(rows, method), X)
    if method == "decision_function" and np.ndim(result) == 1 and len(task.labels) == 2:
        return np.column_stack([-np.asarray(result), result])
    return np.asarray(result) if _is_numbered(result) else result


def _method(task: Task, model: Any) -> str:
    wanted = _METHODS.get(task.about.takes, ())
    if method := next((name for name in wanted if hasattr(model, name)), None):
        return method
    if wanted and hasattr(model, "classes_"):
        raise InputError(f"{task.name} needs a model with {' or '.join(wanted)}, which a {type(model).__name__} lacks.")
    return "predict"


def _is_numbered(result: Any) -> bool:
    """A model answers in the order of X, whatever index 0, 1, 2, ... it gives to its answer."""
    return hasattr(result, "iloc") and result.ndim == 1 and np.array_equal(result.index, np.arange(len(result)))

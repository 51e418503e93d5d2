"""A probe for models whose output for one row depends on the other rows that they are given.

Such a model is not a predictor of rows: its losses are not independent, and in deployment it sees other batches.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import narwhals
import numpy as np

from certbound.errors import InputError

_PROBED_ROWS, _REPEATS = 32, 50
# Far above the rounding of 32-bit floats, whose sums depend on the size of the batch.
_TOLERANCE = 0.02


def check_rowwise(predict: Callable[[Any], Any], X: Any) -> None:
    if depends_on_batch(predict, X):
        raise InputError(
            "The model's prediction for a row changes with the other rows in the batch, as when it centres or ranks "
            "its input, so no bound on these rows would carry over to others. Fix its constants when it is fitted, "
            "and put a neural network in evaluation mode."
        )


def depends_on_batch(function: Callable[[Any], Any], X: Any) -> bool:
    """Whether the first rows get other results among the next few than on their own, and not by chance."""

    def first_rows(count: int) -> Any:
        return _plain(function(_head(X, count)))

    try:
        count = min(_PROBED_ROWS, np.shape(X)[0] if hasattr(X, "shape") else len(X))
        whole, half = first_rows(count), first_rows(count // 2)
        if (len(whole), len(half)) != (count, count // 2) or not _differ(half, whole[: count // 2], whole):
            return False
        # A randomised model is allowed, and does not repeat itself.
        repeats = [(count, whole), (count // 2, half)] * _REPEATS
        return not any(_differ(first_rows(rows), before, whole) for rows, before in repeats)
    except Exception:
        # The input has no rows to take, or the model insists on its batch size: the probe shows nothing.
        return False


def _head(X: Any, rows: int) -> Any:
    """A copy, since the function may overwrite it."""
    if narwhals.dependencies.is_into_dataframe(X):
        return narwhals.from_native(X, eager_only=True).head(rows).clone().to_native()
    return deepcopy(X[:rows])


def _plain(output: Any) -> Any:
    return np.asarray(output.toarray() if hasattr(output, "toarray") else output)


def _differ(first: Any, second: Any, reference: Any) -> bool:
    if first.shape != second.shape:
        return True
    if first.dtype.kind != "f":
        return bool(np.any((first != second) & (first == first)))
    finite = np.where(np.isfinite(reference), reference, 0)
    allowed = _TOLERANCE * finite.std(axis=0) + 1e-5 * np.abs(finite).max(axis=0)
    with np.errstate(invalid="ignore"):
        return bool(np.any(np.abs(first - second) > allowed))

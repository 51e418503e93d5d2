"""Marks on the data which show that something that must be fixed in advance was taken from the rows being certified.

A mark that chance does not explain is refused. One that may be harmless becomes a premise of the certificate.
"""

from collections.abc import Iterator
from typing import Any

import narwhals
import numpy as np
from numpy.typing import NDArray

from certbound.errors import InputError

WRAP_IT = (
    "Wrap the whole procedure in CertifiedRegressor or CertifiedClassifier, which fits it on some rows and certifies "
    "it on the others."
)
_MANY = 32


class LeakError(InputError, AttributeError):
    """No sound certificate exists. As an AttributeError it lets `hasattr(model, "certificate_")` be False."""


def premises_about(X: Any, y: NDArray[np.float64], *, held_out: bool, grouped: bool) -> tuple[str, ...]:
    """What these rows give reason to doubt. Raises LeakError if they leave no doubt.

    A model that is certified on `held_out` rows may not depend on the scale of its features, as a tree does not.
    """
    _check_not_standardised(y[:, None], "y")
    columns = _numeric_columns(X)
    if columns is None:
        return ()
    premises = []
    if next(_centred(columns), None):
        if not held_out:
            _check_not_standardised(columns, "X")
        premises.append("scaling X on these same rows, which its mean of 0 suggests, did not affect the model")
    if _is_min_max_scaled(columns):
        if not held_out:
            raise LeakError(
                "X was scaled by the extremes of the rows being certified: each column runs from exactly 0 to exactly "
                f"1. Scale by limits fixed in advance, or make the scaler part of the model. {WRAP_IT}"
            )
        premises.append("scaling X on these same rows, which its extremes of 0 and 1 suggest, did not affect the model")
    if not grouped and _has_repeats(columns, y):
        premises.append("repeated rows arose by chance, not from resampling or copying")
    return tuple(premises)


def _numeric_columns(X: Any) -> NDArray[Any] | None:
    if narwhals.dependencies.is_into_dataframe(X):
        numeric = narwhals.from_native(X).select(narwhals.selectors.numeric())
        X = numeric.to_numpy() if numeric.columns else None
    try:
        values = X if isinstance(X, np.ndarray) and X.dtype.kind in "biuf" else np.array(X, dtype=float)
        return np.asarray(values).reshape(len(X), -1)
    except (TypeError, ValueError):
        return None


def _centred(columns: NDArray[Any]) -> Iterator[tuple[int, float]]:
    """The place and the sum of squares of each column whose mean is 0 to six digits, for no innocent reason."""
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.einsum("ij,ij->j", columns, columns, dtype=float, casting="unsafe")
        centred = np.abs(columns.sum(axis=0, dtype=float)) < 1e-6 * np.sqrt(len(columns) * squares)
    return ((int(place), squares[place]) for place in np.flatnonzero(centred) if _is_irregular(columns[:, place], 3))


def _is_irregular(values: NDArray[Any], few: int) -> bool:
    """Whether chance could hardly make these cancel, as it can round numbers or a few distinct ones."""
    return not np.allclose(values, values.round(2), rtol=1e-9) and len(np.unique(np.abs(values))) > few


def _check_not_standardised(columns: NDArray[Any], name: str) -> None:
    n = len(columns)
    for place, square in _centred(columns):
        if min(abs(square - n), abs(square - (n - 1))) < 1e-6 * n:
            raise LeakError(
                f"{name} was standardised on the rows being certified: column {place} has mean 0 and variance 1. "
                f"Scale the raw values by constants fixed in advance, or make the scaler part of the model. {WRAP_IT}"
            )


def _is_min_max_scaled(columns: NDArray[Any]) -> bool:
    """Whether every column spans [0, 1], and in two of them single rows among scattered values mark both ends."""
    near = 1e-6 if columns.dtype == np.float32 else 1e-12
    # The first column settles most cases at little cost.
    for part in (columns[:, :1], columns):
        low, high = part.min(axis=0).astype(float), part.max(axis=0).astype(float)
        if not np.all((np.abs(low) < near) & ((np.abs(high - 1) < near) | (high == low))):
            return False
    marked = 0
    for column in columns.T:
        values, counts = np.unique(column, return_counts=True)
        if len(values) > _MANY:
            if np.allclose(np.diff(values), 1 / (len(values) - 1)) and counts.max() == 1:
                return False  # a grid made by hand
            marked += counts[0] == counts[-1] == 1
    return marked > 1


def _has_repeats(columns: NDArray[Any], y: NDArray[np.float64]) -> bool:
    """Among independent rows, dozens of different ones do not each occur a multiple of the same number of times."""
    keys = _row_keys(columns) + y
    counts = np.unique(keys[np.isfinite(keys)], return_counts=True)[1]
    if len(counts) > _MANY and counts.min() > 1 and (copies := np.gcd.reduce(counts)) > 1:
        raise LeakError(f"The rows are {copies} copies of the same sample, so they are not independent. Use one copy.")
    return bool(counts.max(initial=1) > 1)


def shares_rows(table: Any, X: Any) -> bool:
    """Whether far more of the table's rows occur in X than X's own repeats would explain."""
    theirs, ours = _numeric_columns(table), _numeric_columns(X)
    if theirs is None or ours is None or theirs.shape[1] != ours.shape[1] or not len(theirs):
        return False
    keys, counts = np.unique(_row_keys(np.nan_to_num(ours)), return_counts=True)
    by_chance = (counts[counts > 1].sum() + 2) / len(ours) * len(theirs)
    allowed = 2 * by_chance + min(0.1 * len(theirs), 5 + 3 * by_chance**0.5)
    return bool(np.isin(_row_keys(np.nan_to_num(theirs)), keys).sum() > allowed)


def _row_keys(columns: NDArray[Any]) -> NDArray[np.float64]:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.einsum("ij,j->i", np.ascontiguousarray(columns), np.sqrt(np.arange(columns.shape[1]) + np.pi))


def check_not_fitted_on(predictor: Any, name: str, X: Any, residuals: NDArray[np.float64]) -> None:
    """A model has seen these rows if it stores them, or if many different errors cancel as least squares makes them."""
    stored = (getattr(predictor, attribute, None) for attribute in ("X_fit_", "X_train_", "_fit_X"))
    stores_them = any(rows is not None and np.array_equal(rows, X) for rows in stored)
    cancels = abs(residuals.sum()) < 1e-11 * np.abs(residuals).sum() and _is_irregular(residuals, _MANY)
    if stores_them or cancels:
        raise InputError(
            f"{name} was fitted on the rows being certified, so the class is not fixed in advance. {WRAP_IT}"
        )

"""The predictor that a certificate is about."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from types import CellType, FunctionType
from typing import Any

import numpy as np

from certbound.certificates.inputs.columns import Array, as_numbers, check_values
from certbound.certificates.inputs.rules import present
from certbound.certificates.options import Range
from certbound.errors import InputError


@dataclass(frozen=True)
class Predictor:
    """`model`, which has `predict` or is a function, with its predictions clipped to `y_range` if there is one.

    `features` are the names of the columns that it was certified on, and `reach` bounds a quantile of its error.
    """

    model: Any
    y_range: Range | None = None
    features: tuple[object, ...] | None = None
    reach: float | None = None

    def __post_init__(self) -> None:
        if not is_model(self.model):
            raise InputError(
                f"The model must have a predict method or be a function, not a {type(self.model).__name__}. "
                "For predictions already made, use certify_predictions."
            )

    @classmethod
    def of(cls, model: Any, X: Any, y_range: Range | None = None) -> "Predictor":
        """With a copy of the model as it is now, which refitting the original does not change."""
        return cls(_snapshot(model), y_range, feature_names(X))

    def unclipped(self, X: Any, method: str = "predict") -> Any:
        """The model gets a copy of the features, which it may overwrite."""
        names = feature_names(X)
        if None not in (names, self.features) and names != self.features:
            raise InputError(
                f"The feature names are {names!r:.200}, but the model was certified on {self.features!r:.200}. "
                "Give the same columns in the same order."
            )
        return getattr(self.model, method, self.model)(_copy(X))

    def predict(self, X: Any) -> Array:
        if self.y_range is None:
            return np.asarray(self.unclipped(X))
        predictions = as_numbers(self.unclipped(X), "the predictions").astype(np.float64)
        check_values(present("prediction"), "the predictions", predictions)
        return np.clip(predictions, *self.y_range)

    __call__ = predict

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.unclipped(X, "predict_proba"))

    def predict_interval(self, X: Any) -> tuple[Array, Array]:
        """The lower and upper ends of intervals that hold the certified share of the labels."""
        if self.reach is None:
            raise InputError('Intervals need a certificate with a metric such as "error_quantile:0.9".')
        return intervals(self.predict(X), self.reach)


def intervals(predictions: Any, reach: float) -> tuple[Array, Array]:
    centres, wider = as_numbers(predictions, "the predictions").astype(np.float64), np.nextafter(reach, np.inf)
    return np.nextafter(centres - wider, -np.inf), np.nextafter(centres + wider, np.inf)


def is_model(candidate: Any) -> bool:
    return callable(getattr(candidate, "predict", candidate)) or hasattr(candidate, "predict_proba")


def feature_names(X: Any) -> tuple[object, ...] | None:
    names = getattr(X, "column_names", None) or getattr(X, "columns", None)
    return None if names is None else tuple(names)


def _copy(value: Any) -> Any:
    """What cannot be copied, such as a generator, a lazy table or a connection, is used as it is."""
    with suppress(Exception):
        return deepcopy(value)
    return value


def _snapshot(model: Any) -> Any:
    """A function such as `lambda X: fitted.predict(X)` is rebuilt around copies of the models that it names."""
    if not isinstance(model, FunctionType):
        return _copy(model)
    cells, scope = model.__closure__ or (), model.__globals__
    outer = {name: _copy(scope[name]) for name in model.__code__.co_names if _can_be_refitted(scope.get(name))}
    closure = tuple(CellType(_copy(cell.cell_contents)) if _holds_model(cell) else cell for cell in cells)
    defaults = tuple(_copy(value) if _can_be_refitted(value) else value for value in model.__defaults__ or ())
    if not (outer or any(map(_holds_model, cells)) or any(map(_can_be_refitted, defaults))):
        return model
    rebuilt = FunctionType(model.__code__, scope | outer, model.__name__, defaults, closure)
    rebuilt.__kwdefaults__ = model.__kwdefaults__
    return rebuilt


def _holds_model(cell: CellType) -> bool:
    return cell != CellType() and _can_be_refitted(cell.cell_contents)


def _can_be_refitted(value: object) -> bool:
    return any(hasattr(type(value), method) for method in ("fit", "partial_fit", "load_state_dict"))

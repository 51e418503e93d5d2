"""Reading features, labels and options as scikit-learn does, with certbound's errors."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data

from certbound.certificates import Certificate, Loss, Task, checked_labels
from certbound.certificates.inputs.columns import check_indexes, check_lengths
from certbound.certificates.inputs.predictor import feature_names
from certbound.errors import InputError
from certbound.estimators.call_stack import settings_tried
from certbound.estimators.leaks import LeakError, premises_about
from certbound.estimators.splitters import check_splitter, inner_splitters
from certbound.trusted.predictors.floats import Floats

Certified = TypeVar("Certified", bound=Certificate)


@contextmanager
def as_input_error(advice: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, MemoryError) as error:
        raise InputError(f"{error} {advice}".strip()) from None


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r:.60}.")


def bounded_task(y_range: Any, loss: str | Loss = "squared") -> Task:
    """For a training-set certificate, where no cap on the loss can stand in for the range."""
    if y_range is None:
        raise InputError(
            "y_range=(low, high), the range of the labels, is required. It must hold for all future rows too, so take "
            "it from what the labels mean. If they have no bound, use CertifiedRegressor with loss_cap."
        )
    return Task.of(y_range=y_range, loss=loss)


def one_label_each(X: Any, y: Any) -> NDArray[Any]:
    check_indexes({"X": X, "y": y})
    with as_input_error("A certificate is about one output, with one label for each row of X."):
        flat = column_or_1d(y, warn=True)
        check_consistent_length(X, flat)
    check_lengths({"y": len(flat)})
    return flat


def read_labels(X: Any, y: Any, task: Task) -> Floats:
    flat = one_label_each(X, y)
    # Conversion to an array drops a mask, and with it the fact that labels are missing.
    return checked_labels(y if np.ma.is_masked(y) else flat, task)


def read_features(estimator: BaseEstimator, X: Any, *, reset: bool = True) -> Floats:
    with as_input_error():
        return validate_data(estimator, X, reset=reset, dtype=np.float64)


@dataclass(frozen=True)
class Provenance:
    """Among how many certificates delta must be shared, what else must be assumed, or why there can be none."""

    shares: int = 1
    premises: tuple[str, ...] = ()
    leak: str | None = None

    @classmethod
    def of(cls, model: Any, X: Any, y: Floats, *, held_out: bool = False, grouped: bool = False) -> "Provenance":
        """Raises LeakError if no certificate of `model` would be sound."""
        for splitter in inner_splitters(model):
            check_splitter(splitter, grouped=grouped)
        return cls(settings_tried(model, grouped=grouped), premises_about(X, y, held_out=held_out, grouped=grouped))

    @classmethod
    def or_leak(cls, model: Any, X: Any, y: Floats, *, held_out: bool = False, grouped: bool = False) -> "Provenance":
        try:
            return cls.of(model, X, y, held_out=held_out, grouped=grouped)
        except LeakError as error:
            return cls(leak=str(error))


def for_columns_of(X: Any, certificate: Certified) -> Certified:
    """With a predictor that refuses other columns, which older scikit-learn does for pandas alone."""
    return certificate.annotated(predictor=replace(certificate.predictor, features=feature_names(X)))


class OnArrays(BaseEstimator):
    """A model of float arrays that takes whatever `source` was fitted on, and checks the columns in the same way."""

    def __init__(self, model: Any) -> None:
        self.model = model

    @classmethod
    def like(cls, source: BaseEstimator, model: Any) -> "OnArrays":
        reader = cls(model)
        for name in {"n_features_in_", "feature_names_in_"} & vars(source).keys():
            setattr(reader, name, getattr(source, name))
        return reader

    def predict(self, X: Any) -> Floats:
        return self.model.predict(read_features(self, X, reset=False))

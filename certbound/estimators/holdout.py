"""Any regressor, trained on some rows and certified on the rest."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from certbound.certificates import Certificate, LossSummary, Task, certify
from certbound.certificates.options import check_count, check_number
from certbound.errors import InputError
from certbound.estimators.base import CertifyingRegressor
from certbound.estimators.inputs import Provenance, as_input_error
from certbound.estimators.split import training_size
from certbound.trusted.predictors.box import Floats, Integers


class CertifiedRegressor(MetaEstimatorMixin, CertifyingRegressor):
    """Trains a copy of `estimator` on part of the rows, certifies it on the rest, and predicts with exactly that model.

    estimator: any regressor, pipeline or search. Put everything that learns from the data inside it.
    y_range, loss, loss_cap, loss_range, delta: as for `certify`.
    holdout: the share of the rows to certify on, or their number. "auto" aims at the smallest bound.
    random_state: seeds the shuffle. Trying several seeds and keeping the best bound voids it.

    After `fit`, `certificate_` has the bound, and `train_indices_` and `holdout_indices_` say where each row went.
    """

    _holds_out = True

    def __init__(
        self,
        estimator: Any,
        y_range: Any = None,
        *,
        loss: Any = "squared",
        loss_cap: float | None = None,
        loss_range: Any = None,
        delta: float = 0.05,
        holdout: float | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.estimator, self.y_range = estimator, y_range
        self.loss, self.loss_cap, self.loss_range = loss, loss_cap, loss_range
        self.delta, self.holdout, self.random_state = delta, holdout, random_state

    @property
    def estimator_(self) -> Any:
        """A copy of the fitted estimator, so that refitting it cannot change the certified one."""
        check_is_fitted(self)
        return deepcopy(self.predictor_.model)

    def _loss_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("y_range", "loss", "loss_cap", "loss_range")}

    def _task(self) -> Task:
        return Task.of(**self._loss_options())

    def _read(self, X: Any) -> Any:
        _check_estimator(self.estimator)
        return indexable(validate_data(self, X, skip_check_array=True))[0]

    def _fit(self, X: Any, y: Floats, task: Task, provenance: Provenance) -> Certificate:
        def train(rows: Integers) -> Any:
            model = clone(self.estimator, safe=False)
            model.fit(_safe_indexing(X, rows), y[rows])
            return model

        def trial(training: Integers, validation: Integers) -> LossSummary:
            predictions = train(training).predict(_safe_indexing(X, validation))
            return LossSummary.from_predictions(y[validation], predictions, **self._loss_options())

        n, shares = len(y), provenance.shares
        if n < 2:
            raise InputError("1 sample is too few: at least one row must train the model, and another certify it.")
        with as_input_error():
            order = check_random_state(self.random_state).permutation(n)
        size = training_size(order, trial, self.delta / shares) if self.holdout == "auto" else n - self._held_out(n)
        training, held_out = order[:size], order[size:]
        certificate = certify(
            train(training), _safe_indexing(X, held_out), y[held_out], delta=self.delta, **self._loss_options()
        )
        self.train_indices_, self.holdout_indices_ = training, held_out
        premises = (
            "nothing was fitted on all the rows beforehand, and this is not the best of several tries",
            *(f"the {type(part).__name__} inside was fitted on other rows" for part in _fitted_parts(self.estimator)),
            *provenance.premises,
        )
        split = ("trained on", f"the other {size:,} of {n:,} rows, split at random")
        return replace(certificate, shares=shares, notes=(split, *(("assumes", premise) for premise in premises)))

    def _held_out(self, n: int) -> int:
        if isinstance(self.holdout, int | np.integer):
            return check_count(self.holdout, "holdout", n - 1)
        if isinstance(self.holdout, str) or not 0 < check_number(self.holdout, "holdout") < 1:
            raise InputError(
                f'holdout must be "auto", a share between 0 and 1 or a number of rows, not {self.holdout!r}.'
            )
        return min(max(round(self.holdout * n), 1), n - 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            inner = get_tags(self.estimator)
            tags.input_tags = replace(inner.input_tags, pairwise=False)
        return tags


def _fitted_parts(part: Any) -> Iterator[Any]:
    """What stays fitted in a clone: frozen estimators, and objects without `get_params`, which are copied whole."""
    if isinstance(part, FrozenEstimator):
        yield part.estimator
    elif isinstance(part, list | tuple | dict):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _fitted_parts(inner)
    elif hasattr(part, "fit") and not isinstance(part, type):
        if hasattr(part, "get_params"):
            yield from _fitted_parts(part.get_params(deep=False))
        elif any(name.endswith("_") and value is not None for name, value in getattr(part, "__dict__", {}).items()):
            yield part


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"estimator must be an object with fit and predict, such as Ridge(), not {estimator!r:.60}.")
    for part in _fitted_parts(estimator):
        if hasattr(part, "predict"):
            raise InputError(
                f"The {type(part).__name__} is already fitted, and may have seen these rows. It cannot be reset, as it "
                "is frozen or has no get_params. Pass an unfitted one, or use certify() with fresh rows."
            )
    if hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise:
        raise InputError(
            "The columns of a precomputed kernel are the rows themselves, held-out ones included. "
            "Pass the features, and give the kernel by name or as a function."
        )

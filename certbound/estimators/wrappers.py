"""Any regressor or classifier, trained on some rows and certified on the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from certbound.certificates import Task
from certbound.certificates.inputs.classes import of_predictions
from certbound.certificates.inputs.columns import as_keys
from certbound.errors import InputError
from certbound.estimators.holdout import HoldoutEstimator
from certbound.estimators.inputs import as_input_error, one_label_each, read_labels
from certbound.trusted.predictors.floats import Floats


class CertifiedRegressor(RegressorMixin, HoldoutEstimator):
    """Trains a copy of `estimator` on part of the rows, certifies it on the rest, and predicts with exactly that model.

    estimator: any regressor, pipeline or search. Put everything that learns from the data inside it.
    holdout: the share of the rows, or groups, to certify on, or their number. "auto" takes the smallest bound among
        splits that are forecast to cost the model at most 5%.
    random_state: seeds the shuffle. Trying several seeds and keeping the best bound voids it.
    The others are as for `certify`.

    `fit` takes `groups`, which are held out whole and certified as clusters, and `sample_weight`, which the bound
    counts only with `max_weight`. All else goes to the estimator. After it, `certificate_` has the bound, and
    `train_indices_` and `holdout_indices_` say where each row went.
    """

    def __init__(
        self,
        estimator: Any,
        y_range: Any = None,
        *,
        loss: Any = None,
        metric: str | None = None,
        loss_cap: float | None = None,
        loss_range: Any = None,
        max_risk: float | None = None,
        max_cluster_size: int | None = None,
        max_weight: float | None = None,
        delta: float = 0.05,
        holdout: float | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.estimator, self.y_range = estimator, y_range
        self.loss, self.metric, self.loss_cap, self.loss_range = loss, metric, loss_cap, loss_range
        self.max_risk, self.max_cluster_size, self.max_weight = max_risk, max_cluster_size, max_weight
        self.delta, self.holdout, self.random_state = delta, holdout, random_state

    def _labels(self, X: Any, y: Any, task: Task) -> tuple[Floats, Floats]:
        if task.has_classes and task.name != "zero_one":
            raise InputError(f"{task.name} is a metric of classifiers. Use CertifiedClassifier.")
        labels = read_labels(X, y, task)
        return labels, labels

    def predict_interval(self, X: Any) -> tuple[Floats, Floats]:
        """With a `metric` such as "error_quantile:0.9", the ends of intervals that hold that share of the labels."""
        return self.certificate_.predictor.predict_interval(X)


def _inner_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(self.predictor_.model if hasattr(self, "predictor_") else self.estimator, method)


class CertifiedClassifier(ClassifierMixin, HoldoutEstimator):
    """`CertifiedRegressor` for a classifier, with any `metric` of `certify`.

    The split is not stratified, so that the held-out rows are a plain sample, with the classes in their own shares.
    """

    def __init__(
        self,
        estimator: Any,
        metric: str = "accuracy",
        *,
        positive: object = None,
        loss_cap: float | None = None,
        min_score: float | None = None,
        max_risk: float | None = None,
        max_cluster_size: int | None = None,
        max_weight: float | None = None,
        delta: float = 0.05,
        holdout: float | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.estimator, self.metric, self.positive, self.loss_cap = estimator, metric, positive, loss_cap
        self.min_score, self.max_risk = min_score, max_risk
        self.max_cluster_size, self.max_weight = max_cluster_size, max_weight
        self.delta, self.holdout, self.random_state = delta, holdout, random_state

    def _labels(self, X: Any, y: Any, task: Task) -> tuple[NDArray[Any], NDArray[Any]]:
        labels = one_label_each(X, y)
        classes = as_keys(y if np.ma.is_masked(y) else labels, "y")
        with as_input_error():
            check_classification_targets(labels)
        if task.about.takes == "classes":
            # Refuses a positive class that no row has.
            of_predictions(task, classes, {}, check=True)
        return labels, classes.codes.astype(float)

    @property
    def classes_(self) -> NDArray[Any]:
        check_is_fitted(self)
        return self.predictor_.model.classes_

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.predictor_.predict_proba(X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.predictor_.unclipped(X, "decision_function")

"""Training-set certificates for scikit-learn models that are already fitted."""

from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, ElasticNetCV, Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.svm import SVR, LinearSVR
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from certbound.certificates import Loss, TrainingCertificate
from certbound.errors import InputError
from certbound.estimators.feature_range import declared_box
from certbound.estimators.inputs import (
    OnArrays,
    Provenance,
    as_input_error,
    bounded_task,
    check_choice,
    for_columns_of,
    read_features,
    read_labels,
)
from certbound.estimators.kernel_choice import KernelChoice
from certbound.estimators.leaks import WRAP_IT
from certbound.estimators.norm_ball import STATEMENTS, certify_in_ball
from certbound.estimators.training_rows import TrainingRows
from certbound.trusted.predictors.floats import Floats
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction

# The bounds hold for every function in a ball, so it does not matter how a penalty was tuned.
_FAMILIES = {
    **dict.fromkeys([Ridge, RidgeCV, LinearRegression, KernelRidge], "ridge"),
    **dict.fromkeys([SVR, LinearSVR], "svr"),
    **dict.fromkeys([Lasso, LassoCV, ElasticNet, ElasticNetCV], "lasso"),
}


def certify_fitted(
    model: Any,
    X: Any,
    y: Any,
    *,
    y_range: Any = None,
    x_range: Any = None,
    delta: float = 0.05,
    loss: str | Loss | None = None,
    theorem: str | None = None,
    random_state: Any = 0,
) -> TrainingCertificate:
    """Bound the risk of a fitted `Ridge`, `KernelRidge`, `SVR`, `Lasso` or a close relative from its training rows.

    The certificate's `predictor` is a copy of the model that clips, and whose rounding error is paid for.

    x_range: (low, high), or a pair for each feature. Required but for the "rbf" and "laplacian" kernels.
    loss: the model's own by default. "absolute", "squared" and "lp:P" are there for every model.
    theorem: "sharp" (the default) or "notes" for the model's own loss; "rademacher" (the default) for any other.
    random_state: seeds the signs that estimate the Rademacher complexity of an L1 ball.
    """
    family = _FAMILIES.get(type(model))
    if family is None:
        raise InputError(
            f"There is no training-set certificate for a {type(model).__name__}, only for a bare "
            f"{', '.join(kind.__name__ for kind in _FAMILIES)}. A scaler or a search has learnt from the rows too. "
            + WRAP_IT
        )
    with as_input_error():
        check_is_fitted(model)
    own_loss = Loss("epsilon_insensitive", model.epsilon) if family == "svr" else Loss("squared")
    task = bounded_task(y_range, loss or own_loss)
    theorem = theorem or ("sharp" if task.loss == own_loss else "rademacher")
    check_choice(theorem, "theorem", [*STATEMENTS[family], "rademacher"])
    if task.loss != own_loss and theorem != "rademacher":
        raise InputError(f'theorem={theorem!r} is about the loss "{own_loss}". Leave it out to certify "{task.loss}".')
    features, labels = read_features(model, X, reset=False), read_labels(X, y, task)
    rows = TrainingRows(labels, task, delta, Provenance.of(model, features, labels))
    function = _function(model, features, x_range, rows.midpoint, order=1 if family == "lasso" else 2)
    predictor = OnArrays.like(model, function)
    return for_columns_of(X, certify_in_ball(function, predictor, features, rows, family, theorem, random_state))


def _function(model: Any, X: Floats, x_range: Any, offset: float, order: int) -> KernelFunction | LinearFunction:
    if isinstance(model, KernelRidge):
        kernel, centres = KernelChoice.of(model, X, x_range), check_array(model.X_fit_)
        return kernel.function(centres, _one_output(model.dual_coef_.T), None, offset)
    intercept = float(_one_output(np.reshape(model.intercept_, (-1, 1)))[0])
    if isinstance(model, SVR):
        kernel, centres = KernelChoice.of(model, X, x_range), check_array(model.support_vectors_, ensure_min_samples=0)
        return kernel.function(centres, model.dual_coef_[0], intercept, offset)
    return LinearFunction(_one_output(model.coef_), intercept, declared_box(x_range, X), offset, order)


def _one_output(weights: Floats) -> Floats:
    first, *others = np.atleast_2d(weights)
    if others:
        raise InputError("The model predicts several outputs, and a certificate is about one. Fit a model for each.")
    return first

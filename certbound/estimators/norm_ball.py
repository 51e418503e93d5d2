"""The certificate of a function in a norm ball."""

from fractions import Fraction
from math import floor, log, log1p
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from certbound.certificates import Loss, Predictor, TrainingCertificate
from certbound.certificates.digits import show
from certbound.errors import InputError
from certbound.estimators.training_rows import Notes, TrainingRows
from certbound.trusted.predictors.balls import FINENESS, Function, ball_values, grid_radius, label_reach
from certbound.trusted.predictors.floats import Floats
from certbound.trusted.predictors.functions import KernelFunction
from certbound.trusted.predictors.kernels import Polynomial
from certbound.trusted.predictors.theorems import LP_LOSS

_LARGEST_LOSS = 1e80
STATEMENTS = {
    "ridge": {"sharp": "sharp/kernel-ridge", "notes": "regression/theorem-2.1"},
    "svr": {"sharp": "sharp/svr", "notes": "regression/theorem-2.5"},
    "lasso": {"sharp": "sharp/lasso", "notes": "regression/theorem-2.7"},
}


def exponent(loss: Loss) -> float:
    if loss.name not in ("absolute", "squared", "lp"):
        raise InputError(f'The Rademacher bound is for the losses "absolute", "squared" and "lp:P", not "{loss}".')
    return loss.parameter or (1 if loss.name == "absolute" else 2)


def certify_in_ball(
    function: Function,
    predictor: Any,
    X: Floats,
    rows: TrainingRows,
    family: str,
    theorem: str,
    random_state: Any = 0,
) -> TrainingCertificate:
    """Certify `predictor`, which computes `function`."""
    statement = LP_LOSS if theorem == "rademacher" else STATEMENTS[family][theorem]
    insensitive = family == "svr" and theorem != "rademacher"
    p = 1.0 if insensitive else exponent(rows.task.loss)
    reach = label_reach(function, rows.y_range)
    if not function.norm * function.radius + function.error + reach < _LARGEST_LOSS ** (1 / p):
        raise InputError(
            "The fitted norm, or a range, is too large to certify. Regularise more, change the units, "
            "or use CertifiedRegressor."
        )
    place, random = (
        grid_place(function.norm, float(reach / Fraction(function.radius))),
        check_random_state(random_state),
    )
    values, allowance = ball_values(function, place, X, rows.y_range, statement, p, rows.budget, random)
    norm = show(function.norm, "up")
    notes: Notes = (("fitted norm", f"at most {norm}, in ball {place} of a grid fixed in advance"),)
    if insensitive:
        follows = "that the mean absolute error is at most the bound plus ε; nothing for squared error"
        notes += (("it follows", follows),)
    return rows.certify(
        Predictor(predictor),
        rows.unclipped(_predictions(function, X), p),
        statement,
        {**values, "eps": rows.task.loss.parameter} if insensitive else values,
        subject=_description(function),
        fixed="the theorem, the loss and its ε, the kernel and its parameters",
        allowance=allowance,
        notes=notes,
    )


def grid_place(norm: float, unit: float) -> int:
    """The first ball that holds this norm."""
    k = max(1, floor(log1p(norm / unit) / log(1 + 1 / FINENESS)))
    while grid_radius(k, unit) < norm:
        k += 1
    return k


def _predictions(function: Function, X: Floats) -> Floats:
    if isinstance(function, KernelFunction) and np.array_equal(X, function.kernel.centres):
        return function.at_centres + function.intercept
    return function.predict(X)


def _description(function: Function) -> str:
    clipped = " of the features clipped to x_range"
    if isinstance(function, KernelFunction):
        return "the kernel model" + clipped * isinstance(function.kernel, Polynomial)
    return "the linear model" + clipped

"""The certificate of a function in a norm ball."""

from typing import Any

from sklearn.utils import check_random_state

from certbound.certificates import Loss, Predictor, TrainingCertificate
from certbound.certificates.digits import show
from certbound.errors import InputError
from certbound.estimators.training_rows import Notes, TrainingRows
from certbound.trusted.predictors.balls import ball_around
from certbound.trusted.predictors.box import Floats
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction
from certbound.trusted.predictors.theorems import LP_LOSS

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
    function: KernelFunction | LinearFunction,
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
    ball = ball_around(function, X, rows.y_range, statement, p, rows.budget, check_random_state(random_state))
    norm = show(ball.measured.norm, "up")
    notes: Notes = (("fitted norm", f"at most {norm}, in ball {ball.place} of a grid fixed in advance"),)
    if insensitive:
        follows = "that the mean absolute error is at most the bound plus ε; nothing for squared error"
        notes += (("it follows", follows),)
    return rows.certify(
        Predictor(predictor),
        rows.unclipped(ball.measured.predictions, p),
        statement,
        {**ball.values, "eps": rows.task.loss.parameter} if insensitive else ball.values,
        subject=function.description,
        fixed="the theorem, the loss and its ε, the kernel and its parameters",
        allowance=ball.allowance,
        notes=notes,
    )

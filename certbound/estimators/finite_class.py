"""The certificate of the best predictor in a finite class."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from certbound.certificates import Loss, Predictor, TrainingCertificate
from certbound.errors import InputError
from certbound.estimators.inputs import Provenance, bounded_task, check_choice, read_labels
from certbound.estimators.listed import CodedPredictors
from certbound.estimators.norm_ball import exponent
from certbound.estimators.training_rows import TrainingRows
from certbound.trusted.predictors.balls import MONTE_CARLO_SHARE, by_monte_carlo
from certbound.trusted.predictors.theorems import LP_LOSS


def certify_finite_class(
    predictors: Iterable[Any],
    X: Any,
    y: Any,
    *,
    y_range: Any = None,
    loss: str | Loss = "squared",
    delta: float = 0.05,
    theorem: str = "union",
    random_state: Any = 0,
) -> TrainingCertificate:
    """Bound the risk of the one of `predictors`, all fixed in advance, that does best on these rows.

    theorem: "union" (Theorem 1.5) pays for the number of predictors. "rademacher" is for Lp losses and pays for how
        much their predictions differ, which `random_state` seeds an estimate of.
    """
    check_choice(theorem, "theorem", ("union", "rademacher"))
    listed, task = CodedPredictors(predictors), bounded_task(y_range, loss)
    if task.metric.values != "error":
        raise InputError(f'The loss "{task.loss}" is not a built-in regression loss. Use select() for it.')
    labels = read_labels(X, y, task)
    rows = TrainingRows(labels, task, delta, Provenance.of(None, X, labels))
    predictions = np.array(list(listed.predictions(X, labels, rows.y_range)))
    best = int(np.argmin([rows.clipped(row).empirical_risk for row in predictions]))
    values: dict[str, Any]
    if theorem == "union":
        statement, values = "regression/theorem-1.5", {"M": task.loss_range[1], "K": len(predictions)}
    else:
        p, spent = exponent(task.loss), rows.budget * MONTE_CARLO_SHARE
        # Shifting all of a row's predictions leaves the complexity as it is, and makes the estimate less noisy.
        centred = predictions - (predictions.min(axis=0) + predictions.max(axis=0)) / 2
        complexity = by_monte_carlo(centred.T, spent, check_random_state(random_state), symmetric=False)
        width = Fraction(rows.y_range[1]) - Fraction(rows.y_range[0])
        statement = LP_LOSS
        values = {"M": width, "p": p, "rademacher": complexity, "delta": rows.budget - spent}
    return rows.certify(
        Predictor.of(listed.predictors[best], X),
        rows.clipped(predictions[best]),
        statement,
        values,
        subject=f"predictor {best} of {len(predictions):,} (counting from 0)",
        fixed="the theorem, the loss, the predictors",
    )

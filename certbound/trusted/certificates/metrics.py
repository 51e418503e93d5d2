"""What each metric computes from a row, for NumPy arrays, data-frame expressions and exact fractions alike.

The formulas use only +, −, ×, ÷, abs, clip and square roots, which IEEE 754 rounds the same way in every engine.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Column = Any
Side = Literal["upper", "lower"]
MOST_LOG_LOSS = 100.0


@dataclass(frozen=True)
class Metric:
    """`value(label, prediction, parameter, ops)` is a row's value, and only the rows `among` count.

    Of the `values`, an "error" is a convex function of label minus prediction that is 0 at 0. Where a metric has a
    positive class, labels and predicted classes say whether they are it. The `form` says what is bounded: the values'
    mean, a quantile, the chance that a positive row's value outranks a negative's, or the mean of the classes' means.
    """

    values: Literal["error", "binary", "probability", "given"]
    value: Callable[[Column, Column, Any, Any], Column]
    side: Side = "upper"
    among: Callable[[Column, Column], Column] | None = None
    form: Literal["mean", "quantile", "ranks", "classes"] = "mean"
    parameters: tuple[float, float] | None = None
    # Of y_range and loss_cap, those that it takes.
    limits: tuple[str, ...] = ()


def _of_error(formula: Callable[[Column, Any, Any], Column], parameters: tuple[float, float] | None = None) -> Metric:
    limits = "y_range", "loss_cap"
    return Metric("error", lambda y, p, k, ops: formula(ops.keep(y - p), k, ops), parameters=parameters, limits=limits)


def _lp(error: Column, p: float, ops: Any) -> Column:
    """|error|^p by the binary digits of p, since libraries' `pow` functions differ and promise no accuracy."""
    size = ops.keep(ops.abs(error))
    numerator, denominator = float(p).as_integer_ratio()
    power: Column = 1.0
    while denominator > 1:
        power = ops.keep(ops.sqrt(power * size if numerator % 2 else power))
        numerator, denominator = numerator // 2, denominator // 2
    return math.prod([size] * numerator, start=power)


def _huber(error: Column, threshold: float, ops: Any) -> Column:
    size = ops.keep(ops.abs(error))
    inner = ops.keep(ops.clip(size, None, threshold))
    return inner * (size - inner * 0.5)


def _pinball(error: Column, quantile: float, ops: Any) -> Column:
    return ops.clip(error, 0.0, None) * quantile + ops.clip(error, None, 0.0) * (quantile - 1)


def _brier(label: Column, chances: Column, *_: Any) -> Column:
    if chances.ndim == 1:
        return np.square(label - chances)
    return sum(np.square((label == place) - column) for place, column in enumerate(chances.T))


def _log_loss(label: Column, chances: Column, *_: Any) -> Column:
    """To within 2⁻⁴⁰ up to MOST_LOG_LOSS: −log p = 2048·atanh((1 − r)/(1 + r)), where r is the 1024th root of p."""
    own = np.where(label, chances, 1 - chances) if chances.ndim == 1 else chances[np.arange(len(label)), label]
    root = np.maximum(own, 1e-44)
    for _step in range(10):
        root = np.sqrt(root)
    z = (1 - root) / (1 + root)
    series = 0.0
    for power in (13, 11, 9, 7, 5, 3, 1):
        series = series * z * z + 1 / power
    return 2048 * z * series


def _is_right(label: Column, prediction: Column, *_: Any) -> Column:
    return (label == prediction).astype(np.float64)


METRICS = {
    "squared": _of_error(lambda error, _, ops: error * error),
    "absolute": _of_error(lambda error, _, ops: ops.abs(error)),
    "lp": _of_error(_lp, (1.0, 32.0)),
    "epsilon_insensitive": _of_error(lambda error, eps, ops: ops.clip(ops.abs(error) - eps, 0.0, None), (0.0, 1e100)),
    "huber": _of_error(_huber, (1e-100, 1e100)),
    "pinball": _of_error(_pinball, (1e-6, 0.999999)),
    "zero_one": Metric("binary", lambda y, p, *_: 1 - _is_right(y, p), limits=("y_range",)),
    "accuracy": Metric("binary", _is_right, "lower"),
    "balanced_accuracy": Metric("binary", _is_right, "lower", form="classes"),
    "precision": Metric("binary", _is_right, "lower", among=lambda y, p: p),
    "recall": Metric("binary", _is_right, "lower", among=lambda y, p: y),
    "specificity": Metric("binary", _is_right, "lower", among=lambda y, p: ~y),
    # The mean is J = TP/(TP + FP + FN), and F1 is 2J/(1 + J).
    "f1": Metric("binary", _is_right, "lower", among=lambda y, p: y | p),
    "roc_auc": Metric("binary", lambda y, p, *_: p, "lower", form="ranks"),
    "brier": Metric("probability", _brier),
    "log_loss": Metric("probability", _log_loss, limits=("loss_cap",)),
    "error_quantile": Metric("binary", lambda y, p, *_: np.abs(y - p), form="quantile", parameters=(1e-6, 0.999999)),
    # The user, or the user's function, has computed these.
    "given": Metric("given", lambda y, p, *_: p),
    "custom": Metric("given", lambda y, p, *_: p, limits=("y_range",)),
    "score": Metric("given", lambda y, p, *_: p, "lower"),
}

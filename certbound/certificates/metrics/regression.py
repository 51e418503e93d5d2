"""Losses that are convex functions of the error, and so are bounded by the labels' range or by a cap."""

from functools import partial

from certbound.certificates.metrics.description import FUTURE, Description
from certbound.trusted.certificates.quantity import Quantity


def _fault(task: Quantity) -> str | None:
    if task.y_range is None and task.loss_cap is None:
        return (
            f"{{y_range:pair}}, the range of the labels, is required. {FUTURE} If the labels have no bound, give "
            "{loss_cap} to certify the capped loss, or the {metric} error_quantile:0.9, which needs no range. "
            "For a classifier, name a {metric}, such as accuracy."
        )
    if task.loss_range[1] == 0:
        return f"The loss {task.name} is always 0 on this {{y_range}}. Choose a smaller epsilon."
    if not 1e-250 <= task.loss_range[1] <= 1e250:
        return f"On this {{y_range}} the loss {task.name} is beyond the reach of floats. Change the units."
    return None


_loss = partial(Description, fault=_fault)
DESCRIPTIONS = {
    "squared": _loss("mean squared error", aliases=("mse", "l2", "squared_error", "mean_squared_error")),
    "absolute": _loss("mean absolute error", aliases=("mae", "l1", "absolute_error", "mean_absolute_error")),
    "lp": _loss("mean of |error|^{}", parameter="p", example=1.5),
    "epsilon_insensitive": _loss("mean ε-insensitive loss (ε = {})", parameter="epsilon", example=0.1),
    "huber": _loss("mean Huber loss (threshold {})", parameter="threshold", example=1.0),
    "pinball": _loss("mean pinball loss (quantile {})", parameter="quantile", example=0.9, aliases=("quantile",)),
}

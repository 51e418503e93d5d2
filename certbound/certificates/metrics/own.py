"""Losses and scores that the user, or the user's function, computes within a declared range."""

from certbound.certificates.metrics.description import FUTURE, Description
from certbound.trusted.certificates.quantity import Quantity


def _lacks_range(task: Quantity) -> str | None:
    option = "score_range" if task.name == "score" else "loss_range"
    return None if task.declared_range else f"{{{option}:pair}} is required. {FUTURE}"


DESCRIPTIONS = {
    "given": Description("expected loss", "values", fault=_lacks_range),
    "custom": Description("expected loss", fault=_lacks_range),
    "score": Description("expected score", "values", fault=_lacks_range),
}

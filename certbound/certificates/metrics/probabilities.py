"""Metrics of predicted probabilities, or of any scores that rank the rows."""

from certbound.certificates.metrics.description import Description
from certbound.trusted.certificates.metrics import MOST_LOG_LOSS
from certbound.trusted.certificates.quantity import Quantity


def _lacks_cap(task: Quantity) -> str | None:
    if 1e-3 <= (task.loss_cap or 0) <= MOST_LOG_LOSS:
        return None
    return (
        "The log loss has no upper limit, so no sample can bound it. Give {loss_cap}, from 0.001 to 100, to "
        "certify the capped loss: a cap of 7 counts any probability below 0.0009 as that."
    )


DESCRIPTIONS = {
    "roc_auc": Description("ROC AUC", "rankings", True, aliases=("auc", "roc_auc_score")),
    "brier": Description("Brier score", "probabilities", True, aliases=("brier_score", "brier_score_loss")),
    "log_loss": Description("log loss", "probabilities", True, fault=_lacks_cap),
}

"""The names of the losses and metrics, and what each takes. Their formulas are in `trusted/certificates/metrics.py`."""

from dataclasses import dataclass
from typing import Literal

from certbound.certificates.digits import show_given
from certbound.certificates.options import check_number
from certbound.errors import InputError
from certbound.trusted.certificates.metrics import METRICS

Takes = Literal["numbers", "classes", "probabilities", "rankings", "values"]


@dataclass(frozen=True)
class Description:
    """`takes` is what the predictions are. A metric that `needs_positive` is about one class, among `rows`."""

    title: str
    takes: Takes = "numbers"
    needs_positive: bool = False
    rows: str = ""
    parameter: str = ""
    example: float = 0.0


DESCRIPTIONS = {
    "squared": Description("mean squared error"),
    "absolute": Description("mean absolute error"),
    "lp": Description("mean of |error|^{}", parameter="p", example=1.5),
    "epsilon_insensitive": Description("mean ε-insensitive loss (ε = {})", parameter="epsilon", example=0.1),
    "huber": Description("mean Huber loss (threshold {})", parameter="threshold", example=1.0),
    "pinball": Description("mean pinball loss (quantile {})", parameter="quantile", example=0.9),
    "zero_one": Description("error rate", "classes"),
    "accuracy": Description("accuracy", "classes"),
    "balanced_accuracy": Description("balanced accuracy", "classes"),
    "precision": Description("precision", "classes", True, "predicted positive"),
    "recall": Description("recall", "classes", True, "positive"),
    "specificity": Description("specificity", "classes", True, "negative"),
    "f1": Description("F1 score", "classes", True, "positive or predicted positive"),
    "roc_auc": Description("ROC AUC", "rankings", True),
    "brier": Description("Brier score", "probabilities", True),
    "log_loss": Description("log loss", "probabilities", True),
    "error_quantile": Description("{} quantile of the absolute error", parameter="quantile", example=0.9),
    "given": Description("expected loss", "values"),
    "custom": Description("expected loss"),
    "score": Description("expected score", "values"),
}
LOSS_NAMES = ("squared", "absolute", "lp", "epsilon_insensitive", "huber", "pinball", "zero_one")
METRIC_NAMES = tuple(name for name in DESCRIPTIONS if name not in (*LOSS_NAMES, "given", "custom", "score"))
_ALIASES = {
    **dict.fromkeys(("mse", "l2", "squared_error", "mean_squared_error"), "squared"),
    **dict.fromkeys(("mae", "l1", "absolute_error", "mean_absolute_error"), "absolute"),
    **dict.fromkeys(("0_1", "zero_one_loss", "error_rate"), "zero_one"),
    **dict.fromkeys(("brier_score", "brier_score_loss"), "brier"),
    **{f"{name}_score": name for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc")},
    "quantile": "pinball",
    "auc": "roc_auc",
    "sensitivity": "recall",
    "recall_macro": "balanced_accuracy",
}


@dataclass(frozen=True)
class Loss:
    """A loss or metric by name, such as `Loss("huber", 1.0)`. The text "huber:1" means the same."""

    name: str
    parameter: float | None = None

    def __post_init__(self) -> None:
        if self.name not in DESCRIPTIONS:
            choices = ", ".join((*LOSS_NAMES, *METRIC_NAMES))
            raise InputError(f"There is no loss or metric {self.name!r:.60}. Choose from {choices}.")
        allowed, about = METRICS[self.name].parameters, DESCRIPTIONS[self.name]
        if allowed is None:
            if self.parameter is not None:
                raise InputError(f"{self.name} takes no parameter.")
            return
        if self.parameter is None:
            raise InputError(f'{self.name} needs its {about.parameter}, as in "{self.name}:{about.example}".')
        object.__setattr__(self, "parameter", check_number(self.parameter, about.parameter))
        low, high = allowed
        if not low <= self.parameter <= high:
            raise InputError(f"{self.name} needs {low:g} ≤ {about.parameter} ≤ {high:g}, not {self.parameter:g}.")

    @classmethod
    def parse(cls, text: str) -> "Loss":
        name, colon, parameter = text.partition(":")
        try:
            number = float(parameter) if colon else None
        except ValueError:
            raise InputError(f'{text!r:.60} needs a number after the colon, as in "huber:1".') from None
        name = name.strip().lower().replace("-", "_")
        return cls(_ALIASES.get(name, name), number)

    def __str__(self) -> str:
        return self.name if self.parameter is None else f"{self.name}:{show_given(self.parameter)}"

    @property
    def title(self) -> str:
        """What the certified figure is called."""
        return DESCRIPTIONS[self.name].title.format(show_given(self.parameter or 0.0))

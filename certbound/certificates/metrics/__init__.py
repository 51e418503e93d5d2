"""The losses and metrics by name. Each file here describes one family of them."""

from dataclasses import dataclass

from certbound.certificates.digits import show_given
from certbound.certificates.metrics import classification, own, probabilities, quantile, regression
from certbound.certificates.options import check_number
from certbound.errors import InputError
from certbound.trusted.certificates.metrics import METRICS

DESCRIPTIONS = {
    name: description
    for family in (regression, classification, probabilities, quantile, own)
    for name, description in family.DESCRIPTIONS.items()
}
LOSS_NAMES = (*regression.DESCRIPTIONS, "zero_one")
METRIC_NAMES = tuple(name for name in DESCRIPTIONS if name not in (*LOSS_NAMES, *own.DESCRIPTIONS))
_ALIASES = {alias: name for name, description in DESCRIPTIONS.items() for alias in description.aliases}


@dataclass(frozen=True)
class Loss:
    """A loss or metric by name, such as `Loss("huber", 1.0)`. The text "huber:1" means the same."""

    name: str
    parameter: float | None = None

    def __post_init__(self) -> None:
        if self.name not in DESCRIPTIONS:
            choices = ", ".join((*LOSS_NAMES, *METRIC_NAMES))
            averaged = " An average over classes is at least the worst class's figure, so certify each as positive."
            advice = averaged * self.name.endswith(("_macro", "_weighted", "_ovr"))
            raise InputError(f"There is no loss or metric {self.name!r:.60}. Choose from {choices}.{advice}")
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

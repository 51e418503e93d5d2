"""A user's options as the quantity to certify, with a message for each that is wrong or out of place."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NoReturn

from certbound.certificates.metrics import DESCRIPTIONS, Loss
from certbound.certificates.metrics.description import Description
from certbound.certificates.options import OptionError, check_count, check_positive, check_range
from certbound.errors import InputError
from certbound.keys import DECLARE_IT, key_of
from certbound.trusted.certificates.quantity import Quantity

LossLike = str | Loss | Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Task(Quantity):
    """`labels` are the classes of the columns of probabilities, in order, where the user or the model names them."""

    function: Callable[[Any, Any], Any] | None = field(default=None, compare=False, repr=False)
    labels: tuple[str, ...] = field(default=(), compare=False, repr=False)
    has_seen_positive: bool = field(default=False, compare=False, repr=False)

    @classmethod
    def of(
        cls,
        *,
        loss: LossLike | None = None,
        metric: str | Loss | None = None,
        y_range: Any = None,
        loss_cap: Any = None,
        loss_range: Any = None,
        positive: object = None,
        labels: Any = None,
        paired: bool = False,
        max_gap: Any = None,
        clustered: bool = False,
        max_cluster_size: Any = None,
        max_weight: Any = None,
    ) -> "Task":
        """The task for a user's options, all checked."""
        if loss is not None and metric is not None:
            raise OptionError("Give {loss} or {metric}, not both.")
        given = metric if loss is None else loss
        function = given if callable(given) else None
        named = (
            Loss("custom") if function else given if isinstance(given, Loss) else Loss.parse(str(given or "squared"))
        )
        range_name = "score_range" if named.name == "score" else "loss_range"
        task = cls(
            named.name,
            named.parameter,
            None if y_range is None else check_range(y_range, "y_range"),
            None if loss_cap is None else check_positive(loss_cap, "loss_cap"),
            None if loss_range is None else check_range(loss_range, range_name, 1e250),
            bool(paired),
            None if max_gap is None else check_positive(max_gap, "max_gap"),
            bool(clustered),
            None if max_cluster_size is None else check_count(max_cluster_size, "max_cluster_size"),
            None if max_weight is None else check_positive(max_weight, "max_weight"),
            None if positive is None else _class(positive),
            function=function,
            labels=() if labels is None else tuple(map(_class, labels)),
        )
        task._check_ranges()
        task._check_classes()
        task._check_design()
        return task

    @classmethod
    def like(cls, quantity: Quantity) -> "Task":
        return cls(**{item.name: getattr(quantity, item.name) for item in fields(Quantity)}, labels=quantity.classes)

    @property
    def loss(self) -> Loss:
        return Loss(self.name, self.parameter)

    @property
    def about(self) -> Description:
        return DESCRIPTIONS[self.name]

    @property
    def has_classes(self) -> bool:
        """Whether labels are only compared with each other, and so may be of any type."""
        return self.about.takes not in ("numbers", "values") and self.y_range is None

    @property
    def range_name(self) -> str:
        return "score_range" if self.name == "score" else "loss_range"

    def _refuse(self, message: str) -> NoReturn:
        raise OptionError(message.replace("NAME", self.name))

    def _check_ranges(self) -> None:
        values = self.metric.values
        if values == "error" and self.declared_range is not None:
            self._refuse("The range of the NAME loss follows from {y_range}. Give that, not {loss_range}.")
        if values != "given" and self.declared_range is not None:
            self._refuse("NAME takes no {loss_range}. Leave it out.")
        if self.y_range and self.name == "given":
            self._refuse("There is no loss 'given'. Pass your loss function itself, or use certify_losses.")
        if self.y_range and "y_range" not in self.metric.limits:
            self._refuse("NAME needs no range. Leave {y_range} out.")
        if self.loss_cap is not None and "loss_cap" not in self.metric.limits:
            self._refuse("{loss_cap} is for the built-in regression losses and log_loss. Leave it out.")
        if fault := self.about.fault(self):
            raise OptionError(fault)

    def _check_classes(self) -> None:
        if self.positive is not None and not self.about.needs_positive:
            self._refuse("NAME has no positive class. Leave {positive} out.")
        if self.labels and self.about.takes not in ("probabilities", "rankings"):
            self._refuse("{labels} names the columns of probabilities, which NAME does not take. Leave it out.")
        if len(set(self.labels)) < len(self.labels):
            self._refuse("{labels} has a class twice. Give each once.")

    def _check_design(self) -> None:
        if self.max_gap is not None and not (self.paired and self.metric.values == "error" and self.y_range):
            self._refuse("{max_gap} needs {y_range} and a built-in regression loss.")
        if self.max_cluster_size is not None and not self.clustered:
            self._refuse("{max_cluster_size} needs {cluster}, which says which rows belong together.")
        if self.clustered and self.max_weight:
            self._refuse("{weights} and {cluster} cannot be combined. Give each cluster one row with its total weight.")
        if self.metric.form != "mean" and (self.clustered or self.max_weight):
            self._refuse("NAME needs independent rows that count equally, so it takes no {cluster} or {weights}.")
        if self.name == "f1" and self.clustered and not self.max_cluster_size:
            self._refuse("F1 is not a mean over clusters. Give {max_cluster_size} to certify the F1 of all their rows.")

    def __getstate__(self) -> dict[str, Any]:
        # The user's function may be a lambda, which cannot be pickled, and a summary no longer needs it.
        return {**self.__dict__, "function": None}


def _class(value: object) -> str:
    if (key := key_of(value)) is None:
        raise InputError(f"{value!r:.60} marks a missing value. If it is a real class, {DECLARE_IT}.")
    return key

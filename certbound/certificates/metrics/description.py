"""What a metric's file supplies. Its formula for a row decides answers, and is in `trusted/certificates/metrics.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from certbound.trusted.certificates.quantity import Quantity

Takes = Literal["numbers", "classes", "probabilities", "rankings", "values"]
FUTURE = "It must hold for all future rows too, so take it from what the numbers mean, not from the data."


@dataclass(frozen=True)
class Description:
    """`takes` is what the predictions are. A metric that `needs_positive` is about one class, among `rows`.

    `fault` says what is wrong with a user's ranges and cap, if anything, as the template of an `OptionError`.
    """

    title: str
    takes: Takes = "numbers"
    needs_positive: bool = False
    rows: str = ""
    parameter: str = ""
    example: float = 0.0
    aliases: tuple[str, ...] = ()
    fault: Callable[[Quantity], str | None] = lambda _: None

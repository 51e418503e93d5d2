"""What a formula under a sum or an integral can see."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from certbound.trusted.formulas.expr import Expr
from certbound.trusted.formulas.functions import Number


@dataclass(frozen=True)
class Scope:
    """The variable `name` runs, and the others are as at `point`."""

    name: str
    point: Mapping[str, Number]
    compute: Callable[[Expr, Mapping[str, Number]], Number]

    def value(self, expr: Expr, at: Number | None = None) -> Number:
        return self.compute(expr, self.point if at is None else {**self.point, self.name: at})

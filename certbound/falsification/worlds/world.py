"""A finite law of (X, Y) with a finite class: everything that gives a statement's terms their values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class World:
    """Point i of the law is (inputs[i], labels[i]), with probability proportional to masses[i] > 0.

    Inputs are 0, 1, 2, ... Member j of the class predicts predictions[j][x], where None stands for E[Y | X = x];
    its code length is code[j], its loss at point i is losses[j][i], and as a linear predictor it has weights[j] and
    intercepts[j] on features[x]. functions[name][x] gives `of_input(name)`, and members[name] is the j of
    `member(name)`. `values` holds the parameters. Give only what the statement uses. A float stands for the decimal
    that it prints as.
    """

    inputs: Any
    labels: Any
    masses: Any
    predictions: Any = None
    code: Any = None
    losses: Any = None
    weights: Any = None
    intercepts: Any = None
    features: Any = None
    functions: Mapping[str, Any] = field(default_factory=dict)
    members: Mapping[str, int] = field(default_factory=dict)
    n: int = 1
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def class_size(self) -> int:
        tables = (self.predictions, self.code, self.losses, self.weights, self.intercepts)
        return next((len(table) for table in tables if table is not None), 1)

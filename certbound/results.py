"""What every result can do: say itself in a sentence, in full, and as data."""

import json
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any


def as_mathematics(thing: Any) -> str:
    """A `_repr_latex_`. The typesetter builds on all that it shows, so it is loaded only when a notebook asks."""
    return str(import_module("certbound.latex.notebook").latex(thing))


class Result(ABC):
    """The base of every answer. A dataclass that extends it needs `repr=False`."""

    @abstractmethod
    def explain(self) -> str:
        """The whole answer as text. It leads with the sentence that a reader will quote."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data, which `--json` prints."""

    def headline(self) -> str:
        return self.explain().partition("\n")[0]

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def __repr__(self) -> str:
        return self.explain()

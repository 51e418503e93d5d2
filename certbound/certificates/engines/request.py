"""What an engine is asked to summarise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from certbound.certificates.inputs.rules import Constant, place_of
from certbound.certificates.task import Task
from certbound.errors import InputError

# What errors call an array that has no column name.
_ARGUMENTS = {"label": "y", "prediction": "y_pred", "weight": "weights"}


@dataclass(frozen=True)
class Request:
    """`columns` has, for each role, its values, or with a table its name. Groups and probabilities may have several.

    With `scrutinise`, what only suggests a mistake is refused too: a range copied from the rows, or strange classes.
    """

    task: Task
    columns: Mapping[str, Any]
    scrutinise: bool = True
    names: Mapping[str, str] = field(default_factory=dict)

    def name(self, role: str) -> str:
        if role == "prediction" and self.task.about.takes == "values":
            return self.names.get(role, "scores" if self.task.name == "score" else "losses")
        return self.names.get(role, _ARGUMENTS.get(role, role))

    def takes_several(self, role: str) -> bool:
        return role in ("by", "score") or (
            role in self.task.roles and self.task.about.takes in ("probabilities", "rankings")
        )

    def places(self, available: Sequence[object]) -> dict[str, list[int]]:
        """Where each role's columns are in a table."""
        return {
            role: [place_of(name, role, available) for name in self._names_of(role)]
            for role, given in self.columns.items()
            if not isinstance(given, Constant)
        }

    def filled(self, values: Mapping[str, list[Any]]) -> "Request":
        """The request with these columns of a table in place of their names."""
        columns = {role: self._as_table(role, own) if len(own) > 1 else own[0] for role, own in values.items()}
        names = {role: " or ".join(self._names_of(role)) for role in values}
        return Request(self.task, {**self.columns, **columns}, self.scrutinise, names)

    def without(self, role: str) -> "Request":
        return replace(self, columns={other: given for other, given in self.columns.items() if other != role})

    def _as_table(self, role: str, columns: list[Any]) -> dict[str, Any]:
        if len(table := dict(zip(self._names_of(role), columns, strict=True))) < len(columns):
            raise InputError(f"A column is named twice in {self._names_of(role)!r:.200}. Name each once.")
        return table

    def _names_of(self, role: str) -> list[Any]:
        given = self.columns[role]
        return list(given) if self.takes_several(role) and isinstance(given, list | tuple) and given else [given]

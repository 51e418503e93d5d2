"""Relations joined by and, or, not, implies and iff."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NoReturn

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Operand, Relation

_PARTS = {"not": 1, "implies": 2, "iff": 2, "and": None, "or": None}

Group = tuple[Relation, ...]


@dataclass(frozen=True)
class Compound:
    op: str
    parts: tuple[Relation | Compound, ...]

    def __post_init__(self) -> None:
        if self.op not in _PARTS or not self.parts or _PARTS[self.op] not in (None, len(self.parts)):
            raise InputError(f"{self.op!r} does not join {len(self.parts)} relations.")

    @property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(part.free for part in self.parts))

    def map(self, change: Callable[[Expr], Expr]) -> Compound:
        return Compound(self.op, tuple(part.map(change) for part in self.parts))

    def subs(self, values: Mapping[str, Operand]) -> Compound:
        return self.map(lambda side: side.subs(values))

    def __bool__(self) -> NoReturn:
        raise InputError(f"{self} has no truth value until it is proved.")

    def __repr__(self) -> str:
        texts = [f"({part})" if isinstance(part, Compound) else str(part) for part in self.parts]
        return f"not {texts[0]}" if self.op == "not" else f" {self.op} ".join(texts)


Proposition = Relation | Compound


def relations_in(*propositions: Proposition) -> list[Relation]:
    return [leaf for one in propositions for leaf in (relations_in(*one.parts) if isinstance(one, Compound) else [one])]

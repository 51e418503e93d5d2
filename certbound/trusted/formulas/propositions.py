"""Relations joined by and, or, not, implies and iff.

A relation is true, false or undefined at a point, and the connectives are Kleene's: `or` is true if one part is true
and false if all are false, `and` is its mirror image, and `A implies B` is `not A or B`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product
from math import prod
from typing import NoReturn

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Operand, Relation

MOST_CASES = 1024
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


@lru_cache(maxsize=1024)
def _groups(proposition: Proposition, between: str, true: bool) -> list[Group]:
    """The proposition, or its negation, as groups with `between` between them and the other connective inside."""
    if isinstance(proposition, Relation):
        return [(proposition if true else proposition.negated(),)]
    op, parts = proposition.op, proposition.parts
    if op == "not":
        return _groups(parts[0], between, not true)
    if op == "implies":
        return _groups(Compound("or", (Compound("not", parts[:1]), parts[1])), between, true)
    if op == "iff":
        return _groups(Compound("and", (Compound("implies", parts), Compound("implies", parts[::-1]))), between, true)
    options = [_groups(part, between, true) for part in parts]
    is_outer = (op == between) == true
    if (sum if is_outer else prod)(map(len, options)) > MOST_CASES:
        raise InputError(f"The logic splits into more than {MOST_CASES:,} cases. Prove the parts separately.")
    groups = chain(*options) if is_outer else (chain(*choice) for choice in product(*options))
    return list(dict.fromkeys(tuple(dict.fromkeys(group)) for group in groups))


def cases_of(propositions: Iterable[Proposition]) -> list[Group]:
    """The propositions all hold exactly where, for some case, all its relations hold."""
    parts = tuple(propositions)
    return _groups(Compound("and", parts), "or", True) if parts else [()]


def clauses_of(propositions: Iterable[Proposition]) -> list[Group]:
    """The propositions all hold exactly where, in each clause, some relation holds."""
    return [clause for proposition in propositions for clause in _groups(proposition, "and", True)]

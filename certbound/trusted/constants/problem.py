"""The one question behind thresholds, minima and maxima: for which values of an unknown does a claim always hold?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from certbound.trusted.formulas.expr import Expr, Relation, fresh_name, var
from certbound.trusted.inequalities.ring import require

# Values for the quantified variables. One that mentions `Problem.far` is a path, followed as that variable grows.
Locus = Mapping[str, Expr]


def names_in(*formulas: Expr | Relation) -> frozenset[str]:
    return frozenset().union(*(formula.free for formula in formulas))


def unused_name(stem: str, taken: frozenset[str]) -> str:
    return fresh_name(stem, taken) if stem in taken else stem


@dataclass(frozen=True)
class Problem:
    """The claims are to hold for all values of the `quantified` variables that the assumptions allow."""

    claims: tuple[Relation, ...]
    unknown: str
    quantified: tuple[str, ...]
    assumptions: tuple[Relation, ...]
    integers: frozenset[str]
    is_optimum: bool = False  # its one claim then compares a formula, on the left, with the unknown

    def __post_init__(self) -> None:
        require(self.claims and all(claim.op[0] in "<>" for claim in self.claims), "an edge is that of inequalities")
        require(not (self.is_optimum and self.unknown in names_in(*self.assumptions)), "an optimum is restricted")

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(sorted(names_in(*self.claims, *self.assumptions) - {self.unknown, *self.quantified}))

    @cached_property
    def far(self) -> str:
        return unused_name("u", self.integers | {self.unknown, *self.quantified, *self.parameters})

    @cached_property
    def standing(self) -> tuple[Relation, ...]:
        """The assumptions about the unknown and the parameters alone."""
        return tuple(relation for relation in self.assumptions if relation.free.isdisjoint(self.quantified))

    @cached_property
    def ranges(self) -> tuple[Relation, ...]:
        """The assumptions that say where the quantified variables lie."""
        return tuple(relation for relation in self.assumptions if relation not in self.standing)

    def edge(self, side: int, value: Expr, strict: bool = False) -> Relation:
        """The unknown is above the value (side 1) or below it (side -1)."""
        return Relation(var(self.unknown), (">" if side > 0 else "<") + ("" if strict else "="), value)

    def fixed_at(self, name: str, value: Expr) -> Problem:
        """With the unknown or a parameter replaced by a value."""
        claims, assumptions = (tuple(r.subs({name: value}) for r in part) for part in (self.claims, self.assumptions))
        return replace(self, claims=claims, assumptions=assumptions)

    def opened(self, closed: Relation) -> Problem:
        """With one assumption made strict."""
        return replace(self, assumptions=tuple(replace(r, op=r.op[0]) if r == closed else r for r in self.assumptions))

    def relaxed(self) -> Problem:
        """A whole edge that depends on parameters is found among the reals, and then rounded."""
        return replace(self, integers=self.integers - {self.unknown}) if self.parameters else self

    def is_path(self, locus: Locus) -> bool:
        return self.far in names_in(*locus.values())

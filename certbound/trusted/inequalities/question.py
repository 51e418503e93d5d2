"""A claim under assumptions: which goals prove it, and what it does at a point."""

from dataclasses import dataclass
from functools import cached_property

from certbound.errors import InputError
from certbound.trusted.formulas.connectives import MOST_CASES, cases_of, clauses_of
from certbound.trusted.formulas.domain import domain_conditions, necessities
from certbound.trusted.formulas.expr import ZERO
from certbound.trusted.formulas.grammar import check_real
from certbound.trusted.formulas.propositions import Group, Proposition, relations_in
from certbound.trusted.inequalities.goals import Goal, Region, region
from certbound.trusted.inequalities.witness import Point, satisfies

FALSE = ZERO > ZERO


@dataclass(frozen=True)
class Question:
    """Are the claims defined and true at every point at which the assumptions are?"""

    claims: tuple[Proposition, ...]
    assumptions: tuple[Proposition, ...] = ()
    integers: frozenset[str] = frozenset()
    needs_example: bool = True  # if not, contradictory assumptions prove anything

    def __post_init__(self) -> None:
        if not self.claims:
            raise InputError('There is no claim. Give one such as "log(1 + x) <= x".')
        for relation in relations_in(*self.claims, *self.assumptions):
            check_real(relation)
        if len(self.cases) * len(self.clauses) > MOST_CASES:
            raise InputError(f"The claim splits into more than {MOST_CASES:,} cases. Prove the parts separately.")

    @cached_property
    def cases(self) -> list[Group]:
        return cases_of(self.assumptions)

    @cached_property
    def clauses(self) -> list[Group]:
        return clauses_of(self.claims)

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(part.free for part in (*self.claims, *self.assumptions)))

    def region(self, case: Group) -> Region:
        """An assumption speaks only of points at which it has a value, so what that takes is assumed too."""
        plain = region((relation for relation in case if not domain_conditions(relation.gap)), self.integers)
        implied = necessities(*(relation.gap for relation in case))
        return region((*case, *(need for need in implied if not plain.goal(need).is_evident())), self.integers)

    def admits(self, point: Point) -> bool:
        return point.keys() >= self.names and any(satisfies(point, case, self.integers) for case in self.cases)

    def __str__(self) -> str:
        given = [*map(str, self.assumptions), *(f"{name} an integer" for name in sorted(self.integers & self.names))]
        given += [] if self.needs_example or not self.assumptions else ["if there is such a point"]
        return "; ".join(map(str, self.claims)) + (f", for {'; '.join(given)}" if given else "")


def one_holds(where: Region, relations: Group) -> list[Goal]:
    """Each relation is defined where those before it are false, and where all the others are, the last is true."""
    goals: list[Goal] = []
    for relation in relations[:-1]:
        goals += where.defines(relation.gap)
        where = where.given(relation.negated())
    return [*goals, *where.establishes(relations[-1])]

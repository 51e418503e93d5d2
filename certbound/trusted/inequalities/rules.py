"""The rules of logic and algebra. A rule turns a goal into the goals that suffice for it, or raises Unproved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from certbound.trusted.formulas.balls import Undefined, holds, to_rational
from certbound.trusted.formulas.domain import is_integer
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, num, var
from certbound.trusted.formulas.functions import FUNCTIONS, call
from certbound.trusted.inequalities.boxes import count_boxes
from certbound.trusted.inequalities.goals import Goal, Region, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.z3_problem import Effort, Problem

_MOST_BOXES = 20_000


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Unproved(reason)


def simplified(where: Region, expr: Expr, op: str) -> list[Goal]:
    """Goals that show `expr op 0` for a formula that is not yet known to be defined."""
    return [*where.defines(expr), Goal(where, where.simplify(expr), op)]


class Rule(ABC):
    applies_to: tuple[str, ...] = (">=", ">", "==", "!=")

    @abstractmethod
    def premises(self, goal: Goal) -> list[Goal]:
        """Side conditions first, each of which may rely on those before it; the main premises last."""


@dataclass(frozen=True)
class Evident(Rule):
    def premises(self, goal: Goal) -> list[Goal]:
        require(goal.is_evident(), "the sign is not evident")
        return []


@dataclass(frozen=True)
class Numeric(Rule):
    """A relation between constants, decided in ball arithmetic."""

    def premises(self, goal: Goal) -> list[Goal]:
        try:
            require(
                not goal.simple.free and holds(Relation(goal.simple, goal.op, ZERO)), "the enclosure does not show it"
            )
        except Undefined as error:
            raise Unproved(str(error)) from None
        return []


@dataclass(frozen=True)
class Arithmetic(Rule):
    """z3 finds no point of the region at which the goal fails."""

    effort: Effort

    def premises(self, goal: Goal) -> list[Goal]:
        relations = [*goal.region.assumptions, goal.relation.negated()]
        problem = Problem(goal.region, relations, self.effort.tangents)
        require(goal.region.session.excludes(problem, relations, self.effort), "z3 did not show it")
        return []


@dataclass(frozen=True)
class Boxes(Rule):
    """The region lies in a box, on pieces of which the formula is positive."""

    ranges: tuple[tuple[str, Fraction, Fraction], ...]
    most: int
    applies_to = (">=", ">")

    def premises(self, goal: Goal) -> list[Goal]:
        box = {name: (to_rational(low), to_rational(high)) for name, low, high in self.ranges}
        require(box and goal.simple.free <= box.keys() and all(low < high for low, high in box.values()), "no box")
        cuts = [
            relation for relation in goal.region.assumptions if len(relation.free) > 1 and relation.free <= box.keys()
        ]
        count_boxes(goal.simple, cuts, box, min(self.most, _MOST_BOXES))
        sides = [side for name, low, high in self.ranges for side in (var(name) >= num(low), var(name) <= num(high))]
        return [goal.region.goal(side) for side in sides]


@dataclass(frozen=True)
class Cases(Rule):
    """The relation holds, or it does not."""

    relation: Relation

    def premises(self, goal: Goal) -> list[Goal]:
        cases = [Goal(goal.region.given(case), goal.expr, goal.op) for case in (self.relation, self.relation.negated())]
        return [*goal.region.defines(self.relation.gap), *cases]


@dataclass(frozen=True)
class Symmetry(Rule):
    """The relation may be assumed: a change of variables takes every other point to one with the same value."""

    relation: Relation
    values: tuple[tuple[str, Expr], ...]

    def premises(self, goal: Goal) -> list[Goal]:
        where, change = goal.region, dict(self.values)
        require(all(is_integer(change[name], where.integers) for name in where.integers & change.keys()), "not whole")
        inside, outside = where.given(self.relation), where.given(self.relation.negated())
        images = [*(relation.subs(change) for relation in inside.assumptions), goal.expr.subs(change).eq(goal.expr)]
        return [
            *where.defines(self.relation.gap),
            *outside.defines(*change.values()),
            *(need for image in images for need in outside.establishes(image)),
            Goal(inside, goal.expr, goal.op),
        ]


@dataclass(frozen=True)
class Assume(Rule):
    """Go on under these assumptions, each of which is an old one or is proved first."""

    assumptions: tuple[Relation, ...]

    def premises(self, goal: Goal) -> list[Goal]:
        lemmas, known = [], goal.region
        for relation in self.assumptions:
            if relation not in known.assumptions:
                lemmas += known.establishes(relation)
                known = known.given(relation)
        wider = region(self.assumptions, goal.region.integers)
        domain = [] if set(goal.region.assumptions) <= set(self.assumptions) else wider.defines(goal.expr)
        return [*lemmas, *domain, Goal(wider, goal.expr, goal.op)]


@dataclass(frozen=True)
class Substitute(Rule):
    """Replace the variable `name` by `value`, which equals it once `new` names the formula `meaning`."""

    name: str
    value: Expr
    new: str | None = None
    meaning: Expr = ZERO

    def premises(self, goal: Goal) -> list[Goal]:
        where, domain = goal.region, []
        if self.new is not None:
            require(self.new not in goal.free | where.integers | self.meaning.free, f"the name {self.new} is in use")
            where, domain = where.given(var(self.new).eq(self.meaning)), where.defines(self.meaning)
        require(self.name not in self.value.free, f"the value of {self.name} mentions {self.name}")
        # Unfolding the new name is sound, and leaves an identity in the old variables.
        equation = var(self.name).eq(self.value.subs({self.new: self.meaning}) if self.new else self.value)
        change = {self.name: self.value}
        after = region((relation.subs(change) for relation in where.assumptions), where.integers - {self.name})
        return [
            *domain,
            *goal.region.establishes(equation),
            Goal(after, after.simplify(goal.simple.subs(change)), goal.op),
        ]


@dataclass(frozen=True)
class Product(Rule):
    """The formula is `factor * rest`."""

    factor: Expr
    rest: Expr

    def premises(self, goal: Goal) -> list[Goal]:
        where = goal.region
        require(where.simplify(goal.expr - self.factor * self.rest) is ZERO, "the product is another formula")
        sign = [] if goal.op == "==" else [Goal(where, self.factor, goal.op)]
        return [*where.defines(self.factor, self.rest), *sign, Goal(where, self.rest, goal.op)]


@dataclass(frozen=True)
class Compare(Rule):
    """The formula is at least `smaller`. For a strict goal, `strict_first` says which of the two steps is strict."""

    smaller: Expr
    strict_first: bool = False
    applies_to = (">=", ">")

    def premises(self, goal: Goal) -> list[Goal]:
        where = goal.region
        first, second = (goal.op, ">=") if self.strict_first else (">=", goal.op)
        return [
            *where.defines(self.smaller),
            Goal(where, goal.expr - self.smaller, first),
            Goal(where, self.smaller, second),
        ]


@dataclass(frozen=True)
class Apply(Rule):
    """The formula is `larger - smaller`; compare their images under an increasing function, or their squares."""

    function: str
    larger: Expr
    smaller: Expr

    def premises(self, goal: Goal) -> list[Goal]:
        where = goal.region
        require(where.simplify(goal.expr - (self.larger - self.smaller)) is ZERO, "the difference is another formula")
        if self.function == "square":
            signs = [self.larger, self.smaller] if goal.op == "==" else [self.larger]
            sides = [premise for side in signs for premise in where.establishes(side >= 0)]
            return [*sides, *simplified(where, self.larger**2 - self.smaller**2, goal.op)]
        require(self.function in FUNCTIONS and FUNCTIONS[self.function].trend > 0, "the function is not increasing")
        return simplified(where, call(self.function, self.larger) - call(self.function, self.smaller), goal.op)


@dataclass(frozen=True)
class Generalize(Rule):
    """Replace terms by new variables, of which only the lemmas and what determines each term are kept."""

    names: tuple[tuple[Expr, str], ...]
    lemmas: tuple[Relation, ...] = ()

    def premises(self, goal: Goal) -> list[Goal]:
        where, new = goal.region, {term: var(name) for term, name in self.names}
        taken = goal.free.union(where.integers, add(*new).free, *(lemma.free for lemma in self.lemmas))
        require(len({name for _, name in self.names} - taken) == len(self.names), "a name is in use")
        needs, known = where.defines(*new), [*where.assumptions, *self.lemmas]
        needs += [need for lemma in self.lemmas for need in where.establishes(lemma)]
        for term in new:
            if term.op in FUNCTIONS and (facts := FUNCTIONS[term.op].implicit(term, *term.args)):
                needs += map(where.goal, FUNCTIONS[term.op].smooth(*term.args))
                known += facts
        whole = {name for term, name in self.names if is_integer(term, where.integers)}
        wider = region((relation.map(lambda side: side.replace(new)) for relation in known), where.integers | whole)
        general = goal.expr.replace(new)
        return [*needs, *wider.defines(general), Goal(wider, general, goal.op)]


@dataclass(frozen=True)
class Powers(Rule):
    """The formula is `high**q - low**p`: compare the bases and the exponents, and multiply nothing out."""

    low: Expr
    p: Expr
    high: Expr
    q: Expr
    strict_bases: bool = True  # for a strict goal, which of the two comparisons is strict
    applies_to = (">=", ">")

    @property
    def sides(self) -> tuple[Expr, ...]:
        return tuple(base if base in (ZERO, ONE) else base**n for base, n in ((self.low, self.p), (self.high, self.q)))

    def premises(self, goal: Goal) -> list[Goal]:
        where, (small, large) = goal.region, self.sides
        require(goal.expr is (large >= small).gap, "the difference is another formula")
        if self.p is self.q and self.p.op == "num" and self.p.label > 0 and self.p.label % 1 == 0:
            least = 1 if self.p.label % 2 else 2  # all odd powers order numbers alike, and so do all even ones
            return where.establishes(Relation(self.high**least, goal.op, self.low**least))
        by_bases, by_exponents = (goal.op, ">=") if self.strict_bases else (">=", goal.op)
        needs = [self.p > 0, self.q > 0, self.low >= 0, Relation(self.high, by_exponents, ZERO)]
        needs += [Relation((self.high - 1) * (self.q - self.p), by_exponents, ZERO)]
        needs += [Relation(self.high, by_bases, self.low)]
        return [premise for need in needs for premise in where.establishes(need)]


@dataclass(frozen=True)
class Addition(Rule):
    """Rewrite `term`, a function of `part` plus the rest, by its addition formula."""

    term: Expr
    part: Expr

    def premises(self, goal: Goal) -> list[Goal]:
        formula = FUNCTIONS[self.term.op].addition if self.term.op in FUNCTIONS else None
        if formula is None:
            raise Unproved(f"{self.term} has no addition formula")
        rewritten = goal.simple.replace({self.term: formula(self.part, self.term.args[0] - self.part)})
        return [*goal.region.defines(self.part), Goal(goal.region, goal.region.simplify(rewritten), goal.op)]

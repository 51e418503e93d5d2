"""The rules of logic and algebra. A rule turns a goal into the goals that suffice for it, or raises Unproved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from certbound.trusted.formulas.balls import holds
from certbound.trusted.formulas.domain import is_integer
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, var
from certbound.trusted.formulas.functions import FUNCTIONS
from certbound.trusted.inequalities.goals import Goal, Region, region
from certbound.trusted.inequalities.ring import Unproved, require
from certbound.trusted.inequalities.z3_problem import Effort, Problem


def simplified(where: Region, expr: Expr, op: str) -> list[Goal]:
    """Goals that show `expr op 0` for a formula that is not yet known to be defined."""
    return [*where.defines(expr), Goal(where, where.simplify(expr), op)]


class Rule(ABC):
    applies_to: tuple[str, ...] = (">=", ">", "==", "!=")

    @abstractmethod
    def premises(self, goal: Goal) -> list[Goal]:
        """Side conditions first, each of which may rely on those before it; the main premises last."""


@dataclass(frozen=True)
class Numeric(Rule):
    """A relation between constants, decided in ball arithmetic."""

    def premises(self, goal: Goal) -> list[Goal]:
        require(not goal.simple.free and holds(Relation(goal.simple, goal.op, ZERO)), "the enclosure does not show it")
        return []


@dataclass(frozen=True)
class Arithmetic(Rule):
    """z3 finds no point of the region at which the goal fails."""

    effort: Effort
    compared: tuple[tuple[Expr, Expr], ...] = ()  # values of a monotone function, whose order z3 is told of

    def premises(self, goal: Goal) -> list[Goal]:
        relations = [*goal.region.assumptions, goal.relation.negated()]
        problem = Problem(goal.region, relations, self.effort.tangents, self.compared)
        require(goal.region.session.excludes(problem, relations, self.effort), "z3 did not show it")
        return []


@dataclass(frozen=True)
class Cases(Rule):
    """The relation holds, or it does not."""

    relation: Relation

    def premises(self, goal: Goal) -> list[Goal]:
        cases = [Goal(goal.region.given(case), goal.expr, goal.op) for case in (self.relation, self.relation.negated())]
        return [*goal.region.defines(self.relation.gap), *cases]


@dataclass(frozen=True)
class Instance(Rule):
    """The goal is a general one at these values of its variables, which meet its assumptions.

    A variable with no value stands for itself. So with no values at all, this proves lemmas and drops assumptions.
    """

    assumptions: tuple[Relation, ...]
    expr: Expr
    values: tuple[tuple[str, Expr], ...] = ()

    def premises(self, goal: Goal) -> list[Goal]:
        where, values = goal.region, dict(self.values)
        # A goal speaks only of points at which its formula, and so its normal form, is defined.
        needs = where.defines(*(value for value in values.values() if value is not goal.expr))
        if (image := self.expr.subs(values)) is not goal.expr and image is not goal.simple:
            require(where.simplify(goal.expr - image) is ZERO, "the instance is another formula")
            needs += where.defines(image)
        whole = {name for name, value in values.items() if is_integer(value, where.integers)}
        general = region(self.assumptions, where.integers - values.keys() | whole)
        for assumption in self.assumptions:
            if (met := assumption.subs(values)) not in where.assumptions:
                is_defined_everywhere = not general.defines(assumption.gap)
                needs += [where.goal(met)] if is_defined_everywhere else where.establishes(met)
        return [*dict.fromkeys(needs), Goal(general, self.expr, goal.op)]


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
        changed = Goal(after, after.simplify(goal.simple.subs(change)), goal.op)
        return [*domain, *goal.region.establishes(equation), changed]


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

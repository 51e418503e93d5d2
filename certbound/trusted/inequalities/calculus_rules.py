"""The rules that follow one variable along an interval: monotonicity, concavity and induction."""

from dataclasses import dataclass

from certbound.trusted.formulas.calculus import NotDifferentiable, derivative, is_continuous, smoothness_conditions
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.expr import ONE, Expr, Relation, num, oo, var
from certbound.trusted.inequalities.asymptotics import limit
from certbound.trusted.inequalities.goals import Goal, Region, region
from certbound.trusted.inequalities.ring import Unproved, require
from certbound.trusted.inequalities.rules import Rule, simplified


@dataclass(frozen=True)
class End:
    """One end of an interval. The formula's value there is taken by substitution, or as a limit."""

    at: Expr
    by_limit: bool = False

    @property
    def is_limit(self) -> bool:
        return self.by_limit or is_infinite(self.at)

    def value(self, where: Region, expr: Expr, name: str, side: int) -> Expr:
        """Unless it is a limit, the caller must still show that the value is defined."""
        return limit(where, expr, name, self.at, side) if self.is_limit else expr.subs({name: self.at})


def slope(where: Region, expr: Expr, name: str) -> tuple[list[Goal], Expr]:
    """Goals that make `expr` differentiable throughout the region and continuous up to its edge, and the derivative."""
    require(is_continuous(expr, name), f"the formula may jump as {name} moves")
    try:
        result = derivative(expr, name)
    except NotDifferentiable as error:
        raise Unproved(str(error)) from None
    smooth = [where.goal(need) for need in smoothness_conditions(expr, name)]
    return [*where.defines(expr), *smooth], where.simplify(result)


@dataclass(frozen=True)
class Along(Rule):
    """A rule for which `name` lies between two ends that do not depend on it."""

    name: str
    lower: End
    upper: End

    def frame(self, goal: Goal) -> tuple[list[Goal], Region]:
        """The goals that place the variable between the ends, and the region of the other variables."""
        low, high = self.lower.at, self.upper.at
        require(self.name not in low.free | high.free and low is not oo and high is not -oo, "the ends are not fixed")
        others = goal.region.without(self.name)
        placed = [need for bound in self.between("=") for need in goal.region.establishes(bound)]
        if is_infinite(low) or is_infinite(high):
            return [*placed, *others.defines(*(end for end in (low, high) if not is_infinite(end)))], others
        # A one-sided limit says nothing of an interval that is a single point.
        apart = self.lower.by_limit or self.upper.by_limit or goal.region.goal(low < high).is_evident()
        order = Relation(low, "<" if apart else "<=", high)
        others = others if not order.free else others.given(order)
        return [*placed, goal.region.goal(order), *others.defines(low, high)], others

    def between(self, closed: str) -> list[Relation]:
        ends = ((">", self.lower.at), ("<", self.upper.at))
        return [Relation(var(self.name), op + closed, end) for op, end in ends if not is_infinite(end)]

    def at_end(self, others: Region, expr: Expr, side: int, op: str) -> list[Goal]:
        """Goals for the sign of `expr` at the lower end (side 1) or the upper end (side -1)."""
        value = (self.lower if side > 0 else self.upper).value(others, expr, self.name, side)
        return simplified(others, num(1 if value is oo else -1) if is_infinite(value) else value, op)


@dataclass(frozen=True)
class Monotone(Along):
    """The goal holds at one end, and the formula does not decrease as the variable leaves that end."""

    side: int = 1  # 1 starts from the lower end, -1 from the upper
    strict_slope: bool = False  # a strict goal then needs only equality at the end
    applies_to = (">=", ">", "==")

    def change(self, others: Region, expr: Expr) -> tuple[list[Goal], Region, Expr]:
        inside = others.given(*self.between(""))
        needs, rate = slope(inside, expr, self.name)
        return needs, inside, rate

    def premises(self, goal: Goal) -> list[Goal]:
        require(self.side in (1, -1), "no such end")
        placed, others = self.frame(goal)
        needs, inside, rate = self.change(others, goal.simple)
        start_op, rate_op = goal.op, goal.op.replace(">=", ">").replace(">", ">=")
        if self.strict_slope and goal.op == ">":
            start_op, rate_op, start = ">=", ">", (self.lower if self.side > 0 else self.upper).at
            placed += [] if is_infinite(start) else [goal.region.goal(var(self.name).ne(start))]
        rising = Goal(inside, inside.simplify(self.side * rate), rate_op)
        return [*placed, *needs, *self.at_end(others, goal.simple, self.side, start_op), rising]


@dataclass(frozen=True)
class Induction(Monotone):
    """The same for an integer, with the difference between neighbours in place of the derivative."""

    def frame(self, goal: Goal) -> tuple[list[Goal], Region]:
        integers = goal.region.integers
        ends = (self.lower, self.upper)
        whole = all(is_infinite(end.at) or (is_integer(end.at, integers) and not end.by_limit) for end in ends)
        require(self.name in integers and whole, "induction needs an integer between integers")
        return super().frame(goal)

    def change(self, others: Region, expr: Expr) -> tuple[list[Goal], Region, Expr]:
        every = region((*others.assumptions, *self.between("=")), others.integers | {self.name})
        inside = every if self.upper.at is oo else every.given(var(self.name) <= self.upper.at - 1)
        return every.defines(expr), inside, expr.subs({self.name: var(self.name) + 1}) - expr


@dataclass(frozen=True)
class Concave(Along):
    """The derivative is `weight` > 0 times a function that does not increase, so the least value is at an end."""

    weight: Expr = ONE
    strict_bend: bool = False  # a strict goal then needs only equality at the ends
    applies_to = (">=", ">")

    def premises(self, goal: Goal) -> list[Goal]:
        placed, others = self.frame(goal)
        inside = others.given(*self.between(""))
        needs, rate = slope(inside, goal.simple, self.name)
        more_needs, bend = slope(inside, inside.simplify(rate / self.weight), self.name)
        end_op, bend_op = (">=", ">") if self.strict_bend else (goal.op, ">=")
        placed += map(goal.region.goal, self.between("") if self.strict_bend else [])
        ends = [need for side in (1, -1) for need in self.at_end(others, goal.simple, side, end_op)]
        falling = Goal(inside, inside.simplify(-bend), bend_op)
        return [*placed, *needs, *inside.establishes(self.weight > 0), *more_needs, *ends, falling]

"""The rules for sums and integrals: convergence, comparison, ranges, changes of variable and telescoping."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from certbound.trusted.formulas.balls import Undecided, Undefined, enclose
from certbound.trusted.formulas.calculus import is_continuous
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.expr import Expr, Relation, add, oo, var
from certbound.trusted.inequalities.asymptotics import is_integrable
from certbound.trusted.inequalities.calculus_rules import End, slope
from certbound.trusted.inequalities.goals import CONVERGES, Goal, Region
from certbound.trusted.inequalities.ring import require
from certbound.trusted.inequalities.rules import Rule, simplified


def _apart(where: Region, lower: Expr, upper: Expr, op: str = "<") -> list[Goal]:
    """That a range is not empty, as a strict comparison or a one-sided limit needs."""
    return [] if is_infinite(lower) or is_infinite(upper) else where.establishes(Relation(lower, op, upper))


@dataclass(frozen=True)
class Converges(Rule):
    """At each end the body is defined, or of an order that is integrable. Between the ends it is known defined."""

    applies_to = (CONVERGES,)

    def premises(self, goal: Goal) -> list[Goal]:
        total, where = goal.expr, goal.region
        name, body, inside = where.inside(total, goal.free)
        body = inside.simplify(body)
        needs: list[Goal] = []
        settled = total.op == "Sum" or is_continuous(body, name)
        for end, side in ((total.args[1], 1), (total.args[2], -1)):
            if not is_infinite(end) and total.op == "Sum":
                continue
            forms = [[body], *([body.args] if body.op == "add" else [])]  # the orders of its terms may not compare
            if not any(all(is_integrable(where, part, name, end, side) for part in parts) for parts in forms):
                settled &= not is_infinite(end)
                needs += [] if is_infinite(end) else where.defines(body.subs({name: end}))
        if not total.free and (needs or not settled):
            with suppress(Undecided, Undefined):
                enclose(total, bits=64)
                return []
        require(settled, f"{total} is not shown to converge")
        return needs


@dataclass(frozen=True)
class Dominated(Rule):
    """The size of the body is at most `majorant`, whose total converges."""

    majorant: Expr  # in the variable that `Region.inside` names
    applies_to = (CONVERGES,)

    def premises(self, goal: Goal) -> list[Goal]:
        total, where = goal.expr, goal.region
        name, body, inside = where.inside(total, goal.free)
        require(total.op == "Sum" or is_continuous(inside.simplify(body), name), "the integrand may jump")
        larger = Expr(total.op, (self.majorant, *total.args[1:]), binds=name)
        return [*where.defines(larger), Goal(inside, self.majorant - abs(body), ">=")]


@dataclass(frozen=True)
class Estimate(Rule):
    """Replace a sum or an integral by a value that it equals, or that bounds it on the side that matters."""

    total: Expr
    op: str  # of the total to the value
    ops: ClassVar[tuple[str, ...]] = ("==", "<=", ">=")

    @abstractmethod
    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        """The value, and the goals that show how the total compares with it."""

    def region(self, goal: Goal) -> Region:
        """Where the value is to be considered."""
        return goal.region

    def premises(self, goal: Goal) -> list[Goal]:
        where = self.region(goal)
        require(self.total.binds and self.total in goal.simple.outer_subterms(), "the goal has no such total")
        require(self.op in self.ops, "the rule gives no such comparison")
        needs, value = self.value(goal)
        needs += where.defines(value)
        replaced = goal.simple.replace({self.total: value})
        if self.op == "==":
            return [*needs, *simplified(where, replaced, goal.op)]
        require(goal.op in (">=", ">"), "a bound proves only an inequality")
        bound = Relation(self.total, self.op, value)
        first, second = (goal.op, ">=") if bound.strict else (">=", goal.op)
        needs += [*where.defines(replaced), Goal(where.given(bound), goal.simple - replaced, first)]
        return [*needs, *simplified(where, replaced, second)]

    def termwise(self, inside: Region, body: Expr, other: Expr) -> list[Goal]:
        claim = inside.goal(Relation(body, self.op, other))
        return simplified(inside, claim.expr, claim.op)


@dataclass(frozen=True)
class Divide(Estimate):
    """Cut the range in two. With `at` above it (side 1) or below it (-1), extend it and subtract what is gained.

    That both parts are defined includes that `at` lies where it is said to.
    """

    at: Expr
    side: int = 0

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        (body, lower, upper), at = self.total.args, self.at
        over = partial(self.total.with_args, body)
        is_sum = self.total.op == "Sum"
        if self.side > 0:
            return [], over(lower, at) - over(upper + int(is_sum), at)
        if self.side < 0:
            return [], over(at, upper) - over(at, lower - int(is_sum))
        return [], over(lower, at) + over(at + 1 if is_sum else at, upper)


@dataclass(frozen=True)
class Termwise(Estimate):
    """Compare the body with a weighted sum of the bodies of other totals over the same range; with none, with 0."""

    parts: tuple[tuple[Expr, Expr], ...] = ()  # (weight, total)
    ops = ("==", "<=", ">=", "<", ">")

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        value = add(*(weight * part for weight, part in self.parts))
        name, body, inside = goal.region.inside(self.total, goal.free | value.free)
        alike = all((part.op, part.args[1:]) == (self.total.op, self.total.args[1:]) for _, part in self.parts)
        require(alike, "the ranges differ")
        other = add(*(weight * part.args[0].subs({str(part.binds): var(name)}) for weight, part in self.parts))
        needs, (_, lower, upper) = self.termwise(inside, body, other), self.total.args
        if "=" not in self.op:
            needs = [*_apart(goal.region, lower, upper, "<=" if self.total.op == "Sum" else "<"), *needs]
        return needs, value


@dataclass(frozen=True)
class ChangeVariable(Estimate):
    """The old variable is `old`, which rises (side 1) or falls through the range as the new one passes its ends."""

    old: Expr  # in the variable that `Region.inside` names
    lower: End
    upper: End
    side: int = 1

    def changed(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, low, high = goal.region, self.lower.at, self.upper.at
        name, body, _ = where.inside(self.total, goal.free)
        require(self.side in (1, -1) and name not in low.free | high.free, "the new range is not fixed")
        body, frame = body.subs({name: self.old}), Expr(self.total.op, (self.old, low, high), binds=name)
        if self.total.op == "Sum":
            shift = where.simplify(self.old - self.side * var(name))
            require(name not in shift.free and is_integer(shift, where.integers), "an index is shifted or reflected")
            return [], frame.with_args(body, low, high)
        inside = where.inside(frame, goal.free)[2]
        needs, rate = slope(inside, self.side * self.old, name)
        return [*needs, Goal(inside, rate, ">")], frame.with_args(body * rate, low, high)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, (needs, total) = goal.region, self.changed(goal)
        needs += _apart(where, self.lower.at, self.upper.at) if self.lower.by_limit or self.upper.by_limit else []
        for end, side, wanted in zip((self.lower, self.upper), (1, -1), self.total.args[1:][:: self.side], strict=True):
            reached = end.value(where, self.old, str(total.binds), side)
            if is_infinite(reached) or is_infinite(wanted):
                require(reached is wanted, "the new range is another one")
            else:
                needs += where.establishes(reached.eq(wanted))
        return needs, total


@dataclass(frozen=True)
class IntegralTest(Estimate):
    """Each term compares with a monotone `curve` there, and so with its integral over the step before or after."""

    curve: Expr  # in the variable that `Region.inside` names
    before: bool
    ops = ("<=", ">=")

    def integral(self, name: str) -> Expr:
        _, lower, upper = self.total.args
        shifted = (lower - 1, upper) if self.before else (lower, upper + 1)
        ends = (end if is_infinite(end) else moved for end, moved in zip((lower, upper), shifted, strict=True))
        return Expr("Integral", (self.curve, *ends), binds=name)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        require(self.total.op == "Sum", "the test bounds a sum")
        name, body, inside = goal.region.inside(self.total, goal.free)
        between = goal.region.inside(self.integral(name), goal.free)[2]
        needs, rate = slope(between, self.curve, name)
        trend = between.simplify(-rate if (self.op == "<=") == self.before else rate)
        return [*self.termwise(inside, body, self.curve), *needs, Goal(between, trend, ">=")], self.integral(name)


@dataclass(frozen=True)
class Telescope(Estimate):
    """Compare the body with the derivative of `primitive`, or for a sum with its difference between neighbours."""

    primitive: Expr  # in the variable that `Region.inside` names
    by_limit: tuple[bool, bool] = (False, False)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, (_, lower, upper) = goal.region, self.total.args
        name, body, inside = where.inside(self.total, goal.free)
        needs: list[Goal] = []
        if self.total.op == "Sum":
            require(not any(self.by_limit), "a sum ends at integers")
            rate = self.primitive.subs({name: var(name) + 1}) - self.primitive
            upper = upper if upper is oo else upper + 1
        else:
            needs, rate = slope(inside, self.primitive, name)
            needs += _apart(where, lower, upper) if any(self.by_limit) else []
        first = End(lower, self.by_limit[0]).value(where, self.primitive, name, 1)
        last = End(upper, self.by_limit[1]).value(where, self.primitive, name, -1)
        require(not is_infinite(first) and not is_infinite(last), "the primitive has no finite limit")
        return [*needs, *self.termwise(inside, body, rate)], add(last, -first)

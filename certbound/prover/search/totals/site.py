"""One sum or integral of a goal, and what the moves read off it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from certbound.formula import ONE, ZERO, Expr, derivative, mul, num, var
from certbound.prover.search.goal_features import Move, functions_in
from certbound.prover.search.sampling import has_totals, samples, signs
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.sum_rules import Divide, Estimate, Termwise

_HIGHEST_DEGREE = 4


@dataclass(frozen=True)
class Site:
    goal: Goal
    total: Expr
    name: str  # of its variable
    body: Expr
    inside: Region

    @staticmethod
    def of(goal: Goal, total: Expr) -> Site:
        return Site(goal, total, *goal.region.inside(total, goal.free))

    @property
    def where(self) -> Region:
        return self.goal.region

    @property
    def variable(self) -> Expr:
        return var(self.name)

    @property
    def lower(self) -> Expr:
        return self.total.args[1]

    @property
    def upper(self) -> Expr:
        return self.total.args[2]

    @property
    def is_sum(self) -> bool:
        return self.total.op == "Sum"

    @cached_property
    def op(self) -> str:
        """How the total must compare with whatever takes its place."""
        if self.goal.op == "==":
            return "=="
        effect = self.where.simplify(self.goal.simple.replace({self.total: self.total + 1}) - self.goal.simple)
        return "<=" if -1 in signs(effect, samples(self.where, self.goal.expr)[:2]) else ">="

    @cached_property
    def bound(self) -> Expr | None:
        """What the goal compares the total with, if it is linear in it and has no other."""
        at_zero, at_one = (self.goal.simple.replace({self.total: value}) for value in (ZERO, ONE))
        with suppress(Unproved):
            if not has_totals(at_zero) and (bound := self.where.simplify(at_zero / (at_zero - at_one))) is not ZERO:
                return bound
        return None

    @cached_property
    def kinks(self) -> list[Expr]:
        return [node for node in self.inside.simplify(self.body).outer_subterms() if node.op == "Abs"]

    @cached_property
    def smooth_body(self) -> Expr | None:
        """Without Abs, Min and Max, if each seems to keep to one formula."""
        sides = {kink: signs(kink.args[0], samples(self.inside, kink)) for kink in self.kinks}
        if any(len(side) != 1 for side in sides.values()):
            return None
        unfolded = {kink: min(side) * kink.args[0] for kink, side in sides.items()}
        return self.inside.simplify(self.inside.simplify(self.body).replace(unfolded)) if sides else self.body

    def with_body(self, body: Expr) -> Expr:
        return Expr(self.total.op, (body, self.lower, self.upper), binds=self.name)

    def between(self, lower: Expr, upper: Expr) -> Expr:
        """The total over another range, as a normal form has it."""
        return self.where.simplify(self.total.with_args(self.total.args[0], lower, upper))

    def apart(self, body: Expr) -> tuple[Expr, Expr]:
        """The factors of a body that stay fixed, and the total of the others."""
        coefficient, factors = self.inside.factors(body)
        fixed, moving = (
            mul(*(f.base ** num(f.power) for f in factors if (self.name in f.base.free) == moves))
            for moves in (False, True)
        )
        sign = min(signs(moving, samples(self.inside, moving)[:1]), default=1)
        return self.inside.simplify(num(sign * coefficient) * fixed), self.with_body(
            self.inside.simplify(sign * moving)
        )


@lru_cache(maxsize=256)
def sites(goal: Goal) -> list[Site]:
    """Those that are not mere numbers come first."""
    totals = [node for node in goal.simple.outer_subterms() if node.binds]
    return [Site.of(goal, total) for total in sorted(totals, key=lambda total: not total.free)]


def in_turn(*rules: Estimate, cost: int = 0) -> Move:
    """One rule after the other. A sum that has been written out needs none."""
    first, *rest = (rule for rule in rules if rule.total.binds)
    return Move(first, cost, (in_turn(*rest),) if rest else ())


def only_term(where: Region, total: Expr, at: Expr, cost: int = 0) -> Move:
    """Cut one term out of a sum, and drop the others, which are not negative."""
    body, lower, upper = total.args
    head, before, after = (
        where.simplify(total.with_args(body, *ends)) for ends in ((lower, at), (lower, at - 1), (at + 1, upper))
    )
    cuts = [Divide(total, "==", at)] * (at is not upper) + [Divide(head, "==", at - 1)]
    return in_turn(*cuts, Termwise(before, ">="), Termwise(after, ">="), cost=cost)


def coefficients(where: Region, expr: Expr, name: str) -> tuple[Expr, ...]:
    """Those of a polynomial in `name`, lowest first; none if `expr` is not one of low degree."""
    slopes = [where.simplify(expr)]
    while name in slopes[-1].free:
        if len(slopes) > _HIGHEST_DEGREE or any(name in node.free for node in functions_in(slopes[0])):
            return ()
        slopes.append(where.simplify(derivative(slopes[-1], name) / len(slopes)))
    return tuple(where.simplify(slope.subs({name: 0})) for slope in slopes)


def polynomial_part(where: Region, body: Expr, name: str) -> Expr:
    above = [factor for factor in where.factors(body)[1] if factor.power > 0 and factor.power % 1 == 0]
    return mul(*(f.base ** num(f.power) for f in above if len(coefficients(where, f.base, name)) > 1))

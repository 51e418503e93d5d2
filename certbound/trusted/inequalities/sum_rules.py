"""The rules for sums and integrals: convergence, telescoping and antiderivatives, and a few classical values."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certbound.trusted.formulas.balls import Undecided, Undefined, enclose
from certbound.trusted.formulas.calculus import derivative, is_continuous
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, fresh_name, num, oo, pi, var
from certbound.trusted.formulas.functions import binomial, call, exp, factorial, log
from certbound.trusted.inequalities.asymptotics import is_integrable
from certbound.trusted.inequalities.calculus_rules import End, slope
from certbound.trusted.inequalities.goals import CONVERGES, Goal, Region
from certbound.trusted.inequalities.rules import Rule, require, simplified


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
            if not is_integrable(where, body, name, end, side):
                settled &= not is_infinite(end)
                needs += [] if is_infinite(end) else where.defines(body.subs({name: end}))
        if not total.free and (needs or not settled):
            try:
                enclose(total, bits=64)
                return []
            except (Undecided, Undefined):
                pass
        require(settled, f"{total} is not shown to converge")
        return needs


@dataclass(frozen=True)
class Estimate(Rule):
    """Replace a sum or an integral by a value that it equals, or that bounds it on the side that matters."""

    total: Expr
    op: str  # of the total to the value: "==", "<=" or ">="

    @abstractmethod
    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        """The value, and the goals that show how the total compares with it."""

    def premises(self, goal: Goal) -> list[Goal]:
        where = goal.region
        require(self.total.binds and self.total in goal.simple.outer_subterms(), "the goal has no such total")
        needs, value = self.value(goal)
        needs += where.defines(value)
        replaced = goal.simple.replace({self.total: value})
        if self.op != "==":
            require(self.op in ("<=", ">=") and goal.op in (">=", ">"), "a bound proves only an inequality")
            bounded = where.given(Relation(self.total, self.op, value))
            needs += [*where.defines(replaced), Goal(bounded, goal.simple - replaced, ">=")]
        return [*needs, *simplified(where, replaced, goal.op)]

    def termwise(self, inside: Region, body: Expr, other: Expr) -> list[Goal]:
        claim = inside.goal(Relation(body, self.op, other))
        return simplified(inside, claim.expr, claim.op)


@dataclass(frozen=True)
class Divide(Estimate):
    """Cut the range in two. That both parts are defined includes that the cut lies within the range."""

    at: Expr

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        body, lower, upper = self.total.args
        require(not is_infinite(self.at), "the cut is not finite")
        second = self.at + 1 if self.total.op == "Sum" else self.at
        return [], self.total.with_args(body, lower, self.at) + self.total.with_args(body, second, upper)


@dataclass(frozen=True)
class Telescope(Estimate):
    """Compare the body with the derivative of `primitive`, or for a sum with its difference between neighbours."""

    primitive: Expr  # in the variable that `Region.inside` names
    by_limit: tuple[bool, bool] = (False, False)
    kept: int = 0  # leading terms of a sum that are added as they are

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, (body, lower, upper) = goal.region, self.total.args
        finite = not is_infinite(lower) and not is_infinite(upper)
        needs, head = [], []
        if self.kept:
            require(self.total.op == "Sum" and self.kept > 0 and not is_infinite(lower), "no leading terms")
            head = [body.subs({str(self.total.binds): lower + i}) for i in range(self.kept)]
            lower = where.simplify(lower + self.kept)
            needs += [where.goal(upper >= lower - 1)] if finite else []
        name, body, inside = where.inside(self.total.with_args(body, lower, upper), goal.free)
        if self.total.op == "Sum":
            require(not any(self.by_limit), "a sum ends at integers")
            rate = self.primitive.subs({name: var(name) + 1}) - self.primitive
            upper = upper if upper is oo else upper + 1
        else:
            smooth, rate = slope(inside, self.primitive, name)
            needs += [*smooth, *([where.goal(lower < upper)] if finite and any(self.by_limit) else [])]
        first = End(lower, self.by_limit[0]).value(where, self.primitive, name, 1)
        last = End(upper, self.by_limit[1]).value(where, self.primitive, name, -1)
        require(not is_infinite(first) and not is_infinite(last), "the primitive has no finite limit")
        return [*needs, *self.termwise(inside, body, rate)], add(*head, last, -first)


@dataclass(frozen=True)
class Identity:
    """A classical total: `body` over the range is `value`, provided that the conditions hold."""

    op: str
    lower: Expr
    upper: Callable[..., Expr]
    body: Callable[..., Expr]  # (variable, *parameters); the others take the parameters alone
    value: Callable[..., Expr]
    conditions: Callable[..., Sequence[Relation]] = lambda *_: ()
    is_power_series: bool = False  # in its last parameter

    def moment(self, order: int, parameters: Sequence[Expr]) -> Expr:
        """The total of k**order times the body. In a power series, x d/dx multiplies term k by k."""
        if not order:
            return self.value(*parameters)
        require(self.is_power_series, "only a power series has moments")
        x = var(fresh_name("x", add(*parameters).free))
        total = self.value(*parameters[:-1], x)
        for _ in range(order):
            total = x * derivative(total, x.label)
        return total.subs({x.label: parameters[-1]})


def _gamma(x: Expr) -> Expr:
    return call("gamma", x)


IDENTITIES = {
    "Euler's gamma integral": Identity(
        "Integral",
        ZERO,
        lambda *_: oo,
        lambda t, a, c, p: t**a * exp(-c * t**p),
        lambda a, c, p: _gamma((a + 1) / p) / (p * c ** ((a + 1) / p)),
        lambda a, c, p: [a > -1, c > 0, p > 0],
    ),
    "Euler's gamma integral in logarithms": Identity(
        "Integral",
        ZERO,
        lambda a, s, p: a,
        lambda t, a, s, p: t**s * log(a / t) ** p,
        lambda a, s, p: a ** (s + 1) * _gamma(p + 1) / (s + 1) ** (p + 1),
        lambda a, s, p: [a > 0, s > -1, p > -1],
    ),
    "Euler's beta integral": Identity(
        "Integral",
        ZERO,
        lambda *_: ONE,
        lambda t, a, b: t**a * (1 - t) ** b,
        lambda a, b: _gamma(a + 1) * _gamma(b + 1) / _gamma(a + b + 2),
        lambda a, b: [a > -1, b > -1],
    ),
    "the exponential series": Identity(
        "Sum", ZERO, lambda x: oo, lambda k, x: x**k / factorial(k), exp, is_power_series=True
    ),
    "the logarithmic series": Identity(
        "Sum",
        ONE,
        lambda x: oo,
        lambda k, x: x**k / k,
        lambda x: -log(1 - x),
        lambda x: [x > -1, x < 1],
        is_power_series=True,
    ),
    "the binomial theorem": Identity(
        "Sum",
        ZERO,
        lambda n, x: n,
        lambda k, n, x: binomial(n, k) * x**k,
        lambda n, x: (1 + x) ** n,
        lambda n, x: [n >= 0],
        is_power_series=True,
    ),
    "Euler's sum of 1/k**2": Identity("Sum", ONE, lambda: oo, lambda k: 1 / k**2, lambda: pi**2 / 6),
    "Euler's sum of 1/k**4": Identity("Sum", ONE, lambda: oo, lambda k: 1 / k**4, lambda: pi**4 / 90),
}


@dataclass(frozen=True)
class Classical(Estimate):
    """Compare the body with a polynomial times a classical one. An upper bound may cover part of its range."""

    identity: str
    weights: tuple[Expr, ...]  # the polynomial's coefficients, lowest first
    parameters: tuple[Expr, ...]

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, known, (_, lower, upper) = goal.region, IDENTITIES[self.identity], self.total.args
        name, body, inside = where.inside(self.total, goal.free)
        end = known.upper(*self.parameters)
        fixed = all(name not in part.free for part in (*self.weights, *self.parameters))
        require(known.op == self.total.op and fixed, "the identity is of another kind")
        require(end is oo or known.op == "Integral" or is_integer(end, where.integers), "a sum ends at an integer")
        skipped = Fraction(-1) if lower.op != "num" else lower.label - known.lower.label
        require(skipped in range(10 if known.op == "Sum" else 1), "the identity starts elsewhere")
        weights = list(enumerate(self.weights))
        term = add(*(weight * var(name) ** order for order, weight in weights)) * known.body(
            var(name), *self.parameters
        )
        needs = [need for condition in known.conditions(*self.parameters) for need in where.establishes(condition)]
        if end is not oo:
            needs += where.establishes(end >= lower - 1)
        if upper is not end:
            require(self.op == "<=" and upper is not oo, "the identity ends elsewhere")
            needs += [] if end is oo else [where.goal(upper <= end)]
            needs += where.inside(self.total.with_args(self.total.args[0], lower, end), goal.free)[2].establishes(
                term >= 0
            )
        missing = [-term.subs({name: num(known.lower.label + i)}) for i in range(int(skipped))]
        moments = [weight * known.moment(order, self.parameters) for order, weight in weights]
        return [*needs, *self.termwise(inside, body, term)], add(*moments, *missing)

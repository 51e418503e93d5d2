"""A few classical sums and integrals, and the remainders of the Taylor series among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from certbound.trusted.formulas.calculus import derivative
from certbound.trusted.formulas.domain import is_integer
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, fresh_name, num, oo, pi, var
from certbound.trusted.formulas.functions import binomial, call, cos, cosh, exp, factorial, log, sin, sinh
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.rules import require
from certbound.trusted.inequalities.sum_rules import Estimate

_MOST_SKIPPED = 10
_gamma = partial(call, "gamma")


@dataclass(frozen=True)
class Identity:
    """A classical total: `body` over the range is `value`, provided that the conditions hold."""

    op: str
    lower: Expr
    body: Callable[..., Expr]  # (variable, *parameters); the others take the parameters alone
    value: Callable[..., Expr]
    conditions: Callable[..., Sequence[Relation]] = lambda *_: ()
    upper: Callable[..., Expr] = lambda *_: oo
    has_moments: bool = False  # term k is a multiple of the last parameter to the power k
    # Wherever it is defined, the value exceeds a partial sum by the next term times this, at a point between 0 and x.
    remainder: Callable[[Expr], Expr] | None = None

    def moment(self, order: int, parameters: Sequence[Expr]) -> Expr:
        """The total of k**order times the body. In a power series, x d/dx multiplies term k by k."""
        require(self.has_moments or not order, "only a power series has moments")
        if not order:
            return self.value(*parameters)
        x = var(fresh_name("x", add(*parameters).free))
        total = self.value(*parameters[:-1], x)
        for _ in range(order):
            total = x * derivative(total, x.label)
        return total.subs({x.label: parameters[-1]})


def _over_factorial(x: Expr, power: Expr) -> Expr:
    return x**power / factorial(power)


IDENTITIES = {
    "gamma": Identity(
        "Integral",
        ZERO,
        lambda t, a, c, p: t**a * exp(-c * t**p),
        lambda a, c, p: _gamma((a + 1) / p) / (p * c ** ((a + 1) / p)),
        lambda a, c, p: [a > -1, c > 0, p > 0],
    ),
    "gamma_in_logs": Identity(
        "Integral",
        ZERO,
        lambda t, a, s, p: t**s * log(a / t) ** p,
        lambda a, s, p: a ** (s + 1) * _gamma(p + 1) / (s + 1) ** (p + 1),
        lambda a, s, p: [a > 0, s > -1, p > -1],
        upper=lambda a, s, p: a,
    ),
    "beta": Identity(
        "Integral",
        ZERO,
        lambda t, a, b: t**a * (1 - t) ** b,
        lambda a, b: _gamma(a + 1) * _gamma(b + 1) / _gamma(a + b + 2),
        lambda a, b: [a > -1, b > -1],
        upper=lambda a, b: ONE,
    ),
    "binomial": Identity(
        "Sum",
        ZERO,
        lambda k, n, y, x: binomial(n, k) * x**k * y ** (n - k),
        lambda n, y, x: (x + y) ** n,
        lambda n, y, x: [n >= 0],
        upper=lambda n, y, x: n,
        has_moments=True,
    ),
    "exp": Identity("Sum", ZERO, lambda k, x: _over_factorial(x, k), exp, has_moments=True, remainder=exp),
    "log": Identity(
        "Sum",
        ONE,
        lambda k, x: x**k / k,
        lambda x: -log(1 - x),
        lambda x: [x > -1, x < 1],
        has_moments=True,
        remainder=lambda x: 1 / (1 - x),
    ),
    "cosh": Identity("Sum", ZERO, lambda k, x: _over_factorial(x, 2 * k), cosh, remainder=cosh),
    "sinh": Identity("Sum", ZERO, lambda k, x: _over_factorial(x, 2 * k + 1), sinh, remainder=cosh),
    "cos": Identity("Sum", ZERO, lambda k, x: (-1) ** k * _over_factorial(x, 2 * k), cos, remainder=cos),
    "sin": Identity("Sum", ZERO, lambda k, x: (-1) ** k * _over_factorial(x, 2 * k + 1), sin, remainder=cos),
    "atan": Identity(
        "Sum",
        ZERO,
        lambda k, x: (-1) ** k * x ** (2 * k + 1) / (2 * k + 1),
        partial(call, "atan"),
        lambda x: [x > -1, x < 1],
        remainder=lambda x: 1 / (1 + x**2),
    ),
    "zeta2": Identity("Sum", ONE, lambda k: 1 / k**2, lambda: pi**2 / 6),
    "zeta4": Identity("Sum", ONE, lambda k: 1 / k**4, lambda: pi**4 / 90),
}


@dataclass(frozen=True)
class Classical(Estimate):
    """Compare the body with a polynomial times a classical one. An upper bound may cover part of its range."""

    identity: str
    weights: tuple[Expr, ...]  # the polynomial's coefficients, lowest first
    parameters: tuple[Expr, ...]

    def term(self, at: Expr) -> Expr:
        polynomial = add(*(weight * at**order for order, weight in enumerate(self.weights)))
        return polynomial * IDENTITIES[self.identity].body(at, *self.parameters)

    def start(self, goal: Goal) -> tuple[list[Goal], Expr, Expr]:
        """The goals that compare the bodies, the lower end that is used, and the identity's total from there on."""
        known, lower = IDENTITIES[self.identity], self.total.args[1]
        name, body, inside = goal.region.inside(self.total, goal.free | add(*self.weights, *self.parameters).free)
        require(known.op == self.total.op, "the identity is of another kind")
        moments = [weight * known.moment(order, self.parameters) for order, weight in enumerate(self.weights)]
        needs, skipped = self.termwise(inside, body, self.term(var(name))), known.lower.label
        if known.op == "Sum" and lower.op == "num" and lower.label - skipped in range(_MOST_SKIPPED):
            return needs, lower, add(*moments, *(-self.term(num(k)) for k in range(int(skipped), int(lower.label))))
        return needs, known.lower, add(*moments)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, known, (body, lower, upper) = goal.region, IDENTITIES[self.identity], self.total.args
        (compared, first, value), last = self.start(goal), known.upper(*self.parameters)
        require(last is oo or known.op == "Integral" or is_integer(last, where.integers), "a sum ends at an integer")
        wanted = [*known.conditions(*self.parameters), *([] if last is oo else [last >= first - 1])]
        needs = [need for relation in wanted for need in where.establishes(relation)]
        if (lower, upper) != (first, last):
            require(self.op == "<=", "the identity has another range")
            name, _, whole = where.inside(self.total.with_args(body, first, last), goal.free | value.free)
            needs += [*where.establishes(lower >= first), *([] if last is oo else where.establishes(upper <= last))]
            needs += whole.establishes(self.term(var(name)) >= 0)
        return [*needs, *compared], value


@dataclass(frozen=True)
class Taylor(Classical):
    """The first terms of a series, by Lagrange's remainder. The goal is to hold for every `share` of the argument."""

    share: str

    def region(self, goal: Goal) -> Region:
        taken = goal.free | goal.region.integers | add(*self.weights, *self.parameters).free
        require(self.share not in taken, f"the name {self.share} is in use")
        return goal.region.given(var(self.share) > 0, var(self.share) < 1)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        known, (_, lower, upper), (x,) = IDENTITIES[self.identity], self.total.args, self.parameters
        compared, first, value = self.start(goal)
        require(known.remainder and lower is first and len(self.weights) == 1, "these are no first terms of a series")
        needs = goal.region.establishes(upper >= known.lower)
        assert known.remainder is not None
        return [*needs, *compared], value - self.term(upper + 1) * known.remainder(var(self.share) * x)

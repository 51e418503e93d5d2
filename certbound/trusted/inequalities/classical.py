"""A few classical sums and integrals, and the remainders of the Taylor series among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from certbound.trusted.formulas.calculus import derivative
from certbound.trusted.formulas.domain import is_integer
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, num, oo, pi, var, variables
from certbound.trusted.formulas.functions import binomial, call, cos, cosh, exp, factorial, log, sin, sinh
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved, require
from certbound.trusted.inequalities.sum_rules import Estimate

_MOST_SKIPPED = 10
a, b, k, n, p, w, x = variables("a b k n p w x")
gamma = partial(call, "gamma")


@dataclass(frozen=True)
class Identity:
    """`total`, in which k runs from a number, is `value` wherever the conditions hold."""

    total: Expr
    value: Expr
    conditions: Sequence[Relation] = ()
    has_moments: bool = False  # term k is a multiple of x**k
    # Wherever it is defined, the value exceeds a partial sum by the next term times this, at a point between 0 and x.
    remainder: Expr | None = None

    def values(self, parameters: Sequence[Expr]) -> dict[str, Expr]:
        """The parameters are the total's variables, in alphabetical order."""
        return dict(zip(sorted(self.total.free), parameters, strict=True))

    def body(self, at: Expr, *parameters: Expr) -> Expr:
        return self.total.args[0].subs({"k": at, **self.values(parameters)})

    def ends(self, *parameters: Expr) -> tuple[Expr, ...]:
        return self.total.subs(self.values(parameters)).args[1:]

    def moment(self, order: int, parameters: Sequence[Expr]) -> Expr:
        """The total of k**order times the body. In a power series, x d/dx multiplies term k by k."""
        require(self.has_moments or not order, "only a power series has moments")
        total = self.value
        for _ in range(order):
            total = x * derivative(total, "x")
        return total.subs(self.values(parameters))


def _total(op: str, body: Expr, lower: Expr = ZERO, upper: Expr = oo) -> Expr:
    return Expr(op, (body, lower, upper), binds="k")


_sum, _integral = partial(_total, "Sum"), partial(_total, "Integral")
_EVEN, _ODD = x ** (2 * k) / factorial(2 * k), x ** (2 * k + 1) / factorial(2 * k + 1)
IDENTITIES = {
    "gamma": Identity(
        _integral(k**a * exp(-b * k**p)), gamma((a + 1) / p) / (p * b ** ((a + 1) / p)), [a > -1, b > 0, p > 0]
    ),
    "gamma_in_logs": Identity(
        _integral(k**b * log(a / k) ** p, upper=a),
        a ** (b + 1) * gamma(p + 1) / (b + 1) ** (p + 1),
        [a > 0, b > -1, p > -1],
    ),
    "beta": Identity(
        _integral(k**a * (1 - k) ** b, upper=ONE), gamma(a + 1) * gamma(b + 1) / gamma(a + b + 2), [a > -1, b > -1]
    ),
    "binomial": Identity(_sum(binomial(n, k) * x**k * w ** (n - k), upper=n), (x + w) ** n, [n >= 0], has_moments=True),
    "exp": Identity(_sum(x**k / factorial(k)), exp(x), has_moments=True, remainder=exp(x)),
    "log": Identity(_sum(x**k / k, ONE), -log(1 - x), [x > -1, x < 1], has_moments=True, remainder=1 / (1 - x)),
    "cosh": Identity(_sum(_EVEN), cosh(x), remainder=cosh(x)),
    "sinh": Identity(_sum(_ODD), sinh(x), remainder=cosh(x)),
    "cos": Identity(_sum((-1) ** k * _EVEN), cos(x), remainder=cos(x)),
    "sin": Identity(_sum((-1) ** k * _ODD), sin(x), remainder=cos(x)),
    "atan": Identity(
        _sum((-1) ** k * x ** (2 * k + 1) / (2 * k + 1)), call("atan", x), [x > -1, x < 1], remainder=1 / (1 + x**2)
    ),
    "zeta2": Identity(_sum(1 / k**2, ONE), pi**2 / 6),
    "zeta4": Identity(_sum(1 / k**4, ONE), pi**4 / 90),
}


@dataclass(frozen=True)
class Classical(Estimate):
    """Compare the body with a polynomial times a classical one. An upper bound may cover part of its range."""

    identity: str
    weights: tuple[Expr, ...]  # the polynomial's coefficients, lowest first
    parameters: tuple[Expr, ...]

    @property
    def known(self) -> Identity:
        return IDENTITIES[self.identity]

    def term(self, at: Expr) -> Expr:
        polynomial = add(*(weight * at**order for order, weight in enumerate(self.weights)))
        return polynomial * self.known.body(at, *self.parameters)

    def start(self, goal: Goal) -> tuple[list[Goal], Expr, Expr]:
        """The goals that compare the bodies, the lower end that is used, and the identity's total from there on."""
        lower, first = self.total.args[1], self.known.total.args[1]
        name, body, inside = goal.region.inside(self.total, goal.free | add(*self.weights, *self.parameters).free)
        require(self.known.total.op == self.total.op, "the identity is of another kind")
        parts = [weight * self.known.moment(order, self.parameters) for order, weight in enumerate(self.weights)]
        if self.total.op == "Sum" and lower.op == "num" and lower.label - first.label in range(_MOST_SKIPPED):
            parts += [-self.term(num(skipped)) for skipped in range(int(first.label), int(lower.label))]
            first = lower
        return self.termwise(inside, body, self.term(var(name))), first, add(*parts)

    def value(self, goal: Goal) -> tuple[list[Goal], Expr]:
        where, (body, lower, upper) = goal.region, self.total.args
        (compared, first, value), last = self.start(goal), self.known.ends(*self.parameters)[1]
        require(last is oo or self.total.op == "Integral" or is_integer(last, where.integers), "the end is not whole")
        wanted = [condition.subs(self.known.values(self.parameters)) for condition in self.known.conditions]
        wanted += [] if last is oo else [last >= first - 1]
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
        (_, lower, upper), (compared, first, value) = self.total.args, self.start(goal)
        if self.known.remainder is None or lower is not first or len(self.weights) != 1:
            raise Unproved("these are not the first terms of a series")
        remainder = self.term(upper + 1) * self.known.remainder.subs({"x": var(self.share) * self.parameters[0]})
        return [*goal.region.establishes(upper >= self.known.total.args[1]), *compared], value - remainder

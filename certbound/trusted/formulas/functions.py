"""The one table of functions. An entry holds all the mathematics that the checker knows of that function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce

from flint import arb, fmpq

from certbound.trusted.formulas import special
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Operand, Relation, lift, num, pi
from certbound.trusted.formulas.propositions import Compound, Proposition
from certbound.trusted.formulas.special import Number

Conditions = Callable[..., Sequence[Relation]]

HALF = num(Fraction(1, 2))


def _nothing(*_: Expr) -> Sequence[Relation]:
    return ()


@dataclass(frozen=True)
class Function:
    """A real function, continuous on its domain if it has a `derivative` or a `definition`."""

    # Exact or ball arguments to the exact value or a ball that holds it; not finite unless defined throughout.
    ball: Callable[..., Number]
    arity: int | None = 1  # None: two or more
    domain: Conditions = _nothing
    # True if the function also has values outside `domain`, about which nothing is proved or refuted.
    extends: bool = False
    definition: Callable[..., Expr] | None = None  # in terms of other functions; the prover sees only this
    derivative: Callable[[Expr], Expr] | None = None
    smooth: Conditions = _nothing  # what differentiability needs beyond the domain
    reflection: Callable[[Expr], Expr] | None = None  # f(-x) from f(x)
    known: Mapping[Expr, Expr] = field(default_factory=dict)  # values at special arguments
    trend: int = 0  # 1 if strictly increasing, -1 if strictly decreasing, throughout the domain
    plain_point: Expr = ZERO  # in the domain, for comparing with by the trend
    facts: Callable[..., Sequence[Proposition]] = _nothing  # (value, *arguments): true throughout the domain
    tangents: Conditions = _nothing  # more of them, which cost more to use
    implicit: Conditions = _nothing  # (value, *arguments): what determines the value, where it is smooth
    addition: Callable[[Expr, Expr], Expr] | None = None  # f(a + b), for all a and b
    pieces: Callable[..., Sequence[tuple[Sequence[Relation], Expr]]] = lambda *_: ()  # (where, the value there)
    # (argument, part): an expansion for large arguments, true of all positive ones; `part(e)` lies between 0 and e.
    at_infinity: Callable[[Expr, Callable[[Expr], Expr]], Expr] | None = None


def call(name: str, *args: Operand) -> Expr:
    return Expr(name, tuple(map(lift, args)))


exp, log, sqrt = partial(call, "exp"), partial(call, "log"), partial(call, "sqrt")
sin, cos, cosh, sinh = partial(call, "sin"), partial(call, "cos"), partial(call, "cosh"), partial(call, "sinh")
erfc, Min, Max = partial(call, "erfc"), partial(call, "Min"), partial(call, "Max")
factorial, binomial = partial(call, "factorial"), partial(call, "binomial")


def _on_the_circle(start: int) -> dict[Expr, Expr]:
    """The sine (start 0) or the cosine (start 6) at the multiples of pi/6 and pi/4, counted in twelfths of pi."""
    rising = {0: num(0), 2: HALF, 3: 2**HALF / 2, 4: 3**HALF / 2, 6: num(1)}
    half_turn = rising | {12 - angle: value for angle, value in rising.items()}
    sines = half_turn | {12 + angle: -value for angle, value in half_turn.items()}
    return {k * pi / 12: sines[(k + start) % 24] for k in range(1, 25) if (k + start) % 24 in sines}


def _is_whole(x: Expr) -> Relation:
    return call("floor", x).eq(x)


def _if(conditions: Sequence[Relation], then: Relation) -> Compound:
    return Compound("or", (*(condition.negated() for condition in conditions), then))


def _on_the_first_turn(x: Expr) -> list[Proposition]:
    """The circle, and where the sine and the cosine are positive, zero and negative near the origin."""
    facts: list[Proposition] = [(sin(x) ** 2 + cos(x) ** 2).eq(1)]
    for value, zeros in ((sin(x), (-2, 0, 2, 4)), (cos(x), (-3, -1, 1, 3))):
        a, b, c, d = (quarters * pi / 2 for quarters in zeros)
        facts += [_if([x.eq(zero)], value.eq(0)) for zero in (a, b, c, d)]
        facts += [_if([a < x, x < b], value < 0), _if([b < x, x < c], value > 0), _if([c < x, x < d], value < 0)]
    return facts


def _of_a_ball(method: Callable[[arb], arb]) -> Callable[[Number], arb]:
    return lambda x: method(arb(x))


def _log_to_base(base: int) -> Function:
    return Function(lambda x: arb(x).log_base(base), domain=lambda x: [x > 0], definition=lambda x: log(x) / log(base))


FUNCTIONS: dict[str, Function] = {
    "exp": Function(
        _of_a_ball(arb.exp),
        derivative=exp,
        trend=1,
        facts=lambda y, x: [y > 0],
        tangents=lambda y, x: [y >= 1 + x, y * (1 - x) <= 1],
    ),
    "log": Function(
        _of_a_ball(arb.log),
        plain_point=ONE,
        domain=lambda x: [x > 0],
        derivative=lambda x: 1 / x,
        trend=1,
        tangents=lambda y, x: [y <= x - 1, x * y >= x - 1],
    ),
    "log2": _log_to_base(2),
    "log10": _log_to_base(10),
    "sqrt": Function(_of_a_ball(arb.sqrt), domain=lambda x: [x >= 0], definition=lambda x: x**HALF),
    "cosh": Function(_of_a_ball(arb.cosh), definition=lambda x: (exp(x) + exp(-x)) / 2),
    "sinh": Function(_of_a_ball(arb.sinh), definition=lambda x: (exp(x) - exp(-x)) / 2),
    "tanh": Function(_of_a_ball(arb.tanh), definition=lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1)),
    "asinh": Function(_of_a_ball(arb.asinh), definition=lambda x: log(x + sqrt(x**2 + 1))),
    "acosh": Function(_of_a_ball(arb.acosh), domain=lambda x: [x >= 1], definition=lambda x: log(x + sqrt(x**2 - 1))),
    "atanh": Function(
        _of_a_ball(arb.atanh), domain=lambda x: [x > -1, x < 1], definition=lambda x: log((1 + x) / (1 - x)) / 2
    ),
    "erf": Function(_of_a_ball(arb.erf), definition=lambda x: 1 - erfc(x)),
    "erfc": Function(
        special.erfc,
        derivative=lambda x: -2 * exp(-(x**2)) / sqrt(pi),
        reflection=lambda y: 2 - y,
        trend=-1,
        facts=lambda y, x: [y > 0, y < 2],
        at_infinity=lambda x, part: (
            exp(-(x**2)) / (x * sqrt(pi)) * (1 - 1 / (2 * x**2) + 3 / (4 * x**4) - part(15 / (8 * x**6)))
        ),
    ),
    "sin": Function(
        _of_a_ball(arb.sin),
        derivative=cos,
        addition=lambda a, b: sin(a) * cos(b) + cos(a) * sin(b),
        known=_on_the_circle(0),
        pieces=lambda x: [([_is_whole(x / pi)], ZERO)],
        reflection=lambda y: -y,
        facts=lambda y, x: _on_the_first_turn(x),
        at_infinity=lambda x, part: part(num(2)) - 1,
        tangents=lambda y, x: [y**2 <= x**2],
    ),
    "cos": Function(
        _of_a_ball(arb.cos),
        derivative=lambda x: -sin(x),
        addition=lambda a, b: cos(a) * cos(b) - sin(a) * sin(b),
        known=_on_the_circle(6),
        pieces=lambda x: [([_is_whole(x / (2 * pi))], ONE), ([_is_whole(x / pi)], (-ONE) ** (x / pi))],
        reflection=lambda y: y,
        facts=lambda y, x: _on_the_first_turn(x),
        at_infinity=lambda x, part: part(num(2)) - 1,
    ),
    "tan": Function(_of_a_ball(arb.tan), domain=lambda x: [cos(x).ne(0)], definition=lambda x: sin(x) / cos(x)),
    "atan": Function(
        _of_a_ball(arb.atan),
        tangents=lambda y, x: [sin(y).eq(x * cos(y))],
        derivative=lambda x: 1 / (1 + x**2),
        known={num(1): pi / 4, 3**HALF: pi / 3, 3**-HALF: pi / 6},
        reflection=lambda y: -y,
        trend=1,
        facts=lambda y, x: [2 * y < pi, 2 * y > -pi],
        at_infinity=lambda x, part: pi / 2 - call("atan", 1 / x),
    ),
    "asin": Function(
        _of_a_ball(arb.asin),
        domain=lambda x: [x >= -1, x <= 1],
        derivative=lambda x: 1 / sqrt(1 - x**2),
        smooth=lambda x: [x > -1, x < 1],
        known={HALF: pi / 6, 2**HALF / 2: pi / 4, 3**HALF / 2: pi / 3, ONE: pi / 2},
        reflection=lambda y: -y,
        trend=1,
        facts=lambda y, x: [2 * y <= pi, 2 * y >= -pi],
        tangents=lambda y, x: [sin(y).eq(x), cos(y).eq(sqrt(1 - x**2))],
    ),
    "acos": Function(
        _of_a_ball(arb.acos), domain=lambda x: [x >= -1, x <= 1], definition=lambda x: pi / 2 - call("asin", x)
    ),
    "Phi": Function(lambda x: special.erfc(-x / arb(2).sqrt()) / 2, definition=lambda x: erfc(-x / sqrt(2)) / 2),
    "lambertw": Function(
        _of_a_ball(arb.lambertw),
        domain=lambda x: [x >= -exp(-1)],
        derivative=lambda x: exp(-call("lambertw", x)) / (1 + call("lambertw", x)),
        smooth=lambda x: [x > -exp(-1)],
        known={Expr("exp", (ONE,)): ONE},
        pieces=lambda x: [([x.eq(-exp(-1))], num(-1))],
        trend=1,
        facts=lambda y, x: [y >= -1, (y * exp(y)).eq(x), _if([x > -exp(-1)], y > -1)],
    ),
    "kl": Function(
        special.kl,
        arity=2,
        domain=lambda q, p: [q >= 0, q <= 1, p > 0, p < 1],
        pieces=lambda q, p: [
            ([q > 0, q < 1], q * log(q / p) + (1 - q) * log((1 - q) / (1 - p))),
            ([q.eq(0)], -log(1 - p)),
            ([q.eq(1)], -log(p)),
        ],
        facts=lambda y, q, p: [y >= 0],
    ),
    "kl_inverse": Function(
        special.kl_inverse,
        arity=2,
        domain=lambda q, t: [q >= 0, q <= 1, t >= 0],
        smooth=lambda q, t: [q > 0, q < 1, t > 0],
        # Pinsker's inequality, and its form for small means.
        tangents=lambda y, q, t: [2 * (y - q) ** 2 <= t, (y - q) ** 2 <= 2 * y * t],
        implicit=lambda y, q, t: [y > q, y < 1, t.eq(call("kl", q, y))],
        pieces=lambda q, t: [([q.eq(0)], 1 - exp(-t)), ([q.eq(1)], ONE), ([t.eq(0)], q)],
        facts=lambda y, q, t: [y >= q, y <= 1, _if([q < 1], y < 1), _if([q < 1, t > 0], y > q)],
    ),
    "Abs": Function(abs, derivative=lambda x: x / abs(x), smooth=lambda x: [x.ne(0)]),
    "Min": Function(
        special.extreme(min, arb.min),
        arity=None,
        definition=lambda *xs: reduce(lambda a, b: (a + b - abs(a - b)) / 2, xs),
    ),
    "Max": Function(
        special.extreme(max, arb.max),
        arity=None,
        definition=lambda *xs: reduce(lambda a, b: (a + b + abs(a - b)) / 2, xs),
    ),
    "floor": Function(
        lambda x: fmpq(x.floor()) if isinstance(x, fmpq) else x.floor(),
        facts=lambda y, x: [y <= x, y > x - 1],
        at_infinity=lambda x, part: x - part(num(1)),
    ),
    "ceiling": Function(
        lambda x: fmpq(x.ceil()) if isinstance(x, fmpq) else x.ceil(),
        facts=lambda y, x: [y >= x, y < x + 1],
        at_infinity=lambda x, part: x + part(num(1)),
    ),
    "factorial": Function(
        special.factorial,
        domain=lambda x: [x > -1],
        extends=True,
        known={HALF: pi**HALF / 2},
        derivative=lambda x: factorial(x) * call("digamma", x + 1),
        facts=lambda y, x: [y > 0],
        # Stirling's series.
        at_infinity=lambda x, part: sqrt(2 * pi * x) * exp(x * log(x) - x + 1 / (12 * x) - part(1 / (360 * x**3))),
    ),
    "gamma": Function(
        lambda x: special.factorial(x - 1),
        domain=lambda x: [x > 0],
        extends=True,
        definition=lambda x: factorial(x - 1),
    ),
    # The series of these two alternate about their values at every positive argument.
    "digamma": Function(
        lambda x: arb(x).digamma() if x > 0 else arb.nan(),
        domain=lambda x: [x > 0],
        extends=True,
        derivative=partial(call, "trigamma"),
        trend=1,
        plain_point=ONE,
        tangents=lambda y, x: [y < log(x) - 1 / (2 * x), y > log(x) - 1 / (2 * x) - 1 / (12 * x**2)],
        at_infinity=lambda x, part: log(x) - 1 / (2 * x) - 1 / (12 * x**2) + part(1 / (120 * x**4)),
    ),
    "trigamma": Function(
        lambda x: arb(2).zeta(arb(x)) if x > 0 else arb.nan(),
        trend=-1,
        plain_point=ONE,
        domain=lambda x: [x > 0],
        extends=True,
        facts=lambda y, x: [y > 1 / x + 1 / (2 * x**2), y < 1 / x + 1 / (2 * x**2) + 1 / (6 * x**3)],
        tangents=lambda y, x: [y > 1 / x + 1 / (2 * x**2) + 1 / (6 * x**3) - 1 / (30 * x**5)],
    ),
    "binomial": Function(special.binomial, arity=2, domain=lambda n, k: [n > -1], extends=True),
}

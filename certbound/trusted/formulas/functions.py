"""The one table of functions. An entry holds everything the package knows about that function."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from typing import Any, TypeGuard

from flint import arb, fmpq, fmpz

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Operand, Relation, lift, num, pi

Number = fmpq | arb
Conditions = Callable[..., Sequence[Relation]]

HALF = num(Fraction(1, 2))
_LARGEST_EXACT_FACTORIAL = 3000


def _nothing(*_: Expr) -> Sequence[Relation]:
    return ()


@dataclass(frozen=True)
class Function:
    """A real function, continuous on its domain if it has a `derivative` or a `definition`."""

    # Exact or ball arguments to the exact value or a ball that holds it; not finite unless defined throughout.
    ball: Callable[..., Number]
    mpmath: Callable[..., Any]  # (the mpmath module, *arguments)
    sympy: Callable[..., Any]  # (the sympy module, *arguments)
    numpy: str  # a ufunc of NumPy or scipy.special
    arity: int | None = 1  # None: two or more
    domain: Conditions = _nothing
    # True if the function also has values outside `domain`, about which nothing is proved or refuted.
    extends: bool = False
    definition: Callable[..., Expr] | None = None  # in terms of other functions; the prover sees only this
    derivative: Callable[[Expr], Expr] | None = None
    smooth: Conditions = _nothing  # what differentiability needs beyond the domain
    reflection: Callable[[Expr], Expr] | None = None  # f(-x) from f(x)
    known: Mapping[Expr, Expr] = field(default_factory=dict)  # values at special arguments
    trend: int = 0  # 1 if strictly increasing, -1 if strictly decreasing
    facts: Conditions = _nothing  # (value, argument): true throughout the domain
    tangents: Conditions = _nothing  # more of them, which cost more to use
    # (argument, part): an expansion for large arguments, true of all positive ones; `part(e)` lies between 0 and e.
    at_infinity: Callable[[Expr, Callable[[Expr], Expr]], Expr] | None = None


def call(name: str, *args: Operand) -> Expr:
    function = FUNCTIONS.get(name)
    if function is None:
        raise InputError(f"{name} is not a known function. Write {name}*(...) for a product, or use one of: {NAMES}.")
    if len(args) < 2 if function.arity is None else len(args) != function.arity:
        wanted = {None: "two or more arguments", 1: "one argument", 2: "two arguments"}[function.arity]
        raise InputError(f"{name} takes {wanted}, not {len(args)}.")
    return Expr(name, tuple(map(lift, args)))


exp, log, sqrt = partial(call, "exp"), partial(call, "log"), partial(call, "sqrt")
cosh, sinh, tanh = partial(call, "cosh"), partial(call, "sinh"), partial(call, "tanh")
erf, erfc = partial(call, "erf"), partial(call, "erfc")
Min, Max = partial(call, "Min"), partial(call, "Max")
factorial, binomial = partial(call, "factorial"), partial(call, "binomial")


def is_whole(value: Number) -> TypeGuard[fmpq]:
    return isinstance(value, fmpq) and value.q == 1


def _factorial(x: Number) -> Number:
    if is_whole(x) and 0 <= x <= _LARGEST_EXACT_FACTORIAL:
        return fmpq(math.factorial(int(x.p)))
    return arb(x + 1).gamma() if x > -1 else arb.nan()


def _binomial(n: Number, k: Number) -> Number:
    if not n > -1:
        return arb.nan()
    if is_whole(n) and is_whole(k) and n <= _LARGEST_EXACT_FACTORIAL:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)) if 0 <= k <= n else 0)
    return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def _erfc(x: Number) -> arb:
    # Taken at the two ends, because Arb loses every digit on a large inexact argument.
    return arb(x).lower().erfc().union(arb(x).upper().erfc())


def _on_the_circle(start: int) -> dict[Expr, Expr]:
    """The sine (start 0) or the cosine (start 6) at the multiples of pi/6 and pi/4, counted in twelfths of pi."""
    rising = {0: num(0), 2: HALF, 3: 2**HALF / 2, 4: 3**HALF / 2, 6: num(1)}
    half_turn = rising | {12 - angle: value for angle, value in rising.items()}
    sines = half_turn | {12 + angle: -value for angle, value in half_turn.items()}
    return {k * pi / 12: sines[(k + start) % 24] for k in range(1, 25) if (k + start) % 24 in sines}


def _extreme(exact: Callable[..., Number], ball: Callable[[arb, arb], arb]) -> Callable[..., Number]:
    return lambda *xs: exact(xs) if all(isinstance(x, fmpq) for x in xs) else reduce(ball, map(arb, xs))


def _named(name: str, **fields: Any) -> Function:
    """An entry for a function that Arb, mpmath, SymPy and NumPy all call `name`, unless `fields` says otherwise."""
    method = getattr(arb, name, None)
    defaults = {
        "ball": method and (lambda x: method(arb(x))),
        "mpmath": lambda mp, *xs: getattr(mp, name)(*xs),
        "sympy": lambda sp, *xs: getattr(sp, name)(*xs),
        "numpy": name,
    }
    return Function(**{**defaults, **fields})


def _log_to_base(base: int) -> Function:
    return Function(
        ball=lambda x: arb(x).log_base(base),
        mpmath=lambda mp, x: mp.log(x, base),
        sympy=lambda sp, x: sp.log(x, base),
        numpy=f"log{base}",
        domain=lambda x: [x > 0],
        definition=lambda x: log(x) / log(base),
    )


FUNCTIONS: dict[str, Function] = {
    "exp": _named(
        "exp",
        derivative=exp,
        trend=1,
        facts=lambda y, x: [y > 0],
        tangents=lambda y, x: [y >= 1 + x, y * (1 - x) <= 1],
    ),
    "log": _named(
        "log",
        domain=lambda x: [x > 0],
        derivative=lambda x: 1 / x,
        trend=1,
        tangents=lambda y, x: [y <= x - 1, x * y >= x - 1],
    ),
    "log2": _log_to_base(2),
    "log10": _log_to_base(10),
    "sqrt": _named("sqrt", domain=lambda x: [x >= 0], definition=lambda x: x**HALF),
    "cosh": _named("cosh", definition=lambda x: (exp(x) + exp(-x)) / 2),
    "sinh": _named("sinh", definition=lambda x: (exp(x) - exp(-x)) / 2),
    "tanh": _named("tanh", definition=lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1)),
    "asinh": _named("asinh", numpy="arcsinh", definition=lambda x: log(x + sqrt(x**2 + 1))),
    "acosh": _named("acosh", numpy="arccosh", domain=lambda x: [x >= 1], definition=lambda x: log(x + sqrt(x**2 - 1))),
    "atanh": _named(
        "atanh", numpy="arctanh", domain=lambda x: [x > -1, x < 1], definition=lambda x: log((1 + x) / (1 - x)) / 2
    ),
    "erf": _named("erf", definition=lambda x: 1 - erfc(x)),
    "erfc": _named(
        "erfc",
        derivative=lambda x: -2 * exp(-(x**2)) / sqrt(pi),
        ball=_erfc,
        reflection=lambda y: 2 - y,
        trend=-1,
        facts=lambda y, x: [y > 0, y < 2],
        at_infinity=lambda x, part: (
            exp(-(x**2)) / (x * sqrt(pi)) * (1 - 1 / (2 * x**2) + 3 / (4 * x**4) - part(15 / (8 * x**6)))
        ),
    ),
    "sin": _named(
        "sin",
        derivative=partial(call, "cos"),
        known=_on_the_circle(0),
        reflection=lambda y: -y,
        facts=lambda y, x: [(y**2 + call("cos", x) ** 2).eq(1)],
        at_infinity=lambda x, part: part(num(2)) - 1,
        tangents=lambda y, x: [y**2 <= x**2],
    ),
    "cos": _named(
        "cos",
        derivative=lambda x: -call("sin", x),
        known=_on_the_circle(6),
        reflection=lambda y: y,
        facts=lambda y, x: [y >= -1, y <= 1],
        at_infinity=lambda x, part: part(num(2)) - 1,
    ),
    "tan": _named("tan", domain=lambda x: [call("cos", x).ne(0)], definition=lambda x: call("sin", x) / call("cos", x)),
    "atan": _named(
        "atan",
        numpy="arctan",
        derivative=lambda x: 1 / (1 + x**2),
        known={num(1): pi / 4, 3**HALF: pi / 3, 3**-HALF: pi / 6},
        reflection=lambda y: -y,
        trend=1,
        facts=lambda y, x: [2 * y < pi, 2 * y > -pi],
        at_infinity=lambda x, part: pi / 2 - call("atan", 1 / x),
    ),
    "Abs": _named(
        "Abs",
        ball=abs,
        mpmath=lambda mp, x: abs(x),
        numpy="abs",
        derivative=lambda x: x / abs(x),
        smooth=lambda x: [x.ne(0)],
    ),
    "Min": _named(
        "Min",
        ball=_extreme(min, arb.min),
        mpmath=lambda mp, *xs: min(xs),
        numpy="minimum",
        arity=None,
        definition=lambda *xs: reduce(lambda a, b: (a + b - abs(a - b)) / 2, xs),
    ),
    "Max": _named(
        "Max",
        ball=_extreme(max, arb.max),
        mpmath=lambda mp, *xs: max(xs),
        numpy="maximum",
        arity=None,
        definition=lambda *xs: reduce(lambda a, b: (a + b + abs(a - b)) / 2, xs),
    ),
    "floor": _named(
        "floor",
        ball=lambda x: fmpq(x.floor()) if isinstance(x, fmpq) else x.floor(),
        facts=lambda y, x: [y <= x, y > x - 1],
        at_infinity=lambda x, part: x - part(num(1)),
    ),
    "ceiling": _named(
        "ceiling",
        ball=lambda x: fmpq(x.ceil()) if isinstance(x, fmpq) else x.ceil(),
        mpmath=lambda mp, x: mp.ceil(x),
        numpy="ceil",
        facts=lambda y, x: [y >= x, y < x + 1],
        at_infinity=lambda x, part: x + part(num(1)),
    ),
    "factorial": _named(
        "factorial",
        ball=_factorial,
        domain=lambda x: [x > -1],
        extends=True,
        known={HALF: pi**HALF / 2},
        facts=lambda y, x: [y > 0],
        # Stirling's series.
        at_infinity=lambda x, part: sqrt(2 * pi * x) * exp(x * log(x) - x + 1 / (12 * x) - part(1 / (360 * x**3))),
    ),
    "gamma": _named(
        "gamma",
        ball=lambda x: _factorial(x - 1),
        domain=lambda x: [x > 0],
        extends=True,
        definition=lambda x: factorial(x - 1),
    ),
    "binomial": _named("binomial", ball=_binomial, numpy="binom", arity=2, domain=lambda n, k: [n > -1], extends=True),
}
NAMES = ", ".join([*FUNCTIONS, "Sum", "Integral"])

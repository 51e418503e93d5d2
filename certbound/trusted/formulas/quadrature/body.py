"""The formula under a sum or an integral: its real values, and its continuation to complex balls."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import partial, reduce

from flint import acb, arb

from certbound.trusted.formulas.expr import ARITHMETIC, Expr
from certbound.trusted.formulas.functions import FUNCTIONS, Max, Number, call, factorial
from certbound.trusted.formulas.numbers import Undecided, Undefined

_NOT_ANALYTIC = acb(arb.nan())
_DEFINITIONS: dict[str, Callable[..., Expr]] = {
    **{name: function.definition for name, function in FUNCTIONS.items() if function.definition},
    "binomial": lambda n, k: factorial(n) / (factorial(k) * factorial(n - k)),
    "ceiling": lambda x: -call("floor", -x),
    "Min": lambda *options: -Max(*(-option for option in options)),
}
_CONTINUATIONS: dict[str, Callable[..., acb]] = {
    **ARITHMETIC,
    "pow": partial(acb.pow, analytic=True),
    "log": partial(acb.log, analytic=True),
    "atan": lambda z: z.atan() if abs(z.real) > 0 or abs(z.imag) < 1 else _NOT_ANALYTIC,
    "factorial": lambda z: (z + 1).gamma() if z.real > -1 else _NOT_ANALYTIC,
    "floor": partial(acb.real_floor, analytic=True),
    "Abs": partial(acb.real_abs, analytic=True),
    "Max": lambda *options: reduce(partial(acb.real_max, analytic=True), options),
    **{name: getattr(acb, name) for name in ("exp", "sin", "cos", "tan", "cosh", "sinh", "tanh", "erf", "erfc")},
}


def unfolded(node: Expr, known: Container[str]) -> Expr:
    """`node`, with its outermost function replaced by its definition until it is a known one."""
    while node.op not in known and node.op in _DEFINITIONS:
        node = _DEFINITIONS[node.op](*node.args)
    return node


@dataclass(frozen=True)
class Body:
    """In `expr` the variable `name` runs, and the others are as at `point`."""

    expr: Expr
    name: str
    point: Mapping[str, Number]
    compute: Callable[[Expr, Mapping[str, Number]], Number]

    def at(self, value: Number) -> Number:
        return self.compute(self.expr, {**self.point, self.name: value})

    def constant(self, node: Expr) -> Number:
        try:
            return self.compute(node, self.point)
        except Undefined as error:  # unfolding makes factorials, which have no value at some points where binomials do
            raise error if error.term in self.expr.subterms() else Undecided(str(error)) from None

    def continuation(self, node: Expr) -> Callable[[acb], acb]:
        """A part of the body on complex balls around the real axis: finite only where it is defined and analytic."""
        if self.name not in node.free:
            constant = acb(self.constant(node))
            return lambda z: constant
        if node.op == "var":
            return lambda z: z
        if (node := unfolded(node, _CONTINUATIONS)).op not in _CONTINUATIONS:
            return lambda z: _NOT_ANALYTIC
        function, parts = _CONTINUATIONS[node.op], [self.continuation(arg) for arg in node.args]

        def value(z: acb) -> acb:
            # Arb can turn a non-finite argument into a finite result, as in nan**0.
            arguments = [part(z) for part in parts]
            return function(*arguments) if all(map(acb.is_finite, arguments)) else _NOT_ANALYTIC

        return value

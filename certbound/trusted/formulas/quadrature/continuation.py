"""The continuation of an integrand to complex balls, from which Arb bounds its quadrature error."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, reduce

from flint import acb, arb

from certbound.trusted.formulas.expr import ARITHMETIC, Expr
from certbound.trusted.formulas.functions import FUNCTIONS, Max, call, factorial
from certbound.trusted.formulas.quadrature.scope import Scope

Analytic = Callable[[acb], acb]
_NOT_ANALYTIC = acb(arb.nan())

_DEFINITIONS: dict[str, Callable[..., Expr]] = {
    **{name: function.definition for name, function in FUNCTIONS.items() if function.definition},
    "binomial": lambda n, k: factorial(n) / (factorial(k) * factorial(n - k)),
    "ceiling": lambda x: -call("floor", -x),
    "Min": lambda *options: -Max(*(-option for option in options)),
}


def unfolded(node: Expr, known: Mapping[str, object]) -> Expr:
    """`node`, with its outermost function replaced by its definition until it is a known one."""
    while node.op not in known and node.op in _DEFINITIONS:
        node = _DEFINITIONS[node.op](*node.args)
    return node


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


def continuation(body: Expr, scope: Scope) -> Analytic:
    """`body` on complex balls around the real axis. The result is finite only where it is defined and analytic."""

    def build(node: Expr) -> Analytic:
        if scope.name not in node.free:
            constant = acb(scope.value(node))
            return lambda z: constant
        if node.op == "var":
            return lambda z: z
        node = unfolded(node, _CONTINUATIONS)
        if node.op not in _CONTINUATIONS:
            return lambda z: _NOT_ANALYTIC
        function, parts = _CONTINUATIONS[node.op], [build(arg) for arg in node.args]

        def value(z: acb) -> acb:
            # Arb can turn a non-finite argument into a finite result, as in nan**0.
            arguments = [part(z) for part in parts]
            return function(*arguments) if all(map(acb.is_finite, arguments)) else _NOT_ANALYTIC

        return value

    return build(body)

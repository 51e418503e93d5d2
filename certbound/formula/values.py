"""Values in mpmath to any number of digits, and fast floating-point functions for searching."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from certbound.errors import InputError
from certbound.formula.functions import NAMES
from certbound.trusted.formulas.balls import Undecided, Values, enclose, precision, to_number
from certbound.trusted.formulas.expr import ARITHMETIC, Expr
from certbound.trusted.formulas.functions import FUNCTIONS

if TYPE_CHECKING:
    import mpmath

MOST_DIGITS = 100_000


def _in_mpmath(expr: Expr, point: Mapping[str, "mpmath.mpf"]) -> "mpmath.mpf":
    from mpmath import mp

    def value_of(node: Expr, args: list[Any]) -> Any:
        if node.op == "num":
            return mp.mpf(node.label.numerator) / node.label.denominator
        if not args:
            return +mp.pi if node.op == "pi" else point[node.label]
        if node.op in ARITHMETIC:
            return ARITHMETIC[node.op](*args)
        if (version := NAMES[node.op].mpmath) is None:
            with precision(mp.prec):
                return _to_mpf(FUNCTIONS[node.op].ball(*map(arb, args)))
        return getattr(mp, version)(*args) if isinstance(version, str) else version(mp, *args)

    return expr.fold(value_of)


def _to_mpf(value: fmpq | arb) -> "mpmath.mpf":
    from mpmath import mp

    if isinstance(value, fmpq):
        return mp.mpf(int(value.p)) / int(value.q)
    return mp.ldexp(*map(int, value.mid().man_exp()))


def evaluate(expr: Expr, values: Values | None = None, digits: int = 50) -> "mpmath.mpf":
    """The value in mpmath, at a working precision raised until Arb confirms `digits` significant digits.

    Terms that cancel to within 10**-(digits + 600) give 0, since balls cannot tell that from an exact cancellation.
    """
    from mpmath import mp

    if not (isinstance(digits, int) and 1 <= digits <= MOST_DIGITS):
        raise InputError(f"digits must be a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}.")
    wanted = digits * 10 // 3 + 8
    for bits in (wanted + 64, 2 * wanted + 256, 4 * wanted + 4096):
        with precision(bits), mp.workprec(bits):
            try:
                ball = enclose(expr, values, bits)
            except Undecided:
                continue
            value = _to_mpf(ball)
            if ball.rel_accuracy_bits() < wanted:
                if ball.contains(0) and ball.rad() < arb(2) ** -(wanted + 2048):
                    return mp.zero  # a cancellation that is exact as far as any precision shows
                continue
            if any(node.binds for node in expr.subterms()):
                return mp.mpf(value, prec=wanted)  # mpmath's quadrature and summation can take for ever
            try:
                direct = _in_mpmath(expr, {name: _to_mpf(to_number((values or {})[name])) for name in expr.free})
            except (ArithmeticError, TypeError, ValueError):
                direct = value  # rounding carried mpmath over the edge of a domain
            confirmed = isinstance(direct, mp.mpf) and abs(direct - value) <= mp.ldexp(abs(value), -wanted)
            return mp.mpf(direct if confirmed else value, prec=wanted)
    raise Undecided(f"{expr} could not be computed to {digits} digits. Ask for fewer digits.")


@cache
def _on_arrays(name: str) -> Callable[..., Any]:
    import numpy

    function, version = FUNCTIONS[name], NAMES[name].numpy
    if version is None:
        return numpy.vectorize(lambda *args: float(function.ball(*map(arb, args))), otypes=[float])
    if isinstance(version, str) and hasattr(numpy, version):
        ufunc = getattr(numpy, version)
        return ufunc if function.arity else lambda *args: reduce(ufunc, args)
    from scipy import special

    return getattr(special, version) if isinstance(version, str) else partial(version, special)


def vectorize(expr: Expr, names: Sequence[str]) -> Callable[..., Any]:
    """An untrusted floating-point function of arrays, one for each name; NaN where the formula has no value."""
    import numpy

    nodes = list(expr.subterms())
    for node in nodes:
        if node.op not in (*ARITHMETIC, *FUNCTIONS, "num", "var", "pi"):
            raise InputError(f"{node} cannot be evaluated on arrays. Write it without sums and integrals.")
    constants = {node: numpy.float64(float(enclose(node))) for node in nodes if node.op in ("num", "pi")}

    def function(*arrays: Any) -> Any:
        point = dict(zip(names, arrays, strict=True))

        def value_of(node: Expr, args: list[Any]) -> Any:
            if not args:
                return numpy.asarray(point[node.label], dtype=float) if node.op == "var" else constants[node]
            return (ARITHMETIC.get(node.op) or _on_arrays(node.op))(*args)

        with numpy.errstate(all="ignore"):
            return expr.fold(value_of)

    return function

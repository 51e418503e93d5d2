"""Rigorous values. The contract: the result is the exact value, or an Arb ball that holds it."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from numbers import Integral as Whole
from typing import Any

from flint import arb, fmpq

from certbound.errors import CertboundError, InputError
from certbound.trusted.formulas.expr import ARITHMETIC, COMPARISONS, Expr, Relation, oo
from certbound.trusted.formulas.functions import FUNCTIONS, Number
from certbound.trusted.formulas.numbers import Undecided, Undefined, is_whole, precision, to_fraction, to_rational
from certbound.trusted.formulas.quadrature.body import Body
from certbound.trusted.formulas.quadrature.integrals import enclose_integral
from certbound.trusted.formulas.quadrature.sums import enclose_sum

Value = Number | Expr | Fraction | int | float
Values = Mapping[str, Value]

PRECISIONS = (64, 256, 1024, 4096)
_MOST_TERMS_ADDED = 2_000
_MOST_EXACT_BITS = 40_000
_LARGEST_MADE_EXACT = 2**62
_MOST_EXACT_SUM_BITS = 4_000


def to_number(value: Value) -> Number:
    if isinstance(value, fmpq | arb):
        return value
    if isinstance(value, Expr):
        return compute(value, {})
    try:
        exact = Fraction(int(value)) if isinstance(value, Whole) else Fraction(*value.as_integer_ratio())
    except (AttributeError, ValueError, OverflowError):
        raise InputError(f"{value!r} is not a finite real number.") from None
    return to_rational(exact)


def _whole_power(base: Number, exponent: int) -> Number:
    if exponent < 0:
        return _divide(fmpq(1), _whole_power(base, -exponent))
    if isinstance(base, arb) and base > 0:
        return base**exponent
    if isinstance(base, fmpq) and base.height_bits() * exponent <= _MOST_EXACT_BITS:
        return base**exponent
    ball = arb(base)
    if exponent and ball.contains(0) and not ball.is_zero():
        top = ball.abs_upper() ** exponent  # Arb's own power is nan here
        return top.union(-top if exponent % 2 else 0)
    return (-1) ** (exponent % 2) * (-ball) ** exponent if ball < 0 else ball**exponent


def _power(base: Number, exponent: Number) -> Number:
    if is_whole(exponent):
        return _whole_power(base, int(exponent.p))
    if base == 0:
        return fmpq(0) if exponent > 0 else arb.nan()
    if not base > 0:
        # Every ball that is merely nonnegative starts at exactly 0.
        return (arb(base).upper() ** arb(exponent)).union(0) if base >= 0 and exponent > 0 else arb.nan()
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= 64:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _whole_power(root, int(exponent.p))
    return arb(base).sqrt() if exponent == fmpq(1, 2) else arb(base) ** arb(exponent)


def _divide(top: Number, bottom: Number) -> Number:
    return arb.nan() if bottom == 0 else top / bottom


_ARITHMETIC: dict[str, Callable[..., Number]] = {
    **ARITHMETIC,
    "div": _divide,
    "pow": _power,
    "sqrt": lambda x: _power(x, fmpq(1, 2)),
    "pi": arb.pi,
}
_BINARY = {"add": operator.add, "mul": operator.mul}
_ALWAYS_FINITE = frozenset(["num", "add", "mul", "neg"])


def _failure(node: Expr, args: Sequence[Number]) -> CertboundError:
    """Why `node` has no finite ball at these arguments: Undefined only when that is certain."""
    if node.op == "div":
        certain = args[1] == 0
    elif node.op == "pow":
        base, exponent = args
        fractional = exponent.q != 1 if isinstance(exponent, fmpq) else not exponent.contains_integer()
        certain = (base == 0 and exponent < 0) or (base < 0 and fractional)
    elif node.op in ("factorial", "gamma"):
        certain = is_whole(args[0]) and args[0] + (node.op == "factorial") <= 0
    elif node.op in FUNCTIONS and not FUNCTIONS[node.op].extends:
        point = {f"x{place}": value for place, value in enumerate(args)}
        domain = FUNCTIONS[node.op].domain(*(Expr("var", label=name) for name in point))
        certain = any(compare(condition, point) is False for condition in domain)
    else:
        certain = False
    return Undefined(node) if certain else Undecided(f"{node} could not be enclosed")


def _total(node: Expr, point: Mapping[str, Number]) -> Number:
    """The value of a Sum or an Integral."""
    body, (_, lower, upper) = Body(node.args[0], str(node.binds), point, compute), node.args
    if node.op == "Integral":
        return enclose_integral(body, lower, upper)
    first, last = None if lower is -oo else _index(lower, point), None if upper is oo else _index(upper, point)
    if first is None or last is None or last - first > _MOST_TERMS_ADDED:
        return enclose_sum(body, first, last)
    if last < first - 1:  # conventions differ on reversed or fractional limits, so such a sum has no value either way
        raise Undecided(f"the limits of {node} are not in order")
    total: Number = fmpq(0)
    for index in range(first, last + 1):
        total += body.at(fmpq(index))
        if isinstance(total, fmpq) and total.height_bits() > _MOST_EXACT_SUM_BITS:
            total = arb(total)
    return total


def _index(limit: Expr, point: Mapping[str, Number]) -> int:
    if not is_whole(value := compute(limit, point)):
        raise Undecided(f"the limit {limit} of a sum is not known to be an integer")
    return int(value.p)


def _root(node: Expr, point: Mapping[str, Number]) -> arb:
    """The least zero of the body between the limits. Whoever makes a Root must show that there is one."""
    return arb(compute(node.args[1], point)).union(arb(compute(node.args[2], point)))


def _picker(places: list[int]) -> Callable[[list[Number]], Sequence[Number]]:
    start = places[0] if places else 0
    return operator.itemgetter(*places) if len(places) > 1 else operator.itemgetter(slice(start, start + len(places)))


@lru_cache(maxsize=4096)
def _program(expr: Expr) -> list[tuple[Expr, Callable[..., Any], Callable[[list[Number]], Sequence[Number]] | None]]:
    """Steps (node, operation, what picks its arguments from earlier results, None for the point)."""
    steps: list[Any] = []

    def add_step(node: Expr, places: list[int]) -> int:
        if node.op == "num":
            steps.append((node, partial(operator.pos, to_rational(node.label)), _picker([])))
        elif node.op == "var":
            steps.append((node, operator.itemgetter(node.label), None))
        elif node.op in ("Sum", "Integral", "Root"):
            steps.append((node, partial(_root if node.op == "Root" else _total, node), None))
        elif node.op in _ARITHMETIC or node.op in FUNCTIONS:
            binary = _BINARY.get(node.op) if len(node.args) == 2 else None
            steps.append((node, binary or _ARITHMETIC.get(node.op) or FUNCTIONS[node.op].ball, _picker(places)))
        else:
            raise InputError(f"{node} is not a real number.")
        return len(steps) - 1

    expr.fold(add_step)
    return steps


def compute(expr: Expr, point: Mapping[str, Number]) -> Number:
    """The value at the current precision: a rational while the arithmetic stays exact, else a finite ball."""
    results: list[Number] = []
    for node, operation, arguments in _program(expr):
        if arguments is None:
            value = operation(point)
        else:
            value = operation(*arguments(results))
            if node.op in _ALWAYS_FINITE:
                results.append(value)
                continue
        if type(value) is arb:
            if not value.is_finite():
                raise _failure(node, arguments(results) if arguments else [])
            if value.is_integer() and abs(value) < _LARGEST_MADE_EXACT:
                value = value.fmpq()
        results.append(value)
    return results[-1]


def compare(relation: Relation, point: Mapping[str, Number]) -> bool | None:
    """Whether the relation holds, at the current precision; None if the balls do not settle it."""
    try:
        difference = compute(relation.left, point) - compute(relation.right, point)
    except Undecided:
        return None
    if COMPARISONS[relation.op](difference, 0):
        return True
    return False if COMPARISONS[relation.negated().op](difference, 0) else None


def _point(formula: Expr | Relation, values: Values | None) -> dict[str, Number]:
    values = values or {}
    if missing := sorted(formula.free - values.keys()):
        raise InputError(f"{formula} needs a value for {', '.join(missing)}.")
    return {name: to_number(values[name]) for name in formula.free}


def enclose(expr: Expr, values: Values | None = None, bits: int = 128) -> arb:
    """A ball that holds the value. A float stands for its exact binary value."""
    with precision(bits):
        return arb(compute(expr, _point(expr, values)))


def exact_value(expr: Expr, values: Values | None = None) -> Fraction | None:
    """The value, if exact arithmetic reaches it."""
    with precision(PRECISIONS[0]):
        try:
            value = compute(expr, _point(expr, values))
        except Undecided:
            return None
    return to_fraction(value) if isinstance(value, fmpq) else None


def holds(relation: Relation, values: Values | None = None) -> bool | None:
    """Whether the relation holds at the point; None if no precision settles it. May raise Undefined."""
    slow = any(
        term.op == "Integral" or term is oo for side in (relation.left, relation.right) for term in side.subterms()
    )
    for bits in PRECISIONS[:1] if slow else PRECISIONS:
        with precision(bits):
            answer = compare(relation, _point(relation, values))
        if answer is not None:
            return answer
    return None

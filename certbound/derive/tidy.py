"""Formulas as a person would write them. What comes out is a suggestion, to be confirmed."""

from collections.abc import Iterable

from certbound.derive.equations import simplified
from certbound.formula import ONE, Expr, add, mul, num, sqrt
from certbound.prover.search.sampling import samples, signs
from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Region

_SHORT = 16


def tidy(where: Region, expr: Expr, rewritings: Iterable[Expr] = ()) -> Expr:
    """The shortest of several forms, among those with the fewest denominators that might vanish."""
    decided = simplified(where, [expr]) if any(node.op in ("Min", "Max") for node in expr.subterms()) else []
    options = [_merge_roots(form) for form in (*rewritings, _multiplied_out(where, expr), expr, *decided)]
    return _oriented(where, min(options, key=lambda option: (_holes(where, option), _length(option))))


def could_be_shorter(expr: Expr) -> bool:
    """Whether it is worth asking SymPy. The normal form of a fraction of polynomials is good enough."""
    functions = any(
        node.args and node.op not in ("add", "mul", "neg", "div") and not _whole_exponent(node)
        for node in expr.subterms()
    )
    hidden_power = any(
        node.op == "exp" and any(part.op == "log" for part in node.subterms()) for node in expr.subterms()
    )
    return hidden_power or (functions and _length(_merge_roots(expr)) > _SHORT)


def _whole_exponent(expr: Expr) -> int:
    """0 unless `expr` is a whole power."""
    exponent = rational_constant(expr.args[1]) if expr.op == "pow" else None
    return int(exponent) if exponent is not None and exponent.denominator == 1 else 0


def _multiplied_out(where: Region, expr: Expr) -> Expr:
    """x/(2*(3 - 2*y)) as x/(6 - 4*y)."""
    if expr.op == "div" and [factor.op for factor in expr.args[1].args] == ["num", "add"] and expr.args[1].op == "mul":
        number, total = expr.args[1].args
        return expr.args[0] / add(*(where.simplify(number * term) for term in total.args))
    return expr


def _holes(where: Region, expr: Expr) -> int:
    """The number of denominators that might vanish."""
    return sum(abs(where.sign(node.args[1])) != POSITIVE for node in expr.subterms() if node.op == "div")


def _length(expr: Expr) -> int:
    """Roughly, the ink on the page."""
    weights = {"div": 3, "mul": 0, "neg": 0, "add": 0, "exp": 3, "log": 4}
    own = len(str(expr.label)) if expr.op == "num" else weights.get(expr.op, 1)
    return own + max(len(expr.args) - 1, 0) + sum(map(_length, expr.args))


def _oriented(where: Region, expr: Expr) -> Expr:
    """With 1 - p in place of p - 1 where that is the positive one."""
    if expr.op == "neg":
        return _negated(_oriented(where, expr.args[0]))
    if expr.op == "add":
        parts = (_oriented(where, term) for term in expr.args)
        terms = (term for part in parts for term in (part.args if part.op == "add" else [part]))
        return add(*sorted(terms, key=lambda term: term.op == "neg"))
    if not expr.args:
        return expr
    args, flips = [_oriented(where, arg) for arg in expr.args], 0
    powers = [1] * len(args) if expr.op in ("mul", "div") else [_whole_exponent(expr)]
    for place, (arg, power) in enumerate(zip(args, powers, strict=False)):
        if power and (arg.op == "neg" or (arg.op == "add" and signs(arg, samples(where, arg)) == {-1})):
            args[place], flips = _oriented(where, _negated(arg)), flips + power
    return -expr.with_args(*args) if flips % 2 else expr.with_args(*args)


def _negated(expr: Expr) -> Expr:
    if expr.op == "num":
        return num(-expr.label) if expr.label < 0 else -expr
    return add(*map(_negated, expr.args)) if expr.op == "add" else expr.args[0] if expr.op == "neg" else -expr


def _merge_roots(expr: Expr) -> Expr:
    """sqrt(a)*sqrt(b)/sqrt(c) as sqrt(a*b/c)."""
    if not expr.args:
        return expr
    if expr.op not in ("mul", "div"):
        return expr.with_args(*map(_merge_roots, expr.args))
    lines = expr.args if expr.op == "div" else (expr, ONE)
    factors = [[_merge_roots(factor) for factor in (line.args if line.op == "mul" else [line])] for line in lines]
    under = [[factor.args[0] for factor in line if factor.op == "sqrt"] for line in factors]
    if not any(factor.free or len(under[0]) + len(under[1]) > 1 for line in under for factor in line):
        return _quotient(*factors)
    above, below = ([factor for factor in line if factor.op != "sqrt"] for line in factors)
    forms = [_quotient(*factors), _with_root(above, below, *under)]
    # SymPy writes 1/sqrt(2) as sqrt(2)/2.
    if shared := [factor for factor in under[0] if factor in below]:
        moved = [factor for factor in under[0] if factor not in shared], [*shared, *under[1]]
        forms.insert(0, _with_root(above, [factor for factor in below if factor not in shared], *moved))
    return min(forms, key=lambda form: (sum(node.op == "sqrt" for node in form.subterms()), _length(form)))


def _with_root(above: list[Expr], below: list[Expr], top: list[Expr], bottom: list[Expr]) -> Expr:
    if top:
        return _quotient([*above, sqrt(_quotient(top, bottom))], below)
    return _quotient(above, [*below, sqrt(mul(*bottom))])


def _quotient(above: list[Expr], below: list[Expr]) -> Expr:
    top, bottom = (mul(*(factor for factor in line if factor is not ONE)) for line in (above, below))
    return top if bottom is ONE else top / bottom

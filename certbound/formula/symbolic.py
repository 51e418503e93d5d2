"""To and from SymPy. SymPy simplifies as it builds, so what comes out of `to_sympy` may only suggest."""

import sys
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from certbound.errors import InputError
from certbound.formula.functions import NAMES, call, exp, sqrt
from certbound.formula.limits import MOST_DEPTH, MOST_LITERAL_DIGITS
from certbound.trusted.formulas.expr import ARITHMETIC, COMPARISONS, Expr, Relation, add, lift, mul, num, oo, pi, var
from certbound.trusted.formulas.functions import HALF
from certbound.trusted.formulas.propositions import Compound, Proposition

_CONSTANTS = {sympy.pi: pi, sympy.E: exp(1), sympy.oo: oo, -sympy.oo: -oo}
_CONNECTIVES = {sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.Implies: "implies", sympy.Equivalent: "iff"}
_OUR_NAMES = {
    sympy.Function(name) if entry.sympy is None else getattr(sympy, entry.sympy): name
    for name, entry in NAMES.items()
    if not callable(entry.sympy)
}
_ROOT_DIGITS = 25
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def to_sympy(expr: Expr, symbols: Mapping[str, Any] | None = None) -> sympy.Expr:
    """`expr` in SymPy; a name that is not in `symbols` becomes a plain Symbol."""
    symbols = symbols or {}

    def value_of(node: Expr, args: list[Any]) -> Any:
        if node.op == "num":
            return sympy.Rational(node.label.numerator, node.label.denominator)
        if node.op == "var":
            return symbols[node.label] if node.label in symbols else sympy.Symbol(node.label)
        if node.op in ("pi", "oo"):
            return getattr(sympy, node.op)
        if node.op in ("Sum", "Integral", "Root"):
            return _binder(node, symbols)
        if node.op in ARITHMETIC:
            return ARITHMETIC[node.op](*args)
        if node.op not in NAMES:
            raise InputError(f"{node} has no counterpart in SymPy.")
        if (version := NAMES[node.op].sympy) is None:
            return sympy.Function(node.op)(*args)
        return getattr(sympy, version)(*args) if isinstance(version, str) else version(sympy, *args)

    return expr.fold(value_of)


def _binder(node: Expr, symbols: Mapping[str, Any]) -> sympy.Expr:
    index = sympy.Symbol(node.binds)
    body = to_sympy(node.args[0], {**symbols, str(node.binds): index})
    lower, upper = (to_sympy(limit, symbols) for limit in node.args[1:])
    if node.op != "Root":
        return getattr(sympy, node.op)(body, (index, lower, upper))
    # SymPy has exact numbers for the roots of rational polynomials only.
    poly = body.as_poly(index)
    roots = poly.real_roots() if poly is not None and poly.domain in (sympy.ZZ, sympy.QQ) else []
    return next((root for root in roots if lower <= root <= upper), sympy.Float(lower, _ROOT_DIGITS))


def _product(term: Any, depth: int) -> Expr:
    """A product or a power, with its sign in front and its negative powers below the line."""
    negative = False
    above: list[Expr] = []
    below: list[Expr] = []
    for factor in sympy.Mul.make_args(term):
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [num(abs(int(factor.p)))] if abs(factor.p) != 1 else []
            below += [num(int(factor.q))] if factor.q != 1 else []
        elif factor.is_Pow and factor.exp.is_Rational:
            base, power = from_sympy(factor.base, depth + 1), num(abs(Fraction(int(factor.exp.p), int(factor.exp.q))))
            raised = base if power.label == 1 else sqrt(base) if power is HALF else base**power
            (below if factor.exp.p < 0 else above).append(raised)
        else:
            above.append(from_sympy(factor, depth + 1))
    size = mul(*above) / mul(*below) if below else mul(*above)
    return -size if negative else size


def _decimal(term: Any) -> Expr:
    """A Float as the decimal it was made from."""
    if term._prec == sys.float_info.mant_dig and sympy.Float(float(term)) == term:
        return lift(float(term))
    if abs((decimal := Decimal(str(term))).adjusted()) > MOST_LITERAL_DIGITS:
        raise InputError(f"{term} has more than {MOST_LITERAL_DIGITS:,} digits. Use a power.")
    return num(Fraction(decimal))


def from_sympy(term: Any, depth: int = 0) -> Expr:
    if depth > MOST_DEPTH:
        raise InputError(f"The formula nests more than {MOST_DEPTH} deep. Name a part with a variable.")
    if isinstance(term, sympy.Expr):
        if isinstance(term, sympy.Symbol):
            return var(f"_{term.name}_{term.dummy_index}" if term.is_Dummy else term.name)
        if term.is_Float:
            return _decimal(term)
        if term in _CONSTANTS:
            return _CONSTANTS[term]
        if term.is_Rational or term.is_Mul or (term.is_Pow and term.exp.is_Rational):
            return _product(term, depth)
        if isinstance(term, sympy.Sum | sympy.Integral) and all(len(span) == 3 for span in term.limits):
            total = from_sympy(term.function, depth + 1)
            for span in term.limits:
                index, lower, upper = (from_sympy(part, depth + 1) for part in span)
                total = Expr(type(term).__name__, (total, lower, upper), binds=index.label)
            return total
        if isinstance(term, sympy.polygamma) and term.args[0] in (0, 1):
            return call("trigamma" if term.args[0] else "digamma", from_sympy(term.args[1], depth + 1))
        name = _OUR_NAMES.get(type(term), "")
        if term.is_Add or term.is_Pow or name:
            args = [from_sympy(arg, depth + 1) for arg in term.args]
            if term.is_Add:
                return add(*sorted(args, key=lambda arg: arg.op == "neg"))
            return args[0] ** args[1] if term.is_Pow else call(name, *args)
    raise InputError(f"{term} is not a real formula that certbound can read. Use arithmetic and the listed functions.")


def proposition_from_sympy(claim: Any) -> Proposition:
    symbols = claim.atoms(sympy.Symbol)
    if len({str(symbol) for symbol in symbols}) < len(symbols):
        raise InputError(f"Two different symbols in {claim} have the same name. Rename one.")
    if type(claim) in _CONNECTIVES:
        return Compound(_CONNECTIVES[type(claim)], tuple(map(proposition_from_sympy, claim.args)))
    if isinstance(claim, sympy.Rel) and claim.rel_op in COMPARISONS:
        return Relation(from_sympy(claim.lhs), claim.rel_op, from_sympy(claim.rhs))
    raise InputError(
        f"{claim} is not a relation. If SymPy evaluated yours before certbound saw it, pass it as text"
        " or build it with evaluate=False; write sympy.Eq(a, b) for an equation."
    )


def declared(formula: Any) -> tuple[list[Relation], list[str]]:
    """What the symbols of a SymPy formula declare: their signs as relations, and the names of the integers."""
    signs, integers = [], []
    for symbol in sorted(formula.free_symbols, key=str):
        name = from_sympy(symbol)
        kinds = [kind for kind in _SIGNS if getattr(symbol, f"is_{kind}")]
        read = dict.fromkeys(["real", *kinds[:1], *(["integer"] if symbol.is_integer else [])], True)
        if not symbol.assumptions0.items() <= sympy.Dummy(**read).assumptions0.items():
            raise InputError(f"The symbol {symbol} declares more than a sign and being an integer. Use a plain one.")
        signs += [Relation(name, _SIGNS[kind], num(0)) for kind in kinds[:1]]
        integers += [name.label] if symbol.is_integer else []
    return signs, integers

"""A counterexample to a step whose constant is slightly wrong. It can only make a step fail.

Such a step fails in a thin sliver where its premises are tight, which sampling misses. With the parameters fixed,
what is left is nearly linear in the averages, and z3 finds the sliver at once.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from certbound import prover
from certbound.formula import (
    ONE,
    ZERO,
    Expr,
    Relation,
    Undecided,
    Undefined,
    enclose,
    exact_value,
    holds,
    num,
    to_decimal,
    var,
)
from certbound.statements import rewrite
from certbound.trusted.formulas.expr import ARITHMETIC, COMPARISONS

Point = dict[str, Fraction]

_PROVER_WORK, _SOLVER_WORK = 1000, 2 * 10**6
_LONGEST_MILLISECONDS = 20_000  # only for where z3 fails to count its work
_DIGITS, _MARGIN = 9, Fraction(1, 10**6)
_PIECEWISE_POLYNOMIAL = {"num", "var", "add", "mul", "neg", "Abs", "Min", "Max"}


def _must_be_fixed(term: Expr) -> frozenset[str]:
    if term.op in _PIECEWISE_POLYNOMIAL:
        return frozenset().union(*map(_must_be_fixed, term.args))
    if term.op == "div":
        return _must_be_fixed(term.args[0]) | term.args[1].free
    is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].label in range(1, 9)
    return _must_be_fixed(term.args[0]) if is_power else term.free


def _solve(relations: Sequence[Relation]) -> Point:
    """Rationals that meet piecewise polynomial relations, from z3's solver for mostly linear problems."""
    context = z3.Context()  # what a context has seen can change how much work a search takes
    operations = {
        **ARITHMETIC,
        "Abs": z3.Abs,
        "Min": lambda *terms: reduce(lambda a, b: z3.If(a < b, a, b), terms),
        "Max": lambda *terms: reduce(lambda a, b: z3.If(a > b, a, b), terms),
    }

    def translated(term: Expr) -> Any:
        if term.op in ("num", "var"):
            return z3.RealVal(term.label, context) if term.op == "num" else z3.Real(term.label, context)
        if term.op == "pow":
            return z3.Product([translated(term.args[0])] * int(term.args[1].label))
        return operations[term.op](*map(translated, term.args))

    solver = z3.SimpleSolver(ctx=context)
    solver.set(rlimit=_SOLVER_WORK, timeout=_LONGEST_MILLISECONDS)
    solver.add([COMPARISONS[r.op](translated(r.left), translated(r.right)) for r in relations])
    if solver.check() != z3.sat:
        return {}
    values = {
        name: solver.model().eval(z3.Real(name, context), True) for relation in relations for name in relation.free
    }
    return {name: value.as_fraction() for name, value in values.items() if z3.is_rational_value(value)}


def _rounded(relation: Relation, point: Point) -> Relation:
    """`relation` at `point`, with rational coefficients, and with room to spare if any had to be rounded."""
    inexact = []

    def as_number(term: Expr) -> Expr | None:
        if not term.free <= point.keys():
            return None
        if (value := exact_value(term, point)) is None:
            inexact.append(term)
            value = Fraction(to_decimal(enclose(term, point), _DIGITS, "nearest"))
        return num(value)

    rounded = relation.map(lambda side: rewrite(side, as_number))
    return rounded.gap >= _MARGIN if inexact and relation.op not in ("==", "!=") else rounded


def counterexample(relations: Sequence[Relation], parameters: frozenset[str], integers: Sequence[str]) -> Point | None:
    """Values at which the first relation certainly fails and the others certainly hold."""
    failure = [relations[0].negated(), *relations[1:]]
    fixed = parameters.union(*(_must_be_fixed(relation.gap) for relation in failure))
    limits = [relation for relation in relations[1:] if relation.free <= fixed]
    # At 0 or 1 a parameter tends to hide the term that it multiplies.
    generic = [var(name).ne(special) for name in sorted(fixed) for special in (0, 1)]
    point = dict(prover.entails(ZERO >= ONE, [*limits, *generic], integers, work=_PROVER_WORK).witness or {})
    if point.keys() != fixed or not all(isinstance(value, Fraction) for value in point.values()):
        return None
    with suppress(Undefined, Undecided):
        rest = [_rounded(relation, point) for relation in failure if not relation.free <= fixed]
        point |= _solve(rest)
        if all(relation.free <= point.keys() and holds(relation, point) for relation in failure):
            return point
    return None

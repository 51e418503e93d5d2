"""Real arithmetic by z3. It sees polynomials only: each atom is an unknown that obeys a few true facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce

import z3
from flint import fmpq

from certbound.trusted.formulas.balls import Undecided, Undefined, enclose, to_rational
from certbound.trusted.formulas.connectives import clauses_of
from certbound.trusted.formulas.domain import is_integer, necessities, rational_constant
from certbound.trusted.formulas.expr import ZERO, Expr, Relation, num
from certbound.trusted.formulas.functions import FUNCTIONS, exp
from certbound.trusted.formulas.rounding import to_decimal
from certbound.trusted.inequalities.algebra import Algebra
from certbound.trusted.inequalities.ring import Generator, Poly, Ring, require

Clause = Sequence[Relation]  # at least one of them holds
Pairs = Sequence[tuple[Expr, Expr]]

_CONSTANT_DIGITS = 12


@dataclass(frozen=True)
class Effort:
    """z3's budget is counted in its own steps, not in seconds, so that a proof replays on any machine."""

    steps: int
    tangents: bool = False  # add the costlier facts
    linearize: bool = False  # z3's general solver, which is better at many unknowns and knows integers


def _same_order(a: Expr, b: Expr) -> list[Clause]:
    """a and b have the same sign."""
    return [[a <= 0, b > 0], [a >= 0, b < 0], [a.ne(0), b.eq(0)]]


def _outside(node: Expr) -> Clause:
    """Where a function may have a value of which the table says nothing."""
    function = FUNCTIONS[node.op]
    return [need.negated() for need in function.domain(*node.args)] if function.extends else []


def _term_facts(node: Expr, tangents: bool) -> Iterator[Clause]:
    """Clauses that are true wherever the term is defined."""
    if node.op == "Abs":
        yield from ([node >= 0], [node.eq(node.args[0]), node.eq(-node.args[0])])
    elif node.op == "pow" and rational_constant(node.args[1]) is None:
        base, exponent = node.args
        yield from ([base < 0, node >= 0], [base <= 0, node > 0], [exponent.ne(0), node.eq(1)])
        yield from [[node.eq(1), node.eq(-1)]] if base is num(-1) else []
        yield from ([base < 0, *clause] for clause in _same_order((base - 1) * exponent, node - 1))
    elif node.op == "binomial":
        yield [node.args[0] <= -1, node.args[1] <= -1, node.args[0] - node.args[1] <= -1, node > 0]
    elif function := FUNCTIONS.get(node.op):
        facts = [*function.facts(node, *node.args), *(function.tangents(node, *node.args) if tangents else ())]
        yield from ([*_outside(node), *clause] for clause in clauses_of(facts))
        for fact in function.implicit(node, *node.args) if tangents else ():
            yield [*(need.negated() for need in function.smooth(*node.args)), fact]
        if function.trend and node.free:
            yield from _trend_facts(node, node.with_args(function.plain_point))


def _trend_facts(a: Expr, b: Expr) -> list[Clause]:
    """Two values of a strictly monotone function are ordered by their arguments."""
    clauses = _same_order(a.args[0] - b.args[0], FUNCTIONS[a.op].trend * (a - b))
    return [[*_outside(a), *_outside(b), *clause] for clause in clauses]


def _number(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size


class Problem:
    """Relations among formulas that are all defined at the points in question, translated for z3."""

    def __init__(
        self, algebra: Algebra, relations: Sequence[Relation], tangents: bool = False, compared: Pairs = ()
    ) -> None:
        self._integers = algebra.integers
        sides = [relation.gap for relation in relations]
        formulas = [*map(algebra.simplify, sides), *(sides if tangents else ())]
        nodes = dict.fromkeys(node for formula in formulas for node in formula.outer_subterms())
        clauses: list[Clause] = [[need] for need in necessities(*sides)]
        clauses += [clause for node in nodes for clause in _term_facts(node, tangents and bool(node.free))]
        defined = {*nodes, *map(exp, [ZERO, *formulas])}
        for a, b in compared:
            require({a, b} <= defined and a.op == b.op and FUNCTIONS[a.op].trend, "these terms have no known order")
            clauses += _trend_facts(a, b)
        self.translate = cache(self._translate)
        self.ring: Ring = algebra.ring(*sides, *(relation.gap for clause in clauses for relation in clause))
        facts = [f"(or {' '.join(map(self.translate, clause))})" for clause in clauses]
        facts += [f"(= {self._polynomial(relation)} 0.0)" for relation in self.ring.relations.values()]
        facts += [
            fact for place, generator in enumerate(self.ring.generators) for fact in self._range(place, generator)
        ]
        self._facts = list(dict.fromkeys(facts))

    def _is_whole(self, generator: Generator) -> bool:
        return generator.unit == 1 and is_integer(generator.atom, self._integers)

    @staticmethod
    def _range(place: int, generator: Generator) -> Iterator[str]:
        if generator.atom.op == "exp" or generator.unit % 2 != 1:
            yield f"({'>' if generator.atom.op == 'exp' else '>='} g{place} 0.0)"
        if not generator.atom.free and generator.atom.op != "num":
            try:
                ball = enclose(generator.atom ** num(generator.unit), bits=64)
            except (Undecided, Undefined):
                return
            if 2**-200 < abs(ball) < 2**200:
                low, high = (Fraction(to_decimal(ball, _CONSTANT_DIGITS, side)) for side in ("down", "up"))
                yield f"(<= {_number(to_rational(low))} g{place} {_number(to_rational(high))})"
            elif ball > 0:
                yield f"(> g{place} {2**199}.0)" if ball > 2**199 else f"(< 0.0 g{place})"
                yield from [f"(< (* {2**199}.0 g{place}) 1.0)"] if ball < 2**-199 else []

    @staticmethod
    def _polynomial(poly: Poly) -> str:
        terms = [
            f"(* {_number(scale)}{''.join(f' g{place}' * int(degree) for place, degree in enumerate(monomial))})"
            for monomial, scale in poly.terms()
        ]
        return f"(+ 0.0 {' '.join(terms)})"

    def _tightened(self, poly: Poly, op: str) -> tuple[Poly, str]:
        """Among integers, 2n > 1 is n >= 1."""
        used = [
            generator for generator, degree in zip(self.ring.generators, poly.degrees(), strict=False) if degree > 0
        ]
        if op not in (">", ">=") or not used or not all(map(self._is_whole, used)):
            return poly, op
        constant = poly[(0,) * len(self.ring.generators)]
        unit = abs(reduce(fmpq.gcd, (poly - constant).coeffs()))
        least = (-constant / unit).floor() + 1 if op == ">" else (-constant / unit).ceil()
        return (poly - constant) / unit - least, ">="

    def _translate(self, relation: Relation) -> str:
        top, bottom = self.ring.quotient(relation.gap)
        op = {"<": ">", "<=": ">=", "==": "=", "!=": "distinct"}.get(relation.op, relation.op)
        if bottom.is_one():
            top, op = self._tightened(top, op)
            return f"({op} {self._polynomial(top)} 0.0)"
        above, below = self._polynomial(top), self._polynomial(bottom)
        return f"(or (and (> {below} 0.0) ({op} {above} 0.0)) (and (< {below} 0.0) ({op} 0.0 {above})))"

    def solver(self, relations: Iterable[Relation], effort: Effort) -> z3.Solver:
        """Ready to look for a point that satisfies `relations`, which use only the given formulas."""
        lines = [
            f"(declare-const n{place} Int) (define-fun g{place} () Real (to_real n{place}))"
            if effort.linearize and self._is_whole(generator)
            else f"(declare-const g{place} Real)"
            for place, generator in enumerate(self.ring.generators)
        ]
        lines += [f"(assert {fact})" for fact in [*map(self.translate, relations), *self._facts]]
        solver = (_GENERAL if effort.linearize else _NONLINEAR).solver()
        solver.set("rlimit", effort.steps)
        solver.from_string("\n".join(lines))
        return solver


# Made on import, so that forked workers inherit them; a context of our own is free of the user's z3 settings.
_CONTEXT = z3.Context()
_GENERAL = z3.Then("simplify", "smt", ctx=_CONTEXT)
_NONLINEAR = z3.Then("simplify", "propagate-values", "tseitin-cnf", "nlsat", ctx=_CONTEXT)

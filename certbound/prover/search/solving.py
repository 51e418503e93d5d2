"""Candidate solutions of an equation in one variable. They may be spurious or undefined."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from certbound.formula import FUNCTIONS, ONE, ZERO, Expr, exp, log, num, sqrt, var
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Generator, Poly, Ring, Unproved, is_arithmetic

Equation = tuple[Expr, Expr]

_DEEPEST = 5


def coefficients(ring: Ring, poly: Poly, generator: Generator) -> dict[int, Expr]:
    """`poly` as a polynomial in one generator: the coefficient of each degree."""
    groups = ring.collected(poly, lambda other: other == generator)
    return {int(monomial.total_degree()): ring.factored(rest, ring.one) for monomial, rest in groups}


def generators_in(ring: Ring, poly: Poly) -> list[Generator]:
    return [generator for generator, degree in zip(ring.generators, poly.degrees(), strict=False) if degree > 0]


def _values(by_degree: dict[int, Expr], unit: Fraction) -> list[Expr]:
    """Values of the atom at which a polynomial in atom**unit vanishes."""
    step = min(degree for degree in by_degree if degree)
    c, b, a = (by_degree.get(step * times, ZERO) for times in range(3))
    if not by_degree.keys() <= {0, step, 2 * step}:
        return []
    found = [-c / b] if a is ZERO else [(side * sqrt(b**2 - 4 * a * c) - b) / (2 * a) for side in (1, -1)]
    power = step * unit
    if power == 1:
        return found
    sizes = [value ** num(1 / power) for value in found]
    return sizes + [-size for size in sizes] if power % 2 == 0 else sizes


def _inverted(where: Region, atom: Expr, values: list[Expr]) -> list[Equation]:
    if atom.op in ("exp", "log"):
        return [(atom.args[0], (log if atom.op == "exp" else exp)(value)) for value in values]
    if atom.op == "var" or is_arithmetic(atom):
        return [(atom, value) for value in values]
    wanted = [where.simplify(value) for value in values]
    special = FUNCTIONS[atom.op].known if atom.op in FUNCTIONS else {}
    return [(atom.args[0], argument) for argument, value in special.items() if where.simplify(value) in wanted]


def _simpler_equations(where: Region, factor: Expr, name: str) -> list[Equation]:
    """Equations with one function fewer, whose solutions include those of `factor` = 0."""
    ring = where.ring(factor)
    poly = ring.quotient(factor)[0]
    moving = [generator for generator in generators_in(ring, poly) if name in generator.atom.free]
    for generator in moving:
        if generator.atom.op == "Abs":
            return [(factor.replace({generator.atom: side * generator.atom.args[0]}), ZERO) for side in (1, -1)]
    if len(moving) == 1:
        return _inverted(where, moving[0].atom, _values(coefficients(ring, poly, moving[0]), moving[0].unit))
    if moving and all(generator.atom.op == "log" for generator in moving):
        return [(exp(factor / coefficients(ring, poly, moving[0]).get(1, ONE)), ONE)]
    for generator in moving:
        parts = coefficients(ring, poly, generator)
        if generator.is_root and generator.unit == Fraction(1, 2) and parts.keys() == {0, 1}:
            return [(parts[1] ** 2 * generator.atom, parts[0] ** 2)]
    return []


@lru_cache(maxsize=4096)
def roots(where: Region, expr: Expr, name: str, depth: int = _DEEPEST) -> tuple[Expr, ...]:
    """Values of `name` at which a factor of `expr`, above or below the line, vanishes."""
    found: list[Expr] = []
    with suppress(Unproved):
        for factor in where.factors(expr)[1] if name in expr.free and depth else ():
            for left, right in _simpler_equations(where, factor.base, name) if name in factor.base.free else ():
                with suppress(Unproved):
                    solved = left is var(name)
                    found += [where.simplify(right)] if solved else roots(where, left - right, name, depth - 1)
    return tuple(dict.fromkeys(found))

"""What the search reads off a goal: its terms, how hard it looks, and the interval that a variable runs over."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor

from flint import arb

from certbound.formula import ZERO, Expr, Relation, add, mul, num, oo, var
from certbound.prover.search.sampling import (
    Numbers,
    has_totals,
    midpoint,
    samples,
    sign_of,
    signs,
    surely_inside,
    value_at,
)
from certbound.prover.search.solving import generators_in, roots
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.formulas.functions import Number
from certbound.trusted.inequalities.algebra import NONNEGATIVE, POSITIVE
from certbound.trusted.inequalities.goals import CONVERGES, Goal, Region, region
from certbound.trusted.inequalities.ring import Generator, is_arithmetic
from certbound.trusted.inequalities.rules import Rule


@dataclass(frozen=True)
class Move:
    """A rule to try. `then` says how to go on with its last premises; where it is silent the search starts afresh."""

    rule: Rule
    cost: int = 0
    then: tuple[Move | Callable[[Goal], Move | None] | None, ...] = ()
    known: tuple[tuple[Goal, Move], ...] = ()  # how to go on with other premises


_HIGH_DEGREE = 12
_TINY = 1e-6


def functions_in(expr: Expr) -> list[Expr]:
    """The transcendental terms that depend on a variable."""
    return [
        node
        for node in expr.outer_subterms()
        if node.free and not is_arithmetic(node) and node.op not in ("var", "Abs")
    ]


def written_sides(expr: Expr) -> tuple[Expr, Expr] | None:
    """The larger side and the smaller, if the formula is still the difference that a relation was turned into."""
    is_difference = expr.op == "add" and expr.args[-1].op == "neg"
    return (add(*expr.args[:-1]), expr.args[-1].args[0]) if is_difference else None


def _degree(node: Expr, degrees: list[float]) -> float:
    if node.op == "pow" and node.args[1].op == "num":
        return degrees[0] * float(min(abs(node.args[1].label), 10**9))
    if node.op in ("mul", "div"):
        return sum(degrees)
    return max(degrees) if node.op in ("add", "neg") else bool(node.free)


@lru_cache(maxsize=4096)
def high_powers_in(expr: Expr) -> list[Expr]:
    """The outermost powers that have a high degree once they are multiplied out."""
    if expr.op == "pow" and expr.args[1].op == "num" and expr.args[1].label > 2 and expr.fold(_degree) >= _HIGH_DEGREE:
        return [expr]
    return [] if expr.binds else list(dict.fromkeys(power for arg in expr.args for power in high_powers_in(arg)))


@dataclass(frozen=True)
class Term:
    """coefficient * functions, where only `functions` is transcendental in the variables of interest."""

    coefficient: Expr
    functions: Expr
    nonvanishing: Expr  # the exponentials and factorials among the functions


def terms(where: Region, expr: Expr, names: frozenset[str]) -> list[Term]:
    def moves(generator: Generator) -> bool:
        return any(node.free & names for node in functions_in(generator.atom))

    ring = where.ring(expr)
    top, bottom = ring.quotient(expr)
    found = []
    for monomial, rest in ring.collected(top, moves):
        [(steady, _)] = ring.collected(monomial, lambda generator: generator.atom.op in ("exp", "factorial"))
        found.append(
            Term(ring.factored(*ring.reduced(rest, bottom)), *(ring.factored(m, ring.one) for m in (monomial, steady)))
        )
    return found


@lru_cache(maxsize=4096)
def difficulty(where: Region, expr: Expr) -> int:
    """Roughly how many differentiations separate the sign of `expr` from an algebraic question."""
    total = 0
    for factor in where.factors(expr)[1]:
        if factor.power < 0 or not functions_in(factor.base) or factor.base.op in ("exp", "factorial"):
            continue
        ring = where.ring(factor.base)
        for monomial, rest in ring.collected(ring.quotient(factor.base)[0], lambda g: bool(functions_in(g.atom))):
            inner = [node for generator in generators_in(ring, monomial) for node in functions_in(generator.atom)]
            heavy = [node for node in inner if node.op != "exp"]
            powers = sum(
                int(d) - 1
                for g, d in zip(ring.generators, monomial.degrees(), strict=False)
                if d and g.atom.op != "exp"
            )
            degree = max(
                (int(d) * g.unit for g, d in zip(ring.generators, rest.degrees(), strict=False) if g.atom.free),
                default=0,
            )
            total += 4 + 24 * len(heavy) + 30 * powers + min(ceil(degree), 8) * (not heavy)
    return total


def moving_part(where: Region, expr: Expr, name: str) -> Expr:
    """The product of the factors that depend on `name`."""
    return where.simplify(mul(*(f.base ** num(f.power) for f in where.factors(expr)[1] if name in f.base.free)))


@dataclass(frozen=True)
class Interval:
    """The tightest known ends of a variable; `rivals` are two ends on one side, each of which is sometimes tighter."""

    lower: Expr
    upper: Expr
    rivals: tuple[Expr, Expr] | None

    @property
    def is_fixed_and_bounded(self) -> bool:
        return not any(is_infinite(end) or end.free for end in (self.lower, self.upper))


def _whole_end(where: Region, name: str, end: Expr, side: int) -> Expr:
    if end.op == "num":
        end = num((ceil if side > 0 else floor)(end.label))
    elif not end.free and (value := value_at(end, {})) is not None and -(10**40) < value < 10**40:
        end = num((ceil if side > 0 else floor)(midpoint(value)))
    if is_integer(end, where.integers) and where.sign(side * (var(name) - end)) == POSITIVE:
        return where.simplify(end + side)
    return end


def _ends(where: Region, name: str, points: list[Numbers], side: int) -> list[Expr]:
    cuts = dict.fromkeys(cut for relation in where.assumptions for cut in roots(region(()), relation.gap, name))
    real = [cut for cut in cuts if all(value_at(cut, point) is not None for point in points[:12])]
    ends = [where.simplify(cut) for cut in real if -side not in signs(var(name) - cut, points)]
    if name in where.integers:
        ends = [_whole_end(where, name, end, side) for end in ends]
    kept: list[Expr] = []
    for end in dict.fromkeys(ends):
        if not any(side not in signs(end - other, points) for other in kept):
            kept = [other for other in kept if -side in signs(end - other, points)] + [end]
    return kept


@lru_cache(maxsize=1024)
def _interval(where: Region, name: str, everything: Expr) -> Interval:
    points = samples(where, everything)
    lower, upper = (_ends(where, name, points, side) for side in (1, -1))
    rivals = next(((ends[0], ends[1]) for ends in (lower, upper) if len(ends) > 1), None)
    return Interval(lower[-1] if lower else -oo, upper[-1] if upper else oo, rivals)


def singular_end(goal: Goal, name: str) -> Expr | None:
    """A denominator that may vanish, in a formula for an end of the variable's range."""
    where = goal.region
    cuts = (cut for relation in where.assumptions for cut in roots(region(()), relation.gap, name))
    denominators = (node.args[1] for cut in cuts for node in cut.outer_subterms() if node.op == "div")
    return next((below for below in denominators if abs(where.sign(below)) == NONNEGATIVE), None)


def interval(goal: Goal, name: str) -> Interval:
    return _interval(goal.region, name, mul(*map(var, sorted(goal.expr.free))))


def _vanishes_somewhere(goal: Goal) -> bool:
    """Whether moving one variable of a sample to a root of the formula stays in the region."""
    points = samples(goal.region, goal.expr)[::7]
    for name in () if high_powers_in(goal.expr) else sorted(goal.expr.free - goal.region.integers):
        for root in dict.fromkeys([*roots(goal.region, goal.expr, name), *([ZERO] if len(goal.free) == 1 else [])]):
            for point in points:
                if (value := value_at(root, point)) is not None:
                    moved = {**point, name: value}
                    there = value_at(goal.expr, moved)
                    if there is not None and not sign_of(there) and surely_inside(goal.region, moved):
                        return True
    return False


def _is_tiny(value: Number | None) -> bool:
    return value is not None and arb(value).rad() < _TINY


def is_plausible(goal: Goal) -> bool:
    """False if a sample shows the goal to be false."""
    if goal.op == CONVERGES:
        return True
    excluded = {">=": (-1,), ">": (-1,), "==": (-1, 1), "!=": ()}[goal.op]
    needs_room = goal.op in (">", "!=")
    values = []
    for point in samples(goal.region, goal.expr):
        values.append(value := value_at(goal.expr, point))
        if sign_of(value) in excluded or (needs_room and value is not None and value == 0):
            return False
    # A total that equals its bound gives no exact zero, only balls around it.
    if needs_room and values and has_totals(goal.expr) and not any(map(sign_of, values)) and any(map(_is_tiny, values)):
        return False
    return not (needs_room and _vanishes_somewhere(goal))


def holds_on_samples(where: Region, relation: Relation) -> bool:
    return is_plausible(where.goal(relation))

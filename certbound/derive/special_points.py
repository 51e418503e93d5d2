"""Values of a variable at which an inequality is likely to be tight."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from certbound.derive.formulas import factors, normal_forms, zeros
from certbound.formula import (
    ONE,
    ZERO,
    Expr,
    Max,
    Min,
    NotDifferentiable,
    Relation,
    call,
    derivative,
    exp,
    log,
    mul,
    num,
    pi,
    sqrt,
    var,
)
from certbound.prover.search.sampling import Numbers, allows, value_at
from certbound.prover.search.solving import roots
from certbound.trusted.constants.problem import Locus, Problem
from certbound.trusted.formulas.domain import is_integer, necessities
from certbound.trusted.inequalities.goals import Region

SpecialPoints = dict[str, list[Expr]]

_MOST_LOCI = 4000
_MOST_FORMULAS = 6

# (what to apply to a number to get a fraction, and the way back)
_DISGUISES: list[tuple[Callable[[float], float], Callable[[Expr], Expr]]] = [
    (lambda x: x, lambda r: r),
    (lambda x: x * x, sqrt),
    (math.exp, log),
    (math.log, exp),
    (lambda x: x / math.pi, lambda r: r * pi),
    (lambda x: math.log(x + 1), lambda r: exp(r) - 1),
]


def edges(where: Region, problem: Problem, name: str) -> list[Expr]:
    """Where an assumption starts to hold, or the claim starts to be defined."""
    needs = necessities(*(claim.gap for claim in problem.claims))
    return _crossings(where, [relation.gap for relation in (*problem.assumptions, *needs)], name)


def plain_points(where: Region, problem: Problem, name: str) -> list[Expr]:
    """Edges, kinks, the usual points of equality, and the diagonal."""
    switches: list[Expr] = []
    for node in (node for claim in problem.claims for node in claim.gap.outer_subterms()):
        if node.op in ("Min", "Max"):
            switches += [a - b for a, b in combinations(node.args, 2)]
        elif node.op in ("Abs", "log"):
            switches.append(node.args[0] - (1 if node.op == "log" else 0))
    usual = [ZERO, ONE, num(Fraction(1, 2)), *(var(other) for other in problem.quantified if other != name)]
    return list(dict.fromkeys([*edges(where, problem, name), *usual, *_crossings(where, switches, name)]))


def _crossings(where: Region, formulas: Sequence[Expr], name: str) -> list[Expr]:
    numerators = (mul(*factors(where, formula)) for formula in formulas)
    return normal_forms(where, (root for numerator in numerators for root in roots(where, numerator, name)))


def pointwise_edges(where: Region, problem: Problem) -> list[Expr]:
    """The values of the unknown at which a claim is an equality, as formulas in the quantified variables."""
    if problem.is_optimum:
        return [problem.claims[0].left]
    return list(dict.fromkeys(root for claim in problem.claims for root in zeros(where, claim.gap, problem.unknown)))


def stationary_points(where: Region, problem: Problem, order: Sequence[str], thorough: bool) -> SpecialPoints:
    """Zeros of the partial derivatives, with the later variables at such zeros or at their edges."""
    explicit = pointwise_edges(where, problem)
    formulas = explicit or [claim.gap for claim in problem.claims]
    found: SpecialPoints = {}
    for name in reversed(order):
        found[name], reduced = [], []
        for formula in formulas[:_MOST_FORMULAS]:
            with suppress(NotDifferentiable):
                level = zeros(where, derivative(formula, name), name, thorough)
                found[name] += level
                ends = [end for end in edges(where, problem, name) if end.free]
                reduced += normal_forms(where, (formula.subs({name: at}) for at in (*level, *ends) if name != order[0]))
        # A gap is tight where it is both 0 and stationary, which is then true of one of its factors.
        formulas = [*(reduced if explicit else [part for gap in reduced for part in factors(where, gap)]), *formulas]
    return found


def clipped(points: Sequence[Expr], ends: Sequence[Expr]) -> list[Expr]:
    """Stationary points held to the range, for optima that move to an edge as the parameters change."""
    singly = [pick(point, end) for point in points for end in ends if end is not point for pick in (Min, Max)]
    both = [Max(a, Min(point, b)) for point in points for a in ends for b in ends if len({a, b, point}) == 3]
    return [point for point in singly + both if point.free]


def recognise(value: float, tolerance: float, largest_denominator: int) -> Iterator[Expr]:
    """Simple constants that are within the relative tolerance of the value."""
    for sign in (1, -1):
        for forward, back in _DISGUISES:
            with suppress(ValueError, OverflowError):
                image = forward(sign * value)
                ratio = Fraction(image).limit_denominator(largest_denominator)
                close = abs(image - ratio) <= tolerance * min(abs(image), 1) and 0 < abs(ratio) < 1000
                if close and sign * value > 0:
                    yield back(num(ratio)) if sign > 0 else -back(num(ratio))


def loci(
    problem: Problem, special: SpecialPoints, relations: Sequence[Relation], known: Numbers
) -> list[tuple[Locus, Numbers]]:
    """Each way to put the variables at or near their special points that the relations allow, with its numbers."""
    found: list[tuple[Locus, Numbers]] = [({}, known)]
    settled = set(known)
    for name, marks in special.items():
        options = _approaches(problem, name, [mark for mark in marks if mark.free <= settled])
        settled.add(name)
        checks = [relation for relation in relations if name in relation.free and relation.free <= settled]
        found.sort(key=lambda entry: complexity(problem, entry[0]))
        found = [
            ({**locus, name: option.subs(locus)}, point)
            for locus, before in found[: _MOST_LOCI // len(options)]
            for option in options
            if (value := value_at(option, before)) is not None and allows(checks, point := {**before, name: value})
        ]
    return found


def complexity(problem: Problem, locus: Locus) -> tuple[bool, int]:
    return problem.is_path(locus), sum(part.size for part in locus.values())


def _approaches(problem: Problem, name: str, marks: Sequence[Expr]) -> list[Expr]:
    far = var(problem.far)
    if name in problem.integers:
        nearest = [mark if is_integer(mark, problem.integers) else call("floor", mark) for mark in marks]
        shifted = [mark + shift for mark in nearest if mark.op != "num" for shift in (-1, 1)]
        numbers = [num(mark.label + shift) for mark in nearest if mark.op == "num" for shift in (-1, 1)]
        return list(dict.fromkeys([*map(num, range(9)), *nearest, *numbers, *shifted, far, -far]))
    speeds = [far, far**2] if len(problem.quantified) == 2 else [far]
    near = [path for mark in marks for speed in speeds for path in _either_side(mark, 1 / speed)]
    return [*marks, *near, *speeds, *(-speed for speed in speeds)]


def _either_side(mark: Expr, distance: Expr) -> tuple[Expr, Expr]:
    return (distance, -distance) if mark is ZERO else (mark + distance, mark - distance)

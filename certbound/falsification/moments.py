"""Masses that meet equations on moments exactly. With the mean held fixed, those are linear in the masses."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq_mat

from certbound.trusted.formulas.balls import to_fraction, to_rational

Equation = tuple[Sequence[Fraction], Fraction]  # a function's value at each point, and the mean that it must have


def masses_meeting(equations: Sequence[Equation], near: Sequence[Fraction]) -> list[Fraction] | None:
    """Positive masses that differ from `near` only at the heaviest points, if there are any."""
    order = sorted(range(len(near)), key=lambda point: -near[point])
    rows = []
    for values, mean in [([Fraction(1)] * len(near), Fraction(1)), *equations]:
        lack = mean - sum(mass * value for mass, value in zip(near, values, strict=True))
        rows.append([*(to_rational(values[point]) for point in order), to_rational(lack)])
    reduced, rank = fmpq_mat(rows).rref()
    masses = list(near)
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry)
        if pivot == len(near):
            return None
        masses[order[pivot]] += to_fraction(row[-1])
    return masses if min(masses) > 0 else None

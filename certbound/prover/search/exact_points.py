"""Points that no sample reaches: those too large or too small to write out, and the roots of equations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise
from random import Random

from flint import arb

from certbound.formula import Expr, Undecided, Undefined, call, num, to_decimal, var
from certbound.prover.search.budget import spend
from certbound.prover.search.sampling import Axis, Choice, midpoint, sampler, sign_of, value_at
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.witness import Point, truth

_MOST_TRIED = 60
_HALVINGS = 100
_TOWERS = [num(10) ** (num(10) ** height) for height in (3, 6, 30)]
_GRID = sorted({side * Fraction(k, 8) ** power for k in range(41) for power in (1, 4, 12) for side in (1, -1)})


def _options(axis: Axis, earlier: Point) -> list[Expr]:
    cuts = [cut.subs(earlier) for cut in axis.cuts]
    near = [value for cut in cuts for value in (2 * cut, cut / 2, cut + 1, cut - 1)]
    between = [(a + b) / 2 for a in cuts for b in cuts if a is not b]
    far = [value for tower in _TOWERS for value in (tower, -tower, 1 / tower)]
    values = [num(1), num(Fraction(1, 2)), num(2), num(0), num(-1), *between, *near, *cuts, *far]
    return [call("ceiling", value) if axis.whole else value for value in values]


def _extensions(axes: Sequence[Axis], earlier: Point) -> Iterator[Point | None]:
    """None for each value that does not fit, so that the caller can count them."""
    if not axes:
        yield earlier
        return
    for value in _options(axes[0], earlier):
        point, fits = {**earlier, axes[0].name: value}, False
        spend(0.3)
        with suppress(Undefined, Undecided):
            fits = all(truth(check, point) for check in axes[0].checks)
        yield from _extensions(axes[1:], point) if fits else [None]


def far_points(where: Region, names: frozenset[str]) -> Iterator[Point]:
    """Each variable is a formula: just beyond an edge of its range, or a tower of powers."""
    axes = sampler(where, names).axes
    return (point for point in islice(_extensions(axes, {}), _MOST_TRIED * len(axes)) if point)


def _roots(body: Expr, name: str) -> Iterator[Expr]:
    def sign_at(value: Fraction) -> int:
        return sign_of(value_at(body, {name: arb(value.numerator) / value.denominator}))

    signed = [(value, sign) for value in _GRID if (sign := sign_at(value))]
    changes = [(low, high, sign) for (low, sign), (high, other) in pairwise(signed) if sign != other]
    for low, high, sign in sorted(changes, key=lambda change: (abs(change[0]), -change[0]))[:4]:
        for _ in range(_HALVINGS):
            middle = (low + 2 * high) / 3
            low, high = (middle, high) if sign_at(middle) == sign else (low, middle)
        ends = (num(Fraction(to_decimal(low, 15, "down"))), num(Fraction(to_decimal(high, 15, "up"))))
        yield Expr("Root", (body, *ends), binds=name)


def root_points(where: Region, names: frozenset[str]) -> Iterator[Point]:
    """One equation is left out, a point of the rest is drawn, and one variable moves until the equation holds."""
    random = Random(0)
    for equation in (relation for relation in where.assumptions if relation.op == "=="):
        source = sampler(region((other for other in where.assumptions if other is not equation), where.integers), names)
        plans = [[Choice(0.0)] * len(source.axes), *(source.draw(random, {}, 0) for _ in range(3 * len(names) - 3))]
        for values, exact in filter(None, map(source.realize, plans)):
            for name in sorted(values.keys() - exact.keys() - where.integers):
                point: dict[str, Expr] = {}
                for other, value in values.items():
                    short = num(Fraction(to_decimal(midpoint(value), 3, "nearest")))
                    point[other] = var(name) if other == name else exact.get(other, short).subs(point)
                if name in (body := equation.gap.subs(point)).free:
                    for root in _roots(body, name):
                        yield {other: value.subs({name: root}) for other, value in point.items()}

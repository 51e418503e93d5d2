"""Paths to infinity on which the assumptions may hold: the places to look for an example or a counterexample."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice, product
from random import Random

from certbound.formula import ONE, Expr, call, num, to_decimal, var
from certbound.prover.search.sampling import samples
from certbound.prover.search.solving import roots
from certbound.trusted.constants.problem import Locus
from certbound.trusted.constants.rates import Rate
from certbound.trusted.formulas.expr import add
from certbound.trusted.formulas.numbers import to_fraction
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.witness import Point, satisfies

_USUAL = [num(Fraction(value)) for value in ("1", "2", "1/2", "0", "-1", "3", "1/4", "10", "-2", "1/100")]
_MOST_POINTS = 24


def points(rate: Rate, first: Sequence[Point] = ()) -> Iterator[dict[str, Expr]]:
    """Simple values for all but the large variables, which meet the assumptions that do not mention those."""
    names, random = sorted(rate.names - set(rate.large)), Random(0)
    given = [relation for relation in rate.assumptions if relation.free.isdisjoint(rate.large)]
    even = (dict.fromkeys(names, value) for value in _USUAL)
    mixed = ({name: random.choice(_USUAL) for name in names} for _ in range(120))

    def sampled() -> Iterator[dict[str, Expr]]:
        for point, digits in product(samples(region(given, rate.integers), add(*map(var, names)))[::3], (1, 8)):
            yield {name: num(Fraction(to_decimal(to_fraction(point[name]), digits, "nearest"))) for name in names}

    seen: list[dict[str, Expr]] = []
    offered = ({name: point.get(name, ONE) for name in names} for point in first)
    for point in chain(offered, even, islice(mixed, 60), sampled(), mixed):
        if point not in seen and len(seen) < _MOST_POINTS and satisfies(point, given, rate.integers):
            seen.append(point)
            yield point


def paths(rate: Rate, point: Point, movable: frozenset[str]) -> Iterator[Locus]:
    """The large variables grow, at several speeds if others do. The `movable` ones may also leave the point."""
    u, others = var(rate.far), sorted(movable - set(rate.large))
    speeds = [u, u**2, 2**u] if len(rate.large) + len(others) > 1 else [u]
    for large in islice(product(speeds, repeat=len(rate.large)), 12):
        path = {**point, **dict(zip(rate.large, large, strict=True))}
        options = [_options(rate, name, path, u) for name in others]
        choices = sorted(islice(product(*(range(len(one)) for one in options)), 400), key=lambda c: sum(map(bool, c)))
        for choice in choices[:40]:
            yield path | {name: one[place] for name, one, place in zip(others, options, choice, strict=True)}


def _options(rate: Rate, name: str, path: Locus, u: Expr) -> list[Expr]:
    """Staying put, keeping to an edge of the range, and running off."""
    rest = {other: value for other, value in path.items() if other != name}
    edges = [root.subs(rest) for relation in rate.assumptions for root in roots(region(()), relation.gap, name)]
    near = [place for edge in edges for place in ([edge / 2, 2 * edge] if edge.free else [edge + 1 / u, edge - 1 / u])]
    if name in rate.integers:
        return list(dict.fromkeys([path[name], u, *(call("floor", edge) for edge in edges if edge.free), -u]))
    return list(dict.fromkeys([path[name], *edges, *near, u, 1 / u, -u]))

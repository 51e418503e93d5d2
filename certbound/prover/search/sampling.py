"""Points of a region: inside it, on its edges, near special values and far out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random

from flint import arb, fmpq

from certbound.formula import Expr, Relation, Undecided, Undefined, enclose, num, oo, var
from certbound.prover.search.budget import spend
from certbound.prover.search.solving import roots
from certbound.trusted.formulas.balls import compare, compute, to_fraction
from certbound.trusted.formulas.functions import Number
from certbound.trusted.formulas.quadrature.sums import ROUGH_BITS
from certbound.trusted.inequalities.goals import Region, region

Numbers = dict[str, Number]

_FURTHEST = 5000
_LARGEST_INTEGER = arb(2) ** 4000
_UP, _DOWN = arb.pos_inf(), arb.neg_inf()
_BITS_FOR_TOTALS = 40
_STEPS_OF_SLOW_FUNCTIONS = {"kl_inverse": 1.5, "trigamma": 0.1, "digamma": 0.03, "factorial": 0.03, "erfc": 0.03}
LARGEST_IN_A_SUM = 40


@lru_cache(maxsize=4096)
def _rough_total(total: Expr, point: tuple[tuple[str, Fraction], ...]) -> arb | Undecided | Undefined:
    try:
        return enclose(total, dict(point), _BITS_FOR_TOTALS if point else ROUGH_BITS)  # a constant is needed once
    except (Undecided, Undefined) as error:
        return error


@lru_cache(maxsize=4096)
def _without_totals(expr: Expr) -> tuple[Expr, list[Expr]]:
    totals = [node for node in expr.outer_subterms() if node.binds]
    return expr.replace({total: var(f"#{place}") for place, total in enumerate(totals)}), totals


@lru_cache(maxsize=4096)
def _steps_to_evaluate(expr: Expr) -> float:
    nodes = list(expr.outer_subterms())
    totals = 5 if is_slow(expr) else 0.2 if has_totals(expr) else 0
    return 0.01 + totals + sum(_STEPS_OF_SLOW_FUNCTIONS.get(node.op, 0.002) for node in nodes)


def estimate(expr: Expr, point: Mapping[str, Number]) -> Number:
    """Like `compute`, but sums and integrals, which are slow, are rough and remembered."""
    plain, totals = _without_totals(expr)
    spend(_steps_to_evaluate(expr))
    for place, total in enumerate(totals):
        value = _rough_total(total, tuple((name, midpoint(point[name])) for name in sorted(total.free)))
        if isinstance(value, Exception):
            raise value
        point = {**point, f"#{place}": value}
    return compute(plain, point)


def value_at(expr: Expr, point: Mapping[str, Number]) -> Number | None:
    try:
        return estimate(expr, point)
    except (Undecided, Undefined):
        return None


def sign_of(value: Number | None) -> int:
    """0 also when there is no value, or the ball holds 0."""
    return 0 if value is None else (value > 0) - (value < 0)


def has_totals(expr: Expr) -> bool:
    return bool(_without_totals(expr)[1])


def is_slow(expr: Expr) -> bool:
    """Whether a value takes milliseconds even for small integers."""
    return any(total.op == "Integral" or oo in total.args for total in _without_totals(expr)[1])


def _nearest_integer(value: Number, largest: float, least: arb) -> fmpq | None:
    """Within `largest` of 0, unless the range starts beyond that."""
    if largest < math.inf:
        value = arb(value).min(arb(largest).max(least + 9) if least.is_finite() else largest).max(-largest)
    if not (size := abs(arb(value))) < _LARGEST_INTEGER:
        return None
    return fmpq(round(midpoint(value))) if size > 0.25 else fmpq(0)


def _roughly(relation: Relation, point: Mapping[str, Number]) -> bool | None:
    sign = sign_of(value_at(relation.gap, point))
    return None if not sign else relation.op == "!=" or (relation.op != "==" and sign > 0)


def allows(relations: Iterable[Relation], point: Mapping[str, Number]) -> bool:
    """Optimistic on a closed edge, where a ball cannot tell."""
    try:
        for relation in relations:
            answer = _roughly(relation, point) if has_totals(relation.gap) else compare(relation, point)
            if answer is False or (answer is None and relation.op not in ("<=", ">=", "==")):
                return False
    except Undefined:
        return False
    return True


def surely_inside(where: Region, point: Mapping[str, Number]) -> bool:
    try:
        return all(compare(relation, point) for relation in where.assumptions)
    except Undefined:
        return False


@dataclass(frozen=True)
class Choice:
    """How one variable gets its value: `anchor` plus `position`, or `position` mapped onto its range."""

    position: float
    anchor: Expr | None = None


@dataclass(frozen=True)
class Span:
    """The values open to a variable once the earlier ones are fixed: their hull, or else single points."""

    low: arb  # not a number if only the edges are open to it
    high: arb
    edges: tuple[Expr, ...] = ()

    def at(self, position: float) -> arb:
        step = arb(max(-_FURTHEST, min(position, _FURTHEST)))
        if not self.low.is_finite():
            return (self.high - _unit(self.high) * (-step).exp() if self.high.is_finite() else step.sinh()).mid()
        if not self.high.is_finite():
            return (self.low + _unit(self.low) * step.exp()).mid()
        return (self.low + (self.high - self.low) / (1 + (-step).exp())).mid()


def _unit(end: arb) -> arb | int:
    """A step that is not lost beside the end."""
    return abs(end) if abs(end) > 10**12 else 1


@dataclass(frozen=True)
class Axis:
    """A variable, the assumptions whose other variables come earlier, and where those may change their truth."""

    name: str
    whole: bool
    checks: tuple[Relation, ...]
    cuts: tuple[Expr, ...]

    @cached_property
    def _solved(self) -> list[Relation]:
        """An assumption that cannot be solved for the variable is left to rejection."""
        return [check for check in self.checks if roots(region(()), check.gap, self.name)]

    @cached_property
    def _fixed_span(self) -> Span | None:
        return self._span({})

    @cached_property
    def is_independent(self) -> bool:
        return all(len(check.free) == 1 for check in self.checks)

    def span(self, earlier: Numbers) -> Span | None:
        return self._fixed_span if self.is_independent else self._span(earlier)

    def _span(self, earlier: Numbers) -> Span | None:
        located = {cut: value for cut in self.cuts if (value := value_at(cut, earlier)) is not None}
        marks = [_DOWN, *sorted(arb(value).mid() for value in located.values()), _UP]
        inside = [
            (low, high)
            for low, high in pairwise(marks)
            if low < high and allows(self._solved, {**earlier, self.name: _between(low, high).mid()})
        ]
        if inside:
            return Span(inside[0][0], inside[-1][1])
        edges = tuple(cut for cut, value in located.items() if allows(self._solved, {**earlier, self.name: value}))
        return Span(arb.nan(), arb.nan(), edges) if edges else None


def _between(low: arb, high: arb) -> arb:
    if low.is_finite():
        return (low + high) / 2 if high.is_finite() else low + 1 + abs(low)
    return high - 1 - abs(high) if high.is_finite() else arb(0.5)


class Sampler:
    """Chooses the variables one after another, each within what the assumptions then allow."""

    def __init__(self, where: Region, names: frozenset[str], last: str = "") -> None:
        self.region = where
        self.axes: list[Axis] = []
        waiting, pending = sorted(names | where.free), list(where.assumptions)
        while waiting:
            name = max(reversed(waiting), key=lambda name: self._ease(name, pending, last))
            checks = tuple(relation for relation in pending if name in relation.free)
            cuts = dict.fromkeys(cut for check in checks for cut in roots(region(()), check.gap, name))
            self.axes.insert(0, Axis(name, name in where.integers, checks, tuple(cuts)))
            waiting.remove(name)
            pending = [relation for relation in pending if name not in relation.free]
        self.possible = allows(pending, {})

    def _ease(self, name: str, pending: Sequence[Relation], last: str) -> tuple[int, ...]:
        """The variable chosen last should be one that its assumptions can be solved for."""
        shared = [relation for relation in pending if name in relation.free and len(relation.free) > 1]
        solved = [relation for relation in shared if roots(region(()), relation.gap, name)]
        equations = sum(relation.op == "==" for relation in solved)
        bare = sum(var(name) in (relation.left, relation.right) for relation in solved)
        return (
            equations > 0,
            len(solved) - len(shared),
            name == last,
            name not in self.region.integers,
            bare == len(solved),
            len(solved),
        )

    def realize(
        self, choices: Sequence[Choice], largest_integer: float = math.inf
    ) -> tuple[Numbers, dict[str, Expr]] | None:
        """The point, and the formula for each variable that sits exactly on an anchor; None if it is outside."""
        spend(0.03 * len(self.axes))
        point: Numbers = {}
        exact: dict[str, Expr] = {}
        for axis, choice in zip(self.axes, choices, strict=True):
            if (span := axis.span(point)) is None:
                return None
            if span.low.is_nan():
                choice = Choice(0, span.edges[int(abs(choice.position) * 97) % len(span.edges)])
            if choice.anchor is None:
                value: Number | None = span.at(choice.position)
            elif (value := value_at(choice.anchor, point)) is not None and choice.position:
                scale = arb(1) if axis.whole else arb(1).max(abs(arb(value)))
                value = (value + scale * choice.position).mid()
            else:
                exact[axis.name] = choice.anchor
            if axis.whole and value is not None:
                exact.pop(axis.name, None)
                value = _nearest_integer(value, largest_integer, span.low)
            if value is None:
                return None
            point[axis.name] = value
            if not allows(axis.checks, point):
                return None
        return (point, exact) if self.possible else None

    def draw(self, random: Random, specials: Mapping[str, Sequence[Expr]], special_share: float) -> list[Choice]:
        spread = random.choice([1, 1, 1.5, 2, 3, 6])
        nearness = 10 ** -random.uniform(0.3, 5)
        choices = []
        for axis in self.axes:
            anchors = [*axis.cuts, *specials.get(axis.name, ())]
            if anchors and random.random() < special_share:
                offset = random.choice([0, random.gauss(0, 1 if axis.whole else nearness)])
                choices.append(Choice(offset, random.choice(anchors)))
            else:
                choices.append(Choice(random.gauss(0, spread * (1 + axis.whole))))
        return choices

    def line(self, steps: int) -> list[list[Choice]]:
        """For one variable: its edges, and a grid that thins out towards both ends."""
        half = [0.013 + 2.2 * math.sinh(min(2.6, 0.4 * steps) * step / steps) for step in range(-steps, steps + 1)]
        half += [side * far for far in (20, 45, 100) if steps > 10 for side in (1, -1)]
        near_zero = [Choice(side * 10.0**-power, num(0)) for power in (1, 2, 4) if steps > 4 for side in (1, -1)]
        return [[choice] for choice in (*map(Choice, half), *near_zero, *(Choice(0, cut) for cut in self.axes[0].cuts))]


@lru_cache(maxsize=512)
def sampler(where: Region, names: frozenset[str], last: str = "") -> Sampler:
    return Sampler(where, names, last)


@lru_cache(maxsize=512)
def _samples(where: Region, names: frozenset[str], totals: bool, slow: bool) -> list[Numbers]:
    source, random = sampler(where, names), Random(0)
    wanted = 4 if slow else 20 if totals else 40 + 10 * min(len(source.axes), 4)
    if len(source.axes) == 1:
        plans: Iterable[list[Choice]] = source.line(wanted // 2)
    else:
        plans = (source.draw(random, {}, 0.15) for _ in range(5 * wanted if source.axes else 1))
    points: dict[tuple[object, ...], Numbers] = {}
    for plan in plans:
        if found := source.realize(plan, LARGEST_IN_A_SUM if totals else math.inf):
            point = {name: value if name in where.integers else arb(value) for name, value in found[0].items()}
            points[tuple(value.mid().man_exp() if isinstance(value, arb) else value for value in point.values())] = (
                point
            )
            if len(points) >= wanted and len(source.axes) > 1:
                break
    if len(source.axes) == 1:
        return sorted(points.values(), key=lambda point: arb(*point.values()).mid())
    return list(points.values())


def samples(where: Region, expr: Expr) -> list[Numbers]:
    """Points of the region at which to try `expr`; in order, if there is one variable."""
    formulas = [expr, *(relation.gap for relation in where.assumptions)]
    return _samples(where, where.free | expr.free, any(map(has_totals, formulas)), any(map(is_slow, formulas)))


def signs(expr: Expr, points: Iterable[Numbers]) -> set[int]:
    """Which of -1 and 1 occur."""
    found: set[int] = set()
    for point in points:
        found.add(sign_of(value_at(expr, point)))
        if {1, -1} <= found:
            break
    return found - {0}


def midpoint(value: Number) -> Fraction:
    return to_fraction(value)

"""The search for a point at which a claim fails or has no value."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, cycle, islice, product
from random import Random
from typing import Any

import z3
from flint import arb, fmpq

from certbound.formula import (
    Expr,
    NotDifferentiable,
    Relation,
    Undecided,
    Undefined,
    derivative,
    num,
    to_decimal,
    var,
)
from certbound.prover.search.budget import ask_z3
from certbound.prover.search.exact_points import far_points, root_points
from certbound.prover.search.goal_features import high_powers_in
from certbound.prover.search.sampling import (
    LARGEST_IN_A_SUM,
    Choice,
    Numbers,
    estimate,
    has_totals,
    is_slow,
    midpoint,
    sampler,
    sign_of,
    value_at,
)
from certbound.prover.search.solving import roots
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.witness import Point
from certbound.trusted.inequalities.z3_problem import Effort, Problem

Test = Callable[[Point], bool]

_ROUND_VALUES = [Fraction(text) for text in ("1", "0", "2", "-1", "1/2", "3", "-2", "1/4", "10", "1/10")]
_MOST_CONFIRMATIONS = 30
_MOST_CORNERS = 700
_LARGEST_WRITTEN = arb(2) ** 20_000  # beyond this, a point is a formula


def _rounded(value: Fraction, digits: int) -> list[Fraction]:
    return [Fraction(to_decimal(value, digits, side)) for side in ("nearest", "up", "down")]


def shorten(values: Numbers, exact: dict[str, Expr], works: Test, thorough: bool = True) -> Point | None:
    """A point near `values` that passes the test, in numbers as short as can be found.

    A variable in `exact` follows its formula in the earlier variables.
    """

    def completed(free: dict[str, Fraction]) -> Point | None:
        point: dict[str, Expr] = {}
        for name in values:
            try:
                point[name] = num(free[name]) if name in free else region(()).simplify(exact[name].subs(point))
            except Unproved:
                return None
        return point if works(point) else None

    if any(abs(arb(value)) > _LARGEST_WRITTEN for name, value in values.items() if name not in exact):
        return None
    precise = {name: midpoint(value) for name, value in values.items() if name not in exact}
    if (best := completed(precise)) is None:
        return None
    for digits in (1, 2, 3, 4, 6, 9, 13, 20, 30):
        coarse = {name: _rounded(value, digits)[0] for name, value in precise.items()}
        if point := completed(coarse):
            best, precise = point, coarse
            break
    for name in values if thorough else ():
        current = midpoint(value_at(best[name], {}) or values[name]) if best[name].op != "num" else best[name].label
        options = [
            *(() if name in exact else _ROUND_VALUES),
            *(near for digits in (1, 2, 3, 4, 6, 9) for near in _rounded(current, digits)),
        ]
        for option in dict.fromkeys(options):
            if option == current and best[name].op == "num":
                break
            if point := completed({**precise, name: option}):
                best, precise = point, {**precise, name: option}
                break
    return best


class Hunt:
    """Looks for a point of the region at which `target` is false and `works` confirms it."""

    def __init__(
        self, where: Region, names: frozenset[str], target: Relation, works: Test, is_dear: bool = False
    ) -> None:
        """`is_dear` if `works` adds up sums, which at far points takes seconds."""
        self.where, self.target, self.works = where, target, works
        self.sampler = sampler(where, names | target.free)
        self.slow = is_dear or has_totals(target.gap)
        self.random = Random(0)
        self.confirmations = 0
        self.found: Point | None = None
        self.specials = self._specials()

    def _specials(self) -> dict[str, list[Expr]]:
        """Values at which claims tend to be tight: round ones, other variables, and zeros of their parts."""
        gap = self.target.gap
        parts = [gap, *(node.args[-1] for node in gap.outer_subterms() if node.op == "div")]
        for node in gap.outer_subterms():
            if node.args and node.op not in ("add", "mul", "neg", "div") and not node.binds:
                parts += [node.args[0] - 1] if node.op == "log" else []
                parts += [node.args[0] - node.args[1]] if node.op in ("Min", "Max") else [node.args[0]]
        specials: dict[str, list[Expr]] = {}
        for axis in self.sampler.axes:
            slopes = []
            with suppress(NotDifferentiable):
                slopes.append(derivative(gap, axis.name))
            zeros = [
                root
                for part in [*parts[:40], *slopes]
                if not high_powers_in(part)
                for root in roots(self.where, part, axis.name)
            ]
            usual = [num(0), num(1), num(Fraction(1, 2)), *map(var, specials)]
            usual += [1 - var(name) for name in specials if num(1) in axis.cuts and len(self.sampler.axes) == 2]
            specials[axis.name] = [value for value in dict.fromkeys([*usual, *zeros]) if value.free <= specials.keys()]
        return specials

    @cached_property
    def _normal_gap(self) -> Expr | None:
        """Far out, 1 - Phi(x) cancels to nothing as it is written, and keeps its digits in the normal form."""
        if not self.slow and self.target.op not in ("==", "!=") and not high_powers_in(self.target.gap):
            with suppress(Unproved):
                return region(()).simplify(self.target.gap)
        return None

    def _confirm(self, values: Numbers, exact: dict[str, Expr]) -> None:
        if self.found is None and self.confirmations < _MOST_CONFIRMATIONS:
            self.confirmations += 1
            with suppress(Undecided):  # a value may be too large to write out
                self.found = shorten(values, exact, self.works, thorough=not self.slow)

    def score(self, choices: Sequence[Choice], largest_integer: float | None = None) -> float:
        """The log of the room that the claim has, relative to its sides. Confirms the point if there is none."""
        largest_integer = largest_integer or (LARGEST_IN_A_SUM if self.slow else math.inf)
        if self.found is not None or not (realized := self.sampler.realize(choices, largest_integer)):
            return math.inf
        try:
            left, right = (estimate(side, realized[0]) for side in (self.target.left, self.target.right))
        except Undefined:
            self._confirm(*realized)
            return math.inf
        except Undecided:
            return math.inf
        gap = right - left if "<" in self.target.op else left - right
        if not (side := sign_of(gap)) and self._normal_gap is not None:
            side = min(0, sign_of(value_at(self._normal_gap, realized[0])))
        touches = not side and bool(realized[1] or self.slow or gap == 0)
        if {"==": side, "!=": touches}.get(self.target.op, side < 0 or (touches and self.target.strict)):
            self._confirm(*realized)
        if side <= 0:
            return math.inf
        return float(arb(gap if left == 0 or right == 0 else gap / (abs(arb(left)) + abs(arb(right)))).log())

    def glance(self) -> Point | None:
        """A few dozen points: enough for a claim that is plainly false."""
        axes = self.sampler.axes
        if len(axes) == 1:
            plans = [[Choice(0, special)] for special in self.specials[axes[0].name]] + self.sampler.line(
                2 if is_slow(self.target.gap) else 30
            )
        else:
            draws = 0 if not axes else 4 if is_slow(self.target.gap) else 90
            plans = [
                [Choice(0.0)] * len(axes),
                *(self.sampler.draw(self.random, self.specials, 0.35) for _ in range(draws)),
            ]
        for plan in plans:
            self.score(plan)
        return self.found

    def anywhere(self, persistence: int) -> Point | None:
        """Any point of the region that passes the test."""
        plans = (self.sampler.draw(self.random, self.specials, 0.3) for _ in range(60 * 3**persistence))
        for plan in chain([[Choice(0.0)] * len(self.sampler.axes)], plans):
            if self.found is None and (realized := self.sampler.realize(plan)):
                self._confirm(*realized)
            if self.found is not None:
                return self.found
        found = self.ask_z3(Effort(100_000 * 3**persistence, linearize=persistence % 2 == 1))
        return self.exactly() if found is None and persistence == 1 else found

    def exactly(self) -> Point | None:
        """Tries the points whose values have to be formulas."""
        names = frozenset(axis.name for axis in self.sampler.axes)
        if self.found is None and not self.slow:
            with suppress(Undecided):
                candidates = chain(root_points(self.where, names), far_points(self.where, names))
                self.found = next(filter(self.works, islice(candidates, _MOST_CONFIRMATIONS)), None)
        return self.found

    def ask_z3(self, effort: Effort) -> Point | None:
        relations = [*self.where.assumptions, self.target.negated()]
        with suppress(Unproved):
            problem = Problem(self.where, relations)
            answer, solver = ask_z3(problem, relations, effort)
            if answer == z3.sat:
                values = _model(problem, solver.model(), [axis.name for axis in self.sampler.axes])
                self._confirm(values, {})
        return self.found

    def _climb(self, start: list[Choice], sweeps: int) -> None:
        """Hooke and Jeeves's descent. One variable may stay put, or it would slide to where the claim is tight."""
        best, lowest = start, self.score(start)
        movable = [place for place, choice in enumerate(start) if choice.anchor is None or choice.position]
        if len(movable) > 1 and self.random.random() < 0.5:
            movable.remove(self.random.choice(movable))
        strides = dict.fromkeys(movable, 0.5)

        def improves(shifts: Mapping[int, float]) -> bool:
            nonlocal best, lowest
            trial = [Choice(choice.position + shifts.get(place, 0), choice.anchor) for place, choice in enumerate(best)]
            if better := (score := self.score(trial)) < lowest:
                best, lowest = trial, score
            return better

        earlier = best
        for sweep in range(sweeps if lowest < math.inf else 0):
            for place in movable:
                scale = abs(best[place].position) if best[place].anchor else 1
                strides[place] *= 2 if improves({place: strides[place] * scale}) else -0.5
            if len(movable) > 1 and sweep % 3 == 2:
                drift = {place: best[place].position - earlier[place].position for place in movable}
                earlier = best
                for _ in range(4):
                    if not improves(drift):
                        break

    def _scan(self) -> None:
        """For one variable: a fine grid, and a descent from each of its local minima."""
        plans = [
            [Choice(step / (1 if self.slow else 10))] for step in (range(-8, 30, 2) if self.slow else range(-450, 451))
        ]
        scores = [self.score(plan, math.inf) for plan in plans]
        dips = [place for place in range(1, len(plans) - 1) if scores[place - 1] > scores[place] <= scores[place + 1]]
        for place in sorted(dips, key=lambda place: abs(plans[place][0].position))[:6]:
            self._climb(plans[place], 6 if self.slow else 60)
        for special, power, side in product(
            self.specials[self.sampler.axes[0].name], range(3, 3 if self.slow else 21), (1, -1)
        ):
            self.score([Choice(side * 10.0**-power, special)])
        for position in (
            () if self.slow else (side * far for far in (60, 100, 200, 700, 2000, 5000) for side in (1, -1))
        ):
            self.score([Choice(position)])

    def _corners(self) -> None:
        """Every combination of round values, with each variable on its value or just beside it."""
        axes = self.sampler.axes
        beside = [0, 0.03, -0.02, 0.001] if len(axes) == 2 else [0, 0.02]
        options = [
            [
                Choice(offset, anchor)
                for anchor in dict.fromkeys([*axis.cuts, *self.specials[axis.name]])
                for offset in beside
            ]
            for axis in axes
        ]
        plans = list(islice(product(*options), 20_000))
        for plan in self.random.sample(plans, min(len(plans), _MOST_CORNERS)):
            self.score(plan)

    def rounds(self) -> Iterator[Point | None]:
        """Ever more descents, one at a time, and now and then with another variable chosen last."""
        names = [axis.name for axis in self.sampler.axes]
        if len(names) == 1:
            self._scan()
            yield self.found
        elif names and not self.slow and len(names) <= 4:
            self._corners()
        for last in cycle(names):
            self.sampler = sampler(self.where, frozenset(names), last)
            self.specials = self._specials()
            for share in (0.0, 0.3, 0.6, 0.9) * (1 if self.slow or len(names) == 1 else 4):
                starts = [self.sampler.draw(self.random, self.specials, share) for _ in range(2 if self.slow else 8)]
                self._climb(min(starts, key=self.score), 2 if self.slow else 14)
                yield self.found


def _model(problem: Problem, model: z3.ModelRef, names: Sequence[str]) -> Numbers:
    values: Numbers = {name: fmpq(1) for name in names}
    declared = {declaration.name(): model[declaration] for declaration in model.decls()}
    for place, generator in enumerate(problem.ring.generators):
        value: Any = declared.get(f"n{place}", declared.get(f"g{place}"))
        is_number = z3.is_int_value(value) or z3.is_rational_value(value) or z3.is_algebraic_value(value)
        if generator.atom.op == "var" and generator.unit.numerator == 1 and is_number:
            text = (value.approx(30) if z3.is_algebraic_value(value) else value).as_string()
            values[generator.atom.label] = fmpq(text) ** generator.unit.denominator
    return values

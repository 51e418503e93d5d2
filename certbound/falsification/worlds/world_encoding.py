"""Worlds for statements about one sample and one class, from genes.

The law and the class come first. Each parameter is then fitted among the values that the hypotheses leave it, often
at the edge, where a statement is tightest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from certbound.falsification.worlds.equations import fixed_moments, meeting
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.floats import MOST_SAMPLES, Array, Effort
from certbound.falsification.worlds.genes import Draft, Genes
from certbound.falsification.worlds.parameters import INTEGERS, LEVELS, REALS, fit
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.tables import as_floats
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Relation, enclose
from certbound.statements import Statement, depends, in_logic, is_real, unfold
from certbound.trusted.logic.terms import var

# The chance that each further point, member or coordinate is present.
_POINTS, _MEMBERS, _COORDINATES = (1, 0.9, 0.35, 0.2, 0.1, 0.3), (1, 0.7, 0.4, 0.3, 0.2, 0.1), (1, 0.6, 0.3)
_INPUTS = (0, 0, 0, 1, 1, 2, 3)
# The last point has an input of its own, most of the mass and no error of prediction: it makes all else a rare event.
_FILLER, _FILLER_INPUT = len(_POINTS) - 1, max(_INPUTS) + 1
_SCALES = (1, 1, 1, 1, 0.5, 0.5, 2, 0.1, 10)
_TABLES = {"predict": "predictions", "loss": "losses", "intercept": "intercepts"}
_SECONDS_TO_SOLVE = 2e-3
_SIMPLE_VALUES = (1, 2, 0.5, 3, 0.05, 0.1)
_SIMPLE_TOTALS = (1, 3, 4, 5, 10, 20, 50, 100, 1000, 10_000)


class WorldEncoding:
    """Worlds that meet the hypotheses of all the statements, with n within `sizes`."""

    def __init__(self, statements: Sequence[Statement[Relation]], sizes: tuple[int, int] | None = None) -> None:
        self.sizes = sizes or (1, 2000)
        self.effort = Effort(max(MOST_SAMPLES, self.sizes[0] + 1))
        parts = {part for statement in statements for term in _terms(statement) for part in term.subterms()}
        self._ops = {part.op for part in parts}
        self._uses_sample = bool(self._ops & {"Mean", "Rad", "gaffke", "ridge", "ES"})
        self._variables = list(dict.fromkeys(v for statement in statements for v in Problem.of(statement).variables))
        self._parameters = {name for statement in statements for term in _terms(statement) for name in term.free}
        integers = {name for statement in statements for name in statement.integers}
        levels = {name for statement in statements if statement.failure is not None for name in statement.failure.free}
        self._functions, self._members = (sorted(p.label for p in parts if p.op == op) for op in ("of_input", "member"))
        self._has_class = bool(self._ops & {"argmin", "ClassSum", "Sup", "Rad", "member"}) or any(
            statement.uniform for statement in statements
        )
        hypotheses = dict.fromkeys(relation for statement in statements for relation in statement.hypotheses)
        sure = [relation for relation in hypotheses if "S" not in depends(relation.gap)]
        self._ranges, self._definitions = _constant_ranges(sure), _definitions(sure)
        self._moments = fixed_moments(sure, self._definitions)
        self._fitting = [
            (
                name,
                INTEGERS if name in integers else LEVELS if name in levels else REALS,
                tuple(map(in_logic.everywhere, by)),
            )
            for name, by in self._in_order(sure)
        ]

    def _in_order(self, hypotheses: list[Relation]) -> Iterator[tuple[str, list[Relation]]]:
        """Each parameter, with the hypotheses that limit it given those before.

        Those that the law constrains come first, as the others are often bounded in terms of them.
        """
        by_law_first = sorted(hypotheses, key=lambda relation: is_real(relation.gap))
        known = {"n", *self._definitions}
        for name in [*(name for relation in by_law_first for name in sorted(relation.free)), *sorted(self._parameters)]:
            if name not in known:
                known.add(name)
                yield name, [relation for relation in hypotheses if name in relation.free and relation.free <= known]

    def express(self, genes: Genes) -> Draft:
        world = self._law_and_class(genes)
        if self._moments:
            world = meeting(self._moments, world, may_scale=not self._ranges)
            self.effort.work += _SECONDS_TO_SOLVE
        evaluator, values = self.estimator(world), dict(world.values)
        for name, grid, premises in self._fitting:
            values[name] = fit(var(name), premises, grid, evaluator, genes.share("value", name))
        extent = {
            "up to {} points": len(world.masses),
            "classes of up to {}": world.class_size,
            "n up to {:,}": world.n,
        }
        return Draft(evaluator, extent, lambda _: [replace(world, values=values)])

    def estimator(self, world: World) -> Estimator:
        return Estimator(world.interpretation(self._variables, as_floats), self.effort)

    def rounder(self, world: World, fails: Callable[[Estimator, World], bool]) -> None:
        """Offer `fails` the same world with a smaller n and rounder numbers, and go on from each that it accepts."""

        def first(options: list[World]) -> World:
            return next((option for option in options if fails(self.estimator(option), option)), world)

        world = first([replace(world, n=n) for n in range(self.sizes[0], world.n) if n < 20 or n % 10 == 0])
        shares = np.divide(world.masses, sum(world.masses))
        masses = [np.maximum(np.round(shares * total), 1).astype(int) for total in _SIMPLE_TOTALS]
        for least in (1, 2, 3):
            masses.append(np.array([int(float(f"{mass:.1g}")) for mass in least * shares / shares.min()]))
        world = first([replace(world, masses=option) for option in sorted(masses, key=sum)])
        for name, _, _ in self._fitting:
            value = world.values[name]
            options = [*_SIMPLE_VALUES, *(float(f"{value:.{digits}g}") for digits in (1, 2)), value]
            world = first([replace(world, values={**world.values, name: x}) for x in options[: options.index(value)]])

    def _law_and_class(self, genes: Genes) -> World:
        ops, points = self._ops, _present(genes, "point", _POINTS)
        while self._largest_n(len(points)) < self.sizes[0] and len(points) > 1:
            points = points[:-1]
        places = [
            _FILLER_INPUT if point == _FILLER else genes.pick(_INPUTS, "input", point) for point in points.tolist()
        ]
        cells = np.array(sorted(set(places)))
        inputs = cells.searchsorted(places)
        members = _present(genes, "member", _MEMBERS) if self._has_class else np.array([0])
        n, least_n = 1, self.sizes[0]
        if self._uses_sample or "n" in self._parameters:
            n = round(least_n * (max(self._largest_n(len(points)), least_n) / least_n) ** genes.share("n") ** 1.5)
        return World(
            inputs,
            self._numbers(genes, "Y", "Y", points) if ops & {"Y", "predict", "ridge"} else np.zeros(len(points)),
            _weights(_take(genes.share, "mass", points) * np.where(points == _FILLER, -1, 1)),
            functions={name: self._numbers(genes, f"of_input {name}", "Y", cells) for name in self._functions},
            members={name: genes.pick(range(len(members)), "fixed", name) for name in self._members},
            n=n,
            values={**self._definitions, **{name: 1 for name, _, _ in self._fitting}},
            **self._class(genes, members, points, cells),
        )

    def _class(self, genes: Genes, members: Array, points: Array, cells: Array) -> dict[str, Any]:
        ops, fields = self._ops, {}
        for op, axes in (("predict", (members, cells)), ("loss", (members, points)), ("intercept", (members,))):
            if op in ops:
                fields[_TABLES[op]] = self._numbers(genes, op, "loss" if op == "loss" else "Y", *axes)
        if "predict" in ops:
            is_regression = _take(genes.share, "regression", members)[:, None] > 0.85
            is_exact = (_take(genes.share, "exact", members, cells) > 0.75) | is_regression | (cells == _FILLER_INPUT)
            fields["predictions"] = np.where(is_exact, None, fields["predictions"])  # type: ignore[call-overload]
        if "code" in ops:
            shares = _weights(_take(genes.share, "share", members))
            overspent = 20 * max(genes.share("overspent") - 0.85, 0)
            fields["code"] = np.maximum(np.ceil(100 * (np.log2(shares.sum() / shares) - overspent) - 1e-9), 0) / 100
        if ops & {"features", "weights", "dimension", "vertex", "ridge"}:
            coordinates = _present(genes, "coordinate", _COORDINATES)
            fields["features"] = self._numbers(genes, "features", "features", cells, coordinates)
            fields["weights"] = self._numbers(genes, "weights", "weights", members, coordinates)
        return fields or ({"code": np.zeros(len(members))} if self._has_class else {})

    def _numbers(self, genes: Genes, name: str, scale_name: str, *axes: Array) -> Array:
        low, high = self._ranges.get(name, (None, None))
        if low is None or high is None:
            scale = genes.pick(_SCALES, "scale", scale_name)
            low = low if low is not None else -scale if high is None else high - scale
            high = high if high is not None else scale if low == -scale else low + scale
        return (low + (high - low) * _take(genes.number, name, *axes)).round(9)

    def _largest_n(self, points: int) -> int:
        """As large as keeps the samples, with their sign patterns if any, few enough to sum over."""
        kinds, n = points * (2 if "Rad" in self._ops else 1), 8 if "gaffke" in self._ops else self.sizes[1]
        return min(self.effort.largest_n(kinds, n) if self._uses_sample else n, self.sizes[1])


def _take(read: Callable[..., float], name: str, *axes: Array) -> Array:
    values = [read(name, *place) for place in product(*(axis.tolist() for axis in axes))]
    return np.array(values).reshape([len(axis) for axis in axes])


def _present(genes: Genes, name: str, chances: tuple[float, ...]) -> Array:
    return np.array(
        [place for place, chance in enumerate(chances) if not place or genes.share(name, place) > 1 - chance]
    )


def _weights(genes: Array) -> Array:
    """From 1 down to 0.0001, or for a negative gene up to 10,000, to three digits."""
    return np.array([float(f"{weight:.3g}") for weight in (10 ** (-4 * genes**3)).tolist()])


def _terms(statement: Statement[Relation]) -> list[Expr]:
    sides = [side for relation in (*statement.hypotheses, statement.claim) for side in (relation.left, relation.right)]
    return sides if statement.failure is None else [*sides, statement.failure]


def _definitions(hypotheses: list[Relation]) -> dict[str, Expr]:
    """Parameters that an equality fixes, as `E(Y) == theta` does."""
    found: dict[str, Expr] = {}
    for relation in hypotheses:
        for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
            is_open = side.op == "var" and side.label not in {"n", *found, *other.free}
            if relation.op == "==" and is_open and not depends(other) and not other.free & found.keys():
                found[side.label] = other
                break
    return found


def _constant_ranges(hypotheses: list[Relation]) -> dict[str, list[Any]]:
    """Limits such as `loss >= 0` or `abs(Y) <= 1`, by the name of the genes that they limit."""
    ranges: dict[str, list[Any]] = {}
    for relation in hypotheses:
        if relation.op in ("==", "!="):
            continue
        small, large = map(unfold, (relation.left, relation.right)[:: 1 if "<" in relation.op else -1])
        for term, limit, end in ((large, small, 0), (small, large, 1)):
            if is_real(limit) and not limit.free:
                is_absolute = term.op == "Abs" and end == 1
                term = term.args[0] if is_absolute else term
                ends = ranges.setdefault(f"of_input {term.label}" if term.op == "of_input" else term.op, [None, None])
                ends[end] = float(enclose(limit))
                ends[0] = -ends[1] if is_absolute and ends[0] is None else ends[0]
    return ranges

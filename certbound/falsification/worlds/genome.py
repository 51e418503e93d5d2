"""Worlds for a statement as points of a unit cube, so that Hypothesis can draw and shrink them and a search can climb.

The law and the class come first. Each parameter is then fitted among the values that the hypotheses leave it, often
at the edge, where a statement is tightest.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import comb, prod
from typing import Any

import numpy as np

from certbound.falsification.outcomes import Array
from certbound.falsification.worlds.arithmetic import Floats
from certbound.falsification.worlds.evaluator import Evaluator
from certbound.falsification.worlds.parameters import INTEGERS, LEVELS, REALS, fit
from certbound.falsification.worlds.truth import on_sample, parameters, terms, uses_sample
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Relation, enclose
from certbound.statements import Statement, depends, is_real, unfold

# The chance that each further point, member or coordinate is present.
_POINTS, _MEMBERS, _COORDINATES = (1, 0.9, 0.35, 0.2, 0.1, 0.3), (1, 0.7, 0.4, 0.3, 0.2, 0.1), (1, 0.6, 0.3)
_INPUTS = (0, 0, 0, 1, 1, 2, 3)
# The last point has an input of its own, most of the mass and no error of prediction: it makes all else a rare event.
_FILLER, _FILLER_INPUT = len(_POINTS) - 1, max(_INPUTS) + 1
_SCALES = (1, 1, 1, 1, 0.5, 0.5, 2, 0.1, 10)
_MOST_SAMPLES = 2500
_TABLES = {"predict": "predictions", "loss": "losses", "intercept": "intercepts"}


class Genome:
    """One layout of genes for worlds that meet the hypotheses of all the statements, with n within `sizes`."""

    def __init__(self, statements: Sequence[Statement], sizes: tuple[int, int] | None = None) -> None:
        self.sizes = sizes or (1, 2000)
        parts = {part for statement in statements for term in terms(statement) for part in term.subterms()}
        self._ops, self._uses_sample = {part.op for part in parts}, any(map(uses_sample, statements))
        self._parameters = {name for statement in statements for name in parameters(statement)}
        integers = {name for statement in statements for name in statement.integers}
        levels = {name for statement in statements if statement.failure is not None for name in statement.failure.free}
        self._grids = {
            name: INTEGERS if name in integers else LEVELS if name in levels else REALS for name in self._parameters
        }
        self._functions, self._members = (sorted(p.label for p in parts if p.op == op) for op in ("of_input", "member"))
        self._has_class = bool(self._ops & {"argmin", "ClassSum", "Sup", "Rad", "member"}) or any(
            statement.uniform for statement in statements
        )
        hypotheses = dict.fromkeys(relation for statement in statements for relation in statement.hypotheses)
        self._sure = [relation for relation in hypotheses if not on_sample(relation)]
        self._ranges = _constant_ranges(self._sure)
        self._definitions = _definitions(self._sure)
        # Parameters that the law constrains come first, as the others are often bounded in terms of them.
        by_law = [name for relation in self._sure if not _is_real(relation) for name in sorted(relation.free)]
        names = [
            *by_law,
            *(name for relation in self._sure for name in sorted(relation.free)),
            *sorted(self._parameters),
        ]
        self._names = [name for name in dict.fromkeys(names) if name != "n" and name not in self._definitions]
        points, members, inputs, size = len(_POINTS), len(_MEMBERS), _FILLER_INPUT + 1, len(_COORDINATES)
        choices = {
            **dict.fromkeys(("points", "input", "mass"), (points,)),
            **dict.fromkeys(("members", "regression", "share"), (members,)),
            **dict.fromkeys(("n", "overspent", "Y scale", "loss scale", "weights scale", "features scale"), (1,)),
            **dict.fromkeys(
                [f"member {name}" for name in self._members] + [f"value {name}" for name in self._names], (1,)
            ),
            "coordinates": (size,),
            "exact": (members, inputs),
        }
        numbers = {
            **{"Y": (points,), "predict": (members, inputs), "loss": (members, points), "intercept": (members,)},
            **{"weights": (members, size), "features": (inputs, size)},
            **{f"of_input {name}": (inputs,) for name in self._functions},
        }
        self._places: dict[str, Array] = {}
        self.size = 0
        for name, shape in {**choices, **numbers}.items():
            self._places[name] = self.size + np.arange(prod(shape)).reshape(shape)
            self.size += prod(shape)
        self._is_number = np.arange(self.size) >= self._places["Y"].min()

    def genes(self, data: bytes) -> Array:
        """The point for `size` bytes. Choices are uniform; half of all numbers are at an end of their range."""
        raw = np.frombuffer(data, np.uint8)
        numbers = np.select([raw < 64, raw < 128, raw < 156], [0, 1, 0.5], (raw - 156.0) / 100)
        return np.where(self._is_number, numbers, raw / 255)

    def express(self, genes: Array) -> tuple[Evaluator, Array]:
        """The world with its floating-point evaluator, and the places of the genes that were read."""
        reader = _Reader(self._places, genes)
        evaluator = Evaluator(self._law_and_class(reader), Floats())
        values, known = dict[str, Any](self._definitions), {"n", *self._definitions}
        for name in self._names:
            known.add(name)
            relations = [relation for relation in self._sure if name in relation.free and relation.free <= known]
            values[name] = fit(name, relations, self._grids[name], evaluator, reader.take(f"value {name}").item())
        evaluator.world = replace(evaluator.world, values=values)
        return evaluator, np.concatenate(reader.read)

    def _law_and_class(self, reader: _Reader) -> World:
        ops, points = self._ops, reader.present("points", _POINTS)
        most_n = self._largest_n(len(points))
        while most_n < self.sizes[0] and len(points) > 1:
            points = points[:-1]
            most_n = self._largest_n(len(points))
        members = reader.present("members", _MEMBERS) if self._has_class else np.array([0])
        cells, inputs = np.unique(
            np.where(points == _FILLER, _FILLER_INPUT, reader.pick("input", _INPUTS, points)), return_inverse=True
        )
        fields: dict[str, Any] = {"values": self._definitions}
        for op, axes in (("predict", (members, cells)), ("loss", (members, points)), ("intercept", (members,))):
            if op in ops:
                fields[_TABLES[op]] = self._numbers(reader, op, "loss" if op == "loss" else "Y", *axes)
        if "predict" in ops:
            is_exact = (reader.take("exact", members, cells) > 0.75) | (reader.take("regression", members) > 0.85)[
                :, None
            ]
            fields["predictions"] = np.where(is_exact | (cells == _FILLER_INPUT), None, fields["predictions"])
        if "code" in ops:
            shares = _weights(reader.take("share", members))
            overspent = 20 * max(reader.take("overspent").item() - 0.85, 0)
            fields["code"] = np.maximum(np.ceil(100 * (np.log2(shares.sum() / shares) - overspent) - 1e-9), 0) / 100
        if ops & {"features", "weights", "dimension", "vertex", "ridge"}:
            coordinates = reader.present("coordinates", _COORDINATES)
            fields["features"] = self._numbers(reader, "features", "features", cells, coordinates)
            fields["weights"] = self._numbers(reader, "weights", "weights", members, coordinates)
        if self._has_class and not ops & {*_TABLES, "code", "weights"}:
            fields["code"] = np.zeros(len(members))
        if self._uses_sample or "n" in self._parameters:
            least_n = self.sizes[0]
            fields["n"] = round(least_n * (max(most_n, least_n) / least_n) ** reader.take("n").item() ** 1.5)
        return World(
            inputs,
            self._numbers(reader, "Y", "Y", points) if ops & {"Y", "predict", "ridge"} else np.zeros(len(points)),
            _weights(reader.take("mass", points) * np.where(points == _FILLER, -1, 1)),
            functions={name: self._numbers(reader, f"of_input {name}", "Y", cells) for name in self._functions},
            members={name: int(reader.pick(f"member {name}", range(len(members)))[0]) for name in self._members},
            **fields,
        )

    def _numbers(self, reader: _Reader, name: str, scale_name: str, *axes: Array) -> Array:
        low, high = self._ranges.get(name, (None, None))
        if low is None or high is None:
            scale = reader.pick(f"{scale_name} scale", _SCALES).item()
            low = low if low is not None else -scale if high is None else high - scale
            high = high if high is not None else scale if low == -scale else low + scale
        return np.round(low + (high - low) * reader.take(name, *axes), 9)

    def _largest_n(self, points: int) -> int:
        """As large as keeps the samples, with their sign patterns if any, few enough to sum over."""
        kinds, n = points * (2 if "Rad" in self._ops else 1), 8 if "gaffke" in self._ops else self.sizes[1]
        while self._uses_sample and comb(n + kinds - 1, n) > max(_MOST_SAMPLES, self.sizes[0] + 1):
            n = n * 4 // 5
        return min(n, self.sizes[1])


class _Reader:
    def __init__(self, places: dict[str, Array], genes: Array) -> None:
        self._places, self._genes = places, genes
        self.read: list[Array] = []

    def take(self, name: str, *axes: Array) -> Array:
        places = self._places[name]
        places = places[axes[0][:, None], axes[1]] if len(axes) == 2 else places[axes]
        self.read.append(places.ravel())
        return self._genes[places]

    def pick(self, name: str, options: Any, *axes: Array) -> Array:
        return np.array(options)[(self.take(name, *axes) * (len(options) - 1e-9)).astype(int)]

    def present(self, name: str, chances: tuple[float, ...]) -> Array:
        # The first is always there, so its gene is not read.
        further = self.take(name, np.arange(1, len(chances))) > 1 - np.array(chances[1:])
        return np.flatnonzero([True, *further])


def _weights(genes: Array) -> Array:
    """From 1 down to 0.0001, or for a negative gene up to 10,000, to three digits."""
    return np.array([float(f"{weight:.3g}") for weight in 10 ** (-4 * genes**3)])


def _is_real(relation: Relation) -> bool:
    return is_real(relation.left) and is_real(relation.right)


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

"""The value of a term in a world, for every sample, member of the class and test point at once."""

from __future__ import annotations

import operator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.outcomes import Array, likely_counts
from certbound.falsification.worlds.arithmetic import Floats
from certbound.falsification.worlds.world import World
from certbound.formula import FUNCTIONS, Expr
from certbound.statements import is_real

# Every value is an array with these axes, of length 1 where it does not vary. An operator that binds reduces an axis.
TRIAL, SAMPLE, MEMBER, VERTEX_1, VERTEX_2, POINT, COORDINATE = range(7)
MOST_SAMPLES = 200_000
_BISECTIONS = 40


def along(values: Array, *axes: int) -> Array:
    shape = [1] * 7
    for axis, length in zip(axes, values.shape, strict=True):
        shape[axis] = length
    return values.reshape(shape)


class Evaluator:
    """`counts` limits the samples to some of the possible ones; then no term may average over all samples."""

    def __init__(self, world: World, numbers: Floats, counts: Array | None = None) -> None:
        self.world, self.numbers = world, numbers
        masses = numbers.array(world.masses)
        self.probs = masses / masses.sum()
        self.inputs = np.asarray(world.inputs)
        self._values = {"n": world.n, **world.values}
        self._known: dict[Expr, Array] = {}
        if counts is not None:
            self.counts = counts

    def __call__(self, term: Expr) -> Array:
        value = self._known.get(term)
        if value is None:
            value = self._known[term] = self._compute(term)
        return value

    def assign(self, name: str, value: Any) -> None:
        """Give a parameter a value, or an array of values to try along the first axis."""
        self._values[name] = value
        self._known = {term: known for term, known in self._known.items() if name not in term.free}

    @cached_property
    def counts(self) -> Array:
        """How often each point occurs in each sample, the likeliest sample first."""
        masses = np.array(self.world.masses, dtype=float)
        counts = likely_counts(masses / masses.sum(), self.world.n, 0, MOST_SAMPLES)
        if counts is None:
            raise InputError(f"{len(masses)} points give too many samples of size {self.world.n}. Use fewer of either.")
        return counts

    @cached_property
    def chances(self) -> Array:
        return along(self.numbers.multinomial(self.counts, self.probs), SAMPLE)

    @cached_property
    def _shares(self) -> Array:
        return along(self.numbers.array(self.counts) / self.world.n, SAMPLE, POINT)

    def _compute(self, term: Expr) -> Array:
        numbers, world = self.numbers, self.world
        if term.op == "named":
            return self(term.args[0])
        if term.op == "num":
            return along(numbers.array(term.label))
        if term.op in ("pi", "Sum", "Integral") and is_real(term):
            value = numbers.formula(term, {name: self._parameter(name) for name in term.free})
            return value if value.ndim else along(value)
        args = [self(arg) for arg in term.args]
        match term.op:
            case "var":
                return self._parameter(term.label)
            case "add":
                return reduce(operator.add, args)
            case "mul" | "scaled":
                return reduce(operator.mul, args)
            case "neg":
                return -args[0]
            case op if op in ("div", "pow") or op in FUNCTIONS:
                return numbers.apply(op, *args)
            case "kl_inverse":
                return numbers.kl_inverse(*args)
            case "Y":
                return along(self._table("labels"), POINT)
            case "of_input":
                return along(numbers.array(_entry(world.functions, term.label, "functions"))[self.inputs], POINT)
            case "f":
                return along(np.arange(world.class_size), MEMBER)
            case "member":
                return along(np.array(_entry(world.members, term.label, "members")))
            case "argmin":
                return numbers.argmin(args[0], MEMBER)
            case "predict" | "loss":
                table = self._predictions if term.op == "predict" else self._table("losses")
                return table[args[0], along(np.arange(len(self.probs)), POINT)]
            case "code" | "intercept":
                return self._table("code" if term.op == "code" else "intercepts")[args[0]]
            case "E":
                return _total(args[0] * along(self.probs, POINT), POINT)
            case "Cond":
                return self._conditional(args[0])
            case "Mean":
                return _total(args[0] * self._shares, POINT)
            case "ES":
                return _total(args[0] * self.chances, SAMPLE)
            case "ClassSum":
                return _total(args[0] * along(numbers.array([1] * world.class_size), MEMBER), MEMBER)
            case "Sup":
                return self._supremum(args[0])
            case "Rad":
                return self._rademacher(args[0])
            case "gaffke":
                return self._gaffke(*args)
        return self._linear_algebra(term, args)

    def _linear_algebra(self, term: Expr, args: list[Array]) -> Array:
        numbers = self.numbers
        match term.op:
            case "features":
                return along(self._features, POINT, COORDINATE)
            case "dimension":
                return along(numbers.array(self._features.shape[1]))
            case "weights":
                return self._table("weights")[args[0][..., 0]]
            case "vertex":
                signed = np.kron([[1], [-1]], np.eye(self._features.shape[1], dtype=int))
                return args[0] * along(numbers.array(signed), VERTEX_1 if term.label == 1 else VERTEX_2, COORDINATE)
            case "minus":
                return args[0] - args[1]
            case "inner":
                return _total(args[0] * args[1], COORDINATE)
            case "tensor":
                outer = args[0][..., :, None] * args[1][..., None, :]
                return outer.reshape(*outer.shape[:-2], -1)
            case "norm" if term.label == 2:
                return numbers.apply("sqrt", _total(numbers.apply("Abs", args[0]) ** 2, COORDINATE))
            case "norm":
                return (_total if term.label == 1 else numbers.largest)(numbers.apply("Abs", args[0]), COORDINATE)
            case "ridge":
                return self._ridge(args[0])
        raise InputError(f"{term} has no value on a finite law. Write the statement without it.")

    def _parameter(self, name: str) -> Array:
        value = _entry(self._values, name, "values")
        if isinstance(value, Expr):
            return self(value)
        return along(self.numbers.array(value).reshape(-1), TRIAL)

    def _table(self, name: str) -> Array:
        return self.numbers.array(self._given(name))

    def _given(self, name: str) -> Any:
        if (table := getattr(self.world, name)) is None:
            raise InputError(f"The statement needs {name}. Give them to the World.")
        return table

    @cached_property
    def _features(self) -> Array:
        return self._table("features")[self.inputs]

    @cached_property
    def _predictions(self) -> Array:
        given = np.array(self._given("predictions"), dtype=object)[:, self.inputs]
        is_regression = np.equal(given, None)  # type: ignore[call-overload]
        regression = self._conditional(along(self._table("labels"), POINT)).reshape(-1)
        return np.where(is_regression, regression, self.numbers.array(np.where(is_regression, 0, given)))

    def _conditional(self, integrand: Array) -> Array:
        joint = self.numbers.array((self.inputs[:, None] == self.inputs) * 1) * self.probs
        return _total(integrand.swapaxes(POINT, COORDINATE) * (joint / _total(joint, 1)), COORDINATE)

    def _supremum(self, values: Array) -> Array:
        return reduce(self.numbers.largest, (MEMBER, VERTEX_1, VERTEX_2), values)

    def _rademacher(self, integrand: Array) -> Array:
        """Only the number of plus signs at each point matters, so each sample splits into a product of binomials."""
        numbers, counts = self.numbers, self.counts
        if np.prod(counts + 1.0, axis=1).sum() > MOST_SAMPLES:
            raise InputError(f"n = {self.world.n} gives too many sign patterns on this law. Use a smaller n.")
        owners, signed, chances = (
            np.arange(len(counts)),
            np.zeros((len(counts), 0), int),
            numbers.array([1] * len(counts)),
        )
        for column in counts.T:
            rows, plus = np.nonzero(np.arange(column.max() + 1) <= column[owners, None])
            owners, minus = owners[rows], column[owners[rows]] - plus
            signed = np.column_stack([signed[rows], plus - minus])
            chances = chances[rows] * numbers.multinomial(np.column_stack([plus, minus]), numbers.array([0.5, 0.5]))
        if integrand.shape[SAMPLE] > 1:
            integrand = integrand[:, owners]
        sups = self._supremum(_total(integrand * along(numbers.array(signed) / self.world.n, SAMPLE, POINT), POINT))
        starts = np.searchsorted(owners, np.arange(len(counts)))
        return np.add.reduceat(sups * along(chances, SAMPLE), starts, axis=SAMPLE)

    def _gaffke(self, losses: Array, top: Array, delta: Array) -> Array:
        """Bisection on the tail of the Dirichlet mean of the rows and `top`, which obeys de Boor's recurrence."""
        self.numbers.require_decidable(losses, top, delta)
        points = np.array([np.repeat(np.arange(len(row)), row) for row in self.counts])
        losses = losses + 0 * self._shares + 0 * top + 0 * delta
        rows = np.take_along_axis(losses, along(points, SAMPLE, POINT), POINT)
        knots = np.sort(np.concatenate([rows, 0 * rows[..., :1, :] + top], POINT), POINT)[..., 0]
        low, high = knots[..., :1], knots[..., -1:]
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            tail = np.where(knots > middle, 1, 0)
            for span in range(1, knots.shape[-1]):
                below, above = np.maximum(middle - knots[..., :-span], 0), np.maximum(knots[..., span:] - middle, 0)
                tail = (above * tail[..., 1:] + below * tail[..., :-1]) / np.where(above + below > 0, above + below, 1)
            low, high = np.where(tail > delta[..., 0], (middle, high), (low, middle))
        return self.numbers.between(low, high)[..., None]

    def _ridge(self, penalty: Array) -> Array:
        """Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
        size, features = self._features.shape[1], along(self._features, POINT, COORDINATE)
        augmented = np.concatenate([features, along(self._table("labels"), POINT)], COORDINATE)
        unit = self.numbers.array(np.eye(size, size + 1, dtype=int))
        rows = [
            _total(self.world.n * self._shares * features[..., [i]] * augmented, POINT) + penalty * unit[i]
            for i in range(size)
        ]
        for i in range(size):
            pivot = self.numbers.apply("div", rows[i], rows[i][..., [i]])
            rows = [pivot if j == i else row - row[..., [i]] * pivot for j, row in enumerate(rows)]
        return np.concatenate([row[..., [-1]] for row in rows], COORDINATE)


def _total(values: Array, axis: int) -> Array:
    return values.sum(axis=axis, keepdims=True)


def _entry(table: Any, name: str, field: str) -> Any:
    if name not in table:
        raise InputError(f"The statement needs {name}. Give it in the World's {field}.")
    return table[name]

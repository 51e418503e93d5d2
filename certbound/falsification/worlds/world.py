"""A finite law of (X, Y) with a finite class: everything that gives a statement's terms their values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.worlds.floats import Array
from certbound.formula import Expr
from certbound.statements import in_logic as vocabulary
from certbound.trusted.logic.sorts import Real
from certbound.trusted.logic.terms import Term, abstract, substitute, var
from certbound.trusted.models.members import Members
from certbound.trusted.models.model import Interpretation

_BY_MEMBER = {vocabulary.code: "code", vocabulary.intercept: "intercepts", vocabulary.weights: "weights"}
_FIRST_MEMBER = var("choice#first", vocabulary.Member)


@dataclass(frozen=True)
class World:
    """Point i of the law is (inputs[i], labels[i]), with probability proportional to masses[i] > 0.

    Inputs are 0, 1, 2, ... Member j of the class predicts predictions[j][x], where None stands for E[Y | X = x];
    its code length is code[j], its loss at point i is losses[j][i], and as a linear predictor it has weights[j] and
    intercepts[j] on features[x]. functions[name][x] gives `of_input(name)`, and members[name] is the j of
    `member(name)`. `values` holds the parameters. Give only what the statement uses. A float stands for the decimal
    that it prints as.
    """

    inputs: Any
    labels: Any
    masses: Any
    predictions: Any = None
    code: Any = None
    losses: Any = None
    weights: Any = None
    intercepts: Any = None
    features: Any = None
    functions: Mapping[str, Any] = field(default_factory=dict)
    members: Mapping[str, int] = field(default_factory=dict)
    n: int = 1
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def class_size(self) -> int:
        tables = (self.predictions, self.code, self.losses, self.weights, self.intercepts)
        return next((len(table) for table in tables if table is not None), 1)

    @cached_property
    def places(self) -> Array:
        """The number of the point at each input and each value of the noise. A short row is filled with repeats."""
        inputs = np.asarray(self.inputs).tolist()
        rows = [[point for point, own in enumerate(inputs) if own == x] for x in sorted(set(inputs))]
        width = max(map(len, rows))
        return np.array([(row * width)[:width] for row in rows])

    def check(self) -> None:
        if not len(self.inputs) == len(self.labels) == len(self.masses) > 0 or min(self.masses) <= 0 or self.n < 1:
            raise InputError("A World needs an input, a label and a positive mass for each point, and n of 1 or more.")
        if "n" in self.values or not isinstance(self.n, Integral):
            raise InputError("Give a World its sample size as a whole number, n=..., and not among its values.")
        if len({len(row) for table in (self.weights, self.features) if table is not None for row in table}) > 1:
            raise InputError("A World's weights and features must all have the same length.")

    def interpretation(self, variables: Iterable[Term], as_numbers: Callable[[Any], Array]) -> Interpretation:
        """The same model, in the variables that give the terms their meaning."""
        defined = tuple((name, value) for name, value in self.values.items() if isinstance(value, Expr))
        (formulas, tabulated), reader = _skeleton(tuple(variables), defined), _Tables(self, as_numbers)
        tables = {variable: reader.table(variable) for variable in tabulated}
        vectors = [table[0] for table in (self.features, self.weights) if table is not None]
        sizes = dict(zip((vocabulary.Input, vocabulary.Noise), reader.places.shape, strict=True))
        sizes |= {vocabulary.Member: self.class_size, vocabulary.Axis: len(vectors[0]) if vectors else 1}
        return Interpretation(Members(sizes, 0), tables, formulas, {vocabulary.S.sort: vocabulary.sample_law})


@lru_cache(maxsize=256)
def _skeleton(
    variables: tuple[Term, ...], defined: tuple[tuple[str, Expr], ...]
) -> tuple[dict[Term, Term], list[Term]]:
    """Formulas for the tie-breaks and for the parameters that are given as terms, and the variables left."""
    formulas: dict[Term, Term] = {}
    tabulated: list[Term] = []
    waiting = [*variables, vocabulary.inputs, vocabulary.noise, vocabulary.n]
    for variable in waiting:
        if variable in formulas or variable in tabulated:
            continue
        if variable.sort.args[:1] == (vocabulary.S.sort,):
            formula = abstract(vocabulary.S, _FIRST_MEMBER)
        elif variable.sort == Real and variable.label in dict(defined):
            formula = substitute(vocabulary.meaning(dict(defined)[variable.label]), formulas)
        else:
            tabulated.append(variable)
            continue
        formulas = {each: substitute(value, {variable: formula}) for each, value in formulas.items()}
        formulas[variable] = formula
        waiting += formula.free
    return formulas, tabulated


class _Tables:
    def __init__(self, world: World, as_numbers: Callable[[Any], Array]) -> None:
        self.world, self.as_numbers, self.places = world, as_numbers, world.places
        self.inputs = np.asarray(world.inputs)[self.places[:, 0]]
        is_new = [[int(point not in row[:place]) for place, point in enumerate(row)] for row in self.places.tolist()]
        masses = self._field("masses")[self.places] * is_new
        self.input_masses = masses.sum(axis=1)
        self.noise = masses / self.input_masses[:, None]

    def table(self, variable: Term) -> Any:
        name, _, role = variable.label.partition("#")
        if variable in _BY_MEMBER:
            return self._field(_BY_MEMBER[variable])
        match variable:
            case vocabulary.n:
                return self.world.n
            case vocabulary.inputs:
                return self.input_masses / self.input_masses.sum()
            case vocabulary.noise:
                return self.noise
            case vocabulary.label | vocabulary.loss:
                return self._field("labels" if variable is vocabulary.label else "losses")[..., self.places]
            case vocabulary.features:
                return self._field("features")[self.inputs]
            case vocabulary.predict:
                return self._predictions()
        if role == "input":
            return self.as_numbers(self._entry("functions", name))[self.inputs]
        if variable.sort == vocabulary.Member:
            return self._entry("members", name) if role == "fixed" else 0
        return self.as_numbers(self._entry("values", name)).item()

    def _predictions(self) -> Array:
        given = np.array(self._given("predictions"), dtype=object)[:, self.inputs]
        is_regression = np.equal(given, None)  # type: ignore[call-overload]
        regression = (self.noise * self._field("labels")[self.places]).sum(axis=1)
        return np.where(is_regression, regression, self.as_numbers(np.where(is_regression, 0, given)))

    def _field(self, name: str) -> Array:
        return self.as_numbers(self._given(name))

    def _given(self, name: str) -> Any:
        if (table := getattr(self.world, name)) is None:
            raise InputError(f"The statement needs {name}. Give them to the World.")
        return table

    def _entry(self, field: str, name: str) -> Any:
        if name not in (table := getattr(self.world, field)):
            raise InputError(f"The statement needs {name}. Give it in the World's {field}.")
        return table[name]

"""Hypothesis strategies for your own property tests. They favour the edges, where bounds are tightest."""

from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from certbound.errors import InputError
from certbound.falsification.laws import FiniteLaw, RegressionProblem, TablePredictor
from certbound.falsification.worlds.attack import drafted, encoding_for
from certbound.falsification.worlds.decide import verdict
from certbound.falsification.worlds.examples import models
from certbound.falsification.worlds.genes import Genes
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.world import World
from certbound.logic import TRUE
from certbound.statements import Statement

__all__ = ["finite_laws", "kraft_codes", "predictors", "regression_problems", "worlds"]

_MASSES = st.one_of(st.integers(1, 10), st.sampled_from([1, 100, 10_000]))


def finite_laws(range: tuple[Any, Any] = (0, 1), atoms: int = 5) -> st.SearchStrategy[FiniteLaw]:
    """Laws with up to `atoms` values in `range`."""
    return _laws(_values(range), atoms)


def regression_problems(
    y_range: tuple[Any, Any] = (0, 1), inputs: int = 3, atoms: int = 6
) -> st.SearchStrategy[RegressionProblem]:
    """Joint laws with up to `atoms` points (x, y), on up to `inputs` inputs."""

    def numbered(law: FiniteLaw) -> RegressionProblem:
        used = sorted({x for x, _ in law.support})
        return RegressionProblem(
            FiniteLaw(tuple((used.index(x), y) for x, y in law.support), law.probs), _ends(y_range)
        )

    return _laws(st.tuples(st.integers(0, inputs - 1), _values(y_range)), atoms).map(numbered)


def predictors(problem: RegressionProblem) -> st.SearchStrategy[TablePredictor]:
    """Functions from the problem's inputs into its label range, often exactly right at some of the inputs."""
    values = _values(problem.y_range)
    return st.tuples(*(st.just(problem.regression(x)) | values for x in problem.inputs)).map(TablePredictor)


@st.composite
def kraft_codes(draw: st.DrawFn, size: int) -> tuple[int, ...]:
    """Lengths in bits of a prefix code for `size` things: the sum of 2**-length is at most 1, and often equal to it."""
    if size < 1:
        raise InputError(f"A code for {size} things has no words. Give a size of 1 or more.")
    lengths = [0]
    while len(lengths) < size:
        longer = lengths.pop(draw(st.integers(0, len(lengths) - 1))) + 1
        lengths += [longer, longer]
    wasted = draw(st.just([0] * size) | st.lists(st.integers(0, 3), min_size=size, max_size=size))
    return tuple(length + extra for length, extra in zip(draw(st.permutations(lengths)), wasted, strict=True))


def worlds(statement: Statement[Any]) -> st.SearchStrategy[World | Model]:
    """Worlds that meet the statement's hypotheses, or Models if it is a general statement."""
    encoding, problem = encoding_for([statement], (1, 8)), Problem(statement.premises, TRUE)

    @np.errstate(all="ignore")
    def model(genes: Genes) -> World | Model | None:
        _, draft = drafted(encoding, genes)
        exact = draft.exact(lambda _: True) if draft else ()
        return next((each for each in exact if verdict(problem, each).premises_hold), None)

    return models(model).filter(lambda drawn: drawn is not None)  # type: ignore[return-value]


def _ends(range: tuple[Any, Any]) -> tuple[Fraction, Fraction]:
    low, high = (Fraction(str(end)) for end in range)
    if low >= high:
        raise InputError(f"The range {range!r} has no width. Give the smaller end first.")
    return low, high


def _values(range: tuple[Any, Any]) -> st.SearchStrategy[Fraction]:
    low, high = _ends(range)
    return st.sampled_from([low, high]) | st.fractions(0, 1, max_denominator=100).map(
        lambda share: low + (high - low) * share
    )


def _laws(values: st.SearchStrategy[Any], atoms: int) -> st.SearchStrategy[FiniteLaw]:
    def law(masses: dict[Any, int]) -> FiniteLaw:
        support, total = tuple(sorted(masses)), sum(masses.values())
        return FiniteLaw(support, tuple(Fraction(masses[value], total) for value in support))

    return st.dictionaries(values, _MASSES, min_size=1, max_size=atoms).map(law)

"""Hypothesis as a library: it draws models and shrinks one, outside any test and leaving nothing behind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from tempfile import TemporaryDirectory
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky, NoSuchExample

from certbound.falsification.worlds.genes import ENDS, Gene, Genes

T = TypeVar("T")
_SHARES = st.sampled_from([step / 100 for step in range(101)])
_NUMBERS = st.sampled_from([*ENDS[:1] * 60, *ENDS[1:2] * 60, *ENDS[2:] * 25, *(step / 100 for step in range(100))])
# Nearly always a gene stays as it is, so that Hypothesis soon meets the model that it is to shrink.
_FORMS = st.sampled_from(range(1000))


@st.composite
def models(draw: st.DrawFn, express: Callable[[Genes], T]) -> T:
    """Only what a model needs is drawn: whether there is one more point, then its mass, then its label."""
    return express(Genes(lambda gene: draw(_NUMBERS if gene.is_number else _SHARES)))


@st.composite
def simplifications(draw: st.DrawFn, genes: dict[Gene, float]) -> dict[Gene, float]:
    """The model with these genes, perhaps with fewer points and members, and rounder numbers."""
    forms = {gene: _simpler(gene, value) for gene, value in genes.items()}
    return {gene: options[min(draw(_FORMS), len(options) - 1)] for gene, options in forms.items()}


def _simpler(gene: Gene, value: float) -> list[float]:
    coarse = [round(value), round(2 * value) / 2] if gene.is_number else [x for x in (0.2, 0.4, 0.7) if x < value]
    options = [0, *coarse, round(value, 1), round(value, 2), value]
    return list(dict.fromkeys(options[: options.index(value) + 1]))


def visit(strategy: st.SearchStrategy[T], look: Callable[[T], None], examples: int, seed: int) -> None:
    @hypothesis.seed(seed)
    @_settings(examples, Phase.generate)
    @hypothesis.given(strategy)
    def each(example: T) -> None:
        look(example)

    with _scratch_home():
        each()


def draw(strategy: st.SearchStrategy[T], examples: int, seed: int) -> list[T]:
    drawn: list[T] = []
    visit(strategy, drawn.append, examples, seed)
    return drawn


def least(strategy: st.SearchStrategy[T], is_wanted: Callable[[T], bool]) -> T | None:
    """The simplest wanted example that Hypothesis's shrinker reaches."""
    try:
        with _scratch_home():
            settings = _settings(200, Phase.generate, Phase.shrink)
            return hypothesis.find(strategy, is_wanted, settings=settings, random=Random(0))
    except (NoSuchExample, Flaky):
        return None


def _settings(examples: int, *phases: Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=examples,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def _scratch_home() -> Iterator[None]:
    """Hypothesis would otherwise leave a cache in the current folder."""
    home = storage_directory(intent_to_write=False).path
    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)

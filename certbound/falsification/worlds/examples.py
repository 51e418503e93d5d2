"""Hypothesis as a library: it draws models outside any test and leaving nothing behind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from certbound.falsification.worlds.genes import ENDS, Genes

T = TypeVar("T")
_SHARES = st.sampled_from([step / 100 for step in range(101)])
_NUMBERS = st.sampled_from([*ENDS[:1] * 60, *ENDS[1:2] * 60, *ENDS[2:] * 25, *(step / 100 for step in range(100))])


@st.composite
def models(draw: st.DrawFn, express: Callable[[Genes], T]) -> T:
    """Only what a model needs is drawn: whether there is one more point, then its mass, then its label."""
    return express(Genes(lambda gene: draw(_NUMBERS if gene.is_number else _SHARES)))


def visit(strategy: st.SearchStrategy[T], look: Callable[[T], None], examples: int, seed: int) -> None:
    @hypothesis.seed(seed)
    @_settings(examples)
    @hypothesis.given(strategy)
    def each(example: T) -> None:
        look(example)

    with _scratch_home():
        each()


def draw(strategy: st.SearchStrategy[T], examples: int, seed: int) -> list[T]:
    drawn: list[T] = []
    visit(strategy, drawn.append, examples, seed)
    return drawn


def _settings(examples: int) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=examples,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def _scratch_home() -> Iterator[None]:
    """Hypothesis would otherwise leave a cache in the current folder."""
    directory = storage_directory(intent_to_write=False)
    home = Path(getattr(directory, "path", str(directory)))  # older versions give the path itself
    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)

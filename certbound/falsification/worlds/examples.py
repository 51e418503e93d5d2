"""Hypothesis as a library: draw examples and shrink one, outside any test and leaving nothing behind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky, NoSuchExample


def draw(size: int, examples: int, seed: int) -> list[bytes]:
    drawn: list[bytes] = []

    @hypothesis.seed(seed)
    @_settings(examples, Phase.generate)
    @hypothesis.given(st.binary(min_size=size, max_size=size))
    def collect(data: bytes) -> None:
        drawn.append(data)

    with _scratch_home():
        collect()
    return drawn


def least(size: int, is_wanted: Callable[[bytes], bool]) -> bytes | None:
    """The smallest wanted string of bytes that Hypothesis's shrinker reaches."""
    strings, settings = st.binary(min_size=size, max_size=size), _settings(200, Phase.generate, Phase.shrink)
    try:
        with _scratch_home():
            return hypothesis.find(strings, is_wanted, settings=settings, random=Random(0))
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

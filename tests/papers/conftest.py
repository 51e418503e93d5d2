import pytest

from certbound.papers.paper import check_paper
from tests.latex.conftest import claims, read, write  # noqa: F401


@pytest.fixture
def steps(write):  # noqa: F811
    """The results for a paper's source."""
    return lambda source, **options: check_paper(write(source), cache=False, **options).results


@pytest.fixture
def last(steps):
    return lambda source: steps(source.replace(r"\E", r"\mathbb{E}"))[-1]

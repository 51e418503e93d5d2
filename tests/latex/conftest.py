import pytest

from certbound.papers.printing import plain
from certbound.papers.reading.claims import read_paper


@pytest.fixture
def write(tmp_path):
    def write(source, name="paper.tex"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(source, encoding="utf-8")
        return path

    return write


@pytest.fixture
def claims(write):
    return lambda source, name="paper.tex": read_paper(write(source, name))[0]


@pytest.fixture
def read(claims):
    """Each relation of a paper as text, or None where it is unreadable."""
    return lambda *args: [None if claim.relation is None else plain(claim.relation) for claim in claims(*args)]

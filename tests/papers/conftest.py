from tests.latex.conftest import claims, read, write  # noqa: F401

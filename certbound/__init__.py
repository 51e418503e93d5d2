"""Verify derivations, typeset constants, property-test bounds and certify fitted models."""

from collections.abc import Callable
from functools import cache
from typing import Any

__version__ = "0.1.0"


@cache
def _stub() -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    import lazy_loader  # not before a name is used, or certbound.trusted would need it too

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    """The names are in __init__.pyi. Each loads on first use, so that a program pays only for what its job needs."""
    load, _, names = _stub()
    return names if name == "__all__" else load(name)


def __dir__() -> list[str]:
    return _stub()[1]()

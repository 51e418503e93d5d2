"""The limit on the search for one step. Work is counted, never timed, so a busy machine reaches the same verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from certbound.errors import UndecidedStep

# A unit is about one fact looked at.
MOST_WORK = 100_000
_LEFT: ContextVar[int | None] = ContextVar("work left", default=None)


class _Spent(Exception):
    """No ProofError, since the search catches those and tries another way."""


def spend(units: int) -> None:
    if (left := _LEFT.get()) is not None:
        if left < units:
            raise _Spent
        _LEFT.set(left - units)


@contextmanager
def limited(step: object) -> Iterator[None]:
    """All the searches inside share one allowance, which is that of the enclosing step if there is one."""
    if _LEFT.get() is not None:
        yield
        return
    token = _LEFT.set(MOST_WORK)
    try:
        yield
    except _Spent:
        raise UndecidedStep(
            f"The step {step} was not decided within the work allowed. Split it, or give the facts it follows from. "
            "A @helper lemma is proved apart from the other facts here, which shortens the search."
        ) from None
    finally:
        _LEFT.reset(token)


@contextmanager
def apart() -> Iterator[None]:
    """The steps inside, such as those of a lemma that is proved on first use, have allowances of their own."""
    token = _LEFT.set(None)
    try:
        yield
    finally:
        _LEFT.reset(token)

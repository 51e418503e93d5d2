"""The clock of a search: it stops the search on time, interrupts a call that overruns, and shows progress."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import isfinite
from time import monotonic
from typing import Any, SupportsFloat

from tqdm import tqdm

from certbound.errors import InputError

_GRACE = 0.1


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the user's function does not swallow it."""


class Budget:
    def __init__(self, seconds: float) -> None:
        if not (isinstance(seconds, SupportsFloat) and isfinite(seconds) and seconds > 0):
            raise InputError(f"budget={seconds!r} is not a time. Give a positive number of seconds.")
        self.seconds = float(seconds)
        self._start = monotonic()
        self._end = self._start + self.seconds
        self._in_call = self._interrupted = False
        self._bar: tqdm | None = None

    @classmethod
    def unlimited(cls) -> "Budget":
        return cls(1e300)

    @property
    def elapsed(self) -> float:
        return monotonic() - self._start

    @property
    def remaining(self) -> float:
        return self._end - monotonic()

    def check(self) -> None:
        if self.remaining <= 0:
            raise OutOfTime

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(*args)`, or OutOfTime if the time is up before it starts or while it runs."""
        self.check()
        if self._bar is not None:
            self._bar.update(min(self.elapsed, self.seconds) - self._bar.n)
        self._in_call = True
        try:
            return function(*args)
        finally:
            self._in_call = False
            # A bare `except:` may have swallowed the interruption, and then the function's answer means nothing.
            if self._interrupted:
                raise OutOfTime

    @contextmanager
    def portion(self, seconds: float) -> Iterator[None]:
        """Leave the block quietly after `seconds`, or when the whole budget ends."""
        end = self._end
        self._end = min(end, monotonic() + seconds)
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self._end = end

    @contextmanager
    def running(self) -> Iterator[None]:
        layout = "falsify {bar:30} {n:.0f} of {total:.0f} s"
        self._bar = tqdm(total=self.seconds, delay=2, mininterval=1, miniters=0, leave=False, bar_format=layout)
        with self._bar, self._alarm(), suppress(OutOfTime):
            yield

    @contextmanager
    def _alarm(self) -> Iterator[None]:
        # Only the main thread of a POSIX process can be interrupted; elsewhere a call that has begun runs to its end.
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            yield
            return
        handler = signal.signal(signal.SIGALRM, self._interrupt)
        delay, interval = signal.setitimer(signal.ITIMER_REAL, max(self.remaining, 0) + _GRACE, _GRACE)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
            if delay:
                signal.setitimer(signal.ITIMER_REAL, max(delay - self.elapsed, _GRACE), interval)

    def _interrupt(self, *_: object) -> None:
        if self._in_call:
            self._interrupted = True
            raise OutOfTime

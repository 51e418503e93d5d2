"""How long a search may go on, by the wall clock or by a count of its work, and how it is stopped."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from math import isfinite
from threading import Thread
from time import monotonic, process_time, thread_time
from typing import Any, SupportsFloat, TypeVar

import numpy as np

from certbound.errors import InputError
from certbound.progress import progress

T = TypeVar("T")

CLOCKS = ("wall", "work")
_DEFAULT_SECONDS = 5
_GRACE = 0.25
_SECONDS_PER_LINE = 4e-7
# Counting cannot see into compiled code, so a counted search also ends after this many budgets of processor time.
_MOST_OVERRUN = 20
_LONGEST_COUNTED_CALL = 120


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the user's function does not swallow it."""


class Budget:
    """With `clock="work"` only `spend` and `call` pass the time, so the machine's load plays no part."""

    def __init__(self, seconds: float | None, clock: str = "wall") -> None:
        self.is_default, seconds = seconds is None, _DEFAULT_SECONDS if seconds is None else seconds
        if not (isinstance(seconds, SupportsFloat) and isfinite(seconds) and seconds > 0):
            raise InputError(f"budget={seconds!r} is not a time. Give a positive number of seconds.")
        if clock not in CLOCKS:
            raise InputError(f"clock={clock!r} is unknown. Choose from {', '.join(CLOCKS)}.")
        self.seconds, self.is_counted = float(seconds), clock == "work"
        self._start = self._last_check = monotonic()
        self._end, self._work, self._granted = self.seconds, 0.0, 0.0
        self._is_stopped = False
        self._processor_start = float("inf")

    @classmethod
    def unlimited(cls) -> "Budget":
        return cls(1e300)

    @property
    def elapsed(self) -> float:
        return self._work if self.is_counted else monotonic() - self._start

    @property
    def remaining(self) -> float:
        return self._end + self._granted - self.elapsed

    @property
    def quiet_seconds(self) -> float:
        """The wall time since the search last looked at its budget."""
        return monotonic() - self._last_check

    def extend(self, seconds: float) -> None:
        """Add this long to the budget, and to every portion that is under way."""
        self.seconds += max(seconds, 0)
        self._granted += max(seconds, 0)

    def check(self) -> None:
        if self._is_stopped or self.remaining <= 0:
            raise OutOfTime
        if self.is_counted and thread_time() - self._processor_start > _MOST_OVERRUN * max(self.seconds, 0.5):
            raise OutOfTime
        self._last_check = monotonic()

    def spend(self, seconds: float) -> None:
        """Count work that takes about this long on an idle machine. Raises OutOfTime if the budget is used up."""
        self._work += seconds
        self.check()

    def call(self, function: Callable[..., T], *args: Any, cost: float = 3e-4) -> T:
        self.spend(cost)
        return function(*args)

    @contextmanager
    def portion(self, seconds: float) -> Iterator[None]:
        """Leave the block quietly after `seconds`, or when the whole budget ends."""
        end = self._end
        self._end = min(end, self.elapsed + seconds - self._granted)
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self._end = end

    def run(self, search: Callable[[], object]) -> None:
        """Run `search` until it returns or the budget ends. It has a thread, so a call that hangs can be left."""
        done: Future[None] = Future()
        worker = Thread(target=copy_context().run, args=(self._work_on, search, done), daemon=True)
        worker.start()
        try:
            with progress(label="falsify", total=1, bar_format="{l_bar}{bar:30}|") as bar:
                while not wait([done], _GRACE / 2).done and not self._is_stuck():
                    bar.update(min(self.elapsed / self.seconds, 1) - bar.n)
        finally:
            is_left = self._is_stopped = not done.done()
            if is_left:
                _interrupt(worker)
        if not is_left:
            done.result()
        elif self.is_counted:
            raise InputError(f"One call had not returned after {self.quiet_seconds:.0f} s. Narrow n, or mend the hang.")

    def _work_on(self, search: Callable[[], object], done: Future[None]) -> None:
        self._processor_start = thread_time()
        with suppress(OutOfTime):
            try:
                with suppress(OutOfTime), np.errstate(all="ignore"):
                    search()
            except BaseException as error:
                done.set_exception(error)
            else:
                done.set_result(None)

    def _is_stuck(self) -> bool:
        if self.is_counted:
            return self.quiet_seconds > max(_LONGEST_COUNTED_CALL, self.seconds)
        return self.elapsed > self.seconds + _GRACE


def _interrupt(worker: Thread) -> None:
    """End a call that is computing. One that waits is left alone, and ends the search whenever it returns:
    on Python 3.11, an exception that stays pending stalls every thread that is being traced."""
    started = process_time()
    worker.join(_GRACE / 2)
    if worker.is_alive() and process_time() - started > _GRACE / 100:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(OutOfTime))


def counted_seconds(function: Callable[[], object]) -> float:
    """The cost of a call, from the lines of Python that it runs: the fewer of two tries, as the collector runs some."""
    return _SECONDS_PER_LINE * 2 ** min(_lines_run(function), _lines_run(function)).bit_length()


def _lines_run(function: Callable[[], object]) -> int:
    lines, tracer = 0, sys.gettrace()

    def count(*_: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    sys.settrace(count)
    try:
        function()
    finally:
        sys.settrace(tracer)
    return lines

"""Limits on time and memory that hold whatever the work does: it runs in a worker process, which can be killed.

Workers are reused. One is forked where that is safe, because it then starts at once, and spawned elsewhere.
"""

import _thread
import atexit
import contextvars
import ctypes
import faulthandler
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from numbers import Real
from queue import Empty, SimpleQueue
from typing import IO, Any, NoReturn, TypeVar

from certbound.errors import CertboundError, InputError

T = TypeVar("T")

MOST_MEGABYTES = 600  # that one call may add to its worker
_LONGEST = 10**6
_SECONDS_A_LOOK = 0.05
_MOST_CALLS = 500  # then a new worker starts, with empty caches
_MOST_NEW_MODULES = 100  # loaded by the parent since a fork; for more, forking again is quicker than importing
_IDLE_SECONDS = 10  # a fork pins its parent's memory, so it does not wait long for more work
# A spawned worker loads these first, if its parent has. Loading them in a call can use up that call's time, and the
# worker that replaces it would begin again.
_SLOW_TO_LOAD = frozenset({"sympy"})
_PR_SET_PDEATHSIG = 1
_SPAWN = "import sys; from certbound.workers import serve_spawned; serve_spawned(*sys.argv[1:])"


class Stopped(CertboundError):
    """The work reached a limit, or its process ended without an answer."""


def check_timeout(timeout: float) -> float:
    if not (isinstance(timeout, Real) and timeout > 0):
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    return min(float(timeout), _LONGEST)


def can_fork() -> bool:
    """A fork would inherit the locks that other threads hold. From 3.12, Python warns of native threads too."""
    if not hasattr(os, "fork") or sys.platform != "linux" or threading.active_count() > 1:
        return False
    return sys.version_info < (3, 12) or len(os.listdir("/proc/self/task")) == 1


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _answer(request: bytes) -> bytes:
    try:
        function, args = pickle.loads(request)
        return pickle.dumps((contextvars.Context().run(function, *args), None))
    except Exception as error:
        if not isinstance(error, CertboundError):
            error.add_note(traceback.format_exc())
        return pickle.dumps((None, error))


def _listen(requests: IO[bytes], inbox: SimpleQueue[tuple[bytes, float]]) -> NoReturn:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _serve(requests: int, replies: int, patience: float | None, from_main_thread: bool) -> NoReturn:
    try:
        if sys.platform == "linux" and from_main_thread:  # works even while a library keeps the listener from running
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        inbox: SimpleQueue[tuple[bytes, float]] = SimpleQueue()
        _thread.start_new_thread(_listen, (os.fdopen(requests, "rb"), inbox))
        with open(os.devnull, "w") as nowhere, os.fdopen(replies, "wb") as pipe, suppress(Empty):
            for stream in range(3):
                os.dup2(nowhere.fileno(), stream)
            _inherited.extend([sys.stdout, sys.stderr])
            sys.stdout = sys.stderr = nowhere
            _send(pipe, (b"", time.process_time()))
            while True:
                request, seconds = inbox.get(timeout=patience)
                if patience is None:  # this timer needs no interpreter lock, so it ends an orphan on any system
                    faulthandler.dump_traceback_later(seconds + 1, exit=True, file=nowhere)
                reply = _answer(request)
                if patience is None:
                    faulthandler.cancel_dump_traceback_later()
                _send(pipe, (reply, time.process_time()))
    finally:
        os._exit(0)


def serve_spawned(thread: str, *modules: str) -> NoReturn:
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # what a module prints as it loads must not be taken for a reply
    for module in modules:
        with suppress(ImportError):
            import_module(module)
    _serve(requests, replies, None, thread == "main")


def _serve_forked(requests: int, replies: int, module: str) -> NoReturn:
    import fcntl

    gc.freeze()  # or the collector would touch, and so copy, every page of the parent
    signal.set_wakeup_fd(-1)
    # The parent's files, pipes and sockets must close when it closes them.
    requests = fcntl.fcntl(requests, fcntl.F_DUPFD, 3)
    replies = fcntl.fcntl(replies, fcntl.F_DUPFD, requests + 1)
    for first, last in ((3, requests), (requests + 1, replies), (replies + 1, os.sysconf("SC_OPEN_MAX"))):
        os.closerange(first, last)
    with suppress(ImportError):
        import_module(module)
    _serve(requests, replies, 3 * _IDLE_SECONDS, threading.current_thread() is threading.main_thread())


class _Worker:
    def __init__(self, module: str) -> None:
        self.spawned: subprocess.Popen[bytes] | None = None
        self.preloaded = _SLOW_TO_LOAD & sys.modules.keys()
        self.pid, self.requests, self.replies = self._fork(module) if can_fork() else self._spawn(module)
        self.modules, self.calls, self.last_used = len(sys.modules), 0, time.monotonic()
        self.reply: bytes | None = None
        self.cpu_seconds = 0.0
        self._begin(None)

    @staticmethod
    def _fork(module: str) -> tuple[int, IO[bytes], IO[bytes]]:
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        if (pid := os.fork()) == 0:
            try:
                _serve_forked(their_requests, their_replies, module)
            finally:
                os._exit(0)
        os.close(their_requests)
        os.close(their_replies)
        return pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    def _spawn(self, module: str) -> tuple[int, IO[bytes], IO[bytes]]:
        thread = "main" if threading.current_thread() is threading.main_thread() else "other"
        self.spawned = subprocess.Popen(
            [sys.executable, "-P", "-c", _SPAWN, thread, module, *self.preloaded],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        assert self.spawned.stdin and self.spawned.stdout
        return self.spawned.pid, self.spawned.stdin, self.spawned.stdout

    def _begin(self, message: tuple[bytes, float] | None) -> None:
        """A thread does the waiting, because not every system can wait on a pipe for a limited time."""

        def exchange() -> None:
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
                if message is not None:
                    _send(self.requests, message)
                self.reply, self.cpu_seconds = pickle.load(self.replies)

        self.reply = None
        self.exchange = threading.Thread(target=exchange, daemon=True)
        self.exchange.start()

    def is_ready_by(self, deadline: float) -> bool:
        self.exchange.join(max(0.0, deadline - time.monotonic()))
        return not self.exchange.is_alive()

    @property
    def is_fit(self) -> bool:
        if self.spawned is not None:
            is_current = _SLOW_TO_LOAD & sys.modules.keys() <= self.preloaded
            return self.calls < _MOST_CALLS and is_current and self.spawned.poll() is None
        is_recent = time.monotonic() - self.last_used < _IDLE_SECONDS
        return self.calls < _MOST_CALLS and is_recent and len(sys.modules) - self.modules <= _MOST_NEW_MODULES

    def call(self, request: bytes | None, deadline: float, cpu_seconds: float) -> bytes:
        """The reply to `request`, or to one that was sent before."""
        most_cpu, most_memory = self.cpu_seconds + cpu_seconds, math.inf
        self._begin(None if request is None else (request, max(0.0, deadline - time.monotonic())))
        while not self.is_ready_by(min(deadline, time.monotonic() + _SECONDS_A_LOOK)):
            cpu, memory = self._usage()
            most_memory = min(most_memory, memory + MOST_MEGABYTES * 2**20)
            if memory > most_memory:
                raise Stopped(f"The search needed more than {MOST_MEGABYTES} MB of memory.")
            if cpu > most_cpu or time.monotonic() >= deadline:
                raise Stopped("The time ran out.")
        if self.reply is None:
            raise Stopped("The search process ended without an answer.")
        self.calls, self.last_used = self.calls + 1, time.monotonic()
        return self.reply

    def _usage(self) -> tuple[float, int]:
        """CPU seconds and resident bytes."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            return sum(process.cpu_times()[:2]), process.memory_info().rss
        raise Stopped("The search process ended without an answer.")

    def stop(self) -> None:
        if self.spawned is not None:
            self.spawned.kill()
            self.spawned.wait()
        else:
            with suppress(ChildProcessError, ProcessLookupError):  # the program may reap its children itself
                if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                    os.kill(self.pid, signal.SIGKILL)
                    os.waitpid(self.pid, 0)
        self.exchange.join()
        with suppress(OSError), self.replies, self.requests:
            pass


_idle: list[_Worker] = []
_inherited: list[Any] = []  # kept from the collector, which would close files that are no longer theirs


def _take() -> _Worker | None:
    with suppress(IndexError):
        return _idle.pop()
    return None


def run(function: Callable[..., T], *args: Any, seconds: float | None = None, cpu_seconds: float = math.inf) -> T:
    """What `function(*args)` returns or raises in a worker; Stopped at a limit. Load cannot move `cpu_seconds`."""
    import cloudpickle

    deadline = time.monotonic() + (_LONGEST if seconds is None else seconds)
    if seconds is not None and seconds <= 0:
        raise Stopped("The time ran out.")
    request = cloudpickle.dumps((function, args))
    while (worker := _take()) is not None and not worker.is_fit:
        worker.stop()
    worker = worker or _Worker(getattr(function, "__module__", None) or __name__)
    try:
        # One that is still starting is kept, or calls with short limits would never get an answer.
        reply = worker.call(request, deadline, cpu_seconds) if worker.is_ready_by(deadline) else None
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)
    if reply is None:
        raise Stopped("The time ran out.")
    return _opened(reply)


def start_ahead(module: str) -> None:
    """Have a worker load `module` on another core, for a `run` that is likely to come."""
    if not _idle:
        _idle.append(_Worker(module))


@contextmanager
def beside(function: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Runs `function` on another core during the block. What the block is given waits for its result.

    No thread waits meanwhile, so the block can still fork workers of its own.
    """
    import cloudpickle

    worker = _Worker(__name__)
    try:
        worker.exchange.join()
        _send(worker.requests, (cloudpickle.dumps((function, ())), _LONGEST))
        yield cache(lambda: _opened(worker.call(None, time.monotonic() + _LONGEST, math.inf)))
    finally:
        worker.stop()


def _opened(reply: bytes) -> Any:
    result, error = pickle.loads(reply)
    if error is not None:
        raise error
    return result


@atexit.register
def stop_idle() -> None:
    while worker := _take():
        worker.stop()


def _disown() -> None:
    """In a forked child, the workers are still the parent's."""
    while worker := _take():
        worker.requests.close()
        _inherited.append(worker)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)

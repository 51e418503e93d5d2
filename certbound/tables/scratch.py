"""A temporary folder for copies of users' data, which is deleted even if the process is told to stop."""

import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_folders: set[str] = set()
_SWEEP = """
import shutil, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # A handler that the program has set is its own way to stop, and only the main thread may set one.
    is_main = threading.current_thread() is threading.main_thread()
    handled = [stop for stop in _STOPS if is_main and signal.getsignal(stop) == signal.SIG_DFL]
    for stop in handled:
        signal.signal(stop, _delete_and_stop)
    temporary = TemporaryDirectory(prefix="certbound-")
    _folders.add(temporary.name)
    try:
        is_guarded = is_main and signal.getsignal(signal.SIGTERM) is _delete_and_stop
        with nullcontext() if is_guarded else _sweeper(temporary.name):
            yield Path(temporary.name)
    finally:
        temporary.cleanup()
        _folders.discard(temporary.name)
        for stop in handled:
            if signal.getsignal(stop) is _delete_and_stop:
                signal.signal(stop, signal.SIG_DFL)


@contextmanager
def _sweeper(folder: str) -> Iterator[None]:
    """A process that deletes the folder when its input closes, which happens however this one ends."""
    command = [sys.executable, "-I", "-S", "-c", _SWEEP, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as sweeper:
        try:
            yield
        finally:
            sweeper.kill()


def _delete_and_stop(stop: int, _: object) -> None:
    for folder in list(_folders):
        shutil.rmtree(folder, ignore_errors=True)
    signal.signal(stop, signal.SIG_DFL)
    signal.raise_signal(stop)
    raise SystemExit(128 + stop)  # a container's first process is not stopped by default

"""Progress bars for queries, on standard error, shown if that is a terminal and the work takes a while."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import duckdb

from certbound.progress import progress

_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.1
# DuckDB counts the scan, which takes nearly all the time, as the first half of a grouped query.
_SCAN_PERCENT = 50
_MEASURE_QUIETLY = "SET enable_progress_bar_print = false; SET enable_progress_bar = true; SET progress_bar_time = 0"


@contextmanager
def watching(engine: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """A bar for each query that the engine runs."""
    with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar, and refuses its settings
        engine.execute(_MEASURE_QUIETLY)
    done = Event()
    watcher = Thread(target=_watch, args=(engine, done), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _watch(engine: duckdb.DuckDBPyConnection, done: Event) -> None:
    while not done.wait(_QUIET_SECONDS):
        if engine.query_progress() >= 0:
            with progress(
                label="Reading",
                delay=_QUIET_SECONDS,
                total=_SCAN_PERCENT,
                bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
            ) as shown:
                while not done.wait(_REFRESH_SECONDS) and (percent := engine.query_progress()) >= shown.n:
                    shown.update(min(percent, _SCAN_PERCENT) - shown.n)

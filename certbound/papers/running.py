"""Decide many steps, in one worker process for each core."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from certbound import workers
from certbound.papers.cache import Cache, key_of_task
from certbound.papers.deciding.findings import Finding, Task
from certbound.progress import progress
from certbound.trusted.status import Status

_MOST_WORKERS = 8
_STEPS_A_WORKER = 12  # fewer do not pay for starting another
# A library call may count no steps. These CPU seconds are far more than counted work ever takes.
_SECONDS_A_STEP, _SPARE_SECONDS = 0.01, 10


def get_ready() -> None:
    """Loading the kernel takes a worker most of a second, which it can spend while the paper is read."""
    workers.start_ahead("certbound.papers.deciding.steps")


def decide_all(tasks: Sequence[Task | None], cache: Cache, label: str) -> list[Finding | None]:
    keys = [key_of_task(task) if task else "" for task in tasks]
    waiting = {key: task for key, task in zip(keys, tasks, strict=True) if key and task and cache.get(key) is None}
    stopped: dict[str, Finding] = {}

    def decide(key: str) -> None:
        task = waiting[key]
        try:
            cache.put(key, workers.run(_decide, task, cpu_seconds=_SPARE_SECONDS + _SECONDS_A_STEP * task.work))
        except workers.Stopped as error:  # this may not happen again, so it is not kept
            stopped[key] = Finding(Status.UNKNOWN, str(error))

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, _MOST_WORKERS, len(waiting) // _STEPS_A_WORKER)
    with progress(label=label, total=len(waiting), unit="step") as bar:
        if count < 2:
            for key in waiting:
                decide(key)
                bar.update()
        else:
            pool = ThreadPoolExecutor(count)
            try:
                for done in as_completed([pool.submit(decide, key) for key in waiting]):
                    done.result()
                    bar.update()
            finally:
                pool.shutdown(cancel_futures=True)
    return [(cache.get(key) or stopped[key]) if key else None for key in keys]


def _decide(task: Task) -> Finding:
    """Runs in the worker, which alone loads the kernel and the prover."""
    from certbound.papers.deciding.marked import decide_marked
    from certbound.papers.deciding.steps import decide_in_context

    try:
        return decide_marked(task) if task.is_marked else decide_in_context(task)
    except Exception as error:  # a fault in the search costs this one answer, and not a whole paper's
        return Finding(Status.UNKNOWN, f"The search failed with {type(error).__name__}: {error}.")

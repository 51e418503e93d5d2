import os
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import psutil
import pytest

import certbound as cb
from certbound import workers
from certbound.prover import one_search_process

WITHOUT_UNIX = "import os, signal; del os.fork, os.killpg, signal.setitimer, signal.alarm, signal.SIGALRM\n"


@pytest.fixture(autouse=True)
def no_idle_workers():
    workers.stop_idle()
    yield
    workers.stop_idle()


def test_work_that_ignores_signals_is_stopped_and_reaped():
    def work(hang):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(3600 * hang)
        return os.getpid()

    process = workers.run(work, False)
    with pytest.raises(workers.Stopped, match="time ran out"):
        workers.run(work, True, seconds=0.05)
    assert not psutil.pid_exists(process)
    assert workers.run(work, False) != process


def test_a_limit_on_cpu_time_does_not_count_waiting():
    assert workers.run(lambda: time.sleep(0.3) or 1, cpu_seconds=0.2) == 1
    with pytest.raises(workers.Stopped):
        workers.run(lambda: sum(iter(int, 1)), cpu_seconds=0.1)


def test_memory_is_limited(monkeypatch):
    monkeypatch.setattr(workers, "MOST_MEGABYTES", 20)
    with pytest.raises(workers.Stopped, match="more than 20 MB"):
        workers.run(lambda: [time.sleep(0.01) or b"x" * 2**20 for _ in range(1000)])


def test_a_huge_factorial_is_not_written_out():
    assert cb.prove("factorial(10**9) >= x", work=300).status in ("refuted", "unknown")
    assert cb.prove("factorial(10**9) >= x", ["x <= 1"], work=3000).status in ("proved", "unknown")


def test_an_error_crosses_back_and_a_crash_is_not_an_answer():
    with pytest.raises(ZeroDivisionError):
        workers.run(lambda: 1 / 0)
    with pytest.raises(workers.Stopped, match="without an answer"):
        workers.run(os._exit, 1)


def test_a_worker_holds_none_of_its_parents_pipes():
    reading, writing = os.pipe()
    workers.run(os.getpid)
    os.close(writing)
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""
    os.close(reading)


def test_no_time_gives_unknown():
    assert cb.prove("cosh(x) <= exp(x**2/2)", timeout=1e-4).status == "unknown"


def test_counted_work_reads_no_clock(monkeypatch):
    claim = "cosh(x) <= exp(x**2/2)"
    assert cb.prove(claim, work=5).reason == "The limit on work was reached."
    assert cb.prove(claim, work=2000)
    from certbound.prover import read_question
    from certbound.prover.schedule import search
    from certbound.prover.search.budget import Budget

    budgets = [Budget(2000), Budget(2000)]
    for budget in budgets:
        assert search(read_question(claim, (), ()), budget).proof
        monkeypatch.setattr(time, "thread_time", lambda: 0)
    assert budgets[0].spent == pytest.approx(budgets[1].spent, rel=0.02)


def test_threads_get_their_own_answers_and_leave_warnings_alone():
    claims, filters = [f"x**2 + 3 >= {k}*x" for k in range(8)], list(warnings.filters)
    with one_search_process(), ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda claim: cb.prove(claim, timeout=60), claims))
    assert [bool(verdict) for verdict in verdicts] == [k * k <= 12 for k in range(8)]
    assert warnings.filters == filters


def test_a_call_from_a_signal_handler_gets_its_own_answer():
    def work(question):
        if question == "outer":
            os.kill(os.getppid(), signal.SIGUSR1)
            time.sleep(0.1)
        return question

    inner = []
    previous = signal.signal(signal.SIGUSR1, lambda *_: inner.append(workers.run(work, "inner")))
    try:
        assert (workers.run(work, "outer"), inner) == ("outer", ["inner"])
    finally:
        signal.signal(signal.SIGUSR1, previous)


def test_without_fork_one_worker_is_spawned_and_a_script_needs_no_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        WITHOUT_UNIX + "import certbound as cb\nfrom certbound import workers\nprint('once')\n"
        "first = workers.run(os.getpid)\n"
        "print(cb.prove('cosh(x) <= exp(x**2/2)', work=9000).status, cb.prove('x**2 >= x', work=9000).status)\n"
        "print(first == workers.run(lambda: os.getpid()) != os.getpid())\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\nproved refuted\nTrue\n", "")


def test_a_spawned_worker_starts_with_sympy_if_its_parent_has_it(monkeypatch):
    pytest.importorskip("sympy")
    workers.stop_idle()
    monkeypatch.setattr(workers, "can_fork", lambda: False)
    assert workers.run(lambda: "sympy" in sys.modules)
    workers.stop_idle()


def test_a_module_that_prints_does_not_garble_a_spawned_workers_replies(tmp_path, monkeypatch):
    (tmp_path / "chatty.py").write_text("print('loading', flush=True)\ndef answer():\n    return 42\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(workers, "can_fork", lambda: False)
    assert workers.run(import_module("chatty").answer) == 42


@pytest.mark.parametrize("opening", ["import os\n", WITHOUT_UNIX], ids=["forked", "spawned"])
def test_no_worker_outlives_a_killed_parent(opening):
    code = (
        f"{opening}from certbound import workers\nprint(workers.run(os.getpid), flush=True)\n"
        "workers.run(lambda: os.kill(os.getppid(), 9) or sum(iter(int, 1)))"
    )
    process, deadline = int(subprocess.run([sys.executable, "-c", code], capture_output=True).stdout), time.time() + 60
    try:
        while psutil.Process(process).status() != psutil.STATUS_ZOMBIE:
            assert time.time() < deadline
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass


def test_work_beside_a_block_leaves_it_free_to_start_workers():
    could_fork = workers.can_fork()
    with workers.beside(os.getpid) as process, workers.beside(lambda: 1 / 0) as fault:
        assert workers.run(os.getpid) != (other := process())
        assert (workers._idle[0].spawned is None) == could_fork or sys.version_info >= (3, 12)
        with pytest.raises(ZeroDivisionError):
            fault()
    assert not psutil.pid_exists(other)


def test_a_worker_started_ahead_has_loaded_its_module_and_takes_the_next_call():
    workers.start_ahead("tabnanny")
    assert workers.run(lambda: "tabnanny" in sys.modules)
    assert "tabnanny" not in sys.modules

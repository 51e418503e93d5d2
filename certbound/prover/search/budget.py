"""What one search may spend. Work is counted in steps of about a millisecond, so that load cannot change a result."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import z3

from certbound.formula import Expr, Relation
from certbound.trusted.inequalities.goals import SIGNS, Sequent, Session
from certbound.trusted.inequalities.z3_problem import Effort, Problem

_Z3_STEPS_A_STEP = 4000
_COMPARISONS = {sign: op for op, sign in SIGNS.items()}


class Exhausted(Exception):
    """The search stops itself, so that it can say where it was. The message is for the user."""


class Budget(Session):
    """The session of a search. It counts the work, and notes each sign that it finds, for the proof to name."""

    def __init__(self, work: float = math.inf, deadline: float = math.inf) -> None:
        super().__init__()
        self.work, self.deadline, self.spent = work, deadline, 0.0
        self._signs: dict[tuple[tuple[Relation, ...], frozenset[str], Expr], int] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            with super().in_use():
                yield
        finally:
            _current.reset(token)

    def spend(self, steps: float) -> None:
        self.spent += steps
        if self.spent > self.work:
            raise Exhausted("The limit on work was reached.")
        if time.monotonic() > self.deadline:
            raise Exhausted("The time ran out.")

    def excludes(self, problem: Problem, relations: Iterable[Relation], effort: Effort) -> bool:
        return bool(ask_z3(problem, relations, effort)[0] == z3.unsat)

    def sign(self, given: tuple[Relation, ...], integers: frozenset[str], expr: Expr) -> int:
        if (key := (given, integers, expr)) not in self._signs:
            self._signs[key] = super().sign(*key)
        return self._signs[key]

    @property
    def signs(self) -> tuple[Sequent, ...]:
        return tuple(Sequent(*key, _COMPARISONS[sign]) for key, sign in self._signs.items() if sign)


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(steps: float) -> None:
    """Charges the search that is running, if one is."""
    if (budget := _current.get()) is not None:
        budget.spend(steps)


def spent() -> float:
    return (_current.get() or Budget()).spent


def _steps_taken(solver: z3.Solver) -> int:
    """By z3's context, since it was made."""
    statistics = solver.statistics()
    return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118


def ask_z3(problem: Problem, relations: Iterable[Relation], effort: Effort) -> tuple[z3.CheckSatResult, z3.Solver]:
    """z3 counts no steps in a few loops. Only its wall clock stops those, so that is wound up to a share of CPU."""
    budget, relations = _current.get() or Budget(), list(relations)
    allowed = seconds = 0.15 + effort.steps / 200_000
    while True:
        solver = problem.solver(relations, effort)
        solver.set("timeout", math.ceil(1000 * max(0.001, min(seconds, budget.deadline - time.monotonic()))))
        before, started, cpu = _steps_taken(solver), time.monotonic(), time.thread_time()
        answer = solver.check()
        timed_out = answer == z3.unknown and time.monotonic() - started >= seconds
        if not timed_out or time.thread_time() - cpu >= 0.8 * allowed:
            break
        seconds *= 3
    # In whole steps, because z3's count wobbles with what it did before.
    steps = 1 + min(effort.steps, (_steps_taken(solver) - before) % 2**32) // _Z3_STEPS_A_STEP
    budget.spend(1000 * allowed if timed_out else steps)
    return answer, solver

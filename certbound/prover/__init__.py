"""Real inequalities: a search proposes a proof or a counterexample, and the trusted checker decides."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from numbers import Real
from typing import Any, overload

from certbound import workers
from certbound.errors import InputError
from certbound.formula import as_names, as_propositions, declarations
from certbound.prover.hints import CaseSplit, Hint, Lemma, Substitution, check_hints
from certbound.prover.loading import load_proof
from certbound.prover.narration import Step
from certbound.prover.rates.reading import orders_in, read_rate
from certbound.prover.rates.verdict import RateVerdict
from certbound.prover.schedule import Findings, search
from certbound.prover.search.budget import Budget
from certbound.prover.verdict import Verdict
from certbound.trusted.formulas.propositions import relations_in
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.question import Question

__all__ = [
    "CaseSplit",
    "Lemma",
    "Question",
    "RateVerdict",
    "Step",
    "Substitution",
    "Verdict",
    "entails",
    "find_proof",
    "load_proof",
    "one_search_process",
    "prove",
    "settle",
]

DEFAULT_SECONDS, DEFAULT_WORK = 10, 10_000
_SHARE_FOR_SEARCH = 0.93
# For a library call that counts no steps: CPU seconds, far more than counted work ever takes.
_SECONDS_A_STEP, _SPARE_SECONDS = 0.005, 3
_in_a_block = ContextVar("in one_search_process", default=False)


def read_question(claim: Any, assume: Any, integers: Any, needs_example: bool = True) -> Question:
    claim, assume = (list(part) if isinstance(part, Iterator) else part for part in (claim, assume))
    claims, assumptions = as_propositions(claim), as_propositions(assume)
    signs, declared = declarations(claim, assume)
    for order in orders_in(*claims):
        raise InputError(f'{order} needs to know what grows. Name it, as in large="n", or --large n in a command.')
    return Question(claims, (*assumptions, *signs), as_names(integers) | declared, needs_example)


def _search(question: Question, work: float, deadline: float, hints: Sequence[Hint]) -> Findings:
    return search(question, Budget(work, deadline), hints)


def _checked_limits(work: float | None, timeout: float | None) -> float | None:
    if work is not None and not (isinstance(work, Real) and work > 0):
        raise InputError(f"work must be a positive number of steps, such as {DEFAULT_WORK}, not {work!r}.")
    return None if timeout is None else workers.check_timeout(timeout)


def _findings(question: Question, work: float | None, timeout: float | None, hints: Sequence[Hint]) -> Findings:
    seconds = _checked_limits(work, timeout)
    relations = relations_in(*question.claims, *question.assumptions)
    if workers.can_fork() and any(node.binds for relation in relations for node in relation.gap.subterms()):
        import_module("certbound.prover.search.asking_sympy")  # loaded here once, and not again by each fork
    steps, allowed, started = work or math.inf, seconds or math.inf, time.monotonic()
    arguments = (question, steps, started + _SHARE_FOR_SEARCH * allowed, hints)
    try:
        found = workers.run(_search, *arguments, seconds=seconds, cpu_seconds=_SPARE_SECONDS + _SECONDS_A_STEP * steps)
    except workers.Stopped as error:
        return Findings(None, str(error))
    # The check runs in this process, where nothing could stop it.
    return (
        found if time.monotonic() + found.seconds_to_check <= started + allowed else Findings(None, "The time ran out.")
    )


def find_proof(
    question: Question, work: float | None = DEFAULT_WORK, timeout: float | None = None, hints: Sequence[Hint] = ()
) -> Proof | None:
    """Unchecked evidence for a status, from a search in the worker process."""
    return _findings(question, work, timeout, hints).proof


def settle(
    question: Question, work: float | None = None, timeout: float | None = None, hints: Iterable[Hint] = ()
) -> Verdict:
    """Searches, and checks what was found. With neither limit, the timeout is the default."""
    hints = check_hints(hints, question.names)
    found = _findings(question, work, DEFAULT_SECONDS if work is None and timeout is None else timeout, hints)
    return Verdict(question, found.proof, found.note, found.stuck)


@overload
def prove(
    claim: Any,
    assume: Any = (),
    integers: Any = (),
    timeout: float | None = None,
    hints: Iterable[Hint] = (),
    *,
    work: float | None = None,
) -> Verdict: ...
@overload
def prove(
    claim: Any,
    assume: Any = (),
    integers: Any = (),
    timeout: float | None = None,
    hints: Iterable[Hint] = (),
    *,
    work: float | None = None,
    large: str,
    uniform: Any = (),
) -> RateVerdict: ...
@overload
def prove(
    claim: Any,
    assume: Any = (),
    integers: Any = (),
    timeout: float | None = None,
    hints: Iterable[Hint] = (),
    *,
    work: float | None = None,
    large: Any = (),
    uniform: Any = (),
) -> Verdict | RateVerdict: ...
def prove(
    claim: Any,
    assume: Any = (),
    integers: Any = (),
    timeout: float | None = None,
    hints: Iterable[Hint] = (),
    *,
    work: float | None = None,
    large: Any = (),
    uniform: Any = (),
) -> Verdict | RateVerdict:
    """Prove or refute `claim` for all real values that meet `assume`; the names in `integers` take whole values.

    Claims and assumptions are text, such as "0 < p < 1 or p == 2", or SymPy relations. "proved" means that the claim
    is defined and true at every such point, and that there is one. The answer comes within `timeout` seconds, 10 by
    default. Give `work` instead, in steps of about a millisecond, for an answer that a busy machine cannot change.

    With `large`, the claim is about all large enough values of those variables, and may use O, o, Omega and Theta.
    Its constant and its start may depend on the other variables, except those named in `uniform`.
    """
    large, uniform = as_names(large), as_names(uniform)
    if not (large or uniform):
        return settle(read_question(claim, assume, integers), work, timeout, hints)
    from certbound.prover.rates.settling import settle_rate  # most proofs never need its search

    rate, written = read_rate(claim, assume, integers, large, uniform)
    hints = check_hints(hints, rate.names)
    seconds = _checked_limits(work, DEFAULT_SECONDS if work is None and timeout is None else timeout)
    return settle_rate(rate, written, work, seconds, hints)


def entails(
    claim: Any, assume: Any = (), integers: Any = (), timeout: float | None = None, *, work: float | None = None
) -> Verdict:
    """Like `prove`, for a step of a longer argument: contradictory assumptions entail anything."""
    return settle(read_question(claim, assume, integers, needs_example=False), work, timeout)


@contextmanager
def one_search_process() -> Iterator[None]:
    """Calls share a search process anyway. This stops it at the end of the block, rather than when it falls idle."""
    token = _in_a_block.set(True)
    try:
        yield
    finally:
        _in_a_block.reset(token)
        if not _in_a_block.get() and workers.can_fork():  # a spawned one is too slow to start again
            workers.stop_idle()

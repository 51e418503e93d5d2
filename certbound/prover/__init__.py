"""Real inequalities: a search proposes a proof tree or a counterexample, and a small checker decides."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from importlib import import_module
from threading import get_ident
from typing import Any

from certbound.errors import InputError
from certbound.formula import FUNCTIONS, as_names, as_relations, declarations
from certbound.prover.deadline import DeadlineExceeded, Worker, check_timeout
from certbound.prover.deciding import Outcome, Question, decide
from certbound.prover.hints import CaseSplit, Hint, Lemma, Substitution, check_hints
from certbound.prover.narration import Step
from certbound.prover.verdict import Verdict, side_values

__all__ = ["CaseSplit", "Lemma", "Step", "Substitution", "Verdict", "entails", "one_search_process", "prove"]

_OPERATORS = {"num", "var", "pi", "oo", "add", "mul", "neg", "div", "pow", "Sum", "Integral", *FUNCTIONS}
_SHARE_FOR_SEARCH = 0.93


def _question(claim: Any, assume: Any, integers: Any, hints: Iterable[Hint]) -> Question:
    assume = list(assume) if isinstance(assume, Iterable) and not isinstance(assume, str) else assume
    claims, assumptions = as_relations(claim), as_relations(assume)
    if not claims:
        raise InputError('There is no claim. Give one such as "log(1 + x) <= x".')
    for node in (node for relation in (*claims, *assumptions) for node in relation.gap.subterms()):
        if node.op not in _OPERATORS:
            raise InputError(f"{node} is not a real formula. Put a variable in its place, or use the kernel.")
    signs, declared = declarations(claim, assume)
    hints = (hints,) if isinstance(hints, Hint | str) else tuple(hints)
    question = Question(claims, (*assumptions, *signs), as_names(integers) | declared, hints)
    check_hints(hints, question.names)
    return question


def _work(question: Question, deadline: float, needs_example: bool) -> Verdict:
    outcome = decide(question, deadline, needs_example)
    sides = None if outcome.failed is None else side_values(outcome.failed, outcome.point or {})
    return Verdict(question, outcome, sides)


_shared: ContextVar[tuple[int, Worker[Verdict]] | None] = ContextVar("shared search process", default=None)


@contextmanager
def one_search_process() -> Iterator[Worker[Verdict]]:
    """Within this, the calls of one thread share a search process, which saves starting one for each."""
    owner, current = hash((os.getpid(), get_ident())), _shared.get()
    if current is not None and current[0] == owner:
        yield current[1]
        return
    with closing(Worker(_work)) as worker:
        token = _shared.set((owner, worker))
        try:
            yield worker
        finally:
            _shared.reset(token)


def _answer(question: Question, timeout: float, needs_example: bool) -> Verdict:
    timeout = check_timeout(timeout)
    if any(node.binds for relation in (*question.claims, *question.assumptions) for node in relation.gap.subterms()):
        # Loaded here once, and not again by each search process.
        for module in (
            "certbound.trusted.formulas.quadrature.sums",
            "certbound.formula.symbolic",
            "sympy.integrals.manualintegrate",
        ):
            import_module(module)
    with one_search_process() as worker:
        try:
            return worker.call(timeout, question, time.monotonic() + _SHARE_FOR_SEARCH * timeout, needs_example)
        except DeadlineExceeded as error:
            return Verdict(question, Outcome("unknown", note=f"{str(error).capitalize()}."))


def prove(claim: Any, assume: Any = (), integers: Any = (), timeout: float = 10, hints: Iterable[Hint] = ()) -> Verdict:
    """Prove or refute `claim` for all real values that meet `assume`; the names in `integers` take whole values.

    Claims and assumptions are text, such as "0 < p < 1", or SymPy relations. "proved" means that the claim is
    defined and true at every such point, and that there is one. The answer comes within `timeout` seconds.
    """
    return _answer(_question(claim, assume, integers, hints), timeout, needs_example=True)


def entails(claim: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Verdict:
    """Like `prove`, for a step of a longer argument: contradictory assumptions entail anything."""
    return _answer(_question(claim, assume, integers, ()), timeout, needs_example=False)

"""Runs the search for a Rate against its limits, and has the result checked."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from certbound import workers
from certbound.prover.hints import Hint
from certbound.prover.rates.search import Findings, decide, with_starts
from certbound.prover.rates.verdict import RateVerdict
from certbound.prover.search.budget import Budget
from certbound.trusted.constants.rates import Claim, Rate, RateProof, relations_of
from certbound.trusted.formulas.domain import necessities
from certbound.trusted.formulas.propositions import Proposition, relations_in
from certbound.trusted.status import Status

_SHARE_FOR_SEARCH, _SHARE_FOR_STARTS = 0.9, 0.75
_WORK_FOR_STARTS = 1500
_SECONDS_A_STEP, _SPARE_SECONDS = 0.005, 5  # of CPU, for a library call that counts no steps


def settle_rate(
    rate: Rate, written: tuple[Proposition, ...], work: float | None, seconds: float | None, hints: Sequence[Hint]
) -> RateVerdict:
    """First whether it holds, and then, with what is left, from where."""
    relations = relations_of(*rate.claims)
    if workers.can_fork() and any(node.binds for relation in relations for node in relation.gap.subterms()):
        import_module("certbound.prover.search.asking_sympy")  # loaded here once, and not again by each fork
    steps, allowed, began = work or math.inf, seconds or math.inf, time.monotonic()
    limit = _SPARE_SECONDS + _SECONDS_A_STEP * steps
    try:
        deadline = began + _SHARE_FOR_SEARCH * allowed
        found = workers.run(_decide, rate, steps, deadline, hints, seconds=seconds, cpu_seconds=limit)
    except workers.Stopped as error:
        found = Findings(None, str(error))
    proof = found.proof
    if proof is not None and proof.status is Status.UNDEFINED and not _is_in_the_text(proof.objection, written):
        note = f"Solving for the order fails where {proof.objection}. Write the order alone on its side."
        return RateVerdict(rate, None, note, written)
    if proof is not None and proof.status in (Status.PROVED, Status.REFUTED):
        left = _SHARE_FOR_STARTS * (began + allowed - time.monotonic())
        arguments = (rate, proof, min(steps, _WORK_FOR_STARTS), time.monotonic() + _SHARE_FOR_SEARCH * left, hints)
        with suppress(workers.Stopped):
            proof = workers.run(_with_starts, *arguments, seconds=seconds and left, cpu_seconds=limit)
    verdict = RateVerdict(rate, proof, found.note, written)
    return verdict if verdict.proof or proof is found.proof else RateVerdict(rate, found.proof, found.note, written)


def _is_in_the_text(objection: Claim | None, written: tuple[Proposition, ...]) -> bool:
    """Solving for an order divides and takes logarithms, and may fail where the user's own claim has a value."""
    return any(need.negated() == objection for need in necessities(*(one.gap for one in relations_in(*written))))


def _decide(rate: Rate, work: float, deadline: float, hints: Sequence[Hint]) -> Findings:
    return decide(rate, Budget(work, deadline), hints)


def _with_starts(rate: Rate, proof: RateProof, work: float, deadline: float, hints: Sequence[Hint]) -> RateProof:
    return with_starts(rate, proof, Budget(work, deadline), hints)

"""One derivation's clock, and the proofs that are sought against it. They count only once they are replayed."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from typing import TypeVar

from certbound.errors import CertboundError
from certbound.formula import ZERO, Relation
from certbound.prover import Question, Verdict, find_proof, settle
from certbound.trusted.constants.replay import Plan, Proofs
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.witness import Point
from certbound.trusted.status import Status
from certbound.workers import Stopped, check_timeout, run

T = TypeVar("T")

_LEAST_SECONDS = 0.01
_SHARE_FOR_SEARCH = 0.95  # the rest is for the replay


class Attempt:
    """Each step gets a share of the time that is left, so that one which hangs leaves time for the next."""

    def __init__(self, timeout: float) -> None:
        self.deadline = time.monotonic() + _SHARE_FOR_SEARCH * check_timeout(timeout)
        self.setback: Question | None = None  # the last one that was not proved
        self.purposes: dict[Question, str] = {}  # of those that are worth showing
        self._answers: dict[Question, Proof | None] = {}

    def seconds(self, share: float) -> float:
        return share * (self.deadline - time.monotonic())

    def part(self, share: float) -> Attempt:
        """For another derivation within this one. They share their proofs."""
        part = copy(self)
        part.deadline = time.monotonic() + self.seconds(share)
        return part

    def run(self, work: Callable[[], T], share: float) -> T | None:
        """The result, or None if it does not come in time."""
        try:
            return run(work, seconds=self.seconds(share))
        except Stopped:
            return None

    @property
    def proofs(self) -> Proofs:
        return tuple((question, proof) for question, proof in self._answers.items() if proof is not None)

    @property
    def objection(self) -> Verdict | None:
        """The last setback, if it came with a counterexample."""
        proof = None if self.setback is None else self._answers.get(self.setback)
        return None if self.setback is None or proof is None else Verdict(self.setback, proof)

    @property
    def counterexamples(self) -> list[Point]:
        """The points at which obligations were false or undefined, the latest first."""
        return [dict(proof.point) for _, proof in self.proofs[::-1] if proof.status != Status.PROVED and proof.point]

    def establish(self, plans: Callable[[], Iterable[Plan]], share: float, purposes: Sequence[str] = ()) -> bool:
        """Whether some plan is proved. Making the plans may take long too."""
        part = self.part(share)
        return self.prove(part.run(lambda: _listed(plans), 1) or [], part.seconds(1), purposes)

    def prove(self, plans: Iterable[Plan], seconds: float, purposes: Sequence[str] = ()) -> bool:
        """The same for plans that are ready. The purposes are those of a plan's last questions."""
        end = time.monotonic() + seconds
        for plan in plans:
            last = next((question for question in plan[::-1] if question not in self._answers), None)
            if all(self._prove(one, (end - time.monotonic()) * (1 if one is last else 0.4)) for one in plan):
                self.purposes.update(zip(plan[::-1], purposes[::-1], strict=False))
                return True
        return False

    def _prove(self, question: Question, seconds: float) -> bool:
        if question not in self._answers and seconds >= _LEAST_SECONDS:  # or a later plan with more time would not try
            self._answers[question] = find_proof(question, None, seconds)
        proof = self._answers.get(question)
        if proof is None or proof.status != Status.PROVED:
            self.setback = question
            return False
        return True

    def verdict(self, question: Question, share: float) -> Verdict:
        """For an answer that ends the derivation, such as that a formula is undefined."""
        if (proof := self._answers.get(question)) is not None:
            return Verdict(question, proof)
        if (seconds := self.seconds(share)) < _LEAST_SECONDS:
            return Verdict(question, None, "The time ran out.")
        verdict = settle(question, timeout=seconds)
        self._answers[question] = verdict.proof
        return verdict

    def consistent(self, assumptions: tuple[Relation, ...], integers: frozenset[str]) -> Verdict:
        """Proved if some point meets the assumptions. Being the first step, it waits for the worker to start."""
        self.run(lambda: None, 1)
        return self.verdict(Question((ZERO.eq(0),), assumptions, integers), 0.4)


def _listed(plans: Callable[[], Iterable[Plan]]) -> list[Plan]:
    found: list[Plan] = []
    with suppress(CertboundError):
        for plan in plans():
            found.append(plan)
    return found

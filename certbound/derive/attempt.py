"""One derivation's clock, and the work that is done against it."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TypeVar

from certbound.derive.obligations import Obligation, Plan
from certbound.derive.result import Evidence
from certbound.derive.tidy import could_be_shorter, tidy
from certbound.formula import ZERO, Expr, Relation
from certbound.prover import Question, Verdict, entails, prove
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.witness import Point
from certbound.workers import Stopped, check_timeout, run

T = TypeVar("T")

_LEAST_SECONDS = 0.01
_SECONDS_TO_LOAD_SYMPY = 2  # an import in this process cannot be stopped at the deadline


class Attempt:
    """Each step gets a share of the time that is left, so that one which hangs leaves time for the next."""

    def __init__(self, timeout: float, integers: frozenset[str]) -> None:
        self.deadline = time.monotonic() + check_timeout(timeout)
        self.integers = integers
        self.setback: Verdict | None = None  # the last obligation that was not proved
        self._verdicts: dict[Obligation, Verdict] = {}

    def seconds(self, share: float) -> float:
        return share * (self.deadline - time.monotonic())

    def part(self, share: float, integers: frozenset[str]) -> Attempt:
        """For another derivation within this one."""
        return Attempt(max(self.seconds(share), _LEAST_SECONDS), integers)

    def run(self, work: Callable[[], T], share: float, with_sympy: bool = False) -> T | None:
        """The result, or None if it does not come in time."""
        if with_sympy and (self.seconds(1) > _SECONDS_TO_LOAD_SYMPY or "sympy" in sys.modules):
            import_module("certbound.derive.suggestions")  # once here, rather than in each process
        try:
            return run(work, seconds=self.seconds(share))
        except Stopped:
            return None

    def tidied(self, where: Region, formulas: Iterable[Expr]) -> dict[Expr, Expr]:
        """Shorter forms of those formulas that could have one."""
        untidy = [formula for formula in formulas if formula.size > 2]
        long = [formula for formula in untidy if could_be_shorter(formula)]

        def shortened() -> dict[Expr, Expr]:
            from certbound.derive.suggestions import rewritings

            return {formula: tidy(where, formula, rewritings(where, formula)) for formula in long}

        plain = self.run(lambda: {formula: tidy(where, formula) for formula in untidy}, 0.2) if untidy else None
        better = self.run(shortened, 0.25, with_sympy=True) if long else None
        return (plain or {}) | (better or {})

    def consistent(self, assumptions: tuple[Relation, ...]) -> Verdict:
        """Proved if some point meets the assumptions."""
        return self._ask(prove, (ZERO.eq(0),), assumptions, self.seconds(0.4))

    def defined(self, formulas: Iterable[Expr], assumptions: tuple[Relation, ...]) -> Verdict:
        claims = tuple(formula.eq(formula) for formula in (*formulas, ZERO))
        return self._ask(entails, claims, assumptions, self.seconds(0.5))

    @property
    def objection(self) -> Verdict | None:
        """The last setback, if it came with a counterexample."""
        return self.setback if self.setback is not None and self.setback.status != "unknown" else None

    @property
    def counterexamples(self) -> list[Point]:
        """The points at which obligations were false or undefined, the latest first."""
        points = (verdict.point for verdict in reversed(self._verdicts.values()) if not verdict)
        return [dict(point) for point in points if point]

    def give_up(self, claims: Iterable[Relation], reason: str) -> Verdict:
        """An "unknown" that shows where the prover last stopped."""
        stuck = self.setback.stuck if self.setback is not None else None
        return Verdict(Question(tuple(claims), (), self.integers), None, reason, stuck)

    def establish(self, plans: Callable[[], Iterable[Plan]], share: float) -> Evidence | None:
        """The proofs of the first plan that succeeds."""
        end = time.monotonic() + self.seconds(share)
        found = self.run(lambda: list(plans()), share) or []
        for plan in found:
            proofs = []
            for obligation in plan:
                seconds = (end - time.monotonic()) * (1 if obligation is plan[-1] else 0.4)
                if not (verdict := self._prove(obligation, seconds)):
                    break
                proofs.append((obligation.purpose, verdict))
            else:
                return tuple(proofs)
        return None

    def prove(self, obligation: Obligation, share: float) -> Evidence | None:
        verdict = self._prove(obligation, self.seconds(share))
        return ((obligation.purpose, verdict),) if verdict else None

    def _prove(self, obligation: Obligation, seconds: float) -> Verdict:
        if (verdict := self._verdicts.get(obligation)) is None:
            verdict = self._ask(entails, obligation.claims, obligation.assumptions, seconds)
            if seconds >= _LEAST_SECONDS:  # or a later plan with more time would not try
                self._verdicts[obligation] = verdict
        if not verdict:
            self.setback = verdict
        return verdict

    def _ask(
        self, prover: Callable[..., Verdict], claims: tuple[Relation, ...], given: tuple[Relation, ...], seconds: float
    ) -> Verdict:
        if seconds < _LEAST_SECONDS:
            return self.give_up(claims, "The time ran out.")
        return prover(claims, given, self.integers, seconds)

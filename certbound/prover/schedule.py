"""The search for a proof or a counterexample: cheap attempts before dear ones. It only proposes."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from certbound.formula import Relation, Undefined, domain_conditions, holds, precision
from certbound.prover.hints import Hint, Lemma, hinted
from certbound.prover.narration import is_guard
from certbound.prover.search.budget import Budget, Exhausted, spend, spent
from certbound.prover.search.engine import Search
from certbound.prover.search.goal_features import high_powers_in, is_plausible
from certbound.prover.search.refuting import Hunt
from certbound.prover.search.sampling import has_totals, is_slow
from certbound.trusted.formulas.propositions import Group
from certbound.trusted.inequalities.checker import Inference, Proof
from certbound.trusted.inequalities.goals import Goal, Region, Sequent, is_algebraic, region
from certbound.trusted.inequalities.judgement import BITS
from certbound.trusted.inequalities.question import FALSE, Question, one_holds
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.witness import Point, truth
from certbound.trusted.inequalities.z3_problem import Effort
from certbound.trusted.status import Status

_ALLOWANCES = range(6)
_FIRST_FUEL = 40
_SHARE_WITHIN_A_ROUND, _SHARE_BETWEEN_ROUNDS = 0.2, 0.3
_HEAD_START, _HEAD_START_WITH_TOTALS = 40, 200  # far values of a total are slow
_LEAST_HUNT = 2000


@dataclass(frozen=True)
class Findings:
    proof: Proof | None
    note: str = ""  # why there is none
    stuck: Sequent | None = None
    seconds_to_check: float = 0


class _Settled(Exception):
    """Carries a counterexample out of the search for a proof, which it interrupted."""


@dataclass
class _Part:
    """One clause of the claim in one case of the assumptions."""

    where: Region
    clause: Group
    solution: tuple[Group, tuple[Inference, ...]] | None = None

    def region_after(self, false: Sequence[Relation]) -> Region:
        return self.where.given(*(relation.negated() for relation in false))

    def _is_defined_after(self, relation: Relation, false: Sequence[Relation]) -> bool:
        with suppress(Unproved):
            return all(map(is_plausible, self.region_after(false).defines(relation.gap)))
        return False

    @cached_property
    def order(self) -> Group:
        """As written, except that a relation waits for those that guard its domain."""
        placed, waiting = list[Relation](), list(self.clause)
        while len(waiting) > 1:
            placed.append(next((one for one in waiting if self._is_defined_after(one, placed)), waiting[0]))
            waiting.remove(placed[-1])
        return (*placed, *waiting)

    def orders(self, allowance: int) -> Iterator[Group]:
        """With more allowance: each relation alone, and each as the conclusion."""
        yield self.order
        for last in reversed(self.order) if allowance and len(self.order) > 1 else ():
            yield (last,)
            if last is not self.order[-1]:
                yield (*(relation for relation in self.order if relation is not last), last)


class _Attempt:
    def __init__(self, question: Question, hints: Sequence[Hint] = ()) -> None:
        self.question, self.hints, self.search = question, hints, Search()
        self.regions = [question.region(case) for case in question.cases]
        self.parts = [self._part(where, clause) for where in self.regions for clause in question.clauses]
        self.seconds_at_a_point = 0.0

    def _part(self, where: Region, clause: Group) -> _Part:
        """A guard that the assumptions meet already would only lengthen the search."""
        idle = [one for one in clause if is_guard(one, self.question) and where.goal(one.negated()).is_evident()]
        return _Part(where, tuple(one for one in clause if one not in idle))

    def inferences(self, goals: Sequence[Goal], allowance: int, hints: Sequence[Hint] = ()) -> list[Inference] | None:
        """The hints are for the last goal."""
        found = []
        for goal in goals:
            if goal is not goals[-1] and goal.is_evident():
                continue
            self.search.begin_round(_FIRST_FUEL * 3**allowance)
            if goal is goals[-1] and (move := hinted(goal, hints)):
                inference = self.search.attempt(goal, move, allowance)
            else:
                inference = self.search.solve(goal, allowance)
            if inference is None:
                return None
            found.append(inference)
        return found

    def _disproof(self, relation: Relation, point: Point) -> list[Inference] | None:
        """Balls cannot show that a sum or an integral equals its bound, so there the negation is proved."""
        if has_totals(relation.gap) and relation.op in ("<", ">", "!="):
            self.search, main = Search(), self.search
            try:
                with suppress(Unproved):
                    return self.inferences(region(()).establishes(relation.subs(point).negated()), 0)
            finally:
                self.search = main
        return None

    def _failure(self, clause: Group, point: Point) -> Proof | None:
        status, inferences = Status.REFUTED, list[Inference]()
        for relation in clause:
            spend(30 if is_slow(relation.gap) else 0.05 + relation.gap.size / 200)
            try:
                answer = truth(relation, point)
            except Undefined:
                status = Status.UNDEFINED
                continue
            if answer or (found := [] if answer is False else self._disproof(relation, point)) is None:
                return None
            inferences += found
        return Proof(status, (clause,), tuple(inferences), point=tuple(point.items()))

    def failure_at(self, point: Point | None) -> Proof | None:
        """The evidence that the point gives against the claim, if any. A false clause outweighs an undefined one."""
        started = time.monotonic()
        if point is None or not self.question.admits(point):
            return None
        failures = [failure for clause in self.question.clauses if (failure := self._failure(clause, point))]
        self.seconds_at_a_point = time.monotonic() - started
        return min(failures, key=lambda failure: failure.status is Status.UNDEFINED, default=None)

    def hunt(self, where: Region, target: Relation, status: Status | None = None) -> Hunt:
        def confirms(point: Point) -> bool:
            failure = self.failure_at(point)
            return failure is not None and status in (None, failure.status)

        is_dear = any(has_totals(relation.gap) for clause in self.question.clauses for relation in clause)
        return Hunt(where, self.question.names, target, confirms, is_dear)

    def _doubts(self, part: _Part) -> Iterator[tuple[Region, Relation]]:
        """The conditions of its domain that might fail. Those inside a sum show up in the part's own hunt."""
        for place, relation in enumerate(part.order):
            where = part.region_after(part.order[:place])
            for need in domain_conditions(relation.gap, where.integers):
                outside = all(one.free <= self.question.names for one in (need.relation, *need.given))
                if outside and not where.given(*need.given).goal(need.relation).is_evident():
                    yield where, need.relation

    def hunts(self) -> list[Hunt]:
        parts = [part for part in self.parts if part.solution is None]
        doubts = dict.fromkeys(doubt for part in parts for doubt in self._doubts(part))
        # In a claim of several parts, one may be false at the point where another has no value.
        status = Status.UNDEFINED if len(self.question.clauses) == 1 else None
        ends = [self.hunt(part.region_after(part.order[:-1]), part.order[-1]) for part in parts]
        return [*(self.hunt(where, need, status) for where, need in doubts), *ends]

    def _solve(self, part: _Part, allowance: int) -> None:
        for order in part.orders(allowance):
            with suppress(Unproved):
                goals = one_holds(part.where, order)
                hopeful = len(part.clause) == 1 or is_plausible(goals[-1])
                if hopeful and (found := self.inferences(goals, allowance, self.hints)) is not None:
                    part.solution = order, tuple(found)
                    return

    def _solve_constants(self) -> None:
        for part in self.parts:
            for relation in (relation for relation in part.clause if not relation.free):
                started = time.monotonic()
                with suppress(Undefined):
                    if holds(relation):
                        part.solution = (relation,), ()
                        self.seconds_at_a_point += time.monotonic() - started

    def proof(self, allowance: int | None) -> Proof | None:
        """With no allowance, only if every part is solved already."""
        solutions = []
        for part in self.parts:
            if part.solution is None and allowance is not None:
                self._solve(part, allowance)
            if part.solution is None:
                return None
            solutions.append(part.solution)
        inferences = {inference.goal: inference for _, found in solutions for inference in found}
        return Proof(Status.PROVED, tuple(order for order, _ in solutions), tuple(inferences.values()))

    def false_lemma(self) -> str | None:
        for hint in self.hints:
            if isinstance(hint, Lemma) and hint.relation.free <= self.question.names:
                lemma = _Attempt(replace(self.question, claims=(hint.relation,)))
                for where in lemma.regions:
                    if (point := lemma.hunt(where, hint.relation).glance()) is not None:
                        at = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
                        return f"The lemma {hint.relation} fails{at and f' at {at}'}."
        return None

    def example(self) -> Proof | None:
        """A point that meets the assumptions, or a proof that there is none."""
        hunts = [Hunt(where, self.question.names, FALSE, self.question.admits) for where in self.regions]
        for allowance in _ALLOWANCES:
            for hunt in hunts:
                if (point := hunt.anywhere(allowance)) is not None:
                    return Proof(Status.PROVED, point=tuple(point.items()))
            if found := self.inferences([where.goal(FALSE) for where in self.regions], allowance):
                return Proof(Status.VACUOUS, inferences=tuple(found))
        return None

    def steps(self) -> Iterator[Proof | str | None]:
        """The searches for a proof and for a counterexample take turns. Text is a reason to give up."""
        self._solve_constants()
        yield self.proof(None if self.question.needs_example else 0)
        hunts = self.hunts()
        for hunt in hunts:
            yield self.failure_at(hunt.glance())
            if is_algebraic(hunt.target.gap) and hunt.target.free and not high_powers_in(hunt.target.gap):
                yield self.failure_at(hunt.ask_z3(Effort(100_000, linearize=bool(self.question.integers))))
        yield self.false_lemma()
        batches, hunted = [hunt.rounds() for hunt in hunts], 0.0

        def hunt_until(share: float, more: float = 0) -> None:
            """Until hunting has had that share of all the work, and that many steps more."""
            nonlocal hunted
            while hunted < share * spent() + more:
                before = spent()
                for batch in batches:
                    if failure := self.failure_at(next(batch, None)):
                        raise _Settled(failure)
                spend(1)
                hunted += spent() - before

        head_start = _HEAD_START_WITH_TOTALS if any(hunt.slow for hunt in hunts) else _HEAD_START
        self.search.give_way = lambda: hunt_until(_SHARE_WITHIN_A_ROUND, -head_start)
        for allowance in _ALLOWANCES:
            yield self.proof(allowance)
            hunt_until(_SHARE_BETWEEN_ROUNDS)
            for hunt in hunts if allowance == 0 else ():
                yield self.failure_at(hunt.exactly())
            for hunt in hunts if allowance == 1 else ():
                yield self.failure_at(hunt.ask_z3(Effort(2_000_000 if is_algebraic(hunt.target.gap) else 50_000)))
        hunt_until(0, _LEAST_HUNT)

    def run(self) -> Proof | str:
        example = self.example() if self.question.needs_example else Proof(Status.PROVED)
        if example is None:
            return "No point was found that meets the assumptions, nor a proof that none does."
        if example.status is Status.VACUOUS:
            return example
        self.search.stuck = None
        found = next(filter(None, self.steps()), "No proof and no counterexample was found.")
        return (
            replace(found, point=example.point) if isinstance(found, Proof) and found.status is Status.PROVED else found
        )


def search(question: Question, budget: Budget, hints: Sequence[Hint] = ()) -> Findings:
    """Runs in this process, so only the budget limits it."""
    attempt = None
    with precision(BITS), budget.in_use():
        try:
            attempt = _Attempt(question, hints)
            found = attempt.run()
        except _Settled as settled:
            found = settled.args[0]
        except Exhausted as limit:
            found = str(limit)
        except Exception as error:  # a fault in the search costs this one answer, and not a whole paper's
            return Findings(None, f"The search failed with {type(error).__name__}: {error}.")
    if isinstance(found, str):
        stuck = attempt and attempt.search.stuck
        return Findings(None, found, stuck.sequent if stuck else None)
    assert attempt is not None
    seconds = attempt.seconds_at_a_point + attempt.search.seconds_to_check(found.inferences)
    return Findings(replace(found, signs=budget.signs), seconds_to_check=seconds)

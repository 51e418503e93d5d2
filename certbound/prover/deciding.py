"""From a question to an outcome. Whatever the search returns is checked here before it counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from certbound.formula import Relation, Undefined, domain_conditions, holds, num, precision
from certbound.prover.hints import Hint, Lemma, hinted
from certbound.prover.search.engine import OutOfTime, Search
from certbound.prover.search.refuting import Hunt
from certbound.prover.search.sampling import BITS, has_totals
from certbound.trusted.inequalities.checker import Proof, check
from certbound.trusted.inequalities.goals import Goal, Region, is_algebraic, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.witness import Point, satisfies, truth
from certbound.trusted.inequalities.z3_problem import Effort

_FALSE = num(0) > 0
_ALLOWANCES = range(6)
_FIRST_FUEL = 40


@dataclass(frozen=True)
class Question:
    claims: tuple[Relation, ...]
    assumptions: tuple[Relation, ...]
    integers: frozenset[str]
    hints: tuple[Hint, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(relation.free for relation in (*self.claims, *self.assumptions)))

    def region(self) -> Region:
        """An assumption speaks only of points at which it has a value, so what that takes is assumed too."""
        where = region(self.assumptions, self.integers)
        plain = region(
            (relation for relation in self.assumptions if not domain_conditions(relation.gap)), self.integers
        )
        needs = [need for relation in self.assumptions for need in domain_conditions(relation.gap, self.integers)]
        implied = [need.relation for need in needs if need.necessary and not need.given]
        return where.given(*(relation for relation in implied if not plain.goal(relation).is_evident()))

    def goals(self) -> list[Goal]:
        where = self.region()
        return list(dict.fromkeys(goal for claim in self.claims for goal in where.establishes(claim)))

    def admits(self, point: Point) -> bool:
        return point.keys() >= self.names and satisfies(point, self.assumptions, self.integers)

    def failure_at(self, point: Point) -> Outcome | None:
        """The outcome that the point confirms, if it confirms one."""
        if self.admits(point):
            try:
                false = [claim for claim in self.claims if truth(claim, point) is False]
            except Undefined as error:
                return Outcome("undefined", point=point, note=str(error))
            if false:
                return Outcome("refuted", point=point, failed=false[0])
        return None


@dataclass(frozen=True)
class Outcome:
    status: str
    proofs: tuple[Proof, ...] = ()
    point: Point | None = None  # a counterexample; for "proved", a point that meets the assumptions
    failed: Relation | None = None
    stuck: Goal | None = None
    note: str = ""


class _Settled(Exception):
    """Carries a counterexample's outcome out of the proof search that it interrupted."""


class _Attempt:
    def __init__(self, question: Question, deadline: float) -> None:
        self.question, self.where, self.search = question, question.region(), Search(deadline)

    def failure_at(self, point: Point) -> Outcome | None:
        """Balls cannot show that a sum or an integral equals its bound, so there the claim's negation is proved."""
        if (outcome := self.question.failure_at(point)) is not None:
            return outcome
        for claim in self.question.claims:
            tight = has_totals(claim.gap) and claim.op in ("<", ">", "!=") and self.question.admits(point)
            if tight and holds(claim, point) is None:
                opposite = _Attempt(Question((claim.subs(point).negated(),), (), frozenset()), self.search.deadline)
                with suppress(Unproved):  # one point that cannot be settled must not end the hunt
                    if opposite.proofs(opposite.question.goals(), 0) is not None:
                        return Outcome("refuted", point=point, failed=claim)
        return None

    def hunt(self, target: Relation, status: str | None = None) -> Hunt:
        def confirms(point: Point) -> bool:
            self.search.check_time()
            outcome = self.failure_at(point)
            return outcome is not None and status in (None, outcome.status)

        return Hunt(self.where, self.question.names, target, confirms)

    def domain_hunts(self) -> list[Hunt]:
        """One for each way in which a claim might have no value; those inside a sum show up in the claim's own hunt."""
        needs = [need for claim in self.question.claims for need in domain_conditions(claim.gap, self.where.integers)]
        doubts = [
            need.relation
            for need in needs
            if all(relation.free <= self.question.names for relation in (need.relation, *need.given))
            and not self.where.given(*need.given).goal(need.relation).is_evident()
        ]
        return [self.hunt(relation, "undefined") for relation in dict.fromkeys(doubts)]

    def proofs(self, goals: Sequence[Goal], allowance: int, hints: Sequence[Hint] = ()) -> tuple[Proof, ...] | None:
        found = []
        for goal in goals:
            main = any(goal == self.where.goal(claim) for claim in self.question.claims)
            if not main and goal.is_evident():
                continue
            self.search.begin_round(_FIRST_FUEL * 3**allowance)
            if main and hints and (move := hinted(goal, hints)):
                proof = self.search.attempt(goal, move, allowance)
            else:
                proof = self.search.solve(goal, allowance)
            if proof is None:
                return None
            found.append(proof)
        check(goals, found)
        return tuple(found)

    def false_lemma(self) -> Outcome | None:
        for hint in self.question.hints:
            if isinstance(hint, Lemma) and hint.relation.free <= self.question.names:
                lemma = _Attempt(replace(self.question, claims=(hint.relation,)), self.search.deadline)
                if (point := lemma.hunt(hint.relation).glance()) is not None:
                    at = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
                    return Outcome("unknown", note=f"The lemma {hint.relation} fails{at and f' at {at}'}.")
        return None

    def example(self) -> Iterator[Outcome | None]:
        """Steps towards a point that meets the assumptions, or a proof that there is none."""
        hunt = Hunt(self.where, self.question.names, _FALSE, self.question.admits)
        for allowance in _ALLOWANCES:
            if (point := hunt.anywhere(allowance)) is not None:
                yield Outcome("proved", point=point)
            if proofs := self.proofs([self.where.goal(_FALSE)], allowance):
                yield Outcome("vacuous", proofs)
            yield None

    def steps(self, prove_first: bool) -> Iterator[Outcome | None]:
        """Cheap attempts before dear ones, with the searches for a proof and for a counterexample taking turns."""
        question, goals = self.question, []
        with suppress(Unproved):
            goals = question.goals()

        def prove(allowance: int) -> Outcome | None:
            found = self.proofs(goals, allowance, question.hints) if goals else None
            return None if found is None else Outcome("proved", found)

        def confirmed(point: Point | None) -> Outcome | None:
            return None if point is None else self.failure_at(point)

        if not any(claim.free for claim in question.claims):
            with suppress(Undefined):
                if all(holds(claim) for claim in question.claims):
                    yield Outcome("proved")
        if prove_first:
            yield prove(0)
        hunts = [*self.domain_hunts(), *map(self.hunt, question.claims)]
        for hunt in hunts:
            yield confirmed(hunt.glance())
            if is_algebraic(hunt.target.gap) and hunt.target.free:
                yield confirmed(hunt.ask_z3(Effort(100_000, linearize=bool(question.integers))))
        yield self.false_lemma()
        batches = [hunt.rounds() for hunt in hunts]

        def hunt_a_while() -> None:
            for batch in batches:
                self.search.check_time()
                if outcome := confirmed(next(batch, None)):
                    raise _Settled(outcome)

        self.search.give_way = hunt_a_while
        for allowance in _ALLOWANCES:
            yield prove(allowance)
            for _ in range(1 + allowance):
                hunt_a_while()
            if allowance == 1:
                for hunt in hunts:
                    yield confirmed(hunt.ask_z3(Effort(2_000_000 if is_algebraic(hunt.target.gap) else 50_000)))


def decide(question: Question, deadline: float, needs_example: bool) -> Outcome:
    """Runs in the search process."""
    with precision(BITS):
        attempt = _Attempt(question, deadline)
        try:
            example = next(filter(None, attempt.example()), None) if needs_example else Outcome("proved")
            if example is None:
                return Outcome(
                    "unknown", note="No point was found that meets the assumptions, nor a proof that none does."
                )
            if example.status == "vacuous":
                return example
            attempt.search.stuck = None
            outcome = next(filter(None, attempt.steps(prove_first=not needs_example)), None)
        except _Settled as settled:
            return settled.args[0]
        except OutOfTime:
            return Outcome("unknown", stuck=attempt.search.stuck, note="The time ran out.")
        except Exception as error:  # a fault in the search costs this one answer, and not a whole paper's
            return Outcome("unknown", note=f"The search failed with {type(error).__name__}: {error}.")
        if outcome is None:
            return Outcome("unknown", stuck=attempt.search.stuck, note="No proof and no counterexample was found.")
        return replace(outcome, point=example.point) if outcome.status == "proved" else outcome

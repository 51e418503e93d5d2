"""Depth-first search over moves, with a rising allowance for moves that are less likely to help."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from certbound.formula import NotDifferentiable, Undecided, Undefined
from certbound.prover.search import (
    case_splits,
    generalizing,
    monotonicity,
    rational_bounds,
    rewriting,
    sharpen_constants,
    transforming,
)
from certbound.prover.search.budget import Exhausted, spend
from certbound.prover.search.derived import Tangents
from certbound.prover.search.goal_features import Move, high_powers_in, is_plausible
from certbound.prover.search.outlines import Outline, outline_of
from certbound.prover.search.sampling import has_totals, samples
from certbound.prover.search.symmetry import halved
from certbound.prover.search.totals import classical
from certbound.prover.search.totals.majorants import dominating
from certbound.prover.search.totals.moves import estimates, known_totals, slow_primitives, tails
from certbound.trusted.inequalities.checker import Inference
from certbound.trusted.inequalities.goals import CONVERGES, Goal, Sequent, is_algebraic
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Arithmetic, Numeric, Rule
from certbound.trusted.inequalities.sum_rules import Converges
from certbound.trusted.inequalities.z3_problem import Effort

Proposer = Callable[[Goal], Iterator[Move]]

_DEEPEST = 40
_SMALL, _LARGEST = 12, 3000


def _decisions(goal: Goal) -> Iterator[Move]:
    if not goal.simple.free:
        yield Move(Numeric())
    hard = not is_algebraic(goal.simple)
    yield Move(Arithmetic(Effort(20_000 if hard else 100_000)))
    if goal.free & goal.region.integers or len(goal.free) > 3:
        yield Move(Arithmetic(Effort(20_000 if hard else 100_000, linearize=True)))


def _tangent_decisions(goal: Goal) -> Iterator[Move]:
    if not all(is_algebraic(expr) for expr in (goal.simple, *(relation.gap for relation in goal.region.assumptions))):
        yield Move(Tangents(30_000))
        if len(goal.free) > 3:
            yield Move(Tangents(30_000, linearize=True))


def _long_decisions(goal: Goal) -> Iterator[Move]:
    if not is_algebraic(goal.simple):
        yield from (Move(Tangents(300_000, linearize), 2) for linearize in (False, True))
        return
    for cost, steps in ((1, 1_000_000), (3, 20_000_000)):
        yield from (Move(Arithmetic(Effort(steps, linearize=linearize)), cost) for linearize in (False, True))


def _convergence(goal: Goal) -> Iterator[Move]:
    yield Move(Converges())
    yield from dominating(goal)


def _strategy(goal: Goal, allowance: int) -> Iterator[Proposer]:
    """The kinds of move for a goal, in order."""
    if goal.op == CONVERGES:
        yield _convergence
        return
    yield generalizing.high_powers
    if any(high_powers_in(relation.gap) for relation in goal.region.assumptions if len(relation.free) > 1):
        yield from (rewriting.contrapositions, rewriting.contradictions)
    yield _decisions
    if not samples(goal.region, goal.expr):
        yield from (_tangent_decisions, rewriting.contradictions, rewriting.contrapositions, _long_decisions)
        return
    yield from (sharpen_constants.roundings, transforming.as_written, generalizing.assumed_divergences)
    if next(generalizing.implicit_functions(goal), None):
        yield from (_tangent_decisions, rewriting.eliminations, generalizing.implicit_functions)
        return
    if totals := goal.op != "!=" and has_totals(goal.simple):
        yield from (_tangent_decisions, known_totals)
    else:
        yield classical.single_terms
    for lossless in (rewriting.eliminations, rewriting.kinks, *([] if totals else [rewriting.products])):
        if next(lossless(goal), None):
            yield from (lossless, _tangent_decisions, _long_decisions)
            return
    yield from (_tangent_decisions, *([tails] if totals else []))
    yield from (generalizing.inverse_functions, rewriting.turns, transforming.assumed_logarithms)
    yield rewriting.additions if goal.op == "==" else rational_bounds.tangents_to_logarithms
    if totals:
        yield from (monotonicity.descents, estimates, *([slow_primitives, rewriting.products] if allowance else []))
    elif goal.op != "!=":
        yield from (monotonicity.chords, transforming.logarithms, transforming.squares, monotonicity.descents)
    if goal.op in ("==", "!="):
        yield rewriting.two_sides
    else:
        yield rational_bounds.rational_bounds
        yield from (monotonicity.valleys, rewriting.substitutions, rewriting.comparisons)
        yield from (case_splits.touching_points, case_splits.boxes)
        yield from (monotonicity.concavities, case_splits.cuts, rewriting.bystanders, rewriting.additions)
        yield from (generalizing.variable_powers, rewriting.contrapositions)
    yield from (case_splits.first_integers, case_splits.rival_ends, _long_decisions)


@dataclass
class _Memo:
    """The moves of one proposer for one goal, made as they are needed."""

    source: Iterator[Move]
    made: list[Move] = field(default_factory=list)

    def __iter__(self) -> Iterator[Move]:
        yield from list(self.made)
        try:
            for move in self.source:
                self.made.append(move)
                yield move
        except (Unproved, NotDifferentiable, Undecided, Undefined):
            return


class Search:
    def __init__(self) -> None:
        self.give_way: Callable[[], None] = lambda: None  # called at each new goal, so that other work gets a turn
        self.stuck: Goal | None = None  # the first goal, deepest down, for which no move worked
        self._proofs: dict[Goal, Inference] = {}
        self._seen: set[Goal] = set()
        self._limit = 0
        self._allowed: dict[Goal, int] = {}
        self._moves: dict[tuple[Goal, Proposer], _Memo] = {}
        self._outlines: dict[tuple[Goal, Rule], Outline | None] = {}
        self._seconds: dict[tuple[Sequent, Rule | None], float] = {}

    def seconds_to_check(self, inferences: Iterable[Inference]) -> float:
        """About how long a replay takes: as long as each of its rules took here."""
        seen, waiting = set[Inference](), list(inferences)
        while waiting:
            if (inference := waiting.pop()) not in seen:
                seen.add(inference)
                waiting += inference.children
        return sum(self._seconds.get((inference.goal, inference.rule), 0) for inference in seen)

    def begin_round(self, fuel: int) -> None:
        self._allowed.clear()
        self._limit = self._burnt + fuel

    @property
    def _burnt(self) -> int:
        """Each new goal takes one unit of fuel, and gives half of it back once it is proved."""
        return len(self._seen) - len(self._proofs) // 2

    def solve(self, goal: Goal, allowance: int, depth: int = 0) -> Inference | None:
        if goal in self._proofs or self._allowed.get(goal, -1) >= allowance or depth > _DEEPEST:
            return self._proofs.get(goal)
        if _is_evident(goal):
            return Inference(goal.sequent)
        if goal not in self._seen and self._burnt >= self._limit:
            return None
        self._allowed[goal] = allowance
        if goal not in self._seen:
            self.give_way()
        self._seen.add(goal)
        try:
            for proposer in _strategy(goal, allowance):
                for move in self._moves.setdefault((goal, proposer), _Memo(halved(goal, proposer(goal)))):
                    if move.cost <= allowance and (proof := self._rationed(goal, move, allowance - move.cost, depth)):
                        self._proofs[goal] = proof
                        return proof
        except Unproved:
            pass
        except Exhausted:
            self.stuck = self.stuck or goal
            raise
        self.stuck = self.stuck or goal
        return None

    def _rationed(self, goal: Goal, move: Move, allowance: int, depth: int) -> Inference | None:
        """One move may use most of the fuel but not all, so that a blind alley leaves some for the next."""
        limit = self._limit
        self._limit -= (limit - self._burnt) // 6
        try:
            return self.attempt(goal, move, allowance, depth)
        finally:
            self._limit = limit

    def _outline(self, goal: Goal, rule: Rule) -> Outline | None:
        """None if the rule does not apply, or one of the goals that it leaves is false at a sample."""
        if (goal, rule) not in self._outlines:
            spend(0.5 + goal.expr.size / 20)
            self._outlines[goal, rule] = None
            with suppress(Unproved, Undefined):
                started = time.monotonic()
                outline = outline_of(rule, goal)
                self._seconds[goal.sequent, outline.rule] = time.monotonic() - started
                if all(map(_is_hopeful, reversed(outline.open_goals))):
                    self._outlines[goal, rule] = outline
        return self._outlines[goal, rule]

    def attempt(self, goal: Goal, move: Move, allowance: int, depth: int = 0) -> Inference | None:
        if (outline := self._outline(goal, move.rule)) is None:
            return None
        proofs, planned = {}, dict(zip(reversed(outline.open_goals), reversed(move.then), strict=False))
        for need in outline.open_goals:
            step = planned.get(need)
            follow_up = step(need) if callable(step) else step or dict(move.known).get(need)
            if follow_up is None or _is_evident(need):
                child = self.solve(need, allowance, depth + 1)
            else:
                child = self.attempt(need, follow_up, allowance, depth + 1) or self.solve(
                    need, allowance - 1, depth + 1
                )
            if child is None:
                return None
            proofs[need] = child
        return outline.closed(proofs)


def _is_evident(goal: Goal) -> bool:
    """A high power of a sum is not multiplied out just to see, nor is z3 asked to compare high powers."""
    powers = high_powers_in(goal.expr)
    if goal.expr.op == "add" and len({power.free for power in powers if power.free}) > 1:
        return False
    return all(power.args[0].size <= 3 for power in powers) and goal.is_evident()


def _is_hopeful(goal: Goal) -> bool:
    return goal.expr.size < _LARGEST and ((goal.expr.size < _SMALL and _is_evident(goal)) or is_plausible(goal))

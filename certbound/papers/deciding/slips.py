"""Whether a step that was not proved looks like a slip.

Most true steps are false if their terms are taken as unrelated, so a counterexample is not enough. The two sides
must speak of the same symbols, and there must be a second sign: a small edit makes the step hold, it holds the
other way round, or it is an equation between explicit formulas that fails everywhere. Opposite signs are enough alone.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certbound.errors import InputError
from certbound.formula import Expr, num
from certbound.papers.deciding.arithmetic import Work
from certbound.papers.deciding.edits import Edit, edits
from certbound.papers.deciding.explicit import explicit_proof, is_explicit_total
from certbound.papers.deciding.findings import Finding
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.vocabulary import Overlap, overlap
from certbound.papers.deciding.worlds import NotFinite, NoValue, World, text_of
from certbound.papers.printing import pretty
from certbound.papers.reading.definitions import definition
from certbound.papers.terms import OUTCOME, at_most, atoms, is_name, key_of, keys_in, operators
from certbound.trusted.status import Status

_WORLDS = 24
_MOST_EDITS, _MOST_CANDIDATES, _MOST_PROOFS = 400, 30, 5
_CLEAR = 1e-4  # a relative gap that rounding cannot explain
# An edited inequality must come this close to equality somewhere, or any large constant would mend it.
_TIGHT = {Overlap.SAME: 0.2, Overlap.REPEATED: 0.05}
_MOST_SHOWN = 8
_SYMMETRIC = ("sigma", "epsilon", "varepsilon", "xi")  # if random, they may be as likely to have either sign
_OUTCOME = re.compile(r"\[outcome (\d)\](.*)")
# With these, an equation may only be choosing a case: |x| = x, or P(A or B) = P(A) + P(B).
_CASES = {"Abs", "Min", "Max", "indicator"}
_MATRIX_ALGEBRA = {"same", "plus", "scale", "matmul", "inverse", "transpose", "var", "num"}


def suspicion(questions: Sequence[Question]) -> Finding | None:
    """`questions` are the step with its definitions written out more and more. It must fail in each."""
    has_events = "indicator" in operators(questions[0].goal)  # those get more worlds
    if not has_events and any(not question.fails_somewhere and question.samples for question in questions):
        return None
    with suppress(NotFinite):
        fullest = [each for each in questions if each.unfolding.only is None][-1]
        related = [(each, shared) for each in questions if (shared := overlap(each)) != Overlap.APART]
        for question, shared in related:
            if found := _Suspect(question, fullest, shared).finding():
                return found
        for question in filter(_has_opposite_signs, questions):
            return _Suspect(question, question, Overlap.APART).finding()
    return None


def _has_opposite_signs(question: Question) -> bool:
    """The small side is positive, and a minimiser or a maximiser makes the large side negative."""
    goal = question.goal
    if goal.op not in ("<", "<=") or not operators(goal.args[1]) & {"argmin", "argmax"} or "opaque" in operators(goal):
        return False
    sides = [[world.value(side, {}) for side in goal.args] for world in question.samples]
    return all(large <= 0 <= small for small, large in sides) and sum(large < 0 < small for small, large in sides) > 1


class _Suspect:
    def __init__(self, question: Question, fullest: Question, shared: Overlap) -> None:
        self._question, self._fullest, self._shared, self._goal = question, fullest, shared, question.goal
        self._is_equation = question.goal.op in ("==", "same")
        # An inequality is often meant only for large counts and small ε.
        count = _WORLDS * (4 if "indicator" in operators(question.goal) else 1)  # few worlds tell two events apart
        self._worlds = list(question.worlds(count, is_typical=not self._is_equation))
        self._share = sum(_fails(world, self._goal) for world in self._worlds) / max(1, len(self._worlds))

    def finding(self) -> Finding | None:
        if not self._share or (self._is_equation and self._share < 0.5):
            return None
        witness, obstacles = self._witness()
        if witness is None:
            return Finding(Status.OPEN, facts=obstacles) if obstacles else None
        if self._shared == Overlap.APART:
            return _with_witness(witness, "The two sides never have the signs that it needs.")
        signs = (self._edited, self._reversed) if self._is_equation else (self._reversed, self._edited)
        suggestion = signs[0]() or signs[1]()
        return _with_witness(witness, suggestion) if suggestion or self._is_false_identity() else None

    def _is_false_identity(self) -> bool:
        def is_free(atom: Expr) -> bool:
            is_numbered = atom.op == "at" and atom.label == "_" and not atom.args[-1].free
            is_trace = atom.op == "trace" and not atom.label and operators(atom) <= {"trace", "matmul", "var"}
            return (
                atom.op in ("var", "size")
                or is_numbered
                or is_trace
                or (is_explicit_total(atom) and atom.args[1].op != "law")
            )

        task, goal = self._question.task, self._goal
        is_explicit = all(map(is_free, atoms(goal))) and not operators(goal) & _CASES
        sides = (*goal.args, *(self._question.claim.args if not goal.free else ()))
        is_spoken_for = task.is_cited or bool(task.unread & goal.free) or any(map(is_name, sides))
        is_spoken_for |= self._shared != Overlap.SAME
        is_algebra = "plus" in operators(goal) and operators(goal) <= _MATRIX_ALGEBRA
        return ((goal.op == "==" and is_explicit) or is_algebra) and self._share >= 0.9 and not is_spoken_for

    def _witness(self) -> tuple[World | None, list[int]]:
        """A world in which the step fails and all that was read about its symbols holds; else the facts in the way."""
        updates, obstacles = _recursions(self._fullest), set[int]()
        is_modelled = self._fullest.samples and "opaque" not in operators(self._fullest.goal)
        whole = self._fullest if is_modelled and not updates else self._question
        keys = keys_in(self._goal) | keys_in(self._fullest.goal) | {OUTCOME}
        indices = {part.binds for part in whole.goal.subterms()} - whole.goal.free - {OUTCOME}
        binding = [(at, claim) for at, claim in whole.instances if keys_in(claim) <= keys]
        binding = [
            (at, claim) for at, claim in binding if not any(x.op == "var" and x.label in indices for x in claim.args)
        ]
        for world in whole.worlds(4 * _WORLDS, not self._is_equation, replace(whole.plan, updates=updates)):
            if _fails(world, whole.goal):
                shown = dict(world.shown)
                if not (unmet := {at for at, claim in binding if not world.meets(claim)}):
                    world.shown, world.sides = shown, [world.value(side, {}) for side in whole.goal.args]
                    return world, []
                obstacles |= unmet
        return None, sorted(obstacles)

    def _proof(self, other: Question) -> Finding | None:
        work = other.task.work
        return explicit_proof(other, other.ranges, work / 8) or other.proof(other.ranges, Work(work / 4, work / 8))

    def _reversed(self) -> str:
        """A standard fact that is applied the wrong way round, or as an equation."""
        goal, claim = self._goal, self._question.claim
        if goal.op == "same" or self._shared != Overlap.SAME:
            return ""
        extremes = {sum(part.op in ("sup", "inf") for part in side.subterms()) for side in goal.args}
        left, right = ({part for part in side.subterms() if part.op in _CASES} for side in goal.args)
        is_minimax = all({"sup", "inf"} <= operators(side) for side in goal.args)
        may_be_attained = len(extremes) > 1 or left != right or is_minimax
        if self._is_equation and (may_be_attained or self._question.task.is_cited):
            return ""
        gaps = [world.gap(goal) for world in (*self._worlds, *self._question.samples)]
        if max(gaps) < _CLEAR:
            other, fix = at_most(*claim.args[::-1]), "with ≥ for =" if self._is_equation else "the other way round"
        elif min(gaps) > -_CLEAR and self._is_equation:
            other, fix = at_most(*claim.args), "with ≤ for ="
        else:
            return ""
        proof = self._proof(self._question.like(other))
        if proof and (proof.laws or not self._is_equation):
            return f"It holds {fix}" + f", by {' and '.join(proof.laws)}" * bool(proof.laws) + "."
        # A sum of explicit terms may be bounded only for the values of its letters that the paper has in mind.
        is_structural = any(x.binds and not is_explicit_total(x) for x in goal.subterms()) and self._share > 0.3
        return f"It seems to hold {fix}." if is_structural and not self._is_equation else ""

    def _edited(self) -> str:
        mending = islice(self._mending(), 1 if self._is_equation else _MOST_CANDIDATES)
        candidates = [edit for _, edit in sorted(mending, key=lambda pair: round(pair[0], 6))][:_MOST_PROOFS]
        for edit in candidates:
            if self._proof(self._question.like(edit.claim)):
                return f"It holds with {pretty(edit.new)} for {pretty(edit.old)}."
        if candidates and self._is_equation and self._shared == Overlap.SAME:
            return f"It seems to hold with {pretty(candidates[0].new)} for {pretty(candidates[0].old)}."
        return ""

    def _mending(self) -> Iterator[tuple[float, Edit]]:
        """The edits after which the step holds in every world and says something, each with what it has to spare."""
        question = self._question
        worlds = sorted([*self._worlds, *question.samples], key=lambda world: world.holds(self._goal))
        has_signs = any(x.label == OUTCOME and x.args[0].label in _SYMMETRIC for x in self._goal.subterms() if x.args)
        for edit in islice(edits(question.claim), _MOST_EDITS):
            if has_signs and edit.kind in ("sign", "order"):
                continue
            with suppress(InputError, NoValue, NotFinite):
                goal = question.typed(question.unfolded(edit.claim))
                if goal.args[0] is goal.args[1] or not all(world.holds(goal) for world in worlds):
                    continue
                gaps = [abs(world.gap(goal)) for world in worlds]
                is_identity = max(gaps) < _CLEAR
                is_empty = is_identity and _outline(goal.args[0]) == _outline(goal.args[1])
                if (is_empty and edit.kind != "constant") or (edit.kind == "factor" and _is_a_choice(question.claim)):
                    continue  # it makes the two sides the same, so the step was about their difference
                if self._is_equation or (min(gaps) < _TIGHT[self._shared] and (self._share == 1 or not is_identity)):
                    yield sum(gaps), edit


def _is_a_choice(claim: Expr) -> bool:
    """Whether the equation may give a letter its value, as x = n·x/2 would."""
    return any(is_name(side) or side.op == "num" for side in claim.args)


def _fails(world: World, goal: Expr) -> bool:
    gap = world.gap(goal)
    return abs(gap) > _CLEAR if goal.op in ("==", "same") else gap < -_CLEAR


def _outline(term: Expr) -> str:
    """The same for terms that differ only in the order of what they add or multiply."""
    if term.op == "pow" and term.args[1] is num(1):
        return _outline(term.args[0])
    parts = [*map(_outline, term.args)]
    return f"{term.op}{term.label}{sorted(parts) if term.op in ('add', 'mul') else parts}"


def _recursions(question: Question) -> dict[str, tuple[str, int, Expr]]:
    """The updates, such as x_{t+1} = x_t - g, which a world can follow for every t."""
    found = {}
    for at in sorted(question.definitions):
        update = definition(*question.task.facts[at].claim.args)
        if update.is_recursive and len(update.parameters) == 1:
            index = update.head.args[-1]
            offset = int(index.args[1].label) if index.op == "add" and index.args[1].op == "num" else 0
            found[key_of(question.typed(update.head))] = min(update.parameters), offset, question.typed(update.body)
    return found


def _with_witness(world: World, suggestion: str) -> Finding:
    witness = dict(
        sorted((_OUTCOME.sub(r"\2(ω\1)", name, count=1), text_of(value)) for name, value in world.shown.items())
    )
    listed = [f"{pretty(name)} = {value}" for name, value in witness.items()]
    at = "At " + ", ".join(listed) if len(listed) <= _MOST_SHOWN else f"On a small example with {len(listed)} values"
    left, right = (text_of(side, digits=5) for side in world.sides)
    sides = f"left side is {left} and the right side is {right}."
    reason = f"{at}, the {sides}" if listed else f"The {sides}"
    return Finding(Status.SUSPECT, reason, witness=witness, suggestion=suggestion)

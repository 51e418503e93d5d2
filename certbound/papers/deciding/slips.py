"""Whether a step that was not proved looks like a slip.

Most true steps are false if their terms are taken as unrelated, so a counterexample is not enough. The two sides
must speak of the same symbols, and there must be a second sign: a small edit makes the step hold, it holds the
other way round, or it is an equation between explicit formulas that fails everywhere. Opposite signs are enough alone.

Where words describe its letters, it must fail almost everywhere, and also at the special values that words may mean.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from certbound.errors import InputError
from certbound.formula import Expr, num
from certbound.papers.deciding.arithmetic import Work
from certbound.papers.deciding.edits import Edit, edits
from certbound.papers.deciding.explicit import RealFormulas, explicit_proof, is_explicit_total
from certbound.papers.deciding.findings import Finding
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.screening import seems_true
from certbound.papers.deciding.shapes import factors
from certbound.papers.deciding.vocabulary import Overlap, overlap
from certbound.papers.deciding.witnesses import (
    CLEAR,
    WORLDS,
    fails,
    holds_for_special_values,
    holds_if_matrices_commute,
    with_witness,
    witness,
)
from certbound.papers.deciding.worlds import NotFinite, NoValue
from certbound.papers.printing import pretty
from certbound.papers.terms import OUTCOME, at_most, atoms, is_name, operators
from certbound.trusted.formulas.expr import COMPARISONS

_MOST_EDITS, _MOST_CANDIDATES, _MOST_PROOFS = 400, 30, 5
# An edited inequality must come this close to equality somewhere, or any large constant would mend it.
_TIGHT, _VERY_TIGHT = 0.2, 0.05
_SYMMETRIC = ("sigma", "epsilon", "varepsilon", "xi")  # if random, they may be as likely to have either sign
# With these, an equation may only be choosing a case: |x| = x, or P(A or B) = P(A) + P(B).
_CASES = {"Abs", "Min", "Max", "indicator"}
_MATRIX_ALGEBRA = {"same", "plus", "scale", "matmul", "inverse", "transpose", "identity", "var", "num", "mul", "pow"}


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
        for question in filter(_has_opposite_signs, () if fullest.task.doubt else questions):
            if world := witness(question, question, is_typical=True):
                return with_witness(world, "The two sides never have the signs that it needs.")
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
        self._is_described, self._has_events = bool(question.task.doubt), "indicator" in operators(question.goal)
        # An inequality is often meant only for large counts and small ε, but there it may fail by too little to see.
        count = WORLDS * (4 if self._has_events else 1)  # few worlds tell two events apart
        gaps = [world.gap(self._goal) for world in question.samples]
        typical = [world.gap(self._goal) for world in question.worlds(is_typical=True)]
        self._is_typical = not self._is_equation and not (max(gaps) <= 0 and min(typical, default=-1) > -CLEAR)
        self._worlds = list(question.worlds(count, self._is_typical))
        against = [not x.holds(self._goal) if self._is_equation else fails(x, self._goal) for x in self._worlds]
        self._share = sum(against) / max(1, len(against))
        self._gaps = [*gaps, *(world.gap(self._goal) for world in self._worlds)]

    def finding(self) -> Finding | None:
        if not self._share or (self._is_equation and self._share < (0.2 if self._has_events else 0.4)):
            return None
        if self._is_described and not self._is_equation and self._may_be_attained() and not self._has_events:
            return None
        if (world := witness(self._question, self._fullest, self._is_typical)) is None:
            return None
        if self._is_equation:
            suggestion = self._edited() or self._reversed() or self._commuted()
        else:
            suggestion = self._reversed() or ("" if self._shared == Overlap.LOOSE else self._edited())
        if not suggestion and not self._is_false_identity():
            return None
        if self._is_equation and _states_a_symmetry(self._question.claim):
            return None
        is_rescued = holds_for_special_values(self._question, self._perhaps_special(bool(suggestion)))
        return None if is_rescued else with_witness(world, suggestion)

    def _perhaps_special(self, is_explained: bool) -> frozenset[str]:
        """The letters that words describe. Where no edit explains an equation, any matrix may be a projection."""
        unread, letters = self._question.task.unread, self._goal.free
        if self._is_described:
            return unread or letters  # the words may only call a letter large or small
        return frozenset() if is_explained else letters if self._goal.op == "same" else unread

    def _commuted(self) -> str:
        return "It holds if the matrices commute." if holds_if_matrices_commute(self._question) else ""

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

        task, goal, claim = self._question.task, self._goal, self._question.claim
        is_explicit = all(map(is_free, atoms(goal))) and not operators(goal) & _CASES
        sides = (*goal.args, *(claim.args if not goal.free else ()))
        is_algebra = "plus" in operators(goal) and operators(goal) <= _MATRIX_ALGEBRA
        may_be_a_root = bool(task.unread & goal.free) and (is_algebra or len(goal.free) == 1 or _is_a_choice(claim))
        is_spoken_for = task.is_cited or self._is_described or may_be_a_root or any(map(is_name, sides))
        is_spoken_for |= self._shared != Overlap.SAME
        return ((goal.op == "==" and is_explicit) or is_algebra) and self._share >= 0.8 and not is_spoken_for

    def _may_be_attained(self) -> bool:
        """Whether it may hold with equality by a choice of the best point or of a case."""
        sides = self._goal.args
        extremes = {sum(part.op in ("sup", "inf") for part in side.subterms()) for side in sides}
        left, right = ({part for part in side.subterms() if part.op in _CASES} for side in sides)
        is_minimax = all({"sup", "inf"} <= operators(side) for side in sides)
        return len(extremes) > 1 or left != right or is_minimax or bool(operators(self._goal) & {"argmin", "argmax"})

    def _proof(self, other: Question, effort: int = 1) -> Finding | None:
        work = effort * other.task.work
        return explicit_proof(other, other.ranges, work / 8) or other.proof(other.ranges, Work(work / 4, work / 8))

    def _reversed(self) -> str:
        """A standard fact that is applied the wrong way round, or as an equation."""
        goal, claim = self._goal, self._question.claim
        is_loose = self._shared != Overlap.SAME
        if goal.op == "same" or (is_loose and (self._is_equation or self._is_described or self._may_be_attained())):
            return ""
        if self._is_equation and (self._may_be_attained() or self._question.task.is_cited or self._is_described):
            return ""
        if max(self._gaps) < CLEAR:
            other, fix = at_most(*claim.args[::-1]), "with ≥ for =" if self._is_equation else "the other way round"
        elif min(self._gaps) > -CLEAR and self._is_equation:
            other, fix = at_most(*claim.args), "with ≤ for ="
        else:
            return ""
        proof = self._proof(reverse := self._question.like(other))
        if is_loose and (proof is None or proof.conditions or any(reverse.task.facts[at].rank for at in proof.facts)):
            return ""  # a letter that only one side has may lie outside its usual range
        if proof and (proof.laws or not self._is_equation):
            return f"It holds {fix}" + f", by {' and '.join(proof.laws)}" * bool(proof.laws) + "."
        # A sum of explicit terms may be bounded only for the values of its letters that the paper has in mind.
        is_structural = any(x.binds and not is_explicit_total(x) for x in goal.subterms()) and self._share > 0.3
        return (
            f"It seems to hold {fix}." if not self._is_equation and (is_structural or _seems_to_hold(reverse)) else ""
        )

    def _edited(self) -> str:
        mending = islice(self._mending(), 1 if self._is_equation else _MOST_CANDIDATES)
        candidates = [edit for _, edit in sorted(mending, key=lambda pair: round(pair[0], 6))][:_MOST_PROOFS]
        for edit in candidates:
            if edit.kind == "rule":
                return f"It takes {pretty(edit.old)} to be {pretty(edit.new)}."
            if self._proof(self._question.like(edit.claim), effort=4 if edit is candidates[0] else 1):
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
            if has_signs and edit.kind in ("sign", "order") and not _has_a_square(edit.old):
                continue
            if self._is_described and not self._is_equation and max(self._gaps) > CLEAR and edit.kind != "exponent":
                continue  # words often save a constant, but a power only at special values
            if edit.kind == "square" and not self._is_equation:
                continue  # it may do no more than give a term a sign
            if edit.kind == "factor" and (_is_a_choice(question.claim) or not (self._is_equation or self._share > 0.9)):
                continue
            with suppress(InputError, NoValue, NotFinite):
                goal = question.typed(question.unfolded(edit.claim))
                if not all(world.holds(goal) for world in worlds):
                    continue
                gaps = [abs(world.gap(goal)) for world in worlds]
                is_identity = max(gaps) < CLEAR
                if is_identity and self._was_the_point(edit, goal):
                    continue
                is_near = self._shared == Overlap.SAME or edit.kind == "exponent" or self._has_events
                is_tight = min(gaps) < (_TIGHT if is_near else _VERY_TIGHT) * (2 if self._has_events else 1)
                if self._is_equation or (is_tight and (self._share == 1 or not is_identity)):
                    yield sum(gaps), edit

    def _was_the_point(self, edit: Edit, edited: Expr) -> bool:
        """If the edit makes the two sides the same, the step was about their difference."""
        left, right = edited.args
        if edit.kind == "rule" or (edit.kind == "constant" and left is not right and not self._is_described):
            return False
        return _outline(left) == _outline(right)


def _seems_to_hold(question: Question) -> bool:
    """Whether a formula in plain letters does, far and wide within their ranges."""
    goal, formulas = question.goal, RealFormulas()
    ranges = [claim for at in question.ranges if (claim := question.facts[at][0]).free <= goal.free]
    given = [formulas.relation(each) for each in (*ranges, *question.conditions) if each.op in COMPARISONS]
    return all(atom.op in ("var", "size") for atom in atoms(goal)) and bool(seems_true(formulas.relation(goal), given))


def _states_a_symmetry(claim: Expr) -> bool:
    """Whether its sides differ in one sign alone."""
    edited = (edit.claim.args for edit in islice(edits(claim), _MOST_EDITS) if edit.kind == "sign")
    return any(_outline(left) == _outline(right) for left, right in edited)


def _has_a_square(term: Expr) -> bool:
    """As a factor, perhaps under an expectation. No symmetry changes the sign of that."""
    return any(
        _has_a_square(x.args[0]) if x.op == "E" else x.op == "pow" and x.args[1] is num(2) for x in factors(term)
    )


def _is_a_choice(claim: Expr) -> bool:
    """Whether the equation may give a letter its value, as x = n·x/2 would."""
    return any(is_name(side) or side.op == "num" for side in claim.args)


def _outline(term: Expr) -> str:
    """The same for terms that differ only in the order of what they add or multiply."""
    if term.op == "pow" and term.args[1] is num(1):
        return _outline(term.args[0])
    parts = [*map(_outline, term.args)]
    return f"{term.op}{term.label}{sorted(parts) if term.op in ('add', 'mul') else parts}"

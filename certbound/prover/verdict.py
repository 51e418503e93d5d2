"""The prover's answer, and how it reads."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from flint import arb

from certbound.formula import Expr, Relation, Undecided, Undefined, enclose, exact_value, var
from certbound.prover.narration import Part, Step, is_for_a_negative_power, is_guard, listed, narrate, spelled, stated
from certbound.prover.saving import save_proof
from certbound.results import Result, as_mathematics
from certbound.trusted.formulas.balls import PRECISIONS
from certbound.trusted.formulas.propositions import Compound, Proposition, relations_in
from certbound.trusted.inequalities.checker import Inference, Proof
from certbound.trusted.inequalities.goals import Sequent
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.witness import Point
from certbound.trusted.status import Status

_SHORT_FRACTION = 10**9
_LEAST_DIGITS = 6
_ROOT_DIGITS = 12
_LARGEST_WRITTEN_OUT = 10**100


def side_values(relation: Relation, point: Point) -> tuple[str, str]:
    """Both sides at the point: exact where that is short, else with enough correct digits to tell them apart."""
    sides = (relation.left, relation.right)
    slow = any(node.binds for node in relation.gap.subterms())
    texts = ["?", "?"]
    for bits in PRECISIONS[: 1 if slow else 3]:
        try:
            balls = [enclose(side, point, bits) for side in sides]
        except (Undecided, Undefined):
            continue
        apart = not balls[0].overlaps(balls[1])
        for digits in range(_LEAST_DIGITS, bits // 4 if apart else _LEAST_DIGITS + 1):
            texts = [_about(ball, digits) for ball in balls]
            if texts[0] != texts[1]:
                break
        if texts[0] != texts[1] and apart:
            break
    exact = [None if slow else exact_value(side, point) for side in sides]
    left, right = (
        str(value) if value is not None and max(abs(value.numerator), value.denominator) < _SHORT_FRACTION else text
        for value, text in zip(exact, texts, strict=True)
    )
    return left, right


def _about(ball: arb, digits: int) -> str:
    return "about 0" if ball.contains(0) else f"about {ball.str(digits, radius=False)}"


def _exact_number(value: Expr) -> Any:
    if value.op == "num":
        return value.label
    import sympy

    from certbound.formula.symbolic import to_sympy

    sizes = [abs(enclose(part)) for part in value.outer_subterms()]
    with sympy.evaluate(not any(size > _LARGEST_WRITTEN_OUT for size in sizes)):  # SymPy would multiply out a tower
        return to_sympy(value)


def _assignment(name: str, value: Expr) -> Part:
    if value.op == "Root":
        return f"{name} = {_about(enclose(value), _ROOT_DIGITS)} (a root of {value.args[0]})"
    is_inexact = any(node.op == "Root" for node in value.subterms())
    return f"{name} = {_about(enclose(value), _ROOT_DIGITS)}" if is_inexact else var(name).eq(value)


def _bracketed(propositions: tuple[Proposition, ...], alone: bool) -> list[Part]:
    return [f"({one})" if isinstance(one, Compound) and not alone else str(one) for one in propositions]


class Verdict(Judgement, Result):
    """True only if `status` is "proved"; the others are "refuted", "undefined", "vacuous" and "unknown".

    The status is the trusted Judgement's. This class adds only the words.
    """

    note: str  # why nothing was shown
    stuck: Sequent | None  # the subgoal that the search left open

    def __init__(self, question: Question, proof: Proof | None, note: str = "", stuck: Sequent | None = None) -> None:
        super().__init__(question, proof)
        if proof is not None and self.proof is None:
            note = f"The checker rejected what the search found: {self.remark}."
        vars(self).update(note=note, stuck=stuck)

    def __reduce__(self) -> tuple[object, ...]:
        return Verdict, (self.question, self.proof, self.note, self.stuck)

    @property
    def claims(self) -> tuple[Proposition, ...]:
        """The links of the claim, which may be a chain."""
        return self.question.claims

    @property
    def claim(self) -> Proposition:
        """The link that fails, or else the first."""
        return self.failed[0] if len(self.failed) == 1 and self.failed[0] in self.claims else self.claims[0]

    @property
    def assumptions(self) -> tuple[Proposition, ...]:
        return self.question.assumptions

    @property
    def proofs(self) -> tuple[Inference, ...]:
        """The trees that the checker accepted."""
        return self.proof.inferences if self.proof and not self.failed else ()

    @property
    def witness(self) -> dict[str, Any] | None:
        """Where the claim is false or undefined: Fractions, or SymPy numbers where a value must be irrational."""
        return {name: _exact_number(value) for name, value in sorted(self.point.items())} if self.failed else None

    @cached_property
    def sides(self) -> tuple[str, str] | None:
        """The values at the witness of the relation that fails; of the last, if there are several."""
        return side_values(self.failed[-1], self.point) if self.status is Status.REFUTED else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the proof or the counterexample as JSON, for `certbound verify` and `load_proof`."""
        save_proof(self, path)

    def _at_point(self, opening: str) -> list[Part]:
        values = [_assignment(name, value) for name, value in sorted(self.point.items())]
        return [opening, *listed(values)] if values else []

    def _refutation(self, left: str, right: str) -> list[Part]:
        at, (*others, last) = self._at_point("At "), self.failed
        link: list[Part] = [] if self.claims == (last,) else [" of ", last]
        if others := [relation for relation in others if not is_guard(relation, self.question)]:
            true = listed(relation.negated() for relation in others)
            at = [*at, ", ", *true, " hold" + "s" * (len(others) == 1)] if at else true
        opening: list[Part] = [*at, ", but " if others else ", "] if at else []
        if left == right:
            return [*opening, "both" if at else "Both", " sides", *link, f" are {left}."]
        return [*opening, "the" if at else "The", " left side", *link, f" is {left} and the right side is {right}."]

    def _finding(self) -> list[Part]:
        match self.status:
            case Status.REFUTED if self.sides:
                return self._refutation(*self.sides)
            case Status.UNDEFINED:
                at = self._at_point("At ")
                return [*at, ", " if at else "", f"{self.remark}."]
            case Status.VACUOUS:
                return ["No point meets the assumptions, so the claim says nothing."]
            case Status.PROVED:
                return ["The claim is defined and true wherever the assumptions hold."]
        return [self.note]

    @property
    def reason(self) -> str:
        """The finding in one line."""
        return spelled(self._finding())

    def _wording(self) -> dict[Sequent, list[Part]]:
        """The goals that the user wrote, as they were written, with the case in which each is proved."""
        chosen = self.proof.relations if self.proof else ()
        written = {(last.gap, last.op.replace("<", ">")): last for *_, last in chosen}
        always = frozenset.intersection(*map(frozenset, self.question.cases))
        choices = {relation for case in self.question.cases for relation in case}
        choices |= {relation.negated() for *others, _ in chosen for relation in others}
        wording = {}
        for inference in self.proofs:
            goal = inference.goal
            if (goal.expr, goal.op) not in written and is_for_a_negative_power(inference):
                continue
            case = [relation for relation in goal.assumptions if relation in choices and relation not in always]
            claim: list[Part] = [written[key]] if (key := (goal.expr, goal.op)) in written else stated(goal)
            wording[goal] = ["If ", *listed(case), ": ", *claim] if case else claim
        return wording

    def _advice(self) -> Iterator[Step]:
        if self.stuck:
            given: list[Part] = [", given ", *listed(self.stuck.assumptions)] if self.stuck.assumptions else []
            yield Step(0, ("Left open: ", *stated(self.stuck), *given, "."))
        elif self.status is Status.UNKNOWN:
            yield Step(0, ("Left open: the claim itself.",))
        powers = (node for claim in relations_in(*self.claims) for node in claim.gap.subterms() if node.op == "pow")
        if any(node.args[0] is var("e") and node.args[1].free for node in powers):
            yield Step(0, ("The letter e is a variable here. For the exponential function, write exp(x).",))
        if self.status is Status.UNKNOWN:
            yield Step(0, ("A lemma, a case split, a substitution or a longer timeout may help.",))

    def steps(self) -> list[Step]:
        proof = list(narrate(self.proofs, self._wording()))
        if not self:
            return [Step(0, tuple(self._finding())), *proof, *self._advice()]
        proof = proof or [Step(0, ("Exact and interval arithmetic show this.",))]
        example = self._at_point("The assumptions can be met, for instance at ") if self.assumptions else []
        return [*proof, Step(0, (*example, "."))] if example else proof

    def __str__(self) -> str:
        whole = [f"{name} an integer" for name in sorted(self.question.integers & self.question.names)]
        given = [*_bracketed(self.assumptions, len(self.assumptions) + len(whole) == 1), *whole]
        parts = [
            *listed(_bracketed(self.claims, len(self.claims) == 1)),
            *([", for ", *listed(given)] if given else []),
        ]
        return f"{self.status}: {spelled(parts)}"

    def __repr__(self) -> str:
        return f"<{self}>"

    _repr_latex_ = as_mathematics

    def explain(self) -> str:
        """The proof, the counterexample, or where the search stopped."""
        return "\n".join([str(self), *(f"  {step}" for step in self.steps())])

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "claim": " and ".join(map(str, _bracketed(self.claims, len(self.claims) == 1))),
            "assume": [str(assumption) for assumption in self.assumptions],
            "integers": sorted(self.question.integers),
            "witness": {name: str(value) for name, value in sorted(self.point.items())} if self.failed else None,
            "reason": self.reason,
            "steps": [str(step) for step in self.steps()],
        }

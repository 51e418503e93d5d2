"""The prover's answer, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flint import arb

from certbound.formula import Expr, Relation, Undecided, Undefined, enclose, exact_value, var
from certbound.prover.deciding import Outcome, Question
from certbound.prover.narration import Part, Step, listed, narrate, spelled, stated
from certbound.trusted.formulas.balls import PRECISIONS
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.witness import Point

_SHORT_FRACTION = 10**9
_LEAST_DIGITS = 6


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
    from certbound.formula.symbolic import to_sympy

    return to_sympy(value)


@dataclass(frozen=True, repr=False)
class Verdict:
    """True only if `status` is "proved"; the others are "refuted", "undefined", "vacuous" and "unknown"."""

    question: Question
    outcome: Outcome
    sides: tuple[str, str] | None = None  # of the link that fails, at the witness

    @property
    def status(self) -> str:
        return self.outcome.status

    @property
    def claims(self) -> tuple[Relation, ...]:
        """The links of the claim, which may be a chain."""
        return self.question.claims

    @property
    def claim(self) -> Relation:
        """The link that fails, or else the first."""
        return self.claims[0] if self.outcome.failed is None else self.outcome.failed

    @property
    def assumptions(self) -> tuple[Relation, ...]:
        return self.question.assumptions

    @property
    def proofs(self) -> tuple[Proof, ...]:
        """The trees that the checker accepted."""
        return self.outcome.proofs

    @property
    def witness(self) -> dict[str, Any] | None:
        """Where the claim is false or undefined: Fractions, or SymPy numbers where a value must be irrational."""
        if self.status not in ("refuted", "undefined"):
            return None
        return {name: _exact_number(value) for name, value in sorted((self.outcome.point or {}).items())}

    def __bool__(self) -> bool:
        return self.status == "proved"

    def _at_point(self, opening: str) -> list[Part]:
        values = [var(name).eq(value) for name, value in sorted((self.outcome.point or {}).items())]
        return [opening, *listed(values)] if values else []

    def _finding(self) -> list[Part]:
        at = self._at_point("At ")
        match self.status:
            case "refuted" if self.sides:
                link: list[Part] = [" of ", self.claim] if len(self.claims) > 1 else []
                left, right = self.sides
                if left == right:
                    return [*at, ", both" if at else "Both", " sides", *link, f" are {left}."]
                return [
                    *at,
                    ", the" if at else "The",
                    " left side",
                    *link,
                    f" is {left} and the right side is {right}.",
                ]
            case "undefined":
                return [*at, ", " if at else "", f"{self.outcome.note}."]
            case "vacuous":
                return ["No point meets the assumptions, so the claim says nothing."]
            case "proved":
                return ["The claim is defined and true wherever the assumptions hold."]
        return [self.outcome.note]

    @property
    def reason(self) -> str:
        """The finding in one line."""
        return spelled(self._finding())

    def _steps(self) -> Iterator[Step]:
        if self.status != "proved":
            yield Step(0, tuple(self._finding()))
        elif not self.proofs:
            yield Step(0, ("Exact and interval arithmetic show this.",))
        yield from narrate(
            self.proofs,
            {p.goal: claim for p in self.proofs for claim in self.claims if p.goal == p.goal.region.goal(claim)},
        )
        if stuck := self.outcome.stuck:
            given: list[Part] = [", given ", *listed(stuck.region.assumptions)] if stuck.region.assumptions else []
            yield Step(0, ("Left open: ", *stated(stuck), *given, "."))
        elif self.status == "unknown":
            yield Step(0, ("Left open: the claim itself.",))
        powers = (node for claim in self.claims for node in claim.gap.subterms() if node.op == "pow")
        if self.status != "proved" and any(node.args[0] is var("e") and node.args[1].free for node in powers):
            yield Step(0, ("The letter e is a variable here. For the exponential function, write exp(x).",))
        if self.status == "unknown":
            yield Step(0, ("A lemma, a case split, a substitution or a longer timeout may help.",))
        if self.status == "proved" and self.assumptions and self.outcome.point:
            yield Step(0, (*self._at_point("The assumptions can be met, for instance at "), "."))

    def steps(self) -> list[Step]:
        return list(self._steps())

    def __str__(self) -> str:
        whole = [f"{name} an integer" for name in sorted(self.question.integers & self.question.names)]
        given: list[Part] = [*self.assumptions, *whole]
        parts = [*listed(self.claims), *([", for ", *listed(given)] if given else [])]
        return f"{self.status}: {spelled(parts)}"

    def __repr__(self) -> str:
        return f"<{self}>"

    def explain(self) -> str:
        """The proof, the counterexample, or where the search stopped."""
        return "\n".join([str(self), *(f"  {step}" for step in self.steps())])

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "claim": " and ".join(map(str, self.claims)),
            "assume": [str(assumption) for assumption in self.assumptions],
            "integers": sorted(self.question.integers),
            "witness": None
            if self.witness is None
            else {n: str(v) for n, v in sorted((self.outcome.point or {}).items())},
            "reason": self.reason,
            "steps": [str(step) for step in self.steps()],
        }

"""What a derivation returns, and how it reads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from textwrap import indent
from typing import TYPE_CHECKING, Any

from certbound.errors import CertboundError, InputError
from certbound.formula import Expr, Relation, as_expr, call, evaluate, num, oo, to_decimal, var
from certbound.prover import Verdict
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.witness import truth

if TYPE_CHECKING:
    import mpmath

Evidence = tuple[tuple[str, Verdict], ...]  # each proof, after what it is for


class NotDerived(CertboundError):
    """A value was asked of a derivation that proved none."""


@dataclass(frozen=True, repr=False)
class Result:
    """True only if a value or an enclosure is proved. Without one, `value` is None and at most `guess` is set."""

    subject: str  # the unknown, or the formula whose optimum or closed form is wanted
    kind: str  # "threshold", "minimum", "maximum" or "closed_form"
    verdict: Verdict  # the proof that the value works, or why there is no value
    evidence: Evidence = ()
    expr: Expr | None = None
    enclosure: tuple[Decimal, Decimal] | None = None
    direction: str | None = None  # of the subject to the value
    attained: bool | None = None  # None if that is not proved either way
    point: Mapping[str, Expr] = field(default_factory=dict)  # where the claim is tight or the optimum is reached
    guess: Expr | None = None
    conditions: tuple[Relation, ...] = ()  # the assumptions about the value's own variables

    @property
    def status(self) -> str:
        return self.verdict.status

    def __bool__(self) -> bool:
        return bool(self.verdict)

    @property
    def is_infinite(self) -> bool:
        return self.expr is not None and is_infinite(self.expr)

    @property
    def proofs(self) -> tuple[Verdict, ...]:
        return tuple(verdict for _, verdict in self.evidence)

    @property
    def value(self) -> Any:
        """In SymPy: the closed form, or else a Float with the digits that the enclosure supports, or else None."""
        import sympy

        from certbound.formula.symbolic import to_sympy

        if self.enclosure:
            return sympy.Float(str(self._middle()), self._proved_digits())
        return None if self.expr is None else to_sympy(self.expr)

    @property
    def argument(self) -> dict[str, Any]:
        """`point`, in SymPy."""
        from certbound.formula.symbolic import to_sympy

        return {name: to_sympy(value) for name, value in self.point.items()}

    @property
    def latex(self) -> str:
        from certbound.latex.printer import to_latex

        if self.enclosure:
            return rf"\left[{self.enclosure[0]:f}, {self.enclosure[1]:f}\right]"
        return to_latex(self._proved())

    def evaluate(self, digits: int = 50, **values: Any) -> mpmath.mpf:
        """The value at the given parameters, to `digits` digits or to as many as an enclosure supports."""
        from mpmath import mp

        if self.enclosure:
            return evaluate(num(Fraction(self._middle())), digits=min(digits, self._proved_digits()))
        expr = self._proved()
        point = {name: as_expr(value) for name, value in values.items()}
        for name, value in point.items():
            if value.free:
                raise InputError(f"{name} needs a number, not {value}.")
            if name in self.verdict.question.integers and truth(call("floor", value).eq(value), {}) is False:
                raise InputError(f"{expr} was derived for whole values of {name}, not for {value}.")
        for condition in self.conditions:
            if condition.free <= point.keys() and truth(condition, point) is False:
                raise InputError(f"{expr} was derived assuming {condition}, which these values do not meet.")
        return mp.inf * (1 if expr is oo else -1) if is_infinite(expr) else evaluate(expr, point, digits)

    def _proved(self) -> Expr:
        if self.expr is None:
            raise NotDerived(f"No value was proved. {self.verdict.reason}")
        return self.expr

    def _middle(self) -> Decimal:
        low, high = map(Fraction, self.enclosure or ())
        return to_decimal(0 if low <= 0 <= high else (low + high) / 2, self._proved_digits(), "nearest")

    def _proved_digits(self) -> int:
        """So many that the rounded middle is off by less than a unit in its last place."""
        low, high = self.enclosure or (Decimal(0), Decimal(1))
        return max(1, min(abs(low), abs(high)).adjusted() - (high - low).adjusted())

    def __str__(self) -> str:
        if not self:
            return f"{self.status}: {self.verdict.reason}"
        value = f"between {self.enclosure[0]} and {self.enclosure[1]}" if self.enclosure else str(self.expr)
        if self.kind == "closed_form":
            return f"{self.subject} {'is' if self.enclosure else '='} {value}"
        at = ", ".join(f"{name} = {where}" for name, where in self.point.items())
        if self.kind != "threshold":
            name = self.kind if self.attained else {"minimum": "infimum", "maximum": "supremum"}[self.kind]
            return f"The {name} of {self.subject} is {value}{at and f', at {at}'}"
        if self.is_infinite:
            return f"The claim holds for no allowed value of {self.subject}"
        if self.expr is not None and self.attained is not None:
            edge = Relation(var(self.subject), str(self.direction), self.expr)
            return f"The claim holds exactly when {edge}{at and f'; it is tight at {at}'}"
        side = "above" if ">" in str(self.direction) else "below"
        return f"The claim holds for {self.subject} {side} an edge, and fails beyond it; the edge is {value}"

    def __repr__(self) -> str:
        return f"<proved: {self}>" if self else f"<{self}>"

    def explain(self) -> str:
        """The result and its proofs, or why there is none."""
        lines = [str(self)]
        if self.guess is not None:
            lines.append(f"The search suggested {self.guess}, which is not proved.")
        for number, (purpose, verdict) in enumerate(self.evidence, 1):
            lines += [f"{number}. {purpose}.", indent(verdict.explain(), "   ")]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "kind": self.kind,
            "summary": str(self),
            "value": None if self.expr is None else str(self.expr),
            "latex": self.latex if self else None,
            "enclosure": self.enclosure and [str(end) for end in self.enclosure],
            "direction": self.direction,
            "attained": self.attained,
            "argument": {name: str(value) for name, value in self.point.items()},
            "guess": None if self.guess is None else str(self.guess),
            "proofs": [{"purpose": purpose, **verdict.to_dict()} for purpose, verdict in self.evidence],
        }

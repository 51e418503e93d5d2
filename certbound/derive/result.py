"""What a derivation returns, and how it reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from textwrap import indent
from typing import Any

import mpmath
import sympy

from certbound import results
from certbound.errors import CertboundError, InputError
from certbound.formula import Expr, Relation, as_expr, call, evaluate, num, oo, to_decimal, var
from certbound.formula.symbolic import to_sympy
from certbound.prover import Question, Verdict
from certbound.trusted.constants.thresholds import Ends, Finding
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.witness import truth
from certbound.trusted.status import Status


class NotDerived(CertboundError):
    """A value was asked of a derivation that proved none."""


class Kind(StrEnum):
    THRESHOLD = "threshold"
    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    CLOSED_FORM = "closed_form"
    SUFFICIENT = "sufficient"


@dataclass(frozen=True, repr=False)
class Result(results.Result):
    """True only if a value or an enclosure is proved. Without one, `value` is None and at most `guess` is set."""

    subject: str  # the unknown, or the formula whose optimum or closed form is wanted
    kind: Kind
    setting: Verdict  # that the assumptions can be met, or else why there is no value
    finding: Finding | None = None  # the checker's
    grounds: tuple[tuple[str, Question, Proof], ...] = ()  # the proofs that it rests on, each after its purpose
    guess: Expr | None = None
    conditions: tuple[Relation, ...] = ()  # the assumptions about the value's own variables
    implied: tuple[Relation, ...] = ()  # those of them without which the value would mislead

    @property
    def status(self) -> Status:
        if self.finding is not None:
            return Status.PROVED
        return Status.UNKNOWN if self.setting else self.setting.status

    def __bool__(self) -> bool:
        return self.finding is not None

    @property
    def expr(self) -> Expr | None:
        return self.finding.value if self.finding else None

    @property
    def enclosure(self) -> Ends | None:
        return self.finding.enclosure if self.finding else None

    @property
    def direction(self) -> str | None:
        return self.finding.direction if self.finding else None

    @property
    def attained(self) -> bool | None:
        return self.finding.attained if self.finding else None

    @property
    def point(self) -> Mapping[str, Expr]:
        return self.finding.point if self.finding else {}

    @property
    def is_infinite(self) -> bool:
        return self.expr is not None and is_infinite(self.expr)

    @cached_property
    def evidence(self) -> tuple[tuple[str, Verdict], ...]:
        return tuple((purpose, Verdict(question, proof)) for purpose, question, proof in self.grounds if purpose)

    @property
    def proofs(self) -> tuple[Verdict, ...]:
        return tuple(verdict for _, verdict in self.evidence)

    @property
    def verdict(self) -> Verdict:
        """The first of the proofs that the value works, or why there is no value."""
        return self.proofs[0] if self.proofs else self.setting

    @property
    def value(self) -> sympy.Expr | None:
        """In SymPy: the closed form, or else a Float from the enclosure, or else None."""
        if self.enclosure:
            digits = max(15, self._proved_digits() + 2)
            return sympy.Float(self._from_enclosure(self.enclosure, digits), digits)
        return None if self.expr is None else to_sympy(self.expr)

    @property
    def argument(self) -> dict[str, sympy.Expr]:
        """`point`, in SymPy."""
        return {name: to_sympy(value) for name, value in self.point.items()}

    @property
    def latex(self) -> str:
        from certbound.latex.printer import to_latex

        if self.enclosure:
            return rf"\left[{self.enclosure[0]:f}, {self.enclosure[1]:f}\right]"
        return to_latex(self.proved_value())

    def evaluate(self, digits: int = 50, **values: Any) -> mpmath.mpf:
        """The value at the given parameters, to `digits` digits or to as many as an enclosure supports."""
        if self.enclosure:
            return self._from_enclosure(self.enclosure, digits)
        expr, point = self.proved_value(), self.allowed_point(values)
        return mpmath.inf * (1 if expr is oo else -1) if is_infinite(expr) else evaluate(expr, point, digits)

    def allowed_point(self, values: Mapping[str, Any]) -> dict[str, Expr]:
        """The parameters as formulas, if they are such as the value was derived for."""
        point = {name: as_expr(value) for name, value in values.items()}
        for name, value in point.items():
            if value.free:
                raise InputError(f"{name} needs a number, not {value}.")
            if name in self.setting.question.integers and truth(call("floor", value).eq(value), {}) is False:
                raise InputError(f"{self.expr} was derived for whole values of {name}, not for {value}.")
        for condition in self.conditions:
            if condition.free <= point.keys() and truth(condition, point) is False:
                raise InputError(f"{self.expr} was derived assuming {condition}, which these values do not meet.")
        return point

    def proved_value(self) -> Expr:
        if self.expr is None:
            raise NotDerived(f"No value was proved. {self.verdict.reason}")
        return self.expr

    def _from_enclosure(self, ends: Ends, digits: int) -> mpmath.mpf:
        """A number on the side where the claim holds, or that bounds the formula; for a closed form, the middle."""
        low, high = ends
        if self.kind is Kind.CLOSED_FORM:
            middle = 0 if low <= 0 <= high else (Fraction(low) + Fraction(high)) / 2
            digits = min(digits, self._proved_digits())
            return evaluate(num(Fraction(to_decimal(middle, digits, "nearest"))), digits=digits)
        upwards = self.kind is Kind.MAXIMUM or (self.kind is Kind.THRESHOLD and ">" in str(self.direction))
        end = to_decimal(Fraction(high), digits, "up") if upwards else to_decimal(Fraction(low), digits, "down")
        return mpmath.mpf(str(end), dps=max(digits, 15), rounding="c" if upwards else "f")

    def _proved_digits(self) -> int:
        """So many that the rounded middle is off by less than a unit in its last place."""
        low, high = self.enclosure or (Decimal(0), Decimal(1))
        return max(1, min(abs(low), abs(high)).adjusted() - (high - low).adjusted())

    def _sentence(self, shown: Callable[[Any], str]) -> str:
        value = f"between {self.enclosure[0]} and {self.enclosure[1]}" if self.enclosure else shown(self.expr)
        subject = shown(self.subject)
        if self.kind is Kind.CLOSED_FORM:
            return f"{subject} {'is' if self.enclosure else '='} {value}"
        if self.kind is Kind.SUFFICIENT:
            return f"The claim holds whenever {shown(var(self.subject) >= self.proved_value())}"
        at = ", ".join(f"{shown(name)} = {shown(where)}" for name, where in self.point.items())
        if self.kind is not Kind.THRESHOLD:
            name = self.kind if self.attained else {Kind.MINIMUM: "infimum", Kind.MAXIMUM: "supremum"}[self.kind]
            return f"The {name} of {subject} is {value}{at and f', at {at}'}"
        if self.is_infinite:
            return f"The claim holds for no allowed value of {subject}"
        if self.expr is not None and self.attained is not None:
            edge = Relation(var(self.subject), str(self.direction), self.expr)
            return f"The claim holds exactly when {shown(edge)}{at and f'; it is tight at {at}'}"
        side = "above" if ">" in str(self.direction) else "below"
        return f"The claim holds for {subject} {side} an edge, and fails beyond it; the edge is {value}"

    def __str__(self) -> str:
        if not self:
            return f"{self.status}: {self.verdict.reason}"
        return self._finding(str)

    def _finding(self, shown: Callable[[Any], str]) -> str:
        provided = " and ".join(map(shown, self.implied))
        return self._sentence(shown) + (provided and f", provided that {provided}")

    def _repr_latex_(self) -> str | None:
        from certbound.latex.printer import to_latex

        return self._finding(lambda formula: rf"$\displaystyle {to_latex(formula)}$") if self else None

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

"""The search for a closed form of a sum, an integral or an untidy formula, and for its proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from certbound.derive.attempt import Attempt
from certbound.derive.enclosures import narrowest
from certbound.derive.formulas import agree, evaluations
from certbound.derive.special_points import recognise
from certbound.formula import Expr, Relation, precision
from certbound.prover.search.asking_sympy import simplest, values
from certbound.prover.search.sampling import has_totals, midpoint, value_at
from certbound.trusted.constants.thresholds import Ends, equalling
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.status import Status

_BITS = 192
_ELEMENTARY = ("var", "add", "mul", "neg", "div", "exp")


class ValueSearch:
    def __init__(self, expr: Expr, given: tuple[Relation, ...], integers: frozenset[str], attempt: Attempt) -> None:
        self.expr, self.given, self.integers, self.attempt = expr, given, integers, attempt
        self.guess: Expr | None = None  # the first candidate, if none was proved

    def run(self) -> Expr | Ends | None:
        for value in self._candidates():
            if self._confirms(value, 0.7):
                self.guess = None
                return value
            self.guess = self.guess or value
            if (objection := self.attempt.objection) is not None and objection.status is Status.UNDEFINED:
                break
        estimate = None if self.expr.free else self.attempt.run(partial(_estimate, self.expr), 0.4)
        return narrowest(estimate, lambda ends, share: ends if self._confirms(ends, share) else None, False)

    def _confirms(self, answer: Expr | Ends, share: float) -> bool:
        question = equalling(self.expr, answer, self.given, self.integers)
        purpose = "The two are equal" if isinstance(answer, Expr) else "It lies between the ends"
        return self.attempt.prove([[question]], self.attempt.seconds(share), [purpose])

    def _candidates(self) -> Iterator[Expr]:
        seen, where = set(), region(self.given, self.integers)
        # SymPy is quick on an elementary integral, and can take seconds on one that the prover's rules know.
        sources = (values, evaluations) if _is_elementary(self.expr) else (evaluations, values)
        for propose in (*sources, _by_digits):
            value = self.attempt.run(partial(_agreeing, propose, self.expr, where), 0.4)
            if value is not None and value not in seen:
                seen.add(value)
                yield self.attempt.run(partial(simplest, where, value), 0.25) or value


def _is_elementary(expr: Expr) -> bool:
    """Whether its only totals are integrals of polynomials and of exponentials of a multiple of the variable."""
    for total in (node for node in expr.subterms() if node.binds):
        moving = [node for node in total.args[0].subterms() if total.binds in node.free]
        below_the_line = any(node.op == "div" and total.binds in node.args[1].free for node in moving)
        if total.op == "Sum" or below_the_line or any(node.op not in _ELEMENTARY for node in moving):
            return False
    return True


def _agreeing(propose: Callable[[Expr, Region], Iterator[Expr]], expr: Expr, where: Region) -> Expr | None:
    """The first proposal without sums and integrals that matches at a few points."""
    with suppress(Unproved):
        return next(
            (value for value in propose(expr, where) if not has_totals(value) and agree(where, expr, value)), None
        )
    return None


def _by_digits(expr: Expr, where: Region) -> Iterator[Expr]:
    if not expr.free and (estimate := _estimate(expr)) is not None:
        yield from recognise(float(estimate), 1e-14, 1000)


def _estimate(expr: Expr) -> Fraction | None:
    with precision(_BITS):
        value = value_at(expr, {})
    return None if value is None else midpoint(value)

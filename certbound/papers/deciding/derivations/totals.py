"""From each point of a domain to the totals over it, and the arithmetic that every derivation ends with."""

from collections.abc import Callable
from functools import cache

from certbound.errors import ProofError
from certbound.formula import Expr, num
from certbound.kernel.reasoning.basics import (
    axiom,
    given,
    normalised,
)
from certbound.logic import Term, variables
from certbound.papers.deciding.derivations import lemmas
from certbound.papers.reading.grounds import Grounds
from certbound.papers.reading.hypotheses import Schema
from certbound.papers.reading.measures import Range
from certbound.papers.terms import node, over
from certbound.trusted.logic import rules
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract

Reasons = list[Theorem]
AtAPoint = Callable[[Expr], Theorem]
_WORK = 300_000


def follows(goal: Term, *reasons: Theorem) -> Theorem:
    facts = [*map(normalised, reasons)]
    try:
        return rules.convert(rules.decide(normal(goal), facts), goal)
    except ProofError:
        return rules.convert(rules.decide(normal(goal), facts, "general", _WORK), goal)


def met(implication: Theorem, *reasons: Theorem) -> Theorem:
    """Its conclusion, where each premise follows from the reasons."""
    while implication.formula.op == "implies":
        implication = rules.apply(implication, follows(implication.formula.args[0], *reasons))
    return implication


def of_numbers(state: Callable[..., Term], *values: Term) -> Theorem:
    """A fact about polynomials, which is decided for variables so that z3 never sees the terms."""
    names = variables("a b c d e f")[: len(values)]
    return rules.instantiate(_decided(state(*names)), dict(zip(names, values, strict=True)))


@cache
def _decided(formula: Term) -> Theorem:
    return rules.decide(formula, (), "polynomial")


class Totals:
    """What holds at each point of a domain holds of the totals over it."""

    def __init__(self, grounds: Grounds, premises: Reasons) -> None:
        self._grounds, self._premises = grounds, premises
        self._meaning, self._of = grounds.meaning, grounds.meaning.of

    def _assuming(self, hypothesis: Schema, *terms: Expr) -> Theorem:
        return self._grounds.hypothesis(hypothesis, *terms).theorem

    def _size(self, term: Expr) -> Reasons:
        """That the total of 1 over the domain of a binder is its size."""
        return [] if term.args[1].op == "law" else [self._grounds.value(over(term, num(1)))]

    def _member(self, point: Expr, term: Expr) -> Theorem:
        return rules.assume(self._of(node("in", point, term.args[1])))

    def _premise_at(self, point: Expr, term: Expr, place: int = 0) -> Theorem:
        """A premise that is about each point of the domain."""
        return rules.apply(rules.specialise(self._premises[place], self._of(point)), self._member(point, term))

    def _throughout(self, term: Expr, prove: AtAPoint) -> Theorem:
        point = self._grounds.opened(str(term.binds), term.args[1])
        return rules.generalise(self._of(point), rules.discharge(self._member(point, term).formula, prove(point)))

    def _totalled(self, term: Expr, prove: AtAPoint) -> Theorem:
        """`prove` gives a <= b or a == b at each point."""
        point = self._grounds.opened(str(term.binds), term.args[1])
        there = prove(point)
        left, right = there.formula.args[:: -1 if there.formula.op == "ge" else 1]
        if there.formula.op != "eq":
            return self._ordered(term, point, rules.convert(there, left <= right))
        up, down = (self._ordered(term, point, follows(a <= b, there)) for a, b in ((left, right), (right, left)))
        return follows(up.formula.args[0].eq(up.formula.args[1]), up, down)

    def _ordered(self, term: Expr, point: Expr, there: Theorem) -> Theorem:
        x, measure = self._of(point), self._meaning.measure(term.args[1])
        small, large = (abstract(x, side) for side in there.formula.args)
        inside = self._member(point, term).formula
        if isinstance(measure, Range):
            everywhere = rules.generalise(x, rules.discharge(inside, there))
            return given(lemmas.range_monotone(*measure, small, large), *self._size(term), everywhere)
        weighed = lemmas.weighed(inside, measure.weight(x), *there.formula.args)
        weighed = given(weighed, follows(weighed.formula.args[0]), rules.discharge(inside, there))
        rule = axiom("monotonicity", measure.law, measure.terms(small), measure.terms(large))
        return self._existing(rules.apply(rule, rules.generalise(x, weighed)))

    def _existing(self, implication: Theorem) -> Theorem:
        """Its conclusion, where the premises only say that averages exist."""
        while implication.formula.op == "implies":
            implication = rules.apply(implication, self._grounds.existence(implication.formula.args[0]))
        return implication

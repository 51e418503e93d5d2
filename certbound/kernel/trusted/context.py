"""The hypotheses that a proof works under, and the one place where a fact is made."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import Self

from certbound.formula import Expr, Relation, as_names, num
from certbound.kernel.trusted.arithmetic import Objection, objection
from certbound.kernel.trusted.existence import check_exists
from certbound.kernel.trusted.facts import (
    ISSUED,
    Event,
    Fact,
    ProofError,
    plain,
    require_free,
    require_issued,
    require_sure,
)
from certbound.kernel.trusted.linear import AVERAGES
from certbound.kernel.trusted.syntax import REAL, members, sort, substitute
from certbound.statements.terms import SAMPLE, depends, n, unfold
from certbound.trusted.formulas.expr import COMPARISONS

ARITHMETIC = "arithmetic"


class Context:
    """Hypotheses, the sure facts that side conditions may use, and the terms known to exist under them.

    To state a hypothesis is also to state that its terms exist.
    """

    def __init__(self, hypotheses: Iterable[Relation] = (), integers: Iterable[str] = ()) -> None:
        self.hypotheses: tuple[Relation, ...] = ()
        self.integers = as_names(integers) | {"n"}
        self.existing: set[Expr] = set()
        self.log: list[Fact] = []
        self._assumed: frozenset[Relation] = frozenset()
        self._known: tuple[Relation, ...] = (n >= 1,)
        self._cited: frozenset[str] = frozenset()
        self._assume(tuple(hypotheses))

    def _assume(self, hypotheses: tuple[Relation, ...]) -> None:
        for hypothesis in hypotheses:
            _check_form(hypothesis)
            require_free(hypothesis, SAMPLE, "A hypothesis")
            self.vouch(hypothesis.left, hypothesis.right)
        self.hypotheses = tuple(dict.fromkeys((*self.hypotheses, *hypotheses)))
        self._assumed |= set(map(plain, hypotheses))
        self._known += tuple(map(plain, hypotheses))

    def assuming(self, *hypotheses: Relation) -> Self:
        """A context with more hypotheses. Its facts carry them, until a rule discharges them."""
        wider = copy(self)
        wider.existing = set(self.existing)
        wider._assume(hypotheses)
        return wider

    def ranging(self, parameter: Expr, *limits: Relation) -> Self:
        """A context in which `parameter` may take any real value within `limits`."""
        constrained = self.integers.union(*(hypothesis.free for hypothesis in self._assumed))
        if parameter.op != "var" or parameter.label in constrained:
            raise ProofError(f"{parameter} must be a real parameter that no hypothesis of this proof mentions.")
        return self.assuming(*limits)

    def know(self, *facts: Fact) -> None:
        """Let every later step and side condition use these facts."""
        for fact in facts:
            self.accept(fact)
            require_sure(fact, "A fact that every step may use")
            self._known += (plain(fact.relation),)
            self._cited |= fact.cited

    def accept(self, fact: Fact) -> None:
        """Refuse a fact that was not made by a rule, or was made under other hypotheses."""
        require_issued(fact)
        extra = [str(h) for h in fact.hypotheses if not self.assumes(h)]
        if extra := extra + [f"{name} is an integer" for name in sorted(fact.integers - self.integers)]:
            raise ProofError(f"{fact.relation} was proved assuming {', '.join(extra)}. Bring it in with use().")
        self.vouch(fact.relation.left, fact.relation.right, *(event.failure for event in fact.events))

    def assumes(self, hypothesis: Relation) -> bool:
        return plain(hypothesis) in self._assumed

    def require(self, *terms: Expr) -> None:
        """Refuse a term that is ill-formed or may not exist."""
        for term in map(unfold, terms):
            if term not in self.existing:
                sort(term)
                self.require(*term.args)
                check_exists(self, term)
                self.existing.add(term)

    def background(self, terms: Iterable[Expr]) -> list[Relation]:
        """What is known, for f and for each particular predictor in `terms`."""
        predictors = dict.fromkeys(member for term in terms for member in members(term))
        return [*self._known, *(relation for member in predictors for relation in _at(self._known, member))]

    def _objection(self, claim: Relation, premises: Sequence[Relation]) -> Objection | None:
        claim, *premises = map(plain, (claim, *premises))
        terms = [side for relation in (claim, *premises) for side in (relation.left, relation.right)]
        _check_form(claim)
        self.require(*terms)
        return objection(claim, premises, [*self.background(terms), *_mean_squares(terms)], self.integers)

    def follows(self, claim: Relation, premises: Sequence[Relation] = ()) -> bool:
        return self._objection(claim, premises) is None

    def check(self, claim: Relation, needed_by: str, premises: Sequence[Relation] = ()) -> None:
        """A side condition."""
        if why_not := self._objection(claim, premises):
            raise why_not.error(f"{needed_by} needs {claim}, which {why_not.text}")

    def derive(self, claim: Relation, by: Sequence[Fact] = (), reason: str = ARITHMETIC) -> Fact:
        """The rule of real arithmetic: `claim` follows from `by` and what is known, whatever its atoms are."""
        _check_form(claim)
        for fact in by:
            self.accept(fact)
        if why_not := self._objection(claim, [fact.relation for fact in by]):
            raise why_not.error(f"The step {claim} {why_not.text}")
        return self.issue(claim, reason, by)

    def issue(
        self,
        relation: Relation,
        reason: str,
        premises: Sequence[Fact] = (),
        *,
        events: Iterable[Event] | None = None,
        cited: Iterable[str] = (),
    ) -> Fact:
        """For rules only. The events are those of `premises`, unless `events` replaces them."""
        _check_form(relation)
        if events is None:
            events = (event for fact in premises for event in fact.events)
        events = tuple(dict.fromkeys(events))
        self.require(relation.left, relation.right, *(event.failure for event in events))
        rests_on = self._cited.union(cited, *(fact.cited for fact in premises))
        fact = Fact(relation, self.hypotheses, self.integers, events, rests_on, reason)
        ISSUED.add(fact)
        self.log.append(fact)
        return fact

    def vouch(self, *terms: Expr) -> None:
        """For rules only: the rule's own argument shows that these terms and their parts exist."""
        for term in map(unfold, terms):
            if term not in self.existing:
                self.existing.update(term.subterms())


def _check_form(relation: Relation) -> None:
    if not isinstance(relation, Relation) or relation.op not in COMPARISONS:
        raise ProofError(f"{relation!r} is not a relation. Write a <= b, a < b or a.eq(b).")
    if {sort(unfold(relation.left)), sort(unfold(relation.right))} != {REAL}:
        raise ProofError(f"{relation} compares things that are not numbers.")


def _mean_squares(terms: Iterable[Expr]) -> list[Relation]:
    """A mean square, such as a variance, is nonnegative. Expanding it by linearity would lose that."""
    averages = (part for term in terms for part in term.subterms() if part.op in AVERAGES)
    return [each >= 0 for each in averages if each.args[0].op == "pow" and each.args[0].args[1] is num(2)]


@lru_cache(maxsize=2**8)
def _at(known: tuple[Relation, ...], member: Expr) -> list[Relation]:
    instances = []
    for relation in known:
        if "f" in depends(relation.gap):
            with suppress(ProofError):  # what holds under an average over the sample says nothing of a fitted f
                instances.append(relation.map(lambda side: substitute(side, f=member)))
    return instances

"""The hypotheses that a proof about one sample works under, and the one place where its facts are made."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from typing import Self

from certbound.errors import ProofError
from certbound.formula import Expr, Relation, as_names
from certbound.kernel.lemmas import vectors
from certbound.kernel.reasoning.basics import assumed, conjuncts, generalised, normalised, together
from certbound.kernel.reasoning.matching import clauses
from certbound.kernel.reasoning.scope import EXISTENCE
from certbound.kernel.reasoning.special import Special
from certbound.kernel.sample.facts import Event, SampleFact, require_fact, require_free, require_sure
from certbound.kernel.sample.syntax import meaning
from certbound.kernel.steps import Reason
from certbound.logic import Term
from certbound.statements import in_logic
from certbound.statements.in_logic import VARYING, S
from certbound.statements.terms import SAMPLE, SCOPES, unfold
from certbound.trusted.logic import rules
from certbound.trusted.logic.meaning import conditions, holds
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem

ARITHMETIC = "arithmetic"
_NEEDS_MET: dict[Term, list[Theorem]] = {}  # proofs under the same hypotheses speak of the same terms
_MAY_BE_INFINITE = "{} may be infinite. Bound what it is taken of, over the class."
_NEEDS_DIMENSION = "{} needs a finite dimension. State dimension.eq(N) as a hypothesis."
_MISSING = {
    **dict.fromkeys(("Sup", "Rad"), _MAY_BE_INFINITE),
    **dict.fromkeys(("dimension", "norm"), _NEEDS_DIMENSION),
    **dict.fromkeys(
        ("E", "Cond", "ES", "ClassSum"), "{} may not exist. Bound what it averages, or state its value in a hypothesis."
    ),
    "argmin": "The minimum in {} may not be attained. That needs a finite class, or Kraft's inequality and a "
    "bounded term plus a penalty that grows with c(f).",
}


def closed(theorem: Theorem) -> Theorem:
    """`theorem` for every predictor, vertex, test point and sample that its assumptions leave free."""
    fixed = frozenset[Term]().union(*(each.free for each in theorem.assumptions))
    return generalised([each for each in (S, *VARYING) if each in theorem.formula.free - fixed], theorem)


def opened(theorem: Theorem, formula: Term) -> Theorem:
    """`theorem` at the usual variables. It is `formula`, for all values of those that it mentions."""
    for each in VARYING:
        theorem = rules.specialise(theorem, each) if each in formula.free else theorem
    return theorem


class Context:
    """Hypotheses, and the sure facts that side conditions may use. To state a hypothesis is to state that it exists."""

    def __init__(self, hypotheses: Iterable[Relation] = (), integers: Iterable[str] = ()) -> None:
        self.hypotheses: tuple[Relation, ...] = ()
        self.integers = as_names(integers) | {"n"}
        self.scope = Special(*map(assumed, in_logic.premises((), sorted(self.integers))))
        self._assume(tuple(hypotheses))

    def _assume(self, hypotheses: tuple[Relation, ...]) -> None:
        for hypothesis in hypotheses:
            formula = self.read(hypothesis)
            require_free(hypothesis, SAMPLE, "A hypothesis")
            whole = assumed(holds(in_logic.everywhere(hypothesis)))
            self.scope.know(whole, opened(whole, formula))
            self.vouch(opened(whole, formula))
        self.hypotheses = tuple(dict.fromkeys((*self.hypotheses, *hypotheses)))

    def assuming(self, *hypotheses: Relation) -> Self:
        """A context with more hypotheses. Its facts carry them, until a rule discharges them."""
        wider = copy(self)
        wider.scope = self.scope.branch()
        wider._assume(hypotheses)
        return wider

    def ranging(self, parameter: Expr, *limits: Relation) -> Self:
        """A context in which `parameter` may take any real value within `limits`."""
        constrained = self.integers.union(*(hypothesis.free for hypothesis in self.hypotheses))
        if parameter.op != "var" or parameter.label in constrained:
            raise ProofError(f"{parameter} must be a real parameter that no hypothesis of this proof mentions.")
        return self.assuming(*limits)

    def read(self, relation: Relation) -> Term:
        """What `relation` means. A refusal will show it, and its parts, as they were written."""
        if not isinstance(relation, Relation):
            raise ProofError(f"{relation!r} is not a relation. Write a <= b, a < b or a.eq(b).")
        formula = meaning(relation)
        if formula not in self.scope.names:
            self.scope.names[formula] = relation
            for part in relation.gap.subterms():
                if part.op in SCOPES or part.op in ("named", "var"):
                    self.scope.names.setdefault(normal(meaning(part)), part)
        return formula

    def know(self, *facts: SampleFact) -> None:
        """Let every later step and side condition use these facts."""
        for fact in facts:
            self.accept(fact)
            require_sure(fact, "A fact that every step may use")
            self.scope.know(fact.theorem, closed(fact.theorem), *self._norms_of_vertices(fact.relation))

    def accept(self, fact: SampleFact) -> None:
        """Refuse a fact that was made under other hypotheses."""
        require_fact(fact)
        own = set(map(meaning, self.hypotheses))
        extra = [str(each) for each in fact.hypotheses if meaning(each) not in own]
        if extra := extra + [f"{name} is an integer" for name in sorted(fact.integers - self.integers)]:
            raise ProofError(f"{fact.relation} was proved assuming {', '.join(extra)}. Bring it in with use().")
        self.vouch(*fact.needs)

    def vouch(self, *theorems: Theorem) -> None:
        """Remember what these theorems say, and above all that an average over the sample exists."""
        for theorem in theorems:
            if theorem.assumptions <= self.scope.knowledge.assumed:
                for part in map(self.scope.keep, conjuncts(theorem)):
                    if part.formula.op in EXISTENCE and normal(part.formula.args[0]) is normal(in_logic.sample_law):
                        self.scope.learn(*clauses(part))

    def require(self, *terms: Expr) -> tuple[Theorem, ...]:
        """That each of `terms` exists."""
        try:
            return tuple(self.need(each) for term in terms for each in conditions(meaning(term)))
        except ProofError:
            for part in (part for term in terms for part in unfold(term).subterms()):
                self._explain(part)
            raise

    def _explain(self, term: Expr) -> None:
        for each in conditions(meaning(term)):
            try:
                self.need(each)
            except ProofError as error:
                if term.op in _MISSING:
                    raise ProofError(_MISSING[term.op].format(term)) from None
                raise type(error)(f"To be defined, {term} needs more. {error}") from None

    def need(self, condition: Term) -> Theorem:
        earlier = _NEEDS_MET.setdefault(condition, [])
        for theorem in earlier:
            if theorem.assumptions <= self.scope.knowledge.assumed:
                return self.scope.keep(theorem)
        theorem = self.scope.attempt(condition) or self.scope.keep(self.scope.prove(condition))
        earlier += [] if theorem.cited else [theorem]
        return theorem

    def follows(self, claim: Relation) -> bool:
        with suppress(ProofError):
            return bool(self.derive(claim, [self.derive(each) for each in self.hypotheses]))
        return False

    def check(self, claim: Relation, needed_by: str, by: Sequence[SampleFact] = ()) -> Theorem:
        """A side condition."""
        try:
            return self.derive(claim, by).theorem
        except ProofError as error:
            text = str(error).removeprefix(f"The step {claim} ")
            raise type(error)(f"{needed_by} needs {claim}{', which' if text != str(error) else '.'} {text}") from None

    def derive(self, claim: Relation, by: Sequence[SampleFact] = (), reason: str | Reason = ARITHMETIC) -> SampleFact:
        """`claim` follows from `by` and what is known."""
        goal = self.read(claim)
        for fact in by:
            self.accept(fact)
        self.require(claim.left, claim.right)
        norms = self._norms_of_vertices(claim, *(fact.relation for fact in by))
        return self.issue(claim, reason, self.scope.prove(goal, [*(fact.theorem for fact in by), *norms]), premises=by)

    def _norms_of_vertices(self, *relations: Relation) -> list[Theorem]:
        parts = (part for each in relations for part in unfold(each.gap).subterms())
        return [self._of_vertex(part) for part in parts if part.op == "norm" and part.args[0].op == "vertex"]

    def _of_vertex(self, norm: Expr) -> Theorem:
        """Each norm of a vertex is its radius."""
        size, axis = meaning(norm.args[0]).args
        lemma = vectors.norm_of_unit if norm.label == 2 else vectors.other_norms_of_unit
        return self.restate(meaning(norm.eq(abs(norm.args[0].args[0]))), self.meet(lemma(size, axis.args[0])))

    def issue(
        self,
        relation: Relation,
        reason: str | Reason,
        *theorems: Theorem,
        premises: Sequence[SampleFact] = (),
        events: Iterable[Event] | None = None,
    ) -> SampleFact:
        """`relation`, which `theorems` all but say. The events are those of `premises`, unless they are given."""
        goal = self.read(relation)
        if events is None:
            events = (event for fact in premises for event in fact.events)
        self.vouch(*theorems)
        self.require(relation.left, relation.right)
        needs = tuple(map(self.need, conditions(goal)))
        theorem, source = self.restate(goal, *theorems), Reason("rule", reason) if isinstance(reason, str) else reason
        kept = tuple(dict.fromkeys(events))
        return SampleFact(theorem, source, relation, self.hypotheses, self.integers, kept, needs, str(source))

    def restate(self, goal: Term, *theorems: Theorem) -> Theorem:
        for part in (part for theorem in theorems for part in conjuncts(theorem)):
            if normal(part.formula) is normal(goal):
                return rules.convert(part, goal)
        with suppress(ProofError):
            return rules.convert(rules.decide(normal(goal), [*map(normalised, theorems)]), goal)
        return self.scope.prove(goal, theorems)

    def meet(self, lemma: Theorem, *reasons: object, count: int = -1) -> Theorem:
        return self.scope.meet(lemma, *reasons, count=count)

    def likely(self, fact: SampleFact, allowed: Expr, theorem: Theorem | None = None) -> Theorem:
        """That `fact`, or a `theorem` on its events, holds of the sample except with probability `allowed`."""
        self.check(fact.failure <= allowed, "To spend no more than the stated failure probability, it")
        events = [(event.good, event.likely) for event in fact.events]
        return self.scope.paid_for(in_logic.sample_law, meaning(allowed), S, theorem or fact.theorem, events)


def with_needs(fact: SampleFact) -> Theorem:
    """`fact` as a statement says it: its terms exist, and it holds."""
    return together(*fact.needs, fact.theorem)


def event_from(likely: Theorem, failure: Expr) -> tuple[Event, Theorem]:
    """The good event of a theorem Whp(...), and the assumption that the sample is in it."""
    good = likely.formula.args[2](S)
    return Event(good, failure, likely), assumed(good)

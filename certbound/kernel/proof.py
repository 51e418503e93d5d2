"""What an author writes a proof about one sample and one class with. It calls the rules, and records the steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, wraps
from typing import Any, Protocol, runtime_checkable

from certbound.errors import ProofError
from certbound.formula import Expr, Operand, Relation, as_relations, lift
from certbound.kernel.sample import averages, classical, logic, probability, vectors
from certbound.kernel.sample.context import ARITHMETIC, Context
from certbound.kernel.sample.facts import SampleFact as Fact
from certbound.kernel.steps import Reason, Step, caller, in_words
from certbound.statements import ES, Cond, E, Mean, depends, unfold
from certbound.statements.terms import POINT


@runtime_checkable
class HasFact(Protocol):
    """A finished chain, or a theorem."""

    def fact(self) -> Fact: ...


Ground = Fact | Relation | HasFact
Reasons = Ground | Sequence[Ground]


def _rule(rule: Callable[..., Fact]) -> Callable[..., Fact]:
    """A rule as a method. Its side conditions may use the facts in `by`."""

    @wraps(rule)
    def method(self: Proof, *arguments: Any, by: Reasons = (), **options: Any) -> Fact:
        scope = self._context.assuming()
        scope.know(*(known := self.facts(by)))
        given = [self.facts(each)[0] if isinstance(each, HasFact) else each for each in arguments]
        return self.show(
            rule(scope, *given, **options), by=[*(each for each in given if isinstance(each, Fact)), *known]
        )

    return method


class Proof:
    """The steps of one proof, under fixed hypotheses. Each method returns a checked fact or raises ProofError."""

    def __init__(self, hypotheses: Iterable[Relation] = (), integers: Iterable[str] = ()) -> None:
        self._context = Context(hypotheses, integers)
        self.steps: list[Step] = []
        # No author should have to say that the mean of a loss in [0, M] is in [0, M].
        for hypothesis in self._context.hypotheses:
            if POINT & depends(hypothesis.gap):
                for over in (E, Cond, Mean):
                    with suppress(ProofError):
                        self._context.know(averages.average(self._context, self._context.derive(hypothesis), over))

    def assuming(self, *hypotheses: Relation) -> Proof:
        """A part of this proof with more hypotheses, which `cases`, `integrate_tail` or `invert_kl` discharges."""
        part = copy(self)
        part._context = self._context.assuming(*hypotheses)
        return part

    def quietly(self) -> Proof:
        """A part of this proof whose steps are checked but not displayed."""
        part = self.assuming()
        part.steps = []
        return part

    def show(self, fact: Fact, reason: str = "", by: Sequence[Fact] = ()) -> Fact:
        """Add `fact` to the displayed steps. A tactic gives its own `reason` for the steps that it hid."""
        location, own = "{}:{}".format(*caller()), Reason("rule", reason) if reason else fact.source
        sources = tuple(dict.fromkeys([*[own] * (own.ref != ARITHMETIC), *(each.source for each in by)]))
        self.steps.append(step := Step(fact.as_statement(location), in_words(sources), location, reasons=sources))
        return replace(fact, source=Reason("step", step))

    def facts(self, reasons: Reasons) -> list[Fact]:
        """`reasons` as facts. A bare relation must follow by arithmetic."""
        listed = reasons if isinstance(reasons, Sequence) and not isinstance(reasons, str) else [reasons]
        return [self._as_fact(reason) for reason in listed]

    def _as_fact(self, reason: Ground) -> Fact:
        if isinstance(reason, Relation):
            return self.show(self._context.derive(reason))
        if isinstance(reason, Fact):
            return reason
        if not isinstance(reason, HasFact):
            raise ProofError(f"{reason!r} is not a reason. Give a fact, a relation, a chain or a theorem.")
        return reason.fact() if isinstance(reason, Calc) else logic.use(self._context, reason.fact())

    def know(self, *reasons: Ground) -> None:
        """Let every later step and side condition use these facts, which must hold for every sample."""
        for reason in reasons:
            self._context.know(self._as_fact(reason))

    def have(self, claim: Relation, by: Reasons = ()) -> Fact:
        """`claim`, by arithmetic and the linearity of averages. Pointwise reasons are averaged as `claim` needs."""
        given = self.facts(by)
        given += self._unbiased_means([fact.relation for fact in given])
        premises = [premise for fact in given for premise in self._averaged(fact, claim)]
        return self.show(self._context.derive(claim, premises), by=given)

    def _unbiased_means(self, reasons: Sequence[Relation]) -> list[Fact]:
        """ES(Mean(g)) == E(g) wherever a rule such as `markov` has left the former, and no reason gives its value."""
        parts = dict.fromkeys(part for reason in reasons for part in unfold(reason.gap).subterms())
        valued, found = {unfold(reason.left) for reason in reasons}, []
        for part in parts:
            if part.op == "ES" and part.args[0].op == "Mean" and part not in valued:
                with suppress(ProofError):
                    found.append(self.unbiased(part.args[0].args[0]))
        return found

    def _averaged(self, fact: Fact, claim: Relation) -> list[Fact]:
        if not isinstance(claim, Relation):
            return [fact]
        remaining = depends(claim.gap)
        gone = depends(fact.relation.gap) - remaining
        operators = {part.op for part in unfold(claim.gap).subterms()}
        averaged = []
        for over in ((Cond,) if "X" in remaining else (E, Mean)) if gone & POINT else (ES,) if "S" in gone else ():
            if over.__name__ in operators:
                with suppress(ProofError):
                    averaged.append(averages.average(self._context, fact, over))
        return averaged or [fact]

    def use(self, theorem: Fact | HasFact, by: Reasons = (), **values: Operand) -> Fact:
        """`theorem` with `values` for its parameters, and for `loss`. Its hypotheses must follow here, from `by`."""
        source = theorem.fact() if isinstance(theorem, HasFact) else theorem
        given = self.facts(by)
        return self.show(logic.use(self._context, source, given, **values), by=given)

    def calc(self, start: Operand) -> Calc:
        """Begin a chain: `p.calc(a).le(b, by=...).eq(c)`."""
        return Calc(self, lift(start))

    at = _rule(logic.at)
    replace_equals = _rule(logic.replace_equals)
    minimiser = _rule(logic.minimiser)
    below_sup = _rule(logic.below_sup)
    take_sup = _rule(logic.take_sup)
    cases = _rule(logic.cases)
    average = _rule(averages.average)
    tower = _rule(averages.tower)
    unbiased = _rule(averages.unbiased)
    variance_of_mean = _rule(averages.variance_of_mean)
    chernoff = _rule(averages.chernoff)
    markov = _rule(probability.markov)
    union = _rule(probability.union)
    union_in_expectation = _rule(probability.union_in_expectation)
    average_despite = _rule(probability.average_despite)
    integrate_tail = _rule(probability.integrate_tail)
    invert_kl = _rule(probability.invert_kl)
    norm_squared = _rule(vectors.norm_squared)
    holder = _rule(vectors.holder)
    normal_equations = _rule(vectors.normal_equations)
    split_rademacher = _rule(classical.split_rademacher)
    mcdiarmid = _rule(classical.mcdiarmid)
    symmetrise = _rule(classical.symmetrise)
    contract = _rule(classical.contract)
    hilbert_rademacher = _rule(classical.hilbert_rademacher)
    hilbert_deviation = _rule(classical.hilbert_deviation)
    hoeffding_given_inputs = _rule(classical.hoeffding_given_inputs)
    hull = _rule(classical.hull)
    massart = _rule(classical.massart)
    maximal_deviation = _rule(classical.maximal_deviation)


@dataclass(frozen=True)
class Calc:
    """A chain of relations. It can stand wherever a fact can, for the relation between its two ends."""

    proof: Proof
    start: Expr
    links: tuple[Fact, ...] = ()
    shown: tuple[Step, ...] = ()

    @property
    def end(self) -> Expr:
        return self.links[-1].relation.right if self.links else self.start

    def le(self, right: Operand, by: Reasons = ()) -> Calc:
        return self._extend("<=", right, by)

    def lt(self, right: Operand, by: Reasons = ()) -> Calc:
        return self._extend("<", right, by)

    def eq(self, right: Operand, by: Reasons = ()) -> Calc:
        return self._extend("==", right, by)

    def _extend(self, op: str, right: Operand, by: Reasons) -> Calc:
        link = self.proof.have(Relation(self.end, op, lift(right)), by)
        steps = self.proof.steps
        shown = (*self.shown, replace(steps.pop(), kind="link", continues=bool(self.links)))
        # The reasons for a link are displayed first, so that the chain stays in one piece.
        steps[:] = [*(step for step in steps if step not in shown), *shown]
        return Calc(self.proof, self.start, (*self.links, link), shown)

    def fact(self) -> Fact:
        return replace(logic.chain(self.proof._context, self.links), source=Reason("step", self.shown[-1]))


@cache
def lemma(claim: str, *assume: str, integers: tuple[str, ...] = ()) -> Fact:
    """A claim about real numbers, proved once. `use` puts any terms in place of its variables."""
    (relation,) = as_relations(claim)
    return logic.of_reals(relation, as_relations(list(assume)), integers, ARITHMETIC)

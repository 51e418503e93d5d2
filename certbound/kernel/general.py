"""What an author writes a proof of a general statement with. It calls the search, and records the steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

from certbound.errors import InputError, ProofError
from certbound.kernel.lemmas import sizes, tails, totals
from certbound.kernel.reasoning import basics
from certbound.kernel.reasoning.lemma import ORIGINS, with_arity
from certbound.kernel.reasoning.matching import clauses
from certbound.kernel.reasoning.scope import EXISTENCE, Reasons, arity
from certbound.kernel.reasoning.standard import Standard
from certbound.kernel.reasoning.work import apart, limited
from certbound.kernel.steps import Kind, Reason, Step, caller, in_words
from certbound.logic import All, Bool, E, Fn, Nat, Real, Sum, Sup, Term, Total, adapted, lift, named
from certbound.logic.text import adapted_process, is_adaptedness, name_of
from certbound.results import as_mathematics
from certbound.statements import Statement
from certbound.trusted.logic import rules
from certbound.trusted.logic.meaning import conditions, holds
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import A, abstract, fit, make


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """Something proved. If it is about all values of some variables, or about a good event, call it with values."""

    theorem: Theorem
    source: Reason

    @property
    def formula(self) -> Term:
        return self.theorem.formula

    def __call__(self, *values: Any) -> Fact:
        return Fact(basics.instance(self.theorem, *values), self.source)

    def __repr__(self) -> str:
        return str(essence(self.formula))

    _repr_latex_ = as_mathematics


def essence(formula: Term) -> Term:
    """`formula` without the existence of its averages and suprema, which a reader takes for granted."""
    while formula.op == "and" and _is_existence(formula.args[0]):
        formula = formula.args[1]
    return formula


def _is_existence(formula: Term) -> bool:
    return all(map(_is_existence, formula.args)) if formula.op == "and" else formula.op in EXISTENCE


@dataclass
class _Draft:
    """What is gathered for a step while it is being proved."""

    reasons: list[Reason] = field(default_factory=list)
    fixed: dict[Term, None] = field(default_factory=dict)
    given: dict[Term, None] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)


class GeneralProof:
    """The steps of one proof, under fixed hypotheses. Each method returns a checked fact or raises ProofError."""

    def __init__(self, hypotheses: Iterable[Term] = ()) -> None:
        self.steps: list[Step] = []
        self.scope = Standard()
        self._local: tuple[Any, ...] = ()
        self._hypotheses: dict[Term, Fact] = {}
        self._assume(hypotheses)

    def _assume(self, hypotheses: Iterable[Term]) -> None:
        for hypothesis in hypotheses:
            self._hypotheses[hypothesis] = Fact(rules.assume(holds(hypothesis)), Reason("hypothesis", hypothesis))
            self.scope.know(self._hypotheses[hypothesis].theorem)

    def _branch(self) -> Self:
        part = copy(self)
        part.scope, part._hypotheses = self.scope.branch(), dict(self._hypotheses)
        return part

    def assuming(self, *hypotheses: Any) -> Self:
        """A part of this proof with more hypotheses. `cases`, or a claim that has them as premises, discharges them."""
        part = self._branch()
        part._assume(hypotheses)
        part._local += hypotheses
        return part

    def quietly(self) -> Self:
        """A part of this proof whose steps are checked but not displayed."""
        part = self._branch()
        part.steps = []
        return part

    def _fact(self, reason: Any) -> Fact:
        if isinstance(reason, Theorem):
            source = Reason("rule", ORIGINS[reason]) if reason in ORIGINS else Reason.quoting(reason.formula)
            return Fact(reason, source)
        if isinstance(reason, Term):
            return self._hypotheses.get(reason) or GeneralProof.have(self, reason)
        if isinstance(reason, Fact):
            return reason
        if isinstance(reason, Chain):
            return reason.fact()
        if not hasattr(reason, "general_fact"):
            raise ProofError(f"{reason!r} is not a reason. Give a fact, a formula, a chain or a theorem.")
        return GeneralProof.use(self, reason)

    def _resolved(self, by: Reasons, draft: _Draft, assumed: frozenset[Term]) -> Reasons:
        """`by` as the search takes it. What it cites, and the steps that its functions make, go to `draft`."""
        if by is None or isinstance(by, list | tuple):
            return [self._resolved(each, draft, assumed) for each in by or ()]
        if isinstance(by, Fact | Term) or not callable(by) or hasattr(by, "general_fact"):
            fact = self._fact(by)
            draft.reasons.append(fact.source)
            return fact.theorem

        def script(*values: Term) -> Reasons:
            draft.fixed.update(dict.fromkeys(values))
            new = self.scope.knowledge.assumed - assumed - basics.EVENTS.keys()
            draft.given.update(dict.fromkeys(map(essence, sorted(new, key=lambda each: each.key))))
            outer, self.steps = self.steps, draft.steps
            try:
                with apart():
                    return self._resolved(by(*values), draft, assumed)
            finally:
                self.steps = outer

        return with_arity(arity(by), script)

    def _step(
        self,
        run: Callable[..., Theorem],
        *by: Reasons,
        claim: Term | None = None,
        kind: Kind = "have",
        rule: Any = None,
        note: str = "",
    ) -> Fact:
        draft = _Draft([] if rule is None else [rule if isinstance(rule, Reason) else Reason("rule", rule)])
        resolved = [self._resolved(each, draft, self.scope.knowledge.assumed) for each in by]
        with limited(f"by {rule or 'those reasons'}" if claim is None else claim):
            theorem = run(*resolved)
        self._remember(theorem)
        location, reasons = "{}:{}".format(*caller()), tuple(dict.fromkeys(draft.reasons))
        given = (*self._local, *draft.given)
        shown = Statement(location, essence(theorem.formula) if claim is None else claim)
        step = Step(
            shown, in_words(reasons), location, False, kind, reasons, given, (*draft.fixed,), (*draft.steps,), note
        )
        self.steps.append(step)
        return Fact(theorem, Reason("step", step))

    def _remember(self, theorem: Theorem) -> None:
        """That an average or a supremum exists never has to be said twice."""
        if theorem.assumptions <= self.scope.knowledge.assumed:
            self.scope.learn(*(each for each in clauses(theorem) if each.conclusion.op in EXISTENCE))

    def fact(self, formula: Term) -> Fact:
        """A hypothesis, or a premise that is known here, so that it can be called with values."""
        if formula in self._hypotheses:
            return self._hypotheses[formula]
        return Fact(self.scope.prove(holds(formula)), Reason("hypothesis", formula))

    def know(self, *reasons: Any) -> None:
        """Let every later step and side condition use these facts."""
        self.scope.know(*(self._fact(reason).theorem for reason in reasons))

    def have(self, claim: Any, by: Reasons = (), note: str = "") -> Fact:
        """`claim`, and that its terms exist. A function in `by` is called with the variables that `claim` binds."""
        if not isinstance(claim, Term) or claim.sort != Bool:
            raise InputError(f"{claim!r} is not a formula. Write a <= b, a < b or a.eq(b).")
        assumed = sorted(self.scope.knowledge.assumed, key=lambda each: each.key)
        try:
            return self._step(lambda reasons: self.scope.prove(holds(claim), reasons), by, claim=claim, note=note)
        except ProofError as error:
            error.step = error.step or (*assumed, claim)
            raise

    def use(self, theorem: Any, by: Reasons = (), note: str = "", **values: Any) -> Fact:
        """`theorem` with `values` for its variables. Its hypotheses must follow here, from `by`."""
        fact = theorem.general_fact() if hasattr(theorem, "general_fact") else self._fact(theorem)
        # A good event stays assumed: the probability bound that rests on it pays for it.
        events = (fact.theorem.assumptions & basics.EVENTS.keys()) if fact.source.kind != "theorem" else set()
        premises = sorted(fact.theorem.assumptions - events, key=lambda each: each.key)
        implication = basics.discharged(premises, fact.theorem)
        free = {name_of(each): each for each in implication.formula.free}
        if unknown := sorted(values.keys() - free.keys()):
            raise ProofError(
                f"{fact.source} has no variable {unknown[0]}. It has {', '.join(sorted(free))}.{_other_form(theorem)}"
            )
        terms, sorts = fit([free[name].sort for name in values], list(values.values()))
        implication = rules.instantiate(
            implication, {free[name]: term for name, term in zip(values, terms, strict=True)}, sorts
        )
        # A declared theorem keeps the premises that are part of its claim.
        count = len(premises) if fact.source.kind == "theorem" else -1

        def met(reasons: Reasons) -> Theorem:
            with self.scope.local():
                theorems, scripts = self.scope.theorems(reasons)
                self.scope.know(*theorems, as_reasons=True)
                return self._met(implication, count, scripts, fact.source)

        return self._step(met, by, kind="use", rule=fact.source, note=note)

    def _met(self, implication: Theorem, count: int, scripts: list[Any], source: Reason) -> Theorem:
        while implication.formula.op == "implies" and count:
            premise, count = implication.formula.args[0], count - 1
            proof, errors = self.scope.attempt(premise), []
            for by in [] if proof else [*([script] for script in scripts), []][:: 1 if scripts else -1]:
                try:
                    proof = self.scope.prove(premise, by)
                    break
                except (ProofError, InputError) as error:
                    errors.append(error)
            if proof is None:
                first = errors[0] if isinstance(errors[0], ProofError) else errors[-1]
                raise type(first)(f"Using {source} needs {essence(premise)}. {self._not_adapted(premise) or first}")
            implication = rules.apply(implication, proof)
        return implication

    def _not_adapted(self, premise: Term) -> str:
        """The usual reason why a process is not known to be adapted: one of those it is made of is not."""
        if not is_adaptedness(premise := essence(premise)):
            return ""
        process = adapted_process(premise)
        past = process.sort.args[1].args[0]
        parts = [x for x in process.free if x.sort.args[:1] == (Nat,) and x.sort.args[1].args[:1] == (past,)]
        missing = sorted(f"adapted({part})" for part in parts if not self.scope.attempt(adapted(part)))
        return f"Add the hypothesis {' and '.join(missing)}." if missing else ""

    def calc(self, start: Any) -> Any:
        """Begin a chain: `p.calc(a).le(b, by=...).eq(c)`."""
        return Chain(self, lift(start))

    def _throughout(self, binder: Term, relation: Any, by: Reasons, rule: str) -> Fact:
        return self._step(lambda reasons: self.scope.throughout(binder, relation, reasons), by, rule=rule)

    def average(self, law: Any, relation: Any = None, by: Reasons = ()) -> Fact:
        """From a relation at each point to one between averages. Between 0 and an integrable function is integrable."""
        return self._throughout(E(law, lambda x: 0), relation, by, "monotonicity")

    def summed(self, count: Any, relation: Any, by: Reasons = ()) -> Fact:
        """From a relation at each i < count to one between sums."""
        return self._throughout(Sum(count, lambda i: 0), relation, by, "summation")

    def totalled(self, relation: Any, by: Reasons = ()) -> Fact:
        """From a relation at each member of a countable set to one between the sums over it."""
        relation = lift(relation, Fn(A, Bool))
        return self._throughout(Total(lambda x=relation.sort.args[0]: 0), relation, by, "summation")

    def supremum(self, relation: Any, by: Reasons = (), where: Any = None) -> Fact:
        """From f(x) <= g(x) at each x to Sup f <= Sup g, or to Sup f <= g if g is free of x."""
        relation = lift(relation, Fn(A, Bool))
        return self._throughout(Sup(lambda x=relation.sort.args[0]: 0, where), relation, by, "supremum")

    def at_most_sup(self, values: Any, point: Term, where: Any = None, by: Reasons = ()) -> Fact:
        """values(point) <= Sup(values)."""
        top = Sup(lift(values, Fn(point.sort, Real)), where)
        return self._step(
            lambda reasons: self.scope.meet(sizes.below_sup(*top.args, point), reasons, reasons), by, rule="supremum"
        )

    def equal(self, first: Any, second: Any, by: Reasons = ()) -> Fact:
        """Two functions agree at every point, so each can stand for the other."""
        return self._step(lambda reasons: self.scope.equal(lift(first), second, reasons), by, rule="extensionality")

    def union_bound(self, each: Any) -> Fact:
        """From a good event for each i < n, or for each member of a countable set, to one event that serves all."""

        def joined(theorem: Theorem) -> Theorem:
            events = basics.conjuncts(theorem)[-1]
            if events.formula.op not in ("Below", "All"):
                raise ProofError(f"{events.formula} is not about each i < n or each member of a set.")
            *count, claim = events.formula.args
            member = basics.new_variable(claim)
            with self.scope.local():
                for length in count:
                    self.scope.assume(member < length)
                one = self.scope.meet(basics.instance(events, member), count=len(count))
            likely = basics.conjuncts(one)[-1]
            law, cost, good = basics.event_in(likely)
            union = tails.finite_union if count else totals.countable_union
            everywhere = rules.generalise(member, basics.discharged([member < length for length in count], likely))
            return self.scope.meet(union(law, *count, abstract(member, cost), abstract(member, good)), everywhere)

        return self._step(joined, each, rule="the union bound")

    def induct(self, claim: Any, base: Reasons = (), step: Reasons = ()) -> Fact:
        """For all k, claim(k). The reasons in `step` may be functions of k, and claim(k) is known there."""
        shown = All(lambda k=Nat: claim(k))
        return self._step(
            lambda *reasons: self.scope.induct(lambda k: holds(claim(k)), *reasons),
            base,
            step,
            claim=shown,
            kind="induct",
            rule="induction",
        )

    def witness(self, claim: Term, value: Any, by: Reasons = ()) -> Fact:
        """`claim`, which says that something exists, because `value` will do."""
        return self._step(lambda reasons: self.scope.witness(holds(claim), value, reasons), by, claim=claim)

    def obtain(self, name: str, existence: Any, latex: str = "") -> tuple[Term, Fact]:
        """A name for something that is known to exist, and the fact that it has its property."""
        fact = self._fact(existence)
        found = basics.conjuncts(fact.theorem)[-1]
        if not basics.is_existential(found.formula):
            raise ProofError(f"{fact} does not say that something exists.")
        value, theorem = basics.example(found)
        value = named(name, latex or name, value)
        if found.formula.op == "Exists":
            theorem = rules.convert(theorem, found.formula.args[0](value))
        self.scope.know(theorem)  # a formula that mentions the value has a meaning only if it has the property
        return value, self._step(lambda _: theorem, fact, kind="let")

    def for_all(self, fact: Any, *variables: Term) -> Fact:
        """`fact` for all values of variables that no hypothesis mentions."""
        return self._step(lambda theorem: basics.generalised(variables, theorem), fact)

    def cases(self, condition: Any, if_so: Any, if_not: Any) -> Fact:
        """What holds assuming `condition`, and also assuming that it fails, holds."""

        def both(one: Theorem, other: Theorem) -> Theorem:
            denials = (each for each in other.assumptions - self.scope.knowledge.assumed)
            parts = [basics.discharged([holds(condition)], one), basics.discharged(list(denials), other)]
            parts += [self.scope.condition(need) for need in conditions(condition)]
            return rules.decide(normal(one.formula), [*map(basics.normalised, parts)], "general")

        first = self._fact(if_so)
        return self._step(
            lambda *two: rules.convert(both(*two), first.formula), first, if_not, kind="case", rule="cases"
        )

    def unfold(self, term: Term) -> Fact:
        """The definition of a term such as Sum, Run or Rademacher, as an equation."""
        return self._step(lambda: rules.definition(term), rule="definition")


def _other_form(theorem: Any) -> str:
    if not hasattr(theorem, "statement") or theorem.statement.kind in ("general", "real"):
        return ""
    return " It is about one sample and one class: for any law, see the catalogue's classical theorems."


@dataclass(frozen=True)
class Chain:
    """A chain of relations. It can stand wherever a fact can, for the relation between its two ends."""

    proof: GeneralProof
    start: Term
    end: Term | None = None
    links: tuple[tuple[str, Fact, Step], ...] = ()

    def le(self, right: Any, by: Reasons = (), note: str = "") -> Chain:
        return self._extend("le", right, by, note)

    def lt(self, right: Any, by: Reasons = (), note: str = "") -> Chain:
        return self._extend("lt", right, by, note)

    def eq(self, right: Any, by: Reasons = (), note: str = "") -> Chain:
        return self._extend("eq", right, by, note)

    def _extend(self, op: str, right: Any, by: Reasons, note: str) -> Chain:
        steps, right = self.proof.steps, lift(right)
        link = self.proof.have(make(op, self.start if self.end is None else self.end, right), by, note)
        links = (*self.links, (op, link, replace(steps.pop(), kind="link", continues=bool(self.links))))
        # The reasons for a link are displayed first, so that the chain stays in one piece.
        shown = [step for *_, step in links]
        steps[:] = [*(step for step in steps if step not in shown), *shown]
        return Chain(self.proof, self.start, right, links)

    def fact(self) -> Fact:
        if self.end is None:
            raise ProofError("A chain needs at least one link.")
        op = next(op for op in ("lt", "le", "eq") if any(op == link[0] for link in self.links))
        theorem = rules.decide(make(op, self.start, self.end), [fact.theorem for _, fact, _ in self.links])
        return Fact(theorem, Reason("step", self.links[-1][2]))

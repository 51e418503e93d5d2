"""What is known at a point of a proof, and the search that proves a goal from it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import signature
from math import inf
from typing import Any, Self

from certbound.errors import InputError, ProofError, UndecidedStep
from certbound.kernel.reasoning.arithmetic import Step
from certbound.kernel.reasoning.basics import (
    FALSE,
    assumed,
    axiom,
    by_contradiction,
    discharged,
    event_of,
    exposed,
    given,
    instance,
    is_existential,
    new_variable,
    together,
)
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import Clause, clauses, targets_in
from certbound.kernel.reasoning.refusals import Refusal, Unknown, explained
from certbound.kernel.reasoning.work import limited, spend
from certbound.logic import And, Bool, Implies, Nat, Sort, Term
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.meaning import conditions
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import body_of, fresh

# A theorem, a formula to prove first, a function of the goal's variables that returns reasons, or a list of reasons.
Reasons = Any
EXISTENCE = frozenset({"Integrable", "Summable", "HasSup"})
_ROUNDS, _DEEPEST = 2, 3
# How many side conditions may be tried for one that is needed, and for one search for further facts.
_TRIES_A_CONDITION, _TRIES_A_SEARCH = 600, 120


def is_compound(formula: Term) -> bool:
    """Whether a plain formula needs more than arithmetic."""
    if formula.op in ("and", "implies", "not"):
        return any(map(is_compound, formula.args))
    return formula.op == "All" or formula.op in EXISTENCE


@dataclass(frozen=True)
class Knowledge:
    """Facts, of which `reasons` are those given for the step at hand."""

    facts: tuple[Clause, ...] = ()
    reasons: tuple[Clause, ...] = ()
    assumed: frozenset[Term] = frozenset()
    failed: set[Term] = field(default_factory=set)
    wider: dict[object, Knowledge] = field(default_factory=dict)  # kept, so that what failed there is not tried again

    @cached_property
    def without_reasons(self) -> Knowledge:
        return replace(self, reasons=(), wider={}) if self.reasons else self

    @cached_property
    def by_form(self) -> dict[Term, Theorem]:
        return {normal(fact.theorem.formula): fact.theorem for fact in self.facts if not fact.variables}


class Scope:
    """Logic and arithmetic. Subclasses add what needs lemmas, which are themselves proved in a scope."""

    def __init__(self, *theorems: Theorem) -> None:
        self.knowledge = Knowledge()
        self.names: dict[Term, object] = {}  # how the author wrote each atom
        self.frugal = False  # whether a theorem must inherit only from the facts that it needs
        self._found: dict[Term, list[Theorem]] = {}
        self._digging = 0
        self._tries_left = inf
        self._attempts: tuple[Term, ...] = ()
        self.know(*theorems)

    def branch(self) -> Self:
        return copy(self)

    @contextmanager
    def local(self) -> Iterator[None]:
        """What is learnt inside is forgotten after."""
        before = self.knowledge
        try:
            yield
        finally:
            self.knowledge = before

    def know(self, *theorems: Theorem, as_reasons: bool = False) -> None:
        old = self.knowledge
        parts = dict.fromkeys(clause for theorem in theorems for clause in clauses(theorem))
        new = tuple(clause for clause in parts if clause not in (old.reasons if as_reasons else old.facts))
        if (new, as_reasons) in old.wider:
            self.knowledge = old.wider[new, as_reasons]
        elif new:
            premises = old.assumed.union(*(theorem.assumptions for theorem in theorems))
            reasons = old.reasons + new * as_reasons
            self.knowledge = Knowledge(tuple(dict.fromkeys(old.facts + new)), reasons, premises)
            old.wider[new, as_reasons] = self.knowledge
            for theorem in (*theorems, *(fact.theorem for fact in new if fact.conclusion.op in EXISTENCE)):
                self.keep(theorem)

    def learn(self, *facts: Clause) -> None:
        if new := tuple(fact for fact in facts if fact not in self.knowledge.facts):
            self.knowledge = Knowledge(self.knowledge.facts + new, self.knowledge.reasons, self.knowledge.assumed)

    def assume(self, formula: Term) -> Theorem:
        self.know(theorem := assumed(formula), as_reasons=True)
        return theorem

    def keep(self, theorem: Theorem) -> Theorem:
        kept = self._found.setdefault(normal(theorem.formula), [])
        if not any(each.assumptions <= theorem.assumptions and each.cited <= theorem.cited for each in kept):
            kept.append(theorem)
        return theorem

    def recall(self, goal: Term) -> Theorem | None:
        """`goal`, if it is a known fact or a side condition that was proved before."""
        reasons = (each.theorem for each in self.knowledge.reasons)
        found = (each for each in self._found.get(normal(goal), ()) if each.assumptions <= self.knowledge.assumed)
        theorem = min(found, key=lambda each: len(each.cited), default=None)
        if theorem is not None and theorem.cited and not any(theorem.cited <= each.cited for each in reasons):
            theorem = None
        theorem = theorem or self.knowledge.by_form.get(normal(goal))
        return theorem and rules.convert(theorem, goal)

    def theorems(self, reasons: Reasons) -> tuple[list[Theorem], list[Callable[..., Reasons]]]:
        """`reasons` as theorems, and the functions among them."""
        if reasons is None or isinstance(reasons, list | tuple):
            parts = [self.theorems(reason) for reason in reasons or ()]
            return [t for found, _ in parts for t in found], [script for _, scripts in parts for script in scripts]
        if isinstance(reasons, Theorem | Term):
            return [reasons if isinstance(reasons, Theorem) else self.prove(reasons)], []
        if hasattr(reasons, "theorem"):
            return [reasons.theorem], []
        if not callable(reasons):
            raise ProofError(f"{reasons!r} is not a reason. Give a fact, a formula, a chain or a theorem.")
        return [], [reasons]

    def prove(self, goal: Term, by: Reasons = (), *, quickly: bool = False) -> Theorem:
        """`goal`. A function in `by` is called with the goal's first variables, once their premises are known."""
        if not isinstance(goal, Term) or goal.sort != Bool:
            raise InputError(f"{goal!r} is not a formula. Write a <= b, a < b or a.eq(b).")
        with self.local(), limited(self.names.get(goal, goal)):
            theorems, scripts = self.theorems(by)
            self.know(*theorems, as_reasons=True)
            return self._prove(goal, scripts, (), quickly)

    def condition(self, goal: Term) -> Theorem:
        """A side condition, which gets little work and is remembered."""
        if known := self.recall(goal):
            return known
        if goal in self._attempts or goal in self.knowledge.failed or len(self._attempts) > 2 * _DEEPEST:
            raise Unknown(goal)
        if self._tries_left <= 0:
            raise Unknown(goal)
        self._tries_left -= 1
        before, frugal = self._attempts, self.frugal
        self._attempts = (*before, goal)
        self.frugal = frugal or any(fact.theorem.cited for fact in self.knowledge.facts)
        try:
            with self.local(), limited(goal), self._rationed(_TRIES_A_CONDITION):
                self.knowledge = self.knowledge.without_reasons
                return self.keep(self._prove(goal, [], (), quickly=True))
        except ProofError:
            self.knowledge.failed.update([] if before or self._tries_left <= 0 else [goal])
            raise
        finally:
            self._attempts, self.frugal = before, frugal

    @contextmanager
    def _rationed(self, tries: int) -> Iterator[None]:
        """Keeps one line of the search from using up the whole step's work."""
        before = self._tries_left
        self._tries_left = allowed = min(before, tries)
        try:
            yield
        finally:
            self._tries_left = before - (allowed - self._tries_left)

    def attempt(self, goal: Term) -> Theorem | None:
        with suppress(ProofError):
            return self.condition(goal)
        return None

    def meet(self, implication: Theorem, *reasons: Reasons, quickly: bool = False, count: int = -1) -> Theorem:
        """The conclusion of `implication`. Its premises, or the first `count`, are proved, each from its reasons."""
        waiting = iter(reasons)
        while implication.formula.op == "implies" and count:
            implication = given(implication, self._premise(implication.formula.args[0], next(waiting, None), quickly))
            count -= 1
        return implication

    def _premise(self, premise: Term, by: Reasons, quickly: bool) -> Theorem:
        if isinstance(by, Theorem) and plain(by.formula) is plain(premise):
            return by
        if by is None or by == ():
            return self.condition(premise) if quickly else self.attempt(premise) or self.prove(premise)
        return self.prove(premise, by, quickly=quickly)

    def _prove(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        spend(5)
        shape = exposed(goal)
        if not scripts and (known := self.recall(goal)):
            return known
        if shape.op == "implies" and (scripts or is_compound(plain(goal)) or goal.op != "or"):
            with self.local():
                self.assume(shape.args[0])
                conclusion = self._prove(shape.args[1], scripts, bound, quickly)
            return rules.convert(discharged([shape.args[0]], conclusion), goal)
        with self.local():
            if ready := [script for script in scripts if arity(script) <= len(bound)]:
                theorems, more = self.theorems([script(*bound[: arity(script)]) for script in ready])
                self.know(*theorems, as_reasons=True)
                return self._prove(goal, [*(s for s in scripts if s not in ready), *more], bound, quickly)
            if shape.op == "All":
                variable = new_variable(shape.args[0])
                there = self._prove(shape.args[0](variable), scripts, (*bound, variable), quickly)
                if any(variable in each.free for each in there.assumptions):
                    raise ProofError(
                        f"The proof of {goal} uses a good event that depends on {variable}. "
                        "One event must serve every value: take a union bound first."
                    )
                return rules.convert(rules.generalise(variable, there), goal)
            if shape.op == "and" and (scripts or not quickly or is_compound(plain(goal)) or _has_event(shape)):
                return rules.convert(self._conjunction(shape, scripts, bound, quickly), goal)
            if shape.op == "eq" and shape.args[0].sort == Bool and any(map(is_compound, plain(shape).args)):
                ways = (Implies(*order) for order in (shape.args, shape.args[::-1]))
                return rules.decide(goal, [self._prove(way, scripts, bound, quickly) for way in ways])
            if shape.op == "not" and is_compound(plain(goal)):
                return rules.convert(self._denial(shape.args[0], quickly), goal)
            return rules.convert(self.atomic(goal, scripts, bound, quickly), goal)

    def equal(self, first: Term, second: Any, by: Reasons = (), *, quickly: bool = False) -> Theorem:
        """Two functions agree at every point, so they are equal."""
        return self.meet(axiom("extensionality", first, second), by, quickly=quickly)

    def induct(self, claim: Any, base: Reasons = (), step: Reasons = ()) -> Theorem:
        """For all k, claim(k). The reasons in `step` may be functions of k, and claim(k) is known there."""
        k = fresh(Nat, "k")
        return rules.generalise(k, self.meet(axiom("induction", claim, k), base, step, count=2))

    def witness(self, goal: Term, value: Any, by: Reasons = ()) -> Theorem:
        """That something exists, since `value` will do."""
        denial = plain(goal).args[0]
        denied = instance(assumed(denial), value)
        wanted = goal.args[0](value) if goal.op == "Exists" else ~denied.formula
        absurdity = rules.decide(FALSE, [denied, self.prove(wanted, by)])
        return rules.convert(by_contradiction(denial, absurdity), goal)

    def _conjunction(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        first, second = goal.args
        gives_meaning = _is_side_condition(first) or (bool(scripts) and first is And(*conditions(second)))
        for_first = scripts if _binds(first) and not gives_meaning else []
        for_second = scripts if _binds(second) or not for_first else []
        if left := None if for_first else self.attempt(first):
            self.know(left)
        elif _is_side_condition(first) and not quickly:
            # Proving a relation between averages can show that they exist.
            try:
                self.know(right := self._prove(second, for_second, bound, quickly))
            except ProofError:
                if not for_second:  # with no reasons for each point, a term that may not exist is the likelier fault
                    self._prove(first, [], bound, quickly)
                raise
            return together(self._prove(first, [], bound, quickly), right)
        else:
            self.know(left := self._prove(first, for_first, bound, quickly))
        return together(left, self._prove(second, for_second, bound, quickly))

    def _denial(self, denied: Term, quickly: bool) -> Theorem:
        if exposed(denied).op == "not":
            return self._prove(exposed(denied).args[0], [], (), quickly)
        with suppress(ProofError):
            return self.arithmetic(~denied, quickly=True)
        self.assume(denied)
        try:
            return by_contradiction(denied, self.arithmetic(FALSE, quickly))
        except ProofError as error:
            hint = " Give an example with witness()." if is_existential(~denied) else ""
            raise type(error)(f"{~denied} does not follow.{hint}") from None

    def atomic(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        shape = plain(goal)
        if shape.op == "eq" and "lambda" in (side.op for side in shape.args):
            with suppress(ProofError):
                return self.arithmetic(goal, quickly=True)
            rule = axiom("extensionality", *shape.args)
            return given(rule, self._prove(rule.formula.args[0], scripts, bound, quickly))
        if scripts:
            raise ProofError(f"A reason is a function of more variables than {goal} has.")
        return self.arithmetic(goal, quickly)

    def evident_facts(self, formulas: list[Term]) -> list[Theorem]:
        """What goes without saying of the terms in `formulas`."""
        return []

    def further_facts(self, core: list[Term], formulas: list[Term]) -> list[Theorem]:
        """What takes a search to find about the terms in `core`, which are those of the step among `formulas`."""
        return []

    def by_standard_facts(self, goal: Term) -> Theorem | None:
        """A last try at a step, before the prover is asked."""
        return None

    def instances(self, formulas: Sequence[Term], rounds: int = 1, ops: Container[str] | None = None) -> list[Clause]:
        """The known "for all" facts at the terms of `formulas`; with `ops`, those that conclude one of these."""
        found: dict[Clause, None] = {}
        general = [c for c in self.knowledge.facts if c.variables and (ops is None or c.conclusion.op in ops)]
        for _ in range(rounds if general else 0):
            targets = targets_in(*formulas, *(clause.theorem.formula for clause in found))
            found.update((c, None) for each in general for t in each.instances(targets) for c in clauses(t))
            spend(1 + len(general) // 4 + len(found))
        return list(found)

    def _with_premises_met(self, facts: Sequence[Clause], everything: bool) -> list[Theorem]:
        """Each fact, without the premises that z3 could not prove; or without any that can be proved."""
        theorems = []
        for fact in facts:
            if fact.variables:
                continue
            wanted = [each for each in fact.premises if everything or is_compound(each)]
            if len(self._attempts) >= _DEEPEST or not wanted or fact.conclusion.op in EXISTENCE:
                theorems.append(fact.theorem)
                continue
            theorem, left = fact.theorem, []
            for premise in fact.premises:
                met = self.attempt(premise) if premise in wanted else None
                left += [] if met else [premise]
                theorem = given(theorem, met or assumed(premise))
            theorems.append(discharged(left, theorem))
        return theorems

    def may_dig(self) -> bool:
        """Whether a step may look for more facts. One that only serves such a search may not."""
        return len(self._attempts) <= 1 and not self._digging

    @contextmanager
    def digging(self) -> Iterator[None]:
        self._digging += 1
        try:
            yield
        finally:
            self._digging -= 1

    def _glance(self, step: Step) -> Theorem | None:
        if self._attempts:
            return None if step.is_hopeless() else step.linear() or step.at_a_glance()
        return step.linear() or (None if self.frugal else step.as_written()) or step.at_a_glance()

    def arithmetic(self, goal: Term, quickly: bool) -> Theorem:
        reasons = self.knowledge.reasons
        formulas = [goal, *(reason.theorem.formula for reason in reasons if not reason.variables)]
        core = list(formulas)
        formulas += [each.formula for each in self.evident_facts(core)]
        if goal is FALSE:
            formulas += [fact.theorem.formula for fact in reasons if fact.variables]
        fixed = sorted((each for each in goal.free if "#" in each.label), key=lambda each: each.label.partition("#"))
        guessed = [c for fact in reasons if fact.variables for t in fact.at_variables(fixed) for c in clauses(t)]
        found = [*guessed, *self.instances([*formulas, *(each.theorem.formula for each in guessed)], _ROUNDS)]
        others = [*found, *(fact for fact in self.knowledge.facts if fact not in reasons)]
        formulas = [*core, *(each.theorem.formula for each in found)]

        def step(everything: bool, told: list[Theorem]) -> Step:
            used = self._with_premises_met(reasons, everything)
            near = _near(others, [goal, *(each.formula for each in (*used, *told))])
            return Step(goal, used, [*self._with_premises_met(near, everything), *told], self.frugal)

        evident = self.evident_facts(formulas)
        first = step(False, evident)
        if theorem := self._glance(first):
            return theorem
        with self._rationed(_TRIES_A_SEARCH):
            more = self.further_facts(core, formulas) if self.may_dig() else []
        if more:
            evident += more
            second = step(False, evident)
            if theorem := self._glance(second):
                return theorem
        if quickly:
            raise Unknown(goal)
        if theorem := self.by_standard_facts(goal):
            return theorem
        last = step(True, evident)
        try:
            return last.in_full(self.condition)
        except (Refusal, UndecidedStep) as error:
            unmet = [each for fact in last.reasons for each in clauses(fact)[0].premises]
            raise explained(error, goal, core, unmet, self.names) from None


def _near(facts: list[Clause], formulas: list[Term]) -> list[Clause]:
    """Leaves out the conditional facts about other terms, whose premises would be costly to try."""
    present = {atom for formula in formulas for atom in atoms(normal(formula))}
    ground = [fact for fact in facts if not fact.variables]
    # An equation between vectors, such as an update rule, brings in the inner products of its parts.
    equations = (fact.conclusion for fact in ground if fact.conclusion.op == "eq")
    updates = (atoms(normal(each)) for each in equations if each.args[0].sort.kind == "Vec")
    updated = {atom for parts in updates for atom in parts if atom.sort.kind == "Vec" and atom.op == "apply"}

    def bears(fact: Clause) -> bool:
        own = [atom for atom in atoms(normal(fact.conclusion)) if atom.op != "var" and atom.sort.kind in ("R", "B")]
        return not own or not present.isdisjoint(own) or not updated.isdisjoint(atoms(normal(fact.conclusion)))

    for fact in [fact for fact in ground if bears(fact)]:
        present.update(atoms(normal(fact.conclusion)))
    return [fact for fact in ground if not fact.premises or bears(fact)]


def arity(script: Callable[..., Any]) -> int:
    if hasattr(script, "arity"):
        return script.arity
    return sum(p.default is p.empty or isinstance(p.default, Sort) for p in signature(script).parameters.values())


def _has_event(formula: Term) -> bool:
    return any(map(_has_event, formula.args)) if formula.op == "and" else event_of(formula) is not None


def _is_side_condition(formula: Term) -> bool:
    """Whether `formula` says that some average, sum or supremum exists."""
    if formula.op in ("All", "Below"):
        return _is_side_condition(body_of(formula.args[-1]))
    if formula.op in ("and", "implies"):
        return any(map(_is_side_condition, formula.args[formula.op == "implies" :]))
    return formula.op in EXISTENCE


def _binds(formula: Term) -> bool:
    """Whether proving `formula` brings in a variable that a reason could be a function of."""
    shape = exposed(formula)
    if shape.op in ("and", "implies"):
        return _binds(shape.args[1]) or (shape.op == "and" and _binds(shape.args[0]))
    return shape.op == "All" or event_of(formula) is not None

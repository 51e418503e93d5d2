"""A step without quantifiers: by the normal form, then z3, then the prover. If all fail, why."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, reduce

import z3

from certbound import formula as real
from certbound.errors import ProofError, UndecidedStep
from certbound.formula import FUNCTIONS, Expr, Relation
from certbound.kernel.counterexamples import counterexample
from certbound.kernel.reasoning.basics import FALSE, assumed, by_form, cut, normalised, tautology, together
from certbound.kernel.reasoning.functions import (
    WORK_A_GLANCE,
    atoms,
    defining_facts,
    equal_vectors,
    first_facts,
    further_facts,
    settled,
    squares_in,
)
from certbound.kernel.reasoning.matching import STRUCTURE, head, subterms
from certbound.kernel.reasoning.refusals import Refusal, Unknown
from certbound.kernel.reasoning.unknowns import FewUnknowns, Unknowns
from certbound.kernel.reasoning.work import spend
from certbound.logic import TRUE, Real, Term, from_formula, num
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.meaning import conditions
from certbound.trusted.logic.normal import normal, polynomial
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.solver import Problem
from certbound.trusted.logic.terms import make, substitute

# In z3's own units, of which it does a few million in a second.
LINEAR_WORK, GLANCE_WORK, STEP_WORK = 2_000_000, 40_000, 1_500_000
# How many of those make a unit of a step's work, and how many such units one of the prover's makes.
_Z3_UNITS, _PROVER_COST = 500, 3
# The prover's work on a step that a glance did not settle. A fact that is stated on its own gets more.
_LONGER_ASK = 3 * WORK_A_GLANCE
# With more products of unknowns than this, z3's nonlinear search spends time that it does not count.
_MOST_PRODUCTS = 90
_OF_REALS = frozenset({"add", "mul", "neg", "div", "pow", "pi", *FUNCTIONS}) - {"kl_inverse"}
_RELATIONS = _OF_REALS | {"not", "le", "eq"}
_SILENT = frozenset({"var", "apply", "E", "Sum", "Sup", "Total", "Product", "Rademacher"})
_FAILED: set[object] = set()


class _Tracked(Problem):
    def needed(self, work: int) -> list[bool]:
        """Which formulas z3 needs to find a contradiction."""
        marks = [self._declared(place, "(declare-const @ Bool)") for place in range(len(self.claims))]
        solver = self.solver(work, (f"(=> {m} {claim})" for m, claim in zip(marks, self.claims, strict=True)))
        solver.set("core.minimize", True)
        if solver.check(*(z3.Bool(mark, solver.ctx) for mark in marks)) != z3.unsat:
            return [True] * len(marks)
        core = set(map(str, solver.unsat_core()))
        return [mark in core for mark in marks]


def related(facts: Sequence[Theorem], formulas: Sequence[Term], *, closely: bool = False) -> list[Theorem]:
    """The facts that shared atoms link to `formulas`; `closely`, atoms other than variables, if a fact has any."""
    reached, waiting, chosen = {atom for formula in formulas for atom in atoms(normal(formula))}, list(facts), set()
    while new := [fact for fact in waiting if _touches(normal(fact.formula), reached, closely)]:
        chosen.update(new)
        reached.update(atom for fact in new for atom in atoms(normal(fact.formula)))
        waiting = [fact for fact in waiting if fact not in chosen]
    return [fact for fact in facts if fact in chosen]


@cache
def _links(formula: Term) -> frozenset[Term]:
    return frozenset(atom for atom in atoms(formula) if atom.sort.kind != "Fn" or _equates(formula, atom))


def _equates(formula: Term, function: Term) -> bool:
    return (
        function in formula.args
        if formula.op == "eq"
        else formula.op == "implies" and _equates(formula.args[1], function)
    )


def _touches(formula: Term, reached: set[Term], closely: bool) -> bool:
    links = _links(formula)
    compound = {atom for atom in links if closely and atom.op not in ("var", "real")}
    return not links or not reached.isdisjoint(compound or links)


@cache
def _is_linear(formula: Term) -> bool:
    products = (part for part in subterms(formula) if not part.loose and part.op in ("mul", "div", "pow"))
    return all(part.op == "mul" and part.args[0].op == "num" for part in products)


def _products(formulas: list[Term]) -> int:
    return len(
        {
            part
            for formula in formulas
            for part in subterms(formula)
            if part.op == "mul" and not part.loose and part.args[0].op != "num"
        }
    )


def _kind(atom: Term) -> object:
    return head(atom) if atom.op == "apply" else atom


class Step:
    """Whether `goal` follows from `reasons` and whatever in `background` bears on them."""

    def __init__(self, goal: Term, reasons: Sequence[Theorem], background: Sequence[Theorem], frugal: bool) -> None:
        self.goal, self.reasons, self.frugal = plain(goal), list(reasons), frugal
        spend(len(reasons) + len(background))
        self._core = [goal, *(reason.formula for reason in reasons)]
        self.background = related(background, self._core)

    def _facts(self, background: Sequence[Theorem], further: bool = False) -> tuple[list[Theorem], list[Theorem]]:
        """The facts as written, and those about functions in normal form."""
        facts = list({normal(fact.formula): fact for fact in (*self.reasons, *background)}.values())
        formulas = [normal(formula) for formula in (self.goal, *(fact.formula for fact in facts))]
        found = dict.fromkeys(each for formula in formulas for atom in atoms(formula) for each in first_facts(atom))
        written = (self.goal, *(plain(fact.formula) for fact in facts))
        found |= dict.fromkeys(
            [*(each for formula in written for each in squares_in(formula)), *equal_vectors(formulas)]
        )
        return facts, [*found, *(further_facts(formulas) if further else [])]

    def _decide(self, goal: Term, facts: list[Theorem], engine: str, work: int) -> Theorem:
        spend(10 + len(facts) + (0 if engine == "linear" else work // _Z3_UNITS))
        question = goal, frozenset(fact.formula for fact in facts), engine, work
        if question in _FAILED:
            raise Unknown(goal)
        try:
            theorem = rules.decide(goal, facts, engine, work)
        except ProofError:
            _FAILED.add(question)
            raise
        if self.frugal and any(fact.assumptions or fact.cited for fact in facts):
            needed = _Tracked([*(fact.formula for fact in facts), ~goal], engine).needed(2 * work)
            with suppress(ProofError):
                theorem = rules.decide(goal, [f for f, used in zip(facts, needed, strict=False) if used], engine, work)
        return rules.convert(theorem, self.goal)

    def _in_normal_form(self, background: Sequence[Theorem], engine: str, work: int, further: bool = False) -> Theorem:
        facts, told = self._facts(background, further)
        return self._decide(normal(self.goal), [*map(normalised, facts), *told], engine, work)

    def is_hopeless(self) -> bool:
        """Whether the goal has a summand about which nothing is known."""
        relation = normal(self.goal).args[0] if normal(self.goal).op == "not" else normal(self.goal)
        if relation.op != "le":
            return False
        facts = (normal(fact.formula) for fact in (*self.reasons, *self.background))
        known = {_kind(atom) for formula in facts for atom in atoms(formula)}
        summands = [[atom for atom, _ in part] for part in polynomial(relation.args[0])]
        kinds = [_kind(atom) for part in summands for factor in part for atom in atoms(factor)]
        lone = (part[0] for part in polynomial(relation.args[0]) if len(part) == 1)
        return any(
            power == 1 and atom.op in _SILENT and _kind(atom) not in known and kinds.count(_kind(atom)) == 1
            for atom, power in lone
        )

    def linear(self) -> Theorem | None:
        if normal(self.goal) is normal(TRUE):
            return by_form(self.goal)
        with suppress(ProofError):
            return self._in_normal_form(self.background, "linear", LINEAR_WORK)
        return None

    @property
    def _close(self) -> list[Theorem]:
        return related(self.background, self._core, closely=True)

    def at_a_glance(self) -> Theorem | None:
        facts, told = self._facts(self._close, further=True)
        formulas = [normal(formula) for formula in (self.goal, *(fact.formula for fact in facts))]
        has_more = len(told) > len(self._facts(self._close)[1])
        attempts = [("linear", LINEAR_WORK, True)] * has_more
        if (told or not all(map(_is_linear, formulas))) and _products(formulas) <= _MOST_PRODUCTS:
            attempts += [("general", GLANCE_WORK, False), *[("general", GLANCE_WORK, True)] * has_more]
        for engine, work, further in attempts:
            with suppress(ProofError):
                return self._in_normal_form(self._close, engine, work, further)
        return None

    def as_written(self, work: int = STEP_WORK // 10) -> Theorem | None:
        """By z3's complete method, with the averages left whole and only the background that speaks of them."""
        unknowns, facts = FewUnknowns(), self.reasons
        formulas = [plain(each) for each in self._core]
        if all(_is_linear(normal(formula)) for formula in formulas):
            return None
        facts = [*facts, *(fact for formula in formulas for atom in atoms(formula) for fact in defining_facts(atom))]
        with suppress(ProofError):
            return self._about_unknowns([*facts, *self._bearing(unknowns, facts, STRUCTURE)], unknowns, work)
        return None

    def _bearing(self, unknowns: Unknowns, facts: Sequence[Theorem], through: frozenset[str]) -> list[Theorem]:
        """The background that adds no unknown but parameters."""
        formulas = [self.goal, *(plain(fact.formula) for fact in facts)]
        present = frozenset[Term]().union(*(unknowns.put(formula, through).free for formula in formulas))
        new = {fact: unknowns.put(plain(fact.formula), through).free - present for fact in self._close}
        parameters = {name for atom, name in unknowns.items() if atom.op in ("var", "real") and atom.sort == Real}
        return [fact for fact in new if new[fact] <= parameters]

    def _polynomial(self, background: Sequence[Theorem], work: int) -> Theorem:
        facts, told = self._facts(background)
        return self._about_unknowns([*facts, *told], Unknowns(), work, refuting=True)

    def _about_unknowns(self, facts: list[Theorem], unknowns: Unknowns, work: int, refuting: bool = False) -> Theorem:
        """z3's complete method takes only polynomials in real unknowns."""
        counts = dict.fromkeys(atom for fact in facts for atom in atoms(normal(fact.formula)) if atom.op == "real")
        facts = [*facts, *(tautology(atom >= 0) for atom in counts)]
        spend(10 + len(facts) + work // _Z3_UNITS)
        goal = unknowns.put(self.goal, STRUCTURE)
        premises = {unknowns.put(plain(fact.formula), STRUCTURE): fact for fact in facts}
        if (question := (goal, *premises, work)) in _FAILED:
            raise UndecidedStep("Undecided.")
        try:
            proved = rules.decide(goal, map(assumed, premises), "polynomial", work)
        except ProofError as error:
            if isinstance(error, UndecidedStep) or not refuting:
                _FAILED.add(question)
                raise
            raise Refusal(_values([*premises, ~goal], unknowns, work)) from None
        proofs = {substitute(premise, unknowns.meanings): fact for premise, fact in premises.items()}
        return rules.convert(cut(rules.instantiate(proved, unknowns.meanings), proofs), self.goal)

    def in_full(self, prove_condition: Callable[[Term], Theorem]) -> Theorem:
        """`prove_condition` shows that a fact's terms have values, which the prover takes for granted."""
        close, refusal = self._close, None
        for background in [close, self.background][: 1 + (len(close) < len(self.background))]:
            try:
                return self._polynomial(background, STEP_WORK // 10)
            except ProofError as error:
                refusal = error
        formulas = [normal(each) for each in (self.goal, *(fact.formula for fact in (*self.reasons, *self.background)))]
        is_algebraic = not any(atom.op in _OF_REALS for formula in formulas for atom in atoms(formula))
        if isinstance(refusal, Refusal) and is_algebraic:
            with suppress(ProofError):  # unlike the unknowns, z3 knows integers and equal arguments
                return self._in_normal_form(self.background, "general", STEP_WORK // 10)
            raise refusal
        few, more = (
            _Question(self.goal, [*self.reasons, *some], prove_condition, Unknowns())
            for some in (close, self.background)
        )
        bearing = self._bearing(unknowns := FewUnknowns(), self.reasons, _RELATIONS)
        with suppress(ProofError):
            return _Question(self.goal, [*self.reasons, *bearing], prove_condition, unknowns).ask(WORK_A_GLANCE)
        attempts: list[Callable[[], Theorem]] = [
            lambda: few.ask(WORK_A_GLANCE),
            lambda: self._in_normal_form(close, "general", STEP_WORK // 4, further=True),
            lambda: more.ask(WORK_A_GLANCE),
            more.refute,
            lambda: self._polynomial(close, STEP_WORK),
            lambda: few.ask(_LONGER_ASK),
            lambda: more.ask(_LONGER_ASK),
        ]
        for place, attempt in enumerate(attempts):
            try:
                return attempt()
            except ProofError as error:
                if isinstance(error, Refusal) and place in (2, 3, 6):
                    raise
        raise refusal if isinstance(refusal, Refusal) and more.claim is None else UndecidedStep("Undecided.")


def _values(formulas: list[Term], unknowns: Unknowns, work: int) -> dict[Term, object]:
    problem = Problem(formulas, "polynomial")
    solver = problem.solver(work, problem.claims)
    if solver.check() != z3.sat:
        return {}
    model = {str(name): solver.model()[name] for name in solver.model()}
    values = {atom: model.get(problem.names.get(name, "")) for atom, name in unknowns.items() if atom.sort == Real}
    return {a: v.as_fraction() if z3.is_rational_value(v) else v for a, v in values.items() if v is not None}


def _formula(term: Term) -> Expr:
    if term.op in ("var", "num"):
        return real.var(term.label) if term.op == "var" else real.num(term.label)
    return Expr(term.op, tuple(map(_formula, term.args)))


def _relation(formula: Term) -> Relation:
    if formula.op == "not":
        return _relation(formula.args[0]).negated()
    return Relation(_formula(formula.args[0]), "<=" if formula.op == "le" else "==", _formula(formula.args[1]))


class _Question:
    """A step as the prover takes it: one relation under others, with a variable for each atom."""

    def __init__(
        self, goal: Term, facts: list[Theorem], prove_condition: Callable[[Term], Theorem], unknowns: Unknowns
    ) -> None:
        self._goal, self._prove_condition, self._unknowns = goal, prove_condition, unknowns
        self._facts: dict[Relation, Theorem] = {}
        self._whole: dict[str, Theorem] = {}
        self.claim = self._written(num(1) <= 0 if goal is plain(FALSE) else goal)
        self._waiting = facts

    def _written(self, formula: Term) -> Relation | None:
        inside = formula.args[0] if formula.op == "not" else formula
        is_relation = inside.op in ("le", "eq") and inside.args[0].sort == Real
        return _relation(self._unknowns.put(formula, _RELATIONS)) if is_relation else None

    def _gather(self) -> None:
        for fact in self._waiting:
            formula = plain(fact.formula)
            if formula.op == "eq" and formula.args[0].op == "floor" and formula.args[0].args[0] is formula.args[1]:
                if (name := self._unknowns.put(normal(formula.args[1]), _OF_REALS)).op == "var":
                    self._whole[name.label] = fact
                continue
            if (relation := self._written(formula)) is not None:
                with suppress(ProofError):
                    for need in conditions(from_formula(relation)):
                        self._prove_condition(substitute(need, self._unknowns.meanings))
                    self._facts[relation] = fact
        self._waiting = []
        for atom, name in list(self._unknowns.items()):
            if atom.op == "real" and name.label not in self._whole:
                self._whole[name.label] = rules.decide(make("Whole", atom))
                self._facts[real.var(name.label) >= 0] = rules.decide(atom >= 0)
            elif atom.op == "inner":
                self._facts.update((real.var(name.label) >= 0, fact) for fact in first_facts(atom))

    def ask(self, work: int) -> Theorem:
        if self.claim is None:
            raise UndecidedStep("The prover takes only a relation.")
        self._gather()
        verdict = settled(self.claim, tuple(self._facts), frozenset(self._whole), work)
        if not verdict:
            spend(_PROVER_COST * work if verdict.proof is None else 0)
            raise self._refusal(None if verdict.proof is None else verdict.point)
        theorem = rules.instantiate(rules.import_judgement(verdict), self._unknowns.meanings)
        for fact in (*(self._whole[name] for name in sorted(self._whole)), *self._facts.values()):
            theorem = rules.apply(theorem, self._with_values(theorem.formula.args[0], fact))
        return rules.decide(self._goal, [theorem]) if self._goal is plain(FALSE) else rules.convert(theorem, self._goal)

    def _with_values(self, wanted: Term, fact: Theorem) -> Theorem:
        parts, rest = list[Term](), wanted
        while rest.op == "and":
            rest, last = rest.args
            parts.insert(0, last)
        *needs, _ = rest, *parts
        return reduce(together, [*map(self._prove_condition, needs), fact])

    def refute(self) -> Theorem:
        """A step with a constant that is slightly wrong fails only in a sliver, which the prover's samples miss."""
        if self.claim is None:
            raise UndecidedStep("The prover takes only a relation.")
        self._gather()
        parameters = frozenset(name.label for atom, name in self._unknowns.items() if atom.op in ("var", "real"))
        raise self._refusal(counterexample([self.claim, *self._facts], parameters, sorted(self._whole)))

    def _refusal(self, point: Mapping[str, object] | None) -> ProofError:
        if point is None:
            return UndecidedStep("Undecided.")
        return Refusal({atom: point[name.label] for atom, name in self._unknowns.items() if name.label in point})

"""A claim from known ones by real arithmetic alone: by z3 on polynomials, or by the prover."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations, product

import z3

from certbound.errors import CertboundError, ProofError
from certbound.formula import FUNCTIONS, Expr, Relation, as_relations
from certbound.formula import num as number
from certbound.formula import var as name
from certbound.papers.deciding.screening import seems_true
from certbound.papers.reading.grounds import Kind, Known
from certbound.prover.schedule import search
from certbound.prover.search.budget import Budget
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.solver import Problem
from certbound.trusted.logic.sorts import Bool
from certbound.trusted.logic.terms import Term, make, var
from certbound.trusted.status import Status

SOLVER_WORK = 60_000
_SOLVER_SECONDS = 1  # a quarter of this is several times what SOLVER_WORK takes
_SOLVER_COST = 15  # in the prover's steps, which take about a millisecond each
_REAL = {"add", "mul", "neg", "div", "pow", "pi", *FUNCTIONS}
_SIGNS = {"le": "<=", "lt": "<", "eq": "==", "ne": "!="}
# What z3 is told of each function, as premises and a claim in its argument x, another argument y and an exponent p.
_LEMMAS = {
    "exp": [
        ("", "exp(x) > 0"),
        ("x <= 0", "exp(x) <= 1"),
        ("x <= y", "exp(x) <= exp(y)"),
        ("x < y", "exp(x) < exp(y)"),
    ],
    "log": [
        ("x >= 1", "log(x) >= 0"),
        ("x > 1", "log(x) > 0"),
        ("0 < x <= 1", "log(x) <= 0"),
        ("0 < x < 1", "log(x) < 0"),
        ("0 < x <= y", "log(x) <= log(y)"),
    ],
    "pow": [
        ("x > 0", "x**p > 0"),
        ("x >= 0, p >= 0", "x**p >= 0"),
        ("0 <= x <= y, p > 0", "x**p <= y**p"),
        ("0 <= y < x, p > 0", "y**p < x**p"),
    ],
    "pi": [("", "pi > 3")],
    "sqrt": [
        ("x >= 0", "sqrt(x) >= 0"),
        ("x >= 0", "sqrt(x)*sqrt(x) == x"),
        ("x > 0", "sqrt(x) > 0"),
        ("0 <= x <= y", "sqrt(x) <= sqrt(y)"),
    ],
}
_POWER_BELOW_EXP = "x >= 0, p > 0, p*(x - 1) <= y", "x**p <= exp(y)"
_MOST_PAIRED = 3
_IF_PROMISING = 300  # steps that the prover gets at least for a claim that holds at every point tried


class OutOfWork(CertboundError):
    """The search has had its share."""


@dataclass
class Work:
    """Counted, not timed, so that a busy machine finds the same proofs."""

    left: float
    for_the_prover: float  # in one call

    def spend(self, amount: float) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfWork


def judged(question: Question, work: float) -> Judgement:
    return Judgement(question, search(question, Budget(work)).proof)


@cache
def _lemma(premises: str, claim: str) -> Theorem:
    question = Question(as_relations(claim), as_relations(premises.split(",")) if premises else (), needs_example=False)
    return rules.import_judgement(judged(question, 2000))


@cache
def _calls(term: Term) -> tuple[Term, ...]:
    inside = [] if term.op == "lambda" or term.op == "apply" else [call for arg in term.args for call in _calls(arg)]
    return tuple(dict.fromkeys([*inside, *([term] if term.op in _LEMMAS else [])]))


def _lemmas(formulas: Sequence[Term]) -> Iterator[Theorem]:
    arguments: dict[tuple[str, tuple[Term, ...]], list[Term]] = {}
    for call in dict.fromkeys(call for formula in formulas for call in _calls(formula)):
        arguments.setdefault((call.op, call.args[1:]), []).append(call.args[0] if call.args else call)
    for (op, exponents), values in arguments.items():
        for premises, claim in _LEMMAS[op]:
            pairs = permutations(values[:_MOST_PAIRED], 2) if "y" in claim else ((x, x) for x in values)
            yield from (_instance(premises, claim, x, y, *exponents) for x, y in pairs)
        for x, y in product(values, arguments.get(("exp", ()), [])[:_MOST_PAIRED]) if op == "pow" else ():
            yield _instance(*_POWER_BELOW_EXP, x, y, *exponents)


@lru_cache(maxsize=4096)
def _instance(premises: str, claim: str, *values: Term) -> Theorem:
    return _normalised(rules.instantiate(_lemma(premises, claim), dict(zip(map(var, "xyp"), values, strict=False))))


def _normalised(theorem: Theorem) -> Theorem:
    return rules.convert(theorem, normal(theorem.formula))


class _Solver:
    """z3 on a goal and theorems that it may be told to leave out."""

    def __init__(self, goal: Term, theorems: Sequence[Theorem], engine: str) -> None:
        flags = [var(f" uses {place}", Bool) for place in range(len(theorems))]
        problem = Problem(
            [~goal, *(make("implies", flag, each.formula) for flag, each in zip(flags, theorems, strict=True))], engine
        )
        self._solver = problem.solver(SOLVER_WORK, problem.claims)
        self._is_stuck = False
        self._flags = [z3.Bool(problem.names[flag], self._solver.ctx) for flag in flags]

    def core(self, places: Sequence[int]) -> list[int] | None:
        """Those of the theorems that give the goal."""
        if self._is_stuck or self._answer([self._flags[place] for place in places]) != z3.unsat:
            return None
        used = {flag.get_id() for flag in self._solver.unsat_core()}
        return [place for place in places if self._flags[place].get_id() in used]

    def _answer(self, flags: list[z3.BoolRef]) -> z3.CheckSatResult:
        """z3 counts no work in a few loops. Only its wall clock stops those, so that is wound up to a share of CPU."""
        seconds = _SOLVER_SECONDS
        while True:
            self._solver.set("timeout", math.ceil(1000 * seconds))
            started, cpu = time.monotonic(), time.thread_time()
            answer = self._solver.check(*flags)
            self._is_stuck = answer == z3.unknown and time.monotonic() - started >= seconds
            if not self._is_stuck or time.thread_time() - cpu >= _SOLVER_SECONDS / 4:
                return answer
            seconds *= 3


def by_solver(goal: Term, known: Sequence[Known], work: Work) -> Theorem | None:
    """Conditions are used only where facts will not do, and facts only where laws will not."""
    work.spend(_SOLVER_COST)
    target, given = normal(goal), [_normalised(each.theorem) for each in known]
    theorems = [*given, *_lemmas([target, *(each.formula for each in given)])]
    solver = _Solver(target, theorems, "general")
    if (core := solver.core(range(len(theorems)))) is None:
        return None
    allowed = list(range(len(theorems)))
    for kind in (Kind.CONDITION, Kind.FACT):
        while spare := [
            place for place in core if place < len(known) and known[place].kind == kind and place in allowed
        ]:
            allowed.remove(spare[-1])
            needed = [place for place in core if place != spare[-1]]
            core = solver.core(sorted({*allowed, *needed})) or core
        allowed = [place for place in allowed if place >= len(known) or known[place].kind != kind]
    for engine in ("general", "polynomial"):
        with suppress(ProofError, z3.Z3Exception):
            return rules.convert(
                rules.decide(target, [theorems[place] for place in core], engine, 10 * SOLVER_WORK), goal
            )
    return None


def is_contradictory(formulas: Sequence[Term]) -> bool:
    theorems = [rules.assume(normal(formula)) for formula in formulas]
    theorems += [*_lemmas([each.formula for each in theorems])]
    return _Solver(var(" false", Bool), theorems, "general").core(range(len(theorems))) is not None


class _Abstraction:
    """Terms as real formulas, with a variable for each part that is not one."""

    def __init__(self) -> None:
        self.names: dict[Term, str] = {}

    def formula(self, term: Term) -> Expr:
        if term.op not in _REAL and term.op != "num":
            term = normal(term)
        if term.op == "num":
            return number(term.label)
        if term.op in _REAL:
            return Expr(term.op, tuple(map(self.formula, term.args)))
        return name(self.names.setdefault(term, f"v{len(self.names)}"))

    def relations(self, formula: Term) -> list[Relation]:
        if formula.op == "and":
            return [relation for part in formula.args for relation in self.relations(part)]
        if formula.op == "not" and formula.args[0].op in _SIGNS:
            return [relation.negated() for relation in self.relations(formula.args[0])]
        if formula.op not in _SIGNS or formula.args[0].sort == Bool:
            return []
        return [Relation(self.formula(formula.args[0]), _SIGNS[formula.op], self.formula(formula.args[1]))]


def _conclusion(formula: Term) -> Term:
    return _conclusion(formula.args[1]) if formula.op == "implies" else formula


def by_prover(goal: Term, known: Sequence[Known], supposed: Sequence[Term], work: Work) -> Theorem | None:
    """It is given the known relations that are about the goal's own atoms, or those of what is `supposed`."""
    abstraction = _Abstraction()
    if len(claims := abstraction.relations(goal)) != 1 or not work.for_the_prover:
        return None
    premises: dict[Relation, Kind] = {}
    names = claims[0].free.union(*(x.free for formula in supposed for x in abstraction.relations(formula)))
    for each in known:
        conclusion = _conclusion(each.theorem.formula)
        relations = [x for x in abstraction.relations(conclusion) if x.free and x.free <= names]
        if relations and (conclusion is each.theorem.formula or by_solver(conclusion, known, work)):
            premises = dict.fromkeys(relations, each.kind) | premises
    if not (proof := _from_fewest(claims[0], premises, work)):
        return None
    values = {var(label): term for term, label in abstraction.names.items()}
    found = rules.instantiate(rules.import_judgement(proof), values)
    return by_solver(goal, [*known, Known(number(0), found)], Work(_SOLVER_COST, 0))


def _from_fewest(claim: Relation, premises: dict[Relation, Kind], work: Work) -> Judgement | None:
    """First without the conditions and facts that the claim seems not to need."""
    if (seems := seems_true(claim, [*premises])) is False:
        return None
    needed = [*premises]
    for spare in sorted(premises, key=premises.__getitem__)[::-1] if seems else ():
        fewer = [premise for premise in needed if premise != spare]
        needed = fewer if premises[spare] != Kind.LAW and seems_true(claim, fewer) else needed
    proof = _proved(Question((claim,), tuple(needed), needs_example=not seems), work, bool(seems))
    if proof is None and len(needed) < len(premises):
        return _proved(Question((claim,), tuple(premises), needs_example=False), work, False)
    return proof


def _proved(question: Question, work: Work, is_promising: bool) -> Judgement | None:
    allowed = work.for_the_prover / (1 if is_promising else 3)
    budget = Budget(max(min(allowed, work.left), _IF_PROMISING if is_promising else 1))
    proof = search(question, budget).proof
    if proof is None or proof.status is not Status.PROVED:
        work.spend(allowed if proof is None else 2 * _SOLVER_COST)
        return None
    return Judgement(question, proof) or None


def is_polynomial(goal: Term) -> bool:
    """Whether z3 sees all of it."""

    def is_plain(term: Term) -> bool:
        is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].label % 1 == 0
        if term.op in _REAL and not is_power and term.op not in ("add", "mul", "neg", "div", "Abs", "Min", "Max"):
            return False
        return term.op in ("apply", "E") or all(map(is_plain, term.args))

    return is_plain(plain(goal))

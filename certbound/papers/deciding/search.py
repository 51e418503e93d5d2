"""The search for a proof: arithmetic on what is known, after going under the binders where the two sides differ."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from certbound.errors import ProofError
from certbound.formula import Expr, num, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.arithmetic import OutOfWork, Work, by_prover, by_solver, is_polynomial
from certbound.papers.deciding.borrowing import Loans
from certbound.papers.deciding.instances import relevant_instances, values_for
from certbound.papers.deciding.optima import stationary_points
from certbound.papers.deciding.shapes import negated, number_and_rest, summands
from certbound.papers.deciding.standard import standard_facts
from certbound.papers.deciding.worlds import NotFinite, NoValue, World, shared_out
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Grounds, Known
from certbound.papers.terms import (
    OPENED,
    atoms,
    body_at,
    conjuncts,
    for_each,
    is_discrete,
    is_finite,
    key_of,
    keys_in,
    node,
    operators,
)
from certbound.trusted.formulas.expr import add
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import TRUE
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import var as kernel_variable

DEPTH = 5
_NODES_A_STEP = 8
_RESERVE, _RESERVE_FOR_THE_PROVER = 400, 100
_MOST_POINTS = 5  # at which one sup is compared with its terms
EXTREMES = ("sup", "inf")
Local = tuple[Known, ...]


class Customs(NamedTuple):
    """What may be assumed if need be, and is then listed."""

    conditions: Sequence[Expr]
    positive: frozenset[str]  # families, by `key_of`


class Search(ABC):
    def __init__(
        self,
        grounds: Grounds,
        customs: Customs,
        usable: Sequence[int],
        work: Work,
        worlds: Sequence[World] = (),
    ) -> None:
        """`usable` are the places of the facts that may be used.

        A goal that fails in one of `worlds` is given up at once.
        """
        self._worlds = worlds
        self._grounds, self._meaning, self._usable, self._work = grounds, grounds.meaning, usable, work
        self._conditions = [grounds.condition(condition) for condition in customs.conditions]
        self._positive = customs.positive
        self._reserve = Work(_RESERVE, _RESERVE_FOR_THE_PROVER * bool(work.for_the_prover))
        self._serial, self.loans = count(), Loans(grounds)

    def prove(self, goal: Expr, local: Local = (), depth: int = DEPTH) -> Theorem | None:
        formula = self._meaning.of(goal)
        if normal(formula) is normal(TRUE):
            return rules.convert(rules.decide(TRUE), formula)
        with suppress(NoValue, NotFinite):
            premises = [each.claim for each in local if each.claim.op != "implies"]
            if any(world.fails_under(premises, _two_sided(goal)) for world in self._worlds):
                return None
        self._work.spend(goal.size / _NODES_A_STEP)
        known = self.known_about(goal, local)
        self._work.spend(sum(each.claim.size for each in known) / _NODES_A_STEP**2)
        if found := by_solver(formula, known, self._work):
            return found
        for lemma in self._lemmas(goal, local, depth - 1) if depth and goal.op in ("<=", "<", "==") else ():
            known += lemma
            if lemma and (found := by_solver(formula, known, self._work)):
                return found
        supposed = [each.theorem.formula for each in local if each.claim.op in ("<", "<=")]
        if depth < DEPTH and goal.op != "==" and all(map(is_polynomial, [formula, *supposed])):
            return None
        return by_prover(formula, known, supposed, self._work)

    def known_about(self, goal: Expr, local: Local) -> list[Known]:
        claims = [goal, *(each.claim for each in local if each.claim.op != "in")]
        facts = self.facts_about(claims)
        points = self._at_points([*claims, *(fact.claim for fact in facts if fact.claim.op != "in")], [*local, *facts])
        if any(part.op in EXTREMES and part.args[0].op == part.op for part in _unbound(goal)):
            points += self._at_points([*claims, *(x.claim for x in points)], [*local, *facts])
        facts += self.facts_about([*claims, *(x.claim for x in points)]) if points else []
        facts += [self._grounds.fact(at, {}) for at in self._usable if _fixes_a_sum(self._grounds.facts[at][0], goal)]
        facts = list({each.claim: each for each in facts}.values())
        claims += [each.claim for each in (*points, *facts)]
        names = frozenset().union(*(claim.free for claim in claims))
        conditions = [each for each in self._conditions if each.claim.free <= names]
        signed = dict.fromkeys(x for claim in claims for x in atoms(claim) if key_of(x) in self._positive)
        conditions += [self._grounds.condition(node("<", num(0), atom)) for atom in signed]
        conditions += [self._grounds.condition(node("<", num(0), total)) for total in _normalisers(goal)]
        return [*local, *standard_facts(claims, self.loans, self._meaning), *points, *facts, *conditions]

    def facts_about(self, claims: Sequence[Expr]) -> list[Known]:
        found = relevant_instances({at: self._grounds.facts[at] for at in self._usable}, self._meaning, claims)
        return [self._grounds.fact(at, values) for at, values in found.values()]

    def _at_points(self, claims: Sequence[Expr], given: Sequence[Known]) -> list[Known]:
        """Each sup, inf, argmin and sum of positive terms, compared with its term at the points that occur."""
        grounds, found = self._grounds, list[Known]()
        members = [part for each in given for part in conjuncts(each.claim) if part.op == "in"]
        outer = [part for claim in claims for part in _unbound(claim)]
        summed = {part.args[1] for part in outer if part.op == "total" and is_discrete(part.args[1])}
        for term in dict.fromkeys(part for part in outer if part.op in (*EXTREMES, "argmin", "argmax", "exists")):
            domain = term.args[1]
            if term.op not in EXTREMES or is_finite(domain) or domain in summed:
                found.append(
                    self.loans.law(hypotheses.attained_if_finite if term.op in EXTREMES else laws.attained, term)
                )
                members.append(node("in", laws.witness(term), domain))
                found += [grounds.condition(node("holds", node("finite", domain)))] * (domain in summed)
        for term in dict.fromkeys(part for part in outer if part.op in (*EXTREMES, "argmin", "argmax", "total")):
            law, domain = laws.one_term if term.op == "total" else laws.bound, term.args[1]
            stated = [member.args[0] for member in members if member.args[1] is domain]
            others = [claim.replace({term: num(0)}) for claim in claims]
            matched = values_for(term.args[0], frozenset([str(term.binds)]), others).get(str(term.binds), [])
            guessed = stationary_points(term) if self._work.for_the_prover else []
            for point in list(dict.fromkeys([*stated, *matched, *guessed]))[:_MOST_POINTS]:
                with suppress(ProofError):
                    found.append(self.loans.law(law, term, point))
                    is_free = point in guessed and (domain.op == "every" or domain is var("R_bb"))
                    if point not in stated and (is_free or _may_be_assumed_in(point, domain)):
                        found.append(grounds.condition(node("in", point, domain)))
        return found

    @abstractmethod
    def _lemmas(self, goal: Expr, local: Local, depth: int) -> Iterator[list[Known]]:
        """Further claims that may give the goal, one group at a time."""

    def _known(self, claim: Expr, local: Local, depth: int) -> list[Known]:
        theorem = self.prove(claim, local, min(depth, DEPTH - 1))
        return [Known(claim, theorem)] if theorem else []

    @contextmanager
    def _in_reserve(self) -> Iterator[None]:
        """With the work that is kept for parts that are likely to succeed. If that runs out, the search goes on."""
        usual, self._work = self._work, self._reserve
        try:
            with suppress(OutOfWork):
                yield
        finally:
            self._work = usual

    def _aside(self, claim: Expr, local: Local) -> list[Known]:
        with self._in_reserve():
            return self._known(claim, local, DEPTH)
        return []

    def _supposing(self, premise: Expr, claim: Expr, local: Local, depth: int) -> Theorem | None:
        assumed = Known(premise, rules.assume(self._meaning.of(premise)))
        limits = [self.loans.law(laws.limits, *premise.args)] if _is_in_a_range(premise) else []
        if premise.op == "in" and premise.args[1].op == "such":
            limits.append(assumed._replace(claim=body_at(premise.args[1], premise.args[0])))
        theorem = self.prove(claim, (*local, assumed, *limits), depth)
        return theorem and rules.discharge(assumed.theorem.formula, theorem)

    def _throughout(
        self, term: Expr, claim: Expr, local: Local, depth: int, conditions: Sequence[Expr] = ()
    ) -> list[Known]:
        """`claim`, which mentions the variable of the binder `term`, at every point of its domain."""
        point = self._grounds.opened(str(term.binds), term.args[1])
        local += tuple(self._grounds.condition(each.subs({str(term.binds): point})) for each in conditions)
        theorem = self._supposing(node("in", point, term.args[1]), claim.subs({str(term.binds): point}), local, depth)
        return (
            [Known(for_each(term, claim), rules.generalise(kernel_variable(point.label), theorem))] if theorem else []
        )


def _unbound(term: Expr) -> Iterator[Expr]:
    """The binders that stand under no other."""
    if term.binds:
        yield term
    else:
        yield from (part for arg in term.args for part in _unbound(arg))


@lru_cache(maxsize=256)
def _two_sided(goal: Expr) -> Expr:
    """a ≤ b for 0 ≤ b - a, so that rounding is measured against the terms and not against what is left of them."""
    if goal.op != "<=" or goal.args[0] is not num(0):
        return goal
    parts = summands(goal.args[1], distribute=False)
    below = [part for part in parts if number_and_rest(part)[0] < 0]
    return goal.with_args(add(*map(negated, below)), add(*(part for part in parts if part not in below)))


def _fixes_a_sum(fact: Expr, goal: Expr) -> bool:
    """As ∑ p_i = 1 does, which bears on any total with p in it."""
    return shared_out(fact) is not None and "total" in operators(goal) and keys_in(fact.args[0]) <= keys_in(goal)


def _normalisers(goal: Expr) -> list[Expr]:
    """The totals that the goal divides by, as a softmax or a weighted mean does."""
    below = (part.args[1] for part in goal.subterms() if part.op == "div")
    return [*dict.fromkeys(total for total in below if total.op == "total" and total.free <= goal.free)]


def _is_in_a_range(claim: Expr) -> bool:
    return claim.op == "in" and claim.args[1].op in ("range", "interval")


def _may_be_assumed_in(point: Expr, domain: Expr) -> bool:
    """That a named point lies in a named set often goes without saying. That it meets an inequality does not."""
    is_named = point.op in ("var", "at", "num") and not any(OPENED in name for name in point.free)
    may_be_inside = (point.op == "var" and point.label not in domain.free) or point in domain.args
    return is_named and domain.op != "such" and (domain.op != "range" or may_be_inside)

"""The search for a proof: arithmetic on what is known, after going under the binders where the two sides differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from certbound.errors import ProofError
from certbound.formula import Expr, num, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.arithmetic import Work, by_prover, by_solver, is_polynomial
from certbound.papers.deciding.borrowing import Loans
from certbound.papers.deciding.instances import relevant_instances, values_for
from certbound.papers.deciding.needs import cancelled
from certbound.papers.deciding.optima import stationary_points
from certbound.papers.deciding.shapes import directions, factors, gap_parts, number_and_rest, with_factor
from certbound.papers.deciding.standard import standard_facts
from certbound.papers.deciding.worlds import NotFinite, NoValue, World
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Grounds, Known
from certbound.papers.terms import (
    EUCLIDEAN,
    OPENED,
    REAL_OPERATORS,
    at_most,
    atoms,
    binder,
    body_at,
    conjuncts,
    domain_size,
    for_each,
    is_discrete,
    is_finite,
    key_of,
    node,
    over,
)
from certbound.trusted.formulas.expr import add, mul
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import TRUE
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import var as kernel_variable

DEPTH = 5
_NODES_A_STEP = 8
_MOST_POINTS = 5  # at which one sup is compared with its terms
_EXTREMES = ("sup", "inf")
Local = tuple[Known, ...]


class Customs(NamedTuple):
    """What may be assumed if need be, and is then listed."""

    conditions: Sequence[Expr]
    positive: frozenset[str]  # families, by `key_of`


class Search:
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
        self._serial, self.loans = count(), Loans(grounds)

    def prove(self, goal: Expr, local: Local = (), depth: int = DEPTH) -> Theorem | None:
        formula = self._meaning.of(goal)
        if normal(formula) is normal(TRUE):
            return rules.convert(rules.decide(TRUE), formula)
        with suppress(NoValue, NotFinite):
            premises = [each.claim for each in local if each.claim.op != "implies"]
            if any(world.fails_under(premises, goal) for world in self._worlds):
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
        facts += self.facts_about([*claims, *(x.claim for x in points)]) if points else []
        facts = list({each.claim: each for each in facts}.values())
        claims += [each.claim for each in (*points, *facts)]
        names = frozenset().union(*(claim.free for claim in claims))
        conditions = [each for each in self._conditions if each.claim.free <= names]
        signed = dict.fromkeys(x for claim in claims for x in atoms(claim) if key_of(x) in self._positive)
        conditions += [self._grounds.condition(node("<", num(0), atom)) for atom in signed]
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
        for term in dict.fromkeys(part for part in outer if part.op in (*_EXTREMES, "argmin", "argmax", "exists")):
            domain = term.args[1]
            if term.op not in _EXTREMES or is_finite(domain) or domain in summed:
                found.append(
                    self.loans.law(hypotheses.attained_if_finite if term.op in _EXTREMES else laws.attained, term)
                )
                members.append(node("in", laws.witness(term), domain))
                found += [grounds.condition(node("holds", node("finite", domain)))] * (domain in summed)
        for term in dict.fromkeys(part for part in outer if part.op in (*_EXTREMES, "argmin", "argmax", "total")):
            law, domain = laws.one_term if term.op == "total" else laws.bound, term.args[1]
            stated = [member.args[0] for member in members if member.args[1] is domain]
            others = [claim.replace({term: num(0)}) for claim in claims]
            matched = values_for(term.args[0], frozenset([str(term.binds)]), others).get(str(term.binds), [])
            guessed = stationary_points(term) if self._work.for_the_prover else []
            for point in list(dict.fromkeys([*stated, *matched, *guessed]))[:_MOST_POINTS]:
                with suppress(ProofError):
                    found.append(self.loans.law(law, term, point))
                    if point not in stated and _may_be_assumed_in(point, domain):
                        found.append(grounds.condition(node("in", point, domain)))
        return found

    def _lemmas(self, goal: Expr, local: Local, depth: int) -> Iterator[list[Known]]:
        left, right = goal.args
        if left.op == right.op == "norm" and left.label == right.label and left.label in EUCLIDEAN:
            yield self._known(goal.with_args(left**2, right**2), local, 0)
        if goal.op == "<=":
            yield self._by_cancelling(goal, local, depth)
        if all(not (atom.binds or atom.op == "indicator") for atom in atoms(goal)):
            return
        if goal.op == "==":
            if one := self._known(at_most(left, right), local, depth + 1):
                yield one + self._known(at_most(right, left), local, depth + 1)
            return
        parts = self._uncancelled(goal)
        rising = dict(directions(add(*parts)))
        for tactic in (
            self._by_cases,
            self._by_signs,
            self._by_logarithms,
            self._by_best_bound,
            self._by_exchange,
            self._by_summands,
            self._by_pairs,
            self._by_factors,
            self._by_sizes,
            self._by_weights,
            self._by_the_difference,
        ):
            yield from filter(None, tactic(goal, parts, rising, local, depth))

    def _uncancelled(self, goal: Expr) -> list[Expr]:
        kept: dict[object, list[Expr]] = {}
        for part in gap_parts(goal):
            if opposite := kept.get(self._meaning.key(-part)):
                opposite.pop()
            else:
                kept.setdefault(self._meaning.key(part), []).append(part)
        return [part for parts in kept.values() for part in parts]

    def _known(self, claim: Expr, local: Local, depth: int) -> list[Known]:
        theorem = self.prove(claim, local, min(depth, DEPTH - 1))
        return [Known(claim, theorem)] if theorem else []

    def _supposing(self, premise: Expr, claim: Expr, local: Local, depth: int) -> Theorem | None:
        assumed = Known(premise, rules.assume(self._meaning.of(premise)))
        limits = [self.loans.law(laws.limits, *premise.args)] if _is_in_a_range(premise) else []
        if premise.op == "in" and premise.args[1].op == "such":
            limits.append(assumed._replace(claim=body_at(premise.args[1], premise.args[0])))
        theorem = self.prove(claim, (*local, assumed, *limits), depth)
        return theorem and rules.discharge(assumed.theorem.formula, theorem)

    def _throughout(self, term: Expr, claim: Expr, local: Local, depth: int) -> list[Known]:
        """`claim`, which mentions the variable of the binder `term`, at every point of its domain."""
        point = self._grounds.opened(str(term.binds), term.args[1])
        theorem = self._supposing(node("in", point, term.args[1]), claim.subs({str(term.binds): point}), local, depth)
        return (
            [Known(for_each(term, claim), rules.generalise(kernel_variable(point.label), theorem))] if theorem else []
        )

    def _renamed(self, term: Expr) -> Expr:
        name = f"{term.binds}{OPENED}bound {next(self._serial)}"
        return binder(term.op, name, body_at(term, var(name)), term.args[1])

    def _by_cancelling(self, goal: Expr, local: Local, depth: int) -> list[Known]:
        """A factor that is left on both sides once the terms that they share have gone."""
        left, right = map(_multiplied, cancelled(goal, self._meaning))
        shared = Counter(left) & Counter(right)
        if all(factor.op in ("num", "var") for factor in shared) or all(
            map(is_polynomial, map(self._meaning.of, (*left, *right)))
        ):
            return []
        claim = at_most(*(mul(*(Counter(side) - shared).elements()) for side in (left, right)))
        found = self._known(claim, local, depth)
        return found and [*found, self.loans.law(laws.scaled, mul(*shared.elements()), claim)]

    def _by_sizes(
        self, goal: Expr, parts: list[Expr], _: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """On the small side, the size of a total gives way to the total of the sizes."""
        sizes = (x for part in parts for x in factors(part) if x.op in ("Abs", "norm") and number_and_rest(part)[0] < 0)
        for size in sizes:
            if (total := size.args[0]).op in ("total", "totals") and len(size.args) == 1:
                with suppress(ProofError):
                    law = self.loans.law(hypotheses.triangle_total, over(total, size.with_args(total.args[0])))
                    found = self._known(goal.replace({size: law.claim.args[1]}), local, depth)
                    yield found and [*found, law]

    def _by_weights(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A weighted total of squares on the large side is at least the square of another."""
        for total in (atom for atom in rising if atom.op == "total" and rising[atom] and atom.args[0].op == "mul"):
            *weights, square = total.args[0].args
            if (
                square.op == "pow"
                and square.args[1] is num(2)
                and any(x.op == "pow" for y in parts for x in factors(y))
            ):
                found = self._throughout(total, at_most(num(0), mul(*weights)), local, 0)
                yield found and [*found, self.loans.law(laws.weighted_square, total, mul(*weights), square.args[0])]

    def _by_cases(
        self, goal: Expr, _: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """Where an event on the small side happens, one on the large side may."""
        events = [atom for atom in rising if atom.op == "indicator"]
        for small in [event for event in events if not rising[event]][:2]:
            claims = [large.args[0] for large in events if rising[large]] or [goal.replace({small: num(1)})]
            for claim in claims:
                if theorem := self._supposing(small.args[0], claim, local, depth):
                    yield [Known(claim, theorem)]

    def _by_signs(
        self, goal: Expr, parts: list[Expr], _: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """An absolute value on the small side is one of two things."""
        for part in parts:
            for size in (x for x in factors(part) if x.op == "Abs" and number_and_rest(part)[0] < 0):
                if any(atom.op in _EXTREMES for atom in atoms(size)):
                    one = self._known(goal.replace({size: size.args[0]}), local, depth)
                    yield one and one + self._known(goal.replace({size: -size.args[0]}), local, depth)
                    return

    def _by_logarithms(
        self, goal: Expr, _: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A sum of logs of ratios may telescope."""
        for atom in rising:
            with suppress(ProofError):
                law = self.loans.law(laws.log_of_ratios, atom)
                signs, equation = law.claim.args
                if found := self._known(goal.replace({atom: equation.args[1]}), local, depth):
                    yield [*found, law, self._grounds.condition(signs)]

    def _by_best_bound(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        for part in parts:
            for term in (
                x for x in factors(part) if x.op in _EXTREMES and (number_and_rest(part)[0] < 0) == (x.op == "sup")
            ):
                factor, rest = with_factor(part, term, num(1)), add(*(other for other in parts if other is not part))
                rest = add(rest, *[part] * (parts.count(part) - 1))
                factor, limit = (-factor, rest) if term.op == "sup" else (factor, -rest)
                law = self.loans.law(laws.best_bound, term := self._renamed(term), factor, limit)
                each = (
                    at_most(factor * term.args[0], limit) if term.op == "sup" else at_most(limit, factor * term.args[0])
                )
                yield (found := self._throughout(term, each, local, depth)) and [*found, law]
                return

    def _by_summands(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """The totals over one domain as a single total, whose terms are not negative."""
        totals = [next((x for x in factors(part) if x.op == "total"), None) for part in parts]
        for domain, first in {total.args[1]: total for total in totals if total is not None}.items():
            index, size = var(str(self._renamed(first).binds)), domain_size(domain)
            pairs = [
                (part, total if total is not None and total.args[1] is domain else None)
                for part, total in zip(parts, totals, strict=True)
            ]
            inside = [with_factor(part, total, body_at(total, index)) for part, total in pairs if total is not None]
            rest = [part for part, total in pairs if total is None]
            shares = [with_factor(part, size, num(1)) if size in factors(part) else part / size for part in rest]
            for spread in [shares, []] if rest else [[]]:
                whole = binder("total", index.label, add(*inside, *spread), domain)
                if found := self._throughout(whole, at_most(num(0), whole.args[0]), local, depth):
                    yield [*found, self.loans.law(laws.monotone, whole)]

    def _by_exchange(
        self, goal: Expr, _: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A sum of expectations as the expectation of a sum, to be compared with another."""
        if not any(_is_an_expectation(atom) for atom in rising):
            return
        for atom in rising:
            if atom.op == "total" and not _is_an_expectation(atom) and _is_an_expectation(atom.args[0]):
                with suppress(ProofError):
                    law = self.loans.law(laws.exchange, atom)
                    found = self._known(goal.replace({atom: law.claim.args[1]}), local, depth)
                    yield found and [*found, law]

    def _by_pairs(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """Two binders over one domain, wherever they stand."""
        binders = [atom for atom in rising if atom.binds and atom.op in ("total", *_EXTREMES)]
        for small, large in islice(((a, b) for a in binders for b in binders if not rising[a] and rising[b]), 4):
            is_tried = len(parts) == 2 and {small, large} <= {factor for part in parts for factor in factors(part)}
            if not is_tried and (small.args[1] is large.args[1] or small.op != large.op):
                yield self._known(at_most(small, large), local, depth)
            if (small.op, large.op) == ("total", "sup") and small.args[1] is large.args[1]:
                largest = small.args[0].replace({body_at(large, var(str(small.binds))): large})
                if small.binds not in largest.free:
                    yield self._known(at_most(small, domain_size(small.args[1]) * largest), local, depth)
        for atom in binders:
            body = atom.args[0]
            if atom.op == "total" and (body.op in ("log", "sqrt") or (body.op == "div" and not body.args[0].free)):
                yield self._throughout(atom, node("<=" if body.op == "sqrt" else "<", num(0), body.args[-1]), local, 0)

    def _by_factors(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A product of positive factors has a log, and two over one range may be compared factor by factor."""
        products = [atom for atom in rising if atom.op == "product"]
        for product in products:
            if product.args[0].op != "exp":
                yield self._throughout(product, node("<", num(0), product.args[0]), local, 0)
        for small, large in ((a, b) for a in products for b in products if not rising[a] and rising[b]):
            with suppress(ProofError):
                law = self.loans.law(laws.product_monotone, small := self._renamed(small), large)
                claims = at_most(num(0), small.args[0]), at_most(small.args[0], body_at(large, var(str(small.binds))))
                yield [*(x for claim in claims for x in self._throughout(small, claim, local, depth)), law]

    def _by_the_difference(
        self, goal: Expr, _: list[Expr], __: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """The sides are one formula around two terms, as in c·√A ≤ c·√B."""
        (small, large), is_nested = goal.args, False
        while small.op == large.op and small.op in REAL_OPERATORS and len(small.args) == len(large.args):
            if len(pairs := [pair for pair in zip(small.args, large.args, strict=True) if pair[0] is not pair[1]]) != 1:
                break
            is_nested |= small.op not in ("add", "mul")
            small, large = pairs[0]
        if is_nested:
            yield self._known(at_most(small, large), local, depth) or self._known(at_most(large, small), local, depth)


def _is_an_expectation(term: Expr) -> bool:
    return term.op == "total" and term.args[1].op == "law"


def _multiplied(term: Expr) -> list[Expr]:
    return [factor for arg in term.args for factor in _multiplied(arg)] if term.op == "mul" else [term]


def _unbound(term: Expr) -> Iterator[Expr]:
    """The binders that stand under no other."""
    if term.binds:
        yield term
    else:
        yield from (part for arg in term.args for part in _unbound(arg))


def _is_in_a_range(claim: Expr) -> bool:
    return claim.op == "in" and claim.args[1].op in ("range", "interval")


def _may_be_assumed_in(point: Expr, domain: Expr) -> bool:
    """That a named point lies in a named set often goes without saying. That it meets an inequality does not."""
    is_named = point.op in ("var", "at", "num") and not any(OPENED in name for name in point.free)
    return is_named and domain.op != "such" and (domain.op != "range" or point.op == "var" or point in domain.args)

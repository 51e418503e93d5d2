"""Tactics that give a total on the small side of a goal its standard upper bound, and go on from there."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations_with_replacement, islice

from certbound.errors import ProofError
from certbound.formula import Expr, num, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.search import Local, Search
from certbound.papers.deciding.shapes import directions, factors, is_an_expectation, with_factor
from certbound.papers.reading.grounds import Known, needs_for_a_value
from certbound.papers.terms import (
    at_most,
    atoms,
    body_at,
    domain_size,
    equal,
    fixed_exponent,
    is_bounded,
    is_discrete,
    is_name,
    keys_in,
    match,
    node,
    operators,
    over,
)

Rising = dict[Expr, bool]
Bounds = Callable[[Expr], Iterator[Expr]]
_MOST_TRIES = 3


class Estimates(Search):
    @cached_property
    def _estimates(self) -> set[object]:
        """Those that have been tried, so that none is used in its own proof."""
        return set()

    def _by_tail_bounds(
        self, goal: Expr, _: list[Expr], rising: Rising, local: Local, depth: int
    ) -> Iterator[list[Known]]:
        yield from self._through(self._tail_bounds, goal, rising, local, depth)
        yield from self._through(self._complements, goal, rising, local, depth, is_lower=True)

    def _by_stated_bounds(
        self, goal: Expr, _: list[Expr], rising: Rising, local: Local, depth: int
    ) -> Iterator[list[Known]]:
        yield from self._through(self._stated_bounds, goal, rising, local, depth)
        for is_lower in (False, True):
            yield from self._through(partial(_gibbs, is_lower), goal, rising, local, depth, is_lower)
        yield from self._through(self._stated_values, goal, rising, local, depth, is_lower=True)

    def _through(
        self, bounds: Bounds, goal: Expr, rising: Rising, local: Local, depth: int, is_lower: bool = False
    ) -> Iterator[list[Known]]:
        """A bound is itself proved only once it is known to be enough."""
        totals = [atom for atom in rising if atom.op in ("total", "product") and rising[atom] == is_lower]
        for atom, bound in islice(((total, each) for total in totals for each in bounds(total)), _MOST_TRIES):
            claim = at_most(bound, atom) if is_lower else at_most(atom, bound)
            is_new = (key := self._meaning.key(claim)) not in self._estimates
            self._estimates.add(key)
            if not is_new or key is self._meaning.key(goal):
                continue
            if found := self._known(goal.replace({atom: bound}), local, depth):
                yield found + self._aside(claim, (*local, *self._levels(atom, bound)))

    def _levels(self, chance: Expr, bound: Expr) -> list[Known]:
        """Markov's inequality divides by a level, which must then be positive."""
        is_a_moment = _event(chance) is not None and bound.op == "div" and "total" in operators(bound.args[1])
        moments = [x for x in atoms(bound.args[1]) if x.op == "total"] if is_a_moment else []
        return [self._grounds.condition(node("<", num(0), moment)) for moment in moments]

    def _limits(self, signs: tuple[str, ...] = ("<", "<=", "==")) -> Iterator[tuple[Expr, Expr, frozenset[str]]]:
        """The paper's upper bounds, each with the variables that it holds for all values of."""
        for at in self._usable:
            claim, general = self._grounds.facts[at]
            claim = claim.args[1] if claim.op == "implies" else claim
            if claim.op in signs and claim.args[0].free:
                yield claim.args[0], claim.args[1], general

    def _tail_bounds(self, chance: Expr) -> Iterator[Expr]:
        """The union bound, and Markov's inequality for each moment that the paper bounds."""
        if (event := _event(chance)) is None:
            return
        yield from self._stated_chances(chance)
        if union := _union(event):
            yield over(union, over(chance, node("indicator", union.args[0])))
        if event.op in ("<", "<=") and chance.binds not in event.args[0].free and "total" in operators(event.args[0]):
            power = 2 if event.args[1].op == "Abs" and "sqrt" in operators(event.args[0]) else 1
            level, value = (x**power if power > 1 else x for x in event.args)
            yield over(chance, value) / level  # the level is in units of a moment
        for moment, _, _ in self._limits() if event.op in ("<", "<=") else ():
            if is_an_expectation(moment) and moment.args[1] is chance.args[1] and moment.args[0].op != "indicator":
                there = moment.args[0].replace({event.args[1]: event.args[0]})
                if there is not moment.args[0] and moment.binds not in there.free:
                    yield moment / there

    def _complements(self, chance: Expr) -> Iterator[Expr]:
        if (event := _event(chance)) is not None:
            yield from (1 - other for other in self._stated_chances(chance))
            opposite = event.args[0] if event.op == "not" else node("<", *event.args[::-1])
            if event.op in ("not", "<=") and _union(opposite):
                yield 1 - over(chance, node("indicator", opposite))

    def _stated_chances(self, chance: Expr) -> list[Expr]:
        """Those that the paper bounds, of other events in the same symbols."""
        others = [small for small, *_ in self._limits() if _event(small) is not None and small is not chance]
        return [x for x in others if x.args[1] is chance.args[1] and x.free == chance.free][:1]

    def _stated_bounds(self, total: Expr) -> Iterator[Expr]:
        body = total.args[0]
        if is_an_expectation(total) and body.op == "pow" and body.args[1] is num(2):
            for value in body.args[0].args[:1]:
                if body.args[0] is value - over(total, value):  # a variance
                    yield over(total, value**2)
        yield from self._with_limits(total, [*self._limits()])

    def _stated_values(self, total: Expr) -> Iterator[Expr]:
        return self._with_limits(total, [*self._limits(("==",))])

    def _with_limits(self, total: Expr, limits: list[tuple[Expr, Expr, frozenset[str]]]) -> Iterator[Expr]:
        """What the paper bounds within the terms, or else a step towards the expectations that it bounds."""
        body = total.args[0]
        bounds: dict[Expr, Expr] = {}
        for atom in (atom for atom, rises in directions(body) if rises and total.binds in atom.free):
            for small, large, general in limits:
                is_signed = small.op == "Abs" and is_name(small.args[0]) and atom.op != "Abs"
                if match(small.args[0] if is_signed else small, atom, general, {}) and not large.free & general:
                    bounds.setdefault(atom, large)
        if bounds:
            body = body.replace(bounds)
            is_constant = total.op == "total" and total.binds not in body.free and is_bounded(total.args[1])
            yield domain_size(total.args[1]) * body if is_constant else over(total, body, total.op)
        elif is_an_expectation(total) and any(
            is_an_expectation(small) and small is not total and keys_in(small) <= keys_in(total) for small, *_ in limits
        ):
            yield from _taken_inside(total)

    def _by_tangents(
        self, goal: Expr, _: list[Expr], rising: Rising, local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """Jensen's inequality with weights, where the goal has one curve both within a total and outside it."""
        outside = [part for part in goal.outer_subterms() if _is_a_curve(part)]
        for total in (atom for atom in rising if atom.op == "total"):
            inside = [x for x in factors(total.args[0]) if _is_a_curve(x) and total.binds in x.args[0].free]
            pairs = ((x, y) for x in inside for y in outside if x.op == y.op and x.args[1:] == y.args[1:])
            for curve, other in islice(pairs, 1):
                weight, point = with_factor(total.args[0], curve, num(1)), other.args[0]
                if rising[total] == (curve.op in ("exp", "pow")) and total.binds not in point.free:
                    with suppress(ProofError):
                        yield self._tangent(total, weight, curve, point, local, depth)

    def _tangent(self, total: Expr, weight: Expr, curve: Expr, point: Expr, local: Local, depth: int) -> list[Known]:
        law = self.loans.law(laws.tangent, total, weight, curve, point)
        if not (found := self._throughout(total, at_most(num(0), weight), local, 0)):
            return []
        has_value, there = laws.tangent_needs(curve, curve.args[0]), law.claim.args[1].args[1].args[0]
        found += self._throughout(total, has_value, local, 0) or [self._grounds.condition(law.claim.args[1].args[0])]
        found += self._known(there, local, 0) or [self._grounds.condition(there)] * (curve.op != "pow")
        mean = over(total, weight * curve.args[0])
        if point.op == "total" and self._meaning.key(mean) is not self._meaning.key(point):
            found += self._known(equal(mean, point), local, depth)
        elif point.op == "Abs":
            found += self._known(at_most(point, mean), local, depth)
        return [*found, law, *(x for x in self.known_about(equal(over(total, weight), num(1)), local) if x.kind)]

    def _by_products(
        self, goal: Expr, _: list[Expr], rising: Rising, local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """The inequality of Cauchy and Schwarz, for any terms of which one squared is at most the others' product."""
        totals = [atom for atom in rising if atom.op == "total"]
        if len(totals) < 2 or not any(_is_a_square_or_root(part, totals) for part in goal.outer_subterms()):
            return
        for small in (total for total in totals if not rising[total]):
            index = var(str(small.binds))
            large = [x for x in totals if rising[x] and x.args[1] is small.args[1] and index.label not in x.free]
            terms = [body_at(total, index) for total in large]
            pairs = [terms] if len(terms) == 2 else [*combinations_with_replacement([*terms, num(1)], 2)][1:2]
            for first, second in pairs:
                law = self.loans.law(laws.schwarz, small, first, second)
                claim = laws.schwarz_needs(small.args[0], first, second)
                if found := self._throughout(small, claim, local, 0, needs_for_a_value(small.args[0])):
                    yield [*found, law]


def _gibbs(is_lower: bool, total: Expr) -> Iterator[Expr]:
    """∑ q log(p/q) ≤ ∑ (p - q) ≤ ∑ p log(p/q)."""
    body = total.args[0]
    if total.op == "total" and body.op == "mul" and len(body.args) == 2 and body.args[1].op == "log":
        weight, ratio = body.args[0], body.args[1].args[0]
        if ratio.op == "div" and weight is ratio.args[not is_lower]:
            yield over(total, ratio.args[0]) - over(total, ratio.args[1])


def _taken_inside(mean: Expr) -> Iterator[Expr]:
    """At least the expectation, which has moved under a concave function or a sum."""
    body = mean.args[0]
    if body.op in ("sqrt", "log"):
        yield body.with_args(over(mean, body.args[0]))
    for inner in (x for x in factors(body) if x.op == "total" and not is_an_expectation(x)):
        factor = with_factor(body, inner, num(1))
        if inner.binds not in mean.free and mean.binds not in factor.free:
            yield factor * over(inner, over(mean, inner.args[0]))


def _event(chance: Expr) -> Expr | None:
    return chance.args[0].args[0] if is_an_expectation(chance) and chance.args[0].op == "indicator" else None


def _union(event: Expr) -> Expr | None:
    """The event as one that holds at some point of a domain."""
    if event.op == "exists":
        return event if is_discrete(event.args[1]) else None
    for side, op in zip(event.args, ("inf", "sup"), strict=True) if event.op in ("<", "<=") else ():
        if side.op == op and is_discrete(side.args[1]) and side.binds not in event.free:
            return over(side, event.replace({side: side.args[0]}), "exists")
    return None


def _is_a_curve(term: Expr) -> bool:
    return term.op in ("exp", "log", "sqrt") or (term.op == "pow" and fixed_exponent(term) is None)


def _is_a_square_or_root(term: Expr, totals: list[Expr]) -> bool:
    is_curved = term.op == "sqrt" or (term.op == "pow" and fixed_exponent(term) in (2, 0.5))
    return is_curved and any(part in totals for part in term.outer_subterms())

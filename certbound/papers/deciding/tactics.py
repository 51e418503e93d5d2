"""The ways to break a goal up: by cases, under its binders, or by what its sides share."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from certbound.errors import ProofError
from certbound.formula import Expr, log, num, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.arithmetic import is_polynomial
from certbound.papers.deciding.estimates import Estimates
from certbound.papers.deciding.induction import Induction
from certbound.papers.deciding.needs import cancelled
from certbound.papers.deciding.norms import Norms
from certbound.papers.deciding.search import EXTREMES, Local
from certbound.papers.deciding.shapes import (
    directions,
    factors,
    gap_parts,
    is_an_expectation,
    is_nonnegative,
    number_and_rest,
    with_factor,
)
from certbound.papers.reading.grounds import Known
from certbound.papers.terms import (
    EUCLIDEAN,
    OPENED,
    REAL_OPERATORS,
    at_most,
    atoms,
    binder,
    body_at,
    domain_size,
    for_each,
    is_name,
    node,
    over,
)
from certbound.trusted.formulas.expr import add, mul


class Tactics(Estimates, Induction, Norms):
    def _lemmas(self, goal: Expr, local: Local, depth: int) -> Iterator[list[Known]]:
        left, right = goal.args
        if left.op == right.op == "norm" and left.label == right.label and left.label in EUCLIDEAN:
            yield self._known(goal.with_args(left**2, right**2), local, 0)
        if goal.op == "<=":
            yield self._by_combination(self._uncancelled(goal))
            yield self._by_squares(goal)
        if not local:
            yield self._by_unrolling(goal, local)
        if goal.op == "<=":
            yield self._by_cancelling(goal, local, depth)
        if not any(map(_may_be_opened, atoms(goal))):
            return
        if goal.op == "==":
            if one := self._known(at_most(left, right), local, depth + 1):
                yield one + self._known(at_most(right, left), local, depth + 1)
            return
        parts = self._uncancelled(goal)
        rising = dict(directions(add(*parts)))
        for tactic in (
            self._by_tail_bounds,
            self._by_tangents,
            self._by_products,
            self._by_cases,
            self._by_signs,
            self._by_logarithms,
            self._by_best_bound,
            self._by_stated_bounds,
            self._by_differences,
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

    def _renamed(self, term: Expr) -> Expr:
        name = f"{term.binds}{OPENED}bound {next(self._serial)}"
        return binder(term.op, name, body_at(term, var(name)), term.args[1])

    def _by_cancelling(self, goal: Expr, local: Local, depth: int) -> list[Known]:
        """A factor that is left on both sides once the terms that they share have gone."""
        left, right = map(_multiplied, cancelled(goal, self._meaning))
        shared = Counter(left) & Counter(right)
        is_for_z3 = all(is_polynomial(self._meaning.of(factor)) for factor in (*left, *right))
        if is_for_z3 or all(factor.op in ("num", "var") for factor in shared):
            return []
        claim = at_most(*(mul(*(Counter(side) - shared).elements()) for side in (left, right)))
        found = self._known(claim, local, depth)
        signs = [self._grounds.condition(at_most(num(0), factor)) for factor in shared if found and is_name(factor)]
        return found and [*found, *signs, self.loans.law(laws.scaled, mul(*shared.elements()), claim)]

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
                if any(atom.op in EXTREMES for atom in atoms(size)):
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
                x for x in factors(part) if x.op in EXTREMES and (number_and_rest(part)[0] < 0) == (x.op == "sup")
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
            weighted = [[share * part for part in rest] for share in self._shares(first, index, parts)]
            needs_the_rest = all(
                number_and_rest(part)[0] < 0 and is_nonnegative(number_and_rest(part)[1]) for part in inside
            )
            for spread in [*weighted, shares, *[[]] * (not needs_the_rest)] if rest else [[]]:
                whole = binder("total", index.label, add(*inside, *spread), domain)
                if found := self._throughout(whole, at_most(num(0), whole.args[0]), local, depth):
                    yield [*found, self.loans.law(laws.monotone, whole), *self._masses(first)]

    def _weights(self, total: Expr) -> list[Expr]:
        return [over(total, x) for x in factors(total.args[0]) if x is not total.args[0] and total.binds in x.free]

    def _masses(self, total: Expr) -> list[Known]:
        """What the paper says of the total of a weight."""
        wanted = {*map(self._meaning.key, self._weights(total))}
        stated = {at: claim.args[0] for at in self._usable if (claim := self._grounds.facts[at][0]).op == "=="}
        return [
            self._grounds.fact(at, {}) for at, x in stated.items() if x.op == "total" and self._meaning.key(x) in wanted
        ]

    def _shares(self, total: Expr, index: Expr, parts: list[Expr]) -> list[Expr]:
        """Weights that total 1: as the paper says, or once they are divided by a total that the goal has."""
        written = {self._meaning.key(x) for part in parts for x in atoms(part) if x.op == "total"}
        shares = [body_at(x, index) / x for x in self._weights(total) if self._meaning.key(x) in written]
        return shares or [body_at(x.claim.args[0], index) / x.claim.args[1] for x in self._masses(total)]

    def _by_exchange(
        self, goal: Expr, _: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A sum of expectations as the expectation of a sum, to be compared with another."""
        if not any(is_an_expectation(atom) for atom in rising):
            return
        for atom in rising:
            if atom.op == "total" and not is_an_expectation(atom) and (moved := _expectation_first(atom)):
                found = self._known(goal.replace({atom: moved}), local, depth)
                yield found and found + self._exchanged(atom, local)

    def _exchanged(self, total: Expr, local: Local) -> list[Known]:
        """The expectation first leaves each term, and then the sum of them."""
        halfway = over(total, _expectation_first(total.args[0]) or total.args[0])
        found = []
        with self._in_reserve(), suppress(ProofError):
            found += [self.loans.law(laws.exchange, halfway)]
            gaps = halfway.args[0] - total.args[0], total.args[0] - halfway.args[0]
            for gap in () if halfway is total else gaps:
                found += self._throughout(total, at_most(num(0), gap), local, 1)
                found += [self.loans.law(laws.monotone, over(total, gap))]
        return found

    def _by_pairs(
        self, _: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """Two binders over one domain, wherever they stand."""
        binders = [atom for atom in rising if atom.binds and atom.op in ("total", *EXTREMES)]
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
        self, goal: Expr, parts: list[Expr], rising: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """A product of positive factors has a log, and two over one range may be compared factor by factor."""
        products = [atom for atom in rising if atom.op == "product"]
        for product in (product for product in products if product.args[0].op != "exp"):
            signs = self._throughout(product, is_positive := node("<", num(0), product.args[0]), local, 0)
            if not signs and log(product) in goal.subterms():
                signs = [self._grounds.condition(for_each(product, is_positive))]
            yield signs
            logs = over(product, log(product.args[0]))
            if signs and log(product) in goal.subterms():
                yield self._known(goal.replace({log(product): logs}), local, depth)
            elif signs and product in goal.args and {side.op for side in goal.args} == {"product", "exp"}:
                yield self._known(
                    goal.with_args(*(logs if x is product else x.args[0] for x in goal.args)), local, depth
                )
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


def _expectation_first(term: Expr) -> Expr | None:
    """Sums and multiples of expectations over one law as a single expectation."""
    if is_an_expectation(term):
        return term
    if term.op == "total":
        inner = _expectation_first(term.args[0])
        is_free = inner is not None and term.binds not in inner.args[1].free and inner.binds not in term.free
        return over(inner, over(term, inner.args[0])) if inner is not None and is_free else None
    if term.op == "add":
        first, *others = parts = [part for arg in term.args if (part := _expectation_first(arg)) is not None] or [term]
        if len(parts) == len(term.args) and all((x.binds, x.args[1]) == (first.binds, first.args[1]) for x in others):
            return over(first, add(*(part.args[0] for part in parts)))
    elif len(inside := [x for x in factors(term) if is_an_expectation(x)]) == 1 and inside[0].binds not in term.free:
        return over(inside[0], with_factor(term, inside[0], inside[0].args[0]))
    return None


def _may_be_opened(atom: Expr) -> bool:
    if atom.op == "norm":
        array = atom.args[0]
        return (array.args[1] if array.op == "scale" else array).op == "totals"
    return bool(atom.binds) or atom.op == "indicator"


def _multiplied(term: Expr) -> list[Expr]:
    return [factor for arg in term.args for factor in _multiplied(arg)] if term.op == "mul" else [term]

"""Showing that a term stays bounded while some of its variables vary."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from itertools import count

from certbound.errors import ProofError
from certbound.kernel.lemmas import sizes
from certbound.kernel.reasoning.basics import assumed, given, restated, sides
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import Clause
from certbound.kernel.reasoning.refusals import Unknown
from certbound.kernel.reasoning.scope import Scope
from certbound.logic import TRUE, Exists, Nat, Real, Term, inner, norm, var
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import Polynomial, normal, polynomial, written
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import make

Varying = frozenset[Term]


def bound_in(size: Theorem) -> Term:
    """b, from |t| <= b."""
    return size.formula.args[1]


@cache
def gaps(relation: Term) -> tuple[Term, ...]:
    """Terms that a plain relation makes at most 0. An absolute value that it limits is also taken with each sign."""
    try:
        small, large = sides(relation)
    except ProofError:
        return ()
    found = [normal(small - large), *([normal(large - small)] if relation.op == "eq" else [])]
    for gap in list(found):
        for monomial, weight in polynomial(gap).items():
            if weight > 0 and [(atom.op, power) for atom, power in monomial] == [("Abs", 1)]:
                size = monomial[0][0]
                found += [normal(gap + weight * (sign * size.args[0] - size)) for sign in (1, -1)]
    return tuple(found)


def _varying_part(term: Term, varying: Varying) -> Polynomial:
    parts = polynomial(term).items()
    return {monomial: weight for monomial, weight in parts if any(atom.free & varying for atom, _ in monomial)}


class Bounding(Scope):
    """`size(t, varying)` is a theorem |t| <= b, in which b is free of the varying variables."""

    _sizing: tuple[Term, ...] = ()

    def stand_in(self, function: Term, *others: Term) -> Term:
        """A variable for `function` that is not in use. The same one is taken each time, so that work is shared."""
        used = function.free.union(*(each.free for each in (*others, *self.knowledge.assumed)))
        candidates = (var(f"{function.hint or 'x'}#at{place}", function.sort.args[0]) for place in count())
        return next(each for each in candidates if each not in used)

    def met(self, fact: Clause) -> Theorem | None:
        """The conclusion of a fact, if its premises are evident."""
        theorem = fact.theorem
        for premise in fact.premises:
            if (proof := self.attempt(premise)) is None:
                return None
            theorem = given(theorem, proof)
        return theorem

    def facts_at(self, *terms: Term) -> list[Clause]:
        return [fact for fact in (*self.instances(terms), *self.knowledge.facts) if not fact.variables]

    def limits(self, term: Term, varying: Varying) -> Iterator[tuple[bool, Term, Clause]]:
        """Whether it is an upper one, a limit on `term`, and the fact that gives it."""
        if not (own := _varying_part(term, varying)):
            return
        lead = next(iter(own))
        for fact in self.facts_at(term):
            for gap in gaps(fact.conclusion) if fact.conclusion.free & varying else ():
                if ratio := polynomial(gap).get(lead, 0) / own[lead]:
                    yield ratio > 0, normal(term - gap / ratio), fact

    def size(self, term: Term, varying: Varying) -> Theorem:
        term = plain(term)
        if term.free.isdisjoint(varying):
            return sizes.fixed_size(term)
        key = abs(term) <= reduce(
            Term.__add__, (var(f"{each.label} {each.sort}") for each in sorted(varying, key=_key))
        )
        for theorem in self._found.get(key, ()):
            if theorem.assumptions <= self.knowledge.assumed:
                return theorem
        if term in self._sizing or len(self._sizing) > 60 or key in self.knowledge.failed:
            raise Unknown(term)
        before, self._sizing = self._sizing, (*self._sizing, term)
        try:
            for way in (self._hemmed_in, self.size_from_parts, self._size_when_expanded, self._hemmed_in_loosely):
                with suppress(ProofError), self.digging():
                    self._found.setdefault(key, []).append(theorem := way(term, varying))
                    return theorem
        finally:
            self._sizing = before
        self.knowledge.failed.add(key)
        raise Unknown(term)

    def one_side(
        self, term: Term, varying: Varying, upper: bool, loosely: bool = False
    ) -> tuple[Term, Theorem, Theorem]:
        """A limit on that side of `term`, that it is one, and its size. Only `loosely` may the limit itself vary."""
        for is_upper, limit, fact in self.limits(term, varying):
            if (
                is_upper == upper
                and (limit.free.isdisjoint(varying) or (loosely and _is_simple(limit)))
                and (theorem := self.met(fact))
            ):
                with suppress(ProofError):
                    size = self.size(limit, varying)
                    return limit, restated(theorem, term <= limit if upper else limit <= term), size
        raise Unknown(term)

    def _hemmed_in(self, term: Term, varying: Varying, loosely: bool = False) -> Theorem:
        found = {}
        for upper in (True, False):
            with suppress(ProofError):
                found[upper] = self.one_side(term, varying, upper, loosely)
        if len(found) == 1:
            zero, upper = term * 0, True not in found
            found[upper] = (
                normal(zero),
                self.condition(term <= 0 if upper else term >= 0),
                sizes.fixed_size(normal(zero)),
            )
        if not found:
            raise Unknown(term)
        (high, below, high_size), (low, above, low_size) = found[True], found[False]
        law = sizes.between(term, low, high, bound_in(low_size), bound_in(high_size))
        return given(law, above, below, low_size, high_size)

    def _hemmed_in_loosely(self, term: Term, varying: Varying) -> Theorem:
        if len(polynomial(term)) > 1 or len(self._sizing) > 12:
            raise Unknown(term)
        return self._hemmed_in(term, varying, loosely=True)

    def _size_when_expanded(self, term: Term, varying: Varying) -> Theorem:
        size = self.size(written(polynomial(term)), varying)
        return rules.convert(size, abs(term) <= bound_in(size))

    def _rule(self, law: Theorem, *premises: Theorem) -> Theorem:
        return self.meet(given(law, *premises), quickly=True)

    def _size_as(self, term: Term, same: Term, varying: Varying) -> Theorem:
        size = self.size(same, varying)
        return rules.convert(size, abs(term) <= bound_in(size))

    def size_from_parts(self, term: Term, varying: Varying) -> Theorem:
        match term.op, term.args:
            case op, args if op in sizes.SIZES:
                parts = [self.size(arg, varying) for arg in args if arg.sort == Real]
                return self._rule(sizes.SIZES[op](*args, *map(bound_in, parts)), *parts)
            case "div", (top, bottom) if top.op != "num" or top.label != 1:
                return self._size_as(term, top * (1 / bottom), varying)
            case "div", (_, bottom):
                least, above, _ = self.one_side(bottom, varying, upper=False)
                return self._rule(sizes.size_of_quotient(bottom, least), above)
            case "pow", (base, power) if power.op == "num" and power.label in range(1, 9):
                return self._size_as(term, reduce(Term.__mul__, [base] * int(power.label)), varying)
            case "pow", (base, power) if power.free.isdisjoint(varying):
                size = self.size(base, varying)
                return self._rule(sizes.size_of_power(base, power, bound_in(size)), size)
            case "real", (count,):
                raise Unknown(count)
            case "E", (law, function):
                bound, everywhere = self.size_throughout(function, varying)
                return given(sizes.size_of_average(law, function, bound), everywhere)
            case "Sum", (count, function) if count.free.isdisjoint(varying):
                bound, everywhere = self.size_throughout(function, varying, lambda i: i < count)
                return given(sizes.size_of_sum(count, function, bound), everywhere)
            case "Sup", (function, where):
                bound, everywhere = self.size_throughout(function, varying, where)
                return given(sizes.size_of_sup(function, where, bound), everywhere, self.inhabited(where))
            case "inner", (u, v) if u is not v and normal(term).op == "inner":
                parts = [self.size(inner(each, each), varying) for each in (u, v)]
                return given(sizes.size_of_inner(u, v, *map(bound_in, parts)), *parts)
            case "inner", (u, v) if u is v:
                size = self._hemmed_in(plain(norm(u)), varying)
                return given(sizes.size_of_square(u, bound_in(size)), size)
        raise Unknown(term)

    def size_throughout(self, function: Term, varying: Varying, where: object = None) -> tuple[Term, Theorem]:
        """b, and that |function(x)| <= b for all x, or for all at which `where` holds."""
        x = self.stand_in(function, *varying, *([where] if isinstance(where, Term) else []))
        if not callable(where):
            size = self.size(function(x), varying | {x})
            return bound_in(size), rules.generalise(x, size)
        with self.local():
            self.know(assumed(where(x)))
            size = self.size(function(x), varying | {x})
        return bound_in(size), rules.generalise(x, rules.discharge(where(x), size))

    def inhabited(self, where: Term) -> Theorem:
        """That `where` holds somewhere."""
        goal, x = Exists(lambda x=where.sort.args[0]: where(x)), self.stand_in(where)
        if normal(where(x)) is normal(TRUE):
            return self.witness(goal, x)
        for value in {Nat: (0,), Real: (1, 0)}.get(x.sort, ()):
            if there := self.attempt(where(value)):
                return self.witness(goal, value, there)
        return self.condition(make("Exists", where))


def _is_simple(limit: Term) -> bool:
    return not any(atom.op == "lambda" for atom in atoms(limit))


def _key(term: Term) -> int:
    return term.key

"""Showing that a term stays bounded while some of its variables vary."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache, reduce
from itertools import count

from certbound.errors import ProofError
from certbound.kernel.lemmas import sizes
from certbound.kernel.lemmas.sums import sum_monotone
from certbound.kernel.reasoning.basics import assumed, given, restated, sides
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import Clause, clauses, subterms
from certbound.kernel.reasoning.refusals import Unknown
from certbound.kernel.reasoning.scope import Scope
from certbound.logic import TRUE, Exists, Nat, Real, Term, inner, norm, var
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import Polynomial, normal, polynomial, written
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, make

Varying = frozenset[Term]
_RELATIONS = frozenset({"le", "eq", "not"})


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
    _opened: Varying = frozenset()  # a bound may mention these variables, but not under a supremum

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

    def facts_at(self, *terms: Term, ops: Container[str] = _RELATIONS) -> list[Clause]:
        """What is known of `terms`, among the facts that conclude one of `ops`."""
        facts = (*self.instances(terms, ops=ops), *self.knowledge.facts)
        return [fact for fact in facts if not fact.variables and fact.conclusion.op in ops]

    def limits(self, term: Term, varying: Varying) -> Iterator[tuple[bool, Term, Clause]]:
        """Whether it is an upper one, a limit on `term`, and the fact that gives it."""
        if not (own := _varying_part(term, varying)):
            return
        lead = next(iter(own))
        suprema = self.facts_at(term, ops=["HasSup"]) if term.op == "apply" else []
        for fact in (*self.facts_at(term), *_below_suprema(suprema, term.free & varying, self._opened)):
            for gap in gaps(fact.conclusion) if fact.conclusion.free & varying else ():
                if ratio := polynomial(gap).get(lead, 0) / own[lead]:
                    yield ratio > 0, normal(term - gap / ratio), fact
        # From |f(x) - y(x, u)| <= M, f(x) is within M of the label at any u.
        general = (each for each in self.knowledge.facts if len(each.variables) > 1 and term.op == "apply")
        for fact in (fact for each in general for theorem in each.at_any(term) for fact in clauses(theorem)):
            for gap in gaps(fact.conclusion):
                ratio = polynomial(gap).get(lead, 0) / own[lead]
                if ratio and (limit := normal(term - gap / ratio)).free.isdisjoint(varying):
                    yield ratio > 0, limit, fact

    def size(self, term: Term, varying: Varying) -> Theorem:
        term = plain(term)
        if term.free.isdisjoint(varying) and not has_supremum_in(term, self._opened):
            return sizes.fixed_size(term)
        names = (" ".join(sorted(f"{each.label} {each.sort}" for each in some)) for some in (varying, self._opened))
        key = abs(term) <= var(";".join(names))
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

    def envelope(self, term: Term, x: Term) -> Theorem:
        """|term| <= b, where b may depend on x but has no supremum that does."""
        before, self._opened = self._opened, self._opened | {x}
        try:
            return self.size(term, frozenset())
        finally:
            self._opened = before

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
            case "exp", (exponent,):
                below = self._at_most(exponent, varying)
                return given(sizes.size_of_exp(exponent, bound_in(below)), below)
            case "div", (top, bottom) if top.op != "num" or top.label != 1:
                return self._size_as(term, top * (1 / bottom), varying)
            case "div", (_, bottom):
                least, above, _ = self.one_side(bottom, varying, upper=False)
                return self._rule(sizes.size_of_quotient(bottom, least), above)
            case "log", (value,):
                (least, above, _), size = self.one_side(value, varying, upper=False), self.size(value, varying)
                return self._rule(sizes.size_of_log(value, bound_in(size), least), size, above)
            case "pow", (base, power) if power.op == "num" and power.label in range(1, 9):
                return self._size_as(term, reduce(Term.__mul__, [base] * int(power.label)), varying)
            case "pow", (base, power) if power.free.isdisjoint(varying):
                size = self.size(base, varying)
                return self._rule(sizes.size_of_power(base, power, bound_in(size)), size)
            case "real", (count,):
                raise Unknown(count)
            case "E", (law, function):
                with suppress(ProofError):
                    bound, everywhere = self.size_throughout(function, varying)
                    return given(sizes.size_of_average(law, function, bound), everywhere)
                return self._size_by_terms(term, varying)
            case "Sum", (count, function) if count.free.isdisjoint(varying):
                with suppress(ProofError):
                    bound, everywhere = self.size_throughout(function, varying, lambda i: i < count)
                    return given(sizes.size_of_sum(count, function, bound), everywhere)
                return self._size_by_terms(term, varying)
            case "Rademacher", _:
                meaning = rules.definition(term)
                size = self.size(meaning.formula.args[1], varying)
                return rules.decide(abs(term) <= bound_in(size), [meaning, size])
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

    def _at_most(self, term: Term, varying: Varying) -> Theorem:
        """term <= b, where `term` need not be bounded below."""
        with suppress(ProofError):
            size = self.size(term, varying)
            return restated(size, term <= bound_in(size))
        if term.op == "add":
            first, second = (self._at_most(part, varying) for part in term.args)
            return rules.decide(term <= bound_in(first) + bound_in(second), [first, second])
        if term.op != "Sum" or term.args[0].free & varying:
            return self.one_side(term, varying, upper=True)[1]
        count, function = term.args
        i = self.stand_in(function, count, *varying)
        with self.local():
            self.know(assumed(i < count))
            each = self._at_most(function(i), varying | {i})
        everywhere = rules.generalise(i, rules.discharge(i < count, each))
        return given(sum_monotone(count, function, abstract(i, bound_in(each))), everywhere)

    def _size_by_terms(self, term: Term, varying: Varying) -> Theorem:
        """A sum or an average is at most that of the bounds on its terms."""
        over, function = term.args
        if over.free & varying:
            raise Unknown(term)
        x = self.stand_in(function, over, *varying)
        if term.op == "E" and over.op != "Uniform":
            size = self.size(function(x), varying)
            bounds = abstract(x, bound_in(size))
            return self._rule(sizes.size_of_average_by_terms(over, function, bounds), rules.generalise(x, size))
        length = over if term.op == "Sum" else over.args[0]
        with self.local():
            self.know(assumed(x < length))
            size = self.size(function(x), varying)
        rule = sizes.size_of_sum_by_terms if term.op == "Sum" else sizes.size_of_mean_by_terms
        everywhere = rules.generalise(x, rules.discharge(x < length, size))
        return self._rule(rule(length, function, abstract(x, bound_in(size))), everywhere)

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


@cache
def has_supremum_in(term: Term, variables: Varying) -> bool:
    return bool(variables) and any(
        part.op in ("Sup", "Rademacher") and part.free & variables for part in subterms(term)
    )


def _below_suprema(facts: list[Clause], varying: Varying, opened: Varying) -> Iterator[Clause]:
    """A function whose supremum is known to exist is at most that supremum."""
    for fact in facts:
        if fact.conclusion.free.isdisjoint(varying | opened):
            function, where = fact.conclusion.args
            for x in sorted((each for each in varying if each.sort == function.sort.args[0]), key=lambda x: x.key):
                yield from clauses(sizes.below_sup(function, where, x))

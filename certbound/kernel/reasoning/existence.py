"""Showing that an average or a supremum exists."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from certbound.errors import ProofError
from certbound.kernel.lemmas import sizes
from certbound.kernel.reasoning.basics import assumed, axiom, given, halves, restated
from certbound.kernel.reasoning.bounding import Bounding, bound_in, has_supremum_in
from certbound.kernel.reasoning.refusals import Unknown
from certbound.kernel.reasoning.scope import EXISTENCE
from certbound.logic import TRUE, All, Implies, Integrable, Real, Sup, Term
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal, polynomial
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, make

_MOST_DOMINATORS = 3
_MEANING = {
    "Integrable": ("E", "may not exist. Bound what it averages, or state its value in a hypothesis."),
    "Summable": ("Total", "may not exist. Bound what it adds up, or state its value in a hypothesis."),
    "HasSup": ("Sup", "may be infinite. Bound it from above, on a set that is not empty."),
}


class Existence(Bounding):
    _integrating: tuple[Term, ...] = ()
    seeks_larger = True

    def atomic(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        shape = plain(goal)
        if shape.op not in EXISTENCE or scripts:
            return super().atomic(goal, scripts, bound, quickly)
        with suppress(ProofError):
            return rules.convert(self.known(shape) or self.exists(shape), goal)
        with suppress(ProofError):
            return self.arithmetic(goal, quickly=True)
        op, advice = _MEANING[shape.op]
        term = make(op, *(goal if goal.op == shape.op else shape).args)
        raise ProofError(f"{self.names.get(plain(term), term)} {advice}")

    def known(self, goal: Term) -> Theorem | None:
        candidates = self.facts_at(goal, ops=[goal.op])
        proofs = (self.met(fact) for fact in candidates if normal(fact.conclusion) is normal(goal))
        return self.recall(goal) or next((rules.convert(proof, goal) for proof in proofs if proof), None)

    def exists(self, goal: Term) -> Theorem:
        if goal.op == "Integrable":
            x = self.stand_in(goal.args[1], goal)
            return self.integrable(goal.args[0], x, goal.args[1](x))
        if goal.op == "HasSup":
            return self.has_sup(*goal.args)
        raise Unknown(goal)

    def has_sup(self, function: Term, where: Term) -> Theorem:
        x = self.stand_in(function, where)
        with self.local():
            self.know(assumed(where(x)))
            below = self.above(function(x), x)
        everywhere = rules.generalise(x, rules.discharge(where(x), below))
        return halves(given(sizes.sup_below(function, where, bound_in(below)), everywhere, self.inhabited(where)))[0]

    def above(self, term: Term, x: Term) -> Theorem:
        """term <= b, with b free of x."""
        term, varying = plain(term), frozenset([x])
        with suppress(ProofError):
            size = self.size(term, varying)
            return given(sizes.below_size(term, bound_in(size)), size)
        with suppress(ProofError):
            return self.one_side(term, varying, upper=True)[1]
        for fact in self.facts_at(term, ops=["HasSup"]):
            if fact.conclusion.args[0].sort.args[0] == x.sort:
                function, where = fact.conclusion.args
                rest = normal(term - function(x))
                if len(polynomial(rest)) <= len(polynomial(term)) and x not in rest.free and (known := self.met(fact)):
                    below = self.meet(given(sizes.below_sup(function, where, x), known), quickly=True)
                    return rules.convert(below, term <= Sup(function, where) + rest)
        if term.op == "add":
            first, second = (self.above(part, x) for part in term.args)
            return rules.decide(term <= bound_in(first) + bound_in(second), [first, second])
        if term.op == "mul" and x not in term.args[0].free and (sign := self.attempt(term.args[0] >= 0)):
            below = self.above(term.args[1], x)
            return self.prove(term <= term.args[0] * bound_in(below), [sign, below], quickly=True)
        return self.condition(term <= 0)

    def integrable(self, law: Term, x: Term, body: Term) -> Theorem:
        """That the plain `body`, as a function of x, is integrable."""
        goal = Integrable(law, abstract(x, body))
        if x not in body.free:
            return rules.convert(axiom("constant", law, body), goal)
        if known := self.known(goal):
            return known
        if goal in self._integrating or goal in self.knowledge.failed or len(self._integrating) > 40:
            raise Unknown(goal)
        before, self._integrating = self._integrating, (*self._integrating, goal)
        try:
            for way in self.ways_to_integrate():
                with suppress(ProofError), self.digging():
                    return self.keep(rules.convert(way(law, x, body), goal))
        finally:
            self._integrating = before
        self.knowledge.failed.update([] if len(before) > 1 else [goal])
        raise Unknown(goal)

    def ways_to_integrate(self) -> list[Callable[[Term, Term, Term], Theorem]]:
        return [self._bounded, self._enveloped, self._from_parts, self._expanded, self._squeezed, self._from_known]

    def _bounded(self, law: Term, x: Term, body: Term) -> Theorem:
        size = self.size(body, frozenset([x]))
        return given(sizes.bounded_integrable(law, abstract(x, body), bound_in(size)), rules.generalise(x, size))

    def _enveloped(self, law: Term, x: Term, body: Term) -> Theorem:
        """A supremum of functions that lie below one integrable function."""
        if body.op not in ("Sup", "E", "Rademacher") or not has_supremum_in(body, frozenset([x])):
            raise Unknown(body)
        size = self.envelope(body, x)
        bound = normal(bound_in(size))  # many suprema share its few summands
        if has_supremum_in(bound, frozenset([x])):
            raise Unknown(body)
        rule = sizes.enveloped(law, abstract(x, body), abstract(x, bound))
        return given(rule, rules.generalise(x, size), self.integrable(law, x, bound))

    def _from_parts(self, law: Term, x: Term, body: Term) -> Theorem:
        if body.op in sizes.INTEGRABLE:
            numbers = [arg for arg in body.args if arg.sort == Real]
            parts = numbers[0], numbers[-1]
            case = abstract(x, body.args[0] if body.op == "If" else TRUE)
            rule = sizes.INTEGRABLE[body.op](law, *(abstract(x, part) for part in parts), case)
            return given(rule, *(self.integrable(law, x, part) for part in parts))
        tame, wild = [], []
        for factor in factors_of(body):
            try:
                self.size(factor, frozenset([x]))
                tame.append(factor)
            except ProofError:
                wild.append(factor)
        if tame and wild:
            scale, rest = reduce(Term.__mul__, tame), reduce(Term.__mul__, wild)
            size = self.size(scale, frozenset([x]))
            rule = sizes.bounded_multiple(law, abstract(x, scale), abstract(x, rest), bound_in(size))
            return given(rule, rules.generalise(x, size), self.integrable(law, x, rest))
        if len(wild) == 2 and wild[0] is not wild[1]:
            squares = [self.integrable(law, x, factor**2) for factor in wild]
            return given(sizes.square_integrable(law, *(abstract(x, factor) for factor in wild)), *squares)
        raise Unknown(body)

    def _expanded(self, law: Term, x: Term, body: Term) -> Theorem:
        return self.integrable(law, x, normal(body))

    def _squeezed(self, law: Term, x: Term, body: Term) -> Theorem:
        """A value of a function that is known to lie between two integrable ones."""
        found: dict[bool, tuple[Term, Theorem, Theorem]] = {}
        for upper, limit, fact in self.limits(body, frozenset([x])) if body.op in ("apply", "Sup") else ():
            if upper not in found and (theorem := self.met(fact)):
                with suppress(ProofError):
                    relation = restated(theorem, body <= limit if upper else limit <= body)
                    found[upper] = abstract(x, limit), rules.generalise(x, relation), self.integrable(law, x, limit)
        if len(found) < 2:
            raise Unknown(body)
        (low, *below), (high, *above) = found[False], found[True]
        return given(sizes.squeezed(law, abstract(x, body), low, high), *below, *above)

    def _from_known(self, law: Term, x: Term, body: Term) -> Theorem:
        """From an integrable function of which `body` is a summand, or that is larger."""
        facts = self.facts_at(abstract(x, body), ops=["Integrable"])
        facts = [
            fact for fact in facts if normal(fact.conclusion.args[0]) is normal(law) and x not in fact.conclusion.free
        ]
        known = [(fact.conclusion.args[1](x), proof) for fact in facts if (proof := self.met(fact))]
        own = polynomial(body)
        for other, proof in known if own else ():
            lead = next(iter(own))
            if ratio := polynomial(other).get(lead, 0) / own[lead]:
                rest = normal(body - other / ratio)
                if len(own) == 1 or len(polynomial(rest)) < len(own):
                    with suppress(ProofError), self.local():
                        self.know(proof)
                        return self._from_parts(law, x, plain(other / ratio + rest))
        for other, proof in known:
            with suppress(ProofError):
                return self._rescaled(law, x, body, other, proof)
        larger = [(other, proof) for other, proof in known if body.free <= other.free | {x}]
        for other, proof in larger[-_MOST_DOMINATORS:] if self.seeks_larger and len(self._integrating) < 6 else ():
            f, g = abstract(x, body), abstract(x, other)
            if below := self.attempt(All(lambda y=x.sort: Implies(abs(f(y)) <= abs(g(y)) + 1))):  # noqa: B023
                rule = axiom("domination", law, f, 1, g, lambda y: 1)
                return self.meet(rule, below, proof, axiom("constant", law, 1), quickly=True)
        raise Unknown(body)

    def _rescaled(self, law: Term, x: Term, body: Term, other: Term, integrable: Theorem) -> Theorem:
        """`other` is `body` times a factor that is free of x and not 0."""
        factors = list(factors_of(normal(other)))
        fixed, rest = ([each for each in factors if (x in each.free) == varies] for varies in (False, True))
        if not fixed or not rest or normal(reduce(Term.__mul__, rest)) is not normal(body):
            raise Unknown(body)
        scale = reduce(Term.__mul__, fixed)
        rule = sizes.rescaled(law, abstract(x, body), scale)
        return given(rule, self.condition(scale.ne(0)), integrable)


def factors_of(term: Term) -> Iterator[Term]:
    if term.op == "mul":
        yield from (factor for arg in term.args for factor in factors_of(arg))
    elif term.op == "div" and (term.args[0].op != "num" or term.args[0].label != 1):
        yield from (*factors_of(term.args[0]), 1 / term.args[1])
    else:
        yield term

"""What goes without saying of minimisers, pairs of samples, norms and Rademacher complexities."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from certbound.errors import ProofError
from certbound.kernel.lemmas import laws, rademacher, samples, totals, vectors
from certbound.kernel.reasoning.automatic import Automatic
from certbound.kernel.reasoning.basics import assumed, conjuncts, event_in, event_of, given
from certbound.kernel.reasoning.bounding import Varying, bound_in
from certbound.kernel.reasoning.existence import factors_of
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import replaced
from certbound.kernel.reasoning.refusals import Unknown
from certbound.logic import Between, Integrable, Nat, Term, Uniform, norm_1, norm_oo, num, pair, second
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, body_of, fresh, function_of, substitute


class Special(Automatic):
    def _prove(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        if goal.op == "Minimises" and goal.args[1].op == "Argmin" and not scripts and not self.recall(goal):
            objective, guess = goal.args[1].args
            with suppress(ProofError):
                attained = self._attained(plain(objective))
                return rules.convert(given(totals.argmin_minimises(objective, guess), attained), goal)
        return super()._prove(goal, scripts, bound, quickly)

    def atomic(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        event = None if scripts or self._attempts else event_of(goal)
        if event and plain(event[0]).op == "Joint" and self._has_event_under(plain(event[0]).args[1]):
            with suppress(ProofError):
                rule = samples.conditioning(*plain(event[0]).args, *event[1:])
                return rules.convert(given(rule, self._prove(rule.formula.args[0], [], (), quickly)), goal)
        return super().atomic(goal, scripts, bound, quickly)

    def in_stages(self, law: Term, likely: Theorem) -> list[Theorem]:
        if plain(law).op != "Joint":
            return []
        (mu, kernel), (own, cost, good) = plain(law).args, event_in(likely)
        z, y, found = fresh(law.sort.args[0]), fresh(mu.sort.args[0]), []
        if normal(own) is normal(mu):
            found.append(given(samples.first_event(mu, kernel, cost, good), likely))
        if normal(own) is normal(kernel(y)):
            rule = samples.conditioning(mu, kernel, cost, abstract(z, good(second(z))))
            found.append(given(rule, rules.generalise(y, likely)))
        return found

    def _has_event_under(self, kernel: Term) -> bool:
        """Whether a reason bounds a probability under a law like those that `kernel` gives."""
        events = (event_of(fact.conclusion) for fact in self.knowledge.reasons)
        return any(event and event[0].sort == kernel.sort.args[1] for event in events)

    def _attained(self, objective: Term) -> Theorem:
        """The set is finite, or has code lengths with Kraft's inequality and the objective grows with them."""
        if finite := self.is_finite(objective.sort.args[0]):
            return given(totals.finite_minimum(objective), finite)
        x, start = (fresh(objective.sort.args[0]) for _ in range(2))
        for fact in self.facts_at(ops=["Summable"]):
            if fact.conclusion.op == "Summable" and fact.conclusion.args[0].sort == objective.sort:
                weight = fact.conclusion.args[0](x)
                if weight.op == "pow" and weight.args[0] is num(2):
                    length, lower = normal(-weight.args[1]), objective(x) <= objective(start)
                    short = self._length_below(length, x, assumed(lower))
                    lemma = samples.penalised_minimum(objective, abstract(x, length), short.formula.args[1], start)
                    return self.meet(given(lemma, rules.generalise(x, rules.discharge(lower, short))))
        raise Unknown(objective)

    def _length_below(self, length: Term, x: Term, below: Theorem) -> Theorem:
        """From term <= level, a bound on `length` that is free of x."""
        term, level = below.formula.args
        if normal(term) is length:
            return below
        if term.op == "sqrt":
            claim = term.args[0] <= level**2
            return self._length_below(length, x, self.prove(claim, [below, self.condition(term.args[0] >= 0)]))
        if term.op == "add":
            for part, rest in (term.args, term.args[::-1]):
                with suppress(ProofError):
                    least = self.above(-rest, x)
                    return self._length_below(length, x, rules.decide(part <= level + bound_in(least), [below, least]))
        varying = [each for each in factors_of(term) if x in each.free]
        if len(varying) == 1 and (fixed := [each for each in factors_of(term) if x not in each.free]):
            scale = reduce(Term.__mul__, fixed)
            divided = samples.divided(scale, varying[0], level)
            return self._length_below(length, x, given(divided, self.prove(scale > 0), below))
        raise Unknown(term)

    def ways_to_integrate(self) -> list[Callable[[Term, Term, Term], Theorem]]:
        return [*super().ways_to_integrate(), lambda *integral: conjuncts(self._in_parts(*integral))[0]]

    def evident(self, atom: Term) -> Iterator[Theorem]:
        yield from super().evident(atom)
        if atom.op == "E" and atom.args[0].op in ("Joint", "Run"):
            with suppress(ProofError):
                yield self._in_parts(atom.args[0], x := self.stand_in(atom.args[1], atom), atom.args[1](x))

    def _in_parts(self, law: Term, x: Term, body: Term) -> Theorem:
        """The average of a sample mean, of a function of one of two outcomes, or of a product of two such."""
        if law.op == "Run" and body.op == "E" and body.args[0] is Uniform(law.args[1]):
            i, z = fresh(Nat), fresh(x.sort.args[1])
            mu, row = law.args[0](i, x), replaced(body.args[1](i), {x(i): z})
            if {i, x}.isdisjoint(mu.free | row.free):
                return self.meet(samples.mean_is_unbiased(mu, law.args[1], abstract(z, row)), quickly=True)
        if law.op == "Joint":
            (mu, kernel), (y, z) = law.args, map(fresh, x.sort.args)
            split = substitute(body, {x: pair(y, z)})
            if z not in split.free:
                return self.meet(samples.first_marginal(mu, kernel, abstract(y, split)), quickly=True)
            f, g = (
                reduce(Term.__mul__, (e for e in factors_of(split) if (z in e.free) == late), num(1))
                for late in (False, True)
            )
            if y not in kernel(y).free | g.free:
                return self.meet(laws.independent_pair(mu, kernel(y), abstract(y, f), abstract(z, g)), quickly=True)
        raise Unknown(body)

    def evident_facts(self, formulas: list[Term]) -> list[Theorem]:
        """A mean square, such as a variance, is nonnegative. Expanding it by linearity would lose that."""
        found = super().evident_facts(formulas)
        for atom in dict.fromkeys(atom for formula in formulas for atom in atoms(plain(formula))):
            is_square = atom.op == "E" and (body := body_of(atom.args[1])).op == "pow" and body.args[1] is num(2)
            if is_square and (exists := self.recall(Integrable(*atom.args))):
                root = function_of(atom.args[1].sort.args[0], body.args[0], "x")
                found.append(given(samples.mean_square(atom.args[0], root), exists))
        return found

    def size_from_parts(self, term: Term, varying: Varying) -> Theorem:
        with suppress(ProofError):
            return super().size_from_parts(term, varying)
        if term.op == "Rademacher":
            return self._size_of_rademacher(term, varying)
        if term.op != "inner":
            raise Unknown(term)
        v, other = term.args
        if v is other and v.op == "unit":
            return vectors.size_of_unit(v.args[0])
        if v is other and (finite := self.is_finite(v.sort.args[0])):
            for of, lemma in ((norm_1, vectors.size_from_total), (norm_oo, vectors.size_from_largest)):
                with suppress(ProofError):
                    limit, below, _ = self.one_side(plain(of(v)), varying, upper=True)
                    return given(lemma(v, limit), below, finite)
        raise Unknown(term)

    def _size_of_rademacher(self, term: Term, varying: Varying) -> Theorem:
        """A shift that is the same for every member, such as the label, need not be bounded."""
        n, g = term.args
        h = self.stand_in(g, *varying)
        i = self.stand_in(g(h), h, *varying)
        limits = (limit for _, limit, _ in self.limits(g(h, i), frozenset([h])) if h not in limit.free)
        for shift in (num(0), *limits):
            with suppress(ProofError):
                size = self.size(normal(g(h, i) - shift) if shift.free else g(h, i), varying | {h, i})
                low, width = (shift if shift.free else 0) - bound_in(size), 2 * bound_in(size)
                within = self.prove(Between(low, g(h, i), low + width), size, quickly=True)
                lemma = rademacher.size_of_rademacher(n, g, abstract(i, low), width)
                return self.meet(given(lemma, rules.generalise(h, rules.generalise(i, within))), quickly=True)
        raise Unknown(term)

"""From a relation at each point to one between averages, sums or suprema; and what goes without saying of them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import combinations, islice, product
from typing import Any

from certbound.errors import ProofError
from certbound.kernel.lemmas import sizes, sums
from certbound.kernel.reasoning.basics import (
    assumed,
    axiom,
    given,
    new_variable,
    restated,
    same_function,
    sides,
    together,
)
from certbound.kernel.reasoning.bounding import gaps
from certbound.kernel.reasoning.existence import Existence
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import head, subterms
from certbound.kernel.reasoning.scope import Reasons
from certbound.logic import All, Bool, Fn, HasSup, Implies, Integrable, Nat, Sum, Sup, Term, lift, num
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import Monomial, normal, polynomial, written
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, make

BINDERS = frozenset({"E", "Sum", "Total", "Sup"})
_MOST_COMPARISONS, _MOST_UNROLLED, _MOST_MEMBERS = 10, 24, 3


def function_in(binder: Term) -> Term:
    return binder.args[0 if binder.op == "Sup" else -1]


def applied_to(binder: Term, function: Term) -> Term:
    """The same average, sum or supremum of another function."""
    return make("Sup", function, binder.args[1]) if binder.op == "Sup" else make(binder.op, *binder.args[:-1], function)


class Averaging(Existence):
    _comparing = 0

    def guard(self, binder: Term, x: Term) -> Term | None:
        """What a point that counts in a plain `binder` has to meet."""
        over = binder.args[0]
        if binder.op == "E" and over.op == "Uniform" and self.attempt(over.args[0] > 0):
            return x < over.args[0]
        return x < over if binder.op in ("Sum", "Product") else binder.args[1](x) if binder.op == "Sup" else None

    def throughout(self, binder: Term, relation: Any, by: Reasons = ()) -> Theorem:
        """Proves `relation` at each point that counts in `binder`, and carries it over."""
        binder = plain(binder)
        relation = lift(relation, Fn(function_in(binder).sort.args[0], Bool))
        x = new_variable(relation)
        guard = self.guard(binder, x)
        everywhere = self.prove(make("All", abstract(x, Implies(*([] if guard is None else [guard]), relation(x)))), by)
        there = rules.specialise(everywhere, x)
        return self.carried(binder, x, there if guard is None else given(there, assumed(guard)))

    def carried(self, binder: Term, x: Term, pointwise: Theorem) -> Theorem:
        """The relation between what `binder` makes of each side. `pointwise` may assume that x counts in it."""
        small, large = sides(pointwise.formula)
        f, g, guard = abstract(x, small), abstract(x, large), self.guard(binder, x)
        is_equation = plain(pointwise.formula).op == "eq"
        there = restated(pointwise, small.eq(large) if is_equation else small <= large)
        if is_equation and guard not in there.assumptions:
            same = same_function(rules.generalise(x, there), f, g)
            return self._substituted(binder, same)
        everywhere = rules.generalise(x, there if guard is None else rules.discharge(guard, there))
        if binder.op == "Sup":
            return self._suprema(f, g, binder.args[1], everywhere, is_equation)
        if guard is None:
            return self.compared(binder, f, g, everywhere)
        count = binder.args[0] if binder.op != "E" else binder.args[0].args[0]
        lemma = {
            ("Sum", False): sums.sum_monotone,
            ("Sum", True): sums.sum_equal,
            ("E", False): sums.mean_monotone,
            ("E", True): sums.mean_equal,
            ("Product", True): sums.product_equal,
        }[binder.op, is_equation]
        return self.meet(given(lemma(count, f, g), everywhere), quickly=True)

    def _substituted(self, binder: Term, same: Theorem) -> Theorem:
        """Equal functions have the same average, and it exists for both or neither."""
        left, right = (applied_to(binder, each) for each in same.formula.args)
        claim = left.eq(right)
        if existence := {"E": "Integrable", "Total": "Summable", "Sup": "HasSup"}.get(binder.op):
            first, second = (make(existence, *each.args) for each in (left, right))
            if known := self.attempt(first) or self.attempt(second):
                return rules.decide(first & second & claim, [same, known])
        return rules.decide(claim, [same])

    def compared(self, binder: Term, f: Term, g: Term, everywhere: Theorem) -> Theorem:
        """Monotonicity. A function between 0 and an integrable one is integrable."""
        law = binder.args[0]
        with self.local():
            self.know(everywhere)
            exist = [self.attempt(Integrable(law, each)) for each in (f, g)]
            for place, (this, other) in enumerate(((f, g), (g, f))):
                if exist[place] is None and (known := exist[1 - place]):
                    with suppress(ProofError):
                        below = self.meet(sizes.dominated(law, this, other), self._at(everywhere), known, quickly=True)
                        exist[place] = below
            both = [known or self.prove(Integrable(law, each)) for known, each in zip(exist, (f, g), strict=True)]
        return together(*both, given(axiom("monotonicity", law, f, g), everywhere, *both))

    @staticmethod
    def _at(everywhere: Theorem) -> Reasons:
        return lambda x: rules.specialise(everywhere, x)

    def _suprema(self, f: Term, g: Term, where: Term, everywhere: Theorem, is_equation: bool) -> Theorem:
        x = new_variable(f)
        is_fixed = x not in g(x).free
        top = g(x) if is_fixed else Sup(g, where)
        known = [] if is_fixed else [self.prove(HasSup(g, where))]

        def reasons(y: Term) -> Reasons:
            return rules.specialise(everywhere, y), known, [sizes.below_sup(g, where, y) for _ in known]

        below = together(*known, self.meet(sizes.sup_below(f, where, top), reasons, self.inhabited(where)))
        if not is_equation or is_fixed:
            return below
        with self.local():
            self.know(below)
            swapped = self.prove(All(lambda y=x.sort: Implies(where(y), g(y) <= f(y))), self._at(everywhere))
            return self.prove(Sup(f, where).eq(top), [below, self._suprema(g, f, where, swapped, False)])

    def may_dig(self) -> bool:
        return len(self._attempts) <= 1 + self._comparing and not self._digging

    def _unrolled(self, formulas: list[Term]) -> tuple[list[Term], list[Theorem]]:
        """The atoms of `formulas` and of what is evident about them, and those facts."""
        present = list(dict.fromkeys(atom for formula in formulas for atom in atoms(normal(formula))))
        found: list[Theorem] = []
        for atom in islice(present, len(present) + _MOST_UNROLLED):  # the list grows as sums are unrolled
            for fact in self.evident(atom):
                found.append(fact)
                present += [each for each in atoms(normal(fact.formula)) if each not in present]
        return present, found

    def evident_facts(self, formulas: list[Term]) -> list[Theorem]:
        return self._unrolled(formulas)[1]

    def further_facts(self, core: list[Term], formulas: list[Term]) -> list[Theorem]:
        present, _ = self._unrolled(core)
        with self.digging():
            found = [*self._averaged_facts(present), *self._single_terms(present), *_telescoped(present)]
            found += [theorem for atom in present if atom.op == "All" and (theorem := self.attempt(atom))]
        return [*found, *self._congruences(present, self._unrolled(formulas)[0])]

    def evident(self, atom: Term) -> Iterator[Theorem]:
        if atom.op in ("Sum", "Product", "Iterate"):
            count = atom.args[-1 if atom.op == "Iterate" else 0]
            terms = dict(polynomial(count))
            if not terms or terms.get((), 0) >= 1:
                terms[()] = max(terms.get((), 0) - 1, 0)  # type: ignore[assignment]
                before = written({part: weight for part, weight in terms.items() if weight}, Nat)
                step = {"Sum": sums.sum_step, "Product": sums.product_step}.get(atom.op)
                both = step(before, atom.args[1]) if step else axiom("iteration", *atom.args[:2], before)
                yield restated(both, both.formula.args[count is not num(0, Nat)])
        elif atom.op == "E" and atom.args[0].op == "Dirac":
            yield axiom("dirac", atom.args[0].args[0], atom.args[1])
        elif atom.op in ("first", "second") and (whole := atom.args[0]).op == "If":
            part = lift(lambda w=whole.sort: make(atom.op, w))
            yield from (sizes.same_value(part, whole, case) for case in whole.args[1:])
        elif atom.op == "pair" and [part.op for part in atom.args] == ["first", "second"]:
            yield axiom("pairs", atom.args[0].args[0])

    def _averaged_facts(self, present: list[Term]) -> Iterator[Theorem]:
        """The known relations between the functions that are averaged here, and their signs, averaged."""
        groups: dict[tuple[object, ...], list[Term]] = {}
        for atom in present:
            if atom.op in BINDERS - {"Sup"}:
                groups.setdefault((atom.op, *atom.args[:-1], function_in(atom).sort), []).append(atom)
            elif atom.op == "Product":
                with suppress(ProofError):
                    yield self.meet(sums.product_nonnegative(*atom.args), quickly=True)
        for group in groups.values():
            binder, x = group[0], self.stand_in(function_in(group[0]), *group)
            with self.local():
                if (guard := self.guard(binder, x)) is not None:
                    self.know(assumed(guard))
                pointwise = list(self._relations_between([normal(function_in(atom)(x)) for atom in group], x))
            for fact in pointwise:
                with suppress(ProofError):
                    yield self.carried(binder, x, fact)
            if binder.op == "E" and binder.args[0].op == "Uniform" and any(key[0] == "Sum" for key in groups):
                yield from (sums.mean_as_sum(binder.args[0].args[0], function_in(atom)) for atom in group)

    def _single_terms(self, present: list[Term]) -> Iterator[Theorem]:
        """A value that the step speaks of is at most the supremum, and at most a sum of terms that are not negative."""
        applied = (part.args[1] for atom in present for part in subterms(atom) if part.op == "apply")
        places, known = dict.fromkeys(each for each in applied if not each.loose), set(present)
        for whole in (atom for atom in present if atom.op in ("Sum", "Sup")):
            function = function_in(whole)
            sort = function.sort.args[0]
            members = [each for each in places if each.sort == sort and known.issuperset(atoms(normal(function(each))))]
            members += [atom for atom in present if whole.op == "Sup" and atom.op == "var" and atom.sort == sort]
            for member in islice(dict.fromkeys(members), _MOST_MEMBERS):
                with suppress(ProofError):
                    if whole.op == "Sup":
                        yield self.meet(sizes.below_sup(*whole.args, member), quickly=True)
                    elif self.attempt(member < whole.args[0]):
                        yield self.meet(sums.term_below_sum(*whole.args, member), quickly=True)

    def _relations_between(self, bodies: list[Term], x: Term) -> Iterator[Theorem]:
        def varying(term: Term) -> set[Monomial]:
            return {tuple(factor for factor in part if x in factor[0].free) for part in polynomial(term)} - {()}

        averaged, covered = set().union(*map(varying, bodies)), set()
        for fact in self.facts_at(*bodies):
            for gap in gaps(fact.conclusion) if x in fact.conclusion.free else ():
                if varying(gap) and varying(gap) <= averaged and gap not in covered and (theorem := self.met(fact)):
                    covered.add(gap)
                    yield restated(theorem, gap <= 0)
        for body in bodies:
            if normal(-body) not in covered and (sign := self.attempt(body >= 0)):
                yield sign
            if body.op == "If" and (limit := self.attempt(body <= 1)):
                yield limit

    def _congruences(self, present: list[Term], others: list[Term]) -> Iterator[Theorem]:
        """Equations between terms that differ only in functions which agree wherever it matters."""
        if len(self._attempts) > self._comparing or self._comparing > 2:
            return
        others = [atom for atom in others if atom not in present]
        pairs = (pair for pair in (*combinations(present, 2), *product(present, others)) if _alike(*pair))
        self._comparing += 1
        try:
            found = [self._congruence(*pair) for pair in islice(pairs, _MOST_COMPARISONS)]
        finally:
            self._comparing -= 1
        yield from (theorem for theorems in found for theorem in theorems)

    def _congruence(self, first: Term, second: Term) -> list[Theorem]:
        found = []
        for f, g in zip(first.args, second.args, strict=True):
            if f is not g and f.sort.kind == "Fn" and "lambda" in (f.op, g.op):
                x = self.stand_in(f, first, second)
                guard = self.guard(first, x) if first.op in ("E", "Sum", "Product") else None
                claim = Implies(*([] if guard is None else [guard]), _same_values(f(x), g(x)))
                if everywhere := self.attempt(make("All", abstract(x, claim))):
                    there = rules.specialise(everywhere, x)
                    if guard is not None:
                        found.append(self.carried(first, x, given(there, assumed(guard))))
                    else:
                        found.append(self.equal(f, g, self._at(everywhere), quickly=True))
        return found


def _telescoped(present: list[Term]) -> Iterator[Theorem]:
    """The difference of two sums, where the terms of one are those of the other, one place on."""
    for total in (atom for atom in present if atom.op == "Sum"):
        count, terms = total.args
        i = new_variable(terms)
        if set(atoms(normal(Sum(count, abstract(i, terms(i + 1)))))) <= set(present):
            yield sums.telescope(count, terms)


def _same_values(first: Term, second: Term) -> Term:
    return first.eq(second)


def _alike(first: Term, second: Term) -> bool:
    """Whether two atoms are worth comparing: the same operator, over the same things, of the same functions."""

    def functions(atom: Term) -> set[object]:
        return {head(part) for part in subterms(atom) if part.op in ("apply", "exp", "log", "Sup", "E")} & {
            "exp",
            "log",
            "Sup",
            "E",
            *(each for each in atom.free if each.sort.kind == "Fn" and each.sort.args[0] != Nat),
        }

    if (
        first.op == "lambda"
        or head(first) != head(second)
        or [a.sort for a in first.args] != [a.sort for a in second.args]
    ):
        return False
    differing = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b]
    # Laws such as K(t, s) and K(t, r) may be known to be equal.
    differing = [(a, b) for a, b in differing if a.sort.kind != "Law" or a.op != "apply" or head(a) is not head(b)]
    is_function = all(a.sort.kind == "Fn" for a, _ in differing) and any("lambda" in (a.op, b.op) for a, b in differing)
    return is_function and functions(first) == functions(second) and _depth(first) == _depth(second)


@cache
def _depth(term: Term) -> int:
    """How deeply its quantifiers are nested."""
    return (term.op == "All") + max(map(_depth, term.args), default=0)

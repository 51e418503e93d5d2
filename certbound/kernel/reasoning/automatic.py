"""The whole search: existence under laws that are built in stages, and descent under averages, sums and suprema."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from certbound.errors import InputError, ProofError
from certbound.kernel.lemmas import laws, sizes, sums, totals
from certbound.kernel.reasoning.averaging import BINDERS, function_in
from certbound.kernel.reasoning.basics import axiom, conjuncts, event_of, given, instance, new_variable, sides, together
from certbound.kernel.reasoning.events import Events
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import clauses, replaced, subterms
from certbound.kernel.reasoning.refusals import Unknown
from certbound.kernel.reasoning.rewriting import evaluated
from certbound.kernel.reasoning.scope import arity
from certbound.logic import TRUE, HasSup, Integrable, Nat, Sort, Summable, Term, lift, num
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import Polynomial, normal, polynomial, written
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, fresh, make


class Automatic(Events):
    _entered: tuple[Term, ...] = ()  # the averages and sums in the goals that were moved under a binder

    def is_finite(self, sort: Sort) -> Theorem | None:
        return self.known(Summable(lambda x=sort: 1))

    def exists(self, goal: Term) -> Theorem:
        function = goal.args[0]
        if goal.op != "Integrable" and (finite := self.is_finite(function.sort.args[0])):
            if goal.op == "Summable":
                return given(totals.finite_total(function), finite)
            if normal(goal.args[1](fresh(function.sort.args[0]))) is normal(TRUE):
                return given(totals.finite_sup(function), finite)
        return self._summable(function) if goal.op == "Summable" else super().exists(goal)

    def _summable(self, function: Term) -> Theorem:
        """A sum is an average, under a law that any summable function on the same set provides."""
        facts = self.facts_at(function, ops=["Summable"])
        with self.local():
            for fact in facts:
                if fact.conclusion.args[0].sort == function.sort and (known := self.met(fact)):
                    self.know(given(totals.as_average(fact.conclusion.args[0]), known))
            return self.meet(totals.from_average(function), quickly=True)

    def compared(self, binder: Term, f: Term, g: Term, everywhere: Theorem) -> Theorem:
        if binder.op != "Total":
            return super().compared(binder, f, g, everywhere)
        larger = self.prove(Summable(g))
        smaller = self.attempt(Summable(f)) or self.meet(totals.total_dominated(f, g), self._at(everywhere), larger)
        return together(smaller, larger, given(totals.total_monotone(f, g), everywhere, smaller, larger))

    def ways_to_integrate(self) -> list[Callable[[Term, Term, Term], Theorem]]:
        return [self._under_finite_law, *super().ways_to_integrate(), self._by_rows, self._when_evaluated]

    def _when_evaluated(self, law: Term, x: Term, body: Term) -> Theorem:
        if len(self._integrating) > 1 or (same := evaluated(normal(abstract(x, body)))) is None:
            raise Unknown(body)
        before, after = same.formula.args
        plainly = self.branch()
        plainly.seeks_larger = False  # that search is costly, and has just failed for the same function
        return rules.decide(Integrable(law, before), [same, plainly.integrable(law, x, after(x))])

    def _under_finite_law(self, law: Term, x: Term, body: Term) -> Theorem:
        function = abstract(x, body)
        match law.op, law.args:
            case "Uniform" | "Dirac", (place,):
                return conjuncts(axiom(law.op.lower(), place, function))[0]
            case "Coin", _:
                return conjuncts(laws.coin(function))[0]
            case "Run", (kernel, count) if count is num(0, Nat):
                return conjuncts(laws.no_draws(kernel, function))[0]
            case "Run", (kernel, count) if kernel(0, x).op in ("Coin", "Uniform", "Dirac", "Run"):
                return instance(self.meet(laws.finite_run(kernel, count), quickly=True, count=1), function)
            case "Image", (source, change):
                y = self.stand_in(change, law, function)
                pulled = self.integrable(source, y, function(change(y)))
                return rules.decide(Integrable(law, function), [laws.image(source, change, function), pulled])
        raise Unknown(law)

    def _by_rows(self, law: Term, x: Term, body: Term) -> Theorem:
        if rule := by_rows(law, x, body):
            return conjuncts(self.meet(rule, quickly=True))[0]
        raise Unknown(body)

    def evident(self, atom: Term) -> Iterator[Theorem]:
        yield from super().evident(atom)
        if any(arg.op == "lambda" for arg in atom.args) and (simpler := evaluated(atom)):
            yield simpler
        if atom.op == "Product" and (exponent := _exponent(atom.args[1])) is not None:
            yield laws.exp_of_sum(atom.args[0], exponent)
        if atom.op != "E":
            return
        law, function = atom.args
        if law.op == "Coin":
            yield laws.coin(function)
        elif law.op == "Run" and law.args[1] is num(0, Nat):
            yield laws.no_draws(law.args[0], function)
        elif law.op == "Image":
            with suppress(ProofError):
                yield self.meet(conjuncts(laws.image(*law.args, function))[1], quickly=True)
        elif marginal := one_draw(law, x := self.stand_in(function, atom), function(x)):
            with suppress(ProofError):
                yield self.meet(marginal, quickly=True)

    def further_facts(self, core: list[Term], formulas: list[Term]) -> list[Theorem]:
        """Also that the average of a sum is the sum of the averages, where the step speaks of both."""
        found = super().further_facts(core, formulas)
        present = dict.fromkeys(atom for formula in core for atom in atoms(normal(formula)))
        if not self._attempts and all(atom.op == "var" for atom in atoms(normal(core[0]))):
            found += self._at_any_point(core[0].free)
        outer = {_range(atom) for atom in present if _is_sum_or_mean(atom)}
        for atom in (each for each in present if each.op == "E" and outer):
            body = atom.args[1](x := self.stand_in(atom.args[1], atom))
            if _is_sum_or_mean(body) and _range(body) in outer and (rule := by_rows(atom.args[0], x, body)):
                with suppress(ProofError), self.digging():
                    found.append(self.meet(rule, quickly=True))
        return found

    def _at_any_point(self, parameters: frozenset[Term]) -> list[Theorem]:
        """No set is empty, so |f(x)| <= b for all x gives b >= 0."""
        general = (fact for fact in self.knowledge.facts if fact.variables and not fact.premises)
        return [fact.theorem for fact in general if fact.conclusion.free & parameters]

    def atomic(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        # A mean may stand inside an average under the same law, and is then a constant there.
        binders = [each for each in self._binders(goal) if scripts or each not in self._entered]
        if not binders or (self._attempts and not self._comparing) or _spends_probability(goal):
            return super().atomic(goal, scripts, bound, quickly)
        if not scripts:
            with suppress(ProofError):
                return super().atomic(goal, scripts, bound, quickly=True)
        errors = []
        for binder, fixed in ((each, fixed) for each in binders[:3] for fixed in dict.fromkeys([(), _levels(goal)])):
            try:
                return self._under(goal, binder, scripts, bound, quickly or not scripts, fixed)
            except (ProofError, InputError) as error:
                errors.append(error)
        is_last = max(map(arity, scripts), default=0) == len(bound) + 1
        for binder in (each for each in binders[:3] if each.op in ("E", "Sum") and is_last):
            with suppress(ProofError, InputError):
                return self._by_carrying(goal, binder, scripts, bound, quickly)
        if scripts or quickly:
            raise errors[0] if scripts else Unknown(goal)
        return super().atomic(goal, scripts, bound, quickly)

    def _by_carrying(
        self, goal: Term, binder: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool
    ) -> Theorem:
        """Averages or sums the reasons themselves. A goal may fail at each point, as where a centred term drops out."""
        values = (*bound, x := new_variable(function_in(binder)))
        with self.local():
            if (guard := self.guard(binder, x)) is not None:
                self.assume(guard)
            told, later = self.theorems([script(*values[: arity(script)]) for script in scripts])
            facts = (fact for theorem in told for fact in clauses(theorem) if not fact.variables)
            relations = [self.meet(fact.theorem) for fact in facts if fact.conclusion.op in ("le", "lt", "eq")]
        if later or not relations:
            raise Unknown(goal)
        with self.local():
            carried = (self.carried(binder, x, each) if x in each.formula.free else each for each in relations)
            self.know(*carried, as_reasons=True)
            return self.arithmetic(goal, quickly)

    def _binders(self, goal: Term) -> list[Term]:
        """One average, sum or supremum of each kind in the goal, in the order in which they were written."""
        try:
            small, large = sides(plain(goal))
        except ProofError:
            return []
        gap = polynomial(plain(small - large))
        if small.op == large.op == "Product" and _range(small) == _range(large):
            return [small]
        found = {_range(atom): atom for part in gap for atom, _ in part if atom.op in BINDERS}
        order = [_range(each) for each in _outermost(plain(small)) + _outermost(plain(large))]
        return [found[key] for key in sorted(found, key=lambda key: order.index(key) if key in order else len(order))]

    def _under(
        self,
        goal: Term,
        binder: Term,
        scripts: list[Any],
        bound: tuple[Term, ...],
        quickly: bool,
        fixed: tuple[Term, ...] = (),
    ) -> Theorem:
        """Moves the whole goal under `binder`, and proves it at each point. The terms in `fixed` stay as they are."""
        small, large = sides(plain(goal))
        is_equation = plain(goal).op == "eq"
        if binder.op == "Sup" and is_equation:
            both = [self._under(a <= b, binder, scripts, bound, quickly) for a, b in ((small, large), (large, small))]
            return rules.decide(goal, both)
        hints = (function_in(each) for each in _outermost(small) + _outermost(large) if _range(each) == _range(binder))
        x = new_variable(next(hints, function_in(binder)))
        gap = polynomial(plain(small - large))
        if binder.op == "Sup":
            return self._under_supremum(goal, gap, binder, x, scripts, bound, quickly)
        left, right = (_at_point(side, binder, x, fixed) for side in (small, large))
        relation = left.eq(right) if is_equation else left <= right
        if binder.op == "Product" and not is_equation:
            rule = sums.product_monotone(binder.args[0], abstract(x, left), abstract(x, right))
            return given(rule, self._prove(rule.formula.args[0], scripts, bound, quickly))
        with self.local():
            if (guard := self.guard(binder, x)) is not None:
                self.assume(guard)
            before = self._entered
            self._entered += tuple(each for each in atoms(written(gap)) if _is_like(each, binder))
            try:
                there = self._prove(relation, scripts, (*bound, x), quickly)
            finally:
                self._entered = before
        with self.local():
            self.know(self.carried(binder, x, there), as_reasons=True)
            return self.arithmetic(goal, quickly)

    def _under_supremum(
        self,
        goal: Term,
        gap: Polynomial,
        binder: Term,
        x: Term,
        scripts: list[Any],
        bound: tuple[Term, ...],
        quickly: bool,
    ) -> Theorem:
        """c Sup f + rest <= 0 if that is so at each point. Each other supremum is at least its value there."""
        suprema = [atom for atom in atoms(written(gap)) if atom.op == "Sup" and _range(atom) == _range(binder)]
        for top in suprema:
            scale = written({_without(part, top): weight for part, weight in gap.items() if (top, 1) in part})
            if top not in atoms(scale) and ((positive := self.attempt(scale > 0)) or self.attempt(scale >= 0)):
                break
                break
        else:
            raise ProofError(f"No supremum is on the smaller side of {goal}.")
        rest = normal(written(gap) - scale * top)
        with self.local():
            self.assume(top.args[1](x))
            lower = [other for other in suprema if other is not top and self.attempt(HasSup(*other.args))]
            self.know(*(self.meet(sizes.below_sup(*other.args, x)) for other in lower), as_reasons=True)
            there = None
            if lower:
                with suppress(ProofError):
                    inside = scale * top.args[0](x) + replaced(rest, {other: other.args[0](x) for other in lower})
                    there = self._prove(inside <= 0, scripts, (*bound, x), quickly)
            there = there or self._prove(scale * top.args[0](x) + rest <= 0, scripts, (*bound, x), quickly)
            below = top.args[0](x) <= -rest / scale if positive else scale * top.args[0](x) <= -rest
            there = self.prove(below, there, quickly=quickly)
        if positive:
            whole = self.carried(top, x, there)
        else:
            everywhere = rules.generalise(x, rules.discharge(top.args[1](x), there))
            whole = self.meet(sizes.scaled_sup_below(*top.args, scale, -rest), everywhere, self.inhabited(top.args[1]))
        with self.local():
            self.know(whole, as_reasons=True)
            return self.arithmetic(goal, quickly)


def _range(binder: Term) -> tuple[object, ...]:
    """What a binder ranges over."""
    over = binder.args[1:] if binder.op == "Sup" else binder.args[:-1]
    return binder.op, function_in(binder).sort, *map(normal, over)


def _is_like(term: Term, binder: Term) -> bool:
    return term.op == binder.op and _range(term) == _range(binder)


def _spends_probability(goal: Term) -> bool:
    """Whether `goal` bounds a probability by something other than an average under the same law."""
    if (event := event_of(goal)) is None:
        return False
    law, allowed, _ = event
    return not any(each.op == "E" and normal(each.args[0]) is normal(law) for each in _outermost(plain(allowed)))


def _outermost(term: Term) -> list[Term]:
    if term.op in BINDERS or term.op == "Product":
        return [term]
    return [] if term.op == "lambda" else [each for arg in term.args for each in _outermost(arg)]


def _without(monomial: Any, atom: Term) -> Any:
    return tuple(factor for factor in monomial if factor[0] is not atom)


def _levels(goal: Term) -> tuple[Term, ...]:
    """The terms with an average that `goal` has both outside its binders and under one, such as a threshold."""
    inside = {part for binder in _outermost(plain(goal)) for part in subterms(binder)[:-1]}

    def found(term: Term) -> list[Term]:
        if term in inside:
            return [term] if _outermost(term) else []
        return [] if term.op in BINDERS else [each for arg in term.args for each in found(arg)]

    levels = dict.fromkeys(found(plain(goal)))
    return tuple(each for each in levels if each.op not in BINDERS) or tuple(levels)


def _at_point(term: Term, binder: Term, x: Term, fixed: tuple[Term, ...]) -> Term:
    """A function of x of which `binder` makes `term`. It keeps the author's arrangement where it can."""
    if term in fixed and binder.op == "E":
        return term
    if _is_like(term, binder):
        return function_in(term)(x)
    reaches = [any(_range(each) == _range(binder) for each in _outermost(arg)) for arg in term.args]
    if term.op in ("add", "neg") and (binder.op == "E" or all(reaches)):
        return make(term.op, *(_at_point(arg, binder, x, fixed) for arg in term.args))
    if (term.op == "mul" and sum(reaches) == 1) or (term.op == "div" and reaches == [True, False]):
        parts = zip(term.args, reaches, strict=True)
        return make(term.op, *(_at_point(arg, binder, x, fixed) if reached else arg for arg, reached in parts))
    return term if binder.op == "E" and not any(reaches) else _expanded_at_point(polynomial(term), binder, x)


def _expanded_at_point(terms: Polynomial, binder: Term, x: Term) -> Term:
    total = num(0)
    for monomial, weight in terms.items():
        inside = [atom for atom, power in monomial if power == 1 and _is_like(atom, binder)]
        if inside:
            part = written({_without(monomial, inside[0]): weight}) * function_in(inside[0])(x)
        elif binder.op == "E":
            part = written({monomial: weight})
        elif binder.op == "Sum":
            part = _share(written({monomial: weight}), binder.args[0])
        else:
            raise ProofError(f"{written({monomial: weight})} is not a sum.")
        total = part if total is num(0) else total + part
    return total


def _share(term: Term, count: Term) -> Term:
    """term/count, cancelled if it can be, so that it needs no count > 0."""
    ((monomial, weight),), size = polynomial(term).items(), lift(count)
    return written({_without(monomial, size): weight}) if (size, 1) in monomial else term / count


def _exponent(factors: Term) -> Term | None:
    """f, if the factors are exp(f(i))."""
    i = new_variable(factors)
    terms = polynomial(factors(i))
    monomial = next(iter(terms), ())
    if list(terms.values()) != [1] or any(atom.op != "exp" for atom, _ in monomial):
        return None
    return abstract(i, normal(sum((power * atom.args[0] for atom, power in monomial), num(0))))


def _is_sum_or_mean(term: Term) -> bool:
    return term.op == "Sum" or (term.op == "E" and term.args[0].op == "Uniform")


def by_rows(law: Term, x: Term, body: Term) -> Theorem | None:
    """The lemma that averages a sum or a mean term by term, or a function of one independent draw."""
    if _is_sum_or_mean(body):
        count = body.args[0] if body.op == "Sum" else body.args[0].args[0]
        lemma = laws.average_of_sum if body.op == "Sum" else laws.average_of_mean
        if x not in count.free:
            return lemma(law, count, abstract(x, body.args[1]))
    return one_draw(law, x, body)


def one_draw(law: Term, x: Term, body: Term) -> Theorem | None:
    """The lemma for a function of a single draw from independent laws, if `body` is one."""
    draws = [part for part in subterms(body) if part.op == "apply" and part.args[0] is x]
    if law.op != "Run" or len(draws) != 1 or draws[0].loose:
        return None
    t, z = fresh(Nat, "t"), fresh(draws[0].sort, "z")
    marginal, single = law.args[0](t, x), replaced(body, {draws[0]: z})
    if x in marginal.free | single.free | draws[0].args[1].free:
        return None
    return laws.marginal(abstract(t, marginal), law.args[1], draws[0].args[1], abstract(z, single))

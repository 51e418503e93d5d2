"""The derivation of each law, in the method of its name."""

from collections.abc import Iterable
from typing import cast

from certbound.formula import Expr, num
from certbound.kernel.lemmas import sizes, sums
from certbound.kernel.lemmas.laws import average_of_sum
from certbound.kernel.reasoning import functions
from certbound.kernel.reasoning.basics import (
    axiom,
    discharged,
    example,
    given,
    halves,
)
from certbound.logic import Between, Implies, Nat, Real, Term, exp, lift, log
from certbound.papers.deciding.derivations import lemmas
from certbound.papers.deciding.derivations.convexity import Convexity
from certbound.papers.deciding.derivations.totals import AtAPoint, Reasons, follows, met, of_numbers
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Grounds
from certbound.papers.reading.hypotheses import Schema
from certbound.papers.reading.measures import Density, Measure, Range
from certbound.papers.terms import binder, body_at, domain_size, node, over
from certbound.trusted.logic import rules
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem


def derived(grounds: Grounds, law: Schema, terms: tuple[Expr, ...]) -> Theorem:
    """The law at these terms. The method of its name gives reasons from which it follows by arithmetic."""
    claim, premises = law(*terms), []
    while claim.op == "implies":
        premises.append(grounds.meaning.of(claim.args[0]))
        claim = claim.args[1]
    assumed = [*map(rules.assume, premises)]
    reasons = getattr(_Derivations(grounds, assumed), law.__name__)(*terms)
    return discharged(premises, follows(grounds.meaning.of(claim), *assumed, *reasons))


class _Derivations(Convexity):
    def sign(self, term: Expr) -> Reasons:
        return [self._sign(term)]

    def scaled(self, factor: Expr, claim: Expr) -> Reasons:
        values = map(self._of, (factor, *claim.args))
        return [of_numbers(lambda c, a, b: Implies(a <= b, c >= 0, c * a <= c * b), *values)]

    def limits(self, member: Expr, domain: Expr) -> Reasons:
        return []

    def total_of_one(self, domain: Expr) -> Reasons:
        return self._size(Expr("total", (num(1), domain), binds=" x"))

    def monotone(self, total: Expr) -> Reasons:
        return [self._totalled(total, lambda point: self._premise_at(point, total))]

    def probability(self, total: Expr) -> Reasons:
        return [self._totalled(total, lambda point: follows(self._of(body_at(total, point)) <= 1))]

    def one_term(self, total: Expr, member: Expr) -> Reasons:
        steps = self._meaning.measure(total.args[1])
        if isinstance(steps, Density):
            return [given(self._assuming(hypotheses.term_of_sum, total, member), self._signs(total))]
        rule = lemmas.range_term(*steps, self._meaning.function(total), self._of(member))
        return [given(rule, *self._size(total), self._signs(total))]

    def exchange(self, outer: Expr) -> Reasons:
        first, second = (self._meaning.measure(each.args[1]) for each in (outer, outer.args[0]))
        rows = self._meaning.rows(outer)
        if isinstance(first, Range) and isinstance(second, Range):
            table = lift(lambda i=Nat: second.terms(rows(first.low + i)))
            return [lemmas.sum_of_sums(first.length, second.length, table)]
        if isinstance(first, Density):
            return self._exchanged(first, second, rows)
        return self._exchanged(cast(Density, second), first, lift(lambda y=Real, x=Real: rows(x, y)))

    def _exchanged(self, first: Density, second: Measure, rows: Term) -> Reasons:
        table = lift(lambda x=Real: second.terms(lift(lambda y=Real: first.weight(x) * rows(x, y))))
        if isinstance(second, Range):
            return [self._existing(average_of_sum(first.law, second.length, table))]
        return [self._existing(axiom("swap", first.law, second.law, table))]

    def shift(self, total: Expr) -> Reasons:
        rule = lemmas.range_shift(*map(self._of, total.args[1].args), self._meaning.function(total))
        return [given(rule, *self._size(total)), *self._zeroth_powers(rule.formula)]

    def mirrored(self, total: Expr) -> Reasons:
        rule = lemmas.range_mirrored(*map(self._of, total.args[1].args), self._meaning.function(total))
        return [given(rule, *self._size(total))]

    def ends(self, total: Expr) -> Reasons:
        steps = self._meaning.measure(total.args[1])
        if isinstance(steps, Density):
            return [self._assuming(hypotheses.first_of_series, total)]
        rule = lemmas.range_ends(*steps, self._meaning.function(total))
        return [given(rule, *self._size(total)), *self._zeroth_powers(rule.formula)]

    def split(self, total: Expr, middle: Expr) -> Reasons:
        low, high = total.args[1].args
        parts = [total.with_args(total.args[0], node("range", *x)) for x in ((low, middle), (middle + 1, high))]
        rule = lemmas.range_split(*map(self._of, (low, middle, high)), self._meaning.function(total))
        return [met(rule, *(size for part in parts for size in self._size(part)))]

    def induction(self, claim: Expr, n: Expr, low: Expr) -> Reasons:
        holds, (is_whole, start, step) = self._meaning.function(binder("all", n.label, claim)), self._premises
        first = follows(holds(self._of(low)), start, *self._zeroth_powers(holds(self._of(low))))
        rule = lemmas.real_induction(self._of(low), self._of(n), holds)
        return [given(rule, is_whole, first, step)]

    def power_step(self, power: Expr) -> Reasons:
        return [lemmas.next_power(*map(self._of, power.args))]

    def exp_step(self, first: Expr, second: Expr) -> Reasons:
        return [lemmas.tangent_of_exp(self._of(second.args[0]), self._of(first.args[0]))]

    def _zeroth_powers(self, formula: Term) -> Iterable[Theorem]:
        """A paper's x^0 is read as 1."""
        powers = (atom for atom in functions.atoms(normal(formula)) if atom.op == "pow")
        return (functions.power_zero(atom.args[0]) for atom in powers if atom.args[1] is lift(0))

    def _by_logs(self, product: Expr, positive: AtAPoint) -> Theorem:
        """The product is the exponential of the sum of the logs."""
        steps, f = self._meaning.measure(product.args[1]), self._meaning.function(product)
        signs = self._throughout(product, positive)
        if isinstance(steps, Density):
            return given(halves(self._assuming(hypotheses.product_of_positives, product))[0], signs)
        each = given(lemmas.each_step(*steps, lambda x: f(x) > 0), *self._size(product), signs)
        return given(lemmas.product_by_logs(steps.length, steps.terms(f)), each)

    def product_as_sum(self, product: Expr) -> Reasons:
        if product.args[0].op != "exp":
            whole = self._by_logs(product, lambda point: self._premise_at(point, product))
            return [whole, lemmas.log_of_exp(whole.formula.args[1].args[0])]

        def exponent(point: Expr) -> Term:
            return self._of(body_at(product, point).args[0])

        whole = self._by_logs(product, lambda point: functions.exp_positive(exponent(point)))
        logs = self._totalled(product, lambda point: lemmas.log_of_exp(exponent(point)))
        return [whole, _under_exp(logs)]

    def product_monotone(self, small: Expr, large: Expr) -> Reasons:
        steps, (f, g) = Range(*map(self._of, small.args[1].args)), map(self._meaning.function, (small, large))

        def between(point: Expr) -> Theorem:
            x, member = self._of(point), self._member(point, small)
            return follows(Between(0, f(x), g(x)), member, *(rules.specialise(each, x) for each in self._premises))

        rule = lemmas.each_step(*steps, lambda x: Between(0, f(x), g(x)))
        each = given(rule, *self._size(small), self._throughout(small, between))
        return [given(sums.product_monotone(steps.length, steps.terms(f), steps.terms(g)), each)]

    def constant_product(self, product: Expr) -> Reasons:
        body, size = product.args[0], self._of(domain_size(product.args[1]))
        exponent = self._of(body.args[0]) if body.op == "exp" else log(self._of(body))
        logs = follows((self._of(over(product, num(1))) * exponent).eq(size * exponent), *self._size(product))
        if body.op == "exp":
            return [*self.product_as_sum(product), _under_exp(logs)]
        whole = self._by_logs(product, lambda point: self._premises[0])
        return [whole, _under_exp(logs), lemmas.power_as_exp(self._of(body), size)]

    def geometric(self, total: Expr) -> Reasons:
        f, ratio, (low, high) = self._meaning.function(total), self._of(total.args[0].args[0]), total.args[1].args
        rises = normal(f(lift(1)).args[1] - f(lift(0)).args[1]) is lift(1)

        def step(point: Expr) -> Theorem:
            x = self._of(point)
            return given(lemmas.next_power(ratio, f(x if rises else x + 1).args[1]), self._premises[0])

        last = functions.power_positive(ratio, f(self._of(high if rises else low)).args[1])
        return [self._totalled(total, step), step(high), last, functions.power_zero(ratio), *self.shift(total)]

    def log_of_ratios(self, total: Expr) -> Reasons:
        def split(point: Expr) -> Theorem:
            parts = map(self._of, body_at(total, point).args[0].args)
            return given(lemmas.log_of_ratio(*parts), *halves(self._premise_at(point, total)))

        return [self._totalled(total, split)]

    def bound(self, extreme: Expr, member: Expr) -> Reasons:
        value = self._grounds.value(extreme)
        if extreme.op in ("argmin", "argmax"):
            return [rules.specialise(halves(value)[1], self._of(member))]
        return [given(sizes.below_sup(*self._meaning.objective(extreme), self._of(member)), value)]

    def best_bound(self, extreme: Expr, factor: Expr, limit: Expr) -> Reasons:
        bound = self._of(limit if extreme.op == "sup" else -limit)
        return [self._least_bound(extreme, self._of(factor), bound, *self._premises)]

    def attained(self, term: Expr) -> Reasons:
        if term.op == "exists":
            return [example(self._premises[0])[1]]
        (f, where), point = self._meaning.objective(term), self._of(term)
        is_member, is_best = halves(self._grounds.value(term))
        return [is_member, given(axiom("supremum", f, where, f(point), point), is_best, is_member)]


def _under_exp(equation: Theorem) -> Theorem:
    return rules.decide(exp(equation.formula.args[0]).eq(exp(equation.formula.args[1])), [equation])

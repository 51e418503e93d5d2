"""That a term is not negative, by its form."""

from collections.abc import Callable

from certbound.formula import Expr
from certbound.kernel.lemmas import sizes, sums
from certbound.kernel.reasoning import functions
from certbound.kernel.reasoning.basics import (
    given,
    halves,
)
from certbound.logic import Term, lift
from certbound.papers.deciding.derivations import lemmas
from certbound.papers.deciding.derivations.totals import Reasons, Totals, follows, of_numbers
from certbound.papers.deciding.shapes import is_nonnegative
from certbound.papers.reading import hypotheses
from certbound.papers.reading.measures import Density
from certbound.papers.terms import EUCLIDEAN, body_at, node
from certbound.trusted.logic.rules import Theorem


class Signs(Totals):
    def _sign(self, term: Expr) -> Theorem:
        """0 <= term, by its form."""
        parts = [part for part in term.outer_subterms() if is_nonnegative(part)]
        parts += [node("inner", *x.args * 2) for x in parts if x.op == "norm" and x.label in EUCLIDEAN]
        known = {self._of(x): x for x in parts if x.binds or x.op in ("norm", "inner", "size", "sqrt")}

        def sign(value: Term) -> Theorem:
            reasons = self._sign_of_atom(known[value]) if value in known else _sign_of_formula(value, sign)
            return follows(value >= 0, *reasons)

        return sign(self._of(term))

    def _signs(self, term: Expr) -> Theorem:
        return self._throughout(term, lambda point: self._sign(body_at(term, point)))

    def _sign_of_atom(self, atom: Expr) -> Reasons:
        match atom.op:
            case "norm":
                return [self._assuming(hypotheses.norm_sign, atom)]
            case "inner":
                return [self._squared(atom.args[0])]
            case "size":
                return [self._grounds.value(atom)]
            case "sqrt":
                inside = self._sign(atom.args[0]) if is_nonnegative(atom.args[0]) else self._grounds.value(atom)
                return [inside, functions.root_sign(self._of(atom.args[0]))]
            case "total":
                return [self._totalled(atom, lambda point: self._sign(body_at(atom, point)))]
            case "sup":
                rule = lemmas.sup_sign(*self._meaning.objective(atom))
                return [given(rule, self._grounds.value(atom), self._signs(atom))]
            case "inf":
                return [self._least_bound(atom, lift(1), lift(0), self._signs(atom), follows(lift(1) >= 0))]
        return [self._sign_of_product(atom)]

    def _sign_of_product(self, product: Expr) -> Theorem:
        steps, f = self._meaning.measure(product.args[1]), self._meaning.function(product)
        if isinstance(steps, Density):
            return given(halves(self._assuming(hypotheses.product_of_positives, product))[1], self._signs(product))
        each = given(lemmas.each_step(*steps, lambda x: f(x) >= 0), *self._size(product), self._signs(product))
        return given(sums.product_nonnegative(steps.length, steps.terms(f)), each)

    def _least_bound(self, extreme: Expr, factor: Term, limit: Term, each: Theorem, sign: Theorem) -> Theorem:
        f, where = self._meaning.objective(extreme)
        somewhere = halves(given(sizes.sup_exists(f, where), self._grounds.value(extreme)))[0]
        return given(sizes.scaled_sup_below(f, where, factor, limit), each, somewhere, sign)

    def _squared(self, array: Expr, label: str = "2") -> Theorem:
        return self._assuming(hypotheses.norm_squared, node("norm", array, label=label))


def _sign_of_formula(value: Term, sign: Callable[[Term], Theorem]) -> Reasons:
    match value.op, value.args:
        case "add" | "mul" | "div", (a, b):
            return [given(lemmas.SIGNS[value.op](a, b), sign(a), sign(b))]
        case "exp", (a,):
            return [functions.exp_positive(a)]
        case "sqrt", (a,):
            return [given(functions.root_sign(a), sign(a))]
        case "pow", (a, b) if b.op == "num" and b.label in (2, 4, 6, 8):
            return [of_numbers(lambda x: x**b >= 0, a)]
        case "pow", (a, b):
            return [sign(a), functions.power_nonnegative(a, b), functions.power_positive(a, b)]
    return []

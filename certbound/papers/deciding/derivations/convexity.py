"""The inequalities of Cauchy and Schwarz and of Jensen, and the triangle inequality."""

from collections.abc import Callable, Iterable

from certbound.formula import Expr
from certbound.kernel.lemmas import inequalities
from certbound.kernel.reasoning import functions
from certbound.kernel.reasoning.basics import (
    conjuncts,
    given,
    instance,
)
from certbound.logic import Implies, Term, exp, lift, log, sqrt
from certbound.papers.deciding.derivations import lemmas
from certbound.papers.deciding.derivations.signs import Signs
from certbound.papers.deciding.derivations.totals import Reasons, follows, met, of_numbers
from certbound.papers.reading import hypotheses
from certbound.papers.terms import EUCLIDEAN, body_at, domain_size, node, over
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract


class Convexity(Signs):
    def _schwarz(self, term: Expr, parts: Callable[[Expr], tuple[Term, Term, Term, Reasons]]) -> Theorem:
        """If a, b >= 0 and c^2 <= ab at each point, for the reasons given, then the same holds of their totals."""

        def totalled(claim: Callable[[Term, Term, Term], Term | Theorem]) -> Theorem:
            def prove(point: Expr) -> Theorem:
                *values, reasons = parts(point)
                found = claim(*values)
                return met(found, *reasons) if isinstance(found, Theorem) else follows(found, *reasons)

            return self._totalled(term, prove)

        t, x = self._of(self._grounds.opened("t")), self._grounds.opened("x")
        measure = self._meaning.measure(term.args[1])
        a, b, c = (measure.total(abstract(self._of(x), value)) for value in parts(x)[:3])
        quadratic = totalled(lambda *values: lemmas.quadratic_sign(*values, t))
        signs = totalled(lambda a, b, c: a >= 0), totalled(lambda a, b, c: b >= 0)
        return _discriminant(t, quadratic, (a, b, c), signs)

    def _is_square(self, base: Expr) -> Reasons:
        """A paper's square of a size or of a Euclidean norm is read in another form, and this equates the two."""
        value, reasons = self._of(base), [self._sign(base**2)]
        while base.op == "Abs":
            reasons.append(of_numbers(lambda a: (abs(a) ** 2).eq(a**2), self._of(base := base.args[0])))
        reasons += [self._squared(base.args[0], base.label)] if base.op == "norm" and base.label in EUCLIDEAN else []
        return [*reasons, follows((value**2).eq(self._of(base**2)), *reasons)]

    def jensen(self, total: Expr) -> Reasons:
        curve, size = total.args[0].op, self._of(domain_size(total.args[1]))
        reasons = {"pow": self._jensen_square, "sqrt": self._jensen_root}.get(curve, self._jensen_exp)(total, size)
        return [*reasons, *self._size(total)]

    def _jensen_square(self, total: Expr, size: Term) -> Reasons:
        def parts(point: Expr, is_absolute: bool) -> tuple[Term, Term, Term, Reasons]:
            square = body_at(total, point)
            value = self._of(square.args[0])
            reasons = [*self._is_square(square.args[0]), of_numbers(lambda a: (abs(a) ** 2).eq(a**2), value)]
            return self._of(square), lift(1), abs(value) if is_absolute else value, reasons

        return [self._schwarz(total, lambda x: parts(x, False)), self._schwarz(total, lambda x: parts(x, True))]

    def _jensen_root(self, total: Expr, size: Term) -> Reasons:
        def parts(point: Expr) -> tuple[Term, Term, Term, Reasons]:
            value = self._of(body_at(total, point).args[0])
            facts = [functions.root_squared(value), self._premise_at(point, total)]
            return value, lift(1), sqrt(value), facts

        def state(size: Term, whole: Term, roots: Term, root: Term) -> Term:
            is_root = Implies(whole / size >= 0, (root >= 0) & (root**2).eq(whole / size))
            claim = (roots <= size * root) & (whole / size >= 0)
            return Implies(size > 0, roots**2 <= whole * size, is_root, claim)

        whole = self._of(over(total, total.args[0].args[0]))
        rule = of_numbers(state, size, whole, self._of(total), sqrt(whole / size))
        roots = functions.root_sign(whole / size), functions.root_squared(whole / size)
        return [met(rule, self._schwarz(total, parts), *self._size(total), *self._premises, *roots)]

    def _jensen_exp(self, total: Expr, size: Term) -> Reasons:
        """And for log, by the same for the exponentials of the logs."""
        is_log, middle = total.args[0].op == "log", self._of(self._grounds.opened("m"))

        def tangent(point: Expr) -> Theorem:
            inside = self._of(body_at(total, point).args[0])
            if not is_log:
                return lemmas.tangent_of_exp(inside, middle)
            line = lemmas.tangent_of_exp(log(inside), middle)
            return follows(
                line.formula.args[0] <= inside, line, functions.exp_of_log(inside), self._premise_at(point, total)
            )

        small, large = (self._of(each) for each in (over(total, total.args[0].args[0]), total)[:: -1 if is_log else 1])
        mean = small / size
        below = follows(
            exp(middle) * (size + small - middle * size) <= large, self._totalled(total, tangent), *self._size(total)
        )
        rule = lemmas.at_the_mean(exp(mean), size, small, large)
        found = given(rule, self._premises[-1], instance(rules.generalise(middle, below), mean))
        if not is_log:
            return [found]

        def state(size: Term, logs: Term, whole: Term, e: Term, log_e: Term, log_mean: Term) -> Term:
            rises = Implies(e > 0, e <= whole / size, log_e <= log_mean)
            claim = (logs <= size * log_mean) & (whole / size >= 0)
            return Implies(size > 0, size * e <= whole, e > 0, log_e.eq(logs / size), rises, claim)

        rule = of_numbers(state, size, small, large, exp(mean), log(exp(mean)), log(large / size))
        facts = functions.exp_positive(mean), lemmas.log_of_exp(mean), lemmas.log_rises(exp(mean), large / size)
        return [given(rule, self._premises[-1], found, *facts)]

    def weighted_square(self, total: Expr, weight: Expr, value: Expr) -> Reasons:
        def parts(point: Expr) -> tuple[Term, Term, Term, Reasons]:
            there = [body_at(over(total, each), point) for each in (weight, value)]
            w, a, square = map(self._of, (*there, there[1] ** 2))
            rule = of_numbers(
                lambda w, a, b: Implies(w >= 0, (a**2).eq(b), (w * b >= 0) & ((w * a) ** 2 <= w * (w * b))),
                w,
                a,
                square,
            )
            return w, w * square, w * a, [rule, *self._is_square(there[1]), self._premise_at(point, total)]

        return [self._schwarz(total, parts)]

    def tangent(self, total: Expr, weight: Expr, curve: Expr, middle: Expr) -> Reasons:
        def weighed(point: Expr) -> Theorem:
            w, x = (self._of(body_at(over(total, each), point)) for each in (weight, curve.args[0]))
            signs = [self._premise_at(point, total, place) for place in (0, 1)]
            rule = lemmas.TANGENTS[curve.op](x, *map(self._of, (middle, *curve.args[1:])))
            line = met(rule, signs[1], self._premises[2])
            scaled = of_numbers(lambda c, a, b: Implies(a <= b, c >= 0, c * a <= c * b), w, *line.formula.args)
            return met(scaled, line, signs[0])

        return [self._totalled(total, weighed)]

    def schwarz(self, total: Expr, first: Expr, second: Expr) -> Reasons:
        def parts(point: Expr) -> tuple[Term, Term, Term, Reasons]:
            a, b, c = (self._of(body_at(over(total, each), point)) for each in (first, second, total.args[0]))
            return a, b, c, [self._premise_at(point, total)]

        def sign(place: int) -> Theorem:
            return self._totalled(total, lambda point: conjuncts(self._premise_at(point, total))[place])

        return [self._schwarz(total, parts), sign(0), sign(1)]

    def harmonic(self, total: Expr) -> Reasons:
        def parts(point: Expr) -> tuple[Term, Term, Term, Reasons]:
            value = self._of(body_at(total, point).args[1])
            rule = of_numbers(lambda a: Implies(a > 0, (1 / a >= 0) & (a * (1 / a) >= 1)), value)
            return value, 1 / value, lift(1), [rule, self._premise_at(point, total)]

        sign = self._totalled(total, lambda point: follows(parts(point)[0] >= 0, self._premise_at(point, total)))
        return [self._schwarz(total, parts), sign, *self._size(total)]

    def cauchy_schwarz_total(self, first: Expr, other: Expr) -> Reasons:
        def by(product: Callable[[Term, Term], Term]) -> Theorem:
            def parts(point: Expr) -> tuple[Term, Term, Term, Reasons]:
                squares = body_at(first, point), body_at(other, point)
                a, b, a_a, b_b = map(self._of, (squares[0].args[0], squares[1].args[0], *squares))
                rule = of_numbers(
                    lambda a, b, c, d: Implies((a**2).eq(c), (b**2).eq(d), product(a, b) ** 2 <= c * d), a, b, a_a, b_b
                )
                reasons = [each for square in squares for each in self._is_square(square.args[0])]
                return a_a, b_b, product(a, b), [*reasons, rule]

            return self._schwarz(first, parts)

        return [by(lambda a, b: a * b), by(lambda a, b: abs(a * b)), by(lambda a, b: abs(a) * abs(b))]

    def homogeneity(self, norm: Expr, factor: Expr) -> Reasons:
        if norm.label not in EUCLIDEAN:
            return [self._assuming(hypotheses.homogeneity, norm, factor)]
        scaled = norm.with_args(node("scale", factor, norm.args[0]))
        rule = of_numbers(
            lambda a, b, c, d: Implies(a >= 0, b >= 0, (a * a).eq(d), (b * b).eq(c * c * d), b.eq(abs(c) * a)),
            *map(self._of, (norm, scaled, factor, node("inner", *norm.args * 2))),
        )
        return [met(rule, *(self._squared(each.args[0], norm.label) for each in (norm, scaled)))]

    def holder(self, first: Expr, second: Expr) -> Reasons:
        if first.label not in EUCLIDEAN:
            return [self._assuming(hypotheses.holder, first, second)]
        (u,), (v,), t = first.args, second.args, self._grounds.opened("t")
        a, b, c = (self._of(node("inner", *pair)) for pair in ((u, u), (v, v), (u, v)))
        squares = self._squared(u, first.label), self._squared(v, first.label)
        quadratic = conjuncts(self._squared(node("plus", u, node("scale", -t, v)), first.label))[1]
        rule = of_numbers(
            lambda a, b, c, d, e: Implies(c**2 <= a * b, d >= 0, e >= 0, (d * d).eq(a), (e * e).eq(b), abs(c) <= d * e),
            *(a, b, c, self._of(first), self._of(second)),
        )
        return [met(rule, _discriminant(self._of(t), quadratic, (a, b, c), squares), *squares)]

    def triangle(self, norm: Expr, other: Expr) -> Reasons:
        if norm.label not in EUCLIDEAN:
            return [self._assuming(hypotheses.triangle, norm, other)]
        norms = norm, norm.with_args(other), norm.with_args(node("plus", norm.args[0], other))
        rule = of_numbers(
            lambda a, b, c, d: Implies(a >= 0, b >= 0, abs(d) <= a * b, c * c <= a * a + 2 * d + b * b, c <= a + b),
            *map(self._of, (*norms, node("inner", norm.args[0], other))),
        )
        squares = [self._squared(each.args[0], norm.label) for each in norms]
        return [met(rule, *self.holder(*norms[:2]), *squares)]

    def triangle_total(self, total: Expr) -> Reasons:
        size = total.args[0]
        if size.op == "Abs":

            def side(point: Expr, sign: int) -> Theorem:
                return of_numbers(lambda a: sign * a <= abs(a), self._of(body_at(total, point).args[0]))

            return [self._totalled(total, lambda x: side(x, 1)), self._totalled(total, lambda x: side(x, -1))]
        if size.label not in EUCLIDEAN:
            return [self._assuming(hypotheses.triangle_total, total)]
        whole = size.with_args(over(total, size.args[0], "totals"))

        def along_the_whole(point: Expr) -> Theorem:
            part = body_at(total, point)
            claim = self._of(node("inner", *whole.args, *part.args)) <= self._of(whole * part)
            return follows(claim, *self.holder(whole, part))

        rule = of_numbers(lambda a, b: Implies(b >= 0, a * a <= a * b, a <= b), self._of(whole), self._of(total))
        reasons = self._sign(total), self._squared(whole.args[0], size.label), self._totalled(total, along_the_whole)
        return [met(rule, *reasons)]


def _discriminant(t: Term, quadratic: Theorem, moments: tuple[Term, Term, Term], signs: Iterable[Theorem]) -> Theorem:
    """c^2 <= ab, since a - 2tc + t^2 b is not negative for any t."""
    a, b, c = moments
    everywhere = rules.generalise(t, rules.convert(quadratic, a - 2 * t * c + t**2 * b >= 0))
    values = (instance(everywhere, value) for value in (c / b, (a + 1) / c))
    return met(given(inequalities.discriminant(a, b, c), *values), *signs)

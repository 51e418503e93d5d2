"""What holds for all large values of one variable, reduced to signs of formulas in the others."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from certbound.trusted.constants.problem import Locus, names_in
from certbound.trusted.constants.replay import defined
from certbound.trusted.formulas.calculus import derivative
from certbound.trusted.formulas.domain import domain_conditions, is_integer
from certbound.trusted.formulas.expr import COMPARISONS, ZERO, Expr, Relation, add, oo, var
from certbound.trusted.formulas.functions import log
from certbound.trusted.formulas.grammar import check_real, has_stray_infinity
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.asymptotics import Expander, is_bounded, limit
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved, require


@dataclass(frozen=True)
class Primitive:
    """The body of `total` is `factor` times the rise of `main`, up to a bounded multiple of the rise of `error`.

    Both are written in the far variable. If `inverted`, an integral's variable t is first replaced by 1/t.
    """

    total: Expr
    factor: Expr
    main: Expr
    error: Expr
    inverted: bool = False


class Far:
    """The variable `name` grows, and the others are fixed in `where`. All answers assume that `needs` hold."""

    def __init__(self, where: Region, name: str, primitives: Iterable[Primitive] = ()) -> None:
        self.where, self.name, self.tail = where, name, where.given(var(name) >= 3)
        self.needs: list[Relation] = []
        self._estimates: dict[Expr, Expr] = {}
        self._estimates = {primitive.total: self._estimate(primitive) for primitive in primitives}

    def _forms(self, expr: Expr) -> Iterator[Expr]:
        yield expr.replace(self._estimates)
        with suppress(Unproved):  # a normal form has no binomials, and cancels what cannot be expanded
            yield self.tail.simplify(expr).replace(self._estimates)

    def limit(self, expr: Expr) -> Expr:
        return limit(self.where, expr.replace(self._estimates), self.name, oo, -1)

    def vanishes(self, expr: Expr) -> bool:
        for form in self._forms(expr):
            with suppress(Unproved):
                return self.limit(form) is ZERO
        return False

    def is_bounded(self, expr: Expr) -> bool:
        return any(is_bounded(self.where, form, self.name) for form in self._forms(expr)) or self.vanishes(expr)

    def measures(self, relation: Relation) -> Iterator[Expr]:
        """Fixed formulas. Where one is not 0, the gap has its sign from some point on, if it is defined there.

        ZERO itself comes only if the gap is exactly 0.
        """
        (small, large), forms = relation.ascending, [*self._forms(relation.gap)]
        # Expanding the logarithm of what moves checks that it is positive. A normal form takes that for granted.
        fixed = [side for side in (small, large) if self.name not in side.replace(self._estimates).free]
        if self.tail.sign(small) == self.tail.sign(large) == POSITIVE:
            forms += self._forms(log(large) - log(small))
        elif all(self.where.sign(side) == POSITIVE for side in fixed):
            forms.append(next(self._forms(log(large) - log(small))))
        for form in dict.fromkeys(forms):
            with suppress(Unproved):
                yield from filter(None, [Expander(self.where, self.name).leading(form)[1]])

    def _conditions(self, relation: Relation) -> list[Relation]:
        """Fixed relations that make this one true from some point on, if it is defined there."""
        if self.name not in relation.free:
            return [relation]
        measure = ZERO if relation.left is relation.right else next(self.measures(relation), None)
        if measure is None or (measure is not ZERO and relation.op == "=="):
            raise Unproved(f"{relation} is not shown for large {self.name}")
        op = relation.op.replace("<", ">")
        need = Relation(measure, op if measure is ZERO else op.replace(">=", ">"), ZERO)
        return [] if measure.op == "num" and COMPARISONS[need.op](measure.label, 0) else [need]

    def defines(self, *formulas: Expr) -> list[Relation]:
        """Fixed relations that make the formulas defined from some point on, if their sums and integrals are."""
        check_real(whole := add(*formulas))
        require(not has_stray_infinity(whole), "an infinity is out of place")
        plain = {node for node in whole.outer_subterms() if not node.binds}
        needs = domain_conditions(whole, self.where.integers)
        doubts = (n for n in needs if n.term in plain and not self.tail.given(*n.given).goal(n.relation).is_evident())
        return [condition for need in doubts for condition in self._conditions(need.relation)]

    def establishes(self, relation: Relation) -> list[Relation]:
        """Fixed relations that make this one defined and true from some point on, if its sums and integrals are."""
        return self.defines(relation.gap) + self._conditions(relation) if self.name in relation.free else [relation]

    def admits(self, path: Locus, assumptions: Iterable[Relation], integers: frozenset[str]) -> list[Relation]:
        """Fixed relations that make the path real, whole where it must be and allowed, from some point on."""
        require(names_in(*path.values()).isdisjoint(path), "a path depends on itself")
        require(all(is_integer(path[name], self.where.integers) for name in integers & path.keys()), "it is not whole")
        inside = [*defined(*path.values()), *(relation.subs(path) for relation in assumptions)]
        moving = (node for relation in inside if self.name in relation.free for node in relation.gap.subterms())
        require(not any(node.binds for node in moving), "a total is not shown to be defined")
        return [need for relation in inside for need in self.establishes(relation)]

    def _estimate(self, primitive: Primitive) -> Expr:
        """The total up to O(...), by the theorem of Stolz and Cesàro for a sum and l'Hôpital's for an integral."""
        total, factor, main, error = primitive.total, primitive.factor, primitive.main, primitive.error
        require(not any(node.binds for node in add(factor, main, error).subterms()), "a primitive has no totals")
        index, body, inside = self.tail.inside(total, factor.free)
        t, (_, lower, upper), body = var(self.name), total.args, inside.simplify(body / factor)
        require(self.name not in body.free, "the body moves")
        endless = Expr(total.op, (body, *((ZERO, upper) if primitive.inverted else (lower, oo))), binds=index)
        body = body.subs({index: t})
        if total.op == "Sum":
            rise, slack = (part.subs({self.name: t + 1}) - part for part in (main, error))
            ends = [(lower, -1), (upper if upper is oo else upper + 1, 1)]
        else:
            rise, slack = derivative(main, self.name), derivative(error, self.name)
            ends = [(lower, -1), (upper, 1)]
        if primitive.inverted:
            require(total.op == "Integral", "only an integral is inverted")
            body, ends = body.subs({self.name: 1 / t}) / t**2, [(oo if e is ZERO else 1 / e, -s) for e, s in ends]
        require(is_bounded(self.where, (body - rise) / slack, self.name), "the primitive is too rough")
        self.needs += [*self.defines(body, main, error, 1 / factor), *self._conditions(slack.ne(0))]
        converges = self.vanishes(main) and self.vanishes(error)
        estimate = ZERO
        for end, side in ends:
            if end is oo:
                require(converges, "the total may not converge")
            elif self.name in end.free:
                require(self.limit(end) is oo, "an end neither is fixed nor grows")
                estimate += side * main.subs({self.name: end}) + Expr("O", (error.subs({self.name: end}),))
            elif converges and side < 0 and self.name not in endless.free:
                estimate += endless
            else:
                estimate += Expr("O", (t / t,))
        return factor * estimate

"""A hypothesis about all real numbers, such as "sub-Gaussian" or "convex", as a question for the inequality checker."""

from collections.abc import Iterator
from functools import cache
from itertools import count

import numpy as np

from certbound.trusted.formulas import expr
from certbound.trusted.formulas.balls import Undecided, Undefined, holds, to_fraction
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.propositions import Compound, Proposition
from certbound.trusted.logic.definitions import DEFINITIONS
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import Term, abstract, body_of, fresh, make, rebuild
from certbound.trusted.models.arithmetic import Array, Exact, each, sign
from certbound.trusted.models.evaluator import Evaluator, Scope, unfolded
from certbound.trusted.models.members import Value, is_finite, is_numbered
from certbound.trusted.models.model import Interpretation, checked_table, layout

ALWAYS, NEVER = expr.ZERO <= expr.ZERO, expr.ZERO < expr.ZERO


class Formulas(Exact):
    """Numbers as formulas in real variables. One that is not known has no value, so nothing is proved of it."""

    zero, unknown = np.array([expr.ZERO]), np.array([expr.ONE / 0])

    def array(self, numbers: object) -> Array:
        return each(lambda number: expr.lift(to_fraction(number)), Exact().array(numbers))

    def apply(self, op: str, *args: Array) -> Array:
        return each(lambda _, *point: Expr(op, point), [0], *args)

    def at_most(self, left: Array, right: Array) -> Array:
        truths = each(_settled, left, right)
        return sign(truths == 1, truths == 0)

    def either(self, first: Array, second: Array) -> Array:
        return np.where(first == second, first, self.unknown)


def _settled(left: Expr, right: Expr) -> bool | None:
    try:
        return None if left.free | right.free else holds(left <= right)
    except (Undefined, Undecided):
        return None


class Residue(Evaluator):
    def __init__(self, model: Interpretation) -> None:
        super().__init__(model, Formulas())
        self._names = (expr.var(f"x{serial}") for serial in count())
        self.integers: set[str] = set()

    def table(self, variable: Term) -> Array:
        table = checked_table(variable, self.model.tables[variable], self.members, Exact())
        return self.numbers.array(table) if table.dtype == object else table

    def sufficient(self, formula: Term, wanted: bool = True, scope: Scope = ()) -> Proposition:
        """If this holds for all real numbers, `formula` has the truth value `wanted`."""
        truth = self(formula, scope).item()
        if truth:
            return ALWAYS if (truth > 0) == wanted else NEVER
        match formula.op, formula.args:
            case "named" | "not", (body, *_):
                return self.sufficient(body, wanted == (formula.op == "named"), scope)
            case "and" | "implies", (left, right):
                is_and = formula.op == "and"
                parts = self.sufficient(left, wanted == is_and, scope), self.sufficient(right, wanted, scope)
                return Compound("and" if wanted == is_and else "or", parts)
            case "le" | "eq", (left, right) if left.sort == Real:
                relation = Relation(self(left, scope).item(), _SIGNS[formula.op], self(right, scope).item())
                return relation if wanted else relation.negated()
            case "All", (function,) if wanted and (at_real := on_reals(function)) is not None:
                whole = next(self._names)
                self.integers.add(whole.label)
                return Compound("or", (whole < 0, self.sufficient(body_of(at_real), True, (np.array([whole]), *scope))))
            case "All", (function,) if wanted:
                body, values = body_of(function), self._every(function.sort.args[0])
                return Compound("and", tuple(self.sufficient(body, True, (value, *scope)) for value in values))
        return self.sufficient(unfolded(formula), wanted, scope) if formula.op in DEFINITIONS else NEVER

    def _every(self, sort: Sort) -> Iterator[Value]:
        if is_numbered(sort):
            yield from (self.members.member(np.array([case]), sort) for case in range(self.members.count(sort)))
        elif is_tuple_of_reals(sort):
            shape, _ = layout(sort, self.members)
            yield self.read(each(lambda _: next(self._names), np.zeros((1, *shape))), sort, (np.zeros(1, int),))
        else:
            yield self.unknown(sort)


_SIGNS = {"le": "<=", "eq": "=="}


@cache
def on_reals(function: Term) -> Term | None:
    """A function that uses its natural number only as a real number, such as the order of a moment, on the reals."""
    if function.sort.args[0] != Nat:
        return None
    count, number = fresh(Nat), fresh(Real)

    def changed(term: Term) -> Term:
        return number if term is make("real", count) else rebuild(term, lambda arg, _: changed(arg))

    body = changed(make("apply", function, count))
    return None if count in body.free else abstract(number, body)


def is_tuple_of_reals(sort: Sort) -> bool:
    if sort.kind in ("Fn", "Vec"):
        return is_finite(sort.args[0]) and all(map(is_tuple_of_reals, sort.args[1:]))
    return sort == Real

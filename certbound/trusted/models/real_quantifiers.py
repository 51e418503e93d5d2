"""A hypothesis about all real numbers, such as "sub-Gaussian" or "convex", as a question for the inequality checker."""

from collections.abc import Iterable
from itertools import count

from flint import arb, fmpq

from certbound.trusted.formulas import expr
from certbound.trusted.formulas.balls import Undecided, to_fraction, to_number
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.propositions import Compound, Proposition
from certbound.trusted.logic.definitions import unfold
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import Term, body_of, make, num
from certbound.trusted.models.evaluator import Evaluator, Scope, expanded
from certbound.trusted.models.members import TRUE, UNKNOWN, Function, Value, few, is_finite, is_numbered
from certbound.trusted.models.model import Interpretation, result_of

ALWAYS, NEVER = expr.ZERO <= expr.ZERO, expr.ZERO < expr.ZERO


class Residue(Evaluator):
    """A real number may here be a formula in variables, and a natural number past the horizon may be a variable."""

    def __init__(self, model: Interpretation) -> None:
        super().__init__(model)
        self._variables = (expr.var(f"x{serial}") for serial in count())
        self.integers: set[str] = set()

    def apply(self, op: str, *args: Value) -> Expr:
        return Expr(op, tuple(map(_as_formula, args)))

    def total(self, terms: Iterable[tuple[Value, Value]]) -> Expr:
        return expr.add(*(self.apply("mul", weight, value) for weight, value in terms))

    def average(self, atoms: Iterable[tuple[Value, Value]], integrand: Function, enough: Value) -> Expr:
        return self.total((mass, integrand(point)) for mass, point in atoms)

    def _rademacher(self, n: Value, g: Term, scope: Scope) -> Value:
        return self(expanded(unfold(make("Rademacher", num(few(n), Nat), g))), scope)

    def at_most(self, left: Value, right: Value) -> int:
        if any(isinstance(side, Expr) and side.free for side in (left, right)):
            return UNKNOWN
        return super().at_most(*(to_number(side) if isinstance(side, Expr) else side for side in (left, right)))

    def sufficient(self, formula: Term, wanted: bool = True, scope: Scope = ()) -> Proposition:
        """If this holds for all real numbers, `formula` has the truth value `wanted`."""
        if truth := self(formula, scope):
            return ALWAYS if (truth == TRUE) == wanted else NEVER
        try:
            return self._of_parts(formula, wanted, scope)
        except Undecided:
            return NEVER

    def _of_parts(self, formula: Term, wanted: bool, scope: Scope) -> Proposition:
        def throughout(function: Term, values: Iterable[Value]) -> Proposition:
            return Compound("and", tuple(self.sufficient(body_of(function), True, (each, *scope)) for each in values))

        match formula.op, formula.args:
            case "not", (body,):
                return self.sufficient(body, not wanted, scope)
            case "and" | "implies", (left, right):
                is_and = formula.op == "and"
                parts = self.sufficient(left, wanted == is_and, scope), self.sufficient(right, wanted, scope)
                return Compound("and" if wanted == is_and else "or", parts)
            case "le" | "eq", (left, right) if left.sort == Real:
                sign = "<=" if formula.op == "le" else "=="
                relation = Relation(_as_formula(self(left, scope)), sign, _as_formula(self(right, scope)))
                return relation if wanted else relation.negated()
            case "Below", (n, function) if wanted:
                return throughout(function, range(few(self(n, scope))))
            case "All", (function,) if wanted and function.sort.args[0] == Nat:
                horizon, later = self.members.horizon, next(self._variables)
                self.integers.add(later.label)
                beyond = Compound("or", (later <= horizon, throughout(function, [later])))
                return Compound("and", (throughout(function, range(horizon + 1)), beyond))
            case "All", (function,) if wanted:
                sort = function.sort.args[0]
                return throughout(function, self.listed(sort) if is_numbered(sort) else [self._arbitrary(sort)])
            case "Minimises" | "Whp", _:
                return self.sufficient(expanded(unfold(formula)), wanted, scope)
        return NEVER

    def _arbitrary(self, sort: Sort) -> Value:
        if sort == Real:
            return next(self._variables)
        if sort.kind not in ("Fn", "Vec") or not is_finite(sort.args[0]):
            raise Undecided
        entries = [self._arbitrary(result_of(sort)) for _ in self.listed(sort.args[0])]
        return self.members.function(entries, sort.args[0])


def _as_formula(number: Expr | fmpq | arb | int) -> Expr:
    if isinstance(number, arb):
        raise Undecided
    return expr.lift(to_fraction(number) if isinstance(number, fmpq) else number)

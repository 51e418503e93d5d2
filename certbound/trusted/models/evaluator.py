"""The value of a term in a finite model. It is exact, or a ball that holds it, or `Undecided` is raised."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce

from flint import arb, fmpq

from certbound.errors import InputError
from certbound.trusted.formulas import expr
from certbound.trusted.formulas.balls import Number, Undecided, Undefined, compute
from certbound.trusted.logic.definitions import DEFINITIONS, pair, unfold
from certbound.trusted.logic.sorts import Bool, Nat, Real, Sort
from certbound.trusted.logic.terms import Term, abstract, body_of, fresh, function_of, make, rebuild, shift
from certbound.trusted.models.estimators import gaffke, rademacher, ridge
from certbound.trusted.models.members import (
    BEYOND,
    FALSE,
    TRUE,
    UNKNOWN,
    Function,
    TooLarge,
    Value,
    few,
    is_finite,
    is_numbered,
)
from certbound.trusted.models.model import Interpretation, result_of
from certbound.trusted.models.samples import NeedsOrder, Sample, by_draws, joint_cells, outcomes

Scope = tuple[Value, ...]  # the values of the bound variables, the innermost first
ZERO, ONE = fmpq(0), fmpq(1)
# Any other definition is evaluated by unfolding it.
SHORTCUTS = {"Sum", "Below", "Total", "Summable", "Minimises", "HasSup", "Ridge", "iid", "Whp", "Rademacher"}
_LAZY = {*SHORTCUTS, "lambda", "and", "implies", "If", "All", "le", "eq", "E", "Integrable", "gaffke"}
MOST_STEPS, _MOST_REMEMBERED, _MOST_ITERATIONS, _MOST_NESTED_ITERATIONS = 2**24, 2**18, 10_000, 24
_STEPS_A_SIGN_PATTERN = 8


class Evaluator:
    """Takes terms that are `expanded`."""

    def __init__(self, model: Interpretation, most_steps: int = MOST_STEPS) -> None:
        self.model, self.members, self.listed = model, model.members, cache(model.members.listed)
        self._known: dict[tuple[object, ...], tuple[Value, Scope]] = {}
        self.steps_left = most_steps
        self.chances = defaultdict[Term, list[tuple[Value, Value]]](list)  # of failing and allowed, for each Whp

    def __call__(self, term: Term, scope: Scope = ()) -> Value:
        if term.op == "bound":
            return scope[term.label]
        key = (term, *[id(scope[place]) for place in _places(term.loose)])
        if known := self._known.get(key):
            return known[0]
        self._spend(1)
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        try:
            if term.sort.kind == "Set" and self.members.count(term.sort) == 1:
                value = 0  # without reading a sample, which might then need its order
            elif term.op in _LAZY:
                value = self._lazily(term, scope)
            else:
                value = self._operate(term, *[self(arg, scope) for arg in term.args])
        except (Undecided, Undefined):  # where mathematics gives no value, nothing is decided by the logic's
            if term.sort != Bool:
                raise Undecided from None
            value = UNKNOWN
        self._known[key] = value, scope  # the scope is kept, so that no id is used again
        return value

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooLarge

    def _operate(self, term: Term, *args: Value) -> Value:
        match term.op, args:
            case "apply", (function, value):
                return function(value)
            case "add" | "mul" | "neg" | "div" | "pow", _ if term.sort == Real:
                return self.apply(term.op, *args)
            case "add" | "neg", _ if term.sort.kind == "Vec":
                return lambda axis: self.apply(term.op, *(vector(axis) for vector in args))
            case "add" | "mul", (left, right) if term.sort == Nat:
                if isinstance(left, int) and isinstance(right, int):
                    return left + right if term.op == "add" else left * right
                return 0 if term.op == "mul" and 0 in args else BEYOND
            case "not", (truth,):
                return -truth
            case "num", _:
                return int(term.label) if term.sort == Nat else fmpq(*term.label.as_integer_ratio())
            case "var", _:
                if term not in self.model.tables:
                    raise InputError(f"The model needs a value for {term.label}.")
                return self.model.read(self.model.tables[term], term.sort, term.label)
            case "real", (count,):
                if count is BEYOND:
                    raise Undecided
                return fmpq(count) if isinstance(count, int) else count
            case "pair", _:
                return args
            case "first" | "second", (both,):
                return both[term.op == "second"]
            case "Choose", (formula,):
                return self._chosen(term.sort, formula)
            case "Sup", (function, formula):
                return self._supremum(term.args[0].sort.args[0], function, formula)
            case "Iterate", (start, step, n):
                steps = range(few(n, _MOST_NESTED_ITERATIONS if term.sort.args else _MOST_ITERATIONS))
                return reduce(lambda state, done: step(done)(state), steps, start)
            case "Dirac", (point,):
                return [(ONE, point)]
            case "Bind", (law, kernel):
                few(sum(len(kernel(point)) for _, point in law))
                return [(mass * share, value) for mass, point in law for share, value in kernel(point)]
            case "Uniform", (n,):
                share = compute(expr.ONE / few(n), {})
                return [(share, point) for point in range(n)]
            case "scaled", (factor, vector):
                return lambda axis: self.apply("mul", factor, vector(axis))
            case "unit", (axis,):
                return lambda other: self._indicator(self.equal(axis, other, term.args[0].sort))
            case "tensor", (left, right):
                return lambda axes: self.apply("mul", left(axes[0]), right(axes[1]))
            case "inner", (left, right):
                return self.total((left(axis), right(axis)) for axis in self._finitely_many(term.args[0].sort.args[0]))
        return self.apply(term.op, *args)

    def _lazily(self, term: Term, scope: Scope) -> Value:
        """Operators that need only some of their arguments, or need them as terms."""
        match term.op, term.args:
            case "lambda", (body,):
                return lambda value: self(body, (value, *scope))
            case "le" | "eq", (left, right) if left is right:
                return TRUE
            case "le" | "eq", (left, right):
                # A natural number past the horizon has no real value, but it can be compared.
                sides = [self(side.args[0] if side.op == "real" else side, scope) for side in term.args]
                return self.at_most(*sides) if term.op == "le" else self.equal(sides[0], sides[1], left.sort)
            case "and", parts:
                return all_of(self(part, scope) for part in parts)
            case "implies", (premise, rest):
                return TRUE if self(premise, scope) == FALSE else max(-self(premise, scope), self(rest, scope))
            case "If", (condition, if_so, if_not):
                if truth := self(condition, scope):
                    return self(if_so if truth == TRUE else if_not, scope)
                return self.either(self(if_so, scope), self(if_not, scope), term.sort)
            case "All", (formula,):
                sort = formula.sort.args[0]
                is_settled = sort == Nat and self._holds_whatever_is_drawn(formula, scope)
                return TRUE if is_settled else self.every(sort, self(formula, scope))
            case "E", (law, integrand):
                return self.mean(law, scope, self(integrand, scope))
            case "Whp", (law, allowed, event):
                limit, truth_at = self(allowed, scope), self(event, scope)
                chance = self.mean(law, scope, lambda point: self._indicator(-truth_at(point)), enough=limit)
                self.chances[term].append((chance, limit))
                return self.at_most(chance, limit)
            case "Integrable", (law, _):
                # A law that the model knows has finitely many values. One that it does not know may have a heavy tail.
                if not is_finite(law.sort.args[0]):
                    self.mean(law.args[0] if law.op == "iid" else law, scope, lambda _: ZERO)
                return TRUE
            case "iid", (law, n):
                few(len(self(law, scope)) ** few(self(n, scope), _MOST_NESTED_ITERATIONS))
                return self(expanded(unfold(unfold(term))), scope)  # as a Run, and that by its definition
            case "Sum", (n, summand):
                count = self(n, scope)
                if not isinstance(count, int) and self(summand, scope)(BEYOND) == 0:
                    count = self.members.horizon + 1  # the sum has stopped changing
                return self.total(self.rows(count, summand, scope))
            case "Below", (n, formula):
                return all_of(truth for _, truth in self.rows(self(n, scope), formula, scope))
            case "Total", (summand,):
                return self.total((1, self(summand, scope)(each)) for each in self._finitely_many(summand.sort.args[0]))
            case "Summable", (summand,):
                return TRUE if is_finite(summand.sort.args[0]) else UNKNOWN
            case "HasSup", parts:
                self(make("Sup", *parts), scope)
                return TRUE
            case "Minimises", (objective, best):
                return self._minimises(self(objective, scope), self(best, scope), best.sort)
            case "Rademacher", (n, g):
                return self._rademacher(self(n, scope), g, scope)
            case "gaffke", (n, row, top, delta):
                return gaffke(list(self.rows(self(n, scope), row, scope)), self(top, scope), self(delta, scope))
        n, features, label, penalty = term.args  # of Ridge
        axes, rows = self._finitely_many(term.sort.args[0]), self.rows(self(n, scope), _paired(features, label), scope)
        solution = ridge([(count, [*map(x, axes)], y) for count, (x, y) in rows], len(axes), self(penalty, scope))
        return self.members.function(solution, term.sort.args[0])

    def apply(self, op: str, *args: Number) -> Value:
        if op in ("add", "mul"):
            return args[0] + args[1] if op == "add" else args[0] * args[1]
        return compute(_formula(op, len(args)), dict(zip("ab", args, strict=False)))

    def total(self, terms: Iterable[tuple[Number | int, Number]]) -> Value:
        """Of weights times values."""
        return sum((weight * value for weight, value in terms), ZERO)

    def at_most(self, left: Value, right: Value) -> int:
        least_beyond = self.members.horizon + 1
        if left is not BEYOND and left <= (least_beyond if right is BEYOND else right):
            return TRUE
        return FALSE if right is not BEYOND and (least_beyond if left is BEYOND else left) > right else UNKNOWN

    def equal(self, left: Value, right: Value, sort: Sort) -> int:
        match sort.kind, sort.args:
            case "R" | "N" | "Set", _:
                return min(self.at_most(left, right), self.at_most(right, left))
            case "B", _:
                return int(left * right)
            case "Pair", parts:
                return all_of(map(self.equal, left, right, parts))
            case "Law", (outcome,):  # they are equal if they agree wherever one of them has mass
                masses = ((self.mass(left, at, outcome), self.mass(right, at, outcome)) for _, at in left)
                return all_of(self.equal(first, second, Real) for first, second in masses)
        return self.every(sort.args[0], lambda value: self.equal(left(value), right(value), result_of(sort)))

    def either(self, first: Value, second: Value, sort: Sort) -> Value:
        if self.equal(first, second, sort) == TRUE:
            return first
        if not (isinstance(first, fmpq | arb) and isinstance(second, fmpq | arb)):
            raise Undecided
        return arb(first).union(arb(second))

    def _indicator(self, truth: int) -> Value:
        return self.either(ZERO, ONE, Real) if truth == UNKNOWN else fmpq(int(truth == TRUE))

    def mass(self, law: Value, point: Value, sort: Sort) -> Value:
        return self.total((mass, self._indicator(self.equal(point, other, sort))) for mass, other in law)

    def mean(self, law: Term, scope: Scope, integrand: Function, enough: Value = None) -> Value:
        """For an integrand that is never negative, a part of the mean that exceeds `enough` may stand for the whole."""
        if law.op == "Bind":
            kernel = body_of(law.args[1])
            return self.mean(law.args[0], scope, lambda point: self.mean(kernel, (point, *scope), integrand), enough)
        if law.op == "iid":
            atoms, n = self(law.args[0], scope), few(self(law.args[1], scope))
            # By counts: first by itself, then beside each sample whose rows it may be paired with.
            for beside in (None, *(sample for sample in _samples_in(scope) if sample.n == n)):
                with suppress(NeedsOrder):
                    return self.average(outcomes(atoms, n, beside), integrand, enough)
        return self.average(self(law, scope), integrand, enough)

    def average(self, atoms: Iterable[tuple[Number, Value]], integrand: Function, enough: Value) -> Value:
        found = ZERO
        for mass, point in atoms:
            if not (value := integrand(point)) == 0:  # noqa: SIM201 (a ball may be neither equal nor unequal)
                found += mass * value
                if enough is not None and found > enough:
                    break
        return found

    def rows(self, n: Value, function: Term, scope: Scope) -> Iterator[tuple[int, Value]]:
        """The values of `function` below n, each with how often it occurs."""
        sequences, body = by_draws(function)
        if (cells := joint_cells([self(each, scope) for each in sequences], few(n))) is not None:
            return ((count, self(body, (*draws, *scope))) for count, draws in cells)
        return ((1, self(function, scope)(row)) for row in range(n))

    def every(self, sort: Sort, formula: Function) -> int:
        truth = all_of(map(formula, self.listed(sort))) if is_numbered(sort) else UNKNOWN
        if truth == UNKNOWN and sort in self.model.trials:
            law = expanded(self.model.trials[sort])
            failure = self.mean(law, (), lambda at: fmpq(int(formula(at) == FALSE)), enough=ZERO)
            if self.at_most(failure, ZERO) == FALSE:
                return FALSE
        if truth == UNKNOWN and sort.kind == "Fn" and sort.args[0] == Nat and is_finite(sort.args[1]):
            # A formula that only sums over the first n draws holds for all sequences if it holds for all counts.
            atoms = [(ONE, point) for point in self.listed(sort.args[1])]
            for n in (self(each) for each in self.model.tables if each.sort == Nat):
                with suppress(NeedsOrder, TooLarge):
                    return all_of(formula(sample) for _, sample in outcomes(atoms, few(n), None))
        return truth

    def _holds_whatever_is_drawn(self, formula: Term, scope: Scope) -> bool:
        """Then it holds at every row of a sample, in whatever order."""
        sequences, body = by_draws(formula)
        if len(sequences) != 1 or not is_finite(sort := sequences[0].sort.args[1]):
            return False
        return all(self(body, (draw, *scope)) == TRUE for draw in self.listed(sort))

    def _finitely_many(self, sort: Sort) -> list[Value]:
        if not is_finite(sort):
            raise Undecided
        return list(self.listed(sort))

    def _minimises(self, objective: Function, best: Value, sort: Sort) -> int:
        # Two balls are never known to be equal, so `best` is not compared with itself.
        return self.every(sort, lambda x: max(self.equal(best, x, sort), self.at_most(objective(best), objective(x))))

    def _chosen(self, sort: Sort, formula: Function) -> Value:
        """The first member at which `formula` holds, or else the first of all."""
        if not is_numbered(sort):
            return _undecided if sort.kind == "Fn" else _undecided()
        for member, first in zip(self.listed(sort), self.listed(sort, True), strict=True):
            if (truth := formula(member)) != FALSE:
                return first if truth == TRUE else _undecided()
        return self.listed(sort, True)[0]

    def _supremum(self, sort: Sort, function: Function, formula: Function) -> Value:
        truths = [(formula(each), each) for each in (self.listed(sort) if is_numbered(sort) else ())]
        certain = [function(each) for truth, each in truths if truth == TRUE] or _undecided()
        possible = [function(each) for truth, each in truths if truth == UNKNOWN]
        largest = partial(reduce, partial(self.apply, "Max"))
        least = largest(certain)
        return self.either(least, largest(possible, least), Real) if possible else least

    def _rademacher(self, n: Value, g: Term, scope: Scope) -> Value:
        members = self.listed(g.sort.args[0]) if is_numbered(g.sort.args[0]) else _undecided()
        rows = ((count, [*map(row, members)]) for count, row in self.rows(n, _flipped(g), scope))
        largest_sum = rademacher(rows, len(members), lambda patterns: self._spend(_STEPS_A_SIGN_PATTERN * patterns))
        return self.apply("div", largest_sum, fmpq(n))


def all_of(truths: Iterable[int]) -> int:
    found = TRUE
    for truth in truths:
        if (found := min(found, truth)) == FALSE:
            break
    return found


def _undecided(*_: Value) -> Value:
    raise Undecided


@cache
def expanded(term: Term) -> Term:
    """An equal term, without abbreviations, and without the definitions that have no shortcut."""
    if term.op == "named":
        return expanded(term.args[0])
    if term.op == "Minimises" and _is_minimiser(*term.args):
        return expanded(make("true"))
    if (special := as_shortcut(term)) is not None:
        return expanded(special)
    if term.op in DEFINITIONS and term.op not in SHORTCUTS:
        return expanded(unfold(term))
    if term.op == "E" and term.args[0].op == "Uniform":  # a sum can be taken by counts
        return expanded(make("Sum", *term.args[0].args, term.args[1]) / term.args[0].args[0])
    return rebuild(term, lambda arg, _: expanded(arg))


def _is_minimiser(objective: Term, best: Term) -> bool:
    """On a finite set there is one, so Argmin finds it."""
    return best.op == "Argmin" and best.args[0] is objective and is_finite(best.sort)


def as_shortcut(term: Term) -> Term | None:
    """Draws from a law that never changes are i.i.d., and "for all i < n" is finite, even past the horizon."""
    if term.op == "Run" and not (law := body_of(body_of(term.args[0]))).loose & 0b11:
        return make("iid", shift(law, -2, 0), term.args[1])
    if term.op != "All":
        return None
    body = body_of(term.args[0])
    if body.op != "implies" or body.args[0].op != "lt" or {side.op for side in body.args[0].args} != {"real"}:
        return None
    index, n = (side.args[0] for side in body.args[0].args)
    is_bounded = index.op == "bound" and index.label == 0 and not n.loose & 1
    return make("Below", shift(n, -1, 0), function_of(Nat, body.args[1], "")) if is_bounded else None


def _samples_in(values: Scope) -> list[Sample]:
    within_pairs = [sample for value in values if isinstance(value, tuple) for sample in _samples_in(value)]
    return [value for value in values if isinstance(value, Sample)] + within_pairs


@cache
def _paired(first: Term, second: Term) -> Term:
    row = fresh(Nat)
    return abstract(row, pair(first(row), second(row)))


@cache
def _flipped(function: Term) -> Term:
    member, row = fresh(function.sort.args[0]), fresh(Nat)
    return abstract(row, abstract(member, function(member, row)))


@cache
def _formula(op: str, arity: int) -> expr.Expr:
    return expr.Expr(op, expr.variables("a b")[:arity])


@cache
def _places(loose: int) -> list[int]:
    return [place for place in range(loose.bit_length()) if loose >> place & 1]

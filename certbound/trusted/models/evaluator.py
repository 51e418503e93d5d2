"""The value of a term in a finite model."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from certbound.errors import InputError
from certbound.trusted.logic.definitions import DEFINITIONS, unfold
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import Term, body_of, function_of, make, shift
from certbound.trusted.models.arithmetic import Array, Exact, TooLarge, require_room, sign
from certbound.trusted.models.cases import Cases, Spread
from certbound.trusted.models.estimators import gaffke, solve
from certbound.trusted.models.members import NOBODY, Value, is_finite, is_numbered
from certbound.trusted.models.model import Interpretation, checked_table, unknown_entry

Scope = tuple[Value, ...]
Function = Callable[[Value], Value]
TRUE = np.ones(1)
_MOST_STEPS, _MOST_NESTED_STEPS, _EXACT_IN_FLOATS = 10_000, 24, 2**53
# Any other definition is evaluated by unfolding it.
SHORTCUTS = {"Sum", "Below", "Total", "Summable", "Minimises", "HasSup", "Ridge", "iid"}
_BINDERS = {*SHORTCUTS, "All", "inner", "Iterate", "Choose", "Sup", "gaffke"}
unfolded = cache(unfold)


class Evaluator(Cases):
    def __init__(self, model: Interpretation, numbers: Exact) -> None:
        super().__init__(numbers)
        self.model, self.members = model, model.members
        self.known: dict[tuple[object, ...], tuple[Value, Scope]] = {}

    def __call__(self, term: Term, scope: Scope = ()) -> Value:
        """`scope` has the values of the bound variables, the innermost first."""
        if term.op == "bound":
            return scope[term.label]
        key = (term, *[id(scope[place]) for place in _places(term.loose)])
        if key not in self.known:
            self.known[key] = self.compute(term, scope), scope  # kept, so that no id is used again
        return self.known[key][0]

    def compute(self, term: Term, scope: Scope) -> Value:
        if term.sort.kind == "Set" and self.members.count(term.sort) == 1:
            return np.zeros(1, int)  # without reading a sample, whose counts then need no refining
        if term.op in DEFINITIONS and term.op not in SHORTCUTS:
            return self(unfolded(term), scope)
        match term.op, term.args:
            case "lambda", (body,):
                return lambda value: self(body, (value, *scope))
            case "named", (body, *_):
                return self(body, scope)
            case "num", _:
                return self.numbers.array(term.label) if term.sort == Real else _natural(np.array([float(term.label)]))
            case "var", _:
                table = self.table(term)
                return self.read(table, term.sort, (np.arange(len(table)),))
            case "eq", (left, right) if left is right:
                return TRUE
            case "le" | "eq", (left, right) if {"real"} <= {left.op, right.op} <= {"real", "num"}:
                sides = [self(t.args[0], scope) if t.args else np.array([_comparable(t)]) for t in (left, right)]
                return self.at_most(*sides) if term.op == "le" else self.equal(sides[0], sides[1], Nat)
            case "All", _ if (below := _as_below(term)) is not None:
                return self(below, scope)
            case "iid", _:
                return self._independent_draws(term, scope)
        args = [self(arg, scope) for arg in term.args]
        return self._bind(term, *args) if term.op in _BINDERS else self._operate(term, *args)

    def table(self, variable: Term) -> Array:
        if variable not in self.model.tables:
            raise InputError(f"The model needs a value for {variable.label}.")
        return checked_table(variable, self.model.tables[variable], self.members, self.numbers)

    def read(self, table: Array, sort: Sort, place: tuple[Array, ...]) -> Value:
        if sort.kind == "Law":
            count, outcome = self.members.count(sort.args[0]), sort.args[0]
            return lambda integrand: self.total(
                count,
                lambda case: self.read(table, Real, (*place, case)),
                lambda case: integrand(self.members.member(case, outcome, just_one=True)),
            )
        if sort.args:
            return lambda value: self.read(table, _result(sort), (*place, self.members.number(value, sort.args[0])))
        require_room(*place)
        entries = table[place]
        for number in place[1:]:
            if number.min() == NOBODY:
                entries = np.where(number == NOBODY, unknown_entry(sort, self.numbers), entries)
        return entries

    def _operate(self, term: Term, *args: Value) -> Value:
        match term.op, args:
            case "apply", (function, value):
                return function(value)
            case "add", (left, right) if term.sort.kind == "Vec":
                return lambda axis: left(axis) + right(axis)
            case "add" | "mul", (left, right):
                require_room(np.asarray(left), np.asarray(right))
                result = np.add(left, right) if term.op == "add" else np.multiply(left, right)
                return _natural(result) if term.sort == Nat else result
            case "neg" | "not", (value,):
                return (lambda axis: -value(axis)) if callable(value) else -value
            case "and" | "implies", (left, right):
                require_room(left, right)
                return np.minimum(left, right) if term.op == "and" else np.maximum(-left, right)
            case "le", (left, right):
                require_room(left, right)
                return self.numbers.at_most(left, right)
            case "eq", (left, right):
                return self.equal(left, right, term.args[0].sort)
            case "real", (count,):
                return self._real(count)
            case "If", (condition, if_so, if_not):
                return self.select(condition, if_so, if_not, term.sort)
            case "pair", _:
                return args
            case "first" | "second", (pair,):
                return pair[term.op == "second"]
            case "E", (law, integrand):
                return law(integrand)
            case "Integrable", (law, _):
                # A law that the model knows has finitely many values. One that it does not know may have a heavy tail.
                is_known = is_finite(term.args[0].sort.args[0])
                return TRUE if is_known else self.numbers.at_most(self.numbers.zero, law(self._one))
            case "Dirac", (point,):
                return lambda integrand: integrand(point)
            case "Bind", (law, kernel):
                return lambda integrand: law(lambda value: kernel(value)(integrand))
            case "Uniform", (n,):
                return lambda integrand: self.numbers.apply("div", self.sum(n, integrand), self._real(n))
            case "scaled", (factor, vector):
                return lambda axis: factor * vector(axis)
            case "unit", (axis,):
                return lambda other: self.indicator(self.equal(axis, other, term.args[0].sort))
            case "tensor", (left, right):
                return lambda axes: left(axes[0]) * right(axes[1])
        require_room(*args)
        return self.numbers.apply(term.op, *args)

    def _bind(self, term: Term, *args: Value) -> Value:
        sort = term.args[0].sort.args[0] if term.args[0].sort.args else Nat
        match term.op, args:
            case "All", (formula,):
                return self.every(sort, formula)
            case "Below", (n, formula):
                values, counts, axis = self.rows(n, formula)
                return np.where(counts > 0, values, 1).min(axis=axis, keepdims=True) * np.isfinite(n)
            case "Minimises", (objective, best):
                # Two balls are never known to be equal, so `best` is not compared with itself.
                is_no_worse = lambda other: self.numbers.at_most(objective(best), objective(other))  # noqa: E731
                return self.every(sort, lambda other: np.maximum(self.equal(best, other, sort), is_no_worse(other)))
            case "Sum", (n, summand):
                return self.sum(n, summand)
            case "Total", (summand,):
                return self._sum_over(sort, summand)
            case "inner", (left, right):
                return self._sum_over(sort, lambda axis: left(axis) * right(axis))
            case "Summable", _:
                return TRUE * is_finite(sort)
            case "Ridge", (n, features, label, penalty) if is_finite(term.sort.args[0]):
                return self._ridge(n, features, label, penalty, term.sort.args[0])
            case "Iterate", (start, step, n):
                return self._iterate(start, step, n, term.sort)
            case "Choose", (formula,) if is_numbered(sort):
                truths, _, axis = self.over(sort, formula)
                first = (truths >= 0).argmax(axis=axis, keepdims=True)
                is_known = np.take_along_axis(truths, first, axis) != 0
                return self.members.member(np.where(is_known, first, NOBODY), sort, just_one=True)
            case "Sup" | "HasSup", (function, formula) if is_numbered(sort):
                largest = self._supremum(self.over(sort, function), self.over(sort, formula).values)
                return largest if term.op == "Sup" else self.numbers.at_most(largest - 1, largest)
            case "gaffke", (n, row, top, delta) if np.size(n) == 1 and np.isfinite(n).all():
                return gaffke(self.numbers, self.rows(n, row), int(n.item()), top, delta)
        return self.unknown(term.sort)

    def over(self, sort: Sort, body: Function) -> Spread:
        return self.spread(self.members.count(sort), lambda case: body(self.members.member(case, sort)))

    def every(self, sort: Sort, formula: Function) -> Array:
        tried = self.tried(self(self.model.trials[sort]), formula) if sort in self.model.trials else None
        if tried is not None and (tried.all() or not is_numbered(sort)):
            return tried
        if not is_numbered(sort):
            return np.minimum(formula(self.unknown(sort)), 0)
        truths, _, axis = self.over(sort, formula)
        found = truths.min(axis=axis, keepdims=True)
        if not found.all() and sort.kind == "Fn" and sort.args[0] == Nat and is_finite(sort.args[1]):
            found = np.where(found == 0, self._every_sample(sort.args[1], formula), found)
        return np.asarray(found if tried is None else np.where(tried < 0, tried, found))

    def _every_sample(self, sort: Sort, formula: Function) -> Array:
        """A formula that only sums over the first n draws holds for all sequences if it holds for all counts."""
        masses = self.numbers.array([1] * self.members.count(sort))

        def fails(sample: Function) -> Array:
            return self.indicator(-formula(lambda row: self.members.member(sample(row), sort)))

        for n in (self(each).item() for each in self.model.tables if each.sort == Nat):
            with suppress(TooLarge):
                if (failures := self.by_counts(masses, int(n), fails)) is not None:
                    return self.numbers.at_most(failures, self.numbers.zero)
        return np.zeros(1)

    def tried(self, law: Function, formula: Function) -> Array:
        """False if `formula` fails at a value that the law takes, and never true."""
        failure = law(lambda value: self.indicator(np.where(formula(value) < 0, 1, -1)))
        return np.minimum(self.numbers.at_most(failure, self.numbers.zero), 0)

    def at_most(self, left: Array, right: Array) -> Array:
        """For natural numbers, of which infinity is any past the horizon."""
        least_left, least_right = (np.where(np.isinf(side), self.members.horizon + 1, side) for side in (left, right))
        return sign(left <= least_right, least_left > right)

    def equal(self, left: Value, right: Value, sort: Sort) -> Array:
        match sort.kind, sort.args:
            case "R" | "N", _:
                at_most = self.at_most if sort == Nat else self.numbers.at_most
                return np.minimum(at_most(left, right), at_most(right, left))
            case "B", _:
                return np.sign(left) * np.sign(right)
            case "Set", _:
                return sign(left == right, left != right) * (np.minimum(left, right) != NOBODY)
            case "Pair", parts:
                return np.minimum(*map(self.equal, left, right, parts))
            case "Law", (outcome,):

                def difference(point: Value) -> Array:
                    masses = [law(lambda other: self.indicator(self.equal(point, other, outcome))) for law in laws]
                    return self.numbers.apply("Abs", masses[0] - masses[1])

                laws = left, right  # they are equal if they agree wherever one of them has mass
                return self.numbers.at_most(left(difference), self.numbers.zero)
        return self.every(sort.args[0], lambda value: self.equal(left(value), right(value), _result(sort)))

    def select(self, condition: Array, if_so: Value, if_not: Value, sort: Sort) -> Value:
        if condition.min() > 0 or condition.max() < 0:
            return if_so if condition.min() > 0 else if_not
        if sort.kind == "Pair":
            return tuple(self.select(condition, *parts) for parts in zip(if_so, if_not, sort.args, strict=True))
        if sort.args:
            return lambda value: self.select(condition, if_so(value), if_not(value), _result(sort))
        require_room(condition, np.asarray(if_so), np.asarray(if_not))
        chosen = np.where(condition > 0, if_so, if_not)
        if condition.all():
            return chosen
        agreed = np.where(if_so == if_not, if_so, unknown_entry(sort, self.numbers))
        return np.where(condition == 0, self.numbers.either(if_so, if_not) if sort == Real else agreed, chosen)

    def indicator(self, condition: Array) -> Array:
        return np.asarray(self.select(condition, self._one(), self.numbers.zero, Real))

    def sum(self, n: Array, summand: Function) -> Array:
        is_known = np.isfinite(n)
        if np.isinf(n).any():  # past the horizon, a sum is known if it has stopped changing
            is_known = is_known | (np.isinf(n) & (summand(np.full(1, np.inf)) == 0))
            n = np.where(np.isinf(n), self.members.horizon + 1, n)
        values, counts, axis = self.rows(n, summand)
        return np.where(is_known, self.weighted(counts, values).sum(axis, keepdims=True), self.numbers.unknown)

    def _sum_over(self, sort: Sort, summand: Function) -> Array:
        if not is_finite(sort):
            return self.numbers.unknown
        return self.total(self.members.count(sort), np.ones_like, lambda case: summand(self.members.member(case, sort)))

    def _supremum(self, spread: Spread, is_member: Array) -> Array:
        """Each case that is no member is replaced by one that is."""
        values, is_member = np.broadcast_arrays(spread.values, is_member)
        some_member = np.take_along_axis(values, is_member.argmax(axis=spread.axis, keepdims=True), spread.axis)
        largest = self.numbers.largest(self.select(is_member, values, some_member, Real), spread.axis)
        return np.where(is_member.max(axis=spread.axis, keepdims=True) > 0, largest, self.numbers.unknown)

    def _iterate(self, state: Value, step: Function, n: Array, sort: Sort) -> Value:
        last = int(np.where(np.isfinite(n), n, 0).max())
        if last > (_MOST_NESTED_STEPS if sort.args else _MOST_STEPS):
            raise TooLarge
        for done in range(last):
            state = self.select(sign(done < n, done >= n), step(np.array([float(done)]))(state), state, sort)
        return self.select(2.0 * np.isfinite(n) - 1, state, self.unknown(sort), sort)

    def _independent_draws(self, term: Term, scope: Scope) -> Function:
        law, n = term.args[0], self(term.args[1], scope)
        source, image = (law.args[0], self(law.args[1], scope)) if law.op == "Image" else (law, lambda draw: draw)
        sort = source.sort.args[0]
        if not (is_finite(sort) and np.size(n) == 1 and np.isfinite(n).all()):
            return lambda integrand: self(unfolded(term), scope)(integrand)

        def mass(point: Value) -> Array:
            return np.asarray(self(source, scope)(lambda draw: self.indicator(self.equal(draw, point, sort))))

        def mean(integrand: Function) -> Array:
            spread, _, axis = self.over(sort, mass)
            masses = np.swapaxes(spread[..., None], axis - 1, -1)
            support = np.flatnonzero(~(masses == 0).reshape(-1, masses.shape[-1]).all(axis=0))

            def on_counts(sample: Function) -> Array:
                return np.asarray(integrand(lambda row: image(self.members.member(support[sample(row)], sort))))

            found = self.by_counts(masses[..., support], int(n.item()), on_counts)
            return self(unfolded(term), scope)(integrand) if found is None else found

        return mean

    def _ridge(self, n: Array, features: Function, label: Function, penalty: Array, sort: Sort) -> Function:
        axes = [self.members.member(np.array([case]), sort) for case in range(self.members.count(sort))]

        def along(axis: Value, other: Function) -> Array:
            return self.sum(n, lambda row: features(row)(axis) * other(row))

        def gram(a: Value, b: Value) -> Array:
            return along(a, lambda row: features(row)(b)) + penalty * self.indicator(self.equal(a, b, sort))

        solution = solve(self.numbers, [[*(gram(a, b) for b in axes), along(a, label)] for a in axes])
        return lambda at: sum(x * self.indicator(self.equal(at, a, sort)) for a, x in zip(axes, solution, strict=True))

    def _real(self, count: Array) -> Array:
        is_known = np.isfinite(count)
        return np.where(is_known, self.numbers.array(np.where(is_known, count, 0)), self.numbers.unknown)

    def _one(self, *_: Value) -> Array:
        return self.numbers.zero + 1

    def unknown(self, sort: Sort) -> Value:
        if sort.kind == "Pair":
            return tuple(map(self.unknown, sort.args))
        return (lambda _: self.unknown(_result(sort))) if sort.args else unknown_entry(sort, self.numbers)


@cache
def _places(loose: int) -> list[int]:
    return [place for place in range(loose.bit_length()) if loose >> place & 1]


@cache
def _as_below(formula: Term) -> Term | None:
    """A "for all i < n" is finite, however far n lies past the horizon."""
    body = body_of(formula.args[0])
    if body.op != "implies" or body.args[0].op != "lt" or {side.op for side in body.args[0].args} != {"real"}:
        return None
    index, n = (side.args[0] for side in body.args[0].args)
    is_bounded = index.op == "bound" and index.label == 0 and not n.loose & 1
    return make("Below", shift(n, -1, 0), function_of(Nat, body.args[1], "")) if is_bounded else None


def _result(sort: Sort) -> Sort:
    return sort.args[1] if sort.kind == "Fn" else Real


def _natural(values: Array) -> Array:
    return np.where(np.isinf(values) | (values < _EXACT_IN_FLOATS), values, np.nan)


def _comparable(number: Term) -> float:
    """A float on the same side of every natural number as `number`."""
    whole = number.label.__floor__()
    return whole + 0.5 * (whole != number.label) if abs(whole) < _EXACT_IN_FLOATS / 4 else np.nan

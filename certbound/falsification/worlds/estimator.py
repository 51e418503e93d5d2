"""The value of a term in a finite model, in floating point and in every case at once.

It steers the search and decides nothing: `certbound.trusted.models` does. A value is an array, a tuple for a pair, a
Python function for a function or a vector, and for a law the function that takes an integrand to its mean. Masses are
taken to add up to 1, and no table is checked.
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np

from certbound.falsification.worlds import floats
from certbound.falsification.worlds.cases import Cases, Spread
from certbound.falsification.worlds.floats import NAN, ONE, ZERO, Array, Effort, at_most, require_room, sign, weighted
from certbound.falsification.worlds.numbering import NOBODY, Numbering, unknown_entry
from certbound.trusted.formulas.functions import FUNCTIONS
from certbound.trusted.logic.definitions import DEFINITIONS, unfold
from certbound.trusted.logic.sorts import Bool, Nat, Real, Sort
from certbound.trusted.logic.terms import Term, substitute
from certbound.trusted.models.evaluator import SHORTCUTS, Scope, as_shortcut
from certbound.trusted.models.members import Function, TooLarge, Value, is_finite, is_numbered
from certbound.trusted.models.model import Interpretation, result_of

_MOST_STEPS, _MOST_NESTED_STEPS, _MOST_CASES = 10_000, 24, 300_000
_SECONDS_A_TERM, _SECONDS_AN_OPERATION, _SECONDS_A_CASE = 1.2e-5, 2e-6, 6e-9
_ARITHMETIC = {*FUNCTIONS, "add", "mul", "neg", "div", "pow", "pi", "num"}
_SHORTCUTS = {*SHORTCUTS, "Argmin", "Joint", "Mean"} - {"Whp", "Rademacher"}  # arrays gain nothing from these two
unfolded = cache(unfold)


class Estimator(Cases):
    def __init__(self, model: Interpretation, effort: Effort) -> None:
        super().__init__(effort)
        self.model, self.members = model, Numbering(model.members)
        self._known: dict[tuple[object, ...], tuple[Value, Scope, Term]] = {}
        self._tables: dict[Term, Array] = {}
        self._padded: dict[Term, Array] = {}
        self._formulas, self._sizes = tuple(model.formulas.items()), tuple(model.members.sizes.values())
        self._most_cases = _MOST_CASES * effort.most_samples // floats.MOST_SAMPLES

    def instance(self, term: Term) -> Term:
        return _substituted(term, self._formulas) if self._formulas else term

    def assign(self, tables: dict[Term, Array]) -> None:
        """Give variables other values: a table for each of several models, along the first axis."""
        self._tables |= tables
        self._padded = {variable: table for variable, table in self._padded.items() if variable not in tables}
        self._known = {key: entry for key, entry in self._known.items() if entry[2].free.isdisjoint(tables)}

    def table(self, variable: Term) -> Array:
        if variable not in self._tables:
            entries = _entries(variable.sort)
            table = np.asarray(self.model.tables[variable], dtype=int if entries.kind == "Set" else float)[None]
            self._tables[variable] = 2 * table - 1 if entries == Bool else table
        return self._tables[variable]

    def fingerprint(self, variables: Iterable[Term]) -> Hashable:
        """Equal in two models of one search if the terms in these variables are."""
        return self._sizes, self.members.horizon, *[self.table(variable).tobytes() for variable in variables]

    def __call__(self, term: Term, scope: Scope = ()) -> Value:
        """`scope` has the values of the bound variables, the innermost first."""
        rule, term, places = _plan(term)
        if rule is None:
            return scope[term.label]
        key = (term, *[id(scope[place]) for place in places]) if places else (term,)
        if known := self._known.get(key):
            return known[0]
        value = rule(self, term, scope)
        size = value.size if type(value) is np.ndarray else 0
        self.effort.work += _SECONDS_A_TERM + _SECONDS_A_CASE * size
        if size > self._most_cases:
            raise TooLarge
        self._known[key] = value, scope, term  # the scope is kept, so that no id is used again
        return value

    def _arithmetic(self, term: Term, scope: Scope) -> Array:
        constants, leaves, steps = _program(term)
        values = [*constants, *[self(leaf, scope) for leaf in leaves]]
        for function, first, second in steps:
            if second is None:
                values.append(function(values[first]))
            else:
                require_room(values[first], values[second])
                values.append(function(values[first], values[second]))
        self.effort.work += len(steps) * (_SECONDS_AN_OPERATION + _SECONDS_A_CASE * values[-1].size / 2)
        return values[-1]

    def _lambda(self, term: Term, scope: Scope) -> Function:
        return lambda value: self(term.args[0], (value, *scope))

    def _variable(self, term: Term, scope: Scope) -> Value:
        """A variable, with all the arguments that it is applied to."""
        variable, arguments = _spine(term)
        if not variable.sort.args:
            return self.table(variable)
        if variable not in self._padded:
            self._padded[variable] = _padded(self.table(variable), _entries(variable.sort))
        table = self._padded[variable]
        numbers = [self.members.number(self(each, scope), each.sort) for each in arguments]
        return self._entry(table, term.sort, (_models(len(table)), *numbers))

    def read(self, table: Array, sort: Sort, number: Array) -> Value:
        """The function or the number at this place along the first axis of a table of reals."""
        return self._entry(_padded(table, Real), sort, (number,))

    def _entry(self, table: Array, sort: Sort, place: tuple[Array, ...]) -> Value:
        if sort.kind == "Law":
            count, outcome = self.members.count(sort.args[0]), sort.args[0]
            return lambda integrand: self.total(
                count,
                lambda case: table[(*place, case)],
                lambda case: integrand(self.members.member(case, outcome, just_one=True)),
            )
        if sort.args:
            return lambda value: self._entry(table, result_of(sort), (*place, self.members.number(value, sort.args[0])))
        if len(place) > 2:
            require_room(place[-2], place[-1])
        return table[place]

    def _comparison(self, term: Term, scope: Scope) -> Array:
        left, right = term.args
        if left is right:
            return ONE
        if "real" in (left.op, right.op) and {left.op, right.op} <= {"real", "num"}:
            sides = [self(side.args[0] if side.args else side, scope) for side in term.args]
            return self._counts_at_most(*sides) if term.op == "le" else self.equal(sides[0], sides[1], Nat)
        sides = [self(left, scope), self(right, scope)]
        return at_most(*sides) if term.op == "le" else self.equal(sides[0], sides[1], left.sort)

    def _operation(self, term: Term, scope: Scope) -> Value:
        args = [self(arg, scope) for arg in term.args]
        match term.op:
            case "apply" | "E":
                return args[0](args[1])
            case "first" | "second":
                return args[0][term.op == "second"]
            case "real":
                return args[0] + 0 * args[0]  # NaN past the horizon
            case "not":
                return -args[0]
            case "and" | "implies":
                require_room(*args)
                return np.minimum(*args) if term.op == "and" else np.maximum(-args[0], args[1])
            case "If":
                return self.select(args[0], args[1], args[2], term.sort)
            case "pair":
                return tuple(args)
            case "num":
                return np.array([float(term.label)])
            case "add" | "mul" if term.sort == Nat:
                return floats.function(term.op, 2)(*map(np.asarray, args))
        return self._vector(term, *args) if term.sort.kind == "Vec" else self._law(term, *args)

    def _vector(self, term: Term, *args: Value) -> Function:
        match term.op, args:
            case "add" | "neg", _:
                return lambda axis: floats.function(term.op, len(args))(*(vector(axis) for vector in args))
            case "scaled", (factor, vector):
                return lambda axis: factor * vector(axis)
            case "unit", (axis,):
                return lambda other: self.indicator(self.equal(axis, other, term.args[0].sort))
        return lambda axes: args[0](axes[0]) * args[1](axes[1])

    def _law(self, term: Term, *args: Value) -> Function:
        match term.op, args:
            case "Dirac", (point,):
                return lambda integrand: integrand(point)
            case "Bind", (law, kernel):
                return lambda integrand: law(lambda value: kernel(value)(integrand))
        return lambda integrand: self._mean(args[0], integrand)

    def _binder(self, term: Term, scope: Scope) -> Value:
        args = [self(arg, scope) for arg in term.args]
        sort = term.args[0].sort.args[0] if term.args[0].sort.args else Nat
        match term.op, args:
            case "All", (formula,):
                return self.every(sort, formula)
            case "Sum" | "Mean", (n, summand):
                return self._sum(n, summand) if term.op == "Sum" else self._mean(n, summand)
            case "Total", (summand,):
                return self._sum_over(sort, summand)
            case "inner", (left, right):
                return self._sum_over(sort, lambda axis: left(axis) * right(axis))
            case "Below", (n, formula):
                values, counts, axis = self.rows(n, formula)
                return np.where(counts > 0, values, 1).min(axis=axis, keepdims=True) * np.isfinite(n)
            case "Minimises", (objective, best):
                return self.every(sort, lambda other: at_most(objective(best), objective(other)))
            case "Summable" | "Integrable", _:
                return ONE if term.op == "Integrable" or is_finite(sort) else ZERO
            case "Iterate", (start, step, n):
                return self._iterate(start, step, n, term.sort)
            case "Choose", (formula,) if is_numbered(sort):
                truths, _, axis = self.over(sort, formula)
                first = (truths >= 0).argmax(axis=axis, keepdims=True)
                is_known = np.take_along_axis(truths, first, axis) != 0
                return self.members.member(np.where(is_known, first, NOBODY), sort, just_one=True)
            case "Sup" | "HasSup", (function, formula) if is_numbered(sort):
                largest = self._supremum(self.over(sort, function), self.over(sort, formula).values)
                return largest if term.op == "Sup" else at_most(largest - 1, largest)
            case "Ridge", (n, features, label, penalty) if is_finite(term.sort.args[0]):
                return self._ridge(n, features, label, penalty, term.sort.args[0])
            case "gaffke", (n, row, top, delta) if np.size(n) == 1 and np.isfinite(n).all():
                values, counts, axis = self.rows(n, row)
                parts = np.broadcast_arrays(values, counts, top, delta)
                values, counts, top, delta = (np.swapaxes(part[..., None], axis - 1, -1) for part in parts)
                return floats.gaffke(values, counts, int(n.item()), top, delta)
        return self.unknown(term.sort)

    def over(self, sort: Sort, body: Function) -> Spread:
        if sort.kind == "Set":
            return self.spread(self.members.sizes.get(sort, 1), body)
        return self.spread(self.members.count(sort), lambda case: body(self.members.member(case, sort)))

    def every(self, sort: Sort, formula: Function) -> Array:
        tried = self._tried(self(self.model.trials[sort]), formula) if sort in self.model.trials else None
        if tried is not None and (tried.all() or not is_numbered(sort)):
            return tried
        if not is_numbered(sort):
            return np.minimum(formula(self.unknown(sort)), 0)
        truths, _, axis = self.over(sort, formula)
        found = np.minimum.reduce(truths, axis, keepdims=True)
        if sort.kind == "Fn" and sort.args[0] == Nat and is_finite(sort.args[1]) and not found.all():
            found = np.where(found == 0, self._every_sample(sort.args[1], formula), found)
        return np.asarray(found if tried is None else np.where(tried < 0, tried, found))

    def _every_sample(self, sort: Sort, formula: Function) -> Array:
        def fails(sample: Function) -> Array:
            return self.indicator(-formula(lambda row: self.members.member(sample(row), sort)))

        for n in (self(each).item() for each in self.model.tables if each.sort == Nat):
            with suppress(TooLarge):
                if (failures := self.by_counts(np.ones(self.members.count(sort)), int(n), fails)) is not None:
                    return at_most(failures, ZERO)
        return ZERO

    def _tried(self, law: Function, formula: Function) -> Array:
        """What holds at every value that the law takes counts as true."""
        seen: list[Array] = []

        def note(value: Value) -> Array:
            seen.append(formula(value))
            return ZERO

        law(note)
        return np.asarray(seen[-1].min(axis=tuple(range(max(seen[-1].ndim - self.depth, 0))), keepdims=True))

    def _counts_at_most(self, left: Array, right: Array) -> Array:
        least_left, least_right = (np.where(np.isinf(side), self.members.horizon + 1, side) for side in (left, right))
        return sign(left <= least_right, least_left > right)

    def equal(self, left: Value, right: Value, sort: Sort) -> Array:
        match sort.kind, sort.args:
            case "R" | "N", _:
                compare = self._counts_at_most if sort == Nat else at_most
                return np.minimum(compare(left, right), compare(right, left))
            case "B", _:
                return np.sign(left) * np.sign(right)
            case "Set", _:
                return sign(left == right, left != right) * (np.minimum(left, right) != NOBODY)
            case "Pair", parts:
                return np.minimum(*map(self.equal, left, right, parts))
            case "Law", (outcome,):
                distance = left(lambda at: abs(self._mass(left, at, outcome) - self._mass(right, at, outcome)))
                return at_most(distance, ZERO)
        return self.every(sort.args[0], lambda value: self.equal(left(value), right(value), result_of(sort)))

    def _mass(self, law: Function, point: Value, sort: Sort) -> Array:
        return np.asarray(law(lambda other: self.indicator(self.equal(point, other, sort))))

    def select(self, condition: Array, if_so: Value, if_not: Value, sort: Sort) -> Value:
        if (is_true := condition.min() > 0) or condition.max() < 0:
            return if_so if is_true else if_not
        if sort.kind == "Pair":
            return tuple(self.select(condition, *parts) for parts in zip(if_so, if_not, sort.args, strict=True))
        if sort.args:
            return lambda value: self.select(condition, if_so(value), if_not(value), result_of(sort))
        require_room(condition, np.asarray(if_so))
        require_room(condition, np.asarray(if_not))
        chosen = np.where(condition > 0, if_so, if_not)
        if condition.all():
            return chosen
        return np.where((condition == 0) & ~(abs(if_so - if_not) < floats.NOISE), unknown_entry(sort), chosen)

    def indicator(self, condition: Array) -> Array:
        return (condition > 0) / (condition != 0)  # NaN if unknown

    def _sum(self, n: Array, summand: Function) -> Array:
        if n.size == 1 and n.item() < np.inf:
            values, counts, axis = self.rows(n, summand)
            return np.add.reduce(weighted(counts, values), axis, keepdims=True)
        is_known = np.isfinite(n)
        if np.isinf(n).any():  # past the horizon, a sum is known if it has stopped changing
            is_known = is_known | (np.isinf(n) & (summand(np.full(1, np.inf)) == 0))
            n = np.where(np.isinf(n), self.members.horizon + 1, n)
        values, counts, axis = self.rows(n, summand)
        return np.where(is_known, weighted(counts, values).sum(axis, keepdims=True), np.nan)

    def _mean(self, n: Array, summand: Function) -> Array:
        return self._sum(n, summand) / (n + 0 * n)

    def _sum_over(self, sort: Sort, summand: Function) -> Array:
        if not is_finite(sort):
            return NAN
        values, cases, axis = self.over(sort, summand)
        return np.add.reduce(values, axis, keepdims=True) if values.shape[axis] > 1 else values * len(cases)

    def _supremum(self, spread: Spread, is_member: Array) -> Array:
        if is_member.min() > 0:
            return np.maximum.reduce(spread.values, spread.axis, keepdims=True)
        values = np.where(is_member > 0, spread.values, np.where(is_member < 0, -np.inf, np.nan))
        largest = values.max(axis=spread.axis, keepdims=True)
        return largest + 0 * largest  # NaN if there is no member

    def _first_minimiser(self, term: Term, scope: Scope) -> Value:
        objective, guess = self(term.args[0], scope), self(term.args[1], scope)
        if term.sort.kind != "Set" or np.count_nonzero(guess):
            return self(unfolded(term), scope)
        values, _, axis = self.over(term.sort, objective)
        least = np.minimum.reduce(values, axis, keepdims=True)
        return (values <= least + floats.TINY * abs(least)).argmax(axis=axis, keepdims=True)

    def _iterate(self, state: Value, step: Function, n: Array, sort: Sort) -> Value:
        last = int(np.where(np.isfinite(n), n, 0).max())
        if last > (_MOST_NESTED_STEPS if sort.args else _MOST_STEPS):
            raise TooLarge
        for done in range(last):
            state = self.select(sign(done < n, done >= n), step(np.array([float(done)]))(state), state, sort)
        return self.select(2.0 * np.isfinite(n) - 1, state, self.unknown(sort), sort)

    def _atoms(self, law: Term) -> tuple[Array, Function] | None:
        """The masses and the points of a law that is one table, or the joint law of two, in a single model."""
        if law.op == "Coin":
            return np.full(2, 0.5), lambda case: 2.0 * case - 1
        parts = law.args if law.op == "Joint" else (law,)
        if not all(part.op == "var" and len(self.table(part)) == 1 for part in parts):
            return None
        first, last = self.table(parts[0])[0], self.table(parts[-1])[0]
        masses = (first[:, None] * last).ravel() if law.op == "Joint" else first
        (numbers,), sort = masses.nonzero(), law.sort.args[0]
        if law.op != "Joint" or {each.kind for each in sort.args} != {"Set"}:
            return masses[numbers], lambda case: self.members.member(numbers[case], sort, just_one=True)
        firsts, seconds = np.divmod(numbers, last.shape[1])
        return masses[numbers], _remembering(lambda case: (firsts[case], seconds[case]))

    def _joint(self, term: Term, scope: Scope) -> Function:
        if not is_finite(term.sort.args[0]) or (atoms := self._atoms(term)) is None:
            return self(unfolded(term), scope)
        masses, point = atoms

        def mean(integrand: Function) -> Array:
            values, cases, axis = self.spread(len(masses), lambda case: integrand(point(case)))
            return np.add.reduce(masses.reshape(cases.shape) * values, axis, keepdims=True)

        return mean

    def _independent_draws(self, term: Term, scope: Scope) -> Function:
        law, n = term.args[0], self(term.args[1], scope)
        source, image = (law.args[0], self(law.args[1], scope)) if law.op == "Image" else (law, lambda draw: draw)
        sort = source.sort.args[0]
        if not (is_finite(sort) and np.size(n) == 1 and n.item() < np.inf):
            return lambda integrand: self(unfolded(unfolded(term)), scope)(integrand)
        atoms = self._atoms(source)

        def tabulated() -> tuple[Array, Function]:
            spread, _, axis = self.over(sort, lambda point: self._mass(self(source, scope), point, sort))
            masses = np.swapaxes(spread[..., None], axis - 1, -1)
            support = np.flatnonzero(~(masses == 0).reshape(-1, masses.shape[-1]).all(axis=0))
            return masses[..., support], lambda case: self.members.member(support[case], sort)

        def mean(integrand: Function) -> Array:
            masses, point = atoms or tabulated()
            found = self.by_counts(masses, int(n.item()), lambda s: integrand(lambda i: image(point(s(i)))), term)
            return self(unfolded(unfolded(term)), scope)(integrand) if found is None else found

        return mean

    def _ridge(self, n: Array, features: Function, label: Function, penalty: Array, sort: Sort) -> Function:
        axes = [self.members.member(np.array([case]), sort) for case in range(self.members.count(sort))]

        def along(axis: Value, other: Function) -> Array:
            return self._sum(n, lambda row: features(row)(axis) * other(row))

        def gram(a: Value, b: Value) -> Array:
            return along(a, lambda row: features(row)(b)) + penalty * (a is b)

        solution = floats.solve([[*(gram(a, b) for b in axes), along(a, label)] for a in axes])
        return lambda at: sum(x * self.indicator(self.equal(at, a, sort)) for a, x in zip(axes, solution, strict=True))

    def _member(self, term: Term, scope: Scope) -> Value:
        """The only member of a set is known without reading a sample, whose counts then need no refining."""
        return _FIRST if self.members.sizes.get(term.sort, 1) == 1 else _rule(term)(self, term, scope)

    def unknown(self, sort: Sort) -> Value:
        if sort.kind == "Pair":
            return tuple(map(self.unknown, sort.args))
        return (lambda _: self.unknown(result_of(sort))) if sort.args else unknown_entry(sort)


Rule = Callable[[Estimator, Term, Scope], Value]
_FIRST = np.zeros(1, int)
_RULES: dict[str, Rule] = {
    **dict.fromkeys((*_SHORTCUTS, "All", "inner", "Iterate", "Choose", "Sup", "gaffke"), Estimator._binder),
    **dict.fromkeys(("le", "eq"), Estimator._comparison),
    "Integrable": Estimator._binder,
    "lambda": Estimator._lambda,
    "Argmin": Estimator._first_minimiser,
    "Joint": Estimator._joint,
    "iid": Estimator._independent_draws,
}


@cache
def _plan(term: Term) -> tuple[Rule | None, Term, list[int]]:
    """The rule for a term, the equal term that it takes, and the bound variables in that. A bound one has no rule."""
    if term.op == "named":
        return _plan(term.args[0])
    if (special := as_shortcut(term)) is not None:
        return _plan(special)
    if term.op in DEFINITIONS and term.op not in _SHORTCUTS:
        return _plan(unfolded(term))
    rule = None if term.op == "bound" else Estimator._member if term.sort.kind == "Set" else _rule(term)
    return rule, term, [place for place in range(term.loose.bit_length()) if term.loose >> place & 1]


@cache
def _rule(term: Term) -> Rule:
    if _is_arithmetic(term):
        return Estimator._arithmetic
    return Estimator._variable if _spine(term)[0].op == "var" else _RULES.get(term.op, Estimator._operation)


def _is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC and term.sort == Real


@cache
def _program(term: Term) -> tuple[list[Array], list[Term], list[tuple[Callable[..., Array], int, int | None]]]:
    """Arithmetic in a straight line: its constants, its other leaves, and steps on the places of earlier values."""
    args: dict[Term, list[Term]] = {}

    def visit(part: Term) -> Term:
        part = _plan(part)[1]
        if part not in args:
            args[part] = list(map(visit, part.args)) if _is_arithmetic(part) else []
        return part

    visit(term)
    constants = [part for part in args if part.op in ("num", "pi")]
    leaves, steps = [part for part in args if not _is_arithmetic(part)], [part for part in args if args[part]]
    places = {part: place for place, part in enumerate([*constants, *leaves, *steps])}
    return (
        [np.array([np.pi if part.op == "pi" else float(part.label)]) for part in constants],
        leaves,
        [
            (floats.function(part.op, len(args[part])), places[first], places[rest[0]] if rest else None)
            for part in steps
            for first, *rest in [args[part]]
        ],
    )


@cache
def _spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    if term.op != "apply":
        return term, ()
    head, arguments = _spine(term.args[0])
    return head, (*arguments, term.args[1])


@cache
def _entries(sort: Sort) -> Sort:
    return _entries(result_of(sort)) if sort.args else sort


def _padded(table: Array, entries: Sort) -> Array:
    """With an unknown entry at the end of each axis but the first, where the number of an unknown member leads."""
    padded = np.empty((len(table), *[size + 1 for size in table.shape[1:]]), table.dtype)
    padded[...] = unknown_entry(entries)
    padded[(slice(None), *[slice(-1)] * (table.ndim - 1))] = table
    return padded


def _remembering(function: Function) -> Function:
    """The same object for the same array, so that what depends on it is computed once."""
    known: dict[int, tuple[Value, Array]] = {}
    return lambda case: (known.get(id(case)) or known.setdefault(id(case), (function(case), case)))[0]


_models = cache(np.arange)


@lru_cache(maxsize=4096)
def _substituted(term: Term, formulas: tuple[tuple[Term, Term], ...]) -> Term:
    return substitute(term, dict(formulas))

"""Small random worlds for a step: numbers, vectors, matrices, tables of functions and a finite law.

They are in floating point. They spare the search a false goal and give a suspect step its witness, and prove nothing.
"""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from random import Random
from typing import Any

import numpy as np
from flint import arb

from certbound.formula import FUNCTIONS, Expr, num, oo, var
from certbound.papers.deciding.conventions import SMALL
from certbound.papers.deciding.quadratics import Ball, largest
from certbound.papers.printing import plain
from certbound.papers.reading.sorts import ARRAYS, Shape, Sorts
from certbound.papers.terms import COUNTS, OPENED, OUTCOME, atoms, is_name, key_of, named_parts, node, symbol_of

Value = Any  # a float, a truth value, or an array of two dimensions
Bound = Mapping[str, Value]
TOLERANCE = 1e-7
_NEGLIGIBLE = 1e-7
_MASSES = (0.5, 0.25, 0.25)
_LONGEST_SUM, _LONGEST_SERIES = 40, 100
_NICE = (0.5, 1.0, 1.5, 2.0, 3.0, 0.25, 0.75, 1.25, 2.5, 4.0, 5.0)
_FRACTIONS = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8)
_ROUND = [float(f"{digits}e{power}") for power in range(-4, 5) for digits in (1, 1.5, 2, 3, 5, 7)]
_DIMENSIONS = ("d", "K")  # typically below the sample size or the horizon
_SCALAR: dict[str, Any] = {
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "neg": operator.neg,
}
_SCALAR |= {"div": operator.truediv, "pow": math.pow, "not": operator.not_, "indicator": float, "pi": lambda: math.pi}
_SCALAR |= {"add": lambda *terms: math.fsum(terms), "mul": lambda *terms: math.prod(terms)}
_SCALAR |= {"oo": lambda: math.inf}
_ARRAY: dict[str, Any] = {
    "plus": lambda a, b: b if not np.any(a) else a if not np.any(b) else a + b,  # 0 is read as a matrix
    "scale": np.multiply,
    "matmul": np.matmul,
    "transpose": np.transpose,
    "inverse": np.linalg.inv,
}
_ARRAY |= {"trace": np.trace, "inner": np.vdot}
_WHOLE_SPACE = re.compile(r"R_bb\^\{\w+\}")
_NORMS = {"2": 2, "": 2, "*": 2, "1": 1, "inf": math.inf}


class NoValue(Exception):
    """The term has no value in this world."""


class NotFinite(Exception):
    """The term needs an infinite world, or one that is not modelled."""


@dataclass
class Plan:
    """What every world for one step has in common."""

    sorts: Sorts
    lower: dict[str, float] = field(default_factory=dict)  # by `key_of`
    upper: dict[str, float] = field(default_factory=dict)
    indices: set[str] = field(default_factory=set)  # small whole numbers
    integers: set[str] = field(default_factory=set)
    domains: set[Expr] = field(default_factory=set)  # the sets that something ranges over
    choices: dict[str, list[float]] = field(default_factory=dict)  # of a symbol in a set such as {-1, 1}
    members: list[Expr] = field(default_factory=list)  # "in" propositions
    lengths: dict[str, float] = field(default_factory=dict)  # of a vector that is said to have one, or at most one
    updates: dict[str, tuple[str, int, Expr]] = field(default_factory=dict)  # x at t + offset is this, by `key_of`
    shares: dict[str, Expr] = field(default_factory=dict)  # the equation that gives a family its sum, by `key_of`
    special: dict[str, tuple[float, ...]] = field(default_factory=dict)  # the values of a number; an array is a unit
    dimensions: set[str] = field(default_factory=set)  # the d of an R^d that something ranges over
    is_positive: bool = False  # papers often leave unsaid that a quantity is
    is_diagonal: bool = False  # each matrix, so that they commute
    has_discount: bool = False  # γ is typically near 1, not small

    def is_a_matrix(self, key: str) -> bool:
        return self.sorts.shapes.get(key) == Shape.MATRIX

    def add(self, claim: Expr) -> None:
        if (key := shared_out(claim)) is not None:
            self.shares[key] = claim
        if claim.op == "in":
            self.members.append(claim)
            if claim.args[1].op == "listed":
                self.choices[_key(claim.args[0])] = [float(value.label) for value in claim.args[1].args]
        if claim.op in ("<", "<=") and len(ends := [side for side in claim.args if side.op != "num"]) == 1:
            key = _key(ends[0])
            if ends[0] is claim.args[1]:
                self.lower[key] = max(self.lower.get(key, -math.inf), float(claim.args[0].label))
            else:
                self.upper[key] = min(self.upper.get(key, math.inf), float(claim.args[1].label))

    def add_length(self, claim: Expr) -> None:
        if claim.op in ("==", "<=") and claim.args[0].op == "norm" and claim.args[1].op == "num":
            norm, length = claim.args
            if norm.label == "2" and is_name(norm.args[0]):
                self.lengths[key_of(norm.args[0])] = float(length.label)

    def survey(self, term: Expr) -> None:
        self.has_discount = all(1 - var("gamma") in side.subterms() for side in term.args)
        for part in term.subterms():
            if part.binds and len(part.args) > 1:
                self.domains.add(part.args[1])
                self.dimensions |= part.args[1].free - {"R_bb"} if is_a_space(part.args[1]) else set()
            indices = (
                part.args if part.op == "range" else part.args[1:] if part.op == "at" and part.label in "_^[]" else ()
            )
            self.indices |= {atom.label for index in indices for atom in atoms(index) if atom.op == "var"}


def shared_out(claim: Expr) -> str | None:
    """The p of ∑ p_i = 1, by `key_of`."""
    if claim.op != "==" or claim.args[0].op != "total" or claim.args[0].args[1].op == "law" or claim.args[1].args:
        return None
    (term, _), index = claim.args[0].args, claim.args[0].binds
    is_indexed = (
        term.op == "at"
        and is_name(term)
        and index in term.free
        and term.free - {OUTCOME, index} == symbol_of(term).free
    )
    return key_of(term) if is_indexed and claim.args[1] is not num(0) else None


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise NoValue
    return value


def differ(first: Value, second: Value) -> bool:
    return not _size(first - second) <= TOLERANCE * (_size(first) + _size(second)) + 1e-12


def _size(value: Value) -> float:
    return float(np.abs(value).max() if isinstance(value, np.ndarray) else abs(value))


def _key(term: Expr) -> str:
    return "size " + key_of(term.args[0]) if term.op == "size" else key_of(term)


class World:
    def __init__(self, plan: Plan, seed: int, is_typical: bool = False, fixed: Bound | None = None) -> None:
        """In a typical world counts are large, and ε and δ small."""
        self._plan, self._seed, self._is_typical, self.fixed = plan, seed, is_typical, {OUTCOME: 1.0, **(fixed or {})}
        self._moved = ""
        self._dimension = 2 + seed % 3 // 2
        self.sides: list[Value] = []  # of the step, if this world is its witness
        self._known: dict[object, Value] = {}
        self.shown: dict[str, Value] = {}  # each value that was drawn, by what the paper would call it

    def with_other(self, key: str) -> "World":
        """The same, but for the values of one symbol."""
        other = World(self._plan, self._seed, self._is_typical, self.fixed)
        other._moved = key
        return other

    @cached_property
    def _unscaled(self) -> "World":
        """The same, before any family is scaled to its sum."""
        other = World(replace(self._plan, shares={}), self._seed, self._is_typical, self.fixed)
        other._moved = self._moved
        return other

    def tighten(self, claim: Expr, letter: str) -> None:
        """Gives a letter the round value at which the claim comes nearest to failing, unless that is an extreme one."""
        low, high = self._plan.lower.get(letter, -math.inf), self._plan.upper.get(letter, math.inf)
        values = [x for x in _ROUND if low < x < high and letter not in self._plan.indices | self._plan.integers]
        with suppress(NoValue, NotFinite):
            sides = [self.value(claim.args[1], {letter: x}) for x in values]
            if sides and 0 < (best := sides.index(min(sides))) < len(values) - 1:
                self.shown[letter] = values[best]

    def gap(self, claim: Expr) -> float:
        """The right side minus the left, relative to their sizes. For arrays, how far apart they are."""
        left, right = (self.value(side, {}) for side in claim.args)
        if isinstance(left - right, np.ndarray):
            return _size(right - left) / (_size(left) + _size(right) + _NEGLIGIBLE)
        return float((right - left) / (abs(left) + abs(right) + _NEGLIGIBLE))

    def holds(self, claim: Expr) -> bool:
        return bool(self.value(claim, {}))

    def meets(self, claim: Expr) -> bool:
        """Like `holds`, but False where the claim cannot be evaluated."""
        try:
            return self.holds(claim)
        except (NoValue, NotFinite):
            return False

    def value(self, term: Expr, bound: Bound) -> Value:
        try:
            with np.errstate(all="raise", under="ignore"):
                return self._value(term, bound)
        except (ArithmeticError, ValueError, TypeError, RecursionError):  # an update may be circular
            raise NoValue from None

    def _value(self, term: Expr, bound: Bound) -> Value:
        if term.op == "num":
            return float(term.label)
        if term.op == "var" and term.label in bound:
            return bound[term.label]
        values = [(name, x if type(x) is float else text_of(x)) for name, x in bound.items() if name in term.free]
        key = (term, *values) if values else term
        if (known := self._known.get(key)) is None:
            known = self._known[key] = self._computed(term, bound)
        return known

    def _computed(self, term: Expr, bound: Bound) -> Value:
        op = term.op
        if op in ("var", "at", "opaque", "gradient", "holds"):
            return self._symbol(term, bound)
        if term.binds:
            return self._binder(term, bound)
        if op in ("size", "in"):
            return self._about_a_set(term, bound)
        if op == "implies":
            return not self._value(term.args[0], bound) or self._value(term.args[1], bound)
        args = [self._value(arg, bound) for arg in term.args]
        if op in _SCALAR or op in _ARRAY:
            return (_SCALAR if op in _SCALAR else _ARRAY)[op](*args)
        if op in FUNCTIONS:
            return _finite(float(FUNCTIONS[op].ball(*map(arb, args))))
        return self._other(term, args)

    def _other(self, term: Expr, args: list[Value]) -> Value:
        match term.op:
            case "and" | "or":
                return all(args) if term.op == "and" else any(args)
            case "<" | "<=" | "==" | "!=" | "same":
                is_equal = not differ(*args)
                if term.op in ("<", "<="):
                    return term.op == "<=" if args[0] == args[1] else args[0] < args[1] or is_equal
                return is_equal != (term.op == "!=")
            case "identity":
                return np.eye(self._dimension)
            case "norm" if term.label in ("op", "F"):
                return float(np.linalg.norm(args[0], 2 if term.label == "op" else "fro"))
            case "norm" if term.label in _NORMS and len(args) == 1:
                return float(np.linalg.norm(np.ravel(args[0]), _NORMS[term.label]))
        raise NotFinite

    def _symbol(self, term: Expr, bound: Bound) -> Value:
        if term.op == "var" and term.label in self.fixed:
            return self.fixed[term.label]
        key = _key(term)
        if key in self._plan.updates and term.op == "at":
            index, offset, body = self._plan.updates[key]
            if 1 < (at := self._value(term.args[-1], bound)) <= _LONGEST_SUM and at % 1 == 0:
                return self._value(body, {**bound, index: at - offset})
        name = self._name(term, bound)
        if name not in self.shown and key in self._plan.shares:
            total, size = self._plan.shares[key].args
            unscaled = self._unscaled
            scale = self._value(size, bound) / unscaled._value(total, bound)
            self.shown[name] = unscaled._value(term, bound) * scale
        if name not in self.shown:
            shape = self._plan.sorts.shape(term) if term.op != "holds" else None
            self.shown[name] = self._draw(
                key, shape, Random(f"{self._seed} {name}" + "'" * (key == self._moved)), term.op == "var"
            )
        return self.shown[name] > 1 if term.op == "holds" else self.shown[name]

    def _name(self, term: Expr, bound: Bound) -> str:
        """Such as f(2), for f(x + 1) where x is 1."""
        if term.op == "var":
            return text_of(bound[term.label]) if term.label in bound else term.label
        if term.op in ("gradient", "holds"):
            return f"∇{term.label}" * (term.op == "gradient") + self._name(term.args[0], bound)
        is_applied = term.op == "at" and symbol_of(term).op in ("var", "gradient")
        if term.label == OUTCOME:
            return f"{self._name(term.args[0], bound)}[outcome {text_of(self._value(term.args[1], bound))}]"
        values = ", ".join(
            x.label if x.op == "mark" else text_of(self._value(x, bound)) for x in term.args[is_applied:]
        )
        if not is_applied:
            return f"{term.label}({values})"
        return self._name(term.args[0], bound) + (f"({values})" if term.label == "()" else f"{term.label[0]}{values}")

    def _draw(self, key: str, shape: Shape | None, random: Random, is_letter: bool) -> Value:
        if key in self._plan.choices:
            return random.choice(self._plan.choices[key])
        if key in self._plan.special and shape != Shape.VECTOR:
            return np.eye(self._dimension) if shape == Shape.MATRIX else random.choice(self._plan.special[key])
        if shape in ARRAYS:
            columns = 1 if shape == Shape.VECTOR else self._dimension
            least = 2 if self._seed % 5 == 3 and shape == Shape.VECTOR else -3  # many bounds are tight if vectors align
            array = np.array(
                [[float(random.randint(least, 3) or 1) for _ in range(columns)] for _ in range(self._dimension)]
            )
            # Few hypotheses on a matrix exclude one that is symmetric and positive definite.
            array = array if shape == Shape.VECTOR else array @ array.T + np.eye(self._dimension)
            array = np.diag(np.diag(array)) if self._plan.is_diagonal and shape == Shape.MATRIX else array
            if key in self._plan.lengths or key in self._plan.special:
                return array * self._plan.lengths.get(key, 1) / np.linalg.norm(array)
            return array / 8 if self._seed % 5 == 4 else array
        low, high = self._plan.lower.get(key, -math.inf), self._plan.upper.get(key, math.inf)
        if key in self._plan.dimensions:
            return float(self._dimension)
        if key in self._plan.indices:
            options = [2.0, 3.0, 4.0]
        elif key.startswith("size"):
            options = [1e3, 1e6, 1e12, 1e40] if self._is_typical else [2.0, 3.0, 10.0, 100.0]
        elif key in _DIMENSIONS and self._is_typical:
            options = [2.0, 5.0, 10.0, 20.0]
        elif key in COUNTS or key in self._plan.integers or key.rstrip("_") in ("n", "N"):
            options = [20.0, 100.0, 1e3, 1e4, 1e6] if self._is_typical else [1.0, 2.0, 3.0, 5.0, 10.0, 100.0]
        elif key == "gamma" and self._plan.has_discount:
            options = [0.5, 0.8, 0.9, 0.99]
        elif key in SMALL and (self._is_typical or key == "delta"):
            options = [0.1, 0.05, 0.01, 0.2]
        else:
            is_positive = low >= 0 or (self._plan.is_positive and high > 0) or self._seed % (2 if is_letter else 4) == 0
            sizes = _FRACTIONS if self._seed % 5 == 4 else _NICE
            options = [*sizes, *([] if is_positive else [-value for value in sizes])]
        allowed = [value for value in options if low < value < high]
        if not allowed and high - low < math.inf:
            return low + (high - low) * random.choice((0.25, 0.5, 0.75))
        return random.choice(allowed or [low + value if low > -math.inf else high - value for value in (1, 2, 3)])

    def fails_under(self, premises: Sequence[Expr], claim: Expr) -> bool:
        """At one choice of the variables that the premises put in domains."""
        bound: dict[str, Value] = {}
        for premise in premises:
            if premise.op == "in" and OPENED in str(name := premise.args[0].label) and name not in bound:
                if not (points := self._points(name, premise.args[1], bound)):
                    return False
                bound[name] = Random(f"{self._seed} {name}").choice(points)
            elif not self.value(premise, bound):
                return False
        return not self.value(claim, bound)

    def _points(self, name: str, domain: Expr, bound: Bound) -> list[Value]:
        if domain.op == "law":
            return [1.0, 2.0, 3.0]
        if domain.op == "listed":
            return [float(value.label) for value in domain.args]
        if domain.op == "range":
            low, high = (self.value(end, bound) for end in domain.args)
            if low % 1 or high % 1 or not -1 <= high - low <= _LONGEST_SUM:
                raise NoValue
            return [float(index) for index in range(int(low), int(high) + 1)]
        if domain.op in ("interval", "measure", "such") or "R_bb" in domain.free:
            raise NotFinite
        stated = [self._value(each.args[0], {}) for each in self._plan.members if each.args[1] is domain]
        shape = self._plan.sorts.shapes.get(name.partition(OPENED)[0])
        drawn = [
            self._draw("", shape, Random(f"{self._seed} {plain(domain)} {n}"), True) if shape in ARRAYS else float(n)
            for n in (1, 2, 3)
        ]
        return list({text_of(point): point for point in (*drawn[: 2 + self._seed % 2], *stated)}.values())

    def _about_a_set(self, term: Expr, bound: Bound) -> Value:
        domain = term.args[-1]
        if term.op == "in" and domain.op in ("listed", "range"):
            member, values = self._value(term.args[0], bound), [self._value(arg, bound) for arg in domain.args]
            return member in values if domain.op == "listed" else values[0] <= member <= values[1]
        if term.op == "in" and domain.op == "such":
            return self._value(domain.args[0], {**bound, str(domain.binds): self._value(term.args[0], bound)})
        if domain not in self._plan.domains:
            if term.op == "in":
                return True
            return self.shown.setdefault(
                plain(term),
                self._draw(
                    _key(term),
                    None,
                    Random(f"{self._seed} {plain(term)}" + "'" * (key_of(domain) == self._moved)),
                    True,
                ),
            )
        points = self._points(key_of(term.args[0]), domain, bound)
        return (
            float(len(points))
            if term.op == "size"
            else text_of(self._value(term.args[0], bound)) in map(text_of, points)
        )

    def _binder(self, term: Expr, bound: Bound) -> Value:
        if term.op == "all":  # its body puts the variable in a domain
            points = self._points(str(term.binds), term.args[0].args[0].args[1], bound)
            return all(self._value(term.args[0], {**bound, str(term.binds): point}) for point in points)
        if len(term.args) < 2:
            raise NotFinite
        name, (body, domain) = str(term.binds), term.args
        if domain.op == "law":
            return sum(mass * self._value(body, {**bound, name: float(at)}) for at, mass in enumerate(_MASSES, 1))
        if term.op in ("sup", "inf") and self._is_over_vectors(term):
            return self._optimum_of_a_vector(term, bound)
        if domain.op == "measure" and domain.args[0].op in ("every", "var") and _is_only_an_argument(term):
            domain = node("every", label=name)  # each function is constant on a few cells of unit size
        if term.op in ("sup", "inf") and is_explicit(term) and domain.op in ("such", "every"):
            return self._optimum(term, bound)
        if term.op == "total" and is_explicit(term) and (domain.op == "interval" or oo in domain.args):
            return self._limit(term, bound)
        points = self._points(name, domain, bound)
        values = [self._value(body, {**bound, name: point}) for point in points]
        if term.op in ("argmin", "argmax", "example"):
            return points[values.index(min(values) if term.op == "argmin" else max(values))]
        combine: Any = {"sup": max, "inf": min, "product": operator.mul, "exists": operator.or_}.get(
            term.op, operator.add
        )
        return reduce(combine, values) if values or term.op != "total" else 0.0

    def _limit(self, term: Expr, bound: Bound) -> float:
        """A series or an integral, if it settles quickly."""
        (body, domain), name = term.args, str(term.binds)
        low, high = (self._value(end, bound) for end in domain.args)
        if domain.op == "interval":
            from mpmath import fp

            value, error = fp.quad(
                lambda x: self._value(body, {**bound, name: x}), [low, high], error=True, maxdegree=4
            )
        else:
            terms = [self._value(body, {**bound, name: low + step}) for step in range(_LONGEST_SERIES)]
            value, error = math.fsum(terms), _LONGEST_SERIES * max(map(abs, terms[-2:]))
        if not error <= TOLERANCE / 10 * abs(value):
            raise NoValue
        return float(value)

    def _is_over_vectors(self, term: Expr) -> bool:
        is_vector = self._plan.sorts.shapes.get(str(term.binds).partition(OPENED)[0]) == Shape.VECTOR
        return is_vector and (term.args[1].op == "such" or "R_bb" in term.args[1].free)

    def _optimum_of_a_vector(self, term: Expr, bound: Bound) -> float:
        """Of a linear or quadratic formula, on a ball or on all the space."""
        name, (body, domain), sign, ball = str(term.binds), term.args, 1 if term.op == "sup" else -1, None
        if any(name in part.free and part is not var(name) for part in named_parts(body)):
            raise NotFinite
        if domain.op == "such":
            limit = domain.args[0]
            if limit.op not in ("<=", "==") or str(domain.binds) in limit.args[1].free:
                raise NotFinite
            norm, radius = limit.args
            if norm.op != "norm" or norm.label not in _NORMS or norm.args != (var(str(domain.binds)),):
                raise NotFinite
            ball = Ball(_NORMS[norm.label], self._value(radius, bound), limit.op == "==")
            if ball.radius < 0:
                raise NoValue
        elif not is_a_space(domain):
            raise NotFinite
        best = largest(lambda point: sign * self._value(body, {**bound, name: point}), self._dimension, ball)
        if best is None:
            raise NotFinite
        return sign * best

    def _optimum(self, term: Expr, bound: Bound) -> float:
        """Over the real numbers, by a grid that closes in on its best point."""
        sign, domain = 1 if term.op == "inf" else -1, term.args[1]

        def cost(x: float) -> float:
            try:
                is_allowed = domain.op == "every" or self._value(domain.args[0], {**bound, str(domain.binds): x})
                return sign * self._value(term.args[0], {**bound, str(term.binds): x}) if is_allowed else math.inf
            except (ArithmeticError, ValueError):
                return math.inf

        grid: Sequence[float] = sorted(
            [0.0, *(side * 2 ** (step / 2) for step in range(-44, 45, 4) for side in (1, -1))]
        )
        for _ in range(10):
            costs = [cost(x) for x in grid]
            best = costs.index(min(costs))
            if costs[best] == math.inf or (len(grid) > 9 and best in (0, len(grid) - 1)):
                raise NoValue
            grid = [
                grid[best] + (grid[near] - grid[best]) * step / 3
                for near in (max(best - 1, 0), min(best + 1, len(grid) - 1))
                for step in (1, 2, 3)
            ] + [grid[best]]
            grid = sorted(grid)
        return sign * min(costs)


class RoughWorld(World):
    """A long sum has only its order of size here, by Cauchy's condensation."""

    def _binder(self, term: Expr, bound: Bound) -> Value:
        if term.op == "total" and term.args[1].op == "range" and is_explicit(term) and oo not in term.args[1].args:
            low, high = (self._value(end, bound) for end in term.args[1].args)
            steps = [2.0**power for power in range(int(math.log2(high - low + 1)))]
            return sum(step * self._value(term.args[0], {**bound, str(term.binds): low + step - 1}) for step in steps)
        return super()._binder(term, bound)


def is_explicit(term: Expr) -> bool:
    """Whether the variable of the binder is a number in a formula, and not an index or an argument."""
    return all(atom.op == "var" or term.binds not in atom.free for atom in atoms(term.args[0]))


def is_a_space(domain: Expr) -> bool:
    return domain.op == "opaque" and bool(_WHOLE_SPACE.fullmatch(domain.label))


def _is_only_an_argument(term: Expr) -> bool:
    """Whether the variable of the binder occurs only as in p(x)."""
    point = var(str(term.binds))
    holders = [part for part in term.args[0].subterms() if point in part.args]
    return all(part.op == "at" and part.label == "()" for part in holders) and term.args[0] is not point


def text_of(value: Value, digits: int = 9) -> str:
    if not isinstance(value, np.ndarray):
        return f"{value + 0.0:.{digits}g}"
    rows = [", ".join(text_of(entry, digits) for entry in row) for row in (value.T if value.shape[1] == 1 else value)]
    return f"[{rows[0]}]" if len(rows) == 1 else "[[" + "], [".join(rows) + "]]"

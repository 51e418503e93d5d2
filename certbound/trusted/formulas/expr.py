"""Formulas as inert trees. Nothing is simplified, so `x/x` keeps its hole and terms keep the author's order."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count
from math import isfinite
from numbers import Rational
from typing import Any, NoReturn, TypeVar
from weakref import WeakValueDictionary

from certbound.errors import InputError
from certbound.trusted.formulas.text import to_text

T = TypeVar("T")
_INTERNED: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


class Expr:
    """One immutable node. Equal trees are the same object, so `==` and hashing are structural and cheap.

    `op` is "num" (`label` is a Fraction), "var" (`label` is the name), "pi", "oo", "add" or "mul" (two or more
    arguments), "neg", "div", "pow", a name in the function table, "Sum", "Integral" or "Root" (body, lower, upper),
    or an operator that a higher layer defines. `binds` names a variable that is bound in the first argument.
    """

    __slots__ = ("__weakref__", "args", "binds", "depth", "free", "label", "op", "size")
    __array_priority__ = 1000
    op: str
    args: tuple[Expr, ...]
    label: Any
    binds: str | None
    free: frozenset[str]
    depth: int
    size: int

    def __new__(cls, op: str, args: tuple[Expr, ...] = (), label: Any = None, binds: str | None = None) -> Expr:
        key = (op, args, label.as_integer_ratio() if op == "num" else label, binds)
        known = _INTERNED.get(key)
        if known is not None:
            return known
        scopes = [arg.free - {binds} if binds and place == 0 else arg.free for place, arg in enumerate(args)]
        free = frozenset([label]) if op == "var" else frozenset().union(*scopes)
        depth, size = 1 + max((arg.depth for arg in args), default=0), 1 + sum(arg.size for arg in args)
        node, label = object.__new__(cls), Fraction(label) if op == "num" else label
        names = ("op", "args", "label", "binds", "free", "depth", "size")
        for name, value in zip(names, (op, args, label, binds, free, depth, size), strict=True):
            object.__setattr__(node, name, value)
        return _INTERNED.setdefault(key, node)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("formulas are immutable")

    def __reduce__(self) -> tuple[type[Expr], tuple[Any, ...]]:
        return Expr, (self.op, self.args, self.label, self.binds)

    def with_args(self, *args: Expr) -> Expr:
        return Expr(self.op, args, self.label, self.binds)

    def __add__(self, other: Operand) -> Expr:
        return add(*(self.args if self.op == "add" else [self]), other)

    def __radd__(self, other: Operand) -> Expr:
        return add(other, self)

    def __sub__(self, other: Operand) -> Expr:
        return self + Expr("neg", (lift(other),))

    def __rsub__(self, other: Operand) -> Expr:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Expr:
        return mul(*(self.args if self.op == "mul" else [self]), other)

    def __rmul__(self, other: Operand) -> Expr:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return Expr("div", (self, lift(other)))

    def __rtruediv__(self, other: Operand) -> Expr:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Expr:
        return Expr("pow", (self, lift(other)))

    def __rpow__(self, other: Operand) -> Expr:
        return lift(other) ** self

    def __neg__(self) -> Expr:
        return Expr("neg", (self,))

    def __abs__(self) -> Expr:
        return Expr("Abs", (self,))

    def __le__(self, other: Operand) -> Relation:
        return Relation(self, "<=", lift(other))

    def __lt__(self, other: Operand) -> Relation:
        return Relation(self, "<", lift(other))

    def __ge__(self, other: Operand) -> Relation:
        return Relation(self, ">=", lift(other))

    def __gt__(self, other: Operand) -> Relation:
        return Relation(self, ">", lift(other))

    def eq(self, other: Operand) -> Relation:
        return Relation(self, "==", lift(other))

    def ne(self, other: Operand) -> Relation:
        return Relation(self, "!=", lift(other))

    def subs(self, values: Mapping[str, Operand]) -> Expr:
        """Replace free variables all at once, renaming bound ones that would capture."""
        relevant = {name: lift(value) for name, value in values.items() if name in self.free}
        if not relevant:
            return self
        if self.op == "var":
            return relevant[self.label]
        if self.binds is None:
            return self.with_args(*(arg.subs(relevant) for arg in self.args))
        body, *rest = self.args
        incoming = frozenset().union(*(value.free for value in relevant.values()))
        bound = fresh_name(self.binds, incoming | body.free) if self.binds in incoming else self.binds
        body = body.subs({**relevant, self.binds: var(bound)})
        return Expr(self.op, (body, *(arg.subs(relevant) for arg in rest)), self.label, bound)

    def subterms(self) -> Iterator[Expr]:
        """Each distinct subterm once, children before parents, left to right."""
        return iter(self._collect({}, bodies=True))

    def outer_subterms(self) -> Iterator[Expr]:
        """The same, without entering the bodies of binders."""
        return iter(self._collect({}, bodies=False))

    def _collect(self, seen: dict[Expr, None], bodies: bool) -> dict[Expr, None]:
        for arg in self.args if bodies or not self.binds else self.args[1:]:
            if arg not in seen:
                arg._collect(seen, bodies)
        seen[self] = None
        return seen

    def replace(self, replacements: Mapping[Expr, Expr]) -> Expr:
        """Replace whole subterms, outside the bodies of binders."""
        done: dict[Expr, Expr] = {}
        for node in self.outer_subterms():
            body = node.args[:1] if node.binds else ()
            rebuilt = node.with_args(*body, *(done[arg] for arg in node.args[len(body) :]))
            done[node] = replacements.get(node, rebuilt)
        return done[self]

    def fold(self, value_of: Callable[[Expr, list[T]], T]) -> T:
        """Evaluate in any algebra: `value_of(node, the values of its arguments)`, once for each distinct subterm.

        A binder gets no values, since its variable has none outside it.
        """
        done: dict[Expr, T] = {}

        def visit(node: Expr) -> T:
            if node not in done:
                done[node] = value_of(node, [] if node.binds else [visit(arg) for arg in node.args])
            return done[node]

        return visit(self)

    def __repr__(self) -> str:
        return to_text(self)


Operand = Expr | int | Fraction | Decimal | float

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Relation:
    """`left op right`, never evaluated on construction."""

    left: Expr
    op: str
    right: Expr

    @property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free

    @property
    def strict(self) -> bool:
        return self.op in ("<", ">")

    @property
    def ascending(self) -> tuple[Expr, Expr]:
        """The side claimed smaller, and the other; right and left for `==` and `!=`."""
        return (self.left, self.right) if self.op in ("<", "<=") else (self.right, self.left)

    @property
    def gap(self) -> Expr:
        small, large = self.ascending
        return large if small is ZERO else large - small

    def negated(self) -> Relation:
        return Relation(self.left, _NEGATIONS[self.op], self.right)

    def map(self, change: Callable[[Expr], Expr]) -> Relation:
        return Relation(change(self.left), self.op, change(self.right))

    def subs(self, values: Mapping[str, Operand]) -> Relation:
        return self.map(lambda side: side.subs(values))

    def __bool__(self) -> NoReturn:
        # Python would read `0 < x < 1` as `(0 < x) and (x < 1)` and silently drop the first half.
        raise InputError(f"{self} has no truth value until it is proved. Write a chain as separate relations.")

    def __repr__(self) -> str:
        return f"{self.left} {self.op} {self.right}"


@lru_cache(maxsize=1024)
def num(value: int | Fraction) -> Expr:
    return Expr("num", label=value)


def var(name: str) -> Expr:
    return Expr("var", label=name)


def variables(names: str) -> tuple[Expr, ...]:
    """`b, eps = variables("b eps")`."""
    return tuple(var(name) for name in names.replace(",", " ").split())


def lift(value: Operand) -> Expr:
    """A Python number as a formula. A float stands for the decimal it prints as, so 0.1 is 1/10."""
    if isinstance(value, Expr):
        return value
    if type(value) is int:
        return num(value)
    if isinstance(value, Rational) and not isinstance(value, bool):
        return num(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float | Decimal) and isfinite(value):
        return num(Fraction(str(value)))
    raise InputError(f"{value!r} cannot stand in a formula. Use a finite number or another formula.")


def add(*terms: Operand) -> Expr:
    return Expr("add", tuple(map(lift, terms))) if len(terms) > 1 else lift(terms[0] if terms else 0)


def mul(*factors: Operand) -> Expr:
    return Expr("mul", tuple(map(lift, factors))) if len(factors) > 1 else lift(factors[0] if factors else 1)


def fresh_name(stem: str, taken: frozenset[str] | set[str]) -> str:
    return next(name for index in count(1) if (name := f"{stem}{index}") not in taken)


ZERO, ONE = num(0), num(1)
pi, oo = Expr("pi"), Expr("oo")

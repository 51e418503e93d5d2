"""Sorted lambda terms, reduced as they are built. Equal terms are one object, and no substitution can capture."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial, partialmethod, reduce
from inspect import signature
from itertools import count
from typing import Any, NoReturn
from zlib import crc32

from certbound.errors import InputError
from certbound.trusted.formulas import expr
from certbound.trusted.formulas.functions import FUNCTIONS
from certbound.trusted.logic.sorts import Bool, Fn, Law, Nat, Pair, Real, Set, Sort, Sorts, Vec, match_sort, put_sorts

A, C = Set("?a"), Set("?b")
# The sorts of each operator's arguments, then of its result. Where mathematics gives it no value it has some fixed
# one, which `meaning` keeps out of statements: x/0 is 0, and E is linear on all functions.
SIGNATURES: dict[str, tuple[Sort, ...]] = {
    **{name: (Real,) * (1 + (function.arity or 2)) for name, function in FUNCTIONS.items()},
    **dict.fromkeys(("div", "pow"), (Real, Real, Real)),
    **dict.fromkeys(("add", "mul"), (A, A, A)),
    **dict.fromkeys(("and", "implies"), (Bool, Bool, Bool)),
    "neg": (A, A),
    "le": (Real, Real, Bool),
    "eq": (A, A, Bool),
    "pi": (Real,),
    "real": (Nat, Real),
    "not": (Bool, Bool),
    "If": (Bool, A, A, A),
    "All": (Fn(A, Bool), Bool),
    "apply": (Fn(A, C), A, C),
    "Choose": (Fn(A, Bool), A),
    "Iterate": (A, Fn(Nat, A, A), Nat, A),
    "Sup": (Fn(A, Real), Fn(A, Bool), Real),
    "pair": (A, C, Pair(A, C)),
    "first": (Pair(A, C), A),
    "second": (Pair(A, C), C),
    "E": (Law(A), Fn(A, Real), Real),
    "Integrable": (Law(A), Fn(A, Real), Bool),
    "Dirac": (A, Law(A)),
    "Bind": (Law(A), Fn(A, Law(C)), Law(C)),
    "Uniform": (Nat, Law(Nat)),
    "scaled": (Real, Vec(A), Vec(A)),
    "inner": (Vec(A), Vec(A), Real),
    "unit": (A, Vec(A)),
    "tensor": (Vec(A), Vec(C), Vec(Pair(A, C))),
    "gaffke": (Nat, Fn(Nat, Real), Real, Real, Real),
}
COMPARISONS = {"<=": "le", "<": "lt", ">=": "ge", ">": "gt", "==": "eq", "!=": "ne"}
_KINDS = {"add": ("R", "N", "Vec"), "mul": ("R", "N"), "neg": ("R", "Vec")}


class Term:
    """`op` is in SIGNATURES, or "var", "num", "lambda", "bound" (`label` counts binders outwards) or "named"."""

    __slots__ = ("args", "free", "hint", "key", "label", "loose", "op", "sort")
    __array_priority__ = 1000

    def __init__(self, op: str, args: tuple[Term, ...], label: Any, sort: Sort) -> None:
        self.op, self.args, self.label, self.sort = op, args, label, sort
        self.hint = ""  # the name that a lambda's variable was first given, for printing
        self.key: int = hash((crc32(f"{op} {label} {sort}".encode()), *(arg.key for arg in args)))  # alike in every run
        self.free: frozenset[Term] = frozenset([self] if op == "var" else ()).union(*(arg.free for arg in args))
        # One bit for each enclosing binder that the term refers to.
        self.loose: int = 1 << label if op == "bound" else reduce(int.__or__, (arg.loose for arg in args), 0)
        self.loose >>= op == "lambda"

    def _then(self, op: str, *others: Any) -> Term:
        return build(op, self, *others)

    def _after(self, op: str, other: Any) -> Term:
        return build(op, other, self)

    __add__, __radd__ = partialmethod(_then, "add"), partialmethod(_after, "add")
    __truediv__, __rtruediv__ = partialmethod(_then, "div"), partialmethod(_after, "div")
    __pow__, __rpow__ = partialmethod(_then, "pow"), partialmethod(_after, "pow")
    __le__, __lt__, eq = partialmethod(_then, "le"), partialmethod(_then, "lt"), partialmethod(_then, "eq")
    __ge__, __gt__, ne = partialmethod(_then, "ge"), partialmethod(_then, "gt"), partialmethod(_then, "ne")
    __and__, __or__ = partialmethod(_then, "and"), partialmethod(_then, "or")
    __abs__, __invert__ = partialmethod(_then, "Abs"), partialmethod(_then, "not")

    def __mul__(self, other: Any) -> Term:
        if self.sort.kind == "Vec":
            return build("scaled", other, self)
        return build("scaled" if isinstance(other, Term) and other.sort.kind == "Vec" else "mul", self, other)

    def __rmul__(self, other: Any) -> Term:
        return build("scaled" if self.sort.kind == "Vec" else "mul", other, self)

    def __neg__(self) -> Term:
        return make("neg", lift(self))

    def __sub__(self, other: Any) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: Any) -> Term:
        return lift(other) - self

    def __call__(self, *values: Any) -> Term:
        return reduce(lambda function, value: build("apply", function, value), values, self)

    def __bool__(self) -> NoReturn:
        raise InputError(f"{self} has no truth value until it is proved. Join formulas with &, | and ~, in brackets.")


_node, _serial = cache(Term), count()


def var(name: str, sort: Sort = Real) -> Term:
    return _node("var", (), name, sort)


def fresh(sort: Sort, name: str = "x") -> Term:
    return var(f"{name}#{next(_serial)}", sort)


def num(value: int | Fraction, sort: Sort = Real) -> Term:
    """A natural number if `sort` asks for one and `value` is one, and otherwise a real number."""
    return _node("num", (), Fraction(value), Nat if sort == Nat and value == int(value) >= 0 else Real)


def named(name: str, latex: str, body: Any, *shown: Term) -> Term:
    """An abbreviation: it means `body`, and prints as its name applied to `shown`."""
    body = body if isinstance(body, Term) else lift(body)
    return _node("named", (body, *shown), (name, latex), body.sort)


@cache
def _result(op: str, *sorts: Sort) -> Sort | None:
    (*wanted, result), found = SIGNATURES[op], Sorts()
    fits = len(sorts) == len(wanted) and all(map(partial(match_sort, found=found), wanted, sorts))
    return put_sorts(result, found) if fits and (op not in _KINDS or sorts[0].kind in _KINDS[op]) else None


@cache
def make(op: str, *args: Term) -> Term:
    if (sort := _result(op, *(arg.sort for arg in args))) is None:
        raise InputError(f"{op} cannot take {', '.join(f'{arg} of sort {arg.sort}' for arg in args) or 'nothing'}.")
    if op == "apply" and args[0].op == "lambda":
        return _open(args[0].args[0], args[1], 0)
    if op in ("first", "second") and args[0].op == "pair":
        return args[0].args[op == "second"]
    return _node(op, args, None, sort)


@cache
def _binds_as(term: Term, sort: Sort, depth: int) -> bool:
    if term.op == "bound" or not term.loose >> depth & 1:
        return term.sort == sort or not term.loose >> depth & 1
    return all(_binds_as(arg, sort, depth + (term.op == "lambda")) for arg in term.args)


def function_of(sort: Sort, body: Term, hint: str) -> Term:
    """A lambda, from a body that refers to the nearest binder."""
    if not _binds_as(body, sort, 0):
        raise InputError(f"The variable of a function on {sort} is used at another sort.")
    if body.op == "apply" and body.args[1] is _node("bound", (), 0, sort) and not body.args[0].loose & 1:
        return shift(body.args[0], -1, 0)
    function = _node("lambda", (body,), None, Fn(sort, body.sort))
    function.hint = function.hint or hint
    return function


def body_of(function: Term) -> Term:
    """The inverse of `function_of`: the value at the variable of the nearest binder."""
    return make("apply", shift(function, 1, 0), _node("bound", (), 0, function.sort.args[0]))


def rebuild(term: Term, change: Callable[[Term, int], Term], depth: int = 0) -> Term:
    """`term` with `change(argument, number of binders above it)` for each argument."""
    if term.op == "lambda":
        return function_of(term.sort.args[0], change(term.args[0], depth + 1), term.hint)
    args = [change(arg, depth) for arg in term.args]
    return named(term.label[0], term.label[1], *args) if term.op == "named" else make(term.op, *args) if args else term


@cache
def shift(term: Term, by: int, depth: int) -> Term:
    """`term` moved under `by` more binders."""
    if not by or not term.loose >> depth:
        return term
    if term.op == "bound":
        return _node("bound", (), term.label + by, term.sort)
    return rebuild(term, lambda arg, level: shift(arg, by, level), depth)


@cache
def _open(term: Term, value: Term, depth: int) -> Term:
    if not term.loose >> depth:
        return term
    if term.op == "bound":
        return shift(value, depth, 0) if term.label == depth else shift(term, -1, depth)
    return rebuild(term, lambda arg, level: _open(arg, value, level), depth)


@cache
def _close(term: Term, variable: Term, depth: int) -> Term:
    if term is variable:
        return _node("bound", (), depth, term.sort)
    return rebuild(term, lambda arg, level: _close(arg, variable, level), depth) if variable in term.free else term


def abstract(variable: Term, body: Term) -> Term:
    """The function that takes `variable` to `body`."""
    if variable.op != "var":
        raise InputError(f"{variable} is not a variable, so it cannot be bound.")
    return function_of(variable.sort, _close(shift(body, 1, 0), variable, 0), variable.label.partition("#")[0])


def substitute(term: Term, values: Mapping[Term, Term], sorts: Sorts | None = None) -> Term:
    """Put `sorts` for sets, and `values` for free variables, all at once."""

    @cache
    def changed(part: Term) -> Term:
        sort = put_sorts(part.sort, sorts) if sorts else part.sort
        if part.op == "var" and part in values:
            if values[part].sort != sort or values[part].loose:
                raise InputError(f"{part} must have the sort {sort}, and {values[part]} has {values[part].sort}.")
            return values[part]
        if not sorts and part.free.isdisjoint(values):
            return part
        if part.op == "lambda":
            return function_of(sort.args[0], changed(part.args[0]), part.hint)
        return rebuild(part, lambda arg, _: changed(arg)) if part.args else _node(part.op, (), part.label, sort)

    return changed(term)


def parameters(function: Callable[..., Any], sort: Sort) -> tuple[list[Term], Sort]:
    """Variables for a Python function, and the sort of its result. A default, or else `sort`, gives each its sort."""
    variables = []
    for name, parameter in signature(function).parameters.items():
        if isinstance(parameter.default, Sort) or parameter.default is parameter.empty:
            expected, sort = sort.args if sort.kind == "Fn" else (A, A)
            variables.append(fresh(parameter.default if isinstance(parameter.default, Sort) else expected, name))
            if variables[-1].sort in (A, C):
                raise InputError(f"The sort of {name} is not known here. Give it as a default: lambda {name}=Real: ...")
    return variables, sort


def lift(value: Any, sort: Sort = Real) -> Term:
    """A term from a number or a Python function, of `sort` if it can be. A natural number also counts as a real."""
    if isinstance(value, Term):
        return make("real", value) if (value.sort, sort) == (Nat, Real) else value
    if callable(value):
        variables, result = parameters(value, sort)
        return reduce(lambda body, each: abstract(each, body), reversed(variables), lift(value(*variables), result))
    if isinstance(value, expr.Expr | expr.Relation):
        raise InputError(f"{value} is a formula, not a term. Take variables and functions from certbound.logic.")
    return num(expr.lift(value).label, sort)


def _vagueness(value: Any) -> int:
    """A value that can have only one sort comes first, and settles the sorts of the others."""
    if isinstance(value, Term):
        return 2 if value.sort == Nat else 0
    return 3 if callable(value) else 4 if isinstance(value, int) and value >= 0 else 1


def fit(wanted: Sequence[Sort], values: Sequence[Any]) -> tuple[list[Term], Sorts]:
    """`values` as terms of the sorts `wanted`, as far as they can be, and what the sets in those stand for."""
    terms, found = list(values), Sorts()
    for place in sorted(range(len(values)), key=lambda place: _vagueness(values[place])):
        sort = wanted[min(place, len(wanted) - 1)]
        terms[place] = lift(values[place], put_sorts(sort, found))
        match_sort(sort, terms[place].sort, found)
    return terms, found


def from_formula(formula: expr.Expr | expr.Relation, other: Callable[[expr.Expr], Term | None]) -> Term:
    """A formula in real numbers as a term. `other` may give any part a meaning; a variable is otherwise a real one."""
    if isinstance(formula, expr.Relation):
        return build(COMPARISONS[formula.op], from_formula(formula.left, other), from_formula(formula.right, other))
    if (given := other(formula)) is not None:
        return given
    if formula.op in ("var", "num"):
        return num(formula.label) if formula.op == "num" else var(formula.label)
    if formula.op not in (*expr.ARITHMETIC, "pi", *FUNCTIONS):
        raise InputError(f"{formula} cannot stand in a proof step. Prove claims about sums and integrals with prove().")
    args = [from_formula(arg, other) for arg in formula.args]
    return reduce(partial(make, formula.op), args) if len(args) > 2 else make(formula.op, *args)


def build(op: str, *values: Any) -> Term:
    return make(op, *fit(SIGNATURES[op], values)[0])

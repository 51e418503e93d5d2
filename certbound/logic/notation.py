"""Shorter ways to write terms. What they build is printed in full, so a reader can see what a statement says."""

from collections.abc import Callable, Mapping
from functools import partial, reduce, wraps
from inspect import signature
from typing import Any

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.functions import FUNCTIONS
from certbound.trusted.logic import terms
from certbound.trusted.logic.definitions import TRUE, All, Implies, Operator, Whp, operator, put
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import A, Term, abstract, build, lift, make, named, parameters, var

exp, log, sqrt = operator("exp"), operator("log"), operator("sqrt")
first, second, tensor = operator("first"), operator("second"), operator("tensor")


def variables(names: str, sort: Sort = Real) -> tuple[Term, ...]:
    """`m, n = variables("m n", Nat)`."""
    return tuple(var(name, sort) for name in names.replace(",", " ").split())


def real(value: Any) -> Term:
    return lift(value, Real)


def call(name: str, *values: Any) -> Term:
    """A function of the formula table, such as call("factorial", k)."""
    if name not in FUNCTIONS:
        raise InputError(f"{name} is not a known function. Use one of: {', '.join(FUNCTIONS)}.")
    return reduce(operator(name), values) if name in ("Min", "Max") else build(name, *values)


Min, Max = partial(call, "Min"), partial(call, "Max")


def Between(low: Any, value: Any, high: Any) -> Term:
    return (real(low) <= value) & (real(value) <= high)


def Exists(formula: Callable[..., Term]) -> Term:
    """Exists(lambda k=Nat: ...)."""
    bound, _ = parameters(formula, A)
    return reduce(lambda body, each: make("Exists", abstract(each, body)), reversed(bound), formula(*bound))


def Inf(values: Any, where: Any = None) -> Term:
    return build("Inf", values, where if where is not None else lambda x: TRUE)


def AlmostSurely(law: Term, event: Any) -> Term:
    return Whp(law, 0, event)


def adapted(M: Term) -> Term:
    """M(t, s) depends on the first t draws only."""
    sample = M.sort.args[1].args[0]
    return All(lambda t=Nat, i=Nat, s=sample, z=sample.args[1]: Implies(t <= i, M(t, put(s, i, z)).eq(M(t, s))))


def exchange(sample: Term, i: Any, j: Any) -> Term:
    """`sample` with draws i and j in each other's places."""
    return put(put(sample, i, sample(j)), j, sample(i))


def abbreviation(latex: str) -> Callable[[Operator], Operator]:
    """Makes a function's result print as the function's name, applied to its arguments.

    A parameter's default is its sort, where a Python function may be given for it.
    """

    def decorate(function: Operator) -> Operator:
        defaults = [each.default for each in signature(function).parameters.values()]

        @wraps(function)
        def abbreviated(*values: Any) -> Term:
            sorts = (default if isinstance(default, Sort) else A for default in defaults)
            given = [lift(value, sort) for value, sort in zip(values, sorts, strict=True)]
            return named(function.__name__, latex, function(*given), *given)

        return abbreviated

    return decorate


def from_formula(formula: Expr | Relation, values: Mapping[str, Term] | None = None) -> Term:
    """A formula in real numbers as a term. A variable is real unless it is in `values`."""
    given = {name: real(value) for name, value in (values or {}).items()}
    return terms.from_formula(formula, lambda part: given.get(part.label) if part.op == "var" else None)

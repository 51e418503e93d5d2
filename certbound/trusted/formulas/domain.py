"""Where a formula is defined, read off the tree as it was typed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from certbound.trusted.formulas.balls import Undefined, exact_value
from certbound.trusted.formulas.expr import Expr, Relation, fresh_name, oo, var
from certbound.trusted.formulas.functions import FUNCTIONS


@dataclass(frozen=True)
class Condition:
    """`term` needs `relation` wherever `given` holds. The variables in `indices` are summation indices."""

    term: Expr
    relation: Relation
    given: tuple[Relation, ...] = ()
    indices: frozenset[str] = frozenset()
    necessary: bool = True  # False if the term can have a value without it


@lru_cache(maxsize=16384)
def rational_constant(expr: Expr) -> Fraction | None:
    if expr.op == "num":
        return expr.label
    if expr.free or any(term.binds for term in expr.subterms()):
        return None
    try:
        return exact_value(expr)
    except Undefined:
        return None


def is_integer(expr: Expr, integers: frozenset[str]) -> bool:
    """Whether `expr` is an integer constant, or its shape shows that its values are integers."""
    if (value := rational_constant(expr)) is not None:
        return value.denominator == 1
    if expr.op == "var":
        return expr.label in integers
    if expr.op in ("floor", "ceiling"):
        return True
    if expr.op in ("add", "mul", "neg", "Abs", "Min", "Max", "factorial", "binomial"):
        return all(is_integer(arg, integers) for arg in expr.args)
    if expr.op == "pow":
        exponent = rational_constant(expr.args[1])
        return is_integer(expr.args[0], integers) and exponent is not None and exponent >= 0 and exponent % 1 == 0
    return False


def is_infinite(limit: Expr) -> bool:
    return limit is oo or limit is -oo


def open_binder(node: Expr, taken: frozenset[str]) -> tuple[str, Expr, tuple[Relation, ...]]:
    """For a Sum or an Integral: a name for its variable that is not taken, the body in it, and its range."""
    body, lower, upper = node.args
    bound, taken = str(node.binds), taken | node.free
    name = fresh_name(bound, taken | body.free) if bound in taken else bound
    ends = [(">", lower), ("<", upper)]
    closed = "=" if node.op == "Sum" else ""
    span = tuple(Relation(var(name), op + closed, end) for op, end in ends if not is_infinite(end))
    return name, body.subs({bound: var(name)}), span


def _own_conditions(node: Expr, integers: frozenset[str]) -> Iterator[Condition]:
    if node.op == "div":
        yield Condition(node, node.args[1].ne(0))
    elif node.op == "pow":
        base, exponent = node.args
        constant = rational_constant(exponent)
        if not is_integer(exponent, integers):
            yield Condition(node, base >= 0, necessary=constant is not None)
        if constant is None:
            yield Condition(node, base.ne(0), given=(exponent < 0,))
        elif constant < 0:
            yield Condition(node, base.ne(0))
    elif node.op in FUNCTIONS:
        function = FUNCTIONS[node.op]
        yield from (Condition(node, need, necessary=not function.extends) for need in function.domain(*node.args))


def _binder_conditions(node: Expr, integers: frozenset[str], taken: frozenset[str]) -> Iterator[Condition]:
    _, lower, upper = node.args
    if node.op == "Sum":
        for limit in (lower, upper):
            if not is_infinite(limit) and not is_integer(limit, integers):
                yield Condition(node, Expr("floor", (limit,)).eq(limit), necessary=False)
    if not is_infinite(lower) and not is_infinite(upper):
        yield Condition(node, upper >= (lower - 1 if node.op == "Sum" else lower), necessary=False)
    name, body, span = open_binder(node, taken)
    index = frozenset([name] if node.op == "Sum" else [])
    for inner in domain_conditions(body, (integers - {name}) | index, taken | node.free | {name}):
        yield replace(inner, given=span + inner.given, indices=inner.indices | index, necessary=False)


def domain_conditions(
    expr: Expr, integers: frozenset[str] = frozenset(), taken: frozenset[str] = frozenset()
) -> list[Condition]:
    """Conditions, innermost first, that together make `expr` defined, given that its sums and integrals converge.

    Bound variables appear in them under names outside `taken`.
    """
    found: list[Condition] = []
    for node in expr.outer_subterms():
        if node.binds:
            found += _binder_conditions(node, integers, taken | expr.free)
        else:
            found += _own_conditions(node, integers)
    return found


def necessities(*formulas: Expr) -> list[Relation]:
    """Relations without which the formulas certainly have no value."""
    needs = (need for formula in formulas for need in domain_conditions(formula))
    return [need.relation for need in needs if need.necessary and not need.given]

"""Sharp constants, optima and closed forms. A search proposes each value, and only the prover confirms it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from certbound.derive.attempt import Attempt
from certbound.derive.closed_forms import find_closed_form
from certbound.derive.edges import find_edge
from certbound.derive.problem import Problem, names_in, unused_name
from certbound.derive.result import NotDerived, Result
from certbound.errors import InputError
from certbound.formula import Expr, Relation, as_expr, as_names, as_relations, call, declarations, var

__all__ = ["NotDerived", "Result", "closed_form", "maximum", "minimum", "threshold"]


def threshold(
    claim: Any, unknown: Any, assume: Any = (), for_all: Any = (), integers: Any = (), timeout: float = 10
) -> Result:
    """The edge of the values of `unknown` for which `claim` holds at all values of the `for_all` variables.

    Any other variable is a parameter, on which the edge may depend. It is proved both that the claim holds on one
    side of the edge and that it fails on the other.
    """
    claim = _kept(claim)
    claims, (assumptions, whole) = as_relations(claim), _context(claim, assume, integers)
    if not claims or any(link.op in ("==", "!=") for link in claims):
        raise InputError('A threshold needs an inequality, such as "log(cosh(x)) <= c*x**2".')
    names, quantified = _variables(unknown, *claims, *assumptions), _variables(for_all, *claims, *assumptions)
    if len(names) != 1 or names[0] in quantified:
        raise InputError("Name exactly one unknown, and do not list it among the for_all variables.")
    problem = Problem(claims, names[0], quantified, assumptions, whole).with_nonempty_ranges()
    attempt = Attempt(timeout, whole)
    if problem.unknown in whole and problem.parameters and attempt.consistent(problem.assumptions):
        real = replace(problem, integers=whole - {problem.unknown})
        return _rounded(find_edge("threshold", real, attempt.part(1, real.integers)))
    return find_edge("threshold", problem, attempt)


def minimum(expr: Any, over: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """The least value, or the infimum, of `expr` as the variables in `over` range over what `assume` allows."""
    return _optimum("minimum", ">=", expr, over, assume, integers, timeout)


def maximum(expr: Any, over: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """The greatest value, or the supremum, of `expr` as the variables in `over` range over what `assume` allows."""
    return _optimum("maximum", "<=", expr, over, assume, integers, timeout)


def closed_form(expr: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """A short formula without sums and integrals that equals `expr` wherever `assume` holds."""
    assumptions, whole = _context(expr, assume, integers)
    return find_closed_form(as_expr(expr), assumptions, Attempt(timeout, whole))


def _optimum(kind: str, op: str, expr: Any, over: Any, assume: Any, integers: Any, timeout: float) -> Result:
    objective, (assumptions, whole) = as_expr(expr), _context(expr, assume, integers)
    if not (quantified := _variables(over, objective, *assumptions)):
        raise InputError(f"Name at least one variable to take the {kind} over.")
    bound = unused_name("c", names_in(objective, *assumptions) | whole)
    problem = Problem((Relation(objective, op, var(bound)),), bound, quantified, assumptions, whole, objective)
    return find_edge(kind, problem.with_nonempty_ranges(), Attempt(timeout, whole))


def _kept(formulas: Any) -> Any:
    """An iterator can be read only once, and its SymPy symbols must be read again for what they declare."""
    return list(formulas) if isinstance(formulas, Iterator) else formulas


def _context(subject: Any, assume: Any, integers: Any) -> tuple[tuple[Relation, ...], frozenset[str]]:
    assume = _kept(assume)
    assumptions = as_relations(assume)
    signs, declared = declarations(subject, assume)
    return (*assumptions, *signs), as_names(integers) | declared


def _variables(names: Any, *formulas: Expr | Relation) -> tuple[str, ...]:
    chosen, present = sorted(as_names(names)), names_in(*formulas)
    if missing := [name for name in chosen if name not in present]:
        raise InputError(f"{missing[0]} does not occur. The variables are: {', '.join(sorted(present)) or 'none'}.")
    return tuple(chosen)


def _rounded(real: Result) -> Result:
    """The last integer on the good side of a real edge."""
    if real.expr is None or real.is_infinite or real.attained is None:
        return real
    up, down = call("ceiling", real.expr), call("floor", real.expr)
    edge = {">=": up, ">": down + 1, "<=": down, "<": up - 1}[str(real.direction)]
    return replace(real, expr=edge, direction=f"{str(real.direction)[0]}=", attained=True, point={})

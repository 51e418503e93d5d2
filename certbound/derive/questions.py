"""Reads a user's question, has the search answer it, and hands the answer to the checker with the question."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from certbound.derive.attempt import Attempt
from certbound.derive.closed_forms import ValueSearch
from certbound.derive.result import Kind, Result
from certbound.derive.thresholds import EdgeSearch
from certbound.errors import CertboundError, InputError
from certbound.formula import ZERO, Expr, Relation, as_expr, as_names, as_relations, declarations, var
from certbound.prover import Question, Verdict, settle
from certbound.trusted.constants.problem import Problem, names_in, unused_name
from certbound.trusted.constants.replay import Replay
from certbound.trusted.constants.thresholds import Finding, confirm_edge, confirm_value, meaningful
from certbound.trusted.inequalities.goals import Session
from certbound.trusted.status import Status

R = TypeVar("R", bound=Result)
_STEPS_FOR_A_GLANCE = 40


def threshold(
    claim: Any, unknown: Any, assume: Any = (), for_all: Any = (), integers: Any = (), timeout: float = 10
) -> Result:
    """The edge of the values of `unknown` for which `claim` holds at all values of the `for_all` variables.

    Any other variable is a parameter, on which the edge may depend. It is proved both that the claim holds on one
    side of the edge and that it fails on the other.
    """
    problem = read_problem(claim, unknown, assume, for_all, integers)
    return _edge(Kind.THRESHOLD, problem.unknown, problem, Attempt(timeout))


def minimum(expr: Any, over: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """The least value, or the infimum, of `expr` as the variables in `over` range over what `assume` allows."""
    return _optimum(Kind.MINIMUM, ">=", expr, over, assume, integers, timeout)


def maximum(expr: Any, over: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """The greatest value, or the supremum, of `expr` as the variables in `over` range over what `assume` allows."""
    return _optimum(Kind.MAXIMUM, "<=", expr, over, assume, integers, timeout)


def closed_form(expr: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> Result:
    """A short formula without sums and integrals that equals `expr` wherever `assume` holds."""
    formula, (given, whole), attempt = as_expr(expr), _context(expr, assume, integers), Attempt(timeout)
    defined = Question((formula.eq(formula),), given, whole, needs_example=False)
    result = Result(str(formula), Kind.CLOSED_FORM, attempt.consistent(given, whole), conditions=given)
    if not result.setting:
        return result
    search = ValueSearch(formula, given, whole, attempt)
    if (answer := search.run()) is not None:
        confirm = partial(confirm_value, formula, answer, given, whole)
        return confirmed(replace(result, guess=search.guess), confirm, attempt)
    reason = "No closed form was found." if search.guess is None else "The prover could not confirm the search's guess."
    return given_up(replace(result, guess=search.guess), defined, reason, attempt)


def read_problem(claim: Any, unknown: Any, assume: Any, for_all: Any, integers: Any) -> Problem:
    claim = _kept(claim)
    claims, (assumptions, whole) = as_relations(claim), _context(claim, assume, integers)
    if not claims or any(link.op in ("==", "!=") for link in claims):
        raise InputError('This needs an inequality, such as "log(cosh(x)) <= c*x**2".')
    names, quantified = _variables(unknown, *claims, *assumptions), _variables(for_all, *claims, *assumptions)
    if len(names) != 1 or names[0] in quantified:
        raise InputError("Name exactly one unknown, and do not list it among the for_all variables.")
    Question(claims, assumptions)  # refuses what is not a real formula
    return Problem(claims, names[0], quantified, assumptions, whole)


def confirmed(result: R, confirm: Callable[[Replay], Finding], attempt: Attempt) -> R:
    """The result with what the checker finds, from the proofs alone."""
    replay = Replay(attempt.proofs)
    try:
        with Session().in_use():
            finding = confirm(replay)
    except CertboundError as error:
        return replace(result, setting=Verdict(result.setting.question, None, f"The checker did not agree: {error}."))
    grounds = tuple((attempt.purposes.get(question, ""), question, proof) for question, proof in replay.used.items())
    return replace(result, finding=finding, grounds=grounds)


def given_up(result: R, defined: Question | None, reason: str, attempt: Attempt) -> R:
    """Undefined if a part of the formula is shown to have no value, and else unknown."""
    if defined is not None and (verdict := attempt.verdict(defined, 0.5)).status is Status.UNDEFINED:
        return replace(result, setting=verdict)
    return replace(result, setting=Verdict(attempt.setback or Question((ZERO.eq(0),)), None, reason))


def _optimum(kind: Kind, op: str, expr: Any, over: Any, assume: Any, integers: Any, timeout: float) -> Result:
    objective, (assumptions, whole) = as_expr(expr), _context(expr, assume, integers)
    if not (quantified := _variables(over, objective, *assumptions)):
        raise InputError(f"Name at least one variable to take the {kind} over.")
    Question((objective.eq(0),), assumptions)  # refuses what is not a real formula
    bound = unused_name("c", names_in(objective, *assumptions) | whole)
    problem = Problem((Relation(objective, op, var(bound)),), bound, quantified, assumptions, whole, is_optimum=True)
    return _edge(kind, str(objective), problem, Attempt(timeout))


def _edge(kind: Kind, subject: str, problem: Problem, attempt: Attempt) -> Result:
    implied = _implied_by_ranges(problem)
    problem = replace(problem, assumptions=(*problem.assumptions, *implied))
    start = attempt.consistent(problem.assumptions, problem.integers)
    result = Result(subject, kind, start, conditions=problem.standing, implied=implied)
    if not start:
        return result
    defined = next(iter(meaningful(problem)), None)
    if defined is not None and problem.unknown not in names_in(*problem.assumptions):
        glance = settle(defined, _STEPS_FOR_A_GLANCE, max(attempt.seconds(0.1), 0.01))
        if glance.status is Status.UNDEFINED:  # no value of the unknown can help
            return replace(result, setting=glance)
    search = EdgeSearch(problem.relaxed(), attempt)
    if (answer := search.run()) is not None:
        result = confirmed(result, partial(confirm_edge, problem, answer), attempt)
        return result if result.expr is not None else replace(result, guess=search.guess)
    return given_up(replace(result, guess=search.guess), defined, search.reason, attempt)


def _implied_by_ranges(problem: Problem) -> tuple[Relation, ...]:
    """From a <= x <= b it follows that a <= b; a result is not asked to cover parameters that leave x no value."""
    ordered = [(r.left, r.right, r.strict) for r in problem.ranges if r.op[0] == "<"]
    ordered += [(r.right, r.left, r.strict) for r in problem.ranges if r.op[0] == ">"]
    implied = (
        Relation(low, "<" if first or second else "<=", high)
        for low, middle, first in ordered
        for same, high, second in ordered
        if same is middle and (names := low.free | high.free) and names <= set(problem.parameters)
    )
    stated = {(relation.gap, relation.strict) for relation in problem.standing if relation.op[0] in "<>"}
    return tuple(dict.fromkeys(new for new in implied if stated.isdisjoint({(new.gap, new.strict), (new.gap, True)})))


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

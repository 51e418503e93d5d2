"""Closed forms of sums, integrals and untidy formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from certbound.derive.attempt import Attempt
from certbound.derive.enclosures import Ends, narrowest
from certbound.derive.equations import agree, evaluations
from certbound.derive.landmarks import recognise
from certbound.derive.obligations import Obligation
from certbound.derive.result import Result
from certbound.formula import Expr, Relation, num, precision
from certbound.prover import one_search_process
from certbound.prover.search.sampling import has_totals, midpoint, value_at
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved

_BITS = 192


@one_search_process()
def find_closed_form(expr: Expr, assumptions: tuple[Relation, ...], attempt: Attempt) -> Result:
    where = region(assumptions, attempt.integers)
    result = partial(Result, str(expr), "closed_form", conditions=assumptions)
    if not (start := attempt.consistent(assumptions)):
        return result(start)
    guess = None
    for value in _candidates(expr, where, attempt):
        guess = value if guess is None else guess
        if evidence := attempt.prove(Obligation("The two are equal", (expr.eq(value),), assumptions), 0.7):
            return result(evidence[0][1], evidence, value, direction="==")
        if attempt.objection is not None and attempt.objection.status == "undefined":
            break

    def enclosed(ends: Ends, share: float) -> Result | None:
        low, high = (num(Fraction(end)) for end in ends)
        evidence = attempt.prove(Obligation("It lies between the ends", (low <= expr, expr <= high), ()), share)
        return result(evidence[0][1], evidence, enclosure=ends, direction="==", guess=guess) if evidence else None

    if not expr.free and (bracketed := narrowest(attempt.run(partial(_estimate, expr), 0.4), enclosed, False)):
        return bracketed
    if (defined := attempt.defined([expr], assumptions)).status == "undefined":
        return result(defined)
    reason = "No closed form was found." if guess is None else "The prover could not confirm the search's guess."
    return result(attempt.give_up([expr.eq(expr if guess is None else guess)], reason), guess=guess)


def _candidates(expr: Expr, where: Region, attempt: Attempt) -> Iterator[Expr]:
    seen = set()
    for propose in (evaluations, _by_sympy, _by_digits):
        value = attempt.run(partial(_agreeing, propose, expr, where), 0.4, with_sympy=has_totals(expr))
        if value is not None and (value := attempt.tidied(where, {value}).get(value, value)) not in seen:
            seen.add(value)
            yield value


def _agreeing(propose: Callable[[Expr, Region], Iterator[Expr]], expr: Expr, where: Region) -> Expr | None:
    """The first proposal without sums and integrals that matches at a few points."""
    with suppress(Unproved):
        return next(
            (value for value in propose(expr, where) if not has_totals(value) and agree(where, expr, value)), None
        )
    return None


def _by_sympy(expr: Expr, where: Region) -> Iterator[Expr]:
    from certbound.derive.suggestions import values

    return values(expr, where)


def _by_digits(expr: Expr, where: Region) -> Iterator[Expr]:
    if not expr.free and (estimate := _estimate(expr)) is not None:
        yield from recognise(float(estimate), 1e-14, 1000)


def _estimate(expr: Expr) -> Fraction | None:
    with precision(_BITS):
        value = value_at(expr, {})
    return None if value is None else midpoint(value)

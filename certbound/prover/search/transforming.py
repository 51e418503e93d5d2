"""Moves that take logarithms or squares of both sides."""

from collections.abc import Iterator
from contextlib import suppress

from certbound.formula import Expr, add, log
from certbound.prover.search.derived import Apply, Assume
from certbound.prover.search.goal_features import (
    Move,
    difficulty,
    functions_in,
    holds_on_samples,
    terms,
    written_sides,
)
from certbound.prover.search.monotonicity import forms
from certbound.prover.search.rewriting import settle_sign
from certbound.prover.search.sampling import samples, signs
from certbound.prover.search.solving import coefficients, generators_in
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Goal, Region, is_algebraic
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases


def _is_steep(expr: Expr) -> bool:
    """Whether a logarithm would take apart a factorial, or an exponential of more than a multiple of a variable."""
    return any(
        node.op == "factorial" or (node.op == "exp" and (node.args[0].depth > 2 or len(node.free) > 1))
        for node in functions_in(expr)
    )


def _has_stubborn_function(expr: Expr) -> bool:
    """Whether it has a function that one differentiation removes, but not from inside a logarithm."""
    inner = {part for node in functions_in(expr) if node.op in ("exp", "factorial") for part in node.outer_subterms()}
    return any(node not in inner for node in functions_in(expr))


def _sides(goal: Goal) -> Iterator[tuple[Expr, Expr]]:
    """Ways to write the formula as one side minus another, with one of the steepest terms alone on one side."""
    where, points = goal.region, samples(goal.region, goal.expr)
    parts = terms(where, goal.simple, goal.free)
    steepest = max((term.nonvanishing.size for term in parts), default=0)
    for term in parts[:4]:
        if _is_steep(term.nonvanishing) and 2 * term.nonvanishing.size > steepest:
            alone = where.simplify(term.coefficient * term.functions)
            if signs(alone, points) == {1}:
                yield alone, where.simplify(alone - goal.simple)
            elif signs(alone, points) == {-1}:
                yield where.simplify(goal.simple - alone), where.simplify(-alone)
    if 4 <= len(parts) <= 6 and any(_is_steep(term.nonvanishing) for term in parts):  # a sum on each side
        summands = (term.coefficient * term.functions for term in parts)
        positive = where.simplify(add(*(summand for summand in summands if signs(summand, points) == {1})))
        yield positive, where.simplify(positive - goal.simple)
    if (written := written_sides(goal.expr)) and any(
        factor.power > 1 and functions_in(factor.base) for side in written for factor in where.factors(side)[1]
    ):
        yield written


def _prospect(goal: Goal) -> int:
    """How hard the goal is, or will be after its best differentiation."""
    return min([difficulty(goal.region, goal.simple), *(form.difficulty for form in forms(goal))])


def logarithms(goal: Goal) -> Iterator[Move]:
    where, found = goal.region, []
    if _has_stubborn_function(goal.simple):
        return
    for larger, smaller in dict.fromkeys(_sides(goal)):
        with suppress(Unproved):
            if not holds_on_samples(where, larger > 0):
                continue
            if holds_on_samples(where, smaller > 0):
                rule = Apply("log", larger, smaller)
                is_plain = all(where.sign(side) == POSITIVE for side in (larger, smaller))
                found.append((not is_plain, _prospect(rule.premises(goal)[-1]), rule))
            elif not functions_in(smaller) and (split := settle_sign(where, smaller)):
                yield Move(split, cost=int(len(functions_in(goal.simple)) > 1 and difficulty(where, goal.simple) < 30))
    for rank, (_, prospect, rule) in enumerate(sorted(found, key=lambda option: option[:2])):
        yield Move(rule, cost=int(rank > 0 or prospect > _prospect(goal)))


def assumed_logarithms(goal: Goal) -> Iterator[Move]:
    """An assumption that compares two products of exponentials, in a claim that has none, is of use as their logs."""
    where = goal.region
    if any(node.op == "exp" for node in functions_in(goal.simple)):
        return
    for assumption in (one for one in where.assumptions if one.op != "!=" and not is_algebraic(one.gap)):
        sides = [where.simplify(side) for side in (assumption.left, assumption.right)]
        is_steep = any(node.op == "exp" for side in sides for node in functions_in(side))
        if is_steep and all(side.op != "add" and where.sign(side) == POSITIVE for side in sides):
            logged = assumption.map(lambda side: where.simplify(log(side)))
            larger, smaller = (logged.right, logged.left) if "<" in logged.op else (logged.left, logged.right)
            if not any(node.op == "exp" for node in functions_in(logged.gap)):
                rule = Assume(tuple(logged if one is assumption else one for one in where.assumptions))
                yield Move(rule, known=((where.goal(logged), Move(Apply("exp", larger, smaller))),))
                return


def _halves(where: Region, expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """`expr` as a part with the square root of a transcendental term, plus a part without."""
    ring = where.ring(expr)
    top, bottom = ring.quotient(expr)
    for generator in generators_in(ring, top):
        rooted = generator.unit * 2 == 1 and generator.atom.op != "exp" and functions_in(generator.atom)
        if rooted and (plain := coefficients(ring, top, generator).get(0)) is not None:
            plain = where.simplify(plain / ring.factored(bottom, ring.one))
            yield where.simplify(expr - plain), plain


def squares(goal: Goal) -> Iterator[Move]:
    where = goal.region
    for halves in _halves(where, goal.simple):
        for larger, other in (halves, halves[::-1]):
            if holds_on_samples(where, larger >= 0):
                if holds_on_samples(where, other <= 0):
                    yield Move(Apply("square", larger, -other))
                elif not where.sign(other):
                    yield Move(Cases(other >= 0), cost=1)


def as_written(goal: Goal) -> Iterator[Move]:
    """Squaring a root, or taking the logarithms of two exponentials, at once keeps the author's grouping."""
    if (sides := written_sides(goal.expr)) and goal.op in (">=", ">"):
        is_rooted = any(side.op == "sqrt" and len(functions_in(side)) > 1 for side in sides)
        if is_rooted and all(holds_on_samples(goal.region, side >= 0) for side in sides):
            yield Move(Apply("square", *sides))
        if all(map(_is_exponential, sides)) and all(goal.region.sign(side) == POSITIVE for side in sides):
            yield Move(Apply("log", *sides))


def _is_exponential(expr: Expr) -> bool:
    if expr.op in ("mul", "div"):
        return any(map(_is_exponential, expr.args))
    return bool(expr.free) and (expr.op == "exp" or (expr.op == "pow" and bool(expr.args[1].free)))

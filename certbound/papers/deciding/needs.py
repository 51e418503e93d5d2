"""The least that an open step still needs: the step, with what its two sides share taken out."""

from fractions import Fraction

from certbound.formula import Expr, num, var
from certbound.papers.deciding.shapes import is_nonnegative, negated, number_and_rest, summands
from certbound.papers.printing import pretty
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import body_at
from certbound.trusted.formulas.expr import add, mul


def remaining(goal: Expr, meaning: Meaning) -> str:
    """A fact that is enough for `goal`."""
    if goal.op not in ("<", "<=", "=="):
        return pretty(goal)
    left, right = cancelled(goal, meaning)
    (a, first), (b, second) = number_and_rest(left), number_and_rest(right)
    if a == b and a > 0 and first.op == second.op and first.args:
        if first.op in ("exp", "sqrt", "log"):
            return remaining(goal.with_args(first.args[0], second.args[0]), meaning)
        if first.op == "pow" and first.args[1] is second.args[1] and goal.op == "==":
            return remaining(goal.with_args(first.args[0], second.args[0]), meaning)
        shared = [x for x in first.args if x in second.args and (goal.op == "==" or is_nonnegative(x))]
        if first.op == "mul" and shared and goal.op != "<":
            rests = [[*side.args] for side in (first, second)]
            for rest in rests:
                rest.remove(shared[0])
            return remaining(goal.with_args(*(mul(*rest) for rest in rests)), meaning)
    is_alike = first.op == second.op in ("total", "sup", "inf") and first.args[1] is second.args[1] and a == b > 0
    if is_alike and goal.op != "<" and first.args[1].op != "law" and first.binds not in second.free:
        inside = goal.with_args(first.args[0], body_at(second, var(str(first.binds))))
        return f"{remaining(inside, meaning)} for each {pretty(str(first.binds))}"
    return pretty(goal.with_args(left, right))


def cancelled(goal: Expr, meaning: Meaning) -> tuple[Expr, Expr]:
    """The two sides without the terms that cancel. If any did, each term goes to the side on which it is positive."""
    parts = [*summands(goal.args[0], False), *map(negated, summands(goal.args[1], False))]
    weights: dict[object, tuple[Fraction, Expr]] = {}
    for number, rest in map(number_and_rest, parts):
        earlier, first = weights.get(meaning.key(rest), (Fraction(0), rest))
        weights[meaning.key(rest)] = earlier + number, first
    if len(weights) == len(parts):
        return goal.args[0], goal.args[1]
    sides = [
        [_scaled(sign * weight, rest) for weight, rest in weights.values() if sign * weight > 0] for sign in (1, -1)
    ]
    return add(*sides[0]), add(*sides[1])


def _scaled(weight: Fraction, term: Expr) -> Expr:
    return (
        term
        if weight == 1
        else num(weight)
        if term is num(1)
        else mul(weight, *(term.args if term.op == "mul" else [term]))
    )

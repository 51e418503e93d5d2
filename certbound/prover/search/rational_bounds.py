"""Moves that trade every logarithm for a Padé bound, which agrees with it to high order where its argument is 1."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from certbound.formula import ONE, Expr, log, mul, num
from certbound.prover.search.goal_features import Move, functions_in, holds_on_samples, terms
from certbound.prover.search.sampling import samples, signs
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.rules import Compare

# Each is at least log(x) for all x > 0. That is proved afresh wherever one is used.
_ABOVE_LOG: tuple[Callable[[Expr], Expr], ...] = (
    lambda x: (x - 1) * (x + 5) / (4 * x + 2),
    lambda x: (x - 1) * (x**2 + 19 * x + 10) / (9 * x**2 + 18 * x + 3),
)
_MOST_GROUPS = 3


def _groups(goal: Goal) -> list[tuple[Expr, Expr]]:
    """Pairs (c, x) such that the formula is algebraic but for the terms c*log(x); none if it is of another kind."""
    where, found = goal.region, dict[Expr, list[tuple[Expr, Fraction]]]()
    for term in terms(where, goal.simple, goal.free):
        if term.functions is ONE:
            continue
        if term.functions.op != "log" or functions_in(term.functions.args[0]):
            return []
        ratios = ((first, where.simplify(term.coefficient / first)) for first in found)
        first, ratio = next(((a, r) for a, r in ratios if r.op == "num" and abs(r.label) == 1), (term.coefficient, ONE))
        found.setdefault(first, []).append((term.functions.args[0], ratio.label))
    return [(c, where.simplify(mul(*(x ** num(power) for x, power in parts)))) for c, parts in found.items()]


def pade_bounds(goal: Goal) -> Iterator[Move]:
    where, groups = goal.region, _groups(goal)
    points = samples(where, goal.expr)
    if len(goal.simple.free) < 2 or not 0 < len(groups) <= _MOST_GROUPS:
        return
    for above in _ABOVE_LOG:
        chain = [goal.simple]
        for c, x in groups:
            bound = -above(1 / x) if 1 in signs(c, points) else above(x)
            chain.append(where.simplify(chain[-1] - c * (log(x) - bound)))
        if all(len(signs(c, points)) == 1 for c, _ in groups) and holds_on_samples(where, chain[-1] >= 0):
            move = Move(Compare(chain[-1]))
            for smaller in reversed(chain[1:-1]):
                move = Move(Compare(smaller), then=(move,))
            yield move
            return

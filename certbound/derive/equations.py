"""Suggested solutions of equations, and values of sums and integrals. They may be spurious or incomplete."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from flint import arb

from certbound.formula import Expr, mul, precision
from certbound.prover.search.sampling import has_totals, samples, value_at
from certbound.prover.search.solving import roots
from certbound.prover.search.summing import estimates
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.sum_rules import Estimate

Solver = Callable[[Region, Expr, str], Sequence[Expr]]


def simplified(where: Region, formulas: Iterable[Expr]) -> list[Expr]:
    """The distinct normal forms of those formulas that have one."""
    found = []
    for formula in formulas:
        with suppress(Unproved):
            found.append(where.simplify(formula))
    return list(dict.fromkeys(found))


def factors(where: Region, expr: Expr) -> list[Expr]:
    """The factors of the numerator."""
    with suppress(Unproved):
        return [factor.base for factor in where.factors(expr)[1] if factor.power > 0]
    return []


def solve_quickly(where: Region, expr: Expr, name: str) -> Sequence[Expr]:
    return roots(where, mul(*factors(where, expr)), name)


def solve_with_sympy(where: Region, expr: Expr, name: str) -> Sequence[Expr]:
    from certbound.derive.suggestions import solutions

    return simplified(where, [*solve_quickly(where, expr, name), *solutions(where, expr, name)])


def evaluations(expr: Expr, where: Region) -> Iterator[Expr]:
    """The normal form, with each sum and integral replaced by a value that one of the prover's rules gives it."""
    goal = Goal(where, expr, "==")
    if not has_totals(goal.simple):
        yield goal.simple
        return
    for rule in (move.rule for move in estimates(goal)):
        with suppress(Unproved):
            if (
                isinstance(rule, Estimate)
                and rule.op == "=="
                and agree(where, rule.total, value := rule.value(goal)[1])
            ):
                yield from evaluations(goal.simple.replace({rule.total: value}), where)


def agree(where: Region, expr: Expr, value: Expr) -> bool:
    """Whether `value` matches `expr` at those of a few points at which that can be computed."""
    with precision(64):
        pairs = ((value_at(expr, point), value_at(value, point)) for point in samples(where, expr - value)[::3])
        return all(left is None or (right is not None and arb(left).overlaps(arb(right))) for left, right in pairs)

"""What the search does with formulas: it puts equations to SymPy, and values in place of sums and integrals."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from flint import arb

from certbound.formula import Expr, precision
from certbound.prover.search.asking_sympy import solutions
from certbound.prover.search.goal_features import functions_in
from certbound.prover.search.sampling import has_totals, samples, value_at
from certbound.prover.search.totals.moves import exact_values
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.sum_rules import Estimate

_INVERTIBLE = {"exp", "log", "sin", "cos", "atan"}


def normal_forms(where: Region, formulas: Iterable[Expr]) -> list[Expr]:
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


def zeros(where: Region, expr: Expr, name: str, thorough: bool = False) -> list[Expr]:
    """SymPy's solutions. Unless `thorough`, it is spared the factors that mix functions, on which it is slow."""
    equations = [part for part in factors(where, expr) if name in part.free and (thorough or _is_plain(part, name))]
    return normal_forms(where, (root for equation in equations for root in solutions(where, equation, name)))


def _is_plain(equation: Expr, name: str) -> bool:
    """Whether the unknown occurs in no function, or only within functions of one kind."""
    functions = [node for node in functions_in(equation) if name in node.free]
    outermost = [node for node in functions if not any(node in other.args[0].subterms() for other in functions)]
    elsewhere = name in equation.replace(dict.fromkeys(outermost, Expr("pi"))).free
    kinds = {node.op for node in outermost}
    return not functions or (not elsewhere and len(kinds) == 1 and kinds <= _INVERTIBLE)


def evaluations(expr: Expr, where: Region) -> Iterator[Expr]:
    """The normal form, with each sum and integral replaced by a value that one of the prover's rules gives it."""
    goal = Goal(where, expr, "==")
    if not has_totals(goal.simple):
        yield goal.simple
        return
    for rule in (move.rule for move in exact_values(goal)):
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

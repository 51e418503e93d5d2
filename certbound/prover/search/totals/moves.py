"""The order in which the moves for sums and integrals are tried: exact ones first, and slow ones last."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, permutations

from certbound.formula import ZERO, Expr, NotDifferentiable, Relation
from certbound.prover.search.budget import spend
from certbound.prover.search.derived import Assume
from certbound.prover.search.goal_features import Move, holds_on_samples, is_plausible
from certbound.prover.search.sampling import has_totals
from certbound.prover.search.totals import classical, majorants, primitives, ranges
from certbound.prover.search.totals.site import Site, sites
from certbound.trusted.inequalities.classical import Taylor
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.sum_rules import Estimate, Termwise

_MOST_STEPS, _MOST_MOVES = 3, 14
_patiently = partial(primitives.suggested, patient=True)


def _each(site: Site, *kinds: Callable[[Site], Iterator[Move]]) -> Iterator[Move]:
    for propose in kinds:
        with suppress(Unproved, NotDifferentiable):
            yield from propose(site)


def _by_both_signs(goal: Goal) -> Iterator[Move]:
    """A bound on the size of a total is two bounds on the total."""
    for size in (node for node in goal.simple.outer_subterms() if node.op == "Abs" and has_totals(node)):
        bounds = (Relation(goal.simple.replace({size: x}), goal.op, ZERO) for x in (size.args[0], -size.args[0]))
        likely = [bound for bound in bounds if holds_on_samples(goal.region, bound)]
        yield from [Move(Assume((*goal.region.assumptions, *likely)))] if likely else []


def _by_its_sign(site: Site) -> Iterator[Move]:
    if site.goal.op == ">=" and site.where.simplify(site.goal.simple.replace({site.total: ZERO})) is ZERO:
        yield Move(Termwise(site.total, site.op))


def known_totals(goal: Goal) -> Iterator[Move]:
    site = sites(goal)[0]
    yield from _each(site, _by_its_sign, ranges.at_kinks, classical.values, classical.remainders)
    yield from _by_both_signs(goal)


def tails(goal: Goal) -> Iterator[Move]:
    return _each(sites(goal)[0], classical.parts)


def estimates(goal: Goal) -> Iterator[Move]:
    site = sites(goal)[0]
    for one, other in permutations(sites(goal)[:2], 2):
        yield from _each(one, partial(ranges.together, other=other))
    yield from _each(site, primitives.from_the_claim, classical.from_the_bound, ranges.fixed_factors)
    yield from _each(site, ranges.plainer_variables, primitives.by_decay)
    # A wider total is then a number. A strict bound is often that very number, which balls cannot confirm.
    if is_plain := site.op == "<=" and goal.op == ">=" and site.body.free == {site.name}:
        yield from _each(site, ranges.wider)
    yield from _each(site, primitives.suggested)
    if site.op == "==" or (site.op == ">=" and site.is_sum):
        yield from _each(site, majorants.linearity if site.op == "==" else ranges.one_term)
    if site.op != "==" and goal.simple.free:
        yield from () if is_plain else _each(site, ranges.wider)
        yield from _each(site, primitives.at_the_ends, majorants.comparisons, majorants.linearity)
        yield from _each(site, partial(ranges.integral_tests, curve=site.body) if site.is_sum else ranges.one_term)


def slow_primitives(goal: Goal) -> Iterator[Move]:
    return _each(sites(goal)[0], _patiently)


def exact_values(goal: Goal) -> Iterator[Move]:
    """Moves that lead towards a closed form of the first total, and never back."""
    yield from _each(sites(goal)[0], ranges.at_kinks, classical.values, ranges.fixed_factors)
    yield from _each(sites(goal)[0], ranges.plainer_variables, primitives.suggested, majorants.linearity, _patiently)


def lower_bounds(where: Region, expr: Expr, name: str, steps: int = _MOST_STEPS) -> Iterator[Expr]:
    """Formulas that seem to be at most `expr`, in which no total depends on `name`."""
    goal = Goal(where, expr, ">=")
    if not any(name in site.total.free for site in sites(goal)):
        yield goal.simple
        return
    for move in islice(chain(known_totals(goal), tails(goal), estimates(goal)), _MOST_MOVES if steps else 0):
        if isinstance(rule := move.rule, Estimate) and not (isinstance(rule, Taylor) or move.cost or move.then):
            spend(5)
            with suppress(Unproved):
                needs, value = rule.value(goal)
                if all(map(is_plausible, [*needs, *where.defines(value)])):
                    yield from lower_bounds(where, goal.simple.replace({rule.total: value}), name, steps - 1)

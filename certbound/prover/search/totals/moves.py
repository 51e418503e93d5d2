"""The order in which the moves for sums and integrals are tried: exact ones first, and slow ones last."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from certbound.formula import ZERO, NotDifferentiable, Relation
from certbound.prover.search.goal_features import Move
from certbound.prover.search.sampling import has_totals
from certbound.prover.search.totals import classical, majorants, primitives, ranges
from certbound.prover.search.totals.site import Site, sites
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Assume

_patiently = partial(primitives.suggested, patient=True)


def _each(site: Site, *kinds: Callable[[Site], Iterator[Move]]) -> Iterator[Move]:
    for propose in kinds:
        with suppress(Unproved, NotDifferentiable):
            yield from propose(site)


def _by_both_signs(goal: Goal) -> Iterator[Move]:
    """A bound on the size of a total is two bounds on the total."""
    for size in (node for node in goal.simple.outer_subterms() if node.op == "Abs" and has_totals(node)):
        bounds = (Relation(goal.simple.replace({size: side * size.args[0]}), goal.op, ZERO) for side in (1, -1))
        yield Move(Assume((*goal.region.assumptions, *bounds)))


def known_totals(goal: Goal) -> Iterator[Move]:
    site = sites(goal)[0]
    yield from _each(site, ranges.at_kinks, classical.values, classical.remainders)
    yield from _by_both_signs(goal)


def estimates(goal: Goal) -> Iterator[Move]:
    site = sites(goal)[0]
    for one, other in permutations(sites(goal)[:2], 2):
        yield from _each(one, partial(ranges.together, other=other))
    yield from _each(site, primitives.from_the_claim, classical.parts, ranges.fixed_factors)
    yield from _each(site, ranges.plainer_variables, primitives.suggested)
    if site.op == "==" or (site.op == ">=" and site.is_sum):
        yield from _each(site, majorants.linearity if site.op == "==" else ranges.one_term)
    if site.op != "==" and goal.simple.free:
        yield from _each(site, ranges.wider, primitives.at_the_ends, majorants.comparisons, majorants.linearity)
        yield from _each(site, partial(ranges.integral_tests, curve=site.body) if site.is_sum else ranges.one_term)


def slow_primitives(goal: Goal) -> Iterator[Move]:
    return _each(sites(goal)[0], _patiently)


def exact_values(goal: Goal) -> Iterator[Move]:
    """Moves that lead towards a closed form of the first total, and never back."""
    yield from _each(sites(goal)[0], ranges.at_kinks, classical.values, ranges.fixed_factors)
    yield from _each(sites(goal)[0], ranges.plainer_variables, primitives.suggested, majorants.linearity, _patiently)

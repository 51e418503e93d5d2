"""A step tried with the properties that its paper names, such as convexity. A proof lists each as a condition."""

from collections.abc import Sequence
from dataclasses import replace

from certbound.formula import Expr
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.properties.arrays import (
    of_coordinates,
    of_dimensions,
    of_matrices,
    of_projections,
    of_weighted_norms,
)
from certbound.papers.deciding.properties.chance import of_conditioning, of_independence
from certbound.papers.deciding.properties.consequence import Consequence
from certbound.papers.deciding.properties.curves import of_curves
from certbound.papers.reading.context import Fact, Standing
from certbound.papers.reading.properties import Property, Quality

_MOST_CONSEQUENCES = 24


def consequences(claims: Sequence[Expr], task: Task) -> list[Consequence]:
    """`claims` are one step, with more or fewer of its definitions written out."""
    found: list[Consequence] = []
    for claim in dict.fromkeys(claims):
        parts = [*claim.subterms()]  # the claim itself comes last
        found += [*of_coordinates(parts, task.sorts), *of_dimensions(parts), *of_conditioning(parts)]
        found += [*of_projections(parts), *of_matrices(parts, task), *of_weighted_norms(parts, task.sorts)]
        found += of_independence(parts, task.sorts) if Property(Quality.INDEPENDENT) in task.properties else ()
        found += of_curves(parts, task)
    return [*dict.fromkeys(found)][:_MOST_CONSEQUENCES]


def supposing(task: Task, claims: Sequence[Expr], supposed: Sequence[Consequence]) -> Task:
    bound = frozenset(str(part.binds) for claim in claims for part in claim.subterms() if part.binds)
    facts = (Fact(x, Standing.ASSUMED, bound & x.free, expands, pinned=x.free - bound) for x, _, expands in supposed)
    return replace(task, facts=(*task.facts, *facts), work=2 * task.work)


def as_conditions(found: Finding, task: Task, supposed: Sequence[Consequence]) -> Finding:
    """`found` was proved for `supposing(task, ...)`."""
    own = len(task.facts)
    conditions = [text for at in found.facts if at >= own for text in supposed[at - own].conditions]
    facts, widened = ([at for at in places if at < own] for places in (found.facts, found.widened))
    return replace(found, facts=facts, widened=widened, conditions=[*dict.fromkeys(conditions + found.conditions)])

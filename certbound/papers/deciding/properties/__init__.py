"""A step tried with the properties that its paper names, such as convexity. A proof lists each as a condition."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certbound.errors import InputError
from certbound.formula import Expr
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.properties.arrays import (
    of_coordinates,
    of_dimensions,
    of_matrices,
    of_projections,
    of_weighted_norms,
)
from certbound.papers.deciding.properties.chance import of_conditioning, of_independence, of_one_law
from certbound.papers.deciding.properties.consequence import Consequence
from certbound.papers.deciding.properties.curves import of_curves
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.unfolding import thorough
from certbound.papers.reading.context import Fact, Standing

_MOST_CONSEQUENCES = 24
_SOURCES = (
    of_coordinates, of_dimensions, of_conditioning, of_projections, of_matrices, of_weighted_norms, of_independence,
    of_one_law, of_curves,
)  # fmt: skip


def consequences(claims: Sequence[Expr], task: Task) -> list[Consequence]:
    """`claims` are one step, with more or fewer of its definitions written out."""
    found: list[Consequence] = []
    for claim in dict.fromkeys(claims):
        parts = [*claim.subterms()]  # the claim itself comes last
        found += (each for source in _SOURCES for each in source(parts, task))
    likely = (x for x in dict.fromkeys(found) if not (x.is_a_guess and _fails_by_definition(x.claim, task)))
    return [*islice(likely, _MOST_CONSEQUENCES)]


def _fails_by_definition(claim: Expr, task: Task) -> bool:
    while claim.op == "implies":
        claim = claim.args[1]
    with suppress(InputError):
        return Question(claim, task, thorough()[-1], euclidean=True).fails_somewhere
    return True


def supposing(task: Task, claims: Sequence[Expr], supposed: Sequence[Consequence]) -> Task:
    bound = frozenset(str(part.binds) for claim in claims for part in claim.subterms() if part.binds)
    facts = (Fact(x, Standing.ASSUMED, bound & x.free, expands, pinned=x.free - bound) for x, _, expands, _ in supposed)
    return replace(task, facts=(*task.facts, *facts), work=2 * task.work)


def as_conditions(found: Finding, task: Task, supposed: Sequence[Consequence]) -> Finding | None:
    """`found` was proved for `supposing(task, ...)`. None if it lists nothing that was supposed."""
    own = len(task.facts)
    conditions = [text for at in found.facts if at >= own for text in supposed[at - own].conditions]
    facts, widened = ([at for at in places if at < own] for places in (found.facts, found.widened))
    listed = [*dict.fromkeys(conditions + found.conditions)]
    return replace(found, facts=facts, widened=widened, conditions=listed) if conditions else None

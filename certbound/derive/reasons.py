"""Ways to show that a claim holds on one side of an edge, as links for the checker, and what to call each step."""

from collections.abc import Iterator

from certbound.formula import Relation, variables
from certbound.trusted.constants.problem import Locus, Problem
from certbound.trusted.constants.replay import Link

Steps = list[tuple[str, Link]]  # each link after its purpose; one without is not shown


def ways_to_hold(problem: Problem, edge: Relation) -> Iterator[Steps]:
    at_edge = problem.fixed_at(problem.unknown, edge.right).claims
    if problem.is_optimum:
        yield [("The bound holds everywhere", Link(at_edge, problem.assumptions))]
        return
    if problem.quantified:
        yield [step for step in _from_the_edge(problem, edge, at_edge) if step[1].claims]
    yield [(f"The claim holds if {edge}", Link(problem.claims, (*problem.assumptions, edge)))]


def _from_the_edge(problem: Problem, edge: Relation, at_edge: tuple[Relation, ...]) -> Steps:
    """The claims at the edge alone, and that moving away from it only helps."""
    given, (gap, least) = (*problem.assumptions, edge), variables("gap least")
    free = tuple(relation for relation in problem.assumptions if problem.unknown not in relation.free)
    ranges = tuple(one.subs({problem.unknown: edge.right}) for one in problem.ranges if one not in free)
    wider, met, lemmas = [], [], Steps()
    for claim, tight in zip(problem.claims, at_edge, strict=True):
        if problem.unknown not in claim.free:
            met.append(claim)
            continue
        values, holds = {"gap": claim.gap, "least": tight.gap}, gap > 0 if claim.strict else gap >= 0
        premises = (gap > least, least >= 0) if edge.strict else (gap >= least, holds.subs({"gap": least}))
        wider.append(premises[0].subs(values))
        met.append(tight.gap >= 0 if edge.strict else tight)
        lemmas.append(("", Link((holds,), premises, (*values.items(),))))
    outcome = "holds, or is an equality" if edge.strict else "holds"
    return [
        (f"The range is no wider if {edge} than at the edge", Link(ranges, given)),
        (f"It has more room if {edge} than at the edge", Link(tuple(wider), given)),
        (f"At {edge.left} = {edge.right} it {outcome}", Link(tuple(met), (*free, *ranges))),
        *lemmas,
    ]


def purposes_of_failing(problem: Problem, locus: Locus, beyond: str = "") -> list[str]:
    """For the plan that shows the claim false on the locus, whenever `beyond` holds."""
    values = ", ".join(f"{name} = {value}" for name, value in locus.items())
    condition = beyond and f" if {beyond}"
    if problem.is_path(locus):
        place = f" at {values} for large {problem.far}"
        return [f"The assumptions hold{place}", f"The claim fails{place}{condition}, by the sign of the leading term"]
    place = values and f" at {values}"
    if problem.is_optimum and beyond:
        return [f"It is reached{place}"]
    return [f"The assumptions hold{place}", f"The claim fails{place}{condition}"]


def purpose_of(link: Link) -> str:
    use = ", ".join(f"{name} = {value}" for name, value in link.values)
    return f"A lemma, for {use}" if use else "A step"

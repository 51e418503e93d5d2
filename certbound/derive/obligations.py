"""What the prover must show for a formula to be the edge. Trusted.

Each function yields alternative plans. Once all the obligations of any one plan are proved, so is its statement.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from certbound.derive.eventually import measures
from certbound.derive.problem import Locus, Problem, names_in
from certbound.formula import ZERO, Expr, Relation, domain_conditions
from certbound.trusted.formulas.domain import is_integer
from certbound.trusted.inequalities.goals import Region, region


@dataclass(frozen=True)
class Obligation:
    purpose: str
    claims: tuple[Relation, ...]
    assumptions: tuple[Relation, ...]


Plan = list[Obligation]


def holding(problem: Problem, edge: Relation) -> Iterator[Plan]:
    """The claims hold wherever the assumptions and `edge`, which is `unknown op value`, do."""
    value = edge.right
    free = tuple(relation for relation in problem.assumptions if problem.unknown not in relation.free)
    at_edge = problem.fixed_at(problem.unknown, value).claims
    if problem.objective is not None:
        yield [Obligation("The bound holds everywhere", at_edge, free)]
        return
    # An assumption excludes the points at which it is undefined, so the edge must not be allowed to do that.
    defined = _plan("The edge is a real number", _definedness([value]), problem.standing)
    given = (*problem.assumptions, edge)
    if problem.quantified:
        # Prove the claims at the edge alone, and that moving away from it only helps.
        ranges = tuple(r.subs({problem.unknown: value}) for r in problem.ranges if r not in free)
        moved = [
            (claim, tight)
            for claim, tight in zip(problem.claims, at_edge, strict=True)
            if problem.unknown in claim.free
        ]
        wider = tuple(Relation(claim.gap, ">" if edge.strict else ">=", tight.gap) for claim, tight in moved)
        met = tuple(claim.gap >= 0 if edge.strict and claim not in problem.claims else claim for claim in at_edge)
        outcome = "holds, or is an equality" if edge.strict else "holds"
        yield [
            *defined,
            *_plan(f"The range is no wider if {edge} than at the edge", ranges, given),
            *_plan(f"It has more room if {edge} than at the edge", wider, given),
            Obligation(f"At {edge.left} = {value} it {outcome}", met, (*free, *ranges)),
        ]
    yield [*defined, Obligation(f"The claim holds if {edge}", problem.claims, given)]


def attaining(problem: Problem, bound: Relation, locus: Locus) -> Iterator[Plan]:
    """The locus is a point of the range, and `bound`, a relation in the quantified variables, holds at it."""
    if not problem.is_path(locus) and _is_whole(problem, locus):
        claims = (*_membership(problem, locus), bound.subs(locus))
        yield [Obligation(f"It is reached {_describe(problem, locus)}", claims, problem.standing)]


def failing(problem: Problem, beyond: tuple[Relation, ...], locus: Locus) -> Iterator[Plan]:
    """Wherever the standing assumptions and `beyond` hold, some claim is false or undefined on the locus."""
    if not _is_whole(problem, locus):
        return
    given = (*problem.standing, *beyond)
    where, place = region(given, problem.integers), _describe(problem, locus)
    member = _membership(problem, locus)
    inside = _eventually_true(where, member, problem.far) if problem.is_path(locus) else member
    if inside is None:
        return
    allowed = _plan(f"The assumptions hold {place}", inside, given)
    purpose = " ".join(filter(None, ["The claim fails", place, *(f"if {relation}" for relation in beyond)]))
    for claim in (claim.subs(locus) for claim in problem.claims):
        if problem.far in claim.free:
            for measure in measures(where, claim, problem.far):
                yield [*allowed, Obligation(f"{purpose}, by the sign of the leading term", (measure < 0,), given)]
        else:
            needs = (need for need in problem.needs(claim.gap) if not where.goal(need).is_evident())
            yield [*allowed, Obligation(purpose, (claim.negated(),), (*given, *needs))]


def _plan(purpose: str, claims: tuple[Relation, ...], assumptions: tuple[Relation, ...]) -> Plan:
    return [Obligation(purpose, claims, assumptions)] if claims else []


def _definedness(formulas: Iterable[Expr]) -> tuple[Relation, ...]:
    """The prover shows that a claim is defined, even one that says nothing else."""
    return tuple(formula.eq(formula) for formula in formulas if formula.op not in ("num", "var"))


def _is_whole(problem: Problem, locus: Locus) -> bool:
    """Whether the locus gives each quantified variable a value, and a whole one to each integer."""
    complete = locus.keys() == set(problem.quantified) and names_in(*locus.values()).isdisjoint(locus)
    whole = problem.integers | {problem.far}
    return complete and all(is_integer(locus[name], whole) for name in problem.integers & locus.keys())


def _membership(problem: Problem, locus: Locus) -> tuple[Relation, ...]:
    return (*_definedness(locus.values()), *(relation.subs(locus) for relation in problem.ranges))


def _eventually_true(where: Region, relations: Iterable[Relation], far: str) -> tuple[Relation, ...] | None:
    """Relations free of `far` that make these defined and true for all large `far`."""
    found = []
    for whole in relations:
        if far in whole.free and any(node.binds for node in whole.gap.subterms()):
            return None
        needs = [need.relation for need in domain_conditions(whole.gap)] if far in whole.free else []
        for relation in [*needs, whole]:
            if far not in relation.free:
                found.append(relation)
            elif relation.left is not relation.right or "=" not in relation.op or relation.op == "!=":
                measure = next(measures(where, relation, far), None)
                if measure is None or (measure is not ZERO and relation.op == "=="):
                    return None
                op = relation.op.replace("<", ">")
                found.append(Relation(measure, op if measure is ZERO else op.replace(">=", ">"), ZERO))
    return tuple(dict.fromkeys(r for r in found if not _is_plain_truth(r)))


def _is_plain_truth(relation: Relation) -> bool:
    return not relation.free and not domain_conditions(relation.gap) and region(()).goal(relation).is_evident()


def _describe(problem: Problem, locus: Locus) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in locus.items())
    return f"at {values} for large {problem.far}" if problem.is_path(locus) else values and f"at {values}"

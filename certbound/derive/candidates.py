"""The search for an edge: which side the claim holds on, where it is tight, and formulas for it. Nothing is trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import chain
from random import Random

from flint import arb, fmpq

from certbound.derive.formulas import evaluations, normal_forms, zeros
from certbound.derive.numeric_estimate import Estimate, Probe
from certbound.derive.special_points import (
    SpecialPoints,
    clipped,
    complexity,
    edges,
    loci,
    plain_points,
    pointwise_edges,
    recognise,
    stationary_points,
)
from certbound.errors import CertboundError
from certbound.formula import Expr, Relation, enclose, num, oo, precision, var
from certbound.prover.search.primitives_at_infinity import primitive_choices
from certbound.prover.search.sampling import Choice, Numbers, has_totals, midpoint, sampler, value_at
from certbound.trusted.constants.problem import Locus, Problem, names_in
from certbound.trusted.constants.sign_at_infinity import Far
from certbound.trusted.formulas.balls import to_number
from certbound.trusted.formulas.domain import is_infinite, necessities
from certbound.trusted.inequalities.asymptotics import limit
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.witness import Point

_RANDOM_POINTS = 80
_MOST_TIGHT_LOCI = 12
_LOCI_PER_VALUE = 4
_EXTREME = 2**100


class NoEdge(CertboundError):
    """The search saw nothing that looks like an edge; the message says what it saw."""


@dataclass
class Candidate:
    """A formula for the edge, and places at which the claim should fail beyond it."""

    value: Expr
    loci: list[Locus] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    side: int  # 1 if the claim holds above the edge, -1 if below
    candidates: list[Candidate]
    estimate: Fraction | None = None  # of the edge, if it is a finite number
    worst: Sequence[Locus] = ()  # places at which the claim fails just beyond the estimate


def endless(side: int) -> Expr:
    """The edge of a claim that holds for no value."""
    return oo if side > 0 else -oo


def search(problem: Problem, thorough: bool, at: Point | None = None) -> Findings:
    """With the parameters as in `at`, or else at typical values."""
    where = region(problem.assumptions, problem.integers)
    claims = tuple(claim.map(partial(_evaluated, where)) for claim in problem.claims)
    problem = replace(problem, claims=claims)
    slow = any(node.op == "Integral" or node is oo for claim in problem.claims for node in claim.gap.subterms())
    with precision(96 if slow else 768):
        return _Search(problem, thorough, slow, at or {}).run()


def _evaluated(where: Region, expr: Expr) -> Expr:
    with suppress(Unproved):
        return next(evaluations(expr, where), expr) if has_totals(expr) else expr
    return expr


class _Search:
    def __init__(self, problem: Problem, thorough: bool, slow: bool, at: Point) -> None:
        self.problem, self.thorough, self.random = problem, thorough, Random(0)
        self.where = region(problem.assumptions, problem.integers)
        self.standing = region(problem.standing, problem.integers)
        needs = necessities(*(claim.gap for claim in problem.claims))
        self.outer = [*problem.standing, *(need for need in needs if need.free.isdisjoint(problem.quantified))]
        self.inner = [relation for relation in problem.ranges if problem.unknown not in relation.free]
        self.known = {**self._typical_values(), problem.far: fmpq(2 ** (16 if slow else 64))}
        self.known |= {name: to_number(midpoint(enclose(at[name]))) for name in problem.parameters if name in at}
        self.parameters = {name: self.known[name] for name in problem.parameters}
        self.tolerance = arb(2) ** (-60 if slow else -80 if problem.quantified else -180)
        self.cloud_size = _RANDOM_POINTS * len(problem.quantified) // (8 if slow else 1)

    def _typical_values(self) -> Numbers:
        """For the parameters and the unknown: moderate, and in no special relation to each other."""
        problem, names = self.problem, (*self.problem.parameters, self.problem.unknown)
        source = sampler(region([*self.outer, *self.inner], problem.integers), frozenset(names))
        for attempt in range(400):
            choices = [Choice(self.random.gauss(0, 0.5 + attempt / 40)) for _ in source.axes]
            if found := source.realize(choices):
                return {name: to_number(midpoint(found[0][name])) for name in names}
        raise NoEdge("no values were found that satisfy the assumptions")

    def run(self) -> Findings:
        problem, whole = self.problem, self.problem.unknown in self.problem.integers
        fixed = {name: midpoint(value) for name, value in self.parameters.items()}
        source = sampler(region((r.subs(fixed) for r in self.inner), problem.integers), frozenset(problem.quantified))
        plans = ([Choice(self.random.gauss(0, 1 + n % 3)) for _ in source.axes] for n in range(self.cloud_size))
        cloud = [Probe({**self.parameters, **at[0]}, choices=plan) for plan in plans if (at := source.realize(plan))]
        special = {axis.name: plain_points(self.where, problem, axis.name) for axis in source.axes}
        side, estimate = self._orient([*cloud[:20], *self._probes(special)[:60]])
        for probe in cloud:
            estimate.visit(probe)
        estimate.climb(source)
        summit, special = estimate.worst, self._with_stationary_points(special)
        tight = self._tight(estimate, side, special)
        if summit and not tight:
            near = {name: [*marks, *self._recognised(name, summit)] for name, marks in special.items()}
            tight = self._tight(estimate, side, near)
        if estimate.hopeless:
            return Findings(side, [Candidate(endless(side), self._simplest(estimate.hopeless)[:_LOCI_PER_VALUE])])
        if estimate.worst is None:
            raise NoEdge(f"the claim held at every value of {problem.unknown} that was tried")
        edge = midpoint(estimate.edge)
        worst: Locus = {name: num(midpoint(estimate.worst.point[name])) for name in problem.quantified}
        if whole:
            return Findings(side, [Candidate(num(round(edge)), [*tight[:_LOCI_PER_VALUE], worst])])
        candidates = self._candidates(tight, side, estimate.edge)
        if problem.parameters:
            return Findings(side, candidates)
        for value in [] if candidates else [*recognise(float(edge), 1e-12, 1000)][:1]:
            places = [place for locus in tight[:2] for place in self._witnesses(locus, value, side)]
            candidates.append(Candidate(value, places))
        return Findings(side, candidates, edge, [*tight[:1], worst])

    def _tight(self, estimate: Estimate, side: int, special: SpecialPoints) -> list[Locus]:
        """The loci that reach the edge, after they have had the chance to move it."""
        probes = self._probes(special)
        for probe in probes:
            estimate.visit(probe)
        tight = []
        for path, error in ((False, self.tolerance * 2**8), (True, arb(1e-9))):
            step = 1 if self.problem.unknown in self.problem.integers else (abs(estimate.edge) + error) * error
            chosen = (probe for probe in probes if self.problem.is_path(probe.locus) == path)
            tight += estimate.failing(chosen, estimate.edge - side * step)
        return self._simplest(tight)

    def _simplest(self, probes: Sequence[Probe]) -> list[Locus]:
        found = (probe.locus for probe in probes if not probe.choices)
        return sorted(found, key=partial(complexity, self.problem))

    def _probes(self, special: SpecialPoints) -> list[Probe]:
        probes = [Probe(point, locus) for locus, point in loci(self.problem, special, self.inner, self.known)]
        self.random.shuffle(probes)  # so that few of them move the edge
        return probes

    def _orient(self, probes: Sequence[Probe]) -> tuple[int, Estimate]:
        """The side on which the claim holds, judged at the two ends of the unknown's range."""
        problem, unknown = self.problem, self.problem.unknown
        known = {**self.parameters, problem.far: fmpq(_EXTREME)}
        marks = [*edges(self.standing, problem, unknown), num(midpoint(self.known[unknown]))]
        values = [arb(point[unknown]).mid() for _, point in loci(problem, {unknown: marks}, self.outer, known)]
        low, high = min(values, default=arb(0)), max(values, default=arb(0))
        rising, falling = Estimate(problem, low, high, self.tolerance), Estimate(problem, high, low, self.tolerance)
        if problem.is_optimum:
            return (1, rising) if problem.claims[0].op == "<=" else (-1, falling)
        at_low, at_high = (len(rising.failing(probes, end)) for end in (low, high))
        if at_low == at_high:
            raise NoEdge(
                f"the claim {'fails' if at_low else 'holds'} at both ends of the range of {unknown}. If it changes in"
                f" between, add an assumption on {unknown} that leaves a single edge"
            )
        return (1, rising) if at_low > at_high else (-1, falling)

    def _with_stationary_points(self, special: SpecialPoints) -> SpecialPoints:
        problem = self.problem
        # Away from the ends, x**k is a power of a positive number, which the normal form can take apart.
        opened = (replace(r, op=r.op[0]) if r.op in ("<=", ">=") else r for r in self.inner)
        inside = self.where.given(*(r for r in opened if r.free.isdisjoint(problem.integers)))
        found = stationary_points(inside, problem, list(special), self.thorough)
        if len(special) == 1 and problem.parameters:
            for name, points in found.items():
                ends = edges(self.where, problem, name)
                points += clipped([*points, *ends[:1]], ends)
        return {name: list(dict.fromkeys([*marks, *found[name]])) for name, marks in special.items()}

    def _recognised(self, name: str, summit: Probe) -> list[Expr]:
        """Simple constants near one coordinate of the worst random point."""
        value = midpoint(summit.point[name])
        if name in self.problem.integers:
            return [num(value)] if abs(value) < 10**6 else []
        near = [*recognise(float(value), 1e-9, 1000), *recognise(float(value), 1e-3, 6)]
        return near[:1] if 1e-6 < abs(value) < 1e9 else []

    def _candidates(self, tight: Sequence[Locus], side: int, edge: arb) -> list[Candidate]:
        found: dict[Expr, Candidate] = {}
        for locus in tight[:_MOST_TIGHT_LOCI]:
            path = self.problem.is_path(locus)
            if path and (len(found) > 1 or any(len(c.loci) >= _LOCI_PER_VALUE for c in found.values())):
                break
            if (value := self._fitting(locus, side, edge)) is not None:
                found.setdefault(value, Candidate(value)).loci += self._witnesses(locus, value, side)
        return list(found.values())

    def _values(self, locus: Locus, side: int) -> Iterator[Expr]:
        """Values of the unknown at which the claim is tight on the locus."""
        problem, unknown = self.problem, self.problem.unknown
        coupled = [relation for relation in problem.ranges if unknown in relation.free]
        tight = [relation.subs(locus) for relation in (*problem.claims, *coupled)]
        for value in (formula.subs(locus) for formula in pointwise_edges(self.where, problem)):
            with suppress(Unproved):
                if problem.far in value.free:
                    yield limit(self.standing, value, problem.far, oo, -1)
                else:
                    yield self._normal(value)
        signs = [self._measures(relation) for relation in tight]
        leading = [found[0] for found in signs if found]
        if leading and unknown not in names_in(*leading) and problem.is_path(locus):
            yield endless(side)
        for measure in chain(*signs):
            yield from zeros(self.standing, _evaluated(self.standing, measure), unknown, self.thorough)

    def _measures(self, relation: Relation) -> list[Expr]:
        if (far := self.problem.far) not in relation.free:
            return [relation.gap]
        where = region(self.problem.standing, self.problem.integers | {far})
        for primitives in primitive_choices(where, relation.gap, far):
            with suppress(Unproved):
                if found := list(Far(where, far, primitives).measures(relation)):
                    return found
        return []

    def _normal(self, formula: Expr) -> Expr:
        """The normal form, unless that would write Min and Max in terms of Abs."""
        piecewise = any(node.op in ("Min", "Max") and node.free for node in formula.subterms())
        return formula if piecewise else next(iter(normal_forms(self.standing, [formula])), formula)

    def _fitting(self, locus: Locus, side: int, edge: arb) -> Expr | None:
        """The value that matches the estimate. A path may be short of its limit, so else the nearest past it."""
        past = {}
        for value in self._values(locus, side):
            if value is endless(side):
                return value
            is_fixed = value.free <= set(self.problem.parameters) and not is_infinite(value)
            if is_fixed and (number := value_at(value, self.parameters)) is not None:
                excess = side * (number - edge) / (abs(edge) + 1e-9)
                if abs(excess) < 1e-8:
                    return value
                if excess > 0 and self.problem.is_path(locus):
                    past[value] = float(excess)
        return min(past, key=past.__getitem__, default=None)

    def _witnesses(self, locus: Locus, value: Expr, side: int) -> list[Locus]:
        """A locus that follows the unknown may stop failing far from the edge, so also stay next to the edge."""
        unknown = self.problem.unknown
        if value in (oo, -oo) or not any(unknown in part.free for part in locus.values()):
            return [locus if self.problem.is_path(locus) else {name: self._normal(at) for name, at in locus.items()}]
        fixed = (value, value - 2 * side / var(self.problem.far))  # 2, for a locus that itself keeps 1/far away
        return [*({name: part.subs({unknown: at}) for name, part in locus.items()} for at in fixed), locus]

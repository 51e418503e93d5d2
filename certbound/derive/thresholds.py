"""The search for an edge and its proofs. What it returns is a proposal, for `trusted.constants` to confirm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from certbound.derive.attempt import Attempt
from certbound.derive.candidates import Candidate, Findings, NoEdge, endless, search
from certbound.derive.enclosures import narrowest
from certbound.derive.reasons import purposes_of_failing, ways_to_hold
from certbound.formula import Expr, Relation, holds, num
from certbound.prover.search.asking_sympy import simplest
from certbound.prover.search.primitives_at_infinity import primitive_choices
from certbound.trusted.constants.problem import Problem
from certbound.trusted.constants.replay import Link, plan
from certbound.trusted.constants.thresholds import (
    Barrier,
    Edge,
    Ends,
    Split,
    blocking,
    excluding,
    holding,
    meaningful,
    possible,
)
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.goals import region

_MOST_CANDIDATES = 3
_MOST_PIECES = 3


class EdgeSearch:
    def __init__(self, problem: Problem, attempt: Attempt, wanted: Expr | None = None) -> None:
        self.problem, self.attempt = problem, attempt
        self.wanted = wanted  # the formula for the edge, if only its proofs are sought
        self.guess: Expr | None = None  # the first candidate that was neither proved nor disproved
        self.reason = ""  # why there is no answer
        self._barriers: list[Barrier] = []  # those that were not the edge for all parameters

    def run(self) -> Edge | Split | None:
        problem, findings, tried = self.problem, None, set[Expr]()
        try:
            for thorough in (False, True):
                share = 0.6 if findings is None else 0.3
                findings = self.attempt.run(partial(search, problem, thorough), share) or findings
                if findings and (edge := self._first_confirmed(findings, tried)):
                    return edge
                if findings and problem.parameters and not thorough and (pieces := self._piecewise(findings.side)):
                    return pieces
                if self.guess is not None and not problem.parameters:
                    break
        except NoEdge as error:
            self.reason = f"No edge was found: {error}."
            return None
        if self.guess is not None:
            self.reason = "The prover could not confirm the search's guess."
        self.reason = self.reason or ("No formula for the value was found." if findings else "The time ran out.")
        return findings and narrowest(findings.estimate, partial(self._enclosed, findings), not problem.quantified)

    def _first_confirmed(self, findings: Findings, tried: set[Expr]) -> Edge | None:
        for candidate in [found for found in findings.candidates if found.value not in tried][:_MOST_CANDIDATES]:
            tried.add(candidate.value)
            neat = self._simplified(candidate)
            if edge := self._exact(neat, findings.side):
                return edge
            if (objection := self.attempt.objection) is None:
                self.guess = self.guess or neat.value
            elif not self.reason:
                self.reason = (
                    f"The search suggested {neat.value}, but that needs {objection.claim}. {objection.reason}"
                    " An assumption on a parameter or on the unknown, or a variable to cover, may be missing."
                )
        return None

    def _simplified(self, candidate: Candidate) -> Candidate:
        if self.wanted is not None:
            return replace(candidate, value=self.wanted)
        return self.attempt.run(partial(_simplified, self.problem, candidate), 0.25) or candidate

    def _barrier(self, side: int, candidate: Candidate) -> Barrier | None:
        problem, attempt = self.problem, self.attempt
        beyond = "" if is_infinite(candidate.value) else str(problem.edge(side, candidate.value).negated())
        for locus in candidate.loci:
            plain = Barrier(candidate.value, locus)
            sums = problem.is_path(locus) and any(node.binds for c in problem.claims for node in c.gap.subterms())
            for barrier in (attempt.run(partial(_with_primitives, problem, plain), 0.2) or []) if sums else [plain]:
                if attempt.establish(
                    partial(blocking, problem, side, barrier), 0.3, purposes_of_failing(problem, locus, beyond)
                ):
                    return barrier
        return None

    def _allows(self, *sides: Relation) -> bool:
        return self.attempt.prove([possible(self.problem, *sides)], self.attempt.seconds(0.4))

    def _holding(self, edge: Relation, share: float) -> tuple[Link, ...] | None:
        """Links by which the claim is proved to hold on that side of the edge."""
        problem, attempt, part = self.problem, self.attempt, self.attempt.part(share)
        for steps in ways_to_hold(problem, edge):
            purposes, links = zip(*steps, strict=True)
            lemmas = [one for link in links if link.values for one in plan(link.claims, link.given, frozenset())]
            attempt.prove([lemmas], part.seconds(0.2))  # they come last, and would be saved most of the time
            if attempt.prove([holding(problem, edge, links)], part.seconds(1), purposes):
                return links
        return None

    def _exact(self, candidate: Candidate, side: int) -> Edge | None:
        if is_infinite(candidate.value):
            return self._endless(side, candidate)
        if (barrier := self._barrier(side, candidate)) is None:
            return None
        cornered = not self._allows(self.problem.edge(side, barrier.value, strict=True))
        if cornered and (nowhere := self._endless(side, replace(candidate, value=endless(side)))):
            return nowhere
        if (edge := self._reached(side, [barrier])) is None:
            self._barriers.append(barrier)
        return edge

    def _endless(self, side: int, candidate: Candidate) -> Edge | None:
        defined = self.attempt.prove([meaningful(self.problem)], self.attempt.seconds(0.5))
        barrier = self._barrier(side, candidate) if defined else None
        return Edge(side, (barrier,)) if barrier else None

    def _reached(self, side: int, barriers: Sequence[Barrier]) -> Edge | None:
        """The edge, if the claim holds right up to the tightest of the barriers."""
        problem, attempt, edge = self.problem, self.attempt, Edge(side, tuple(barriers))
        never = ["It is never reached"] if problem.is_optimum else purposes_of_failing(problem, barriers[0].locus)
        is_excluded = partial(attempt.establish, partial(excluding, problem, edge.value, barriers[0]), 0.2, never)

        def working(strict: bool) -> Edge | None:
            bound = problem.edge(side, edge.value, strict)
            links = self._holding(bound, 0.75)
            return replace(edge, links=links, strict=strict) if links and self._allows(bound, bound.negated()) else None

        if problem.is_optimum:
            path = any(problem.is_path(barrier.locus) for barrier in barriers)
            return (found := working(False)) and replace(found, excluded=path and is_excluded())
        doubtful = any(part.strict for part in (*problem.claims, *problem.ranges) if problem.unknown in part.free)
        if doubtful and is_excluded():
            return (found := working(True)) and replace(found, excluded=True)
        if (found := working(False)) or attempt.objection is None:
            return found
        return (found := working(True)) and replace(found, excluded=is_excluded())

    def _enclosed(self, findings: Findings, ends: Ends, share: float) -> Edge | None:
        problem, side = self.problem, findings.side
        outer, inner = (num(Fraction(end)) for end in ends[::side])
        if not self._allows(problem.edge(side, inner), problem.edge(side, outer).negated()):
            return None
        barrier = self._barrier(side, Candidate(outer, list(findings.worst)))
        if barrier and (links := self._holding(problem.edge(side, inner), share)):
            return Edge(side, (barrier,), links, ends=ends)
        return None

    def _piecewise(self, side: int) -> Edge | Split | None:
        """Where no single candidate served all the parameters."""
        return self._joined(side) or self._by_cases()

    def _joined(self, side: int) -> Edge | None:
        """The worst of several formulas, each found at parameters where those before it were not enough."""
        problem, attempt, barriers = self.problem, self.attempt, self._barriers[:1]
        while 0 < len(barriers) < _MOST_PIECES and attempt.counterexamples:
            try:
                findings = attempt.run(partial(search, problem, False, attempt.counterexamples[0]), 0.3)
            except NoEdge:
                return None
            known = {barrier.value for barrier in barriers}
            fresh = map(self._simplified, (findings.candidates if findings else [])[:_MOST_CANDIDATES])
            found = (self._barrier(side, c) for c in fresh if c.value not in known and not is_infinite(c.value))
            if (barrier := next(filter(None, found), None)) is None:
                return None
            barriers.append(barrier)
            if (edge := self._reached(side, barriers)) or attempt.objection is None:
                return edge
        return None

    def _by_cases(self) -> Split | None:
        """At the closed end of a parameter's range, an optimum such as t = sqrt(a/b) may not exist."""
        problem, attempt = self.problem, self.attempt
        if (place := next(self._troublesome_ends(), None)) is None:
            return None
        closed, name, end = place
        inside = EdgeSearch(problem.opened(closed), attempt.part(0.7), self.wanted).run()
        if inside is None:
            return None
        boundary = EdgeSearch(problem.fixed_at(name, end), attempt.part(0.9), _value(inside).subs({name: end})).run()
        if boundary is None or _value(boundary) is not _value(inside).subs({name: end}):
            return None
        return Split(closed, name, end, inside, boundary)

    def _troublesome_ends(self) -> Iterator[tuple[Relation, str, Expr]]:
        """Assumptions that bound a parameter, with its name and that end, if a counterexample was found there."""
        for closed in self.problem.standing:
            if closed.op in ("<=", ">=") and self.problem.unknown not in closed.free:
                points = [point for point in self.attempt.counterexamples if closed.free <= point.keys()]
                for side, end in ((closed.left, closed.right), (closed.right, closed.left)):
                    if side.op == "var" and side.label not in end.free and any(holds(side.eq(end), p) for p in points):
                        yield closed, side.label, end


def _value(answer: Edge | Split) -> Expr:
    return answer.value if isinstance(answer, Edge) else _value(answer.inside)


def _simplified(problem: Problem, candidate: Candidate) -> Candidate:
    where = region(problem.standing, problem.integers)
    first, *others = candidate.loci or [{}]
    neat = first if problem.is_path(first) else {name: simplest(where, part) for name, part in first.items()}
    return Candidate(simplest(where, candidate.value), [neat, *others] if candidate.loci else [])


def _with_primitives(problem: Problem, barrier: Barrier) -> list[Barrier]:
    where = region(problem.standing, problem.integers | {problem.far})
    along = sum((claim.gap.subs(barrier.locus) for claim in problem.claims), num(0))
    return [replace(barrier, primitives=choice) for choice in primitive_choices(where, along, problem.far)]

"""The search for an edge and its proofs. What it returns is a proposal, for `trusted.constants` to confirm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from certbound.derive.attempt import Attempt
from certbound.derive.candidates import Candidate, Findings, NoEdge, endless, search
from certbound.derive.enclosures import narrowest
from certbound.formula import Expr, Relation, holds, num
from certbound.prover.search.asking_sympy import simplest
from certbound.prover.search.primitives_at_infinity import primitive_choices
from certbound.trusted.constants.obligations import Barrier, blocking, excluding, holding, meaningful
from certbound.trusted.constants.problem import Problem
from certbound.trusted.constants.thresholds import Edge, Ends, Split, agreeing, two_sided
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.goals import region

_MOST_CANDIDATES = 3
_MOST_PIECES = 3


class EdgeSearch:
    def __init__(self, problem: Problem, attempt: Attempt) -> None:
        self.problem, self.attempt = problem, attempt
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
        return self.attempt.run(partial(_simplified, self.problem, candidate), 0.25) or candidate

    def _barrier(self, side: int, candidate: Candidate) -> Barrier | None:
        problem, attempt = self.problem, self.attempt
        for locus in candidate.loci:
            plain = Barrier(candidate.value, locus)
            sums = problem.is_path(locus) and any(node.binds for c in problem.claims for node in c.gap.subterms())
            for barrier in (attempt.run(partial(_with_primitives, problem, plain), 0.2) or []) if sums else [plain]:
                if attempt.establish(partial(blocking, problem, side, barrier), 0.3):
                    return barrier
        return None

    def _allows(self, *sides: Relation) -> bool:
        return self.attempt.prove(two_sided(self.problem, *sides), self.attempt.seconds(0.4))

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
        defined = self.attempt.prove(meaningful(self.problem), self.attempt.seconds(0.5))
        barrier = self._barrier(side, candidate) if defined else None
        return Edge(side, (barrier,)) if barrier else None

    def _reached(self, side: int, barriers: Sequence[Barrier]) -> Edge | None:
        """The edge, if the claim holds right up to the tightest of the barriers."""
        problem, attempt, edge = self.problem, self.attempt, Edge(side, tuple(barriers))
        is_excluded = partial(attempt.establish, partial(excluding, problem, edge.value, barriers[0]), 0.2)

        def works(strict: bool) -> bool:
            bound = problem.edge(side, edge.value, strict)
            return attempt.establish(partial(holding, problem, bound), 0.75) and self._allows(bound, bound.negated())

        if problem.is_optimum:
            path = any(problem.is_path(barrier.locus) for barrier in barriers)
            return replace(edge, excluded=path and is_excluded()) if works(False) else None
        doubtful = any(part.strict for part in (*problem.claims, *problem.ranges) if problem.unknown in part.free)
        if doubtful and is_excluded():
            return replace(edge, strict=True, excluded=True) if works(True) else None
        if works(False):
            return edge
        if attempt.objection is not None and works(True):
            return replace(edge, strict=True, excluded=is_excluded())
        return None

    def _enclosed(self, findings: Findings, ends: Ends, share: float) -> Edge | None:
        problem, side = self.problem, findings.side
        outer, inner = (num(Fraction(end)) for end in ends[::side])
        if not self._allows(problem.edge(side, inner), problem.edge(side, outer).negated()):
            return None
        barrier = self._barrier(side, Candidate(outer, list(findings.worst)))
        if barrier and self.attempt.establish(partial(holding, problem, problem.edge(side, inner)), share):
            return Edge(side, (barrier,), ends=ends)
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
        inside = EdgeSearch(problem.opened(closed), attempt.part(0.7)).run()
        boundary = inside and EdgeSearch(problem.fixed_at(name, end), attempt.part(0.8)).run()
        if inside is None or boundary is None:
            return None
        split, values = Split(closed, name, end, inside, boundary), (_value(inside), _value(boundary))
        return split if attempt.establish(partial(agreeing, problem, split, *values), 0.5) else None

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

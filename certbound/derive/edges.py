"""From a problem to a result: the search proposes, and each candidate stands or falls with its obligations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from certbound.derive.attempt import Attempt
from certbound.derive.boundaries import by_cases
from certbound.derive.enclosures import Ends, narrowest
from certbound.derive.equations import solve_quickly, solve_with_sympy
from certbound.derive.obligations import Obligation, attaining, failing, holding
from certbound.derive.problem import Locus, Problem, endless, names_in
from certbound.derive.result import Evidence, Result
from certbound.derive.search import Candidate, Findings, NoEdge, search
from certbound.formula import Expr, Max, Min, Relation, num, var
from certbound.prover import Verdict, one_search_process
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.goals import region

_MOST_CANDIDATES = 3
_MOST_PIECES = 3


@dataclass(frozen=True)
class _Barrier:
    """It is proved that the claim fails on the locus whenever the unknown is beyond the value."""

    value: Expr
    locus: Locus
    evidence: Evidence


@one_search_process()
def find_edge(kind: str, problem: Problem, attempt: Attempt) -> Result:
    return _Derivation(kind, problem, attempt).run()


class _Derivation:
    def __init__(self, kind: str, problem: Problem, attempt: Attempt) -> None:
        self.kind, self.problem, self.attempt = kind, problem, attempt
        subject = problem.unknown if problem.objective is None else str(problem.objective)
        self.result = partial(Result, subject, kind, conditions=problem.standing)
        self.guess: Expr | None = None  # the first candidate that was neither proved nor disproved
        self.objection = ""  # what was wrong with the first that was disproved
        self.barriers: list[_Barrier] = []  # those that were not the edge for all parameters

    def run(self) -> Result:
        problem, attempt = self.problem, self.attempt
        if not (start := attempt.consistent(problem.assumptions)):
            return self.result(start)
        findings: Findings | None = None
        tried: set[Expr] = set()
        try:
            for solve in (solve_quickly, solve_with_sympy):
                share = 0.6 if findings is None else 0.3
                findings = attempt.run(partial(search, problem, solve), share, solve is solve_with_sympy) or findings
                if findings and (result := self._first_confirmed(findings, tried)) is not None:
                    return result
                if findings and solve is solve_quickly and (result := self._piecewise(findings.side)):
                    return result
                if self.guess is not None and not problem.parameters:
                    break
        except NoEdge as error:
            return self._give_up(f"No edge was found: {error}.")
        precise = not problem.quantified
        if findings and (result := narrowest(findings.estimate, partial(self._enclosed, findings), precise)):
            return result
        if self.guess is not None:
            return self._give_up("The prover could not confirm the search's guess.")
        if self.objection:
            return self._give_up(self.objection)
        return self._give_up("No formula for the value was found." if findings else "The time ran out.")

    def _first_confirmed(self, findings: Findings, tried: set[Expr]) -> Result | None:
        for candidate in [found for found in findings.candidates if found.value not in tried][:_MOST_CANDIDATES]:
            tried.add(candidate.value)
            neat = self._tidied(candidate)
            if (result := self._exact(neat, findings.side)) is not None:
                return result
            if (objection := self.attempt.objection) is None:
                self.guess = self.guess or neat.value
            elif not self.objection:
                self.objection = (
                    f"The search suggested {neat.value}, but that needs {objection.claim}. {objection.reason}"
                    " An assumption on a parameter or on the unknown, or a variable to cover, may be missing."
                )
        return None

    def _piecewise(self, side: int) -> Result | None:
        """Where no single candidate served all the parameters."""
        if not self.problem.parameters:
            return None
        return self._joined(side) or by_cases(self.problem, self.attempt, partial(find_edge, self.kind))

    def _joined(self, side: int) -> Result | None:
        """The worst of several formulas, each found at parameters where those before it were not enough."""
        problem, attempt, barriers = self.problem, self.attempt, self.barriers[:1]
        while 0 < len(barriers) < _MOST_PIECES and attempt.counterexamples:
            try:
                findings = attempt.run(partial(search, problem, solve_quickly, attempt.counterexamples[0]), 0.3)
            except NoEdge:
                return None
            known = {barrier.value for barrier in barriers}
            fresh = (self._tidied(found) for found in (findings.candidates if findings else [])[:_MOST_CANDIDATES])
            found = (self._barrier(side, c) for c in fresh if c.value not in known and not is_infinite(c.value))
            if (barrier := next(filter(None, found), None)) is None:
                return None
            barriers.append(barrier)
            if (result := self._reached(side, barriers)) or attempt.objection is None:
                return result
        return None

    def _defined(self) -> Verdict:
        """Whether the parts of the claims that do not involve the unknown are defined."""
        problem = self.problem
        parts = (
            node
            for claim in problem.claims
            for node in claim.gap.outer_subterms()
            if node.args and not is_infinite(node)
        )
        return self.attempt.defined((node for node in parts if problem.unknown not in node.free), problem.assumptions)

    def _give_up(self, reason: str) -> Result:
        if (defined := self._defined()).status == "undefined":
            return self.result(defined)
        return self.result(self.attempt.give_up(self.problem.claims, reason), guess=self.guess)

    def _edge(self, side: int, value: Expr, strict: bool = False) -> Relation:
        return Relation(var(self.problem.unknown), (">" if side > 0 else "<") + ("" if strict else "="), value)

    def _direction(self, edge: Relation) -> str:
        return edge.op if self.problem.objective is None else self.problem.claims[0].op

    def _barrier(self, side: int, candidate: Candidate) -> _Barrier | None:
        problem, value = self.problem, candidate.value
        if not problem.can_be_edge(value, side):
            return None
        edge = self._edge(side, value)
        beyond = () if is_infinite(value) else (edge.negated(),)
        for locus in candidate.loci:
            if problem.objective is None or problem.is_path(locus) or not beyond:
                plans = partial(failing, problem, beyond, locus)
            else:
                plans = partial(attaining, problem, Relation(problem.objective, edge.op, value), locus)
            if (evidence := self.attempt.establish(plans, 0.3)) is not None:
                return _Barrier(value, locus, evidence)
        return None

    def _allows(self, relation: Relation) -> bool:
        """Whether some allowed value of the unknown meets the relation. Of an empty side, anything can be proved."""
        problem = self.problem
        free = problem.unknown not in names_in(*problem.standing)
        return free or bool(self.attempt.consistent((*problem.standing, relation)))

    def _exact(self, candidate: Candidate, side: int) -> Result | None:
        if is_infinite(candidate.value):
            return self._endless(side, candidate)
        if (barrier := self._barrier(side, candidate)) is None:
            return None
        cornered = not self._allows(self._edge(side, barrier.value, strict=True))
        if cornered and (nowhere := self._endless(side, replace(candidate, value=endless(side)))):
            return nowhere
        if (result := self._reached(side, [barrier])) is None:
            self.barriers.append(barrier)
        return result

    def _endless(self, side: int, candidate: Candidate) -> Result | None:
        if not (defined := self._defined()):
            return self.result(defined)
        if (barrier := self._barrier(side, candidate)) is None:
            return None
        direction = self._direction(self._edge(side, barrier.value))
        return self.result(
            barrier.evidence[-1][1], barrier.evidence, barrier.value, direction=direction, attained=False
        )

    def _reached(self, side: int, barriers: Sequence[_Barrier]) -> Result | None:
        """The result, if the claim holds right up to the tightest of the barriers."""
        problem, attempt = self.problem, self.attempt
        values, locus = [barrier.value for barrier in barriers], barriers[0].locus
        value = values[0] if len(values) == 1 else (Max if side > 0 else Min)(*values)
        path = any(problem.is_path(barrier.locus) for barrier in barriers)
        excluded = partial(
            attempt.establish, partial(failing, problem.fixed_at(problem.unknown, value), (), locus), 0.2
        )
        doubtful = any(
            relation.strict for relation in (*problem.claims, *problem.ranges) if problem.unknown in relation.free
        )
        at_edge = excluded() if doubtful else None
        edge = self._edge(side, value, strict=at_edge is not None)
        works = attempt.establish(partial(holding, problem, edge), 0.75)
        if works is None and not edge.strict and problem.objective is None and attempt.objection is not None:
            edge, at_edge = self._edge(side, value, strict=True), excluded()
            works = attempt.establish(partial(holding, problem, edge), 0.75)
        if works is None or not (self._allows(edge) and self._allows(edge.negated())):
            return None
        attained = (not edge.strict) or (None if at_edge is None else False)
        if problem.objective is not None and path:
            at_edge = self._never_reached(value)
            attained = None if at_edge is None else False
        evidence = (*works, *(proof for barrier in barriers for proof in barrier.evidence), *(at_edge or ()))
        point = {} if path or len(values) > 1 or problem.unknown in names_in(*locus.values()) else locus
        return self.result(
            works[-1][1], evidence, value, direction=self._direction(edge), attained=attained, point=point
        )

    def _never_reached(self, value: Expr) -> Evidence | None:
        (claim,) = self.problem.fixed_at(self.problem.unknown, value).claims
        strict = replace(claim, op=claim.op[0])
        return self.attempt.prove(Obligation("It is never reached", (strict,), self.problem.assumptions), 0.15)

    def _tidied(self, candidate: Candidate) -> Candidate:
        problem = self.problem
        points = [locus for locus in candidate.loci if not problem.is_path(locus)]
        formulas = {candidate.value, *(part for locus in points for part in locus.values())}
        neat = self.attempt.tidied(region(problem.standing, problem.integers), formulas)
        loci: list[Locus] = [{name: neat.get(part, part) for name, part in locus.items()} for locus in candidate.loci]
        return Candidate(neat.get(candidate.value, candidate.value), loci)

    def _enclosed(self, findings: Findings, ends: Ends, share: float) -> Result | None:
        side = findings.side
        outer, inner = (num(Fraction(end)) for end in ends[::side])
        edge = self._edge(side, inner)
        if not (self._allows(edge) and self._allows(self._edge(side, outer).negated())):
            return None
        barrier = self._barrier(side, Candidate(outer, list(findings.worst)))
        works = barrier and self.attempt.establish(partial(holding, self.problem, edge), share)
        if not (barrier and works):
            return None
        evidence = works + barrier.evidence
        return self.result(works[-1][1], evidence, enclosure=ends, direction=self._direction(edge), guess=self.guess)

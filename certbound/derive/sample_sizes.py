"""A value of the unknown that is proved to be enough, and how close it is to the least."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import ceil
from typing import Any

from certbound import results
from certbound.derive.attempt import Attempt
from certbound.derive.questions import confirmed, given_up, read_problem
from certbound.derive.reasons import purpose_of
from certbound.derive.result import Kind, Result
from certbound.derive.thresholds import EdgeSearch
from certbound.errors import InputError
from certbound.formula import (
    Expr,
    Relation,
    Undefined,
    enclose,
    exact_value,
    num,
    precision,
    to_decimal,
)
from certbound.prover.rates.floors import floor_of, is_understood, raised_to
from certbound.prover.rates.sample_sizes import sufficient_starts
from certbound.prover.rates.starts import last_failure
from certbound.trusted.constants.problem import Problem, names_in
from certbound.trusted.constants.replay import Link, plan
from certbound.trusted.constants.thresholds import Edge, confirm_sufficient, sufficing
from certbound.trusted.formulas.balls import to_number
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.propositions import Compound
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.judgement import BITS
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.witness import Point, truth

Start = tuple[Expr, tuple[Link, ...]]
_MOST_DIGITS = 300


@dataclass(frozen=True, repr=False)
class Closeness(results.Result):
    """Every whole value from `sufficient` on works, and no start below `least` does."""

    unknown: str
    sufficient: int
    least: int

    @property
    def factor(self) -> float:
        return self.sufficient / self.least

    def explain(self) -> str:
        n, factor = self.unknown, to_decimal(Fraction(self.sufficient, self.least), 3, "up")
        below = f"{n} = {self.least - 1:,} is not" if self.least > 1 else f"{n} = 1 may be"
        return f"{n} >= {self.sufficient:,} is enough and {below}: within a factor {factor:f} of the least"

    def to_dict(self) -> dict[str, Any]:
        return {"sufficient": self.sufficient, "least": self.least, "factor": self.factor, "summary": self.explain()}


@dataclass(frozen=True, repr=False)
class SampleSize(Result):
    """The claim holds whenever the unknown is at least `value`. It may hold earlier too."""

    claims: tuple[Relation, ...] = ()

    def closeness(self, **values: Any) -> Closeness:
        """The value at the given parameters, beside the last whole number at which the claim is shown to fail."""
        value, point = self.proved_value(), self.allowed_point(values)
        whole = (*self.claims, *self.conditions)
        if odd := sorted(point.keys() ^ (names_in(*whole) - {self.subject})):
            problem = "is not a parameter" if odd[0] in point else "needs a value"
            raise InputError(
                f"{odd[0]} {problem}. Give exactly: {', '.join(sorted(names_in(*whole) - {self.subject}))}."
            )
        if not enclose(value, point) < 10**_MOST_DIGITS:
            raise InputError(f"At these values {self.subject} has more than {_MOST_DIGITS} digits. Choose milder ones.")
        exact, bits = exact_value(value, point), 4 * _MOST_DIGITS + BITS
        enough = max(
            1, ceil(to_decimal(enclose(value, point, bits), _MOST_DIGITS + 9, "up") if exact is None else exact)
        )
        self.allowed_point({**point, self.subject: enough})
        with precision(bits):
            numbers = {name: to_number(part) for name, part in point.items()}
            last = last_failure(Compound("and", whole), self.subject, numbers, (), most=enough)
        last = enough - 1 if last is None else last
        return Closeness(self.subject, enough, last + 1 if _fails(whole, {**point, self.subject: num(last)}) else 1)


def _fails(relations: tuple[Relation, ...], point: Point) -> bool:
    with suppress(Undefined):
        return any(truth(relation, point) is False for relation in relations)
    return True


def sufficient(claim: Any, unknown: Any, assume: Any = (), integers: Any = (), timeout: float = 10) -> SampleSize:
    """A short formula in the parameters, such that `claim` holds whenever `unknown` is at least that.

    Unlike a threshold it need not be the least such value, so it exists for bounds with several terms or with log n.
    """
    problem, attempt = read_problem(claim, unknown, assume, (), integers), Attempt(timeout)
    start = attempt.consistent(problem.assumptions, problem.integers)
    floors = {one: floor_of(one, problem.unknown) for one in problem.standing if problem.unknown in one.free}
    provisos = tuple(one for one, floor in floors.items() if floor is None)
    result = SampleSize(
        problem.unknown, Kind.SUFFICIENT, start, conditions=problem.standing, implied=provisos, claims=problem.claims
    )
    if not start:
        return result
    for value, links in _starts(problem, attempt):
        if _suffices(problem, (value, links), attempt, 0.7):
            size = _raised(problem, (value, links), filter(None, floors.values()), attempt)
            if _suffices(problem, size, attempt, 0.9):
                return confirmed(result, partial(confirm_sufficient, problem, *size), attempt)
        result = replace(result, guess=result.guess or value)
    reason = (
        f"No formula was found past which the claim holds. Check that it holds for all large {problem.unknown}, and"
        " that the assumptions give each parameter's range, as in eps > 0 and 0 < delta < 1."
    )
    if result.guess is not None and attempt.objection is None:
        reason = "The prover could not confirm the search's guess."
    return given_up(result, None, reason, attempt)


def _suffices(problem: Problem, start: Start, attempt: Attempt, share: float) -> bool:
    with suppress(Unproved):
        purposes = [purpose_of(link) for link in start[1] if link.claims]
        return attempt.prove([sufficing(problem, *start)], attempt.seconds(share), purposes)
    return False


def _raised(problem: Problem, start: Start, floors: Iterable[Expr], attempt: Attempt) -> Start:
    """The claim is proved only where the unknown meets its assumptions, such as n >= d, so a size must meet them."""
    value, links = start
    given = [one for one in problem.standing if problem.unknown not in one.free]

    def is_met(floor: Expr) -> bool:
        if is_understood(floor):
            return True
        return attempt.prove([plan([value >= floor], given, problem.integers)], min(1, attempt.seconds(0.3)))

    if not (unmet := [floor for floor in floors if not is_met(floor)]):
        return start
    raised = raised_to(value, unmet)
    return raised, (Link((problem.edge(1, value),), (problem.edge(1, raised),)), *links)


def _starts(problem: Problem, attempt: Attempt) -> Iterator[Start]:
    """The least whole number if there are no parameters; then a reduction; then the exact edge."""
    if not problem.parameters and (last := attempt.run(partial(_last_failure, problem), 0.2)) is not None:
        yield _direct(problem, num(last + 1))
    yield from attempt.run(partial(_reductions, problem), 0.5) or []
    edge = EdgeSearch(problem.relaxed(), attempt.part(0.7)).run()
    if isinstance(edge, Edge) and edge.side > 0 and not is_infinite(edge.value):
        value = num(Fraction(edge.ends[1])) if edge.ends else edge.value
        yield _direct(problem, value + 1 if edge.strict else value)


def _direct(problem: Problem, value: Expr) -> Start:
    return value, (Link(problem.claims, (*problem.assumptions, problem.edge(1, value))),)


def _last_failure(problem: Problem) -> int | None:
    with precision(BITS):
        claim = Compound("and", problem.claims)
        last = last_failure(claim, problem.unknown, {}, problem.assumptions)
        return last and last_failure(claim, problem.unknown, {}, problem.assumptions, most=2 * last + 2)


def _reductions(problem: Problem) -> list[Start]:
    with precision(BITS):
        return list(sufficient_starts(problem.claims, problem.unknown, region(problem.assumptions, problem.integers)))

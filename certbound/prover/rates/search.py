"""The search for a proof or a refutation of a Rate. It only proposes, and runs in the worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from certbound.errors import CertboundError
from certbound.formula import ONE, ZERO, Expr, Relation, add, num, precision
from certbound.prover.hints import Hint
from certbound.prover.rates.paths import paths, points
from certbound.prover.rates.starts import (
    EARLY_STARTS,
    any_constant,
    explicit_arguments,
    is_told_by_ratio,
    limiting_constant,
    past,
)
from certbound.prover.schedule import search
from certbound.prover.search.budget import Budget, Exhausted
from certbound.prover.search.primitives_at_infinity import primitive_choices
from certbound.prover.search.sampling import has_totals, samples, signs
from certbound.prover.search.totals.moves import lower_bounds
from certbound.trusted.constants.problem import Locus
from certbound.trusted.constants.rates import (
    Argument,
    Claim,
    Growth,
    Rate,
    RateProof,
    allowing,
    arguing,
    relations_of,
    with_bound,
)
from certbound.trusted.constants.replay import Link, Plan
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.judgement import BITS
from certbound.trusted.inequalities.question import FALSE, Question
from certbound.trusted.inequalities.witness import Point
from certbound.trusted.status import Status

_QUICK, _PATIENT = 500, 4000  # steps for one question
_MOST_GUESSES = 5
_FIRST_PATHS, _MOST_PATHS = 3, 60
_STEPS_AN_EXPANSION = 5


@dataclass(frozen=True)
class Findings:
    proof: RateProof | None
    note: str = ""  # why there is none


def decide(rate: Rate, budget: Budget, hints: Sequence[Hint]) -> Findings:
    with precision(BITS), budget.in_use():
        try:
            return _Search(rate, budget, hints).run()
        except Exhausted as limit:
            return Findings(None, str(limit))
        except Exception as error:  # a fault in the search costs this one answer
            return Findings(None, f"The search failed with {type(error).__name__}: {error}.")


def with_starts(rate: Rate, proof: RateProof, budget: Budget, hints: Sequence[Hint]) -> RateProof:
    """The proof, with a start for each claim for which one can be proved within the budget."""
    finder, arguments = _Search(rate, budget, hints), list(proof.arguments)
    finder.answers |= dict(proof.proofs)
    subject = rate if proof.objection is None else rate.along(dict(proof.point), proof.objection)
    with precision(BITS), budget.in_use(), suppress(Exception):
        for place, (claim, argument) in enumerate(zip(subject.claims, proof.arguments, strict=True)):
            if not argument.links and not (isinstance(claim, Growth) and (claim.every or proof.objection)):
                arguments[place] = finder.from_a_start(subject, claim, argument.constant, _QUICK) or argument
    return finder.proof(proof.status, dict(proof.point), arguments, proof.objection)


class _Search:
    def __init__(self, rate: Rate, budget: Budget, hints: Sequence[Hint]) -> None:
        self.rate, self.budget, self.hints = rate, budget, hints
        self.answers: dict[Question, Proof | None] = {}
        self._tried: dict[Question, int] = {}

    def run(self) -> Findings:
        rate = self.rate
        tied = rate.names - rate.fixed - rate.uniform - set(rate.large)
        # A variable that an assumption ties to n is refuted as a fixed one, unless it cannot stay fixed.
        example = next(self._paths(rate.uniform), None)
        movable = rate.uniform if example is not None else rate.uniform | tied
        if (example := example if example is not None else next(self._paths(movable), None)) is None:
            return self._vacuous()
        arguments = [self.by_expansion(rate, claim) for claim in rate.claims]
        is_slow = any(has_totals(relation.gap) for relation in relations_of(*rate.claims))
        first = _FIRST_PATHS if is_slow else _MOST_PATHS
        if not all(arguments) and (refutation := self._refutation(movable, arguments, self.by_expansion, first)):
            return Findings(refutation)
        arguments = [one or self.by_bounds(rate, claim) for claim, one in zip(rate.claims, arguments, strict=True)]
        if not all(arguments) and (refutation := self._refutation(movable, arguments, self.by_bounds, 1)):
            return Findings(refutation)
        if proof := self._completed(example, arguments, _QUICK):
            return Findings(proof)
        refutation = self._refutation(movable, arguments, self._directly, 2)
        if refutation or (is_slow and (refutation := self._refutation(movable, arguments, self.by_expansion))):
            return Findings(refutation)
        if tied - movable and self._refutation(rate.uniform | tied, arguments, self.by_expansion):
            return Findings(None, _two_readings(rate, tied))
        proof = self._completed(example, arguments, _PATIENT)
        return Findings(proof, "" if proof else "No proof and no counterexample was found.")

    def _completed(self, example: Locus, arguments: list[Argument | None], work: int) -> RateProof | None:
        """Fills in the missing arguments with ones that have a start, as far as it can."""
        for place, claim in enumerate(self.rate.claims):
            arguments[place] = arguments[place] or self.from_a_start(self.rate, claim, None, work)
        return self.proof(Status.PROVED, example, [one for one in arguments if one]) if all(arguments) else None

    def proof(
        self, status: Status, path: Locus, arguments: list[Argument], objection: Claim | None = None
    ) -> RateProof:
        proofs = tuple((question, proof) for question, proof in self.answers.items() if proof is not None)
        return RateProof(status, tuple(sorted(path.items())), tuple(arguments), proofs, objection)

    def _ask(self, question: Question, work: int) -> bool:
        if self.answers.get(question) is None and self._tried.get(question, 0) < work:
            own = Budget(min(work, self.budget.work - self.budget.spent), self.budget.deadline)
            is_main = any(claim.free >= set(self.rate.large) for claim in question.claims)
            hints = [hint for hint in self.hints if is_main and question.names >= hint.relation.free & self.rate.names]
            self.answers[question], self._tried[question] = search(question, own, hints).proof, work
            self.budget.spend(own.spent)
        return (proof := self.answers[question]) is not None and proof.status is Status.PROVED

    def _meets(self, requirements: Iterable[Iterable[Plan]], work: int = _QUICK) -> bool:
        self.budget.spend(_STEPS_AN_EXPANSION)
        try:
            return all(any(all(self._ask(q, work) for q in plan) for plan in plans) for plans in requirements)
        except CertboundError:
            return False

    def _paths(self, movable: frozenset[str], first: Sequence[Point] = ()) -> Iterator[Locus]:
        for point in islice(points(self.rate, first), 3 if movable else None):
            yield from (path for path in paths(self.rate, point, movable) if self._meets(_allowing(self.rate, path)))

    def _vacuous(self) -> Findings:
        rate = replace(self.rate, claims=(FALSE,), uniform=self.rate.names)
        for start in (ONE, num(10**6), num(10**100)):
            argument = Argument(None, start, (Link((FALSE,), past(rate, start).assumptions),))
            if self._meets(arguing(rate, FALSE, argument)):
                return Findings(self.proof(Status.VACUOUS, {}, [argument]))
        return Findings(None, "No large values were found that meet the assumptions, nor a proof that none do.")

    def by_expansion(self, rate: Rate, claim: Claim) -> Argument | None:
        if not _has_one_mover(rate, claim):
            return None
        whole, where = add(*(relation.gap for relation in relations_of(claim))), region(rate.standing, rate.integers)
        for primitives in primitive_choices(where, whole, rate.large[0]):
            argument = Argument(None, _start_for_totals(rate, whole), (), primitives)
            if self._meets(arguing(rate, claim, argument)):
                return self._with_a_constant(rate, claim, argument)
            if isinstance(claim, Growth) and not is_told_by_ratio(rate, claim, primitives):
                argument = replace(argument, constant=any_constant(rate) if claim.every else ONE)
                if self._meets(arguing(rate, claim, argument)):
                    return argument
        return None

    def by_bounds(self, rate: Rate, claim: Claim) -> Argument | None:
        """For a total whose body moves: bound it first, and expand the bound."""
        relation = claim.relation if isinstance(claim, Growth) else claim
        if not _has_one_mover(rate, claim) or not isinstance(relation, Relation) or relation.op[0] not in "<>":
            return None
        start = _start_for_totals(rate, relation.gap)
        with suppress(CertboundError):
            for bound in islice(_bounds(past(rate, start), relation, rate.large[0]), _MOST_GUESSES):
                if argument := self.by_expansion(rate, with_bound(claim, bound)[1]):
                    argument = replace(argument, start=start, bound=bound)
                    if self._meets(arguing(rate, claim, argument), _PATIENT):
                        return argument
        return None

    def _directly(self, rate: Rate, claim: Claim) -> Argument | None:
        return self.from_a_start(rate, claim, None, _QUICK)

    def _with_a_constant(self, rate: Rate, claim: Claim, argument: Argument) -> Argument:
        if not isinstance(claim, Growth) or claim.every:
            return argument
        named = replace(argument, constant=limiting_constant(rate, claim, argument.primitives))
        return named if self._meets(arguing(rate, claim, named)) else argument

    def from_a_start(self, rate: Rate, claim: Claim, limiting: Expr | None, work: int) -> Argument | None:
        with suppress(CertboundError):
            for argument in islice(explicit_arguments(rate, claim, limiting), _MOST_GUESSES):
                if self._meets(arguing(rate, claim, argument), work):
                    return argument
        return None

    def _refutation(
        self,
        movable: frozenset[str],
        arguments: list[Argument | None],
        argue: Callable[[Rate, Claim], Argument | None],
        most_paths: int = _MOST_PATHS,
    ) -> RateProof | None:
        """With few paths, only whether the claim is false: the dearer arguments are not spent on its domain."""
        rate = self.rate
        doubted = replace(rate, claims=tuple(c for c, found in zip(rate.claims, arguments, strict=True) if not found))
        against = [dict(proof.point) for proof in self.answers.values() if proof and proof.status is not Status.PROVED]
        for path in islice(self._paths(movable, against), most_paths):
            for objection, status in reversed(doubted.objections().items()):
                along = rate.along(path, objection)
                if (status is Status.REFUTED or most_paths >= _FIRST_PATHS) and (found := argue(along, *along.claims)):
                    return self.proof(status, path, [found], objection)
        return None


def _allowing(rate: Rate, path: Locus) -> Iterator[list[Plan]]:
    """Lazily, since making the plan raises for a path that will not do."""
    yield [allowing(rate, path)]


def _has_one_mover(rate: Rate, claim: Claim) -> bool:
    return len(rate.large) == 1 and claim.free <= rate.fixed | set(rate.large)


def _bounds(where: Region, relation: Relation, name: str) -> Iterator[Expr]:
    """Formulas without moving totals that seem to do for the left side."""
    left, side = relation.left, -1 if "<" in relation.op else 1
    if not any(node.binds and name in node.free for node in left.outer_subterms()):
        return
    if left.op == "Abs":
        left = min(signs(left.args[0], samples(where, left)[-2:]), default=1) * left.args[0]
    yield from (where.simplify(side * low) for low in lower_bounds(where, side * left, name))


def _start_for_totals(rate: Rate, expr: Expr) -> Expr:
    """From where the limits of the sums and integrals may be in order."""
    ends = [end for node in expr.outer_subterms() if node.binds for end in node.args[1:] if end.op != "oo"]
    fixed = [abs(end) for end in ends if end.free <= rate.fixed and end.op != "neg"]
    numbers = [int(end.args[0].label) + 1 for end in fixed if end.args[0].op == "num"]
    if not ends:
        return ZERO
    return add(max([*EARLY_STARTS[:3], *numbers]), *(end for end in fixed if end.args[0].op != "num"))


def _two_readings(rate: Rate, tied: frozenset[str]) -> str:
    names, large = ", ".join(sorted(tied)), ", ".join(rate.large or sorted(rate.uniform))
    ties: list[Relation] = [r for r in rate.assumptions if r.free & tied and r.free & {*rate.large, *rate.uniform}]
    return (
        f"The claim has two readings, since {ties[0]} lets {names} move with {large}, and then it fails. If {names}"
        f" is fixed, leave that assumption out. If not, name it as uniform."
    )

"""The answer on a claim for all large values, and how it reads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from certbound.formula import Expr, Relation, exact_value, holds, num, var
from certbound.formula.display import factors, quotient
from certbound.prover.narration import Part, Step, listed, spelled
from certbound.prover.rates.floors import floor_of, is_understood, raised_to
from certbound.prover.saving import save_proof
from certbound.prover.verdict import Verdict
from certbound.results import Result, as_mathematics
from certbound.trusted.constants.problem import unused_name
from certbound.trusted.constants.rates import Argument, Claim, Growth, Rate, RateJudgement, RateProof
from certbound.trusted.formulas.propositions import Proposition
from certbound.trusted.status import Status


def _names(names: Iterable[str]) -> str:
    return spelled(listed(sorted(names)))


def _with_constant(claim: Claim, argument: Argument) -> list[Part]:
    if not isinstance(claim, Growth):
        return [claim if isinstance(claim, Relation) else str(claim)]
    if claim.every or argument.constant is None:
        unnamed = var(unused_name("C", claim.free))
        return [claim.times(unnamed), " for every " if claim.every else " for some ", unnamed > 0]
    constant = argument.constant
    if constant.op == "num":
        constant = num(constant.label.numerator) / constant.label.denominator
    return [replace(claim.relation, right=quotient([*factors(constant), *factors(claim.relation.right)]))]


class RateVerdict(RateJudgement, Result):
    """True only if `status` is "proved". The status is the trusted RateJudgement's; this class adds only the words."""

    note: str  # why nothing was shown
    claims: tuple[Proposition | Claim, ...]  # as they were written

    def __init__(
        self, rate: Rate, proof: RateProof | None, note: str = "", written: tuple[Proposition, ...] = ()
    ) -> None:
        super().__init__(rate, proof)  # type: ignore[arg-type]
        if proof is not None and self.proof is None:
            note = f"The checker rejected what the search found: {self.remark}."
        vars(self).update(note=note, claims=written or rate.claims)

    def __reduce__(self) -> tuple[object, ...]:
        return RateVerdict, (self.question, self.proof, self.note, self.claims)

    @property
    def assumptions(self) -> tuple[Relation, ...]:
        return self.question.assumptions

    def _argued(self) -> list[tuple[Claim, Argument]]:
        return list(zip(self.question.claims, self.proof.arguments, strict=True)) if self and self.proof else []

    @property
    def start(self) -> Expr | None:
        """From where the claim is proved to hold; None if it is proved only that there is such a place."""
        arguments = [argument for _, argument in self._argued()]
        if not (arguments and self.question.large and all(argument.links for argument in arguments)):
            return None
        starts = list(map(self._start_of, arguments))
        may_be_early = any(start.free or not holds(start >= 1) for start in starts)
        if may_be_early and any(isinstance(claim, Growth) for claim in self.question.claims):
            starts.insert(0, num(1))  # an order was read with the signs that hold from 1 on
        return raised_to(starts[0], starts[1:])

    def _start_of(self, argument: Argument) -> Expr:
        rate = self.question
        floors = filter(None, (floor_of(relation, name) for relation in rate.assumptions for name in rate.large))
        return raised_to(argument.start, [floor for floor in floors if not (floor.free or is_understood(floor))])

    @property
    def constants(self) -> tuple[Expr | None, ...]:
        """One for each O and Omega, and the upper and the lower one for Theta; None where no value is proved."""
        return tuple(one.constant for claim, one in self._argued() if isinstance(claim, Growth) and not claim.every)

    @property
    def constant(self) -> Expr | None:
        return next(iter(self.constants), None)

    @property
    def depends_on(self) -> tuple[str, ...]:
        """The variables on which the constants and the start are proved to depend, at most."""
        known = [
            part.free if one.links else claim.free
            for claim, one in self._argued()
            for part in (one.start, one.constant)
            if part
        ]
        return tuple(sorted(self.question.fixed & frozenset().union(*known)))

    @property
    def witness(self) -> dict[str, Fraction | Expr] | None:
        """A path on which the claim fails: Fractions for what stays fixed, and formulas in a whole u that grows."""
        if not self.failed:
            return None
        values = {name: None if value.free else exact_value(value) for name, value in self.point.items()}
        return {name: self.point[name] if value is None else value for name, value in values.items()}

    @cached_property
    def proofs(self) -> tuple[Verdict, ...]:
        """The verdicts that this one rests on."""
        return tuple(Verdict(*pair) for pair in self.proof.proofs) if self.proof else ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the proof or the counterexample as JSON, for `certbound verify` and `load_proof`."""
        save_proof(self, path)

    def _holding(self, claim: Claim, argument: Argument) -> list[Part]:
        rate, shown = self.question, _with_constant(claim, argument)
        if argument.links:
            bounds = listed(var(name) >= self._start_of(argument) for name in rate.large)
            return [*shown, *([" whenever ", *bounds] if bounds else [" throughout"]), "."]
        fixed = claim.free & rate.fixed
        ending = f" that may depend on {_names(fixed)}." if fixed else "."
        return [*shown, f", from some {_names(rate.large)} on", ending]

    def _failing(self, objection: Claim, argument: Argument) -> list[Part]:
        rate, u = self.question, var(self.question.far)
        moving = [name for name, value in self.point.items() if value.free]
        runner = moving[0] if [self.point[name] for name in moving] == [u] else rate.far
        values = listed(var(name).eq(value) for name, value in self.point.items() if name != runner)
        start: Part = var(runner) >= argument.start if argument.links else f"{runner} from some point on"
        span: list[Part] = [", for all whole ", start] if moving else []
        ending = ", so a part of the claim has no value." if self.status is Status.UNDEFINED else "."
        return [
            *(["At ", *values, ", "] if values else ["In fact "]),
            *_with_constant(objection, argument),
            *span,
            ending,
        ]

    def _findings(self) -> list[list[Part]]:
        if self.proof is None:
            return [[self.note]]
        if self.status is Status.VACUOUS:
            return [["No large values meet the assumptions, so the claim says nothing."]]
        if self.failed:
            return [self._failing(self.failed[0], self.proof.arguments[0])]
        return [self._holding(*pair) for pair in self._argued()]

    @property
    def reason(self) -> str:
        """The finding in one line."""
        return " ".join(map(spelled, self._findings()))

    def _steps(self) -> Iterator[Step]:
        yield from (Step(0, tuple(finding)) for finding in self._findings())
        if not self and any(isinstance(claim, Growth) for claim in self.question.claims):
            yield Step(0, (f"The claim was read as {'; '.join(map(str, self.question.claims))}.",))
        if self and any(isinstance(claim, Growth) for claim in self.question.claims) and len(self.question.names) > 1:
            free = self.question.names - {*self.depends_on}
            depends = f"may depend on {_names(self.depends_on)}, and " if self.depends_on else ""
            yield Step(0, (f"The constant {depends}does not depend on {_names(free)}.",))
        arguments = self.proof.arguments if self.proof else ()
        if self.failed and any(argument.bound is not None or argument.primitives for argument in arguments):
            path = listed(var(name).eq(value) for name, value in self.point.items())
            yield Step(0, ("Below, ", *path, "."))
        for argument in (argument for argument in arguments if not argument.links):
            if argument.bound is not None:
                yield Step(0, ("The left side is bounded by ", argument.bound, ", which takes its place."))
            yield Step(0, ("The leading terms of an expansion at infinity show this.",))
            yield from (
                Step(1, (one.total, " is estimated by the primitive ", one.main, ".")) for one in argument.primitives
            )
        for verdict in self.proofs:
            is_lemma = verdict.question.names.isdisjoint({*self.question.names, self.question.far})
            for step in verdict.steps() if _tells_something(verdict) else ():
                if not _only_defines(step.parts[0]):
                    yield Step(0, ("A lemma: ", *step.parts)) if is_lemma and not step.depth else step

    def steps(self) -> list[Step]:
        return list(dict.fromkeys(self._steps()))

    def __str__(self) -> str:
        rate = self.question
        whole = [f"{name} an integer" for name in sorted(rate.integers & rate.names)]
        scope = [f"all large {_names(rate.large)}"] * bool(rate.large)
        given: list[Part] = [*scope, *rate.assumptions, *whole]
        uniform = f", uniformly in {_names(rate.uniform)}" if rate.uniform else ""
        return f"{self.status}: " + spelled(
            [*listed(map(str, self.claims)), *([", for ", *listed(given)] if given else []), uniform]
        )

    def __repr__(self) -> str:
        return f"<{self}>"

    _repr_latex_ = as_mathematics

    def explain(self) -> str:
        """The constant, the start and the proof; or the counterexample, or why there is neither."""
        return "\n".join([str(self), *(f"  {step}" for step in self.steps())])

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "claim": " and ".join(map(str, self.claims)),
            "read_as": [str(claim) for claim in self.question.claims],
            "assume": [str(assumption) for assumption in self.assumptions],
            "integers": sorted(self.question.integers),
            "large": list(self.question.large),
            "start": self.start and str(self.start),
            "constants": [constant and str(constant) for constant in self.constants],
            "depends_on": list(self.depends_on),
            "witness": {name: str(value) for name, value in self.point.items()} if self.failed else None,
            "reason": self.reason,
            "steps": [str(step) for step in self.steps()],
        }


def _tells_something(verdict: Verdict) -> bool:
    """Whether it shows more than that a formula is defined, or a relation between numbers."""
    return any(claim.free and not _only_defines(claim) for claim in verdict.claims)


def _only_defines(claim: object) -> bool:
    return isinstance(claim, Relation) and claim.left is claim.right

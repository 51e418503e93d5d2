"""How a proof file declares its results. Nothing is checked until a result is asked for."""

from __future__ import annotations

import gc
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from certbound.errors import CertboundError, InputError, ProofError, UndecidedStep
from certbound.formula import as_names, as_relations, declarations
from certbound.kernel.general import Fact
from certbound.kernel.replay import is_recorded, recorded, running
from certbound.kernel.results import STATUSES, Constant, Outcome, Result, StepsOnDemand
from certbound.kernel.running import (
    Script,
    has_impossible_premise,
    run_citation,
    run_proof,
    run_prover,
    run_world,
    seek_counterexample,
)
from certbound.kernel.sample.facts import SampleFact
from certbound.kernel.sample.logic import conclude, from_theorem, of_reals
from certbound.kernel.steps import Reason, caller
from certbound.prover import one_search_process, read_question
from certbound.results import as_mathematics
from certbound.statements import Statement
from certbound.statements.clarity import require_clear
from certbound.trusted.logic import rules

if TYPE_CHECKING:
    from certbound.testing import World

Constants = Callable[[], Sequence[Constant]]

# By file, in source order. A result is checked even if no name is bound to it.
DECLARED: dict[str, list[Entry]] = defaultdict(list)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Terms live for ever, so Python's search for garbage among them is wasted."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 100, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Entry:
    """A declared result. A proved or cited one can be given to `Proof.use`."""

    def __init__(
        self,
        id: str,
        state: Callable[[], Statement],
        run: Callable[[Statement], Outcome],
        expected: str,
        constants: Constants = tuple,
    ) -> None:
        if expected not in STATUSES:
            raise InputError(f"{id} expects {expected!r}, which is not a status. Use one of {', '.join(STATUSES)}.")
        self.id, self.expected = id, expected
        self._state, self._run, self._constants = state, run, constants
        self._file, line = caller()
        self.location = f"{self._file}:{line}"
        DECLARED[self._file].append(self)

    def __repr__(self) -> str:
        return f"<{self.id}, declared as {self.expected}>"

    _repr_latex_ = as_mathematics

    @cached_property
    def statement(self) -> Statement:
        return self._state()

    @cached_property
    def constants(self) -> tuple[Constant, ...]:
        return tuple(self._constants())

    @cached_property
    @one_search_process()
    @_collecting_rarely()
    def _result(self) -> Result:
        try:
            # Only a finished proof has its lemmas typeset, so a failed one may take them from the record.
            with running(self._file if self.expected == "proved" else ""):
                outcome = _confirmed(self.statement, self._run(self.statement))
        except ProofError as error:
            status = "unknown" if isinstance(error, UndecidedStep) else "not-derived"
            outcome = Outcome(status, f"{_place(error, self._file) or self.location}: {error}")
            if status != self.expected:
                outcome = seek_counterexample(self.statement, outcome, error.step)
        except (Exception, SystemExit) as error:
            raise as_input_error(error, self._file) from error
        return self._result_of(outcome)

    def _result_of(self, outcome: Outcome) -> Result:
        return Result(
            **vars(outcome),
            id=self.id,
            statement=self.statement,
            expected=self.expected,
            location=self.location,
            constants=self.constants,
        )

    @_collecting_rarely()
    def recorded(self) -> rules.Theorem | None:
        """The theorem, if this is a bundled result and its record proves it."""
        if not is_recorded(self.id, self._file):  # A claim about real numbers need not even be put into the logic.
            return None
        return recorded(self.id, self._file, self.statement.premises, self.statement.conclusion)

    def check(self) -> Result:
        """A bundled theorem is replayed from its record. Its script is run when its steps are asked for."""
        if "_result" in vars(self) or (theorem := self.recorded()) is None:
            return self._result
        replayed = Outcome("proved", "", theorem, StepsOnDemand(lambda: self._usable().steps))
        return self._result_of(_confirmed(self.statement, replayed))

    def _usable(self) -> Result:
        result = self._result
        if result.status not in ("proved", "cited"):
            error = UndecidedStep if result.status == "unknown" else ProofError
            raise error(f"{self.id} is {result.status}, so it cannot be used. {result.reason}".rstrip())
        return result

    @cached_property
    def _about_the_sample(self) -> SampleFact:
        result, statement = self._usable(), self.statement
        if statement.kind == "general":
            raise ProofError(
                f"{self.id} is a general statement. Use it in the proof of one, written in certbound.logic."
            )
        if result.theorem is None:
            return of_reals(statement.claim, statement.hypotheses, statement.integers, "arithmetic")
        return result.last or from_theorem(result.theorem, statement)

    def fact(self) -> SampleFact:
        return self._about_the_sample

    def general_fact(self) -> Fact:
        theorem = self.recorded() or self._usable().theorem or conclude(self.fact(), self.statement)[1]
        return Fact(theorem, Reason("theorem", self.statement))


def _confirmed(statement: Statement, outcome: Outcome) -> Outcome:
    """Whatever ran the proof, only the trusted package says that `statement` is proved."""
    if outcome.status not in ("proved", "cited"):
        return replace(outcome, theorem=None)
    if outcome.theorem is not None:
        status = rules.status_of(outcome.theorem, statement.premises, statement.conclusion)
        return outcome if outcome.status == "cited" else replace(outcome, status=status)
    if outcome.verdict is None or outcome.verdict.question != read_question(
        statement.claim, statement.hypotheses, statement.integers
    ):
        raise ProofError("Nothing was checked for this statement.")
    return replace(outcome, status=outcome.verdict.status)


def _place(error: BaseException, file: str) -> str | None:
    """The innermost line of `file` that `error` passed through."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
    return f"{file}:{lines[-1]}" if lines else None


def as_input_error(error: BaseException, file: str) -> InputError:
    """A Python error in a proof file, with its line."""
    message = str(error) if isinstance(error, CertboundError) else f"{type(error).__name__}: {error}"
    place = _place(error, file)
    return InputError(f"{place}: {message}" if place else message)


def _require_statement(statement: Statement) -> Statement:
    if not isinstance(statement, Statement):
        raise InputError("A result needs a Statement. Write @theorem(Statement(id, claim, hypotheses)) above a proof.")
    if statement.kind == "general":
        require_clear(statement)
    return statement


def _run_theorem(statement: Statement, script: Script, example: World | None) -> Outcome:
    if statement.kind == "general" and has_impossible_premise(statement):
        return Outcome("vacuous", "The premises of the claim can never hold, so the theorem says nothing.")
    return run_proof(statement, script, example)


def theorem(
    statement: Statement, *, expect: str = "proved", example: World | None = None, constants: Constants = tuple
) -> Callable[[Script], Entry]:
    """Declare the function below to be the proof of `statement`. It takes a Proof and returns the last fact.

    `example` is a world that meets the hypotheses, for when the checker finds none by itself.
    """
    _require_statement(statement)
    return lambda script: Entry(
        statement.id, lambda: statement, lambda _: _run_theorem(statement, script, example), expect, constants
    )


def derived_theorem(id: str, state: Callable[[], Statement], script: Script) -> Entry:
    """A theorem whose statement holds constants that have to be derived first."""
    return Entry(id, state, lambda statement: run_proof(statement, script), "proved")


def claim(
    id: str, text: Any, assume: Any = (), integers: Any = (), *, expect: str = "proved", title: str = ""
) -> Entry:
    """Declare a claim about real numbers, written as for `prove`."""
    relations = as_relations(text)
    if len(relations) != 1:
        raise InputError(f"{id} must be one relation. Declare each link of a chain as a claim of its own.")
    signs, declared = declarations(text, assume)
    whole = tuple(sorted(as_names(integers) | declared))
    statement = Statement(id, relations[0], (*as_relations(assume), *signs), integers=whole, title=title)
    return derived_claim(id, lambda: statement, expect)


def derived_claim(
    id: str, state: Callable[[], Statement], expect: str = "proved", constants: Constants = tuple
) -> Entry:
    """A claim about real numbers that holds constants which have to be derived first."""
    return Entry(id, state, run_prover, expect, constants)


def cited(statement: Statement) -> Entry:
    """Take `statement` on trust. Every result that uses it lists it in `rests_on`."""
    _require_statement(statement)
    return Entry(statement.id, lambda: statement, run_citation, "cited")


def counterexample(statement: Statement) -> Callable[[Callable[[], World]], Entry]:
    """Declare `statement` false in the finite world that the function below returns. The checker computes that."""
    _require_statement(statement)
    return lambda build: Entry(statement.id, lambda: statement, lambda _: run_world(statement, build()), "refuted")

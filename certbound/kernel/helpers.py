"""The lemmas that an author declares with `@helper`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any

from certbound.kernel.general import Fact, GeneralProof
from certbound.kernel.reasoning.lemma import with_arity
from certbound.kernel.reasoning.scope import Reasons, arity
from certbound.kernel.replay import recorded
from certbound.kernel.steps import Reason
from certbound.logic import All, Term
from certbound.statements import Statement

LEMMAS: list[Lemma] = []


class Lemma:
    """An author's lemma, proved when it is first used. Call it with values for its variables."""

    def __init__(self, state: Callable[..., Term], script: Callable[..., Reasons]) -> None:
        self._state, self._script = state, script
        self.name = f"{script.__module__}.{script.__name__}"
        LEMMAS.append(self)

    @cached_property
    def proved(self) -> Fact:
        proof, claim = GeneralProof(), self._statement.claim
        count = arity(self._state)
        fact = proof.have(claim, with_arity(count, lambda *values: _after(count, self._script(proof, *values))))
        return Fact(fact.theorem, Reason("lemma", self._statement, proof.steps[-1]))

    @cached_property
    def _statement(self) -> Statement:
        title = (self._script.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        return Statement(self._script.__name__, All(self._state), title=title)

    def __call__(self, *values: Any) -> Fact:
        theorem = recorded(self.name, self._script.__code__.co_filename, (), self._statement.claim)
        return (Fact(theorem, Reason("lemma", self._statement)) if theorem else self.proved)(*values)


def _after(count: int, reasons: Reasons) -> Reasons:
    """`reasons`, in which a function takes only the variables that come after the first `count`."""
    if isinstance(reasons, list | tuple):
        return [_after(count, each) for each in reasons]
    if not isinstance(reasons, FunctionType):
        return reasons
    return with_arity(count + arity(reasons), lambda *values: _after(count, reasons(*values[count:])))


def helper(state: Callable[..., Term]) -> Callable[[Callable[..., Reasons]], Lemma]:
    """Declare a lemma: `state` gives its formula, with each variable's sort as its default.

    The function below takes a proof and those variables, with the premises known, and returns the reasons.
    """
    return lambda script: Lemma(state, script)

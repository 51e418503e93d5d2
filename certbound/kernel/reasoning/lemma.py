"""A lemma of the logic: a formula, and a script that is run when the lemma is first used."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from certbound.errors import ProofError
from certbound.kernel.reasoning.basics import instance
from certbound.kernel.reasoning.scope import Reasons, Scope
from certbound.kernel.reasoning.work import apart
from certbound.logic import All, Term
from certbound.trusted.logic.rules import Theorem

LEMMAS: list["BasicLemma"] = []
ORIGINS: WeakKeyDictionary[Theorem, str] = WeakKeyDictionary()


class BasicLemma:
    """Call it with terms for its variables. The script takes a scope and those variables, and returns reasons."""

    def __init__(self, state: Callable[..., Term], script: Callable[..., Reasons], scope: type[Scope]) -> None:
        self.name, self._state, self._script, self._scope = script.__name__, state, script, scope
        self._at = lru_cache(maxsize=2**10)(lambda *values: instance(self.theorem, *values))
        LEMMAS.append(self)

    @cached_property
    def formula(self) -> Term:
        return All(self._state)

    def formula_at(self, *values: Term) -> Term:
        return self._state(*values)

    @cached_property
    def theorem(self) -> Theorem:
        scope, count = self._scope(), self._state.__code__.co_argcount
        try:
            with apart():
                return scope.prove(self.formula, with_arity(count, lambda *values: self._script(scope, *values)))
        except ProofError as error:
            raise RuntimeError(f"The basic lemma {self.name} failed, which is a bug in certbound: {error}") from error

    def __call__(self, *values: Any) -> Theorem:
        theorem = self._at(*values) if all(isinstance(v, Term) for v in values) else instance(self.theorem, *values)
        ORIGINS[theorem] = self.name
        return theorem


def with_arity(count: int, script: Callable[..., Reasons]) -> Callable[..., Reasons]:
    script.arity = count  # type: ignore[attr-defined]
    return script


def basic(state: Callable[..., Term], scope: type[Scope] = Scope) -> Callable[[Callable[..., Reasons]], BasicLemma]:
    return lambda script: BasicLemma(state, script, scope)


def evident(name: str, state: Callable[..., Term], scope: type[Scope] = Scope) -> BasicLemma:
    """A lemma that needs no reasons."""

    def script(*_: object) -> None:
        return None

    script.__name__ = name
    return BasicLemma(state, script, scope)

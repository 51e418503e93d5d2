"""Which of the paper's definitions a step is tried with, and how far they are written out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.reading.context import Fact
from certbound.papers.reading.definitions import Definition, definition, unfolded
from certbound.papers.terms import operators

_DEEPEST, _MOST_SINGLES = 6, 5


class Unfolding(NamedTuple):
    depth: int = 0
    only: tuple[int, Definition] | None = None  # with the place of its fact

    def definitions(self, facts: Sequence[Fact]) -> dict[Definition, int]:
        if self.only:
            return {self.only[1]: self.only[0]}
        return {definition(*fact.claim.args): at for at, fact in enumerate(facts) if fact.defines}


def thorough() -> list[Unfolding]:
    """All the definitions, once and over again."""
    return [Unfolding(1), Unfolding(_DEEPEST)]


def single(claim: Expr, facts: Sequence[Fact]) -> Iterator[Unfolding]:
    """One definition alone, as in a step that substitutes it and leaves the other names as they are."""
    options = [
        (at, each)
        for given, at in Unfolding().definitions(facts).items()
        if "opaque" not in operators(given.body)
        for each in (given, *_a_step_earlier(given, claim))
    ]
    applying = [option for option in options if unfolded(claim, [option[1]], set(), 1) is not claim]
    return (Unfolding(1, option) for option in applying[:_MOST_SINGLES])


def _a_step_earlier(update: Definition, claim: Expr) -> Iterator[Definition]:
    """x_t = F(t - 1) from x_{t+1} = F(t), if the step speaks of t - 1, and so for t - 2."""
    if update.is_recursive and len(update.parameters) == 1:
        index, head = var(min(update.parameters)), update.head
        if head.args[-1] is index + 1:
            for now, before in ((index, index - 1), (index - 1, index - 2)):
                if before in claim.subterms():
                    yield Definition(head.with_args(*head.args[:-1], now), update.body.subs({index.label: before}))

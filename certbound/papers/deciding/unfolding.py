"""Which of the paper's definitions a step is tried with, and how far they are written out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.reading.context import Fact
from certbound.papers.reading.definitions import Application, Definition, definition, unfolded
from certbound.papers.terms import AVERAGES, DEPENDS, named_parts, node, operators, transformed

_DEEPEST, _MOST_SINGLES = 6, 5


class Unfolding(NamedTuple):
    depth: int = 0
    only: tuple[int, Definition] | None = None  # with the place of its fact

    def definitions(self, facts: Sequence[Fact]) -> dict[Definition, int]:
        if self.only:
            return {self.only[1]: self.only[0]}
        return {_definition(fact, facts): at for at, fact in enumerate(facts) if fact.defines}


def _definition(fact: Fact, facts: Sequence[Fact]) -> Definition:
    given = definition(*fact.claim.args)
    if not given.parameters:
        return given
    return given._replace(parameters=given.parameters - fact.pinned - hidden_letters(given.body, facts))


def hidden_letters(term: Expr, facts: Sequence[Fact]) -> frozenset[str]:
    """Those on which a letter of the term depends by its definition, as r does on i after "let r = y_i - x_i"."""
    values = {x.claim.args[0].label: x.claim.args[1].free for x in facts if x.defines and x.claim.args[0].op == "var"}
    found = frozenset[str]()
    while more := frozenset[str]().union(*(values.get(name, ()) for name in term.free | found)) - found:
        found |= more
    return found


def with_dependence_shown(term: Expr, facts: Sequence[Fact]) -> Expr:
    """Such an r is no constant under a sum over i."""

    def shown(part: Expr) -> Expr:
        if not part.binds:
            return part
        letters = [x for x in named_parts(part.args[0]) if x.op == "var" and x.label in part.free]
        moving = {
            x: node("at", x, var(part.binds), label=DEPENDS) for x in letters if part.binds in hidden_letters(x, facts)
        }
        return part.with_args(part.args[0].replace(moving), *part.args[1:]) if moving else part

    return transformed(term, shown) if any(fact.defines for fact in facts) else term


def put_under_an_expectation(use: Application) -> Iterator[tuple[Expr, Expr]]:
    """Each expectation in the definition, with each value that this use of it puts there."""
    for part in use.definition.body.subterms():
        if part.op in AVERAGES:
            yield from ((part, value) for name, value in use.values.items() if name in part.args[0].free)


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

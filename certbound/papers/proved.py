"""The steps that are proved so far. Each is given to a later one only while all that it rests on still is."""

from collections.abc import Iterable

from certbound.formula import Expr
from certbound.papers.reading.context import Content, Fact
from certbound.papers.reading.relations import Claim
from certbound.papers.terms import conjuncts


class Proved:
    def __init__(self) -> None:
        self._supports: dict[Content, frozenset[Content]] = {}  # the assumptions that each rests on

    def add(self, claim: Claim, used: Iterable[Fact]) -> None:
        if (fact := claim.fact) is None or claim.is_definition:
            return
        support = {x for each in used for x in self._support_of(each, claim) if x.claim not in _premises(fact.claim)}
        # What was proved of a letter that an assumption confines does not hold for all its values.
        confined = frozenset().union(*(each.claim.free - each.general - each.parameters for each in support))
        if not confined & (fact.general | fact.content.parameters):
            self._supports[fact.content] = frozenset(support)

    def holds(self, fact: Fact, at: Claim) -> bool:
        return fact.content in self._supports and self._supports[fact.content] <= at.setting.certain

    def _support_of(self, fact: Fact, at: Claim) -> frozenset[Content]:
        return self._supports[fact.content] if self.holds(fact, at) else frozenset([fact.content])


def _premises(claim: Expr) -> list[Expr]:
    return conjuncts(claim.args[0]) if claim.op == "implies" else []

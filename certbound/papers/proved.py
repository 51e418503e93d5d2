"""The steps that are proved so far. Each is given to a later one only while all that it rests on still is."""

from collections.abc import Iterable

from certbound.formula import Expr
from certbound.papers.reading.context import Content, Fact
from certbound.papers.reading.relations import Claim, Setting
from certbound.papers.reading.sorts import ARRAYS, Shape
from certbound.papers.terms import AVERAGES, conjuncts, keys_in, operators

_Kinds = tuple[dict[str, Shape], list[frozenset[str]], frozenset[str]]


class Proved:
    def __init__(self) -> None:
        self._supports: dict[Content, frozenset[Content]] = {}  # the assumptions that each rests on
        self._kinds: dict[Content, _Kinds] = {}  # of its symbols, when it was proved

    def add(self, claim: Claim, used: Iterable[Fact]) -> None:
        if (fact := claim.fact) is None or claim.is_definition:
            return
        support = {x for each in used for x in self._support_of(each, claim) if x.claim not in _premises(fact.claim)}
        # What was proved of a letter that an assumption confines does not hold for all its values.
        confined = frozenset().union(*(each.claim.free - each.general - each.parameters for each in support))
        if not confined & (fact.general | fact.content.parameters):
            self._supports[fact.content] = frozenset(support)
            self._kinds[fact.content] = _kinds(fact, claim.setting)

    def holds(self, fact: Fact, at: Claim) -> bool:
        is_supported = fact.content in self._supports and self._supports[fact.content] <= at.setting.certain
        return is_supported and self._kinds[fact.content] == _kinds(fact, at.setting)

    def _support_of(self, fact: Fact, at: Claim) -> frozenset[Content]:
        return self._supports[fact.content] if self.holds(fact, at) else frozenset([fact.content])


def _kinds(fact: Fact, setting: Setting) -> _Kinds:
    """What was proved of numbers need not hold of matrices, functions or random variables with the same names."""
    sorts, keys = setting.sorts, keys_in(fact.claim)
    arrays = {key: shape for key in keys if (shape := sorts.shapes.get(key)) in ARRAYS}
    random = setting.random & fact.claim.free if operators(fact.claim).intersection(AVERAGES) else frozenset()
    return arrays, [keys & each for each in (sorts.iterates, sorts.sets, sorts.functions)], random


def _premises(claim: Expr) -> list[Expr]:
    return conjuncts(claim.args[0]) if claim.op == "implies" else []

"""The values for which a fact may be taken. One that is said of a_i is often meant for each i, but not always."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import combinations

from certbound.formula import Expr, num, var
from certbound.papers.reading.context import Fact
from certbound.papers.terms import Values, at_most, atoms, match, node

_KIND = r"(?:real|integer|number|vector|point|round|step|time|iteration|index|hypothesis|function|all|any|every|each)s?"
_SOME = re.compile(
    r"\b(some|induction (on|over)|exists?|there (is|are)|at least one"
    r"|the (first|last|smallest|largest|least|best|worst|unique|optimal))"
    r"( +(?!function of)[\w-]+){0,3}\s*$"
    r"|\bfor (all |any |every |each )?(sufficiently |almost all )?(even|odd|large|small|most|infinitely many|such)"
    rf"( enough)?( {_KIND})?\s*$",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"\s+(?!(is|has|was|as|\w+ies|\w+ss)\b)[a-z]+s\b")  # "the first t rounds"
_SUCH = re.compile(
    r"\s*(?:be|is|denotes?) (?:such that|the (?:first|last|smallest|largest|least|best|worst|unique|optimal)"
    r"|(?:an?|the) (?:\w+ )?(?:(?:fixed|critical|stationary) point|root|zero|m(?:in|ax)imi[sz]er)"
    r"|(?:an?|the) \w+ (?:with|such that|satisfying|where|for which|at which))\b"
    r"|\s*(?:large|small) enough|\s*sufficiently"
)


def between_the_ends(facts: Sequence[Fact]) -> list[Fact]:
    """What "x_1, ..., x_n ≥ 0" says of x_i."""
    found, index = [], var("i")
    for first, last in combinations(facts, 2):
        for name in (x for x in last.claim.args if x.op == "at" and x.label == "_" and len(x.args) == 2):
            claim, end = last.claim.replace({name: name.with_args(name.args[0], index)}), name.args[1]
            starts = [x for x in (num(0), num(1)) if claim.subs({"i": x}) is first.claim]
            if starts and end.free and "i" not in last.claim.free and not last.defines:
                found.append(replace(last, claim=claim, guards=(at_most(starts[0], index), at_most(index, end))))
    return found


def singles_out(before: str, after: str) -> bool:
    """Whether these words around a letter make it one particular value, or one of a kind that no formula gives."""
    return bool(_SOME.search(before) or _SUCH.match(after)) and not _COUNTED.match(after)


def confined(fact: Fact, limits: Sequence[Fact], particular: Set[str]) -> Fact:
    """With those of `limits` that bound its indices and arguments."""
    if not limits and not particular:
        return fact
    letters = fact.throughout.general | fact.content.parameters | _shifted(fact.claim)
    others = [each for each in limits if each.claim is not fact.claim]
    guards = [*fact.guards, *(each.claim for each in others if _bounded(each.claim) & letters)]
    guards += [guard for each in others if fact.defines and each.defines for guard in _exceptions(fact, each)]
    pinned = (letters & particular) - fact.general
    return replace(fact, guards=tuple(dict.fromkeys(guards)), pinned=frozenset(pinned)) if guards or pinned else fact


def _exceptions(rule: Fact, other: Fact) -> list[Expr]:
    """The k ≠ 0 of "a_k = 1/k and a_0 = 0"."""
    values: Values = {}
    is_a_case = match(rule.claim.args[0], other.claim.args[0], rule.content.parameters, values)
    return [node("!=", var(name), x) for name, x in values.items() if is_a_case and len(values) == 1 and not x.free]


def _shifted(claim: Expr) -> set[str]:
    """The t of a_{t+1}."""
    indices = (arg for part in claim.subterms() if part.op == "at" and part.label != "()" for arg in part.args[1:])
    return {name for index in indices for name in index.free}


def _bounded(claim: Expr) -> set[str]:
    """The i of i ≤ k + 1, i ≠ j or i ∈ S."""
    if claim.op == "in":
        return {claim.args[0].label} if claim.args[0].op == "var" else set()
    is_plain = claim.op in ("<", "<=", "!=") and all(atom.op == "var" for atom in atoms(claim))
    return {side.label for side in claim.args if side.op == "var" and is_plain}

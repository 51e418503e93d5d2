"""Whether the premises of a proof can all hold, beside what else the paper says. Anything follows if they cannot."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.deciding.arithmetic import is_contradictory
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import OUTCOME, Values, conjunction, is_finite, node
from certbound.trusted.logic.terms import Term

UNSTATED = 1_000_000  # the rank of a condition, which gives way to all that the paper says


class Premise(NamedTuple):
    rank: int  # as that of a fact
    is_used: bool
    claim: Expr
    place: int | None = None  # of its fact


def denied(premises: Sequence[Premise], meaning: Meaning, laws: Sequence[Term] = ()) -> Premise | None:
    """The first one that is used, and contradicts those that outrank it. Others that do so are stale, and left out."""
    if not is_contradictory([*laws, *(meaning.of(each.claim) for each in premises)]):
        return None
    kept = [*laws]
    for premise in sorted(premises, key=lambda each: each[:2]):
        if not is_contradictory([*kept, formula := meaning.of(premise.claim)]):
            kept.append(formula)
        elif premise.is_used:
            return premise
    return None


def leave_no_room(conditions: Sequence[Expr], meaning: Meaning) -> bool:
    """As n ≥ 1 and 1 - n ≥ 0 do: a step that needs both is true by accident."""
    strict = [node("<", *each.args) for each in conditions if each.op in ("<", "<=")]
    return len(strict) > 1 and is_contradictory([*map(meaning.of, strict)])


def at_some_points(claim: Expr, domains: Mapping[str, Expr]) -> Expr:
    """What is said of every point of some domains: at one point of each, the same for all claims, and at their ends."""
    return conjunction(
        dict.fromkeys(_at_points(claim, domains, [name for name in domains if _needs(claim, name, domains)]))
    )


def _needs(claim: Expr, name: str, domains: Mapping[str, Expr]) -> bool:
    return name in claim.free or any(_needs(domains[x], name, domains) for x in claim.free & domains.keys())


def _at_points(claim: Expr, domains: Mapping[str, Expr], names: Sequence[str]) -> Iterator[Expr]:
    for end in (None, 0, 1):
        values: Values = {}
        for name in names:
            domain = domains[name].subs(values)
            if domain.op == "law":
                values[name] = var(OUTCOME)
            elif end is not None and domain.op == "range" and is_finite(domain):
                values[name] = domain.args[end]
            else:
                values[name] = var(next(other for other in domains if domains[other] is domains[name]))
                yield from [node("in", values[name], domain)] * (domain.op != "such")
        yield claim.subs(values)

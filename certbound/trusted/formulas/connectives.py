"""What the connectives mean: a proposition as cases, or as clauses.

A relation is true, false or undefined at a point. `or` is true if one part is true and false if all are false, and
`and` is its mirror image. `A implies B` is `not A or B`, but A, like an assumption, speaks only of its own domain.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, product
from math import prod

from certbound.errors import InputError
from certbound.trusted.formulas.domain import necessities
from certbound.trusted.formulas.expr import Relation
from certbound.trusted.formulas.propositions import Compound, Group, Proposition, relations_in

MOST_CASES = 1024


@lru_cache(maxsize=1024)
def _groups(proposition: Proposition, between: str, true: bool) -> list[Group]:
    """The proposition, or its negation, as groups with `between` between them and the other connective inside."""
    if isinstance(proposition, Relation):
        return [(proposition if true else proposition.negated(),)]
    op, parts = proposition.op, proposition.parts
    if op == "not":
        return _groups(parts[0], between, not true)
    if op == "implies":
        return _groups(Compound("or", (Compound("not", (_guarded(parts[0]),)), parts[1])), between, true)
    if op == "iff":
        return _groups(Compound("and", (Compound("implies", parts), Compound("implies", parts[::-1]))), between, true)
    options = [_groups(part, between, true) for part in parts]
    is_outer = (op == between) == true
    if (sum if is_outer else prod)(map(len, options)) > MOST_CASES:
        raise InputError(f"The logic splits into more than {MOST_CASES:,} cases. Prove the parts separately.")
    groups = chain(*options) if is_outer else (chain(*choice) for choice in product(*options))
    return list(dict.fromkeys(tuple(dict.fromkeys(group)) for group in groups))


def _guards(relations: Iterable[Relation]) -> list[Relation]:
    return [need for relation in relations for need in necessities(relation.gap) if need.free]


def _guarded(hypothesis: Proposition) -> Proposition:
    """True at the same points, but false where it would have no value."""
    if not _guards(relations_in(hypothesis)):
        return hypothesis
    cases = [(*_guards(case), *case) for case in cases_of([hypothesis])]
    return Compound("or", tuple(Compound("and", case) for case in cases))


def cases_of(propositions: Iterable[Proposition]) -> list[Group]:
    """The propositions all hold exactly where, for some case, all its relations hold."""
    parts = tuple(propositions)
    return _groups(Compound("and", parts), "or", True) if parts else [()]


def clauses_of(propositions: Iterable[Proposition]) -> list[Group]:
    """The propositions all hold exactly where, in each clause, some relation holds."""
    return [clause for proposition in propositions for clause in _groups(proposition, "and", True)]

"""The instances of the paper's own facts that may bear on a goal."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from certbound.formula import Expr, var
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import Values, atoms, is_name, match

_MOST_INSTANCES = 9  # of one fact


def relevant_instances(
    facts: Mapping[int, tuple[Expr, frozenset[str]]], meaning: Meaning, claims: Sequence[Expr]
) -> dict[Expr, tuple[int, Values]]:
    """Those that share a compound atom with the claims or with each other, and the ranges of their letters."""

    def keys(claim: Expr) -> set[object]:
        return {meaning.key(atom) for atom in atoms(claim) if atom.op not in ("var", "in", "size", "same")}

    def bears(claim: Expr) -> bool:
        if claim.op == "in":
            return claim.args[0].free <= names
        own = keys(claim)
        if (
            own
            and claim.free <= names
            and all(x.op == "var" or (x.op == "norm" and is_name(x.args[0])) for x in atoms(claim))
        ):
            return True  # ‖u‖ = 1 bears on ‖u - v‖
        return bool(own & seen) if own else bool(claim.free & names) and len(claim.free - names) <= 1

    waiting: dict[Expr, tuple[int, Values]] = {}
    for place, (claim, general) in facts.items():
        options = {hole: [*values, var(hole)] for hole, values in values_for(claim, general, claims).items()}
        for values in islice(product(*map(dict.fromkeys, options.values())), _MOST_INSTANCES):
            chosen = dict(zip(options, values, strict=True))
            waiting.setdefault(claim.subs(chosen), (place, chosen))
    found: dict[Expr, tuple[int, Values]] = {}
    seen = {key for claim in claims for key in keys(claim)}
    names = frozenset().union(*(claim.free for claim in claims))
    for _ in range(2):
        for claim in [claim for claim in waiting if claim not in found and bears(claim)]:
            found[claim] = waiting[claim]
            seen |= keys(claim)
            names |= claim.free
    return found


def values_for(pattern: Expr, holes: frozenset[str], terms: Sequence[Expr]) -> dict[str, list[Expr]]:
    """For each hole, the values that make an applied symbol of `pattern` one of those in `terms`."""
    found: dict[str, dict[Expr, None]] = {hole: {} for hole in sorted(holes & pattern.free)}
    targets = [part for term in terms for part in _open_parts(term, frozenset())]
    for part in _open_parts(pattern, frozenset()):
        for target in targets if part.free & holes else ():
            values: Values = {}
            if match(part, target, holes, values):
                for hole, value in values.items():
                    found[hole][value] = None
            elif shifted := _shifted(part, target, holes):
                found[shifted[0]][shifted[1]] = None
    return {hole: list(values) for hole, values in found.items()}


def _shifted(pattern: Expr, target: Expr, holes: frozenset[str]) -> tuple[str, Expr] | None:
    """The k that makes x_{k+1} the target."""
    if (pattern.op, pattern.label, pattern.args[:-1]) != ("at", target.label, target.args[:-1]):
        return None
    index = pattern.args[-1]
    if index.op != "add" or len(index.args) != 2 or index.args[0].op != "var" or index.args[1].free:
        return None
    return (index.args[0].label, target.args[-1] - index.args[1]) if index.args[0].label in holes else None


def _open_parts(term: Expr, bound: frozenset[str]) -> Iterator[Expr]:
    """The applied symbols, norms and binders in which no variable is bound from outside."""
    if (term.binds or term.op in ("at", "norm", "inner", "opaque")) and not term.free & bound:
        yield term
    for place, arg in enumerate(term.args):
        yield from _open_parts(arg, bound | {term.binds} if term.binds and not place else bound)

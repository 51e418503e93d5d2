"""The instances of the paper's own facts that may bear on a goal."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice, product

from certbound.formula import Expr, var
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import Values, atoms, is_name, match
from certbound.trusted.logic.normal import polynomial
from certbound.trusted.logic.terms import Term

_MOST_INSTANCES = 9  # of one fact
_LINEAR = ("total", "inner", "trace")


def relevant_instances(
    facts: Mapping[int, tuple[Expr, frozenset[str]]], meaning: Meaning, claims: Sequence[Expr]
) -> dict[Expr, tuple[int, Values]]:
    """Those that share a compound atom with the claims or with each other, and the ranges of their letters."""

    def keys(claim: Expr) -> set[object]:
        compound = (atom for atom in atoms(claim) if atom.op not in ("var", "in", "size", "same"))
        return {key for atom in compound for key in _keys(meaning.key(atom), is_linear=atom.op in _LINEAR)}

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


@lru_cache(maxsize=65536)
def _keys(form: Term, is_linear: bool) -> frozenset[Term]:
    """Of an atom in normal form. A total or an inner product also has those of the simple ones that it expands to."""
    parts = (part for monomial in polynomial(form) for part, _ in monomial) if is_linear else ()
    return frozenset([form, *(part for part in parts if part.op in ("E", "Sum", "apply"))])


def values_for(pattern: Expr, holes: frozenset[str], terms: Sequence[Expr]) -> dict[str, list[Expr]]:
    """For each hole, the values that make an applied symbol of `pattern` one of those in `terms`."""
    found: dict[str, dict[Expr, None]] = {hole: {} for hole in sorted(holes & pattern.free)}
    targets: dict[tuple[object, ...], dict[Expr, None]] = {}
    for target in (part for term in terms for part in _open_parts(term)) if found else ():
        targets.setdefault((target.op, target.label), {})[target] = None
    for part in _open_parts(pattern) if found else ():
        for target in targets.get((part.op, part.label), ()) if part.free & holes else ():
            for hole, value in _matched(part, target, holes):
                found[hole][value] = None
    return {hole: list(values) for hole, values in found.items()}


@lru_cache(maxsize=65536)
def _matched(pattern: Expr, target: Expr, holes: frozenset[str]) -> list[tuple[str, Expr]]:
    values: Values = {}
    if match(pattern, target, holes, values):
        return list(values.items())
    return [shifted] if (shifted := _shifted(pattern, target, holes)) else []


def _shifted(pattern: Expr, target: Expr, holes: frozenset[str]) -> tuple[str, Expr] | None:
    """The k that makes x_{k+1} the target."""
    if (pattern.op, pattern.label, pattern.args[:-1]) != ("at", target.label, target.args[:-1]):
        return None
    index = pattern.args[-1]
    if index.op != "add" or len(index.args) != 2 or index.args[0].op != "var" or index.args[1].free:
        return None
    return (index.args[0].label, target.args[-1] - index.args[1]) if index.args[0].label in holes else None


@lru_cache(maxsize=65536)
def _open_parts(term: Expr) -> tuple[Expr, ...]:
    """The applied symbols, norms and binders in which no variable is bound from outside."""
    found = [term] if term.binds or term.op in ("at", "norm", "inner", "opaque") else []
    for place, arg in enumerate(term.args):
        found += (part for part in _open_parts(arg) if place or term.binds not in part.free)
    return tuple(dict.fromkeys(found))

"""What papers leave unsaid. A proof may assume these, and its result then lists them as conditions."""

from collections.abc import Collection, Iterator, Sequence, Set

from certbound.formula import Expr, num, var
from certbound.papers.deciding.shapes import factors
from certbound.papers.reading.grounds import needs_for_a_value
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import OUTCOME, at_most, domain_size, is_name, key_of, named_parts, node, symbol_of

COUNTS = frozenset({"n", "N", "m", "T", "d", "K"})
SMALL = frozenset({"delta", "epsilon", "varepsilon", "eta", "gamma"})
_CONSTANTS = frozenset(
    {"alpha", "beta", "lambda", "sigma", "kappa", "rho", "tau", "nu", "c", "r", "t", "k", "p", *"BCDGLMR"}
)
_VARIATES = frozenset({*"XYZWUV", "xi"})
_ESTIMATES = ("_hat", "_tilde", "_bar")


def usual_ranges(goal: Expr, sorts: Sorts) -> list[Expr]:
    """Counts are at least 1, 0 < δ < 1, and constants and whatever is divided by are positive."""
    found: list[Expr] = []
    signless = {name for part in goal.subterms() if part.op == "Abs" and is_name(part.args[0]) for name in part.free}
    for name in sorted(goal.free - signless):
        if sorts.shapes.get(name, Shape.NUMBER) != Shape.NUMBER or var(name) not in named_parts(goal):
            continue
        if name in COUNTS:
            found.append(at_most(num(1), var(name)))
        elif name in SMALL or name in _CONSTANTS:
            found += [node("<", num(0), var(name)), *[node("<", var(name), num(1))] * (name == "delta")]
    for part in goal.subterms():
        domain = part.args[0] if part.op == "size" else part.args[1] if part.op == "total" else None
        if (
            domain is not None
            and domain.op != "law"
            and domain.free <= goal.free
            and "oo" not in map(_op, domain.subterms())
        ):
            found.append(at_most(num(0 if domain.op == "interval" else 1), domain_size(domain)))
    needs = needs_for_a_value(goal)
    for need in needs:
        inside = need.args[0] if need.op == "!=" else need.args[1]
        found += [node("<", num(0), name) for name in _plain_factors(inside) if not name.free & signless]
    return list(dict.fromkeys([*(each for each in found if each.free), *needs]))


def strongest(conditions: Collection[Expr]) -> list[Expr]:
    """Without those that another plainly gives, as n ≥ 1 gives n > 0, n ≥ 0 and n ≠ 0."""
    zero, given = num(0), set[Expr]()
    for each in conditions:
        term, is_at_least_one = each.args[-1], each.op == "<=" and each.args[0] is num(1)
        if is_at_least_one or (each.op == "<" and each.args[0] is zero):
            given |= {at_most(zero, term), node("!=", term, zero), *[node("<", zero, term)] * is_at_least_one}
    return [each for each in conditions if each not in given]


def iterates_or_powers(goal: Expr, numbers: Set[Expr]) -> frozenset[str]:
    """The symbols x of which nothing shows that x^t is a power."""
    powers = [part for part in goal.subterms() if part.op == "pow" and is_name(part.args[0])]
    unsure = [x.args[0] for x in powers if x.args[1].free & {"t", "s"} and x.args[1].size <= 4]
    return frozenset(key_of(base) for base in unsure if base not in numbers and key_of(base) not in SMALL | COUNTS)


def _op(term: Expr) -> str:
    return term.op


def _plain_factors(term: Expr) -> Iterator[Expr]:
    for factor in [*factors(term), *(factors(term.args[1]) if term.op == "div" else [])]:
        if is_name(factor) or factor.op in ("norm", "trace"):
            yield factor
        elif factor.op == "pow" and factor.args[0].op == "var" and factor.args[0].label in _CONSTANTS | SMALL:
            yield factor.args[0]


def randomness(goal: Expr, facts: Sequence[Expr], sorts: Sorts, variates: Set[str]) -> tuple[set[str], set[str]]:
    """By `key_of`: the symbols that count as random, and those that count as fixed though nothing says so.

    A symbol is taken as fixed only if the goal also has it outside every expectation.
    """
    averaged = [part for claim in (goal, *facts) for part in claim.subterms() if part.op in ("E", "P", "Var")]
    ranged = {
        side.label
        for fact in facts
        if fact.op in ("<", "<=") and len(fact.free) == 1
        for side in fact.args
        if side.op == "var"
    }
    certain = ({name for name in ranged if name[0].islower() or name in _CONSTANTS} | COUNTS) - variates
    inside = [_keys(part.args[0], sorts, within=True) - certain for part in averaged]
    outside = _keys(goal, sorts, within=False)
    if not any(part in averaged for part in goal.subterms()):
        outside &= _CONSTANTS | SMALL
    fixed = {key for key in outside if not _seems_random(key, sorts, variates)}
    for keys in inside:
        if keys <= fixed:
            fixed -= keys
    every = set().union(*inside)
    return every - fixed, every & fixed


def _keys(term: Expr, sorts: Sorts, within: bool) -> set[str]:
    """Of the free symbols, with or without those inside expectations."""
    if term.op in ("E", "P", "Var") and not within:
        return set()
    own = {key} if (key := sorts.key(term)) is not None else set()
    args = term.args[1:] if own and term.op != "opaque" else term.args
    while own and term.op in ("at", "pow") and term.args[0].op == "at":
        term = term.args[0]
        args += term.args[1:]
    found = own.union(*(_keys(arg, sorts, within) for arg in args if arg.op != "law"))
    return found - {term.binds, OUTCOME}


def _seems_random(key: str, sorts: Sorts, variates: Set[str]) -> bool:
    stem = key.rstrip("_^()[]")
    is_variate = stem in _VARIATES and sorts.shapes.get(key) != Shape.MATRIX
    return stem in variates or is_variate or any(mark in stem for mark in _ESTIMATES)


def unsorted_capitals(goal: Expr, sorts: Sorts) -> list[str]:
    """Capitals that an equation multiplies, of which nothing shows that they are numbers and not matrices."""
    products = [part for part in goal.subterms() if part.op == "mul"] if goal.op == "==" else []
    for product in products:
        capitals = {
            key_of(x): x
            for x in product.args
            if is_name(x) and symbol_of(x).label[0].isupper() and sorts.shape(x) is None
        }
        if len(capitals) > 1:
            return sorted(symbol_of(x).label for x in capitals.values())
    return []

"""What papers leave unsaid. A proof may assume these, and its result then lists them as conditions."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence, Set

from certbound.errors import InputError
from certbound.formula import Expr, num, var
from certbound.papers.deciding.shapes import factors
from certbound.papers.deciding.standard import geometric_parts
from certbound.papers.deciding.unfolding import put_under_an_expectation
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.context import Fact
from certbound.papers.reading.definitions import Application
from certbound.papers.reading.grounds import needs_for_a_value
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import (
    COUNTS,
    INDEX_LETTERS,
    OUTCOME,
    at_most,
    atoms,
    domain_size,
    has_identity,
    index_names,
    is_finite,
    is_name,
    key_of,
    named_parts,
    node,
    operators,
    symbol_of,
)

SMALL = frozenset({"delta", "epsilon", "varepsilon", "eta", "gamma"})
_CONSTANTS = frozenset(
    {"alpha", "beta", "lambda", "sigma", "kappa", "rho", "tau", "nu", "c", "r", "t", "k", "p", *"BCDGLMR"}
)
_DENSITIES = frozenset({"p", "q", "pi", "rho", "varrho"})
_POSITIVE_FAMILIES = _DENSITIES | {"eta", "gamma", "kappa", *"nNTBC"}
_COEFFICIENTS = frozenset({"a", "b", "c", "t", "alpha", "beta", "lambda"})
_VARIATES = frozenset({*"XYZWUV", "xi"})
_POINTS = frozenset({*"uvwxyz", "theta"})
_LAWS = re.compile(r"N_cal|(Lap(lace)?|Normal|Gauss(ian)?|Ber(n(oulli)?)?|Bin(om(ial)?)?|Unif(orm)?|Poi(sson)?)(_rm)?")
_PLACEHOLDERS = re.compile(r"(poly(log)?|const(ant)?|negl)(?![a-z])")
_SHARES = frozenset({"alpha", "beta", "lambda", "rho", "theta", "c", "p", "q"})
_ROUNDED = ("floor", "ceiling")
_ESTIMATES = ("_hat", "_tilde", "_bar")


def usual_ranges(goal: Expr, sorts: Sorts, real: Set[str]) -> list[Expr]:
    """Counts are at least 1, 0 < δ < 1, and constants and whatever is divided by are positive."""
    found: list[Expr] = []
    signless = {name for part in goal.subterms() if part.op == "Abs" and is_name(part.args[0]) for name in part.free}
    signless |= real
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
    found += _for_convergence(goal)
    needs = needs_for_a_value(goal)
    for need in needs:
        inside = need.args[0] if need.op == "!=" else need.args[1]
        found += [node("<", num(0), name) for name in _plain_factors(inside) if not name.free & signless]
    return list(dict.fromkeys([*(each for each in found if each.free), *needs]))


def _for_convergence(goal: Expr) -> Iterator[Expr]:
    """The ratio of a geometric series lies between 0 and 1, as does that of a sum that is bounded by one."""
    for total in (piece for atom in atoms(goal) if atom.op == "total" for piece in geometric_parts(atom)):
        ratio = total.args[0].args[0]
        if not is_finite(total.args[1]) or (goal.op != "==" and 1 - ratio in goal.subterms()):
            yield from (node("<", num(0), ratio), node("<", ratio, num(1)))


def usually_positive(goal: Expr, sorts: Sorts, real: Set[str]) -> frozenset[str]:
    """By `key_of`: such as η_t, p(x) and γ̄, and whatever is divided by or has its log or root taken under a sum."""
    names = [part for part in named_parts(goal) if is_name(part) and symbol_of(part).label not in real]
    names = [part for part in names if sorts.shapes.get(key_of(part), Shape.NUMBER) == Shape.NUMBER]
    found = set()
    for part in names:
        key, stem = key_of(part), symbol_of(part).label.partition("_")[0]
        if key != stem and stem in (_DENSITIES if "(" in key else _POSITIVE_FAMILIES):
            found.add(key)
    inside = (part for term in goal.subterms() if term.binds for part in term.args[0].outer_subterms())
    for part in inside:
        if part.op in ("div", "log", "sqrt"):
            found |= {key_of(x) for x in _plain_factors(part.args[-1]) if x in names and x.op == "at"}
    return frozenset(found)


def of_either_sign(facts: Iterable[Expr], variates: Set[str]) -> set[str]:
    """By `key_of`: what the paper lets be negative, so that no custom makes it positive."""
    found = {name + places for name in variates - COUNTS for places in ("", "_")}
    for fact in facts:
        if fact.op == "in" and fact.args[1].op == "listed":
            found.add(key_of(fact.args[0]))
        elif fact.op in ("<", "<="):
            small, large = fact.args
            if small.op == "num" and small.label < 0:
                found.add(key_of(large))
            if large.op == "num" and (large.label <= 0 or small.op == "Abs"):
                found.add(key_of(small.args[0] if small.op == "Abs" else small))
    return found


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
    indices = {x: {"t", "s", "k"} if key_of(x.args[0]) in _POINTS else {"t", "s"} for x in powers}
    unsure = [x.args[0] for x in powers if x.args[1].free & indices[x] and x.args[1].size <= 4]
    return frozenset(key_of(base) for base in unsure if base not in numbers and key_of(base) not in SMALL | COUNTS)


def _op(term: Expr) -> str:
    return term.op


def _plain_factors(term: Expr) -> Iterator[Expr]:
    for factor in [*factors(term), *(factors(term.args[1]) if term.op == "div" else [])]:
        if is_name(factor) or factor.op in ("norm", "trace"):
            yield factor
        elif factor.op == "pow" and factor.args[0].op == "var" and factor.args[0].label in _CONSTANTS | SMALL:
            yield factor.args[0]


def randomness(
    goal: Expr, facts: Sequence[Expr], sorts: Sorts, variates: Set[str], described: Set[str]
) -> tuple[set[str], set[str]]:
    """By `key_of`: the symbols that count as random, and those that count as fixed though nothing says so.

    A symbol is taken as fixed only if the goal also has it outside every expectation, or it is a usual coefficient.
    That is never certain of one that is `described` in words that were not understood, such as "the hitting time".
    """
    averaged = [part for claim in (goal, *facts) for part in claim.subterms() if part.op in ("E", "P", "Var")]
    ranged = {
        side.label
        for fact in facts
        if fact.op in ("<", "<=") and len(fact.free) == 1
        for side in fact.args
        if side.op == "var"
    }
    outside = _keys(goal, sorts, within=False)
    # A range alone does not make a letter fixed: a label y lies in [-1, 1].
    unaveraged = outside.union(*(_keys(x, sorts, within=False) for x in facts if operators(x) & {"E", "P", "Var"}))
    certain = ({x for x in ranged if x in _CONSTANTS | SMALL or (x[0].islower() and x in unaveraged)} | COUNTS) - (
        variates | described | _made_of_data(facts)
    )
    written = [_keys(part.args[0], sorts, within=True) for part in averaged]
    certain -= {key for keys in written if keys <= certain for key in keys - unaveraged}
    inside = [keys - certain for keys in written]
    if not any(part in averaged for part in goal.subterms()):
        outside &= _CONSTANTS | SMALL
    outside |= _COEFFICIENTS - variates
    fixed = {key for key in outside if not seems_random(key, sorts, variates)}
    for keys in inside:
        if keys <= fixed:
            fixed -= keys
    # What equals a conditional or a partial expectation may be as random as that is.
    partial = [x for x in facts if any(part in averaged and part.args[1].label for part in x.outer_subterms())]
    every = set().union(*inside, *(_keys(fact, sorts, within=False) - certain for fact in partial))
    # If Z = g(X) held at every outcome for one value of X, then Z would be constant.
    compared = [_keys(fact, sorts, within=False) - certain for fact in facts if fact.op != "in"]
    while more := {key for keys in compared if keys & (every - fixed) for key in keys} - every:
        every |= more
    counters = {part.binds for part in goal.subterms() if part.binds in INDEX_LETTERS} - goal.free
    return every - fixed, every & fixed - counters


def with_their_functions(variates: Set[str], facts: Sequence[Fact], sorts: Sorts) -> frozenset[str]:
    """The random symbols, and each that the paper defines from one, as it does the iterates of a stochastic method."""
    sources: dict[str, set[str]] = {}
    for fact in facts:
        is_named = fact.defines and is_name(name := _base(fact.claim.args[0])) and fact.claim.args[1].op != "opaque"
        if is_named and not (fact.rank and name.label in _CONSTANTS):  # such a letter soon has another meaning
            keys = _keys(fact.claim.args[1], sorts, within=False) - fact.content.parameters
            sources.setdefault(symbol_of(name).label, set()).update(
                x for x in keys if sorts.shapes.get(x) != Shape.MATRIX
            )
    found = frozenset(variates)
    while more := {x for x, keys in sources.items() if any(seems_random(key, sorts, found) for key in keys)} - found:
        found |= more
    return found


def _base(term: Expr) -> Expr:
    return term.args[0] if term.op == "pow" else term


def held_fixed(uses: Sequence[Application], sorts: Sorts, variates: Set[str], random: Set[str]) -> set[str]:
    """The symbols that go under the E of a definition such as L(θ) = E[ℓ(θ, Z)], which must not average over them."""
    found = set()
    for use in uses:
        for average, value in put_under_an_expectation(use):
            body, law = average.args
            keys = _keys(value, sorts, within=False) - use.bound
            evident = {key for key in keys if seems_random(key, sorts, variates)}
            own = (law.free & body.free if law.label else body.free) - use.definition.parameters
            is_averaged = OUTCOME in use.bound and not law.label
            if own & {symbol_of_key(key) for key in evident} or (is_averaged and evident):
                raise InputError("Written out, the definition would average over its own argument.")
            found |= (keys & random) - INDEX_LETTERS if is_averaged else set() if law.label else evident
    return set(map(symbol_of_key, found))


def symbol_of_key(key: str) -> str:
    """The f of f_()."""
    return key.rstrip("_^()[]")


def _made_of_data(facts: Sequence[Expr]) -> set[str]:
    """The T of T = min{t: S_t > 0}, and the N of N = ∑ 1{x_i > 0}."""
    named = (fact.args for fact in facts if fact.op == "==" and fact.args[0].op == "var")
    return {
        name.label
        for name, value in named
        if any(x[0].isupper() for x in value.free - COUNTS - _CONSTANTS)
        or (name.label in COUNTS and not all(atom.op in ("var", "size") for atom in atoms(value)))
    }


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


def seems_random(key: str, sorts: Sorts, variates: Set[str]) -> bool:
    stem = symbol_of_key(key)
    is_variate = stem in _VARIATES and sorts.shapes.get(key) != Shape.MATRIX
    return stem in variates or is_variate or any(mark in stem for mark in _ESTIMATES)


def unsorted_capitals(goal: Expr, sorts: Sorts) -> list[str]:
    """Capitals that an equation multiplies, of which nothing shows that they are numbers and not matrices."""
    products = [part for part in goal.subterms() if part.op == "mul"] if goal.op == "==" else []
    for product in products:
        each = [_capitals(factor, sorts) for factor in product.args]
        if sum(map(bool, each)) > 1 and len(capitals := set().union(*each)) > 1:
            return sorted(map(plain, capitals))
    return []


def _capitals(term: Expr, sorts: Sorts) -> set[Expr]:
    if term.op in ("add", "neg", "mul", "pow"):
        return set().union(*(_capitals(arg, sorts) for arg in term.args[: 1 if term.op == "pow" else None]))
    if not is_name(term) or not symbol_of(term).label[0].isupper():
        return set()
    # Two indices make Σ an entry, unless they are sets and it is a block.
    may_be_a_block = (
        term.label == "_" and len(term.args) > 2 and all(x.op == "var" and x.label[0].isupper() for x in term.args[1:])
    )
    return {term} if sorts.shape(term) is None or (may_be_a_block and sorts.shape(term) == Shape.NUMBER) else set()


def _may_be_fractional(limit: Expr) -> bool:
    """As n/2, 0.5·n and α·n may be. A Greek letter alone may be a stopping time."""
    if limit.op == "num":
        return bool(limit.label % 1)
    if limit.op == "at" or limit.op in _ROUNDED:
        return False
    is_a_share = limit.op == "mul" and any(x.op == "var" and x.label in SMALL | _SHARES for x in limit.args)
    return is_a_share or limit.op in ("div", "sqrt", "log") or any(map(_may_be_fractional, limit.args))


def unwritten_suppositions(goal: Expr, facts: Sequence[Expr], sorts: Sorts) -> Iterator[str]:
    """What the notation takes for granted: a letter under a sum or an integral is constant, and I has one size."""
    for part in goal.subterms():
        if part.op in ("total", "product", "sup", "inf") and part.args[1].op != "law":
            defined = {x.args[0] for x in facts if x.op == "==" and part.binds in x.args[1].free}
            is_integral = part.args[1].op in ("interval", "measure")
            for letter in atoms(part.args[0]):
                may_vary = letter in defined or (is_integral and (sorts.is_function(letter) or letter.label == "g"))
                if letter.op == "var" and letter.label != part.binds and may_vary:
                    yield f"{pretty(letter)} does not depend on {pretty(str(part.binds))}"
        for limit in part.args if part.op == "range" else ():
            if _may_be_fractional(limit):
                yield f"{pretty(limit)} is a whole number"
        if part.op == "trace" and has_identity(part.args[0]):
            yield "each identity matrix has the same size"
    if _may_be_imaginary(goal, facts):
        yield "i is real"
    for draw in _draws(goal):
        yield f"each {pretty(draw)} is the same draw"
    for name, count in Counter(x for x in named_parts(goal) if _PLACEHOLDERS.match(key_of(x))).items():
        yield from [f"each {pretty(name)} is the same quantity"] * (count > 1)


def _may_be_imaginary(goal: Expr, facts: Sequence[Expr]) -> bool:
    """Whether an i that counts nothing is a factor, in a step that is more than an identity between polynomials."""
    is_a_factor = "i" in goal.free and any(part.op == "mul" and var("i") in part.args for part in goal.subterms())
    is_counted = "i" in index_names(goal) or any(var("i") in fact.args for fact in facts)
    return is_a_factor and not is_counted and (goal.op != "==" or bool(operators(goal) & {"Abs", "sqrt", "log"}))


def _draws(goal: Expr) -> list[Expr]:
    """The laws that are added as noise is, as in f(x) + Lap(b)."""
    summed = (x for part in goal.subterms() if part.op in ("add", "==") for arg in part.args for x in factors(arg))
    terms = (x.args[0] if x.op == "neg" else x for x in summed)
    return [x for x in terms if x.op == "at" and x.label == "()" and _LAWS.fullmatch(key_of(x.args[0]))]

"""What a paper's formulas are read into: real formulas, extended by the operators below.

| Operator | Arguments | Meaning |
|---|---|---|
| at | a symbol, values | x_i, x^t, f(x) or x[i], as `label` says; a random symbol is "at" an outcome |
| total, sup, inf, product, argmin, argmax | body, domain | Binders. A total is a sum, an integral or an expectation |
| range, interval, listed, law, such, every | | Domains. Any other term is a set |
| size | domain | The total of 1 |
| plus, scale, matmul, transpose, inverse, identity, totals | | Vectors and matrices; `totals` is their total |
| trace, inner, norm | | Numbers from those |
| indicator | proposition | 1 or 0 |
| mark | | Among the values of an "at": the bar of p(x given y), or the brackets of x_(i) |
| opaque | its variables | Anything else, told apart by the text in `label` |
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from certbound.formula import FUNCTIONS, Expr, Relation, num, oo, var
from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.formulas.expr import COMPARISONS

REAL_OPERATORS = frozenset({"num", "var", "pi", "oo", "add", "mul", "neg", "div", "pow", *FUNCTIONS})
ARRAY_OPERATORS = frozenset({"plus", "scale", "matmul", "transpose", "inverse", "identity", "totals"})
CONNECTIVES = frozenset({"and", "or", "not", "implies"})
INDEX_LETTERS = frozenset({"i", "j", "k", "l", "s", "t", "ell", "tau"})
COUNTS = frozenset({"n", "N", "m", "T", "d", "K"})
AVERAGES = ("E", "P", "Var")  # as they are parsed
EUCLIDEAN = ("2", "F")  # the norms that come from the inner product

OUTCOME = "ω"  # the variable that an expectation binds, and the label of a random symbol's value
DEPENDS = "@"  # the label of a symbol's value where a bound variable that it does not show may change it
OPENED = "#"  # in the name of a variable that a proof ranges over. No symbol of a paper has one
IDENTITY = Expr("identity")
Values = dict[str, Expr]


def node(op: str, *args: Expr, label: object = None) -> Expr:
    return Expr(op, args, label)


def binder(op: str, name: str, body: Expr, *domain: Expr) -> Expr:
    return Expr(op, (body, *domain), binds=name)


@lru_cache(maxsize=65536)
def body_at(term: Expr, value: Expr) -> Expr:
    return term.args[0].subs({str(term.binds): value})


def over(total: Expr, body: Expr, op: str = "total") -> Expr:
    """A binder with the variable and the domain of `total`."""
    return binder(op, str(total.binds), body, total.args[1])


def for_each(term: Expr, claim: Expr) -> Expr:
    """`claim` holds at each point of the domain of the binder `term`."""
    x = var(unused_name(str(term.binds), term.args[1], binder("all", str(term.binds), claim)))
    return binder("all", x.label, implies(node("in", x, term.args[1]), claim.subs({str(term.binds): x})))


def proposition(relation: Relation) -> Expr:
    """Every comparison is turned to point upwards."""
    if relation.op in (">", ">="):
        return node(relation.op.replace(">", "<"), relation.right, relation.left)
    return node(relation.op, relation.left, relation.right)


def as_relation(claim: Expr) -> Relation:
    return Relation(claim.args[0], claim.op, claim.args[1])


def at_most(small: Expr, large: Expr) -> Expr:
    return node("<=", small, large)


def equal(left: Expr, right: Expr) -> Expr:
    return node("==", left, right)


def implies(*parts: Expr) -> Expr:
    """The last holds if all the others do."""
    return parts[0] if len(parts) == 1 else node("implies", parts[0], implies(*parts[1:]))


def conjunction(parts: Iterable[Expr]) -> Expr:
    first, *rest = parts
    return node("and", first, conjunction(rest)) if rest else first


def conjuncts(claim: Expr) -> list[Expr]:
    return [part for arg in claim.args for part in conjuncts(arg)] if claim.op == "and" else [claim]


def is_proposition(term: Expr) -> bool:
    return term.op in COMPARISONS or term.op in CONNECTIVES or term.op in ("same", "in", "all", "exists", "holds")


def symbol_of(term: Expr) -> Expr:
    """The x of x_i, and the f of f_t(w)."""
    return symbol_of(term.args[0]) if term.op == "at" else term


def is_name(term: Expr) -> bool:
    """Whether it is a symbol, perhaps with indices and arguments."""
    return symbol_of(term).op == "var"


@lru_cache(maxsize=65536)
def key_of(term: Expr) -> str:
    """A symbol with the places that it is used with: x, x_, f_(). Each has a sort of its own."""
    if term.op == "at":
        return key_of(term.args[0]) + ("" if term.label in (OUTCOME, DEPENDS) else term.label)
    return str(term.label).partition(OPENED)[0] if term.op == "var" else f"{term.op} {term.label}"


def named_parts(term: Expr) -> Iterator[Expr]:
    """Each symbol as it is used, with its indices and arguments, and those within them."""
    if term.op in ("var", "at", "opaque"):
        yield term
    while term.op == "at":
        yield from (part for arg in term.args[1:] for part in named_parts(arg))
        term = term.args[0]
    for arg in term.args:
        yield from named_parts(arg)


@lru_cache(maxsize=65536)
def keys_in(term: Expr) -> frozenset[str]:
    return frozenset(map(key_of, named_parts(term)))


@lru_cache(maxsize=65536)
def atoms(term: Expr) -> tuple[Expr, ...]:
    """The largest parts that are no real formula or comparison: real arithmetic sees each as one variable."""
    if term.op == "var" or not (term.op in REAL_OPERATORS or term.op in COMPARISONS or term.op in CONNECTIVES):
        return (term,)
    return tuple(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))


@lru_cache(maxsize=65536)
def operators(term: Expr) -> frozenset[str]:
    return frozenset([term.op]).union(*map(operators, term.args))


def fixed_exponent(term: Expr) -> Fraction | None:
    """Of a power, if it is written as a number."""
    is_fixed = term.op == "pow" and operators(term.args[1]) <= {"num", "neg", "div"}
    return rational_constant(term.args[1]) if is_fixed else None


def index_names(term: Expr) -> set[str]:
    """The letters that only count or range: indices, limits, bound variables and their domains."""
    found = {OUTCOME}
    for part in term.subterms():
        if part.op == "range" or (part.op == "at" and part.label in "_^"):
            found.update(*(arg.free for arg in part.args[part.op == "at" :]))
        if part.binds:
            found |= {part.binds, *(key_of(domain) for domain in part.args[1:])}
    return found


def transformed(term: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`change` applied to every part, from the leaves up and also under binders."""
    return change(term.with_args(*(transformed(arg, change) for arg in term.args)) if term.args else term)


@lru_cache(maxsize=65536)
def spelling(term: Expr) -> str:
    """A text that orders terms in the same way in every run."""
    return f"{term.op}:{term.label}({','.join(map(spelling, term.args))})"


def unused_name(stem: str, *terms: Expr) -> str:
    while any(stem in term.free for term in terms):
        stem += "'"
    return stem


def match(pattern: Expr, term: Expr, holes: frozenset[str], found: Values) -> bool:
    """Whether values for `holes` turn `pattern` into `term`. They are added to `found`."""
    if pattern is term and not pattern.free & holes:
        return True
    if pattern.op == "var" and pattern.label in holes:
        return found.setdefault(pattern.label, term) is term
    if (pattern.op, pattern.label, len(pattern.args)) != (term.op, term.label, len(term.args)):
        return False
    pairs = list(zip(pattern.args, term.args, strict=True))
    if pattern.binds:
        common = unused_name("§", pattern.args[0], term.args[0])
        pairs[0] = (body_at(pattern, var(common)), body_at(term, var(common)))
    matched = all(match(part, other, holes, found) for part, other in pairs)
    return matched and not (pattern.binds and any(common in value.free for value in found.values()))


def has_identity(array: Expr) -> bool:
    """Among its summands."""
    if array.op == "matmul":
        return all(map(has_identity, array.args))
    return array is IDENTITY or (array.op in ("plus", "scale") and any(map(has_identity, array.args)))


def is_discrete(domain: Expr) -> bool:
    """Whether a total over it is a sum."""
    return domain.op not in ("law", "interval", "measure")


def is_bounded(domain: Expr) -> bool:
    return not {oo, -oo} & set(domain.args)


def is_finite(domain: Expr) -> bool:
    return is_bounded(domain) if domain.op == "range" else domain.op == "every" and domain.label in INDEX_LETTERS


def domain_size(domain: Expr) -> Expr:
    """What the total of 1 is known to be."""
    if domain.op == "range":
        low, high = domain.args
        return high if low is num(1) else high + num(1 - low.label) if low.op == "num" else high - low + 1
    if domain.op == "interval":
        return domain.args[1] - domain.args[0]
    return num(1) if domain.op == "law" else node("size", domain)

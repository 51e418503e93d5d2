"""Whatever a user passes as a formula (text, a tree, SymPy or a number) becomes a tree here."""

from collections.abc import Iterable
from typing import Any

from certbound.errors import InputError
from certbound.formula.limits import check_shape
from certbound.trusted.formulas.expr import Expr, Relation, lift
from certbound.trusted.formulas.propositions import Compound, Proposition, relations_in


def _is_sympy(value: object) -> bool:
    return hasattr(value, "free_symbols")


def _items(formulas: Any) -> list[Any]:
    if formulas is None:
        return []
    many = isinstance(formulas, Iterable) and not isinstance(formulas, str | bytes) and not _is_sympy(formulas)
    return list(formulas) if many else [formulas]


def _parse_text(text: str) -> Expr | Proposition:
    from certbound.formula.parser import parse_text  # certifying parses nothing, so it need not load lark

    return parse_text(text)


def parse(text: str) -> Expr:
    if not isinstance(read := _parse_text(text), Expr):
        raise InputError(f"{text!r} is a relation. Give an expression, without {relations_in(read)[0].op}.")
    return read


def parse_relations(text: str) -> tuple[Relation, ...]:
    """The links of a chain such as `0 < p < 1`."""
    return as_relations(text)


def as_expr(formula: Any) -> Expr:
    if isinstance(formula, str):
        return parse(formula)
    if _is_sympy(formula):
        from certbound.formula.symbolic import from_sympy

        return check_shape(from_sympy(formula))
    return check_shape(lift(formula))


def _proposition(claim: Any) -> Proposition:
    if isinstance(claim, Relation | Compound):
        return claim
    if isinstance(claim, str):
        if isinstance(read := _parse_text(claim), Expr):
            raise InputError(f"{claim!r} states nothing. Compare it with something, using <, <=, ==, !=, >= or >.")
        return read
    if _is_sympy(claim):
        from certbound.formula.symbolic import proposition_from_sympy

        return proposition_from_sympy(claim)
    raise InputError(f'{claim!r} is not a relation. Pass text such as "x > 0", or sympy.Eq(a, b) for a == b.')


def as_propositions(claims: Any) -> tuple[Proposition, ...]:
    """One claim or several, as the parts that must all hold."""
    found: list[Proposition] = []
    for claim in map(_proposition, _items(claims)):
        found += as_propositions(claim.parts) if isinstance(claim, Compound) and claim.op == "and" else [claim]
    return tuple(claim.map(check_shape) for claim in found)


def as_relations(claims: Any) -> tuple[Relation, ...]:
    """One claim or several, each a relation, a chain, or those joined by `and`."""
    found = as_propositions(claims)
    for claim in found:
        if isinstance(claim, Compound):
            raise InputError(f"{claim} cannot stand here: only `prove` reads {claim.op!r}. Take one case at a time.")
    return tuple(relations_in(*found))


def as_names(names: Any) -> frozenset[str]:
    """Variable names, given as a list or as one string such as "n, k"."""
    words = [word for item in _items(names) for word in str(item).replace(",", " ").split()]
    if bad := [word for word in words if not word.isidentifier()]:
        raise InputError(f'{bad[0]!r} is not a variable name. List names alone, as in ["n", "k"].')
    return frozenset(words)


def declarations(*formulas: Any) -> tuple[tuple[Relation, ...], frozenset[str]]:
    """The signs and integers that SymPy symbols in `formulas` declare, as in Symbol("x", positive=True)."""
    signs: list[Relation] = []
    integers: list[str] = []
    for item in filter(_is_sympy, (item for formula in formulas for item in _items(formula))):
        from certbound.formula.symbolic import declared

        more_signs, more_integers = declared(item)
        signs += more_signs
        integers += more_integers
    return tuple(dict.fromkeys(signs)), frozenset(integers)

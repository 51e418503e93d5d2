"""Whatever a user passes as a formula (text, a tree, SymPy or a number) becomes a tree here."""

from collections.abc import Iterable
from typing import Any

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Relation, lift
from certbound.trusted.formulas.limits import check_shape


def _is_sympy(value: object) -> bool:
    return hasattr(value, "free_symbols")


def _items(formulas: Any) -> list[Any]:
    if formulas is None:
        return []
    many = isinstance(formulas, Iterable) and not isinstance(formulas, str | bytes) and not _is_sympy(formulas)
    return list(formulas) if many else [formulas]


def _parse_chain(text: str) -> tuple[list[Expr], list[str]]:
    from certbound.formula.parser import parse_chain  # certifying parses nothing, so it need not load lark

    return parse_chain(text)


def parse(text: str) -> Expr:
    sides, relations = _parse_chain(text)
    if relations:
        raise InputError(f"{text!r} is a relation. Give an expression, without {relations[0]}.")
    return sides[0]


def parse_relations(text: str) -> tuple[Relation, ...]:
    """The links of a chain such as `0 < p < 1`."""
    sides, relations = _parse_chain(text)
    if not relations:
        raise InputError(f"{text!r} states nothing. Compare it with something, using <, <=, ==, !=, >= or >.")
    return tuple(map(Relation, sides, relations, sides[1:]))


def as_expr(formula: Any) -> Expr:
    if isinstance(formula, str):
        return parse(formula)
    if _is_sympy(formula):
        from certbound.formula.symbolic import from_sympy

        return check_shape(from_sympy(formula))
    return check_shape(lift(formula))


def as_relations(claims: Any) -> tuple[Relation, ...]:
    """One claim or several, each a relation or a chain."""
    found: list[Relation] = []
    for claim in _items(claims):
        if isinstance(claim, Relation):
            found.append(claim)
        elif isinstance(claim, str):
            found += parse_relations(claim)
        elif _is_sympy(claim):
            from certbound.formula.symbolic import relations_from_sympy

            found += relations_from_sympy(claim)
        else:
            raise InputError(f'{claim!r} is not a relation. Pass text such as "x > 0", or sympy.Eq(a, b) for a == b.')
    return tuple(relation.map(check_shape) for relation in found)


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

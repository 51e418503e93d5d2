"""Where a formula in one real variable may be least or greatest."""

from functools import lru_cache

from certbound.errors import InputError
from certbound.formula import Expr, var
from certbound.papers.terms import atoms, operators

_LARGEST = 60  # nodes


@lru_cache(maxsize=256)
def stationary_points(extreme: Expr) -> list[Expr]:
    """Those that are the roots of a linear or quadratic equation. They are only guesses."""
    body, bound = extreme.args[0], var(str(extreme.binds))
    while body.op in ("exp", "sqrt", "log"):
        body = body.args[0]
    others = [atom for atom in atoms(body) if atom is not bound]
    names = {atom: var(f"v{place}") for place, atom in enumerate([bound, *others])}
    formula = body.replace(names)
    is_explicit = not any(bound.label in atom.free for atom in others) and formula.size <= _LARGEST
    if extreme.op not in ("sup", "inf") or not is_explicit or not operators(formula) & {"pow", "div", "mul"}:
        return []
    import sympy

    from certbound.formula.symbolic import from_sympy, to_sympy

    function = to_sympy(formula)
    positive = {symbol: sympy.Symbol(symbol.name, positive=True) for symbol in function.free_symbols}
    x = sympy.Symbol("v0", positive=True)
    slope = sympy.numer(sympy.together(function.subs(positive).diff(x))).as_poly(x)
    if slope is None or slope.degree() not in (1, 2):
        return []
    try:
        roots = [from_sympy(root) for root in sympy.roots(slope) if not root.is_negative and not root.has(sympy.I)]
    except InputError:
        return []
    return [root.subs({name.label: atom for atom, name in names.items()}) for root in roots]

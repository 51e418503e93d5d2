"""What SymPy suggests: solutions, values of sums and integrals, and other forms of a formula. None of it is trusted.

Importing SymPy takes longer than most derivations, so this module is loaded only when cheaper means have failed.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import sympy

from certbound.errors import InputError
from certbound.formula import Expr, var
from certbound.formula.symbolic import from_sympy, to_sympy
from certbound.trusted.formulas.limits import check_shape
from certbound.trusted.inequalities.algebra import NONNEGATIVE, POSITIVE
from certbound.trusted.inequalities.goals import Region

_SIGNS = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", -POSITIVE: "negative", -NONNEGATIVE: "nonpositive"}


# SymPy loads more of itself on its first sum, which each forked process would otherwise do again.
sympy.factor(sympy.Dummy() + 1)


def solutions(where: Region, expr: Expr, name: str) -> list[Expr]:
    unknown = _symbols(where, [name])[name]
    return list(_ask(where, expr, lambda term: sympy.solve(term, unknown, check=False, simplify=False)))


def values(expr: Expr, where: Region) -> Iterator[Expr]:
    """With sums and integrals carried out, in each of the first two cases of a piecewise answer."""

    def carried_out(term: Any) -> Iterator[Any]:
        done = term.doit()
        for branch in (lambda *cases: cases[0][0], lambda *cases: cases[:2][-1][0]):
            yield (chosen := done.replace(sympy.Piecewise, branch))
            yield sympy.simplify(sympy.expand_func(chosen))

    return _ask(where, expr, carried_out)


def rewritings(where: Region, expr: Expr) -> list[Expr]:
    return list(_ask(where, expr, _forms))


def _ask(where: Region, expr: Expr, question: Callable[[Any], Iterable[Any]]) -> Iterator[Expr]:
    """Those of SymPy's answers that are formulas of ours."""
    with suppress(Exception):  # SymPy gives up with errors of many kinds
        for answer in question(to_sympy(expr, _symbols(where, expr.free))):
            with suppress(InputError):
                yield check_shape(from_sympy(answer))


def _symbols(where: Region, names: Iterable[str]) -> dict[str, Any]:
    """SymPy symbols that know what the assumptions say of their signs."""
    return {
        name: sympy.Symbol(
            name, **{_SIGNS.get(where.sign(var(name)), "real"): True}, integer=name in where.integers or None
        )
        for name in names
    }


def _forms(term: Any) -> list[Any]:
    term = term.replace(lambda part: part.is_Mul, _under_one_root).replace(
        lambda part: part.is_Pow and not part.exp.is_Integer, lambda root: sympy.factor(root.base) ** root.exp
    )
    forms = [sympy.factor(term), term, sympy.expand(term), sympy.factor_terms(sympy.expand(term)), *_over_roots(term)]
    forms += [sympy.powsimp(_inside(form)) for form in dict.fromkeys(forms)]
    forms += [sympy.powsimp(form.replace(sympy.exp, _as_powers)) for form in dict.fromkeys(forms)]
    return list(dict.fromkeys(forms))


def _under_one_root(product: Any) -> Any:
    """sqrt(r + s)*sqrt(r - s) as sqrt(r**2 - s**2), where s is itself a root."""
    nested, rest = sympy.sift(product.args, _is_nested_root, binary=True)
    return sympy.Mul(*rest, sympy.sqrt(sympy.expand(sympy.Mul(*(root.base for root in nested)))))


def _is_nested_root(term: Any) -> bool:
    return bool(term.is_Pow and term.exp == sympy.S.Half and term.base.has(sympy.S.Half))


def _over_roots(term: Any) -> list[Any]:
    """Cancelled as a fraction in the square roots of its positive variables."""
    roots = {power.base for power in term.atoms(sympy.Pow) if power.exp.is_Rational and power.exp.q == 2}
    squares = {symbol: symbol**2 for symbol in roots if symbol.is_Symbol and symbol.is_positive}
    if not (roots and sympy.denom(term).has(sympy.Add)):
        return []
    reduced = sympy.cancel(term.xreplace(squares), extension=True).xreplace({s: sympy.sqrt(s) for s in squares})
    return [reduced, sympy.expand(reduced)]


def _inside(term: Any) -> Any:
    """With logarithms merged but not raised to powers, and with the arguments of functions factored."""
    merged = term.replace(lambda part: part.is_Add, _merge_logs)
    return merged.replace(sympy.log, lambda argument: sympy.log(sympy.factor(argument)))


def _as_powers(exponent: Any) -> Any:
    """exp(n*log(r) + c) as r**n*exp(c)."""
    parts = sympy.collect(sympy.expand_mul(exponent), sorted(exponent.atoms(sympy.log), key=str), evaluate=False)
    powers = (
        key.args[0] ** sympy.factor(weight) if isinstance(key, sympy.log) else sympy.exp(key * weight)
        for key, weight in parts.items()
    )
    return sympy.Mul(*powers)


def _merge_logs(total: Any) -> Any:
    groups: dict[Any, list[Any]] = {}
    rest = []
    for term in total.args:
        weight, factor = term.as_independent(sympy.log, as_Add=False)
        if isinstance(factor, sympy.log):
            flipped = weight.could_extract_minus_sign()
            groups.setdefault(-weight if flipped else weight, []).append(factor.args[0] ** (-1 if flipped else 1))
        else:
            rest.append(term)
    return sympy.Add(*rest, *(weight * sympy.log(sympy.Mul(*parts)) for weight, parts in groups.items()))

"""What SymPy derives: solutions, primitives, values of sums and integrals, and simpler forms. All are checked later.

A call can hang, so it belongs in a worker with a limit.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate

from certbound.errors import InputError
from certbound.formula import Expr, var
from certbound.formula.display import length, oriented, under_one_root
from certbound.formula.limits import check_shape
from certbound.formula.symbolic import from_sympy, to_sympy
from certbound.prover.search.sampling import has_totals, samples, signs
from certbound.trusted.inequalities.algebra import NONNEGATIVE, POSITIVE
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved

_SIGNS = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", -POSITIVE: "negative", -NONNEGATIVE: "nonpositive"}
_SHORT = 16
_PRIMITIVES = {"manualintegrate": manualintegrate, "integrate": sympy.integrate, "gosper_term": gosper_term}

# SymPy loads more of itself on its first sum, which each forked process would otherwise do again.
sympy.factor(sympy.Dummy() + 1)


@lru_cache(maxsize=1024)
def solutions(where: Region, expr: Expr, name: str) -> list[Expr]:
    """Values of `name` at which `expr` may vanish."""

    def solved(term: Any) -> Iterator[Any]:
        unknown = _symbols(where, [name])[name]
        for root in sympy.solve(
            term, unknown, check=False, simplify=False, rational=False, cubics=False, quartics=False
        ):
            yield _generic(root)

    return [root for root in _ask(where, expr, solved) if "lambertw" not in (node.op for node in root.subterms())]


def primitive(where: Region, body: Expr, name: str, method: str) -> Expr | None:
    def found(term: Any) -> list[Any]:
        return [_generic(_PRIMITIVES[method](term, _symbols(where, [name], "positive")[name]))]

    return next((answer for answer in _ask(where, body, found, "positive") if not has_totals(answer)), None)


def values(expr: Expr, where: Region) -> Iterator[Expr]:
    """With sums and integrals carried out, in each of the first two cases of a piecewise answer."""

    def carried_out(term: Any) -> Iterator[Any]:
        done = term.doit()
        for branch in (lambda *cases: cases[0][0], lambda *cases: cases[:2][-1][0]):
            yield (chosen := done.replace(sympy.Piecewise, branch))
            yield sympy.simplify(sympy.expand_func(chosen))

    return _ask(where, expr, carried_out)


@lru_cache(maxsize=256)
def simplest(where: Region, expr: Expr) -> Expr:
    """The shortest of SymPy's forms, among those with the fewest denominators that might vanish."""

    def is_negative(part: Expr) -> bool:
        return signs(part, samples(where, part)) == {-1}

    def cost(form: Expr) -> tuple[int, int]:
        holes = sum(abs(where.sign(node.args[1])) != POSITIVE for node in form.subterms() if node.op == "div")
        return holes, length(form)

    def best(forms: Iterable[Expr]) -> Expr:
        return min((oriented(under_one_root(form), is_negative) for form in (*forms, expr)), key=cost)

    if expr.size <= 2:
        return expr
    decided = []
    with suppress(Unproved):  # SymPy knows only the signs of the variables, which seldom settle a Min or a Max
        decided = [where.simplify(expr)] if any(node.op in ("Min", "Max") for node in expr.subterms()) else []
    plain = best([*_ask(where, expr, _plain_forms), *decided])
    functions = [node for node in plain.subterms() if node.op in ("exp", "log", "sqrt", "pow") and node.free]
    hidden_power = any(node.op == "exp" and "log" in (part.op for part in node.subterms()) for node in functions)
    if hidden_power or (functions and length(plain) > _SHORT):
        return best([plain, *_ask(where, expr, _further_forms)])
    return plain


def _ask(
    where: Region, expr: Expr, question: Callable[[Any], Iterable[Any]], nonnegative: str = "nonnegative"
) -> Iterator[Expr]:
    """Those of SymPy's answers that are formulas of ours."""
    with suppress(Exception):  # SymPy gives up with errors of many kinds
        for answer in question(to_sympy(expr, _symbols(where, expr.free, nonnegative))):
            with suppress(InputError):
                yield check_shape(from_sympy(answer))


def _symbols(where: Region, names: Iterable[str], nonnegative: str = "nonnegative") -> dict[str, Any]:
    """SymPy symbols that know what the assumptions say of their signs."""
    kinds = _SIGNS | {NONNEGATIVE: nonnegative}
    return {name: sympy.Symbol(name, **{kinds.get(where.sign(var(name)), "real"): True}) for name in names}


def _generic(term: Any) -> Any:
    """Of a piecewise answer, the first case that is not about one special value."""
    return term.replace(sympy.Piecewise, lambda *cases: next(v for v, when in cases if not isinstance(when, sympy.Eq)))


def _plain_forms(term: Any) -> list[Any]:
    is_fraction = term.free_symbols and term.is_rational_function()
    return [sympy.factor(term), sympy.cancel(term)] if is_fraction else [term, sympy.factor_terms(term)]


def _further_forms(term: Any) -> list[Any]:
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

"""What the functions are called by users, by LaTeX and in each library. Their mathematics is in the trusted table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr, Operand, lift
from certbound.trusted.formulas.functions import FUNCTIONS

ORDERS = ("O", "o", "Omega", "Theta")  # written like functions, and read only in a claim for large values

# A name in the library, or a function of that module and the arguments; None if the library lacks it.
InLibrary = str | Callable[..., Any] | None


@dataclass(frozen=True)
class Names:
    mpmath: InLibrary
    sympy: InLibrary
    numpy: InLibrary  # or in scipy.special, which is the module that a function gets
    latex: str  # the operator, for those that are written as one
    spellings: tuple[str, ...] = ()  # other names that users type


def _log_to_base(base: int, latex: str) -> dict[str, Any]:
    return {"mpmath": lambda mp, x: mp.log(x, base), "sympy": lambda sp, x: sp.log(x, base), "latex": latex}


# Where a function is not called as in the trusted table.
_OTHERWISE: dict[str, dict[str, Any]] = {
    **{name: {"latex": "\\" + name} for name in ("exp", "cosh", "sinh", "tanh", "sin", "cos", "tan")},
    **{f"a{f}": {"numpy": f"arc{f}", "latex": rf"\arc{f}", "spellings": (f"arc{f}",)} for f in ("sin", "cos", "tan")},
    **{f"a{f}": {"numpy": f"arc{f}", "spellings": (f"arc{f}", f"ar{f}")} for f in ("sinh", "cosh", "tanh")},
    "log": {"latex": r"\log", "spellings": ("ln",)},
    "log2": _log_to_base(2, r"\log_2"),
    "log10": _log_to_base(10, r"\log_{10}"),
    "Phi": {"mpmath": "ncdf", "sympy": lambda sp, x: sp.erfc(-x / sp.sqrt(2)) / 2, "numpy": "ndtr", "latex": r"\Phi"},
    "lambertw": {"sympy": "LambertW", "numpy": lambda sc, x: sc.lambertw(x).real + 0 * (x + math.exp(-1)) ** 0.5},
    "kl": {"mpmath": None, "sympy": None, "numpy": lambda sc, q, p: sc.rel_entr(q, p) + sc.rel_entr(1 - q, 1 - p)},
    "kl_inverse": {"mpmath": None, "sympy": None, "numpy": None, "latex": r"\operatorname{kl}^{-1}"},
    "Abs": {"mpmath": "fabs", "numpy": "abs"},
    "Min": {"mpmath": lambda mp, *xs: min(xs), "numpy": "minimum", "latex": r"\min"},
    "Max": {"mpmath": lambda mp, *xs: max(xs), "numpy": "maximum", "latex": r"\max"},
    "ceiling": {"mpmath": "ceil", "numpy": "ceil", "spellings": ("ceil",)},
    "gamma": {"latex": r"\Gamma"},
    "trigamma": {"mpmath": lambda mp, x: mp.psi(1, x), "numpy": lambda sc, x: sc.polygamma(1, x)},
    "binomial": {"numpy": "binom"},
}
NAMES = {
    name: replace(Names(name, name, name, rf"\operatorname{{{name}}}"), **_OTHERWISE.get(name, {}))
    for name in FUNCTIONS
}


def call(name: str, *args: Operand) -> Expr:
    if name not in FUNCTIONS:
        known = ", ".join([*FUNCTIONS, "Sum", "Integral"])
        raise InputError(f"{name} is not a known function. Write {name}*(...) for a product, or use one of: {known}.")
    arity = FUNCTIONS[name].arity
    if len(args) < 2 if arity is None else len(args) != arity:
        wanted = {None: "two or more arguments", 1: "one argument", 2: "two arguments"}[arity]
        raise InputError(f"{name} takes {wanted}, not {len(args)}.")
    return Expr(name, tuple(map(lift, args)))


exp, log, sqrt = partial(call, "exp"), partial(call, "log"), partial(call, "sqrt")
cosh, sinh, tanh = partial(call, "cosh"), partial(call, "sinh"), partial(call, "tanh")
erf, erfc = partial(call, "erf"), partial(call, "erfc")
Min, Max = partial(call, "Min"), partial(call, "Max")
factorial, binomial = partial(call, "factorial"), partial(call, "binomial")


def Sum(body: Operand, index: str, lower: Operand, upper: Operand) -> Expr:
    return Expr("Sum", (lift(body), lift(lower), lift(upper)), binds=index)


def Integral(body: Operand, variable: str, lower: Operand, upper: Operand) -> Expr:
    return Expr("Integral", (lift(body), lift(lower), lift(upper)), binds=variable)

"""Limits on the size and shape of a user's formula, so that hopeless input is refused at once."""

from functools import lru_cache

from certbound.errors import InputError
from certbound.trusted.formulas.expr import COMPARISONS, Expr, Relation, oo
from certbound.trusted.formulas.functions import FUNCTIONS

LONGEST_TEXT = 10_000
MOST_DEPTH = 60
MOST_NODES = 20_000
MOST_LITERAL_DIGITS = 1_000
MOST_NUMBER_DIGITS = 1_000_000

_ARITIES = {"num": 0, "var": 0, "pi": 0, "oo": 0, "add": None, "mul": None, "neg": 1, "div": 2, "pow": 2}
_ARITIES |= {"Sum": 3, "Integral": 3} | {name: function.arity for name, function in FUNCTIONS.items()}


@lru_cache(maxsize=16384)
def _check_real(node: Expr) -> None:
    arity = _ARITIES.get(node.op, -1)
    fits = len(node.args) >= 2 if arity is None else len(node.args) == arity
    named = isinstance(node.label, str) if node.op == "var" else node.op == "num" or node.label is None
    bound = bool(node.binds) if node.op in ("Sum", "Integral") else node.binds is None
    if not (fits and named and bound):
        raise InputError(f"{node} is not a real formula. Put a variable in its place, or use the kernel.")
    for arg in node.args:
        _check_real(arg)


def check_real(formula: Expr | Relation) -> None:
    """Raises InputError unless it is built from arithmetic, the table of functions, sums and integrals."""
    if isinstance(formula, Relation) and formula.op not in COMPARISONS:
        raise InputError(f"{formula.op!r} is not a comparison.")
    for side in (formula.left, formula.right) if isinstance(formula, Relation) else [formula]:
        _check_real(side)


def check_shape(expr: Expr) -> Expr:
    """`expr` itself, if it is within the limits and has infinity only at the ends of sums and integrals."""
    if expr.depth > MOST_DEPTH:
        raise InputError(f"The formula nests more than {MOST_DEPTH} deep. Name a part with a variable.")
    if expr.size > MOST_NODES:
        raise InputError(f"The formula has more than {MOST_NODES:,} parts. Split it up.")
    if has_stray_infinity(expr):
        raise InputError("oo can only be the upper limit of a Sum or an Integral, and -oo only the lower limit.")
    return expr


@lru_cache(maxsize=16384)
def has_stray_infinity(node: Expr) -> bool:
    allowed = (None, -oo, oo) if node.op in ("Sum", "Integral") else [None] * len(node.args)
    return node is oo or any(
        arg is not end and has_stray_infinity(arg) for arg, end in zip(node.args, allowed, strict=True)
    )

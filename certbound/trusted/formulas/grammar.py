"""Which trees are real formulas."""

from functools import lru_cache

from certbound.errors import InputError
from certbound.trusted.formulas.expr import COMPARISONS, Expr, Relation, oo
from certbound.trusted.formulas.functions import FUNCTIONS

_ARITIES = {"num": 0, "var": 0, "pi": 0, "oo": 0, "add": None, "mul": None, "neg": 1, "div": 2, "pow": 2}
_BINDERS = ("Sum", "Integral", "Root")
_ARITIES |= dict.fromkeys(_BINDERS, 3) | {name: function.arity for name, function in FUNCTIONS.items()}


def is_well_formed(node: Expr) -> bool:
    """Whether the node itself has the arguments, the label and the bound variable that its operator calls for."""
    arity = _ARITIES.get(node.op, -1)
    fits = len(node.args) >= 2 if arity is None else len(node.args) == arity
    named = isinstance(node.label, str) if node.op == "var" else node.op == "num" or node.label is None
    return fits and named and (bool(node.binds) if node.op in _BINDERS else node.binds is None)


@lru_cache(maxsize=16384)
def _check_real(node: Expr) -> None:
    if node.op == "Root" or not is_well_formed(node):  # a root stands only in a point, where it is shown to exist
        raise InputError(f"{node} is not a real formula. Put a variable in its place, or use the kernel.")
    for arg in node.args:
        _check_real(arg)


def check_real(formula: Expr | Relation) -> None:
    """Raises InputError unless it is built from arithmetic, the table of functions, sums and integrals."""
    if isinstance(formula, Relation) and formula.op not in COMPARISONS:
        raise InputError(f"{formula.op!r} is not a comparison.")
    for side in (formula.left, formula.right) if isinstance(formula, Relation) else [formula]:
        _check_real(side)


@lru_cache(maxsize=16384)
def has_stray_infinity(node: Expr) -> bool:
    allowed = (None, -oo, oo) if node.op in ("Sum", "Integral") else [None] * len(node.args)
    return node is oo or any(
        arg is not end and has_stray_infinity(arg) for arg, end in zip(node.args, allowed, strict=True)
    )

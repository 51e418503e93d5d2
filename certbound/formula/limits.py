"""Limits on the size and shape of a user's formula, so that hopeless input is refused at once."""

from certbound.errors import InputError
from certbound.trusted.formulas.expr import Expr
from certbound.trusted.formulas.grammar import has_stray_infinity

LONGEST_TEXT = 10_000
MOST_DEPTH = 60
MOST_NODES = 20_000
MOST_LITERAL_DIGITS = 1_000
MOST_NUMBER_DIGITS = 1_000_000


def check_shape(expr: Expr) -> Expr:
    """`expr` itself, if it is within the limits and has infinity only at the ends of sums and integrals."""
    if expr.depth > MOST_DEPTH:
        raise InputError(f"The formula nests more than {MOST_DEPTH} deep. Name a part with a variable.")
    if expr.size > MOST_NODES:
        raise InputError(f"The formula has more than {MOST_NODES:,} parts. Split it up.")
    if has_stray_infinity(expr):
        raise InputError("oo can only be the upper limit of a Sum or an Integral, and -oo only the lower limit.")
    return expr
